"""An analyst under load, beside a2a-sdk's echo server on the same task store, and its memory over many requests.

python -m benchmarks.load [--postgres] [--key] [--skill NAME] [--requests N] [--soak N]
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack

import httpx
import psutil

from advisor_core.console import run_async
from advisor_core.serving.access.keys import create_key
from tests.support.postgres import running_postgres
from tests.support.recordings import MARKET, ROOT, replaying
from tests.support.servers import running
from tests.support.wire import Wire, calls, state

CLIENTS = 50
WARM_UP = 200
SOAK_STEPS = 10
LEAST_RATIO = 0.5
MOST_GROWTH_MB = 10
"""From the first tenth of the soak to its end. A leak of 600 bytes a request would exceed it."""


async def load(wire, message, requests):
    """Each request's seconds, and the number that did not complete."""
    remaining, seconds, errors = iter(range(requests)), [], 0

    async def client():
        nonlocal errors
        async with wire.http() as http:
            for _ in remaining:
                began, call = time.perf_counter(), {"jsonrpc": "2.0", "id": 1, "method": "SendMessage"}
                try:
                    reply = await http.post("/", json=call | {"params": {"message": message()}})
                    errors += state(reply.json()["result"]["task"]) != "completed"
                except (httpx.HTTPError, ValueError, KeyError):
                    errors += 1
                seconds.append(time.perf_counter() - began)

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return seconds, errors


def measure(name, server, key, message, requests):
    wire, process = Wire(server.url, key), psutil.Process(server.process.pid)
    asyncio.run(load(wire, message, WARM_UP))
    began, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    seconds, errors = asyncio.run(load(wire, message, requests))
    rate, cpu = requests / (time.perf_counter() - began), sum(process.cpu_times()[:2]) - cpu
    percentiles = statistics.quantiles(seconds, n=100)
    print(
        f"{name}: {rate:.0f} requests/s, {errors} errors, median {percentiles[49]:.2f} s, "
        f"99th percentile {percentiles[98]:.2f} s, {1000 * cpu / requests:.1f} ms of CPU each"
    )
    return rate, errors


def megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def soak(server, key, message, requests):
    sizes, errors = [], 0
    for _ in range(SOAK_STEPS):
        errors += asyncio.run(load(Wire(server.url, key), message, requests // SOAK_STEPS))[1]
        sizes.append(megabytes(server))
    print(f"memory over {requests} requests, with {errors} errors: {' '.join(f'{size:.0f}' for size in sizes)} MB")
    return errors == 0 and sizes[-1] - sizes[0] < MOST_GROWTH_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL of its own, and not SQLite")
    parser.add_argument("--key", action="store_true", help="authenticate and count each of the analyst's requests")
    parser.add_argument("--skill", default="get_financial_metrics")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--soak", type=int, default=20_000, help="requests for the memory check; 0 leaves it out")
    options = parser.parse_args()
    ticker = "AAPL" if MARKET.is_dir() else "NIMB.DEMO"

    def message():
        return calls(options.skill, {"ticker": ticker})

    with ExitStack() as stack:
        os.environ |= {"ADVISOR_HOME": stack.enter_context(tempfile.TemporaryDirectory()), "ADVISOR_MODEL": "none"}
        os.environ |= stack.enter_context(replaying()).environment if MARKET.is_dir() else {"ADVISOR_DEMO": "1"}
        url = stack.enter_context(running_postgres()).new_database() if options.postgres else ""
        os.environ["ADVISOR_DATABASE_URL"] = url
        key = run_async(create_key("load", per_minute=10**9))[1] if options.key else None
        print(f"{options.skill} on {ticker}, {CLIENTS} clients, {'PostgreSQL' if url else 'SQLite'}")
        with running("python", "-m", "benchmarks.echo_server", PYTHONPATH=ROOT) as echo:
            echo_rate, _ = measure("echo", echo, None, message, options.requests)
        analyst = stack.enter_context(running("data-analyst", "--port", 0))
        analyst.addresses(1)
        print(f"idle analyst: {megabytes(analyst):.0f} MB")
        rate, errors = measure("analyst", analyst, key, message, options.requests)
        print(f"ratio: {rate / echo_rate:.2f} (at least {LEAST_RATIO} is wanted)")
        is_flat = not options.soak or soak(analyst, key, message, options.soak)
    sys.exit(0 if is_flat and not errors and rate >= LEAST_RATIO * echo_rate else 1)


if __name__ == "__main__":
    main()
