"""What `advisor tool` does and prints."""

import difflib
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import typer

from advisor_core.answers import Answer
from advisor_core.console import run_async
from advisor_core.display import as_text, markdown_table
from advisor_core.skills import AnySkill
from orchestrator.analysts import client
from orchestrator.analysts.caveats import with_caveats
from orchestrator.cli.terminal import print_answer, print_json, print_markdown
from orchestrator.specialists import SPECIALISTS


class _Tool(NamedTuple):
    agent: str
    skill: AnySkill
    run: Callable[[dict[str, Any]], Awaitable[Answer]]


def list_tools(text: bool) -> None:
    """Print the specialists' tools."""
    tools = _specialists_tools()
    if text:
        print_markdown("\n".join(f"- `{name}`: {tool.skill.description}" for name, tool in tools.items()))
    else:
        print_json([_about(name, tool) for name, tool in tools.items()])


def describe(name: str, text: bool) -> None:
    """Print what a tool is for, and its arguments."""
    tool = _find(name)
    schema = tool.skill.arguments.model_json_schema()
    if not text:
        print_json(_about(name, tool) | {"examples": tool.skill.examples, "arguments": schema})
        return
    rows = [[f"`{key}`", _default(field), _meaning(field)] for key, field in schema["properties"].items()]
    table = markdown_table(["Argument", "Default", "Meaning"], rows) if rows else "It takes no arguments."
    print_markdown(f"`{name}`: {tool.skill.description}\n\n{table}")


def run(name: str, arguments: dict[str, Any], text: bool) -> None:
    """Run a tool, and print its answer."""
    tool = _find(name)

    async def answer() -> Answer:
        try:
            return await with_caveats(tool.run(arguments))
        finally:
            await client.close()

    print_answer(run_async(answer()), as_json=not text)


def _about(name: str, tool: _Tool) -> dict[str, Any]:
    return {"name": name, "agent": tool.agent, "description": tool.skill.description}


def _default(field: dict[str, Any]) -> str:
    if "default" not in field:
        return "required"
    return "" if field["default"] is None else f"`{json.dumps(field['default'])}`"


def _meaning(field: dict[str, Any]) -> str:
    forms = [form.get("items", form) for form in field.get("anyOf", [field])]
    choices = ", ".join(f"`{choice}`" for form in forms for choice in form.get("enum", ()))
    return as_text(field.get("description", "")) + (f" Choose from {choices}." if choices else "")


def _find(name: str) -> _Tool:
    """Each kind is loaded only if the name is not among those before it, since the later ones take seconds."""
    known: list[str] = []
    for kind in (_specialists_tools, _analysts_skills, _workflows):
        if name in (tools := kind()):
            return tools[name]
        known += tools
    near = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, 1))
    raise typer.BadParameter(f"there is no tool {name!r}.{near} See them all with --list.")


def _specialists_tools() -> dict[str, _Tool]:
    return {skill.name: _Tool(expert.name, skill, skill.run) for expert in SPECIALISTS for skill in expert.skills}


def _analysts_skills() -> dict[str, _Tool]:
    """Each by its full name, and by its own where no other analyst has one of that name."""
    from advisor_core.serving.analyst import installed_analyst

    async def ask(analyst: str, skill: AnySkill, arguments: dict[str, Any]) -> Answer:
        return await client.ask(analyst, skill.name, arguments, skill.result)

    tools = [_Tool(a, skill, partial(ask, a, skill)) for a in client.ANALYSTS for skill in installed_analyst(a).skills]
    names = [tool.skill.name for tool in tools]
    plain = {tool.skill.name: tool for tool in tools if names.count(tool.skill.name) == 1}
    return plain | {f"{tool.agent}.{tool.skill.name}": tool for tool in tools}


def _workflows() -> dict[str, _Tool]:
    """They are ADK workflows, so they run in a turn."""
    from orchestrator.runtime import Runtime
    from orchestrator.tools.registry import tools_of

    async def in_a_turn(name: str, arguments: dict[str, Any]) -> Answer:
        async with Runtime() as runtime:
            return await runtime.tool(name, arguments)

    return {
        tool.name: _Tool(expert.name, tool.skill, partial(in_a_turn, tool.name))
        for expert in SPECIALISTS
        for tool in tools_of(expert)
        if tool.shown and tool.skill not in expert.skills
    }
