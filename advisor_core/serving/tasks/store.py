"""One agent's tasks, kept in a2a-sdk's database stores, where every replica finds them."""

import asyncio
import base64
import zlib
from collections.abc import AsyncIterator, Awaitable, Collection
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast

from a2a.server.cluster import (
    ConcurrentTaskModificationError,
    DatabaseTaskEventStream,
    StoredTask,
    TaskVersion,
    VersionedDatabaseTaskStore,
)
from a2a.server.context import ServerCallContext
from a2a.server.models import TaskModel
from a2a.server.owner_resolver import OwnerResolver
from a2a.server.tasks import DatabasePushNotificationConfigStore
from a2a.types import ListTasksRequest, Task, TaskArtifactUpdateEvent, TaskState, TaskStatusUpdateEvent
from a2a.utils.errors import TaskNotFoundError
from a2a.utils.proto_utils import to_stream_response
from sqlalchemy import bindparam, insert, or_, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from advisor_core.owners import current_owner
from advisor_core.serving.tasks import push_secrets
from advisor_core.serving.tasks.tables import delete_tasks, task_events, task_versions, tasks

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


T = TypeVar("T")
Event = Task | TaskStatusUpdateEvent | TaskArtifactUpdateEvent

RUNNING_STATES = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
CALL = ServerCallContext()
"""The SDK's stores ask for a call context. Ours learn the owner from `current_owner` instead."""
POLL_SECONDS = 0.2
"""How often a subscription looks for what another replica wrote."""
GONE_SECONDS = 1
"""How often a silent subscription checks that its task still exists."""
EXPIRY_BATCH = 500
"""Few enough that deleting them does not keep other writers waiting."""

_RUNNING = tasks.c.state.in_([TaskState.Name(state) for state in RUNNING_STATES])


def is_running(task: Task | TaskStatusUpdateEvent) -> bool:
    """Whether the agent is still at work, and has neither finished nor asked for input."""
    return task.status.state in RUNNING_STATES


class TaskStore:
    """Reads and writes see only this agent's tasks for the current owner. Upkeep sees every owner's."""

    def __init__(self, agent: str, engine: AsyncEngine) -> None:
        self.agent = agent
        self._engine = engine
        self.tasks = TaskRows(engine, self._scope)
        self.events = DatabaseTaskEventStream(engine, create_table=False, poll_interval_s=POLL_SECONDS)
        self.push_configs = DatabasePushNotificationConfigStore(
            engine,
            create_table=False,
            owner_resolver=self._scope,
            core_to_model_conversion=push_secrets.to_row,
            model_to_core_conversion=push_secrets.from_row,
        )

    def _scope(self, _: ServerCallContext) -> str:
        return f"{self.agent}/{current_owner()}"

    async def get(self, task_id: str) -> StoredTask | None:
        """The task, with its version."""
        return await self.tasks.get(task_id, CALL)

    async def save(self, task: Task, event: Event | None, over: TaskVersion) -> StoredTask:
        """Write the version after `over`. Raises `ConcurrentTaskModificationError` if somebody else has."""
        return StoredTask(task, await self.tasks.save(task, event=event, prev_version=over, context=CALL))

    async def latest(self, context_id: str, count: int) -> list[Task]:
        """A context's completed tasks, newest first."""
        wanted = ListTasksRequest(context_id=context_id, status=TaskState.TASK_STATE_COMPLETED, page_size=count)
        return list((await self.tasks.list(wanted, CALL)).tasks)

    async def follow(self, stored: StoredTask) -> AsyncIterator[Event]:
        """What happens to a task after this version, on whichever replica, until it ends or asks for input."""
        seen = {artifact.artifact_id for artifact in stored.task.artifacts}
        async with aclosing(self.events.subscribe(stored.task.id, after=stored.version)) as changes:
            while True:
                event = cast(Event, (await self._unless_deleted(stored.task.id, anext(changes))).event)
                if isinstance(event, TaskArtifactUpdateEvent):
                    seen.add(event.artifact.artifact_id)
                elif not is_running(event):
                    # Whole artifacts are written once, with the task's ending, and not again as events.
                    if ended := await self.get(stored.task.id):
                        for artifact in ended.task.artifacts:
                            if artifact.artifact_id not in seen:
                                yield TaskArtifactUpdateEvent(
                                    task_id=ended.task.id,
                                    context_id=ended.task.context_id,
                                    artifact=artifact,
                                    last_chunk=True,
                                )
                    yield event
                    return
                yield event

    async def _unless_deleted(self, task_id: str, change: Awaitable[T]) -> T:
        """A task that is deleted with its conversation has no last event, and the SDK would wait for ever."""
        waiting = asyncio.ensure_future(change)
        try:
            while not (await asyncio.wait([waiting], timeout=GONE_SECONDS))[0]:
                async with self._engine.connect() as connection:
                    if not await connection.scalar(select(tasks.c.id).where(tasks.c.id == task_id)):
                        raise TaskNotFoundError("The task was deleted.")
            return waiting.result()
        finally:
            waiting.cancel()
            await asyncio.wait([waiting])

    async def keep_alive(self, task_ids: Collection[str]) -> set[str]:
        """Mark these tasks as being worked on. Returns those that are still wanted."""
        beat = update(tasks).where(tasks.c.id.in_(task_ids), _RUNNING).values(alive_at=_now()).returning(tasks.c.id)
        async with self._engine.begin() as connection:
            return set(await connection.scalars(beat))

    async def abandoned(self, lease: timedelta) -> list[tuple[str, str]]:
        """The owner and ID of each running task that has shown no sign of life for this long."""
        since, prefix = _now() - lease, f"{self.agent}/"
        silent = select(tasks.c.owner, tasks.c.id).where(
            _RUNNING,
            tasks.c.owner.startswith(prefix, autoescape=True),
            tasks.c.last_updated < since,
            or_(tasks.c.alive_at.is_(None), tasks.c.alive_at < since),
        )
        async with self._engine.connect() as connection:
            return [(scope.removeprefix(prefix), task_id) for scope, task_id in await connection.execute(silent)]

    async def expire(self, retention: timedelta) -> None:
        """Delete this agent's tasks that have not changed for this long."""
        mine = tasks.c.owner.startswith(f"{self.agent}/", autoescape=True)
        old = select(tasks.c.id).where(mine, tasks.c.last_updated < _now() - retention).limit(EXPIRY_BATCH)
        while True:
            async with self._engine.connect() as connection:
                task_ids = list(await connection.scalars(old))
            if not task_ids:
                return
            async with self._engine.begin() as connection:
                await delete_tasks(connection, tasks.c.id.in_(task_ids))


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
