"""What a message can ask for, and which of its words each tool has a use for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from orchestrator.dialogue.fixed_replies import REPLIES
from orchestrator.dialogue.reading import PAST, Reading, general, light
from orchestrator.language.words import Word, lexicon
from orchestrator.tools import glossary
from orchestrator.tools.measures import measures_among
from orchestrator.tools.registry import TOOLS

LIGHT, UNKNOWN, PARTICLE, CHARACTER = 0.3, 0.7, 0.03, 0.35
"""Weights, against 1 for an idea. Korean and Japanese endings, and Chinese, are read a character at a time."""
MEASURE, TERM, OTHER = "@measure", "@term", "@other"
AGAIN = "again"
"""The last call, with something changed."""
_OPEN = ("search_filings", "load_memory")
_CATEGORIES = frozenset({"tax", "college", "healthy", "house", "mortgage"})
_LOOKS_AHEAD = ("next_earnings", "ex_dividend", "forward_pe", "forward_eps", "forecast_growth_next_year")
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class Intent:
    """A tool, or a fixed reply."""

    name: str
    examples: Sequence[str]
    schema: Mapping[str, Any]

    @cached_property
    def fields(self) -> Mapping[str, Any]:
        return dict(self.schema.get("properties", {}))

    @property
    def plainest(self) -> str:
        """The example that stands for it among choices. It needs a translation."""
        return next((each for each in self.examples if not re.search(r'[\d"]', each)), self.examples[0])

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Its examples' ideas. Their words in quotes stand for any others."""
        ideas = {each.key for example in self.examples for each in self.ideas(Reading.of(_QUOTED.sub(" ", example)))}
        return frozenset(ideas | ({OTHER} if any(map(_QUOTED.search, self.examples)) else set()))

    def ideas(self, reading: Reading) -> list[Word]:
        """The message's ideas, with a slot for each thing that the tool takes by name."""
        if "term" in self.fields:
            return reading.ideas([each._replace(key=TERM) for each in glossary.lexicon().find(reading.words)])
        if "topic" not in self.fields:
            return reading.ideas()
        named = measures_among(reading.words)
        ideas = reading.ideas([each._replace(key=MEASURE) for each in named])
        implied = {"future", "next", "date"} if any(each.key in _LOOKS_AHEAD for each in named) else set()
        implied |= {"sharehold", "invest"} if any(each.key == "cash_returned" for each in named) else set()
        return [each for each in ideas if each.key not in implied]

    def others(self, reading: Reading) -> list[Word]:
        """The words that a tool with a `query` would search for."""
        if OTHER not in self.vocabulary:
            return []
        left = [
            each
            for each in self.ideas(reading)
            if each.key not in (*self.vocabulary, *light(), PAST, "my") and weight_of(each.key) > PARTICLE
        ]
        if self.name == "get_segments":
            return [each for each in left if _names_a_part(each, reading.text)]
        if self.name in _OPEN:
            return left
        left = [each for each in left if each.key not in topics() - _CATEGORIES and each.key not in general()]
        return [each for each in left if _names_a_payee(each, reading.text)]


def _names_a_part(word: Word, text: str) -> bool:
    """Whether a word may be a company's region, product or segment."""
    if word.key in topics() or not word.key.isascii():
        return word.key in ("place", "offering")
    is_proper = (
        word.start > 0 and not text[word.start : word.end].islower() and not re.search(r"[.?!] +$", text[: word.start])
    )
    before_revenue = re.match(r"(?i) (revenue|sales|segment|business|division)", text[word.end :])
    return bool(
        is_proper or before_revenue or re.search(r"(?i)\b(from|off|\w +is|vs|or) (the |its )?$", text[: word.start])
    )


def _names_a_payee(word: Word, text: str) -> bool:
    before = re.search(r"(?i)\b(at|to|from|on|for|pay|paid|paying)( the| my)? $", text[: word.start])
    after = re.match(r"(?i)( \w+)? (charge|transaction|purchase|payment|order|spending|bill)", text[word.end :])
    return bool(before or after or not word.key.isascii() or (word.start and text[word.start].isupper()))


def weight_of(idea: str) -> float:
    """How much a word says, against 1 for an idea."""
    if idea in light():
        return LIGHT
    if idea in known_ideas():
        return 0.5 if idea == "my" else 1
    return UNKNOWN if idea.isascii() else CHARACTER if re.match("[ァ-ー一-鿿]", idea) else PARTICLE


@cache
def intents() -> dict[str, Intent]:
    """By name."""
    tools = {name: Intent(name, tool.skill.examples, tool.schema) for name, tool in TOOLS.items()}
    return (
        tools
        | {name: Intent(name, reply.examples, {}) for name, reply in REPLIES.items()}
        | {AGAIN: Intent(AGAIN, (), {})}
    )


@cache
def known_ideas() -> frozenset[str]:
    """Every idea that is listed, or that some example has."""
    return frozenset().union(
        lexicon().keys, {MEASURE, TERM, OTHER, PAST}, *(each.vocabulary for each in intents().values())
    )


@cache
def topics() -> frozenset[str]:
    """The ideas that say what a question is about."""
    return lexicon().keys - light() - general()
