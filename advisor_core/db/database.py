"""The database: SQLite in the home folder, or PostgreSQL. It is migrated on first use."""

import asyncio
import os
import sqlite3
import ssl
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import lru_cache
from pathlib import Path
from ssl import SSLCertVerificationError
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import URL, Connection, ExceptionContext, MetaData, Table, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from advisor_core.db import disk
from advisor_core.db.sqlite import connect, create_file
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.loopback import is_loopback
from advisor_core.settings import Settings

CONNECT_SECONDS = 10
TRANSACTION_POOLER_PORT = 6543
"""Supabase's. Its addresses do not always say `pgbouncer=true`."""

# asyncpg reads most of libpq's parameters, and sends any other to the server as a setting, which refuses it.
_TUNING_OF_OTHER_CLIENTS = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),  # libpq
    *("gssencmode", "sslcompression", "sslsni", "load_balance_hosts", "client_encoding", "fallback_application_name"),
    *("connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size"),  # Prisma
    *("supa", "workaround", "uselibpqcompat"),  # Supabase, Vercel and node-postgres
}
_USUAL_AUTHORITY = Path("~/.postgresql/root.crt")
_SSL_MODES = {"true": "require", "1": "require", "no-verify": "require", "false": "disable", "0": "disable"}
"""As JDBC and node-postgres write them."""


def parse_postgres(address: str) -> URL:
    """The address, checked. Raises `BadInput`, which does not repeat it, since it holds a password."""
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput("ADVISOR_DATABASE_URL is not valid: write it as postgresql://user:password@host/name.")
    return url.set(drivername="postgresql")


def connect_arguments(url: URL) -> dict[str, Any]:
    """What SQLAlchemy's asyncpg driver needs to reach this address."""
    query = {name: values[-1] for name, values in url.normalized_query.items() if name not in _TUNING_OF_OTHER_CLIENTS}
    if not (seconds := query.pop("connect_timeout", "0")).isdecimal():
        raise BadInput("ADVISOR_DATABASE_URL is not valid: connect_timeout must be a whole number of seconds.")
    arguments: dict[str, Any] = {"timeout": int(seconds) or CONNECT_SECONDS}
    if query.pop("pgbouncer", "") == "true" or url.port == TRANSACTION_POOLER_PORT:
        # Each transaction may reach another server process, which would not know a statement by its name.
        arguments |= {"statement_cache_size": 0, "prepared_statement_cache_size": 0}
        arguments["prepared_statement_name_func"] = str
    if (schema := query.pop("schema", "public")) != "public":
        query["search_path"] = schema
    _settle_tls(query, url.host or query.get("host", ""))
    return arguments | {"dsn": url.set(query=query).render_as_string(hide_password=False)}


def _settle_tls(query: dict[str, str], host: str) -> None:
    other_spelling = query.pop("ssl", "")
    if mode := query.get("sslmode", other_spelling):
        query["sslmode"] = _SSL_MODES.get(mode, mode)
    # Channel binding shows that nobody sits between us and the server. asyncpg cannot do it, and checking the
    # server's certificate shows the same.
    crosses_a_network = host and not host.startswith("/") and not is_loopback(host)
    if query.pop("channel_binding", "") == "require" and crosses_a_network and query.get("sslmode") != "verify-ca":
        query["sslmode"] = "verify-full"
    has_own_authority = os.environ.get("PGSSLROOTCERT") or _USUAL_AUTHORITY.expanduser().exists()
    if query.get("sslmode") == "verify-full" and not has_own_authority:
        query.setdefault("sslrootcert", "system")
    if query.get("sslrootcert") == "system":
        import certifi

        query["sslmode"] = "verify-full"  # as in libpq: anybody can get some certificate from a public authority
        query["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()


metadata = MetaData()
"""Our tables. Each is declared beside the code that uses it, and created by a migration."""

MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "advisor_schema_version"
_OPEN = "from advisor_core import console; from advisor_core.db import database; console.run_async(database.engine())"
_MIGRATE = (sys.executable, "-Pc", _OPEN)
_MIGRATION_LOCK = 0x41445653  # any number that all replicas agree on
# A connection costs a thread to open, and fills a page cache of its own. So all are kept, and few are used.
_SQLITE_POOL = {"pool_size": 12, "max_overflow": 0, "pool_use_lifo": True}

# Connections belong to the event loop that opened them.
_engines: dict[tuple[asyncio.AbstractEventLoop, URL], "asyncio.Task[AsyncEngine]"] = {}
_copies: dict[tuple[asyncio.AbstractEventLoop, URL], TemporaryDirectory[str]] = {}
_migrating = threading.Lock()  # Alembic keeps its context in module globals


class DatabaseDown(AdvisorError):
    """The database cannot be opened."""

    code = "database_down"


class CannotWrite(DatabaseDown):
    """Its disk is full or read-only. The message names no path or host, so any caller may see it."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The database cannot be written to: {why}.")


def database_url() -> URL:
    """The address of the database."""
    return _url_of(Settings.current())


@lru_cache(maxsize=8)  # every transaction asks
def _url_of(settings: Settings) -> URL:
    if settings.database_url:
        return parse_postgres(settings.database_url)
    return URL.create("sqlite+aiosqlite", database=str(settings.home / "advisor.db"))


def _file_of(url: URL) -> Path | None:
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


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


@asynccontextmanager
async def erasing() -> AsyncIterator[AsyncConnection]:
    """A transaction whose deletions leave nothing in SQLite's files. PostgreSQL's own vacuum does that later."""
    async with transaction() as connection:
        yield connection
    if path := _file_of(database_url()):
        try:
            await asyncio.to_thread(disk.scrub, path)
        except sqlite3.Error as error:
            raise AdvisorError(
                f"It is deleted, but traces of it stay in the database's files until the next deletion ({error})."
            ) from None


@asynccontextmanager
async def snapshot() -> AsyncIterator[AsyncConnection]:
    """A connection that sees the database as it is now, whatever others go on to write, and does not migrate it."""
    url = database_url()
    async with AsyncExitStack() as stack:
        with _explaining(url):
            if (path := _file_of(url)) and (disk.is_read_only(path) or not path.exists()):
                url = _copied(path, stack.enter_context(TemporaryDirectory()))
            opened = _create(url)
            stack.push_async_callback(opened.dispose)
            connection = await stack.enter_async_context(opened.connect())
            await connection.execute(text("BEGIN" if path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        yield connection


async def check_writable() -> None:
    """Raise `CannotWrite` unless there is room to store something, or a driver's error if the database is away."""
    async with transaction() as connection:
        if not (path := _file_of(database_url())):
            if await connection.scalar(text("SHOW transaction_read_only")) == "on":
                raise CannotWrite(disk.READ_ONLY_SERVER)
            # These rows outgrow the least memory allowed, so the server writes them to a scratch file on its disk.
            await connection.execute(text("SET LOCAL work_mem = '64kB'"))
            await connection.execute(text("SELECT count(*) FROM generate_series(1, 10000)"))
            return
        await connection.execute(text("SELECT 1"))
    try:
        await asyncio.to_thread(disk.try_writing_beside, path)
    except OSError as error:
        raise CannotWrite(disk.why_unwritable(error) or f"{error.strerror}. Check ADVISOR_HOME") from None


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
        if folder := _copies.pop(key, None):
            folder.cleanup()


def _create(url: URL, read_only: bool = False) -> AsyncEngine:
    if path := _file_of(url):

        async def opener() -> object:
            connection = await connect(path)
            if read_only:
                await connection.execute("PRAGMA query_only=ON")
            return connection

        created = create_async_engine(url, hide_parameters=True, async_creator=opener, **_SQLITE_POOL)
    else:
        arguments = connect_arguments(url)
        created = create_async_engine(
            "postgresql+asyncpg://", pool_pre_ping=True, hide_parameters=True, connect_args=arguments
        )
    event.listen(created.sync_engine, "handle_error", _name_a_disk_fault)
    return created


def _name_a_disk_fault(context: ExceptionContext) -> CannotWrite | None:
    error = context.original_exception
    why = None if isinstance(error, OSError) else disk.why_unwritable(error)  # the system's are about a socket here
    return CannotWrite(why) if why else None


@contextmanager
def _explaining(url: URL) -> Iterator[None]:
    path = _file_of(url)
    try:
        yield
    except AdvisorError:
        raise
    except Exception as error:  # SQLAlchemy passes on much of what a driver raises while it connects
        cause = getattr(error, "orig", error)
        fix = "Check that ADVISOR_HOME is a folder you can write to" if path else "Check ADVISOR_DATABASE_URL"
        if isinstance(cause, SSLCertVerificationError):
            fix = "Add sslrootcert=FILE to ADVISOR_DATABASE_URL, with the certificate that your provider gives"
        elif path and (why := disk.why_unwritable(cause)):
            raise CannotWrite(why) from error
        where = path or f"{url.host or 'localhost'}/{url.database}"
        raise DatabaseDown(f"The database at {where} cannot be opened ({str(cause) or 'no answer'}). {fix}.") from error


async def _open(url: URL, apart: bool) -> AsyncEngine:
    with _explaining(url):
        if (path := _file_of(url)) and disk.is_read_only(path):
            # Even reading needs files beside the database, and perhaps a migration. So a private copy is read.
            folder = _copies[asyncio.get_running_loop(), url] = TemporaryDirectory()
            copy = await asyncio.to_thread(_copied, path, folder.name)
            await asyncio.to_thread(_prepare, copy, False)
            return _create(copy, read_only=True)
        await asyncio.to_thread(_prepare, url, apart)
    return _create(url)


def _copied(path: Path, folder: str) -> URL:
    disk.copy_read_only(path, copy := Path(folder, path.name))
    return URL.create("sqlite+aiosqlite", database=str(copy))


def _prepare(url: URL, apart: bool) -> None:
    async def bring_up_to_date() -> None:
        temporary = _create(url)
        try:
            async with temporary.begin() as connection:
                await connection.run_sync(_migrate_if_old, apart)
        finally:
            await temporary.dispose()

    with _migrating:
        if path := _file_of(url):
            create_file(path)
        asyncio.run(bring_up_to_date())


def formats() -> list[str]:
    """Every format, oldest first. Files are named for theirs, so that this needs no import of Alembic."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_format(connection: Connection) -> str:
    """A database's format, which is empty if it has no tables yet. Raises `DatabaseDown` for one that is too new."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return ""
    stored: str = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""
    if stored > formats()[-1]:
        raise DatabaseDown(f"The database has format {stored}, from a newer release. Upgrade the advisor to open it.")
    return stored


def _migrate_if_old(connection: Connection, apart: bool) -> None:
    if stored_format(connection) == formats()[-1]:
        return
    # Where the child fails, the work is tried here, which reports the cause.
    if not (apart and subprocess.run(_MIGRATE, capture_output=True, check=False).returncode == 0):
        migrate(connection)


def migrate(connection: Connection, to_format: str = "head") -> None:
    """Bring a database to a format, under a lock that lasts for the transaction."""
    from alembic import command, config

    on_sqlite = connection.dialect.name == "sqlite"
    connection.execute(text("BEGIN IMMEDIATE" if on_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
    options = config.Config(attributes={"connection": connection})
    options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(options, to_format)
