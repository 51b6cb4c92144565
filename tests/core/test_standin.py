"""The stand-in for Yahoo and the SEC keeps the rules that other tests rely on."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.briefs import briefs_on
from tests.support.servers import wait_until
from tests.support.standin.companies import company

FACTS, TICKERS = "/api/xbrl/companyfacts/CIK0009000001.json", "/files/company_tickers.json"
CHART = "/v8/finance/chart/VELM"


@pytest.fixture
def get(standin):
    with httpx.Client(base_url=standin.url, verify=False) as client:
        yield client.get


@pytest.mark.parametrize(
    ("symbol", "price", "revenue"),
    [
        ("VELM", (90, "USD"), (20e9, "USD")),
        ("TOLV", (80, "USD"), (10e9, "USD")),
        ("KESB", (40, "USD"), (8e9, "USD")),
        ("SUMK", (60, "USD"), (750e9, "JPY")),
        ("ORRN.L", (4.8, "GBP"), (5e9, "USD")),
    ],
)
async def test_the_analysts_read_the_cast(standin, symbol, price, revenue):
    briefs = await briefs_on(symbol)
    facts = briefs.market.facts | briefs.financials.facts
    assert [(facts[name].value, facts[name].unit) for name in ("price", "revenue")] == [price, revenue]


@pytest.mark.parametrize(
    ("path", "agent", "status"),
    [
        (FACTS, "advisor", 200),
        (FACTS, "python-httpx/1", 403),
        ("/submissions/CIK0009000001.json", "advisor", 200),
        (TICKERS, "advisor", 403),
        (TICKERS, "advisor research@example.com", 200),
    ],
)
def test_only_the_secs_main_site_asks_for_an_address(get, path, agent, status):
    assert get(path, headers={"User-Agent": agent}).status_code == status


def test_one_summary_holds_the_modules_that_the_security_has(get):
    reply = get("/v10/finance/quoteSummary/VELM", params={"modules": "secFilings,earningsTrend,topHoldings"})
    [modules] = reply.json()["quoteSummary"]["result"]
    assert modules.keys() == {"secFilings", "earningsTrend"}
    assert modules["secFilings"]["filings"][0]["edgarUrl"].endswith("_9000001")


def test_rows_are_stamped_with_their_currency_and_length(standin, get):
    standin.add(company("MOVE") | {"statementCurrency": {"2024-12-31": "EUR"}, "periodTypes": {"2025-12-31": "6M"}})
    names = ["annualTotalRevenue", "quarterlyTotalRevenue", "trailingTotalRevenue"]
    reply = get("/ws/fundamentals-timeseries/v1/finance/timeseries/MOVE", params={"type": ",".join(names)})
    stamps = [
        [(row["periodType"], row["currencyCode"]) for row in series[name][-2:]]
        for name, series in zip(names, reply.json()["timeseries"]["result"], strict=True)
    ]
    assert stamps == [[("12M", "EUR"), ("6M", "USD")], [("3M", "USD")] * 2, [("TTM", "USD")]]


def test_a_fault_takes_only_the_requests_that_it_names(standin, get):
    standin.fail(429, "chart", 2, query="range=1y", headers={"Retry-After": 30})
    replies = [get(CHART, params={"range": span}) for span in ("1y", "5d", "1y", "1y")]
    assert [reply.status_code for reply in replies] == [429, 200, 429, 200]
    assert replies[0].headers["Retry-After"] == "30"
    assert len(standin.requests("range=1y")) == 3


def test_unanswered_requests_count_as_in_flight(standin, get):
    standin.hang("chart")
    with ThreadPoolExecutor() as threads:
        waiting = [threads.submit(get, CHART, timeout=None) for _ in range(3)]
        wait_until(lambda: len(standin.requests()) == 3)
        standin.mend()
    assert all(isinstance(request.exception(), httpx.RemoteProtocolError) for request in waiting)
    assert get(CHART).is_success
    assert standin.most_at_once == 3
