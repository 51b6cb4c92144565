"""Files of statements, with periods across or down."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from advisor_core.market.lines import CHECKING, LINES
from advisor_core.market.providers.files.table import (
    LINE_NAMES,
    MONTHS,
    Cell,
    Row,
    Table,
    agreed,
    check_width,
    currency_in,
    date_readings,
    dates,
    fold,
    numbers,
)
from advisor_core.market.records import Column

Frequency = Literal["annual", "quarterly"]

SURELY_WHOLE = 1e9
"""A file that names no unit is in whole money if a figure reaches this. In thousands, Apple's revenue does not."""
QUARTER_DAYS, YEAR_DAYS = range(75, 121), 300
SHARE_COUNTS = (1e4, 1e12)
"""A listed company has no fewer and no more, so a count outside them is in another unit."""
OTHER_UNIT = 100
"""Times. Profit over earnings per share is never this far from the share count."""

_UNITS = {"unit": 1, "thousand": 10**3, "000": 10**3, "million": 10**6, "billion": 10**9}
_UNITS |= {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6, "bn": 10**9}
_WORD = r"(?:(?<=in )unit|thousand|million|billion|(?<![\d,.])000)(?=s?\b)"
_UNIT = re.compile(rf"{_WORD}|(?:(?<=[$€£¥(])|(?<=[$€£¥] )|(?<=\b[a-z]{{3}} ))(?:m[nm]?|bn|k)\b")
_SHARES_IN = re.compile(rf"(?<!per )(?<!per-)shares?\b(?:(?!\band\b|\bin\b)[^$€£;])*\bin ({_WORD})s?")
_BUT_SHARES = re.compile(r"except (?:for )?(?:number of )?shares?\b|per.share and share")
_YEAR = re.compile(r"(?:fy|fiscal(?: year)?)? ?((?:19|20)\d\d)a?|fy ?(\d\d)")
_MONTH = re.compile(r"([a-z]{3,9})\.?[ -]((?:19|20)\d\d)")
_LEAD = re.compile(r"^(?:(?:fiscal )?year|12 months) end(?:ed|ing) ")
_NO_PERIOD = re.compile(r"ttm|ltm|note|%|change|total|\d\d ?[ef]$", re.I)
"""Columns that are passed over, such as trailing sums and estimates."""
_CENTS = re.compile(r"\b(?:cents|pence|p|c|GBX|(?-i:GBp))\b|¢", re.I)
_COSTS = ("cost_of_revenue", "selling_and_admin", "interest_expense", "depreciation", "stock_compensation")
_PAYMENTS = ("capital_expenditure", "dividends_paid", "buybacks")
_RANKS = {name: rank for rank, name in enumerate(LINE_NAMES)}


class Entry(NamedTuple):
    """A figure in whole units, with the name that it stands under."""

    period: tuple[Frequency, date]
    name: str
    value: float
    cell: Cell


@dataclass
class Statement:
    """One file's figures."""

    entries: list[Entry]
    currency: Cell | None
    dollars: Cell | None
    """Where it shows a dollar sign, which several currencies use."""


def read_statement(table: Table, year_end: Cell | None) -> Statement | None:
    """None if it has no line that we know under or beside a period."""
    rows = table.rows
    if (first := next((at for at, row in enumerate(rows) if any(map(_line_of, row))), None)) is None:
        return None
    down = [list(column) for column in zip(*rows[first:], strict=True)]
    periods = max((each for each in down if not _line_of(each[0])), key=_count_periods, default=[])
    at = max(reversed(range(first)), key=lambda above: _count_periods(rows[above]), default=first)
    if sum(map(bool, map(_line_of, rows[first]))) > 1 or at == first or not _count_periods(rows[at]):
        at, grid = first, [periods, *(each for each in down if each is not periods)]
    else:
        grid = rows[at:]
    if not _count_periods(grid[0]):
        return None
    for row in rows[at + 1 :]:
        check_width(rows[at], row)
    return _read(table, [cell for row in rows[:at] for cell in row], grid, year_end)


def _count_periods(cells: Row) -> int:
    return sum(map(_is_period, cells))


def _line_of(cell: Cell) -> str | None:
    return LINE_NAMES.get(fold(cell.text))


def _is_ratio(label: Cell) -> bool:
    """Whether its brackets make it something else than the line that it names."""
    return "%" in label.text or ("per share" in label.text.lower() and _line_of(label) != "eps_diluted")


def _heading(cell: Cell) -> str:
    return _LEAD.sub("", cell.text.lower())


def _is_period(cell: Cell) -> bool:
    text = _heading(cell)
    return bool(
        _YEAR.fullmatch(text) or ((month := _MONTH.fullmatch(text)) and month[1] in MONTHS) or date_readings(text)
    )


def _sort_rows(rows: list[Row], columns: list[int]) -> tuple[list[tuple[Cell, Row]], Row]:
    """The lines that we know, each with its name, and the remarks among them."""
    header = rows[0]
    # Above the lines' names, or in a note under the figures, a file often gives its unit.
    titles = [cell for cell in header if not _is_period(cell)]
    lines = []
    for row in rows[1:]:
        if label := next(filter(_line_of, row), None):
            lines += [(label, row)] * (not _is_ratio(label))
        elif all(_is_period(row[at]) or not row[at].text for at in columns):
            titles += [cell for cell in row if not _is_period(cell)]
            if {row[at].text for at in columns} & {header[at].text for at in columns}:
                for at in columns:  # the headings of a further statement
                    agreed([header[at], row[at]])
    for at, cell in enumerate(header):
        is_figures = cell.text and any(re.search(r"\d", row[at].text) for label, row in lines if row[at] != label)
        if is_figures and at not in columns and not _NO_PERIOD.search(cell.text):
            raise cell.fault("{cell} is not a period. Head each with its last day, as in 2025-06-30.")
    return lines, titles


def _read(table: Table, above: Row, rows: list[Row], year_end: Cell | None) -> Statement | None:
    header = rows[0]
    columns = [at for at, cell in enumerate(header) if _is_period(cell)]
    lines, remarks = _sort_rows(rows, columns)
    titles = above + remarks
    ends = _ends([header[at] for at in columns], year_end)
    frequency = _frequency(ends, header[columns[0]], " ".join([table.file, *(cell.text for cell in titles)]))
    figures = numbers((row[at] for _, row in lines for at in columns), table.about.get("decimal_mark"))
    money, shares = _units(titles)
    if money is None and any(abs(figure.value) >= SURELY_WHOLE for figure in figures.values()):
        money, shares = 1, shares or 1
    entries = []
    for label, row in lines:
        line = LINES.get(_line_of(label) or "")
        measure = line.measure if line else "money"
        unit: Decimal | int | None = _units([label])[0] or (shares if measure == "shares" else money)
        if measure == "per_share":
            unit = Decimal("0.01") if _CENTS.search(label.text) else 1
        for end, cell in zip(ends, (row[at] for at in columns), strict=True):
            if not (figure := figures.get(cell)):
                continue
            if not (scale := figure.scale or unit):
                raise cell.fault(
                    "Nothing says what unit {cell} is in. Add a first row such as “In millions” or “In units”."
                )
            entries.append(Entry((frequency, end), fold(label.text), float(figure.value * scale), cell))
    marked = [*titles, *(label for label, _ in lines if not _CENTS.search(label.text)), *figures]
    dollars = next((cell for cell in marked if "$" in cell.text or "dollar" in cell.text.lower()), None)
    return Statement(entries, agreed([table.about.get("currency"), currency_in(marked)]), dollars) if entries else None


def _units(titles: Sequence[Cell]) -> tuple[int | None, int | None]:
    """Of money and of share counts, as in "In millions, except shares, which are in thousands"."""
    money, shares = [], None
    for cell in titles:
        text = cell.text.lower()[:300]
        if (own := _SHARES_IN.search(text)) and _UNIT.search(rest := text.replace(own[0], "")):
            shares, text = _UNITS[own[1]], rest
        elif own or _BUT_SHARES.search(text):
            shares = _UNITS[own[1]] if own else 1
        money += [cell._replace(text=str(_UNITS[word])) for word in _UNIT.findall(text)]
    unit = int(found.text) if (found := agreed(money)) else None
    return unit, shares or unit


def _ends(headings: Row, year_end: Cell | None) -> list[date]:
    written = []
    for cell in headings:
        text = _heading(cell)
        if year := _YEAR.fullmatch(text):
            if not year_end:
                raise cell.fault("{cell} does not say when the year ended. Add a row such as “Year end,December”.")
            if not (months := [MONTHS[word] for word in re.findall("[a-z]+", year_end.text.lower()) if word in MONTHS]):
                raise year_end.fault("{cell} is not a month. Write its English name.")
            text = _last_day(int(year[1] or f"20{year[2]}"), months[0])
        elif month := _MONTH.fullmatch(text):
            text = _last_day(int(month[2]), MONTHS[month[1]])
        written.append(cell._replace(text=text))
    return dates(written)


def _last_day(year: int, month: int) -> str:
    return date(year, month, calendar.monthrange(year, month)[1]).isoformat()


def _frequency(ends: list[date], heading: Cell, title: str) -> Frequency:
    steps = [(later - earlier).days for earlier, later in pairwise(sorted(ends))]
    if not steps:
        return "quarterly" if re.search(r"(?i)quarter|(?:three|\b3) months", title) else "annual"
    if min(steps) >= YEAR_DAYS:
        return "annual"
    if min(steps) in QUARTER_DAYS and max(steps) < YEAR_DAYS:
        return "quarterly"
    raise heading.fault(
        "The periods are neither all years nor all quarters. Give each kind a file, and each period once."
    )


def as_columns(statements: Sequence[Statement], currency: str | None) -> list[Column]:
    """Every file's figures by period. Of two names for one line, the better is taken."""
    periods: dict[tuple[Frequency, date], dict[str, Entry]] = {}
    for entry in sorted((entry for each in statements for entry in each.entries), key=lambda e: _RANKS[e.name]):
        first = periods.setdefault(entry.period, {}).setdefault(LINE_NAMES[entry.name], entry)
        if first.name == entry.name and abs(first.value) != abs(entry.value):
            text = (
                "{cell} differs from the same line in {file}, line {line}. Remove or rename the one that is not meant."
            )
            raise entry.cell.fault(text, file=first.cell.file, line=first.cell.line)
    columns = []
    for (frequency, end), entries in sorted(periods.items()):
        lines, sources = _lines(entries), {name: entry.cell.file for name, entry in entries.items()}
        columns.append(Column(frequency=frequency, end=end, currency=currency, lines=lines, sources=sources))
    return columns


def _lines(entries: dict[str, Entry]) -> dict[str, float]:
    """With our signs, and with the totals that the file gives only in parts, which are added to `entries`."""

    def total(name: str, *parts: str) -> None:
        if name not in entries and entries.keys() >= set(parts):
            entries[name] = entries[parts[0]]._replace(value=sum(entries[part].value for part in parts))

    total("cash", "cash_equivalents", "short_term_investments")
    total("cash", "cash_equivalents")
    for parts in (("long_term_debt", "short_term_debt"), ("long_term_debt",), ("short_term_debt",)):
        total("total_debt", *parts)
    if "minority_interest" not in entries:
        total("equity", "total_equity")
    lines = {name: abs(e.value) if name in _COSTS + _PAYMENTS else e.value for name, e in entries.items()}
    # Brackets around tax mean a charge in some layouts and a credit in others. The profit after it tells which.
    if lines.keys() >= {"income_tax", "pretax_income", "net_income"}:
        charged = lines["pretax_income"] - lines["net_income"]
        if abs(charged + lines["income_tax"]) < abs(charged - lines["income_tax"]):
            lines["income_tax"] *= -1
    implied = abs(lines.get("net_income", 0) / lines["eps_diluted"]) if lines.get("eps_diluted") else 0
    low, high = (implied / OTHER_UNIT, implied * OTHER_UNIT) if implied else SHARE_COUNTS
    for name in ("diluted_shares", "shares_outstanding"):
        if name in lines and not low < lines[name] < high:
            text = (
                "{cell} shares does not fit the file's unit. Give the line its own, as in “Diluted shares (thousands)”."
            )
            raise entries[name].cell.fault(text)
    return {name: value for name, value in lines.items() if name in LINES or name in CHECKING}
