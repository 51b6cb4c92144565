import asyncio
import time
from types import SimpleNamespace

import pytest

from advisor_core.market import cache
from advisor_core.market.cache import pace, source_state
from tests.market.constructed import constructed_server, invented, yahoo  # noqa: F401


@pytest.fixture
def later(monkeypatch):
    """Move the cache's clock on by a timedelta."""
    ahead = []
    monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda: time.time() + sum(ahead)))
    return lambda span: ahead.append(span.total_seconds())


@pytest.fixture
def pauses(monkeypatch):
    """The waits that pacing and backing off ask for. They are not taken: their clock is moved on."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    for module in (pace, source_state):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: time.time() + sum(asked)))
    return asked
