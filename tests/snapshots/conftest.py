import difflib
from pathlib import Path

import pytest

EXPECTED = Path(__file__).with_name("expected")
LINES_SHOWN = 80


@pytest.fixture
def matches_snapshot(pytestconfig):
    """Compares a text with the file of that name. `make snapshots` writes the file instead."""

    def compare(name, text):
        path = EXPECTED / name
        if pytestconfig.getoption("renew_snapshots"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        before = path.read_text(encoding="utf-8") if path.exists() else ""
        if text != before:
            diff = [*difflib.unified_diff(before.split("\n"), text.split("\n"), name, "now", n=2, lineterm="")]
            advice = "If this is meant, run `make snapshots`, and read the whole change in `git diff`."
            pytest.fail("\n".join([*diff[:LINES_SHOWN], advice]), pytrace=False)

    return compare
