"""An analyst as an ADK agent, for messages that hold text and name no skill."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.run_config import RunConfig
from google.adk.events import Event
from google.adk.runners import Runner
from google.adk.sessions import BaseSessionService, InMemorySessionService
from google.adk.sessions.base_session_service import GetSessionConfig
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from advisor_core.agents.checked import call, checked_agent
from advisor_core.agents.history import RECENT_EVENTS, message
from advisor_core.agents.prose import prompt
from advisor_core.agents.sessions import DatabaseSessions
from advisor_core.agents.tools import SkillTool
from advisor_core.agents.turn import Turn, running
from advisor_core.agents.updates import Answered, Failed
from advisor_core.answers import Answer
from advisor_core.errors import BadInput
from advisor_core.market.lookup import find_ticker
from advisor_core.owners import current_owner
from advisor_core.skills import Expert

TICKER = "ticker"
"""In session state: the ticker that the context last used."""
SEARCHED_MESSAGES = 4
"""How far back a history is searched for a company. Each message may cost a request to the source."""


@dataclass(frozen=True)
class Reply:
    """An analyst's checked text, and the answers that it rests on."""

    text: str
    answers: list[Answer]


class _AnalystTool(SkillTool):
    def report(self, answer: Answer, context: ToolContext) -> dict[str, Any]:
        if answer.ticker:
            context.state[TICKER] = answer.ticker
        return super().report(answer, context)


@cache
def build_agent(expert: Expert) -> LlmAgent:
    """The analyst's agent. With no model, it finds the ticker and runs `analyze`."""
    role = prompt(__package__, "analyst", name=expert.name.replace("_", " "), description=expert.description)
    return checked_agent(
        expert.name,
        expert.description,
        lambda context: role + (f" That is {context.state[TICKER]}." if context.state.get(TICKER) else ""),
        _analyze_the_ticker,
        tools=[_AnalystTool(skill, quotes=True) for skill in expert.skills],
    )


async def _analyze_the_ticker(context: CallbackContext, turn: Turn) -> list[types.FunctionCall]:
    if turn.uses_model:
        return []
    ticker = await find_ticker(turn.question) or context.state.get(TICKER)
    for earlier in reversed(turn.user_texts[:-1][-SEARCHED_MESSAGES:]):
        ticker = ticker or await find_ticker(earlier)
    if not ticker:
        raise BadInput("Which company do you mean? Give its name or its ticker, such as AAPL.")
    return [call("analyze", ticker=ticker)]


async def converse(
    expert: Expert,
    text: str,
    context_id: str,
    history: Sequence[tuple[Literal["user", "agent"], str]] = (),
    ticker: str | None = None,
) -> Reply:
    """Answer a message in a context, or raise the `AdvisorError` that stopped it.

    The context's history is kept in the database, unless the caller sends its own. `ticker` is the one that the
    context last used outside this agent.
    """
    sessions = await _holding(expert.name, context_id, history) if history else DatabaseSessions()
    runner = Runner(app_name=expert.name, agent=build_agent(expert), session_service=sessions, auto_create_session=True)
    updates: list[Any] = []
    turn = Turn(listener=updates.append)
    with running(turn):
        events = runner.run_async(
            user_id=current_owner(),
            session_id=context_id,
            new_message=message("user", text),
            state_delta={TICKER: ticker} if ticker else None,
            run_config=RunConfig(get_session_config=GetSessionConfig(num_recent_events=RECENT_EVENTS)),
        )
        async with aclosing(events):
            async for _ in events:
                pass
    answers = [update.answer for update in updates if isinstance(update, Answered)]
    if not answers and (failures := [update for update in updates if isinstance(update, Failed)]):
        raise failures[0].error()
    return Reply(turn.text.strip(), answers)


async def _holding(name: str, context_id: str, history: Sequence[tuple[str, str]]) -> BaseSessionService:
    sessions = InMemorySessionService()
    session = await sessions.create_session(app_name=name, user_id=current_owner(), session_id=context_id)
    for role, text in history[-RECENT_EVENTS:]:
        author, speaker = ("user", "user") if role == "user" else (name, "model")
        await sessions.append_event(session, Event(author=author, content=message(speaker, text)))
    return sessions
