"""`advisor advise`."""

import math
from datetime import date
from typing import Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli import advice_flags as flags
from orchestrator.cli.common_flags import Json, use_demo

app = typer.Typer()

DEMO_TICKER = "NIMB.DEMO"


def _assumptions(settings: list[str]) -> dict[str, float]:
    chosen = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        try:
            value = float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise typer.BadParameter(f"Write {setting!r} as NAME=VALUE, as in growth=5%.", param_hint="--set")
        chosen[name.strip().lower().replace("-", "_")] = value
    return chosen


@app.command(short_help="Rate stocks BUY, HOLD or SELL, with a 12-month target.")
def advise(
    tickers: flags.Tickers = None,
    goal: flags.GoalFlag = None,
    risk: flags.RiskFlag = None,
    horizon: flags.HorizonFlag = None,
    as_json: Json = False,
    demo: flags.Demo = False,
    as_of: Annotated[
        date | None, typer.Option(parser=flags.past_date, metavar="DATE", help="Use only what was known then.")
    ] = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="en, es, ko, ja or zh.")] = "en",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change an assumption, as in growth=5%.")
    ] = None,
    file: flags.TickerFile = None,
    jobs: Annotated[int, typer.Option(min=1, max=32, help="How many tickers to work on at once.")] = 4,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again, in place of resuming a cut-off run.")] = False,
) -> None:
    """Rate a stock BUY, HOLD or SELL, with a 12-month target, and save the report. Several give a ranked table."""
    wanted = flags.tickers_from(tickers, file) or [DEMO_TICKER] * demo
    if not wanted:
        raise typer.BadParameter("give a ticker, as in `advisor advise AAPL`, or try --demo.")
    use_demo(demo)
    options: dict[str, object] = {"as_of": as_of, "lang": lang, "overrides": _assumptions(settings or [])}
    options["profile"] = flags.profile_from(goal, risk, horizon, assume=demo)

    from orchestrator.cli.advice_screen import advise_on_one, requests_for
    from orchestrator.cli.contact_prompt import ask_for_contact_once

    requests = requests_for(wanted, options)
    if not as_json:  # a program is reading, and may be running in somebody's terminal
        ask_for_contact_once(wanted)
    if len(requests) == 1 and not file:
        run_async(advise_on_one(requests[0], as_json))
        return
    from orchestrator.cli.advice_screen import advise_on_many

    if not run_async(advise_on_many(requests, as_json, jobs, fresh)):
        raise typer.Exit(1)
