"""A server as a process of its own: its log, its traces, its signals and its memory."""

import asyncio
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from advisor_core.db import database
from advisor_core.serving.access.gate import Access
from advisor_core.serving.agents import Agent
from advisor_core.serving.server import Extension, serving
from advisor_core.serving.settings import ServerSettings
from advisor_core.serving.telemetry.logs import log_as_json

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
TRIM_SECONDS = 2


async def serve_until_stopped(
    agent: Agent, access: Access, host: str, port: int, extensions: Sequence[Extension] = ()
) -> None:
    """Print the address and serve. SIGTERM or Ctrl-C drains the server, and a second Ctrl-C ends it at once."""
    log_as_json(agent.name)
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in STOP_SIGNALS:
        signal.signal(number, on_signal)
    await database.engine(migrate_apart=True)
    with _tracing(agent.name):
        async with serving(agent, access, host, port, extensions, ServerSettings.current().drain_seconds) as url:
            gc.freeze()  # what was imported never becomes garbage, and searching it pauses every request
            print(f"{agent.name} is listening at {url}", flush=True)
            trimming = asyncio.create_task(_give_back_memory())
            await stop.wait()
            trimming.cancel()


async def _give_back_memory() -> None:
    """glibc keeps what parsing a large reply took, unless it is asked."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    while trim:
        await asyncio.sleep(TRIM_SECONDS)
        trim(0)


def _tracing(service: str) -> AbstractContextManager[None]:
    if not (os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")):
        return nullcontext()
    from advisor_core.serving.telemetry.trace_export import exporting_traces

    return exporting_traces(service)
