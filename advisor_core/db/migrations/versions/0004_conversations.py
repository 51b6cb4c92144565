"""Conversations with their events and state, and artifacts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _key(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in ("app", "owner", "session_id", *names)]


def upgrade() -> None:
    op.create_table(
        "conversations",
        *_key(),
        sa.Column("title", sa.Text),
        sa.Column("updated_at", sa.Double, nullable=False),
    )
    op.create_table(
        "conversation_events",
        *_key("event_id"),
        sa.Column("stored_at", sa.Double, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("gist", sa.Text),
        sa.Column("event", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["app", "owner", "session_id"],
            ["conversations.app", "conversations.owner", "conversations.session_id"],
            ondelete="CASCADE",
        ),
    )
    op.create_table("conversation_state", *_key("key"), sa.Column("value", sa.Text, nullable=False))
    op.create_table(
        "artifacts",
        *_key("filename"),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("saved_at", sa.Double, nullable=False),
        sa.Column("part", sa.Text, nullable=False),
        sa.Column("details", sa.Text, nullable=False),
        sa.Column("attachment", sa.Text),
    )
