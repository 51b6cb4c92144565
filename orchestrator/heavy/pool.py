"""A server's workers, shared out so that no owner can keep the others waiting."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from advisor_core.errors import AdvisorError, RateLimited
from advisor_core.owners import acting_as, current_owner
from orchestrator.heavy.channel import Call, Channel, Outcome, Work, pack

WORKERS = 8
"""More than a server's cores, because a tool also waits for market data. Each holds a database connection."""
WORKERS_AN_OWNER = 2
PLACES_AN_OWNER = 24
"""Calls that are running or waiting. No page of the web app makes a quarter as many at once."""
BYTES_A_PLACE = 4_000_000
"""A waiting upload is held in memory, so it takes a further place for each of these."""

_START = "from orchestrator.heavy.worker import fork_on_request; fork_on_request()"


class TooBusy(RateLimited):
    """The owner has too much heavy work under way."""


@dataclass
class _Share:
    places: int = 0
    workers: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(WORKERS_AN_OWNER))


class Pool:
    """Runs each call in a new process. Nothing is started until the first."""

    def __init__(self, preloaded: Sequence[str]) -> None:
        self._preloaded = preloaded
        self._shares: dict[str, _Share] = {}
        self._workers = asyncio.Semaphore(WORKERS)
        self._forker: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    async def run(self, work: Work) -> Any:
        """What the work returns in a worker, for the current owner."""
        packed = pack(Call(0, partial(_for_owner, current_owner(), work)))
        async with self._turn(1 + len(packed) // BYTES_A_PLACE):
            with self._worker() as end:
                channel = await Channel.over(end)
                try:
                    channel.send(packed)
                    return (await _outcome(channel)).result()
                finally:
                    channel.close()

    def close(self) -> None:
        """Let the process that forks end, which it does once its workers have."""
        if self._forker:
            (process, requests), self._forker = self._forker, None
            requests.close()
            if not self._shares:
                process.kill()
                process.wait()

    @asynccontextmanager
    async def _turn(self, places: int) -> AsyncIterator[None]:
        owner = current_owner()
        share = self._shares.setdefault(owner, _Share())
        if share.places and share.places + places > PLACES_AN_OWNER:
            raise TooBusy("You have too many imports and calculations under way. Try again when they have finished.")
        share.places += places
        try:
            # In this order, an owner's backlog waits in its own queue, and not in front of other owners.
            async with share.workers, self._workers:
                yield
        finally:
            share.places -= places
            if not share.places:
                del self._shares[owner]

    @contextmanager
    def _worker(self) -> Iterator[socket.socket]:
        """A socket to a new worker, which is killed on leaving."""
        (ours, theirs), (lifeline, held) = socket.socketpair(), socket.socketpair()
        with ours, held:
            try:
                with theirs, lifeline:
                    socket.send_fds(self._requests(), [b"w"], [theirs.fileno(), lifeline.fileno()])
            except OSError:
                raise TooBusy("The server cannot start more work now. Try again shortly.") from None
            yield ours

    def _requests(self) -> socket.socket:
        if self._forker and self._forker[0].poll() is not None:
            self.close()
        if not self._forker:
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-Wignore", "-c", _START, *self._preloaded],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    start_new_session=True,  # Ctrl-C drains a server, so it must not reach the workers
                )
            ours.setblocking(False)
            self._forker = process, ours
        return self._forker[1]


async def _for_owner(owner: str, work: Work) -> Any:
    with acting_as(owner):
        return await work()


async def _outcome(channel: Channel) -> Outcome:
    """Do what the worker asks of the server, until it has an outcome of its own."""

    async def answer(call: Call) -> None:
        channel.send(pack(await Outcome.of(call)))

    answering: list[asyncio.Task[None]] = []
    try:
        while isinstance(message := await channel.receive(), Call):
            answering.append(asyncio.create_task(answer(message)))
    finally:
        for task in answering:
            task.cancel()
        await asyncio.gather(*answering, return_exceptions=True)
    if message is None:
        raise AdvisorError(
            "This took more time or memory than the server gives one request. "
            "Use a shorter period or a smaller file, or run it in a terminal."
        )
    return message
