import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import text

from advisor_core.db import database
from advisor_core.errors import BadInput

OPEN = "from advisor_core import console; from advisor_core.db import database; console.run_async(database.engine())"


async def test_processes_that_start_together_migrate_once():
    processes = [subprocess.Popen([sys.executable, "-c", OPEN]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    async with database.transaction() as connection:
        assert await connection.scalar(text(f"SELECT count(*) FROM {database.VERSION_TABLE}")) == 1


def test_a_migration_apart_leaves_alembic_unloaded():
    opening = OPEN.replace("engine()", "engine(migrate_apart=True)")
    subprocess.run([sys.executable, "-c", f"{opening}; import sys; assert 'alembic' not in sys.modules"], check=True)
    with closing(sqlite3.connect(database.database_url().database)) as connection:
        assert connection.execute(f"SELECT count(*) FROM {database.VERSION_TABLE}").fetchone() == (1,)


async def test_a_database_from_a_newer_release_is_refused():
    async with database.transaction() as connection:
        await connection.execute(text(f"UPDATE {database.VERSION_TABLE} SET version_num = '9999'"))
    await database.close()
    with pytest.raises(database.DatabaseDown, match="newer release"):
        await database.engine()


async def test_a_home_that_is_not_a_folder_names_the_setting(home):
    home.write_text("a file")
    with pytest.raises(database.DatabaseDown, match="ADVISOR_HOME"):
        await database.engine()


async def test_a_wrong_database_address_names_the_setting(monkeypatch):
    monkeypatch.setenv("ADVISOR_DATABASE_URL", "mysql://somewhere/db")
    with pytest.raises(BadInput, match="ADVISOR_DATABASE_URL"):
        await database.engine()
