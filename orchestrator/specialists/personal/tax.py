"""This year's US federal tax, and what would lower it."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from advisor_core.errors import BadInput
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONEY
from orchestrator.planning.household import Adult
from orchestrator.planning.inputs import MOST_MONEY, Currency, NumericArgument, argument, money, naming, years
from orchestrator.planning.positions import totals
from orchestrator.planning.rebalancing import Sale
from orchestrator.planning.tax import accounts, federal
from orchestrator.planning.tax.federal import TaxReturn, income_tax, tax_on_gains
from orchestrator.planning.tax.indexing import FASTEST_RISE, tax_law
from orchestrator.planning.tax.law import TaxLaw
from orchestrator.planning.wash_sales import dated_lots, washed_shares
from orchestrator.specialists.holdings import MOST_ROWS, VALUED, slug, value_ledger
from orchestrator.specialists.household_tax import Status, filing_status_of, law_for
from orchestrator.specialists.savings import this_years_return
from orchestrator.specialists.worksheet import SAVED, Plan, Worksheet, labelled


async def review_holdings(sheet: Worksheet, filed: TaxReturn, law: TaxLaw) -> None:
    """Only for the year under way: a sale cannot be made in another."""
    if law.year != sheet.day.year:
        return
    portfolio = await value_ledger(sheet.currency)
    sheet.gaps += portfolio.gaps
    taxable = [position for position in portfolio.positions if position.treatment == "taxable"]
    losers = [sale for p in taxable for lot in p.lots if ((sale := Sale(p, lot, lot.quantity)).gain or 0) < 0]
    washed = washed_shares(losers, dated_lots(portfolio), sheet.day)
    allowed = [(sale, (sale.gain or 0) * (1 - share)) for sale, share in zip(losers, washed, strict=True)]
    if losses := totals((sale.position.ticker, -gain) for sale, gain in allowed if gain):
        rows = [
            [
                ticker,
                sheet.put(
                    f"loss_{slug(ticker)}", loss, MONEY, labelled(ticker, "Loss to harvest"), VALUED, portfolio.as_of
                ),
            ]
            for ticker, loss in list(losses.items())[:MOST_ROWS]
        ]
        sheet.table("Losses in taxable accounts", ["Holding", "Loss"], rows)
        total = sum(losses.values())
        long_term = sum(gain for sale, gain in allowed if sale.lot.is_long_term(sheet.day))
        saving = -tax_on_gains(filed, law.income, -total - long_term, long_term)
        sheet.put("harvestable_loss", total, MONEY, "Loss to harvest", VALUED, portfolio.as_of)
        sheet.put("harvest_saving", saving, MONEY, "Tax saved by harvesting", law.income.source, law.income.as_of)
        sheet.note(
            "Harvesting a loss of {harvestable_loss} would save {harvest_saving} of tax this year, and any unused loss "
            "carries forward. Buying the same security within thirty days, in any account, makes it a wash sale."
        )
    if blocked := sorted({sale.position.ticker for sale, share in zip(losers, washed, strict=True) if share}):
        sheet.note("Selling {tickers} at a loss now would be a wash sale, after a recent purchase.", tickers=blocked)
    bonds = [p.ticker for p in taxable if p.security.asset_class == "bonds" and "muni" not in p.security.name.lower()]
    if bonds and "ira" in portfolio.treatments.values():
        sheet.note("Interest from {tickers} is taxed every year. Bonds are better held in your IRA.", tickers=bonds)


LOW_BRACKET = 0.12
"""At or below this, paying tax now in a Roth account is likely to beat paying it in retirement."""
_STEP = 1_000
"""The marginal rate is measured over this much more income, as the child credit falls in steps of it."""
_PLANNED = (
    *("retirement_income", "social_security", "interest", "qualified_dividends", "long_term_gains"),
    *("state_and_local_taxes", "mortgage_interest"),
)
_OTHER_INCOME = (
    "retirement_income",
    "interest",
    "qualified_dividends",
    "short_term_gains",
    "long_term_gains",
    "social_security",
)
_SO_FAR = "Yours, for the whole year as now planned."


@skill(
    examples=[
        "How can I lower my taxes?",
        "What is my tax bracket?",
        "Should I use a Roth or a traditional IRA?",
        "Roth or traditional?",
        "How much tax do I owe?",
        "Taxes?",
        "How much tax will I pay?",
        "How much federal income tax do I owe?",
        "How can I pay less tax?",
        "Cut my tax bill",
        "How can I save on taxes?",
        "What is my marginal or effective tax rate?",
        "Can I harvest losses?",
        "How much can I contribute to my IRA?",
        "What is the 401k contribution limit?",
        "Should I max out my 401k?",
        "Can I contribute to a Roth?",
        "What is the Roth limit?",
        "What is our tax if we are married filing jointly, or single?",
        "How much tax will I owe on long-term capital gains?",
        "What do I owe on 20,000 of short-term capital gains?",
        "How much tax would I save by putting 5,000 in my 401k?",
    ],
    headlines=["federal_tax", "bracket_rate", "effective_rate"],
)
async def optimize_tax_strategy(
    annual_income: Annotated[
        float | None, money("Yearly wages", "The household's, before tax and contributions.", saved="annual_income")
    ] = None,
    filing_status: Status = None,
    tax_year: Annotated[int | None, Field(description="Left out, it is this year.")] = None,
    age: Annotated[int | None, years("Age at the end of the year", saved="age", low=14)] = None,
    spouse_age: Annotated[int | None, years("Spouse's age", low=14)] = None,
    spouse_wages: Annotated[float | None, money("Spouse's part of the wages")] = None,
    children: Annotated[
        int | None, NumericArgument("Children under 17", COUNT, 0, 20, saved="credited_children")
    ] = None,
    retirement_income: Annotated[float | None, money("Taxable pensions and withdrawals")] = None,
    interest: Annotated[float | None, money("Interest and non-qualified dividends")] = None,
    qualified_dividends: Annotated[float | None, money("Qualified dividends")] = None,
    short_term_gains: Annotated[float | None, money("Short-term gains", "A loss is negative.", low=-MOST_MONEY)] = None,
    long_term_gains: Annotated[float | None, money("Long-term gains", "A loss is negative.", low=-MOST_MONEY)] = None,
    state_and_local_taxes: Annotated[float | None, money("State and local taxes paid")] = None,
    mortgage_interest: Annotated[float | None, money("Deductible mortgage interest")] = None,
    charity: Annotated[float | None, money("Cash gifts to charity")] = None,
    contribution_401k: Annotated[float | None, money("Pre-tax workplace plan contribution", _SO_FAR)] = None,
    contribution_ira: Annotated[float, money("Traditional IRA contribution", _SO_FAR)] = 0,
    contribution_hsa: Annotated[float, money("HSA contribution", _SO_FAR)] = 0,
    amount_to_save: Annotated[
        float | None, money("Further amount you could save", "Left out, it follows from your saved monthly saving.")
    ] = None,
    has_workplace_plan: Annotated[bool, Field(description="Whether you have a 401(k) or similar plan.")] = True,
    spouse_has_workplace_plan: Annotated[bool, Field(description="Whether your spouse has one.")] = False,
    hsa_coverage: Annotated[accounts.HsaCoverage, Field(description="Your high-deductible health plan.")] = "none",
    country: Annotated[str | None, Field(max_length=60, description="Where you pay tax. Only the US is known.")] = None,
    currency: Currency = None,
    spouse_contribution_401k: Annotated[float | None, money("Spouse's pre-tax workplace plan contribution")] = None,
    social_security: Annotated[float | None, money("Yearly Social Security")] = None,
) -> Plan:
    """Your US federal tax and brackets for 2025 or later, and what accounts and tax-loss harvesting would save."""
    sheet = await Worksheet.open(optimize_tax_strategy, locals())
    law = law_for(sheet, sheet.day.year if tax_year is None else tax_year, country)
    await _from_the_plan(sheet, law, filing_status)
    sheet.require("annual_income", "What is your yearly household income before tax?")
    sheet.details["Tax year"] = str(law.year)
    _from_the_household(sheet, filing_status, has_workplace_plan, law)
    filed = _filled_in(sheet, filing_status)
    if filed.wages:
        sheet.choose(
            "has_workplace_plan", "Workplace plan", Message("Yes" if has_workplace_plan else "No"), has_workplace_plan
        )
    limits = _limits(filed.age, hsa_coverage, has_workplace_plan, law)
    # An estimated limit may be below the real one, up to which the user is free to pay in.
    highest = _limits(filed.age, hsa_coverage, has_workplace_plan, tax_law(law.year, FASTEST_RISE))
    _check_contributions(sheet, limits, highest, law)
    spouses = sheet.value("spouse_contribution_401k") or 0
    coverage = (has_workplace_plan, spouse_has_workplace_plan or bool(spouses))
    filed = replace(filed, pretax_contributions=sheet.number("contribution_401k") + spouses + contribution_hsa)
    _report(sheet, _with_ira(filed, contribution_ira, coverage, law), law)
    if sheet.given("contribution_401k") or contribution_ira or contribution_hsa:
        after = income_tax(_with_ira(filed, contribution_ira, coverage, law), law.income).total
        saving = income_tax(replace(filed, pretax_contributions=spouses), law.income).total - after
        label = "Tax saved by your own contributions"
        sheet.put("contribution_saving", saving, MONEY, label, law.income.source, law.income.as_of)
    _use_accounts(sheet, filed, limits, coverage, law)
    await review_holdings(sheet, _with_ira(filed, contribution_ira, coverage, law), law)
    sheet.note("This is federal tax only. It leaves out state tax, refundable credits and self-employment income.")
    title = "Estimated US federal tax for {year}" if law.indexed_from else "US federal tax for {year}"
    return sheet.answer(Plan, Message(title, year=law.year))


async def _from_the_plan(sheet: Worksheet, law: TaxLaw, status: Status) -> None:
    """Pensions, benefits, withdrawals and investment income, as the household's plan has them this year."""
    finances = sheet.household.finances
    if not (finances and finances.age and finances.monthly_expenses) or finances.currency != sheet.currency:
        return
    if (
        sheet.given("annual_income") is not None
        or law.year != sheet.day.year
        or status not in (None, finances.tax_status)
    ):
        return
    filed, source = await this_years_return(sheet, finances), "Your household, year by year, at steady returns"
    if finances.is_retired:
        sheet.put("annual_income", filed.wages, MONEY, "Yearly wages", source)
    for name in _PLANNED:
        sheet.assume(name, round(float(np.sum(getattr(filed, name))), 2) or None, source)


def _from_the_household(sheet: Worksheet, status: Status, has_workplace_plan: bool, law: TaxLaw) -> None:
    """Each one's pay and saving go with the saved income, and so not with another that is tried."""
    finances, is_joint = sheet.household.finances, (status or sheet.saved("tax_status")) == "married_joint"
    if finances and finances.partner and is_joint:
        sheet.assume("spouse_age", finances.partner.age, SAVED)
    if finances and sheet.given("annual_income") is None:
        you, partner = finances.you, finances.partner
        if finances.is_retired:
            you = Adult()
        elif partner and is_joint:
            sheet.assume("spouse_wages", partner.annual_income, SAVED)
            sheet.assume("spouse_contribution_401k", _deferred(partner, law) or None, SAVED)
        elif partner:  # who files a return of their own
            sheet.put("annual_income", you.annual_income or 0, MONEY, "Yearly wages", SAVED)
        sheet.assume("contribution_401k", _deferred(you, law) * has_workplace_plan or None, SAVED)
    sheet.assume("contribution_401k", 0)
    sheet.assume("children", 0)
    most = accounts.workplace_limit(round(sheet.value("spouse_age") or 0), tax_law(law.year, FASTEST_RISE).accounts)
    if (sheet.value("spouse_contribution_401k") or 0) > min(most, sheet.value("spouse_wages") or 0):
        raise BadInput(naming("{spouse_contribution_401k} is more than the limit, or than {spouse_wages}."))


def _deferred(adult: Adult, law: TaxLaw) -> float:
    limit = accounts.workplace_limit(adult.age or 0, law.accounts)
    return min(adult.workplace_contribution or 0, limit, adult.annual_income or 0)


def _filled_in(sheet: Worksheet, status: Status) -> TaxReturn:
    deductions = ("state_and_local_taxes", "mortgage_interest", "charity")
    if "age" not in sheet:
        sheet.gaps.append("Your age is not known, so no catch-up contribution or senior's deduction is counted.")
    if (sheet.value("spouse_wages") or 0) > sheet.number("annual_income"):
        raise BadInput(
            naming("{spouse_wages} is more than {annual_income}, which is the wages of both of you together.")
        )
    return TaxReturn(
        status=filing_status_of(sheet, status),
        wages=sheet.number("annual_income"),
        children=sheet.whole("children"),
        age=round(sheet.value("age") or 0),
        spouse_age=round(sheet.value("spouse_age") or 0),
        **{name: sheet.value(name) or 0 for name in (*_OTHER_INCOME, *deductions)},
    )


def _own_wages(sheet: Worksheet) -> float:
    return sheet.number("annual_income") - (sheet.value("spouse_wages") or 0)


def _limits(age: int, hsa_coverage: accounts.HsaCoverage, has_workplace_plan: bool, law: TaxLaw) -> dict[str, float]:
    return {
        "hsa": accounts.hsa_limit(age, hsa_coverage, law.accounts),
        "401k": accounts.workplace_limit(age, law.accounts) * has_workplace_plan,
        "ira": accounts.ira_limit(age, law.accounts),
    }


def _check_contributions(sheet: Worksheet, limits: dict[str, float], highest: dict[str, float], law: TaxLaw) -> None:
    needs = {"hsa": "hsa_coverage", "401k": "has_workplace_plan"}
    above = "{name} is above the {year} limit of {limit} at your age."
    if law.indexed_from:
        above = "{name} is above the estimated {year} limit of {limit} at your age."
    for key, limit in limits.items():
        if sheet.number(name := f"contribution_{key}") > highest[key]:
            if not limit:
                raise BadInput(Message("{tool} needs {argument}.", tool=argument(name), argument=argument(needs[key])))
            raise BadInput(Message(above, name=argument(name), year=law.year, limit=f"${limit:,.0f}"))
    if sheet.number("contribution_401k") > _own_wages(sheet):
        raise BadInput(naming("{contribution_401k} is more than your wages."))


def _deductible_limit(filed: TaxReturn, coverage: tuple[bool, bool], law: TaxLaw) -> float:
    limit = accounts.ira_limit(filed.age, law.accounts)
    allowed = accounts.deductible_ira(limit, filed.adjusted_gross_income, filed.status, *coverage, law.accounts)
    return min(allowed, max(filed.wages - filed.pretax_contributions, 0))


def _with_ira(filed: TaxReturn, paid_in: float, coverage: tuple[bool, bool], law: TaxLaw) -> TaxReturn:
    deducted = min(paid_in, _deductible_limit(filed, coverage, law))
    return replace(filed, pretax_contributions=filed.pretax_contributions + deducted)


def _report(sheet: Worksheet, filed: TaxReturn, law: TaxLaw) -> None:
    rules, tax = law.income, income_tax(filed, law.income)
    tops, gains_tops = rules.bracket_tops[filed.status], rules.gains_tops[filed.status]
    lines = {
        "adjusted_gross_income": ("Adjusted gross income", filed.adjusted_gross_income),
        "deduction": ("Itemized deductions" if tax.itemizes else "Standard deduction", tax.deduction),
        "taxable_income": ("Taxable income", tax.taxable_income),
        "regular_tax": ("Tax on income and gains", tax.regular_tax),
        "minimum_tax": ("Alternative minimum tax", tax.minimum_tax or None),
        "child_credit": ("Child tax credit", tax.child_credit or None),
        "investment_tax": ("Net investment income tax", tax.investment_tax or None),
        "federal_tax": ("Federal income tax", tax.total),
        "payroll_tax": (
            "Social Security and Medicare tax",
            federal.payroll_tax([_own_wages(sheet), sheet.value("spouse_wages") or 0], filed.status, rules),
        ),
    }
    rows = [
        [Message(label), sheet.put(fact_id, amount, MONEY, label, rules.source, rules.as_of)]
        for fact_id, (label, amount) in lines.items()
        if amount is not None
    ]
    sheet.table("Your return", ["Line", "Amount"], rows)
    if filed.wages:
        kept = "annual_income - contribution_401k - contribution_hsa - federal_tax - payroll_tax"
        kept += " - spouse_contribution_401k" * ("spouse_contribution_401k" in sheet)
        if not any(sheet.value(name) for name in _OTHER_INCOME):  # whose tax would be taken from the pay
            sheet.work("take_home", kept, MONEY, "Yearly pay after federal taxes")
            sheet.work("monthly_take_home", "take_home / 12", MONEY, "Monthly pay after federal taxes")
    if filed.seniors and filed.status != "married_separate":
        sheet.note("The deduction includes what is allowed for seniors at your income.")
    raised = income_tax(replace(filed, wages=filed.wages + _STEP), rules).total
    rates = {
        "bracket_rate": ("Tax bracket", federal.bracket_rate(tax.ordinary_income, tops, federal.ORDINARY_RATES)),
        "marginal_rate": ("Marginal rate, with phase-outs", round((raised - tax.total) / _STEP, 4)),
        "gains_rate": ("Rate on long-term gains", round(federal.tax_on_gains(filed, rules, 0, _STEP) / _STEP, 4)),
    }
    for fact_id, (label, value) in rates.items():
        sheet.put(fact_id, value, FRACTION, label, rules.source, rules.as_of)
    if filed.adjusted_gross_income > 0:
        sheet.work("effective_rate", "federal_tax / adjusted_gross_income", FRACTION, "Effective tax rate")
    if filed.short_term_gains + filed.long_term_gains > 0:
        without = income_tax(replace(filed, short_term_gains=0, long_term_gains=0), rules).total
        sheet.put("gains_tax", tax.total - without, MONEY, "Federal tax that the gains add", rules.source, rules.as_of)
    unused = max(tax.deduction - filed.adjusted_gross_income, 0)
    if top := next((top for top in tops if top > tax.ordinary_income), None):
        room = top - tax.ordinary_income + unused
        sheet.put("bracket_room", room, MONEY, "Room left in your bracket", rules.source, rules.as_of)
    room = gains_tops[0] - tax.taxable_income + unused
    # A gain can also make more of a benefit taxable, and is then not free at all.
    if room > 0 and tax_on_gains(filed, rules, 0, room) < 1:
        sheet.put("tax_free_gains", room, MONEY, "Room for tax-free long-term gains", rules.source, rules.as_of)
        sheet.note("You have room to realise about {tax_free_gains} of long-term gains free of federal tax.")


def _use_accounts(
    sheet: Worksheet, filed: TaxReturn, limits: dict[str, float], coverage: tuple[bool, bool], law: TaxLaw
) -> None:
    """Fill the accounts in turn, each saving measured after those before it."""
    source, day = law.accounts.source, law.accounts.as_of
    paid = {key: sheet.number(f"contribution_{key}") for key in limits}
    if (monthly := sheet.saved("monthly_savings", is_money=True)) is not None:
        left = 12 * monthly - sum(paid.values()) - (sheet.value("spouse_contribution_401k") or 0)
        sheet.assume("amount_to_save", max(left, 0), "Your saving, less these contributions")
    budget = sheet.number("amount_to_save") if "amount_to_save" in sheet else filed.wages
    roth_income, rows = filed.adjusted_gross_income, []
    for key, name in (("hsa", "HSA"), ("401k", Message("Workplace plan")), ("ira", Message("Traditional IRA"))):
        if not limits[key]:
            continue
        before = income_tax(_with_ira(filed, paid["ira"], coverage, law), law.income).total
        most = _deductible_limit(filed, coverage, law) if key == "ira" else limits[key]
        more = max(min(min(most, _own_wages(sheet) if key == "401k" else most) - paid[key], budget), 0)
        budget, paid[key] = budget - more, paid[key] + more
        filed = replace(filed, pretax_contributions=filed.pretax_contributions + more * (key != "ira"))
        saving = before - income_tax(_with_ira(filed, paid["ira"], coverage, law), law.income).total
        label = Message("{account} contribution limit", account=name)
        rows.append(
            [
                name,
                sheet.put(f"limit_{key}", limits[key], MONEY, label, source, day),
                sheet.put(f"add_{key}", more, MONEY, labelled(name, "Further deductible contribution"), source, day),
                sheet.put(
                    f"saving_{key}", saving, MONEY, labelled(name, "Tax saved"), law.income.source, law.income.as_of
                ),
            ]
        )
    if filed.wages:  # only pay may go into these
        sheet.table("Accounts, for one person", ["Account", "Limit", "Add, deductible", "Tax saved this year"], rows)
    sheet.work("total_tax_saving", " + ".join(row[-1] for row in rows), MONEY, "Tax saved by these contributions")
    if limits["hsa"] and filed.age >= accounts.MEDICARE_AGE:
        sheet.note("You cannot pay into an HSA once you are on Medicare.")
    _roth(sheet, filed, roth_income, law)


def _roth(sheet: Worksheet, filed: TaxReturn, income: float, law: TaxLaw) -> None:
    limit = min(accounts.ira_limit(filed.age, law.accounts), filed.wages)
    allowed = accounts.phased_out(limit, income, law.accounts.roth_phase_out[filed.status])
    sheet.put("limit_roth", allowed, MONEY, "Roth IRA limit at your income", law.accounts.source, law.accounts.as_of)
    if allowed < limit:
        sheet.note(
            "Your income limits direct Roth IRA contributions. A backdoor Roth is open to you, "
            "but is partly taxed if you hold pre-tax IRA money."
        )
    elif limit:
        sheet.note("You may put up to {limit_roth} in a Roth IRA, less what goes into a traditional one.")
    if sheet.number("marginal_rate") <= LOW_BRACKET:
        said = "At your low marginal rate, Roth contributions or a conversion are likely to beat a deduction."
    else:
        said = "Pre-tax contributions defer tax, and win if your rate in retirement is below {marginal_rate}."
    sheet.find("roth_or_traditional", said)
