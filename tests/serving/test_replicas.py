"""What replicas share through the database, and what happens when one of them, or it, goes away."""

import asyncio
import json
import signal
import sqlite3
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from a2a.server.cluster import TaskVersion
from a2a.types import Task
from sqlalchemy import func, select

from advisor_core.db import database
from advisor_core.serving.tasks import tables
from advisor_core.serving.tasks.store import TaskStore
from tests.support.puppet import PUPPET
from tests.support.servers import PATIENCE, eventually, serving_expert
from tests.support.wire import Wire, calls, cause, parts, says, state


@pytest.fixture
async def replicas(_each_database):
    async with serving_expert(PUPPET) as one, serving_expert(PUPPET) as two:
        yield Wire(one), Wire(two)


async def test_any_replica_follows_and_cancels_a_task(replicas, gate):
    one, two = replicas
    original = one.stream("SendStreamingMessage", message=calls("wait", gate.arguments))
    task = (await anext(original))["task"]
    follower = two.stream("SubscribeToTask", id=task["id"])
    await anext(follower)
    await two.call("CancelTask", id=task["id"])
    for stream in (original, follower):
        assert [state(event["statusUpdate"]) async for event in stream] == ["canceled"]
    assert gate.history == ["began", "stopped"]


async def test_any_replica_goes_on_with_a_task_and_a_context(replicas):
    one, two = replicas
    asked = await one.send(says("hello \0 there", contextId="c" * 128))
    follower = one.stream("SubscribeToTask", id=asked["id"])
    await anext(follower)
    await two.send(says("NIMB.DEMO", taskId=asked["id"]))
    assert [next(iter(event)) async for event in follower] == ["statusUpdate", "artifactUpdate", "statusUpdate"]
    assert parts(await one.send(says("and now?", contextId="c" * 128)), "data")[0]["ticker"] == "NIMB.DEMO"


async def test_a_message_sent_to_two_replicas_at_once_runs_once(replicas, gate):
    message = calls("wait", gate.arguments)
    tasks = await asyncio.gather(*(replica.send(message, returnImmediately=True) for replica in replicas * 3))
    await gate.saw("began")
    assert (len({task["id"] for task in tasks}), gate.history) == (1, ["began"])


@pytest.mark.usefixtures("_each_database")
async def test_a_killed_replicas_task_fails_and_is_not_run_again(puppet_process, gate, receiver, monkeypatch):
    message, options = calls("wait", gate.arguments), {"taskPushNotificationConfig": {"url": receiver.url}}
    with puppet_process() as doomed:
        await Wire(doomed.url).call("SendStreamingMessage", message=message, configuration=options)
        await gate.saw("began")
        doomed.stop(signal.SIGKILL)
    monkeypatch.setenv("ADVISOR_TASK_LEASE", "1")
    async with serving_expert(PUPPET) as survivor:
        task = await Wire(survivor).send(message, **options)
        await eventually(lambda: receiver.posts)
    assert (state(task), gate.history) == ("failed", ["began"])
    assert "The server stopped" in cause(task)
    assert state(json.loads(receiver.posts[0][1])["statusUpdate"]) == "failed"


@pytest.mark.usefixtures("_each_database")
async def test_a_heartbeat_keeps_a_long_task_from_being_taken_for_dead(gate):
    store = TaskStore(PUPPET.name, await database.engine())
    async with serving_expert(PUPPET) as url:
        task = await Wire(url).send(calls("wait", gate.arguments), returnImmediately=True)
        await asyncio.sleep(3)
        assert await store.abandoned(timedelta(0)) == [("local", task["id"])]

        async def is_alive():
            return not await store.abandoned(timedelta(seconds=2))

        await eventually(is_alive)
        assert state(await Wire(url).call("GetTask", id=task["id"])) == "working"


async def test_a_server_does_not_take_its_own_task_for_dead(gate, monkeypatch):
    looks = []

    async def all_seem_silent(store, _):
        looks.append(store)
        async with database.transaction() as connection:
            return [("local", task_id) for task_id in await connection.scalars(select(tables.tasks.c.id))]

    monkeypatch.setenv("ADVISOR_TASK_LEASE", "0.2")
    async with serving_expert(PUPPET) as url:
        task = await Wire(url).send(calls("wait", gate.arguments), returnImmediately=True)
        monkeypatch.setattr(TaskStore, "abandoned", all_seem_silent)
        await eventually(lambda: len(looks) > 3)
        assert state(await Wire(url).call("GetTask", id=task["id"])) == "working"


async def test_saving_a_task_never_gives_way_while_it_holds_sqlites_lock():
    store = TaskStore(PUPPET.name, await database.engine())
    saving = asyncio.create_task(store.save(Task(id="one", context_id="talk"), None, TaskVersion.MISSING))
    with closing(sqlite3.connect(str(database.database_url().database), timeout=0)) as other:
        while not saving.done():
            other.executescript("BEGIN IMMEDIATE; ROLLBACK")  # raises if the lock is held
            await asyncio.sleep(0)
    assert await store.get("one") == await saving


async def test_sigterm_lets_work_finish_and_takes_no_more(puppet_process, gate):
    with puppet_process(ADVISOR_DRAIN_SECONDS=PATIENCE) as server:
        url = server.url
        stream = Wire(url).stream("SendStreamingMessage", message=calls("wait", gate.arguments))
        await anext(stream)
        server.process.terminate()

        async def is_closed():
            (result,) = await asyncio.gather(Wire(url).call("ListTasks"), return_exceptions=True)
            return isinstance(result, httpx.ConnectError)

        await eventually(is_closed)
        gate.open()
        assert state([event async for event in stream][-1]["statusUpdate"]) == "completed"
        assert server.process.wait(PATIENCE) == 0


async def test_work_that_outlasts_the_drain_is_failed(gate):
    async with serving_expert(PUPPET) as url:
        task = await Wire(url).send(calls("wait", gate.arguments), returnImmediately=True)
    async with serving_expert(PUPPET) as url:
        assert state(await Wire(url).call("GetTask", id=task["id"])) == "failed"


@pytest.mark.usefixtures("on_postgres")
async def test_a_task_survives_a_restart_of_the_database(postgres, gate):
    async with serving_expert(PUPPET) as url, Wire(url).http() as http:
        stream = Wire(url).stream("SendStreamingMessage", message=calls("wait", gate.arguments))
        task = (await anext(stream))["task"]
        postgres.stop()
        try:
            gate.open()
            assert [(await http.get(path)).status_code for path in ("/health", "/ready", "/tasks")] == [200, 503, 503]
        finally:
            await asyncio.to_thread(postgres.start)
        assert state([event async for event in stream][-1]["statusUpdate"]) == "completed"
        assert state(await Wire(url).call("GetTask", id=task["id"])) == "completed"


async def test_old_tasks_expire_with_all_that_belongs_to_them(replicas, receiver, monkeypatch):
    await replicas[0].send(says("NIMB.DEMO"), taskPushNotificationConfig={"url": receiver.url})

    async def rows():
        kept = (tables.tasks, tables.task_versions, tables.task_events, tables.push_configs)
        async with database.transaction() as connection:
            return [await connection.scalar(select(func.count()).select_from(table)) for table in kept]

    async def are_gone():
        return not any(await rows())

    await TaskStore(PUPPET.name, await database.engine()).expire(timedelta(days=1))
    assert await rows() == [1, 1, 1, 1]
    monkeypatch.setenv("ADVISOR_TASK_RETENTION_DAYS", "1e-12")
    async with serving_expert(PUPPET):
        await eventually(are_gone)
