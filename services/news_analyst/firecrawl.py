"""Web search through Firecrawl's v2 API, which can also scrape each result."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx
from pydantic import AwareDatetime, BaseModel

from advisor_core.errors import BadInput, RateLimited, SourceDown
from advisor_core.market.cache import cached
from advisor_core.public_web import CONNECT_SECONDS
from news_analyst.articles import MAX_CHARACTERS, NewsSettings
from news_analyst.prose import is_web_address

LIFETIME = timedelta(minutes=30)
"""Every search costs credits."""
SEARCH_SECONDS = 6
SCRAPE_SECONDS = 25

Source = Literal["news", "web"]

_AGE = re.compile(r"(\d{1,3}|an?) (second|sec|minute|min|hour|day|week|month|year)s? ago")
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_DATE_FORMATS = ("%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y")
_MARKDOWN_IMAGE = re.compile(r"!\[[^\]]{0,300}\]\([^)]{0,2000}\)")
_MARKDOWN_LINK = re.compile(r"\[([^\]]{0,300})\]\([^)]{0,2000}\)")
_PROSE_WORDS = 12
"""A scraped line with fewer words is a menu entry, a caption or a byline."""


class Result(BaseModel):
    """A page that Firecrawl found."""

    title: str
    url: str
    publisher: str
    published: AwareDatetime | None
    snippet: str
    text: str


async def search(query: str, source: Source, limit: int, *, scrape: bool) -> list[Result]:
    """Results, best first. Raises `BadInput` for a missing or refused key, else `SourceDown`."""
    settings = NewsSettings.current()
    if settings.firecrawl_api_key is None:
        raise BadInput("Web search needs a Firecrawl key. Set FIRECRAWL_API_KEY, or use get_news, which needs none.")
    key = settings.firecrawl_api_key.get_secret_value().strip()
    if not (key and key.isascii() and key.isprintable()):
        raise BadInput("FIRECRAWL_API_KEY holds characters that no key has. Copy the key again.")
    seconds = SCRAPE_SECONDS if scrape else SEARCH_SECONDS
    request: dict[str, Any] = {"query": query, "sources": [source], "limit": limit, "timeout": seconds * 1000}
    if scrape:
        # With no parsers, a long PDF is not billed by the page.
        request["scrapeOptions"] = {"formats": ["markdown"], "onlyMainContent": True, "parsers": []}

    async def fetch() -> list[dict[str, Any]]:
        items = await _post(f"{settings.firecrawl_url}/v2/search", key, request, source, seconds)
        now = datetime.now(UTC)
        return [result.model_dump(mode="json") for item in items[:limit] if (result := _result(item, now))]

    digest = hashlib.sha256(json.dumps([settings.firecrawl_url, request]).encode()).hexdigest()
    found = await cached(f"firecrawl {digest}", LIFETIME, fetch, lambda raw: [*map(Result.model_validate, raw)])
    return list(found)


async def _post(url: str, key: str, request: dict[str, Any], source: Source, seconds: int) -> list[Any]:
    try:
        async with httpx.AsyncClient(timeout=httpx.Timeout(seconds + 1, connect=CONNECT_SECONDS)) as client:
            response = await client.post(url, json=request, headers={"Authorization": f"Bearer {key}"})
    except httpx.HTTPError as error:
        raise SourceDown("Firecrawl did not answer. Try again later.") from error
    match response.status_code:
        case 401 | 403:
            raise BadInput("Firecrawl refused the key. Check FIRECRAWL_API_KEY.")
        case 402:
            raise SourceDown("Firecrawl says that the account has no credits left. Add some, or unset its key.")
        case 429:
            raise RateLimited("Firecrawl is rate-limiting this key. Try again in a minute.")
        case 200:
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                reply = response.json()
                if reply["success"]:
                    return list(reply["data"].get(source) or [])
    raise SourceDown("Firecrawl is down, or sent a reply that cannot be read. Try again later.")


def _result(item: Any, now: datetime) -> Result | None:
    if not isinstance(item, dict):
        return None
    metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}

    def field(*names: str) -> str:
        values = (where.get(name) for name in names for where in (item, metadata))
        return next((value for value in values if isinstance(value, str) and value.strip()), "")

    url, title = field("url", "sourceURL"), field("title")
    if not (title and is_web_address(url)):
        return None
    return Result(
        title=title,
        url=url,
        publisher=(urlsplit(url).hostname or "").removeprefix("www."),
        published=parse_date(field("publishedTime"), now) or parse_date(field("date"), now),
        snippet=field("snippet", "description")[:MAX_CHARACTERS],
        text=_prose_of(field("markdown")),
    )


def parse_date(text: str, now: datetime) -> datetime | None:
    """A date as search engines write it: "3 days ago", "Feb 3, 2026" or ISO 8601."""
    text = text.strip()
    if age := _AGE.fullmatch(text.lower().replace("yesterday", "1 day ago")):
        return now - timedelta(days=(int(age[1]) if age[1].isdigit() else 1) * _DAYS.get(age[2], 0))
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC)
    return None


def _prose_of(markdown: str) -> str:
    lines = _MARKDOWN_LINK.sub(r"\1", _MARKDOWN_IMAGE.sub("", markdown[: MAX_CHARACTERS * 5])).splitlines()
    return "\n".join(line.strip("#>* ") for line in lines if len(line.split()) >= _PROSE_WORDS)[:MAX_CHARACTERS]
