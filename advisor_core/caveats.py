"""Telling an answer that its data was stale, repaired or withheld, however deep in the work that happened."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watchers: ContextVar[tuple[list[str], ...]] = ContextVar("caveats", default=())


@contextmanager
def watch_caveats() -> Iterator[list[str]]:
    """Collect a message about each fault in the data that the enclosed work reads."""
    seen: list[str] = []
    token = _watchers.set((*_watchers.get(), seen))
    try:
        yield seen
    finally:
        _watchers.reset(token)


def report_caveat(message: str) -> None:
    """Tell everyone who is watching, once."""
    for seen in _watchers.get():
        if message not in seen:
            seen.append(message)
