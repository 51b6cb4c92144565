"""Repay debt, or invest?"""

from typing import Annotated

import numpy as np
from pydantic import Field

from advisor_core.errors import BadInput
from advisor_core.facts import GIVEN
from advisor_core.messages import Message, sentences
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, MONTHS
from orchestrator.planning.debt import USUAL_TAX_RATE, after_tax_rate, is_worth_prepaying, minimum_payment, repay
from orchestrator.planning.household import LEAST_EMERGENCY_MONTHS, Debt
from orchestrator.planning.inputs import Currency, money, naming, rate, years
from orchestrator.planning.market_history import market_history
from orchestrator.specialists import projection
from orchestrator.specialists.worksheet import DEFAULT, SAVED, MissingInput, Plan, Worksheet, labelled

CARD_RATE = 0.22
"""A round figure for a US card, not a quote."""
_SCHEDULE = "Month-by-month schedule of payments"


@skill(
    examples=[
        "Should I pay off my debt or invest?",
        "Pay down my credit card or the student loan first?",
        "I have $10,000 and a card debt. What should I do?",
        "Should I pay off my mortgage early?",
        "Should I pay off my loan early?",
        "Should I pay off my card?",
        "Should I pay off my debt?",
        "How do I get out of debt?",
        "Which debt should I pay first?",
        "Is it better to pay down my loans or put extra money in the market?",
        "What should I do about my debts?",
        "Invest or repay?",
        "Avalanche or snowball?",
        "Should I use my bonus or savings to pay off my debt?",
        "Should a bonus go toward my loans or into stocks?",
        "I owe 5,000 on a card with 20% interest, or APR",
    ],
    headlines=["to_debt", "to_invest", "interest_saved", "repay_advantage"],
)
async def analyze_debt_vs_invest(
    debt_balance: Annotated[float | None, money("Debt balance", "For a single debt.")] = None,
    debt_rate: Annotated[float | None, rate("Debt's interest rate (APR)", high=0.99)] = None,
    minimum_payment: Annotated[float | None, money("Debt's required monthly payment")] = None,
    debts: Annotated[
        list[Debt] | None, Field(max_length=30, description="Several debts. Left out, they are the saved ones.")
    ] = None,
    extra_monthly: Annotated[float | None, money("Spare money each month", saved="free_savings")] = None,
    horizon_years: Annotated[int, years("Years to compare over", low=1, high=50)] = 10,
    marginal_tax_rate: Annotated[
        float, rate("Marginal tax rate", "For deductible interest.", high=0.6)
    ] = USUAL_TAX_RATE,
    investment_tax_rate: Annotated[float, rate("Tax on investment returns", "0 in an IRA or 401(k).", high=0.6)] = 0,
    stock_share: projection.StockShare = None,
    expected_return: projection.ExpectedReturn = None,
    inflation: projection.Inflation = None,
    fees: projection.Fees = None,
    currency: Currency = None,
    lump_sum: Annotated[float | None, money("Spare money now", "A sum to repay with, or to invest.")] = None,
    on_a_card: Annotated[bool, Field(description="Whether a debt with no rate has a credit card's usual one.")] = False,
) -> Plan:
    """Compare putting spare money toward debts with investing it, at the same monthly cost, and rank the debts."""
    sheet = await Worksheet.open(analyze_debt_vs_invest, locals())
    if debt_balance is not None or debt_rate is not None:
        if debts:
            raise BadInput(naming("Give either debts, or {debt_balance} and {debt_rate}, not both."))
        sheet.require("debt_balance")
        sheet.assume("debt_rate", CARD_RATE if on_a_card else None)
        sheet.require("debt_rate")
        debts = [Debt(balance=debt_balance or 0, rate=sheet.number("debt_rate"), minimum_payment=minimum_payment)]
    source, listed = (SAVED, sheet.saved("debts", is_money=True)) if debts is None else (GIVEN, debts)
    if listed is None:
        rule = "Debt that costs more than investments earn, as a card's nearly always does, comes first."
        raise MissingInput(sheet.tool.name, "debt_balance", sentences(rule, "How much do you owe?"))
    if not (owed := [debt for debt in listed if debt.balance]):
        sheet.conclude("Invest")
        sheet.note("You have no debt to repay.")
        return sheet.answer(Plan, "Debt or invest")
    sheet.assume("extra_monthly", None if lump_sum is None else 0)
    order = "Pay the minimum on each, and put the rest toward the one with the highest rate." if owed[1:] else ""
    sheet.require("extra_monthly", sentences(order, "How much can you spare each month?"))
    projection.assume_returns(sheet)
    sheet.work("after_tax_return", "expected_return * (1 - investment_tax_rate)", FRACTION, "Expected return after tax")
    owed.sort(key=lambda debt: -after_tax_rate(debt, marginal_tax_rate))
    worth_prepaying = _rank(sheet, owed, source)
    if len(owed) > 1:
        said = "Pay the minimum on each, and put the rest toward the dearest first: {debt_1_balance} at {debt_1_rate}."
        sheet.find("first_to_repay", said)
    _compare(sheet, owed, worth_prepaying)
    if lump_sum:
        dear = " + ".join(f"debt_{index + 1}_balance" for index in worth_prepaying) or "0 * lump_sum"
        sheet.work("to_debt", f"min(lump_sum, {dear})", MONEY, "To repay now")
        sheet.work("to_invest", "lump_sum - to_debt", MONEY, "To keep or invest")
    if len(worth_prepaying) == len(owed):
        sheet.conclude("Repay debt first")
    else:
        sheet.conclude("Repay the dearest debts, then invest" if worth_prepaying else "Invest")
    sheet.note("Repaying a debt is a sure return, and an investment's is not. Take any employer match before either.")
    if len(worth_prepaying) == len(owed) and (sheet.value("repay_advantage") or 0) < 0:
        sheet.note("It is a close call. Investing is expected to leave a little more, but too little for its risk.")
    if (months := sheet.saved("emergency_months")) is not None and months < LEAST_EMERGENCY_MONTHS:
        sheet.note("Your emergency fund is thin. Keep some cash back, since a prepayment cannot be withdrawn.")
    elif months is None and lump_sum:
        sheet.note("Keep some cash back for emergencies, since a prepayment cannot be withdrawn.")
    return sheet.answer(Plan, "Debt or invest")


def _rank(sheet: Worksheet, debts: list[Debt], source: str) -> list[int]:
    """Table the debts, dearest first, and return the indexes of those to repay early."""
    horizon, history = sheet.whole("horizon_years"), market_history()
    real = np.exp(np.log(projection.historical(sheet, horizon).growth).mean(axis=0))
    earned = (real * (1 + sheet.number("inflation")) - 1) * (1 - sheet.number("investment_tax_rate"))
    rows, chosen = [], []
    rated = DEFAULT if "debt_rate" in sheet and sheet.given("debt_rate") is None else source
    for index, debt in enumerate(debts):
        key, cost = f"debt_{index + 1}", after_tax_rate(debt, sheet.number("marginal_tax_rate"))
        if prepay := is_worth_prepaying(cost, sheet.number("after_tax_return")):
            chosen.append(index)
        if debt.minimum_payment is None:
            sheet.note(
                "With no required payment given, {name} is taken to need a card's usual minimum.", name=debt.name
            )
        paid, odds = DEFAULT if debt.minimum_payment is None else source, float((earned > cost).mean())
        label = labelled(debt.name, "Historical odds that investing wins")
        rows.append(
            [
                debt.name,
                sheet.put(f"{key}_balance", debt.balance, MONEY, labelled(debt.name, "Balance"), source),
                sheet.put(f"{key}_rate", debt.rate, FRACTION, labelled(debt.name, "Interest rate"), rated),
                sheet.put(f"{key}_payment", minimum_payment(debt), MONEY, labelled(debt.name, "Monthly payment"), paid),
                sheet.put(
                    f"{key}_cost",
                    cost,
                    FRACTION,
                    labelled(debt.name, "Return from repaying"),
                    "APR after tax, compounded",
                ),
                sheet.put(f"{key}_odds", odds, FRACTION, label, history.source, history.as_of),
                Message("Repay early" if prepay else "Pay the minimum"),
            ]
        )
    columns = ["Debt", "Balance", "APR", "Payment", "Return from repaying", "Odds that investing wins", "Advice"]
    sheet.table("Debts, in the order to repay them", columns, rows)
    return chosen


def _compare(sheet: Worksheet, debts: list[Debt], worth_prepaying: list[int]) -> None:
    everything = list(range(len(debts)))
    strategies = {"invest": ("Investing first", []), "repay": ("Repaying first", everything)}
    if (smallest_first := sorted(everything, key=lambda index: debts[index].balance)) != everything:
        strategies["snowball"] = ("Repaying the smallest first", smallest_first)
    if worth_prepaying not in ([], everything):
        strategies["mixed"] = ("Repaying only the dearest", worth_prepaying)
    extra, growth, tax = map(sheet.number, ("extra_monthly", "after_tax_return", "marginal_tax_rate"))
    rows = []
    for key, (words, order) in strategies.items():
        name = Message(words)
        outcome = repay(
            debts, extra, order, growth, 12 * sheet.whole("horizon_years"), tax, sheet.value("lump_sum") or 0
        )
        rows.append(
            [
                name,
                sheet.put(f"{key}_months", outcome.months, MONTHS, labelled(name, "Months until debt-free"), _SCHEDULE),
                sheet.put(f"{key}_interest", outcome.interest, MONEY, labelled(name, "Interest paid"), _SCHEDULE),
                sheet.put(
                    f"{key}_net_worth", outcome.net_worth, MONEY, labelled(name, "Net worth at the end"), _SCHEDULE
                ),
            ]
        )
        if outcome.months is None:
            sheet.gap("{name} never clears the debt, because the payments do not outrun the interest.", name=name)
    sheet.table("At the same monthly cost", ["Strategy", "Debt-free in", "Interest", "Investments less debts"], rows)
    sheet.work("interest_saved", "invest_interest - repay_interest", MONEY, "Interest saved by repaying first")
    sheet.work("repay_advantage", "repay_net_worth - invest_net_worth", MONEY, "Advantage of repaying first")
