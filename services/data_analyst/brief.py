"""The whole brief on one security. Only its identity and price are essential: any other part may be a gap."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from datetime import date

from advisor_core.answers import Table
from advisor_core.briefs.market import MarketBrief, MonthEnds, PeerBasis
from advisor_core.errors import AdvisorError, UnknownTicker
from advisor_core.facts import FactSheet
from advisor_core.market.history import History
from advisor_core.market.market import Market
from advisor_core.market.records import Listing
from advisor_core.units import FRACTION, NUMBER
from data_analyst import exchange, funds, measures, metrics, peers, prices, rates

MARKET_INDEX = "^GSPC"
BETA_YEARS = 3
CHART_YEARS = 10


@dataclass
class _Part:
    """What one source adds. Parts are fetched together and merged in a fixed order, so a brief never varies."""

    sheet: FactSheet = field(default_factory=FactSheet)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    exchange_rates: History | None = None
    peer_basis: PeerBasis | None = None


async def write_brief(market: Market, listing: Listing, history: History, as_of: date | None) -> MarketBrief:
    """Everything that the data analyst knows, as of today or a past date."""
    first = _today(market, listing, history) if as_of is None else _past(market, history)
    parts = [_prices(market, listing, history, as_of), first]
    parts += await asyncio.gather(*(_or_gap(gap, part) for gap, part in _fetches(market, listing, history, as_of)))
    details = metrics.details_of(listing)
    next_earnings = listing.next_earnings if as_of is None else None
    if as_of is None and listing.consensus.view:
        details["Brokers' view"] = listing.consensus.view.capitalize()
    if next_earnings:
        details["Next earnings"] = next_earnings.isoformat()
    return MarketBrief(
        title=f"Market data: {listing.name} ({listing.symbol})",
        ticker=listing.symbol,
        company=metrics.company_of(listing, market),
        facts={fact_id: fact for part in parts for fact_id, fact in part.sheet.items()},
        details=details,
        tables=[table for part in parts for table in part.tables],
        notes=[note for part in parts for note in part.notes],
        gaps=[gap for part in parts for gap in part.gaps],
        month_ends=_month_ends(history, next((p.exchange_rates for p in parts if p.exchange_rates), None)),
        spin_offs={
            day: ratio
            for day, ratio in history.spin_offs.items()
            if day > history.dates[-1] - CHART_YEARS * prices.YEAR
        },
        next_earnings=next_earnings,
        peer_basis=next((part.peer_basis for part in parts if part.peer_basis), None),
    )


def _fetches(
    market: Market, listing: Listing, history: History, as_of: date | None
) -> list[tuple[str, Awaitable[_Part]]]:
    day = history.dates[-1]
    if listing.kind == "fund" and as_of is None:
        return [("No fund profile.", _fund(market, listing, day))]
    if listing.kind != "stock":
        return []
    reported_in = listing.statement_currency or history.currency
    fetches: list[tuple[str, Awaitable[_Part]]] = [("No risk-free rate.", _rates(market, reported_in, day))]
    if reported_in != history.currency:
        fetches.append(("No exchange rate.", _exchange(market, reported_in, history)))
    if as_of:
        return [*fetches, ("No beta.", _measured_beta(market, history))]
    return [*fetches, ("No peers.", _peers(market, listing, day))]


async def _or_gap(gap: str, part: Awaitable[_Part]) -> _Part:
    try:
        return await part
    except UnknownTicker:  # an index or a currency pair, not what the user typed
        return _Part(gaps=[gap])
    except AdvisorError as error:
        return _Part(gaps=[error.as_gap(gap)])


def _prices(market: Market, listing: Listing, history: History, as_of: date | None) -> _Part:
    part = _Part(notes=[] if market.is_demo else prices.age_notes(history.dates[-1], as_of))
    prices.record_price(part.sheet, listing.symbol, history, market.source)
    prices.record_performance(part.sheet, listing.symbol, history, market.source)
    if len(history.dates) <= measures.FEWEST_RETURNS and not history.broken_on:
        part.gaps.append("No volatility or returns: the price history is too short.")
    if as_of and any(day > as_of for day in history.splits):
        part.notes.append("Prices and per-share figures are on today's share basis, after later splits.")
    return part


def _today(market: Market, listing: Listing, history: History) -> _Part:
    part, day = _Part(), listing.quoted_on or history.dates[-1]
    prices.record_price(part.sheet, listing.symbol, history, market.source)
    part.gaps += metrics.record_metrics(part.sheet, listing, day, market.source)
    if listing.kind == "stock":
        metrics.record_listed_shares(part.sheet, listing, day, market.source)
        metrics.record_estimates(part.sheet, listing, history.dates[-1], market.source)
        metrics.record_consensus(part.sheet, listing, day, market.source)
        part.gaps += [] if listing.consensus.mean else ["No consensus target: the source reports none."]
        part.gaps += [] if listing.next_earnings else ["No next earnings date: the source reports none."]
    return part


def _past(market: Market, history: History) -> _Part:
    day = history.dates[-1]
    part = _Part(
        gaps=[
            "Left out, because the source has them only as they are today: its market cap, ratios and beta, "
            "brokers' estimates and consensus, peers, fund holdings and the next earnings date."
        ],
        notes=["The name, sector and currencies are today's."],
    )
    if paid := sum(amount for ex_date, amount in history.dividends.items() if ex_date > day - prices.YEAR):
        part.sheet.record("dividends_1y", paid, history.currency, day, market.source, "Dividends in the past year")
        part.sheet.record("price", history.closes[-1], history.currency, day, market.source, "Price")
        part.sheet.derive("dividend_yield", "dividends_1y / price", FRACTION, "Dividend yield")
    return part


async def _fund(market: Market, listing: Listing, day: date) -> _Part:
    part, fund = _Part(), await market.fund(listing.symbol)
    part.tables, part.gaps = funds.record_fund(part.sheet, listing, fund, day, market.source)
    return part


async def _rates(market: Market, currency: str, day: date) -> _Part:
    part = _Part()
    part.gaps = await rates.record_rates(part.sheet, market, currency, day)
    return part


async def _exchange(market: Market, reported_in: str, history: History) -> _Part:
    series = await exchange.exchange_history(market, reported_in, history.currency)
    part = _Part(exchange_rates=series)
    exchange.record_rate(part.sheet, series, reported_in, history.dates[-1], market.source)
    return part


async def _measured_beta(market: Market, history: History) -> _Part:
    day = history.dates[-1]
    start = day - BETA_YEARS * prices.YEAR
    own, index = history.since(start), (await market.history(MARKET_INDEX, day)).since(start)
    if (beta := measures.beta(own.dates, own.closes, index.dates, index.closes)) is None:
        return _Part(gaps=["No beta: the price history is too short."])
    part = _Part()
    part.sheet.record("beta", beta, NUMBER, day, f"{market.source}: weekly closes against {MARKET_INDEX}", "Beta")
    return part


async def _peers(market: Market, listing: Listing, day: date) -> _Part:
    if (found := await peers.find_peers(market, listing)) is None:
        return _Part(gaps=["No peers: fewer than three comparable companies were found, even in the whole sector."])
    part = _Part(notes=[peers.basis_note(found)], peer_basis=found.basis)
    part.tables.append(peers.record_peers(part.sheet, found, day, market.source))
    return part


def _month_ends(history: History, exchange_rates: History | None) -> MonthEnds:
    positions = prices.month_end_positions(history, CHART_YEARS)
    dates = [history.dates[at] for at in positions]
    found = [exchange.rate_on(exchange_rates, day) for day in dates] if exchange_rates else []
    closes = history.closes[positions].tolist()
    return MonthEnds(dates=dates, closes=closes, exchange_rates=[rate[1] if rate else None for rate in found])
