"""What US stocks and bonds returned each year after inflation, and what a mix of the two went through."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from advisor_core.messages import Message

Floats = NDArray[np.float64]

RETURN_HAIRCUT = 0.01
"""Plans expect this much less than history gave: the US was among the best markets, and valuations rose on the way."""


@dataclass(frozen=True)
class MarketHistory:
    """Yearly growth factors after inflation: 1.05 is a gain of 5%."""

    first_year: int
    stocks: Floats
    bonds: Floats

    @property
    def last_year(self) -> int:
        return self.first_year + len(self.stocks) - 1

    @property
    def as_of(self) -> date:
        return date(self.last_year + 1, 1, 31)

    @property
    def years(self) -> str:
        return f"{self.first_year}–{self.last_year}"

    @property
    def source(self) -> str:
        return Message("US stock and bond returns {years}, from Robert Shiller's data", years=self.years)

    def mix(self, stock_share: float) -> Floats:
        """The growth of a mix that is rebalanced each year."""
        return stock_share * self.stocks + (1 - stock_share) * self.bonds


@cache
def market_history() -> MarketHistory:
    """The table that ships with the package."""
    lines = files(__package__).joinpath("yearly_returns.csv").read_text(encoding="utf-8").splitlines()
    rows = np.loadtxt([line for line in lines if line[0].isdigit()], delimiter=",")
    years, stocks, bonds, inflation = rows.T
    return MarketHistory(int(years[0]), (1 + stocks) / (1 + inflation), (1 + bonds) / (1 + inflation))


def compound_return(growth: Floats) -> float:
    """The steady yearly return that ends at the same place: the geometric mean."""
    return float(np.expm1(np.log(growth).mean()))


def windows(growth: Floats, years: int) -> Floats:
    """Every run of `years` in a row: a row for each year of the run, and a column for each starting year."""
    return np.lib.stride_tricks.sliding_window_view(growth, years).T
