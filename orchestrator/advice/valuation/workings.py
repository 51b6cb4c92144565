"""The sheet that a valuation is worked on: the analysts' facts, our assumptions, and all that follows from them."""

import math
from collections.abc import Mapping
from datetime import date

from advisor_core.errors import BadInput
from advisor_core.messages import Amount, ByScreen, Message
from advisor_core.sheet import Sheet
from advisor_core.units import FRACTION, RATIO
from orchestrator.advice.assumptions import ADJUSTABLE
from orchestrator.advice.briefs import Briefs, source_name
from orchestrator.advice.valuation.discounting import FUNCTIONS

ASSUMED = "Assumption: see the methodology"
CHOSEN = "Set by the user"


class CannotValue(Exception):
    """The evidence cannot carry a rating. The message says why, to follow "No rating: "."""


class Workings(Sheet):
    """Its day, source and currency are the price's."""

    def __init__(self, briefs: Briefs, overrides: Mapping[str, float]) -> None:
        facts = {name: fact for answer in briefs.answers for name, fact in answer.facts.items()}
        self.briefs, self.overrides, self.company = briefs, overrides, briefs.market.company
        price = facts["price"]
        super().__init__(price.as_of, source_name(price), self.company.currency, facts, FUNCTIONS)
        self.books = (briefs.financials and briefs.financials.currency) or self.currency
        """The statements' currency."""
        self.doubts: list[str] = []
        """Reasons to trust the value less. Each lowers the confidence."""
        self.profit_misleads = False
        """Set by a method for which net income and the usual debt ratios say little."""

    def assume(self, fact_id: str, value: float, unit: str, label: str) -> None:
        """Show a constant as a fact."""
        self.record(fact_id, value, unit, self.day, ASSUMED, label)

    def estimate(self, fact_id: str, estimate: str | float) -> None:
        """An adjustable assumption: the user's figure, else our formula or constant."""
        label, low, high = ADJUSTABLE[fact_id]
        if fact_id in self.overrides:
            if not low <= self.overrides[fact_id] <= high:
                wrong = "{name} must be between {low} and {high}. Give it as a fraction: 0.05 is 5%."
                raise BadInput(
                    Message(wrong, name=named(fact_id), low=Amount(low, FRACTION), high=Amount(high, FRACTION))
                )
            self.record(fact_id, self.overrides[fact_id], FRACTION, self.day, CHOSEN, label)
        elif isinstance(estimate, str):
            self.derive(fact_id, estimate, FRACTION, label)
        else:
            self.assume(fact_id, estimate, FRACTION, label)

    def newest(self, *names: str) -> str | None:
        """The suffix of the newest period that has all of these: trailing or last quarter, else the fiscal year."""
        return next((end for end in ("_ttm", "_mrq", "") if self.has(*(name + end for name in names))), None)

    def latest(self, name: str) -> str:
        """The id of this line's newest figure."""
        return name + (self.newest(name) or "")

    def years(self, most: int, *names: str) -> list[str]:
        """The suffixes of the last `most` fiscal years that have all of these, newest first."""
        ends = ["", *(f"_prev{back}" for back in range(1, most))]
        return [end for end in ends if self.has(*(name + end for name in names))]

    def per_share(self, amount: str) -> str:
        """A formula for an amount of the statements, per listed share and in the price's currency."""
        return f"{amount} / share_count" if self.books == self.currency else f"{amount} * exchange_rate / share_count"

    def in_books(self, amount: str) -> str:
        """A formula for an amount in the price's currency, in the statements'."""
        return amount if self.books == self.currency else f"{amount} / exchange_rate"

    def spin_offs_since(self, day: date, fact_id: str, until: date = date.max) -> str | None:
        """Record what a price of that day has since been divided by for spin-offs, if there were any."""
        ratios = [ratio for on, ratio in self.briefs.market.spin_offs.items() if day < on <= until]
        if ratios:
            self.record(fact_id, math.prod(ratios), RATIO, day, self.source, "Adjustment for spin-offs")
        return fact_id if ratios else None


def named(fact_id: str) -> ByScreen:
    """An adjustable assumption, as each screen calls it."""
    return ByScreen(fact_id, Message(ADJUSTABLE[fact_id].label))


def average(terms: list[str], function: str = "mean") -> str:
    """A formula for the mean or the median of these terms."""
    return terms[0] if len(terms) == 1 else f"{function}({', '.join(terms)})"


def within(formula: str, limits: tuple[float, float]) -> str:
    """A formula that is held between two limits."""
    return f"clamp({formula}, {limits[0]:g}, {limits[1]:g})"
