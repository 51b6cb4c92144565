"""Will the money last? A saved household is projected whole, and without one this is a calculator."""

from collections.abc import Mapping
from typing import Annotated, Any

from advisor_core.errors import BadInput
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY, YEARS
from orchestrator.planning.inputs import Currency, NumericArgument, money, naming, rate, years
from orchestrator.planning.lifetime.situation import Situation
from orchestrator.planning.market_history import market_history
from orchestrator.specialists import projection
from orchestrator.specialists.goals import lifetime
from orchestrator.specialists.goals.odds import Odds, check_ages, of_figures, of_household
from orchestrator.specialists.goals.verdict import conclude
from orchestrator.specialists.holdings import InvestedSavings
from orchestrator.specialists.personal.profile import tried_household
from orchestrator.specialists.projection import Band, Projection
from orchestrator.specialists.worksheet import MissingInput, NoHousehold, Worksheet, lowered

_STEPS = {"later": "Retiring two years later", "leaner": "Spending a tenth less", "both": "Doing both"}


@skill(
    examples=[
        "Am I on track to retire at 65?",
        "Am I on track to retire?",
        "Will my retirement savings last?",
        "Plan my retirement",
        "Can I retire?",
        "I want to retire at 58 and live on 6,000 a month",
        "Is 400,000 saved for retirement enough?",
        "Is it too late to save for retirement?",
        "When can I retire?",
        "Will my money last?",
        "Will I run out of money?",
        "How long will my money last?",
        "Do I have enough to retire comfortably?",
        "How much do I need to retire?",
        "How much should I save for retirement?",
        "Can I afford to retire?",
        "Can I stop working at 62?",
        "Am I on track?",
        "How much can I safely spend in retirement?",
        "How much can I withdraw in retirement?",
        "How much Social Security will I get?",
        "Is my 401k enough to retire on?",
        "Can I retire early, at 55?",
        "Will my money last if I live to 100?",
        "Will my savings last until 95?",
        "I have saved nothing for retirement: is it too late?",
    ],
    headlines=["success_rate", "sustainable_spending", "earliest_retirement_age"],
)
async def plan_retirement(
    current_age: projection.CurrentAge = None,
    retirement_age: lifetime.RetirementAge = None,
    current_savings: InvestedSavings = None,
    monthly_contribution: lifetime.MonthlySaving = None,
    annual_spending: lifetime.Spending = None,
    annual_social_security: Annotated[
        float | None, money("Yearly Social Security", "In today's money. Left out, it is your household's, or none.")
    ] = None,
    social_security_age: Annotated[
        int | None, years("Age when Social Security starts", "Usually 67.", low=50, high=75)
    ] = None,
    annual_pension: Annotated[float | None, money("Yearly pension", "From retirement, rising with inflation.")] = None,
    life_expectancy: Annotated[int | None, years("Age to plan to", "Usually 95, on purpose.", high=114)] = None,
    tax_rate: Annotated[
        float | None,
        rate("Average tax on withdrawals", "Left out, a household's tax is worked out, or else it is 10%.", high=0.6),
    ] = None,
    contribution_growth: Annotated[
        float | None, rate("Yearly rise in contributions", "Left out, it is inflation.", low=-0.05, high=0.3)
    ] = None,
    stock_share: projection.StockShare = None,
    expected_return: projection.ExpectedReturn = None,
    inflation: projection.Inflation = None,
    fees: projection.Fees = None,
    target_success: projection.TargetSuccess = None,
    paths: Annotated[int | None, NumericArgument("Simulated paths", COUNT, 100, 50_000)] = None,
    seed: projection.Seed = projection.SEED,
    currency: Currency = None,
    changes: lifetime.Changes = None,
) -> Projection:
    """The odds that savings last through retirement, in history and in a simulation, and what would raise them."""
    sheet = await _opened(locals())
    if finances := lifetime.household_of(sheet):
        situation = await lifetime.situation_of(sheet, finances)
        check_ages(sheet)
        found = of_household(sheet, situation)
    else:
        found = await of_figures(sheet)
    asides, sheet.notes = sheet.notes, []
    bands = _odds(sheet, found)
    _levers(sheet, found)
    _history(sheet, found)
    sheet.notes += asides
    return sheet.answer(Projection, "Retirement plan", bands=bands)


async def household_plan(arguments: Mapping[str, Any]) -> tuple[Worksheet, Situation]:
    """The household that `plan_retirement` projects when it is given these, and the sheet that says what is assumed."""
    try:
        sheet = await _opened(arguments)
    except MissingInput as error:
        raise NoHousehold from error
    if not (finances := lifetime.household_of(sheet)):
        raise NoHousehold
    situation = await lifetime.situation_of(sheet, finances)
    check_ages(sheet)
    return sheet, situation


async def _opened(arguments: Mapping[str, Any]) -> Worksheet:
    sheet = await Worksheet.open(plan_retirement, arguments, await tried_household(arguments.get("changes")))
    sheet.require("current_age")
    sheet.assume("target_success", projection.TARGET_SUCCESS)
    age, retire = sheet.whole("current_age"), sheet.given("retirement_age")
    if retire is not None and retire < age and retire != sheet.saved("retirement_age"):
        problem = "{retirement_age} ({retire}) is before {current_age} ({age}). If retired, give {age} for both."
        raise BadInput(naming(problem, retire=round(retire), age=age))
    if "life_expectancy" in sheet:
        check_ages(sheet)
    return sheet


def _odds(sheet: Worksheet, found: Odds) -> list[Band]:
    source, age = projection.simulation_source(), sheet.whole("current_age")
    sheet.put("success_rate", found.simulated, FRACTION, "Simulated odds of success", source)
    lasts = found.simulated >= sheet.number("target_success")
    conclude(sheet, lasts, found.goals_at_risk, "On track", "Not on track")
    sheet.note("The simulated odds that the money lasts are {success_rate}, against a target of {target_success}.")
    bands = projection.bands(found.balances, age)
    at_retirement = bands[sheet.whole("years_to_retirement")]
    projection.show_range(
        sheet, {"at_retirement": ("At retirement", at_retirement), "at_end": ("At the plan's end", bands[-1])}
    )
    sheet.put("poor_market_age", age + found.runs_out, YEARS, "Age when money runs out in poor markets", source)
    return bands


def _levers(sheet: Worksheet, found: Odds) -> None:
    source = projection.simulation_source()
    sheet.put("required_monthly_contribution", found.saving, MONEY, "Monthly contribution for the target odds", source)
    sheet.put("sustainable_spending", found.spending, MONEY, "Sustainable yearly spending at the target odds", source)
    sheet.put("earliest_retirement_age", found.age, YEARS, "Earliest retirement age at the target odds", source)
    lasts = found.simulated >= sheet.number("target_success")
    if lasts and not found.goals_at_risk:
        return
    if not (lasts or sheet.number("shortfall")):
        sheet.note(
            "Steady returns would be enough, but real returns vary, and poor years early in retirement hurt most."
        )
    if found.saving is not None:
        sheet.note("A monthly contribution of {required_monthly_contribution} would reach the target odds.")
        sheet.notes += found.saving_takes
    elif sheet.number("years_to_retirement"):
        sheet.note("No saving that your income can cover would reach the target odds on its own.")
    if lasts:
        return
    if lifetime.is_livable(sheet, found.spending):
        sheet.note("Yearly spending of {sustainable_spending} would reach the target odds.")
    if found.age is not None:
        sheet.note("Retiring at the age of {age} years would reach the target odds.", age=found.age)
    elif sheet.number("years_to_retirement") or not sheet.saved("is_retired"):
        sheet.note("Retiring later would not reach the target odds on its own.")
    rows = []
    for name, odds in found.steps().items():
        label = Message("Odds {change}", change=lowered(_STEPS[name]))
        rows.append([Message(_STEPS[name]), sheet.put(f"success_rate_{name}", odds, FRACTION, label, source)])
    sheet.table("Smaller steps", ["Change", "Odds of success"], rows)


def _history(sheet: Worksheet, found: Odds) -> None:
    history = market_history()
    origin = history.source, history.as_of
    sheet.put("historical_success_rate", found.historical, FRACTION, "Historical odds of success", *origin)
    sheet.put("historical_sequences", len(found.spare), COUNT, "Historical sequences tried", *origin)
    if sheet.number("savings_needed"):
        sheet.details["Hardest starting year in history"] = str(history.first_year + int(found.spare.argmin()))
    sheet.note("The historical odds use real US returns as they came, whatever return you expect.")
