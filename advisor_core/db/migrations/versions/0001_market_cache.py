"""Replies from data sources, and the pace of requests to each."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "market_cache",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("reply", sa.LargeBinary),
        sa.Column("fetched_at", sa.Double, nullable=False),
        sa.Column("leased_until", sa.Double, nullable=False),
    )
    op.create_table(
        "source_pace",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("next_at", sa.Double, nullable=False),
    )
