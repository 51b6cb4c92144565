"""`advisor reports`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli.common_flags import Json

app = typer.Typer()
group = typer.Typer(help="List, read, compare, verify and delete saved reports.", no_args_is_help=True)
app.add_typer(group, name="reports")

Ticker = Annotated[str | None, typer.Argument(metavar="[TICKER]", help="Left out, that of the newest report.")]
Tickers = Annotated[str | None, typer.Argument(metavar="[TICKER]", help="Left out, all of them.")]


class Format(StrEnum):
    md = "md"
    json = "json"
    html = "html"


_ENDINGS = {f".{form}": form for form in Format} | {".htm": Format.html, ".txt": Format.md, "": Format.md}


@group.command("list")
def list_(ticker: Tickers = None, as_json: Json = False) -> None:
    """List the saved versions, newest first."""
    from orchestrator.cli import saved_reports

    run_async(saved_reports.print_list(ticker, as_json))


@group.command()
def show(
    ticker: Ticker = None,
    version: Annotated[int | None, typer.Option(help="Left out, the newest.")] = None,
    form: Annotated[Format | None, typer.Option("--format", help="Left out, by the ending of --output.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write to this file.")] = None,
    as_json: Json = False,
) -> None:
    """Print a report, or export it as Markdown, JSON or one HTML file with charts."""
    chosen = Format.json if as_json else form or _ENDINGS.get(output.suffix.lower() if output else "")
    if chosen is None:
        raise typer.BadParameter("end its name in .md, .json or .html, or add --format.", param_hint="--output")

    from orchestrator.cli import saved_reports

    run_async(saved_reports.export(ticker, version, chosen.value, output))


@group.command()
def diff(
    ticker: Ticker = None,
    old: Annotated[int | None, typer.Option("--from", help="A version. Left out, the one before --to.")] = None,
    new: Annotated[int | None, typer.Option("--to", help="A version. Left out, the newest.")] = None,
    as_json: Json = False,
) -> None:
    """Say what changed between two versions, and what moved the rating."""
    from orchestrator.cli import saved_reports

    run_async(saved_reports.print_diff(ticker, old, new, as_json))


@group.command()
def verify(
    ticker: Tickers = None,
    version: Annotated[int | None, typer.Option(help="Left out, every version.")] = None,
    file: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="An exported JSON report.")] = None,
) -> None:
    """Recompute saved reports from their stored facts, offline. Fails if anything was altered."""
    from orchestrator.cli import saved_reports

    if not (saved_reports.verify_file(file) if file else run_async(saved_reports.verify(ticker, version))):
        raise typer.Exit(1)


@group.command()
def delete(
    ticker: Annotated[str, typer.Argument(metavar="TICKER")],
    version: Annotated[int | None, typer.Option(help="Left out, every version.")] = None,
) -> None:
    """Delete a saved report. A conversation that showed it keeps its copy."""
    from orchestrator.storage.reports import delete_report

    count = run_async(delete_report(ticker, version))
    which = f"version {version}" if version is not None else f"all {count} versions" if count > 1 else "the one version"
    print(f"Deleted {which} of the report on {ticker.upper()}.")
