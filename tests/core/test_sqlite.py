import asyncio
import sqlite3
from contextlib import closing

import pytest

from advisor_core.db import sqlite


@pytest.fixture
async def pair(tmp_path):
    """Our connection, and another program's, which is in the middle of a write."""
    path = tmp_path / "shared.db"
    sqlite.create_file(path)
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE notes (text)")
        other.execute("INSERT INTO notes VALUES ('theirs')")
        ours = await sqlite.connect(path)
        yield ours, other
        await ours.close()


async def test_a_writer_waits_for_another_while_other_tasks_go_on(pair):
    ours, other = pair
    writing = asyncio.ensure_future(ours.executemany("INSERT INTO notes VALUES (?)", [("one",), ("two",)]))
    await asyncio.sleep(0.05)
    assert not writing.done()
    other.commit()
    await writing
    await ours.commit()
    assert other.execute("SELECT * FROM notes").fetchall() == [("theirs",), ("one",), ("two",)]


async def test_a_reader_passes_a_writer(pair):
    ours, _ = pair
    assert await ours.execute_fetchall("SELECT * FROM notes") == []


async def test_a_lock_that_never_lifts_is_reported(pair, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.05)
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        await pair[0].execute("INSERT INTO notes VALUES ('ours')")


async def test_a_wait_can_be_cancelled_and_writes_nothing(pair):
    ours, other = pair
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(ours.execute("INSERT INTO notes VALUES ('ours')"), 0.05)
    other.commit()
    await ours.commit()
    assert await ours.execute_fetchall("SELECT * FROM notes") == [("theirs",)]
