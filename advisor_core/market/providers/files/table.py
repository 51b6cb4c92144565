"""A CSV file as people save it: its rows, and the numbers and dates in them. What could mean two things is refused."""

import csv
import io
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet
from babel.dates import get_month_names
from babel.numbers import list_currencies

from advisor_core.errors import BadInput
from advisor_core.market.lines import CHECKING, LINES
from advisor_core.messages import Message, sentences

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""What spreadsheets save. Offered every code page, the detector mistakes a short Western file for a rarer one."""
BLANKS = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "$-", "$ -"})
CURRENCIES = frozenset(list_currencies()) | {"GBp", "GBX", "ZAc", "ILA"}
MONTHS = {
    name.lower(): n for width in ("wide", "abbreviated") for n, name in get_month_names(width, locale="en").items()
}
MONTHS["sept"] = 9
SCALES = {"K": 10**3, "M": 10**6, "B": 10**9, "T": 10**12}

_SNIFFED_ROWS = 100
_NUMBER = re.compile(r"(\(?)([-+]?)([\d.,' ]*\d\.?)([eE][-+]?\d\d?)? ?([KMBT]?)(\)?)(-?)")
_FORMS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}})(?:[{point}]\d*)?")
    for mark, point, group in (("point", ".", ","), ("comma", ",", "."))
}
_DIGITS = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}
_PLAIN = str.maketrans("−–’", "--'", "\u200b\u200e\u200f\ufeff")
_TIME = re.compile(r"(?:T|,? )\d\d?:\d\d.*|^'|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)", re.I)


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """A name without what varies from file to file: case, punctuation, and remarks in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name.lower().replace("&", "and"))


def _names(table: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {fold(name): ours for ours, names in table.items() for name in (ours, *names)}


_KNOWN = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
_LABELS = {name: [line.label, *_KNOWN["lines"].get(name, ())] for name, line in (LINES | CHECKING).items()}
ABOUT, PRICE_COLUMNS, SECTORS = (_names(_KNOWN[part]) for part in ("about", "prices", "sectors"))
_WORDS = {word.lower(): code for code, words in _KNOWN["currency_words"].items() for word in words}
_SPELLINGS = "|".join([*_KNOWN["currency_codes"].split(), *(f"(?i:{re.escape(word)})" for word in _WORDS)])
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{_SPELLINGS})(?:(?<![A-Za-z])|(?=(?:m|bn|k)?(?![A-Za-z])))")
LINE_NAMES = _names(_KNOWN["lines"] | _LABELS)
"""Our name for each folded one, best first."""


class Cell(NamedTuple):
    """Its text, and where it stands."""

    text: str
    file: str
    line: int

    @property
    def is_blank(self) -> bool:
        """Whether it is empty or a placeholder."""
        return self.text.lower() in BLANKS

    def fault(self, template: str, /, **values: object) -> BadInput:
        """An error that says where. The template may name `{cell}`."""
        where = Message("{file}, line {line}:", file=self.file, line=self.line)
        return BadInput(sentences(where, Message(template, cell=f"“{self.text[:60]}”", **values)))


Row = list[Cell]


@dataclass
class Table:
    """A file's rows, all of one length, and what it says about the security in rows such as `Currency,USD`."""

    file: str
    rows: list[Row]
    about: dict[str, Cell]


def read_table(file: str, data: bytes) -> Table:
    """The separator is the one that leaves the most names that we know."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, compat_names=False)[
        "encoding"
    ]
    if data and not encoding:
        raise BadInput(Message("{file} is not text. Save it as CSV.", file=file))
    text = data.decode(encoding or "utf-8", errors="replace")

    def split(separator: str) -> Iterable[Row]:
        reader, line = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                if any(each.count("\n") and separator in each for each in cells):
                    raise csv.Error
                yield [Cell(_clean(each), file, line) for each in cells]
                line = reader.line_num + 1
        except csv.Error:
            raise Cell("", file, line).fault("A quotation mark opens a cell that never ends. Remove it.") from None

    def sense(separator: str) -> int:
        with suppress(BadInput):
            names = (fold(cell.text) for row in islice(split(separator), _SNIFFED_ROWS) if row[1:] for cell in row)
            return sum(name in ABOUT or name in PRICE_COLUMNS or name in LINE_NAMES for name in names)
        return 0

    table = Table(file, [], {})
    for row in split(max(",;\t|", key=sense)):
        filled = [cell for cell in row if cell.text]
        key = ABOUT.get(fold(filled[0].text)) if 0 < len(filled) < 3 else None
        if key and not (key == "name" and date_readings(filled[-1].text)):  # which heads a statement of one period
            table.about |= {key: filled[1]} if filled[1:] else {}
        elif filled:
            table.rows.append(row)
    width = max(map(len, table.rows), default=0)
    for row in table.rows:
        row += [Cell("", file, row[0].line)] * (width - len(row))
    return table


def _clean(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return " ".join((text[2:-1] if text.startswith('="') else text).split())


def check_width(header: Row, row: Row) -> None:
    """A cell under no heading means that the row's cells have slipped."""
    last = max(at for at, cell in enumerate(header) if cell.text)
    if any(cell.text for cell in row[last + 1 :]):
        raise row[0].fault("This row has more cells than the headings. Put quotation marks around numbers with commas.")


def currency_in(cells: Iterable[Cell]) -> Cell | None:
    """The one currency that these name. A bare $ or ¥ names none, since several currencies use each."""
    found: dict[str, Cell] = {}
    for cell in cells:
        for word in _CURRENCY.findall(cell.text):
            code = _WORDS.get(word.lower(), word)
            found.setdefault(code, cell._replace(text=code))
    return agreed(found.values())


def agreed(cells: Iterable[Cell | None]) -> Cell | None:
    """The first of these, which must all say the same."""
    first = None
    for other in filter(None, cells):
        first = first or other
        if other.text != first.text:
            text = "{cell} disagrees with {first} in {file}, line {line}. Correct or remove one."
            raise other.fault(text, first=f"“{first.text}”", file=first.file, line=first.line)
    return first


class Figure(NamedTuple):
    """A cell's number, and the scale that a letter after it gives, as in 7.4B."""

    value: Decimal
    scale: int | None


def numbers(cells: Iterable[Cell], stated: Cell | None) -> dict[Cell, Figure]:
    """The numbers in those cells that are not blank, all read with one decimal mark."""
    readings = {cell: _number(cell) for cell in cells if not cell.is_blank}
    proofs = [cell._replace(text=next(iter(found))) for cell, found in readings.items() if len(found) == 1]
    mark = proofs[0].text if proofs else stated.text.lower() if stated else None
    for cell, found in readings.items():
        if mark in _FORMS and mark not in found:
            text = "{cell} has another decimal mark than line {line}. Use one mark throughout."
            raise cell.fault(text, line=proofs[0].line)
        if mark not in _FORMS and len(set(found.values())) > 1:
            raise cell.fault(
                "{cell} could have a decimal mark or a thousands separator, and no other number tells which. "
                "Add the row “Decimal mark,point” or “Decimal mark,comma” to this file."
            )
    return {cell: found.get(mark or "") or found["point"] for cell, found in readings.items()}


def _number(cell: Cell) -> dict[str, Figure]:
    """By each decimal mark that it could have."""
    bare = _CURRENCY.sub("", cell.text)
    parts, found = _NUMBER.fullmatch(re.sub(r"[$¥]|(?<!\d) | (?!\d)|^'", "", bare)[:60]), {}
    if parts and bool(parts[1]) == bool(parts[6]):
        sign = "-" if parts[1] or "-" in (parts[2], parts[7]) else ""
        for mark in (mark for mark, form in _FORMS.items() if form.fullmatch(parts[3])):
            found[mark] = Figure(
                Decimal(sign + parts[3].translate(_DIGITS[mark]) + (parts[4] or "")), SCALES.get(parts[5])
            )
    if not found:
        raise cell.fault("{cell} is not a number. Correct it, or leave the cell empty.")
    return found


def date_readings(text: str) -> dict[str, date]:
    """What a date could mean, with the day first and with the month first. Empty if it is no date."""
    parts = re.findall(r"\d+|[a-z]+", _TIME.sub("", text[:60]).lower())
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return {}
    a, b, c = parts
    orders = {"dmy": (c, b, a), "mdy": (c, a, b)}
    if (len(a) == 4 and a.isdecimal()) or a in MONTHS or b in MONTHS:
        orders = dict.fromkeys(orders, (c, a, b) if a in MONTHS else (a, b, c) if len(a) == 4 else (c, b, a))
    found = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError, OverflowError):
            # As POSIX has it, a two-digit year from 69 up is in the 1900s.
            full = int(year) + (0 if len(year) != 2 else 1900 if int(year) >= 69 else 2000)
            if full >= 1800:
                found[order] = date(full, MONTHS.get(month) or int(month), int(day))
    return found


def dates(cells: Sequence[Cell]) -> list[date]:
    """The dates in these cells, all read in one order."""
    readings, orders = [date_readings(cell.text) for cell in cells], ["dmy", "mdy"]
    for cell, found in zip(cells, readings, strict=True):
        if not (orders := [order for order in orders if order in found]):
            raise cell.fault("{cell} is not a date like the others. Write dates as 2025-04-03.")
    for cell, found in zip(cells, readings, strict=True):
        if found[orders[0]] != found[orders[-1]]:
            text = "{cell} could be {one} or {other}, and no row tells day and month apart. Write dates as {one}."
            raise cell.fault(text, one=found["dmy"], other=found["mdy"])
        if found[orders[0]] > date.today() + timedelta(1):  # it is already tomorrow in Asia
            raise cell.fault("{cell} is in the future. Correct or remove it.")
    return [found[orders[0]] for found in readings]
