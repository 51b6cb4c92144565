"""Asking SEC EDGAR, within its fair-access rules."""

import asyncio
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar, cast

import httpx
import msgspec

from advisor_core.errors import NoData, RateLimited, SourceDown
from advisor_core.market.cache import cached
from advisor_core.market.pace import wait_turn, with_backoff
from advisor_core.market.sec_contact import SecSettings
from advisor_core.messages import SEC
from advisor_core.public_web import certificates
from advisor_core.settings import Settings
from financial_analyst.sec.company_facts import reduce
from financial_analyst.sec.filings import Filings

T = TypeVar("T")

PRODUCT = "a2a-financial-advisor"
REQUESTS_A_SECOND = 8
"""The SEC allows ten, counted over all of a user's machines."""

FORMAT = 1
"""Raise this when `Filings` or the way that it is read changes, so that older cached ones are not used."""

FILINGS = timedelta(hours=6)
TICKERS = timedelta(days=1)
PAUSE = timedelta(minutes=2)
"""After a failure the SEC is left alone for this long, so that only one report waits for it."""

# Yahoo gives other exchanges a suffix, and marks indices with ^ and currencies and futures with =.
_US_SYMBOL = re.compile(r"[A-Z]{1,5}(-[A-Z]{1,2})?")


class _Company(msgspec.Struct):
    ticker: str
    cik_str: int


def may_file(symbol: str) -> bool:
    """Whether the symbol has the form of a US listing."""
    return bool(_US_SYMBOL.fullmatch(symbol))


async def filings_of(symbol: str) -> Filings | None:
    """The company's filed statements, or None if the SEC has none. Raises `SourceDown`."""

    async def fetch() -> Any:
        if (cik := (await _filers()).get(symbol)) is None:
            return None
        path = f"/api/xbrl/companyfacts/CIK{cik:010}.json"
        filings = await _read("https://data.sec.gov", path, lambda body: reduce(body, cik))
        return filings and filings.model_dump(mode="json")

    found = await cached(
        _key(f"filings-v{FORMAT} {symbol}"), FILINGS, fetch, lambda raw: raw and Filings.model_validate(raw)
    )
    return cast(Filings | None, found)


async def _filers() -> dict[str, int]:
    """Each ticker's Central Index Key."""

    def keys(body: bytearray) -> dict[str, int]:
        companies = msgspec.json.decode(body, type=dict[str, _Company], strict=False)
        return {company.ticker: company.cik_str for company in companies.values()}

    async def fetch() -> dict[str, int]:
        if (found := await _read("https://www.sec.gov", "/files/company_tickers.json", keys)) is None:
            raise _unreadable()
        return found

    return cast(dict[str, int], await cached(_key("tickers"), TICKERS, fetch))


async def _read(host: str, path: str, parse: Callable[[bytearray], T]) -> T | None:
    """What `parse` makes of the JSON at that path, or None if there is none."""
    body = await _get(host, path)
    try:
        return None if body is None else await asyncio.to_thread(parse, body)
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError):
        raise _unreadable() from None


def _key(name: str) -> str:
    return f"{Settings.current().sec_url or 'sec'} sec {name}"


async def _get(host: str, path: str) -> bytearray | None:
    """A recent failure, in any process, is raised again at once."""
    settings = SecSettings.current()
    if reason := await _recent_failure(settings):
        raise SourceDown(reason, source=SEC)
    try:
        return await _get_in_time((Settings.current().sec_url or host) + path, settings)
    except SourceDown as error:
        await _recent_failure(settings, str(error))
        error.source = SEC
        raise


async def _recent_failure(settings: SecSettings, new_reason: str | None = None) -> str | None:
    """Why the SEC last failed, while the pause lasts. Giving a reason starts a pause."""

    async def store() -> str:
        if new_reason is None:
            raise NoData
        return new_reason

    with suppress(NoData):
        # Kept by user agent, so that someone who sets a contact on being refused need not wait.
        return cast(str, await cached(_key(f"failure {settings.sec_contact}"), PAUSE, store))
    return None


async def _get_in_time(url: str, settings: SecSettings) -> bytearray | None:
    tls: ssl.SSLContext | bool = await asyncio.to_thread(certificates) if url.startswith("https") else False
    try:
        async with httpx.AsyncClient(
            headers={"User-Agent": f"{PRODUCT} {settings.sec_contact or ''}".strip()}, timeout=None, verify=tls
        ) as client:
            status, body = await asyncio.wait_for(with_backoff(lambda: _attempt(client, url)), settings.sec_timeout)
    except TimeoutError:
        raise SourceDown("SEC EDGAR did not answer in time. Try again later.") from None
    if status == 404:
        return None
    if status == 403:
        raise SourceDown(
            "SEC EDGAR refused the request. It asks who is calling: set ADVISOR_SEC_CONTACT to your name and "
            "e-mail address."
        )
    if status != 200 or not re.match(rb"\s*{", body):  # as from a proxy, or a maintenance page
        raise _unreadable()
    return body


async def _attempt(client: httpx.AsyncClient, url: str) -> tuple[int, bytearray]:
    """The status and the body. Raises only where another try may go better."""
    await wait_turn("sec", REQUESTS_A_SECOND, burst=2)
    body = bytearray()  # httpx would hold two copies, and keep one until the next garbage collection
    with suppress(httpx.HTTPError):
        async with client.stream("GET", url) as reply:
            async for chunk in reply.aiter_bytes():
                body += chunk
        if reply.status_code == 429:
            raise RateLimited("SEC EDGAR is rate-limiting requests. Try again in a few minutes.")
        if not reply.is_server_error:
            return reply.status_code, body
    raise SourceDown("SEC EDGAR is down or cannot be reached. Try again later.")


def _unreadable() -> SourceDown:
    return SourceDown("SEC EDGAR sent a reply that could not be read. Try again later.")
