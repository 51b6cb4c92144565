"""`advisor serve` and `advisor up`."""

from typing import Annotated

import typer

from advisor_core.console import run_async
from advisor_core.serving import DEFAULT_PORTS, LOOPBACK
from advisor_core.serving.main import Host, Port

app = typer.Typer()

FirstPort = Annotated[
    int,
    typer.Option(
        min=0, max=65532, help="The orchestrator's port. The analysts take the next three. 0 takes free ones."
    ),
]


@app.command()
def serve(host: Host = LOOPBACK, port: Port = DEFAULT_PORTS["orchestrator"]) -> None:
    """Serve the web app, its API and the advisor's A2A endpoint."""
    from orchestrator.server.process import serve_orchestrator

    run_async(serve_orchestrator(host, port))


@app.command()
def up(host: Host = LOOPBACK, port: FirstPort = DEFAULT_PORTS["orchestrator"]) -> None:
    """Run all four servers, a process each."""
    from orchestrator.server.supervisor import supervise

    run_async(supervise(host, port))
