import time
from types import SimpleNamespace

import pytest

from advisor_core.market import cache, pace, reuse
from tests.market.constructed import constructed_server, invented, yahoo  # noqa: F401


@pytest.fixture
def later(monkeypatch):
    """Move the cache's clock on by a timedelta."""
    ahead = []
    for module in (cache, reuse):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: time.time() + sum(ahead)))
    return lambda span: ahead.append(span.total_seconds())


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that pacing and backing off ask for, which are not taken."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(sleep=sleep))
    return asked
