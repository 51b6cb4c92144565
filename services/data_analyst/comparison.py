"""Securities side by side, over the same dates and in the same currency."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import Field

from advisor_core.briefs.studies import Span, Study, Tickers
from advisor_core.errors import BadInput, NoData
from advisor_core.market.history import History
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.records import Fund, Listing
from advisor_core.messages import Message, composite
from advisor_core.sheet import BLANK
from advisor_core.skills import skill
from advisor_core.units import FRACTION, NUMBER, RATIO
from data_analyst import prices
from data_analyst.draft import Draft
from data_analyst.rates import exchange_history
from data_analyst.security import Currency

NEAR_TWINS = 0.95
"""Above this correlation, holding both adds almost no diversification."""

_HOLIDAYS = timedelta(days=7)
_KEY_FIGURES = {
    "pe_ratio": ("P/E", RATIO),
    "dividend_yield": ("Dividend yield", FRACTION),
    "beta": ("Beta", NUMBER),
    "expense_ratio": ("Expense ratio", FRACTION),
}


@dataclass(frozen=True)
class _Security:
    prefix: str
    listing: Listing
    history: History
    fund: Fund

    @property
    def symbol(self) -> str:
        return self.listing.symbol


@skill(examples=["Compare the returns and risk of VTI, QQQ and AGG"])
async def compare_securities(
    tickers: Annotated[Tickers, Field(description="Two or more stocks, funds or indices.")],
    period: Span = "5y",
    currency: Annotated[Currency | None, Field(description="Measure returns in this, or else in the first's.")] = None,
) -> Study:
    """Return, volatility, deepest fall and correlation over the same dates in one currency, with costs and yields."""
    listings = {listing.symbol: listing for listing in await asyncio.gather(*map(resolve, tickers))}
    if len(listings) < 2:
        raise BadInput("A comparison needs two different securities. Give their tickers, as in VTI and QQQ.")
    if len({market_for(symbol).is_demo for symbol in listings}) > 1:
        raise BadInput("Fictional demo securities cannot be compared with real ones. Give only one kind.")
    securities = await asyncio.gather(*(_fetch(n, listing) for n, listing in enumerate(listings.values(), 1)))
    draft = Draft(market_for(securities[0].symbol), max(s.history.dates[-1] for s in securities))
    _key_figures(draft, securities)
    currency = currency or securities[0].history.currency
    converted = [await _in_currency(draft, security, currency) for security in securities]
    if aligned := _same_dates(draft, [security for security in converted if security], period):
        draft.details["Returns are in"] = currency
        _performance(draft, aligned, currency)
        _pairs(draft, aligned)
        draft.notes.append("Past returns say little about future ones. Costs and risk persist far more.")
    return draft.study(composite(Message("Comparison"), ", ".join(listings)))


async def _fetch(n: int, listing: Listing) -> _Security:
    market = market_for(listing.symbol)
    history = await market.history(listing.symbol)
    if prices.price_unit(listing.symbol, history) != history.currency:
        a_rate = "{ticker} is a rate, not an investment, so it has no return to compare. Leave it out."
        raise BadInput(Message(a_rate, ticker=listing.symbol))
    fund = await market.fund(listing.symbol) if listing.kind == "fund" else Fund()
    cost = listing.expense_ratio if fund.expense_ratio is None else fund.expense_ratio
    return _Security(f"security{n}_", listing.model_copy(update={"expense_ratio": cost}), history, fund)


def _key_figures(draft: Draft, securities: list[_Security]) -> None:
    rows = []
    for security in securities:
        listing, history = security.listing, security.history
        figures = [("price", history.closes[-1], history.currency, "Price")]
        figures += [(field, getattr(listing, field), unit, label) for field, (label, unit) in _KEY_FIGURES.items()]
        cells = draft.row(security.prefix, listing.symbol, figures, history.dates[-1])
        rows.append([f"{listing.name} ({listing.symbol})", Message(listing.kind.capitalize()), *cells])
        if listing.kind == "fund" and listing.expense_ratio is None:
            draft.gap("No expense ratio for {ticker}: the source reports none.", ticker=listing.symbol)
        if listing.kind == "index":
            draft.note("{ticker} is an index: it cannot be bought, and may leave out dividends.", ticker=listing.symbol)
    draft.table("Today", ["Security", "Type", "Price", *(label for label, _ in _KEY_FIGURES.values())], rows)


async def _in_currency(draft: Draft, security: _Security, currency: str) -> _Security | None:
    """The security with its adjusted closes converted day by day, for the days that have a rate."""
    history = security.history
    if history.currency == currency:
        return security
    try:
        rates = await exchange_history(draft.market, history.currency, currency)
    except NoData as error:
        draft.gaps.append(error.as_gap(Message("No returns for {ticker}.", ticker=security.symbol)))
        return None
    history = history.since(rates.dates[0]).until(rates.dates[-1] + _HOLIDAYS)
    daily = np.array([rates.closes[rates.index_on(day) or 0] for day in history.dates])
    return replace(security, history=replace(history, currency=currency, adjusted=history.adjusted * daily))


def _same_dates(draft: Draft, securities: list[_Security], period: Span) -> list[_Security]:
    """Each history cut to the part of the period that all of them cover."""
    usable = [security for security in securities if len(security.history.dates) > prices.FEWEST_RETURNS]
    for symbol in (security.symbol for security in securities if security not in usable):
        draft.gap("No returns for {ticker}: its price history is too short.", ticker=symbol)
    if not usable:
        return []
    end = min(security.history.dates[-1] for security in usable)
    wanted, youngest = prices.start_of(period, end), max(usable, key=lambda security: security.history.dates[0])
    if (start := max(wanted, youngest.history.dates[0])) >= end:
        draft.gaps.append("No returns: these securities have no dates in common.")
        return []
    if period != "max" and start - wanted > _HOLIDAYS:
        shorter = "The period is shorter than asked, since returns for {ticker} start on {day}."
        draft.note(shorter, ticker=youngest.symbol, day=start)
    draft.details["Period"] = Message("{start} to {end}", start=start, end=end)
    return [replace(security, history=_between(security.history, start, end)) for security in usable]


def _between(history: History, start: date, end: date) -> History:
    return history.since(history.dates[history.index_on(start) or 0]).until(end)


def _performance(draft: Draft, securities: list[_Security], currency: str) -> None:
    rows = []
    for security in securities:
        dates, adjusted = security.history.dates, security.history.adjusted
        growth, years = float(adjusted[-1] / adjusted[0]), (dates[-1] - dates[0]).days / prices.DAYS_A_YEAR
        figures = {
            ("total_return", "Total return"): growth - 1,
            # Scaling a few months up to a year would invent a return.
            ("yearly_return", "Return a year"): growth ** (1 / years) - 1 if round(years, 1) >= 1 else None,
            ("volatility", "Volatility"): prices.volatility(dates, adjusted),
            ("max_drawdown", "Deepest fall"): prices.max_drawdown(adjusted),
        }
        method = Message("daily closes in {code}, adjusted for dividends, from {day}", code=currency, day=dates[0])
        rounded = [(key, value and round(value, 5), FRACTION, label) for (key, label), value in figures.items()]
        rows.append([security.symbol, *draft.row(security.prefix, security.symbol, rounded, dates[-1], method)])
    draft.table("Return and risk", ["Security", "Total return", "Return a year", "Volatility", "Deepest fall"], rows)


def _pairs(draft: Draft, securities: list[_Security]) -> None:
    rows = []
    for one, other in combinations(securities, 2):
        pair, names = one.prefix + other.prefix, Message("{one} and {other}", one=one.symbol, other=other.symbol)
        a, b = one.history, other.history
        together = prices.correlation(a.dates, a.adjusted, b.dates, b.adjusted)
        method, label = Message("weekly returns from {day}", day=a.dates[0]), composite(names, Message("Correlation"))
        cell = draft.measure(f"{pair}correlation", together, NUMBER, label, method, a.dates[-1])
        rows.append([names, cell, _overlap(draft, f"{pair}overlap", names, one.fund, other.fund)])
        if together is not None and together >= NEAR_TWINS:
            draft.note("{names} move almost as one, so holding both adds little diversification.", names=names)
    draft.table("Together", ["Pair", "Correlation", "Shared holdings, at least"], rows)


def _overlap(draft: Draft, fact_id: str, names: str, one: Fund, other: Fund) -> str:
    """A floor, since the source lists only each fund's largest holdings."""
    if not (one.holdings and other.holdings):
        return BLANK
    weights = {holding.symbol: holding.weight for holding in other.holdings}
    shared = sum(min(holding.weight, weights.get(holding.symbol, 0)) for holding in one.holdings)
    method = "the smaller weight of each of the largest holdings that both have"
    return draft.measure(fact_id, round(shared, 6), FRACTION, composite(names, Message("Shared holdings")), method)
