"""The skills about one security: who it is, its prices, its key figures, and the whole brief."""

import asyncio
from datetime import date
from typing import Annotated

from pydantic import Field, StringConstraints

from advisor_core.answers import Answer, Table
from advisor_core.briefs.market import CompanyInfo, FundProfile, MarketBrief, Matches, PriceHistory
from advisor_core.errors import BadInput, UnknownTicker
from advisor_core.facts import FactSheet
from advisor_core.market.cache import reused
from advisor_core.market.lookup import find_ticker as ticker_named_in
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.tickers import Ticker
from advisor_core.messages import ByScreen, Message, composite, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, exchange_unit
from data_analyst import metrics, prices, rates
from data_analyst.brief import write_brief
from data_analyst.draft import Draft

AsOf = Annotated[date | None, Field(description="Use only what was known on this date.")]
Currency = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{3}$"), Field(description="An ISO code.")]
ReportedIn = Annotated[Currency | None, Field(description="The currency for rates, if not the listed one.")]


@skill(examples=["What does Apple do?", "Which sector is BP.L in?"])
async def get_company_info(ticker: Ticker) -> CompanyInfo:
    """Who a security is: its name, type, sector, industry, business and size. A company's name also works."""
    listing = await resolve(ticker)
    market = market_for(listing.symbol)
    sheet = Sheet(listing.quoted_on or date.today(), market.source)
    sheet.put("market_cap", listing.market_cap, listing.currency, "Market cap")
    sheet.put("employees", listing.employees, COUNT, "Employees")
    about = {"Website": listing.website, "Business": listing.summary}
    sheet.details = metrics.details_of(listing) | {name: text for name, text in about.items() if text}
    return metrics.about(sheet, CompanyInfo, "", listing, market)


@skill(examples=["How has AAPL traded this year?", "What is the price of BP.L?"])
async def get_stock_price(
    ticker: Ticker,
    period: Annotated[prices.Period, Field(description="How far back from the latest price.")] = "1y",
    as_of: AsOf = None,
) -> PriceHistory:
    """Daily closes for a period, and the latest price."""
    market, symbol, sheet = market_for(ticker), ticker, FactSheet()
    try:
        history = await market.history(symbol, as_of)
    except UnknownTicker:
        symbol = (await resolve(ticker)).symbol
        history = await market.history(symbol, as_of)
    shown, unit = prices.window(history.closed(), period), prices.price_unit(symbol, history)
    prices.record_price(sheet, symbol, history)
    marks = {
        "period_high": (int(shown.closes.argmax()), "Highest close of the period"),
        "period_low": (int(shown.closes.argmin()), "Lowest close of the period"),
    }
    start = history.index_on(prices.start_of(period, history.dates[-1])) or 0
    if start < len(history.dates) - 1:
        label = "Price at the start of the period"
        sheet.record("period_start_price", history.closes[start], unit, history.dates[start], history.source, label)
        for fact_id, (at, label) in marks.items():
            sheet.record(fact_id, shown.closes[at], unit, shown.dates[at], history.source, label)
        sheet.derive("period_change", "price / period_start_price - 1", FRACTION, "Price change over the period")
    return PriceHistory(
        title=composite(Message("Prices"), symbol),
        ticker=symbol,
        facts=sheet.facts,
        notes=[] if market.is_demo else prices.age_notes(history.dates[-1], as_of),
        currency=history.currency,
        dates=shown.dates,
        closes=shown.closes.tolist(),
        adjusted_closes=shown.adjusted.tolist(),
        dividends=shown.dividends,
        splits={day: ratio for day, ratio in shown.splits.items() if day >= shown.dates[0]},
    )


@skill(examples=["What is Apple's P/E?", "What are the market cap and dividend yield of MSFT?"])
async def get_financial_metrics(ticker: Ticker) -> CompanyInfo:
    """The price, market cap, P/E, dividend yield and beta."""
    listing = await resolve(ticker)
    market = market_for(listing.symbol)
    history = await market.history(listing.symbol)
    draft = Draft(market, history.dates[-1])
    prices.record_price(draft, listing.symbol, history)
    draft.gaps += metrics.record_metrics(draft, listing, listing.quoted_on or draft.day)
    return metrics.about(draft, CompanyInfo, "Key figures", listing, market)


@skill(examples=["What does QQQ hold, and what does it cost?"])
async def get_fund_profile(ticker: Ticker) -> FundProfile:
    """A fund's expense ratio, largest holdings and sectors."""
    listing = await resolve(ticker)
    if listing.kind != "fund":
        raise BadInput(
            sentences(
                Message("{ticker} is not a fund.", ticker=listing.symbol),
                ByScreen(Message("Use get_company_info for it.")),
            )
        )
    market = market_for(listing.symbol)
    sheet, fund = Sheet(listing.quoted_on or date.today(), market.source), await market.fund(listing.symbol)
    metrics.record_fund(sheet, listing, fund)
    sheet.details = {name: text for name, text in (("Category", fund.category), ("Manager", fund.family)) if text}
    held = {"holdings": fund.holdings, "sectors": fund.sectors, "asset_classes": fund.asset_classes}
    return metrics.about(sheet, FundProfile, "Fund profile", listing, market, category=fund.category or "", **held)


@skill(examples=["How many dollars is a euro?"])
async def get_exchange_rate(from_currency: Currency, to_currency: Currency, as_of: AsOf = None) -> Answer:
    """What one unit of a currency costs in another, as the fact `exchange_rate`."""
    market, sheet = market_for(), FactSheet()
    if from_currency == to_currency:
        unit = exchange_unit(to_currency, from_currency)
        sheet.record("exchange_rate", 1, unit, as_of or date.today(), "The same currency", "Exchange rate")
    else:
        series = await rates.exchange_history(market, from_currency, to_currency)
        rates.record_exchange_rate(sheet, series, from_currency, min(as_of or date.max, series.dates[-1]))
    pair = Message("{start} to {end}", start=from_currency, end=to_currency)
    return Answer(title=composite(Message("Exchange rate"), pair), facts=sheet.facts)


@skill(examples=["What is Toyota's ticker?"])
async def find_ticker(
    name: Annotated[str, Field(min_length=1, max_length=200, description="A company's or a fund's name.")],
) -> Matches:
    """The ticker for a company's name, and other securities with a name like it."""
    best = await ticker_named_in(name.lower()) or ""
    matches = await market_for(name).search(name) or (await market_for(best).search(best) if best else [])
    if not matches:
        raise UnknownTicker(
            Message("No security is named {name}. Check the spelling, or give its ticker.", name=repr(name))
        )
    ranked = sorted(matches, key=lambda match: match.symbol != best)
    rows = [[match.symbol, match.name, Message(match.kind.capitalize())] for match in ranked]
    table = Table(title="Matches", columns=["Ticker", "Name", "Type"], rows=rows)
    return Matches(title=composite(Message("Search"), name), ticker=ranked[0].symbol, matches=ranked, tables=[table])


@skill(examples=["Analyze AAPL", "Give me the market data on Toyota"])
async def analyze(ticker: Ticker, as_of: AsOf = None, statement_currency: ReportedIn = None) -> MarketBrief:
    """The whole brief: price, returns, risk, multiples, peers, brokers' consensus, and a fund's costs and holdings."""
    return await reused(
        (__name__, ticker, as_of, statement_currency), lambda: _brief(ticker, as_of, statement_currency)
    )


async def _brief(ticker: str, as_of: date | None, statement_currency: str | None) -> MarketBrief:
    market = market_for(ticker)
    # Both are fetched at once. The history's own error is raised below, once the ticker is known to be right.
    listing, _ = await asyncio.gather(resolve(ticker), asyncio.gather(market.splits(ticker), return_exceptions=True))
    if statement_currency:
        listing = listing.model_copy(update={"statement_currency": statement_currency})
    return await write_brief(market, listing, await market.history(listing.symbol, as_of), as_of)
