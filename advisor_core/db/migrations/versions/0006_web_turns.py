"""Turns as the web app shows them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    session = ("app", "owner", "session_id")
    op.create_table(
        "web_turns",
        *(sa.Column(name, sa.Text, primary_key=True) for name in (*session, "turn_id")),
        sa.Column("running", sa.Boolean, nullable=False),
        sa.Column("written_at", sa.Double, nullable=False),
        sa.Column("turn", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(session, [f"conversations.{name}" for name in session], ondelete="CASCADE"),
    )
