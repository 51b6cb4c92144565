"""Asking a source politely: a request rate that all replicas share, and backing off when it fails."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy import Column, Double, Table, Text, case

from advisor_core import database
from advisor_core.errors import RateLimited, SourceDown

T = TypeVar("T")

# Seconds before each further try. A limit needs time to lift; an outage is either a blip or not worth waiting for.
WAITS_WHEN_LIMITED = (0.5, 1.0, 2.0)
WAITS_WHEN_DOWN = (0.2,)

source_pace = Table(
    "source_pace",
    database.metadata,
    Column("source", Text, primary_key=True),
    Column("next_at", Double, nullable=False),
)


async def wait_turn(source: str, per_second: float, burst: int = 1) -> None:
    """Wait until one more request keeps every process on this database within the rate, after a first `burst`."""
    now, gap = time.time(), 1 / per_second
    booked = case((source_pace.c.next_at > now, source_pace.c.next_at), else_=now) + gap
    async with database.transaction() as connection:
        insert = database.upsert(connection, source_pace).values(source=source, next_at=now + gap)
        update = insert.on_conflict_do_update(index_elements=["source"], set_={"next_at": booked})
        next_at = (await connection.execute(update.returning(source_pace.c.next_at))).scalar_one()
    await asyncio.sleep(max(0.0, next_at - burst * gap - time.time()))


async def with_backoff(call: Callable[[], Awaitable[T]]) -> T:
    """The call's result, tried again after a growing pause while the source is limited or down."""
    tries = 0
    while True:
        try:
            return await call()
        except SourceDown as error:
            waits = WAITS_WHEN_LIMITED if isinstance(error, RateLimited) else WAITS_WHEN_DOWN
            if tries >= len(waits):
                raise
            await asyncio.sleep(waits[tries] * random.uniform(1, 1.25))
            tries += 1
