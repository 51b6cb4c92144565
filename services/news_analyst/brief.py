"""The news brief on one company: gather the items, judge them, and say what the judgement rests on."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from advisor_core.briefs.news import NewsBrief, Story, Telling
from advisor_core.errors import BadInput, SourceDown
from advisor_core.facts import Fact, FactSheet
from advisor_core.market.market import Market, market_for
from advisor_core.market.records import Headline, Listing
from advisor_core.units import COUNT, NUMBER
from news_analyst import firecrawl
from news_analyst.articles import read_articles
from news_analyst.names import company
from news_analyst.prose import is_web_address, quotation
from news_analyst.relevance import is_about
from news_analyst.settings import NewsSettings
from news_analyst.stories import Item, stories_from

SEARCH_RESULTS = 10
"""Firecrawl bills a search by each ten results."""
SEARCH_WINDOW = timedelta(days=90)
"""A search ranks by relevance, and its date filter does not apply to news. Older results predate the last quarter."""
OLD_NEWS = timedelta(days=30)
PUBLISHER_CHARACTERS = 80

_BROKERS = ("bank", "capital markets", "asset management")


@dataclass
class _Gathered:
    items: list[Item] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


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
    elif found.items:
        found.notes.append("Stories were judged by their headlines and summaries; the articles were not read.")
    if market.is_demo:
        found.notes.append("The company and its stories are fictional.")

    today = as_of or datetime.now(UTC).date()
    stories = _stories(listing, tuple(found.items))
    if not stories:
        found.gaps.append(_why_no_stories(listing.symbol, market.source, found, as_of))
    elif today - (newest := stories[0].published.date()) > OLD_NEWS and not market.is_demo:
        found.notes.append(f"The news is old: the newest story is from {newest}.")
    return NewsBrief(
        title=f"News: {listing.name} ({listing.symbol})",
        ticker=listing.symbol,
        facts=_facts(found, stories),
        stories=stories,
        notes=found.notes,
        gaps=found.gaps,
    )


async def _gather(market: Market, ticker: str, *, search: bool) -> tuple[Listing, _Gathered]:
    listing, headlines = await asyncio.gather(market.listing(ticker), market.headlines(ticker), return_exceptions=True)
    if isinstance(listing, BaseException):
        raise listing
    found = _Gathered()
    if search:
        await _add_search(listing, found)
    if isinstance(headlines, SourceDown) and found.items:
        found.gaps.append(f"The stories come from web search alone. {headlines}")
    elif isinstance(headlines, BaseException):
        raise headlines
    else:
        found.items[:0] = [_item(headline) for headline in headlines if is_web_address(headline.url)]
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
    found.items += [
        _item(Headline(title=r.title, url=r.url, publisher=r.publisher, published=r.published, summary=r.snippet))
        for r in results
        if r.published and timedelta(0) <= datetime.now(UTC) - r.published <= SEARCH_WINDOW
    ]


def _keep_until(as_of: date, found: _Gathered) -> None:
    published = [item for item in found.items if item.telling.published.date() <= as_of]
    if len(published) < len(found.items):
        found.notes.append(f"Stories published after {as_of} were left out.")
    found.items = published


async def _add_articles(found: _Gathered) -> None:
    bodies = await read_articles(item.telling.url for item in found.items)
    found.items = [replace(item, body=bodies.get(item.telling.url, "")) for item in found.items]
    if found.items and not bodies:
        found.gaps.append("No article could be read, so stories were judged by their headlines and summaries.")
    elif not all(item.body for item in found.items):
        found.notes.append("Some articles could not be read; those were judged by their headlines and summaries.")


@lru_cache(maxsize=32)  # Reading twenty articles is most of the work of an answer from the cache.
def _stories(listing: Listing, items: tuple[Item, ...]) -> list[Story]:
    subject = company(listing.symbol, listing.name, listing.summary or "", listing.website or "", listing.kind)
    is_broker = any(trade in (listing.industry or "").lower() for trade in _BROKERS)
    about = [item for item in items if is_about(subject, item.telling.title, item.summary, item.body, is_broker)]
    return stories_from(subject, about)


def _why_no_stories(symbol: str, source: str, found: _Gathered, as_of: date | None) -> str:
    if as_of:
        return f"No story about {symbol} had been published by {as_of} among the latest that {source} lists."
    if found.items:
        return f"None of the latest headlines is about {symbol}: they only mention it, or concern others."
    return f"{source} has no news about {symbol}."


def _facts(found: _Gathered, stories: list[Story]) -> dict[str, Fact]:
    if not found.items:
        return {}
    sheet, source = FactSheet(), " and ".join(found.sources)
    day = max(item.telling.published for item in found.items).date()
    sheet.record("news_headlines", len(found.items), COUNT, day, source, "Headlines read")
    sheet.record("news_stories", len(stories), COUNT, day, source, "Stories about the company")
    if stories:
        for tone in ("positive", "negative"):
            count = sum(story.tone == tone for story in stories)
            sheet.record(f"news_{tone}", count, COUNT, day, f"{source}; tone by rules", f"{tone.title()} stories")
        sheet.derive("news_tone", "(news_positive - news_negative) / news_stories", NUMBER, "Net news tone")
    return sheet.facts
