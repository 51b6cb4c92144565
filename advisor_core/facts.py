"""Facts: figures with a unit, a date, and a source or a formula."""

import math
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from advisor_core.formulas import Functions, evaluate, inputs_of
from advisor_core.messages import Wording
from advisor_core.units import Quantity, UnitError, dimensions


def _absent(value: object) -> bool:
    return value is None


GIVEN = "Your input"
"""The source of a figure that the user gave."""


class Fact(BaseModel):
    """One figure. Money is in major units, and rates are fractions."""

    model_config = ConfigDict(frozen=True)

    value: FiniteFloat
    unit: str = Field(description="An ISO currency code, or fraction, ratio, number, count, shares, years and so on.")
    as_of: date = Field(description="The date that the figure is true of.")
    source: Wording | None = Field(None, exclude_if=_absent)
    formula: str | None = Field(None, exclude_if=_absent, description="Arithmetic over the ids of other facts.")
    label: Wording | None = Field(None, exclude_if=_absent, description="The figure's name, for a reader.")
    url: str | None = Field(None, exclude_if=_absent, description="The filing or page that holds the figure.")

    @model_validator(mode="after")
    def _is_traceable(self) -> Self:
        if not (self.source or self.formula):
            raise ValueError("a fact needs a source or a formula")
        return self


def label_of(fact_id: str, fact: Fact) -> str:
    """The fact's name for a reader."""
    return fact.label or fact_id.replace("_", " ").capitalize()


def finite(value: Any) -> float | None:
    """`value` if it is a real, finite number. Sources also send `None`, NaN and the string "Infinity"."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if math.isfinite(value) else None


class FactSheet(Mapping[str, Fact]):
    """Facts being gathered. What is missing or undefined is left out, never stored as 0 or NaN."""

    def __init__(self, facts: Mapping[str, Fact] | None = None, functions: Functions | None = None) -> None:
        self.facts = dict(facts or {})
        self.functions = functions or {}

    def __getitem__(self, fact_id: str) -> Fact:
        return self.facts[fact_id]

    def __contains__(self, fact_id: object) -> bool:
        return fact_id in self.facts

    def __iter__(self) -> Iterator[str]:
        return iter(self.facts)

    def __len__(self) -> int:
        return len(self.facts)

    def value(self, fact_id: str) -> float | None:
        """The fact's value, if there is such a fact."""
        return self.facts[fact_id].value if fact_id in self.facts else None

    def has(self, *fact_ids: str) -> bool:
        """Whether all of these are known."""
        return all(fact_id in self.facts for fact_id in fact_ids)

    def first(self, *fact_ids: str) -> str | None:
        """The first of these ids that is known."""
        return next((fact_id for fact_id in fact_ids if fact_id in self.facts), None)

    def record(
        self,
        fact_id: str,
        value: Any,
        unit: str,
        as_of: date,
        source: str,
        label: str | None = None,
        url: str | None = None,
    ) -> float | None:
        """Add a figure from a source, unless it is not a finite number."""
        if (number := finite(value)) is not None:
            self.facts[fact_id] = Fact(value=number, unit=unit, as_of=as_of, source=source, label=label, url=url)
        return number

    def derive(
        self, fact_id: str, formula: str, unit: str, label: str | None = None, as_of: date | None = None
    ) -> float | None:
        """Add the result of a formula, dated by its newest input, unless an input is missing or it is undefined."""
        if (value := self.compute(formula, unit)) is not None:
            as_of = as_of or max(self.facts[name].as_of for name in inputs_of(formula))
            self.facts[fact_id] = Fact(value=value, unit=unit, as_of=as_of, formula=formula, label=label)
        return value

    def compute(self, formula: str, unit: str) -> float | None:
        """A formula's result, without keeping it. Raises `UnitError` if its units disagree."""
        names = inputs_of(formula)
        if not self.has(*names):
            return None
        inputs = {name: Quantity(self.facts[name].value, dimensions(self.facts[name].unit)) for name in names}
        try:
            return finite(evaluate(formula, inputs, self.functions).expect(unit))
        except UnitError as error:
            raise UnitError(f"{formula}: {error}") from None
        except (ArithmeticError, ValueError):
            return None
