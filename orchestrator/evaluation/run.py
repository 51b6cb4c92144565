"""An ADK evaluation set: reading it, holding each conversation with the advisor as a user would, and scoring them."""

import json
import math
import os
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.adk.evaluation.eval_case import EvalCase, get_all_tool_calls
from google.adk.evaluation.eval_set import EvalSet
from google.adk.sessions import Session
from google.genai.types import FunctionCall
from pydantic import BaseModel, Field, ValidationError, computed_field

from advisor_core.agents.history import text_of
from advisor_core.agents.prose import LEFT_OUT
from advisor_core.agents.sessions import DatabaseSessions
from advisor_core.agents.settings import chosen_model
from advisor_core.agents.usage import Step, Usage, usage_of
from advisor_core.db import database
from advisor_core.display import as_text, markdown_table
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.languages import LANGUAGES
from advisor_core.market.tickers import normalize
from advisor_core.owners import acting_as
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.conversation.requests import Say
from orchestrator.conversation.updates import Finished, Notice
from orchestrator.doctor import check_model
from orchestrator.language import translate
from orchestrator.runtime import Runtime, new_session_id
from orchestrator.storage import APP_NAME
from orchestrator.tools.remote.settings import ExtraSettings

RATING_TOOLS = frozenset({"get_investment_advice", "compare_stocks"})
"""Any other tool may be called unasked, as when a model looks up one more fact."""


class Outcome(BaseModel):
    """How one conversation went."""

    id: str
    group: str
    faults: list[str] = []
    left_to_model: int = Field(0, description="Turns that the model routed, or tried to. Code routed the others.")
    right_by_model: int = Field(0, description="Those of them that had no fault.")
    held_back: int = Field(0, description="Replies of which the figure check held back some part.")


class Score(BaseModel):
    """What a model earned."""

    model: str
    outcomes: list[Outcome]
    usage: Usage

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> int:
        """Conversations with no fault."""
        return sum(not outcome.faults for outcome in self.outcomes)

    def text(self) -> str:
        """The score as Markdown."""
        groups = {each.group: [o for o in self.outcomes if o.group == each.group] for each in self.outcomes}
        rows = [_row(as_text(name), outcomes) for name, outcomes in [*groups.items(), ("all", self.outcomes)]]
        usage = self.usage
        cost = "" if usage.cost_usd is None else f", {usage.cost_usd:.2f} USD"
        blocks = [
            f"### {as_text(self.model)}",
            markdown_table(["Group", "Conversations passed", "Turns that the model routed rightly"], rows),
            f"{usage.model_calls + usage.check_retries} model calls, "
            f"{usage.input_tokens + usage.output_tokens:,} tokens{cost}. "
            f"Replies that the figure check held back in part: {sum(o.held_back for o in self.outcomes)}.",
            "\n".join(f"- `{o.id}`: {as_text(' '.join(o.faults))}" for o in self.outcomes if o.faults),
        ]
        return "\n\n".join(filter(None, blocks))


def _row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    routed = f"{sum(o.right_by_model for o in outcomes)} of {sum(o.left_to_model for o in outcomes)}"
    return [name, f"{sum(not o.faults for o in outcomes)} of {len(outcomes)}", routed]


def call_faults(expected: Sequence[FunctionCall], made: Sequence[FunctionCall]) -> list[str]:
    """Each expected call must be made, in any order, with at least the expected arguments. No rating is unasked."""
    faults = [
        f"Expected {_shown([call])}, and got {_shown(made)}."
        for call in expected
        if not any(call.name == each.name and _has(each.args or {}, call.args or {}) for each in made)
    ]
    unasked = RATING_TOOLS.intersection(call.name for call in made) - {call.name for call in expected}
    return faults or [f"{name} was not asked for." for name in sorted(unasked)]


def state_faults(expected: Mapping[str, Any], state: Mapping[str, Any]) -> list[str]:
    """The session must end with these values. Null stands for a key that must not be set."""
    return [
        f"{key} should be {json.dumps(value)}, and is {json.dumps(state.get(key))[:80]}."
        for key, value in expected.items()
        if state.get(key) != value
    ]


def _has(given: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(name in given and _same(given[name], value) for name, value in wanted.items())


def _same(given: Any, wanted: Any) -> bool:
    """As a tool would read them: `nimb.demo` is NIMB.DEMO, "0.05" is 0.05, and a list's order does not count."""
    if isinstance(wanted, list):
        both = isinstance(given, list) and len(given) == len(wanted)
        return both and all(any(_same(each, value) for each in given) for value in wanted)
    if isinstance(wanted, str):
        return isinstance(given, str) and normalize(given) == normalize(wanted)
    try:
        return math.isclose(float(given), wanted)
    except (TypeError, ValueError, OverflowError):
        return bool(given == wanted)


def _shown(calls: Sequence[FunctionCall]) -> str:
    shown = [f"{call.name}({json.dumps(call.args or {}, ensure_ascii=False)[1:-1][:100]})" for call in calls]
    return ", ".join(dict.fromkeys(shown)) or "no tool call"


SHIPPED = Path(__file__).with_name("conversations.evalset.json")


@dataclass(frozen=True)
class Exchange:
    """What the user says, and the tool calls that should follow."""

    text: str
    calls: list[FunctionCall]


@dataclass(frozen=True)
class Case:
    """One conversation, with the session state that it starts from and should end with."""

    id: str
    exchanges: list[Exchange]
    state: dict[str, Any]
    final_state: dict[str, Any]

    @property
    def group(self) -> str:
        """The first word of its ID."""
        return self.id.partition("_")[0]


def load_cases(file: Path | None = None) -> list[Case]:
    """The conversations of a file, or of the set that ships with the advisor."""
    try:
        cases = EvalSet.model_validate_json((file or SHIPPED).read_bytes()).eval_cases
    except OSError as error:
        raise BadInput(f"{file} cannot be read ({error.strerror}). Check the path.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise BadInput(f"{file} is not an ADK evaluation set ({where}: {problem['msg']}).") from None
    if not cases:
        raise BadInput(f"{file} holds no conversation. Add one under eval_cases.")
    return [_case(case) for case in cases]


def _case(case: EvalCase) -> Case:
    if not case.conversation:
        raise BadInput(f"{case.eval_id} has no conversation. Write out its turns: a simulated user is not supported.")
    exchanges = [
        Exchange(text_of(turn.user_content), get_all_tool_calls(turn.intermediate_data)) for turn in case.conversation
    ]
    state = case.session_input.state if case.session_input else {}
    return Case(case.eval_id, exchanges, state, case.final_session_state or {})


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
