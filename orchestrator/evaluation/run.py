"""Holding each conversation of an evaluation set with the advisor, as a user would."""

import os
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from google.adk.sessions import Session

from advisor_core.agents.prose import LEFT_OUT
from advisor_core.agents.sessions import DatabaseSessions
from advisor_core.agents.settings import chosen_model
from advisor_core.agents.usage import Step, usage_of
from advisor_core.db import database
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.languages import LANGUAGES
from advisor_core.owners import acting_as
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.conversation.requests import Say
from orchestrator.conversation.updates import Finished, Notice
from orchestrator.doctor import check_model
from orchestrator.evaluation.cases import Case
from orchestrator.evaluation.scoring import Outcome, Score, call_faults, state_faults
from orchestrator.language import translate
from orchestrator.runtime import Runtime, new_session_id
from orchestrator.storage import APP_NAME
from orchestrator.tools.remote.settings import ExtraSettings


async def score_model(cases: Sequence[Case], on_outcome: Callable[[Outcome], object]) -> Score:
    """Score the model that the settings name. With none, or one that does not answer, there is no score."""
    if (model := chosen_model()) is None:
        raise BadInput("There is no model to score. Set ADVISOR_MODEL, or a provider's key such as OPENAI_API_KEY.")
    outcomes: list[Outcome] = []
    steps: list[Step] = []
    async with sandbox() as runtime:
        if (check := await check_model()).status == "broken":
            raise AdvisorError(check.message)
        for case in cases:
            outcomes.append(await play(runtime, case, steps))
            on_outcome(outcomes[-1])
    return Score(model=model, outcomes=outcomes, usage=usage_of(steps))


@asynccontextmanager
async def sandbox() -> AsyncIterator[Runtime]:
    """The advisor on the fictional companies, in an empty home, with no outside tool and no second model."""
    before = dict(os.environ)
    outside = [*AnalystSettings.variables().values(), *ExtraSettings.variables().values()]
    with tempfile.TemporaryDirectory(prefix="advisor-eval-") as home:
        for name in (*outside, "ADVISOR_DATABASE_URL", "ADVISOR_FALLBACK_MODEL"):
            os.environ.pop(name, None)
        os.environ.update(ADVISOR_HOME=home, ADVISOR_DEMO="1")
        try:
            async with Runtime() as runtime:
                yield runtime
        finally:
            await database.close()
            os.environ.clear()
            os.environ.update(before)


async def play(runtime: Runtime, case: Case, steps: list[Step]) -> Outcome:
    """Hold one conversation as a new user. Its traces are added to `steps`."""
    outcome, sessions, user = Outcome(id=case.id, group=case.group), DatabaseSessions(), new_session_id()
    left_out = {translate(LEFT_OUT, lang) for lang in LANGUAGES}
    with acting_as(user):
        session = await sessions.create_session(app_name=APP_NAME, user_id=user, state=dict(case.state))
        for number, exchange in enumerate(case.exchanges, 1):
            seen = len(session.events)
            updates = [update async for update in runtime.run(Say(text=exchange.text), session.id)]
            session = await _reread(sessions, session)
            made = [call for event in session.events[seen:] for call in event.get_function_calls()]
            # When a model fails, code takes over and may well do right. The model has not earned that.
            faults = [each.text for each in updates if isinstance(each, Notice) and each.text not in left_out]
            faults += call_faults(exchange.calls, made)
            outcome.faults += [f"Turn {number}: {fault}" for fault in faults]
            trace = next(each.trace for each in updates if isinstance(each, Finished))
            steps += trace
            if trace and trace[0].kind == "model":
                outcome.left_to_model += 1
                outcome.right_by_model += not faults
            outcome.held_back += any(step.kind == "check" for step in trace)
    outcome.faults += state_faults(case.final_state, session.state)
    return outcome


async def _reread(sessions: DatabaseSessions, session: Session) -> Session:
    return await sessions.get_session(app_name=APP_NAME, user_id=session.user_id, session_id=session.id) or session
