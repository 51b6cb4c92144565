"""A company's figures, graded against yardsticks that the user can see and change."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.answers import Answer, Table
from advisor_core.briefs.financials import Financials
from advisor_core.briefs.market import Company
from advisor_core.briefs.studies import Study
from advisor_core.display import show
from advisor_core.errors import AnalystDown, BadInput, NoData, SourceDown
from advisor_core.facts import FactSheet, label_of
from advisor_core.formulas import inputs_of
from orchestrator.analysts.client import ask
from orchestrator.planning.inputs import Entry
from orchestrator.planning.stock_checks import BORROWERS, Grade, Yardstick
from orchestrator.specialists.worksheet import DEFAULT, GIVEN


class Bounds(Entry):
    """Where a figure becomes strong, and where weak."""

    strong: float
    weak: float


Yardsticks = Annotated[
    dict[str, Bounds] | None,
    Field(description='Your own bounds by measure, such as {"net_debt_to_ebitda": {"strong": 1, "weak": 3}}.'),
]


async def statements_of(ticker: str) -> Financials:
    """The financial analyst's brief, or an empty one whose gap says why."""
    try:
        return await ask("financial_analyst", "analyze", {"ticker": ticker}, Financials)
    except (AnalystDown, SourceDown, NoData) as error:
        return Financials(title="No statements", gaps=[error.as_gap("No financial statements.")])


def with_bounds(defaults: Mapping[str, Yardstick], given: Mapping[str, Bounds] | None) -> dict[str, Yardstick]:
    """The yardsticks that the user changed."""
    changed = {}
    for name, bounds in (given or {}).items():
        if (usual := defaults.get(name)) is None:
            raise BadInput(f"There is no yardstick {name!r}. There are {', '.join(defaults)}.")
        if (bounds.strong - bounds.weak) * (usual.strong - usual.weak) <= 0:
            side = "above" if usual.strong > usual.weak else "below"
            raise BadInput(
                f"For {name}, strong must be {side} weak. By default they are {usual.strong} and {usual.weak}."
            )
        changed[name] = replace(usual, strong=bounds.strong, weak=bounds.weak)
    return changed


class Scorecard(FactSheet):
    """Works on all the facts of two briefs, and answers with only those that it shows and their inputs."""

    def __init__(
        self,
        market: Answer,
        company: Company,
        statements: Financials,
        defaults: Mapping[str, Yardstick],
        changed: Mapping[str, Yardstick],
    ) -> None:
        super().__init__(statements.facts | market.facts)
        self.ticker, self.company, self.statements, self.changed = market.ticker, company, statements, changed
        borrower = {"net_debt_to_ebitda": BORROWERS} if company.sector in ("Utilities", "Real Estate") else {}
        self.yardsticks = {**defaults, **borrower, **changed}
        self.grades: dict[str, Grade] = {}
        self.details: dict[str, str] = {}
        self.tables: list[Table] = []
        self.notes: list[str] = []
        self.gaps: list[str] = []
        self._rows: list[list[str]] = []
        self._cited: list[str] = []

    @property
    def is_lender(self) -> bool:
        """Whether loans to customers make its cash flow and debt meaningless."""
        return self.statements.is_financial or self.statements.has_lender

    @property
    def is_property_trust(self) -> bool:
        """Whether it is a landlord, whose profit is hidden by depreciation on buildings."""
        industry = self.company.industry or ""
        return industry.startswith("REIT") and "Mortgage" not in industry

    def positive(self, *fact_ids: str) -> bool:
        """Whether all of these are known and above zero."""
        return all((self.value(fact_id) or 0) > 0 for fact_id in fact_ids)

    def newest(self, *names: str) -> str:
        """The suffix of the latest period that has all of these lines, so that a ratio never mixes periods."""
        return "_ttm" if self.has(*(f"{name}_ttm" for name in names)) else ""

    def check(self, name: str) -> None:
        """Grade the newest figure of this name, if there is one."""
        if fact_id := self.first(f"{name}_ttm", f"{name}_mrq", name):
            self._grade(name, fact_id, self.yardsticks[name].grade(self[fact_id].value))

    def fail(self, name: str, fact_id: str) -> None:
        """Grade a ratio as weak where it has no meaning, because this figure under it is not above zero."""
        self.grades[name] = "Weak"
        self._rows.append([self.yardsticks[name].topic, label_of(fact_id, self[fact_id]), fact_id, "Weak", "–", "–"])

    def _grade(self, name: str, fact_id: str, grade: Grade) -> None:
        yardstick, fact = self.yardsticks[name], self[fact_id]
        label, source = label_of(fact_id, fact), GIVEN if name in self.changed else DEFAULT
        for side, bound in (("strong", yardstick.strong), ("weak", yardstick.weak)):
            self.record(f"{name}_{side}", bound, fact.unit, date.today(), source, f"{label}: {side} at")
        self.grades[name] = grade
        self._rows.append([yardstick.topic, label, fact_id, grade, f"{name}_strong", f"{name}_weak"])

    def figures(self, title: str, fact_ids: Iterable[str]) -> None:
        """Add a table of those of these facts that are known."""
        if rows := [[label_of(i, self[i]), i, self[i].as_of.isoformat()] for i in fact_ids if i in self]:
            self.tables.append(Table(title=title, columns=["Figure", "Value", "As of"], rows=rows))

    def note(self, wording: str, fact_id: str) -> None:
        """Add a finding, in which `{}` shows this fact."""
        self._cited.append(fact_id)
        self.notes.append(wording.format(show(self[fact_id])))

    def answer(self, title: str) -> Study:
        """The checks first, then the other tables."""
        columns = ["Topic", "Measure", "Value", "Grade", "Strong at", "Weak at"]
        tables = [*([Table(title="Checks", columns=columns, rows=self._rows)] if self._rows else []), *self.tables]
        shown = [cell for table in tables for row in table.rows for cell in row if cell in self]
        return Study(
            title=f"{title}: {self.company.name} ({self.ticker})",
            ticker=self.ticker,
            company=self.company,
            facts={fact_id: self[fact_id] for fact_id in self._with_inputs([*shown, *self._cited])},
            details=self.details,
            tables=tables,
            notes=list(dict.fromkeys(self.notes)),
            gaps=list(dict.fromkeys(self.gaps)),
        )

    def carry_cautions(self, answer: Answer) -> None:
        """Repeat an analyst's notes and gaps, and keep the facts that they quote."""
        self.notes += answer.notes
        self.gaps += answer.gaps
        # Where the sources disagree, the analyst's note promises both figures.
        self.tables += [t for t in answer.tables if any(cell.endswith("_yahoo") for row in t.rows for cell in row)]
        said = " ".join([*answer.notes, *answer.gaps])
        self._cited += [fact_id for fact_id, fact in answer.facts.items() if said and show(fact) in said]

    def _with_inputs(self, fact_ids: list[str]) -> list[str]:
        for fact_id in fact_ids:  # the list grows as it is read
            if formula := self[fact_id].formula:
                fact_ids += [name for name in inputs_of(formula) if name not in fact_ids]
        return fact_ids
