"""Showing a turn as it runs: formatted at a terminal, and as plain Markdown in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from orchestrator.cli.rich_markdown import WholeMarkdown
from orchestrator.cli.terminal import READING_WIDTH, print_aside
from orchestrator.conversation.updates import Progress, Sentence, Update
from orchestrator.language import translate


@contextmanager
def showing(lang: str = "en") -> Iterator[Callable[[Update], None]]:
    """A function that shows each update of one turn."""
    if not sys.stdout.isatty():
        yield partial(_print_plainly, lang=lang)
        return
    console = Console()
    console.width = min(console.width, READING_WIDTH)
    with Live(Spinner("dots"), console=console, transient=True) as live:
        screen = _Screen(live, lang)
        try:
            yield screen.show
        finally:
            screen.settle()


def _print_plainly(update: Update, lang: str) -> None:
    match update:
        case Progress():
            print_aside(translate(update.text(), lang))
        case Sentence():
            print(update.text, end="", flush=True)


class _Screen:
    """Finished paragraphs scroll by. Below them are the one being written, and each analyst's progress."""

    def __init__(self, live: Live, lang: str) -> None:
        self._live, self._lang = live, lang
        self._paragraph = ""
        self._analysts: dict[str, Progress] = {}

    def show(self, update: Update) -> None:
        if isinstance(update, Progress):
            self._analysts[update.analyst] = update
        elif isinstance(update, Sentence):
            self._paragraph += update.text
            if self._paragraph.endswith("\n\n"):
                self.settle()
        progress = Text("   ".join(translate(each.text(), self._lang) for each in self._analysts.values()), style="dim")
        self._live.update(Group(WholeMarkdown(self._paragraph), Spinner("dots", progress)))

    def settle(self) -> None:
        paragraph, self._paragraph = self._paragraph, ""
        self._live.update("")
        if paragraph.strip():
            self._live.console.print(WholeMarkdown(paragraph), "")
