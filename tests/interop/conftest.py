import os
import socket
import subprocess
from dataclasses import dataclass

import pytest

from tests.support.servers import BIN, running


@dataclass
class Deployment:
    addresses: dict
    key: str


@pytest.fixture(scope="session")
def deployment(tmp_path_factory):
    """`advisor up`, with a key. Yahoo never answers it, so a task on a real ticker runs until it is cancelled."""
    home = {"ADVISOR_HOME": str(tmp_path_factory.mktemp("up"))}
    create = [BIN / "advisor", "keys", "create", "research", "--rate", "0"]
    key = subprocess.run(create, env=os.environ | home, capture_output=True, text=True, check=True).stdout.strip()
    silent = socket.create_server(("127.0.0.1", 0))
    yahoo = f"http://127.0.0.1:{silent.getsockname()[1]}"
    home |= {"ADVISOR_YAHOO_TIMEOUT": "600"}
    # The socket is closed first, which frees the threads that are waiting on it.
    with (
        running("advisor", "up", "--port", 0, ADVISOR_YAHOO_URL=yahoo, ADVISOR_PUSH_HOSTS="127.0.0.1", **home) as up,
        silent,
    ):
        yield Deployment(up.addresses(4), key)
