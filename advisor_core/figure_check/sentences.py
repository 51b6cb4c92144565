"""Cutting a stream into sentences, and a table's rows into sentences too."""

import re
from collections.abc import Sequence

_STOPS = ".!?"
_CJK_STOPS = "。！？｡"
_CLOSERS = "\"'”’」』）)]*_"
_TAIL = 12
"""Characters to look back over: the longest abbreviation, and the space before it."""
_ABBREVIATION = re.compile(
    r"(?:(?<![\w/&-])(?:inc|corp|co|ltd|plc|bros|vs|approx|aprox|est|ca|cf|no|mr|mrs|ms|dr|sr|sra|st|avg|incl|excl"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|ene|abr|dic|ee|uu|mill|ej|[a-z])|\b[a-z]\.[a-z])\.$",
    re.IGNORECASE,
)
_SOURCE = re.compile(r"\[\d[\d, ]{0,20}\]")
_LIST_MARKER = re.compile(r"[\s#>*_-]*\d{1,3}\.")


class SentenceSplitter:
    """Gives back whole sentences, list items and table rows, however the text was cut into chunks.

    A piece keeps the white space after it, so the pieces add up to the text. It is released when the first
    character of the next one arrives: only that tells `416.` from `416.2`.
    """

    def __init__(self) -> None:
        self._held: list[str] = []
        self._first = ""
        self._stop = ""
        self._space = ""
        self._bracket = ""
        """What follows a full stop, while it may yet be that sentence's source: `[2]`."""

    def feed(self, chunk: str) -> list[str]:
        """The sentences that this chunk completes."""
        done = []
        for character in chunk:
            if self._bracket or (character == "[" and self._stop and self._space in ("", "word")):
                self._bracket += character
            elif ended := self._take(character):
                done += ended
            if _SOURCE.fullmatch(self._bracket):
                self._held += self._bracket
                self._bracket = self._space = ""
            elif self._bracket and not _SOURCE.fullmatch(f"{self._bracket}0]"):
                text, self._bracket = self._bracket, ""
                done += [sentence for each in text for sentence in self._take(each)]
        return done

    def _take(self, character: str) -> list[str]:
        done = []
        if character.isspace():
            self._note_space(character)
        elif not (self._stop and not self._space and character in _CLOSERS + _CJK_STOPS):
            if (self._stop or self._space) and self._ends_before(character):
                done = self.flush()
            self._note(character)
        self._held.append(character)
        return done

    def flush(self) -> list[str]:
        """What is still held, at the end of the stream."""
        rest = "".join(self._held) + self._bracket
        self._held, self._first, self._stop, self._space, self._bracket = [], "", "", "", ""
        return [rest] if rest else []

    def _note_space(self, character: str) -> None:
        if character == "\n":
            self._space = "paragraph" if self._space in ("line", "paragraph") else "line"
        else:
            self._space = self._space or "word"

    def _note(self, character: str) -> None:
        self._first = self._first or character
        self._space = self._stop = ""
        in_table_row = self._first == "|"
        if character in _STOPS + _CJK_STOPS and not in_table_row and not (character == "." and self._abbreviates()):
            self._stop = character

    def _abbreviates(self) -> bool:
        tail = "".join(self._held[-_TAIL:]) + "."
        return bool(_ABBREVIATION.search(tail) or (len(self._held) <= _TAIL and _LIST_MARKER.fullmatch(tail)))

    def _ends_before(self, character: str) -> bool:
        if not self._first:
            return False
        if self._space == "line":
            wrapped = not self._stop and self._first not in "|#" and (character.islower() or character in "%％")
            return not wrapped
        if self._space == "paragraph":
            return True
        return bool(self._stop) and (self._stop in _CJK_STOPS or (bool(self._space) and not character.islower()))


def split_sentences(text: str) -> list[str]:
    """The sentences of a whole text."""
    splitter = SentenceSplitter()
    return splitter.feed(text) + splitter.flush()


_RULE = re.compile(r"[\s|:-]+")
_HEADER_UNIT = re.compile(
    r"\((?:in )?(?P<currency>[A-Z]{3}|[$€£¥₩])?,? ?(?P<scale>[a-zA-Z]+|%|[億亿억兆조万百]+\w*)?\)"
)
_NUMBER = re.compile(r"-?[\d.,]+")
_LABEL = re.compile(r"[^\d{]*(?:(?:19|20)\d\d|\d+[- ]?[a-z年か个週周개주]+\b|\d{4,6}\.[A-Z]+)?[^\d{]*", re.IGNORECASE)
_GENERIC = re.compile(r"(?i)value|valor|figure|amount|값|値|数値|数值")


def is_row(sentence: str) -> bool:
    """Whether this is a line of a table."""
    return sentence.lstrip().startswith("|")


def header_of(context: Sequence[str]) -> str:
    """The header of the table that the earlier lines end in, or nothing."""
    header = ""
    for line in reversed(context):
        if not is_row(line):
            break
        header = header if _RULE.fullmatch(line) else line
    return header


def cells_as_sentences(row: str, header: str) -> list[str]:
    """Each cell, after the name of its row and its column."""
    cells, columns = _cells(row), _cells(header)
    sentences, label = [], ""
    for place, cell in enumerate(cells):
        column = columns[place] if place < len(columns) and not _GENERIC.fullmatch(columns[place]) else ""
        if not label and _LABEL.fullmatch(cell[:200]):
            label = cell[:200]
            sentences.append(cell)
            continue
        unit = _HEADER_UNIT.search(f"{label} {column}")
        if unit and _NUMBER.fullmatch(cell):
            cell = " ".join(filter(None, (cell, unit["scale"], unit["currency"])))
        name = f"{label} {column[:200]}".replace("(", " ").replace(")", " ").replace(",", " ")
        sentences.append(f"{name}: {cell}")
    return sentences


def _cells(row: str) -> list[str]:
    return [cell.strip(" *") for cell in row.strip().strip("|").split("|")]
