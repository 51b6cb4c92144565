"""How each source last answered. It is in the database, so one pause holds every thread and replica."""

import hashlib
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Column, Double, Integer, Row, Table, Text, select, update

from advisor_core.db import database
from advisor_core.errors import RateLimited, Refused, SourceDown
from advisor_core.message_json import messages_in, wording_of
from advisor_core.messages import Cause, Message, Wording

FAILURES: dict[str, type[SourceDown]] = {"rate_limited": RateLimited, "refused": Refused, "source_down": SourceDown}
"""By the name that a row keeps, the narrowest first."""

source_states = Table(
    "source_states",
    database.metadata,
    Column("source", Text, primary_key=True),
    Column("answered_at", Double, nullable=False),
    Column("failed_at", Double, nullable=False),
    Column("paused_until", Double, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("cause", Text),
    Column("reason", Text),
)
_NEW = {"answered_at": 0.0, "failed_at": 0.0, "paused_until": 0.0, "failures": 0}


def outage(fault: str, advice: str = "Try again later.") -> Message:
    """What to say of a source that fails. The fault has no full stop, since the note on stale data opens with it."""
    return Message("{fault}. {advice}", fault=Message(fault), advice=Message(advice))


def reason_in(row: Row[Any]) -> Message:
    """Why the last request failed, with its wording."""
    return next(iter(messages_in(row.reason).values()))


class SourceState(BaseModel):
    """A source, as the last request to it found it."""

    name: str
    cause: Cause | None = Field(None, description="Null unless the last request failed.")
    reason: Wording | None = None
    answered_at: datetime | None = Field(None, description="Null if this database has seen no answer.")
    failed_at: datetime | None = None
    paused_until: datetime | None = Field(None, description="Until then it is not asked.")


@dataclass(frozen=True)
class Source:
    """A source at one address, for one caller: a mirror's pause is not Yahoo's, and a new contact need not wait."""

    name: str
    identity: str = ""

    @property
    def key(self) -> str:
        """The name of its row."""
        return f"{self.name}|{hashlib.sha256(self.identity.encode()).hexdigest()[:12]}"

    async def read(self) -> Row[Any] | None:
        """Its row. `failures` counts its recent pauses."""
        async with database.transaction() as connection:
            return (await connection.execute(select(source_states).where(source_states.c.source == self.key))).first()

    async def answered(self, asked_at: float) -> None:
        """End any pause, unless it began while this request was under way."""
        await self._write(asked_at, answered_at=time.time(), paused_until=0.0, cause=None, reason=None)

    async def failed(self, asked_at: float, error: SourceDown, pause: float = 0.0, failures: int = 0) -> None:
        """Record a failure. Of requests that failed together, the first sets the pause."""
        now = time.time()
        cause = next(name for name, kind in FAILURES.items() if isinstance(error, kind))
        why = {"cause": cause, "reason": wording_of(error.message)}
        await self._write(asked_at, failed_at=now, paused_until=pause and now + pause, failures=failures, **why)

    async def claim_trial(self, seen: Row[Any], seconds: float) -> bool:
        """Take the one request that finds out whether a pause may end. The others stay paused meanwhile."""
        unclaimed = (source_states.c.source == self.key) & (source_states.c.paused_until == seen.paused_until)
        claim = update(source_states).where(unclaimed).values(paused_until=time.time() + seconds)
        async with database.transaction() as connection:
            return bool((await connection.execute(claim)).rowcount)

    async def _write(self, asked_at: float, **values: Any) -> None:
        news = (source_states.c.paused_until == 0) | (source_states.c.failed_at < asked_at)
        if "failed_at" in values:
            news |= source_states.c.paused_until < values["paused_until"]
        async with database.transaction() as connection:
            insert = database.upsert(connection, source_states).values(source=self.key, **_NEW | values)
            await connection.execute(insert.on_conflict_do_update(index_elements=["source"], set_=values, where=news))


async def states_of(*names: str) -> list[SourceState]:
    """Each source's state, as the processes on this database have seen it."""
    async with database.transaction() as connection:
        rows = (await connection.execute(select(source_states))).all()
    newest = {row.source.partition("|")[0]: row for row in sorted(rows, key=lambda r: max(r.answered_at, r.failed_at))}
    return [_state(name, newest[name]) if name in newest else SourceState(name=name) for name in names]


def _state(name: str, row: Row[Any]) -> SourceState:
    def moment(seconds: float) -> datetime | None:
        return datetime.fromtimestamp(seconds, UTC) if seconds else None

    return SourceState(
        name=name,
        cause=row.cause and FAILURES[row.cause].cause,
        reason=row.reason and reason_in(row),
        answered_at=moment(row.answered_at),
        failed_at=moment(row.failed_at),
        paused_until=moment(row.paused_until) if row.paused_until > time.time() else None,
    )
