"""`advisor up`: the servers as processes on this machine, wired as they are in containers."""

import asyncio
import os
import secrets
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass

from advisor_core.analysts import ANALYSTS
from advisor_core.errors import AdvisorError
from advisor_core.serving.access.gate import Access
from advisor_core.serving.settings import AccessSettings

ORCHESTRATOR = "orchestrator"


@dataclass(frozen=True)
class _Child:
    name: str
    process: asyncio.subprocess.Process

    async def address(self) -> str:
        """Wait for the line that a server prints when it listens, and pass it on."""
        assert self.process.stdout
        if not (line := (await self.process.stdout.readline()).decode().strip()):
            raise AdvisorError(f"The {self.name.replace('_', ' ')} did not start, so the others were stopped.")
        print(line, flush=True)
        return line.split()[-1]

    async def report_exit(self) -> None:
        status = await self.process.wait()
        await asyncio.sleep(0.5)  # Ctrl-C reaches every process at once, and that is no news
        print(f"The {self.name.replace('_', ' ')} has stopped (status {status}).", file=sys.stderr)

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self.process.terminate()
        await self.process.wait()


async def supervise(host: str, port: int) -> None:
    """Run the servers until a signal comes or the orchestrator stops. An analyst that stops is only reported."""
    # This finds a bad setting or database once, where the servers would each report it.
    access = Access(ORCHESTRATOR, AccessSettings.current())
    await access.check_address(host)
    await access.needs_credentials()

    children: list[_Child] = []
    work = asyncio.create_task(_run(host, port, children))
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(work.cancel))
    try:
        with suppress(asyncio.CancelledError):
            await work
    finally:
        # The orchestrator goes first, since the turns that it is finishing need the analysts.
        await asyncio.gather(*(child.stop() for child in children if child.name == ORCHESTRATOR))
        await asyncio.gather(*(child.stop() for child in children))


async def _run(host: str, port: int, children: list[_Child]) -> None:
    shared = {**os.environ, "ADVISOR_ANALYST_KEY": os.environ.get("ADVISOR_ANALYST_KEY") or secrets.token_urlsafe(32)}

    async def start(name: str, command: list[str], offset: int, variables: dict[str, str]) -> _Child:
        options = ["--host", host, "--port", str(port and port + offset)]
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", *command, *options, env=shared | variables, stdout=asyncio.subprocess.PIPE
        )
        children.append(_Child(name, process))
        return children[-1]

    analysts = [await start(name, [name], n, {"ADVISOR_PUBLIC_URL": ""}) for n, name in enumerate(ANALYSTS, 1)]
    addresses = {ANALYSTS[analyst.name].url_setting: await analyst.address() for analyst in analysts}
    orchestrator = await start(ORCHESTRATOR, ["orchestrator.cli", "serve"], 0, addresses)
    await orchestrator.address()
    print("Press Ctrl-C to stop.", file=sys.stderr)
    reports = asyncio.gather(*(analyst.report_exit() for analyst in analysts), return_exceptions=True)
    try:
        await orchestrator.report_exit()
    finally:
        reports.cancel()
    raise AdvisorError("The analysts were stopped with it. Its log is above.")
