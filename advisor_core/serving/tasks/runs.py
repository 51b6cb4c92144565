"""A task being worked on in this process. Every change is stored before anybody hears of it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from uuid import uuid4

from a2a.server.cluster import ConcurrentTaskModificationError, StoredTask
from a2a.server.tasks.task_manager import append_artifact_to_task
from a2a.types import (
    Artifact,
    Message,
    Part,
    Role,
    Task,
    TaskArtifactUpdateEvent,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)

from advisor_core import messages
from advisor_core.analysts import named
from advisor_core.errors import AdvisorError, AnalystDown, BadInput
from advisor_core.message_json import WORDING, wording_of
from advisor_core.serving import deadlines
from advisor_core.serving.agents import Agent, Reply, wants_wording
from advisor_core.serving.outages import DATABASE_FAULTS, OUTAGE, outlasting_restart
from advisor_core.serving.tasks.store import Event, TaskStore, is_running
from advisor_core.serving.telemetry import measures

ERROR_CODE = "error"
"""In a status message's metadata: the `code` of the `AdvisorError` behind it."""

log = logging.getLogger(__name__)


def status_change(task: Task, state: TaskState, text: str | AdvisorError | None = None) -> TaskStatusUpdateEvent:
    """The event that puts a task in a state, with words for the caller."""
    status = TaskStatus(state=state)
    status.timestamp.FromMilliseconds(time.time_ns() // 1_000_000)
    if text:
        status.message.MergeFrom(
            Message(
                message_id=str(uuid4()),
                task_id=task.id,
                context_id=task.context_id,
                role=Role.ROLE_AGENT,
                parts=[Part(text=str(text))],
                metadata=_about(text, task) if isinstance(text, AdvisorError) else None,
            )
        )
    return TaskStatusUpdateEvent(task_id=task.id, context_id=task.context_id, status=status)


def _about(error: AdvisorError, task: Task) -> dict[str, str]:
    worded = any(map(wants_wording, task.history[-1:]))
    return {ERROR_CODE: error.code} | (
        {WORDING: wording_of(error.message), "cause": error.cause.value} if worded else {}
    )


def changed(task: Task, events: Sequence[Event]) -> Task:
    """A copy of the task, after these events."""
    result = Task()
    result.CopyFrom(task)
    for event in events:
        if isinstance(event, TaskArtifactUpdateEvent):
            append_artifact_to_task(result, event)
            continue
        # A question is part of the conversation. A line of progress is not.
        if result.status.HasField("message") and not is_running(result):
            result.history.append(result.status.message)
        result.status.CopyFrom(event.status)
        result.metadata.MergeFrom(event.metadata)
    return result


class Run:
    """The agent's `Exchange`, and the source of the events that its caller is waiting for."""

    def __init__(
        self,
        store: TaskStore,
        stored: StoredTask,
        wants_text: bool,
        is_watched: bool,
        notify: Callable[[Sequence[Event]], None],
    ) -> None:
        self.stored = stored
        self.message = stored.task.history[-1]
        self.wants_text = wants_text
        self.is_watched = is_watched
        self._store = store
        self._notify = notify
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._publishing = asyncio.Lock()

    async def progress(self, text: str) -> None:
        """Report progress, unless the caller is blocked on the result and could not see it."""
        if self.is_watched:
            await self._publish([status_change(self.stored.task, TaskState.TASK_STATE_WORKING, text)])

    async def release(self, chunk: Artifact) -> None:
        """Send more of an artifact ahead of the reply."""
        await self._publish([self._artifact_change(chunk, last=False)])

    async def earlier_tasks(self, count: int) -> list[Task]:
        """The context's completed tasks, newest first."""
        return await self._store.latest(self.message.context_id, count)

    async def events(self) -> AsyncIterator[Event]:
        """What happens to the task, until it ends or asks for input."""
        while event := await self._events.get():
            yield event
        if is_running(self.stored.task):
            # The work was stopped from outside: by a cancellation, perhaps on another replica, or by a shutdown.
            async for event in self._store.follow(self.stored):
                yield event

    def finish(self) -> None:
        """Note that this process does no more for the task."""
        self._events.put_nowait(None)

    async def perform(self, agent: Agent, seconds: float) -> None:
        """Have the agent answer, and record how that ended."""
        with measures.task_span(agent.name, self.stored.task.id) as outcome:
            try:
                await self._conclude(await self._answer(agent, seconds))
                outcome(TaskState.Name(self.stored.task.status.state))
            except ConcurrentTaskModificationError:
                log.info("The task was ended elsewhere.")
            except DATABASE_FAULTS:
                log.exception("The task's result could not be stored. It will fail when its lease runs out.")

    async def _answer(self, agent: Agent, seconds: float) -> list[Event]:
        try:
            async with deadlines.within(seconds):
                return self._ending(await agent.respond(self))
        except ConcurrentTaskModificationError:
            raise
        except AdvisorError as error:
            cause = error
        except TimeoutError:
            cause = AnalystDown(
                messages.Message("{who} did not finish in time. Try again later.", who=named(agent.name))
            )
        except Exception as error:
            log.exception("The agent failed.")
            unexpected = AdvisorError(
                messages.Message("{who} met a fault of its own. Its log has more.", who=named(agent.name))
            )
            cause = OUTAGE if isinstance(error, DATABASE_FAULTS) else unexpected
        # Whoever wrote a text can be asked for a better one. A program that sent bad arguments needs an end.
        askable = isinstance(cause, BadInput) and not any(part.HasField("data") for part in self.message.parts)
        state = TaskState.TASK_STATE_INPUT_REQUIRED if askable else TaskState.TASK_STATE_FAILED
        return [status_change(self.stored.task, state, cause)]

    def _ending(self, reply: Reply) -> list[Event]:
        state = TaskState.TASK_STATE_INPUT_REQUIRED if reply.question else TaskState.TASK_STATE_COMPLETED
        end = status_change(self.stored.task, state, reply.question)
        end.metadata.update(reply.metadata)
        return [*(self._artifact_change(artifact, last=True) for artifact in reply.artifacts), end]

    def _artifact_change(self, artifact: Artifact, last: bool) -> TaskArtifactUpdateEvent:
        task = self.stored.task
        artifact.artifact_id = artifact.artifact_id or str(uuid4())
        begun = any(earlier.artifact_id == artifact.artifact_id for earlier in task.artifacts)
        return TaskArtifactUpdateEvent(
            task_id=task.id, context_id=task.context_id, artifact=artifact, append=begun, last_chunk=last
        )

    async def _conclude(self, events: Sequence[Event]) -> None:
        if self.stored.task.artifacts:
            for event in events:
                await self._publish([event])
        else:
            # Most tasks end here, with one write. `TaskStore.follow` restores the events of whole artifacts.
            await self._publish(events)

    async def _publish(self, events: Sequence[Event]) -> None:
        async with self._publishing:
            before = self.stored
            task = changed(before.task, events)
            self.stored = await outlasting_restart(lambda: self._store.save(task, events[-1], before.version))
            for event in events:
                self._events.put_nowait(event)
            self._notify(events)
