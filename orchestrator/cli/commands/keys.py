"""`advisor keys`."""

from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="Create, list and revoke the API keys that teams call the servers with.", no_args_is_help=True)
app.add_typer(group, name="keys")


@group.command()
def create(
    team: Annotated[str, typer.Argument(help="The owner of what the key stores. `local` is you, at this terminal.")],
    rate: Annotated[
        int | None, typer.Option(min=0, max=10**9, help="Requests a minute, in place of the default. 0 is no limit.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a new key. From the first one on, the servers refuse callers who have none."""
    from advisor_core.serving.access.keys import create_key
    from orchestrator.cli.terminal import print_aside, print_json

    key, secret = run_async(create_key(team, rate))
    if as_json:
        print_json({**key.model_dump(mode="json"), "key": secret})
    else:
        print(secret)
        print_aside(f"This is key {key.id}, for {team}. Send it in the X-API-Key header. It cannot be shown again.")


@group.command("list")
def list_(as_json: Json = False) -> None:
    """List keys, without their secrets."""
    from advisor_core.display import as_text, markdown_table
    from advisor_core.serving.access.keys import list_keys
    from orchestrator.cli.terminal import print_json, print_markdown

    keys = run_async(list_keys())
    if as_json:
        print_json([key.model_dump(mode="json") for key in keys])
    elif not keys:
        print("There are no keys. `advisor keys create TEAM` makes one.")
    else:
        rows = [
            [
                key.id,
                as_text(key.team),
                "default" if key.per_minute is None else str(key.per_minute or "no limit"),
                f"{key.created_at:%Y-%m-%d}",
                f"{key.revoked_at:%Y-%m-%d}" if key.revoked_at else "",
            ]
            for key in keys
        ]
        print_markdown(markdown_table(["ID", "Team", "Requests a minute", "Created", "Revoked"], rows))


@group.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="From `advisor keys list`, or the key.")]) -> None:
    """Refuse a key from now on, on every replica. Its team keeps its data."""
    from advisor_core.serving.access.keys import revoke_key

    key = run_async(revoke_key(key_id))
    print(f"Revoked key {key.id}, of {key.team}.")
