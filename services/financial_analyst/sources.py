"""Gathering a company's accounts from Yahoo Finance and the SEC. Either stands in when the other is down."""

import asyncio
from collections.abc import Awaitable
from datetime import date
from typing import TypeVar

from advisor_core.errors import BadInput, NoData, SourceDown, UnknownTicker
from advisor_core.market.feed import Frequency, StatementKind
from advisor_core.market.market import Market, market_for
from advisor_core.market.records import Listing
from advisor_core.market.tickers import normalize
from advisor_core.staleness import report_stale, watch_staleness
from financial_analyst.books import Accounts, Books, Figure, add_yahoo
from financial_analyst.reconcile import drop_other_share_class, reconcile
from financial_analyst.sec import edgar
from financial_analyst.sec.filings import Filings
from financial_analyst.sec.splits import all_splits

T = TypeVar("T")

_YAHOO_STATEMENTS: dict[tuple[StatementKind, Frequency], int] = {
    ("income", "annual"): 12,
    ("cash_flow", "annual"): 12,
    ("balance", "annual"): 0,
    ("income", "quarterly"): 3,
    ("cash_flow", "quarterly"): 3,
    ("balance", "quarterly"): 0,
    ("income", "trailing"): 12,
    ("cash_flow", "trailing"): 12,
}
"""Each with the months that it covers."""

_FOREIGN_FORMS = ("20-F", "6-K")


class _Outages:
    """The errors of one source, kept so that the answer can go on without it."""

    def __init__(self) -> None:
        self.errors: list[SourceDown] = []

    async def catch(self, call: Awaitable[T]) -> T | None:
        try:
            return await call
        except SourceDown as error:
            self.errors.append(error)
            return None


async def gather_accounts(ticker: str, as_of: date | None = None) -> Accounts:
    """All that was known of the company by `as_of`. Raises `SourceDown` if an outage leaves nothing to go on."""
    if as_of and as_of > date.today():
        raise BadInput(f"{as_of} is in the future. Give a past date, or none for the latest statements.")
    ticker = normalize(ticker)
    market, yahoo, sec = market_for(ticker), _Outages(), _Outages()
    # The filings take longest, so they are asked for before the listing says whether this is a company at all.
    with watch_staleness(alone=True) as stale_filings:  # which are no news if they go unused
        asking_sec = asyncio.create_task(_filings(ticker, market, sec))
    try:
        listing = await _listing(ticker, market, yahoo, asking_sec)
        accounts = _identify(ticker, listing, as_of)
        if listing and listing.kind != "stock":
            accounts.gaps.append(f"{accounts.ticker} is not a company's stock, so it has no financial statements.")
            return accounts
        yahoo_books = await _yahoo_books(accounts, market, yahoo, as_of) if listing else {}
        filings = await asking_sec
    finally:
        asking_sec.cancel()
    for warning in stale_filings:
        report_stale(warning)
    filed = await _filed_books(accounts, filings, market if listing else None, as_of) if filings else {}
    if yahoo.errors and not filed and not any(period.months == 12 for period in yahoo_books):
        raise yahoo.errors[0]

    is_foreign = bool(accounts.latest_filing and accounts.latest_filing.form.startswith(_FOREIGN_FORMS))
    # Yahoo's past columns carry later restatements, which a past date must not show.
    accounts.books = reconcile(filed, yahoo_books, compare=as_of is None, may_be_adr=is_foreign)
    if drop_other_share_class(accounts.books):
        accounts.gaps.append(
            "The balance sheet counts another class of share than the earnings do, so its share count is left out."
        )
    if listing:
        accounts.currency = accounts.currency or listing.currency
        accounts.market_value = None if as_of else await _market_value(listing, accounts.currency, market)
    _explain(accounts, listing, yahoo, sec, as_of)
    return accounts


async def _filings(ticker: str, market: Market, sec: _Outages) -> Filings | None:
    return await sec.catch(edgar.filings_of(ticker)) if edgar.may_file(ticker) and not market.is_demo else None


async def _listing(ticker: str, market: Market, yahoo: _Outages, filings: Awaitable[Filings | None]) -> Listing | None:
    """None if Yahoo Finance is down, or does not know a company that the SEC does."""
    try:
        return await yahoo.catch(market.listing(ticker))
    except UnknownTicker:
        if not await filings:
            raise
        return None


def _identify(ticker: str, listing: Listing | None, as_of: date | None) -> Accounts:
    if listing is None:
        return Accounts(ticker, ticker, day=as_of or date.today())
    day = as_of or listing.quoted_on or date.today()
    return Accounts(listing.symbol, listing.name, listing.statement_currency, listing.sector, listing.industry, day=day)


async def _market_value(listing: Listing, currency: str, market: Market) -> Figure | None:
    """The market cap in that currency."""
    if not listing.market_cap:
        return None
    if listing.currency == currency:
        return Figure(listing.market_cap, market.source)
    try:
        rates = await market.history_if_any(f"{listing.currency}{currency}=X", "1y")
    except SourceDown:
        rates = None
    if rates is None:
        return None  # Altman's model for book value stands in, and the answer names the model.
    source = f"{market.source}, converted from {listing.currency} at the rate of {rates.dates[-1]}"
    return Figure(listing.market_cap * float(rates.closes[-1]), source)


async def _yahoo_books(accounts: Accounts, market: Market, outages: _Outages, as_of: date | None) -> Books:
    calls = (outages.catch(market.statement(accounts.ticker, *which)) for which in _YAHOO_STATEMENTS)
    books: Books = {}
    for ((_, frequency), months), found in zip(_YAHOO_STATEMENTS.items(), await asyncio.gather(*calls), strict=True):
        add_yahoo(accounts.trailing if frequency == "trailing" else books, found or {}, months, market.source, as_of)
    return books


async def _filed_books(accounts: Accounts, filings: Filings, market: Market | None, as_of: date | None) -> Books:
    accounts.latest_filing = filings.latest_report(as_of)
    if accounts.currency not in (None, filings.currency):
        accounts.gaps.append("The SEC filings are in another currency than Yahoo Finance's statements, and are unused.")
        return {}
    accounts.currency = filings.currency
    if market is None:
        accounts.name = filings.name
    traded = await _traded_splits(accounts.ticker, market)
    if traded is None:
        accounts.gaps.append(
            "Without the price history, figures per share allow only for the splits that later filings show."
        )
    return filings.books(as_of, all_splits(traded or {}, filings.splits))


async def _traded_splits(ticker: str, market: Market | None) -> dict[date, float] | None:
    try:
        return (await market.history(ticker)).splits if market else None
    except (SourceDown, NoData):
        return None


def _explain(accounts: Accounts, listing: Listing | None, yahoo: _Outages, sec: _Outages, as_of: date | None) -> None:
    """Say which source was down, what a past date leaves out, and what had to be assumed."""
    used_yahoo = any(not figure.url for figures in accounts.books.values() for figure in figures.values())
    if yahoo.errors:
        accounts.gaps.append(yahoo.errors[0].as_gap(after="Figures that only Yahoo Finance has may be missing."))
    if sec.errors:
        accounts.gaps.append(sec.errors[0].as_gap(after="The statements are not checked against the filings."))
    if not accounts.books:
        when = f" that were public by {as_of}" if as_of else ""
        accounts.gaps.append(f"No financial statements{when} were found for {accounts.ticker}.")
    elif listing and not listing.statement_currency and not accounts.latest_filing:
        accounts.notes.append("The source names no currency for the statements, so that of the price is assumed.")
    if as_of:
        accounts.gaps.append(f"Statements and restatements after {as_of}, and today's market value, are left out.")
    if as_of and used_yahoo:
        accounts.notes.append(
            "Yahoo Finance does not say when a statement came out, so its figures count as known ninety days after "
            "their period's end. They may include later restatements."
        )
