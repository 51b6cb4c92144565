"""The options that `advise`, `watch` and `backtest` share."""

import re
import sys
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer


class Goal(StrEnum):
    growth = "growth"
    income = "income"
    trading = "trading"


class Risk(StrEnum):
    conservative = "conservative"
    neutral = "neutral"
    aggressive = "aggressive"


class Horizon(StrEnum):
    short = "short"
    medium = "medium"
    long = "long"


C = TypeVar("C", bound=StrEnum)

Tickers = Annotated[list[str] | None, typer.Argument(metavar="TICKER", help="Such as AAPL or BP.L.")]
TickerFile = Annotated[
    Path | None, typer.Option("--file", "-f", help="Tickers: one a line, or a CSV or xlsx with a Ticker column.")
]
GoalFlag = Annotated[Goal | None, typer.Option(case_sensitive=False, help="What you invest for.")]
RiskFlag = Annotated[Risk | None, typer.Option(case_sensitive=False, help="Your risk tolerance.")]
HorizonFlag = Annotated[Horizon | None, typer.Option(case_sensitive=False, help="How long you will hold.")]
Demo = Annotated[bool, typer.Option("--demo", help="Run offline, on fictional companies.")]
Index = Annotated[str | None, typer.Option(metavar="TICKER", help="To compare with. Left out, the S&P 500.")]


def past_date(text: str) -> date:
    """An option's date, which must not be in the future."""
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as 2024-03-01.") from None
    if day > date.today():
        raise typer.BadParameter(f"{day} is in the future. Give a past date, or leave the option out.")
    return day


def tickers_from(arguments: list[str] | None, file: Path | None) -> list[str]:
    """Each ticker once. An argument that names a list file is read as one."""
    tickers: list[str] = []
    for given in arguments or []:
        if given.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")):
            tickers += _listed_in(Path(given))
        else:  # "AAPL,MSFT" is two tickers, and "Tesla, Inc." one name
            tickers += filter(None, re.split(r",(?! )", given))
    tickers += _listed_in(file) if file else []
    return list({_spelling(ticker): ticker for ticker in tickers}.values())


def _spelling(ticker: str) -> str:
    from advisor_core.errors import BadInput
    from advisor_core.market.tickers import normalize

    try:
        return normalize(ticker).upper()
    except BadInput:  # it is refused in its turn, so that it stops no other
        return ticker


def _listed_in(file: Path) -> list[str]:
    from orchestrator.tracking.ticker_file import read_tickers

    return read_tickers(file)


def profile_from(goal: Goal | None, risk: Risk | None, horizon: Horizon | None, assume: bool) -> dict[str, str]:
    """The three answers: given, else assumed where that is allowed, else asked for at a terminal."""
    if assume:
        goal, risk, horizon = goal or Goal.growth, risk or Risk.neutral, horizon or Horizon.long
    given = (("--goal", goal, Goal), ("--risk", risk, Risk), ("--horizon", horizon, Horizon))
    missing = [f"{flag} {'|'.join(choices)}" for flag, value, choices in given if value is None]
    if missing and not sys.stdin.isatty():
        raise typer.BadParameter(f"a rating needs your goal, risk tolerance and horizon. Add {' '.join(missing)}.")
    return {
        "goal": (goal or _ask("What is your goal?", Goal)).value,
        "risk": (risk or _ask("How much risk can you bear?", Risk)).value,
        "horizon": (horizon or _ask("How long will you hold it?", Horizon)).value,
    }


def _ask(question: str, choices: type[C]) -> C:
    while True:
        print(f"{question} ({', '.join(choices)}): ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise typer.Abort
        if len(found := [choice for choice in choices if choice.startswith(answer.strip().lower())]) == 1:
            return found[0]
        print(f"Please answer with one of: {', '.join(choices)}.", file=sys.stderr)
