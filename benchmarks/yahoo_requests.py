"""How many requests a report makes of Yahoo with nothing cached, and how many follow its first 429.

python -m benchmarks.yahoo_requests
"""

from contextlib import suppress

from benchmarks.measuring import PROFILE, REQUEST_SECONDS, Figure, conclude, new_home, run
from tests.support.recordings import Replay, replaying

TICKERS = ("NVDA", "BP.L", "7203.T", "UBSG.SW", "ALV.DE", "QQQ")
"""An SEC filer, statements in another currency than the price, peers from abroad or from the sector, and a fund."""
_SEC_PATHS = ("/api/", "/files/", "/submissions/")


def requests_for(tickers: tuple[str, ...], replay: Replay) -> int:
    """Of one new process, with its crumb."""
    with new_home(**replay.environment):
        run("advisor", "advise", *tickers, "--json", *(f"--{name}={value}" for name, value in PROFILE.items()))
    return counted(replay)


def counted(replay: Replay) -> int:
    return sum(not line.partition(" ")[2].startswith(_SEC_PATHS) for line in replay.requests())


def measure() -> list[Figure]:
    figures = []
    with replaying("--delay", REQUEST_SECONDS) as replay:
        for ticker in TICKERS:
            replay.reset()
            figures.append(Figure(f"a report on {ticker}", requests_for((ticker,), replay), "requests", "at most", 12))
        replay.reset()
        replay.fail(429)
        with suppress(RuntimeError):  # the batch fails, as it should
            requests_for(TICKERS, replay)
        figures.append(Figure("a batch of six, after the first 429", counted(replay) - 1, "requests", "at most", 10))
    return figures


if __name__ == "__main__":
    conclude(measure())
