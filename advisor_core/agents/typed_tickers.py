"""Holding a model to the tickers that the user typed."""

import re
from collections.abc import Sequence
from contextlib import suppress

from google.genai.types import FunctionCall

from advisor_core.agents.turn import Turn
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.lookup import find_tickers, resolve, written_tickers
from advisor_core.market.tickers import normalize
from advisor_core.messages import Message

MOST_TYPED = 8  # each may cost a request to the source
_ARGUMENTS = ("ticker", "tickers", "peers")


async def keep_typed_tickers(calls: Sequence[FunctionCall], turn: Turn) -> None:
    """Put a typed ticker that the model has passed over in the place of one that the message does not name.

    Once each typed ticker has gone to a tool, the model may add others, such as a peer.
    """
    typed = [_symbol(word) for word in written_tickers(turn.question)[:MOST_TYPED]]
    _note_passed(calls, turn)
    if not (skipped := [each for each in dict.fromkeys(typed) if each not in turn.passed_tickers]):
        return
    if not (slots := [(call.args, key) for call in calls if call.args for key in _ARGUMENTS if call.args.get(key)]):
        return
    listed = {each: await _listed(each) for each in skipped}
    named = {*typed, turn.refers_to}
    with suppress(AdvisorError):
        named.update(await find_tickers(turn.question))
    names_nothing_else = len(named - {None}) == 1
    discussed = {finding.answer.ticker for finding in turn.known()}
    missing = [each for each in skipped if listed[each] not in turn.passed_tickers]

    def corrected(passed: object) -> object:
        if (symbol := _symbol(passed)) in named or re.search(rf"\b{re.escape(symbol)}\b", turn.question.upper()):
            return passed
        # Capitals that no market lists may be jargon, as in "and the WACC?", which is no change of subject.
        usable = [each for each in missing if listed[each] or (names_nothing_else and symbol not in discussed)]
        if not usable:
            return passed
        missing.remove(usable[0])
        turn.passed_tickers.add(usable[0])
        turn.notify(
            Message("The model chose another security, so the one that you wrote is used: {ticker}.", ticker=usable[0])
        )
        return listed[usable[0]] or usable[0]

    for arguments, key in slots:
        value = arguments[key]
        arguments[key] = [corrected(each) for each in value] if isinstance(value, list) else corrected(value)


def _note_passed(calls: Sequence[FunctionCall], turn: Turn) -> None:
    """A ticker counts in any argument, as a benchmark or a holding, but not inside a sentence, such as a topic."""

    def note(value: object) -> None:
        if isinstance(value, dict):
            note([*value, *value.values()])
        elif isinstance(value, list):
            for each in value:
                note(each)
        elif isinstance(value, str):
            turn.passed_tickers.add(_symbol(value))

    note([list((call.args or {}).values()) for call in calls])


def _symbol(text: object) -> str:
    try:
        return normalize(str(text))
    except BadInput:
        return str(text)


async def _listed(symbol: str) -> str | None:
    """The listing's ticker, or None if there is none. With the source down, the user is taken at their word."""
    try:
        return (await resolve(symbol)).symbol
    except BadInput:
        return None
    except AdvisorError:
        return symbol
