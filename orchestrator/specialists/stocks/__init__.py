"""The stock research specialist: one company, from five sides."""

from typing import Annotated

from pydantic import Field

from advisor_core.briefs.financials import Financials
from advisor_core.briefs.market import MarketBrief
from advisor_core.briefs.studies import Study, Tickers
from advisor_core.errors import BadInput, NoData
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.skills import Expert, skill
from orchestrator.analysts.client import ask
from orchestrator.planning.inputs import naming
from orchestrator.planning.stock_checks import DIVIDENDS, FUNDAMENTALS
from orchestrator.specialists.stocks.dividend_quality import DividendQuality, read_dividend
from orchestrator.specialists.stocks.fundamentals import read_fundamentals
from orchestrator.specialists.stocks.scorecard import Yardsticks, statements_of, with_bounds


@skill(
    examples=["How strong are Microsoft's fundamentals?", "Check the growth, margins and debt of NVDA"],
    phrases="fundamentals?",
)
async def analyze_stock_fundamentals(ticker: Ticker, yardsticks: Yardsticks = None) -> Study:
    """Grade a company's growth, profitability, cash, balance sheet, dilution and valuation."""
    changed = with_bounds(FUNDAMENTALS, yardsticks)
    market = await ask("data_analyst", "analyze", {"ticker": ticker}, MarketBrief)
    if market.company.kind != "stock":
        problem = "{ticker} is not a company's stock, so it has no statements. Use {get_investment_details}."
        raise BadInput(naming(problem, ticker=market.ticker))
    return read_fundamentals(market, await statements_of(market.ticker or ticker), changed)


@skill(
    examples=["What do analysts say about AAPL?", "Any upgrades or downgrades for BABA?"],
    phrases="analysts?'? (ratings?|think|say|targets?|expect), wall street, consensus, upgrades?",
)
async def get_analyst_ratings(ticker: Ticker) -> Study:
    """Brokers' price targets and buy, hold and sell ratings, with recent upgrades and downgrades."""
    return await ask("data_analyst", "get_broker_ratings", {"ticker": ticker}, Study)


@skill(
    examples=["Is Coca-Cola's dividend safe?", "Check the dividend quality of JNJ"],
    phrases=r"dividend…(safe\w*|quality|sustainable|secure|covered), (safe|reliable)… dividend, payout ratio",
)
async def analyze_dividend_quality(ticker: Ticker, yardsticks: Yardsticks = None) -> DividendQuality:
    """Whether a dividend is safe: its cover by profit and cash, the debt behind it, its growth and any cuts."""
    changed = with_bounds(DIVIDENDS, yardsticks)
    record = await ask("data_analyst", "get_dividends", {"ticker": ticker}, Study)
    if record.company is None:
        problem = "The data analyst did not say who {ticker} is. Check that it runs the same version."
        raise NoData(Message(problem, ticker=ticker))
    is_stock = record.company.kind == "stock"
    statements = await statements_of(record.ticker or ticker) if is_stock else Financials(title="No statements")
    return read_dividend(record, record.company, statements, changed)


@skill(
    examples=["Is NVDA overbought?", "Show the technical signals for TSLA", "What is the RSI of AAPL?"],
    phrases="technicals?, rsi, macd, moving averages?, overbought, oversold",
)
async def get_technical_signals(ticker: Ticker) -> Study:
    """Trend, momentum and stretch from the price chart: moving averages, RSI, MACD and Bollinger bands."""
    return await ask("data_analyst", "get_technical_indicators", {"ticker": ticker}, Study)


@skill(
    examples=["How does JPM compare with its peers?", "Is XOM cheap against its competitors?"],
    phrases="peers, competitors, rivals, its (sector|industry)",
)
async def compare_sector_peers(
    ticker: Ticker,
    peers: Annotated[Tickers | None, Field(description="Your own choice of peers, instead of the largest.")] = None,
) -> Study:
    """A stock's valuation, yield, margin, return and growth beside its industry peers' and their median."""
    return await ask("data_analyst", "get_peers", {"ticker": ticker, "peers": peers}, Study)


SPECIALIST = Expert(
    "stock_research_agent",
    "Researches one company: its fundamentals, brokers' ratings, dividend safety, technical signals and peers.",
    (
        analyze_stock_fundamentals,
        get_analyst_ratings,
        analyze_dividend_quality,
        get_technical_signals,
        compare_sector_peers,
    ),
)
