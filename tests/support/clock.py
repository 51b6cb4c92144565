"""A pytest plugin that moves this process's calendar on: `pytest -p tests.support.clock --years-on 3`.

Debian's faketime would move child processes too, but Python's `time.sleep` fails under it.
"""

import ctypes
import gc
import time
from datetime import date, datetime

import pytest

from tests.support.recordings import ABSENT

SECONDS_IN_A_YEAR = 366 * 24 * 3600


def pytest_addoption(parser):
    parser.addoption("--years-on", type=int, required=True)


def pytest_configure(config):
    real, years, this_year = time.time, config.getoption("--years-on"), date.today().year
    time.time = lambda: real() + years * SECONDS_IN_A_YEAR
    _replace(date, "today", lambda kind: kind.fromtimestamp(time.time()))
    _replace(datetime, "now", lambda kind, tz=None: kind.fromtimestamp(time.time(), tz))
    assert date.today().year == datetime.now().year >= this_year + years


def _replace(kind, name, function):
    """In the built-in class itself, since modules that have imported it would not see a subclass."""
    gc.get_referents(kind.__dict__)[0][name] = classmethod(function)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test that skips itself in a later year fails."""
    report = yield
    if report.skipped and ABSENT not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"It skipped itself: {report.longrepr}"
    return report
