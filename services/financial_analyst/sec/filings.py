"""A company's filed figures, each with the filing that first gave it, so that any past day can be rebuilt."""

from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from advisor_core.briefs.financials import Filing
from advisor_core.market.lines import LINES
from advisor_core.messages import Message
from financial_analyst.books import MOST_YEARS, Books, LineValue, Period
from financial_analyst.sec.splits import Split, growth_since

QUARTERS_KEPT = timedelta(days=2 * 365)
"""Enough for five quarters and the totals that they are derived from."""


class Entry(NamedTuple):
    """A figure as one filing gave it."""

    line: str
    end: date
    months: int
    value: float
    filing: int
    """Its place in `Filings.reports`."""
    summed: bool


class Filings(BaseModel):
    """What is kept of a company's facts: a small part of what the SEC sends."""

    name: str
    currency: str
    reports: list[Filing]
    """Oldest first."""
    entries: list[Entry]
    """In the order filed. A line appears again for a period only when it was restated."""
    splits: list[Split]

    def latest_report(self, as_of: date | None) -> Filing | None:
        """The newest report filed by that day."""
        return next((report for report in reversed(self.reports) if not as_of or report.date <= as_of), None)

    def books(self, as_of: date | None, splits: dict[date, float]) -> Books:
        """The figures as last restated by that day, with share counts and amounts per share on today's basis."""
        count = sum(not as_of or report.date <= as_of for report in self.reports)
        known = [entry for entry in self.entries if entry.filing < count]
        if not known:
            return {}
        newest = max(entry.end for entry in known)
        quarters_from, years_from = newest - QUARTERS_KEPT, newest - timedelta(days=366 * (MOST_YEARS + 1))
        year_ends = {entry.end for entry in known if entry.months == 12 and entry.end > years_from}
        sources = [_Source.of(report, splits) for report in self.reports[:count]]
        books: dict[tuple[date, int], dict[str, LineValue]] = defaultdict(dict)
        for entry in known:
            if entry.end > quarters_from or (entry.months in (0, 12) and entry.end in year_ends):
                books[entry.end, entry.months][entry.line] = sources[entry.filing].figure(entry)
        return {Period(*period): figures for period, figures in books.items()}


class _Source(NamedTuple):
    """A filing, as its figures cite it."""

    name: Message
    summed: Message
    link: str
    share_growth: float

    @classmethod
    def of(cls, report: Filing, splits: dict[date, float]) -> "_Source":
        name = Message("SEC {form} filed {day}", form=report.form, day=report.date)
        return cls(
            name, Message("{source}, from several tags", source=name), report.link, growth_since(report.date, splits)
        )

    def figure(self, entry: Entry) -> LineValue:
        value, measure = entry.value, LINES[entry.line].measure
        source = self.summed if entry.summed else self.name
        if measure != "money" and self.share_growth != 1:
            value = value * self.share_growth if measure == "shares" else value / self.share_growth
            source = Message("{source}, adjusted for later splits", source=source)
        return LineValue(value, source, self.link, filing=self.name)
