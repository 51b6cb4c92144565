"""Asking an analyst. It is always over A2A, whether the analyst runs elsewhere or was started here."""

import asyncio
import contextvars
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar
from uuid import uuid4

from opentelemetry import trace
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from advisor_core.analysts import named
from advisor_core.answers import Answer
from advisor_core.db import database
from advisor_core.errors import AdvisorError, AnalystDown, BadInput
from advisor_core.messages import Caveat, Message
from advisor_core.owners import context_mark
from advisor_core.serving.settings import AccessSettings
from orchestrator.analysts.caveats import cautions_of, note_caveats
from orchestrator.analysts.connection import Connection
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.heavy import in_server

__all__ = ["Call", "address", "as_json", "ask", "card", "close", "conversation", "parse_answer"]

A = TypeVar("A", bound=Answer)


class State(Protocol):
    """A session's state: ADK's, or a plain dict."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, value: Any, /) -> None: ...


@dataclass(frozen=True)
class Call:
    """How a question to an analyst stands. `message` is the cause of a failure."""

    analyst: str
    skill: str
    context_id: str
    status: Literal["started", "done", "failed", "cancelled"]
    message: str = ""
    caveats: tuple[Caveat, ...] = ()
    """What was down, stale, old, suspect or repaired."""


@dataclass(frozen=True)
class _Conversation:
    state: State = field(default_factory=dict[str, Any])
    on_progress: Callable[[Call], object] | None = None
    session_id: str | None = None

    def context_id(self, analyst: str) -> str:
        key = f"{analyst}_context_id"
        if not self.state.get(key):
            self.state[key] = context_mark(self.session_id) + uuid4().hex[:16]
        return str(self.state.get(key))

    def report(self, call: Call) -> None:
        if self.on_progress:
            self.on_progress(call)


class EmbeddedAnalyst:
    """It listens on loopback, and answers only to a key that never leaves the process."""

    def __init__(self, name: str) -> None:
        self.key = secrets.token_urlsafe(32)
        self._address: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._stop = asyncio.Event()
        # It outlives the call that starts it, so it must not inherit that call's owner, deadline or trace.
        self._life = asyncio.create_task(self._live(name), context=contextvars.Context())

    @property
    def has_ended(self) -> bool:
        """Whether it has stopped, or could not start."""
        return self._life.done()

    async def address(self) -> str:
        """Where it listens. Raises what kept it from starting."""
        return await asyncio.shield(self._address)

    async def close(self) -> None:
        """Stop it."""
        self._stop.set()
        await self._life

    async def _live(self, name: str) -> None:
        try:
            await database.check_writable()  # or each of its tasks would fail, and the analyst get the blame
            async with _serving(name, self.key) as url:
                self._address.set_result(url)
                await self._stop.wait()
        except Exception as error:
            if self._address.done():
                raise
            self._address.set_exception(error)


def _serving(name: str, key: str) -> AbstractAsyncContextManager[str]:
    # Imported here because a process whose analysts run elsewhere never needs a server.
    from advisor_core.serving.access.gate import Access
    from advisor_core.serving.analyst import as_agent, installed_analyst
    from advisor_core.serving.server import serving
    from advisor_core.serving.settings import AccessSettings

    access = Access(name, AccessSettings.model_construct(auth="required"), key)
    return serving(as_agent(installed_analyst(name)), access)


class _Analysts:
    """One event loop's connections, and the analysts that it started."""

    def __init__(self) -> None:
        self._embedded: dict[str, EmbeddedAnalyst] = {}
        self._connections: dict[tuple[str, str, str | None], Connection] = {}

    async def address(self, analyst: str) -> tuple[str, str | None]:
        if url := AnalystSettings.current().url_of(analyst):
            secret = AccessSettings.current().analyst_key
            return url, secret.get_secret_value() if secret else None
        if analyst not in self._embedded or self._embedded[analyst].has_ended:
            self._embedded[analyst] = EmbeddedAnalyst(analyst)
        embedded = self._embedded[analyst]
        return await embedded.address(), embedded.key

    async def connection(self, analyst: str) -> Connection:
        url, key = await self.address(analyst)
        if (analyst, url, key) not in self._connections:
            embedded = not AnalystSettings.current().url_of(analyst)
            self._connections[analyst, url, key] = Connection(analyst, url, key, embedded)
        return self._connections[analyst, url, key]

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections.values()))
        await asyncio.gather(*(analyst.close() for analyst in self._embedded.values()))


_conversation: ContextVar[_Conversation | None] = ContextVar("conversation", default=None)
_by_loop: dict[asyncio.AbstractEventLoop, _Analysts] = {}
_tracer = trace.get_tracer("advisor")


@contextmanager
def conversation(
    state: State, on_progress: Callable[[Call], object] | None = None, session_id: str | None = None
) -> Iterator[None]:
    """Make the enclosed questions keep one context with each analyst, in `state`, and report their progress."""
    token = _conversation.set(_Conversation(state, on_progress, session_id))
    try:
        yield
    finally:
        _conversation.reset(token)


@in_server
async def ask(analyst: str, skill: str, arguments: Mapping[str, Any], answer: type[A]) -> A:
    """Run an analyst's skill. Raises the analyst's own `AdvisorError`, or `AnalystDown`."""
    talk = _conversation.get() or _Conversation()
    context_id = talk.context_id(analyst)
    question, ticker = f"{analyst} {skill} {arguments}", arguments.get("ticker")
    talk.report(Call(analyst, skill, context_id, "started"))
    try:
        with _tracer.start_as_current_span(f"ask {analyst}", kind=trace.SpanKind.CLIENT):
            connection = await _analysts().connection(analyst)
            data = await connection.run(
                skill, as_json(arguments), context_id, AnalystSettings.current().analyst_timeout
            )
            result = parse_answer(analyst, data, answer)
    except AdvisorError as error:
        error.source = error.source or Message(analyst.replace("_", " ").capitalize())
        caveats = cautions_of(Answer(title=skill, gaps=[error.as_gap()]))
        note_caveats(question, ticker, caveats)
        talk.report(Call(analyst, skill, context_id, "failed", error.message, tuple(caveats)))
        raise
    except asyncio.CancelledError:
        talk.report(Call(analyst, skill, context_id, "cancelled"))
        raise
    caveats = cautions_of(result)
    note_caveats(question, result.ticker or ticker, caveats)
    talk.report(Call(analyst, skill, context_id, "done", caveats=tuple(caveats)))
    return result


async def address(analyst: str) -> tuple[str, str | None]:
    """Where an analyst listens, and the key for it. One with no address set is started."""
    return await _analysts().address(analyst)


async def card(analyst: str) -> Any:
    """The agent card that an analyst serves. Raises `AnalystDown` unless it is ready for work."""
    return await (await _analysts().connection(analyst)).card()


async def close() -> None:
    """Close this event loop's connections, and stop the analysts that it started."""
    if analysts := _by_loop.pop(asyncio.get_running_loop(), None):
        await analysts.close()


def _analysts() -> _Analysts:
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        for ended in [other for other in list(_by_loop) if other.is_closed()]:
            _by_loop.pop(ended, None)
        _by_loop[loop] = _Analysts()
    return _by_loop[loop]


def as_json(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A skill's arguments, as they go on the wire."""
    try:
        # NaN is not JSON. As text it reaches the analyst, which names the argument that it spoils.
        return dict(from_json(to_json(dict(arguments), inf_nan_mode="strings")))
    except ValueError:
        raise BadInput("The arguments hold something that is not valid text or a number. Type them again.") from None


def parse_answer(analyst: str, data: dict[str, Any], answer: type[A]) -> A:
    """What an analyst sent, as its model. Raises `AnalystDown` if it does not fit."""
    try:
        return answer.model_validate(data)
    except ValidationError:
        raise AnalystDown(
            Message(
                "{who} sent an answer of the wrong shape. "
                "Check that {variable} is this analyst's, and that both are of the same release.",
                who=named(analyst),
                variable=f"{analyst.upper()}_URL",
            )
        ) from None
