"""`advisor sessions`."""

from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="List, resume, export and delete conversations.", no_args_is_help=True)
app.add_typer(group, name="sessions")

Reference = Annotated[str, typer.Argument(metavar="ID", help="A conversation's ID, the start of it, or `last`.")]


@group.command("list")
def list_(as_json: Json = False) -> None:
    """List conversations, newest first."""
    from orchestrator.cli.terminal import print_json, print_markdown
    from orchestrator.cli.transcripts import listing
    from orchestrator.storage.conversations import list_conversations

    stored = run_async(list_conversations())
    if as_json:
        print_json([each.model_dump(mode="json") for each in stored])
    else:
        print_markdown(listing(stored))


@group.command()
def resume(reference: Reference = "last") -> None:
    """Go on with a conversation."""
    from orchestrator.cli.chat_loop import converse

    converse(reference, None)


@group.command()
def export(reference: Reference = "last", as_json: Json = False) -> None:
    """Print a conversation as Markdown, or as JSON with its traces and state."""
    from orchestrator.cli.terminal import print_json, print_markdown
    from orchestrator.cli.transcripts import as_markdown
    from orchestrator.storage.conversations import load_transcript

    transcript = run_async(load_transcript(reference))
    if as_json:
        print_json(transcript.model_dump(mode="json"))
    else:
        print_markdown(as_markdown(transcript.messages))


@group.command()
def delete(reference: Reference) -> None:
    """Delete a conversation, and forget what was said in it. Your profile and reports stay."""
    from orchestrator.storage.conversations import delete_conversation

    print(f"Deleted the conversation {run_async(delete_conversation(reference)).id}.")
