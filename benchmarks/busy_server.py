"""The longest wait for `/health` while a server does each of the heaviest things that one request may ask.

python -m benchmarks.busy_server [--megabytes N]
"""

import argparse
import base64
import io
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import count, takewhile

import httpx

from benchmarks.measuring import Figure, conclude, new_home
from orchestrator.web.api.ledger import LARGEST_FILE
from tests.support.servers import running
from tests.support.workbooks import workbook

MOST_SECONDS = 0.25
PAUSE = 0.01
LONGEST_PLAN = {"current_age": 14, "life_expectancy": 114, "annual_spending": 50_000, "paths": 50_000}


def upload(data):
    return json.dumps({"name": "file", "content": base64.b64encode(data).decode()})


def csv_of(size, header, line):
    """A file of this many bytes at most. `line` makes a row from its number and its day."""
    text = io.StringIO(header + "\n")
    text.seek(0, io.SEEK_END)
    for row in takewhile(lambda _: text.tell() < size - 100, count()):
        text.write(line(row, date(2020, 1, 1) + timedelta(row % 1800)) + "\n")
    return text.getvalue().encode()


def requests(size):
    """Each request's name, path under /api, body, and the statuses that it may get."""
    charges = csv_of(size, "Date,Description,Amount", lambda n, day: f"{day},ONE MERCHANT,-{1 + n // 2 / 100:.2f}")
    pending = csv_of(size, "Date,Description,Amount", lambda n, day: f"{day},PENDING: SHOP,-1.00")
    trades = csv_of(size // 4, "Date,Action,Ticker,Shares,Price", lambda n, day: f"{day},Buy,NIMB.DEMO,{n % 9 + 1},50")
    far = workbook('<row r="2000000000"><c r="A2000000000"><v>1</v></c></row>')
    wide = workbook("".join(f'<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>' for n in range(1, size // 200)))
    sell_all = json.dumps({"target_allocation": {"cash": 1}})
    yield "the longest simulation", "tools/plan_retirement", json.dumps(LONGEST_PLAN), {200}
    yield "import of one shop's charges", "ledger/budget/imports", upload(charges), {200}
    yield "analyze_budget on them", "tools/analyze_budget", "{}", {200}
    yield "export of them", "exports/transactions", None, {200}
    yield "undo of them", "ledger/budget/imports/1", None, {204}
    yield "preview: every row set aside", "ledger/budget/preview", upload(pending), {200}
    yield "a cell at row 2,000,000,000", "ledger/budget/imports", upload(far), {400}
    yield "rows that reach the last column", "ledger/budget/imports", upload(wide), {400}
    yield "import of 1,950 lots", "ledger/portfolio/imports", upload(b"\n".join(trades.split(b"\n")[:1951])), {200}
    yield "the largest answer", "tools/rebalance_portfolio", sell_all, {200}
    yield "import of trades", "ledger/portfolio/imports", upload(trades), {200}
    yield "performance of them", "tools/analyze_portfolio_performance", "{}", {200}
    yield "sale of every lot", "tools/rebalance_portfolio", sell_all, {200, 400}
    yield "an upload of empty lists", "ledger/budget/preview", '{"a":[' + "[]," * (size // 3) + "1]}", {413}


def measure(size=LARGEST_FILE):
    with (
        new_home(ADVISOR_DEMO="1"),
        running("advisor", "serve", "--port", 0) as server,
        httpx.Client(base_url=server.url, timeout=None, headers={"Content-Type": "application/json"}) as http,
        ThreadPoolExecutor(1) as caller,
    ):
        # The first question starts the analysts, which is no part of any request's work.
        http.post("/api/tools/get_technical_signals", json={"ticker": "NIMB.DEMO"}).raise_for_status()
        for name, path, body, statuses in list(requests(size)):
            method = "POST" if body else "DELETE" if 204 in statuses else "GET"
            content = body and body.encode()
            began, waits = time.perf_counter(), []
            reply = caller.submit(http.request, method, f"/api/{path}", content=content)
            while not (waits and reply.done()):
                asked = time.perf_counter()
                http.get("/health").raise_for_status()
                waits.append(time.perf_counter() - asked)
                time.sleep(PAUSE)
            if (status := reply.result().status_code) not in statuses:
                sys.exit(f"{name}: {status} {reply.result().text[:300]}")
            print(f"{name}: {status} after {time.perf_counter() - began:.1f} s", flush=True)
            yield Figure(f"/health during {name}", max(waits), "s", "at most", MOST_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=LARGEST_FILE / 1e6, help="of each file; by default the most")
    conclude(measure(int(parser.parse_args().megabytes * 1e6)))


if __name__ == "__main__":
    main()
