"""Markdown at a terminal. Rich is slow to import, so `terminal` loads this only when it has one."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table


class _FoldedTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for part in super().__rich_console__(console, options):
            for column in part.columns if isinstance(part, Table) else ():
                column.overflow = "fold"
            yield part


class WholeMarkdown(Markdown):
    """A cell that is too wide for its column goes on in the next line, where Rich would cut off its last digits."""

    elements = Markdown.elements | {"table_open": _FoldedTable}
