"""Asking a source politely: few requests at once, at a rate that all replicas share, and not at all during a pause."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Column, Double, Table, Text, case

from advisor_core.db import database
from advisor_core.errors import RateLimited, Refused, SourceDown
from advisor_core.market.cache.source_state import FAILURES, Source, reason_in

T = TypeVar("T")

AT_ONCE = 4
"""Requests to one source from one process. node-yahoo-finance2 settled on this many after its users were banned."""
PAUSES_WHEN_LIMITED = (1, 2, 30, 60, 120, 300, 900)
"""Seconds, after each further 429. The first two are waited out, in case the limit is one of bursts."""
FORGIVEN_AFTER = 300
"""Seconds with no failure, after which pauses start short again. One route can be limited while others answer."""
LONGEST_WAIT = 3.0
"""A caller waits for a pause that ends within this many seconds, and is told of any longer one at once."""
LONGEST_PAUSE = 24 * 3600
"""A Retry-After beyond this is taken for a slip."""
WAIT_AFTER_BLIP = 0.2
POLL_SECONDS = 0.1

source_pace = Table(
    "source_pace",
    database.metadata,
    Column("source", Text, primary_key=True),
    Column("next_at", Double, nullable=False),
)

_places: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, asyncio.Semaphore]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Rate:
    """Requests a second, after a first `burst`."""

    per_second: float
    burst: float = 1


async def politely(source: Source, rate: Rate, call: Callable[[], Awaitable[T]], requests: int = 1) -> T:
    """The result of a call that makes so many requests. A blip or a short limit is waited out."""
    places = _places.setdefault(asyncio.get_running_loop(), {}).setdefault(source.name, asyncio.Semaphore(AT_ONCE))
    tries = 0
    while True:
        async with places:
            await _outlast_pause(source)
            await wait_turn(source.name, rate, requests)
            failures = await _outlast_pause(source, claim=True)
            asked_at, tries = time.time(), tries + 1
            try:
                result = await call()
            except SourceDown as error:
                pause = await _record(source, asked_at, error, failures)
                last_try = 3 if isinstance(error, RateLimited) else 1 if isinstance(error, Refused) else 2
                if tries >= last_try or pause > LONGEST_WAIT:
                    raise
            else:
                await source.answered(asked_at)
                return result
        await asyncio.sleep(WAIT_AFTER_BLIP)


async def wait_turn(source: str, rate: Rate, requests: int = 1) -> None:
    """Wait until so many more requests keep every process on this database within the rate."""
    now, gap = time.time(), 1 / rate.per_second
    booked = case((source_pace.c.next_at > now, source_pace.c.next_at), else_=now) + requests * gap
    async with database.transaction() as connection:
        insert = database.upsert(connection, source_pace).values(source=source, next_at=now + requests * gap)
        update = insert.on_conflict_do_update(index_elements=["source"], set_={"next_at": booked})
        next_at = (await connection.execute(update.returning(source_pace.c.next_at))).scalar_one()
    if (wait := next_at - rate.burst * gap - time.time()) > 0:
        await asyncio.sleep(wait)


def retry_after(header: str | None) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date. 0 if there is none."""
    text, seconds = (header or "").strip(), 0.0
    with suppress(ValueError, OverflowError):
        seconds = int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    return min(max(seconds, 0), LONGEST_PAUSE)


async def _outlast_pause(source: Source, claim: bool = False) -> int:
    """Wait for a short pause to end, and raise the failure behind a long one. Returns the pauses so far.

    After a pause, one request finds out whether it may end. With `claim`, this waits to be that one, or for its news.
    """
    while (state := await source.read()) and state.paused_until:
        left = state.paused_until - time.time()
        if left > LONGEST_WAIT:
            raise FAILURES[state.cause](reason_in(state), source=source.name)
        if left <= 0 and (not claim or await source.claim_trial(state, LONGEST_WAIT)):
            return int(state.failures)
        await asyncio.sleep(POLL_SECONDS)
    return int(state.failures) if state and time.time() < state.failed_at + FORGIVEN_AFTER else 0


async def _record(source: Source, asked_at: float, error: SourceDown, failures: int) -> float:
    pause = error.pause
    if isinstance(error, RateLimited):
        pause = max(pause, PAUSES_WHEN_LIMITED[min(failures, len(PAUSES_WHEN_LIMITED) - 1)])
    await source.failed(asked_at, error, pause, failures + bool(pause))
    return pause
