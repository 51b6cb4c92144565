"""Errors that a user can act on. Each message names the cause and the way out."""

from typing import ClassVar

from advisor_core.messages import Cause, Message, sentences


class AdvisorError(Exception):
    """Something could not be done. `code` names the kind on the wire."""

    code: ClassVar[str] = "failed"
    cause: ClassVar[Cause] = Cause.SOURCE_DOWN
    """Of the gap that it leaves in an answer that goes on without the failed part."""

    def __init__(self, *args: object, source: str | None = None) -> None:
        super().__init__(*args)
        self.source = source

    @property
    def message(self) -> Message:
        """What it says, for a screen to write out. `str` of the error is the English for a terminal."""
        return Message(self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else str(self))

    def as_gap(self, before: str = "", after: str = "") -> Message:
        """The gap that this leaves, between sentences that say what it costs."""
        return sentences(before, self.message, after).because(self.cause, self.source)


class BadInput(AdvisorError):
    """An argument, a file or a setting is wrong, and the caller can correct it."""

    code = "bad_input"
    cause = Cause.NOT_REPORTED


class UnknownTicker(BadInput):
    """The source answered, and has no such security."""

    code = "unknown_ticker"


class NotFound(AdvisorError):
    """Nothing of that name is stored for this owner."""

    code = "not_found"
    cause = Cause.NOT_REPORTED


class NoData(AdvisorError):
    """The security exists, but the source lacks what was asked for."""

    code = "no_data"
    cause = Cause.NOT_REPORTED


class SuspectData(NoData):
    """The source's data contradicts itself, and has no clear repair."""

    code = "suspect_data"
    cause = Cause.SUSPECT


class SourceDown(AdvisorError):
    """A data source did not answer. This says nothing about the ticker."""

    code = "source_down"

    def __init__(self, *args: object, source: str | None = None, pause: float = 0) -> None:
        super().__init__(*args, source=source)
        self.pause = pause
        """Seconds for which the source is best left alone."""


class Refused(SourceDown):
    """A data source turned the request away."""

    cause = Cause.REFUSED


class RateLimited(Refused):
    """A data source asked us to slow down."""

    code = "rate_limited"


class AnalystDown(AdvisorError):
    """An analyst could not be reached, or did not answer by the deadline."""

    code = "analyst_down"


_BY_CODE = {
    kind.code: kind
    for kind in (BadInput, UnknownTicker, NotFound, NoData, SuspectData, SourceDown, RateLimited, AnalystDown)
}


def from_wire(code: str, message: str, cause: str | None = None) -> AdvisorError:
    """The error that a remote agent reported."""
    kind = Refused if (code, cause) == (Refused.code, Refused.cause) else _BY_CODE.get(code, AdvisorError)
    return kind(message)
