"""Putting securities in order on one topic. The same facts always give the same order."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from advisor_core.facts import Fact
from orchestrator.tools.research.topics import Best, Topic

SIGNIFICANT_DIGITS = 3
"""Figures that agree this far look the same in a table, and count as equal."""

Facts = Mapping[str, Fact]


@dataclass(frozen=True)
class Ranking:
    """Tickers from first to last. Those that share a place could not be told apart."""

    places: list[list[str]]
    unranked: list[str]
    is_close: bool
    """Whether the first two have the same verdict, and some measure favours the second or none favours the first."""


def rank(topic: Topic, facts: Mapping[str, Facts], verdicts: Mapping[str, str]) -> Ranking:
    """Order by verdict, where the topic has verdicts, and then by contests: each pair, on the measures both have."""

    def grade(ticker: str) -> int:
        return topic.verdicts.index(verdicts[ticker]) if topic.verdicts else 0

    def contest(one: str, other: str) -> list[int]:
        pairs = ((facts[one].get(name), facts[other].get(name), best) for name, best in topic.measures.items())
        return [_compare(*pair) for pair in pairs]

    def standing(ticker: str) -> tuple[int, int]:
        rivals = [other for other in ranked if grade(other) == grade(ticker)]
        return grade(ticker), -sum(_sign(sum(contest(ticker, other))) for other in rivals)

    def has_evidence(ticker: str) -> bool:
        if topic.verdicts:
            return verdicts.get(ticker) in topic.verdicts
        own = facts[ticker]
        return any(
            _comparable(own.get(name), facts[other].get(name), best)
            for name, best in topic.measures.items()
            for other in facts
            if other != ticker
        )

    ranked = [ticker for ticker in facts if has_evidence(ticker)]
    order = sorted(ranked, key=standing)
    final = contest(*order[:2]) if len(order) > 1 and grade(order[0]) == grade(order[1]) else [1]
    return Ranking(
        places=[list(tied) for _, tied in groupby(order, key=standing)],
        unranked=[ticker for ticker in facts if ticker not in ranked],
        is_close=-1 in final or 1 not in final,
    )


def _comparable(one: Fact | None, other: Fact | None, best: Best) -> bool:
    if one is None or other is None or one.unit != other.unit:  # yen are never set against dollars
        return False
    return best != "low_positive" or min(one.value, other.value) > 0


def _compare(one: Fact | None, other: Fact | None, best: Best) -> int:
    """1 if `one` comes first, -1 if `other` does, and 0 if neither."""
    if not (one and other and _comparable(one, other, best)):
        return 0
    mine, theirs = (float(f"{fact.value:.{SIGNIFICANT_DIGITS}g}") for fact in (one, other))
    return _sign(mine - theirs if best == "high" else theirs - mine)


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)
