"""What all of the orchestrator's tools share: the way to the analysts, questions to the user, and grounding."""

from collections.abc import Sequence
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from google.adk.agents.context import Context
from google.adk.tools.tool_context import ToolContext
from google.genai.types import FunctionCall
from pydantic import BaseModel

from advisor_core.agents.checked import call
from advisor_core.agents.tools import SkillTool
from advisor_core.agents.turn import Turn, turn_of
from advisor_core.agents.updates import Answered
from advisor_core.agents.usage import Step
from advisor_core.answers import Answer
from advisor_core.display import as_text
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.tickers import is_symbol
from advisor_core.messages import Caveat, sentences
from advisor_core.owners import acting_as
from orchestrator.analysts.caveats import flag_of
from orchestrator.analysts.client import Call, conversation
from orchestrator.conversation.requests import RunTool
from orchestrator.conversation.updates import Progress, Question, Status
from orchestrator.planning.household import FinancialProfile, RiskProfile
from orchestrator.specialists.worksheet import MissingInput, NoHousehold
from orchestrator.tools.arguments import check_grounded, question_for
from orchestrator.tools.declaration import Tool
from orchestrator.tools.price_history import with_dividends
from orchestrator.tools.short_answers import gives_what_is_asked, lead_for

WAITING = "waiting_call"
"""In session state: the `Waiting` call, if the last reply was a question."""
HOUSEHOLD = "household"
"""In place of an argument's name: the question is about the household."""
_TELL_ME = (
    "For that I need your household. Tell me your age, pay, spending and savings, as in "
    '"I am 60, earn 80,000 a year, spend 4,000 a month and have 500,000 invested".'
)


class Waiting(BaseModel):
    """What was asked, and the tool to call when it has been answered."""

    fields: list[str]
    tool: str | None = None
    arguments: dict[str, Any] = {}
    more: list[dict[str, Any]] = []
    """The arguments of the tool's other calls that wait with it, as in "should I buy AAPL and MSFT?"."""
    offered: dict[str, list[dict[str, Any]]] = {}
    """Where the question is a choice, each label's calls, as their `name` and `args`."""

    def calls(self) -> list[FunctionCall]:
        """The calls to make again."""
        return [call(self.tool, **each) for each in (self.arguments, *self.more)] if self.tool else []


class Unanswered(BadInput):
    """A tool cannot go on until the user has answered these."""

    def __init__(self, opening: str, questions: Sequence[Question]) -> None:
        super().__init__(sentences(opening, *(question.text for question in questions)))
        self.opening, self.questions = opening, questions


def ask_user(context: Context, needed: Unanswered, tool: str | None, arguments: dict[str, Any]) -> None:
    """End the turn with the questions."""
    turn = turn_of(context)
    waiting = Waiting(fields=[question.field for question in needed.questions], tool=tool, arguments=arguments)
    before = Waiting.model_validate(stored) if turn.concluded and (stored := context.state.get(WAITING)) else None
    already_asked = before is not None and before.fields == waiting.fields
    if before and already_asked and before.tool == tool:
        waiting = before.model_copy(update={"more": [*before.more, arguments]})
    keep_waiting(context, waiting)
    turn.concluded = True
    if already_asked:  # by another tool of this turn
        return
    if needed.opening:
        turn.say(turn.voice.ours(needed.opening))
    for question in needed.questions:
        turn.listener(question)
    turn.say("\n".join(_worded(question, len(needed.questions) > 1) for question in needed.questions), "question")


def take_waiting(context: Context) -> Waiting | None:
    """The call that the last reply left waiting. It waits no longer, unless it is asked for again."""
    if not (stored := context.state.get(WAITING)):
        return None
    context.state[WAITING] = None
    return Waiting.model_validate(stored)


def keep_waiting(context: Context, waiting: Waiting | None) -> None:
    """Let the question stand for the next message."""
    if waiting:
        context.state[WAITING] = waiting.model_dump(mode="json")


def _worded(question: Question, listed: bool) -> str:
    choices = " · ".join(choice.label for choice in question.choices)
    return f"{'- ' if listed else ''}{question.text} {choices}".rstrip()


_faults: WeakKeyDictionary[Turn, dict[str, list[Caveat]]] = WeakKeyDictionary()
"""By analyst, for a whole turn, so that a later answer on good data does not earn back the tick."""


class ProgressWatch:
    """Listens to the analysts' client for one tool call."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._running: dict[tuple[str, str], list[Step]] = {}

    def __call__(self, call: Call) -> None:
        running = self._running.setdefault((call.analyst, call.skill), [])
        if call.status == "started":
            request = f"{call.skill}, context {call.context_id}"
            running.append(Step(kind="a2a", name=call.analyst, request=request, started=self._turn.elapsed))
            self._turn.steps.append(running[-1])
            self._turn.listener(Progress(analyst=call.analyst, status="working"))
            return
        step, message = (
            running.pop(0),
            call.message or sentences(*(each.text for each in call.caveats if flag_of([each]))),
        )
        step.seconds, step.reply = self._turn.elapsed - step.started, message or call.status
        if call.status == "cancelled":
            return
        faults = _faults.setdefault(self._turn, {}).setdefault(call.analyst, [])
        faults += call.caveats
        status: Status = "failed" if call.status == "failed" else flag_of(faults) or "done"
        self._turn.listener(Progress(analyst=call.analyst, status=status, message=message))


SUBJECT = "ticker"
"""In session state: the security under discussion, which "it" stands for."""
LAST_CALL = "last_call"
"""In session state: the last tool that answered, and its arguments, for "and AMD?" or "what if I retire at 60?"."""
GROUP = "compared"
"""In session state: the securities last compared, or else the last two discussed, which "which" chooses among."""
ASKED = "asked"
"""In session state: the user's last request, which stands while they answer our questions about it."""
NAMED = "named"
"""In session state: the securities that this request named."""
MOST_STOCKS = 5
MOST_EVIDENCE = 1000
"""Facts of an answer's tables that are weighed for a model. Weighing thousands of tax lots would stall a server."""


def keep_profile(context: Context, answer: Answer) -> None:
    """Copy a profile that a specialist has saved into session state, where other agents can read it."""
    for key, kind in (("financial_profile", FinancialProfile), ("user_risk_profile", RiskProfile)):
        if isinstance(profile := getattr(answer, "profile", None), kind):
            context.state[key] = profile.model_dump(mode="json")


def _without_nulls(value: Any) -> Any:
    """A model writes null for what it does not know, where a program means that a saved value be cleared."""
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return [*map(_without_nulls, value)] if isinstance(value, list) else value


class AdvisorTool(SkillTool):
    """A tool, as an ADK agent holds it."""

    def __init__(self, tool: Tool) -> None:
        super().__init__(tool.skill, quotes=tool.quotes)
        self.tool = tool

    async def answer(self, arguments: dict[str, Any], context: ToolContext) -> Answer:
        turn = turn_of(context)
        if turn.chosen_by_model:
            arguments = _without_nulls(arguments)
            check_grounded(self.schema, arguments, turn)
        elif turn.request is None:
            for name in self.schema.get("required", ()):
                if name not in arguments:
                    raise Unanswered("", [question_for(self.skill, name, turn)])
        with acting_as(context.user_id), conversation(context.state, ProgressWatch(turn), context.session.id):
            answer = await self.tool.run(arguments, context=context, request=turn.request)
        for name, question in getattr(answer, "unknown", {}).items() if turn.request is None else ():
            if name in answer.facts or not gives_what_is_asked(
                answer, self.skill.headlines, context.state.get(ASKED, "")
            ):
                raise MissingInput(self.name, name, question)
        used = {name: answer.facts[name].value for name in getattr(answer, "assumptions", ())}
        self._remember(arguments, context, used=used)
        if len(arguments.get("tickers") or ()) > 1:
            context.state[GROUP] = arguments["tickers"]
            if context.state.get(SUBJECT) not in arguments["tickers"]:
                context.state[SUBJECT] = None
        if answer.ticker:
            before = context.state.get(SUBJECT)
            if answer.ticker not in (context.state.get(GROUP) or ()):
                context.state[GROUP] = [before, answer.ticker] if before and before != answer.ticker else None
            context.state[SUBJECT] = answer.ticker
        keep_profile(context, answer)
        return answer

    def _remember(self, arguments: dict[str, Any], context: ToolContext, **more: object) -> None:
        asked = context.state.get(ASKED, "")
        context.state[LAST_CALL] = {"name": self.name, "arguments": arguments, "asked": asked, **more}

    def refuse(self, error: AdvisorError, arguments: dict[str, Any], context: ToolContext) -> None:
        turn = turn_of(context)
        if isinstance(turn.request, RunTool):
            turn.fail(error)
        elif isinstance(error, Unanswered):
            if is_symbol(ticker := str(arguments.get("ticker", "")).upper()):
                context.state[SUBJECT] = ticker
            if len(tickers := arguments.get("tickers") or ()) > 1:  # "Which has more debt?" needs no profile.
                context.state[GROUP], context.state[LAST_CALL] = tickers, {"name": self.name, "arguments": arguments}
            # Code reads the profile from the user's answer, so the tool that sets it need not wait.
            ask_user(context, error, None if self.name == "set_investor_profile" else self.name, arguments)
        elif self._lacks_the_household(error) and not turn.chosen_by_model:
            question = Question(field=HOUSEHOLD, text=turn.worded(_TELL_ME))
            ask_user(context, Unanswered("", [question]), self.name, arguments)
        elif isinstance(error, MissingInput) and not turn.chosen_by_model:
            self._remember(arguments, context)  # a "what if" may come first
            question = question_for(self.skill, error.argument, turn, error.question)
            ask_user(context, Unanswered("", [question]), self.name, arguments)
        else:
            super().refuse(error, arguments, context)

    def _lacks_the_household(self, error: AdvisorError) -> bool:
        """An answer can be passed only to an argument of this tool. Any other input is saved with the household."""
        is_anothers = isinstance(error, MissingInput) and error.argument not in self.schema.get("properties", {})
        return is_anothers or isinstance(error, NoHousehold)

    def report(self, answer: Answer, context: ToolContext) -> dict[str, Any]:
        turn = turn_of(context)
        turn.listener(Answered(tool=self.name, answer=answer))
        if self.tool.shown:
            asked, given = context.state.get(ASKED, ""), context.state[LAST_CALL]["arguments"]
            named = context.state.get(NAMED) or []
            named = with_dividends(named) if self.name == "compare_investments" else named
            if not (turn.uses_model or turn.request) and (lead := lead_for(answer, asked, given, named)):
                turn.say(as_text(turn.voice.ours(lead)), restates="answered")
            turn.show(answer)
        if self.tool.concludes:
            turn.concluded = True
            return {"shown_to_user": answer.title}
        if len(answer.facts) > MOST_EVIDENCE:
            kept = [*islice(answer.facts, MOST_EVIDENCE), *answer.listed_facts()]
            answer = answer.model_copy(update={"facts": {name: answer.facts[name] for name in kept}})
        return self.inform(answer, context)
