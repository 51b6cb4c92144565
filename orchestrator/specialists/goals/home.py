"""What a home costs, whether it is affordable, and when the cash is ready."""

import math
import re
from typing import Annotated, Any

from pydantic import Field

from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS
from orchestrator.planning.household import DEBT_LIMIT, HOUSING_LIMIT, LEAST_EMERGENCY_MONTHS, MORTGAGE_RATE, Goal
from orchestrator.planning.inputs import MOST_MONEY, Currency, money, naming, rate, usually, years
from orchestrator.planning.simulation import least
from orchestrator.planning.time_value import months_to_catch_up
from orchestrator.specialists.goals.in_the_plan import GoalPlan, goals_to_come, is_as_saved, try_goal
from orchestrator.specialists.goals.lifetime import household_of
from orchestrator.specialists.worksheet import DEFAULT, Worksheet

UNINSURED_DOWN_PAYMENT = 0.2
"""With less down, a conventional US loan carries private mortgage insurance."""
LONGEST_WAIT_YEARS = 50
_HOME = re.compile(r"\b(home|house|flat|apartment|condo)", re.IGNORECASE)
_KEPT_WITH_GOAL = (
    *("closing_cost_rate", "property_tax_rate", "insurance_rate", "mortgage_insurance_rate", "maintenance_rate"),
    *("monthly_hoa", "monthly_rent"),
)


@skill(
    examples=[
        "Can I afford a $450,000 house?",
        "Can I afford a house?",
        "How long until I have a down payment?",
        "What mortgage can I get?",
        "How much house can I afford?",
        "Can I buy a house?",
        "A 300,000 house?",
        "What price of home could we buy?",
        "How much should I save for a house?",
        "What would a house cost each month?",
        "How big a mortgage can I afford?",
        "Am I ready to buy my first home?",
        "What is the mortgage payment on a house with 10% down?",
        "Should I rent or buy a house?",
        "Should I keep renting or buy?",
        "Could we stretch to a 400,000 house?",
    ],
    headlines=["affordable_price", "total_monthly_cost", "cash_needed", "months_to_save"],
)
async def plan_home_purchase(
    home_price: Annotated[
        float | None, money("Home price", "Left out, it is your goal's, or what you can afford.", low=1)
    ] = None,
    down_payment_rate: Annotated[float | None, rate("Down payment share", "Left out, it is a fifth.")] = None,
    down_payment: Annotated[float | None, money("Down payment", "An amount, in place of the share.")] = None,
    mortgage_rate: Annotated[
        float | None, rate("Mortgage rate", "Use a lender's quote.", high=0.3), usually(MORTGAGE_RATE)
    ] = None,
    loan_years: Annotated[int | None, years("Mortgage term", low=1, high=50), usually(30)] = None,
    current_savings: Annotated[
        float | None, money("Savings for the home", "Left out, it is your saved cash beyond an emergency fund.")
    ] = None,
    monthly_contribution: Annotated[float | None, money("Monthly saving", saved="free_savings")] = None,
    years_to_purchase: Annotated[float | None, years("Years until you want to buy", high=LONGEST_WAIT_YEARS)] = None,
    annual_income: Annotated[float | None, money("Yearly income before tax", saved="annual_income")] = None,
    monthly_debt_payments: Annotated[
        float | None, money("Other monthly debt payments", saved="monthly_debt_payments")
    ] = None,
    property_tax_rate: Annotated[
        float | None, rate("Property tax rate", "Yearly, on the price.", high=0.08), usually(0.011)
    ] = None,
    insurance_rate: Annotated[
        float | None, rate("Home insurance rate", "Yearly, on the price.", high=0.08), usually(0.005)
    ] = None,
    mortgage_insurance_rate: Annotated[
        float | None,
        rate("Mortgage insurance rate", "Yearly, on the loan, with under a fifth down.", high=0.05),
        usually(0.007),
    ] = None,
    maintenance_rate: Annotated[
        float | None, rate("Maintenance rate", "Yearly, on the price.", high=0.08), usually(0.01)
    ] = None,
    monthly_hoa: Annotated[float | None, money("Monthly association fee"), usually(0)] = None,
    closing_cost_rate: Annotated[float | None, rate("Closing cost rate", high=0.2), usually(0.03)] = None,
    savings_return: Annotated[float, rate("Yearly return on savings", low=-0.2, high=0.3)] = 0,
    home_price_growth: Annotated[float, rate("Yearly rise in the home's price", low=-0.2, high=0.3)] = 0,
    housing_limit: Annotated[float, rate("Most of income for housing", low=0.05)] = HOUSING_LIMIT,
    debt_limit: Annotated[float, rate("Most of income for all debts", low=0.05)] = DEBT_LIMIT,
    currency: Currency = None,
    monthly_rent: Annotated[float | None, money("Monthly rent that would end"), usually(0)] = None,
    against_rent: Annotated[bool, Field(description="Whether to compare owning with renting.")] = False,
) -> GoalPlan:
    """A home's monthly cost, the cash needed and the time to save it, and the price that your income supports."""
    sheet = await Worksheet.open(plan_home_purchase, locals())
    if down_payment is not None and down_payment_rate is not None:
        raise BadInput(naming("Give {down_payment} or {down_payment_rate}, not both."))
    if against_rent:
        sheet.require("monthly_rent", "What rent do you pay each month?")
    if against_rent and "annual_income" not in sheet:
        sheet.require("home_price", "What would a home like that cost to buy?")
    saved = next(filter(_is_a_home, goals_to_come(sheet)), None)
    terms = _terms_of(saved, sheet.day.year) if saved else {}
    sheet.settle({name: each for name, each in terms.items() if down_payment is None or name != "down_payment_rate"})
    if is_unpriced := "home_price" not in sheet:
        _most_affordable(sheet)
    elif down_payment is not None and down_payment > sheet.number("home_price"):
        raise BadInput(naming("{down_payment} is more than {home_price}. Give at most the price."))
    _down_payment(sheet)
    _monthly_cost(sheet)
    _affordability(sheet)
    _saving_up(sheet)
    if sheet.number("mortgage_rate") == MORTGAGE_RATE:
        sheet.note("The mortgage rate of {mortgage_rate} is an assumption. Use a lender's quote if you have one.")
    if sheet.number("monthly_rent"):
        sheet.find(
            "rent_or_buy",
            "Owning a home of {home_price} would cost {total_monthly_cost} a month, against rent of {monthly_rent}.",
        )
    if is_unpriced:
        sheet.conclude("The most that lenders usually allow")
    if (wait := _years_to_wait(sheet)) is None:
        if household_of(sheet):
            sheet.gaps.append(naming("With no date, this home is not counted in your plan. Give {years_to_purchase}."))
        return sheet.answer(GoalPlan, "Home purchase plan")
    if household_of(sheet) and sheet["monthly_rent"].source == DEFAULT and not sheet.saved("other_assets"):
        sheet.gaps.append(
            naming("Your plan counts this home on top of all your spending. If you rent, give {monthly_rent}.")
        )
    is_same = saved and is_as_saved(sheet, terms, _KEPT_WITH_GOAL)
    goal = ({} if is_same else _as_goal(sheet, wait)) | ({"name": saved.name} if saved else {})
    return sheet.answer(GoalPlan, "Home purchase plan", changes=await try_goal(sheet, goal))


def _is_a_home(goal: Goal) -> bool:
    return goal.kept and goal.amount >= 1 and bool("closing_cost_rate" in goal.worked_from or _HOME.search(goal.name))


def _terms_of(goal: Goal, year: int) -> dict[str, float]:
    """The arguments that give this goal. They follow its own fields, which may have been edited since."""
    kept = {name: goal.worked_from[name] for name in _KEPT_WITH_GOAL if name in goal.worked_from}
    kept.setdefault("closing_cost_rate", 0)
    price = max(round(goal.amount / (1 + kept["closing_cost_rate"])), 1)
    loan = {"mortgage_rate": goal.loan_rate, "loan_years": goal.loan_years}
    down = {"down_payment_rate": max(round(1 - goal.borrowed / price, 9), 0)}
    return kept | loan | down | {"home_price": price, "years_to_purchase": max(goal.year - year, 0)}


def _most_affordable(sheet: Worksheet) -> None:
    """Settle `home_price` at the largest whole thousand whose housing payment is within the limits."""
    sheet.require("annual_income", "What is your yearly household income before tax?")
    _affordable_payment(sheet)

    def is_too_dear(thousands: float) -> bool:
        trial = sheet.handed_to(sheet.tool)
        trial.assume("home_price", max(1000 * thousands, sheet.value("down_payment") or 1))
        _down_payment(trial)
        _monthly_cost(trial)
        return trial.number("housing_payment") > sheet.number("affordable_payment")

    too_dear = least(is_too_dear, MOST_MONEY / 1000)
    if too_dear is None or too_dear <= 1:
        raise BadInput(naming("No price follows from this income and these debts. Give {home_price}."))
    price = max(1000 * (too_dear - 1), sheet.value("down_payment") or 0)
    sheet.assume("home_price", price, "The most that your income supports")


def _down_payment(sheet: Worksheet) -> None:
    sheet.assume_from("down_payment_rate", "down_payment / home_price")
    sheet.assume("down_payment_rate", UNINSURED_DOWN_PAYMENT)
    sheet.assume_from("down_payment", "home_price * down_payment_rate")


def _years_to_wait(sheet: Worksheet) -> float | None:
    """As given, or else until the cash is saved, if that is within reach."""
    if "years_to_purchase" in sheet:
        return sheet.number("years_to_purchase")
    months = sheet.value("months_to_save")
    return None if months is None or months > 12 * LONGEST_WAIT_YEARS else months / 12


def _as_goal(sheet: Worksheet, wait: float) -> dict[str, Any]:
    upkeep = sheet.number("total_monthly_cost") - sheet.number("mortgage_payment")
    return {
        "name": "Home purchase",
        "amount": round(sheet.number("home_price") + sheet.number("closing_costs")),
        "year": sheet.day.year + math.ceil(wait),
        "kept": True,
        "borrowed": math.floor(sheet.number("loan_amount")),
        "loan_rate": sheet.number("mortgage_rate"),
        "loan_years": sheet.whole("loan_years"),
        "monthly_cost_change": round(upkeep - sheet.number("monthly_rent")),
        "worked_from": {name: sheet.number(name) for name in _KEPT_WITH_GOAL},
    }


def _monthly_cost(sheet: Worksheet) -> None:
    sheet.work("loan_amount", "home_price - down_payment", MONEY, "Loan amount")
    insured = f"(down_payment_rate < {UNINSURED_DOWN_PAYMENT})"
    parts = {
        "mortgage_payment": ("Mortgage payment", "loan_payment(mortgage_rate / 12, 12 * loan_years, loan_amount)"),
        "property_tax": ("Property tax", "home_price * property_tax_rate / 12"),
        "home_insurance": ("Home insurance", "home_price * insurance_rate / 12"),
        "mortgage_insurance": ("Mortgage insurance", f"{insured} * loan_amount * mortgage_insurance_rate / 12"),
    }
    parts["housing_payment"] = ("Housing payment, as lenders count it", " + ".join([*parts, "monthly_hoa"]))
    parts["maintenance"] = ("Maintenance", "home_price * maintenance_rate / 12")
    parts["total_monthly_cost"] = ("Total monthly cost", "housing_payment + maintenance")
    for fact_id, (label, formula) in parts.items():
        sheet.work(fact_id, formula, MONEY, label)
    sheet.table("Each month, at today's price", ["Cost", "Amount"], [[sheet.label(i), i] for i in parts])
    sheet.work("total_interest", "max(mortgage_payment * 12 * loan_years - loan_amount, 0)", MONEY, "Total interest")
    if sheet.number("mortgage_insurance"):
        sheet.note("A down payment of under a fifth adds mortgage insurance of {mortgage_insurance} a month.")


def _affordable_payment(sheet: Worksheet) -> None:
    sheet.assume("monthly_debt_payments", 0)
    if sheet["monthly_debt_payments"].source != GIVEN:
        sheet.name_unknown_payments()
    formula = "max(min(housing_limit * annual_income / 12, debt_limit * annual_income / 12 - monthly_debt_payments), 0)"
    sheet.work("affordable_payment", formula, MONEY, "Affordable housing payment")


def _affordability(sheet: Worksheet) -> None:
    if "annual_income" not in sheet:
        sheet.gaps.append(naming("Affordability is not judged, because {annual_income} is not known."))
        sheet.work(
            "income_needed", "12 * housing_payment / housing_limit", MONEY, "Yearly income needed, with no other debt"
        )
        return
    _affordable_payment(sheet)
    sheet.work("housing_ratio", "12 * housing_payment / annual_income", FRACTION, "Housing share of income")
    formula = "12 * (housing_payment + monthly_debt_payments) / annual_income"
    sheet.work("debt_to_income", formula, FRACTION, "Debt-to-income ratio")
    formula = "home_price * max(affordable_payment - monthly_hoa, 0) / (housing_payment - monthly_hoa)"
    sheet.work("affordable_price", formula, MONEY, "Affordable price, with the same share down")
    if sheet.number("housing_payment") <= sheet.number("affordable_payment"):
        sheet.conclude("Affordable", "good")
        sheet.note("The housing payment of {housing_payment} is within the affordable {affordable_payment}.")
    else:
        sheet.conclude("Beyond the usual limits", "warn")
        sheet.note("The housing payment of {housing_payment} is above the affordable {affordable_payment}.")


def _saving_up(sheet: Worksheet) -> None:
    cash, spending = (sheet.saved(field, is_money=True) for field in ("cash_savings", "monthly_expenses"))
    if cash is not None:
        spare = max(cash - LEAST_EMERGENCY_MONTHS * (spending or 0), 0)
        sheet.assume("current_savings", spare, "Your saved cash, less three months of spending")
    sheet.assume("current_savings", 0)
    sheet.assume("monthly_contribution", 0)
    sheet.work("closing_costs", "home_price * closing_cost_rate", MONEY, "Closing costs")
    sheet.work("cash_needed", "down_payment + closing_costs", MONEY, "Cash needed to buy today")
    sheet.functions = {**sheet.functions, "months_to_catch_up": months_to_catch_up}
    formula = (
        "months_to_catch_up(savings_return, home_price_growth, monthly_contribution, current_savings, cash_needed)"
    )
    months = sheet.work("months_to_save", formula, MONTHS, "Months to save the cash needed")
    if months is None:
        sheet.gaps.append("There is no date of purchase: at this monthly saving, the cash needed is never reached.")
    elif months == 0:
        sheet.note("Your savings already cover the cash needed, {cash_needed}.")
    formula = (
        "saving_needed(monthly_rate(savings_return), ceil(12 * years_to_purchase), current_savings, "
        "cash_needed * (1 + home_price_growth) ** years_to_purchase)"
    )
    sheet.work("required_monthly_contribution", formula, MONEY, "Monthly saving needed to buy on time")
    sheet.work("shortfall", "max(cash_needed - current_savings, 0)", MONEY, "Cash still to save")
