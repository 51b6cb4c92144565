"""What the routes share: the server's services, and the way to send a file."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response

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
