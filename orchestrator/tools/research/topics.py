"""The topics of `topics.toml`, which of them a question is about, and putting securities in order on one."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from advisor_core.facts import Fact
from advisor_core.figure_check.folding import fold
from advisor_core.figure_check.vocabulary import vocabulary
from orchestrator.language.phrases import plain

Source = Literal["market", "metrics", "fund", "statements", "dividends", "news"]
Best = Literal["high", "low", "low_positive"]


class Topic(BaseModel):
    """Something that securities can be put in order by."""

    title: str
    order: str
    source: Source
    words: str
    measures: dict[str, Best]
    verdicts: list[str] = []
    backed_by: str | None = None


TOPICS = {
    name: Topic.model_validate(entry)
    for name, entry in tomllib.loads((files(__package__) / "topics.toml").read_text("utf-8")).items()
}
OVERVIEW = ("valuation", "growth", "profitability", "debt")
"""For a question that names no topic."""


def measures_in(question: str, topic: Topic) -> list[str]:
    """Those of a topic's several measures that a question names outright, as "the best ROE" does."""
    if topic.verdicts or len(topic.measures) == 1:
        return []
    named = {metric for word in vocabulary().read(plain(question)) for metric in word.metrics}
    return [name for name in topic.measures if (metric := vocabulary().metric_of(name)) and metric.id in named]


def topics_in(question: str) -> list[str]:
    """The topics that a question names. Words are used once: "safest dividend" is not also about risk and yield."""
    text, found = plain(question), []
    for name, topic in TOPICS.items():
        words = fold(topic.words.replace("\n", ""))
        # Latin words match whole. The other scripts put no spaces between words.
        text, count = re.subn(rf"(?!(?<=[a-z])[a-z])(?:{words})(?!(?<=[a-z])[a-z])", " ", text)
        if count:
            found.append(name)
    return found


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
