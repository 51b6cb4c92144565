"""Alembic's entry point. `advisor_core.db.database` supplies the connection, and holds the lock."""

from alembic import context

from advisor_core.db.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
