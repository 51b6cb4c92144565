"""a2a-sdk's versioned task store, made cheap enough to write twice for each request."""

import base64
import zlib
from typing import Any, cast

from a2a.server.cluster import ConcurrentTaskModificationError, TaskVersion, VersionedDatabaseTaskStore
from a2a.server.context import ServerCallContext
from a2a.server.models import TaskModel
from a2a.server.owner_resolver import OwnerResolver
from a2a.types import Task, TaskState
from a2a.utils.proto_utils import to_stream_response
from sqlalchemy import bindparam, insert, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from advisor_core.serving.tasks.tables import task_events, task_versions, tasks

_ADD_VERSION, _ADD_TASK, _ADD_EVENT = insert(task_versions), insert(tasks), insert(task_events)
_CHANGE_TASK = update(tasks).where(tasks.c.id == bindparam("task"))
_CHANGE_VERSION = update(task_versions).where(
    task_versions.c.task_id == bindparam("task"),
    task_versions.c.owner == bindparam("scope"),
    task_versions.c.version == bindparam("before"),
)


class TaskRows(VersionedDatabaseTaskStore):
    """It writes the SDK's rows in the SDK's order, and leaves all reading to it.

    The SDK's own `save` goes through the ORM, which is slower and holds SQLite's one write lock
    meanwhile, even over a turn of the event loop. Three analysts then wait for each other in every report.
    """

    def __init__(self, engine: AsyncEngine, scope: OwnerResolver) -> None:
        super().__init__(
            engine,
            create_table=False,
            owner_resolver=scope,
            core_to_model_conversion=_to_model,
            model_to_core_conversion=_from_model,
        )
        self._database, self._scope = engine, scope

    async def save(
        self,
        task: Task,
        *,
        event: Any = None,
        prev: Task | None = None,
        prev_version: TaskVersion,
        context: ServerCallContext,
    ) -> TaskVersion:
        """Write the version after `prev_version`. Raises `ConcurrentTaskModificationError` if somebody else has."""
        if task.status.state == TaskState.TASK_STATE_CANCELED:  # it has rules of its own, and is rare
            return await super().save(task, event=event, prev=prev, prev_version=prev_version, context=context)
        scope, before = self._scope(context), cast(int, prev_version._value)
        row, logged = _row(task, scope), to_stream_response(event).SerializeToString() if event else None
        async with self._database.begin() as connection:
            if not await _take_version(connection, task.id, scope, before):
                raise ConcurrentTaskModificationError(task.id)
            if before:
                await connection.execute(_CHANGE_TASK, {"task": task.id, **row})
            else:
                await connection.execute(_ADD_TASK, {"id": task.id, **row})
            if logged is not None:
                entry = {"task_id": task.id, "owner": scope, "task_version": before + 1, "event_data": logged}
                await connection.execute(_ADD_EVENT, entry)
        return TaskVersion(before + 1)


async def _take_version(connection: AsyncConnection, task_id: str, scope: str, before: int) -> bool:
    if before:
        change = {"task": task_id, "scope": scope, "before": before, "version": before + 1}
        return (await connection.execute(_CHANGE_VERSION, change)).rowcount == 1
    try:
        await connection.execute(_ADD_VERSION, {"task_id": task_id, "owner": scope, "version": 1})
    except IntegrityError:
        return False
    return True


def _row(task: Task, scope: str) -> dict[str, Any]:
    # The SDK's own conversion walks every fact in Python, which costs more than the skill that computed them.
    # So the whole task is stored in protobuf's binary form, beside the few fields that queries need.
    return {
        "context_id": task.context_id,
        "kind": "task",
        "owner": scope,
        "last_updated": task.status.timestamp.ToDatetime(),
        "status": {"state": TaskState.Name(task.status.state)},
        "metadata": {"task": base64.b64encode(zlib.compress(task.SerializeToString(), 1)).decode()},
        "protocol_version": "1.0+binary",
    }


def _to_model(task: Task, scope: str) -> TaskModel:
    row = _row(task, scope)
    packed = row.pop("metadata")
    return TaskModel(id=task.id, task_metadata=packed, **row)


def _from_model(row: TaskModel) -> Task:
    packed = cast(dict[str, str], row.task_metadata)["task"]
    return cast(Task, Task.FromString(zlib.decompress(base64.b64decode(packed))))
