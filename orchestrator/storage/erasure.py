"""Deleting for good: a conversation with all that it left behind, or everything of the current owner's."""

import json

from sqlalchemy import ColumnElement, delete, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.agents.sessions import conversations, rows_of, states
from advisor_core.analysts import ANALYSTS
from advisor_core.db import database, schema
from advisor_core.market.cache import forget_searches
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
