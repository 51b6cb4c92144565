"""What a turn reports as it runs. A plain client prints each `Sentence`. A richer one draws the others too."""

from typing import Literal

from pydantic import BaseModel, Field

from advisor_core.agents.updates import Answered, Failed, Notice, Sentence
from advisor_core.agents.usage import Step, Usage
from advisor_core.messages import Message, Wording, composite
from orchestrator.advice.report import Report
from orchestrator.analysts.caveats import Flag
from orchestrator.storage.saving import NotSaved

__all__ = [
    "Answered",
    "Choice",
    "Failed",
    "Finished",
    "Notice",
    "Progress",
    "Question",
    "Rated",
    "Reported",
    "Sentence",
    "Update",
]

Status = Literal["working", "done", "failed", Flag]
"""An analyst that answered on faulty data has the word for that in place of `done`."""


class Progress(BaseModel):
    """What an analyst is doing."""

    kind: Literal["progress"] = "progress"
    analyst: str
    status: Status
    message: Wording = ""

    def text(self) -> str:
        """`Data analyst: working`."""
        return composite(Message(self.analyst.replace("_", " ").capitalize()), Message(self.status))


class Rated(BaseModel):
    """The computed report, before any model has written a word. Its narrative is the template's."""

    kind: Literal["rated"] = "rated"
    report: Report


class Reported(BaseModel):
    """A finished report."""

    kind: Literal["reported"] = "reported"
    report: Report
    markdown: str
    version: int | None = Field(description="Null when it was not saved.")
    not_saved: NotSaved | None = Field(None, description="Set when an outage is the reason for that.")


class Choice(BaseModel):
    """One answer to a question. Saying its `value` picks it."""

    value: str
    label: Wording


class Question(BaseModel):
    """Something that the advisor needs to know. What was asked for goes on when the user has answered."""

    kind: Literal["question"] = "question"
    field: str
    text: Wording
    choices: list[Choice] = []


class Finished(BaseModel):
    """The last update of a turn."""

    kind: Literal["finished"] = "finished"
    text: str = Field(description="The whole reply, in Markdown.")
    usage: Usage
    trace: list[Step]


Update = Progress | Rated | Sentence | Question | Reported | Answered | Notice | Failed | Finished
