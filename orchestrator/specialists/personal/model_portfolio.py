"""A portfolio of index funds to suit the investor."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from advisor_core.messages import Message, Wording
from advisor_core.sheet import BLANK
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY
from orchestrator.analysts import quotes
from orchestrator.planning import allocation, risk_scoring
from orchestrator.planning.household import LEAST_EMERGENCY_MONTHS, USUAL_RETIREMENT_AGE, RiskLevel, RiskWord
from orchestrator.planning.inputs import Currency, money, naming, rate, years
from orchestrator.planning.simulation import CashFlows
from orchestrator.specialists import projection
from orchestrator.specialists.holdings import InvestedSavings, assume_invested
from orchestrator.specialists.projection import Band, Projection
from orchestrator.specialists.worksheet import DEFAULT, SAVED, Worksheet, labelled, worded

RETIRED_HORIZON_YEARS = 10
"""Savings are spent over decades of retirement, and not on its first day."""
USUAL_HORIZON_YEARS = 20
_SOON = f"(horizon_years < {risk_scoring.SHORTEST_STOCK_YEARS})"
# Each part's name, fund, weight, and the kind of account that suits it.
_PARTS = {
    "us_stocks": ("US stocks", allocation.MODEL_FUNDS["us_stocks"], "stock_share * (1 - international_share)", "Any"),
    "developed_stocks": (
        "Developed-market stocks",
        allocation.MODEL_FUNDS["international_stocks"],
        "stock_share * international_share * (1 - emerging_share)",
        "Taxable",
    ),
    "emerging_stocks": (
        "Emerging-market stocks",
        allocation.EMERGING_FUND,
        "stock_share * international_share * emerging_share",
        "Any",
    ),
    "bonds": ("Bonds", allocation.MODEL_FUNDS["bonds"], f"(1 - stock_share) * (1 - {_SOON})", "IRA or 401(k)"),
    "cash": ("Cash", None, f"(1 - stock_share) * {_SOON}", "Savings account"),
}


class Part(BaseModel):
    """One slice of the portfolio."""

    name: Wording
    ticker: str | None
    weight: float
    amount: float


class ModelPortfolio(Projection):
    """An allocation, and the range of what it could grow to."""

    allocation: list[Part] = []


@skill(
    examples=[
        "How should I invest $20,000?",
        "Build me a portfolio",
        "What asset allocation suits me?",
        "What should I invest in?",
        "Where should I put my money?",
        "I am new to investing: where do I put my first 1,000?",
        "What should I do with $10,000?",
        "I have 5,000 to invest",
        "How do I start investing?",
        "What is the best way to invest?",
        "Recommend a portfolio for me to build",
        "How should I split between stocks and bonds?",
        "How should I allocate my money?",
        "How much should I have in bonds?",
        "How should a beginner invest extra savings or a bonus for the long term?",
    ],
    headlines=["balance_at_horizon_p50", "historical_return", "worst_year_return"],
)
async def generate_personalized_portfolio(
    amount: InvestedSavings = None,
    monthly_contribution: Annotated[float | None, money("Monthly contribution", saved="monthly_savings")] = None,
    risk_tolerance: Annotated[RiskWord | None, Field(description="Left out, your risk profile decides.")] = None,
    horizon_years: Annotated[
        int | None, years("Years until the money is needed", saved="horizon_years", high=100)
    ] = None,
    stock_share: Annotated[float | None, rate("Share in stocks", "Left out, it follows from your risk.")] = None,
    international_share: Annotated[float, rate("Share of stocks outside the US")] = allocation.INTERNATIONAL_SHARE,
    emerging_share: Annotated[float, rate("Share of those in emerging markets")] = allocation.EMERGING_SHARE,
    expected_return: projection.ExpectedReturn = None,
    inflation: projection.Inflation = None,
    fees: projection.Fees = None,
    paths: projection.PathCount = projection.PATHS,
    seed: projection.Seed = projection.SEED,
    currency: Currency = None,
    current_age: Annotated[int | None, years("Current age", "It gives the horizon, if none is known.", low=14)] = None,
) -> ModelPortfolio:
    """A mix of low-cost index funds for your risk and horizon, with amounts, fees and the range of outcomes."""
    sheet = await Worksheet.open(generate_personalized_portfolio, locals())
    await assume_invested(sheet, "amount")
    sheet.assume("monthly_contribution", 0)
    if current_age:
        until_retired = max(
            (sheet.saved("retirement_age") or USUAL_RETIREMENT_AGE) - current_age, RETIRED_HORIZON_YEARS
        )
        sheet.assume("horizon_years", until_retired, "Years until you retire, and at least ten")
    sheet.assume("horizon_years", USUAL_HORIZON_YEARS)
    _settle_stock_share(sheet, risk_tolerance)
    sheet.details["Risk level"] = worded(risk_scoring.risk_level(sheet.number("stock_share")))
    parts = await _allocate(sheet)
    if "cash_weight" in sheet:
        sheet.note("Money needed this soon belongs in cash or short-term bonds, whatever your appetite for risk.")
        bands = []
    else:
        bands = _outlook(sheet)
    if (months := sheet.saved("emergency_months")) is not None and months < LEAST_EMERGENCY_MONTHS:
        sheet.note("Your emergency fund is thin. Build it before you invest.")
    if any(debt.is_costly for debt in sheet.saved("debts") or ()):
        sheet.note("You have costly debt. Repaying it is likely to beat this portfolio.")
    sheet.note("The funds are US-listed examples. Any broad, cheap index fund of the same kind will do.")
    return sheet.answer(ModelPortfolio, "A portfolio for you", allocation=parts, bands=bands)


def _settle_stock_share(sheet: Worksheet, stated: RiskLevel | None) -> None:
    """The stated or assessed appetite, held down to what the horizon can bear."""
    horizon, assessed = sheet.number("horizon_years"), sheet.household.risk
    if stated:
        wanted, source = risk_scoring.STOCK_SHARES[stated], "Your risk tolerance"
    elif assessed:
        wanted, source = assessed.stock_share, SAVED
    else:
        wanted, source = risk_scoring.STOCK_SHARES["neutral"], DEFAULT
        if "stock_share" not in sheet:
            sheet.gaps.append(naming("Your risk tolerance is taken as neutral. Run {assess_risk_profile}, or give it."))
    most = risk_scoring.stock_share(risk_scoring.time_score(horizon), horizon, None)
    sheet.assume("stock_share", min(wanted, most), source if wanted <= most else "The most that your horizon can bear")


async def _allocate(sheet: Worksheet) -> list[Part]:
    chosen = {key: part for key, part in _PARTS.items() if sheet.compute(part[2], FRACTION)}
    funds, _ = await quotes.each(quotes.fund_contents, (fund for _, fund, _, _ in chosen.values() if fund))
    rows, parts = [], []
    for key, (words, fund, formula, place) in chosen.items():
        name = Message(words)
        weight = sheet.work(f"{key}_weight", formula, FRACTION, labelled(name, "Weight")) or 0
        amount = sheet.work(f"{key}_amount", f"amount * {key}_weight", MONEY, labelled(name, "Amount")) or 0
        sheet.work(f"{key}_monthly", f"monthly_contribution * {key}_weight", MONEY, labelled(name, "Monthly amount"))
        if contents := funds.get(fund or ""):
            label = labelled(str(fund), "Expense ratio")
            sheet.put(f"{key}_fee", contents.expense_ratio, FRACTION, label, contents.source, contents.as_of)
        cells = [sheet.cell(f"{key}_{figure}") for figure in ("weight", "amount", "monthly", "fee")]
        rows.append([name, fund or BLANK, *cells, Message(place)])
        parts.append(Part(name=name, ticker=fund, weight=weight, amount=amount))
    sheet.table(
        "Allocation", ["Class", "Fund", "Weight", "Amount", "Each month", "Expense ratio", "Best held in"], rows
    )
    mix = [Message("{name} ({ticker})", name=row[0], ticker=sheet[row[2]]) for row in rows]
    sheet.find("mix", "The mix: {parts}.", parts=mix)
    tickers = {key: fund for key, (_, fund, _, _) in chosen.items() if fund}
    if unknown := [fund for key, fund in tickers.items() if f"{key}_fee" not in sheet]:
        sheet.gap("The expense ratio of {names} is not available.", names=unknown)
    elif tickers:
        formula = " + ".join(f"{key}_weight * {key}_fee" for key in tickers)
        sheet.work("expense_ratio", formula, FRACTION, "Portfolio expense ratio")
    return parts


def _outlook(sheet: Worksheet) -> list[Band]:
    projection.assume_returns(sheet)
    projection.record_mix_history(sheet)
    length, start, monthly = sheet.whole("horizon_years"), sheet.number("amount"), sheet.number("monthly_contribution")
    if not (length and (start or monthly)):
        return []
    flows = CashFlows(start, np.full(length, 12 * monthly), np.zeros(length))
    bands = projection.bands(projection.simulated(sheet, length).balances(flows), sheet.saved("age"))
    projection.show_range(sheet, {"at_horizon": ("At the horizon", bands[-1])})
    return bands
