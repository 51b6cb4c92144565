"""Running a turn apart from the request that began it, so that a reload or a lost connection loses nothing."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from advisor_core.owners import current_owner
from advisor_core.serving.outages import DATABASE_FAULTS
from advisor_core.serving.settings import ServerSettings
from orchestrator.conversation.requests import Request
from orchestrator.conversation.updates import Failed
from orchestrator.runtime import Runtime
from orchestrator.web.errors import Busy
from orchestrator.web.turns import store
from orchestrator.web.turns.reply import State, TurnView

WRITE_SECONDS = 1.0
"""How often a running turn is written. That shows it to other replicas, and is how it hears that they stopped it."""
MOST_RUNNING = 8
"""For each owner. A turn outlives its request, so the limit on requests does not bound them."""

_log = logging.getLogger(__name__)


@dataclass
class _Live:
    turn: TurnView
    work: asyncio.Task[None] = field(init=False)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    if_cancelled: State = "stopped"

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class Turns:
    """The turns that this process is running, and the way to those of other replicas."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._live: dict[tuple[str, str, str], _Live] = {}
        self._keepers: set[asyncio.Task[None]] = set()

    async def start(self, request: Request, conversation: str) -> TurnView:
        """Begin a turn for the current owner, and return at once."""
        busy = await store.busy_conversations()
        if conversation in busy or len(busy) >= MOST_RUNNING:
            raise Busy("The advisor is still answering. Wait for it, or stop that answer first.")
        turn = TurnView(id=uuid4().hex, conversation=conversation, asked=request.text, started_at=datetime.now(UTC))
        await store.add(turn)
        live = self._live[current_owner(), conversation, turn.id] = _Live(turn)
        live.work = asyncio.create_task(self._answer(live, request))
        keeper = asyncio.create_task(self._keep(live))
        self._keepers.add(keeper)
        keeper.add_done_callback(self._keepers.discard)
        return turn

    async def follow(self, conversation: str, turn_id: str) -> AsyncIterator[TurnView]:
        """The whole turn, whenever it may have changed, until it ends."""
        while True:
            live = self._live.get((current_owner(), conversation, turn_id))
            changed = live.changed if live else asyncio.Event()
            turn = live.turn if live else await store.load(conversation, turn_id)
            over = turn.state != "running"
            yield turn
            if over:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), WRITE_SECONDS)

    async def stop(self, conversation: str, turn_id: str) -> None:
        """Stop a turn, wherever it runs. What it has answered so far stays."""
        if live := self._live.get((current_owner(), conversation, turn_id)):
            live.work.cancel()
            async for _ in self.follow(conversation, turn_id):
                pass
        else:
            turn = await store.load(conversation, turn_id)
            turn.end("stopped")
            await store.write(turn)

    async def close(self) -> None:
        """Cut short whatever still runs."""
        for live in self._live.values():
            live.if_cancelled = "interrupted"
            live.work.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    async def _answer(self, live: _Live, request: Request) -> None:
        seconds = ServerSettings.current().task_timeout
        run = self._runtime.run(request, live.turn.conversation, live.turn.trace, screen="page")
        try:
            async with asyncio.timeout(seconds), aclosing(run):
                async for update in run:
                    live.turn.apply(update)
                    live.announce()
        except TimeoutError:
            live.turn.apply(Failed(code="failed", message=f"There was no answer within {seconds:g} seconds."))
        except Exception:
            _log.exception("A turn failed")
            live.turn.apply(Failed(code="failed", message="The server has a fault of its own. Try again."))

    async def _keep(self, live: _Live) -> None:
        while not (await asyncio.wait([live.work], timeout=WRITE_SECONDS))[0]:
            with suppress(*DATABASE_FAULTS):
                if not await store.write(live.turn):
                    live.work.cancel()
        # Written before it is announced, so that whoever sees the end may start the next turn at once.
        ended = live.turn.model_copy()
        ended.end(live.if_cancelled if live.work.cancelled() else "finished")
        try:
            with suppress(*DATABASE_FAULTS):
                await store.write(ended)
        finally:
            live.turn = ended
            del self._live[current_owner(), ended.conversation, ended.id]
            live.announce()
