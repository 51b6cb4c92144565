"""The sheet that a valuation is worked on: the analysts' facts, our assumptions, and all that follows from them."""

import math
from collections.abc import Mapping
from datetime import date
from string import Formatter

from advisor_core.answers import Table
from advisor_core.display import show, show_value
from advisor_core.errors import BadInput
from advisor_core.facts import FactSheet
from advisor_core.units import FRACTION, RATIO
from orchestrator.advice.assumptions import ADJUSTABLE
from orchestrator.advice.briefs import Briefs
from orchestrator.advice.valuation.discounting import FUNCTIONS
from orchestrator.language import tr

ASSUMED = "Assumption: see the methodology"
CHOSEN = "Set by the user"


class CannotValue(Exception):
    """The evidence cannot carry a rating. The message is the gap that says why."""


class Workings(FactSheet):
    """Facts, with the gaps and doubts met while working on them."""

    def __init__(self, briefs: Briefs, overrides: Mapping[str, float], lang: str) -> None:
        super().__init__({name: fact for a in briefs.answers for name, fact in a.facts.items()}, FUNCTIONS)
        self.briefs, self.overrides, self.lang = briefs, overrides, lang
        self.company = briefs.market.company
        self.day = self["price"].as_of
        self.price_source = (self["price"].source or "").partition(":")[0]
        """Its name alone, without how the latest price was taken."""
        self.currency = self.company.currency
        """The price's."""
        self.books = (briefs.financials and briefs.financials.currency) or self.currency
        """The statements' currency."""
        self.gaps: list[str] = []
        self.doubts: list[str] = []
        """Reasons to trust the value less. Each lowers the confidence."""
        self.tables: list[Table] = []

    def assume(self, fact_id: str, value: float, unit: str, label: str) -> None:
        """Show a constant as a fact."""
        self.record(fact_id, value, unit, self.day, ASSUMED, label)

    def estimate(self, fact_id: str, estimate: str | float) -> None:
        """An adjustable assumption: the user's figure, else our formula or constant."""
        label, low, high = ADJUSTABLE[fact_id]
        if fact_id in self.overrides:
            if not low <= self.overrides[fact_id] <= high:
                limits = f"{show_value(low, FRACTION)} and {show_value(high, FRACTION)}"
                raise BadInput(f"{fact_id} must be between {limits}. Give it as a fraction: 0.05 is 5%.")
            self.record(fact_id, self.overrides[fact_id], FRACTION, self.day, CHOSEN, label)
        elif isinstance(estimate, str):
            self.derive(fact_id, estimate, FRACTION, label)
        else:
            self.assume(fact_id, estimate, FRACTION, label)

    def holds(self, condition: str) -> bool:
        """Whether a comparison is known to be true."""
        return bool(self.compute(condition, FRACTION))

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
            self.record(fact_id, math.prod(ratios), RATIO, day, self.price_source, "Adjustment for spin-offs")
        return fact_id if ratios else None

    def say(self, template: str, **ids: str) -> str:
        """A sentence in the report's language. Each `{name}` is the fact of that id, or of the id given for it."""
        names = (name for _, name, _, _ in Formatter().parse(template) if name)
        return tr(template, self.lang, **{name: show(self[ids.get(name, name)], self.lang) for name in names})


def average(terms: list[str], function: str = "mean") -> str:
    """A formula for the mean or the median of these terms."""
    return terms[0] if len(terms) == 1 else f"{function}({', '.join(terms)})"


def within(formula: str, limits: tuple[float, float]) -> str:
    """A formula that is held between two limits."""
    return f"clamp({formula}, {limits[0]:g}, {limits[1]:g})"
