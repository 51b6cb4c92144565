"""The database: SQLite in the home folder, or PostgreSQL. It is migrated on first use."""

import asyncio
import sqlite3
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from pathlib import Path

from sqlalchemy import URL, Connection, MetaData, Table, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from advisor_core.errors import AdvisorError, BadInput
from advisor_core.settings import Settings
from advisor_core.sqlite import connect, create_file

metadata = MetaData()
"""Our tables. Each is declared beside the code that uses it, and created by a migration."""

MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "advisor_schema_version"
_MIGRATE = (sys.executable, "-Pc", "from advisor_core import console, database; console.run_async(database.engine())")
_MIGRATION_LOCK = 0x41445653  # any number that all replicas agree on
# A connection costs a thread to open, and fills a page cache of its own. So all are kept, and few are used.
_SQLITE_POOL = {"pool_size": 12, "max_overflow": 0, "pool_use_lifo": True}

# Connections belong to the event loop that opened them.
_engines: dict[tuple[asyncio.AbstractEventLoop, URL], "asyncio.Task[AsyncEngine]"] = {}
_migrating = threading.Lock()  # Alembic keeps its context in module globals


class DatabaseDown(AdvisorError):
    """The database cannot be opened."""

    code = "database_down"


def database_url() -> URL:
    """The address of the database, with an async driver."""
    return _url_of(Settings.current())


@lru_cache(maxsize=8)  # every transaction asks
def _url_of(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite+aiosqlite", database=str(settings.home / "advisor.db"))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput("ADVISOR_DATABASE_URL is not valid: write it as postgresql://user:password@host/name.")
    query = {"ssl" if name == "sslmode" else name: value for name, value in url.query.items()}
    return url.set(drivername="postgresql+asyncpg", query=query)


async def engine(migrate_apart: bool = False) -> AsyncEngine:
    """This event loop's engine, on an up-to-date schema.

    With `migrate_apart`, a child process does any migration, so that a server does not keep Alembic's 9 MB for life.
    """
    key = (asyncio.get_running_loop(), database_url())
    if key not in _engines:
        _engines[key] = asyncio.create_task(_open(key[1], migrate_apart))
    try:
        return await asyncio.shield(_engines[key])
    except Exception:
        _engines.pop(key, None)
        raise


@asynccontextmanager
async def transaction() -> AsyncIterator[AsyncConnection]:
    """A connection whose work is committed whole, or not at all."""
    async with (await engine()).begin() as connection:
        yield connection


def upsert(connection: AsyncConnection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


async def close() -> None:
    """Close this event loop's connections."""
    loop = asyncio.get_running_loop()
    for key in [key for key in list(_engines) if key[0] is loop]:
        (opened,) = await asyncio.gather(_engines.pop(key), return_exceptions=True)
        if isinstance(opened, AsyncEngine):
            await opened.dispose()


def _create(url: URL) -> AsyncEngine:
    if url.get_backend_name() == "postgresql":
        return create_async_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args={"timeout": 10})
    opener = partial(connect, Path(str(url.database)))
    return create_async_engine(url, hide_parameters=True, async_creator=opener, **_SQLITE_POOL)


async def _open(url: URL, apart: bool) -> AsyncEngine:
    try:
        await asyncio.to_thread(_prepare, url, apart)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        local = url.get_backend_name() == "sqlite"
        where = url.database if local else f"{url.host or 'localhost'}/{url.database}"
        fix = "Check that ADVISOR_HOME is a folder you can write to" if local else "Check ADVISOR_DATABASE_URL"
        cause = getattr(error, "orig", error)
        raise DatabaseDown(f"The database at {where} cannot be opened ({cause}). {fix}.") from error
    return _create(url)


def _prepare(url: URL, apart: bool) -> None:
    async def migrate() -> None:
        temporary = _create(url)
        try:
            async with temporary.begin() as connection:
                await connection.run_sync(_migrate, apart)
        finally:
            await temporary.dispose()

    with _migrating:
        if url.get_backend_name() == "sqlite":
            create_file(Path(str(url.database)))
        asyncio.run(migrate())


def _stored_version(connection: Connection) -> str:
    if not inspect(connection).has_table(VERSION_TABLE):
        return ""
    return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""


def _migrate(connection: Connection, apart: bool) -> None:
    # Files are named for their revision, so an up-to-date database is recognised without importing Alembic.
    newest = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    stored = _stored_version(connection)
    if stored > newest:
        raise DatabaseDown(f"The database has format {stored}, from a newer release. Upgrade the advisor to open it.")
    # Where the child fails, the work is tried here, which reports the cause.
    if stored == newest or (apart and subprocess.run(_MIGRATE, capture_output=True, check=False).returncode == 0):
        return
    from alembic import command, config

    on_sqlite = connection.dialect.name == "sqlite"
    connection.execute(text("BEGIN IMMEDIATE" if on_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
    options = config.Config(attributes={"connection": connection})
    options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(options, "head")
