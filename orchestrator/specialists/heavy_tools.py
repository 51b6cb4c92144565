"""Tools that compute, as against those that only pass a question to an analyst."""

from functools import wraps
from typing import Any

from advisor_core.answers import Answer
from advisor_core.errors import BadInput
from advisor_core.skills import AnySkill, Skill
from orchestrator.heavy import heavy, worker

MOST_FACTS = 4000
"""In a server's answer, which its event loop must write out. Only a sale of some 2,000 tax lots comes near."""

_declared: dict[str, AnySkill] = {}


def heavy_tools(*tools: AnySkill) -> tuple[AnySkill, ...]:
    """The same tools, each run whole as heavy work once its arguments have been checked."""
    _declared.update({tool.name: tool for tool in tools})
    return tuple(map(_as_heavy, tools))


def _as_heavy(tool: AnySkill) -> AnySkill:
    @wraps(tool.function)
    async def function(*args: Any, **kwargs: Any) -> Answer:
        return await _run(tool.name, args, kwargs)

    return Skill(function, tool.examples, tool.phrases, tool.headlines)


@heavy
async def _run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Answer:
    answer = await _declared[name](*args, **kwargs)
    if worker.server and len(answer.facts) > MOST_FACTS:
        raise BadInput(
            f"The answer has {len(answer.facts):,} figures, and a server gives at most {MOST_FACTS:,}. "
            f"Choose one account, or run `advisor tool {name}` in a terminal."
        )
    return answer
