"""An analyst served from inside this process, for a laptop where nothing else is running."""

import asyncio
import contextvars
import secrets
from contextlib import AbstractAsyncContextManager

from advisor_core.db import database


class EmbeddedAnalyst:
    """It listens on loopback, and answers only to a key that never leaves the process."""

    def __init__(self, name: str) -> None:
        self.key = secrets.token_urlsafe(32)
        self._address: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._stop = asyncio.Event()
        # It outlives the call that starts it, so it must not inherit that call's owner, deadline or trace.
        self._life = asyncio.create_task(self._live(name), context=contextvars.Context())

    @property
    def has_ended(self) -> bool:
        """Whether it has stopped, or could not start."""
        return self._life.done()

    async def address(self) -> str:
        """Where it listens. Raises what kept it from starting."""
        return await asyncio.shield(self._address)

    async def close(self) -> None:
        """Stop it."""
        self._stop.set()
        await self._life

    async def _live(self, name: str) -> None:
        try:
            await database.check_writable()  # or each of its tasks would fail, and the analyst get the blame
            async with _serving(name, self.key) as url:
                self._address.set_result(url)
                await self._stop.wait()
        except Exception as error:
            if self._address.done():
                raise
            self._address.set_exception(error)


def _serving(name: str, key: str) -> AbstractAsyncContextManager[str]:
    # Imported here because a process whose analysts run elsewhere never needs a server.
    from advisor_core.serving.access.gate import Access
    from advisor_core.serving.analyst import as_agent, installed_analyst
    from advisor_core.serving.server import serving
    from advisor_core.serving.settings import AccessSettings

    access = Access(name, AccessSettings.model_construct(auth="required"), key)
    return serving(as_agent(installed_analyst(name)), access)
