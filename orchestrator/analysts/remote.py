"""Any A2A agent, ours or another team's, reached through its card."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import cast
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.client.errors import A2AClientError, A2AClientTimeoutError
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    StreamResponse,
    Task,
    TaskState,
)
from a2a.utils.errors import A2AError, InvalidParamsError, TaskNotFoundError, UnsupportedOperationError
from opentelemetry import propagate

from advisor_core.display import as_text
from advisor_core.errors import AdvisorError, AnalystDown, from_wire
from advisor_core.public_web import certificates

MAX_REPLY_BYTES = 16 * 1024 * 1024  # room for a file, and a bound on a server that never stops
MAX_CAUSE_CHARACTERS = 300
POLL_SECONDS = 0.5
CANCEL_SECONDS = 1
BINDINGS = ["JSONRPC", "HTTP+JSON"]

_RUNNING = (TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_ASKING = TaskState.TASK_STATE_INPUT_REQUIRED


class ContextLost(AnalystDown):
    """The agent refused the context or the task that a message went on from."""


@dataclass(frozen=True)
class RemoteReply:
    """An answer, or a question back. A task that failed is never one of these."""

    parts: list[Part]
    context_id: str
    task_id: str = ""
    asks: bool = False
    """Whether the task waits for the next message."""


@dataclass(frozen=True)
class RemoteAgent:
    """The agent whose card is at `url`. Only that host is ever contacted, whatever the card says."""

    name: str
    url: str
    key: str | None = field(default=None, repr=False)
    timeout: float = 45

    async def card(self) -> AgentCard:
        """Its card. Raises `AnalystDown`."""
        async with self._connected() as (card, _):
            return card

    async def send(self, parts: Sequence[Part], context_id: str = "", task_id: str = "") -> RemoteReply:
        """Send a message, and wait for its task to end or to ask. Raises an `AdvisorError` for any other ending."""
        message = Message(
            message_id=str(uuid4()), role=Role.ROLE_USER, parts=parts, context_id=context_id, task_id=task_id
        )
        task = Task(id=task_id)
        async with self._connected() as (_, client):
            try:
                await _follow(client, message, task)
            except (TaskNotFoundError, InvalidParamsError, UnsupportedOperationError) as error:
                if context_id or task_id:
                    raise ContextLost(self._said("refused the request", str(error))) from None
                raise
            except asyncio.CancelledError:  # by the caller, or by the timeout
                await _cancel(client, task)
                raise
        return self._reply(task)

    async def began_afresh(self, reply: RemoteReply) -> bool:
        """Whether the reply's task is the only one that the agent has of its context. False if it will not say."""
        with suppress(AdvisorError):
            async with self._connected() as (_, client):
                listed = await client.list_tasks(ListTasksRequest(context_id=reply.context_id, page_size=2))
                return [task.id for task in listed.tasks] == [reply.task_id]
        return False

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[tuple[AgentCard, Client]]:
        headers = {"Accept-Encoding": "identity"}
        propagate.inject(headers)
        secure = self.url.startswith("https")
        try:
            async with (
                asyncio.timeout(self.timeout),
                httpx.AsyncClient(
                    headers=headers,
                    timeout=None,
                    verify=certificates(),
                    trust_env=secure,
                    event_hooks={"response": [self._guard]},
                ) as http,
            ):
                card = await A2ACardResolver(http, self.url).get_agent_card()
                self._keep_to_our_host(card)
                http.headers.update(self._credentials(card))
                config = ClientConfig(httpx_client=http, supported_protocol_bindings=BINDINGS)
                yield card, ClientFactory(config).create(card)
        except AdvisorError:
            raise
        except Exception as error:  # whatever a stranger's server makes the SDK raise
            raise AnalystDown(self._explain(error)) from error

    async def _guard(self, response: httpx.Response) -> None:
        if response.status_code in (401, 403):
            raise AnalystDown(f"{self._who} refused the request. Give it a key that it accepts.")
        too_long = AnalystDown(f"{self._who} sent more than {MAX_REPLY_BYTES >> 20} MB. Ask it for less.")
        response.stream = _Bounded(cast(httpx.AsyncByteStream, response.stream), too_long)

    def _keep_to_our_host(self, card: AgentCard) -> None:
        """A card could send the key and the user's words elsewhere, and many name a host that only they can reach."""
        ours = httpx.URL(self.url)
        for interface in card.supported_interfaces:
            if interface.protocol_binding in BINDINGS:
                interface.url = str(ours.copy_with(raw_path=httpx.URL(interface.url).raw_path))

    def _credentials(self, card: AgentCard) -> dict[str, str]:
        if not self.key:
            return {}
        for scheme in card.security_schemes.values():
            if scheme.api_key_security_scheme.location == "header":
                return {scheme.api_key_security_scheme.name: self.key}
        return {"Authorization": f"Bearer {self.key}"}

    @property
    def _who(self) -> str:
        return f"The agent {self.name} at {httpx.URL(self.url).netloc.decode()}"

    def _said(self, what: str, words: str) -> str:
        return f"{self._who} {what}" + (f": “{as_text(words[:MAX_CAUSE_CHARACTERS])}”" if words.strip() else ".")

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TimeoutError | A2AClientTimeoutError):
            return f"{self._who} did not answer in {self.timeout:g} s. Try again, or allow it longer."
        if isinstance(error.__cause__, httpx.TransportError):
            return f"{self._who} cannot be reached. Check that it is running at that address."
        if isinstance(error, A2AError) and not isinstance(error, A2AClientError):
            return self._said("refused the request", str(error))
        return f"{self._who} does not answer in A2A over HTTP. Check its address, and its log."

    def _reply(self, task: Task) -> RemoteReply:
        state, message = task.status.state, task.status.message
        if state == _ASKING:
            return RemoteReply(list(message.parts), task.context_id, task.id, asks=True)
        if state == TaskState.TASK_STATE_COMPLETED:
            parts = [part for artifact in task.artifacts for part in artifact.parts] or list(message.parts)
            if not parts:
                raise AnalystDown(f"{self._who} ended the task with no answer. Try again.")
            return RemoteReply(parts, task.context_id, task.id)
        # What a failed task had produced by then is dropped with it.
        code = str(dict(message.metadata).get("error", AnalystDown.code))
        ending = TaskState.Name(state).removeprefix("TASK_STATE_").lower().replace("_", " ")
        raise from_wire(code, self._said(f"ended the task as {ending}", " ".join(p.text for p in message.parts)))


async def _follow(client: Client, message: Message, task: Task) -> None:
    """Send the message, and keep `task` up to date until it has settled."""
    async with aclosing(client.send_message(SendMessageRequest(message=message))) as events:  # type: ignore[type-var]
        async for event in events:
            _apply(event, task)
            # Some servers hold the stream open while they wait. A resumed task's first event may be its old state.
            if event.HasField("status_update") and task.status.state not in _RUNNING:
                break
    while task.status.state in _RUNNING:
        await asyncio.sleep(POLL_SECONDS)
        task.CopyFrom(await client.get_task(GetTaskRequest(id=task.id)))


def _apply(event: StreamResponse, task: Task) -> None:
    if event.HasField("task"):
        task.CopyFrom(event.task)
    elif event.HasField("message"):
        task.id, task.context_id = "", event.message.context_id
        task.status.state = TaskState.TASK_STATE_COMPLETED
        task.status.message.CopyFrom(event.message)
    elif event.HasField("status_update"):
        task.id, task.context_id = event.status_update.task_id, event.status_update.context_id
        task.status.CopyFrom(event.status_update.status)
    elif event.HasField("artifact_update"):
        artifact = event.artifact_update.artifact
        earlier = next((each for each in task.artifacts if each.artifact_id == artifact.artifact_id), None)
        if earlier is not None and event.artifact_update.append:
            for part in artifact.parts:  # text that was streamed in pieces is one text
                if part.HasField("text") and earlier.parts and earlier.parts[-1].HasField("text"):
                    earlier.parts[-1].text += part.text
                else:
                    earlier.parts.append(part)
        else:
            (task.artifacts.add() if earlier is None else earlier).CopyFrom(artifact)


async def _cancel(client: Client, task: Task) -> None:
    if task.id:
        with suppress(Exception):
            await asyncio.wait_for(client.cancel_task(CancelTaskRequest(id=task.id)), CANCEL_SECONDS)


@dataclass
class _Bounded(httpx.AsyncByteStream):
    stream: httpx.AsyncByteStream
    too_long: AdvisorError

    async def __aiter__(self) -> AsyncIterator[bytes]:
        received = 0
        async for chunk in self.stream:
            if (received := received + len(chunk)) > MAX_REPLY_BYTES:
                raise self.too_long
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()
