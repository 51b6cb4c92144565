"""A company's statements and price read together, and graded against yardsticks that the user can see and change."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from advisor_core.answers import Answer
from advisor_core.briefs.financials import Financials
from advisor_core.briefs.market import Company, MarketBrief
from advisor_core.briefs.studies import Study
from advisor_core.errors import AnalystDown, BadInput, NoData, SourceDown
from advisor_core.facts import GIVEN
from advisor_core.formulas import inputs_of
from advisor_core.messages import Amount, Message, Value, cause_of, composite, sentences
from advisor_core.sheet import A, Sheet
from advisor_core.units import FRACTION, RATIO
from orchestrator.advice.multiples import restate_pe
from orchestrator.analysts.client import ask
from orchestrator.planning.inputs import Entry, argument
from orchestrator.planning.stock_checks import BORROWERS, FUNDAMENTALS, Grade, Yardstick, overall
from orchestrator.specialists.worksheet import DEFAULT, labelled


class Bounds(Entry):
    """Where a figure becomes strong, and where weak."""

    strong: float
    weak: float


Yardsticks = Annotated[
    dict[str, Bounds] | None,
    Field(description='Your own bounds by measure, such as {"net_debt_to_ebitda": {"strong": 1, "weak": 3}}.'),
    Field(json_schema_extra={"x-hint": "Your own bounds by measure, such as net_debt_to_ebitda."}),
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
            problem = "There is no yardstick {name}. There are {names}."
            raise BadInput(Message(problem, name=repr(name), names=[*map(argument, defaults)]))
        if (bounds.strong - bounds.weak) * (usual.strong - usual.weak) <= 0:
            above, below = "For {name}, strong must be above weak.", "For {name}, strong must be below weak."
            rule = Message(above if usual.strong > usual.weak else below, name=argument(name))
            bounded = Message("By default they are {strong} and {weak}.", strong=usual.strong, weak=usual.weak)
            raise BadInput(sentences(rule, bounded))
        changed[name] = replace(usual, strong=bounds.strong, weak=bounds.weak)
    return changed


class Scorecard(Sheet):
    """Works on all the facts of two briefs, and answers with only those that it shows and their inputs."""

    def __init__(
        self,
        market: Answer,
        company: Company,
        statements: Financials,
        defaults: Mapping[str, Yardstick],
        changed: Mapping[str, Yardstick],
    ) -> None:
        super().__init__(date.today(), facts=statements.facts | market.facts)
        self.ticker, self.company, self.statements, self.changed = market.ticker, company, statements, changed
        borrower = {"net_debt_to_ebitda": BORROWERS} if company.sector in ("Utilities", "Real Estate") else {}
        self.yardsticks = {**defaults, **borrower, **changed}
        self.grades: dict[str, Grade] = {}
        self._rows: list[list[str]] = []

    @property
    def is_lender(self) -> bool:
        """Whether loans to customers make its cash flow and debt meaningless."""
        return self.statements.is_financial or self.statements.has_lender

    @property
    def is_property_trust(self) -> bool:
        """Whether it is a landlord, whose profit is hidden by depreciation on buildings."""
        industry = self.company.industry or ""
        return industry.startswith("REIT") and "Mortgage" not in industry

    def newest(self, *names: str) -> str:
        """The suffix of the latest period that has all of these lines, so that a ratio never mixes periods."""
        return "_ttm" if self.has(*(f"{name}_ttm" for name in names)) else ""

    def check(self, name: str) -> None:
        """Grade the newest figure of this name, if there is one."""
        if fact_id := self.first(f"{name}_ttm", f"{name}_mrq", name):
            self._grade(name, fact_id, self.yardsticks[name].grade(self[fact_id].value))

    def fail(self, name: str, fact_id: str) -> None:
        """Grade a ratio as weak where it has no meaning, because this figure under it is not above zero."""
        self._row(name, fact_id, "Weak")

    def _grade(self, name: str, fact_id: str, grade: Grade) -> None:
        yardstick, source = self.yardsticks[name], GIVEN if name in self.changed else DEFAULT
        for side, bound, words in (("strong", yardstick.strong, "Strong at"), ("weak", yardstick.weak, "Weak at")):
            self.put(f"{name}_{side}", bound, self[fact_id].unit, labelled(self.label(fact_id), words), source)
        self._row(name, fact_id, grade)

    def _row(self, name: str, fact_id: str, grade: Grade) -> None:
        self.grades[name] = grade
        topic, bounds = Message(self.yardsticks[name].topic), map(self.cell, (f"{name}_strong", f"{name}_weak"))
        self._rows.append([topic, self.label(fact_id), fact_id, Message(grade), *bounds])

    def figures(self, title: str, fact_ids: Iterable[str]) -> None:
        """Add a table of those of these facts that are known."""
        rows = [[self.label(i), i, self[i].as_of.isoformat()] for i in fact_ids if i in self]
        self.table(title, ["Figure", "Value", "As of"], rows)

    def answer(self, kind: type[A], title: str, **fields: Any) -> A:
        """The checks first, then the other tables, with the facts that they show or that a note or a gap quotes."""
        others, self.tables = self.tables, []
        self.table("Checks", ["Topic", "Measure", "Value", "Grade", "Strong at", "Weak at"], self._rows)
        self.tables += others
        shown = [cell for table in self.tables for row in table.rows for cell in row if cell in self]
        quoted = set(_amounts_in([*self.notes, *self.gaps]))
        shown += [fact_id for fact_id, fact in self.items() if (fact.value, fact.unit) in quoted]
        facts = {fact_id: self[fact_id] for fact_id in self._with_inputs(shown)}
        title = composite(Message(title), f"{self.company.name} ({self.ticker})")
        return super().answer(kind, title, ticker=self.ticker, company=self.company, facts=facts, **fields)

    def carry_cautions(self, answer: Answer) -> None:
        """Repeat an analyst's notes and gaps."""
        self.notes += answer.notes
        self.gaps += answer.gaps
        # Where the sources disagree, the analyst's note promises both figures.
        self.tables += [t for t in answer.tables if any(cell.endswith("_yahoo") for row in t.rows for cell in row)]

    def _with_inputs(self, fact_ids: list[str]) -> list[str]:
        for fact_id in fact_ids:  # the list grows as it is read
            if formula := self[fact_id].formula:
                fact_ids += [name for name in inputs_of(formula) if name not in fact_ids]
        return fact_ids


def _amounts_in(values: Iterable[Value]) -> Iterator[Amount]:
    for value in values:
        if isinstance(value, Amount):
            yield value
        elif isinstance(value, Message | list):
            yield from _amounts_in(value.values.values() if isinstance(value, Message) else value)


_FOR_ALL = {"revenue_cagr", "revenue_growth", "return_on_equity", "share_count_change", "pe_to_peers"}
_BESIDES = {"bank": {"equity_to_assets"}, "lender": {"operating_margin"}}
_NOT_FOR_LANDLORDS = {"pe_to_peers", "return_on_equity", "return_on_capital", "cash_conversion"}
_PRICED = {"Strong": "Cheap", "Fair": "Fair", "Weak": "Expensive"}
_KEY_FIGURES = ("price", "market_cap", "pe_ratio", "peer_pe", "forward_pe", "dividend_yield")
_LINES = ("revenue", "net_income", "free_cash_flow", "net_debt")


def read_fundamentals(market: MarketBrief, statements: Financials, changed: dict[str, Yardstick]) -> Study:
    """Grade each measure that means something for this kind of company."""
    card = Scorecard(market, market.company, statements, FUNDAMENTALS, changed)
    _derive(card)
    fitting = _fitting(card)
    for name in FUNDAMENTALS:
        if name in fitting:
            _check(card, name)
    for topic in dict.fromkeys(yardstick.topic for yardstick in FUNDAMENTALS.values()):
        if grades := [grade for name, grade in card.grades.items() if FUNDAMENTALS[name].topic == topic]:
            card.details[topic] = Message(_PRICED[overall(grades)] if topic == "Valuation" else overall(grades))
        elif any(FUNDAMENTALS[name].topic == topic for name in fitting):
            card.gap("{topic} could not be graded: the figures for it are missing.", topic=Message(topic))
    lines = [card.first(f"{line}_ttm", f"{line}_mrq", line) or line for line in _LINES]
    card.figures("Key figures", [*_KEY_FIGURES, *lines, "piotroski_f", "altman_z"])
    card.carry_cautions(market.model_copy(update={"gaps": [gap for gap in market.gaps if cause_of(gap)]}))
    if "pe_ratio" not in card:
        card.gaps.append("No P/E: the source reports none, as it does when earnings are zero or negative.")
    card.carry_cautions(statements)
    if statements.altman_zone == "distress":
        card.note("The Altman Z-score of {altman_z} is in the distress zone.")
    if card.is_property_trust:
        card.notes.append("Depreciation hides a property trust's profit, so measures that rest on profit are left out.")
    card.notes.append("Grades are rules of thumb across industries, not a rating. Ask for advice to get a valuation.")
    return card.answer(Study, "Fundamentals")


def _fitting(card: Scorecard) -> set[str]:
    if card.is_lender:
        return _FOR_ALL | _BESIDES["bank" if card.statements.is_financial else "lender"]
    return FUNDAMENTALS.keys() - {"equity_to_assets"} - (_NOT_FOR_LANDLORDS if card.is_property_trust else set())


def _check(card: Scorecard, name: str) -> None:
    """A ratio that a loss makes undefined is weak, not missing."""
    ebitda, debt = card.first("ebitda_ttm", "ebitda"), card.first("net_debt_mrq", "net_debt")
    if name == "net_debt_to_ebitda" and ebitda and debt and card.positive(debt) and not card.positive(ebitda):
        card.fail(name, ebitda)
    else:
        card.check(name)


def _derive(card: Scorecard) -> None:
    period = card.newest("free_cash_flow", "net_income")
    if card.positive(f"net_income{period}"):
        card.derive(
            "cash_conversion", f"free_cash_flow{period} / net_income{period}", FRACTION, "Profit turned to cash"
        )
    card.derive("equity_to_assets", "equity / total_assets", FRACTION, "Equity to assets")
    card.derive("share_count_change", "diluted_shares / diluted_shares_prev1 - 1", FRACTION, "Change in share count")
    restate_pe(card, card.statements.currency or card.company.currency, card.company.currency, "listed_shares")
    card.derive("pe_to_peers", "pe_ratio / peer_pe", RATIO, "P/E against the peers'")
    flow, price_currency = f"free_cash_flow{card.newest('free_cash_flow')}", card.company.currency
    if card.statements.currency == price_currency:
        card.derive("fcf_yield", f"{flow} / market_cap", FRACTION, "Free cash flow yield")
    elif "exchange_rate" in card and card["exchange_rate"].unit == f"{price_currency}/{card.statements.currency}":
        card.derive("fcf_yield", f"{flow} * exchange_rate / market_cap", FRACTION, "Free cash flow yield")
