"""An MCP server named in settings: what it offers, and a call to one of its tools."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent, Tool

from advisor_core.display import as_text
from advisor_core.errors import BadInput, SourceDown
from orchestrator.analysts.remote import MAX_CAUSE_CHARACTERS
from orchestrator.tools.remote.settings import McpServer

MAX_TOOLS = 40  # each one is described in every model call


@dataclass(frozen=True)
class McpConnection:
    """Each call opens a session of its own, so no state passes from one user to the next."""

    name: str
    server: McpServer
    timeout: float

    async def tools(self) -> list[Tool]:
        """The tools that the settings allow. Raises `SourceDown`."""
        allowed: list[Tool] = []
        async with self._session() as session:
            cursor = None
            while len(allowed) < MAX_TOOLS:
                page = await session.list_tools(cursor=cursor)
                allowed += filter(self._allows, page.tools)
                if not (cursor := page.next_cursor):
                    break
        return allowed[:MAX_TOOLS]

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """A tool's result as text. A result that is marked as an error is raised."""
        async with self._session() as session:
            result = await session.call_tool(tool, dict(arguments))
        text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
        if result.is_error:
            raise BadInput(f"The MCP server {self.name} could not do that: “{as_text(text[:MAX_CAUSE_CHARACTERS])}”")
        if not text and result.structured_content is not None:
            return json.dumps(result.structured_content, ensure_ascii=False)
        return text

    def _allows(self, tool: Tool) -> bool:
        if self.server.tools is not None:
            return tool.name in self.server.tools
        # A model that has read a planted headline must not find a way to delete or to trade. To MCP, a
        # tool with no mark may do either.
        hints = tool.annotations
        return bool(hints and hints.read_only_hint and not hints.destructive_hint)

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Client]:
        who, server = f"The MCP server {self.name}", self.server
        try:
            async with asyncio.timeout(self.timeout), AsyncExitStack() as stack:
                if server.url:
                    http = httpx2.AsyncClient(
                        headers=server.headers, timeout=None, trust_env=server.url.startswith("https")
                    )
                    transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
                else:
                    # The program gets `env` and a few harmless variables, and so none of our keys.
                    program = StdioServerParameters(command=str(server.command), args=server.args, env=server.env)
                    transport = stdio_client(program, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
                yield await stack.enter_async_context(Client(transport))
        except TimeoutError:
            raise SourceDown(f"{who} did not answer in time. ADVISOR_EXTRA_TIMEOUT allows it longer.") from None
        except Exception as error:  # the SDK raises groups of whatever its transports do
            what = "url and headers" if server.url else "command"
            raise SourceDown(f"{who} could not be used. Check its {what} in ADVISOR_MCP_SERVERS.") from error
