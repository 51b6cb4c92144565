"""Writing to the terminal. Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from advisor_core.answers import Answer

READING_WIDTH = 110


def print_markdown(text: str) -> None:
    """Formatted at a terminal, and as plain Markdown in a pipe or a file."""
    if not sys.stdout.isatty():
        print(text)
        return
    from rich.console import Console

    from orchestrator.cli.rich_markdown import WholeMarkdown

    console = Console()
    console.print(WholeMarkdown(text), width=min(console.width, READING_WIDTH))


def print_json(data: Any) -> None:
    """One JSON document."""
    print(json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False))


def print_answer(answer: "Answer", as_json: bool) -> None:
    """An answer, for a program or for a reader."""
    if as_json:
        print_json(answer.model_dump(mode="json"))
    else:
        print_markdown(answer.text())


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on standard error, and the call that moves it on. A pipe gets only its last state."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(title, total=total)
        yield lambda: progress.advance(task)


def print_aside(text: str) -> None:
    """A line that is not part of the result."""
    print(text, file=sys.stderr)
