"""Numbers that know their unit, and refuse to mix with another."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

FRACTION = "fraction"
"""A rate, yield or share of a whole: 0.05 is 5%."""
RATIO = "ratio"
"""A multiple, such as a P/E of 20."""
NUMBER = "number"
"""A coefficient or a score, such as beta."""
MONEY = "money"
"""On a sheet or in an argument's declaration, it stands for the currency of the answer."""
COUNT = "count"
SHARES = "shares"
POINTS = "points"
"""The level of an index."""
YEARS = "years"
MONTHS = "months"
DAYS = "days"

_PURE = frozenset({FRACTION, RATIO, NUMBER, COUNT})


class UnitError(TypeError):
    """A formula mixes units. This is a fault in the code, never in the data."""


def is_currency(unit: str) -> bool:
    """Whether `unit` is an ISO currency code."""
    return len(unit) == 3 and unit.isalpha() and unit.isupper()


def exchange_unit(to: str, per: str) -> str:
    """The unit of a rate that turns `per` into `to`: `GBP/USD` is pounds per dollar."""
    return f"{to}/{per}"


Dimensions = frozenset[tuple[str, float]]


@lru_cache(maxsize=1024)  # a report asks thousands of times, about a dozen units
def dimensions(unit: str) -> Dimensions:
    """The powers of the base units in `unit`."""
    above, _, below = unit.partition("/")
    powers = Counter({above: 1})
    powers.subtract([below] if below else [])
    return frozenset((name, power) for name, power in powers.items() if power and name not in _PURE)


@lru_cache(maxsize=1024)
def currencies(found: Dimensions) -> Dimensions:
    """Only the currencies among these dimensions."""
    return frozenset(pair for pair in found if is_currency(pair[0]))


def _name(found: Dimensions | None) -> str:
    return " ".join(name if power == 1 else f"{name}^{power:g}" for name, power in sorted(found or ())) or "no unit"


@dataclass(slots=True)  # never changed, but a frozen one is slower to make
class Quantity:
    """A value with dimensions. A literal has `None`, and agrees with anything."""

    value: float
    dimensions: Dimensions | None = None
    opaque: bool = False
    """The result of a named function, whose unit only the fact that holds it can say."""

    def with_value(self, value: float, *others: Self) -> "Quantity":
        """`value` in the unit that this and `others` must share."""
        known = {q.dimensions for q in (self, *others) if q.dimensions is not None}
        if len(known) > 1:
            raise UnitError(f"cannot combine {' and '.join(sorted(map(_name, known)))}")
        return Quantity(value, next(iter(known), None), not known and any(q.opaque for q in (self, *others)))

    def __add__(self, other: Self) -> "Quantity":
        return self.with_value(self.value + other.value, other)

    def __sub__(self, other: Self) -> "Quantity":
        return self.with_value(self.value - other.value, other)

    def __mul__(self, other: Self) -> "Quantity":
        return Quantity(self.value * other.value, self._product(other, 1), self.opaque or other.opaque)

    def __truediv__(self, other: Self) -> "Quantity":
        return Quantity(self.value / other.value, self._product(other, -1), self.opaque or other.opaque)

    def _product(self, other: Self, sign: int) -> Dimensions | None:
        if self.opaque or other.opaque:
            return None
        # Money per share or per year is written as plain money, so a product keeps only its currencies.
        powers = dict(currencies(self.dimensions or frozenset()))
        for name, power in currencies(other.dimensions or frozenset()):
            powers[name] = powers.get(name, 0) + sign * power
        if money := frozenset(pair for pair in powers.items() if pair[1]):
            return money
        measured = any(not is_currency(name) for q in (self, other) for name, _ in q.dimensions or ())
        return None if measured or self.dimensions is other.dimensions is None else frozenset()

    def expect(self, unit: str) -> float:
        """The value, provided that its currencies are those of `unit`."""
        if self.dimensions is not None and currencies(self.dimensions) != currencies(dimensions(unit)):
            raise UnitError(f"the result is in {_name(self.dimensions)}, not {unit}")
        return self.value
