"""Which rows of overlapping files are the same event.

Rows are paired one to one, so two identical purchases in one file both stay, and both are known in the next file.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from operator import attrgetter
from typing import TypeVar

from orchestrator.ledger.categories import merchant_of
from orchestrator.ledger.records import Statement, Trade, Transaction

Row = TypeVar("Row", Trade, Transaction)

POSTING_DAYS = 4
"""One export may date a purchase when it was made and another when it was posted, a long weekend later."""
COINCIDENCE = 3
"""Fewer rows than this, alike only in amount and roughly in date, could be chance."""
_MARGIN = timedelta(POSTING_DAYS)
_DRIFTS = sorted(range(-POSTING_DAYS, POSTING_DAYS + 1), key=abs)


def distinct_trades(statements: list[Statement]) -> list[Trade]:
    """One account's trades, each once, oldest first."""
    return _distinct([(statement.layout, statement.trades) for statement in statements])


def distinct_transactions(statements: list[Statement]) -> list[Transaction]:
    """One account's transactions, each once, oldest first."""
    return _distinct([(statement.layout, statement.transactions) for statement in statements])


def unseen(rows: Sequence[Row], alike: Sequence[Row], other: Sequence[Row]) -> list[Row]:
    """The `rows` that are not among those known from files of the same layout (`alike`) or of an `other`."""
    given, share_days = len(rows), bool(rows and other) and _common_days(rows, other) is not None
    if any(map(_reference, rows)):
        rows, alike = _unpaired(rows, alike, _reference)
        rows, other = _unpaired(rows, other, _reference)
    if (len(rows) < given or given == 1) and all(map(_reference, rows)):
        # A look-alike with another id is another event, unless no id is shared: some banks make new ones each time.
        alike = [row for row in alike if not _reference(row)]
    rows, alike = _unpaired(rows, alike, _verbatim)
    rows, alike = _unpaired(rows, alike, _content)
    rows, other = _unpaired(rows, other, _content)
    if rows and isinstance(rows[0], Trade):
        rows, _ = _unpaired(
            rows, [row for row in alike if isinstance(row, Trade) and not row.quantity], _for_a_fraction
        )
    # Another kind of export words its descriptions differently. A few like amounts may be chance, though, and so may
    # those of two files that only meet at their ends: they must name the same payee too.
    loose = _drifted(rows, other, _movement)
    many = given - len(loose) >= COINCIDENCE
    if not rows or isinstance(rows[0], Trade) or (many and share_days):
        return loose
    named = _drifted(rows, other, _payment)
    return named if share_days or given - len(named) >= COINCIDENCE else list(rows)


def _drifted(rows: Sequence[Row], known: Sequence[Row], key: "Key") -> list[Row]:
    for drift in _DRIFTS:
        rows, known = _unpaired(rows, known, key, drift)
    return list(rows)


def _common_days(rows: Sequence[Row], known: Sequence[Row]) -> tuple[date, date] | None:
    first = max(min(row.date for row in side) for side in (rows, known))
    last = min(max(row.date for row in side) for side in (rows, known))
    return (first, last) if first <= last else None


def overlap(rows: Sequence[Row], known: Sequence[Row], same_layout: bool, least: float = 0.5) -> bool | None:
    """Whether two files have `least` of their rows alike, on the days that both cover. `None` if there are none."""
    if not rows or not known or not (days := _common_days(rows, known)):
        return None
    first, last = days
    ours, theirs = ([row for row in side if first <= row.date <= last] for side in (rows, known))
    if not ours or not theirs:
        return False
    shared = len(ours) - len(unseen(ours, theirs, []))
    if not same_layout:
        near = [row for row in known if first - _MARGIN <= row.date <= last + _MARGIN]
        alike = len(ours) - len(unseen(ours, [], near))
        shared = alike if alike >= COINCIDENCE else shared
    return shared >= least * min(len(ours), len(theirs))


def balances_differ(one: Statement, other: Statement) -> bool:
    """Whether two files never have the same balance, as a day that both cover opens or closes.

    One agreement is enough, since an export may stop within a day, or before a payment is booked.
    """
    for code in one.balances.keys() & other.balances.keys():
        ours, theirs = ([row for row in side.transactions if row.currency == code] for side in (one, other))
        if not ours or not theirs or not (days := _common_days(ours, theirs)):
            continue
        gaps: dict[date, Decimal] = defaultdict(Decimal)
        eve = days[0] - timedelta(1)
        for side, rows, sign in ((one, ours, 1), (other, theirs, -1)):
            gaps[eve] += sign * (side.balances[code] - sum(row.amount for row in rows if row.date <= side.as_of))
            for row in rows:
                gaps[max(row.date, eve)] += sign * row.amount
        if all(accumulate(gaps[day] for day in sorted(gaps) if day <= days[1])):
            return True
    return False


def _distinct(files: list[tuple[str, list[Row]]]) -> list[Row]:
    if len(files) == 1:
        return sorted(files[0][1], key=attrgetter("date"))
    days: dict[date, list[tuple[str, Row]]] = defaultdict(list)
    for layout, rows in files:
        if rows and days:
            first, last = min(row.date for row in rows) - _MARGIN, max(row.date for row in rows) + _MARGIN
            near = [known for day, entries in days.items() if first <= day <= last for known in entries]
            rows = unseen(rows, [r for at, r in near if at == layout], [r for at, r in near if at != layout])
        for row in rows:
            days[row.date].append((layout, row))
    return [row for day in sorted(days) for _, row in days[day]]


Key = Callable[[Trade | Transaction, int], Hashable]


def _unpaired(
    rows: Sequence[Row], known: Sequence[Row], key: Key, drift: int = 0
) -> tuple[Sequence[Row], Sequence[Row]]:
    """What is left of each side when rows with equal keys are paired. A row with no key is not paired."""
    if not rows or not known:
        return rows, known
    waiting: dict[Hashable, list[Row]] = defaultdict(list)
    for row in known:
        waiting[key(row, 0)].append(row)
    left = []
    for row in rows:
        if (wanted := key(row, drift)) is not None and waiting.get(wanted):
            waiting[wanted].pop()
        else:
            left.append(row)
    return left, [row for group in waiting.values() for row in group]


def _reference(row: Trade | Transaction, drift: int = 0) -> Hashable:
    return (row.reference, row.amount) if isinstance(row, Transaction) and row.reference else None


def _verbatim(row: Trade | Transaction, drift: int) -> Hashable:
    """A quick key that settles most rows before `_content` is needed."""
    return (row.date, row.amount, row.description) if isinstance(row, Transaction) else None


def _content(row: Trade | Transaction, drift: int) -> Hashable:
    """A trade's kind is our reading of it, which may have changed since it was stored."""
    if isinstance(row, Trade):
        return row.date, row.ticker, row.quantity, row.amount
    return row.date, row.amount, "".join(filter(str.isalnum, row.description.casefold()))


def _for_a_fraction(row: Trade | Transaction, drift: int) -> Hashable:
    """Cash in lieu takes a fraction of a share, but may be stored as cash alone."""
    return (row.date, row.ticker, row.amount) if isinstance(row, Trade) and -1 < row.quantity <= 0 else None


def _movement(row: Trade | Transaction, drift: int) -> Hashable:
    day = row.date.toordinal() + drift
    if isinstance(row, Trade) and row.quantity:
        return day, row.ticker, row.quantity
    return day, row.amount


def _payment(row: Trade | Transaction, drift: int) -> Hashable:
    return _movement(row, drift), isinstance(row, Transaction) and merchant_of(row.description).split()[0]
