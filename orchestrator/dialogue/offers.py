"""Ending a turn with no tool: in words, or with choices of what may have been meant."""

import re
from collections.abc import Mapping

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.turn import Turn
from orchestrator.conversation.updates import Choice, Question
from orchestrator.language.phrases import plain
from orchestrator.tools.calling import Unanswered, Waiting, ask_user, keep_waiting

CHOICE = "choice"
_ORDINALS = ("first|yes|yeah|yep|si", "second", "third", "fourth", "fifth", "sixth")


def reply(turn: Turn, *paragraphs: str) -> list[FunctionCall]:
    """End the turn with these words, and no tool call."""
    for paragraph in paragraphs:
        turn.say(turn.voice.ours(paragraph), gist="")
    turn.concluded = True
    return []


def offer(
    context: CallbackContext, turn: Turn, question: str, choices: Mapping[str, list[FunctionCall]]
) -> list[FunctionCall]:
    """End the turn with a question, each of whose answers stands for some calls."""
    worded = {turn.voice.any(label): calls for label, calls in choices.items()}
    asked = Question(
        field=CHOICE, text=turn.worded(question), choices=[Choice(value=each, label=each) for each in worded]
    )
    ask_user(context, Unanswered("", [asked]), None, {})
    offered = {label: [{"name": each.name, "args": each.args} for each in calls] for label, calls in worded.items()}
    keep_waiting(context, Waiting(fields=[CHOICE], offered=offered))
    return []


def chosen(text: str, waiting: Waiting) -> list[FunctionCall] | None:
    """The calls of the choice that a message makes: by its words, some of them, or its place."""
    said, labels = (
        set(re.findall(r"\w+", plain(text))) - {"the", "one", "my", "it", "is", "s", "that"},
        list(waiting.offered),
    )
    by_place = [
        label
        for at, label in enumerate(labels)
        if any(re.fullmatch(f"{at + 1}|{_ORDINALS[at]}", each) for each in said)
    ]
    by_words = [label for label in labels if said and said <= set(re.findall(r"\w+", plain(label)))]
    by_words = by_words or [label for label in labels if said == {"both"} and len(waiting.offered[label]) == 2]
    picked = (
        [label for label in labels if plain(label) == plain(text)] or (by_place if len(said) == 1 else []) or by_words
    )
    return [FunctionCall(**each) for each in waiting.offered[picked[0]]] if len(picked) == 1 else None
