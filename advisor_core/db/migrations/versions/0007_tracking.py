"""The watchlist, and the progress of runs over many tickers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "watchlist",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("ticker", sa.Text, primary_key=True),
        sa.Column("entry", sa.Text, nullable=False),
    )
    op.create_table(
        "batch_progress",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("batch", sa.Text, primary_key=True),
        sa.Column("ticker", sa.Text, primary_key=True),
        sa.Column("done_at", sa.Double, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
    )
