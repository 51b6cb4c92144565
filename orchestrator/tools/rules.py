"""What a rule gives for this person: the usual rules of thumb, and the law's required distribution."""

from datetime import date
from typing import Annotated, Literal, NamedTuple

from advisor_core.facts import GIVEN
from advisor_core.messages import Message, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, YEARS
from orchestrator.planning import inputs
from orchestrator.planning.inputs import money
from orchestrator.planning.tax.retirement import first_distribution_age, required_share
from orchestrator.specialists import budget, personal
from orchestrator.specialists.worksheet import MissingInput
from orchestrator.storage import profiles
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.short_answers import Short, short


class _Rule(NamedTuple):
    formula: str
    in_words: str
    worked: str


LEAST_INCOME = 10_000
"""A smaller one is likelier to be a month's."""
_A_MONTH = "On {annual_income} a year, that is {guide} a month."
_RULES = {
    "rent": _Rule(
        "0.3 * annual_income / 12", "A rule of thumb for rent is at most 30% of income before tax.", _A_MONTH
    ),
    "car": _Rule(
        "0.1 * annual_income / 12",
        "A rule of thumb for a car is 20% down, a loan of at most four years, "
        "and all its costs under 10% of income before tax.",
        _A_MONTH,
    ),
    "debt": _Rule(
        "0.36 * annual_income / 12", "Lenders like all debt payments to be at most 36% of income before tax.", _A_MONTH
    ),
    "saving": _Rule(
        "0.15 * annual_income / 12",
        "A rule of thumb is to save at least 15% of income before tax, counting any employer match.",
        _A_MONTH,
    ),
    "nest_egg": _Rule(
        "",
        "A rule of thumb for retirement savings is one year's pay by 30, three by 40, six by 50 and eight by 60.",
        "",
    ),
    "life_insurance": _Rule(
        "10 * annual_income",
        "If nobody depends on your pay, you may need no life insurance. "
        "Otherwise, a rule of thumb is term cover of ten times your yearly income.",
        "On {annual_income} a year, that is {guide}.",
    ),
}


@tool(budget.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "How much rent can I afford?",
        "How much car can I afford?",
        "How much life insurance do I need?",
        "What is my debt-to-income ratio?",
        "How much should I be saving?",
        "How much should I have saved by my age?",
    ]
)
async def apply_rule_of_thumb(
    rule: Literal["rent", "car", "debt", "life_insurance", "saving", "nest_egg"],
    annual_income: Annotated[float | None, money("Yearly income before tax", low=0.01)] = None,
    monthly_payment: Annotated[float | None, money("Monthly payment")] = None,
    currency: inputs.Currency = None,
) -> Short:
    """The usual guide to rent, a car's costs, debt payments, life insurance or saving, for an income."""
    if annual_income and annual_income < max(LEAST_INCOME, 12 * (monthly_payment or 0)):
        raise MissingInput("apply_rule_of_thumb", "annual_income", "What is your yearly household income before tax?")
    formula, in_words, worked = _RULES[rule]
    sheet, lead = Sheet(date.today(), GIVEN, currency or await profiles.base_currency()), [Message(in_words)]
    sheet.put("annual_income", annual_income, MONEY, "Yearly income before tax")
    sheet.put("monthly_payment", monthly_payment, MONEY, "Monthly payment")
    if formula and sheet.work("guide", formula, MONEY, "Rule of thumb"):
        lead.append(sheet.say(worked))
    if sheet.work("share", "12 * monthly_payment / annual_income", FRACTION, "Share of income"):
        lead.insert(0, sheet.say("{monthly_payment} a month is {share} of your income."))
    return short("Rule of thumb", sentences(*lead), sheet, ("share", "guide"))


@tool(personal.SPECIALIST.name, IN_CONVERSATION)
@skill(examples=["How much is my RMD?", "What is the required minimum distribution on 500,000 at 75?"])
async def calculate_required_distribution(
    age: Annotated[int | None, inputs.years("Age at the end of the year")] = None,
    current_savings: Annotated[float | None, money("Balance at the end of last year")] = None,
) -> Short:
    """What US law makes an owner take from traditional retirement accounts this year."""
    if age is None:
        raise MissingInput("calculate_required_distribution", "age", "How old will you be at the end of this year?")
    sheet = Sheet(date.today(), GIVEN, "USD")
    source, born = "IRS Publication 590-B, Table III", sheet.day.year - age
    if not (share := required_share(age, born)):
        sheet.put("first_age", first_distribution_age(born), YEARS, "Age", "IRC 401(a)(9)(C)(v)")
        lead = sheet.say("Nothing is required from your own accounts until the year in which you reach {first_age}.")
        return short("Required distribution", lead, sheet, ["first_age"])
    if current_savings is None:
        question = "What did your traditional accounts hold at the end of last year?"
        raise MissingInput("calculate_required_distribution", "current_savings", question)
    sheet.put("balance", current_savings, MONEY, "Balance at the end of last year")
    sheet.put("share", share, FRACTION, "Share", source)
    sheet.work("required", "balance * share", MONEY, "Required distribution")
    lead = sheet.say("You must take {required} this year, which is {share} of {balance}.")
    notes = [
        Message("Other tables apply to an inherited account, or if your sole heir is a spouse over ten years younger.")
    ]
    return short("Required distribution", lead, sheet, ("required", "share", "balance"), notes=notes)
