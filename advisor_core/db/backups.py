"""Backing up the database, and restoring it. A backup of either kind is a gzipped SQLite file of the same format."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from sqlalchemy import URL, Connection, Integer, NullPool, Table, create_engine, delete, exists, func, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

from advisor_core.db import database, schema
from advisor_core.errors import AdvisorError, BadInput, NotFound
from advisor_core.messages import ByScreen, sentences
from advisor_core.owners import ORCHESTRATOR

ROWS_AT_ONCE = 200
"""A report's row can hold half a megabyte."""
_SQLITE_HEADER = b"SQLite format 3\0"


async def back_up(file: Path) -> int:
    """Write everything as of one moment, and return the number of rows. The database is not changed, nor migrated."""
    try:
        with _new_private_file(file) as output, TemporaryDirectory(dir=file.parent) as folder:
            async with database.snapshot() as source:
                rows = await source.run_sync(_write_copy, copy := Path(folder, "backup.db"))
            with copy.open("rb") as plain, gzip.GzipFile("advisor.db", "wb", fileobj=output, compresslevel=6) as packed:
                shutil.copyfileobj(plain, packed)
    except FileExistsError:
        raise BadInput(f"{file} exists already, and was left as it is. Give a new name.") from None
    except (OSError, DBAPIError) as error:
        raise AdvisorError(f"No backup was written to {file} ({_cause(error)}). Try again, or elsewhere.") from None
    return rows


async def restore(file: Path) -> int:
    """Fill an empty store from a backup, whole or not at all, and return the number of rows."""
    with TemporaryDirectory() as folder:
        _unpack(file, copy := Path(folder, "backup.db"))
        try:
            with _opened(copy) as source:
                _bring_up_to_date(source, file)
                async with database.transaction() as target:
                    return await target.run_sync(_fill, source)
        except DBAPIError as error:
            raise AdvisorError(f"{file} cannot be restored ({_cause(error)}). Nothing was changed.") from None


@contextmanager
def _new_private_file(file: Path) -> Iterator[BinaryIO]:
    output = open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600))  # noqa: SIM115
    try:
        with output:
            yield output
            output.flush()
            os.fsync(output.fileno())
    except BaseException:
        file.unlink()
        raise


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    with create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool, hide_parameters=True).begin() as c:
        yield c


def _write_copy(source: Connection, copy: Path) -> int:
    if not (stored := database.stored_format(source)):
        raise NotFound("Nothing is stored yet, so no backup was written. Check ADVISOR_HOME or ADVISOR_DATABASE_URL.")
    with _opened(copy) as target:
        database.migrate(target, stored)
        return _copy_rows(source, target, schema.stored_tables(target))


def _unpack(file: Path, copy: Path) -> None:
    try:
        with gzip.open(file) as packed, copy.open("wb") as plain:
            try:
                header = packed.read(len(_SQLITE_HEADER))
            except gzip.BadGzipFile:
                header = b""
            if header != _SQLITE_HEADER:
                raise _not_a_backup(file)
            plain.write(header)
            shutil.copyfileobj(packed, plain)
    except (EOFError, zlib.error, gzip.BadGzipFile):  # gzip holds a checksum and the length
        raise BadInput(f"{file} is cut short or damaged. Use another copy of it. Nothing was changed.") from None
    except OSError as error:
        raise BadInput(f"{file} cannot be unpacked ({_cause(error)}). Nothing was changed.") from None


def _not_a_backup(file: Path) -> BadInput:
    return BadInput(
        sentences(
            f"{file} is not a backup.", ByScreen("Give a file that `advisor backup` wrote."), "Nothing was changed."
        )
    )


def _bring_up_to_date(source: Connection, file: Path) -> None:
    try:
        stored = database.stored_format(source)
    except database.DatabaseDown:
        raise BadInput(f"{file} is from a newer release. Upgrade the advisor first. Nothing was changed.") from None
    if stored not in database.formats():
        raise _not_a_backup(file)
    database.migrate(source)


def _fill(target: Connection, source: Connection) -> int:
    tables, on_postgres = schema.stored_tables(target), target.dialect.name == "postgresql"
    names = ", ".join(map(target.dialect.identifier_preparer.format_table, tables))
    target.execute(text(f"LOCK TABLE {names} IN EXCLUSIVE MODE" if on_postgres else "BEGIN IMMEDIATE"))
    for table in tables:
        if "owner" in table.c:  # what `advisor doctor` asked of the analysts is no reason to refuse
            target.execute(delete(table).where(schema.owned_by(table, ORCHESTRATOR)))
    if used := [t.name for t in tables if t.name != schema.SETTINGS and target.scalar(select(exists().select_from(t)))]:
        raise BadInput(
            f"This store is not empty: it has {', '.join(name.replace('_', ' ') for name in used[:3])}. "
            "Set ADVISOR_HOME to a new folder, or ADVISOR_DATABASE_URL to a new database. Nothing was changed."
        )
    rows = _copy_rows(source, target, tables)
    for table in tables if on_postgres else ():
        if (serial := table.autoincrement_column) is not None and isinstance(serial.type, Integer):
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
    return rows


def _copy_rows(source: Connection, target: Connection, tables: list[Table]) -> int:
    count = 0
    for table in tables:
        insert = postgresql.insert(table) if target.dialect.name == "postgresql" else sqlite.insert(table)
        if table.name == schema.SETTINGS:
            insert = insert.on_conflict_do_nothing()
        given = select(*(column for column in table.columns if column.computed is None))
        for rows in source.execute(given.execution_options(yield_per=ROWS_AT_ONCE)).mappings().partitions():
            target.execute(insert, [dict(row) for row in rows])
            count += len(rows)
    return count


def _cause(error: Exception) -> str:
    original = getattr(error, "orig", error)
    return str(getattr(original, "strerror", None) or original).splitlines()[0]
