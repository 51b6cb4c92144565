"""One analyst's end of the wire: A2A 1.0 over JSON-RPC, with a deadline, retries and a circuit breaker.

The SDK's client turns each reply into protobuf and back: 18 ms for a large company's three briefs, against 2 ms here.
With it a report's own overhead rose from 122 ms to 147 ms of the 150 allowed, before any brief had to be worked afresh.
"""

import asyncio
import math
import random
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import httpx
import msgspec
from opentelemetry import propagate

from advisor_core.analysts import named
from advisor_core.errors import AnalystDown, from_wire
from advisor_core.message_json import WORDING, messages_in
from advisor_core.messages import Message
from advisor_core.serving import deadlines

PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
"""Before each retry: in all, long enough for a load balancer to drop a dead replica, or a database to restart."""
RETRIES_IF_REFUSED = 2
"""Where nothing listens at all, a longer wait only delays the report."""
RETRIED_STATUSES = (429, 502, 503, 504)
CONNECT_SECONDS = 3
PROBE_SECONDS = 1
"""An analyst that is down is asked for its health at most this often, and given this long to answer."""
CANCEL_SECONDS = 1

_UNREACHABLE = "{who} cannot be reached. Check it, and {variable}."
_INTERNAL_ERROR = -32603
_UNFINISHED = (None, "TASK_STATE_SUBMITTED", "TASK_STATE_WORKING")


class _Interrupted(Exception):
    """A try that may go better next time. The server knows a repeated message, and does not run it again."""

    def __init__(self, cause: str, retries: int = len(PAUSES), wait: float = 0) -> None:
        super().__init__(cause)
        self.retries = retries
        self.wait = wait


@dataclass
class _RemoteTask:
    """What the events so far have told."""

    id: str | None = None
    status: dict[str, Any] = field(default_factory=dict)
    artifacts: list[dict[str, Any]] = field(default_factory=list)

    def apply(self, event: dict[str, Any]) -> None:
        if task := event.get("task"):
            self.id, self.status, self.artifacts = task["id"], task["status"], task.get("artifacts", [])
        elif change := event.get("statusUpdate"):
            self.status = change["status"]
        elif change := event.get("artifactUpdate"):
            self.artifacts.append(change["artifact"])


class Connection:
    """Calls to the analyst at one address."""

    def __init__(self, analyst: str, url: str, key: str | None, embedded: bool = False) -> None:
        self._variable = f"{analyst.upper()}_URL"
        self._url = url
        address = httpx.URL(url)
        self._who = named(analyst)
        if not embedded:
            self._who = Message("{who} at {address}", who=self._who, address=address.netloc.decode())
        self._http = httpx.AsyncClient(
            headers={"A2A-Version": "1.0", **({"X-API-Key": key} if key else {})},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
            # Plain HTTP is for our own network: it needs no certificates, which are slow to load, and no web proxy.
            verify=address.scheme == "https",
            trust_env=address.scheme == "https",
        )
        self._down: str | None = None
        self._probed_at = -math.inf

    async def run(self, skill: str, arguments: Mapping[str, Any], context_id: str, seconds: float) -> dict[str, Any]:
        """A skill's data. Raises the analyst's `AdvisorError`, or `AnalystDown`."""
        await self._skip_if_down()
        message = {
            "messageId": str(uuid4()),
            "contextId": context_id,
            "role": "ROLE_USER",
            "parts": [{"data": {"skill": skill, "arguments": arguments}}],
            "metadata": {WORDING: True},
        }
        request = {"message": message, "configuration": {"acceptedOutputModes": ["application/json"]}}
        task, hurried = _RemoteTask(), deadlines.seconds_left() < seconds
        try:
            async with deadlines.within(seconds):
                await self._send_until_settled(request, task)
        except TimeoutError:
            late = self._says(
                "{who} did not answer in time. Try again, or raise ADVISOR_ANALYST_TIMEOUT ({seconds} s).",
                seconds=f"{seconds:g}",
            )
            # A caller in a hurry, or one slow task on a live server, is no reason to turn other callers away.
            raise (AnalystDown(late) if hurried or task.id else self._mark_down(late)) from None
        except asyncio.CancelledError:
            await self._cancel(task)
            raise
        return self._result(task)

    async def card(self) -> Any:
        """Its agent card. Raises `AnalystDown` unless it is ready for work."""
        try:
            for path in ("/ready", "/.well-known/agent-card.json"):
                response = (await self._http.get(self._url + path, timeout=CONNECT_SECONDS)).raise_for_status()
            return response.json()
        except (httpx.HTTPError, ValueError) as error:
            unready = "{who} is not ready. Check it, and {variable}."
            raise AnalystDown(
                self._says(_UNREACHABLE if isinstance(error, httpx.TransportError) else unready)
            ) from None

    async def close(self) -> None:
        """Close the sockets."""
        await self._http.aclose()

    async def _send_until_settled(self, request: dict[str, Any], task: _RemoteTask) -> None:
        for tried, pause in enumerate((*PAUSES, 0)):
            try:
                await self._send(request, task)
                return
            except _Interrupted as interruption:
                wait = max(interruption.wait, pause * random.uniform(0.8, 1.2))
                if tried >= interruption.retries or wait > deadlines.seconds_left():
                    raise self._mark_down(interruption.args[0]) from None
                await asyncio.sleep(wait)

    async def _send(self, request: dict[str, Any], task: _RemoteTask) -> None:
        headers = {deadlines.TIMEOUT_HEADER: f"{max(deadlines.seconds_left(), 0.001):.3f}"}
        propagate.inject(headers)
        call = _rpc("SendStreamingMessage", request)
        try:
            async with self._http.stream("POST", f"{self._url}/", json=call, headers=headers) as response:
                self._check_status(response)
                async with aclosing(_documents(response)) as replies:
                    async for reply in replies:
                        task.apply(self._unwrap(reply))
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise _Interrupted(self._says(_UNREACHABLE), RETRIES_IF_REFUSED) from None
        except httpx.HTTPError:
            pass  # the connection broke, which matters only if the task had not settled
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _Interrupted(
                self._says("{who} does not answer in A2A. Check it, and {variable}."), retries=0
            ) from None
        if task.status.get("state") in _UNFINISHED:
            raise _Interrupted(self._says("{who} broke off its answer. Check it, and {variable}."))

    def _check_status(self, response: httpx.Response) -> None:
        if response.status_code in (401, 403):
            raise AnalystDown(
                self._says("{who} refused the request. Set ADVISOR_ANALYST_KEY to a key that it accepts.")
            )
        if not response.is_success:
            wait = response.headers.get("Retry-After", "")
            retries = len(PAUSES) if response.status_code in RETRIED_STATUSES else 0
            cause = self._says(
                "{who} answered with status {status}. Check it, and {variable}.", status=response.status_code
            )
            raise _Interrupted(cause, retries, int(wait) if wait.isdecimal() else 0)

    def _unwrap(self, reply: dict[str, Any]) -> dict[str, Any]:
        if not (error := reply.get("error")):
            return dict(reply["result"])
        if error["code"] == _INTERNAL_ERROR:
            raise _Interrupted(self._says("{who} has a fault of its own. Check it, and {variable}."))
        raise AnalystDown(self._says("{who} refused the request: {reason}", reason=error["message"]))

    def _result(self, task: _RemoteTask) -> dict[str, Any]:
        if task.status["state"] != "TASK_STATE_COMPLETED":
            message = task.status.get("message", {})
            said = " ".join(part.get("text", "") for part in message.get("parts", ()))
            about = message.get("metadata", {})
            with suppress(ValueError):  # the English stands
                said = messages_in(str(about.get(WORDING, "{}"))).get(said, said.strip())
            said = said or self._says("{who} ended the task with no answer. Try again.")
            raise from_wire(about.get("error", AnalystDown.code), said, about.get("cause"))
        for artifact in task.artifacts:
            for part in artifact.get("parts", ()):
                if isinstance(data := part.get("data"), dict):
                    order = part.get("metadata", {}).get("keyOrder", {})
                    return data | {name: {key: data[name][key] for key in keys} for name, keys in order.items()}
        raise AnalystDown(self._says("{who} sent no data. Check that {variable} is this analyst's."))

    async def _cancel(self, task: _RemoteTask) -> None:
        if task.id:
            with suppress(httpx.HTTPError, RuntimeError):  # RuntimeError: the client has been closed meanwhile
                await self._http.post(f"{self._url}/", json=_rpc("CancelTask", {"id": task.id}), timeout=CANCEL_SECONDS)

    def _says(self, template: str, **values: object) -> Message:
        return Message(template, who=self._who, variable=self._variable, **values)

    def _mark_down(self, cause: str) -> AnalystDown:
        self._down, self._probed_at = cause, time.monotonic()
        return AnalystDown(cause)

    async def _skip_if_down(self) -> None:
        if self._down and time.monotonic() - self._probed_at >= PROBE_SECONDS:
            self._probed_at = time.monotonic()
            with suppress(httpx.HTTPError):
                if not (await self._http.get(f"{self._url}/ready", timeout=PROBE_SECONDS)).is_server_error:
                    self._down = None
        if self._down:
            raise AnalystDown(self._down)


def _rpc(method: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


async def _documents(response: httpx.Response) -> AsyncGenerator[Any]:
    """The JSON documents of a reply: one for each server-sent event, or the whole body."""
    if not response.headers.get("Content-Type", "").startswith("text/event-stream"):
        yield msgspec.json.decode(await response.aread())
        return
    # Split as bytes: as text, a headline that holds U+2028 would end a line.
    unfinished, data = b"", list[bytes]()
    async for chunk in response.aiter_bytes():
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:"))
            elif data and not line.strip():
                yield msgspec.json.decode(b"\n".join(data))
                data = []
