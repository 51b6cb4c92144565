"""What happened in the year after a call."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from orchestrator.planning.market_history import Floats
from orchestrator.planning.performance import Prices
from orchestrator.storage.calls import Call

YEAR = timedelta(365)
SLACK = timedelta(7)
"""A year may end on a weekend or a holiday."""
HOLD_BAND = 0.1
"""A HOLD says that a stock is neither clearly better nor worse than the market: within ten points of it."""
USUAL_YEARS = 30
FEWEST_USUAL_YEARS = 3


@dataclass(frozen=True)
class Outcome:
    """A call that is a year old. Returns count dividends, and are in the stock's currency."""

    call: Call
    end_price: float
    """On the call's share basis, whatever splits came later."""
    total_return: float
    index_return: float | None
    usual_return: float | None
    """The index's yearly return before the call."""

    @property
    def excess(self) -> float | None:
        """The return above the index's."""
        return None if self.index_return is None else self.total_return - self.index_return

    @property
    def hit(self) -> bool | None:
        """Whether a BUY beat the index, a SELL lagged it, or a HOLD stayed near it."""
        if (excess := self.excess) is None:
            return None
        return {"BUY": excess > 0, "SELL": excess < 0, "HOLD": abs(excess) <= HOLD_BAND}[self.call.rating]

    @property
    def in_range(self) -> bool:
        """Whether the price ended inside the target's range."""
        return self.call.target.low <= self.end_price <= self.call.target.high

    @property
    def target_error(self) -> float:
        """How far the target was from the outcome, as a share of the starting price."""
        return abs(self.call.target.base - self.end_price) / self.call.price

    @property
    def naive_error(self) -> float | None:
        """The same for the price plus the market's usual return, less the stock's dividend."""
        if self.usual_return is None:
            return None
        return abs(1 + self.usual_return - (self.call.dividend_yield or 0) - self.end_price / self.call.price)


def growth(prices: Prices, series: Floats, start: date, end: date) -> float | None:
    """What one unit became between two dates, if the prices reach both."""
    if prices.days[0] > np.datetime64(start + SLACK) or prices.days[-1] < np.datetime64(end - SLACK):
        return None
    first, last = prices.on(np.array([start, end], dtype="datetime64[D]"), series)
    return float(last / first)


def usual_return(index: Prices, day: date) -> float | None:
    """The index's compound yearly return over up to thirty years before `day`."""
    start = max(index.days[0].item(), day - USUAL_YEARS * YEAR)
    years, grown = (day - start) / YEAR, growth(index, index.adjusted, start, day)
    return grown ** (1 / years) - 1 if grown and years >= FEWEST_USUAL_YEARS else None


def outcome_of(call: Call, stock: Prices, index: Prices | None, usual: float | None) -> Outcome | None:
    """How the call turned out, or `None` until the prices reach a year past it."""
    end = call.day + YEAR
    # An old call's price may predate a split, so only the ratio of today's two closes is used.
    moved, earned = growth(stock, stock.closes, call.day, end), growth(stock, stock.adjusted, call.day, end)
    if moved is None or earned is None or stock.days[-1] < np.datetime64(end):
        return None
    market = growth(index, index.adjusted, call.day, end) if index else None
    return Outcome(call, call.price * moved, earned - 1, market and market - 1, usual)
