"""Trying changes out. Inside `rehearsing`, they are kept in memory, and the ledger reads as if they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from orchestrator.ledger.log import Edit
from orchestrator.ledger.records import Statement
from orchestrator.ledger.splits import Splits


@dataclass
class Rehearsal:
    """What would have been saved, in order."""

    steps: list[Statement | Edit] = field(default_factory=list)
    splits: dict[str, Splits] = field(default_factory=dict)


rehearsal: ContextVar[Rehearsal | None] = ContextVar("rehearsal", default=None)


@contextmanager
def rehearsing() -> Iterator[Rehearsal]:
    """It starts from any rehearsal that is under way, and leaves that as it was. It does not reach a worker."""
    outer = rehearsal.get() or Rehearsal()
    token = rehearsal.set(inner := Rehearsal(list(outer.steps), dict(outer.splits)))
    try:
        yield inner
    finally:
        rehearsal.reset(token)
