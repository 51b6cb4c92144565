"""Replies from sources, kept in memory and in the database. Callers that want the same reply share one fetch."""

import asyncio
import json
import math
import threading
import time
import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeVar, cast

from sqlalchemy import Column, Double, LargeBinary, Table, Text, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.caveats import report_caveat, watch_caveats
from advisor_core.db import database
from advisor_core.errors import SourceDown
from advisor_core.market.cache.source_state import outage
from advisor_core.messages import Cause, Message
from advisor_core.settings import Settings

KEPT_FOR = timedelta(days=14)
"""How long an expired reply may still stand in for a source that is down."""
LEASE_SECONDS = 6.0
"""A fetcher renews its claim while it works, so a killed one holds others up for no longer than this."""
POLL_SECONDS = 0.05
RETRY_SECONDS = 30.0
"""While a stale reply stands in, the source is left alone for this long."""
EMPTY_SECONDS = 60.0
"""A source in trouble can say that it has nothing, so that is believed only for this long."""
MEMORY_ENTRIES = 128
"""Enough for the seven reports or so that are being worked on. The rest are read from the database again."""
_SEARCH = " search "

market_cache = Table(
    "market_cache",
    database.metadata,
    Column("key", Text, primary_key=True),
    Column("reply", LargeBinary),
    Column("fetched_at", Double, nullable=False),
    Column("leased_until", Double, nullable=False),
)

Fetch = Callable[[], Awaitable[Any]]


@dataclass(frozen=True)
class _Entry:
    value: Any
    good_until: float
    warning: str | None = None


_memory: OrderedDict[tuple[Any, ...], _Entry] = OrderedDict()
_memory_lock = threading.Lock()
_flights: dict[tuple[Any, ...], "asyncio.Task[_Entry]"] = {}
_expiries: ContextVar[list[float] | None] = ContextVar("expiries", default=None)


@contextmanager
def watch_expiries() -> Iterator[list[float]]:
    """Collect when each reply that is read expires. One that failed or was stale has expired already."""
    seen: list[float] = []
    token = _expiries.set(seen)
    try:
        yield seen
    finally:
        _expiries.reset(token)


async def cached(
    key: str,
    lifetime: timedelta,
    fetch: Fetch,
    parse: Callable[[Any], Any] = lambda raw: raw,
    lasting_at: str | None = None,
) -> Any:
    """`parse` of the JSON that `fetch` gives. The result is shared, so callers must not change it.

    `lasting_at` names a source that does not lose what it once had. An empty reply from it replaces no full one.
    """
    settings = Settings.current()
    name = (settings.database_url or settings.home, key)
    with _memory_lock:
        if entry := _memory.get(name):
            _memory.move_to_end(name)
    expiries = [] if (watching := _expiries.get()) is None else watching
    if entry is None or entry.good_until <= time.time():
        try:
            entry = await _once(name, lambda: _load(key, lifetime.total_seconds(), fetch, parse, lasting_at))
        except Exception:
            expiries.append(-math.inf)
            raise
    expiries.append(-math.inf if entry.warning else entry.good_until)
    if entry.warning:
        report_caveat(entry.warning)
    return entry.value


async def _once(name: tuple[Any, ...], load: Callable[[], Awaitable[_Entry]]) -> _Entry:
    async def remember() -> _Entry:
        _expiries.set(None)  # what a fetch itself reads is no part of any caller's work
        entry = await load()
        with _memory_lock:
            _memory[name] = entry
            while len(_memory) > MEMORY_ENTRIES:
                _memory.popitem(last=False)
        return entry

    def land(task: "asyncio.Task[_Entry]") -> None:
        del _flights[flight]
        if not task.cancelled():
            task.exception()  # read, in case every caller has gone

    flight = (asyncio.get_running_loop(), *name)
    if flight not in _flights:
        _flights[flight] = asyncio.create_task(remember())
        _flights[flight].add_done_callback(land)
    return await asyncio.shield(_flights[flight])


async def _load(key: str, lifetime: float, fetch: Fetch, parse: Callable[[Any], Any], lasting_at: str | None) -> _Entry:
    def entry(value: Any, fetched_at: float) -> _Entry:
        return _Entry(value, fetched_at + (min(lifetime, EMPTY_SECONDS) if lasting_at and not value else lifetime))

    while True:
        reply, fetched_at = await _read(key)
        if reply is not None and time.time() < fetched_at + lifetime:
            with suppress(SourceDown):  # another release may have stored it in another shape
                if (kept := entry(_parsed(reply, parse), fetched_at)).good_until > time.time():
                    return kept
        if await _claim(key, fetched_at):
            break
        await asyncio.sleep(POLL_SECONDS)
    usable = reply is not None and time.time() - fetched_at <= KEPT_FOR.total_seconds()
    stand_in = reply if usable and not (lasting_at and _is_empty(reply)) else None

    async def fetch_something() -> Any:
        if not (raw := await fetch()) and lasting_at and stand_in:
            fault = Message("{source} sent nothing, where it had data before", source=lasting_at)
            raise SourceDown(outage(fault), source=lasting_at)
        return raw

    try:
        return entry(await _fetch_and_store(key, fetch_something, parse), time.time())
    except SourceDown as error:
        if stand_in is None:
            raise
        return _Entry(_parsed(stand_in, parse), time.time() + RETRY_SECONDS, _stale(error, fetched_at))


def _is_empty(reply: bytes | None) -> bool:
    return reply in (_packed({}), _packed([]), _packed(None))


def _packed(raw: Any) -> bytes:
    return zlib.compress(json.dumps(raw, separators=(",", ":")).encode(), 1)


def _parsed(reply: bytes, parse: Callable[[Any], Any]) -> Any:
    try:
        return parse(json.loads(zlib.decompress(reply)))
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise SourceDown(outage("A data source sent a reply that could not be read")) from error


def _stale(error: SourceDown, fetched_at: float) -> Message:
    since, hours = datetime.fromtimestamp(int(fetched_at), UTC), max(1, round((time.time() - fetched_at) / 3600))
    fault = error.message.values.get("fault") or Message("A data source did not answer")
    text = "{cause}, so stale data stands in: it was fetched on {day}, about {hours} h ago."
    return Message(text, cause=fault, day=since.date(), hours=hours).because(Cause.STALE, error.source, since)


async def _read(key: str) -> tuple[bytes | None, float]:
    async with database.transaction() as connection:
        query = select(market_cache.c.reply, market_cache.c.fetched_at).where(market_cache.c.key == key)
        row = (await connection.execute(query)).first()
    return (row.reply, row.fetched_at) if row else (None, 0.0)


async def _claim(key: str, fetched_at: float) -> bool:
    """Take the right to fetch, unless another process has it or has just used it."""
    now = time.time()
    lease = {"leased_until": now + LEASE_SECONDS}
    free = (market_cache.c.leased_until < now) & (market_cache.c.fetched_at == fetched_at)
    async with database.transaction() as connection:
        insert = database.upsert(connection, market_cache).values(key=key, fetched_at=0.0, **lease)
        claim = insert.on_conflict_do_update(index_elements=["key"], set_=lease, where=free)
        return (await connection.execute(claim.returning(market_cache.c.key))).first() is not None


async def _fetch_and_store(key: str, fetch: Fetch, parse: Callable[[Any], Any]) -> Any:
    work = asyncio.ensure_future(fetch())
    stored: dict[str, Any] = {}
    try:
        while not (await asyncio.wait([work], timeout=LEASE_SECONDS / 3))[0]:
            await _set(key, leased_until=time.time() + LEASE_SECONDS)
        reply = _packed(work.result())
        value = _parsed(reply, parse)  # the first caller sees what later ones will, and a bad reply replaces nothing
        stored = {"reply": reply, "fetched_at": time.time()}
        return value
    finally:
        work.cancel()
        await _set(key, leased_until=0.0, **stored)


async def _set(key: str, **values: Any) -> None:
    async with database.transaction() as connection:
        await connection.execute(update(market_cache).where(market_cache.c.key == key).values(values))


def search_key(source: str, text: str) -> str:
    """The key for a search. Its text is a piece of someone's message, and the cache does not know whose."""
    return source + _SEARCH + text


async def forget_searches(connection: AsyncConnection) -> None:
    """Delete every reply that is kept under a `search_key`."""
    await connection.execute(delete(market_cache).where(market_cache.c.key.contains(_SEARCH)))


async def expire() -> None:
    """Delete the replies that are too old even to stand in."""
    now = time.time()
    old = (market_cache.c.fetched_at < now - KEPT_FOR.total_seconds()) & (market_cache.c.leased_until < now)
    async with database.transaction() as connection:
        await connection.execute(delete(market_cache).where(old))


# Keeping what was worked out from cached replies, for as long as they are fresh. Each follow-up in a conversation asks
# the analysts for the same briefs again.

T = TypeVar("T")

KEPT = 10
"""A comparison of five companies, by the two analysts that may share a process."""

_results: OrderedDict[Hashable, tuple[float, Any, list[str]]] = OrderedDict()
_lock = threading.Lock()


async def reused(name: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    """The result of work that depends only on cached replies and the date. It is shared, so must not be changed."""
    key = (Settings.current(), date.today(), name)
    good_until, result, caveats = _results.get(key, (-math.inf, None, []))
    if time.time() < good_until:
        for caveat in caveats:
            report_caveat(caveat)
        return cast(T, result)
    with watch_expiries() as expiries, watch_caveats() as caveats:
        result = await work()
    if (good_until := min(expiries, default=-math.inf)) > time.time():
        with _lock:
            _results[key] = (good_until, result, caveats)
            _results.move_to_end(key)
            while len(_results) > KEPT:
                _results.popitem(last=False)
    return result
