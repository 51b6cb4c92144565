"""The database: SQLite or PostgreSQL, its migrations and its backups."""
