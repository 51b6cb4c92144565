"""An agent as an MCP server. A tool call takes the path of an A2A data part, so the two cannot drift apart."""

import logging
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from a2a.types import Artifact, Message, Part, Role, Task
from google.protobuf.json_format import MessageToDict
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from advisor_core.errors import AdvisorError, AnalystDown, BadInput
from advisor_core.serving import deadlines
from advisor_core.serving.agents import Agent, Offer, Reply
from advisor_core.serving.card import DISTRIBUTION
from advisor_core.serving.outages import DATABASE_FAULTS, OUTAGE
from advisor_core.serving.settings import ServerSettings

log = logging.getLogger(__name__)


@dataclass
class _ToolCall:
    """An exchange outside any context, whose caller sees only the end."""

    message: Message
    wants_text: bool = True
    is_watched: bool = False

    async def progress(self, text: str) -> None:
        """Nobody is listening."""

    async def release(self, chunk: Artifact) -> None:
        """Only an exchange that is watched is sent chunks."""

    async def earlier_tasks(self, count: int) -> list[Task]:
        """A tool call has no past."""
        return []


class McpServer:
    """One agent's skills, as tools."""

    def __init__(self, agent: Agent, read_only: bool) -> None:
        self._agent = agent
        self._tools = {offer.name: _tool(offer, read_only) for offer in agent.skills}
        self._server: Server[Any] = Server(
            agent.name,
            version=version(DISTRIBUTION),
            instructions=agent.description,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        # The SDK's spans are named after what the caller sent. The request's own span holds no content.
        self._server.middleware.clear()

    async def serve_stdio(self) -> None:
        """Serve the program that started this process, until it closes standard input."""
        async with stdio_server() as (incoming, outgoing):
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())

    async def answer_http(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request of the streamable HTTP transport."""
        # Nothing outlives the request, so any replica can take the next, and the work runs as this request's owner.
        transport = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=True, json_cancel_on_disconnect=True
        )
        async with transport.run():
            await transport.handle_request(scope, receive, send)

    async def _list_tools(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(self._tools.values()))

    async def _call_tool(self, _: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in self._tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. There are {', '.join(self._tools)}.")
        who = f"The {self._agent.name.replace('_', ' ')}"
        try:
            async with deadlines.within(ServerSettings.current().task_timeout):
                return _result(await self._agent.respond(_ToolCall(_message(call))))
        except AdvisorError as error:
            return _failure(error)
        except TimeoutError:
            return _failure(AnalystDown(f"{who} did not finish in time. Try again later."))
        except Exception as error:
            # Left to the SDK, the exception's words would reach the caller.
            log.exception("The tool failed.")
            unexpected = AdvisorError(f"{who} met a fault of its own. Its log has more.")
            return _failure(OUTAGE if isinstance(error, DATABASE_FAULTS) else unexpected)


def _tool(offer: Offer, read_only: bool) -> types.Tool:
    return types.Tool(
        name=offer.name,
        description=offer.description,
        input_schema=offer.arguments.model_json_schema(),
        annotations=types.ToolAnnotations(read_only_hint=True) if read_only else None,
    )


def _message(call: types.CallToolRequestParams) -> Message:
    part = Part()
    try:
        part.data.struct_value.update({"skill": call.name, "arguments": call.arguments or {}})
        MessageToDict(part.data)  # NaN and infinity go in, and cannot be read back
    except (ValueError, OverflowError, SystemError):
        raise BadInput("The arguments hold something that is not valid text or a finite number.") from None
    return Message(role=Role.ROLE_USER, parts=[part])


def _result(reply: Reply) -> types.CallToolResult:
    if reply.question:
        return _failure(BadInput(reply.question))
    # The first artifact is the tool's own. After a report comes the chat's summary of it.
    parts = reply.artifacts[0].parts
    data = [MessageToDict(part.data) for part in parts if part.HasField("data")]
    return types.CallToolResult(
        content=[types.TextContent(text=part.text) for part in parts if part.text],
        structured_content=data[-1] if data else None,  # a workflow's answer follows those of its steps
    )


def _failure(error: AdvisorError) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=str(error))],
        structured_content={"error": error.code, "message": str(error)},
        is_error=True,
    )
