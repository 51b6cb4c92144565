"""The orchestrator's server: its A2A endpoint, MCP and the web app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from advisor_core.serving.access.gate import Access
from advisor_core.serving.mcp.route import mcp_route
from advisor_core.serving.process import serve_until_stopped
from advisor_core.serving.settings import AccessSettings
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.heavy import in_workers
from orchestrator.runtime import Runtime
from orchestrator.server.endpoint import NAME, as_agent
from orchestrator.web.app import web_app


async def serve_orchestrator(host: str, port: int) -> None:
    """Serve until a signal comes."""
    AnalystSettings.current()  # a wrong address should stop the start, and not each turn
    access = Access(NAME, AccessSettings.current())
    async with Runtime() as runtime:

        @asynccontextmanager
        async def share_runtime(app: FastAPI, _: Access) -> AsyncIterator[None]:
            app.state.runtime = runtime  # for the web app
            yield

        agent = as_agent(runtime)
        with in_workers("orchestrator.specialists", "orchestrator.ledger.imports"):
            await serve_until_stopped(
                agent, access, host, port, [mcp_route(agent, read_only=False), share_runtime, web_app]
            )
