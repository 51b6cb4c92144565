"""The web app as an extension of the orchestrator's server, which authenticates and limits its requests."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from pydantic.json_schema import models_json_schema

from advisor_core.serving.access.gate import KEY_HEADER, Access
from orchestrator.web import assets
from orchestrator.web.api import analysts, conversations, ledger, reports, sec_contact, session, tools, tracking
from orchestrator.web.api.context import Services
from orchestrator.web.errors import Problem, explain_errors, require_plain_json
from orchestrator.web.guard import API, COOKIE, GuardBrowsers
from orchestrator.web.turns.running import Turns

_CREDENTIALS = {
    "key": {"type": "apiKey", "in": "header", "name": KEY_HEADER},
    "bearer": {"type": "http", "scheme": "bearer"},
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE},
}


class Api(FastAPI):
    """The routes under `/api`."""

    def __init__(self) -> None:
        super().__init__(
            title="Financial advisor",
            version=version("a2a-financial-advisor"),
            description="What the web app uses. Every route reads and changes only its caller's own data.",
            docs_url=None,  # both viewers load from a CDN
            redoc_url=None,
            redirect_slashes=False,
            dependencies=[Depends(require_plain_json)],
            responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
            generate_unique_id_function=lambda route: route.name,
        )
        for topic in (session, sec_contact, conversations, reports, tracking, tools, ledger, analysts):
            self.include_router(topic.router)
        explain_errors(self)

    def openapi(self) -> dict[str, Any]:
        """FastAPI's description, with the credentials and each tool's own kind of answer."""
        description = super().openapi()
        components = description["components"]
        if "securitySchemes" not in components:
            results = dict.fromkeys(tool.skill.result for tool in tools.TOOLS.values())
            _, answers = models_json_schema(
                [(result, "serialization") for result in results], ref_template="#/components/schemas/tools.{model}"
            )
            components["schemas"] |= {f"tools.{name}": schema for name, schema in answers["$defs"].items()}
            components["securitySchemes"] = _CREDENTIALS
            description["security"] = [{}, *({name: []} for name in _CREDENTIALS)]
        return description


@asynccontextmanager
async def web_app(app: FastAPI, access: Access) -> AsyncIterator[None]:
    """Add the page and its API to a server, for as long as it runs."""
    api, turns = Api(), Turns(app.state.runtime)
    api.state.services = Services(access, app.state.runtime, turns)
    app.mount(API, api)
    app.router.routes += assets.routes()
    app.add_middleware(GuardBrowsers, access=access)
    access.make_public(*assets.PUBLIC_PATHS, f"{API}/session", f"{API}/openapi.json")
    try:
        yield
    finally:
        await turns.close()
