"""`advisor chat`."""

from typing import Annotated

import typer

from orchestrator.cli.common_flags import use_demo

app = typer.Typer()


@app.command()
def chat(
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with a conversation: its ID, the start of it, or `last`.")
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="en, es, ko, ja or zh. Left out, it is the language you write in."),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the fictional companies, offline.")] = False,
) -> None:
    """Talk with the advisor. When its input is piped, it reads a turn a line."""
    from advisor_core.languages import LANGUAGES

    if lang is not None and (lang := lang.lower()) not in LANGUAGES:
        raise typer.BadParameter(f"choose one of {', '.join(LANGUAGES)}.", param_hint="--lang")
    use_demo(demo)
    from orchestrator.cli.chat_loop import converse
    from orchestrator.cli.contact_prompt import ask_for_contact_once

    ask_for_contact_once()
    converse(resume, lang)
