"""A portfolio, valued in one currency."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from advisor_core.messages import Message

TaxTreatment = Literal["taxable", "ira", "roth"]
AssetClass = Literal["us_stocks", "international_stocks", "bonds", "cash", "other"]

STOCK_CLASSES = ("us_stocks", "international_stocks")
CLASS_NAMES: dict[str, str] = {
    "stocks": Message("Stocks"),
    "us_stocks": Message("US stocks"),
    "international_stocks": Message("International stocks"),
    "bonds": Message("Bonds"),
    "cash": Message("Cash"),
    "other": Message("Other"),
}


@dataclass(frozen=True)
class Security:
    """What is known of a ticker. `price` is in the portfolio's currency."""

    ticker: str
    name: str
    price: float
    priced_on: date
    source: str
    asset_class: AssetClass
    is_fund: bool = False
    sector: str | None = None
    category: str = ""


@dataclass(frozen=True)
class Lot:
    """Shares bought together. `cost` is for all of them."""

    quantity: float
    cost: float | None = None
    acquired: date | None = None

    def is_long_term(self, day: date) -> bool:
        """Held for more than a year. Without a date it counts as short-term, the dearer case."""
        if self.acquired is None:
            return False
        return (day.year - 1, day.month, day.day) > (self.acquired.year, self.acquired.month, self.acquired.day)


@dataclass(frozen=True)
class Position:
    """One security in one account."""

    account: str
    treatment: TaxTreatment
    security: Security
    lots: tuple[Lot, ...] = field(hash=False)
    """Not hashed, since a position is looked up once for each of its lots."""

    @property
    def ticker(self) -> str:
        return self.security.ticker

    @cached_property
    def quantity(self) -> float:
        return sum(lot.quantity for lot in self.lots)

    @property
    def value(self) -> float:
        return self.quantity * self.security.price


@dataclass(frozen=True)
class Portfolio:
    """Positions and each account's cash, with sentences on whatever could not be valued."""

    currency: str
    positions: list[Position] = field(default_factory=list)
    cash: dict[str, float] = field(default_factory=dict)
    treatments: dict[str, TaxTreatment] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Those of the gaps that name a holding with no value."""

    @property
    def value(self) -> float:
        return sum(position.value for position in self.positions) + sum(self.cash.values())

    @property
    def as_of(self) -> date:
        return max((position.security.priced_on for position in self.positions), default=date.today())

    @property
    def securities(self) -> dict[str, Security]:
        return {position.ticker: position.security for position in self.positions}

    def values_by(self, key: Callable[[Position], str]) -> dict[str, float]:
        """The positions' value in each group, largest first."""
        return totals((key(position), position.value) for position in self.positions)


def totals(amounts: Iterable[tuple[str, float]]) -> dict[str, float]:
    """The sum for each name, largest first."""
    summed: dict[str, float] = defaultdict(float)
    for name, amount in amounts:
        summed[name] += amount
    return dict(sorted(summed.items(), key=lambda item: -item[1]))
