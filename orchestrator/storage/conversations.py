"""The current owner's conversations: list, read, export and delete them, or delete everything of theirs for good."""

import json
from datetime import UTC, datetime
from typing import Any, Literal

from google.adk.sessions import Session
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, delete, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.agents.history import TRACE, text_of
from advisor_core.agents.sessions import DatabaseSessions, conversations, rows_of, states
from advisor_core.agents.usage import Step
from advisor_core.analysts import ANALYSTS
from advisor_core.db import database, schema
from advisor_core.db.database import transaction
from advisor_core.errors import BadInput, NotFound
from advisor_core.market.cache import forget_searches
from advisor_core.messages import ByScreen, sentences
from advisor_core.owners import LOCAL_OWNER, context_mark, current_owner
from advisor_core.serving.tasks.tables import delete_tasks, tasks
from orchestrator.storage import APP_NAME
from orchestrator.storage.tables import artifacts


async def erase_conversation(session_id: str) -> None:
    """Delete a conversation, its A2A tasks, and its contexts with the analysts that share this database."""
    key = (APP_NAME, current_owner(), session_id)
    async with database.erasing() as connection:
        await _erase_at_analysts(connection, rows_of(states, *key), context_mark(session_id))
        mine = tasks.c.owner == f"{APP_NAME}/{current_owner()}"
        await delete_tasks(connection, mine & (tasks.c.context_id == session_id))
        for table in (conversations, states, artifacts):  # events and the web app's turns go with the first
            await connection.execute(delete(table).where(rows_of(table, *key)))


async def erase_everything() -> bool:
    """Delete all that the current owner has stored, and return whether there was any. Its keys stay valid."""
    owner, found = current_owner(), False
    async with database.transaction() as connection:
        tables = await connection.run_sync(schema.stored_tables)
    async with database.erasing() as connection:
        await _erase_at_analysts(connection, (states.c.app == APP_NAME) & (states.c.owner == owner), context_mark())
        for table in reversed(tables):  # one with no owner goes with the rows that it refers to
            if "owner" in table.c:
                found |= (await connection.execute(delete(table).where(schema.owned_by(table, owner)))).rowcount > 0
            elif table.name == schema.SETTINGS and owner == LOCAL_OWNER:
                found |= (await connection.execute(delete(table))).rowcount > 0
    return found


async def _erase_at_analysts(connection: AsyncConnection, sessions: ColumnElement[bool], mark: str) -> None:
    await forget_searches(connection)
    # Contexts that were begun under format 0007 have no mark, and are known only from their conversation's state.
    kept = select(states.c.value).where(sessions, states.c.key.in_([f"{name}_context_id" for name in ANALYSTS]))
    unmarked = [each for each in map(json.loads, await connection.scalars(kept)) if each and not each.startswith(mark)]

    def is_ours(context: ColumnElement[str]) -> ColumnElement[bool]:
        return (func.substr(context, 1, len(mark)) == mark) | context.in_(unmarked)

    at_an_analyst = or_(*(tasks.c.owner.startswith(f"{name}/", autoescape=True) for name in ANALYSTS))
    await delete_tasks(connection, at_an_analyst & is_ours(tasks.c.context_id))
    for table in (conversations, states):
        await connection.execute(delete(table).where(table.c.app.in_(list(ANALYSTS)), is_ours(table.c.session_id)))


class Conversation(BaseModel):
    """A stored conversation."""

    id: str
    title: str = Field(description="Its first message.")
    updated_at: datetime


class Message(BaseModel):
    """What one side said, in Markdown."""

    role: Literal["user", "advisor"]
    text: str
    at: datetime
    trace: list[Step] = []


class Transcript(Conversation):
    """A conversation in full."""

    messages: list[Message]
    state: dict[str, Any]


async def list_conversations() -> list[Conversation]:
    """Newest first."""
    query = select(conversations).where(conversations.c.app == APP_NAME, conversations.c.owner == current_owner())
    async with transaction() as connection:
        rows = await connection.execute(query.order_by(conversations.c.updated_at.desc()))
    return [Conversation(id=row.session_id, title=row.title or "", updated_at=_time(row.updated_at)) for row in rows]


async def find_conversation(reference: str) -> Conversation:
    """The conversation with this ID, or whose ID starts so. `last` is the newest."""
    stored = await list_conversations()
    found = [each for each in stored if each.id == reference]
    if not found and reference:
        found = stored[:1] if reference == "last" else [each for each in stored if each.id.startswith(reference)]
    if not found:
        fix = ByScreen("`advisor sessions list` shows those that are stored.", "It may have been deleted.")
        raise NotFound(sentences(f"There is no conversation {reference!r}.", fix))
    if len(found) > 1:
        raise BadInput(f"{len(found)} conversations start with {reference!r}. Give more of the ID.")
    return found[0]


async def load_transcript(reference: str) -> Transcript:
    """Everything said in a conversation, with each reply's trace, and its state."""
    found = await find_conversation(reference)
    session = await DatabaseSessions().get_session(app_name=APP_NAME, user_id=current_owner(), session_id=found.id)
    if session is None:
        raise NotFound(f"The conversation {found.id} has just been deleted.")
    return Transcript(**found.model_dump(), messages=_messages(session), state=session.state)


async def delete_conversation(reference: str) -> Conversation:
    """Delete a conversation, and so its place in memory. The profile and the reports are the user's, and stay."""
    found = await find_conversation(reference)
    await erase_conversation(found.id)
    return found


def _messages(session: Session) -> list[Message]:
    return [
        Message(
            role="user" if event.author == "user" else "advisor",
            text=text,
            at=_time(event.timestamp),
            trace=(event.custom_metadata or {}).get(TRACE, []),
        )
        for event in session.events
        if (text := text_of(event.content)) and not event.get_function_calls()
    ]


def _time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)
