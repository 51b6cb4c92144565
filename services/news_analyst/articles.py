"""The text of the articles behind headlines, and where the news analyst may go on the web for it."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from pydantic import Field, SecretStr

from advisor_core.errors import SourceDown
from advisor_core.market.cache import cached
from advisor_core.public_web import NotPublic, Page, PublicWeb
from advisor_core.settings import BaseUrl, Environment, Settings


class NewsSettings(Environment):
    """Articles and web search."""

    read_articles: bool | None = Field(
        None,
        description="Fetch the article behind each headline. Unset, it is on unless ADVISOR_YAHOO_URL is set.",
    )
    firecrawl_api_key: SecretStr | None = Field(
        None, validation_alias="FIRECRAWL_API_KEY", description="Add web search to the news analyst."
    )
    firecrawl_url: BaseUrl = Field("https://api.firecrawl.dev", description="Send Firecrawl requests to this address.")

    @property
    def reads_articles(self) -> bool:
        """Whoever sends Yahoo's traffic to a mirror does not expect requests to every publisher that it links to."""
        return Settings.current().yahoo_url is None if self.read_articles is None else self.read_articles


DEADLINE_SECONDS = 4.0
"""Articles are read side by side, so this is also what a slow web can add to a report."""
MAX_ARTICLES = 20
MAX_PAGE_BYTES = 3_000_000
"""News pages are mostly script, and pass a megabyte."""
MAX_CHARACTERS = 6_000
"""About a thousand words: enough to tell what an article is about."""
TEXT_LIFETIME = timedelta(days=7)
FAILURE_LIFETIME = timedelta(minutes=30)

WEB = PublicWeb()

# One page is parsed at a time. That bounds memory, and pages that still wait at the deadline are never parsed.
_parser = ThreadPoolExecutor(max_workers=1, thread_name_prefix="articles")


async def read_articles(urls: Iterable[str]) -> dict[str, str]:
    """The text of each article that could be read in time, by its address."""
    wanted = list(dict.fromkeys(urls))[:MAX_ARTICLES]
    texts = await asyncio.gather(*map(_article, wanted))
    return {url: text for url, text in zip(wanted, texts, strict=True) if text}


async def _article(url: str) -> str:
    # The outer entry remembers any outcome briefly. The inner one keeps a success for long.
    async def attempt() -> str:
        with suppress(SourceDown, NotPublic, TimeoutError):
            return str(await cached(f"article {url}", TEXT_LIFETIME, lambda: _download(url)))
        return ""

    return str(await cached(f"article attempt {url}", FAILURE_LIFETIME, attempt))


async def _download(url: str) -> str:
    async with asyncio.timeout(DEADLINE_SECONDS):
        page = await WEB.fetch(url, MAX_PAGE_BYTES, DEADLINE_SECONDS)
        is_html = page.media_type in ("text/html", "application/xhtml+xml")
        if is_html and (text := await asyncio.get_running_loop().run_in_executor(_parser, _main_text, page)):
            return text[:MAX_CHARACTERS]
    raise SourceDown("The page holds no article.")


def _main_text(page: Page) -> str | None:
    import trafilatura  # Slow to import and large, so only an analyst that reads articles pays for it.

    html: str | bytes = page.content
    if page.charset:
        with suppress(LookupError, UnicodeError):
            html = page.content.decode(page.charset)
    if isinstance(html, bytes) and not html.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return None  # trafilatura would unpack compressed bytes, past our limit on size.
    try:
        return trafilatura.extract(html, fast=True, include_comments=False, include_tables=False)
    except Exception:  # A stranger's page may break the parser in any way, and costs only that page.
        return None
