"""When does work become optional?"""

from typing import Annotated, Any

import numpy as np

from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS, YEARS
from orchestrator.planning.inputs import Currency, money, naming, rate, years
from orchestrator.planning.lifetime.outlook import outlook, retirement_age_for
from orchestrator.planning.market_history import market_history
from orchestrator.planning.simulation import CashFlows, years_until
from orchestrator.specialists import projection
from orchestrator.specialists.goals import lifetime
from orchestrator.specialists.goals.retirement import household_plan
from orchestrator.specialists.holdings import InvestedSavings, assume_invested
from orchestrator.specialists.projection import Band, Projection
from orchestrator.specialists.worksheet import SAVED, Worksheet, worded

WITHDRAWAL_RATE = 0.04
"""Bengen's (1994) rule, found for retirements of thirty years."""
LONGEST_WAIT_YEARS = 60
_SHARED = (
    *("current_age", "current_savings", "monthly_contribution", "stock_share", "expected_return"),
    *("inflation", "fees", "target_success"),
)
_OF_THE_NUMBER = (
    *("fi_number", "annual_expenses", "tax_rate", "withdrawal_rate"),
    *("total_debt", "earliest_retirement_age"),
)
_MONTHS = "months_to_reach(monthly_rate(real_return), {saving}, current_savings, {goal})"


@skill(
    examples=[
        "When will I be financially independent?",
        "What is my FIRE number?",
        "How soon can I stop working?",
        "Can I retire early?",
        "How many years until I can stop working?",
        "When will I reach financial freedom?",
        "How much do I need to stop working?",
        "Have I reached financial independence?",
    ],
    headlines=["earliest_retirement_age", "fi_number", "years_to_independence", "progress", "success_rate"],
)
async def calculate_financial_independence(
    annual_expenses: Annotated[
        float | None, money("Yearly spending", "Left out, it is your household's.", low=1)
    ] = None,
    current_savings: InvestedSavings = None,
    monthly_contribution: Annotated[
        float | None, money("Monthly contribution", "It rises with inflation.", saved="monthly_savings")
    ] = None,
    current_age: projection.CurrentAge = None,
    withdrawal_rate: Annotated[float, rate("Withdrawal rate", low=0.005, high=0.2)] = WITHDRAWAL_RATE,
    retirement_years: Annotated[int, years("Years that the money must last", low=1, high=80)] = 40,
    coast_age: Annotated[int, years("Age to coast to", "For the sum that needs no more saving.", low=14)] = 65,
    tax_rate: Annotated[float, rate("Average tax on withdrawals", high=0.6)] = 0,
    stock_share: projection.StockShare = None,
    expected_return: projection.ExpectedReturn = None,
    inflation: projection.Inflation = None,
    fees: projection.Fees = None,
    target_success: projection.TargetSuccess = None,
    paths: projection.PathCount = projection.PATHS,
    seed: projection.Seed = projection.SEED,
    currency: Currency = None,
) -> Projection:
    """The savings that would pay for your life, how long they take to build, and the odds that they then last."""
    arguments = dict(locals())
    sheet = await Worksheet.open(calculate_financial_independence, arguments)
    sheet.assume("target_success", projection.TARGET_SUCCESS)
    await _in_the_whole_plan(sheet, arguments)
    sheet.assume("annual_expenses", sheet.saved("annual_expenses", is_money=True) or None, sheet.origin)
    sheet.require("annual_expenses")
    await assume_invested(sheet, "current_savings")
    if sheet.saved("cash_savings", is_money=True) is None:
        sheet.suppose_none("current_savings", lifetime.ASK_SAVINGS)
    sheet.suppose_none("monthly_contribution", lifetime.ASK_SAVING)
    needed = "annual_expenses / (1 - tax_rate) / withdrawal_rate" + " + total_debt" * ("total_debt" in sheet)
    sheet.work("fi_number", needed, MONEY, "Independence number")
    if sheet.unknown.keys() >= {"current_savings", "monthly_contribution"}:  # the number needs neither
        sheet.facts = {name: fact for name, fact in sheet.facts.items() if name in _OF_THE_NUMBER}
        sheet.gaps.append(naming("How far along you are is not known. Give {current_savings}."))
        bands = []
    else:
        projection.assume_returns(sheet)
        _steady_wait(sheet)
        bands = _uncertain_wait(sheet)
        _odds_of_lasting(sheet)
    sheet.note("Amounts are in today's money.")
    if not tax_rate:
        sheet.notes.append(naming("No tax on withdrawals is counted. Include it in your spending, or give {tax_rate}."))
    return sheet.answer(Projection, "Financial independence", bands=bands)


async def _in_the_whole_plan(sheet: Worksheet, arguments: dict[str, Any]) -> None:
    """A household's debts end, so they are a sum to clear and no part of its spending. The engine gives its age."""
    finances, spending = lifetime.household_of(sheet), arguments["annual_expenses"]
    if not finances or not (spending or finances.monthly_expenses or finances.retirement_spending):
        return
    base, situation = await household_plan({name: arguments[name] for name in _SHARED} | {"annual_spending": spending})
    if spending is None and base.number("annual_spending") >= 1:
        sheet.assume("annual_expenses", base.number("annual_spending"), base["annual_spending"].source or "")
        sheet.put("total_debt", sum(each.balance for each in finances.debts or ()) or None, MONEY, "Total debt", SAVED)
    paths = lifetime.markets_of(base, situation)
    age = retirement_age_for(situation, paths, base.number("target_success"), outlook(situation, paths))
    label = "Earliest retirement age at the target odds"
    if sheet.put("earliest_retirement_age", age, YEARS, label, projection.simulation_source()) in sheet:
        sheet.note(
            "With tax, benefits, debts and goals counted, your whole plan lets you stop at {earliest_retirement_age}. "
            "The other figures are a rule of thumb."
        )


def _steady_wait(sheet: Worksheet) -> None:
    sheet.work("progress", "current_savings / fi_number", FRACTION, "Progress to independence")
    wait = _MONTHS.format(saving="monthly_contribution", goal="fi_number")
    months = sheet.work("months_to_independence", wait, MONTHS, "Months to independence")
    sheet.work("years_to_independence", "months_to_independence / 12", YEARS, "Years to independence")
    sheet.work("independence_age", "current_age + years_to_independence", YEARS, "Age at independence")
    if months == 0:
        sheet.conclude("Already reached", "good")
        sheet.note("Your savings already cover the independence number of {fi_number}.")
        return
    if months is None:
        sheet.conclude("Never reached", "warn")
        sheet.gaps.append("There is no date of independence: at this saving and return, the goal is never reached.")
    else:
        sheet.conclude("Reachable", "good")
        sheet.note("At steady returns you reach the independence number of {fi_number} in {years_to_independence}.")
    if sheet.has("current_age") and sheet.number("coast_age") > sheet.number("current_age"):
        formula = "fi_number / (1 + real_return) ** (coast_age - current_age)"
        sheet.work("coast_number", formula, MONEY, "Coast number, which needs no more saving")
    # Spending less counts twice: more is saved, and less is needed.
    leaner = _MONTHS.format(saving="monthly_contribution + 0.1 * annual_expenses / 12", goal="0.9 * fi_number")
    sheet.work("years_if_leaner", f"{leaner} / 12", YEARS, "Years to independence if you spend a tenth less")
    formula = "saving_needed(monthly_rate(real_return), 120, current_savings, fi_number)"
    sheet.work("contribution_for_ten_years", formula, MONEY, "Monthly contribution for independence in ten years")


def _uncertain_wait(sheet: Worksheet) -> list[Band]:
    saved = np.full(LONGEST_WAIT_YEARS, 12 * sheet.number("monthly_contribution"))
    flows = CashFlows(sheet.number("current_savings"), saved, np.zeros(LONGEST_WAIT_YEARS))
    balances = projection.simulated(sheet, LONGEST_WAIT_YEARS).balances(flows)
    past = projection.historical(sheet, LONGEST_WAIT_YEARS).balances(flows)
    rows: list[list[str]] = []
    for name, paths, source in (
        ("simulated", balances, projection.simulation_source()),
        ("historical", past, market_history().source),
    ):
        waits = np.percentile(years_until(paths, sheet.number("fi_number")), (10, 50, 90), method="higher")
        rows.append([worded(name)])
        for case, wait in zip(("fast", "median", "slow"), waits.tolist(), strict=True):
            label = Message("{returns} years to independence, {case:lower}", returns=worded(name), case=worded(case))
            rows[-1].append(sheet.put(f"{name}_years_{case}", wait, YEARS, label, source))
    sheet.table("Years to independence", ["Returns", "10th percentile", "Median", "90th percentile"], rows)
    slow = sheet.value("simulated_years_slow")
    shown = LONGEST_WAIT_YEARS if slow is None else max(round(slow), 10)
    return projection.bands(balances[: shown + 1], sheet.whole("current_age") if "current_age" in sheet else None)


def _odds_of_lasting(sheet: Worksheet) -> None:
    length, history, source = sheet.whole("retirement_years"), market_history(), projection.simulation_source()
    flows = CashFlows(1, np.zeros(length), np.full(length, sheet.number("withdrawal_rate")))
    ahead, past = projection.simulated(sheet, length), projection.historical(sheet, length)
    sheet.put("success_rate", ahead.success_rate(flows), FRACTION, "Simulated odds that the money lasts", source)
    label = "Historical odds that the money lasts"
    sheet.put("historical_success_rate", past.success_rate(flows), FRACTION, label, history.source, history.as_of)
    safe = ahead.safe_withdrawal_rate(sheet.number("target_success"))
    sheet.put("safe_withdrawal_rate", safe, FRACTION, "Safe withdrawal rate at the target odds", source)
    formula = "annual_expenses / (1 - tax_rate) / safe_withdrawal_rate" + " + total_debt" * ("total_debt" in sheet)
    sheet.work("safe_fi_number", formula, MONEY, "Savings needed for the target odds")
    if safe < sheet.number("withdrawal_rate"):
        sheet.note(
            "The simulated odds that the money lasts are {success_rate}. "
            "A withdrawal rate of {safe_withdrawal_rate}, on savings of {safe_fi_number}, would reach the target odds."
        )
