"""The specialists' tools, which is how forms reach everything with no model."""

from functools import cache
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from advisor_core.errors import NotFound
from orchestrator.agent import root_agent
from orchestrator.specialists import SPECIALISTS
from orchestrator.tools.registry import ADVISOR_TOOLS, tools_of
from orchestrator.web.api.abandoning import StopsWithCaller
from orchestrator.web.api.context import Server
from orchestrator.web.views import AnswerView

_NEED_A_CONVERSATION = {"explain_rating", "what_if", "load_memory", "show_investor_profile"}
TOOLS = {
    tool.name: (agent, tool.skill)
    for agent, tools in [*((each.name, tools_of(each)) for each in SPECIALISTS), (root_agent.name, list(ADVISOR_TOOLS))]
    for tool in tools
    if tool.shown and tool.name not in _NEED_A_CONVERSATION
}
"""Each tool whose answer stands alone, with its agent's name."""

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
            name=name,
            agent=agent,
            description=skill.description,
            examples=list(skill.examples),
            arguments=skill.arguments.model_json_schema(),
        )
        for name, (agent, skill) in TOOLS.items()
    ]


@router.post("/{name}")
async def run_tool(name: str, arguments: dict[str, Any], server: Server) -> AnswerView:
    """Run a tool outside any conversation. The schemas named `tools.*` give the fields that its answer may add."""
    if name not in TOOLS:
        raise NotFound("There is no such tool. GET /api/tools lists them.")
    return AnswerView.of(await server.runtime.tool(name, arguments, screen="page"))
