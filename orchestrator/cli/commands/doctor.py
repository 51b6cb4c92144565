"""`advisor doctor`."""

from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli.common_flags import Json, use_demo

app = typer.Typer()


@app.command()
def doctor(
    as_json: Json = False,
    demo: Annotated[bool, typer.Option("--demo", help="Leave out the data sources, as the demo needs none.")] = False,
) -> None:
    """Check the model, the sources, the analysts and the database, and say how to fix each."""
    from orchestrator.cli.terminal import print_json
    from orchestrator.doctor import examine

    use_demo(demo)
    checks = run_async(examine())
    broken = [check.name for check in checks if check.status == "broken"]
    if as_json:
        print_json({"ok": not broken, "checks": [check.model_dump() for check in checks]})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            print(f"{check.status:<7}  {check.name:<{width}}  {check.message}")
        print(f"\nTo fix: {', '.join(broken)}." if broken else "\nAll that the advisor needs is working.")
    raise typer.Exit(1 if broken else 0)
