"""Starts, stops and watches over one agent's tasks."""

import asyncio
import hashlib
import logging
import time
from contextlib import suppress
from datetime import timedelta
from uuid import UUID, uuid4

from a2a.server.cluster import ConcurrentTaskModificationError, StoredTask, TaskVersion
from a2a.types import Message, SendMessageRequest, Task, TaskState
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError, UnsupportedOperationError

from advisor_core.errors import AdvisorError, AnalystDown
from advisor_core.market import cache
from advisor_core.owners import acting_as, current_owner
from advisor_core.serving.agents import JSON, Agent
from advisor_core.serving.settings import ServerSettings
from advisor_core.serving.tasks.push import Pusher
from advisor_core.serving.tasks.push_secrets import encrypt_plain_rows
from advisor_core.serving.tasks.runs import Run, changed, status_change
from advisor_core.serving.tasks.store import CALL, TaskStore, is_running

RETRY_SECONDS = 600
"""For this long, the same request with the same message ID is taken for a retry, and gets the first one's task."""
BEATS_PER_LEASE = 10
"""A busy process may miss several beats. The beat is also how a replica learns of a cancellation on another."""
EXPIRY_SECONDS = 3600

STOPPED = AnalystDown("The server stopped while it was working on this. Send it again, as a new message.")

log = logging.getLogger(__name__)


class Runner:
    """Any replica may be asked about any task, so the database decides who runs one and when it has ended."""

    def __init__(self, agent: Agent, store: TaskStore, pusher: Pusher) -> None:
        self._agent = agent
        self._store = store
        self._pusher = pusher
        self._settings = ServerSettings.current()
        self._running: dict[asyncio.Task[None], tuple[str, str]] = {}  # the owner and the task's ID

    async def start(self, request: SendMessageRequest, seconds: float, streamed: bool) -> Run | StoredTask:
        """Begin on a message. A retry begins nothing, and gets the task that the first try made."""
        if request.message.task_id:
            stored = await self._resume(request.message)
        else:
            stored, is_new = await self._create(request)
            if not is_new:
                return stored
        task_id, options = stored.task.id, request.configuration
        if options.HasField("task_push_notification_config"):
            await self._store.push_configs.set_info(task_id, options.task_push_notification_config, CALL)
        run = Run(
            self._store,
            stored,
            wants_text=list(options.accepted_output_modes) != [JSON],
            is_watched=streamed or options.return_immediately,
            notify=lambda events: self._pusher.send(task_id, events),
        )
        work = asyncio.create_task(run.perform(self._agent, min(seconds, self._settings.task_timeout)))
        self._running[work] = (current_owner(), task_id)
        work.add_done_callback(self._running.pop)
        work.add_done_callback(lambda _: run.finish())
        return run

    async def _create(self, request: SendMessageRequest) -> tuple[StoredTask, bool]:
        # The ID is derived from the request, so the primary key lets only one of two replicas run a retried one.
        digest = hashlib.sha256(f"{self._agent.name}/{current_owner()}\0".encode())
        digest.update(request.SerializeToString(deterministic=True))
        task_id = str(UUID(bytes=digest.digest()[:16], version=4))
        try:
            return await self._insert(task_id, request.message), True
        except ConcurrentTaskModificationError:
            earlier = await self._store.get(task_id)
        if earlier and _answers_a_retry(earlier.task):
            return earlier, False
        return await self._insert(str(uuid4()), request.message), True

    async def _insert(self, task_id: str, message: Message) -> StoredTask:
        task = _working_on(Task(id=task_id, context_id=message.context_id or str(uuid4())), message)
        return await self._store.save(task, None, TaskVersion.MISSING)

    async def _resume(self, message: Message) -> StoredTask:
        if not (stored := await self._store.get(message.task_id)):
            raise TaskNotFoundError
        task = stored.task
        if message.context_id not in ("", task.context_id):
            raise InvalidParamsError("The message's contextId is not that of its task. Leave it out.")
        if task.status.state in TERMINAL_TASK_STATES:
            raise UnsupportedOperationError("The task has ended. Leave out taskId to begin another in its context.")
        if not is_running(task):
            with suppress(ConcurrentTaskModificationError):
                working = status_change(task, TaskState.TASK_STATE_WORKING)
                return await self._store.save(_working_on(task, message), working, stored.version)
        raise UnsupportedOperationError("The task is still working. Wait until it asks for input.")

    async def end(self, task_id: str, state: TaskState, cause: AdvisorError | None = None) -> Task | None:
        """End a task from outside, wherever it runs. Returns None if it had ended already."""
        while stored := await self._store.get(task_id):
            if stored.task.status.state in TERMINAL_TASK_STATES:
                return None
            event = status_change(stored.task, state, cause)
            with suppress(ConcurrentTaskModificationError):
                ended = await self._store.save(changed(stored.task, [event]), event, stored.version)
                self._pusher.send(task_id, [event])
                for work, (_, running_id) in self._running.items():
                    if running_id == task_id:
                        work.cancel()
                return ended.task
        raise TaskNotFoundError

    async def watch(self) -> None:
        """Keep our tasks' leases, fail tasks whose process has died, and delete what is old. Runs until cancelled."""
        lease = self._settings.task_lease
        next_expiry = trusting_from = 0.0
        suspects: set[tuple[str, str]] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                if time.monotonic() >= next_expiry:
                    next_expiry = time.monotonic() + EXPIRY_SECONDS
                    group.create_task(self._expire())
                await asyncio.sleep(lease / BEATS_PER_LEASE)
                try:
                    await self._beat()
                    if time.monotonic() >= trusting_from:
                        # A task that queued long for its first write is born silent, so each gets one more beat.
                        silent = set(await self._store.abandoned(timedelta(seconds=lease)))
                        for owner, task_id in (silent & suspects) - set(self._running.values()):
                            await self._fail(owner, task_id)
                        suspects = silent
                except Exception as error:
                    # While the database is away nobody can renew a lease, so silence means nothing for a while after.
                    trusting_from = time.monotonic() + lease
                    log.warning("Leases could not be renewed (%s).", type(error).__name__)

    async def _beat(self) -> None:
        if running := dict(self._running):
            wanted = await self._store.keep_alive([task_id for _, task_id in running.values()])
            for work, (owner, task_id) in running.items():
                if task_id not in wanted and not work.done():
                    with acting_as(owner):
                        stored = await self._store.get(task_id)
                    # A run that has just stored its own ending is left to tell its listeners.
                    if not stored or stored.task.status.state == TaskState.TASK_STATE_CANCELED:
                        work.cancel()

    async def _expire(self) -> None:
        try:
            await self._store.expire(timedelta(days=self._settings.task_retention_days))
            await cache.expire()
            await encrypt_plain_rows()
        except Exception as error:
            log.warning("The upkeep of stored tasks failed (%s).", type(error).__name__)

    async def _fail(self, owner: str, task_id: str) -> None:
        with acting_as(owner), suppress(TaskNotFoundError):
            if await self.end(task_id, TaskState.TASK_STATE_FAILED, STOPPED):
                log.warning("A task was cut short.", extra={"task_id": task_id})

    async def drain(self, seconds: float) -> None:
        """Let running tasks finish, then fail those that have not."""
        if self._running and seconds:
            await asyncio.wait(self._running, timeout=seconds)
        late = dict(self._running)
        for work in late:
            work.cancel()
        await asyncio.gather(*late, return_exceptions=True)
        await asyncio.gather(*(self._fail(*task) for task in late.values()), return_exceptions=True)


def _working_on(task: Task, message: Message) -> Task:
    working = changed(task, [status_change(task, TaskState.TASK_STATE_WORKING)])
    working.history.append(message)
    working.history[-1].task_id, working.history[-1].context_id = task.id, task.context_id
    return working


def _answers_a_retry(task: Task) -> bool:
    """A task that was cancelled, or that had to ask for more, has not done what the request asks."""
    undone = task.status.state in (TaskState.TASK_STATE_CANCELED, TaskState.TASK_STATE_INPUT_REQUIRED)
    return not undone and time.time() - task.status.timestamp.ToSeconds() < RETRY_SECONDS
