"""Asking the user a question, and keeping the tool call that waits for the answer."""

from collections.abc import Sequence
from typing import Any

from google.adk.agents.context import Context
from google.genai.types import FunctionCall
from pydantic import BaseModel

from advisor_core.agents.checked import call
from advisor_core.agents.turn import turn_of
from advisor_core.errors import BadInput
from advisor_core.messages import sentences
from orchestrator.conversation.updates import Question

WAITING = "waiting_call"
"""In session state: the `Waiting` call, if the last reply was a question."""


class Waiting(BaseModel):
    """What was asked, and the tool to call when it has been answered."""

    fields: list[str]
    tool: str | None = None
    arguments: dict[str, Any] = {}
    more: list[dict[str, Any]] = []
    """The arguments of the tool's other calls that wait with it, as in "should I buy AAPL and MSFT?"."""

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
