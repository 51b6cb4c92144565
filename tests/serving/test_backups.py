"""A backup restores whole, on either database, and a bad one changes nothing."""

import gzip
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import pytest
from sqlalchemy import select

from advisor_core.db import backups, database, schema
from advisor_core.db.backups import back_up, restore
from advisor_core.errors import AdvisorError, BadInput, NotFound
from advisor_core.market.sec_contact import contact, keep_contact
from advisor_core.owners import acting_as
from advisor_core.serving.access.keys import create_key
from orchestrator import ledger
from orchestrator.doctor import examine
from tests.serving.stored_formats import STORED, TEAM, load_stored
from tests.support.servers import BIN


@pytest.fixture
def file(tmp_path):
    return tmp_path / "advisor.db.gz"


@pytest.fixture
def move_to(request, monkeypatch, tmp_path_factory):
    """Go on with an empty store of this kind."""

    def move(kind):
        monkeypatch.setenv("ADVISOR_HOME", str(tmp_path_factory.mktemp("store")))
        address = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else ""
        monkeypatch.setenv("ADVISOR_DATABASE_URL", address)

    return move


async def contents():
    async with database.transaction() as connection:
        tables = await connection.run_sync(schema.stored_tables)
        rows = {table.name: (await connection.execute(select(table))).mappings().all() for table in tables}
    return {name: sorted(repr(sorted(row.items())) for row in each) for name, each in rows.items()}


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
@pytest.mark.parametrize("path", sorted(STORED.glob("*.gz")), ids=lambda path: path.name)
async def test_a_backup_of_any_format_restores_whole_on_either_database(path, target, file, move_to, request):
    load_stored(path, request)
    await back_up(file)
    async with database.snapshot() as connection:
        assert await connection.run_sync(database.stored_format) == path.name[:4]
    before = await contents()
    assert (file.stat().st_mode & 0o777, [*file.parent.glob("tmp*")]) == (0o600, [])

    move_to(target)
    assert await restore(file) == sum(map(len, before.values())) > 0
    assert await contents() == before
    with acting_as(TEAM):  # new rows get numbers that are free
        await ledger.set_holding("NIMB.DEMO", Decimal(1), account="Another")
        assert len(await ledger.holdings()) == 2


@pytest.mark.usefixtures("_each_database")
async def test_a_backup_is_of_one_moment_while_another_process_writes(file, move_to, monkeypatch):
    await ledger.set_holding("HARB.DEMO", Decimal(1), account="First")
    before, copy_rows = await contents(), backups._copy_rows

    def with_a_write_between_tables(source, target, tables):
        count = copy_rows(source, target, tables[:1])
        subprocess.run([BIN / "advisor", "portfolio", "set", "NIMB.DEMO", "2", "--account", "Second"], check=True)
        return count + copy_rows(source, target, tables[1:])

    with monkeypatch.context() as patch:
        patch.setattr(backups, "_copy_rows", with_a_write_between_tables)
        await back_up(file)
    assert await contents() != before
    move_to("sqlite")
    await restore(file)
    assert await contents() == before


async def test_a_backup_neither_overwrites_a_file_nor_passes_off_a_missing_store_as_saved(file, home):
    with pytest.raises(NotFound, match="Nothing is stored"):
        await back_up(file)
    assert (file.exists(), home.exists()) == (False, False)
    await create_key("red")
    file.write_text("mine")
    with pytest.raises(BadInput, match="exists already"):
        await back_up(file)
    assert file.read_text() == "mine"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_restoring_needs_an_empty_store(kind, file, move_to):
    await create_key("red")
    await back_up(file)
    move_to(kind)
    await ledger.set_holding("HARB.DEMO", Decimal(1), account="Brokerage")
    before = await contents()
    with pytest.raises(BadInput, match="not empty"):
        await restore(file)
    assert await contents() == before


async def test_a_store_that_has_only_been_set_up_counts_as_empty(file, move_to):
    await keep_contact("old@example.com")
    await back_up(file)
    move_to("sqlite")
    await keep_contact("new@example.com")
    await examine()
    await restore(file)
    assert await contact() == "new@example.com"


async def test_a_wrong_or_damaged_file_is_refused_and_the_store_stays_empty(file, move_to, tmp_path):
    await create_key("red")
    await ledger.set_holding("HARB.DEMO", Decimal(1), account="Brokerage")
    await back_up(file)
    whole = file.read_bytes()

    def altered(sql):
        (copy := tmp_path / "altered.db").write_bytes(gzip.decompress(whole))
        with closing(sqlite3.connect(copy)) as connection:
            connection.executescript(sql)
        return gzip.compress(copy.read_bytes())

    move_to("sqlite")
    for content, cause in [
        (b"", "not a backup"),
        (b"date,amount\n", "not a backup"),
        (gzip.compress(b"date,amount\n"), "not a backup"),
        (altered(f"DROP TABLE {database.VERSION_TABLE}"), "not a backup"),
        (altered(f"UPDATE {database.VERSION_TABLE} SET version_num = '9999'"), "newer release"),
        (altered("DROP TABLE ledger_positions"), "no such table"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:-1], "cut short"),
        (whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:], "damaged"),
    ]:
        file.write_bytes(content)
        with pytest.raises(AdvisorError, match=cause):
            await restore(file)
        assert not any((await contents()).values())
    with pytest.raises(BadInput, match="No such file"):
        await restore(tmp_path / "missing")
