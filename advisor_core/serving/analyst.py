"""An analyst's three ways of answering: a named skill, its model, or `analyze` on the ticker in a text."""

import asyncio
import importlib
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec

from a2a.types import Artifact, Message

from advisor_core.agents.settings import chosen_model
from advisor_core.analysts import ANALYSTS
from advisor_core.answers import Answer
from advisor_core.errors import AnalystDown, BadInput, SourceDown
from advisor_core.market.lookup import find_ticker
from advisor_core.messages import sentences
from advisor_core.serving.agents import (
    Agent,
    Exchange,
    Offer,
    Reply,
    artifact_of,
    data_part,
    history_of,
    skill_call,
    text_of,
    text_part,
)
from advisor_core.skills import Expert

TICKER = "ticker"
"""In a task's metadata: the ticker that it was about."""
TASKS_SEARCHED = 10
"""How far back a context is searched for its last ticker."""
TEXTS_SEARCHED = 4
"""How far back a history that the caller sent is searched. Each text may cost a request to the source."""


class _Unidentified(BadInput):
    """The source is down, but the caller may still get further by giving a ticker."""

    code = SourceDown.code


def installed_analyst(name: str) -> Expert:
    """The analyst of this name, from its package."""
    if name in ANALYSTS and find_spec(name):
        expert: Expert = importlib.import_module(f"{name}.skills").ANALYST
        return expert
    raise AnalystDown(f"No analyst named {name} is installed. Set {name.upper()}_URL to one that is running.")


def as_agent(expert: Expert) -> Agent:
    """The analyst, ready to be served."""
    return Agent(
        expert.name, expert.description, [Offer.of(skill) for skill in expert.skills], partial(_respond, expert)
    )


async def _respond(expert: Expert, exchange: Exchange) -> Reply:
    if call := skill_call(exchange.message):
        return await _run(expert, call.skill, call.arguments, exchange)
    text = text_of(exchange.message)
    if text and chosen_model():
        return await _converse(expert, text, exchange)
    if ticker := await _named_ticker(exchange.message) or await _last_ticker(exchange):
        return await _run(expert, "analyze", {"ticker": ticker}, exchange)
    raise BadInput("Which company do you mean? Give its name or its ticker, such as AAPL.")


async def _run(expert: Expert, name: str, arguments: dict[str, object], exchange: Exchange) -> Reply:
    answer = await expert.skill(name).run(arguments)
    return Reply([artifact_of(name, answer, exchange)], metadata=_subject([answer]))


async def _converse(expert: Expert, text: str, exchange: Exchange) -> Reply:
    # ADK takes seconds to import and doubles the process's memory, so only a message that needs it loads it.
    agent = await asyncio.to_thread(importlib.import_module, "advisor_core.agents.analyst")
    message = exchange.message
    reply = await agent.converse(expert, text, message.context_id, history_of(message), await _last_ticker(exchange))
    parts = [*map(data_part, reply.answers), text_part(reply.text)]
    return Reply([Artifact(name="answer", parts=parts)], metadata=_subject(reply.answers))


def _subject(answers: Sequence[Answer]) -> dict[str, str]:
    return next(({TICKER: answer.ticker} for answer in reversed(answers) if answer.ticker), {})


async def _named_ticker(message: Message) -> str | None:
    earlier = [text for speaker, text in history_of(message) if speaker == "user"][-TEXTS_SEARCHED:]
    try:
        for text in (text_of(message), *reversed(earlier)):
            if ticker := await find_ticker(text):
                return ticker
    except SourceDown as error:
        raise _Unidentified(
            sentences("I cannot tell which company you mean, as the search failed.", error.message)
        ) from None
    return None


async def _last_ticker(exchange: Exchange) -> str | None:
    tasks = await exchange.earlier_tasks(TASKS_SEARCHED)
    return next((str(task.metadata[TICKER]) for task in tasks if TICKER in task.metadata), None)
