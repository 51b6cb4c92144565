"""What every skill and tool returns: facts for programs, and the same as text for people and models."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, Field, computed_field, model_validator

from advisor_core.display import as_text, markdown_table, show
from advisor_core.facts import Fact, label_of
from advisor_core.messages import Cause, Caveat, Message, Wording, caveats_in, with_causes

_LOSSES = (Cause.SOURCE_DOWN, Cause.REFUSED, Cause.SUSPECT)


class Table(BaseModel):
    """Rows to show. A cell that is the id of one of the answer's facts shows that fact; any other is plain text."""

    title: str
    columns: list[str]
    rows: list[list[str]]


class Answer(BaseModel):
    """Facts, with what qualifies them and what is missing."""

    title: str
    ticker: str | None = None
    facts: dict[str, Fact] = {}
    details: dict[str, str] = Field({}, description="What is not a figure, such as a sector or a date, by its name.")
    tables: list[Table] = []
    notes: list[Wording] = Field([], description="Findings, assumptions and cautions.")
    gaps: list[Wording] = Field([], description="What is missing, and why.")

    @model_validator(mode="before")
    @classmethod
    def _with_causes(cls, data: Any) -> Any:
        return with_causes(data, "notes", "gaps")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def caveats(self) -> list[Caveat]:
        """The cause of each gap, and of each note that has one."""
        gaps = (gap if isinstance(gap, Message) else Message(gap, Cause.NOT_REPORTED) for gap in self.gaps)
        return caveats_in([*self.notes, *gaps])

    def with_caveats(self, met: Iterable[str]) -> Self:
        """The answer, opening with what it does not yet say of these. What was withheld or lost is a gap."""
        unsaid = [each for each in dict.fromkeys(met) if each not in self.notes and each not in self.gaps]
        gaps = [each for each in unsaid if isinstance(each, Message) and each.caveat.cause in _LOSSES]
        notes = [each for each in unsaid if each not in gaps]
        return self.model_copy(update={"notes": notes + self.notes, "gaps": gaps + self.gaps}) if unsaid else self

    def sections(self) -> list[str]:
        """Markdown for what a subclass adds."""
        return []

    def listed_facts(self) -> list[str]:
        """The ids that the text lists one by one: those that no table shows."""
        tabled = {cell for table in self.tables for row in table.rows for cell in row}
        return [fact_id for fact_id in self.facts if fact_id not in tabled]

    def text(self) -> str:
        """The answer as Markdown."""
        blocks = [f"### {as_text(self.title)}"]
        blocks.append("\n".join(f"- {as_text(name)}: {as_text(value)}" for name, value in self.details.items()))
        if rows := [self._row(fact_id) for fact_id in self.listed_facts()]:
            blocks.append(markdown_table(["Figure", "Value", "As of", "Source or formula"], rows))
        for table in self.tables:
            cells = [[show(self.facts[c]) if c in self.facts else as_text(c) for c in row] for row in table.rows]
            blocks += [f"**{as_text(table.title)}**", markdown_table([as_text(c) for c in table.columns], cells)]
        blocks += self.sections()
        blocks.append("\n".join(f"- {as_text(note)}" for note in self.notes))
        blocks.append("\n".join(f"- Missing: {as_text(gap)}" for gap in self.gaps))
        return "\n\n".join(filter(None, blocks))

    def _row(self, fact_id: str) -> list[str]:
        fact = self.facts[fact_id]
        origin = as_text(fact.source) if fact.source else f"`{fact.formula}`"
        return [as_text(label_of(fact_id, fact)), show(fact), fact.as_of.isoformat(), origin]
