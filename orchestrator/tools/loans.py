"""What a loan costs, and what paying more or refinancing would save."""

import math
from datetime import date
from typing import Annotated

from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.messages import Message, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS, YEARS
from orchestrator.planning import inputs, time_value
from orchestrator.planning.inputs import money, rate
from orchestrator.specialists import risk
from orchestrator.specialists.worksheet import MissingInput
from orchestrator.storage import profiles
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.short_answers import Short, short


@tool(risk.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "What is the payment on a $20,000 loan at 7% over 4 years?",
        "What is the monthly payment on a 300,000 mortgage?",
        "How long will it take to pay off 8,000 if I pay 300 a month?",
        "Work out a loan's payments",
        "How long to pay off my card?",
        "How long to pay off my loan?",
        "What do I pay each month on a loan?",
        "How much interest will I pay on a loan?",
        "How much interest will I pay on a mortgage?",
        "What does a 20,000 loan cost?",
        "How long until I pay off my card debt at an APR of 20%?",
        "When will my card be paid off?",
        "How long until my loan is gone?",
    ]
)
async def calculate_loan(
    principal: Annotated[float, money("Amount borrowed", low=0.01)],
    interest_rate: Annotated[float, rate("Interest rate")],
    years: Annotated[float | None, inputs.years("Years of the loan", high=100)] = None,
    monthly_payment: Annotated[float | None, money("Monthly payment", low=0.01)] = None,
    currency: inputs.Currency = None,
    extra_monthly: Annotated[float | None, money("Extra monthly payment")] = None,
) -> Short:
    """A loan's monthly payment over a term, or how long a given payment takes to clear it, and the interest."""
    sheet = Sheet(date.today(), GIVEN, currency or await profiles.base_currency(), functions=_LOAN_FUNCTIONS)
    sheet.put("principal", principal, MONEY, "Amount borrowed")
    sheet.put("interest_rate", interest_rate, FRACTION, "Interest rate")
    if monthly_payment:
        sheet.put("monthly_payment", monthly_payment, MONEY, "Monthly payment")
        if not sheet.work(
            "months", "months_to_repay(interest_rate / 12, monthly_payment, principal)", MONTHS, "Time to repay"
        ):
            raise BadInput(
                sheet.say("A payment of {monthly_payment} barely covers the interest, if at all. Try a larger one.")
            )
        lead = (
            "{monthly_payment} a month clears {principal} at {interest_rate} in {months}, with {interest} of interest."
        )
        paid = "total_repaid(interest_rate / 12, months, monthly_payment, principal)"
    elif years and years * 12 >= 1:
        sheet.put("years", years, YEARS, "Years of the loan")
        sheet.work(
            "monthly_payment", "loan_payment(interest_rate / 12, years * 12, principal)", MONEY, "Monthly payment"
        )
        lead = (
            "{principal} at {interest_rate} over {years} costs {monthly_payment} a month, and {interest} of interest."
        )
        paid = "total_repaid(interest_rate / 12, years * 12, monthly_payment, principal)"
    else:
        raise MissingInput("calculate_loan", "years", "Over how many years, or at what monthly payment?")
    sheet.work("total_paid", paid, MONEY, "Total paid")
    sheet.work("interest", "total_paid - principal", MONEY, "Total interest")
    said = sentences(_with_extra(sheet, extra_monthly) if extra_monthly else "", sheet.say(lead))
    shown = ("months_with_extra", "interest_saved", "monthly_payment", "months", "interest", "total_paid")
    return short("Loan", said, sheet, shown)


def _with_extra(sheet: Sheet, extra: float) -> Message:
    sheet.put("extra_monthly", extra, MONEY, "Extra monthly payment")
    payment = "monthly_payment + extra_monthly"
    months = f"months_to_repay(interest_rate / 12, {payment}, principal)"
    sheet.work("months_with_extra", months, MONTHS, "Time to repay with the extra payment")
    saved = f"total_paid - total_repaid(interest_rate / 12, months_with_extra, {payment}, principal)"
    sheet.work("interest_saved", saved, MONEY, "Interest saved")
    return sheet.say(
        "{extra_monthly} more a month clears it in {months_with_extra}, and saves {interest_saved} of interest."
    )


def _months_to_repay(rate: float, payment: float, principal: float) -> float:
    return time_value.months_to_reach(rate, payment - principal * rate, 0, principal)


def _total_repaid(rate: float, months: float, payment: float, principal: float) -> float:
    """The last payment is only what is left."""
    return payment * months + time_value.future_value(rate, months, -payment, principal)


_LOAN_FUNCTIONS = {
    **time_value.FUNCTIONS,
    "months_to_repay": _months_to_repay,
    "total_repaid": _total_repaid,
    "whole_months": math.ceil,
}


@tool(risk.SPECIALIST.name, IN_CONVERSATION)
@skill(examples=["Should I refinance my mortgage?", "Is it worth refinancing 300,000 from 7% to 6%?"])
async def compare_refinancing(
    principal: Annotated[float | None, money("Debt balance", low=0.01)] = None,
    interest_rate: Annotated[float | None, rate("Interest rate")] = None,
    new_rate: Annotated[float | None, rate("New interest rate")] = None,
    closing_costs: Annotated[float | None, money("Closing costs")] = None,
    years: Annotated[float | None, inputs.years("Years of the loan", low=1, high=100)] = None,
    currency: inputs.Currency = None,
) -> Short:
    """The interest that a new rate saves on a loan, and how soon that repays the closing costs."""
    sheet = Sheet(date.today(), GIVEN, currency or await profiles.base_currency(), functions=_LOAN_FUNCTIONS)
    for name, value, unit, label, question in (
        ("principal", principal, MONEY, "Debt balance", Message("How much is left on the loan?")),
        ("interest_rate", interest_rate, FRACTION, "Interest rate", Message("What rate do you pay now?")),
        ("new_rate", new_rate, FRACTION, "New interest rate", Message("What rate are you offered?")),
    ):
        if value is None:
            raise MissingInput("compare_refinancing", name, question)
        sheet.put(name, value, unit, label)
    saving = "principal * (interest_rate - new_rate) / 12"
    if (sheet.work("monthly_saving", saving, MONEY, "Monthly interest saved") or 0) <= 0:
        said = sheet.say("{new_rate} is no lower than {interest_rate}, so refinancing saves no interest.")
        return short("Loan", said, sheet, ("interest_rate", "new_rate"))
    lead = [
        sheet.say(
            "At {new_rate} in place of {interest_rate}, "
            "{principal} at first costs {monthly_saving} less a month in interest."
        )
    ]
    if closing_costs is None:
        lead.append(Message("It pays if you keep the loan until that has repaid the closing costs."))
    else:
        sheet.put("closing_costs", closing_costs, MONEY, "Closing costs")
        sheet.work("months", "whole_months(closing_costs / monthly_saving)", MONTHS, "Time to repay")
        lead.append(
            sheet.say(
                "That repays closing costs of {closing_costs} in about {months}, "
                "so it pays if you keep the loan longer."
            )
        )
    if years:
        sheet.put("years", years, YEARS, "Years of the loan")
        for name, at, label in (
            ("payment", "interest_rate", "Monthly payment"),
            ("new_payment", "new_rate", "New monthly payment"),
        ):
            sheet.work(name, f"loan_payment({at} / 12, years * 12, principal)", MONEY, label)
        lead.append(sheet.say("Over {years}, the payment falls from {payment} to {new_payment}."))
    return short("Loan", sentences(*lead), sheet, ("monthly_saving", "months", "payment", "new_payment"))
