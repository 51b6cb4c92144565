"""What the news analyst can do."""

from datetime import date
from typing import Annotated

from pydantic import Field, StringConstraints

from advisor_core.briefs.news import NewsBrief, WebPage, WebResults
from advisor_core.errors import BadInput
from advisor_core.market.tickers import Ticker
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.settings import Settings
from advisor_core.skills import Expert, skill
from news_analyst import firecrawl
from news_analyst.brief import news_brief
from news_analyst.prose import quotation

EXCERPT_CHARACTERS = 800

Query = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=500),  # Firecrawl's limit
    Field(description="What to search for."),
]


@skill(examples=["What is the latest news on AAPL?", "Show me headlines about Rolls-Royce."])
async def get_news(ticker: Ticker) -> NewsBrief:
    """The latest headlines about a company, dated and linked, without those that only mention it."""
    return await news_brief(ticker, in_depth=False)


@skill(examples=["Search the web for chip export rules.", "Look up reports on the Roundup settlement."])
async def web_search(
    query: Query,
    limit: Annotated[int, Field(ge=1, le=10, description="How many pages to read.")] = 5,
    source: Annotated[firecrawl.Source, Field(description="Search the whole web, or only news.")] = "web",
) -> WebResults:
    """Search the web and quote the start of each page found. Needs FIRECRAWL_API_KEY."""
    if Settings.current().demo:
        raise BadInput(
            sentences("The demo runs offline, so it cannot search the web.", ByScreen(Message("Run without --demo.")))
        )
    results = await firecrawl.search(query, source, limit, scrape=True)
    pages = {
        result.url: WebPage(
            title=quotation(result.title),
            url=result.url,
            publisher=result.publisher,
            published=result.published.date() if result.published else None,
            excerpt=quotation(result.text or result.snippet, EXCERPT_CHARACTERS),
        )
        for result in results
    }
    gaps = [] if pages else ["The search found no pages. Try other words."]
    return WebResults(title="Web search", pages=list(pages.values()), gaps=gaps)


@skill(examples=["Is the news on NVDA good or bad?", "What has happened at Bayer lately?"])
async def analyze(
    ticker: Ticker,
    as_of: Annotated[date | None, Field(description="Use only what had been published by this date.")] = None,
) -> NewsBrief:
    """Dated, linked stories about a company, each told once and tagged with its event and its tone."""
    return await news_brief(ticker, as_of, in_depth=True)


ANALYST = Expert(
    "news_analyst",
    "Finds the news that is about a company, groups retellings, and tags each story's event and tone.",
    (get_news, web_search, analyze),
)
