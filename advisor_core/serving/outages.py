"""Riding out a database that is restarting."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from asyncpg import InterfaceError, PostgresError
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from advisor_core.db.database import CannotWrite, DatabaseDown

T = TypeVar("T")

DATABASE_FAULTS = (DBAPIError, PoolTimeout, PostgresError, InterfaceError, OSError, DatabaseDown)
"""SQLAlchemy wraps what a statement raises, and passes on what connecting raises."""
OUTAGE = DatabaseDown("The server cannot reach its database. Try again shortly.")
PAUSES = (0.1, 0.2, 0.5, 1, *[2] * 29)
"""About a minute in all: long enough for PostgreSQL to recover from a crash, or to fail over."""


def outage_of(fault: BaseException) -> DatabaseDown:
    """What a caller may be told of a fault, whose own words could name a host or a path."""
    return fault if isinstance(fault, CannotWrite) else OUTAGE


async def outlasting_restart(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeat database work, which must be safe to repeat, until the database is back."""
    for pause in PAUSES:
        try:
            return await attempt()
        except DATABASE_FAULTS:
            await asyncio.sleep(pause)
    return await attempt()
