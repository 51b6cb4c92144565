import os
import signal
import socket

import pytest
from hypothesis import HealthCheck, settings

from advisor_core import database
from tests.support.recordings import ABSENT, SHARED, replaying
from tests.support.standin.cast import cast
from tests.support.standin.server import StandIn

# A shell starts a background job with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# `make test` leaves out tests with these marks. A test gets one from its path, or from a fixture that it uses.
MARKS = {
    "recordings": ("replay_server", "constructed_server", "market_of"),
    "browser": ("open_tab",),
    "cluster": ("postgres", "ledger_postgres", "postgresql", "serving/test_cluster.py", "deploy/", "interop/"),
    "fuzzing": ("web/test_api.py::test_schemathesis",),
    "packaging": ("packaging/test_install.py",),
    "real_model": ("real_model/",),
}


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = getattr(item, "callspec", None) and item.callspec.params
        # A fixture with a parameter for each database asks for PostgreSQL only once it runs.
        uses = {*item.fixturenames, *(value for value in (parameters or {}).values() if str(value) == "postgresql")}
        path = item.nodeid.removeprefix("tests/")
        for mark, signs in MARKS.items():
            if any(path.startswith(sign) if "/" in sign else sign in uses for sign in signs):
                item.add_marker(mark)
        if item.get_closest_marker("recordings") and not SHARED.is_dir():
            item.add_marker(pytest.mark.skip(ABSENT))


@pytest.fixture(scope="session")
def dead_url():
    """An address of ours that refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def _offline(dead_url, tmp_path_factory):
    """No test sees the developer's settings, keys or data, or reaches a real source."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith("ADVISOR_") or name.endswith(("_API_KEY", "_ANALYST_URL"))
            if ours and not name.startswith("INTEGRATION_"):
                patch.delenv(name)
        patch.setenv("ADVISOR_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ADVISOR_MODEL", "none")
        patch.setenv("ADVISOR_YAHOO_RATE", "1000")
        patch.setenv("ADVISOR_YAHOO_URL", dead_url)
        patch.setenv("ADVISOR_SEC_URL", dead_url)
        yield


@pytest.fixture(autouse=True)
async def home(tmp_path, monkeypatch):
    """An empty home folder for each test."""
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "home"))
    yield tmp_path / "home"
    await database.close()


@pytest.fixture
def standin(monkeypatch):
    """Yahoo and the SEC over invented companies, for this test alone."""
    with StandIn(cast()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(scope="session")
def replay_server():
    with replaying() as server:
        yield server


@pytest.fixture
def replay(replay_server, monkeypatch):
    """Yahoo and the SEC, played back, with no requests counted and no faults set."""
    replay_server.reset()
    for name, value in replay_server.environment.items():
        monkeypatch.setenv(name, value)
    yield replay_server
    replay_server.reset()
