"""`advisor backup`, `advisor restore` and `advisor erase`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from advisor_core.console import run_async
from advisor_core.owners import LOCAL_OWNER, acting_as

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as advisor.db.gz.")]) -> None:
    """Write every owner's data to one file. Servers may keep running."""
    from advisor_core.db.backups import back_up

    print(f"Wrote {run_async(back_up(file)):,} records to {file}. It is not encrypted, so keep it private.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="From `advisor backup`.")]) -> None:
    """Fill an empty store from a backup of SQLite or PostgreSQL."""
    from advisor_core.db import backups

    print(f"Restored {run_async(backups.restore(file)):,} records from {file}.")


@app.command()
def erase(
    owner: Annotated[str, typer.Option(help="A team, or an OIDC user as Settings names them.")] = LOCAL_OWNER,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete all of one owner's data: conversations, reports, profiles, accounts, the watchlist and tasks."""
    from advisor_core.errors import BadInput

    if not owner or "/" in owner:
        raise BadInput(f"{owner!r} is not an owner. `advisor keys list` shows the teams.")
    whose = "your data" if owner == LOCAL_OWNER else f"the data of {owner}"
    if not yes:
        if not sys.stdin.isatty():
            raise BadInput(f"This deletes all {whose}, for good. Add --yes to go ahead.")
        typer.confirm(f"Delete all {whose}? It cannot be undone.", abort=True)

    from orchestrator.storage.conversations import erase_everything

    with acting_as(owner):
        print(f"Deleted all {whose}." if run_async(erase_everything()) else f"Nothing is stored for {owner}.")
