"""Our own cost, with servers running, data cached and no model: the time of a report, and each analyst's memory.

python -m benchmarks.overhead
"""

import os
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack

import psutil

from advisor_core.analysts import ANALYSTS
from advisor_core.console import run_async, run_command
from benchmarks.measuring import PROFILE, PROFILE_IN_WORDS, Figure, compile_bytecode, conclude, new_home
from orchestrator.conversation.requests import Say
from orchestrator.conversation.updates import Reported
from orchestrator.runtime import Runtime, new_session_id
from tests.support.recordings import Replay, replaying
from tests.support.servers import Server, running
from tests.support.wire import Wire, calls, state

TICKERS = ("AAPL", "NVDA", "JPM", "BP.L", "7203.T")
"""The first three have years of SEC filings, which make the largest reports."""
ROUNDS = 8


async def median_milliseconds(
    name: str, report: Callable[[str], Awaitable[None]], replay: Replay, tickers: Sequence[str], rounds: int
) -> float:
    """Time reports one after another, once an untimed round has cached the data."""
    for ticker in tickers:
        await report(ticker)
    replay.reset()
    times: dict[str, list[float]] = {ticker: [] for ticker in tickers}
    for ticker in [*tickers] * rounds:
        started = time.perf_counter()
        await report(ticker)
        times[ticker].append(1000 * (time.perf_counter() - started))
    if asked := replay.requests():
        raise RuntimeError(f"The data was not all cached: {asked}")
    medians = {ticker: statistics.median(each) for ticker, each in times.items()}
    shown = ", ".join(f"{ticker} {median:.0f}" for ticker, median in medians.items())
    print(f"{name}, median ms: {shown}; slowest of all {max(map(max, times.values())):.0f}")
    return max(medians.values())


async def in_chat(replay: Replay, tickers: Sequence[str], rounds: int) -> Figure:
    """A whole turn, in a new stored conversation: the question is read, and the report made and saved."""

    async def report(ticker: str) -> None:
        question = Say(text=f"Give me investment advice for {ticker} stock")
        updates = [update async for update in runtime.run(question, new_session_id())]
        if not any(isinstance(update, Reported) and update.report.rating for update in updates):
            raise RuntimeError(updates[-1].text)

    async with Runtime() as runtime:
        async for _ in runtime.run(Say(text=PROFILE_IN_WORDS), new_session_id()):
            pass
        slowest = await median_milliseconds("chat turn", report, replay, tickers, rounds)
    return Figure("own overhead: a report in chat, slowest ticker", slowest, "ms", "under", 150)


async def over_a2a(url: str, replay: Replay, tickers: Sequence[str], rounds: int) -> Figure:
    """What another program waits for, when it asks `advisor serve`."""

    async def report(ticker: str) -> None:
        call = {"method": "SendMessage", "params": {"message": calls("advise", {"ticker": ticker, **PROFILE})}}
        reply = await http.post("/", json={"jsonrpc": "2.0", "id": 1} | call)
        if state(reply.json()["result"]["task"]) != "completed":
            raise RuntimeError(reply.text)

    async with Wire(url).http() as http:
        slowest = await median_milliseconds("advisor serve", report, replay, tickers, rounds)
    return Figure("a report from `advisor serve` over A2A, slowest ticker", slowest, "ms", "under", 500)


def memory(analysts: dict[str, Server], when: str) -> list[Figure]:
    return [
        Figure(f"idle {name}, {when}", psutil.Process(server.process.pid).memory_info().rss / 1e6, "MB", "under", 200)
        for name, server in analysts.items()
    ]


def measure(tickers: Sequence[str] = TICKERS, rounds: int = ROUNDS) -> list[Figure]:
    with replaying() as replay, new_home(**replay.environment), ExitStack() as stack:
        analysts = {name: stack.enter_context(running(name.replace("_", "-"), "--port", 0)) for name in ANALYSTS}
        os.environ |= {f"{name.upper()}_URL": server.url for name, server in analysts.items()}
        url = stack.enter_context(running("advisor", "serve", "--port", 0)).url
        at_start = memory(analysts, "just started")
        times = [run_async(in_chat(replay, tickers, rounds)), run_async(over_a2a(url, replay, tickers, rounds))]
        return [*times, *at_start, *memory(analysts, "after fetching and serving")]


if __name__ == "__main__":
    compile_bytecode()
    run_command(lambda: conclude(measure()))  # as every console script starts
