"""Carrying what was wrong with the analysts' data into an answer that was worked out from it.

A tool takes the figures that it needs from an analyst's answer, and drops the rest. So the client notes each fault
here, and no tool has to remember to pass it on.
"""

from collections import defaultdict
from collections.abc import Awaitable, Iterable
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeVar

from advisor_core.answers import Answer
from advisor_core.messages import Cause, Caveat, Message, composite, parts_of

A = TypeVar("A", bound=Answer)

Flag = Literal["stale", "partial", "suspect", "repaired"]
"""What was wrong with some data, in a word that fits beside a rating or a name."""
_FLAGS: dict[Cause, Flag] = {
    Cause.STALE: "stale",
    Cause.SOURCE_DOWN: "partial",
    Cause.REFUSED: "partial",
    Cause.SUSPECT: "suspect",
    Cause.REPAIRED: "repaired",
}
"""The gravest first. Old data has none, since its date is shown."""
MOST_NAMED = 5


class _Met(NamedTuple):
    ticker: str | None
    caveats: list[Caveat]


_met: ContextVar[dict[str, _Met] | None] = ContextVar("caveats_met", default=None)


def cautions_of(answer: Answer) -> list[Caveat]:
    """All that was down, stale, old, suspect or repaired."""
    return [caveat for caveat in answer.caveats if caveat.cause is not Cause.NOT_REPORTED]


def flag_of(caveats: Iterable[Caveat]) -> Flag | None:
    """The word for the gravest of these."""
    causes = {caveat.cause for caveat in caveats}
    return next((flag for cause, flag in _FLAGS.items() if cause in causes), None)


def note_caveats(question: str, ticker: str | None, caveats: list[Caveat]) -> None:
    """Record how a question to an analyst went. Asking it again replaces that, so a retry that works leaves nothing."""
    if (met := _met.get()) is not None:
        met[question] = _Met(ticker, caveats)


async def with_caveats(work: Awaitable[A]) -> A:
    """The work's answer, with each fault that it met and does not itself tell of."""
    met: dict[str, _Met] = {}
    token = _met.set(met)
    try:
        answer = await work
    finally:
        _met.reset(token)
    told, untold = cautions_of(answer), dict[str, Caveat]()
    about = defaultdict[str, set[str]](set)
    for _, (ticker, caveats) in sorted(met.items()):
        for caveat in caveats:
            if not any(_tells(each, caveat) for each in told):
                untold.setdefault(caveat.text, caveat)
                about[caveat.text] |= {ticker} if ticker else set()
    return answer.with_caveats(_named(caveat, about[text], answer.ticker) for text, caveat in untold.items())


def _tells(said: Caveat, met: Caveat) -> bool:
    """An outage is one fault however it is worded. Each repair and each doubt is a fault of its own."""
    if met.cause in (Cause.SUSPECT, Cause.REPAIRED):
        return met.text in parts_of(said.text)
    return (said.cause, said.source, said.since and said.since.date()) == (
        met.cause,
        met.source,
        met.since and met.since.date(),
    )


def _named(caveat: Caveat, tickers: set[str], subject: str | None) -> Message:
    if not tickers - {subject}:
        return caveat.message()
    names = ", ".join([*sorted(tickers)[:MOST_NAMED], *["…"] * (len(tickers) > MOST_NAMED)])
    return composite(names, caveat.message()).caused_like(caveat.message())
