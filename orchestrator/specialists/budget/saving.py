"""What savings grow to, and how much to keep for an emergency."""

from typing import Annotated

from pydantic import Field

from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY, MONTHS, YEARS
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.ledger.categories import DISCRETIONARY
from orchestrator.planning.budget.periods import MONTHS_AVERAGED
from orchestrator.planning.household import EMERGENCY_MONTHS, LEAST_EMERGENCY_MONTHS, IncomeStability
from orchestrator.planning.inputs import Currency, NumericArgument, money, naming, rate, usually, years
from orchestrator.planning.time_value import periods_to_multiply
from orchestrator.specialists.budget.spending import IMPORTED, History, HistoryMonths, open_history
from orchestrator.specialists.projection import INFLATION, Inflation
from orchestrator.specialists.worksheet import SAVED, Plan, Worksheet, worded

SAVINGS_RETURN = 0.04
"""A round figure between what cash and what a balanced portfolio have earned, before inflation."""
MONTHS_BY_STABILITY: dict[IncomeStability, int] = {"stable": EMERGENCY_MONTHS, "variable": 9, "uncertain": 12}
"""Planners advise three to six months of spending, and up to a year where income is irregular."""
MILESTONES = (1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50)

SavingsReturn = Annotated[float, rate("Yearly return", "With compounding counted, as in an APY.", low=-0.5, high=0.5)]
CurrentSavings = Annotated[float | None, money("Current savings", "Left out, it is your imported bank balances.")]
MonthlyContribution = Annotated[
    float | None, money("Monthly contribution", "Left out, it is what your imported transactions leave over.")
]


@skill(
    examples=[
        "What will 500 a month grow to in 10 years?",
        "When will my savings reach 50,000?",
        "If I save 300 a month, how much will I have?",
        "When do I reach 1,000,000 investing 300 a month?",
        "How long to save 20,000?",
        "How much do I need to save each month to have 30,000 in 4 years?",
        "If I invest 300 a month at a 7% return, what will I have?",
        "How long will it take to save 50,000?",
        "What will 10,000 be worth in 20 years?",
        "How much will I have in 10 years?",
        "Project my savings",
        "How long until I reach 1,000,000?",
        "What does 10,000 grow to with 5% interest?",
        "I need 30,000 in 4 years: how much a month is that?",
    ],
    headlines=["years_to_multiply", "months_to_goal", "final_balance"],
)
async def project_savings_growth(
    current_savings: CurrentSavings = None,
    monthly_contribution: MonthlyContribution = None,
    annual_return: SavingsReturn = SAVINGS_RETURN,
    years: Annotated[float | None, years("Years of saving", high=100), usually(10)] = None,
    goal: Annotated[float | None, money("Savings goal")] = None,
    inflation: Inflation = INFLATION,
    history_months: HistoryMonths = MONTHS_AVERAGED,
    currency: Currency = None,
    these_alone: Annotated[bool, Field(description="Whether to leave out the saved and imported amounts.")] = False,
    multiple: Annotated[float | None, NumericArgument("Multiple to grow to", COUNT, 1, 1000, "2 is to double.")] = None,
) -> Plan:
    """What savings and a monthly contribution grow to at a steady return, and when they reach a goal."""
    sheet = await Worksheet.open(project_savings_growth, locals())
    if multiple and not (current_savings or monthly_contribution):
        if years:
            sheet.work("return_needed", "multiple ** (1 / years) - 1", FRACTION, "Yearly return needed")
        return _time_to_multiply(sheet)
    sheet.settle({})
    if not these_alone:
        await _assume_savings(sheet)
        _assume_contribution(sheet, None if sheet.has("monthly_contribution") else await open_history(sheet))
    sheet.assume("current_savings", 0)
    if multiple and sheet.number("current_savings"):
        sheet.assume_from("goal", "multiple * current_savings")
    needed = "saving_needed(monthly_rate(annual_return), 12 * years, current_savings, goal)"
    if not sheet.number("current_savings"):
        if goal is not None and years is not None:
            sheet.assume_from("monthly_contribution", needed)
        sheet.require("monthly_contribution")
    sheet.assume("monthly_contribution", 0)
    balance = "future_value(monthly_rate(annual_return), 12 * {}, monthly_contribution, current_savings)"
    sheet.work("final_balance", balance.format("years"), MONEY, "Final balance")
    sheet.work("total_paid_in", "current_savings + 12 * years * monthly_contribution", MONEY, "Total paid in")
    sheet.work("total_growth", "final_balance - total_paid_in", MONEY, "Total growth")
    sheet.work("real_balance", "final_balance / (1 + inflation) ** years", MONEY, "Final balance in today's money")
    rows = []
    for year in (year for year in MILESTONES if year < sheet.number("years")):
        sheet.work(f"balance_year_{year}", balance.format(year), MONEY, Message("Balance after year {n}", n=year))
        rows.append([str(year), f"balance_year_{year}"])
    sheet.table("Along the way", ["Year", "Balance"], rows)
    sheet.note("The final balance after {years} is {final_balance}, or {real_balance} in today's money.")
    if not sheet.number("monthly_contribution"):
        _left_alone(sheet)
    if sheet.has("goal"):
        _time_to(sheet, "goal", "monthly_rate(annual_return)")
        sheet.work("contribution_needed", needed, MONEY, "Monthly contribution to reach the goal in time")
        if not sheet.number("monthly_contribution") and years:
            sheet.work("return_needed", "(goal / current_savings) ** (1 / years) - 1", FRACTION, "Yearly return needed")
    sheet.note("Contributions are made at the end of each month. The return is steady, and no tax is taken from it.")
    return sheet.answer(Plan, "Savings growth")


@skill(
    examples=[
        "How big should my emergency fund be?",
        "Do I have enough saved for an emergency?",
        "Emergency fund?",
        "How much cash should I keep?",
        "How many months of expenses should I have saved?",
        "What size of emergency savings do I need?",
        "How much do I need for 6 months of expenses?",
    ],
    headlines=["target_fund", "months_covered", "shortfall", "target_months"],
)
async def calculate_emergency_fund(
    monthly_expenses: Annotated[
        float | None, money("Essential monthly spending", "Left out, it comes from imports.", low=0.01)
    ] = None,
    current_savings: CurrentSavings = None,
    target_months: Annotated[
        float | None, NumericArgument("Months to cover", MONTHS, 0.5, 60, "Left out, it follows from your situation.")
    ] = None,
    income_stability: Annotated[IncomeStability | None, Field(description="How sure your income is.")] = None,
    dependents: Annotated[int | None, NumericArgument("Dependents", COUNT, 0, 20, saved="all_dependents")] = None,
    monthly_contribution: MonthlyContribution = None,
    history_months: HistoryMonths = MONTHS_AVERAGED,
    currency: Currency = None,
) -> Plan:
    """How much cash to keep for an emergency, how long your savings would last, and when the fund will be full."""
    sheet = await Worksheet.open(calculate_emergency_fund, locals())
    history = None if sheet.has("monthly_expenses") else await open_history(sheet)
    spending = history.averages()[1] if history else {}
    needs = sum(float(amount) for category, amount in spending.items() if category not in DISCRETIONARY)
    if history and needs > 0:
        sheet.assume("monthly_expenses", round(needs, 2), IMPORTED, history.period.last)
        sheet.note("Essential spending leaves out dining, shopping, entertainment, subscriptions and travel.")
    sheet.assume("monthly_expenses", sheet.saved("monthly_expenses", is_money=True) or None, SAVED)
    sheet.require("monthly_expenses")
    await _assume_savings(sheet)
    _assume_contribution(sheet, history)
    if not sheet.has("target_months"):
        stability: IncomeStability = income_stability or sheet.saved("income_stability") or "stable"
        sheet.details["Income stability"] = worded(stability)
        extra = LEAST_EMERGENCY_MONTHS if sheet.value("dependents") else 0
        months = min(MONTHS_BY_STABILITY[stability] + extra, max(MONTHS_BY_STABILITY.values()))
        sheet.assume("target_months", months, "Rule of thumb for your income stability and dependents")
    sheet.work("target_fund", "target_months * monthly_expenses", MONEY, "Emergency fund target")
    sheet.note("The emergency fund target is {target_fund}, which is {target_months} of essential spending.")
    if not sheet.has("current_savings"):
        sheet.gaps.append(naming("How far along you are is not known. Give {current_savings}."))
        return sheet.answer(Plan, "Emergency fund")
    sheet.work("months_covered", "current_savings / monthly_expenses", MONTHS, "Months covered by savings")
    sheet.work("funded", "current_savings / target_fund", FRACTION, "Share of the target that is saved")
    if sheet.work("shortfall", "max(target_fund - current_savings, 0)", MONEY, "Shortfall"):
        sheet.note("Your savings cover {months_covered}, and the shortfall is {shortfall}.")
    else:
        sheet.assume("monthly_contribution", 0)
    if sheet.has("monthly_contribution"):
        _time_to(sheet, "target_fund", "0")
    else:
        sheet.gaps.append(naming("When the fund will be full is not known. Give {monthly_contribution}."))
    return sheet.answer(Plan, "Emergency fund")


def _time_to_multiply(sheet: Worksheet) -> Plan:
    """It is the same for any sum."""
    sheet.functions = {**sheet.functions, "periods_to_multiply": periods_to_multiply}
    if (
        sheet.work(
            "years_to_multiply", "periods_to_multiply(annual_return, multiple)", YEARS, "Time to reach the multiple"
        )
        is None
    ):
        sheet.conclude("Never reached", "warn")
    return sheet.answer(Plan, "Savings growth")


def _left_alone(sheet: Worksheet) -> None:
    """What a sum with nothing added earns, and what inflation does to it."""
    with sheet.aside():
        sheet.work("first_year_growth", "current_savings * annual_return", MONEY, "Growth in the first year")
        sheet.work("buying_power", "current_savings / (1 + inflation) ** years", MONEY, "Buying power if kept as cash")
    sheet.find("interest_earned", "At {annual_return}, {current_savings} earns {first_year_growth} in the first year.")
    if sheet.given("annual_return") is None:
        sheet.find(
            "kept_as_cash",
            "Kept as cash for {years} with inflation of {inflation}, {current_savings} will buy what {buying_power} "
            "buys today. Invested at {annual_return}, it would buy what {real_balance} does.",
        )


def _time_to(sheet: Worksheet, goal: str, monthly_return: str) -> None:
    formula = f"months_to_reach({monthly_return}, monthly_contribution, current_savings, {goal})"
    months = sheet.work("months_to_goal", formula, MONTHS, "Months to reach the goal")
    if months is None:
        sheet.conclude("Never reached", "warn")
        sheet.gaps.append("There is no date for the goal: at this contribution and return, it is never reached.")
    elif months:
        sheet.conclude("Reachable", "good")
        sheet.note("With a monthly contribution of {monthly_contribution}, you reach the goal in {months_to_goal}.")
    else:
        sheet.conclude("Already reached", "good")
        sheet.note("Your current savings of {current_savings} already meet the goal.")


async def _assume_savings(sheet: Worksheet) -> None:
    """Savings that the owner stated come first, since not every bank file gives a balance."""
    sheet.assume("current_savings", sheet.saved("cash_savings", is_money=True), SAVED)
    if sheet.has("current_savings"):
        return
    balances = [cash for cash in await ledger.cash("budget") if cash.account_type is ledger.AccountType.BANK]
    rates, failed = await quotes.exchange_rates((cash.currency for cash in balances), sheet.currency)
    sheet.gaps += [Message("Balances in {code} are left out, for want of an exchange rate.", code=c) for c in failed]
    if known := [cash for cash in balances if cash.currency in rates]:
        total = sum(float(cash.amount) * rates[cash.currency].value for cash in known)
        source = "The balances in your imported bank files"
        sheet.assume("current_savings", max(round(total, 2), 0), source, min(cash.as_of for cash in known))


def _assume_contribution(sheet: Worksheet, history: History | None) -> None:
    if history:
        income, spending = history.averages()
        if income > 0:
            left = float(round(income - sum(spending.values()), 2))
            sheet.assume("monthly_contribution", max(left, 0), IMPORTED, history.period.last)
    sheet.assume("monthly_contribution", sheet.saved("monthly_savings", is_money=True), SAVED)
