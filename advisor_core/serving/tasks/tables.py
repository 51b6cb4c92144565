"""The tables behind a2a-sdk's stores. They are declared here so that our migrations version them."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    DateTime,
    FetchedValue,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    select,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db.database import metadata

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("context_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("owner", Text),
    Column("last_updated", DateTime, index=True),
    Column("status", JSON, nullable=False),
    Column("artifacts", JSON),
    Column("history", JSON),
    Column("protocol_version", Text),
    Column("metadata", JSON),
    # The SDK does not know these two. The database derives `state` from `status`, and a heartbeat sets `alive_at`.
    Column("state", Text, FetchedValue(), index=True),
    Column("alive_at", DateTime),
    Index("ix_tasks_owner", "owner", "last_updated"),
    Index("ix_tasks_context", "owner", "context_id", "last_updated"),
)
task_versions = Table(
    "task_versions",
    metadata,
    Column("task_id", Text, primary_key=True),
    Column("owner", Text),
    Column("version", BigInteger, nullable=False),
)
task_events = Table(
    "task_events",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("task_id", Text, nullable=False, index=True),
    Column("owner", Text),
    Column("task_version", BigInteger, nullable=False),
    Column("event_data", LargeBinary, nullable=False),
)
push_configs = Table(
    "push_notification_configs",
    metadata,
    Column("task_id", Text, primary_key=True),
    Column("config_id", Text, primary_key=True),
    Column("config_data", LargeBinary, nullable=False),
    Column("owner", Text),
    Column("protocol_version", Text),
)


async def delete_tasks(connection: AsyncConnection, which: ColumnElement[bool]) -> None:
    """Delete these tasks, and what the SDK keeps beside them with no foreign key."""
    for table in (push_configs, task_events, task_versions):
        await connection.execute(delete(table).where(table.c.task_id.in_(select(tasks.c.id).where(which))))
    await connection.execute(delete(tasks).where(which))
