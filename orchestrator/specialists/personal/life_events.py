"""What a change in life does to a person's money."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from advisor_core.errors import NoData
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import MONEY, MONTHS
from orchestrator.planning.changes import changed
from orchestrator.planning.household import EMERGENCY_MONTHS, FinancialProfile
from orchestrator.planning.inputs import MOST_MONEY, Currency, NumericArgument, argument, money, naming, rate
from orchestrator.planning.lifetime.engine import take_home
from orchestrator.planning.lifetime.situation import Savings, Situation
from orchestrator.planning.tax.federal import TaxReturn, income_tax
from orchestrator.specialists.household_tax import FLAT_TAX, Status, law_for, pays_us_tax, wage_earner
from orchestrator.specialists.worksheet import SAVED, Plan, Worksheet, lowered, worded

Event = Literal[
    "marriage", "new_child", "job_loss", "job_change", "sabbatical", "inheritance", "divorce", "relocation", "other"
]

_STEPS: dict[Event, tuple[str, ...]] = {
    "marriage": (
        "Update beneficiaries, wills and tax withholding.",
        "Compare both employers' health plans while enrolment is open.",
    ),
    "new_child": (
        "Add the child to your health plan promptly, as the window is short.",
        "Buy term life and disability insurance, and name a guardian in your will.",
    ),
    "job_loss": (
        "Claim unemployment benefit at once, and compare continued health cover with a marketplace plan.",
        "Leave retirement accounts for last, as early withdrawals are taxed and may carry a penalty.",
    ),
    "job_change": (
        "Check what unvested match, stock or bonus you would give up.",
        "Move the old workplace plan by direct rollover, and cover any gap in health insurance.",
    ),
    "sabbatical": ("Arrange health cover first.", "A year of low income is a cheap time for a Roth conversion."),
    "inheritance": (
        "Keep the money in an insured account until you have a plan for it.",
        "Inherited investments usually get a new cost basis, while an inherited IRA has a deadline for withdrawals.",
    ),
    "divorce": (
        "Compare assets by their value after tax, and split workplace plans by court order.",
        "Close joint credit, and update beneficiaries, wills and tax withholding.",
    ),
    "relocation": ("Compare state tax, housing and insurance in both places.", "Rent before you buy in a new place."),
    "other": (),
}
_PAY_STOPS = ("job_loss", "sabbatical")
_COSTS = ("one_time_cost", "monthly_cost_change", "monthly_income_change", "windfall")


@skill(
    examples=[
        "Plan for a change in my life",
        "We're having a baby, what should we plan for?",
        "What if I lose my job?",
        "I inherited $50,000",
        "I am getting married: what changes financially?",
        "I am getting married",
        "Can we afford a baby?",
        "We are having a baby",
        "We are having a child",
        "I am getting a divorce",
        "Can I afford a sabbatical?",
        "How long will my money last if I lose my job?",
        "What happens if I lose my job?",
        "I lost my job: how long can I get by?",
        "How should we prepare for a baby?",
    ],
    headlines=["monthly_surplus_after", "cash_after", "shortfall"],
)
async def plan_life_event(
    event: Annotated[Event, Field(description="What is happening.")],
    one_time_cost: Annotated[float, money("One-time cost")] = 0,
    monthly_cost_change: Annotated[float, money("Change in monthly spending", low=-MOST_MONEY)] = 0,
    monthly_income_change: Annotated[
        float | None,
        money("Change in monthly take-home pay", "Left out, a job loss or a sabbatical stops yours.", low=-MOST_MONEY),
    ] = None,
    windfall: Annotated[float, money("Money received", "An inheritance or severance, after tax.")] = 0,
    months_until: Annotated[int, NumericArgument("Months until it happens", MONTHS, 0, 600)] = 0,
    duration_months: Annotated[
        int | None, NumericArgument("Months that the change lasts", MONTHS, 1, 600, "Left out, it is for good.")
    ] = None,
    monthly_expenses: Annotated[float | None, money("Monthly spending", saved="monthly_expenses")] = None,
    monthly_savings: Annotated[float | None, money("Monthly saving", saved="monthly_savings")] = None,
    cash_savings: Annotated[float | None, money("Cash savings", saved="cash_savings")] = None,
    emergency_months: Annotated[
        float, NumericArgument("Months of spending to keep in cash", MONTHS, 0, 60)
    ] = EMERGENCY_MONTHS,
    savings_return: Annotated[float, rate("Yearly return on cash", low=-0.2, high=0.3)] = 0,
    annual_income: Annotated[float | None, money("Yearly wages before tax", saved="annual_income")] = None,
    partner_income: Annotated[
        float | None, money("Partner's yearly wages", "For a marriage, or a loss of pay.")
    ] = None,
    filing_status: Status = None,
    currency: Currency = None,
) -> Plan:
    """What marriage, a child, a job loss, an inheritance or another event does to your budget, cash and tax."""
    sheet = await Worksheet.open(plan_life_event, locals())
    sheet.require("monthly_expenses")
    sheet.assume("monthly_savings", 0)
    sheet.suppose_none("cash_savings", "How much do you have in cash savings?")
    if event in _PAY_STOPS:
        _stop_pay(sheet, filing_status)
    sheet.assume("monthly_income_change", 0)
    if not any(map(sheet.number, _COSTS)):
        gap = "No amounts were given for the event, and none is guessed. Give any of {names}."
        sheet.gap(gap, names=[*map(argument, _COSTS)])
    _cash_flow(sheet)
    if windfall and sheet.number("monthly_surplus_after") >= 0:
        _place_windfall(sheet)
    if event in ("marriage", "new_child"):
        try:
            _tax_effect(sheet, event, filing_status)
        except NoData as unknown:
            sheet.gaps.append(unknown.message)
    sheet.notes += _STEPS[event]
    return sheet.answer(Plan, Message("Life event: {event}", event=Message(event.replace("_", " "))))


def _stop_pay(sheet: Worksheet, status: Status) -> None:
    """Only the user's own pay stops. Like the rest of the budget, what continues is after tax."""
    if "monthly_income_change" in sheet:
        return
    finances = sheet.household.finances
    if not finances or finances.currency != sheet.currency:
        finances = FinancialProfile(saved_on=sheet.day, currency=sheet.currency)
    changes: dict[str, Any] = {"you": {"annual_income": 0}, "monthly_expenses": 0, "retirement_spending": 0}
    if "partner_income" in sheet:
        changes["partner"] = {"annual_income": sheet.number("partner_income")}
    after = changed(finances, changes | {"filing_status": status or finances.filing_status})
    if after.partner and after.partner.annual_income is None:
        sheet.gaps.append(naming("Your partner's pay is not known, so none is counted. Give {partner_income}."))
    american = pays_us_tax(sheet)
    flat_tax = None if american else FLAT_TAX if after.flat_tax_rate is None else after.flat_tax_rate
    situation = Situation(after, Savings(), sheet.day.year, 0, 0, 0, 0, american, flat_tax)
    has_other_income = after.annual_income or after.incomes or any(a.social_security_paid for a in after.adults)
    if not has_other_income or (kept := take_home(situation) / 12) < 1:
        sheet.assume_from("monthly_income_change", "-(monthly_expenses + monthly_savings)")
        return
    source = "Your household's income without your pay, less its tax"
    sheet.put("continuing_income", kept, MONEY, "Monthly income that continues, after tax", source)
    sheet.assume_from("monthly_income_change", "min(continuing_income - (monthly_expenses + monthly_savings), 0)")
    sheet.note("Only your own pay stops. A partner's pay and other income still bring in {continuing_income} a month.")


def _cash_flow(sheet: Worksheet) -> None:
    sheet.work(
        "monthly_expenses_after", "max(monthly_expenses + monthly_cost_change, 0)", MONEY, "Monthly spending after"
    )
    formula = "monthly_savings + monthly_income_change + monthly_expenses - monthly_expenses_after"
    surplus = sheet.work("monthly_surplus_after", formula, MONEY, "Monthly surplus after") or 0
    grown = "future_value(monthly_rate(savings_return), months_until, monthly_savings, cash_savings)"
    sheet.work("cash_after", f"{grown} + windfall - one_time_cost", MONEY, "Cash just after the event")
    sheet.work("emergency_fund", "emergency_months * monthly_expenses_after", MONEY, "Emergency fund needed after")
    bridge = " + duration_months * max(-monthly_surplus_after, 0)" if "duration_months" in sheet else ""
    formula = f"max(one_time_cost + emergency_fund{bridge} - windfall, 0)"
    sheet.work("cash_needed", formula, MONEY, "Cash needed by the event")
    short = sheet.work("shortfall", f"max(cash_needed - {grown}, 0)", MONEY, "Shortfall at your present saving")
    formula = "saving_needed(monthly_rate(savings_return), months_until, cash_savings, cash_needed)"
    sheet.work("required_monthly_saving", formula, MONEY, "Monthly saving needed until the event")
    if surplus < 0:
        sheet.work(
            "runway_months", "max(cash_after, 0) / -monthly_surplus_after", MONTHS, "Months that your cash lasts"
        )
        sheet.note("You would spend more than you earn, and your cash would last {runway_months}.")
    if short:
        sheet.note("There is a shortfall of {shortfall} in paying for it while keeping a full emergency fund.")
    if surplus < 0 and "duration_months" not in sheet:
        sheet.conclude("Not sustainable for long", "warn")
    else:
        sheet.conclude("Needs more saving" if short else "Affordable", "warn" if short else "good")


def _place_windfall(sheet: Worksheet) -> None:
    debts = sheet.saved("debts", is_money=True) or ()
    with sheet.aside():
        costly = sum(debt.balance for debt in debts if debt.is_costly)
        sheet.put("costly_debt", costly, MONEY, "Costly debt", SAVED)
        sheet.work("free_windfall", "clamp(cash_after, 0, windfall)", MONEY, "Money received, after the event's cost")
    uses = {
        "to_emergency_fund": (
            "Emergency fund",
            "clamp(emergency_fund - (cash_after - free_windfall), 0, free_windfall)",
        ),
        "to_debt": ("Costly debt", "min(costly_debt, free_windfall - to_emergency_fund)"),
        "to_invest": ("Investing", "free_windfall - to_emergency_fund - to_debt"),
    }
    for fact_id, (name, formula) in uses.items():
        sheet.work(fact_id, formula, MONEY, Message("Money received that goes to: {use}", use=lowered(name)))
    rows = [[Message(name), fact_id] for fact_id, (name, _) in uses.items()]
    parts = [Message("{name} ({ticker})", name=lowered(name), ticker=sheet[each]) for each, (name, _) in uses.items()]
    sheet.find("windfall", "The money goes to: {parts}.", parts=parts)
    sheet.table("Where the money goes, in order", ["Use", "Amount"], rows)


def _tax_effect(sheet: Worksheet, event: Event, status: Status) -> None:
    needed = ("annual_income", "partner_income") if event == "marriage" else ("annual_income",)
    if not sheet.has(*needed):
        first, *others = map(argument, needed)
        names = Message("{one} and {other}", one=first, other=others) if others else first
        raise NoData(Message("The effect on tax needs {names}.", names=names))
    law, own = law_for(sheet, sheet.day.year).income, wage_earner(sheet, status)
    if event == "marriage":
        partner = TaxReturn(wages=sheet.number("partner_income"))
        before = [own if own.status == "head_of_household" else replace(own, status="single"), partner]
        after = replace(own, status="married_joint", wages=own.wages + partner.wages)
    else:
        before = [own]
        status_after = "head_of_household" if own.status == "single" else own.status
        after = replace(own, status=status_after, children=own.children + 1)
    owed = sum(income_tax(filed, law).total for filed in before)
    sheet.put("tax_before", owed, MONEY, "Yearly federal tax before", law.source, law.as_of)
    sheet.put("tax_after", income_tax(after, law).total, MONEY, "Yearly federal tax after", law.source, law.as_of)
    sheet.work("tax_saving", "tax_before - tax_after", MONEY, "Yearly federal tax saved")
    sheet.details["Filing status after"] = worded(after.status)
