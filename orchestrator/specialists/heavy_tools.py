"""Tools that compute, as against those that only pass a question to an analyst."""

from copy import copy
from functools import wraps
from importlib import import_module
from typing import Any

from advisor_core.answers import Answer
from advisor_core.errors import BadInput
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.skills import AnySkill, Skill
from orchestrator.heavy import heavy, worker

MOST_FACTS, MOST_BYTES = 4000, 10**6
"""In a server's answer, which its event loop must write out. Only a portfolio of some 500 securities, or a sale of
some 7,000 lots, comes near."""


def heavy_tools(package: str, *modules: str) -> tuple[AnySkill, ...]:
    """The tools that these modules declare, each run whole as heavy work once its arguments have been checked."""
    return tuple(
        _as_heavy(tool)
        for module in (import_module(f"{package}.{name}") for name in modules)
        for tool in vars(module).values()
        if isinstance(tool, Skill) and tool.function.__module__ == module.__name__
    )


def _as_heavy(tool: AnySkill) -> AnySkill:
    async def function(*args: Any, **kwargs: Any) -> Answer:
        return await _run(tool.function.__module__, tool.name, args, kwargs)

    sent = copy(tool)
    sent.function = wraps(tool.function)(function)
    return sent


@heavy
async def _run(module: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Answer:
    answer: Answer = await getattr(import_module(module), name)(*args, **kwargs)
    if worker.server and (len(answer.facts) > MOST_FACTS or len(answer.model_dump_json()) > MOST_BYTES):
        size = f"The answer is too large: a server gives at most {MOST_FACTS:,} figures, in {MOST_BYTES // 10**6} MB."
        way_out = ByScreen(
            Message("Choose one account, or run `advisor tool {name}` in a terminal.", name=name),
            Message("Choose one account."),
        )
        raise BadInput(sentences(size, way_out))
    return answer
