"""The official `@a2a-js/sdk`, which shares no code with us, against all four servers."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from advisor_core.analysts import ANALYSTS
from tests.support.receiver import receiving
from tests.support.servers import PATIENCE, program, wait_until
from tests.support.tools import TOOLS
from tests.support.wire import BINDINGS


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    """The command that runs the script, from a folder where Node finds the SDK."""
    node, folder, modules = program("node"), tmp_path_factory.mktemp("node"), TOOLS / "node" / "node_modules"
    if not modules.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("run .ci/tools to install @a2a-js/sdk")
    (folder / "node_modules").symlink_to(modules)
    return [node, shutil.copy(Path(__file__).with_name("a2a_client.mjs"), folder)]


@pytest.mark.parametrize("transport", BINDINGS)
@pytest.mark.parametrize("name", [*ANALYSTS, "orchestrator"])
def test_card_send_stream_get_list_cancel_resubscribe_and_push(script, deployment, name, transport):
    profile = {"goal": "growth", "risk": "neutral", "horizon": "long"} if name == "orchestrator" else {}
    with receiving() as receiver:
        plan = {
            "url": deployment.addresses[name],
            "name": name,
            "key": deployment.key,
            "transport": transport,
            "receiver": receiver.url,
            "skill": "advise" if profile else "analyze",
            "quick": {"ticker": "NIMB.DEMO", **profile},
            "endless": {"ticker": "AAPL", **profile},
        }
        ran = subprocess.run([*script, json.dumps(plan)], capture_output=True, text=True, timeout=PATIENCE)
        assert ran.returncode == 0, ran.stderr

        def pushed(token, state):
            posts = list(receiver.posts)
            return any(headers["X-A2A-Notification-Token"] == token and state in body for headers, body in posts)

        wait_until(lambda: pushed("sent", b"COMPLETED") and pushed("kept", b"CANCELED"), "the notifications")
        assert not pushed("deleted", b"CANCELED")
