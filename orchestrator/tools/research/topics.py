"""The topics of `topics.toml`, and which of them a question is about."""

import re
import tomllib
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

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
