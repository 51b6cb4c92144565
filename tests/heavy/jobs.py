"""Heavy work that a test can watch. A worker imports it from here."""

import asyncio
import os
import re
import signal
import sys
from contextvars import ContextVar
from datetime import date
from pathlib import Path

from advisor_core.answers import Answer
from advisor_core.console import run_async, run_command
from advisor_core.facts import Fact
from advisor_core.owners import current_owner
from advisor_core.skills import skill
from orchestrator.heavy import heavy, in_server
from orchestrator.specialists.worksheet import MissingInput

NOTE = ContextVar("note", default="")


@heavy
async def spin(folder: Path):
    """Leave a file named for this process, then hold the GIL for ever."""
    (folder / str(os.getpid())).touch()
    re.match(r"(a+)+b", "a" * 100)


@in_server
async def ask_server():
    return os.getpid(), NOTE.get()


@heavy
async def whereabouts(_=b""):
    return os.getpid(), current_owner(), await asyncio.gather(ask_server(), ask_server())


@heavy
async def fail(how):
    if how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    raise MissingInput("plan", "age", "How old?") if how == "asking" else KeyError(how)


if __name__ == "__main__":
    run_command(lambda: run_async(spin(Path(sys.argv[1]))))


@skill()
async def many_figures() -> Answer:
    fact = Fact(value=1, unit="count", as_of=date.today(), source="Counting")
    return Answer(title="Many", facts={f"figure_{n}": fact for n in range(4001)})
