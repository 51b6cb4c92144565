"""A household's monthly income and spending as facts, from its transactions or from figures that it gives.

Only totals become facts, notes or gaps, since those go to models.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated
from zlib import crc32

from pydantic import Field

from advisor_core.errors import AdvisorError
from advisor_core.facts import GIVEN, Fact
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.units import COUNT, MONEY, MONTHS
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.ledger.categories import NOT_SPENDING, Category, category_named, fold
from orchestrator.ledger.flows import Flow
from orchestrator.ledger.records import Total
from orchestrator.planning.budget.periods import MONTHS_AVERAGED, Period, monthly, recent_period
from orchestrator.planning.inputs import NumericArgument, money
from orchestrator.specialists.holdings import slug
from orchestrator.specialists.worksheet import MissingInput, Worksheet, lowered, span, worded

IMPORTED = "Your imported transactions"
_IMPORT = ByScreen(
    Message("Or import a statement with `advisor budget import`."), Message("Or import a statement on the Budget page.")
)
_MARK = ByScreen(
    Message("If they went to an account of yours, import it, or mark them with `advisor budget categorize`."),
    Message("If they went to an account of yours, import it, or mark them on the Budget page."),
)

Expenses = Annotated[
    dict[Annotated[str, Field(max_length=60)], Annotated[float, money("Monthly spending")]] | None,
    Field(description='Monthly spending by category, such as {"rent": 1500, "dining": 300}. It replaces imports.'),
    Field(json_schema_extra={"x-hint": "Monthly spending by category. It replaces imports."}),
]
MonthlyIncome = Annotated[float | None, money("Monthly income", "After tax. Left out, it comes from imports.")]
HistoryMonths = Annotated[int, NumericArgument("Most months of transactions to average", MONTHS, 1, 120)]


@dataclass(frozen=True)
class History:
    """The imported transactions that can be put in one currency."""

    flows: list[Flow]
    totals: list[Total]
    period: Period
    rates: dict[str, Fact]
    unconverted: dict[str, AdvisorError]

    @property
    def factors(self) -> dict[str, Decimal]:
        return {currency: Decimal(str(fact.value)) for currency, fact in self.rates.items()}

    def averages(self) -> tuple[Decimal, dict[str, Decimal]]:
        """Monthly income, and monthly spending by category, net of refunds."""
        return monthly(self.totals, self.period, self.factors)

    @cached_property
    def averaged(self) -> list[Flow]:
        return [flow for flow in self.flows if self.period.first <= flow.transaction.date <= self.period.last]

    def uneven_accounts(self) -> list[str]:
        """The accounts whose transactions span fewer of the months than the others' do together."""
        seen: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for flow in self.averaged:
            seen[flow.transaction.account].add((flow.transaction.date.year, flow.transaction.date.month))
        every = set().union(*seen.values())
        return [account for account, months in seen.items() if (min(months), max(months)) != (min(every), max(every))]


async def load_history(currency: str, months: int) -> History | None:
    """The owner's transactions, categorized, or `None` if there are none."""
    if not (flows := await ledger.categorized()):
        return None
    rates, failed = await quotes.exchange_rates((flow.transaction.currency for flow in flows), currency)
    if not rates:
        raise next(iter(failed.values()))
    flows = [flow for flow in flows if flow.transaction.currency in rates]
    totals = [Total(t.date, t.date, f.category, t.currency, t.amount) for f in flows for t in [f.transaction]]
    return History(flows, totals, recent_period(totals, months, date.today()), rates, failed)


async def monthly_averages(currency: str) -> tuple[float, float] | None:
    """Monthly income and spending from the imported transactions, if there are any."""
    if not (history := await load_history(currency, MONTHS_AVERAGED)):
        return None
    income, spending = history.averages()
    return float(income), float(sum(spending.values()))


async def open_history(sheet: Worksheet) -> History | None:
    """The owner's transactions, with their period, their exchange rates and what they lack put on the sheet."""
    if not (history := await load_history(sheet.currency, sheet.whole("history_months"))):
        return None
    period = history.period
    sheet.details["Period"] = span(period.first, period.last)
    sheet.put("months_averaged", float(period.months), MONTHS, "Months averaged", IMPORTED, period.last)
    with sheet.aside():
        sheet.put("transaction_count", len(history.averaged), COUNT, "Transactions", IMPORTED, period.last)
    for currency, fact in history.rates.items():
        if currency != sheet.currency:
            label = Message("{currency} exchange rate", currency=currency)
            sheet.facts[f"rate_{currency.lower()}"] = fact.model_copy(update={"label": label})
            sheet.note("Amounts in {code} were converted at the latest exchange rate.", code=currency)
    for code in history.unconverted:
        sheet.gap("Transactions in {code} are left out, for want of an exchange rate.", code=code)
    if period.trimmed:
        sheet.note("A month that the transactions cover only in part is left out of the averages.")
    if uneven := history.uneven_accounts():
        sheet.gap("The averages may be too low: some months have no transactions from {names}.", names=uneven)
    _transfers(sheet, history)
    return history


async def open_spending(sheet: Worksheet, given: dict[str, float] | None) -> tuple[list[str], History | None]:
    """Put `spending_<category>` facts on the sheet. Returns the categories, largest first, and their transactions."""
    history = None if given and sheet.has("monthly_income") else await open_history(sheet)
    amounts: dict[str, float] = defaultdict(float)
    source, as_of = GIVEN, sheet.day
    if history:
        income, spending = history.averages()
        if income > 0:
            sheet.assume("monthly_income", float(income), IMPORTED, history.period.last)
        if not given:
            amounts.update({category: float(amount) for category, amount in spending.items()})
            source, as_of = IMPORTED, history.period.last
    elif not given:
        raise MissingInput(
            sheet.tool.name, "expenses", sentences("What do you spend each month, by category?", _IMPORT)
        )
    for name, amount in (given or {}).items():
        if (category := category_named(name)) not in NOT_SPENDING:
            amounts[category] += amount
    if unknown := [name for name in given or () if category_named(name) is Category.OTHER and fold(name) != "other"]:
        sheet.note("No category is known for {names}, so that spending counts as other.", names=unknown)
    order = sorted(amounts, key=lambda category: -amounts[category])
    with sheet.aside():
        for name in order:
            label = about("Monthly spending on {category}", name)
            sheet.put(f"spending_{category_id(name)}", amounts[name], MONEY, label, source, as_of)
    add_up(sheet, "monthly_spending", [f"spending_{category_id(category)}" for category in order], "Monthly spending")
    return order, None if given else history


def category_id(category: str) -> str:
    """A category as part of a fact's id. The owner's own may be in any script, so those are told apart by a sum."""
    return category if category in list(Category) else f"{slug(category).strip('_')}_{crc32(category.encode()):x}"


def category_name(category: str) -> str:
    """A category for a reader. The owner's own are data, and are not translated."""
    return worded(category) if category in list(Category) else category


def about(template: str, category: str) -> Message:
    """Wording that names a `{category}`."""
    return Message(template, category=lowered(worded(category)) if category in list(Category) else category)


def add_up(sheet: Worksheet, fact_id: str, parts: list[str], label: str) -> None:
    """Add the sum of some amounts, which is 0 if there are none."""
    if parts:
        sheet.work(fact_id, " + ".join(parts), MONEY, label)
    else:
        sheet.put(fact_id, 0, MONEY, label, "None was found")


def _transfers(sheet: Worksheet, history: History) -> None:
    factors = history.factors

    def put(fact_id: str, label: str, flows: list[Flow]) -> bool:
        if flows:
            total = sum((flow.transaction.amount * factors[flow.transaction.currency] for flow in flows), Decimal(0))
            amount = float(round(abs(total) / history.period.months, 2))
            sheet.put(fact_id, amount, MONEY, label, IMPORTED, history.period.last)
        return bool(flows)

    out = [flow for flow in history.averaged if flow.transaction.amount < 0]
    moved = [flow for flow in out if flow.category == Category.TRANSFER]
    if put("monthly_transfers", "Monthly transfers and card payments", moved):
        sheet.note("Monthly transfers and card payments of {monthly_transfers} are not counted as spending.")
    if put("unseen_card_payments", "Monthly payments to cards not imported", [f for f in out if f.unseen_card]):
        sheet.gap(
            "Monthly payments to cards not imported come to {unseen_card_payments}. "
            "Import those cards' statements, or what was bought with them is missing from spending."
        )
    if put("unexplained_transfers", "Monthly transfers to others", [f for f in out if f.unexplained_transfer]):
        counted = sheet.say("Monthly transfers to others of {unexplained_transfers} count as spending.")
        sheet.notes.append(sentences(counted, _MARK))
