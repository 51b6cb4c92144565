"""What `advisor advise` shows: each analyst's progress, the rating as soon as it is known, then the report."""

from collections.abc import Mapping
from typing import Any, Self

import typer
from pydantic import ValidationError
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from advisor_core.display import show
from orchestrator.advice.report import Report
from orchestrator.cli.terminal import print_json, print_markdown
from orchestrator.conversation.requests import Advise
from orchestrator.conversation.updates import Notice, Progress, Rated, Reported, Update
from orchestrator.language import tr, translate
from orchestrator.runtime import Runtime

_COLOURS = {"BUY": "green", "HOLD": "yellow", "SELL": "red"}


def requests_for(tickers: list[str], options: Mapping[str, Any]) -> list[Advise]:
    """One request a ticker. A wrong option is wrong usage."""
    try:
        return [Advise(ticker=ticker, **options) for ticker in tickers]
    except ValidationError as error:
        raise typer.BadParameter(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def headline(report: Report) -> Text:
    """The call and the date of its price on one line, and under it whatever was wrong with the data."""
    line, lang = Text(f"{report.ticker}: "), report.lang
    price = f"{show(report.facts['price'], lang)} ({report.as_of})"
    if report.rating is None:
        line.append(translate("No rating", lang), "bold").append(f", {translate('Price', lang).lower()} {price}")
    else:
        figures = {"price": price, "target_price": show(report.facts["target_price"], lang)}
        line.append(report.rating, f"bold {_COLOURS[report.rating]}")
        line.append(", " + tr("price {price}, 12-month target {target_price}", lang, **figures))
    return Text("\n").join([line, *(Text(f"! {caution.text}", "yellow") for caution in report.cautions)])


class Screen:
    """Progress on standard error. In a pipe it waits for the rating, so that a failure stays one line."""

    def __init__(self, lang: str) -> None:
        self.lang, self.console = lang, Console(stderr=True, highlight=False, soft_wrap=True)
        self.analysts: dict[str, Progress] = {}
        self.live = Live(console=self.console, transient=True, redirect_stdout=False)
        self.reported: Reported | None = None

    def __enter__(self) -> Self:
        if self.console.is_terminal:
            self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.live.stop()

    def update(self, update: Update) -> None:
        """Show what has just happened."""
        match update:
            case Progress():
                self.analysts[update.analyst] = update
                self.live.update(self._analysts())
            case Rated():
                self.live.update(Spinner("dots", translate("Writing the report", self.lang)))
                self.console.print(self._analysts(), soft_wrap=False)
                self.console.print(headline(update.report))
            case Notice():
                self.console.print(Text(update.text, "yellow"))
            case Reported():
                self.reported = update

    def _analysts(self) -> Table:
        grid = Table.grid(padding=(0, 1))
        marks: dict[str, Spinner | Text] = {
            "working": Spinner("dots"),
            "done": Text("✓", "green"),
            "failed": Text("✗", "red"),
        }
        for analyst, progress in sorted(self.analysts.items()):
            name = translate(analyst.replace("_", " ").capitalize(), self.lang)
            mark = marks.get(progress.status, Text("!", "yellow"))
            grid.add_row(mark, name, Text(translate(progress.status, self.lang), "dim"))
        return grid


async def advise_on_one(request: Advise, as_json: bool) -> None:
    """Run the request and print its report."""
    async with Runtime() as runtime:
        with Screen(request.lang) as screen:
            report = await runtime.advise(request, screen.update)
    if as_json:
        print_json(report.model_dump(mode="json"))
    elif screen.reported:
        print_markdown(screen.reported.markdown)
        if screen.console.is_terminal:  # the call has scrolled out of sight
            screen.console.print("\n", headline(report), sep="")
    if screen.reported and screen.reported.not_saved:
        screen.console.print(Text(screen.reported.not_saved.text, "yellow"))
        return
    saved = tr("Saved. Read it again with: advisor reports show {ticker}", request.lang, ticker=report.ticker)
    screen.console.print(Text(saved, "dim"))
