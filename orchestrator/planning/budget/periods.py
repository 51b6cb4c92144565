"""A typical month of a household's transactions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from statistics import median

from orchestrator.ledger.categories import NOT_SPENDING, Category
from orchestrator.ledger.records import ZERO, Total

DAYS_A_MONTH = Decimal("30.4375")
MONTHS_AVERAGED = 12
"""A year takes in the bills that come only once in it."""
SLACK_DAYS = 7
"""A first or last month is partial if it starts or ends this much short of where the other months do."""


@dataclass(frozen=True)
class Period:
    """The days that are averaged, and the number of months that they count as."""

    first: date
    last: date
    months: Decimal
    trimmed: bool = False
    """Whether a partial month at either end was left out."""


def recent_period(totals: Iterable[Total], most_months: int, today: date) -> Period:
    """The latest whole months that have transactions, of which there is at least one."""
    days: dict[tuple[int, int], set[date]] = defaultdict(set)
    for total in totals:
        days[total.first.year, total.first.month] |= {total.first, total.last}
    months = sorted((min(its), max(its)) for its in days.values())
    (first, _), (_, last) = months[0], months[-1]
    late = len(months) > 1 and first.day > median(start.day for start, _ in months[1:]) + SLACK_DAYS
    early = len(months) > 1 and last.day < median(end.day for _, end in months[:-1]) - SLACK_DAYS
    unfinished = len(months) > 1 and last >= today.replace(day=1)
    if whole := months[late : len(months) - (early or unfinished)][-most_months:]:
        return Period(whole[0][0], whole[-1][1], Decimal(len(whole)), late or early or unfinished)
    # One statement that runs from the middle of a month to the middle of the next.
    length = round(((last - first).days + 1) / DAYS_A_MONTH, 1)
    return Period(first, last, min(max(Decimal(1), length), Decimal(len(months))))


def monthly(
    totals: Sequence[Total], period: Period, rates: Mapping[str, Decimal]
) -> tuple[Decimal, dict[str, Decimal]]:
    """A month's income, and its spending by category, largest first and net of refunds, where `rates` convert to."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for total in totals:
        if period.first <= total.first <= period.last:
            sums[total.category] += total.amount * rates[total.currency]
    means = {name: round(sums[name] / period.months, 2) for name in sorted(sums, key=lambda name: (sums[name], name))}
    return means.get(Category.INCOME, ZERO), {name: -mean for name, mean in means.items() if name not in NOT_SPENDING}
