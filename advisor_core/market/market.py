"""The one door to market data: typed replies, each cached for as long as its kind stays true."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from difflib import SequenceMatcher
from functools import cache
from typing import Any, cast, get_type_hints

from pydantic import TypeAdapter

from advisor_core.caveats import report_caveat
from advisor_core.errors import AdvisorError, NoData, SourceDown, SuspectData, UnknownTicker
from advisor_core.market.cache import cached, search_key
from advisor_core.market.cache.pace import AT_ONCE, Rate, politely
from advisor_core.market.cache.source_state import Source, SourceState, outage, states_of
from advisor_core.market.checks.reading import read_history
from advisor_core.market.history import History
from advisor_core.market.providers import Provider, chosen_provider
from advisor_core.market.records import Column, Fund, Headline, Listing, Match, PriceSeries, Ratings, Screen, Span
from advisor_core.market.tickers import DEMO_SUFFIX, is_symbol, normalize
from advisor_core.messages import SEC, Message, sentences
from advisor_core.settings import Settings

FORMAT = 3
"""Raise this when the shape of a record changes, so that older cached ones are not used."""
PRICES = timedelta(minutes=15)  # the usual delay of free quotes
NEWS = timedelta(minutes=30)
FUNDAMENTALS = timedelta(hours=12)
NAMES = timedelta(days=7)
_LASTING = ("listing", "prices", "statements")
"""What a source once had of these does not vanish, so an empty reply in its place is an outage."""
SUGGESTIONS = 3
ALIKE = 0.7
"""A search also finds names that merely hold the letters, as Deutsche Telekom does KO. A typo stays above this."""

BURST_SECONDS = 15
"""After a rest, this many seconds' requests may go at once: three reports' worth, at the default rate."""

_threads = ThreadPoolExecutor(max_workers=AT_ONCE, thread_name_prefix="provider")
logger = logging.getLogger(__name__)


@cache
def _reply_type(method: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(getattr(Provider, method))["return"])


class Market:
    """One provider's securities: checked and, unless it is offline, cached and asked for politely."""

    def __init__(self, provider: Provider | None = None) -> None:
        self.provider = provider or chosen_provider()
        self.source, self.is_demo = self.provider.name, self.provider.fictional

    async def _get(
        self, method: str, arguments: Sequence[Any], lifetime: timedelta, then: Callable[[Any], Any] = lambda r: r
    ) -> Any:
        """`then` of what a method of the provider returns."""
        provider, reply, loop = self.provider, _reply_type(method), asyncio.get_running_loop()

        def ask() -> Any:
            try:
                return reply.validate_python(getattr(provider, method)(*arguments))
            except AdvisorError:
                raise
            except Exception as error:  # another package's provider can fail in any way
                logger.info("%s failed in %s", self.source, method, exc_info=True)
                cause = Message("no answer" if isinstance(error, OSError) else "its reply could not be read")
                fault = Message("{source} is down or cannot be reached ({cause})", source=self.source, cause=cause)
                raise SourceDown(outage(fault), source=self.source) from error

        if provider.offline or getattr(type(provider), method) is getattr(Provider, method):
            return then(await loop.run_in_executor(_threads, ask))

        async def fetch() -> Any:
            source, rate = Source(self.source, provider.address), Rate(provider.rate, provider.rate * BURST_SECONDS)
            requests = provider.requests.get(method, 1)
            found = await politely(source, rate, lambda: loop.run_in_executor(_threads, ask), requests)
            return reply.dump_python(found, mode="json", exclude_defaults=True)

        origin, about = f"{self.source} {provider.address} v{FORMAT}", " ".join(map(str, arguments))
        key = search_key(origin, about) if method == "search" else f"{origin} {method} {about}"
        lasting_at = self.source if method in _LASTING else None
        return await cached(key, lifetime, fetch, lambda raw: then(reply.validate_python(raw)), lasting_at)

    async def _symbol(self, ticker: str) -> str:
        if not is_symbol(symbol := normalize(ticker)):
            raise await self._unknown(symbol)
        return symbol

    async def listing(self, ticker: str) -> Listing:
        """Who the security is, and today's key figures."""
        found: Listing | None = await self._get("listing", [await self._symbol(ticker)], PRICES)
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
        def check(sent: PriceSeries | None) -> History | SuspectData | None:
            try:
                return read_history(sent, normalize(ticker), self.source) if sent and sent.dates else None
            except SuspectData as error:  # kept like any reply, since asking again would bring the same
                return error

        found: History | SuspectData | None = await self._get(
            "prices", [await self._symbol(ticker), span], PRICES, check
        )
        if isinstance(found, SuspectData):
            raise SuspectData(found.message, source=self.source)
        return found

    async def history_reaching(self, ticker: str, day: date) -> History | None:
        """Closes from `day` or earlier, if there are any. The last year's usually do, at a fraction of the cost."""
        recent = await self.history_if_any(ticker, "1y")
        return recent if recent and recent.dates[0] <= day else await self.history_if_any(ticker)

    async def exchange_rates(self, currencies: Sequence[str], to: str) -> dict[str, float]:
        """Roughly what a unit of each currency is worth in another, in one request: for ranking, not for facts."""
        return dict(await self._get("exchange_rates", [sorted(currencies), to], FUNDAMENTALS))

    async def statements(self, ticker: str) -> list[Column]:
        """Each period that has any line, unchecked."""
        return list(await self._get("statements", [await self._symbol(ticker)], FUNDAMENTALS))

    async def headlines(self, ticker: str) -> list[Headline]:
        """The source's news list for the security."""
        return list(await self._get("headlines", [await self._symbol(ticker)], NEWS))

    async def ratings(self, ticker: str) -> Ratings:
        """Brokers' ratings by month, and their latest notes."""
        return cast(Ratings, await self._get("ratings", [await self._symbol(ticker)], FUNDAMENTALS))

    async def fund(self, ticker: str) -> Fund:
        """A fund's costs and holdings. Empty when the source has none."""
        return cast(Fund, await self._get("fund", [await self._symbol(ticker)], FUNDAMENTALS))

    async def search(self, text: str) -> list[Match]:
        """Securities whose ticker or name is like `text`, best first."""
        return list(await self._get("search", [" ".join(text.lower().split())], NAMES))

    async def screen(self, screen: Screen) -> list[Listing]:
        """The stocks that pass, largest first. A screener's quote may have no sector, beta or consensus."""
        return list(await self._get("screen", [screen], FUNDAMENTALS))

    async def _unknown(self, typed: str) -> UnknownTicker:
        if why := self.provider.why_unknown(typed):
            return UnknownTicker(why)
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


def market_for(ticker: str = "") -> Market:
    """The market that lists this ticker."""
    fictional = Settings.current().demo or ticker.strip().upper().endswith(DEMO_SUFFIX)
    return Market(chosen_provider("demo" if fictional else None))


async def states() -> list[SourceState]:
    """The state of each source that is asked over the network."""
    provider = chosen_provider()
    return [] if provider.offline else await states_of(provider.name, SEC)
