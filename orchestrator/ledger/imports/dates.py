"""Dates as files write them, and which of day and month comes first. A time of day is ignored, with its zone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from itertools import pairwise

from babel.dates import get_month_names

from orchestrator.ledger.imports.options import DateOrder
from orchestrator.ledger.imports.vocabulary import fold, languages

Readings = dict[DateOrder, date]
"""What a cell would mean in each order that gives a real date."""

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
YEARS = range(1900, 2100)
CENTURY_PIVOT = 69
"""As POSIX has it, a two-digit year from 69 up is in the 1900s."""
SORTED_DATES = 5
"""Five dates fall in order by chance once in sixty files."""
SETTLEMENT = timedelta(10)
"""Two dates of one row, such as trade and settlement, are no further apart than this."""
AHEAD = timedelta(366)
"""A payment may be scheduled, but no further off than this."""

_ERAS = {"R": 2018, "令和": 2018, "H": 1988, "平成": 1988}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SERIALS = range(20_000, 70_000)  # 1954 to 2091

_UNIX_TIME = re.compile(r"1[0-9]{9}(?:[0-9]{3})?")  # 2001 to 2033, in seconds or in thousandths

_NAME = r"[^\W\d_]{3,12}"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)(?!\d)日?",
        r"(?P<a>\d\d?)(?P<mark>[-/. ]) ?(?P<b>\d\d?)(?P=mark) ?(?P<c>\d{4}|\d\d)(?!\d)",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)(?:\d{6})?(?!\d)",
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|er)?[-/. ]*(?:de )?(?P<name>{_NAME})[-/., ]*(?:de )?(?P<y>\d{{4}}|\d\d)(?!\d)",
        rf"(?P<name>{_NAME})[-/. ]+(?P<d>\d\d?)(?:st|nd|rd|th)?[-/, ]+'?(?P<y>\d{{4}}|\d\d)(?![\d:])",
        rf"(?P<y>\d{{4}})[-/ ](?P<name>{_NAME})[-/ ](?P<d>\d\d?)(?!\d)",
        r"(?P<era>R|H|令和|平成)(?P<y>\d\d?)[./年](?P<m>\d\d?)[./月](?P<d>\d\d?)(?!\d)日?",
    )
]
_STARTS_LIKE_A_DATE = re.compile(r"\D{0,22}\d\d?(?:\D|\d\d(?:\D|\d{4}))")
_LEAD = re.compile(r"^(?:.* as of |'|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )", re.IGNORECASE)
_TIME = re.compile(r"\.?|(?:[T,; ]+|\s-\s|\sat\s)(?:\d\d?[:.h]\d\d|\d{6}).*| ?\(\w+\)|\[[-+\d.]+:\w+\]")


@lru_cache(maxsize=16_384)
def readings(cell: str) -> Readings:
    """What a cell that holds just a date could mean. Empty if it holds anything else."""
    if not 6 <= len(cell) <= 48 or not _STARTS_LIKE_A_DATE.match(cell):
        return {}
    cell = _LEAD.sub("", cell)
    for form in _FORMS:
        if (found := form.match(cell)) and _TIME.fullmatch(cell, found.end()) and (days := _interpret(found)):
            return days
    return {}


def from_serial(cell: str) -> date | None:
    """The date of a spreadsheet's day count, which is left when a date loses its format, or of a Unix time."""
    days = cell.partition(".")[0]
    if _UNIX_TIME.fullmatch(days):
        return date(1970, 1, 1) + timedelta(seconds=int(days[:10]))
    is_serial = len(days) == 5 and days.isascii() and days.isdigit() and int(days) in _SERIALS
    return _SPREADSHEET_EPOCH + timedelta(int(days)) if is_serial else None


def mentioned(text: str) -> Iterator[Readings]:
    """The dates inside a line of text."""
    for form in _FORMS:
        for found in form.finditer(text):
            if not text[: found.start()][-1:].isdigit() and (days := _interpret(found)):
                yield days


def possible_orders(dates: Iterable[Readings]) -> list[DateOrder]:
    """The orders in which all these are real dates."""
    dates = list(dates)
    orders = [order for order in ORDERS if all(order in days for days in dates)]

    def span(order: DateOrder) -> timedelta:
        return max(days[order] for days in dates) - min(days[order] for days in dates)

    # 03/04/25 is seldom year first. It is a candidate only if that packs the file's dates closer together.
    if dates and "ymd" in orders and len(orders) > 1 and span("ymd") >= min(map(span, orders[:-1])):
        orders.pop()
    return orders


def in_sequence(dates: Sequence[Readings], order: DateOrder) -> bool:
    """Whether enough dates run forwards, or backwards, for that to mean something."""
    days = [found[order] for found in dates]
    steps = {later > earlier for earlier, later in pairwise(days) if later != earlier}
    return len(set(days)) >= SORTED_DATES and len(steps) == 1


def may_be_sorted(dates: Sequence[Readings], order: DateOrder) -> bool:
    """Whether dates go only one way, but for steps as short as a payment takes to be booked."""
    steps = (later[order] - earlier[order] for earlier, later in pairwise(dates))
    return len({step > SETTLEMENT for step in steps if abs(step) > SETTLEMENT}) < 2


def settle_promptly(rows: Iterable[Sequence[Readings]], order: DateOrder) -> bool:
    """Whether the dates within each row are close together."""
    spans = ([days[order] for days in row if order in days] for row in rows)
    return all(max(days) - min(days) <= SETTLEMENT for days in spans if days)


@cache
def _months() -> dict[str, int]:
    names = {"sept": 9, "mrz": 3}
    for language in reversed(languages()):
        for found in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language)):
            names |= {fold(name): number for number, name in found.items()}
    return names


def _interpret(found: re.Match[str]) -> Readings:
    parts = found.groupdict()
    if "a" in parts:
        a, b, c = parts["a"], parts["b"], parts["c"]
        tried = {"dmy": _day(c, b, a), "mdy": _day(c, a, b), "ymd": _day(a, b, c) if len(a) == len(c) else None}
        return {order: day for order in ORDERS if (day := tried[order])}
    year = str(_ERAS[parts["era"]] + int(parts["y"])) if "era" in parts else parts["y"]
    month = str(_months().get(fold(parts["name"]), 0)) if "name" in parts else parts["m"]
    day = _day(year, month, parts["d"])
    return dict.fromkeys(ORDERS, day) if day else {}


def _day(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= CENTURY_PIVOT else 2000
    try:
        return date(number, int(month), int(day)) if number in YEARS else None
    except ValueError:
        return None
