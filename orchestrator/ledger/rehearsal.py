"""Trying changes out. Inside `rehearsing`, they are kept in memory, and the ledger reads as if they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from orchestrator.ledger.log import Edit
from orchestrator.ledger.records import Statement


@dataclass
class Rehearsal:
    """What would have been saved, in order."""

    steps: list[Statement | Edit] = field(default_factory=list)


rehearsal: ContextVar[Rehearsal | None] = ContextVar("rehearsal", default=None)


@contextmanager
def rehearsing() -> Iterator[None]:
    """It does not reach a worker."""
    token = rehearsal.set(Rehearsal())
    try:
        yield
    finally:
        rehearsal.reset(token)
