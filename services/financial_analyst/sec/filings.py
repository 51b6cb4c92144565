"""A company's filed figures, each with the filing that first gave it, so that any past day can be rebuilt."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from fractions import Fraction
from typing import NamedTuple

from pydantic import BaseModel

from advisor_core.briefs.financials import Filing
from advisor_core.market.lines import LINES
from advisor_core.messages import Message
from financial_analyst.books import MOST_YEARS, Books, LineValue, Period

# Stock splits. Prices are restated for every later split and filings are not, so filed figures have to be.

SMALLEST_SPLIT = 1.2
"""Five for four is the smallest in common use. A lesser change in a share count is a correction."""

EPS_ROUNDING = 0.15
"""After a large split, earnings per share are a few cents, and rounding them moves their ratio by about this."""

DATE_SLACK = timedelta(days=45)
"""A report filed between a split's announcement and its first day of trading may be on either basis."""


class Split(NamedTuple):
    """A split that shows in the filings: one filed on `after` is on the old basis, and one filed on `by` the new."""

    after: date
    by: date
    ratio: float


class PerShare(NamedTuple):
    """What one filing said of one period."""

    filed: date
    shares: float
    eps: float


def find_splits(restatements: Iterable[tuple[PerShare, PerShare]]) -> list[Split]:
    """The splits behind periods whose shares were multiplied, and whose EPS was divided, by the same ratio."""
    splits: list[Split] = []
    for seen in sorted(split for old, new in restatements if (split := _split_between(old, new))):
        if splits and splits[-1].ratio == seen.ratio and seen.after < splits[-1].by:
            splits[-1] = Split(seen.after, min(seen.by, splits[-1].by), seen.ratio)
        else:
            splits.append(seen)
    # Two filings with two splits between them show the product, which the narrower sightings already account for.
    return [s for s in splits if not any(o is not s and s.after <= o.after and o.by <= s.by for o in splits)]


def _split_between(old: PerShare, new: PerShare) -> Split | None:
    if min(old.shares, new.shares) <= 0 or old.eps * new.eps <= 0:
        return None
    growth = new.shares / old.shares
    size = max(growth, 1 / growth)
    simple = float(Fraction(size).limit_denominator(4))
    is_split = (
        size >= SMALLEST_SPLIT
        and math.isclose(size, simple, rel_tol=0.01)
        and math.isclose(old.eps / new.eps, growth, rel_tol=EPS_ROUNDING)
    )
    return Split(old.filed, new.filed, simple if growth > 1 else 1 / simple) if is_split else None


def all_splits(traded: Mapping[date, float], filed: Iterable[Split]) -> dict[date, float]:
    """The price history's splits, and those that only the filings show, by the first day on the new basis."""
    splits = dict(traded)
    for split in filed:
        near = [day for day in traded if split.after - DATE_SLACK < day <= split.by + DATE_SLACK]
        same = next((day for day in near if math.isclose(traded[day], split.ratio, rel_tol=0.01)), None)
        if same and not split.after < same <= split.by:
            splits[split.by] = splits.pop(same, split.ratio)  # The filings know best which of them were restated.
        elif not near:
            splits[split.by] = split.ratio
    return splits


def growth_since(filed: date, splits: Mapping[date, float]) -> float:
    """How many of today's shares one share in a filing of that day has become."""
    return math.prod(ratio for day, ratio in splits.items() if day > filed)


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
