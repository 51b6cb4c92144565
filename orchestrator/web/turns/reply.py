"""A turn as the page shows it: the runtime's updates, folded into blocks."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, computed_field

from advisor_core.agents.updates import ShownFigure
from advisor_core.agents.usage import Step, Usage, usage_of
from advisor_core.display import show
from advisor_core.messages import Caveat
from orchestrator.advice.rating import Rating
from orchestrator.advice.report import Report
from orchestrator.analysts.caveats import Flag, flag_of
from orchestrator.conversation import updates
from orchestrator.conversation.updates import Failed, Notice, Progress, Question, Update
from orchestrator.storage.saving import NotSaved
from orchestrator.tools.registry import TOOLS
from orchestrator.web import views
from orchestrator.web.views import AnswerView, on_page

CARD_FACTS = ("price", "fair_value", "target_price")


class Prose(BaseModel):
    """Checked Markdown."""

    kind: Literal["prose"] = "prose"
    text: str
    figures: list[ShownFigure] = Field([], description="Those that a model stated, each with its fact.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def elements(self) -> list[views.Element | str]:
        """The same, as elements."""
        return views.parse_prose(self.text)


class ReportCard(BaseModel):
    """The gist of a report."""

    kind: Literal["report"] = "report"
    ticker: str
    name: str
    as_of: date
    rating: Rating | None
    adjusted: bool = Field(False, description="It rests on the user's assumptions, so its rating is theirs.")
    confidence: str | None
    partial: bool = Field(description="Whether an analyst did not answer.")
    cautions: list[Caveat] = []
    flag: Flag | None = Field(None, description="The gravest of the cautions, in a word.")
    shown: dict[str, str] = Field(description="The price, the value and the target with their units, by fact id.")
    version: int | None = Field(description="Null until the report has been saved.")
    not_saved: NotSaved | None = None

    @classmethod
    def of(cls, report: Report, version: int | None, not_saved: NotSaved | None = None) -> Self:
        """A report's card."""
        return cls(
            **report.model_dump(include={"ticker", "name", "as_of", "rating", "confidence"}),
            cautions=on_page(report.cautions, report.lang),
            adjusted=bool(report.overrides),
            partial=bool(report.briefs.failures),
            flag=flag_of(report.cautions),
            shown={name: show(report.facts[name], report.lang) for name in CARD_FACTS if name in report.facts},
            version=version,
            not_saved=not_saved,
        )


class ToolResult(BaseModel):
    """A tool's answer."""

    kind: Literal["answer"] = "answer"
    view: AnswerView


Block = Annotated[Prose | ReportCard | ToolResult | Question | Notice | Failed, Field(discriminator="kind")]
State = Literal["running", "finished", "stopped", "interrupted"]


class TurnView(BaseModel):
    """What was asked, and all that has been answered so far."""

    id: str
    conversation: str
    asked: str
    started_at: datetime
    ended_at: datetime | None = None
    state: State = Field("running", description="`interrupted`: its server stopped before it ended.")
    progress: dict[str, Progress] = Field({}, description="The latest word from each analyst.")
    blocks: list[Block] = []
    usage: Usage = Usage()
    trace: list[Step] = []

    def apply(self, update: Update) -> None:
        """Take in the next update."""
        match update:
            case Progress():
                self.progress[update.analyst] = on_page(update)
            case updates.Sentence():
                self._say(update)
            case updates.Rated():
                self.blocks.append(ReportCard.of(update.report, None))
            case updates.Reported():
                self._settle(ReportCard.of(update.report, update.version, update.not_saved))
            case updates.Answered() if update.tool not in TOOLS or TOOLS[update.tool].shown:
                self.blocks.append(ToolResult(view=AnswerView.of(update.answer)))
            case Question() | Notice():  # the turn has worded them, in its own language
                self.blocks.append(update)
            case Failed():
                self.blocks.append(on_page(update))

    def end(self, state: State) -> None:
        """Mark it as over."""
        self.state, self.ended_at, self.usage = state, datetime.now(UTC), usage_of(self.trace)

    def _say(self, sentence: updates.Sentence) -> None:
        if sentence.restates:  # the update that it puts into words has a block of its own
            return
        figures = [on_page(each) for each in sentence.figures]
        if self.blocks and isinstance(last := self.blocks[-1], Prose):
            last.text += sentence.text
            last.figures += figures
        elif sentence.text.strip():
            self.blocks.append(Prose(text=sentence.text, figures=figures))

    def _settle(self, card: ReportCard) -> None:
        for index, block in enumerate(self.blocks):
            if isinstance(block, ReportCard) and block.ticker == card.ticker and block.version is None:
                self.blocks[index] = card
                return
        self.blocks.append(card)
