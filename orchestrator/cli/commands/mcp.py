"""`advisor mcp`."""

import os
import signal
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from advisor_core.analysts import ANALYSTS
from advisor_core.console import run_async

app = typer.Typer()

if TYPE_CHECKING:
    Whose = str
else:
    Whose = Literal["advisor", *(name.replace("_", "-") for name in ANALYSTS)]


@app.command()
def mcp(agent: Annotated[Whose, typer.Argument(help="Whose tools to serve.")] = "advisor") -> None:
    """Serve tools to an MCP client on standard input and output. Each server also has them at /mcp."""
    from advisor_core.serving.telemetry.logs import log_as_json

    if sys.stdin.isatty():
        print("This waits for an MCP client: name the command in the client's settings. Ctrl-C stops.", file=sys.stderr)
    # The SDK reads standard input in a thread, which would keep an interrupted process alive until the next line.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    name = agent.replace("-", "_")
    os.environ.setdefault("ADVISOR_LOG_LEVEL", "warning")  # clients keep, and some show, all of standard error
    log_as_json(name)
    run_async(_serve_advisor() if agent == "advisor" else _serve_analyst(name))


async def _serve_advisor() -> None:
    from advisor_core.serving.mcp.server import McpServer
    from orchestrator.runtime import Runtime
    from orchestrator.server.endpoint import as_agent

    async with Runtime() as runtime:
        await McpServer(as_agent(runtime), read_only=False).serve_stdio()


async def _serve_analyst(name: str) -> None:
    from advisor_core.serving.analyst import as_agent, installed_analyst
    from advisor_core.serving.mcp.server import McpServer

    await McpServer(as_agent(installed_analyst(name)), read_only=True).serve_stdio()
