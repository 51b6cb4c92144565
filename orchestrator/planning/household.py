"""What a person has told us about their money and their appetite for risk."""

from datetime import date
from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from advisor_core.messages import Message
from orchestrator.planning.inputs import Entry, money, rate

FilingStatus = Literal["single", "married_joint", "married_separate", "head_of_household"]
RiskLevel = Literal["conservative", "neutral", "aggressive"]
RiskWord = Annotated[RiskLevel, BeforeValidator(lambda word: "neutral" if word in ("moderate", "balanced") else word)]
IncomeStability = Literal["stable", "variable", "uncertain"]
LossReaction = Literal["sell_all", "sell_some", "hold", "buy_more"]
Experience = Literal["none", "beginner", "intermediate", "advanced"]

COSTLY_DEBT_RATE = 0.08
"""Above this, repaying a debt is a sure return that a stock and bond portfolio is not expected to beat."""
LEAST_EMERGENCY_MONTHS = 3
"""The low end of the three to six months of spending that planners advise."""
EMERGENCY_MONTHS = 6
USUAL_RETIREMENT_AGE = 65
HOUSING_LIMIT = 0.28
DEBT_LIMIT = 0.36
"""The 28/36 rule: shares of income before tax for housing, and for housing with all other debts."""


class Debt(Entry):
    """A loan or a card balance."""

    name: str = Field(
        Message("Debt"), min_length=1, max_length=60, description="What it is, such as Visa card or mortgage."
    )
    balance: Annotated[float, money("Balance owed")]
    rate: Annotated[float, rate("Yearly interest rate (APR)", high=0.99)]
    minimum_payment: Annotated[float | None, money("Required monthly payment")] = None
    tax_deductible: bool = Field(False, description="Whether you deduct its interest.")

    @property
    def is_costly(self) -> bool:
        return bool(self.balance) and self.rate > COSTLY_DEBT_RATE


class Asset(Entry):
    """Something owned that is neither cash nor an investment account."""

    name: str = Field(min_length=1, max_length=60, description="What it is, such as home or car.")
    value: Annotated[float, money("What it would sell for")]


class FinancialProfile(BaseModel):
    """`None` is unknown, which is not the same as 0 or an empty list."""

    saved_on: date
    currency: str
    country: str | None = None
    age: int | None = None
    retirement_age: int | None = None
    dependents: int | None = None
    filing_status: FilingStatus | None = None
    income_stability: IncomeStability | None = None
    annual_income: float | None = None
    monthly_expenses: float | None = None
    monthly_savings: float | None = None
    cash_savings: float | None = None
    investments: float | None = None
    other_assets: list[Asset] | None = None
    debts: list[Debt] | None = None
    age_on: date | None = Field(None, description="When `age` was given, so that it moves on with the years.")

    @property
    def current_age(self) -> int | None:
        if self.age is None:
            return None
        return self.age + int((date.today() - (self.age_on or self.saved_on)).days / 365.25)

    @property
    def annual_expenses(self) -> float | None:
        return None if self.monthly_expenses is None else 12 * self.monthly_expenses

    @property
    def emergency_months(self) -> float | None:
        if self.cash_savings is None or not self.monthly_expenses:
            return None
        return self.cash_savings / self.monthly_expenses

    @property
    def monthly_debt_payments(self) -> float | None:
        """The sum of the payments that are known. `None` if something is owed and none is."""
        known = [debt.minimum_payment for debt in self.debts or () if debt.minimum_payment is not None]
        return None if self.debts is None or (self.debts_with_no_payment and not known) else sum(known)

    @property
    def debts_with_no_payment(self) -> list[str]:
        return [debt.name for debt in self.debts or () if debt.balance and debt.minimum_payment is None]


class RiskAnswers(BaseModel):
    """What the person said. It is kept so that the next assessment needs only what has changed."""

    risk_tolerance: RiskLevel | None = None
    loss_reaction: LossReaction | None = None
    experience: Experience | None = None
    income_stability: IncomeStability | None = None
    max_loss: float | None = None
    current_age: int | None = None
    horizon_years: int | None = None
    emergency_months: float | None = None
    dependents: int | None = None


class RiskProfile(BaseModel):
    """The outcome of a risk assessment."""

    saved_on: date
    risk_level: RiskLevel
    risk_score: float
    stock_share: float
    horizon_years: int
    answers: RiskAnswers


class Household(BaseModel):
    """Both profiles, either of which may not exist yet."""

    finances: FinancialProfile | None = None
    risk: RiskProfile | None = None


# How much risk suits a person: the lesser of what they are willing to take and what they can afford to. The points are
# this project's judgement, not a validated psychometric scale. Scores run from 0 to 100.

TOLERANCE_POINTS = {"conservative": 15, "neutral": 55, "aggressive": 100}
REACTION_POINTS = {"sell_all": 0, "sell_some": 30, "hold": 65, "buy_more": 100}
EXPERIENCE_POINTS = {"none": 25, "beginner": 45, "intermediate": 70, "advanced": 100}
EXPERIENCE_WEIGHT = 0.5
"""Having invested before says less about nerve than the other answers do."""

FULL_CAPACITY_YEARS = 20
"""US stocks have seldom lost to inflation over this long."""
INCOME_PENALTY = {"stable": 0, "variable": 10, "uncertain": 25}
NO_EMERGENCY_FUND_PENALTY = 25
COSTLY_DEBT_PENALTY = 15
DEPENDENT_PENALTY, MOST_DEPENDENTS = 5, 3

LEAST_STOCKS, MOST_STOCKS = 0.2, 0.9
CRASH = 0.5
"""Stocks lost about half in 2000–02 and again in 2007–09."""
SHORTEST_STOCK_YEARS = 3
"""Money needed sooner than this has no time to recover, and does not belong in stocks."""
STOCK_SHARES: dict[RiskLevel, float] = {"conservative": 0.3, "neutral": 0.6, "aggressive": 0.9}


def willingness(answers: RiskAnswers) -> float | None:
    """The weighted mean of the answers that were given, if any were."""
    scored = [
        (TOLERANCE_POINTS.get(answers.risk_tolerance or ""), 1),
        (REACTION_POINTS.get(answers.loss_reaction or ""), 1),
        (None if answers.max_loss is None else min(100 * answers.max_loss / CRASH, 100), 1),
        (EXPERIENCE_POINTS.get(answers.experience or ""), EXPERIENCE_WEIGHT),
    ]
    given = [(points, weight) for points, weight in scored if points is not None]
    return fmean([points for points, _ in given], [weight for _, weight in given]) if given else None


def time_score(horizon_years: float) -> float:
    """How much time there is to recover from a crash."""
    return 100 * min(horizon_years / FULL_CAPACITY_YEARS, 1)


def capacity(answers: RiskAnswers, horizon_years: float, costly_debt: bool) -> float:
    """Time to recover, less whatever could force a sale at the bottom."""
    unprotected = 0 if answers.emergency_months is None else 1 - answers.emergency_months / LEAST_EMERGENCY_MONTHS
    penalty = (
        INCOME_PENALTY[answers.income_stability or "stable"]
        + NO_EMERGENCY_FUND_PENALTY * max(unprotected, 0)
        + COSTLY_DEBT_PENALTY * costly_debt
        + DEPENDENT_PENALTY * min(answers.dependents or 0, MOST_DEPENDENTS)
    )
    return max(time_score(horizon_years) - penalty, 0)


def stock_share(score: float, horizon_years: float, max_loss: float | None) -> float:
    """In steps of 5%, and never so much that a crash would cost more than `max_loss`."""
    if horizon_years < SHORTEST_STOCK_YEARS:
        return 0.0
    steps = round(20 * (LEAST_STOCKS + (MOST_STOCKS - LEAST_STOCKS) * score / 100))
    return (steps if max_loss is None else min(steps, int(round(20 * max_loss / CRASH, 6)))) / 20


def risk_level(share: float) -> RiskLevel:
    """The name for a share in stocks."""
    return "conservative" if share < 0.45 else "neutral" if share < 0.75 else "aggressive"
