from contextlib import ExitStack

import pytest

from orchestrator.runtime import Runtime
from tests.support.standin.cast import cast
from tests.support.standin.server import StandIn


@pytest.fixture
async def runtime():
    async with Runtime() as running:
        yield running


@pytest.fixture
def market_of(monkeypatch):
    """Switch to a stand-in that also has these securities. Each has its own address, so nothing cached carries over."""
    with ExitStack() as servers:

        def switch(*records):
            server = servers.enter_context(StandIn([*cast(), *records]))
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return server

        yield switch
