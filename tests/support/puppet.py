"""An analyst whose work a test controls through files, so that it can run in any process.

`python -m tests.support.puppet` serves it.
"""

import asyncio
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from advisor_core.answers import Answer
from advisor_core.console import run_async
from advisor_core.facts import Fact
from advisor_core.serving import deadlines
from advisor_core.skills import Expert, skill
from tests.support.servers import PATIENCE


@dataclass
class Gate:
    """Work waits at a gate until the test opens it, and leaves a line for each thing that happened to it."""

    folder: Path

    @property
    def arguments(self):
        return {"folder": str(self.folder)}

    @property
    def history(self):
        return (self.folder / "history").read_text().split() if (self.folder / "history").exists() else []

    def note(self, event):
        with (self.folder / "history").open("a") as history:
            history.write(f"{event}\n")

    def open(self):
        (self.folder / "open").touch()

    async def saw(self, event):
        async with asyncio.timeout(PATIENCE):
            while event not in self.history:
                await asyncio.sleep(0.02)


@skill(examples=["Wait for me."])
async def wait(folder: str) -> Answer:
    """Wait at a gate."""
    gate = Gate(Path(folder))
    gate.note("began")
    try:
        while not (gate.folder / "open").exists():
            await asyncio.sleep(0.02)
    except asyncio.CancelledError:
        gate.note("stopped")
        raise
    return Answer(title="Through the gate")


@skill(examples=["Analyze NIMB.DEMO."])
async def analyze(ticker: str, count: int = 1, delay: float = 0) -> Answer:
    """Numbered facts, after a delay."""
    await asyncio.sleep(delay)
    facts = {f"fact_{n}": Fact(value=n, unit="count", as_of=date(2026, 1, 2), source="a test") for n in range(count)}
    return Answer(title=f"About {ticker}", ticker=ticker, facts=facts, details={"left": str(deadlines.seconds_left())})


@skill(examples=["Crash."])
async def crash(words: str) -> Answer:
    """Fail as a bug would, quoting its input."""
    raise RuntimeError(words)


PUPPET = Expert("data_analyst", "An analyst for tests.", (wait, analyze, crash))

if __name__ == "__main__":
    from advisor_core.serving.access.gate import Access
    from advisor_core.serving.analyst import as_agent
    from advisor_core.serving.process import serve_until_stopped
    from advisor_core.serving.settings import AccessSettings

    run_async(serve_until_stopped(as_agent(PUPPET), Access(PUPPET.name, AccessSettings.current()), "127.0.0.1", 0))
