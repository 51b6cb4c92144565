"""The current owner's conversations: list, read, export and delete them."""

from datetime import UTC, datetime
from typing import Any, Literal

from google.adk.sessions import Session
from pydantic import BaseModel, Field
from sqlalchemy import select

from advisor_core.agents.history import TRACE, text_of
from advisor_core.agents.sessions import DatabaseSessions, conversations
from advisor_core.agents.usage import Step
from advisor_core.db.database import transaction
from advisor_core.errors import BadInput, NotFound
from advisor_core.messages import ByScreen, sentences
from advisor_core.owners import current_owner
from orchestrator.storage import APP_NAME
from orchestrator.storage.erasure import erase_conversation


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
