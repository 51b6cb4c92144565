"""The news brief on one company: gather the items, judge them, and say what the judgement rests on."""

import asyncio
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from advisor_core.briefs.news import NewsBrief, Story, Telling
from advisor_core.errors import BadInput, SourceDown
from advisor_core.market.market import Market, market_for
from advisor_core.market.records import Headline, Listing
from advisor_core.messages import Message, composite
from advisor_core.sheet import Sheet
from advisor_core.units import COUNT, NUMBER
from news_analyst import firecrawl
from news_analyst.articles import NewsSettings, read_articles
from news_analyst.names import company
from news_analyst.prose import is_web_address, quotation
from news_analyst.relevance import is_about
from news_analyst.stories import Item, stories_from

SEARCH_RESULTS = 10
"""Firecrawl bills a search by each ten results."""
SEARCH_WINDOW = timedelta(days=90)
"""A search ranks by relevance, and its date filter does not apply to news. Older results predate the last quarter."""
OLD_NEWS = timedelta(days=30)
PUBLISHER_CHARACTERS = 80

_BROKERS = ("bank", "capital markets", "asset management")


class _Gathered(Sheet):
    def __init__(self, day: date) -> None:
        super().__init__(day)
        self.read: list[Item] = []
        self.sources: list[str] = []


async def news_brief(ticker: str, as_of: date | None = None, *, in_depth: bool) -> NewsBrief:
    """The stories about a security. `in_depth` adds web search and article bodies, where they are allowed."""
    market, settings = market_for(ticker), NewsSettings.current()
    # Pages and search results are today's: an article may have been rewritten since a past date.
    on_the_web = in_depth and not market.is_demo and as_of is None
    listing, found = await _gather(market, ticker, search=on_the_web and settings.firecrawl_api_key is not None)
    if as_of:
        _keep_until(as_of, found)
    if on_the_web and settings.reads_articles:
        await _add_articles(found)
    elif found.read:
        found.notes.append("Stories were judged by their headlines and summaries; the articles were not read.")
    if market.is_demo:
        found.notes.append("The company and its stories are fictional.")

    today = as_of or found.day
    stories = _stories(listing, tuple(found.read))
    if not stories:
        found.gap(_why_no_stories(found, as_of), ticker=listing.symbol, source=Message(market.source), day=as_of)
    elif today - (newest := stories[0].published.date()) > OLD_NEWS and not market.is_demo:
        found.note("The news is old: the newest story is from {day}.", day=newest)
    _count(found, stories)
    title = composite(Message("News"), f"{listing.name} ({listing.symbol})")
    return found.answer(NewsBrief, title, ticker=listing.symbol, stories=stories)


async def _gather(market: Market, ticker: str, *, search: bool) -> tuple[Listing, _Gathered]:
    listing, headlines = await asyncio.gather(market.listing(ticker), market.headlines(ticker), return_exceptions=True)
    if isinstance(listing, BaseException):
        raise listing
    found = _Gathered(datetime.now(UTC).date())
    if search:
        await _add_search(listing, found)
    if isinstance(headlines, SourceDown) and found.read:
        found.gaps.append(headlines.as_gap("The stories come from web search alone."))
    elif isinstance(headlines, BaseException):
        raise headlines
    else:
        found.read[:0] = [_item(headline) for headline in headlines if is_web_address(headline.url)]
        found.sources.insert(0, market.source)
    return listing, found


def _item(headline: Headline) -> Item:
    telling = Telling(
        title=quotation(headline.title),
        url=headline.url,
        publisher=quotation(headline.publisher, PUBLISHER_CHARACTERS),
        published=headline.published.astimezone(UTC),
    )
    return Item(telling, quotation(headline.summary or ""))


async def _add_search(listing: Listing, found: _Gathered) -> None:
    try:
        results = await firecrawl.search(f"{listing.name} {listing.symbol}", "news", SEARCH_RESULTS, scrape=False)
    except (SourceDown, BadInput) as error:
        found.gaps.append(error.as_gap("Web search was left out."))
        return
    found.sources.append("Firecrawl")
    found.read += [
        _item(Headline(title=r.title, url=r.url, publisher=r.publisher, published=r.published, summary=r.snippet))
        for r in results
        if r.published and timedelta(0) <= datetime.now(UTC) - r.published <= SEARCH_WINDOW
    ]


def _keep_until(as_of: date, found: _Gathered) -> None:
    published = [item for item in found.read if item.telling.published.date() <= as_of]
    if len(published) < len(found.read):
        found.note("Stories published after {day} were left out.", day=as_of)
    found.read = published


async def _add_articles(found: _Gathered) -> None:
    bodies = await read_articles(item.telling.url for item in found.read)
    found.read = [replace(item, body=bodies.get(item.telling.url, "")) for item in found.read]
    if found.read and not bodies:
        found.gaps.append("No article could be read, so stories were judged by their headlines and summaries.")
    elif not all(item.body for item in found.read):
        found.notes.append("Some articles could not be read; those were judged by their headlines and summaries.")


@lru_cache(maxsize=32)  # Reading twenty articles is most of the work of an answer from the cache.
def _stories(listing: Listing, items: tuple[Item, ...]) -> list[Story]:
    subject = company(listing.symbol, listing.name, listing.summary or "", listing.website or "", listing.kind)
    is_broker = any(trade in (listing.industry or "").lower() for trade in _BROKERS)
    about = [item for item in items if is_about(subject, item.telling.title, item.summary, item.body, is_broker)]
    return stories_from(subject, about)


def _why_no_stories(found: _Gathered, as_of: date | None) -> str:
    if as_of:
        return "No story about {ticker} had been published by {day} among the latest that {source} lists."
    if found.read:
        return "None of the latest headlines is about {ticker}: they only mention it, or concern others."
    return "{source} has no news about {ticker}."


def _count(found: _Gathered, stories: list[Story]) -> None:
    if not found.read:
        return
    source, *others = map(Message, found.sources)
    found.source = Message("{one} and {other}", one=source, other=others[0]) if others else source
    found.day = max(item.telling.published for item in found.read).date()
    found.put("news_headlines", len(found.read), COUNT, "Headlines read")
    found.put("news_stories", len(stories), COUNT, "Stories about the company")
    if stories:
        by_rules = Message("{source}; tone by rules", source=found.source)
        for tone, label in (("positive", "Positive stories"), ("negative", "Negative stories")):
            found.put(f"news_{tone}", sum(story.tone == tone for story in stories), COUNT, label, by_rules)
        found.derive("news_tone", "(news_positive - news_negative) / news_stories", NUMBER, "Net news tone")
