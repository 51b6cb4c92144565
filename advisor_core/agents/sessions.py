"""ADK's session service on our database, for the orchestrator's conversations and the analysts' contexts.

ADK's own `DatabaseSessionService` creates its tables outside our migrations, and rewrites the whole state with each
event. Here each key of the state is a row, so an event writes only what it changed, and two turns at once lose nothing.
"""

import json
import time
import uuid
from collections.abc import Mapping
from typing import Any

from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.events import Event
from google.adk.sessions import BaseSessionService, Session, State
from google.adk.sessions.base_session_service import GetSessionConfig, ListSessionsResponse
from pydantic_core import to_json
from sqlalchemy import (
    Column,
    ColumnElement,
    Double,
    ForeignKeyConstraint,
    Table,
    Text,
    and_,
    bindparam,
    delete,
    func,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.agents.history import gist_of
from advisor_core.db.database import metadata, transaction, upsert
from advisor_core.errors import NotFound

SHARED = ""
"""The session ID of what belongs to a user, and the owner of what belongs to the app."""
TITLE_LENGTH = 80
_KEY = ("app", "owner", "session_id")


def key_columns(*names: str) -> list[Column[str]]:
    """The primary key of a table whose rows belong to a session."""
    return [Column(name, Text, primary_key=True) for name in (*_KEY, *names)]


conversations = Table(
    "conversations", metadata, *key_columns(), Column("title", Text), Column("updated_at", Double, nullable=False)
)
events = Table(
    "conversation_events",
    metadata,
    *key_columns("event_id"),
    Column("stored_at", Double, nullable=False),
    Column("author", Text, nullable=False),
    Column("gist", Text),
    Column("event", Text, nullable=False),
    ForeignKeyConstraint(_KEY, [conversations.c[name] for name in _KEY], ondelete="CASCADE"),
)
states = Table("conversation_state", metadata, *key_columns("key"), Column("value", Text, nullable=False))


def rows_of(table: Table, app: str, owner: str, session_id: str) -> ColumnElement[bool]:
    """The condition for one session's rows."""
    return and_(table.c.app == app, table.c.owner == owner, table.c.session_id == session_id)


_VISIBLE_STATE = select(states.c.key, states.c.value).where(
    states.c.app == bindparam("app"),
    (states.c.owner == bindparam("owner")) | (states.c.owner == SHARED),
    (states.c.session_id == bindparam("session_id")) | (states.c.session_id == SHARED),
)


class _Writes:
    """The statements that every turn runs several times. Building one takes longer than running it."""

    def __init__(self, connection: AsyncConnection) -> None:
        conversation, state = upsert(connection, conversations), upsert(connection, states)
        self.create = conversation.on_conflict_do_nothing()
        self.touch = (
            update(conversations)
            .where(*(conversations.c[name] == bindparam(f"its_{name}") for name in _KEY))
            .values(title=func.coalesce(conversations.c.title, bindparam("said")), updated_at=bindparam("at"))
        )
        self.add_event = upsert(connection, events).on_conflict_do_nothing()
        self.set_state = state.on_conflict_do_update(
            index_elements=(*_KEY, "key"), set_={"value": state.excluded.value}
        )


_by_dialect: dict[str, _Writes] = {}


def _writes(connection: AsyncConnection) -> _Writes:
    if connection.dialect.name not in _by_dialect:
        _by_dialect[connection.dialect.name] = _Writes(connection)
    return _by_dialect[connection.dialect.name]


class DatabaseSessions(BaseSessionService):
    """Sessions that outlive the process."""

    async def create_session(
        self, *, app_name: str, user_id: str, state: dict[str, Any] | None = None, session_id: str | None = None
    ) -> Session:
        session = Session(id=session_id or uuid.uuid4().hex, app_name=app_name, user_id=user_id)
        session.last_update_time = time.time()
        async with transaction() as connection:
            if not await write_session(connection, session):
                raise AlreadyExistsError(f"Session {session.id} already exists.")
            await _write_state(connection, session, state or {})
            session.state = await _read_state(connection, app_name, user_id, session.id)
        return session

    async def get_session(
        self, *, app_name: str, user_id: str, session_id: str, config: GetSessionConfig | None = None
    ) -> Session | None:
        key = (app_name, user_id, session_id)
        config = config or GetSessionConfig()
        async with transaction() as connection:
            updated = await connection.scalar(select(conversations.c.updated_at).where(rows_of(conversations, *key)))
            if updated is None:
                return None
            newest = (
                select(events.c.event)
                .where(rows_of(events, *key), events.c.stored_at >= (config.after_timestamp or 0))
                .order_by(events.c.stored_at.desc())
                .limit(config.num_recent_events)
            )
            stored = (await connection.scalars(newest)).all()
            state = await _read_state(connection, *key)
        history = [Event.model_validate_json(event) for event in reversed(stored)]
        return Session(
            id=session_id, app_name=app_name, user_id=user_id, state=state, events=history, last_update_time=updated
        )

    async def list_sessions(self, *, app_name: str, user_id: str | None = None) -> ListSessionsResponse:
        query = select(conversations).where(conversations.c.app == app_name).order_by(conversations.c.updated_at)
        async with transaction() as connection:
            rows = await connection.execute(query if user_id is None else query.where(conversations.c.owner == user_id))
        return ListSessionsResponse(
            sessions=[
                Session(id=row.session_id, app_name=app_name, user_id=row.owner, last_update_time=row.updated_at)
                for row in rows
            ]
        )

    async def delete_session(self, *, app_name: str, user_id: str, session_id: str) -> None:
        if session_id == SHARED:
            return
        async with transaction() as connection:
            for table in (conversations, states):
                await connection.execute(delete(table).where(rows_of(table, app_name, user_id, session_id)))

    async def get_user_state(self, *, app_name: str, user_id: str) -> dict[str, Any]:
        async with transaction() as connection:
            state = await _read_state(connection, app_name, user_id, SHARED)
        prefix = State.USER_PREFIX
        return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}

    async def append_event(self, session: Session, event: Event) -> Event:
        event = await super().append_event(session, event)
        if not event.partial:
            await self._store(session, event)
        return event

    async def _store(self, session: Session, event: Event) -> None:
        # Events are read back in this order, so it must hold where the clock is coarse or steps back.
        session.last_update_time = max(time.time(), session.last_update_time + 1e-6)
        async with transaction() as connection:
            await write_event(connection, session, event, session.last_update_time)
            await _write_state(connection, session, event.actions.state_delta)


class OneOffSessions(DatabaseSessions):
    """Sessions that last for one turn. They share the user's state, and store nothing else."""

    async def get_session(
        self, *, app_name: str, user_id: str, session_id: str, config: GetSessionConfig | None = None
    ) -> Session:
        async with transaction() as connection:
            state = await _read_state(connection, app_name, user_id, SHARED)
        return Session(id=session_id, app_name=app_name, user_id=user_id, state=state)

    async def _store(self, session: Session, event: Event) -> None:
        delta = event.actions.state_delta
        if lasting := {key: value for key, value in delta.items() if key.startswith(State.USER_PREFIX)}:
            async with transaction() as connection:
                await _write_state(connection, session, lasting)


async def write_session(connection: AsyncConnection, session: Session) -> bool:
    """Store a session with no events. False if it is stored already."""
    row = _key_of(session) | {"updated_at": session.last_update_time}
    return bool((await connection.execute(_writes(connection).create, row)).rowcount)


async def write_event(connection: AsyncConnection, session: Session, event: Event, at: float) -> None:
    """Store an event, unless it is stored already. Its changes to the state are kept as state, and not again here."""
    gist = gist_of(event).replace("\0", "") or None
    title = " ".join(gist.split())[:TITLE_LENGTH] if gist and event.author == "user" else None
    key = {f"its_{name}": value for name, value in _key_of(session).items()}
    if not (await connection.execute(_writes(connection).touch, key | {"said": title, "at": at})).rowcount:
        raise NotFound("The conversation was deleted while it was being answered.")
    body = event.model_dump_json(exclude_none=True, exclude={"actions": {"state_delta"}})
    row = {"event_id": event.id, "stored_at": at, "author": event.author, "gist": gist, "event": body}
    await connection.execute(_writes(connection).add_event, _key_of(session) | row)


def _key_of(session: Session) -> dict[str, Any]:
    return {"app": session.app_name, "owner": session.user_id, "session_id": session.id}


def _scope(session: Session, key: str) -> dict[str, str]:
    if key.startswith(State.APP_PREFIX):
        return {"owner": SHARED, "session_id": SHARED}
    return {"owner": session.user_id, "session_id": SHARED if key.startswith(State.USER_PREFIX) else session.id}


async def _write_state(connection: AsyncConnection, session: Session, delta: Mapping[str, Any]) -> None:
    # Sorted, so that two transactions never wait for each other's rows.
    rows = [
        {"app": session.app_name, **_scope(session, key), "key": key, "value": to_json(delta[key]).decode()}
        for key in sorted(delta)
        if not key.startswith(State.TEMP_PREFIX)
    ]
    if rows:
        await connection.execute(_writes(connection).set_state, rows)


async def _read_state(connection: AsyncConnection, app: str, owner: str, session_id: str) -> dict[str, Any]:
    rows = await connection.execute(_VISIBLE_STATE, {"app": app, "owner": owner, "session_id": session_id})
    return {key: json.loads(value) for key, value in rows}
