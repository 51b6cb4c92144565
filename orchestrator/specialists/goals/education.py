"""Saving for college."""

import re
from datetime import date
from typing import Annotated, Any

from advisor_core.errors import BadInput
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, YEARS
from orchestrator.planning.household import Goal
from orchestrator.planning.inputs import Currency, money, naming, rate, usually, years
from orchestrator.specialists.goals.in_the_plan import GoalPlan, goals_to_come, is_as_saved, try_goal
from orchestrator.specialists.projection import INFLATION
from orchestrator.specialists.worksheet import DEFAULT, Worksheet

PUBLIC_COLLEGE_COST = 25_850
PUBLIC_COLLEGE_SOURCE = "College Board, 2025–26 average in-state tuition, fees, housing and food at public colleges"
PUBLIC_COLLEGE_AS_OF = date(2025, 11, 6)
COST_INFLATION = 0.04
"""The College Board's prices rose about 1.3 points a year faster than inflation in the twenty years to 2025."""
_IS_COLLEGE = re.compile("college|universi|tuition|educa|529", re.IGNORECASE)
_KEPT_WITH_GOAL = ("annual_cost", "share_to_fund", "education_inflation")
FUND_RETURN = 0.05
"""Less than a retirement portfolio's, because a college fund moves into bonds as the date nears."""


@skill(
    examples=[
        "How much should I save for my child's college?",
        "Is our 529 education fund on track?",
        "What will college cost?",
        "Plan for college",
        "Can we afford to pay for college?",
    ],
    headlines=[
        "success_rate_with_goal",
        "funded_share",
        "savings_needed",
        "projected_savings",
        "required_monthly_contribution",
    ],
)
async def plan_education_fund(
    child_age: Annotated[int, years("Child's age", high=60)],
    annual_cost: Annotated[
        float | None, money("Yearly cost of college today", "Left out, it is a US public college's.", low=1)
    ] = None,
    current_savings: Annotated[float | None, money("Savings for college")] = None,
    monthly_contribution: Annotated[float, money("Monthly contribution", "Level, until college starts.")] = 0,
    college_start_age: Annotated[int, years("Age when college starts", high=60)] = 18,
    years_in_college: Annotated[int | None, years("Years in college", low=1, high=12), usually(4)] = None,
    share_to_fund: Annotated[float | None, rate("Share of the cost to fund", low=0.01), usually(1)] = None,
    education_inflation: Annotated[
        float | None, rate("Yearly rise in college costs", low=-0.05, high=0.3), usually(COST_INFLATION)
    ] = None,
    expected_return: Annotated[float, rate("Expected yearly return", low=-0.2, high=0.3)] = FUND_RETURN,
    currency: Currency = None,
) -> GoalPlan:
    """What college will cost, how much of it your saving covers, and the monthly saving that covers it all."""
    sheet = await Worksheet.open(plan_education_fund, locals())
    if child_age > college_start_age:
        problem = (
            "{child_age} ({age}) is past {college_start_age} ({start}). "
            "Give {age} for both, and the years that are left as {years_in_college}."
        )
        raise BadInput(naming(problem, age=child_age, start=college_start_age))
    starts = sheet.day.year + college_start_age - child_age
    goals = goals_to_come(sheet)
    saved = next((each for each in goals if abs(each.year - starts) <= 1 and _IS_COLLEGE.search(each.name)), None)
    sheet.settle(terms := _terms_of(saved) if saved else {})
    sheet.assume("current_savings", 0)
    if sheet.currency == "USD":
        passed = max((sheet.day - PUBLIC_COLLEGE_AS_OF).days // 365, 0)
        raised = Message("{source}, raised for each year since", source=Message(PUBLIC_COLLEGE_SOURCE))
        cost = round(PUBLIC_COLLEGE_COST * (1 + COST_INFLATION) ** passed)
        sheet.assume("annual_cost", cost, raised if passed else PUBLIC_COLLEGE_SOURCE, PUBLIC_COLLEGE_AS_OF)
    sheet.require("annual_cost", "What does a year of college cost today?")
    sheet.work("years_to_college", "college_start_age - child_age", YEARS, "Years until college")

    bills = [f"cost_year_{year + 1}" for year in range(sheet.whole("years_in_college"))]
    for year, bill in enumerate(bills):
        formula = f"annual_cost * (1 + education_inflation) ** (years_to_college + {year})"
        sheet.work(bill, formula, MONEY, Message("Cost of college year {year}", year=year + 1))
    sheet.table("Bills, in future money", ["Year", "Cost"], [[str(n), bill] for n, bill in enumerate(bills, 1)])
    sheet.work("total_cost", " + ".join(bills), MONEY, "Total cost of college")
    discounted = " + ".join(f"{bill} / (1 + expected_return) ** {year}" for year, bill in enumerate(bills))
    sheet.work("savings_needed", f"share_to_fund * ({discounted})", MONEY, "Savings needed when college starts")

    saving = "monthly_rate(expected_return), 12 * years_to_college"
    formula = f"future_value({saving}, monthly_contribution, current_savings)"
    sheet.work("projected_savings", formula, MONEY, "Projected savings when college starts")
    sheet.work("funded_share", "projected_savings / savings_needed", FRACTION, "Share of the goal funded")
    short = sheet.work("shortfall", "max(savings_needed - projected_savings, 0)", MONEY, "Shortfall")
    formula = f"saving_needed({saving}, current_savings, savings_needed)"
    sheet.work("required_monthly_contribution", formula, MONEY, "Required monthly contribution")
    formula = "max(savings_needed / (1 + expected_return) ** years_to_college - current_savings, 0)"
    sheet.work("lump_sum_today", formula, MONEY, "Lump sum today that would do instead")

    funded = round(short or 0, 2) == 0
    if monthly_contribution or sheet["current_savings"].source != DEFAULT:  # or else there is nothing to judge
        sheet.conclude("On track" if funded else "Not on track", "good" if funded else "warn")
    if funded:
        sheet.note("Your saving covers the goal.")
    elif "required_monthly_contribution" in sheet:
        sheet.note("A monthly contribution of {required_monthly_contribution} would cover the goal.")
    else:
        sheet.note("College starts now, so the shortfall of {shortfall} must come from income, aid or loans.")
    sheet.note("Bills are paid at the start of each year. Growth is untaxed, as in a 529 plan, and aid is not counted.")
    is_same = saved and is_as_saved(sheet, terms, _KEPT_WITH_GOAL)
    goal = ({} if is_same else _as_goal(sheet)) | ({"name": saved.name} if saved else {})
    return sheet.answer(GoalPlan, "Education fund", changes=await try_goal(sheet, goal, "On track in your whole plan"))


def _terms_of(goal: Goal) -> dict[str, float]:
    """The arguments that give this goal. Once its cost has been edited, that is the yearly cost."""
    terms = {"current_savings": goal.set_aside, "years_in_college": goal.duration}
    if goal.worked_from.get("amount") == goal.amount:
        return terms | {name: goal.worked_from[name] for name in _KEPT_WITH_GOAL if name in goal.worked_from}
    return terms | ({"annual_cost": goal.amount} if goal.amount else {})


def _as_goal(sheet: Worksheet) -> dict[str, Any]:
    """The bills as a level sum in today's money, named for the child where one of that age is saved."""
    wait, length = sheet.whole("years_to_college"), sheet.whole("years_in_college")
    prices = 1 + (INFLATION if sheet.saved("inflation") is None else sheet.saved("inflation"))
    real = sum(sheet.number(f"cost_year_{year + 1}") / prices ** (wait + year) for year in range(length))
    child = next((each.name for each in sheet.saved("children") or () if each.age == sheet.whole("child_age")), None)
    amount = round(sheet.number("share_to_fund") * real / length)
    return {
        "name": f"College: {child}"[:60] if child else "College",
        "amount": amount,
        "year": sheet.day.year + wait,
        "duration": length,
        "set_aside": sheet.number("current_savings"),
        "worked_from": {name: sheet.number(name) for name in _KEPT_WITH_GOAL} | {"amount": amount},
    }
