"""What the routes share: the server's services, downloads, and stopping work when its caller hangs up."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute

from advisor_core.serving.access.gate import Access
from orchestrator.runtime import Runtime
from orchestrator.web.turns.running import Turns


@dataclass(frozen=True)
class Services:
    """One of each, for as long as the server runs."""

    access: Access
    runtime: Runtime
    turns: Turns


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Server = Annotated[Services, Depends(_services)]

DOWNLOAD: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"text/plain": {}}}}}
"""How a route declares one. With a class that had a media type, its errors would be described as text too."""


def download(text: str, name: str) -> Response:
    """Text that a browser saves under this name, and never shows as a page."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(text, media_type="text/plain", headers={"Content-Disposition": disposition})


CALLER_LEFT = 499
"""nginx's status for it. Only the log and the metrics see it."""


class StopsWithCaller(APIRoute):
    """Starlette would run a route to its end for nobody."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def while_wanted(request: Request) -> Response:
            await request.body()  # after it, all that can be received is the hang-up
            work, hang_up = asyncio.create_task(handle(request)), asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([work, hang_up], return_when=asyncio.FIRST_COMPLETED)
            finally:
                work.cancel()
                hang_up.cancel()
                await asyncio.wait([work, hang_up])
            return Response(status_code=CALLER_LEFT) if work.cancelled() else work.result()

        return while_wanted
