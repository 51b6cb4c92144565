"""A receiver's address and credentials are stored encrypted, and still reach it."""

import gzip
import json

import pytest
from sqlalchemy import select, update

from advisor_core.db import database
from advisor_core.db.backups import back_up
from advisor_core.serving.tasks.tables import push_configs
from tests.support.puppet import PUPPET
from tests.support.servers import eventually, serving_expert
from tests.support.wire import Wire, says

SECRET = "zebraquux"


@pytest.fixture
def hook(receiver):
    authentication = {"scheme": "Bearer", "credentials": SECRET}
    return {"id": "hook", "url": f"{receiver.url}/{SECRET}", "token": SECRET, "authentication": authentication}


async def register(hook):
    """A task that waits for input, on a server that then stops."""
    async with serving_expert(PUPPET) as url:
        task = await Wire(url).send(says("hello there"))
        await Wire(url).call("CreateTaskPushNotificationConfig", taskId=task["id"], **hook)
    return task["id"]


async def is_encrypted():
    async with database.transaction() as connection:
        return SECRET.encode() not in await connection.scalar(select(push_configs.c.config_data))


async def is_delivered(url, task_id, receiver):
    await Wire(url).call("CancelTask", id=task_id)
    headers, _ = (await eventually(lambda: receiver.posts))[0]
    return (headers["Authorization"], headers["X-A2A-Notification-Token"]) == (f"Bearer {SECRET}", SECRET)


async def test_on_sqlite_the_key_is_a_private_file_that_no_backup_holds(hook, receiver, home, tmp_path):
    task_id = await register(hook)
    await back_up(tmp_path / "backup")
    backup = gzip.decompress((tmp_path / "backup").read_bytes())
    assert SECRET.encode() not in backup
    assert (home / "push.key").read_bytes().strip() not in backup
    assert (home / "push.key").stat().st_mode & 0o777 == 0o600
    async with serving_expert(PUPPET) as url:
        assert await is_delivered(url, task_id, receiver)


@pytest.mark.usefixtures("on_postgres")
@pytest.mark.parametrize("variable", ["ADVISOR_PUSH_KEY", "PGPASSWORD"])
async def test_replicas_share_only_a_secret_and_without_it_read_nothing(
    variable, hook, receiver, monkeypatch, tmp_path
):
    monkeypatch.setenv(variable, "one secret for every replica")
    task_id = await register(hook)
    assert await is_encrypted()
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "another machine"))
    async with serving_expert(PUPPET) as url:
        with monkeypatch.context() as patch:
            patch.setenv(variable, "some other secret altogether")
            assert not (await Wire(url).call("ListTaskPushNotificationConfigs", taskId=task_id)).get("configs")
        assert await is_delivered(url, task_id, receiver)


@pytest.mark.usefixtures("_each_database")
async def test_a_receiver_stored_in_the_clear_is_encrypted_when_a_server_starts(hook, receiver):
    task_id = await register(hook)
    async with database.transaction() as connection:
        plain = json.dumps(hook | {"taskId": task_id}, indent=2).encode()
        await connection.execute(update(push_configs).values(config_data=plain))
    async with serving_expert(PUPPET) as url:
        await eventually(is_encrypted)
        assert await is_delivered(url, task_id, receiver)
