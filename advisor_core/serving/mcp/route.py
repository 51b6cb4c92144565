"""The route at which a server speaks MCP. The SDK is loaded by the first request, since most servers never get one."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from advisor_core.serving.access.addresses import MCP_PATH, RESOURCE_METADATA, address_of
from advisor_core.serving.access.gate import Access
from advisor_core.serving.agents import Agent
from advisor_core.serving.server import Extension


class _Endpoint:
    def __init__(self, agent: Agent, read_only: bool) -> None:
        self._agent = agent
        self._read_only = read_only
        self._loaded: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._loaded:
            module = await asyncio.to_thread(importlib.import_module, "advisor_core.serving.mcp.server")
            self._loaded = module.McpServer(self._agent, self._read_only).answer_http
        await self._loaded(scope, receive, send)


def _metadata_route(agent: Agent, issuer: str, path: str) -> Route:
    async def metadata(request: Request) -> JSONResponse:
        return JSONResponse(
            {
                "resource": address_of(request) + path,
                "resource_name": agent.name,
                "authorization_servers": [issuer],
                "bearer_methods_supported": ["header"],
            }
        )

    return Route(RESOURCE_METADATA + path, metadata)


def mcp_route(agent: Agent, *, read_only: bool) -> Extension:
    """Offer an agent's skills as MCP tools. `read_only` tells clients that none of them changes anything."""

    @asynccontextmanager
    async def extend(app: FastAPI, access: Access) -> AsyncIterator[None]:
        app.router.routes.append(Route(MCP_PATH, _Endpoint(agent, read_only), methods=["POST"]))
        if access.issuer:
            for path in (MCP_PATH, ""):  # a client that was not told where to look tries both
                app.router.routes.append(_metadata_route(agent, access.issuer.url, path))
                access.make_public(RESOURCE_METADATA + path)
        yield

    return extend
