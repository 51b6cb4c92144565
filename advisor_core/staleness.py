"""Telling an answer that expired data stood in for a source, however deep in the work that happened."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watchers: ContextVar[tuple[list[str], ...]] = ContextVar("stale_data", default=())


@contextmanager
def watch_staleness(alone: bool = False) -> Iterator[list[str]]:
    """Collect a sentence about each expired reply that had to stand in. `alone` keeps them from outer watchers."""
    seen: list[str] = []
    token = _watchers.set((seen,) if alone else (*_watchers.get(), seen))
    try:
        yield seen
    finally:
        _watchers.reset(token)


def report_stale(warning: str) -> None:
    """Tell everyone who is watching, once."""
    for seen in _watchers.get():
        if warning not in seen:
            seen.append(warning)
