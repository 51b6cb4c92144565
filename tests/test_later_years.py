"""The tests whose results depend on today's date, run again in later years."""

import subprocess
import sys
from pathlib import Path

import pytest

DATE_BOUND = [
    *(f"tests/planning/test_{name}.py" for name in ("tax", "personal", "portfolio", "goals")),
    "tests/conversation/test_guided.py",  # the demo, from a question to a rating
]
NOT_DATE_BOUND = "taxcalc or postgresql or odd_input or more_pay"


@pytest.mark.parametrize("years", [1, 3])
def test_the_date_bound_tests_pass_and_none_skips(years, tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--basetemp={tmp_path}", "-p", "no:cacheprovider"]
    command += ["-p", "tests.support.clock", f"--years-on={years}", "-k", f"not ({NOT_DATE_BOUND})", *DATE_BOUND]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
