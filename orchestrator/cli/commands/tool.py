"""`advisor tool`: run any tool with no model."""

import json
from typing import Annotated, Any

import typer

app = typer.Typer()


@app.command(add_help_option=False)
def tool(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="The tool's name.", show_default=False)] = None,
    args: Annotated[str, typer.Option("--args", metavar="JSON", help="Its arguments, as a JSON object.")] = "{}",
    list_tools: Annotated[bool, typer.Option("--list", help="List every tool.")] = False,
    text: Annotated[bool, typer.Option("--text", help="Print for a reader, in place of JSON.")] = False,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
    show_help: Annotated[bool, typer.Option("--help", help="Describe the named tool, or this command.")] = False,
) -> None:
    """Run any planning or research tool by its name, printing JSON.

    The workflows complete_financial_plan and stock_and_risk_parallel run in the same way, and so does an analyst's
    skill, such as get_news or news_analyst.analyze.
    """
    if name is None and not list_tools:
        if not show_help:
            raise typer.BadParameter("name a tool, or see them all with --list.")
        print(context.get_help())
        return
    from orchestrator.cli import tool_screen

    if list_tools or name is None:
        tool_screen.list_tools(text)
    elif show_help:
        tool_screen.describe(name, text)
    else:
        tool_screen.run(name, _parse(args), text)


def _parse(args: str) -> dict[str, Any]:
    example = """Write it like '{"current_age": 40}'."""
    try:
        arguments = json.loads(args)
    except (ValueError, RecursionError) as error:
        raise typer.BadParameter(f"not valid JSON ({error}). {example}", param_hint="--args") from None
    if not isinstance(arguments, dict):
        raise typer.BadParameter(f"not a JSON object. {example}", param_hint="--args")
    return arguments
