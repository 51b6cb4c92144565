"""A2A tasks, API keys and rate limits."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    state = "json_extract(status, '$.state')" if on_sqlite else "status ->> 'state'"
    op.create_table(
        "tasks",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("context_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("last_updated", sa.DateTime, index=True),
        sa.Column("status", sa.JSON, nullable=False),
        sa.Column("state", sa.Text, sa.Computed(state, persisted=True), index=True),
        sa.Column("alive_at", sa.DateTime),
        sa.Column("artifacts", sa.JSON),
        sa.Column("history", sa.JSON),
        sa.Column("protocol_version", sa.Text),
        sa.Column("metadata", sa.JSON),
        sa.Index("ix_tasks_owner", "owner", "last_updated"),
        sa.Index("ix_tasks_context", "owner", "context_id", "last_updated"),
    )
    op.create_table(
        "task_versions",
        sa.Column("task_id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text),
        sa.Column("version", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "task_events",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("task_id", sa.Text, nullable=False, index=True),
        sa.Column("owner", sa.Text),
        sa.Column("task_version", sa.BigInteger, nullable=False),
        sa.Column("event_data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "push_notification_configs",
        sa.Column("task_id", sa.Text, primary_key=True),
        sa.Column("config_id", sa.Text, primary_key=True),
        sa.Column("config_data", sa.LargeBinary, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("protocol_version", sa.Text),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("per_minute", sa.Integer),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revoked_at", sa.Double),
    )
    op.create_table(
        "rate_limits",
        sa.Column("service", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("refilled_at", sa.Double, nullable=False),
    )
