"""Calls and their outcomes, between a server and one worker. Only these two hold the socket, so pickle is safe."""

import asyncio
import io
import pickle
import socket
import traceback
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Self

from advisor_core.errors import AdvisorError

Work = Callable[[], Awaitable[Any]]

_LENGTH_BYTES = 8


class Call(NamedTuple):
    """Work for the other side."""

    number: int
    work: Work


class Outcome(NamedTuple):
    """What the call of that number returned or raised."""

    number: int
    value: Any = None
    error: Exception | None = None

    @classmethod
    async def of(cls, call: Call) -> Self:
        """Do the work."""
        try:
            return cls(call.number, await call.work())
        except AdvisorError as error:
            return cls(call.number, error=error)
        except Exception as error:
            return cls(call.number, error=_portable(error))

    def result(self) -> Any:
        """Return or raise as the call did."""
        if self.error:
            raise self.error
        return self.value


class Channel:
    """One end of the socket."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        """Take charge of a socket."""
        return cls(*await asyncio.open_connection(sock=end))

    def send(self, packed: bytes) -> None:
        """Queue what `pack` made."""
        self._writer.write(len(packed).to_bytes(_LENGTH_BYTES))
        self._writer.write(memoryview(packed))  # or what the socket cannot take yet is copied twice

    async def receive(self) -> Call | Outcome | None:
        """The next message, or `None` if the other side has gone."""
        try:
            packed = await self._reader.readexactly(int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES)))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None
        message: Call | Outcome = pickle.loads(packed)
        return message

    def close(self) -> None:
        """Hang up, and drop what is unsent."""
        self._writer.transport.abort()


def pack(message: Call | Outcome) -> bytes:
    """A message as it is sent."""
    packed = io.BytesIO()
    _Pickler(packed).dump(message)
    return packed.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Pickle would call an error's class with its message, which is not what every class takes.
        if isinstance(value, AdvisorError):
            return _error, (type(value), value.args), vars(value)
        return NotImplemented


def _error(kind: type[AdvisorError], args: tuple[object, ...]) -> AdvisorError:
    return kind.__new__(kind, *args)


def _portable(error: Exception) -> Exception:
    """A fault that can be sent, with where it happened: a traceback itself cannot be."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(type(error).__name__)
    copy.add_note("".join(traceback.format_tb(error.__traceback__)))
    return copy
