"""One turn of a conversation: what it has learnt, said and spent so far."""

import asyncio
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents.context import Context
from google.adk.agents.readonly_context import ReadonlyContext
from google.genai import types
from pydantic import BaseModel

from advisor_core.agents.history import MAX_MESSAGE_CHARACTERS, text_of
from advisor_core.agents.settings import chosen_model
from advisor_core.agents.updates import Failed, Notice, Sentence
from advisor_core.agents.usage import Step, Usage, usage_of
from advisor_core.answers import Answer
from advisor_core.display import as_text
from advisor_core.errors import AdvisorError
from advisor_core.figure_check import Evidence
from advisor_core.messages import ENGLISH, ByScreen, Message, Value, Voice
from advisor_core.passages import Passage

EVIDENCE = "recent_evidence"
"""In session state: the essentials of the last few answers, so that a follow-up may repeat their figures."""
REMEMBERED_ANSWERS = 4
SHOWN = "(Shown: "
"""How the gist of a table begins: a model is told only its title."""


class _Markdown(Voice):
    """Escapes all but a way out that depends on the screen, which is ours alone, and may hold a `command`."""

    def ours(self, text: str) -> str:
        return super().ours(text) if isinstance(text, Message) and text.values else as_text(super().ours(text))

    def any(self, value: Value) -> str:
        if isinstance(value, ByScreen):
            return Voice(self.lang, self.entries, self.screen).any(value)
        return as_text(value) if type(value) is str else super().any(value)


class Finding(BaseModel):
    """An answer that prose may draw on, with the rating that code gave, if it gave one."""

    answer: Answer
    rating: str | None = None


@dataclass(eq=False)
class Turn:
    """Shared by every agent, tool and callback of one ADK invocation."""

    listener: Callable[[Any], None] = lambda update: None
    request: BaseModel | None = None
    """What a program asked for, where the turn did not begin with free text."""
    asked_lang: str | None = None
    voice: Voice = ENGLISH
    knows_language: bool = False
    """Whether the voice was chosen for this message. An analyst has no translations, and so has only English."""

    uses_model: bool = field(default_factory=lambda: chosen_model() is not None)
    """Whether a model routes and writes. It is cleared when the model fails."""
    plan: list[types.FunctionCall] | None = None
    """The tool calls that code has chosen and not yet made. None until code has been asked."""
    needs_tool: bool = False
    """Whether only a tool can answer the message, so that a model's prose in place of a call is worthless."""
    chosen_by_model: bool = False
    """Whether a model, and not code, chose the tool calls that are running."""
    concluded: bool = False
    """Whether the reply is complete, so that no model need add to it."""

    question: str = ""
    refers_to: str | None = None
    """The security under discussion, if the question points back to it, as with "it" or "compare"."""
    passed_tickers: set[str] = field(default_factory=set)
    """What the model has passed to tools so far that could be a ticker."""
    user_texts: list[str] = field(default_factory=list)
    earlier: list[dict[str, Any]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    at_hand: list[Finding] = field(default_factory=list)
    """What the model's instruction holds, such as the year's limits."""
    passages: list[Passage] = field(default_factory=list)
    """Those that the model has been given, numbered from 1."""
    names: dict[str, list[str]] | None = None
    """What the user calls each security, by ticker. None until they have been looked up."""
    worked: list[float] = field(default_factory=list)
    """The calculator's results on numbers that the model made up for an example."""
    untold: list[Answer] = field(default_factory=list)
    """Answers that the user has been neither shown nor told about."""
    steps: list[Step] = field(default_factory=list)
    text: str = ""
    gist: str = ""
    speaking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by a tool that says several things in a row, since tools may run at the same time."""
    _began: float = field(default_factory=time.perf_counter)

    @property
    def lang(self) -> str:
        """The language of the reply."""
        return self.voice.lang

    @property
    def usage(self) -> Usage:
        """What the turn has spent so far."""
        return usage_of(self.steps)

    @property
    def elapsed(self) -> float:
        """Seconds since the turn began."""
        return time.perf_counter() - self._began

    @contextmanager
    def step(self, kind: Any, name: str, request: str = "") -> Iterator[Step]:
        """Time the enclosed work as one line of the trace."""
        step = Step(kind=kind, name=name, request=request, started=self.elapsed)
        self.steps.append(step)
        try:
            yield step
        finally:
            step.seconds = self.elapsed - step.started

    def known(self) -> list[Finding]:
        """The findings of earlier turns, then of this one."""
        return [*map(Finding.model_validate, self.earlier), *self.at_hand, *self.findings]

    def evidence(self, findings: Sequence[Finding]) -> Evidence:
        """What prose may say: these findings, and what the user said."""
        evidence = Evidence()
        for finding in findings:
            evidence.add(finding.answer, rating=finding.rating)
        for ticker, names in (self.names or {}).items():
            if ticker in evidence.subjects:
                evidence.add_facts({}, ticker=ticker, names=names)
        for text in self.user_texts:
            evidence.add_user_text(text)
        evidence.worked += self.worked
        return evidence

    def forget_ratings(self, context: Context) -> None:
        """Stop prose from repeating the ratings of earlier turns."""
        self.earlier = context.state[EVIDENCE] = [each for each in self.earlier if not each.get("rating")]

    def say(self, text: str, restates: str | None = None, gist: str | None = None) -> None:
        """Add a paragraph that code wrote. `gist` is what a model may be told of it, where that is not all of it."""
        self.new_paragraph()
        self._add(Sentence(text=text, restates=restates))
        self.gist += text if gist is None else gist
        self.new_paragraph()

    def release(self, sentence: Sentence, gist: str) -> None:
        """Add a sentence that has passed the figure check."""
        self._add(sentence)
        self.gist += gist

    def new_paragraph(self) -> None:
        """Make what comes next start a paragraph."""
        if self.text and not self.text.endswith("\n\n"):
            self._add(Sentence(text="\n" if self.text.endswith("\n") else "\n\n"))
            self.gist += "\n"

    def show(self, answer: Answer) -> None:
        """Add an answer as code renders it, once: a model may repeat a call."""
        if (text := answer.text(self.voice)) not in self.text:
            self.say(text, restates="answered", gist=f"{SHOWN}{answer.title}.)")

    def worded(self, text: str) -> Message:
        """Our wording as this turn's reader has it. It keeps its template, so another screen can word it afresh."""
        message = Message(text)
        return Message.restored(self.voice.ours(message), message.template, message.values).caused_like(text)

    def notify(self, text: str) -> None:
        """Tell of a fault that does not stop the turn, once."""
        words = _Markdown(self.lang, self.voice.entries, self.voice.screen).ours(text)
        if words not in self.text:
            self.listener(Notice(text=self.worded(text)))
            self.say(words, restates="notice", gist="")

    def fail(self, error: AdvisorError) -> None:
        """End the turn with an error. It is told as it is, and never becomes evidence."""
        self.listener(Failed(code=error.code, message=error.message))
        self.say(self.voice.ours(error.message), restates="failed")
        self.concluded = True

    def _add(self, sentence: Sentence) -> None:
        self.text += sentence.text
        self.listener(sentence)


_offered: ContextVar[list[Turn]] = ContextVar("offered_turn")
_turns: weakref.WeakValueDictionary[str, Turn] = weakref.WeakValueDictionary()


@contextmanager
def running(turn: Turn) -> Iterator[None]:
    """Give `turn` to the next ADK invocation that starts inside. Under ADK's own tools, each makes its own."""
    token = _offered.set([turn])
    try:
        yield
    finally:
        _offered.reset(token)


def turn_of(context: ReadonlyContext) -> Turn:
    """The turn that an agent, a tool or a callback is part of."""
    if (turn := _turns.get(context.invocation_id)) is None:
        offered = _offered.get([])
        turn = _turns[context.invocation_id] = offered.pop() if offered else Turn()
        weakref.finalize(context.session, lambda kept: None, turn)  # it lives as long as the invocation's session
        turn.question = text_of(context.user_content)[:MAX_MESSAGE_CHARACTERS]
        turn.user_texts = [
            text_of(e.content)[:MAX_MESSAGE_CHARACTERS] for e in context.session.events if e.author == "user"
        ]
        turn.earlier = list(context.state.get(EVIDENCE) or [])
    return turn


def turn_by_id(invocation_id: str) -> Turn:
    """The turn of a running invocation."""
    return _turns[invocation_id]
