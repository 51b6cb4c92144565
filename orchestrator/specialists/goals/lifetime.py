"""The saved household as the engine takes it. Every tool that projects it comes through here, so they agree."""

from typing import Annotated, Any

from pydantic import Field

from advisor_core.messages import Amount, Message, composite
from advisor_core.units import MONEY
from orchestrator.planning.household import FinancialProfile
from orchestrator.planning.inputs import money, naming, years
from orchestrator.planning.lifetime import markets
from orchestrator.planning.lifetime.engine import LEAST_SPENDING, left_over, most_saving, unlisted
from orchestrator.planning.lifetime.situation import Situation
from orchestrator.planning.plausibility import queries
from orchestrator.specialists import projection
from orchestrator.specialists.holdings import Invested, assume_invested, invested_by
from orchestrator.specialists.household_tax import FLAT_TAX, pays_us_tax
from orchestrator.specialists.savings import savings_of
from orchestrator.specialists.worksheet import DEFAULT, Worksheet, worded

PATHS = 2000
"""Each one has its own tax in every year. The odds are then good to about a point."""
INCOME_REPLACED = 0.8
"""The usual rule for spending in retirement, when only income is known."""
ASK_SAVINGS = "How much do you have saved or invested so far?"
ASK_SAVING = "How much do you save each month?"
NOTICEABLE_SAVING = 50
"""A month. A smaller difference from the stated saving is not worth a sentence."""

RetirementAge = Annotated[int | None, years("Retirement age", saved="retirement_age", low=14)]
MonthlySaving = Annotated[
    float | None, money("Monthly contribution", "With any employer match. Left out, it is your household's.")
]
Spending = Annotated[
    float | None,
    money("Yearly spending in retirement", "In today's money, without debt payments.", saved="retirement_spending"),
]
Changes = Annotated[
    dict[str, Any] | None,
    Field(description="Arguments of build_financial_profile, to try on the household. Nothing is saved."),
]


def household_of(sheet: Worksheet) -> FinancialProfile | None:
    """The household, if there is one to project: with an age, and in the sheet's currency."""
    finances = sheet.household.finances
    return finances if finances and finances.age and finances.currency == sheet.currency else None


async def situation_of(sheet: Worksheet, finances: FinancialProfile) -> Situation:
    """The household with what the sheet of `plan_retirement` was given. Its other arguments are settled there."""
    invested = await invested_by(finances, sheet.currency)
    await assume_invested(sheet, "current_savings", invested)
    if finances.cash_savings is None:
        sheet.suppose_none("current_savings", ASK_SAVINGS)
    projection.assume_returns(sheet)
    sheet.assume("paths", PATHS)
    if not (american := pays_us_tax(sheet)):
        sheet.assume("tax_rate", finances.flat_tax_rate, sheet.origin)
        sheet.assume("tax_rate", FLAT_TAX)
    savings, growth = await savings_of(sheet, finances, invested), sheet.given("contribution_growth")
    situation = Situation(
        finances,
        savings if sheet.given("current_savings") is None else savings.scaled_to(sheet.number("current_savings")),
        sheet.day.year,
        stock_share=sheet.number("stock_share"),
        real_return=sheet.number("real_return"),
        inflation=sheet.number("inflation"),
        fees=sheet.number("fees"),
        american=american,
        flat_tax=sheet.value("tax_rate"),
        saving_growth=0 if growth is None else (1 + growth) / (1 + sheet.number("inflation")) - 1,
        tried_benefit=sheet.given("annual_social_security"),
    )
    if (tried := sheet.given("monthly_contribution")) is not None:
        situation = situation.saving(tried)
    situation = _with_spending(sheet, _with_people(sheet, situation))
    _record_saving(sheet, situation)
    _qualify(sheet, situation, invested)
    return situation


def markets_of(sheet: Worksheet, situation: Situation) -> markets.Markets:
    """The simulated paths that its odds are measured on."""
    return markets.simulated(situation, sheet.whole("paths"), sheet.whole("seed"))


def what_it_takes(situation: Situation, saving: float | None) -> list[Message]:
    """A sentence on the spending that a monthly saving implies, if it is more than income leaves."""
    spending, currency = situation.finances.monthly_expenses, situation.finances.currency
    if saving is None or spending is None or (cut := -unlisted(situation.saving(saving)) / 12) <= NOTICEABLE_SAVING:
        return []
    amounts = {"saving": saving, "after": round(spending - cut), "before": spending}
    said = "Saving {saving} a month means spending {after} a month until you retire, in place of {before}."
    return [Message(said, **{name: Amount(amount, currency) for name, amount in amounts.items()})]


def is_livable(sheet: Worksheet, spending: float | None) -> bool:
    """Whether a cut to this much is advice that someone could take."""
    return (spending or 0) >= LEAST_SPENDING * sheet.number("annual_spending") > 0


def _with_people(sheet: Worksheet, situation: Situation) -> Situation:
    fields = {"current_age": "age", "social_security_age": "claim_age", "life_expectancy": "life_expectancy"}
    you = {field: sheet.whole(name) for name, field in fields.items() if sheet.given(name) is not None}
    changes: dict[str, Any] = {"you": you}
    if "life_expectancy" in you and situation.finances.partner:
        changes["partner"] = {"life_expectancy": you["life_expectancy"]}
    if (pension := sheet.given("annual_pension")) is not None:
        changes["incomes"] = [{"name": "Pension", "annual_amount": pension, "indexed": True}]
    situation = situation.having(changes)
    if sheet.given("retirement_age") is not None:
        situation = situation.retiring_at(sheet.whole("retirement_age"))
    first, saved = situation.lives[0], situation.finances.you
    sheet.assume("retirement_age", first.retirement_age)
    sheet.assume("life_expectancy", first.final_age, sheet.origin if saved.life_expectancy else DEFAULT)
    if saved.claim_age not in (None, first.claim_age):
        sheet.note("Social Security is counted from {age}, as the law and your pay allow.", age=first.claim_age)
    sheet.assume("social_security_age", first.claim_age, sheet.origin if saved.claim_age else DEFAULT)
    return situation


def _with_spending(sheet: Worksheet, situation: Situation) -> Situation:
    finances = situation.finances
    if finances.monthly_expenses is not None:
        source = "Your saved spending, less debt payments" if situation.required_payments else sheet.origin
        sheet.assume("annual_spending", situation.living_costs, source)
    elif finances.monthly_savings is None:  # with no spending known, nothing says what is left over
        sheet.assume("monthly_contribution", 0)
        situation = situation.saving(0)
    require_spending(sheet)
    return situation.having({"retirement_spending": sheet.number("annual_spending")})


def require_spending(sheet: Worksheet) -> None:
    """Settle `annual_spending` from income, or else ask for it."""
    if income := sheet.saved("annual_income", is_money=True):
        sheet.assume("annual_spending", INCOME_REPLACED * income, "Four fifths of your saved income")
    sheet.require("annual_spending")


def _record_saving(sheet: Worksheet, situation: Situation) -> None:
    """What is said here as a gap reaches every tool that projects the household."""
    finances, left, source = situation.finances, left_over(situation) / 12, "Your income, less tax and spending"
    if not situation.working_years:
        sheet.assume("monthly_contribution", 0, sheet.origin if finances.monthly_savings == 0 else DEFAULT)
        return
    if (stated := finances.monthly_savings) is None:
        sheet.assume("monthly_contribution", max(left, 0), source)
        return
    sheet.assume("monthly_contribution", stated, sheet.origin)
    if stated > (most := most_saving(situation) / 12):
        said = "Your income cannot cover saving {saving} a month, even on far less spending. Only {most} is counted."
        most = round(most)
        sheet.gap(said, saving=Amount(stated, sheet.currency), most=Amount(most, sheet.currency))
    sheet.gaps += what_it_takes(situation, min(stated, most))
    if finances.retirement_contributions / 12 > stated + 1:
        sheet.gaps.append("That saving is less than goes into your retirement accounts, so less is paid into them.")
    if finances.monthly_expenses is not None and abs(left - stated) > NOTICEABLE_SAVING:
        with sheet.aside():
            sheet.put("left_over", left, MONEY, "Left each month", source)
        if left > stated:
            sheet.note("After tax and spending, your income leaves {left_over} a month. What you do not save is spent.")
        elif left < 0:
            sheet.note(
                "After tax and spending, your income leaves {left_over} a month. Your savings pay the difference."
            )


def _qualify(sheet: Worksheet, situation: Situation, invested: Invested) -> None:
    finances = situation.finances
    sheet.notes += queries(sheet.household.finances or finances)
    if situation.flat_tax is not None:
        sheet.note("Tax is a flat {tax_rate} of all taxable income, and no country's own rules are applied.")
    else:
        sheet.choose("filing_status", "Filing status", worded(finances.tax_status), not finances.filing_status)
        if finances.state_tax_rate is None:
            sheet.gaps.append(naming("No state tax is counted. Save your {state_tax_rate}."))
    if invested.unlisted:
        said = "{amount} of your investments is in no listed account, so it is taken to be taxable, with no gain."
        sheet.gap(said, amount=Amount(invested.unlisted, sheet.currency))
    if 0 < len(invested.imported) < len(invested.accounts):
        sheet.note("Imported accounts are added to those that you listed, unless one has the same name.")
    if finances.partner and finances.partner.age is None:
        sheet.gaps.append("Your partner's age is not known, so it is taken to be yours.")
    if finances.annual_income is None and situation.working_years:
        sheet.gaps.append("Your pay is not known, so neither its tax nor the Social Security that it earns is counted.")
    for name, life in zip(owner_names(situation), situation.lives, strict=True):
        if life.pay and not life.works(0) and life.adult.retirement_age is None:
            sheet.gaps.append(composite(name, naming("No pay is counted until a later {retirement_age} is saved.")))
    if names := finances.debts_with_no_payment:
        sheet.gap("The payment on {names} is not known, so a usual one is assumed.", names=names)
    if not any(situation.benefit(index, situation.length - 1) for index in range(len(situation.lives))):
        said = "No Social Security or state pension is counted. Give {annual_social_security} from your statement."
        sheet.notes += [naming(said)] if situation.tried_benefit is None else []


def owner_names(situation: Situation) -> list[Message]:
    """What each adult is called."""
    return [Message("You"), Message("Your partner")][: len(situation.lives)]
