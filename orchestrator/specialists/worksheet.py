"""Where a planning tool works: its arguments become assumptions, and its results become an answer."""

import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import cache
from typing import Any, Self, TypeVar, get_type_hints

from pydantic import Field

from advisor_core.answers import Answer, Table
from advisor_core.display import as_text, markdown_table, show
from advisor_core.errors import BadInput
from advisor_core.facts import FactSheet, label_of
from advisor_core.messages import ENGLISH, Voice
from advisor_core.skills import AnySkill
from advisor_core.units import MONEY
from orchestrator.planning import time_value
from orchestrator.planning.household import Household
from orchestrator.planning.inputs import NumericArgument
from orchestrator.storage import profiles

GIVEN = "Your input"
SAVED = "Your saved profile"
DEFAULT = "Default"


class MissingInput(BadInput):
    """An argument was neither given nor saved. A conversation can ask `question`, and try again."""

    def __init__(self, tool: str, argument: str, question: str, saveable: bool = False) -> None:
        self.argument, self.question = argument, question
        way_out = ", or save it with build_financial_profile" if saveable else ""
        super().__init__(f"{tool} needs {argument}. {question} Give it as an argument{way_out}.")


class Plan(Answer):
    """The answer of a planning tool."""

    currency: str = "USD"
    assumptions: list[str] = Field([], description="Ids of the facts that went in. Each is also an argument's name.")
    workings: list[str] = Field([], description="Ids of the facts that the text leaves out, to stay short.")

    def listed_facts(self) -> list[str]:
        unlisted = {*self.assumptions, *self.workings}
        return [fact_id for fact_id in super().listed_facts() if fact_id not in unlisted]

    def sections(self, voice: Voice = ENGLISH) -> list[str]:
        assumed = {name: self.facts[name] for name in self.assumptions}
        rows = [
            [as_text(label_of(name, fact)), show(fact), f"`{name}`", as_text(fact.source or DEFAULT)]
            for name, fact in assumed.items()
        ]
        return ["**Assumptions**", markdown_table(["Assumption", "Value", "Argument", "From"], rows)] if rows else []


P = TypeVar("P", bound=Plan)


@cache
def _figures(tool: AnySkill) -> dict[str, tuple[NumericArgument, object]]:
    """Each numeric argument's declaration and default."""
    hints = get_type_hints(tool.function, include_extras=True)
    return {
        name: (mark, parameter.default)
        for name, parameter in inspect.signature(tool.function).parameters.items()
        for mark in getattr(hints[name], "__metadata__", ())
        if isinstance(mark, NumericArgument)
    }


class Worksheet(FactSheet):
    """The facts, tables, notes and gaps of one run of a tool."""

    def __init__(self, tool: AnySkill, household: Household, currency: str) -> None:
        super().__init__(functions=time_value.FUNCTIONS)
        self.tool, self.household, self.currency = tool, household, currency
        self.today = date.today()
        self.details: dict[str, str] = {}
        self.tables: list[Table] = []
        self.notes: list[str] = []
        self.gaps: list[str] = []
        self.workings: list[str] = []

    @classmethod
    async def open(cls, tool: AnySkill, arguments: Mapping[str, Any]) -> Self:
        """Record each numeric argument that was given, has a default, or is in the saved profile."""
        sheet = cls(tool, await profiles.load(), arguments.get("currency") or await profiles.base_currency())
        for name, (figure, default) in _figures(tool).items():
            if (value := arguments[name]) is not None:
                sheet.assume(name, value, DEFAULT if value == default else GIVEN)
            elif figure.saved:
                sheet.assume(name, sheet.saved(figure.saved, is_money=figure.unit == MONEY), SAVED)
        return sheet

    def saved(self, field: str, is_money: bool = False) -> Any:
        """A field of either saved profile. Amounts saved in another currency do not count."""
        finances, risk = self.household.finances, self.household.risk
        if is_money and finances and finances.currency != self.currency:
            return None
        return getattr(finances, field, getattr(risk, field, None))

    def assume(self, name: str, value: float | None, source: str = DEFAULT, as_of: date | None = None) -> None:
        """Give an argument this value, unless it has one."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            self.record(name, value, self._unit(figure.unit), as_of or self.today, source, figure.label)

    def assume_from(self, name: str, formula: str) -> None:
        """Work an argument out from others, unless it has a value."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            self.work(name, formula, figure.unit, figure.label)

    def require(self, name: str, question: str = "") -> None:
        """Raise `MissingInput` if the argument has no value. Left out, the question is made from its label."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            question = question or f"What is your {figure.label[0].lower()}{figure.label[1:]}?"
            raise MissingInput(self.tool.name, name, question, saveable=bool(figure.saved))

    def name_unknown_payments(self) -> None:
        """Add a gap for the saved debts that the saved monthly debt payments leave out."""
        if names := ", ".join(self.saved("debts_with_no_payment") or ()):
            self.gaps.append(f"The payment on {names} is not known, so it is not counted. Give minimum_payment.")

    def number(self, fact_id: str) -> float:
        """The value of a fact that must exist."""
        return self[fact_id].value

    def whole(self, fact_id: str) -> int:
        """The value of a fact that is a whole number."""
        return round(self[fact_id].value)

    def work(self, fact_id: str, formula: str, unit: str, label: str) -> float | None:
        """Add a formula's result, unless an input is missing or it is undefined."""
        return self.derive(fact_id, formula, self._unit(unit), label)

    def put(
        self, fact_id: str, value: float | None, unit: str, label: str, source: str, as_of: date | None = None
    ) -> str:
        """Add a figure that no short formula gives, and return a table cell for it."""
        self.record(fact_id, value, self._unit(unit), as_of or self.today, source, label)
        return self.cell(fact_id)

    def shown(self, fact_id: str) -> str:
        """The fact with its unit, for a sentence."""
        return show(self[fact_id])

    def cell(self, fact_id: str) -> str:
        """A table cell that shows the fact, or a dash where there is none."""
        return fact_id if fact_id in self else "–"

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Facts added within are in the answer, but its text shows them only where a table does."""
        before = len(self)
        yield
        self.workings += list(self)[before:]

    def table(self, title: str, columns: list[str], rows: list[list[str]]) -> None:
        """Add a table, unless it is empty."""
        if rows:
            self.tables.append(Table(title=title, columns=columns, rows=rows))

    def note(self, wording: str, **words: str) -> None:
        """Add a finding. `{fact_id}` shows that fact, so every figure in a sentence is one."""
        self.notes.append(re.sub(r"\{(\w+)\}", lambda name: words.get(name[1]) or self.shown(name[1]), wording))

    def answer(self, kind: type[P], title: str, **series: Any) -> P:
        """Everything so far, with the fields that `kind` adds."""
        return kind(
            title=title,
            currency=self.currency,
            facts=self.facts,
            assumptions=[name for name in _figures(self.tool) if name in self],
            workings=self.workings,
            details=self.details,
            tables=self.tables,
            notes=list(dict.fromkeys(self.notes)),
            gaps=list(dict.fromkeys(self.gaps)),
            **series,
        )

    def _unit(self, unit: str) -> str:
        return self.currency if unit == MONEY else unit
