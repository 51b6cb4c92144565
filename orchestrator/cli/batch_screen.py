"""What `advisor advise` shows for several tickers: a progress bar, then a ranked table."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator
from statistics import mode

from advisor_core.display import as_text, markdown_table, show_value
from advisor_core.units import FRACTION
from orchestrator.advice.rendering.markdown import DISCLAIMER
from orchestrator.cli.terminal import print_aside, print_markdown, progress_bar
from orchestrator.conversation.requests import Advise
from orchestrator.language import translate
from orchestrator.runtime import Runtime
from orchestrator.tracking.batch import Result, advise_on_all

_COLUMNS = ("Ticker", "Rating", "Price", "12-month target", "Expected total return", "Required return", "Confidence")


async def advise_on_many(requests: list[Advise], as_json: bool, jobs: int, fresh: bool) -> bool:
    """Run them and print the ranking. Returns whether every ticker got a report."""
    async with Runtime() as runtime:
        with progress_bar("Advising", len(requests)) as advance:
            try:
                results = await advise_on_all(runtime, requests, jobs, fresh, lambda result: advance())
            except asyncio.CancelledError:
                print_aside("Stopped. The finished reports are saved, and the same command does the rest.")
                raise
    if as_json:
        await _print_document(results)
    elif ranking := _ranking(results, requests[0].lang):
        print_markdown(ranking)
    for line in _asides(results):
        print_aside(line)
    return all(result.has_report for result in results)


def _asides(results: list[Result]) -> Iterator[str]:
    yield from dict.fromkeys(notice for result in results for notice in result.notices)
    yield from (f"{result.ticker}: {result.reason}" for result in results if not result.has_report)
    partial = [result for result in results if result.call and result.reason]
    for reason in dict.fromkeys(result.reason for result in partial):
        yield f"Rated on part of the data: {', '.join(r.ticker for r in partial if r.reason == reason)}. {reason}"
    yield from (f"{r.ticker} has no rating. {r.reason}" for r in results if r.not_saved and not r.call)
    yield from (f"{result.ticker}: {result.not_saved.text}" for result in results if result.not_saved)
    if resumed := sum(result.resumed for result in results):
        yield f"Resumed an unfinished run, which had done {resumed} of these. --fresh starts again."
    if any(result.retry for result in results):
        yield "Run the same command again to retry only those that a source or an analyst failed."
    if any(result.version is not None for result in results):
        which = "other reports" if any(result.not_saved for result in results) else "reports"
        yield f"The {which} are saved. Read one with: advisor reports show TICKER"


def _ranking(results: list[Result], lang: str) -> str:
    reported = [result for result in results if result.has_report]
    unrated = [f"- {as_text(r.ticker)}: {as_text(translate(r.reason, lang))}" for r in reported if not r.call]
    table = _table(reported, lang)
    disclaimer = table and f"*{translate(DISCLAIMER, lang)}*"
    return "\n\n".join(filter(None, (*_cautions(reported), table, "\n".join(unrated), disclaimer)))


def _cautions(reported: list[Result]) -> Iterator[str]:
    """Each once, after the tickers that it is about, unless it is about all."""
    about = defaultdict[str, list[str]](list)
    for result in reported:
        for caution in dict.fromkeys(result.cautions):
            about[caution].append(result.ticker)
    for caution, tickers in about.items():
        yield f"> {caution}" if len(tickers) == len(reported) else f"> {as_text(', '.join(tickers))}: {caution}"


def _table(reported: list[Result], lang: str) -> str:
    """The usual date stands once, so that the table fits 80 columns. A price of another day carries its own."""
    if not (rated := [(result.call, result.flag) for result in reported if result.call]):
        return ""
    usual, rows = mode(call.day for call, _ in rated), []
    for call, flag in rated:
        price, target = (show_value(value, call.currency, lang) for value in (call.price, call.target.base))
        price += f", {call.day}" * (call.day != usual)
        returns = [show_value(value, FRACTION, lang) for value in (call.expected_return, call.required_return)]
        name, confidence = as_text(f"{call.ticker} {call.name}"), translate(call.confidence.capitalize(), lang)
        rating = f"**{call.rating}**" + (f" ({translate(flag, lang)})" if flag else "")
        rows.append([name, rating, price, target, *returns, confidence])
    table = markdown_table([translate(column, lang) for column in _COLUMNS], rows)
    return f"{table}\n\n{translate('As of', lang)}: {usual}"


async def _print_document(results: list[Result]) -> None:
    """The reports are read back and written one at a time, so that memory does not grow with their number."""
    failed = [{"ticker": result.ticker, "error": result.reason} for result in results if not result.has_report]
    not_saved = [{"ticker": result.ticker, **result.not_saved.model_dump()} for result in results if result.not_saved]
    print(f'{{"format": 1, "failed": {json.dumps(failed)}, "not_saved": {json.dumps(not_saved)}, "reports": [')
    for number, result in enumerate(result for result in results if result.has_report):
        print("," * bool(number) + await result.document())
    print("]}")
