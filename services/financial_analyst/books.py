"""A company's figures by period, whichever source they came from."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from advisor_core.briefs.financials import Filing
from advisor_core.market.lines import BALANCE, FLOWS
from advisor_core.market.records import Column

DAYS_A_MONTH = 365.25 / 12

SAME_PERIOD_DAYS = 25
"""Providers move a period's end to the month's. With twelve-week quarters, such as Costco's, that is three weeks."""

KNOWN_AFTER = timedelta(days=90)
"""A provider does not say when a statement came out. This is the SEC's longest deadline for an annual report."""

MOST_YEARS = 10

TOLERANCE = 0.02
"""Two sources that are closer than this agree: the rest is rounding and small regroupings."""


class Period(NamedTuple):
    """So many months up to a day. A balance sheet has none."""

    end: date
    months: int


class LineValue(NamedTuple):
    """A line's value for one period."""

    value: float
    source: str
    url: str | None = None
    """The filing that holds it, if it was read from one."""
    rival: "LineValue | None" = None
    """The other source's figure, where both have one."""
    filing: str = ""
    """That filing's name."""


Books = dict[Period, dict[str, LineValue]]


def add_column(books: Books, column: Column, source: str) -> None:
    """Add what `books` lacks from one of the provider's columns."""
    for months, lines in ((3 if column.frequency == "quarterly" else 12, FLOWS), (0, BALANCE)):
        for name in filter(column.lines.__contains__, lines):
            figure = LineValue(column.lines[name], column.sources.get(name, source))
            books.setdefault(Period(column.end, months), {}).setdefault(name, figure)


def differ(one: float, other: float, per_share: bool = False) -> bool:
    """Whether two sources disagree. Amounts per share are rounded to the cent, so a cent is no disagreement."""
    return abs(one - other) > max(TOLERANCE * abs(one), 0.0101 if per_share else 0)


def find(books: Books, end: date, months: int, months_before: int = 0) -> Period | None:
    """The period of that length which ends at about `end`, or so many months before it."""
    target = end.toordinal() - months_before * DAYS_A_MONTH
    near = [p for p in books if p.months == months and abs(p.end.toordinal() - target) <= SAME_PERIOD_DAYS]
    return min(near, key=lambda p: (-len(books[p]), abs(p.end.toordinal() - target)), default=None)


def latest(books: Books, months: int) -> Period | None:
    """The newest period of that length with a real statement. A provider may add one with only an EPS."""

    def newest(line: str) -> Period | None:
        return max((period for period in books if period.months == months and line in books[period]), default=None)

    if not months:
        return newest("total_assets")
    sales, profit = newest("revenue"), newest("net_income")
    has_no_sales = not sales or (profit and (profit.end - sales.end).days > 13 * DAYS_A_MONTH)
    return profit if has_no_sales else sales


def fiscal_years(books: Books) -> dict[int, Period]:
    """The fiscal years, by how many years each is before the latest."""
    if not (newest := latest(books, 12)):
        return {}
    found = {back: find(books, newest.end, 12, 12 * back) for back in range(MOST_YEARS)}
    return {back: year for back, year in found.items() if year and books[year].keys() & {"revenue", "net_income"}}


@dataclass
class Accounts:
    """All that the sources gave for a company, reconciled."""

    ticker: str
    name: str
    source: str
    """The provider of market data."""
    currency: str | None = None
    sector: str | None = None
    industry: str | None = None
    books: Books = field(default_factory=dict)
    trailing: Books = field(default_factory=dict)
    """The provider's own sums for the last twelve months."""
    latest_filing: Filing | None = None
    market_value: LineValue | None = None
    """Today's, in the currency of the statements."""
    day: date = field(default_factory=date.today)
    """The day that the analysis speaks of: that of the last price, or the past date that was asked for."""
    is_suspect: bool = False
    """Whether the latest year's figures failed a check, and no filing stands in for them."""
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
