"""The one way to run a turn or a tool. The CLI, the web app, batch runs, A2A and MCP all come through here."""

import uuid
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, Self

from advisor_core.agents.updates import Answered, Failed
from advisor_core.agents.usage import Step
from advisor_core.answers import Answer
from advisor_core.errors import BadInput
from advisor_core.messages import Screen
from orchestrator.analysts import client
from orchestrator.conversation.requests import Advise, Request, RunTool
from orchestrator.tools.registry import Tools

if TYPE_CHECKING:
    from orchestrator.advice.report import Report
    from orchestrator.conversation.updates import Update
    from orchestrator.turns import Turns


def new_session_id() -> str:
    """An ID for a new conversation."""
    return uuid.uuid4().hex


class Runtime:
    """Runs turns for the current owner, any number at once.

    ADK takes seconds to import. Entering a runtime loads it. Otherwise the first turn does, and most tools need none.
    """

    def __init__(self) -> None:
        self._turns: Turns | None = None

    async def __aenter__(self) -> Self:
        self._loaded()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def run(
        self,
        request: Request,
        session_id: str | None = None,
        trace: list[Step] | None = None,
        screen: Screen = "terminal",
    ) -> AsyncGenerator["Update"]:
        """Yield a turn's updates as they happen, ending with `Finished`.

        A session is created on first use. With none, the turn leaves no conversation behind, though its reports are
        saved. To cancel the turn and its remote tasks, cancel the caller or close this generator. Its steps are added
        to `trace` as they begin, so a turn that never finishes leaves them too. The reply is worded for `screen`.
        """
        return self._loaded().run(request, session_id, trace, screen)

    async def advise(self, request: Advise, on_update: Callable[["Update"], object] | None = None) -> "Report":
        """One report. Raises the `AdvisorError` that prevented it."""
        for update in await self._all(request, on_update):
            if update.kind == "reported":
                return update.report
        raise BadInput("There is no rating without a goal, a risk tolerance and a horizon. Give all three.")

    async def tool(self, name: str, arguments: Mapping[str, Any], screen: Screen = "terminal") -> Answer:
        """One tool's answer. Raises the `AdvisorError` that prevented it."""
        if (tool := Tools(screen).get(name)) and not tool.skill.supplied:
            return await tool.run(arguments)
        updates = await self._all(RunTool(name=name, arguments=dict(arguments)), screen=screen)
        return [update.answer for update in updates if isinstance(update, Answered)][-1]

    async def close(self) -> None:
        """Close the connections to the analysts, and stop those that were started here."""
        if self._turns:
            await self._turns.close()
        await client.close()

    async def _all(
        self, request: Request, on_update: Callable[["Update"], object] | None = None, screen: Screen = "terminal"
    ) -> list["Update"]:
        seen = []
        async with aclosing(self.run(request, screen=screen)) as updates:
            async for update in updates:
                seen.append(update)
                if on_update:
                    on_update(update)
        if failure := next((update for update in seen if isinstance(update, Failed)), None):
            raise failure.error()
        return seen

    def _loaded(self) -> "Turns":
        from orchestrator.turns import Turns

        self._turns = self._turns or Turns()
        return self._turns
