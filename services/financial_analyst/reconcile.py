"""One set of books from two sources. The filed figure wins, unless it is an unconfirmed sum of tags."""

from datetime import date

from advisor_core.market.lines import LINES
from advisor_core.messages import Message
from financial_analyst.books import SAME_PERIOD_DAYS, Books, LineValue, Period, differ, latest

INCOMPLETE_BELOW = 0.95
"""A sum of tags that comes to less than this share of the provider's total has missed a part."""

OTHER_SHARE_BASIS = 1.5
"""Share counts this many times apart count different things, such as ordinary shares and ADRs."""

OTHER_SHARE_CLASS = 5
"""Shares outstanding this many times the year's average are of another class. No buyback or issue does that."""

_PER_SHARE = [name for name, line in LINES.items() if line.measure != "money"]
_ASSEMBLED = [name for name, line in LINES.items() if line.assembled]


def reconcile(filed: Books, provided: Books, *, compare: bool, may_be_adr: bool) -> Books:
    """Merge the two, on the filings' dates. With `compare`, a figure keeps the other source's as its rival.

    With `may_be_adr`, filed share counts and amounts per share are kept only if the provider's show the same basis.
    """
    if not filed:
        return provided
    provided = _on_filed_dates(provided, filed)
    books = {period: dict(figures) for period, figures in filed.items()}
    with_leases = _counts_leases(books, provided)
    _settle_leases(books, with_leases)
    _drop_other_share_basis(books, provided, may_be_adr)
    _drop_incomplete_sums(books, provided)
    for period, figures in provided.items():
        merged = books.setdefault(period, {})
        for line, theirs in figures.items():
            used, other = merged.get(line), theirs
            if used is None:
                merged[line] = theirs
            elif differ(used.value, theirs.value):
                if LINES[line].assembled:
                    used, other = theirs, used
                merged[line] = used._replace(rival=other) if compare and LINES[line].comparable else used
        if not with_leases and (debt := merged.get("total_debt")) and debt.url:
            merged.pop("lease_liabilities", None)  # the provider's, which this debt does not hold
    return books


def drop_other_share_class(books: Books) -> bool:
    """Berkshire's balance sheet counts class A shares, while its earnings are for class B. Such counts are
    removed. Returns whether the newest was one.
    """
    averages = {p.end: figures["diluted_shares"].value for p, figures in books.items() if "diluted_shares" in figures}
    dropped = False
    for period, figures in books.items():
        if averages and (count := figures.get("shares_outstanding")):
            average = averages[min(averages, key=lambda end: abs(end - period.end))]
            if not average / OTHER_SHARE_CLASS < count.value < average * OTHER_SHARE_CLASS:
                del figures["shares_outstanding"]
                dropped = period == latest(books, 0) or dropped
    return dropped


def _on_filed_dates(provided: Books, filed: Books) -> Books:
    """The provider's periods, moved from the month's end to the day on which they really ended."""
    ends = {period.end for period in filed}

    def real(end: date) -> date:
        nearest = min(ends, key=lambda day: (abs(day - end), day))
        return nearest if abs(nearest - end).days <= SAME_PERIOD_DAYS else end

    return {Period(real(period.end), period.months): figures for period, figures in provided.items()}


def _shared(line: str, filed: Books, provided: Books) -> list[Period]:
    """The periods for which both have the line, oldest first."""
    return sorted(period for period in provided if line in provided[period] and line in filed.get(period, ()))


def _settle_leases(filed: Books, with_leases: bool) -> None:
    """Add leases to filed borrowings where the company's debt is counted with them, so that years compare."""
    leased_from = min((period for period in filed if "lease_liabilities" in filed[period]), default=None)
    for period, figures in filed.items():
        debt, leases = figures.get("total_debt"), figures.get("lease_liabilities")
        if not with_leases:
            figures.pop("lease_liabilities", None)
        elif debt and leases:
            source = Message("{source}, borrowings and leases", source=debt.filing)
            figures["total_debt"] = LineValue(debt.value + leases.value, source, debt.url)
        elif leased_from and period > leased_from:
            figures.pop("total_debt", None)


def _counts_leases(filed: Books, provided: Books) -> bool:
    """As the provider does. Failing that: if leases are on every recent balance sheet, not only in notes."""
    for period in reversed(_shared("total_debt", filed, provided)):
        if leases := filed[period].get("lease_liabilities"):
            return provided[period]["total_debt"].value - filed[period]["total_debt"].value > leases.value / 2
    recent = sorted(period for period in filed if "total_assets" in filed[period])[-2:]
    return all("lease_liabilities" in filed[period] for period in recent)


def _drop_other_share_basis(filed: Books, provided: Books, may_be_adr: bool) -> None:
    """The provider counts the shares that trade under the ticker. Filings that count others are of no use."""
    differs = may_be_adr
    for line in ("diluted_shares", "eps_diluted"):
        if shared := _shared(line, filed, provided):
            smaller, larger = sorted(abs(books[shared[-1]][line].value) for books in (filed, provided))
            differs = larger > OTHER_SHARE_BASIS * smaller
            break
    if differs:
        for figures in filed.values():
            for line in _PER_SHARE:
                figures.pop(line, None)


def _drop_incomplete_sums(filed: Books, provided: Books) -> None:
    """Drop an unconfirmed sum of tags that fell short in the nearest period that both sources have."""
    for line in _ASSEMBLED:
        shared = _shared(line, filed, provided)
        short = {p for p in shared if abs(filed[p][line].value) < INCOMPLETE_BELOW * abs(provided[p][line].value)}
        if not short:
            continue
        for period, figures in filed.items():
            if line in figures and period not in shared:
                nearest = min(shared, key=lambda p: (p.months != period.months, abs(p.end - period.end)))
                if nearest in short:
                    del figures[line]
