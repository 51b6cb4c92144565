"""A deployment to test: the one that `INTEGRATION_*_URL` names, or else `advisor up`.

Only the fictional companies are asked about, so the deployment needs no market data.
"""

import os

import pytest

from advisor_core.analysts import ANALYSTS
from tests.support.servers import running

SERVICES = (*ANALYSTS, "orchestrator")


@pytest.fixture(scope="session")
def key():
    """An API key, if the deployment needs one."""
    return os.environ.get("INTEGRATION_KEY")


@pytest.fixture(scope="session")
def addresses(tmp_path_factory):
    """Each service's address."""
    given = {name: os.environ.get(f"INTEGRATION_{name.upper()}_URL") for name in SERVICES}
    if any(given.values()):
        assert all(given.values()), f"give all four addresses, or none: {given}"
        yield {name: url.rstrip("/") for name, url in given.items()}
    else:
        with running("advisor", "up", "--port", 0, ADVISOR_HOME=tmp_path_factory.mktemp("up")) as up:
            yield up.addresses(len(SERVICES))


@pytest.fixture(params=ANALYSTS)
def analyst_url(request, addresses):
    return addresses[request.param]


@pytest.fixture(params=SERVICES)
def service(request):
    return request.param
