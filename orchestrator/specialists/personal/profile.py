"""The financial profile that the other tools fall back on."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from advisor_core.errors import BadInput
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY, MONTHS
from orchestrator.planning.household import (
    DEBT_LIMIT,
    LEAST_EMERGENCY_MONTHS,
    Asset,
    Debt,
    FilingStatus,
    FinancialProfile,
    IncomeStability,
)
from orchestrator.planning.inputs import Currency, NumericArgument, argument, money, years
from orchestrator.specialists.budget.spending import monthly_averages
from orchestrator.specialists.worksheet import SAVED, MissingInput, Plan, Worksheet, lowered, worded
from orchestrator.storage import profiles

SAVING_GOAL = 0.15
"""The share of income before tax that planners advise saving for retirement."""
_AMOUNTS = (
    "annual_income",
    "monthly_expenses",
    "monthly_savings",
    "cash_savings",
    "investments",
    "other_assets",
    "debts",
)
_ESSENTIAL = ("age", "annual_income", "monthly_expenses", "monthly_savings", "cash_savings", "debts")


class ProfileSummary(Plan):
    """The profile as it is now saved, and what follows from it."""

    profile: FinancialProfile


@skill(
    examples=["I'm 35, earn $90,000 and spend $4,000 a month", "Set up my financial profile", "Show my profile"],
    phrases="financial profile, my finances",
)
async def build_financial_profile(
    age: Annotated[int | None, years("Age", saved="current_age", low=14)] = None,
    annual_income: Annotated[float | None, money("Yearly household income before tax", saved="annual_income")] = None,
    monthly_expenses: Annotated[
        float | None, money("Monthly spending", "With debt payments.", saved="monthly_expenses")
    ] = None,
    monthly_savings: Annotated[float | None, money("Monthly saving", saved="monthly_savings")] = None,
    cash_savings: Annotated[
        float | None, money("Cash savings", "With the emergency fund.", saved="cash_savings")
    ] = None,
    investments: Annotated[
        float | None, money("Investments", "The total, with any imported accounts.", saved="investments")
    ] = None,
    debts: Annotated[list[Debt] | None, Field(max_length=30, description="All your debts, or [] for none.")] = None,
    other_assets: Annotated[list[Asset] | None, Field(max_length=30, description="A home, a car and so on.")] = None,
    retirement_age: Annotated[int | None, years("Retirement age", saved="retirement_age", low=14)] = None,
    dependents: Annotated[int | None, NumericArgument("Dependents", COUNT, 0, 30, saved="dependents")] = None,
    filing_status: Annotated[FilingStatus | None, Field(description="US filing status.")] = None,
    income_stability: Annotated[IncomeStability | None, Field(description="How secure your income is.")] = None,
    country: Annotated[str | None, Field(min_length=2, max_length=60, description="Where you pay tax.")] = None,
    currency: Currency = None,
    mode: Annotated[
        Literal["update", "replace"], Field(description="Update keeps what you leave out, and replace forgets it.")
    ] = "update",
) -> ProfileSummary:
    """Save or update your age, income, spending, savings and debts, and check their health. Other tools use them."""
    arguments = dict(locals())
    changes = {name: value for name, value in arguments.items() if value is not None and name != "mode"}
    base, before = await profiles.base_currency(), (await profiles.load()).finances
    measured = await _from_transactions(before if mode == "update" else None, changes, currency or base)
    changes |= measured
    if changes or mode == "replace":
        profile = await profiles.update_finances(lambda old: _changed(old if mode == "update" else None, changes, base))
    elif before:
        profile = before
    else:
        raise MissingInput("build_financial_profile", "age", "No profile is saved yet. What is your age?")
    sheet = await Worksheet.open(build_financial_profile, arguments)
    for name in ("filing_status", "income_stability", "country"):
        if word := getattr(profile, name):
            sheet.details[worded(name)] = Message(word) if name == "country" else lowered(worded(word))
    if measured:
        sheet.note("Your monthly spending of {monthly_expenses} is the average of your imported transactions.")
    _check_health(sheet, profile)
    if unknown := [name for name in _ESSENTIAL if getattr(profile, name) is None]:
        sheet.gap("The profile still lacks {names}.", names=[*map(argument, unknown)])
    return sheet.answer(ProfileSummary, "Financial profile", profile=profile)


async def _from_transactions(old: FinancialProfile | None, changes: dict[str, Any], currency: str) -> dict[str, float]:
    """Spending that was never stated, where imported transactions show it."""
    if "monthly_expenses" in changes or (old and old.monthly_expenses is not None):
        return {}
    _, spending = await monthly_averages(currency) or (0, 0)
    return {"monthly_expenses": round(float(spending), 2)} if spending > 0 else {}


def _changed(old: FinancialProfile | None, changes: dict[str, Any], base_currency: str) -> FinancialProfile:
    today = date.today()
    old = old or FinancialProfile(saved_on=today, currency=base_currency)
    stale = [name for name in _AMOUNTS if getattr(old, name) and name not in changes]
    if stale and changes.get("currency", old.currency) != old.currency:
        said = Message("The saved {names} are in {currency}.", names=[*map(argument, stale)], currency=old.currency)
        typed = 'Give them again in {currency}, or start afresh with "mode": "replace".'
        chosen = "Give them again in {currency}, or start afresh."
        way_out = ByScreen(*(Message(each, currency=changes["currency"]) for each in (typed, chosen)))
        raise BadInput(sentences(said, way_out, "Nothing was changed."))
    return old.model_copy(update=changes | {"saved_on": today} | ({"age_on": today} if "age" in changes else {}))


def _check_health(sheet: Worksheet, profile: FinancialProfile) -> None:
    saving = sheet.work("savings_rate", "12 * monthly_savings / annual_income", FRACTION, "Savings rate")
    months = sheet.work("emergency_months", "cash_savings / monthly_expenses", MONTHS, "Emergency fund")
    if profile.debts is not None:
        sheet.put("total_debt", sum(debt.balance for debt in profile.debts), MONEY, "Total debt", SAVED)
        sheet.put("monthly_debt_payments", profile.monthly_debt_payments, MONEY, "Monthly debt payments", SAVED)
        sheet.name_unknown_payments()
    burden = sheet.work(
        "debt_to_income", "12 * monthly_debt_payments / annual_income", FRACTION, "Debt-to-income ratio"
    )
    outgoings = 12 * ((profile.monthly_expenses or 0) + (profile.monthly_savings or 0))
    if profile.annual_income and outgoings > profile.annual_income:
        sheet.note("Your spending and saving add up to more than your income. Check that both are monthly amounts.")
    if months is not None and months < LEAST_EMERGENCY_MONTHS:
        sheet.note("Your emergency fund covers only {emergency_months} of spending. Building it comes first.")
    for debt in profile.debts or ():
        if debt.is_costly:
            sheet.note("{name} is costly debt. Repaying it is likely to beat investing.", name=debt.name)
    if burden is not None and burden > DEBT_LIMIT:
        sheet.note("Your debt-to-income ratio of {debt_to_income} is above what lenders like to see.")
    if saving is not None and saving < SAVING_GOAL:
        sheet.put("savings_rate_goal", SAVING_GOAL, FRACTION, "Usual savings rate goal", "Planners' rule of thumb")
        sheet.note("Your savings rate of {savings_rate} is below the usual goal of {savings_rate_goal}.")
