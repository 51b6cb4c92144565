"""The ledger beside the market: which quote each holding takes, and the splits that its files do not know of."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from math import prod

import numpy as np

from advisor_core.briefs.market import PriceHistory
from advisor_core.errors import AdvisorError, AnalystDown, NoData, SourceDown, UnknownTicker
from advisor_core.market.market import market_for
from advisor_core.market.tickers import is_symbol
from advisor_core.messages import ByScreen, Message, sentences
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.ledger.aliases import ISIN, is_ticker
from orchestrator.ledger.book import Book
from orchestrator.ledger.imports.securities import MARKETS
from orchestrator.ledger.records import Lot
from orchestrator.ledger.splits import Splits, unit_price
from orchestrator.planning.allocation import classify_fund
from orchestrator.planning.positions import AssetClass, Security
from orchestrator.specialists.exchange import PastRates

OTHER_LISTING = 1.5
"""One share's prices on two exchanges agree within a few percent, so this far apart they are two securities."""
OTHER_ASSET = 200
"""In one currency a typed price may be far off, by 100 if it is in pence. Beyond that it is a coin, not its fund."""
MOST_LISTINGS = 6
_OF_FUNDS = frozenset({"fund", "fd", "etf", "index", "idx", "trust", "pool", "cit", "portfolio", "target", "bond"})
FILE = "Your imported file"
_PERIOD_DAYS = {"1mo": 28, "1y": 360, "5y": 1800}


@dataclass(frozen=True)
class Priced:
    """The book on today's share basis, and each holding's security, or else why it has none."""

    book: Book
    securities: list[Security | Message]
    rates: dict[str, float]
    """Today's, from each holding's currency."""
    past: PastRates
    unlike: set[tuple[str, str]]
    """Tickers, each with a currency in which the owner's prices show another security than the market's."""
    gaps: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Gaps that only the owner can close."""
    impossible: set[tuple[str, str]] = field(default_factory=set)
    """The accounts and tickers whose cost is more than their shares ever cost."""

    def cost_of(self, held: ledger.Holding, lot: Lot) -> float | None:
        """At the rate of the day that it was bought, or else at today's. None if it cannot be trusted."""
        if lot.cost is None or (held.account, held.ticker) in self.impossible:
            return None
        if lot.acquired and self.past.reaches(held.currency, lot.acquired):
            return float(lot.cost) * self.past.on(held.currency, lot.acquired)
        return float(lot.cost) * self.rates[held.currency] if held.currency in self.rates else None

    def whole_cost(self, held: ledger.Holding) -> float | None:
        """Of all its lots, if each is known."""
        costs = [cost for lot in held.lots if (cost := self.cost_of(held, lot)) is not None]
        return sum(costs) if costs and len(costs) == len(held.lots) else None


def unvalued(name: str, error: AdvisorError | None) -> Message:
    """The gap for what has no value."""
    if isinstance(error, SourceDown | AnalystDown):
        return Message("{name} is left out, because market data is not available now.", name=name)
    return Message("{name} is left out, because the source has no price or exchange rate for it.", name=name)


async def price_ledger(currency: str) -> Priced:
    """Ask the market about every security that was ever held, as a split can leave shares where a file has none."""
    book = await ledger.investments()
    periods = {ticker: _period(min(days)) for ticker, days in book.days.items() if is_symbol(ticker)}

    async def quoted(known: set[str]) -> tuple[dict[str, quotes.Quote], dict[str, AdvisorError]]:
        held = (h.ticker for h in book.holdings if h.ticker in periods and h.ticker not in known)
        return await quotes.each(lambda ticker: _quote(book, ticker, currency, periods[ticker]), held)

    found, failed = await quoted(set())
    sold = [ticker for ticker in periods if ticker not in found and ticker not in failed and not ISIN.fullmatch(ticker)]
    histories, _ = await quotes.each(lambda ticker: quotes.price_history(ticker, periods[ticker]), sold)
    histories |= {ticker: quote.prices for ticker, quote in found.items()}
    said, unlike = await _splits_in(book, histories)
    if await ledger.learn_splits(said):
        book = await ledger.investments()
        more, lacking = await quoted({*found, *failed})
        found, failed = found | more, failed | lacking
    facts, _ = await quotes.exchange_rates((held.currency for held in book.holdings), currency)
    paid = {(held.currency, lot.acquired) for held in book.holdings for lot in held.lots if lot.cost}
    past = await PastRates.fetch((code for code, day in paid if day), currency)
    priced = Priced(book, [], {code: fact.value for code, fact in facts.items()}, past, unlike)
    if any(code != currency and not (day and past.reaches(code, day)) for code, day in paid):
        priced.gaps.append("A foreign cost with no date, or no rate for its date, is converted at today's rate.")
    for held in book.holdings:
        priced.securities.append(_security(priced, held, found.get(held.ticker), failed.get(held.ticker)))
        listed = found[held.ticker].security.ticker if held.ticker in found else ""
        if ISIN.fullmatch(held.ticker) and (held.account, listed) in book.oversold:
            gap = "{code} is {ticker}, so shares that you sold still count. Rename it to {ticker}."
            command = ByScreen(f"`advisor portfolio rename {held.ticker} {listed}`")
            priced.doubts.append(sentences(Message(gap, code=held.ticker, ticker=listed), command))
        if held.ticker in found and await _missed_a_split(held, found[held.ticker].prices):
            priced.impossible.add((held.account, held.ticker))
            gap = "{ticker} never cost as much a share as you give, so a split is missing. Correct its shares."
            priced.doubts.append(Message(gap, ticker=held.ticker))
    if unlisted := sorted(
        {each.ticker for each in priced.securities if isinstance(each, Security) and each.source == FILE}
    ):
        priced.gaps.append(Message("There is no market price now for {names}, so your file's is used.", names=unlisted))
    return priced


async def ask_for_splits() -> None:
    """Learn the splits alone, which is one request a security."""
    book = await ledger.investments()

    async def history_of(ticker: str) -> PriceHistory:
        return await quotes.price_history(await listing_of(book, ticker, "USD"), _period(min(book.days[ticker])))

    counted = (ticker for ticker, days in book.days.items() if is_symbol(ticker) and min(days) < date.today())
    histories, _ = await quotes.each(history_of, counted)
    await ledger.learn_splits((await _splits_in(book, histories))[0])


async def _splits_in(book: Book, histories: dict[str, PriceHistory]) -> tuple[dict[str, Splits], set[tuple[str, str]]]:
    """Each history's splits, and `Priced.unlike`."""
    paid = {place: (day, price) for place, day, price in _prices_paid(book) if place[0] in histories}
    unlike = {
        place for place, (day, price) in paid.items() if await _differs(histories[place[0]], place[1], day, price)
    }
    return {ticker: _splits(its, book.days[ticker], ticker, unlike) for ticker, its in histories.items()}, unlike


async def listing_of(book: Book, ticker: str, currency: str) -> str:
    """The symbol under which the market has the prices of a security that is or was held."""
    if not ISIN.fullmatch(ticker) and not _home_listings(book, ticker):
        return ticker
    return (await _quote(book, ticker, currency, _period(min(book.days[ticker])))).security.ticker


def _paid_in(book: Book, ticker: str) -> set[str]:
    held = {held.currency for held in book.holdings if held.ticker == ticker}
    return held or {trade.currency for trade in book.trades if trade.ticker == ticker and trade.quantity}


def _home_listings(book: Book, ticker: str) -> list[str]:
    """Where a ticker that names no exchange may be listed, if it was paid for in one currency, and not in dollars."""
    paid_in = set() if "." in ticker or ticker.endswith("-USD") else _paid_in(book, ticker)
    found = [ticker + suffix for suffix, (_, code, _) in MARKETS.items() if suffix and paid_in == {code}]
    return found[:MOST_LISTINGS]


async def _quote_by_price(book: Book, ticker: str, currency: str, period: str) -> quotes.Quote:
    """A broker leaves out its own country's exchange. The price paid shows whether that one is meant, or New York."""
    listings = _home_listings(book, ticker)
    paid = [(code, day, price) for (its, code), day, price in _prices_paid(book) if its == ticker] if listings else []
    for symbol in [ticker, *listings] if paid else ():
        code, day, price = paid[-1]
        with suppress(NoData, UnknownTicker):
            found = await quotes.quote(symbol, currency, period)
            is_proved = symbol == ticker or _close(found.prices, day)
            if is_proved and not await _differs(found.prices, code, day, price, OTHER_LISTING):
                return found
    return await quotes.quote(ticker, currency, period)


async def _quote(book: Book, ticker: str, currency: str, period: str) -> quotes.Quote:
    """An ISIN names a security and no exchange: its listing in the currency paid quotes it, or else any of its own."""
    if not ISIN.fullmatch(ticker):
        return await _quote_by_price(book, ticker, currency, period)
    paid_in, market = _paid_in(book, ticker), market_for(ticker)
    own = await market.search(ticker)
    # Yahoo gives one listing for an ISIN, and the others for that one's name.
    namesakes = [other for each in own[:1] for other in await market.search(each.name) if other.name == each.name]
    abroad: list[quotes.Quote] = []
    for symbol in list(dict.fromkeys(each.symbol for each in own + namesakes))[:MOST_LISTINGS]:
        with suppress(NoData, UnknownTicker):
            if (found := await quotes.quote(symbol, currency, period)).prices.currency in paid_in:
                return found
            abroad += [found] if any(each.symbol == symbol for each in own) else []
    if not abroad:
        raise NoData(unvalued(ticker, None))
    return abroad[0]


async def _missed_a_split(held: ledger.Holding, recent: PriceHistory) -> bool:
    """Whether shares with no date are counted as before a split. Such a holding would show a loss that it never had."""
    each = max((float(lot.cost / lot.quantity) for lot in held.lots if lot.cost and not lot.acquired), default=0)
    if held.currency != recent.currency or each < OTHER_LISTING * max(recent.closes, default=each + 1):
        return False
    found, _ = await quotes.each(lambda ticker: quotes.price_history(ticker, "max"), [held.ticker])
    return any(
        each > OTHER_LISTING * max(whole.closes) and max(Splits(ratios=whole.splits).real.values(), default=1) > 1
        for whole in found.values()
    )


def _period(since: date) -> str:
    return next((period for period, days in _PERIOD_DAYS.items() if (date.today() - since).days <= days), "max")


def _close(history: PriceHistory, day: date) -> float | None:
    index = bisect_right(history.dates, day)
    return history.closes[index - 1] if index else None


def _prices_paid(book: Book) -> Iterator[tuple[tuple[str, str], date, float]]:
    """What the files say that a share was worth on a day, with the surest last."""
    for held in book.holdings:
        for lot in held.lots:
            if lot.cost and lot.acquired:
                yield (held.ticker, held.currency), lot.acquired, float(lot.cost / lot.quantity)
    for trade in book.trades:
        if trade.ticker and (price := unit_price(trade)):
            yield (trade.ticker, trade.currency), trade.date, float(price)
    for held in book.holdings:
        if held.price and held.priced_on:
            yield (held.ticker, held.currency), held.priced_on, float(held.price)


async def _differs(history: PriceHistory, currency: str, day: date, price: float, within: float = OTHER_ASSET) -> bool:
    """Whether a price rules out that this is the security's history, before or after the splits since."""
    if not (close := _close(history, day)):
        return False
    closes = (close, close * prod(ratio for its, ratio in history.splits.items() if its > day))

    def is_far(rate: float, most: float) -> bool:
        return not any(1 / most < price * rate / each < most for each in closes)

    if currency == history.currency:
        return is_far(1, within)
    today, _ = await quotes.exchange_rates([currency], history.currency)
    if not today or not is_far(today[currency].value, OTHER_LISTING):
        return False
    past, _ = await quotes.each(lambda code: quotes.exchange_history(code, history.currency), [currency])
    then = np.array([day], dtype="datetime64[D]")
    return all(is_far(float(rates.on(then, rates.closes)[0]), OTHER_LISTING) for rates in past.values())


def _splits(history: PriceHistory, days: set[date], ticker: str, unlike: set[tuple[str, str]]) -> Splits:
    ratios = {day: ratio for day, ratio in history.splits.items() if day > min(days)}
    last = max(ratios, default=date.min)
    closes = {day: close for day in sorted(days) if day < last and (close := _close(history, day))}
    return Splits(history.currency, ratios, closes, sorted(code for its, code in unlike if its == ticker))


def _security(
    priced: Priced, held: ledger.Holding, quote: quotes.Quote | None, error: AdvisorError | None
) -> Security | Message:
    is_other = (held.ticker, held.currency) in priced.unlike
    if quote and not is_other:
        return quote.security
    # What was once paid for a listed share says little of its worth today.
    is_unlisted = is_other or not is_ticker(held.ticker)
    if is_other:
        gap = "Your price of {ticker} in {currency} is not that of {name}. Give your listing's own ticker."
        name = quote.security.name if quote else held.ticker
        priced.doubts.append(Message(gap, ticker=held.ticker, currency=held.currency, name=name))
    if not held.price or held.currency not in priced.rates or (held.price_is_traded and not is_unlisted):
        return unvalued(held.ticker, error)
    security = _at_file_price(held, float(held.price) * priced.rates[held.currency])
    return replace(security, ticker=f"{held.ticker} ({held.currency})") if is_other else security


def _at_file_price(held: ledger.Holding, price: float) -> Security:
    name = held.name or held.ticker * (not is_symbol(held.ticker))
    is_fund = not is_symbol(held.ticker) or bool(_OF_FUNDS & set(name.lower().split()))
    stocks: AssetClass = "us_stocks" if held.currency == "USD" else "international_stocks"
    asset_class = classify_fund(name, held.currency) if is_fund else stocks if name else "other"
    day = held.priced_on or held.as_of
    return Security(held.ticker, name or held.ticker, price, day, FILE, asset_class, is_fund)
