"""A price series while it is being checked."""

from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from advisor_core.market.history import Fault, Prices
from advisor_core.messages import Cause, Message, sentences

NEIGHBOURS = 60
"""Days on each side, over which a usual day's move is measured."""
CALMEST = 0.005
"""A usual day's move is taken to be at least this, since a price that seldom trades shows none."""


@dataclass
class Series:
    """The source's figures in major units. Each check changes them in place, and records what it found."""

    symbol: str
    source: str
    dates: list[date]
    closes: Prices
    payouts: Prices
    """The logarithm of what the source's adjusted closes add back on each day. It outlasts any change of scale."""
    volumes: Prices
    dividends: dict[date, float]
    faults: list[Fault] = field(default_factory=list)

    def moves(self) -> Prices:
        """The logarithm of each close over the one before."""
        logs = np.log(self.closes)
        moves: Prices = np.diff(logs, prepend=logs[:1])
        return moves

    def usual_move(self, at: int) -> float:
        """The deviation of daily moves around a position, from a quantile that a few wild ones do not reach."""
        near = np.abs(np.diff(np.log(self.closes[max(0, at - NEIGHBOURS) : at + NEIGHBOURS])))
        return max(CALMEST, float(np.quantile(near, 0.8, method="lower")) / 1.28 if len(near) else 0)

    def position(self, day: date) -> int:
        """Of the first close on or after a day."""
        return bisect_left(self.dates, day)

    def drop(self, start: int, end: int) -> None:
        """Remove the closes at these positions. What was paid on those days goes to the next."""
        self.payouts[end : end + 1] += self.payouts[start:end].sum()
        del self.dates[start:end]
        self.closes, self.payouts, self.volumes = (
            np.delete(values, slice(start, end)) for values in (self.closes, self.payouts, self.volumes)
        )

    def repaired(self, day: date, template: str, **values: object) -> None:
        """Record a repair. The template may name `{symbol}` and `{day}`."""
        message = Message(template, symbol=self.symbol, day=day, **values)
        self.faults.append(Fault(day, message.because(Cause.REPAIRED, self.source)))

    def broken(self, day: date, template: str, **values: object) -> None:
        """Record a fault that nothing may be measured across."""
        fault = Message(template, symbol=self.symbol, day=day, **values)
        message = sentences(fault, "Figures that need earlier prices are withheld.")
        self.faults.append(Fault(day, message.because(Cause.SUSPECT, self.source), breaks=True))
