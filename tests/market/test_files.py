"""The user's own folder of CSV files."""

import json
import re
import subprocess
import sys
from datetime import date

import pytest
from pytest import approx

from advisor_core.errors import BadInput, UnknownTicker
from advisor_core.market.market import Market
from data_analyst.security import analyze as market_brief
from financial_analyst.skills import analyze
from tests.support.recordings import ROOT
from tests.support.standin.companies import walk, weekdays

DOCUMENTED = dict(re.findall(r"```csv (\S+)\n(.*?)```", (ROOT / "docs/market-data.md").read_text("utf-8"), re.S))
PRICES = "Date,Close\n2025-03-12,1234.5\n2025-03-13,1240.25\n"
YEARS = "Date,Close\n" + "".join(
    f"{d},{c:.2f}\n" for d, c in zip(weekdays(800), walk("ACME", 80, days=800), strict=True)
)


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves a file in a folder that starts with ACME's currency and two prices."""
    monkeypatch.setenv("ADVISOR_PROVIDER", "files")
    monkeypatch.setenv("ADVISOR_DATA_DIR", str(tmp_path / "data"))

    def write(name, text):
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    write("ACME/about.csv", "Currency,USD\nYear end,June\n")
    write("ACME/prices.csv", PRICES)
    return write


def test_the_documented_folder_gives_a_rated_report_and_asks_no_source(save, standin):
    for name, text in (DOCUMENTED | {"ACME/prices.csv": YEARS}).items():
        save(name, text)
    before = len(standin.requests())
    profile = ("--goal", "growth", "--risk", "neutral", "--horizon", "long")
    command = [sys.executable, "-m", "orchestrator.cli", "advise", "ACME", *profile, "--json"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["rating"] in ("BUY", "HOLD", "SELL")
    facts = report["facts"]
    assert (facts["revenue"]["value"], facts["revenue"]["source"]) == (5.2e9, "ACME/statements.csv")
    assert (facts["price"]["value"], facts["free_cash_flow"]["value"]) == (80, 550e6)
    assert facts["price"]["source"] == "ACME/prices.csv"
    assert {"market_cap", "pe_ratio"} <= facts.keys()
    assert not [gap for gap in report["gaps"] if gap.startswith(("No market cap", "No P/E"))]
    assert "Yahoo" not in done.stdout
    assert len(standin.requests()) == before


@pytest.mark.parametrize(
    "text",
    [
        "Date,Open,Close,Adj Close,Volume\n2025-03-11,null,null,null,null\n2025-03-12,1,1234.5,1234.5,9\n"
        "2025-03-13 00:00:00-04:00,1,1240.25,1240.25,9\n",
        'Date,Close/Last,Volume\n03/13/2025,"$1,240.25",9\n03/12/2025,"$1,234.50",9\n',
        "<TICKER>,<DATE>,<CLOSE>\nACME.US,20250312,1234.5\nACME.US,20250313,1240.25\n",
        "Acme prices\r\n\r\nDate;Close\r\n12.03.25;1.234,50\r\n13.03.25;1.240,25\r\nSource: a broker\r\n",
        "Date\tClose\n12-Mar-25\t1234.5\nMar 13, 2025\t1240.25\n".encode("utf-16"),
        "Price,Close,Volume\nTicker,ACME,ACME\nDate,,\n2025-03-12,1234.5,9\n2025-03-13,1240.25,9\n",
    ],
    ids=["yahoo", "nasdaq", "stooq", "german", "unicode", "yfinance"],
)
async def test_prices_read_the_same_however_they_were_saved(save, text):
    save("ACME/prices.csv", text)
    history = await Market().history("acme")
    assert (history.dates, list(history.closes)) == ([date(2025, 3, 12), date(2025, 3, 13)], [1234.5, 1240.25])
    assert history.source == "ACME/prices.csv"


@pytest.mark.parametrize(
    "text",
    [
        'In millions,FY2025\nTotal revenue,"5,200.0"\nCapex,(190)\nNet income,-50\nEPS,(0.5)\nDiluted shares,100\n',
        "($ m)\nYear;Sales;Capex;Net profit;Diluted EPS;Shares\n2025;5.200;190;(50);-0,50;100\n",
        '"In millions, except number of shares, which are reflected in thousands, and per-share amounts"\n'
        ',TTM,"Jun. 30, 2025"\nNet sales,1,$ 5200\nCapex,1,-190\nNet income,1,$ (50)\nEPS,1,-.5\nShares,1,100000\n',
        "name,06/30/2025\nTotalRevenue,5.2e9\nCapitalExpenditure,-190M\nNetIncome,-5e7\nDilutedEPS,-0.5\nShares,1e8\n",
    ],
    ids=["across", "down", "filing", "whole"],
)
async def test_statements_read_the_same_however_they_were_laid_out(save, text):
    save("ACME/any name.CSV", text)
    [year] = await Market().statements("ACME")
    assert (year.frequency, year.end) == ("annual", date(2025, 6, 30))
    assert year.lines == {
        **{"revenue": 5.2e9, "capital_expenditure": 190e6, "net_income": -50e6},
        **{"eps_diluted": -0.5, "diluted_shares": 100e6},
    }


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("prices", "Date,Close\n03/04/2025,10\n", "line 2: .* 2025-04-03 or 2025-03-04.* Write dates as"),
        ("prices", "Date;Close\n2025-03-04;1.234\n", "line 2: .*thousands separator.*Decimal mark,point"),
        ("prices", "Date;Close\n2025-03-04;1.5\n2025-03-05;1,5\n", "line 3: .*another decimal mark"),
        ("prices", "Date,Close\n2025-03-04,1,234.50\n", "line 2: .*more cells"),
        ("prices", "Date,Close\n2025-03-04,10\n2025-03-04,11\n", "line 3: .*disagrees"),
        ("prices", "Date,Close\n2025-03-04,ten\n", "line 2: .*not a number"),
        ("prices", "Date,Close\n2025-03-04,€10\n", "line 2: “EUR” disagrees with “USD” in ACME/about.csv"),
        ("about", "Currency,dollars\n", "line 1: .*not a currency"),
        ("about", "Currency,USD\nSector,Banking\n", "line 2: .*Financial Services"),
        ("income", "Line,2025\nRevenue,5200\n", "line 2: .*In millions"),
        ("income", "In millions,Q1 2025,2024\nRevenue,1,4\n", "line 1: .*not a period"),
        ("income", "In millions,2025-06-30,2024-12-31\nRevenue,1,4\n", "line 1: .*neither all years"),
        ("income", "In millions,2025\nRevenue,1\nRevenue,4\n", "line 3: .*line 2"),
        ("income", "In millions,2025\nShares,100000000\n", "line 2: .*unit"),
        ("income", "In millions,2025,2024\nRevenue,2,1\nBalance,2024,2025\nCash,1,2\n", "line 3: .*disagrees"),
        ("empty", "", "line 1: .*neither prices"),
        ("notes", "Buy milk\n", "line 1: .*neither prices"),
    ],
)
async def test_what_is_unclear_is_refused_with_its_file_and_line(save, name, text, said):
    save(f"ACME/{name}.csv", text)
    with pytest.raises(BadInput, match=f"ACME/{name}.csv, {said}"):
        await Market().listing("ACME")


async def test_neither_a_currency_nor_a_year_end_is_assumed(save):
    save("ACME/about.csv", "Name,Acme\n")
    with pytest.raises(BadInput, match="Currency,USD"):
        await Market().listing("ACME")
    save("ACME/income.csv", "In millions,2025\nRevenue,1\n")
    with pytest.raises(BadInput, match="Year end,December"):
        await Market().listing("ACME")


@pytest.mark.parametrize(
    ("title", "currency"), [("AMD (in millions of euros)", "EUR"), ("£m", "GBP"), ("ALL in millions", None)]
)
async def test_a_title_gives_the_currency_and_a_label_its_own_unit(save, title, currency):
    save("ACME/income.csv", f"{title},2025\nRevenue,5\nRevenue (per share),2\nEPS (cents),25\n")
    [year] = await Market().statements("ACME")
    assert (year.currency, year.lines) == (currency, {"revenue": 5e6, "eps_diluted": 0.25})


async def test_dollars_are_not_taken_for_the_currency_of_a_london_price(save):
    save("ACME/about.csv", "Currency,GBX\n")
    save("ACME/income.csv", "$m,2025-06-30\nRevenue,5\n")
    with pytest.raises(BadInput, match="Statement currency,USD"):
        await Market().statements("ACME")


async def test_a_changed_file_is_seen_at_once(save):
    for revenue in (5, 6):
        save("ACME/income.csv", f"In millions,2025\nRevenue,{revenue}\n")
        assert (await analyze("ACME")).facts["revenue"].value == revenue * 1e6


async def test_pence_rates_and_yields_come_from_the_folder(save):
    save("ACME/about.csv", "Currency,GBX\nStatement currency,USD\n")
    save("ACME/dividends.csv", "Date,Dividends\n2025-03-13,10\n")
    save("GBPUSD/rates.csv", "Date,Close\n2025-03-13,1.25\n")
    save("^TNX/yields.csv", "Date,Close\n2025-03-13,4.3\n")
    facts = (await market_brief("ACME")).facts
    assert (facts["price"].value, facts["price"].unit) == (12.4025, "GBP")
    assert [facts[i].value for i in ("exchange_rate", "risk_free_rate")] == approx([0.8, 0.043])
    assert facts["dividend_yield"].value == approx(10 / 1240.25)


async def test_statements_that_do_not_add_up_are_left_out(save):
    save("ACME/all.csv", "In millions,2025\nRevenue,9\nTotal assets,100\nTotal liabilities,10\nEquity,10\n")
    brief = await analyze("ACME")
    assert (brief.is_suspect, "total_assets" in brief.facts) == (True, False)


@pytest.mark.parametrize("typed", ["../OTHER", "ACME/../../OTHER", "OTHER"])
async def test_a_ticker_never_leaves_the_folder(save, typed):
    save("../OTHER/prices.csv", "Currency,USD\n" + PRICES)
    with pytest.raises(UnknownTicker, match="choose from: ACME"):
        await Market().listing(typed)


@pytest.mark.parametrize("typed", ["banks", "Regional Banks", "Bank"])
async def test_a_bank_is_known_however_its_industry_is_typed(save, typed):
    save("ACME/about.csv", f"Currency,USD\nIndustry,{typed}\n")
    assert (await analyze("ACME")).is_financial


@pytest.mark.parametrize("label", ["Long-term debt", "Short-term debt"])
async def test_one_kind_of_debt_alone_is_the_total(save, label):
    save("ACME/statements.csv.txt", f"In millions,2025\nRevenue,5200\n{label},600\n")
    [year] = await Market().statements("ACME")
    assert year.lines["total_debt"] == 600e6


async def test_a_workbook_beside_the_prices_is_not_passed_over(save):
    save("ACME/statements.xlsx", b"PK")
    with pytest.raises(BadInput, match=r"statements\.xlsx.*Save it as CSV"):
        await Market().listing("ACME")
