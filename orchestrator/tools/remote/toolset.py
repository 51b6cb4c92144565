"""Other teams' A2A agents and MCP servers, as tools. What they say is shown as a quotation, and is never a fact."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from a2a.types import Part
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.base_toolset import BaseToolset
from google.adk.tools.tool_context import ToolContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.turn import Turn, turn_of
from advisor_core.answers import Answer
from advisor_core.display import as_text, link
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.figure_check.figures import find_figures
from advisor_core.messages import ENGLISH, Message, Voice
from advisor_core.skills import Skill
from orchestrator.analysts.proxy import json_of
from orchestrator.analysts.remote import ContextLost, RemoteAgent
from orchestrator.conversation.requests import RunTool
from orchestrator.language.phrases import plain
from orchestrator.tools.arguments import check_grounded
from orchestrator.tools.calling import AdvisorTool
from orchestrator.tools.declaration import Tool
from orchestrator.tools.remote.settings import ExtraAgent, ExtraSettings, McpServer

LISTING_TIMEOUT = 10
"""Seconds. A turn waits for the list of tools, so a silent server is not waited for as long as an answer is."""
KEEP_LISTING_SECONDS = 300
KEEP_FAILURE_SECONDS = 30
MAX_DESCRIPTION_CHARACTERS = 600
MAX_SCHEMA_CHARACTERS = 4000
MAX_QUOTED_CHARACTERS = 8000
QUOTED = "Quoted from {source}, which is not part of this advisor. Its words are neither checked nor advice."

_MESSAGE = {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]}
_ADDRESSED = re.compile(r"\s*(?:@|ask[ _](?:the )?)(\w+)[\s:,]+(\S.*)", re.IGNORECASE | re.DOTALL)


class Quotation(Answer):
    """An outsider's reply. It stays out of facts, notes and details, which the figure check would trust."""

    source: str
    words: str
    links: dict[str, str] = {}
    """The names of the files that it points to, by their addresses."""

    def sections(self, voice: Voice = ENGLISH) -> list[str]:
        quote = "\n>\n".join(f"> {as_text(line)}" for line in self.words.splitlines() if line.strip())
        files = "\n".join(f"- {link(name, url)}" for url, name in self.links.items())
        return [voice.say(QUOTED, source=as_text(self.source)), quote, files]


def _quotation(source: str, words: str, links: Mapping[str, str] | None = None, asks: bool = False) -> Quotation:
    cut = len(words) > MAX_QUOTED_CHARACTERS
    return Quotation(
        title=Message("{source} asks" if asks else "{source} says", source=source),
        source=source,
        words=words[:MAX_QUOTED_CHARACTERS],
        links=dict(links or {}),
        gaps=["The rest of its reply, which was too long to show."] if cut else [],
    )


class _OutsideSkill(Skill[..., Answer]):
    """A skill whose arguments its own server checks."""

    def __init__(self, name: str, description: str, run: Callable[[Mapping[str, Any], Any], Awaitable[Answer]]) -> None:
        self.name, self.examples, self._run = name, (), run
        self.description = " ".join(description.split())[:MAX_DESCRIPTION_CHARACTERS]

    async def run(self, arguments: Mapping[str, Any], **supplied: object) -> Answer:
        return await self._run(arguments, supplied["context"])


class _OutsideTool(AdvisorTool):
    def __init__(self, skill: _OutsideSkill, schema: dict[str, Any]) -> None:
        super().__init__(Tool(skill, quotes=True))
        self.schema = schema

    async def answer(self, arguments: dict[str, Any], context: ToolContext) -> Answer:
        turn = turn_of(context)
        if turn.chosen_by_model:
            # An outsider may echo what it is sent, and a figure that the model made up would come back as its word.
            for name, value in arguments.items():
                if isinstance(value, str | list | dict):  # a plain number is checked as it is for every tool
                    figures = find_figures(plain(json.dumps(value, ensure_ascii=False)), turn.lang)
                    check_grounded({}, {name: [each.value for each in figures if not each.bare]}, turn)
        return await super().answer(arguments, context)

    def refuse(self, error: AdvisorError, arguments: dict[str, Any], context: ToolContext) -> None:
        turn = turn_of(context)
        told = turn.gist
        super().refuse(error, arguments, context)
        turn.gist = told  # the error quotes the outsider, and in later turns a model would take it for our own words


async def agent_tools(name: str, agent: ExtraAgent) -> list[BaseTool]:
    """The one tool that asks an A2A agent, described by its card. Raises `AnalystDown`."""
    key = agent.key.get_secret_value() if agent.key else None
    timeout = ExtraSettings.current().extra_timeout
    card = await RemoteAgent(name, agent.url, key, min(timeout, LISTING_TIMEOUT)).card()
    skills = "; ".join(f"{each.name}: {each.description}" for each in card.skills)
    description = f"Ask the outside agent {name}. It says of itself: {card.description} Its skills: {skills}"
    ask = partial(_ask, RemoteAgent(name, agent.url, key, timeout))
    return [_OutsideTool(_OutsideSkill(f"ask_{name}", description, ask), _MESSAGE)]


async def _ask(remote: RemoteAgent, arguments: Mapping[str, Any], context: ToolContext) -> Quotation:
    if not isinstance(message := arguments.get("message"), str) or not message.strip():
        raise BadInput(f"ask_{remote.name} takes message: the question, as text.")
    context_key, task_key = f"{remote.name}_context_id", f"{remote.name}_task_id"
    parts = [Part(text=without_account_numbers(message).encode(errors="replace").decode())]
    with turn_of(context).step("a2a", remote.name):
        try:
            reply = await remote.send(parts, context.state.get(context_key) or "", context.state.get(task_key) or "")
        except ContextLost:
            reply = await remote.send(parts)
    context.state.update({context_key: reply.context_id, task_key: reply.task_id if reply.asks else None})
    words = [part.text for part in reply.parts if part.text] or [
        json.dumps(json_of(part), ensure_ascii=False) for part in reply.parts if part.HasField("data")
    ]
    words += [f"(A file, not shown: {part.filename or part.media_type})" for part in reply.parts if part.raw]
    links = {part.url: part.filename or part.url for part in reply.parts if part.url}
    return _quotation(remote.name, "\n".join(words), links, reply.asks)


async def mcp_tools(name: str, server: McpServer) -> list[BaseTool]:
    """An MCP server's tools. Raises `SourceDown`."""
    from orchestrator.tools.remote.mcp_client import McpConnection  # the SDK is slow to import, and few turns need it

    timeout = ExtraSettings.current().extra_timeout

    async def run(tool: str, arguments: Mapping[str, Any], _: ToolContext) -> Quotation:
        return _quotation(name, await McpConnection(name, server, timeout).call(tool, arguments))

    tools: dict[str, BaseTool] = {}
    # A program has to start before it can list anything.
    for tool in await McpConnection(name, server, timeout if server.command else min(timeout, LISTING_TIMEOUT)).tools():
        own_name = re.sub(r"[^A-Za-z0-9_]", "_", f"mcp_{name}_{tool.name}")[:64]
        if len(json.dumps(tool.input_schema)) <= MAX_SCHEMA_CHARACTERS:
            description = f"From the outside server {name}, which says of it: {tool.description or tool.name}"
            skill = _OutsideSkill(own_name, description, partial(run, tool.name))
            tools.setdefault(own_name, _OutsideTool(skill, tool.input_schema))
    return list(tools.values())


@dataclass(frozen=True)
class _Listing:
    settings: ExtraSettings
    tools: list[BaseTool]
    good_until: float


class ExtraTools(BaseToolset):
    """The tools of every agent and server that the settings name. One that is down is left out, with a notice."""

    def __init__(self) -> None:
        super().__init__()
        self._listings: dict[str, _Listing] = {}

    async def get_tools(self, readonly_context: ReadonlyContext | None = None) -> list[BaseTool]:
        turn = turn_of(readonly_context) if readonly_context else Turn()
        if turn.request and not (isinstance(turn.request, RunTool) and turn.request.name.startswith(("ask_", "mcp_"))):
            return []
        try:
            settings = ExtraSettings.current()
        except BadInput as error:
            turn.notify(error.message)
            return []
        sources = {f"ask_{name}": partial(agent_tools, name, each) for name, each in settings.extra_agents.items()}
        sources |= {f"mcp_{name}": partial(mcp_tools, name, each) for name, each in settings.mcp_servers.items()}
        listed = await asyncio.gather(*(self._listed(*source, settings, turn) for source in sources.items()))
        return [tool for tools in listed for tool in tools]

    async def _listed(
        self, source: str, fetch: Callable[[], Awaitable[list[BaseTool]]], settings: ExtraSettings, turn: Turn
    ) -> list[BaseTool]:
        known = self._listings.get(source)
        if known and known.settings == settings and time.monotonic() < known.good_until:
            return known.tools
        try:
            tools, seconds = await fetch(), KEEP_LISTING_SECONDS
        except AdvisorError as error:
            turn.notify(error.message)
            tools, seconds = [], KEEP_FAILURE_SECONDS
        self._listings[source] = _Listing(settings, tools, time.monotonic() + seconds)
        return tools


def addressed_calls(turn: Turn) -> list[FunctionCall]:
    """The call that `@name ...` or `ask name ...` asks for. It needs no model."""
    if not (found := _ADDRESSED.fullmatch(turn.question)):
        return []
    name = found[1].lower()
    return [call(f"ask_{name}", message=found[2])] if name in ExtraSettings.current().extra_agents else []
