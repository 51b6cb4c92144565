"""Where a planning tool works: its arguments become assumptions, and its results become an answer."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import cache
from operator import not_
from typing import Any, Literal, Self, cast, get_type_hints

from pydantic import Field

from advisor_core.answers import Answer
from advisor_core.display import as_text, markdown_table
from advisor_core.errors import BadInput, NotFound
from advisor_core.facts import GIVEN, label_of
from advisor_core.messages import ENGLISH, ByScreen, Message, Voice, Wording, composite, sentences
from advisor_core.sheet import A, Sheet
from advisor_core.skills import AnySkill
from advisor_core.units import MONEY
from orchestrator.planning import time_value
from orchestrator.planning.household import Household
from orchestrator.planning.inputs import NumericArgument, naming
from orchestrator.storage import profiles

Tone = Literal["good", "warn"]

SAVED = "Your saved profile"
TRIED = "Your saved profile, with the changes tried"
DEFAULT = "Default"


def worded(choice: str) -> Message:
    """One of our own choices, for a reader: `head_of_household` is "Head of household"."""
    return Message(choice.replace("_", " ").capitalize())


def lowered(label: str) -> Message:
    """Our label with no capital."""
    return Message("{label:lower}", label=Message(label))


def labelled(name: str, label: str) -> Message:
    """A label such as `VTI: expense ratio`. The name is data, unless it is a message."""
    return composite(name, lowered(label))


def span(first: object, last: object) -> Message:
    """From one day to another."""
    return Message("{first} to {last}", first=first, last=last)


class MissingInput(BadInput):
    """An argument was neither given nor saved. A conversation can ask `question`, and try again."""

    def __init__(self, tool: str, argument: str, question: str, saveable: bool = False) -> None:
        self.argument, self.question = argument, Message(question)
        needs = Message("{tool} needs {argument}.", tool=tool, argument=argument)
        saving = "Give it as an argument, or save it with build_financial_profile."
        way_out = Message(saving if saveable else "Give it as an argument.")
        super().__init__(
            sentences(ByScreen(needs, f"Fill in {argument.replace('_', ' ')}."), question, ByScreen(way_out))
        )


class NoHousehold(NotFound):
    """A tool needs something of the household that it takes no argument for."""

    def __init__(self) -> None:
        way_out = ByScreen(Message("Save it with build_financial_profile."), Message("Fill in My finances."))
        super().__init__(sentences("This needs your household, with at least your age and spending.", way_out))


class Judged(Answer):
    """An answer that may come to a verdict."""

    verdict: Wording | None = Field(None, description="It is also among the details.")
    tone: Tone | None = Field(None, description="Whether the verdict is good news or a warning, if it is either.")


class Plan(Judged):
    """The answer of a planning tool."""

    headlines: list[str] = Field([], description="Ids of the facts that matter most, if the tool names any.")
    currency: str = "USD"
    assumptions: list[str] = Field([], description="Ids of the facts that went in. Each is also an argument's name.")
    workings: list[str] = Field([], description="Ids of the facts that the text leaves out, to stay short.")
    choices: dict[str, tuple[Wording, Wording]] = Field(
        {}, exclude_if=not_, description="The label and value of each default that is no figure, by argument."
    )
    unknown: dict[str, Wording] = Field(
        {}, exclude_if=not_, description="The question for each argument that was taken as zero and decides the answer."
    )
    findings: dict[str, Wording] = Field({}, exclude_if=not_, description="Notes that each answer a question, by name.")

    def listed_facts(self) -> list[str]:
        unlisted = {*self.assumptions, *self.workings}
        return [fact_id for fact_id in super().listed_facts() if fact_id not in unlisted]

    def sections(self, voice: Voice = ENGLISH) -> list[str]:
        def ours(*texts: str) -> list[str]:
            return [as_text(voice.ours(text)) for text in texts]

        rows = [
            [*ours(label_of(name, fact)), voice.figure(fact), f"`{name}`", *ours(fact.source or DEFAULT)]
            for name, fact in ((name, self.facts[name]) for name in self.assumptions)
        ]
        rows += [[*ours(*choice), f"`{name}`", *ours(DEFAULT)] for name, choice in self.choices.items()]
        title, *columns = ours("Assumptions", "Assumption", "Value", "Argument", "From")
        return [f"**{title}**", markdown_table(columns, rows)] if rows else []


@cache
def _figures(tool: AnySkill) -> dict[str, tuple[NumericArgument, object]]:
    """Each numeric argument's declaration and default."""
    hints = get_type_hints(tool.function, include_extras=True)
    return {
        name: (mark, parameter.default)
        for name, parameter in inspect.signature(tool.function).parameters.items()
        for mark in getattr(hints[name], "__metadata__", ())
        if isinstance(mark, NumericArgument)
    }


class Worksheet(Sheet):
    """The sheet of one run of a tool, which knows its arguments and the saved profiles."""

    def __init__(self, tool: AnySkill, household: Household, currency: str) -> None:
        super().__init__(date.today(), currency=currency, functions=time_value.FUNCTIONS)
        self.tool, self.household = tool, household
        self.origin = SAVED
        """The source of what comes from the household."""
        self.workings: list[str] = []
        self.choices: dict[str, tuple[str, str]] = {}
        self.unknown: dict[str, str] = {}
        self.findings: dict[str, str] = {}
        self._judged: dict[str, str | None] = {}

    @classmethod
    async def open(cls, tool: AnySkill, arguments: Mapping[str, Any], tried: Household | None = None) -> Self:
        """Record each numeric argument that was given, has a default, or is in the saved profile or that `tried`."""
        currency = arguments.get("currency") or await profiles.base_currency()
        sheet = cls(tool, tried or await profiles.load(), currency)
        sheet.origin = TRIED if tried else SAVED
        for name, (figure, default) in _figures(tool).items():
            if (value := arguments.get(name, default)) is not None:
                sheet.assume(name, value, DEFAULT if value == default else GIVEN)
            elif figure.saved:
                sheet.assume(name, sheet.saved(figure.saved, is_money=figure.unit == MONEY), sheet.origin)
        return sheet

    def handed_to(self, tool: AnySkill) -> Self:
        """A sheet for another tool that works on the same assumptions, and has the same gaps."""
        sheet = type(self)(tool, self.household, self.currency)
        sheet.origin, sheet.facts, sheet.gaps = self.origin, dict(self.facts), list(self.gaps)
        sheet.workings = list(self.facts)
        return sheet

    def saved(self, field: str, is_money: bool = False) -> Any:
        """A field of either saved profile. Amounts saved in another currency do not count."""
        finances, risk = self.household.finances, self.household.risk
        if is_money and finances and finances.currency != self.currency:
            return None
        return getattr(finances, field, getattr(risk, field, None))

    def assume(self, name: str, value: float | None, source: str = DEFAULT, as_of: date | None = None) -> None:
        """Give an argument this value, unless it has one."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            self.put(name, value, figure.unit, figure.label, source, as_of)

    def settle(self, saved: Mapping[str, float]) -> None:
        """Give each argument that has no value a saved goal's, or else its usual one."""
        for name, (figure, _) in _figures(self.tool).items():
            if name in saved and figure.low <= saved[name] <= figure.high:
                self.assume(name, saved[name], SAVED)
            if isinstance(marks := self.tool.arguments.model_fields[name].json_schema_extra, dict):
                self.assume(name, cast(float | None, marks.get("default")))

    def given(self, name: str) -> float | None:
        """The argument's value, if the caller gave one."""
        return self.number(name) if name in self and self[name].source == GIVEN else None

    def assume_from(self, name: str, formula: str) -> None:
        """Work an argument out from others, unless it has a value."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            self.work(name, formula, figure.unit, figure.label)

    def require(self, name: str, question: str = "") -> None:
        """Raise `MissingInput` if the argument has no value. Left out, the question is made from its label."""
        if name not in self:
            figure, _ = _figures(self.tool)[name]
            question = question or Message("What is your {figure:lower}?", figure=Message(figure.label))
            raise MissingInput(self.tool.name, name, question, saveable=bool(figure.saved))

    def suppose_none(self, name: str, question: str) -> None:
        """Take an argument that has no value as zero. The answer rests on it, so a conversation asks first."""
        self.assume(name, 0)
        if self[name].source == DEFAULT:
            self.unknown[name] = Message(question)

    def choose(self, name: str, label: str, value: str, is_default: bool) -> None:
        """Show an argument that is no figure: among the details, and as an assumption if nobody chose it."""
        self.details[label] = value
        if is_default:
            self.choices[name] = Message(label), value

    def find(self, name: str, template: str, **values: Any) -> None:
        """Add a note that is itself the answer to a question, by its name in the `leads` of `phrases.toml`."""
        self.findings[name] = self.say(template, **values)
        self.notes.append(self.findings[name])

    def name_unknown_payments(self) -> None:
        """Add a gap for the saved debts that the saved monthly debt payments leave out."""
        if names := self.saved("debts_with_no_payment"):
            gap = "The payment on {names} is not known, so it is not counted. Give {minimum_payment}."
            self.gaps.append(naming(gap, names=names))

    def whole(self, fact_id: str) -> int:
        """The value of a fact that is a whole number."""
        return round(self[fact_id].value)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Facts added within are in the answer, but its text shows them only where a table does."""
        before = len(self)
        yield
        self.workings += list(self)[before:]

    def conclude(self, verdict: str, tone: Tone | None = None) -> None:
        """Give the answer its verdict."""
        self.details["Verdict"] = Message(verdict)
        self._judged = {"verdict": Message(verdict), "tone": tone}

    def answer(self, kind: type[A], title: str, **fields: Any) -> A:
        """Everything so far as a `Plan`, with the fields that `kind` adds."""
        if "months_averaged" not in self:  # no transactions were read
            self.facts.pop("history_months", None)
        fields["headlines"] = [fact_id for fact_id in self.tool.headlines if fact_id in self]
        fields["assumptions"] = [name for name in _figures(self.tool) if name in self]
        fields |= {"choices": self.choices, "unknown": self.unknown, "findings": self.findings}
        return super().answer(kind, title, currency=self.currency, workings=self.workings, **self._judged, **fields)
