"""What a model may add to a plan. It only chooses: code checks each choice, and words whatever is shown."""

import json
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from advisor_core.agents.failures import ModelError
from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.prose import plain_request, prompt
from advisor_core.agents.provider import whole_reply
from advisor_core.agents.settings import ModelSettings
from advisor_core.agents.turn import Turn
from advisor_core.figure_check import check
from advisor_core.market.tickers import Ticker, is_symbol
from orchestrator.tools.research import web
from orchestrator.tools.research.plan import Plan
from orchestrator.tools.research.topics import TOPICS

CALLS_KEPT_BACK = 2
"""Of a turn's limit on model calls: one for the answer, and one to rewrite what fails the figure check."""
MAX_QUERY_CHARACTERS = 120

_TICKER: TypeAdapter[str] = TypeAdapter(Ticker)


async def propose(role: str, brief: str, turn: Turn) -> Plan:
    """What the model, as `planner` or `judge`, would look into. Empty with no model, or no usable reply."""
    spent = turn.usage.model_calls + turn.usage.check_retries
    if not turn.uses_model or spent + CALLS_KEPT_BACK >= ModelSettings.current().max_model_calls:
        return Plan()
    searches = prompt(__package__, "searches") if web.can_search(turn) else ""
    instruction = prompt(__package__, role, topics=", ".join(TOPICS), searches=searches)
    request = plain_request(instruction, without_account_numbers(brief))
    try:
        reply = await whole_reply(request, turn, "model", f"research {role}")
    except ModelError as error:
        turn.notify(error.message)
        turn.uses_model = False
        return Plan()
    proposed = _first_object(reply)
    return Plan(
        tickers=[ticker for text in _texts(proposed, "tickers") if (ticker := _ticker(text))],
        topics=[name for name in _texts(proposed, "topics") if name in TOPICS],
        searches=[query for query in _texts(proposed, "searches") if searches and may_be_shown(query, turn)],
        sums=_texts(proposed, "sums"),
    )


def may_be_shown(query: str, turn: Turn) -> bool:
    """Whether a search's words pass the figure check. The user sees them in the plan."""
    return len(query) <= MAX_QUERY_CHARACTERS and not check(query, turn.evidence([]), turn.lang)


def _first_object(reply: str) -> dict[str, Any]:
    """Models wrap JSON in prose and code fences."""
    with suppress(ValueError, RecursionError):
        return dict(json.JSONDecoder().raw_decode(reply, reply.index("{"))[0])
    return {}


def _texts(proposed: dict[str, Any], name: str) -> list[str]:
    listed = proposed.get(name)
    texts = [each.strip() for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
    return [text for text in texts if text and text.isprintable()]


def _ticker(text: str) -> str | None:
    with suppress(ValidationError):
        if is_symbol(ticker := _TICKER.validate_python(text)):
            return ticker
    return None
