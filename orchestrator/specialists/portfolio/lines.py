"""Each holding's history of shares and money, from the ledger or from its lots."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from advisor_core.errors import AdvisorError
from advisor_core.market.tickers import is_symbol
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.ledger.book import Place
from orchestrator.planning.performance import Change, Line, Prices
from orchestrator.planning.positions import Portfolio
from orchestrator.specialists.exchange import PastRates
from orchestrator.specialists.pricing import Priced, listing_of

PAYMENT_DELAY = timedelta(31)
"""A dividend is paid within about a month of the day that the market dates it."""
_BOUGHT_OR_SOLD = (ledger.TradeKind.BUY, ledger.TradeKind.SELL, ledger.TradeKind.REINVEST)


def lines_of_lots(portfolio: Portfolio) -> list[Line]:
    """A line for each position, of which only the lots are known."""
    return [
        Line(p.ticker, p.quantity, sorted(bought, key=lambda change: change.day))
        for p in portfolio.positions
        for bought in [[Change(lot.acquired, lot.quantity, lot.cost) for lot in p.lots if lot.acquired]]
    ]


async def lines_of_ledger(portfolio: Portfolio, priced: Priced) -> list[Line]:
    """A line for each security that the portfolio's accounts hold or have held."""
    book, currency = priced.book, portfolio.currency
    trades = {index: trade for index, trade in enumerate(book.trades) if trade.account in portfolio.treatments}
    holdings = {(h.account, h.ticker): h for h in book.holdings if h.account in portfolio.treatments}
    rates = await PastRates.fetch(
        [t.currency for t in trades.values()] + [h.currency for h in holdings.values()], currency
    )

    def converted(amount: Decimal | None, code: str, day: date) -> float | None:
        return float(amount) * rates.on(code, day) if amount and code in rates else None

    # Shares that only changed accounts never left the portfolio, so both rows fall on one day and move no money.
    inside = {
        index: trades[out].date
        for arrival, out in book.carried.items()
        if arrival in trades and out in trades and trades[arrival].ticker == trades[out].ticker
        for index in (arrival, out)
    }
    exchanged = {*book.carried, *book.carried.values()}
    changes: dict[Place, list[Change]] = defaultdict(list)
    splits: dict[tuple[Place, date], float] = defaultdict(float)
    dividends: dict[Place, list[tuple[date, float]]] = defaultdict(list)
    spans: dict[str, tuple[date, date]] = {}
    codes = {place: held.currency for place, held in holdings.items()}
    for index, trade in trades.items():
        place = (trade.account, trade.ticker or "")
        spans[trade.account] = (spans.get(trade.account, (trade.date - PAYMENT_DELAY,))[0], trade.date)
        amount = converted(trade.amount, trade.currency, trade.date)
        if trade.kind is ledger.TradeKind.DIVIDEND and amount:
            dividends[place].append((trade.date, amount))
        if not (trade.ticker and trade.quantity):
            continue
        codes.setdefault(place, trade.currency)
        if trade.kind is ledger.TradeKind.SPLIT:
            # A reverse split is often two rows: all the old shares out, and the new ones in.
            splits[place, trade.date] += float(trade.quantity)
        else:
            is_paid = trade.kind in _BOUGHT_OR_SOLD or (
                trade.kind is ledger.TradeKind.MERGER and index not in exchanged
            )
            paid = abs(amount) if amount and is_paid else None
            changes[place].append(
                Change(inside.get(index, trade.date), float(trade.quantity), paid, is_inside=index in inside)
            )
    for (place, day), added in splits.items():
        changes[place].append(Change(day, added, is_split=True))
    for place, held in holdings.items():
        # A lot that was typed, or that a positions file dates, is a purchase that no trade shows.
        traded = {change.day for change in changes[place]}
        untold = float(held.quantity) - sum(change.quantity for change in changes[place])
        for lot in reversed(held.lots):
            if lot.acquired and lot.acquired not in traded and float(lot.quantity) <= untold + 1e-9:
                untold -= float(lot.quantity)
                cost = converted(lot.cost, held.currency, lot.acquired)
                changes[place].append(Change(lot.acquired, float(lot.quantity), cost))
    return [
        Line(
            ticker=line_name(priced, place[1], codes[place]),
            quantity=float(holdings[place].quantity) if place in holdings else 0,
            changes=sorted(history, key=lambda change: (change.day, not change.is_split)),
            dividends=dividends[place],
            told=spans[place[0]] if dividends[place] else None,
        )
        for place, history in changes.items()
    ]


def line_name(priced: Priced, ticker: str, currency: str) -> str:
    """Its ticker, unless the market has another security under that."""
    return f"{ticker} ({currency})" if (ticker, currency) in priced.unlike else ticker


async def histories(
    lines: list[Line], priced: Priced | None, currency: str
) -> tuple[dict[str, Prices], dict[str, AdvisorError]]:
    """The market's daily prices for the lines that have them, and why others have none."""

    async def history_of(ticker: str) -> Prices:
        return await quotes.history_in(await listing_of(priced.book, ticker, currency) if priced else ticker, currency)

    # What is not a ticker would be looked up as a company's name.
    found, failed = await quotes.each(history_of, (line.ticker for line in lines if is_symbol(line.ticker)))
    return {ticker: history for ticker, history in found.items() if len(history.days) > 1}, failed
