"""Running a turn through ADK. `orchestrator.runtime` is the way in."""

import asyncio
import logging
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.adk.agents.run_config import RunConfig
from google.adk.runners import Runner
from google.adk.sessions import BaseSessionService
from google.adk.sessions.base_session_service import GetSessionConfig

from advisor_core.agents.history import RECENT_EVENTS, message
from advisor_core.agents.provider import preload
from advisor_core.agents.sessions import DatabaseSessions, OneOffSessions
from advisor_core.agents.turn import Turn, running
from advisor_core.agents.usage import Step
from advisor_core.errors import AdvisorError
from advisor_core.messages import Screen
from advisor_core.owners import current_owner
from orchestrator.agent import root_agent
from orchestrator.conversation.requests import Advise, Request, Say
from orchestrator.conversation.updates import Finished, Update
from orchestrator.language import voice
from orchestrator.storage import APP_NAME
from orchestrator.storage.artifacts import DatabaseArtifacts
from orchestrator.storage.memory import DatabaseMemory

# ADK advises a context cache for any agent that can transfer. Our prompts are small, and most turns send none.
logging.getLogger("google_adk.google.adk.runners").addFilter(lambda record: "context_cache" not in str(record.msg))


def _runner(sessions: BaseSessionService) -> Runner:
    return Runner(
        app_name=APP_NAME,
        agent=root_agent,
        session_service=sessions,
        artifact_service=DatabaseArtifacts(),
        memory_service=DatabaseMemory(),
        auto_create_session=True,
    )


class Turns:
    """ADK's runners, for conversations and for turns that leave none behind."""

    def __init__(self) -> None:
        self._lasting = _runner(DatabaseSessions())
        self._one_off = _runner(OneOffSessions())

    async def run(
        self, request: Request, session_id: str | None, trace: list[Step] | None, screen: Screen
    ) -> AsyncGenerator[Update]:
        """A turn's updates. Closing the generator cancels it."""
        updates: asyncio.Queue[Update | None] = asyncio.Queue()
        turn = Turn(listener=updates.put_nowait, request=None if isinstance(request, Say) else request)
        turn.asked_lang, turn.steps = request.lang, [] if trace is None else trace
        turn.voice = voice(request.lang or "en", screen)
        work = asyncio.create_task(self._work(turn, request, session_id))
        work.add_done_callback(lambda _: updates.put_nowait(None))
        try:
            while (update := await updates.get()) is not None:
                yield update
            await work
        finally:
            work.cancel()
            await asyncio.wait([work])
        yield Finished(text=turn.text.strip(), usage=turn.usage, trace=turn.steps)

    async def close(self) -> None:
        """Close the toolsets."""
        await self._lasting.close()

    async def _work(self, turn: Turn, request: Request, session_id: str | None) -> None:
        try:
            if isinstance(request, Say) or (isinstance(request, Advise) and request.narrate):
                preload()
            with running(turn):
                events = (self._lasting if session_id else self._one_off).run_async(
                    user_id=current_owner(),
                    session_id=session_id or uuid.uuid4().hex,
                    new_message=message("user", request.text.encode(errors="replace").decode()),
                    run_config=RunConfig(get_session_config=GetSessionConfig(num_recent_events=RECENT_EVENTS)),
                )
                async with aclosing(events):
                    async for _ in events:  # the turn's listener has heard all that they hold, and sooner
                        pass
        except AdvisorError as error:
            turn.fail(error)
