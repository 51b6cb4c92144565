"""What a person has told us about their money and their appetite for risk."""

from datetime import date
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
