"""Finding keywords in what banks write, whatever the case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Mapping

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORDS = re.compile(r"[^\W_]+")
_SPACELESS = 0x2E80  # Chinese and Japanese start here, and put no spaces between words


def fold(text: str) -> str:
    """Lower-case words with no accents or punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(_WORDS.findall(text.casefold()))


class Phrases:
    """Labelled lists of comma-separated phrases. One matches whole words, or a word's start if it ends in `*`."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._labels: dict[str, str] = {}
        patterns: dict[str, str] = {}
        for label, phrases in lists.items():
            for phrase in phrases.split(","):
                words = fold(phrase)
                self._labels.setdefault(words, label)
                patterns[words] = words + ("" if phrase.strip().endswith("*") else r"\b")
        # The longest first, so that "uber eats" is not found as "uber".
        ordered = sorted(patterns, key=len, reverse=True)
        spaced = "|".join(patterns[words] for words in ordered if ord(words[0]) < _SPACELESS)
        spaceless = [words for words in ordered if ord(words[0]) >= _SPACELESS]
        self._pattern = re.compile("|".join([rf"\b(?:{spaced})"] * bool(spaced) + spaceless) or "(?!)")

    def first(self, text: str) -> str | None:
        """The label of the earliest phrase in the text."""
        return self._label(self._pattern.search(fold(text)))

    def last(self, text: str) -> str | None:
        """The label of the latest phrase in the text."""
        return next(reversed(self.all(text)), None)

    def all(self, text: str) -> list[str]:
        """The label of each phrase in the text."""
        return [self._labels[found] for found in self._pattern.findall(fold(text))]

    def opening(self, text: str) -> str | None:
        """The label of the phrase that the text starts with."""
        return self._label(self._pattern.match(fold(text)))

    def whole(self, text: str) -> str | None:
        """The label of the phrase that is the whole text."""
        return self._labels.get(fold(text))

    def _label(self, found: re.Match[str] | None) -> str | None:
        return self._labels[found[0]] if found else None
