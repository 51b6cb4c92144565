"""The table of artifacts. It stands apart from the ADK service, so that reading a report does not load ADK."""

from sqlalchemy import Column, Double, Integer, Table, Text

from advisor_core.db.database import metadata

ATTACHMENT = "attachment"
"""The key in an artifact's metadata for a large text that is saved with it, and left out of listings."""

artifacts = Table(
    "artifacts",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("app", "owner", "session_id", "filename")),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("saved_at", Double, nullable=False),
    Column("part", Text, nullable=False),
    Column("details", Text, nullable=False),
    Column("attachment", Text),
)


watchlist = Table(
    "watchlist",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("owner", "ticker")),
    Column("entry", Text, nullable=False),
)

batch_progress = Table(
    "batch_progress",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("owner", "batch", "ticker")),
    Column("done_at", Double, nullable=False),
    Column("result", Text, nullable=False),
)
