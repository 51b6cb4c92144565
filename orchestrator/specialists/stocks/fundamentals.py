"""Reading a company's statements and price together: growth, profit, cash, debt, dilution and valuation."""

from advisor_core.briefs.financials import Financials
from advisor_core.briefs.market import MarketBrief
from advisor_core.briefs.studies import Study
from advisor_core.messages import Message, cause_of
from advisor_core.units import FRACTION, RATIO
from orchestrator.advice.multiples import restate_pe
from orchestrator.planning.stock_checks import FUNDAMENTALS, Yardstick, overall
from orchestrator.specialists.stocks.scorecard import Scorecard

_FOR_ALL = {"revenue_cagr", "revenue_growth", "return_on_equity", "share_count_change", "pe_to_peers"}
_BESIDES = {"bank": {"equity_to_assets"}, "lender": {"operating_margin"}}
_NOT_FOR_LANDLORDS = {"pe_to_peers", "return_on_equity", "return_on_capital", "cash_conversion"}
_PRICED = {"Strong": "Cheap", "Fair": "Fair", "Weak": "Expensive"}
_KEY_FIGURES = ("price", "market_cap", "pe_ratio", "peer_pe", "forward_pe", "dividend_yield")
_LINES = ("revenue", "net_income", "free_cash_flow", "net_debt")


def read_fundamentals(market: MarketBrief, statements: Financials, changed: dict[str, Yardstick]) -> Study:
    """Grade each measure that means something for this kind of company."""
    card = Scorecard(market, market.company, statements, FUNDAMENTALS, changed)
    _derive(card)
    fitting = _fitting(card)
    for name in FUNDAMENTALS:
        if name in fitting:
            _check(card, name)
    for topic in dict.fromkeys(yardstick.topic for yardstick in FUNDAMENTALS.values()):
        if grades := [grade for name, grade in card.grades.items() if FUNDAMENTALS[name].topic == topic]:
            card.details[topic] = Message(_PRICED[overall(grades)] if topic == "Valuation" else overall(grades))
        elif any(FUNDAMENTALS[name].topic == topic for name in fitting):
            card.gap("{topic} could not be graded: the figures for it are missing.", topic=Message(topic))
    lines = [card.first(f"{line}_ttm", f"{line}_mrq", line) or line for line in _LINES]
    card.figures("Key figures", [*_KEY_FIGURES, *lines, "piotroski_f", "altman_z"])
    card.carry_cautions(market.model_copy(update={"gaps": [gap for gap in market.gaps if cause_of(gap)]}))
    if "pe_ratio" not in card:
        card.gaps.append("No P/E: the source reports none, as it does when earnings are zero or negative.")
    card.carry_cautions(statements)
    if statements.altman_zone == "distress":
        card.note("The Altman Z-score of {altman_z} is in the distress zone.")
    if card.is_property_trust:
        card.notes.append("Depreciation hides a property trust's profit, so measures that rest on profit are left out.")
    card.notes.append("Grades are rules of thumb across industries, not a rating. Ask for advice to get a valuation.")
    return card.answer(Study, "Fundamentals")


def _fitting(card: Scorecard) -> set[str]:
    if card.is_lender:
        return _FOR_ALL | _BESIDES["bank" if card.statements.is_financial else "lender"]
    return FUNDAMENTALS.keys() - {"equity_to_assets"} - (_NOT_FOR_LANDLORDS if card.is_property_trust else set())


def _check(card: Scorecard, name: str) -> None:
    """A ratio that a loss makes undefined is weak, not missing."""
    ebitda, debt = card.first("ebitda_ttm", "ebitda"), card.first("net_debt_mrq", "net_debt")
    if name == "net_debt_to_ebitda" and ebitda and debt and card.positive(debt) and not card.positive(ebitda):
        card.fail(name, ebitda)
    else:
        card.check(name)


def _derive(card: Scorecard) -> None:
    period = card.newest("free_cash_flow", "net_income")
    if card.positive(f"net_income{period}"):
        card.derive(
            "cash_conversion", f"free_cash_flow{period} / net_income{period}", FRACTION, "Profit turned to cash"
        )
    card.derive("equity_to_assets", "equity / total_assets", FRACTION, "Equity to assets")
    card.derive("share_count_change", "diluted_shares / diluted_shares_prev1 - 1", FRACTION, "Change in share count")
    restate_pe(card, card.statements.currency or card.company.currency, card.company.currency, "listed_shares")
    card.derive("pe_to_peers", "pe_ratio / peer_pe", RATIO, "P/E against the peers'")
    flow, price_currency = f"free_cash_flow{card.newest('free_cash_flow')}", card.company.currency
    if card.statements.currency == price_currency:
        card.derive("fcf_yield", f"{flow} / market_cap", FRACTION, "Free cash flow yield")
    elif "exchange_rate" in card and card["exchange_rate"].unit == f"{price_currency}/{card.statements.currency}":
        card.derive("fcf_yield", f"{flow} * exchange_rate / market_cap", FRACTION, "Free cash flow yield")
