"""The one door to market data: typed replies, each cached for as long as its kind stays true."""

import asyncio
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from difflib import SequenceMatcher
from typing import Any, TypeVar, cast

from pydantic import Field

from advisor_core.caveats import report_caveat
from advisor_core.errors import NoData, SourceDown, SuspectData, UnknownTicker
from advisor_core.market.cache import cached
from advisor_core.market.checks.reading import read_history
from advisor_core.market.feed import Feed, Span
from advisor_core.market.history import History
from advisor_core.market.pace import AT_ONCE, Rate, politely
from advisor_core.market.records import Column, Fund, Headline, Listing, Match, Ratings, Screen
from advisor_core.market.source_state import Source
from advisor_core.market.tickers import DEMO_SUFFIX, is_symbol, normalize
from advisor_core.messages import YAHOO, Message, sentences
from advisor_core.settings import Environment, Settings

T = TypeVar("T")

FORMAT = 2
"""Raise this when the shape of a feed's reply changes, so that older cached ones are not used."""
PRICES = timedelta(minutes=15)  # the delay of Yahoo's own quotes
NEWS = timedelta(minutes=30)
FUNDAMENTALS = timedelta(hours=12)
NAMES = timedelta(days=7)
SUGGESTIONS = 3
ALIKE = 0.7
"""A search also finds names that merely hold the letters, as Deutsche Telekom does KO. A typo stays above this."""

BURST_SECONDS = 15
"""After a rest, this many seconds' requests may go at once: three reports' worth, at the default rate."""

_threads = ThreadPoolExecutor(max_workers=AT_ONCE, thread_name_prefix="yahoo")  # yfinance blocks on the network


class MarketSettings(Environment):
    """How hard Yahoo Finance is asked."""

    yahoo_rate: float = Field(2, gt=0, description="Most requests a second to Yahoo Finance, over all replicas.")


class Market:
    """Real securities, from Yahoo Finance."""

    is_demo = False
    source: str = YAHOO

    async def _get(
        self,
        key: str,
        lifetime: timedelta,
        read: Callable[[Feed], Any],
        parse: Callable[[Any], T],
        requests: int = 1,
        lasting: bool = False,
    ) -> T:
        """With `lasting`, what the source once had does not vanish, so an empty reply in its place is an outage."""
        settings, per_second = Settings.current(), MarketSettings.current().yahoo_rate

        def blocking() -> Any:
            from advisor_core.market.yahoo import YahooFeed

            return read(YahooFeed(settings.yahoo_url, settings.home))

        async def fetch() -> Any:
            source, rate = Source(YAHOO, settings.yahoo_url or ""), Rate(per_second, per_second * BURST_SECONDS)
            loop = asyncio.get_running_loop()
            return await politely(source, rate, lambda: loop.run_in_executor(_threads, blocking), requests)

        # A mirror's replies are not Yahoo's, so each address has entries of its own.
        key = f"{settings.yahoo_url or 'yahoo'} v{FORMAT} {key}"
        return cast(T, await cached(key, lifetime, fetch, parse, lasting_at=YAHOO if lasting else None))

    async def _about(
        self,
        ticker: str,
        kind: str,
        lifetime: timedelta,
        read: Callable[[Feed, str], Any],
        parse: Callable[[Any], T],
        requests: int = 1,
        lasting: bool = False,
    ) -> T:
        symbol = normalize(ticker)
        if not is_symbol(symbol):
            raise await self._unknown(symbol)
        return await self._get(f"{kind} {symbol}", lifetime, lambda f: read(f, symbol), parse, requests, lasting)

    async def listing(self, ticker: str) -> Listing:
        """Who the security is, and today's key figures."""

        def parse(raw: Any) -> Listing | None:
            return Listing.parse(raw) if raw else None

        found = await self._about(ticker, "info", PRICES, lambda f, s: f.info(s), parse, requests=2, lasting=True)
        if found is None:
            raise await self._unknown(normalize(ticker))
        return found

    async def history(self, ticker: str, as_of: date | None = None) -> History:
        """Every daily close that the source has and that can be trusted, up to a date or to the latest price."""
        if (found := await self.history_if_any(ticker, as_of=as_of)) is None:
            listing = await self.listing(ticker)
            text = "{source} has no prices for {ticker}. It may be delisted or suspended."
            raise NoData(Message(text, source=self.source, ticker=listing.symbol))
        return found

    async def history_if_any(self, ticker: str, span: Span = "max", as_of: date | None = None) -> History | None:
        """The same for a symbol that no user typed, so that its absence costs no search for what was meant.

        The answer that is being worked on is told of any repair, and of what was withheld.
        """
        if (whole := await self._checked_history(ticker, span)) is None:
            return None
        if not (known := whole.until(as_of).sound()).dates:
            if whole.broken_on == whole.dates[0]:
                raise SuspectData(whole.caveats()[0], source=self.source)
            text = "{source} has no price for {ticker} by {day}. Its prices start on {first}."
            raise NoData(Message(text, source=self.source, ticker=normalize(ticker), day=as_of, first=whole.dates[0]))
        for caveat in known.caveats():
            report_caveat(caveat)
        return known

    async def splits(self, ticker: str) -> dict[date, float] | None:
        """New shares for each old one, by the first day on the new basis. None if the source has no prices."""
        return whole.splits if (whole := await self._checked_history(ticker, "max")) else None

    async def _checked_history(self, ticker: str, span: Span) -> History | None:
        def parse(raw: Any) -> History | SuspectData | None:
            try:
                return read_history(raw, normalize(ticker), self.source)
            except SuspectData as error:  # kept like any reply, since asking again would bring the same
                return error

        found = await self._about(ticker, f"{span} prices", PRICES, lambda f, s: f.history(s, span), parse, 1, True)
        if isinstance(found, SuspectData):
            raise SuspectData(found.message, source=self.source)
        return found

    async def history_reaching(self, ticker: str, day: date) -> History | None:
        """Closes from `day` or earlier, if there are any. The last year's usually do, at a fraction of the cost."""
        recent = await self.history_if_any(ticker, "1y")
        return recent if recent and recent.dates[0] <= day else await self.history_if_any(ticker)

    async def exchange_rates(self, currencies: Sequence[str], to: str) -> dict[str, float]:
        """Roughly what a unit of each currency is worth in another, in one request: for ranking, not for facts."""
        pairs = {f"{currency}{to}=X": currency for currency in sorted(currencies)}
        prices = await self._get(f"quotes {' '.join(pairs)}", FUNDAMENTALS, lambda f: f.prices(list(pairs)), dict)
        return {currency: prices[pair] for pair, currency in pairs.items() if pair in prices}

    async def statements(self, ticker: str, flows: Sequence[str], balances: Sequence[str]) -> list[Column]:
        """These of Yahoo's lines, for each period that has any."""
        kind = f"statements {zlib.crc32(' '.join([*flows, *balances]).encode()):x}"

        def parse(raw: Any) -> list[Column]:
            return [*map(Column.model_validate, raw)]

        return await self._about(
            ticker, kind, FUNDAMENTALS, lambda f, s: f.statements(s, flows, balances), parse, 1, True
        )

    async def headlines(self, ticker: str) -> list[Headline]:
        """The source's news list for the security."""
        return await self._about(ticker, "news", NEWS, lambda feed, s: feed.news(s), Headline.parse_all)

    async def ratings(self, ticker: str) -> Ratings:
        """Brokers' ratings by month, and their latest notes."""
        return await self._about(ticker, "ratings", FUNDAMENTALS, lambda f, s: f.ratings(s), Ratings.model_validate, 2)

    async def fund(self, ticker: str) -> Fund:
        """A fund's costs and holdings. Empty when the source has none."""
        return await self._about(ticker, "fund", FUNDAMENTALS, lambda feed, s: feed.fund(s), Fund.model_validate)

    async def search(self, text: str) -> list[Match]:
        """Securities whose ticker or name is like `text`, best first."""
        words = " ".join(text.lower().split())
        return await self._get(
            f"search {words}", NAMES, lambda f: f.search(words), lambda raw: [*map(Match.parse, raw)]
        )

    async def screen(self, screen: Screen) -> list[Listing]:
        """The stocks that pass, largest first. A screener's quote has no sector, beta or consensus."""
        key = f"screen {screen.model_dump_json(exclude_none=True)}"
        return await self._get(key, FUNDAMENTALS, lambda f: f.screen(screen), lambda raw: [*map(Listing.parse, raw)])

    async def _unknown(self, typed: str) -> UnknownTicker:
        matches: list[Match] = []
        with suppress(SourceDown):
            # A mistyped ticker usually starts right, so shorter and shorter beginnings are tried.
            for text in dict.fromkeys((typed, typed.partition(".")[0], typed[:-1], typed[:3], typed[:2])):
                found = await self.search(text) if text else []
                if matches := [match for match in found if match.symbol != typed and _likeness(text, match) >= ALIKE]:
                    break
        matches.sort(key=lambda match: -_likeness(typed, match))
        hint = Message("Try the company's name, or add the exchange, as in BP.L or SAP.DE.")
        if names := [f"{match.symbol} ({match.name})" for match in matches[:SUGGESTIONS]]:
            hint = Message("Did you mean {names}?", names=names)
        return UnknownTicker(sentences(Message("Unknown ticker {ticker}.", ticker=typed), hint))


def _likeness(text: str, match: Match) -> float:
    """From 0 to 1, for a text that starts the match's ticker, its name or a word of that."""
    typed, name = text.casefold(), match.name.casefold()
    starts = (word[: len(typed)] for word in (match.symbol.casefold(), name, *name.split()))
    return max(SequenceMatcher(None, typed, start).ratio() for start in starts)


class DemoMarket(Market):
    """The fictional companies. They need no network and no cache."""

    is_demo = True
    source = Message("Fictional demo data")

    async def _get(
        self,
        key: str,
        lifetime: timedelta,
        read: Callable[[Feed], Any],
        parse: Callable[[Any], T],
        requests: int = 1,
        lasting: bool = False,
    ) -> T:
        from advisor_core.market.demo import DemoFeed

        return parse(read(DemoFeed()))

    async def _unknown(self, typed: str) -> UnknownTicker:
        from advisor_core.market.demo import TICKERS

        text = "{ticker} is not in the demo, which has only the fictional {tickers}."
        return UnknownTicker(Message(text, ticker=typed, tickers=TICKERS))


def market_for(ticker: str = "") -> Market:
    """The market that lists this ticker."""
    fictional = Settings.current().demo or ticker.strip().upper().endswith(DEMO_SUFFIX)
    return DemoMarket() if fictional else Market()
