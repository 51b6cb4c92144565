"""The specialists' tools, which is how forms reach everything with no model."""

from functools import cache
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from advisor_core.errors import NotFound
from orchestrator.tools.declaration import ROOT
from orchestrator.tools.registry import Tools
from orchestrator.web.api.context import Server, StopsWithCaller
from orchestrator.web.views import AnswerView, on_page

TOOLS = Tools("page")

router = APIRouter(prefix="/tools", tags=["tools"], route_class=StopsWithCaller)


class Tool(BaseModel):
    """A tool, and what it takes."""

    name: str
    agent: str
    description: str
    examples: list[str]
    arguments: dict[str, Any] = Field(description="A JSON Schema.")


@router.get("")
async def list_tools() -> list[Tool]:
    """The specialists' tools and workflows, and the advisor's own."""
    return _described()


@cache  # every form asks, and the schemas are slow to make
def _described() -> list[Tool]:
    return [
        Tool(
            name=tool.name,
            agent=tool.agent,
            description=tool.skill.description,
            examples=list(tool.skill.examples),
            arguments=on_page(tool.skill.arguments.model_json_schema()),
        )
        for tool in sorted(TOOLS.values(), key=lambda tool: tool.agent == ROOT)
    ]


@router.post("/{name}")
async def run_tool(name: str, arguments: dict[str, Any], server: Server) -> AnswerView:
    """Run a tool outside any conversation. The schemas named `tools.*` give the fields that its answer may add."""
    if name not in TOOLS:
        raise NotFound("There is no such tool. GET /api/tools lists them.")
    return AnswerView.of(await server.runtime.tool(name, arguments, screen="page"))
