"""The current owner's turns in the database, where any replica can read them. They go with their conversation."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from google.adk.errors.already_exists_error import AlreadyExistsError
from sqlalchemy import Boolean, Column, ColumnElement, Double, ForeignKeyConstraint, Row, Table, Text, select, update

from advisor_core.agents.sessions import DatabaseSessions, conversations, key_columns, rows_of
from advisor_core.db.database import metadata, transaction
from advisor_core.errors import NotFound
from advisor_core.owners import current_owner
from advisor_core.serving.settings import ServerSettings
from orchestrator.storage import APP_NAME
from orchestrator.web.turns.reply import TurnView

_SESSION = ("app", "owner", "session_id")

turns = Table(
    "web_turns",
    metadata,
    *key_columns("turn_id"),
    Column("running", Boolean, nullable=False),
    Column("written_at", Double, nullable=False),
    Column("turn", Text, nullable=False),
    ForeignKeyConstraint(_SESSION, [conversations.c[name] for name in _SESSION], ondelete="CASCADE"),
)


async def add(turn: TurnView) -> None:
    """Store a turn that is about to run, and its conversation if that is new."""
    with suppress(AlreadyExistsError):
        await DatabaseSessions().create_session(
            app_name=APP_NAME, user_id=current_owner(), session_id=turn.conversation
        )
    key = {"app": APP_NAME, "owner": current_owner(), "session_id": turn.conversation, "turn_id": turn.id}
    async with transaction() as connection:
        await connection.execute(turns.insert(), key | _content(turn))


async def write(turn: TurnView) -> bool:
    """Store how a turn stands. False if it has been stopped or deleted meanwhile, and so was left alone."""
    change = update(turns).where(*_row(turn.conversation, turn.id), turns.c.running).values(_content(turn))
    async with transaction() as connection:
        return bool((await connection.execute(change)).rowcount)


async def load(conversation: str, turn_id: str) -> TurnView:
    """One turn, as it was last written."""
    async with transaction() as connection:
        row = (await connection.execute(select(turns).where(*_row(conversation, turn_id)))).first()
    if row is None:
        raise NotFound("There is no such turn. Its conversation may have been deleted.")
    return _turn(row)


async def of_conversation(conversation: str) -> list[TurnView]:
    """A conversation's turns."""
    query = select(turns).where(rows_of(turns, APP_NAME, current_owner(), conversation))
    async with transaction() as connection:
        return [_turn(row) for row in await connection.execute(query)]


async def busy_conversations() -> list[str]:
    """The conversations that have a turn running, on any replica."""
    alive = (turns.c.app == APP_NAME, turns.c.owner == current_owner(), turns.c.running, turns.c.written_at > _stale())
    async with transaction() as connection:
        return list(await connection.scalars(select(turns.c.session_id).where(*alive)))


def _row(conversation: str, turn_id: str) -> tuple[ColumnElement[bool], ...]:
    return rows_of(turns, APP_NAME, current_owner(), conversation), turns.c.turn_id == turn_id


def _content(turn: TurnView) -> dict[str, Any]:
    document = turn.model_dump_json(exclude={"blocks": {"__all__": {"elements"}}})  # they are parsed from the text
    return {"running": turn.state == "running", "written_at": time.time(), "turn": document}


def _stale() -> float:
    return time.time() - ServerSettings.current().task_lease


def _turn(row: Row[Any]) -> TurnView:
    turn = TurnView.model_validate_json(row.turn)
    if row.running and row.written_at <= _stale():
        turn.state, turn.ended_at = "interrupted", datetime.fromtimestamp(row.written_at, UTC)
    return turn
