"""Which shares that arrive with no purchase are the ones that left somewhere else."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import pairwise

from orchestrator.ledger.records import Trade, TradeKind

TRANSFER_TIME = timedelta(45)
"""A transfer between American brokers takes about a week, and one across a border up to six."""
MERGER_TIME = timedelta(7)
"""The two sides of a merger are booked within a few business days."""
_LIKENESSES: tuple[Callable[[Trade], object], ...] = (lambda t: t.date, lambda t: abs(t.quantity), lambda t: None)
"""What two sides may share. Each is tried on the rows that those before it have left."""


def pair(trades: Sequence[Trade]) -> dict[int, int]:
    """The place of the row that shares left by, for each row that they arrived by. Trades are oldest first."""
    moved = [i for i, t in enumerate(trades) if t.quantity and t.kind in (TradeKind.TRANSFER, TradeKind.MERGER)]
    # Shares that were earned on the day that they came, as a plan's contributions are, came from nowhere else.
    moved = [i for i in moved if trades[i].quantity < 0 or trades[i].acquired != trades[i].date]
    pairs: dict[int, int] = {}
    left: dict[object, list[int]] = defaultdict(list)
    for i in moved:
        if trades[i].quantity < 0:
            left[trades[i].ticker, -trades[i].quantity].append(i)
    for i in moved:
        if waiting := left.get((trades[i].ticker, trades[i].quantity)):
            nearest = min(waiting, key=lambda out: abs(trades[out].date - trades[i].date))
            if abs(trades[nearest].date - trades[i].date) <= TRANSFER_TIME:
                pairs[i] = nearest
                waiting.remove(nearest)
    used = {*pairs, *pairs.values()}
    by_account: dict[str, list[int]] = defaultdict(list)
    for i in moved:
        if i not in used:
            by_account[trades[i].account].append(i)
    for places in by_account.values():
        pairs |= _exchanges(trades, places)
    return pairs


def _exchanges(trades: Sequence[Trade], places: list[int]) -> dict[int, int]:
    """One account's mergers and new tickers. Where either of two rows could be the other side, neither is taken."""
    runs: list[list[int]] = []
    for i in places:
        trade, last = trades[i], trades[runs[-1][-1]] if runs else None
        # A file that calls a merger a transfer shows it only by having both sides on one day.
        time = MERGER_TIME if last and TradeKind.MERGER in (trade.kind, last.kind) else timedelta(0)
        if last and trade.date - last.date <= time:
            runs[-1].append(i)
        else:
            runs.append([i])
    pairs: dict[int, int] = {}
    for run in runs:
        for likeness in _LIKENESSES:
            groups = defaultdict(list)
            for i in (i for i in run if i not in pairs and i not in pairs.values()):
                groups[likeness(trades[i])].append(i)
            for group in groups.values():
                if len(group) == 2 or (likeness is _LIKENESSES[-1] and _is_two_by_two([trades[i] for i in group])):
                    sides = (
                        sorted(two, key=lambda i: trades[i].quantity)
                        for two in zip(group[::2], group[1::2], strict=True)
                    )
                    pairs |= {new: old for old, new in sides if trades[old].quantity < 0 < trades[new].quantity}
    return pairs


def _is_two_by_two(rows: list[Trade]) -> bool:
    """Whether the two sides of each are together, as a broker books them, and not by the chance of the alphabet."""
    tickers = [row.ticker or "" for row in rows]
    is_one_for_one = any(a.quantity == -b.quantity for a, b in zip(rows[::2], rows[1::2], strict=False))
    is_sorted = sorted(tickers) in (tickers, tickers[::-1]) and not is_one_for_one
    return not (len(rows) % 2 or is_sorted) and all(a.quantity * b.quantity < 0 for a, b in pairwise(rows))
