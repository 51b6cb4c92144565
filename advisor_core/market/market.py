"""The one door to market data: typed replies, each cached for as long as its kind stays true."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from difflib import SequenceMatcher
from typing import Any, TypeVar, cast

from pydantic import Field

from advisor_core.errors import NoData, SourceDown, UnknownTicker
from advisor_core.market.cache import cached
from advisor_core.market.feed import Feed, Frequency, Span, StatementKind
from advisor_core.market.history import History
from advisor_core.market.pace import wait_turn, with_backoff
from advisor_core.market.records import Estimates, Fund, Headline, Listing, Match, Ratings, Screen
from advisor_core.market.tickers import DEMO_SUFFIX, is_symbol, normalize
from advisor_core.settings import Environment, Settings

T = TypeVar("T")

PRICES = timedelta(minutes=15)  # the delay of Yahoo's own quotes
NEWS = timedelta(minutes=30)
FUNDAMENTALS = timedelta(hours=12)
NAMES = timedelta(days=7)
SUGGESTIONS = 3
ALIKE = 0.7
"""A search also finds names that merely hold the letters, as Deutsche Telekom does KO. A typo stays above this."""

# yfinance blocks on the network, so this many calls can wait at once.
_threads = ThreadPoolExecutor(max_workers=16, thread_name_prefix="yahoo")


class MarketSettings(Environment):
    """How hard Yahoo Finance is asked."""

    yahoo_rate: float = Field(20, gt=0, description="Most calls a second to Yahoo Finance, over all replicas.")


class Market:
    """Real securities, from Yahoo Finance."""

    is_demo = False
    source = "Yahoo Finance"

    async def _get(self, key: str, lifetime: timedelta, read: Callable[[Feed], Any], parse: Callable[[Any], T]) -> T:
        settings = Settings.current()

        def blocking() -> Any:
            from advisor_core.market.yahoo import YahooFeed

            return read(YahooFeed(settings.yahoo_url, settings.home))

        async def attempt() -> Any:
            rate = MarketSettings.current().yahoo_rate
            await wait_turn("yahoo", rate, burst=max(1, int(rate)))
            return await asyncio.get_running_loop().run_in_executor(_threads, blocking)

        # A mirror's replies are not Yahoo's, so each address has entries of its own.
        key = f"{settings.yahoo_url or 'yahoo'} {key}"
        return cast(T, await cached(key, lifetime, lambda: with_backoff(attempt), parse))

    async def _about(
        self, ticker: str, kind: str, lifetime: timedelta, read: Callable[[Feed, str], Any], parse: Callable[[Any], T]
    ) -> T:
        symbol = normalize(ticker)
        if not is_symbol(symbol):
            raise await self._unknown(symbol)
        return await self._get(f"{kind} {symbol}", lifetime, lambda feed: read(feed, symbol), parse)

    async def listing(self, ticker: str) -> Listing:
        """Who the security is, and today's key figures."""
        found = await self._about(
            ticker, "info", PRICES, lambda feed, s: feed.info(s), lambda raw: Listing.parse(raw) if raw else None
        )
        if found is None:
            raise await self._unknown(normalize(ticker))
        return found

    async def history(self, ticker: str) -> History:
        """Every daily close that the source has."""
        if (found := await self.history_if_any(ticker)) is None:
            listing = await self.listing(ticker)
            raise NoData(f"{self.source} has no prices for {listing.symbol}. It may be delisted or suspended.")
        return found

    async def history_if_any(self, ticker: str, span: Span = "max") -> History | None:
        """The same for a symbol that no user typed, so that its absence costs no search for what was meant."""
        found = await self._about(
            ticker,
            "prices" if span == "max" else f"{span} prices",
            PRICES,
            lambda feed, s: feed.history(s, span),
            lambda raw: History.parse(raw) if raw else None,
        )
        return found if found and found.dates else None

    async def history_reaching(self, ticker: str, day: date) -> History | None:
        """Closes from `day` or earlier, if there are any. The last year's usually do, at a fraction of the cost."""
        recent = await self.history_if_any(ticker, "1y")
        return recent if recent and recent.dates[0] <= day else await self.history_if_any(ticker)

    async def statement(self, ticker: str, kind: StatementKind, frequency: Frequency) -> dict[date, dict[str, float]]:
        """Yahoo's line items by the period's last day. Empty when there are none."""
        return await self._about(
            ticker,
            f"{frequency} {kind}",
            FUNDAMENTALS,
            lambda feed, s: feed.statement(s, kind, frequency),
            lambda raw: {date.fromisoformat(day): items for day, items in raw.items() if items},
        )

    async def headlines(self, ticker: str) -> list[Headline]:
        """The source's news list for the security."""
        return await self._about(ticker, "news", NEWS, lambda feed, s: feed.news(s), Headline.parse_all)

    async def estimates(self, ticker: str) -> Estimates:
        """Brokers' forecasts."""
        return await self._about(
            ticker, "estimates", FUNDAMENTALS, lambda f, s: f.estimates(s), Estimates.model_validate
        )

    async def ratings(self, ticker: str) -> Ratings:
        """Brokers' ratings by month, and their latest notes."""
        return await self._about(ticker, "ratings", FUNDAMENTALS, lambda f, s: f.ratings(s), Ratings.model_validate)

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
        names = ", ".join(f"{match.symbol} ({match.name})" for match in matches[:SUGGESTIONS])
        hint = (
            f"Did you mean {names}?" if names else "Try the company's name, or add the exchange, as in BP.L or SAP.DE."
        )
        return UnknownTicker(f"Unknown ticker {typed}. {hint}")


def _likeness(text: str, match: Match) -> float:
    """From 0 to 1, for a text that starts the match's ticker, its name or a word of that."""
    typed, name = text.casefold(), match.name.casefold()
    starts = (word[: len(typed)] for word in (match.symbol.casefold(), name, *name.split()))
    return max(SequenceMatcher(None, typed, start).ratio() for start in starts)


class DemoMarket(Market):
    """The fictional companies. They need no network and no cache."""

    is_demo = True
    source = "Fictional demo data"

    async def _get(self, key: str, lifetime: timedelta, read: Callable[[Feed], Any], parse: Callable[[Any], T]) -> T:
        from advisor_core.market.demo import DemoFeed

        return parse(read(DemoFeed()))

    async def _unknown(self, typed: str) -> UnknownTicker:
        from advisor_core.market.demo import TICKERS

        return UnknownTicker(f"{typed} is not in the demo, which has only the fictional {', '.join(TICKERS)}.")


def market_for(ticker: str = "") -> Market:
    """The market that lists this ticker."""
    fictional = Settings.current().demo or ticker.strip().upper().endswith(DEMO_SUFFIX)
    return DemoMarket() if fictional else Market()
