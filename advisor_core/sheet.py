"""The sheet that an answer is worked out on: facts, with their tables, notes and gaps."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, TypeVar

from advisor_core.answers import Answer, Table
from advisor_core.facts import Fact, FactSheet, label_of
from advisor_core.formulas import Functions
from advisor_core.messages import PLACEHOLDER, Message
from advisor_core.units import FRACTION, MONEY

A = TypeVar("A", bound=Answer)

BLANK = "–"
"""The cell of a figure that is missing."""


class Sheet(FactSheet):
    """Figures are true of `day` and come from `source`, unless said otherwise. The unit `MONEY` is `currency`."""

    def __init__(
        self,
        day: date,
        source: str = "",
        currency: str = "",
        facts: Mapping[str, Fact] | None = None,
        functions: Functions | None = None,
    ) -> None:
        super().__init__(facts, functions)
        self.day, self.source, self.currency = day, source, currency
        self.details: dict[str, str] = {}
        self.tables: list[Table] = []
        self.notes: list[str] = []
        self.gaps: list[str] = []

    def put(self, fact_id: str, value: Any, unit: str, label: str, source: str = "", as_of: date | None = None) -> str:
        """Add a figure that no formula gives, unless it is not a finite number. Returns its table cell."""
        self.record(fact_id, value, self.unit(unit), as_of or self.day, source or self.source, label)
        return self.cell(fact_id)

    def work(self, fact_id: str, formula: str, unit: str, label: str, as_of: date | None = None) -> float | None:
        """Add a formula's result, unless an input is missing or it is undefined."""
        return self.derive(fact_id, formula, self.unit(unit), label, as_of)

    def unit(self, unit: str) -> str:
        """The unit, with the sheet's currency for `MONEY`."""
        return self.currency if unit == MONEY else unit

    def number(self, fact_id: str) -> float:
        """The value of a fact that must exist."""
        return self[fact_id].value

    def positive(self, *fact_ids: str) -> bool:
        """Whether all of these are known and above zero."""
        return all((self.value(fact_id) or 0) > 0 for fact_id in fact_ids)

    def holds(self, condition: str) -> bool:
        """Whether a comparison is known to be true."""
        return bool(self.compute(condition, FRACTION))

    def label(self, fact_id: str) -> Message:
        """A fact's name, for a table's cell or a sentence."""
        return Message(label_of(fact_id, self[fact_id]))

    def cell(self, fact_id: str) -> str:
        """A table cell that shows the fact, or a dash where there is none."""
        return fact_id if fact_id in self else BLANK

    def table(self, title: str, columns: Iterable[str], rows: list[list[str]], *, shares: bool = False) -> None:
        """Add a table, unless it is empty."""
        if rows:
            self.tables.append(Table(title=title, columns=list(columns), rows=rows, shares=shares))

    def say(self, template: str, /, **values: object) -> Message:
        """A sentence in which each `{name}` with no value is the fact of that id, so every figure in it is one."""
        facts = {name: self[name] for name, _ in PLACEHOLDER.findall(template) if name not in values}
        return Message(template, **facts, **values)

    def note(self, template: str, /, **values: object) -> None:
        """Add a finding."""
        self.notes.append(self.say(template, **values))

    def gap(self, template: str, /, **values: object) -> None:
        """Add what is missing because nobody gave it, or it does not apply. An error has `as_gap`."""
        self.gaps.append(self.say(template, **values))

    def answer(self, kind: type[A], title: str, **fields: Any) -> A:
        """Everything so far, with the fields that `kind` adds."""
        said = {"notes": list(dict.fromkeys(self.notes)), "gaps": list(dict.fromkeys(self.gaps))}
        return kind(
            title=title, **{"facts": self.facts, "details": self.details, "tables": self.tables} | said | fields
        )
