"""The recorded market data beside the checkout, and the server that replays it."""

import gzip
import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
MARKET = SHARED / "market"
SYMBOLS = sorted(path.name.removesuffix(".json.gz") for path in MARKET.glob("yahoo/[!_]*.gz"))
ABSENT = "the recorded data in ../shared is absent"

needs_shared = pytest.mark.recordings


def recording(symbol):
    """What was recorded for a symbol, read with none of the product's code."""
    if not MARKET.is_dir():
        pytest.skip(ABSENT)
    return json.loads(gzip.decompress((MARKET / "yahoo" / f"{symbol}.json.gz").read_bytes()))


def write_recording(folder, record):
    """Save a constructed recording where `replaying("--also", folder)` finds it."""
    (folder / "yahoo").mkdir(exist_ok=True)
    (folder / "yahoo" / f"{record['symbol']}.json.gz").write_bytes(gzip.compress(json.dumps(record).encode()))


@dataclass
class Replay:
    url: str

    @property
    def environment(self):
        return {"ADVISOR_YAHOO_URL": self.url, "ADVISOR_SEC_URL": self.url}

    def requests(self, match=""):
        return [line for line in httpx.get(f"{self.url}/_requests").json() if match in line]

    def fail(self, status, match="", times=10**9):
        httpx.post(f"{self.url}/_fail", params={"status": status, "match": match, "times": times})

    def reset(self):
        self.fail(500, times=0)
        httpx.get(f"{self.url}/_requests?reset=1")


@contextmanager
def replaying(*options):
    """Run the replay server."""
    if not MARKET.is_dir():
        pytest.skip(ABSENT)
    command = [sys.executable, str(MARKET / "replay.py"), *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield Replay(server.stdout.readline().strip())
        finally:
            server.terminate()
