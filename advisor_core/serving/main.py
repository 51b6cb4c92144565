"""An analyst's console script."""

from typing import Annotated

import typer

from advisor_core.console import run_async, run_command
from advisor_core.serving import DEFAULT_PORTS, LOOPBACK

Host = Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs authentication.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")]


def serve_analyst(name: str) -> None:
    """Read the command line, and serve the analyst of this name."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.command(help=f"Serve the {name.replace('_', ' ')} over A2A.")
    def serve(host: Host = LOOPBACK, port: Port = DEFAULT_PORTS[name]) -> None:
        run_async(_serve(name, host, port))

    run_command(app)


async def _serve(name: str, host: str, port: int) -> None:
    from advisor_core.serving.access.gate import Access
    from advisor_core.serving.analyst import as_agent, installed_analyst
    from advisor_core.serving.mcp.route import mcp_route
    from advisor_core.serving.process import serve_until_stopped
    from advisor_core.serving.settings import AccessSettings

    settings = AccessSettings.current()
    access = Access(name, settings, settings.analyst_key.get_secret_value() if settings.analyst_key else None)
    agent = as_agent(installed_analyst(name))
    await serve_until_stopped(agent, access, host, port, [mcp_route(agent, read_only=True)])
