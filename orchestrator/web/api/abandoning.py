"""Routes whose work is of use only to the caller, and stops when the caller hangs up."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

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
