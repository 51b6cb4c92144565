import itertools

import pytest


@pytest.fixture
def serve(standin):
    """Serves a filer with these statements at Yahoo and these company facts at the SEC, and returns its ticker."""
    numbers = itertools.count()

    def add(statements=None, sec=None, like=None):
        number, record = next(numbers), like or standin.record("PLNO")
        record = record | {"symbol": f"MADE{chr(ord('A') + number)}", "cik": 8_000_000 + number, "sec": sec}
        return standin.add(record if statements is None else record | {"statements": statements})

    return add
