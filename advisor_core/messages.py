"""Gaps and notes that keep their cause, so that code never has to read it back out of the wording."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator

YAHOO, SEC = "Yahoo Finance", "SEC EDGAR"
"""The sources, as a caveat names them."""


class Cause(StrEnum):
    """Why something is missing or qualified."""

    SOURCE_DOWN = "source_down"
    """A source or an analyst did not answer."""
    REFUSED = "refused"
    """A source answered, and turned the request away."""
    STALE = "stale"
    """A source failed, and an expired reply of its stands in."""
    OLD = "old"
    """The source answered, but its newest figure is old."""
    SUSPECT = "suspect"
    """The data contradicts itself, so what depends on it is withheld."""
    REPAIRED = "repaired"
    """The data had a fault with one clear repair, which was made."""
    NOT_REPORTED = "not_reported"
    """Nobody gave it, or it does not apply."""

    @property
    def is_outage(self) -> bool:
        """Whether asking again later may do better."""
        return self in (Cause.SOURCE_DOWN, Cause.REFUSED, Cause.STALE)


class Caveat(BaseModel):
    """A gap or a note with its cause, as JSON holds it."""

    model_config = ConfigDict(frozen=True)

    text: str
    cause: Cause
    source: str | None = Field(None, description="The source or the analyst that it is about.")
    since: AwareDatetime | None = Field(None, description="When stale data was fetched, or what old data is dated.")


class Message(str):
    """A sentence that knows its cause. To a caller it is the English text."""

    caveat: Caveat

    def __new__(cls, text: str, cause: Cause, source: str | None = None, since: date | None = None) -> Self:
        message = super().__new__(cls, text)
        moment = since if since is None or isinstance(since, datetime) else datetime.combine(since, time(), UTC)
        message.caveat = Caveat(text=str(text), cause=cause, source=source, since=moment)
        return message

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.caveat.text, self.caveat.cause

    @classmethod
    def of(cls, caveat: Caveat) -> Self:
        """The message that a caveat records."""
        return cls(caveat.text, caveat.cause, caveat.source, caveat.since)


def reworded(original: str, text: str) -> str:
    """`text`, with the cause of `original` if that has one. Formatting a message into another drops its cause."""
    return Message.of(original.caveat.model_copy(update={"text": text})) if isinstance(original, Message) else text


def caveats_in(sentences: Iterable[str]) -> list[Caveat]:
    """The causes of those that have one, once each."""
    return list(dict.fromkeys(each.caveat for each in sentences if isinstance(each, Message)))


def with_causes(data: Any, *fields: str) -> Any:
    """JSON in which the sentences of these fields have got back the causes that its `caveats` records."""
    if not (isinstance(data, Mapping) and isinstance(data.get("caveats"), list)):
        return data
    known = {caveat.text: Message.of(caveat) for caveat in map(Caveat.model_validate, data["caveats"])}
    listed = {name: data[name] for name in fields if isinstance(data.get(name), list)}
    return {**data, **{name: [known.get(str(each), each) for each in listed[name]] for name in listed}}


def _kept(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return value if isinstance(value, Message) else validate(value)


Wording = Annotated[str, WrapValidator(_kept)]
"""A field for text that may be a `Message`, which pydantic would otherwise copy to a plain string."""
