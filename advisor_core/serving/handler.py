"""A2A's operations. The SDK parses requests, and reads and lists what is stored; work goes through our `Runner`.

The SDK's own runner has no leases, so a dead replica's task would never end, and it runs a retried message again.
"""

import inspect
import logging
import math
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, cast
from uuid import NAMESPACE_URL, uuid5

from a2a.server.agent_execution import AgentExecutor
from a2a.server.cluster import StoredTask
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler, RequestHandler, validate_request_params
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    ListTasksRequest,
    ListTasksResponse,
    Message,
    Role,
    SendMessageRequest,
    SubscribeToTaskRequest,
    Task,
    TaskPushNotificationConfig,
    TaskState,
)
from a2a.utils.constants import TERMINAL_TASK_STATES, VERSION_HEADER
from a2a.utils.errors import (
    A2AError,
    ContentTypeNotSupportedError,
    InternalError,
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
    VersionNotSupportedError,
)
from a2a.utils.input_mode_validator import validate_input_modes
from a2a.utils.task import apply_history_length, decode_list_tasks_cursor, validate_history_length
from google.protobuf.json_format import MessageToDict, SerializeToJsonError

from advisor_core.serving.card import VERSIONS
from advisor_core.serving.deadlines import TIMEOUT_HEADER
from advisor_core.serving.outages import DATABASE_FAULTS, outage_of
from advisor_core.serving.tasks.push import Pusher
from advisor_core.serving.tasks.runner import Runner
from advisor_core.serving.tasks.runs import Run, changed
from advisor_core.serving.tasks.store import Event, TaskStore, is_running

MAX_ID_LENGTH = 128
"""A context's ID is also that of an ADK session, which can be no longer."""
MAX_RECEIVERS = 20
"""For one task, so that one request cannot be turned into a flood."""

log = logging.getLogger(__name__)


class Handler(DefaultRequestHandler):
    """Every operation sees only the current owner's tasks."""

    def __init__(self, card: AgentCard, store: TaskStore, runner: Runner, pusher: Pusher) -> None:
        super().__init__(
            cast(AgentExecutor, None),  # used only by the operations that are replaced here
            store.tasks,
            card,
            push_config_store=store.push_configs,
            event_stream=store.events,
        )
        self._store = store
        self._runner = runner
        self._pusher = pusher
        for name in RequestHandler.__abstractmethods__:
            setattr(self, name, _guarded(getattr(self, name)))

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Task:
        """Answer a message, and wait for the result unless told not to."""
        task, events = await self._begin(params, context, streamed=False)
        if not params.configuration.return_immediately:
            task = changed(task, [event async for event in events])
        return apply_history_length(task, params.configuration)

    @validate_request_params
    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        """Answer a message with its task, then with each change to it."""
        task, events = await self._begin(params, context, streamed=True)
        yield apply_history_length(task, params.configuration)
        async for event in events:
            yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        """A task as it is now, then each change to it."""
        stored = await self._find(params.id)
        if stored.task.status.state in TERMINAL_TASK_STATES:
            raise UnsupportedOperationError("The task has ended. Read it with GetTask.")
        yield stored.task
        async for event in self._store.follow(stored):
            yield event

    async def on_list_tasks(self, params: ListTasksRequest, context: ServerCallContext) -> ListTasksResponse:
        """A page of tasks, newest first."""
        # The SDK would take any other text in a token for a task's ID, and hand it to the database.
        if params.page_token and not (
            (cursor := decode_list_tasks_cursor(params.page_token)) and cursor.task_id.isprintable()
        ):
            raise InvalidParamsError("The pageToken is not one that this server gave. Leave it out to start again.")
        return cast(ListTasksResponse, await super().on_list_tasks(params, context))

    @validate_request_params
    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task:
        """Cancel a task, on whichever replica it runs."""
        if task := await self._runner.end(params.id, TaskState.TASK_STATE_CANCELED):
            return task
        raise TaskNotCancelableError("The task has ended already.")

    @validate_request_params
    async def on_create_task_push_notification_config(
        self, params: TaskPushNotificationConfig, context: ServerCallContext
    ) -> TaskPushNotificationConfig:
        """Add a receiver for a task's changes."""
        await self._find(params.task_id)
        await self._admit_receiver(params, params.task_id, context)
        return await self._store.push_configs.set_info(params.task_id, params, context)

    async def _find(self, task_id: str) -> StoredTask:
        if stored := await self._store.get(task_id):
            return stored
        raise TaskNotFoundError

    async def _admit_receiver(
        self, config: TaskPushNotificationConfig, task_id: str, context: ServerCallContext
    ) -> None:
        _check_ids(config)
        # Left without one, the SDK would let a second receiver replace the first.
        config.id = config.id or str(uuid5(NAMESPACE_URL, config.url))
        await self._pusher.check(config)
        others = [known for known in await self._store.push_configs.get_info(task_id, context) if known.id != config.id]
        if len(others) >= MAX_RECEIVERS:
            raise InvalidParamsError(f"A task can have {MAX_RECEIVERS} push configurations. Delete one first.")

    async def _begin(
        self, params: SendMessageRequest, context: ServerCallContext, streamed: bool
    ) -> tuple[Task, AsyncIterator[Event]]:
        options = params.configuration
        validate_history_length(options)
        validate_input_modes(params.message, self.agent_card)
        _check_message(params.message)
        if options.HasField("task_push_notification_config"):
            await self._admit_receiver(options.task_push_notification_config, params.message.task_id, context)
        begun = await self._runner.start(params, _timeout(context), streamed)
        if isinstance(begun, Run):
            return begun.stored.task, begun.events()
        return begun.task, self._rest_of(begun)

    async def _rest_of(self, stored: StoredTask) -> AsyncIterator[Event]:
        if is_running(stored.task):
            async for event in self._store.follow(stored):
                yield event


def _guarded(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Check an operation's version and IDs, and hide its faults, whose text the SDK would send to the caller."""

    @contextmanager
    def guard(params: Any, context: ServerCallContext) -> Iterator[None]:
        _check_version(context)
        _check_ids(params)
        try:
            yield
        except A2AError:
            raise
        except Exception as error:
            log.exception("A request failed.")
            raise InternalError(str(outage_of(error)) if isinstance(error, DATABASE_FAULTS) else None) from None

    async def call(params: Any, context: ServerCallContext) -> Any:
        with guard(params, context):
            return await operation(params, context)

    async def stream(params: Any, context: ServerCallContext) -> AsyncIterator[Any]:
        with guard(params, context):
            async with aclosing(operation(params, context)) as events:
                async for event in events:
                    yield event

    return stream if inspect.isasyncgenfunction(operation) else call


def _check_version(context: ServerCallContext) -> None:
    """The SDK compares only the major version."""
    asked = context.state["headers"].get(VERSION_HEADER.lower())
    if asked and ".".join(asked.split(".")[:2]) not in VERSIONS:
        raise VersionNotSupportedError(f"This server speaks A2A {' and '.join(VERSIONS)}.")


def _check_ids(holder: Any) -> None:
    for field in ("id", "task_id", "context_id"):
        value = getattr(holder, field, "")
        if len(value) > MAX_ID_LENGTH or not value.isprintable() or value != value.strip():
            raise InvalidParamsError(f"An ID must be at most {MAX_ID_LENGTH} printable characters, not padded.")


def _check_message(message: Message) -> None:
    _check_ids(message)
    if message.role not in (Role.ROLE_USER, Role.ROLE_AGENT):
        raise InvalidParamsError("A message's role must be ROLE_USER.")
    try:
        MessageToDict(message)
    except (ValueError, SerializeToJsonError):
        raise InvalidParamsError("The message holds NaN or an infinite number, which JSON cannot carry.") from None
    kinds = {part.WhichOneof("content") for part in message.parts}
    if None in kinds:
        raise InvalidParamsError("Each part must hold text or data.")
    if kinds & {"raw", "url"}:
        raise ContentTypeNotSupportedError("This agent reads no files. Send a text part or a data part.")


def _timeout(context: ServerCallContext) -> float:
    with suppress(ValueError):
        if (seconds := float(context.state["headers"].get(TIMEOUT_HEADER.lower(), math.inf))) > 0:
            return seconds
    raise InvalidParamsError(f"The {TIMEOUT_HEADER} header must be a positive number of seconds.")
