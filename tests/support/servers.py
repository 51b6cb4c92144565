"""The product's servers, run for a test: inside its event loop, or as processes."""

import asyncio
import inspect
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from orchestrator.analysts import client

BIN = Path(sys.executable).parent
PATIENCE = 180
"""Seconds. Only a test that is going to fail waits this long."""


def wait_until(condition, what="the condition"):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


async def eventually(condition):
    """`wait_until`, without blocking the servers in this event loop. The condition may be async."""
    async with asyncio.timeout(PATIENCE):
        while not (value := await result if inspect.isawaitable(result := condition()) else result):
            await asyncio.sleep(0.05)
    return value


def program(name, *folders):
    """A system program that the test needs. Without it the test is skipped, except in CI."""
    if found := shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)])):
        return Path(found)
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        return reserved.getsockname()[1]


@pytest.fixture
async def analysts():
    """The analysts' client. It starts them in this event loop on first use, and they stop when the test ends."""
    yield client
    await client.close()


@asynccontextmanager
async def serving_expert(expert, **options):
    """Serve an expert in this event loop, under the environment's settings. Yields its address."""
    from advisor_core.serving.access.gate import Access
    from advisor_core.serving.analyst import as_agent
    from advisor_core.serving.server import serving
    from advisor_core.serving.settings import AccessSettings

    async with serving(as_agent(expert), Access(expert.name, AccessSettings.current()), **options) as url:
        yield url


@dataclass
class Server:
    """A process that prints a line ending in an address for each server that it has started."""

    process: subprocess.Popen
    folder: Path

    @property
    def log(self):
        return (self.folder / "stderr").read_text()

    def addresses(self, count):
        """Each server's address by its name, once this many are listening."""

        def printed():
            assert self.process.poll() is None, self.log
            lines = (self.folder / "stdout").read_text().split("\n")[:-1]
            found = {line.split()[0]: line.split()[-1] for line in lines if " is listening at " in line}
            return found if len(found) >= count else None

        return wait_until(printed, "a server to start")

    @property
    def url(self):
        return next(iter(self.addresses(1).values()))

    def stop(self, how=signal.SIGTERM):
        """Send a signal, and return the exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)


@contextmanager
def running(script, *arguments, **environment):
    """Run a console script, such as `data-analyst`, or `python`. It is not waited for until its `url` is read."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as files:
        stdout, stderr = (files.enter_context(Path(name, stream).open("w")) for stream in ("stdout", "stderr"))
        command, variables = (
            [BIN / script, *map(str, arguments)],
            os.environ | {k: str(v) for k, v in environment.items()},
        )
        server = Server(subprocess.Popen(command, stdout=stdout, stderr=stderr, env=variables), Path(name))
        try:
            yield server
        finally:
            try:
                server.stop()
            finally:
                server.process.kill()
