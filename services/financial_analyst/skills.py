"""The financial analyst's skills."""

from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.briefs.financials import Financials
from advisor_core.market.cache import reused
from advisor_core.market.tickers import Ticker
from advisor_core.skills import Expert, skill
from financial_analyst.analysis import analyse
from financial_analyst.sources import gather_accounts
from financial_analyst.statements import Frequency, present

Period = Annotated[Frequency, Field(description="By fiscal year or by quarter.")]
AsOf = Annotated[date | None, Field(description="Use only what had been filed by this day.")]


@skill(examples=["Show AAPL's income statement.", "What were NVDA's revenue and earnings in the last quarters?"])
async def get_income_statement(ticker: Ticker, period: Period = "annual", as_of: AsOf = None) -> Financials:
    """The income statement: revenue, costs, profit and earnings per share, for five years or quarters."""
    return present(await gather_accounts(ticker, as_of), "income", period)


@skill(examples=["Show MSFT's balance sheet.", "How much cash and debt does GOOGL have?"])
async def get_balance_sheet(ticker: Ticker, period: Period = "annual", as_of: AsOf = None) -> Financials:
    """The balance sheet: cash, assets, debt and equity, for five years or quarters."""
    return present(await gather_accounts(ticker, as_of), "balance", period)


@skill(examples=["Show AMZN's cash flow statement.", "What does AAPL spend on buybacks and dividends?"])
async def get_cash_flow(ticker: Ticker, period: Period = "annual", as_of: AsOf = None) -> Financials:
    """The cash flow statement: operating and free cash flow, investment and payouts, for five years or quarters."""
    return present(await gather_accounts(ticker, as_of), "cash_flow", period)


@skill(examples=["How healthy are AAPL's finances?", "Analyse NVDA's growth, margins and debt."])
async def analyze(ticker: Ticker, as_of: AsOf = None) -> Financials:
    """Growth, margins, free cash flow, returns on capital, debt and cover, by year and trailing, and the Piotroski,
    Altman and Beneish scores."""

    async def work() -> Financials:
        return analyse(await gather_accounts(ticker, as_of))

    return await reused((__name__, ticker, as_of), work)


ANALYST = Expert(
    "financial_analyst",
    "Reads a company's financial statements, from SEC filings and Yahoo Finance, and the ratios derived from them.",
    (get_income_statement, get_balance_sheet, get_cash_flow, analyze),
)
