"""Whose request is being served. Everything stored is scoped to this owner."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LOCAL_OWNER = "local"
"""The one user of a laptop, or of a server with no authentication."""
ORCHESTRATOR = "service:orchestrator"
"""The owner of what the orchestrator asks of an analyst. No team's name holds a colon."""

_owner: ContextVar[str] = ContextVar("owner", default=LOCAL_OWNER)


def current_owner() -> str:
    """The owner of the running request. It is also the ADK user ID."""
    return _owner.get()


def context_mark(session_id: str | None = None) -> str:
    """How the IDs of the current owner's contexts with analysts start, or those of one of its conversations.

    An analyst files all under the orchestrator's name, so this is how a deletion finds them.
    """
    names = [current_owner()] if session_id is None else [current_owner(), session_id]
    return "".join(f"{hashlib.sha256(name.encode()).hexdigest()[:16]}-" for name in names)


@contextmanager
def acting_as(owner: str) -> Iterator[None]:
    """Serve the enclosed work for `owner`."""
    token = _owner.set(owner)
    try:
        yield
    finally:
        _owner.reset(token)
