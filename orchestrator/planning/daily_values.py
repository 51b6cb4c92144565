"""What a portfolio was worth each day, worked backward from what it holds now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from orchestrator.planning.market_history import Floats
from orchestrator.planning.performance import Days, Prices, time_weighted_growth

MOST_PRICE_GAP = 1.6
"""A trade this many times above or below the day's close points to a missing split or a wrong ticker."""


@dataclass(frozen=True)
class Change:
    """Shares gained or lost, as traded. `amount` is the money that changed hands, where it is known."""

    day: date
    quantity: float
    amount: float | None = None
    is_split: bool = False


@dataclass(frozen=True)
class Line:
    """One security in one account: the shares held now, and the changes that led there, oldest first."""

    ticker: str
    quantity: float
    changes: Sequence[Change] = ()

    def held_between(self, start: date, end: date) -> bool:
        """Whether any shares were held at some time in these days."""
        at_start = self.quantity - sum(change.quantity for change in self.changes if change.day > start)
        return at_start > 1e-9 or any(start <= change.day <= end for change in self.changes)


@dataclass
class DailyValues:
    """By day. What was held on the first day counts as paid in then, and dividends count as paid out."""

    days: Days
    values: Floats
    paid_in: Floats
    paid_out: Floats
    slippage: Floats
    odd_prices: set[str] = field(default_factory=set)
    odd_quantities: set[str] = field(default_factory=set)

    @property
    def flows(self) -> Floats:
        """From the investor's side, as if everything were sold on the last day."""
        flows = self.paid_out - self.paid_in
        flows[-1] += self.values[-1]
        return flows

    @property
    def growth(self) -> Floats:
        """The time-weighted growth of 1."""
        return time_weighted_growth(self.values, self.paid_in, self.paid_out, self.slippage)

    def in_benchmark(self, level: Floats) -> "DailyValues":
        """The same payments on the same days, put into something whose total return is `level`."""
        units = np.cumsum((self.paid_in - self.paid_out) / level)
        return DailyValues(self.days, units * level, self.paid_in, self.paid_out, np.zeros(len(level)))


def _on_todays_basis(line: Line) -> list[Change]:
    """The trades, with quantities scaled by the splits that followed, as prices are."""
    held, factor, trades = line.quantity, 1.0, []
    for change in reversed(line.changes):
        before = held - change.quantity
        if not change.is_split:
            trades.append(Change(change.day, change.quantity * factor, change.amount))
        elif min(held, before) > 0:
            factor *= held / before
        held = before
    return trades


def daily_values(lines: Sequence[Line], prices: Mapping[str, Prices], days: Days) -> DailyValues:
    """A trade on a day with no prices counts on the next that has them."""
    record = DailyValues(days, *np.zeros((4, len(days))))
    for line in lines:
        history = prices[line.ticker]
        closes = history.on(days, history.closes)
        shares = np.full(len(days), line.quantity, dtype=float)
        traded = np.zeros(len(days))
        for trade in _on_todays_basis(line):
            index = int(np.searchsorted(days, np.datetime64(trade.day)))
            shares[:index] -= trade.quantity
            if np.datetime64(trade.day) < days[0] or index == len(days):
                continue
            traded[index] += trade.quantity
            amount = abs(trade.quantity) * closes[index]
            if trade.amount and 1 / MOST_PRICE_GAP < trade.amount / amount < MOST_PRICE_GAP:
                amount = trade.amount
            elif trade.amount:
                record.odd_prices.add(line.ticker)
            if trade.quantity > 0:
                record.paid_in[index] += amount
                record.slippage[index] += trade.quantity * closes[index] - amount
            else:
                record.paid_out[index] += amount
        opening = shares[0] - traded[0]
        if min(shares.min(), opening) < -1e-6:
            record.odd_quantities.add(line.ticker)
        record.paid_in[0] += opening * closes[0]
        record.values += shares * closes
        record.paid_out[1:] += shares[:-1] * np.diff(history.on(days, np.cumsum(history.dividends)))
    return record
