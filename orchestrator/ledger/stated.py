"""What positions files and edits say that an account holds, and how that stands beside its trades."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate

from orchestrator.ledger.lots import DUST, quantity_of
from orchestrator.ledger.records import ZERO, Lot, Position, Scope, Statement, Trade, TradeKind, newest

_SETTLING = sorted(range(-5, 6), key=abs)
"""The days that a lot's date may be from its purchase's, nearest first: one may be the day that it settled."""


@dataclass(frozen=True)
class Stated:
    """What one statement says of one ticker."""

    scope: Scope
    as_of: date
    rows: list[Position]
    last_trade: date
    """Of the account's trades that were imported before it."""

    @property
    def lots(self) -> list[Lot]:
        return [Lot(row.quantity, row.cost, row.acquired) for row in self.rows if row.quantity]

    def holds_from(self, earliest: date, trades: list[Trade], known: list[Lot]) -> date:
        """The day after which trades count on top of it.

        An edit that only corrects costs and dates, or adds dated lots, says nothing of trades yet to be imported.
        """
        is_count = self.scope is Scope.SET and not any(lot.acquired or lot.cost is not None for lot in self.lots)
        if self.scope is Scope.POSITIONS or is_count or not self.lots:
            return self.as_of
        day = min(self.as_of, max(earliest, self.last_trade, *(lot.acquired or date.min for lot in self.lots)))
        beyond = self._beyond(day, trades, known)
        is_explained = abs(beyond) <= DUST or (
            self.scope is not Scope.SET and abs(self.unexplained(day, trades, known)) <= DUST
        )
        return day if is_explained and day > date.min else self.as_of

    def unexplained(self, day: date, trades: list[Trade], known: list[Lot]) -> Decimal:
        """The shares that neither the trades up to a day, nor the known lots, nor a lot's own date accounts for."""
        beyond, trades = self._beyond(day, trades, known), [t for t in trades if t.date <= day]
        if self.scope is Scope.SET:
            # A count leaves past sales as they were, so only shares that were sold and never seen bought are older.
            trades.sort(key=lambda trade: (trade.date, -trade.quantity))
            return min(beyond, -min(accumulate((t.quantity for t in trades), initial=ZERO)))
        return beyond - self._bought_unseen(trades, known)

    def _beyond(self, day: date, trades: list[Trade], known: list[Lot]) -> Decimal:
        return quantity_of(self.lots) - sum((t.quantity for t in trades if t.date <= day), quantity_of(known))

    def _bought_unseen(self, trades: list[Trade], known: list[Lot]) -> Decimal:
        """The shares in dated lots that nothing is seen to bring in. They are still held, so no sale took them."""
        came: dict[int | None, Decimal] = defaultdict(Decimal)
        for lot in known:
            came[lot.acquired.toordinal() if lot.acquired else None] += lot.quantity
        for trade in trades:
            if trade.quantity > 0 and trade.kind is not TradeKind.SPLIT:
                is_bought = trade.kind in (TradeKind.BUY, TradeKind.REINVEST)
                came[trade.date.toordinal() if is_bought else None] += trade.quantity
        # A split's row counts the shares of every lot before it.
        split = max((trade.date for trade in trades if trade.kind is TradeKind.SPLIT), default=date.min)
        # Shares that came with no date are those of the undated lots first.
        came[None] = max(ZERO, came[None] - quantity_of(lot for lot in self.lots if not lot.acquired))
        unseen = ZERO
        for lot in self.lots:
            if lot.acquired and lot.acquired > split:
                left = lot.quantity
                for day in (*(lot.acquired.toordinal() + gap for gap in _SETTLING), None):
                    matched = min(left, came[day])
                    left, came[day] = left - matched, came[day] - matched
                unseen += left
        return unseen


def stated_of(statements: list[Statement]) -> dict[str, list[Stated]]:
    """What one account's newest positions, and the edits made since, say of each ticker."""
    snapshot = newest([statement for statement in statements if statement.scope is Scope.POSITIONS])
    said: dict[str, list[Stated]] = defaultdict(list)
    last_trade = date.min
    for statement in statements:
        last_trade = max([last_trade, *(trade.date for trade in statement.trades)])
        rows: dict[str, list[Position]] = defaultdict(list)
        if statement is snapshot:
            said.clear()
            rows |= {trade.ticker: [] for other in statements for trade in other.trades if trade.ticker}
        elif statement.scope in (Scope.POSITIONS, Scope.ACTIVITY):
            continue
        for position in statement.positions:
            rows[position.ticker].append(position)
        for ticker, its in rows.items():
            said[ticker].append(Stated(statement.scope, statement.as_of, its, last_trade))
    return said
