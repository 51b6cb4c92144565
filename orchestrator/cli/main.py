"""The entry point: gathers the commands, and turns errors into one line and an exit status."""

import importlib
import pkgutil
from typing import Annotated

import typer

from advisor_core.console import run_command
from orchestrator.cli import commands


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"advisor {version('a2a-financial-advisor')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """A financial advisor where code computes and the model explains."""


def build() -> typer.Typer:
    """The `advisor` application, with every module of `commands`."""
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    """Run the `advisor` command."""
    run_command(build())
