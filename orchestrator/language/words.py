"""A text as words, and finding listed words and phrases among them, whatever their inflection or script."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from Stemmer import Stemmer

from advisor_core.figure_check.folding import fold

_WORD = re.compile(r"[a-z]+(?:['&/][a-z]+)*|\d+[a-z]*|[^\W\d_]")
"""Scripts that put no spaces between words are read a character at a time."""
_UNSTEMMED = frozenset(
    {"rating", "ratings", "holdings", "savings", "its", "news", "filing", "filings", "financials", "securities"}
    | {"earnings", "utilities", "marketing", "valuation", "management", "sales", "shares", "business", "willing"}
    | {"trading", "planning", "generally", "personal", "president", "accounting", "owe", "own", "booked", "quarterly"}
    | {
        "stocks",
        "companies",
        "doing",
        "done",
        "going",
        "funds",
        "bills",
        "charges",
        "payment",
        "universal",
        "rated",
        "hows",
    }
    | {
        "positions",
        "marginal",
        "insider",
        "insiders",
        "saved",
        "lasting",
        "following",
        "products",
        "directors",
        "officers",
        "executives",
        "names",
        "brokers",
        "ideas",
        "picks",
    }
)
"""Their stems are other words of the field: a rating is not a rate."""
LONGEST_WORD = 30
FILLER = ""


class Word(NamedTuple):
    """A stem, or what a phrase stands for, with its place in the text."""

    key: str
    start: int
    end: int

    def within(self, spans: Iterable["Word"]) -> bool:
        """Whether it overlaps any of these."""
        return any(span.start < self.end and self.start < span.end for span in spans)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """`falls` and `falling` are `fall`."""
    word = word.removesuffix("'s").replace("'", "")[:LONGEST_WORD]
    return word if word in _UNSTEMMED or not word.isascii() else str(Stemmer("english", 0).stemWord(word))


def words_of(text: str) -> list[Word]:
    """The stems of a text."""
    return [Word(stem(found[0]), *found.span()) for found in _WORD.finditer(fold(text))]


def listed(entry: str) -> list[str]:
    """The items of an entry in a data file, which commas or new lines separate."""
    return [item for part in re.split(r"[,\n]", entry) if (item := part.strip())]


class Lexicon:
    """Phrases by what they stand for. Where two list the same phrase, the first has it."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._keys: dict[tuple[str, ...], str] = {}
        for key, entry in entries.items():
            for phrase in listed(entry):
                self._keys.setdefault(tuple(word.key for word in words_of(phrase)), key)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(filter(None, self._keys), key=len)}
        self.keys = frozenset(entries)
        self.stems = {each for phrase in self._keys for each in phrase}

    def find(self, words: Sequence[Word]) -> list[Word]:
        """The phrases among these words, from the left, each as long as it can be."""
        found, keys, at = [], [word.key for word in words], 0
        while at < len(words):
            sizes = range(min(self._longest.get(keys[at], 0), len(words) - at), 0, -1)
            if size := next((size for size in sizes if tuple(keys[at : at + size]) in self._keys), 0):
                found.append(Word(self._keys[tuple(keys[at : at + size])], words[at].start, words[at + size - 1].end))
            at += size or 1
        return found


@cache
def word_lists() -> dict[str, Any]:
    """Those of `words.toml`."""
    return tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))


@cache
def lexicon() -> Lexicon:
    """Each idea by its words."""
    return Lexicon(word_lists()["alike"] | {FILLER: word_lists()["filler"]})
