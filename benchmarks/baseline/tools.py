"""The baseline's tools. Each returns what yfinance gives, in a compact form, so that its tokens are not inflated."""

import os
from functools import cache

import yfinance
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from advisor_core.market.providers.yahoo.session import YahooSession

REPORT_SECTIONS = {
    "Executive Summary and Advice": "advice",
    "Data Analyst Report": "data_analyst_result",
    "Financial Analyst Report": "financial_analyst_result",
    "News Analyst Report": "news_analyst_result",
}


@cache
def _stock(ticker: str) -> yfinance.Ticker:
    """One object for all tools, so that none repeats a request. Our session only redirects it to the replay."""
    return yfinance.Ticker(ticker, session=_session())


@cache
def _session() -> YahooSession:
    yfinance.set_tz_cache_location(os.environ["ADVISOR_HOME"])
    return YahooSession(os.environ["ADVISOR_YAHOO_URL"])


def _info(ticker: str, *keys: str) -> dict:
    return {key: _stock(ticker).info.get(key) for key in keys}


def get_company_info(ticker: str) -> dict:
    """The company's name, sector and industry."""
    return _info(ticker, "longName", "sector", "industry")


def get_stock_price(ticker: str, period: str = "1mo") -> dict:
    """Daily prices for a period, such as 1mo or 1y, and the current price."""
    history = _stock(ticker).history(period=period)[["Open", "High", "Low", "Close", "Volume"]]
    return {"history": history.round(2).to_csv(date_format="%Y-%m-%d")} | _info(ticker, "currentPrice")


def get_financial_metrics(ticker: str) -> dict:
    """Market cap, P/E, dividend yield and beta."""
    return _info(ticker, "marketCap", "trailingPE", "dividendYield", "beta")


def get_income_statement(ticker: str) -> str:
    """The annual income statements."""
    return _stock(ticker).income_stmt.to_csv(float_format="%.15g")


def get_balance_sheet(ticker: str) -> str:
    """The annual balance sheets."""
    return _stock(ticker).balance_sheet.to_csv(float_format="%.15g")


def get_cash_flow(ticker: str) -> str:
    """The annual cash flow statements."""
    return _stock(ticker).cash_flow.to_csv(float_format="%.15g")


def get_news(ticker: str) -> list[dict]:
    """The latest headlines."""
    stories = (item["content"] for item in _stock(ticker).get_news())
    return [{key: story.get(key) for key in ("title", "summary", "pubDate")} for story in stories]


async def save_advice_report(ticker: str, tool_context: ToolContext) -> str:
    """Save the advice that you have just written, with the three analysts' reports."""
    # The advice is read from the conversation. As an argument, the model would have to write it a second time.
    advice = next(
        text
        for event in reversed(tool_context.session.events)
        if event.content and (text := "".join(part.text or "" for part in event.content.parts))
    )
    texts = tool_context.state.to_dict() | {"advice": advice}
    report = "\n\n".join(f"# {title}\n\n{texts[key]}" for title, key in REPORT_SECTIONS.items())
    tool_context.state["report"] = report
    await tool_context.save_artifact(f"{ticker}_investment_advice.md", types.Part(text=report))
    return "Saved."
