"""How much of one stock suits this investor, given what they hold and owe."""

from datetime import date

from pydantic import Field

from advisor_core.answers import Answer
from advisor_core.facts import Fact
from advisor_core.messages import Message, Wording, sentences
from advisor_core.sheet import Sheet
from advisor_core.units import FRACTION, MONTHS
from orchestrator import ledger
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import store
from orchestrator.planning.allocation import twins
from orchestrator.planning.household import LEAST_EMERGENCY_MONTHS, FinancialProfile, RiskLevel
from orchestrator.planning.positions import Portfolio
from orchestrator.specialists.holdings import VALUED, value_ledger
from orchestrator.specialists.worksheet import SAVED
from orchestrator.storage import profiles

LARGEST_POSITION: dict[RiskLevel, float] = {"conservative": 0.03, "neutral": 0.05, "aggressive": 0.10}
"""Planners keep one company under 5% to 10% of a portfolio."""
RISK_BUDGET: dict[RiskLevel, float] = {"conservative": 0.0075, "neutral": 0.0125, "aggressive": 0.025}
"""What a year's usual swing in one stock may move the whole portfolio by. It binds above 25% volatility."""
_POLICY = "The advisor's rule for this risk level"


class PositionGuidance(Answer):
    """The first note gives the size, and the rest are the warnings."""

    warnings: list[Wording] = Field([], description="Reasons in the investor's own finances to hold back.")


@heavy_unless(store.is_small)
async def position_guidance(ticker: str, volatility: Fact | float | None, risk: RiskLevel) -> PositionGuidance:
    """The largest sensible position, and warnings of concentration, costly debt or no emergency fund."""
    sheet = Sheet(date.today(), _POLICY)
    sheet.put("position_cap", LARGEST_POSITION[risk], FRACTION, "Ceiling for one company")
    sheet.put("position_risk_budget", RISK_BUDGET[risk], FRACTION, "Risk budget for one company")
    if isinstance(volatility, Fact):
        origin = volatility.source or "Daily closes"
        sheet.put("position_volatility", volatility.value, FRACTION, "Volatility", origin, volatility.as_of)
    else:
        sheet.put("position_volatility", volatility, FRACTION, "Volatility", "Daily closes")
    formula = "min(position_cap, position_risk_budget / position_volatility)"
    sheet.derive(
        "position_limit", formula if sheet.value("position_volatility") else "position_cap", FRACTION, "Position limit"
    )

    # Every report asks, and many users have imported nothing.
    portfolio = await value_ledger(await profiles.base_currency()) if await ledger.accounts() else Portfolio("USD")
    warnings = _against_holdings(sheet, ticker, portfolio)
    if finances := (await profiles.load()).finances:
        warnings += _against_finances(sheet, finances, portfolio)
    room = sheet.say("That leaves room to buy up to {position_room}.") if sheet.value("position_room") else ""
    notes = [sentences(sheet.say("Keep the position under {position_limit} of your portfolio."), room), *warnings]
    title = Message("Position size: {ticker}", ticker=ticker)
    return sheet.answer(PositionGuidance, title, ticker=ticker, notes=notes, warnings=warnings, gaps=portfolio.gaps)


def _against_holdings(sheet: Sheet, ticker: str, portfolio: Portfolio) -> list[str]:
    if portfolio.value <= 0:
        return []
    source, day, currency = VALUED, portfolio.as_of, portfolio.currency
    held = sum(position.value for position in portfolio.positions if position.ticker in twins(ticker))
    sheet.record("position_portfolio", portfolio.value, currency, day, source, "Portfolio value")
    sheet.record("position_held", held, currency, day, source, "Value already held")
    sheet.derive("position_weight", "position_held / position_portfolio", FRACTION, "Share of your portfolio")
    sheet.derive(
        "position_room", "max(position_limit * position_portfolio - position_held, 0)", currency, "Room to buy"
    )
    is_fund = ticker in portfolio.securities and portfolio.securities[ticker].is_fund
    if is_fund or sheet["position_weight"].value <= sheet["position_limit"].value:
        return []
    said = "Your portfolio is concentrated: this stock is already {position_weight} of it, above the limit of {limit}."
    return [sheet.say(said, limit=sheet["position_limit"])]


def _against_finances(sheet: Sheet, finances: FinancialProfile, portfolio: Portfolio) -> list[str]:
    warnings, day = [], finances.saved_on
    if portfolio.value <= 0 and finances.investments:
        sheet.record("position_portfolio", finances.investments, finances.currency, day, SAVED, "Portfolio value")
        sheet.derive("position_amount", "position_limit * position_portfolio", finances.currency, "Largest position")
    if dearest := max((debt.rate for debt in finances.debts or () if debt.is_costly), default=0):
        sheet.record("position_debt_rate", dearest, FRACTION, day, SAVED, "Interest rate on your dearest debt")
        warnings.append(
            "You have costly debt, at an interest rate of {position_debt_rate}. "
            "Repaying it is a sure return, and comes before buying stocks."
        )
    if (months := finances.emergency_months) is not None and months < LEAST_EMERGENCY_MONTHS:
        sheet.record("position_emergency_months", months, MONTHS, day, SAVED, "Emergency fund")
        warnings.append(
            "Your emergency fund covers only {position_emergency_months} of spending. "
            "Build it first, so that you are never forced to sell."
        )
    return [*map(sheet.say, warnings)]
