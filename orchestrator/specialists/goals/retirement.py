"""Will the money last?"""

from dataclasses import replace
from typing import Annotated

from advisor_core.errors import BadInput
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY, YEARS
from orchestrator.planning import simulation
from orchestrator.planning.household import USUAL_RETIREMENT_AGE
from orchestrator.planning.inputs import Currency, money, naming, rate, years
from orchestrator.planning.market_history import market_history
from orchestrator.planning.simulation import Paths, Retirement
from orchestrator.specialists import projection
from orchestrator.specialists.holdings import InvestedSavings, assume_invested
from orchestrator.specialists.projection import Band, Projection
from orchestrator.specialists.worksheet import Worksheet, lowered

INCOME_REPLACED = 0.8
"""The usual rule for spending in retirement, when only income is known."""
SMALL_DELAY_YEARS = 2
SMALL_CUT = 0.1


@skill(
    examples=["Am I on track to retire at 65?", "Will my retirement savings last?", "Plan my retirement"],
    phrases=r"retire, have enough (to|for) retire\w*, retirement",
    headlines=["success_rate", "projected_savings_real", "sustainable_spending"],
)
async def plan_retirement(
    current_age: projection.CurrentAge = None,
    retirement_age: Annotated[int | None, years("Retirement age", saved="retirement_age", low=14)] = None,
    current_savings: InvestedSavings = None,
    monthly_contribution: Annotated[
        float | None, money("Monthly contribution", "With any employer match.", saved="monthly_savings")
    ] = None,
    annual_spending: Annotated[
        float | None, money("Yearly spending in retirement", "In today's money.", saved="annual_expenses")
    ] = None,
    annual_social_security: Annotated[float, money("Yearly Social Security", "In today's money.")] = 0,
    social_security_age: Annotated[int, years("Age when Social Security starts", low=50, high=75)] = 67,
    annual_pension: Annotated[float, money("Yearly pension", "From retirement, rising with inflation.")] = 0,
    life_expectancy: Annotated[int, years("Age to plan to", "Longer than most live, on purpose.", high=114)] = 95,
    tax_rate: Annotated[float, rate("Average tax on withdrawals", "0 for a Roth account.", high=0.6)] = 0.1,
    contribution_growth: Annotated[
        float | None, rate("Yearly rise in contributions", "Left out, it is inflation.", low=-0.05, high=0.3)
    ] = None,
    stock_share: projection.StockShare = None,
    expected_return: projection.ExpectedReturn = None,
    inflation: projection.Inflation = projection.INFLATION,
    fees: projection.Fees = projection.FEES,
    target_success: projection.TargetSuccess = projection.TARGET_SUCCESS,
    paths: projection.PathCount = projection.PATHS,
    seed: projection.Seed = projection.SEED,
    currency: Currency = None,
) -> Projection:
    """The odds that savings last through retirement, in history and in a simulation, and what would raise them."""
    sheet = await Worksheet.open(plan_retirement, locals())
    plan = await _settle(sheet)
    _steady_projection(sheet, plan)
    paths_ahead = projection.simulated(sheet, plan.final_age - plan.age)
    bands = _odds(sheet, plan, paths_ahead)
    _levers(sheet, plan, paths_ahead)
    _history(sheet, plan)
    if not plan.social_security:
        sheet.notes.append(
            naming("No Social Security or state pension is counted. Give {annual_social_security} from your statement.")
        )
    if plan.retirement_age < 60:
        sheet.note("Early withdrawals from US retirement accounts may carry a penalty, which is not counted.")
    return sheet.answer(Projection, "Retirement plan", bands=bands)


async def _settle(sheet: Worksheet) -> Retirement:
    sheet.require("current_age")
    age = sheet.whole("current_age")
    sheet.assume("retirement_age", max(USUAL_RETIREMENT_AGE, age))
    retire, final = sheet.whole("retirement_age"), sheet.whole("life_expectancy")
    if retire < age and retire != sheet.saved("retirement_age"):
        problem = "{retirement_age} ({retire}) is before {current_age} ({age}). If retired, give {age} for both."
        raise BadInput(naming(problem, retire=retire, age=age))
    if final <= max(retire, age):
        problem = "{life_expectancy} ({final}) must be above the age at retirement ({age})."
        raise BadInput(naming(problem, final=final, age=max(retire, age)))
    if income := sheet.saved("annual_income", is_money=True):
        sheet.assume("annual_spending", INCOME_REPLACED * income, "Four fifths of your saved income")
    sheet.require("annual_spending")
    await assume_invested(sheet, "current_savings")
    sheet.assume("monthly_contribution", 0)
    sheet.assume_from("contribution_growth", "inflation")
    projection.assume_returns(sheet)
    return Retirement(
        age=age,
        retirement_age=max(retire, age),
        final_age=final,
        savings=sheet.number("current_savings"),
        monthly_saving=sheet.number("monthly_contribution"),
        saving_growth=(1 + sheet.number("contribution_growth")) / (1 + sheet.number("inflation")) - 1,
        spending=sheet.number("annual_spending"),
        pension=sheet.number("annual_pension"),
        social_security=sheet.number("annual_social_security"),
        social_security_age=sheet.whole("social_security_age"),
        tax_rate=sheet.number("tax_rate"),
    )


def _steady_projection(sheet: Worksheet, plan: Retirement) -> None:
    sheet.work("years_to_retirement", "max(retirement_age - current_age, 0)", YEARS, "Years to retirement")
    sheet.work(
        "projected_savings",
        "growing_future_value(monthly_rate(expected_return), monthly_rate(contribution_growth), "
        "12 * years_to_retirement, monthly_contribution, current_savings)",
        MONEY,
        "Projected savings at retirement, in future money",
    )
    sheet.work(
        "projected_savings_real",
        "projected_savings / (1 + inflation) ** years_to_retirement",
        MONEY,
        "Projected savings at retirement, in today's money",
    )
    need = plan.steady_need(sheet.number("real_return"))
    source = "Every withdrawal and its tax, discounted at the return after inflation"
    sheet.put("savings_needed", need, MONEY, "Savings needed at retirement if returns were steady", source)
    sheet.work("shortfall", "max(savings_needed - projected_savings_real, 0)", MONEY, "Shortfall at steady returns")


def _odds(sheet: Worksheet, plan: Retirement, paths: Paths) -> list[Band]:
    source = projection.simulation_source()
    odds = paths.success_rate(plan.flows())
    sheet.put("success_rate", odds, FRACTION, "Simulated odds of success", source)
    on_track = odds >= sheet.number("target_success")
    sheet.conclude("On track" if on_track else "Not on track", "good" if on_track else "warn")
    sheet.note("The simulated odds that the money lasts are {success_rate}, against a target of {target_success}.")
    bands = projection.bands(paths.balances(plan.flows()), plan.age)
    at_retirement = plan.retirement_age - plan.age
    projection.show_range(
        sheet, {"at_retirement": ("At retirement", bands[at_retirement]), "at_end": ("At the plan's end", bands[-1])}
    )
    if odds < 1 and (empty := next((band for band in bands[at_retirement + 1 :] if band.p10 == 0), None)):
        sheet.put(
            "poor_market_age", plan.age + empty.year - 1, YEARS, "Age when money runs out in poor markets", source
        )
    return bands


def _levers(sheet: Worksheet, plan: Retirement, paths: Paths) -> None:
    target, source = sheet.number("target_success"), projection.simulation_source()
    saving = simulation.monthly_saving_for(plan, paths, target)
    spending = simulation.spending_for(plan, paths, target)
    age = simulation.retirement_age_for(plan, paths, target)
    sheet.put("required_monthly_contribution", saving, MONEY, "Monthly contribution for the target odds", source)
    sheet.put("sustainable_spending", spending, MONEY, "Sustainable yearly spending at the target odds", source)
    sheet.put("earliest_retirement_age", age, YEARS, "Earliest retirement age at the target odds", source)
    if sheet.number("success_rate") >= target:
        return
    if not sheet.number("shortfall"):
        sheet.note(
            "Steady returns would be enough, but real returns vary, and poor years early in retirement hurt most."
        )
    if saving is not None:
        sheet.note("A monthly contribution of {required_monthly_contribution} would reach the target odds.")
    if spending:
        sheet.note("Yearly spending of {sustainable_spending} would reach the target odds.")
    if age is None:
        sheet.note("Retiring later would not reach the target odds on its own.")
    else:
        sheet.note("Retiring at the age of {age} years would reach the target odds.", age=age)
    later = replace(plan, retirement_age=plan.retirement_age + SMALL_DELAY_YEARS)
    leaner = replace(plan, spending=plan.spending * (1 - SMALL_CUT))
    steps = {
        "later": ("Retiring two years later", later),
        "leaner": ("Spending a tenth less", leaner),
        "both": ("Doing both", replace(later, spending=leaner.spending)),
    }
    rows = []
    for name, (words, step) in steps.items():
        odds, label = paths.success_rate(step.flows()), Message("Odds {change}", change=lowered(words))
        rows.append([Message(words), sheet.put(f"success_rate_{name}", odds, FRACTION, label, source)])
    sheet.table("Smaller steps", ["Change", "Odds of success"], rows)


def _history(sheet: Worksheet, plan: Retirement) -> None:
    history = market_history()
    paths = projection.historical(sheet, plan.final_age - plan.age)
    surplus, odds = paths.surplus(plan.flows()), paths.success_rate(plan.flows())
    sheet.put("historical_success_rate", odds, FRACTION, "Historical odds of success", history.source, history.as_of)
    sheet.put("historical_sequences", len(surplus), COUNT, "Historical sequences tried", history.source, history.as_of)
    if plan.flows().withdrawals.any():
        sheet.details["Hardest starting year in history"] = str(history.first_year + int(surplus.argmin()))
    sheet.note("The historical odds use real US returns as they came, whatever return you expect.")
