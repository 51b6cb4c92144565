"""A local ADK agent that stands for a remote one: it forwards the turn, and never calls a model."""

import json
from collections.abc import AsyncGenerator, Iterator
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

from a2a.types import Part
from google.adk.a2a.converters.part_converter import A2A_DATA_PART_END_TAG, A2A_DATA_PART_START_TAG
from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.events import Event
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from pydantic import TypeAdapter, ValidationError

from advisor_core.analysts import ANALYSTS
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.settings import BaseUrl
from orchestrator.analysts import client
from orchestrator.analysts.remote import ContextLost, RemoteAgent, RemoteReply
from orchestrator.analysts.settings import AnalystSettings

# Text, data and files, between ADK's parts and A2A's. ADK's own converter is not used: it turns a marked data part into
# a tool call, which would let a remote agent run ours.

JSON = "application/json"
UNKNOWN_TYPE = "application/octet-stream"


def data_part(value: Any) -> types.Part:
    """JSON as an ADK part, in the form that ADK's own A2A server and every model accept."""
    wrapped = A2A_DATA_PART_START_TAG + json.dumps(value, ensure_ascii=False).encode() + A2A_DATA_PART_END_TAG
    return types.Part(inline_data=types.Blob(mime_type="text/plain", data=wrapped))


def data_of(part: types.Part) -> Any:
    """The JSON that an ADK part holds, or None. A JSON file that has a name is a file, and not data."""
    if not (blob := part.inline_data) or not blob.data or blob.display_name:
        return None
    if blob.mime_type != JSON and not blob.data.startswith(A2A_DATA_PART_START_TAG):
        return None
    try:
        return json.loads(blob.data.removeprefix(A2A_DATA_PART_START_TAG).removesuffix(A2A_DATA_PART_END_TAG))
    except (ValueError, RecursionError):
        return None


def to_a2a(part: types.Part) -> Part | None:
    """The part for the wire. None for thoughts, tool calls and their results, which are the local agents' own."""
    if part.text and not part.thought:
        return Part(text=part.text.encode(errors="replace").decode())
    if (data := data_of(part)) is not None:
        try:
            return cast(Part, ParseDict({"data": data, "mediaType": JSON}, Part()))
        except ParseError:
            raise BadInput("The data part is nested too deeply, or holds a value that A2A cannot carry.") from None
    if blob := part.inline_data:
        return Part(raw=blob.data or b"", media_type=blob.mime_type, filename=blob.display_name)
    if file := part.file_data:
        return Part(url=file.file_uri, media_type=file.mime_type, filename=file.display_name)
    return None


def from_a2a(part: Part) -> types.Part:
    """The part for ADK. A file's address is passed on, and never fetched."""
    name, media_type = part.filename or None, part.media_type or UNKNOWN_TYPE
    match part.WhichOneof("content"):
        case "data":
            return data_part(json_of(part))
        case "raw":
            return types.Part(inline_data=types.Blob(data=part.raw, mime_type=media_type, display_name=name))
        case "url":
            return types.Part(file_data=types.FileData(file_uri=part.url, mime_type=media_type, display_name=name))
    return types.Part(text=part.text)


def json_of(part: Part) -> Any:
    """An A2A data part's value. The wire has only floats, so whole numbers are made whole again."""

    def whole(text: str) -> float:
        number = float(text)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    return json.loads(json.dumps(MessageToDict(part.data), sort_keys=True), parse_float=whole)


__all__ = ["data_of", "data_part", "proxy_agent"]

History = Literal["context", "whole"]
MAX_HISTORY_BYTES = 128 * 1024  # half of the largest request that an analyst takes by default


def proxy_agent(
    name: str, url: str | None = None, *, history: History = "context", key: str | None = None, **options: Any
) -> LlmAgent:
    """An agent whose reply is the remote agent's artifacts. `options`, such as `description`, go to `LlmAgent`.

    With no `url`, `name` is one of our analysts. With `history="context"` only the new message is sent, under
    the session's context ID. With `"whole"` the conversation goes with it, for a server that keeps none.
    A failure is an event with `error_code` and `error_message`, and no content.
    """
    if history not in get_args(History):
        raise BadInput(f"history is {history!r}. Choose 'context' or 'whole'.")
    if url is None and name not in ANALYSTS:
        raise BadInput(f"Give the url of {name}, or name one of {', '.join(ANALYSTS)}.")
    try:
        url = TypeAdapter(BaseUrl | None).validate_python(url)
    except ValidationError:
        raise BadInput(f"The url of {name} is not valid: it must start with http:// or https://.") from None
    return LlmAgent(
        name=name,
        model=_NoModel(model="none"),
        include_contents="none",
        before_model_callback=_Forwarder(name, url, key, history).before_model,
        # It cannot decide to hand the conversation back, so each new turn starts with its parent.
        disallow_transfer_to_parent=True,
        disallow_transfer_to_peers=True,
        **options,
    )


class _NoModel(BaseLlm):
    """Left without a model, an agent would inherit its parent's, or get Gemini."""

    def generate_content_async(self, llm_request: LlmRequest, stream: bool = False) -> AsyncGenerator[LlmResponse]:
        raise AdvisorError("A proxy agent has no model. Leave its before_model_callback in place.")


@dataclass(frozen=True)
class _Forwarder:
    name: str
    url: str | None
    key: str | None
    history: History

    async def before_model(self, callback_context: CallbackContext, llm_request: LlmRequest) -> LlmResponse:
        try:
            reply = await self._forward(callback_context)
        except AdvisorError as error:
            # As text, ADK would keep it in the history, where the next agent's model would take it for an answer.
            return LlmResponse(error_code=error.code, error_message=str(error))
        return LlmResponse(
            content=types.Content(role="model", parts=[from_a2a(part) for part in reply.parts]),
            custom_metadata={"input_required": reply.asks},
        )

    async def _forward(self, context: CallbackContext) -> RemoteReply:
        if not (parts := _wire_parts(context.user_content)):
            raise BadInput(f"There is nothing to send to {self.name}. Give it text, data or a file.")
        url, key = (self.url, None) if self.url else await client.address(self.name)
        remote = RemoteAgent(self.name, url, self.key or key, AnalystSettings.current().analyst_timeout)
        if self.history == "whole":
            return await remote.send([*self._earlier(context, everyone=True), *parts])
        context_key, task_key = f"{self.name}_context_id", f"{self.name}_task_id"
        context_id, task_id = context.state.get(context_key) or "", context.state.get(task_key) or ""
        reply = await _go_on(remote, parts, context_id, task_id)
        if reply is None:
            reply = await remote.send([*self._earlier(context, everyone=False), *parts])
        context.state.update({context_key: reply.context_id, task_key: reply.task_id if reply.asks else None})
        return reply

    def _earlier(self, context: CallbackContext, everyone: bool) -> list[Part]:
        """The newest turns that fit, without those that failed. Unless `everyone`, only those that it answered."""
        turns: dict[str, list[Event]] = {}
        for event in context.session.events:
            if event.invocation_id != context.invocation_id:
                turns.setdefault(event.invocation_id, []).append(event)
        parts: list[Part] = []
        for events in reversed(turns.values()):
            if not everyone:
                events = [event for event in events if event.author in ("user", self.name)]
            if any(event.error_code for event in events) or all(event.author == "user" for event in events):
                continue
            longer = [*(part for event in events for part in _as_history(event)), *parts]
            if sum(part.ByteSize() for part in longer) > MAX_HISTORY_BYTES:
                break
            parts = longer
        return parts


async def _go_on(remote: RemoteAgent, parts: list[Part], context_id: str, task_id: str) -> RemoteReply | None:
    """The reply within the context, or None if the agent has forgotten it."""
    try:
        reply = await remote.send(parts, context_id, task_id)
    except ContextLost:
        return None
    if context_id and reply.context_id not in ("", context_id):
        return None
    # Most servers take any context ID, and show that they have forgotten only by asking what was said before.
    if context_id and not task_id and reply.asks and await remote.began_afresh(reply):
        return None
    return reply


def _wire_parts(content: types.Content | None) -> list[Part]:
    return [sent for part in (content and content.parts) or () if (sent := to_a2a(part)) is not None]


def _as_history(event: Event) -> Iterator[Part]:
    """An earlier message, marked for programs and labelled for models. Its data is text, so no skill runs twice."""
    role, parts = "user" if event.author == "user" else "agent", _wire_parts(event.content)
    lines = [part.text for part in parts if part.text]
    if role == "user" or not lines:
        lines += [json.dumps(json_of(part), ensure_ascii=False) for part in parts if part.HasField("data")]
    if lines:
        yield Part(text=f"{role.capitalize()}: " + "\n".join(lines), metadata={"history": role})
    for part in parts:
        if role == "user" and part.WhichOneof("content") in ("raw", "url"):
            part.metadata.update({"history": role})
            yield part
