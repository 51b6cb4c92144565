"""The snippets on the page for other teams, run as they are written."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.recordings import ROOT
from tests.support.servers import PATIENCE, program

SNIPPET = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHOWS = {
    "card": '"id":"get_stock_price"',
    "curl": '"price":{',
    "curl-text": "TASK_STATE_COMPLETED",
    "a2a-sdk": "'unit': 'USD'",
    "adk": "(fictional)",
    "typed-client": " USD on 20",
    "mcp": "'unit': 'USD'",
}
"""The snippets in order, and something that only a good answer prints."""


@pytest.mark.parametrize("name", SHOWS)
def test_the_snippet_gets_an_answer(deployment, tmp_path, name):
    found = SNIPPET.findall((ROOT / "docs" / "other-teams.md").read_text(encoding="utf-8"))
    language, code = dict(zip(SHOWS, found, strict=True))[name]
    if language == "bash":
        program("curl")
    variables = {"DATA_ANALYST_URL": deployment.addresses["data_analyst"], "ADVISOR_ANALYST_KEY": deployment.key}
    command = [sys.executable if language == "python" else "sh", "-c", code]
    ran = subprocess.run(
        command, env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ran.returncode == 0, ran.stderr
    assert SHOWS[name] in ran.stdout
