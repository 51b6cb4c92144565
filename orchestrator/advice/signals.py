"""Strengths and risks: what the facts show, by rules of thumb. None of them moves the rating."""

from typing import NamedTuple

from orchestrator.advice.assumptions import HEAVY_DEBT, MOST_CONSERVATIVE_VOLATILITY
from orchestrator.advice.valuation.traits import is_cyclical
from orchestrator.advice.valuation.workings import Workings

MOST_SHOWN = 6


class Signal(NamedTuple):
    """A sentence to show when all of its comparisons hold. `industrial` ones mean nothing for a lender."""

    when: str
    sentence: str
    industrial: bool = False


# In order of importance. The thresholds are round figures well away from a typical large company's.
STRENGTHS = (
    Signal("value_gap > 0.15", "The fair value of {fair_value} is well above the price."),
    Signal("return_on_capital > 0.15", "It earns a high return on capital, {return_on_capital}.", True),
    Signal("average_roe > cost_of_equity", "Its average return on equity, {average_roe}, is above what equity costs."),
    Signal("operating_margin > 0.2", "Its operating margin is wide, at {operating_margin}."),
    Signal("revenue_growth > 0.08", "Revenue growth was {revenue_growth} in the last fiscal year."),
    Signal("fcf_margin > 0.1", "It generates plenty of cash: free cash flow was {free_cash_flow}.", True),
    Signal("net_debt < 0", "It holds more cash than debt.", True),
    Signal(
        "net_debt > 0; net_debt_to_ebitda < 1; ebitda > 0",
        "Debt is light: net debt to EBITDA is {net_debt_to_ebitda}.",
        True,
    ),
    Signal(
        "dividend_yield > 0.025; dividend_per_share < 0.8 * earnings_per_share",
        "Earnings cover a dividend yield of {dividend_yield}.",
    ),
    Signal("expense_ratio < 0.0025", "It is cheap to hold, with an expense ratio of {expense_ratio}."),
    Signal("piotroski_f >= 7", "Its finances are improving on most counts: the Piotroski F-score is {piotroski_f}."),
    Signal(
        "pe_ratio < 0.8 * peer_pe; pe_ratio < 20", "Its P/E of {pe_ratio} is below the peers' median P/E of {peer_pe}."
    ),
    Signal("volatility < 0.2", "The price is fairly steady, with a volatility of {volatility}."),
    Signal("gross_margin > 0.5; operating_margin <= 0.2", "Its products command a gross margin of {gross_margin}."),
    Signal("fcf_margin > 0; fcf_margin <= 0.1", "It pays its own way: free cash flow was {free_cash_flow}.", True),
    Signal("return_5y > 0.1", "Its 5-year return has been {return_5y} a year."),
    Signal(
        "net_income > 0; net_income_prev1 > 0; net_income_prev2 > 0",
        "It made a profit in each of the last three fiscal years.",
    ),
)
RISKS = (
    Signal("value_gap < -0.15", "The price is well above the fair value of {fair_value}."),
    Signal("net_income < 0", "It made a loss in the last fiscal year: net income was {net_income}."),
    Signal("net_income >= 0; net_income_ttm < 0", "It has made a loss over the trailing twelve months."),
    Signal(f"net_debt_to_ebitda > {HEAVY_DEBT}", "Debt is heavy: net debt to EBITDA is {net_debt_to_ebitda}.", True),
    Signal("interest_cover < 3; interest_cover > 0", "Interest cover is thin, at {interest_cover}.", True),
    Signal("free_cash_flow < 0", "It burns cash: free cash flow was {free_cash_flow}.", True),
    Signal(
        "revenue_growth < -0.02", "Sales are shrinking: revenue growth was {revenue_growth} in the last fiscal year."
    ),
    Signal("implied_growth > growth + 0.05", "The price assumes growth of {implied_growth}, well above our estimate."),
    Signal("average_roe < cost_of_equity", "Its average return on equity, {average_roe}, is below what equity costs."),
    Signal(
        "return_on_capital < cost_of_capital; return_on_capital > 0",
        "Its return on capital, {return_on_capital}, is below what capital costs.",
        True,
    ),
    Signal(
        "operating_margin < operating_margin_prev1 - 0.02",
        "Its operating margin narrowed to {operating_margin} in the last fiscal year.",
    ),
    Signal(
        "dividend_per_share > earnings_per_share; dividend_yield > 0.01",
        "Reported earnings do not cover the dividend.",
        True,
    ),
    Signal("stock_compensation > 0.08 * revenue", "Stock compensation of {stock_compensation} dilutes the owners."),
    Signal(
        "beneish_m > -1.78",
        "A Beneish M-score of {beneish_m} flags the accounts for a closer look, as fast growth alone can.",
    ),
    Signal("piotroski_f <= 3", "Its finances are weakening on most counts: the Piotroski F-score is {piotroski_f}."),
    Signal("expense_ratio > 0.0075", "It is costly to hold, with an expense ratio of {expense_ratio}."),
    Signal(
        "top_holdings_weight > 0.4", "It is concentrated: the weight of the largest holdings is {top_holdings_weight}."
    ),
    Signal(
        f"volatility > {MOST_CONSERVATIVE_VOLATILITY}", "The price swings widely, with a volatility of {volatility}."
    ),
    Signal("pe_ratio > 35", "A P/E of {pe_ratio} leaves little room for disappointment."),
    Signal("news_tone < -0.3; news_negative >= 2", "Recent news about it is mostly negative."),
    Signal("max_drawdown < -0.1", "Its deepest fall in recent years was {max_drawdown}, and such a fall can recur."),
)


def _raised(sheet: Workings, signals: tuple[Signal, ...]) -> list[str]:
    financials = sheet.briefs.financials
    lends = bool(financials and (financials.is_financial or financials.has_lender))
    applicable = [s for s in signals if not (s.industrial and (lends or sheet.profit_misleads))]
    return [sheet.say(s.sentence) for s in applicable if all(map(sheet.holds, s.when.split("; ")))]


def strengths(sheet: Workings) -> list[str]:
    """What speaks for the security."""
    return _raised(sheet, STRENGTHS)[:MOST_SHOWN]


def risks(sheet: Workings) -> list[str]:
    """What speaks against it."""
    found, financials = _raised(sheet, RISKS), sheet.briefs.financials
    if financials and financials.altman_zone == "distress" and sheet.holds("interest_cover < 3"):
        found.insert(0, sheet.say("Its Altman Z-score of {altman_z} is in the range of financial distress."))
    if financials and financials.is_financial:
        found.append(sheet.say("Its assets are many times its equity, so modest losses on them would hit owners hard."))
    elif is_cyclical(sheet):
        found.append(sheet.say("Its profit depends on the economic cycle, and can fall fast when that turns."))
    if "exchange_rate" in sheet:
        found.append(sheet.say("It reports in another currency than its price, so exchange rates move its value."))
    return found[:MOST_SHOWN]
