"""The one way to run a turn. The CLI, the web app, batch runs and the A2A endpoint all come through here."""

import asyncio
import logging
import uuid
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import Any, Self

from google.adk.agents.run_config import RunConfig
from google.adk.runners import Runner
from google.adk.sessions import BaseSessionService
from google.adk.sessions.base_session_service import GetSessionConfig

from advisor_core.agents.history import RECENT_EVENTS, message
from advisor_core.agents.provider import preload
from advisor_core.agents.sessions import DatabaseSessions, OneOffSessions
from advisor_core.agents.turn import Turn, running
from advisor_core.agents.usage import Step
from advisor_core.answers import Answer
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.messages import Screen
from advisor_core.owners import current_owner
from orchestrator.advice.report import Report
from orchestrator.agent import root_agent
from orchestrator.analysts import client
from orchestrator.conversation.requests import Advise, Request, RunTool, Say
from orchestrator.conversation.updates import Answered, Failed, Finished, Reported, Update
from orchestrator.language import voice
from orchestrator.storage import APP_NAME
from orchestrator.storage.artifacts import DatabaseArtifacts
from orchestrator.storage.memory import DatabaseMemory

# ADK advises a context cache for any agent that can transfer. Our prompts are small, and most turns send none.
logging.getLogger("google_adk.google.adk.runners").addFilter(lambda record: "context_cache" not in str(record.msg))


def new_session_id() -> str:
    """An ID for a new conversation."""
    return uuid.uuid4().hex


def _runner(sessions: BaseSessionService) -> Runner:
    return Runner(
        app_name=APP_NAME,
        agent=root_agent,
        session_service=sessions,
        artifact_service=DatabaseArtifacts(),
        memory_service=DatabaseMemory(),
        auto_create_session=True,
    )


class Runtime:
    """Runs turns through ADK for the current owner. One serves any number of turns at once."""

    def __init__(self) -> None:
        self._lasting = _runner(DatabaseSessions())
        self._one_off = _runner(OneOffSessions())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def run(
        self,
        request: Request,
        session_id: str | None = None,
        trace: list[Step] | None = None,
        screen: Screen = "terminal",
    ) -> AsyncGenerator[Update]:
        """Yield a turn's updates as they happen, ending with `Finished`.

        A session is created on first use. With none, the turn leaves no conversation behind, though its reports are
        saved. To cancel the turn and its remote tasks, cancel the caller or close this generator. Its steps are added
        to `trace` as they begin, so a turn that never finishes leaves them too. The reply is worded for `screen`.
        """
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

    async def advise(self, request: Advise, on_update: Callable[[Update], object] | None = None) -> Report:
        """One report. Raises the `AdvisorError` that prevented it."""
        for update in await self._all(request, on_update):
            if isinstance(update, Reported):
                return update.report
        raise BadInput("There is no rating without a goal, a risk tolerance and a horizon. Give all three.")

    async def tool(self, name: str, arguments: Mapping[str, Any], screen: Screen = "terminal") -> Answer:
        """One tool's answer. Raises the `AdvisorError` that prevented it."""
        updates = await self._all(RunTool(name=name, arguments=dict(arguments)), screen=screen)
        return [update.answer for update in updates if isinstance(update, Answered)][-1]

    async def close(self) -> None:
        """Close the connections to the analysts, and stop those that were started here."""
        await self._lasting.close()
        await client.close()

    async def _all(
        self, request: Request, on_update: Callable[[Update], object] | None = None, screen: Screen = "terminal"
    ) -> list[Update]:
        seen = []
        async with aclosing(self.run(request, screen=screen)) as updates:
            async for update in updates:
                seen.append(update)
                if on_update:
                    on_update(update)
        if failure := next((update for update in seen if isinstance(update, Failed)), None):
            raise failure.error()
        return seen

    async def _work(self, turn: Turn, request: Request, session_id: str | None) -> None:
        try:
            if isinstance(request, Say) or (isinstance(request, Advise) and request.narrate):
                preload()
            with running(turn):
                events = (self._lasting if session_id else self._one_off).run_async(
                    user_id=current_owner(),
                    session_id=session_id or new_session_id(),
                    new_message=message("user", request.text.encode(errors="replace").decode()),
                    run_config=RunConfig(get_session_config=GetSessionConfig(num_recent_events=RECENT_EVENTS)),
                )
                async with aclosing(events):
                    async for _ in events:  # the turn's listener has heard all that they hold, and sooner
                        pass
        except AdvisorError as error:
            turn.fail(error)
