from datetime import timedelta

import pytest

from orchestrator.runtime import Runtime
from tests.market.conftest import later, pauses  # noqa: F401
from tests.web.conftest import open_tab  # noqa: F401

STALE, TOO_OLD = timedelta(days=3), timedelta(days=30)
"""How long ago the cache was filled: it may stand in, or it is as good as empty."""


@pytest.fixture(autouse=True)
def _no_waiting(pauses, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ADVISOR_SEC_CONTACT", "tests@example.com")


@pytest.fixture
async def runtime():
    async with Runtime() as running:
        yield running
