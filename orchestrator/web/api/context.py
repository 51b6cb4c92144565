"""What the server gives its routes."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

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
