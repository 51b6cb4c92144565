"""Work that grows with what a caller sends or has stored.

A server runs each such call in a process of its own. A thread would not do: a regular expression, a sort or the garbage
collector holds the GIL for as long as it takes, and nothing can stop a thread. A terminal has one user, so there the
call runs in place and costs nothing more.
"""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from types import FrameType
from typing import Any, ParamSpec, TypeVar, cast

from orchestrator.heavy import worker
from orchestrator.heavy.pool import Pool, TooBusy

__all__ = ["TooBusy", "heavy", "heavy_unless", "in_server", "in_workers"]

P = ParamSpec("P")
T = TypeVar("T")

_pools: dict[asyncio.AbstractEventLoop, Pool] = {}


@contextmanager
def in_workers(*preloaded: str) -> Iterator[None]:
    """Send this event loop's heavy calls to workers, which start with these modules imported."""
    loop, pool = asyncio.get_running_loop(), Pool(preloaded)
    if hasattr(os, "fork"):
        _pools[loop] = pool
    try:
        yield
    finally:
        _pools.pop(loop, None)
        pool.close()


def heavy(function: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Mark a module's function as heavy. Its arguments and result are copied, so the result should be small.

    In a server it waits for its owner's turn or raises `TooBusy`, and cancelling it ends its process.
    """
    return heavy_unless(None)(function)


def heavy_unless(
    is_light: Callable[[], Awaitable[bool]] | None,
) -> Callable[[Callable[P, Awaitable[T]]], Callable[P, Coroutine[Any, Any, T]]]:
    """`heavy`, for a function that is often too light to be worth a process."""

    def mark(function: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
        @wraps(function)
        async def call(*args: P.args, **kwargs: P.kwargs) -> T:
            if not (pool := _pools.get(asyncio.get_running_loop())):
                with _ctrl_c.stopping_this_task():
                    return await function(*args, **kwargs)
            if is_light and await is_light():
                return await function(*args, **kwargs)
            return cast(T, await pool.run(partial(call, *args, **kwargs)))

        return call

    return mark


def in_server(function: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Mark a module's function that needs the server's connections or its caller's context. A worker sends it back."""

    @wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if worker.server:
            return cast(T, await worker.server.run(partial(call, *args, **kwargs)))
        return await function(*args, **kwargs)

    return call


class _CtrlC:
    """asyncio answers Ctrl-C by cancelling at the next `await`, which a task that computes does not reach."""

    def __init__(self) -> None:
        self._tasks: list[object] = []
        self._usual: Any = None

    @contextmanager
    def stopping_this_task(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
            yield
            return
        if not self._tasks:
            self._usual = signal.signal(signal.SIGINT, self._interrupt)
        self._tasks.append(task := asyncio.current_task())
        try:
            yield
        finally:
            self._tasks.remove(task)
            if not self._tasks:
                signal.signal(signal.SIGINT, self._usual)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self._usual(number, frame)
        if asyncio.current_task() in self._tasks:
            raise asyncio.CancelledError


_ctrl_c = _CtrlC()
