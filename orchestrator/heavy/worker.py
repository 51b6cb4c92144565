"""The processes that do a server's heavy work: one that has imported what is needed, and a fork of it for each call.

`multiprocessing`'s fork server is alike, but it imports from the working folder, runs the main script again in each
child, and leaves a busy child running when the server is killed.
"""

import asyncio
import gc
import importlib
import itertools
import os
import selectors
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from advisor_core.console import ALLOCATIONS_BETWEEN_COLLECTIONS
from orchestrator.heavy.channel import Call, Channel, Outcome, Work, pack

MOST_CPU_SECONDS = 120
"""Several times what the largest upload takes. The system then ends the worker, whatever it is in the middle of."""
NICENESS = 5
"""The server's own requests go first."""


class Server:
    """A worker's way to have something done in the server, in the context of the call that it is working on."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Outcome]] = {}

    async def run(self, work: Work) -> Any:
        """What the work returns there."""
        number = next(self._numbers)
        outcome = self._waiting[number] = asyncio.get_running_loop().create_future()
        self._channel.send(pack(Call(number, work)))
        return (await outcome).result()

    async def listen(self) -> None:
        """Hand each outcome to whoever waits for it, until the server hangs up."""
        while isinstance(outcome := await self._channel.receive(), Outcome):
            if not (waiting := self._waiting.pop(outcome.number)).cancelled():
                waiting.set_result(outcome)


server: Server | None = None
"""Set only in a worker."""


def fork_on_request() -> None:
    """Fork for each socket and lifeline that arrive on standard input, and end the fork when its lifeline closes.

    The server holds each lifeline's other end, so no worker outlives its call, even if the server is killed.
    """
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    for name in sys.argv[1:]:
        importlib.import_module(name)
    gc.freeze()  # a search for garbage would make each fork copy all of it
    requests, watched = socket.socket(fileno=0), selectors.PollSelector()
    watched.register(requests, selectors.EVENT_READ)
    while watched.get_map():
        for key, _ in watched.select():
            if key.fileobj is not requests:
                os.kill(key.data, signal.SIGKILL)
                os.waitpid(key.data, 0)
                os.close(watched.unregister(key.fd).fd)
            elif ends := socket.recv_fds(requests, 1, 2)[1]:
                end, lifeline = ends
                if not (child := os.fork()):
                    requests.close()
                    _work(socket.socket(fileno=end))
                os.close(end)
                watched.register(lifeline, selectors.EVENT_READ, child)
            else:
                watched.unregister(requests)


def _work(end: socket.socket) -> NoReturn:
    try:
        os.nice(NICENESS)
        with suppress(OSError):  # short of memory, Linux then ends a worker and not the server
            Path("/proc/self/oom_score_adj").write_text("1000")
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
        asyncio.run(_answer(end))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


async def _answer(end: socket.socket) -> None:
    from advisor_core.db import database

    global server
    channel = await Channel.over(end)
    if isinstance(call := await channel.receive(), Call):
        server = Server(channel)
        listening = asyncio.create_task(server.listen())
        outcome = await Outcome.of(call)
        await database.close()
        channel.send(pack(outcome))
        await listening
