"""`advisor advise --file` on 120 tickers against 12, each from a cold process with nothing cached and no model.

python -m benchmarks.many_tickers
"""

import json
from collections.abc import Sequence

from benchmarks.measuring import PROFILE, REQUEST_SECONDS, Figure, Run, compile_bytecode, conclude, new_home, run
from tests.support.recordings import SYMBOLS, Replay, recording, replaying

MANY = 120
TIMES_FEWER = 10


def recorded_tickers(count: int) -> list[str]:
    """Stocks and ETFs with a history of prices."""
    records = map(recording, SYMBOLS)
    return [each["symbol"] for each in records if each["type"] in ("EQUITY", "ETF") and each["bars"][1:]][:count]


def advise(tickers: Sequence[str], replay: Replay) -> Run:
    replay.reset()
    with new_home(ADVISOR_YAHOO_RATE="1000", **replay.environment) as home:  # or it would time our own pacing
        (file := home / "tickers.txt").write_text("\n".join(tickers))
        done = run("advisor", "advise", "--file", file, "--json", *(f"--{k}={v}" for k, v in PROFILE.items()))
    if {report["ticker"] for report in json.loads(done.printed)["reports"]} != set(tickers):
        raise RuntimeError("Not every ticker got its report.")
    print(
        f"{len(tickers)} tickers: {done.seconds:.1f} s, {done.cpu_seconds:.1f} s of CPU, {done.megabytes:.0f} MB, "
        f"{len(replay.requests())} requests"
    )
    return done._replace(printed=b"")


def measure(count: int = MANY) -> list[Figure]:
    tickers = recorded_tickers(count)
    with replaying("--delay", REQUEST_SECONDS) as replay:
        few, many = advise(tickers[::TIMES_FEWER], replay), advise(tickers, replay)
    return [
        Figure("ten times the tickers: time", many.seconds / few.seconds, "times", "at most", 11),
        Figure("ten times the tickers: peak memory", many.megabytes / few.megabytes, "times", "at most", 1.3),
    ]


if __name__ == "__main__":
    compile_bytecode()
    conclude(measure())
