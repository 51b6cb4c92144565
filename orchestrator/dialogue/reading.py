"""A message as what it speaks of: securities, figures, a time, and the ideas that its other words stand for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from advisor_core.figure_check.folding import clean, fold
from advisor_core.market.lookup import Named, written_tickers
from orchestrator.language.phrases import patterns, says
from orchestrator.language.times import When, figures_in, time_of
from orchestrator.language.words import FILLER, Lexicon, Word, lexicon, listed, word_lists, words_of
from orchestrator.tools.measures import measures_among

LONGEST = 600
"""Characters of a message that are read. A longer one is not a question for a tool."""
PAST, SUM = "@past", "@sum"
"""A past year or "ago", and any figure."""
_BEFORE_A_QUESTION = re.compile(
    r"(?i)(?:(?<=[.!?]) |。|,(?=[一-鿿])|, (?=(?:what|how|why|wh(?:en|ere)|should|can)s?\b))(?=.*\w)"
)


@cache
def light() -> frozenset[str]:
    """The ideas that no tool need account for."""
    return frozenset([*word_lists()["light"], SUM])


@cache
def general() -> frozenset[str]:
    """The ideas that come up whatever the question is about."""
    return frozenset(word_lists()["general"])


@cache
def proper_names() -> Lexicon:
    """What is written with a capital, and is no company."""
    entries = [*word_lists()["alike"].values(), word_lists()["filler"]]
    return Lexicon({"": ", ".join(each for entry in entries for each in listed(entry) if not each.islower())})


@cache
def companies() -> dict[str, str]:
    """Well-known names as a source lists them, by how they are typed."""
    return {each.lower(): each for each in listed(word_lists()["companies"])}


def listed_words() -> set[str]:
    """As they are spelled."""
    return set(re.findall("[a-z]+", fold(" ".join([*word_lists()["alike"].values(), word_lists()["filler"]]))))


def blanked(text: str, spans: Sequence[Word | Named], by: str = " ") -> str:
    """With every other character in its place."""
    for span in spans:
        text = text[: span.start] + by.ljust(span.end - span.start) + text[span.end :]
    return text


def without_denied(text: str, named: Sequence[Named] = ()) -> tuple[str, list[Named]]:
    """Less each security, figure, time or number that it rules out for another: "forget Apple", "46, not 40"."""
    folded, cues, spans = fold(text), patterns("intents"), []
    measures = measures_among(words_of(text))
    for things in (named, measures, time_of(text).spans, figures_in(folded)):
        # One security "instead of" another is a comparison.
        kinds = ("denied",) if things is named else ("denied", "replaced")
        found = [(cues[kind].search(folded[: each.start]), each) for each in things for kind in kinds]
        denied = [Word("", cue.start(), each.end) for cue, each in found if cue]
        spans += denied if len(denied) < len(things) or things is measures else []
    return blanked(text, spans), [each for each in named if not Word("", each.start, each.end).within(spans)]


@dataclass(frozen=True)
class Reading:
    """`text` is the message without its securities."""

    text: str
    tickers: list[str]
    named: Sequence[Named] = ()

    @classmethod
    def of(cls, text: str, named: Sequence[Named] | None = None, spelling: Callable[[str], str] = str) -> "Reading":
        """With no `named`, the securities are the words that are written as tickers."""
        text = clean(text)[:LONGEST]
        if named is None:
            plain = blanked(text, proper_names().find(words_of(text)))
            found = [re.search(rf"(?<!\w){re.escape(each)}(?!\w)", plain) for each in written_tickers(plain)]
            named = [Named(*each.span(), each[0]) for each in found if each]
        text, named = without_denied(text, named)
        rest = re.sub(r"(?<= )'s\b", "  ", blanked(text, named))
        return cls(spelling(rest), list(dict.fromkeys(each.symbol for each in named)), named)

    @cached_property
    def when(self) -> When:
        return time_of(self.text)

    @cached_property
    def question(self) -> "Reading":
        """The last sentence that asks something, or else the last. People lead up to a question, and trail off."""
        parts = _BEFORE_A_QUESTION.split(self.text)
        asking = (each for kind in ("a_question", "a_command") for each in parts[::-1] if says(each.strip(), kind))
        text = next(asking, parts[-1])
        start = self.text.rindex(text)
        own = list(dict.fromkeys(each.symbol for each in self.named if start <= each.start < start + len(text)))
        leans_back = len(own) < 2 and any(says(text, each) for each in ("compare", "group", "sell", "pronoun"))
        return Reading(text, self.tickers if leans_back or not own else own)

    @cached_property
    def has_a_sum(self) -> bool:
        """Whether it gives an amount of money."""
        return any(each.kind == "money" or each.scale > 1 for each in figures_in(fold(self.text)))

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.text)

    def ideas(self, slots: Sequence[Word] = ()) -> list[Word]:
        """Its words as ideas. `slots` stand in for the words that they cover."""
        phrases = [each for each in lexicon().find(self.words) if each.key]
        # The "profits" of "take profits" are no figure.
        slots = [each for each in slots if not any(_holds(phrase, each) for phrase in phrases)]
        figures = [Word(SUM, each.start, each.end) for each in figures_in(fold(self.text))]
        dated = [each for each in self.when.spans if each.key in ("year", "ago") and not each.within(slots)]
        free = [each for each in self.words if not each.within(slots)]
        known = [each for each in lexicon().find(free) if not each.within(slots)]
        # "Improving" is a time only beside a figure that has a trend.
        times = [each for each in self.when.spans if slots or each.key != "trend"]
        known = [
            each
            for each in known
            if not each.within(times) or (each.key and each.end - each.start > _longest(each, times))
        ]
        known = [each for each in known if not each.within(figures) or each.key == "lasting"]
        taken = [*known, *figures, *times]
        rest = [each for each in free if not each.within(taken) and not each.key[0].isdigit()]
        sums = [each for each in figures if not each.within([*slots, *dated])]
        marks = [each._replace(key=PAST) for each in dated]
        return [each for each in (*slots, *known, *rest, *sums, *marks) if each.key != FILLER]


def _holds(longer: Word, shorter: Word) -> bool:
    return longer.start <= shorter.start and shorter.end <= longer.end and longer[1:] != shorter[1:]


def _longest(word: Word, spans: Sequence[Word]) -> int:
    return max(each.end - each.start for each in spans if each.within([word]))
