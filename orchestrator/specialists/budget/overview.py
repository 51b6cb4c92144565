"""Each month's income and spending by category, beside the owner's limits."""

from datetime import date
from decimal import Decimal
from itertools import groupby

from pydantic import BaseModel, Field

from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.ledger import register
from orchestrator.ledger.categories import NOT_SPENDING, Category
from orchestrator.ledger.records import Total
from orchestrator.planning.budget.periods import MONTHS_AVERAGED, Period, monthly, recent_period
from orchestrator.storage import profiles


class CategoryRow(BaseModel):
    """A category that a transaction can be put in."""

    name: str
    is_own: bool
    is_spending: bool
    need: bool
    limit: float | None = Field(description="For a month.")


class MonthRow(BaseModel):
    """One month. Spending is positive, and net of refunds."""

    month: str
    income: float
    spending: float
    categories: dict[str, float]


class BudgetOverview(BaseModel):
    """The months that have transactions, oldest first, with other currencies at the latest rate."""

    currency: str
    months: list[MonthRow]
    average: MonthRow = Field(description="As `analyze_budget` has it. Its `month` is empty.")
    averaged: tuple[date, date] | None = Field(description="The first and the last day in the average.")
    categories: list[CategoryRow]
    rules: dict[str, str] = Field(description="Each phrase's category.")
    balances: list[ledger.Cash] = Field(description="Of the accounts whose files state one.")
    unconverted: list[str] = Field(description="Currencies that are left out, for want of an exchange rate.")


async def budget_overview() -> BudgetOverview:
    """What the Budget page opens with."""
    currency, log, totals = await profiles.base_currency(), await ledger.choices(), await register.monthly_totals()
    rates, failed = await quotes.exchange_rates((total.currency for total in totals), currency)
    factors = {code: Decimal(str(fact.value)) for code, fact in rates.items()}

    def row(name: str, its: list[Total], period: Period) -> MonthRow:
        income, spent = monthly([total for total in its if total.currency in factors], period, factors)
        return MonthRow(month=name, income=income, spending=sum(spent.values()), categories=spent)

    whole = Period(date.min, date.max, Decimal(1))
    months = [row(month, list(its), whole) for month, its in groupby(totals, lambda total: total.month)]
    converted = [total for total in totals if total.currency in factors]
    period = recent_period(converted, MONTHS_AVERAGED, date.today()) if converted else None
    categories = [
        CategoryRow(
            name=name,
            is_own=name not in list(Category),
            is_spending=name not in NOT_SPENDING,
            need=need,
            limit=log.limits.get(name),
        )
        # An export that was imported may have brought categories of its own.
        for name, need in (log.categories | {t.category: log.categories.get(t.category, False) for t in totals}).items()
    ]
    return BudgetOverview(
        currency=currency,
        months=months,
        average=row("", totals, period or whole),
        averaged=(period.first, period.last) if period else None,
        categories=categories,
        rules=log.rules,
        balances=await register.balances(),
        unconverted=sorted(failed),
    )
