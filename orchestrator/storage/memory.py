"""ADK's memory service on our database.

Memory is a search over the stored conversations, and not a copy of them, so deleting a conversation forgets it.
"""

from datetime import UTC, datetime

from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai import types
from sqlalchemy import case, literal, select

from advisor_core.agents.relevance import keywords
from advisor_core.agents.sessions import events, write_event, write_session
from advisor_core.db.database import transaction

MAX_MEMORIES = 20
MAX_KEYWORDS = 12


class DatabaseMemory(BaseMemoryService):
    """What was said in a user's conversations, found by its words."""

    async def add_session_to_memory(self, session: Session) -> None:
        """Store a session that another service kept. Ours are in memory already."""
        async with transaction() as connection:
            await write_session(connection, session)
            for event in session.events:
                await write_event(connection, session, event, event.timestamp)

    async def search_memory(self, *, app_name: str, user_id: str, query: str) -> SearchMemoryResponse:
        """The messages that share most words with the query, newest first. An empty query gives the newest."""
        words = sorted(keywords(query))[:MAX_KEYWORDS]
        shared = sum((case((events.c.gist.icontains(w, autoescape=True), 1), else_=0) for w in words), literal(0))
        search = select(events.c.event_id, events.c.session_id, events.c.author, events.c.gist, events.c.stored_at)
        search = search.where(events.c.app == app_name, events.c.owner == user_id, events.c.gist.is_not(None))
        if words:
            search = search.where(shared > 0).order_by(shared.desc())
        async with transaction() as connection:
            rows = await connection.execute(search.order_by(events.c.stored_at.desc()).limit(MAX_MEMORIES))
        return SearchMemoryResponse(
            memories=[
                MemoryEntry(
                    id=row.event_id,
                    author=row.author,
                    content=types.Content(parts=[types.Part(text=row.gist)]),
                    timestamp=datetime.fromtimestamp(row.stored_at, UTC).isoformat(),
                    custom_metadata={"session_id": row.session_id},
                )
                for row in rows
            ]
        )
