"""SQLite for a few processes that share one file."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import aiosqlite

BUSY_SECONDS = 30
"""How long a statement waits for another connection's lock."""
TURN_SECONDS = 0.02
"""How long a task that makes one query after another may keep the event loop."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.001, 0.02
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


def create_file(path: Path) -> None:
    """Make the database if there is none, for its owner's eyes only, with a log that lets readers pass a writer."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    pauses = _pauses()
    with closing(sqlite3.connect(path)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode=WAL")  # for this, SQLite itself would not wait
                return
            except sqlite3.OperationalError as error:
                time.sleep(_next_pause(error, pauses))


async def connect(path: Path) -> aiosqlite.Connection:
    """A connection for this event loop."""
    connection = await _InlineConnection(path)
    try:
        for setting in ("synchronous=NORMAL", "foreign_keys=ON"):
            await connection.execute(f"PRAGMA {setting}")
    except BaseException:
        await connection.close()
        raise
    return connection


class _InlineConnection(aiosqlite.Connection):
    """Runs statements on the event loop, and yields to other tasks only to wait for a lock or when its turn is up.

    aiosqlite hands each of a statement's five steps to a thread. That costs several times what the statement does,
    far more while other threads compute, and a writer keeps every other process waiting all the while.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(lambda: sqlite3.connect(path, timeout=0, check_same_thread=False), iter_chunk_size=64)
        self._thread.daemon = True  # it still opens and closes the file, and must not keep the process alive
        self._turn_ends: float | None = None

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if self._turn_ends is None:
            self._turn_ends = time.monotonic() + TURN_SECONDS
            asyncio.get_running_loop().call_soon(setattr, self, "_turn_ends", None)  # runs once others have a turn
        elif time.monotonic() > self._turn_ends and self._connection and not self.in_transaction:
            await asyncio.sleep(0)
        pauses = _pauses()
        while True:
            try:
                return fn(*args, **kwargs)
            except sqlite3.OperationalError as error:
                pause = _next_pause(error, pauses)
            await asyncio.sleep(pause)


def _pauses() -> Iterator[float]:
    deadline, pause = time.monotonic() + BUSY_SECONDS, _FIRST_PAUSE
    while time.monotonic() < deadline:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE)


def _next_pause(error: sqlite3.OperationalError, pauses: Iterator[float]) -> float:
    """How long to wait before another try. Raises the error, unless it is a lock that may yet lift."""
    if error.sqlite_errorcode not in _LOCKED or (pause := next(pauses, None)) is None:
        raise error
    return pause
