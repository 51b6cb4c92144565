"""How the SEC is asked, and what happens when a source is down."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from advisor_core.errors import BadInput, RateLimited, SourceDown, UnknownTicker
from advisor_core.staleness import report_stale
from financial_analyst.sec import edgar
from financial_analyst.skills import analyze, get_cash_flow
from tests.financial_analyst.constructed import assert_recomputes

pytestmark = pytest.mark.usefixtures("replay")


@asynccontextmanager
async def sec_that_answers(reply, monkeypatch):
    """A server that sends these bytes, or hangs if there are none. Yields the requests that it got."""
    requests = []

    async def serve(reader, writer):
        try:
            requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
            writer.write(reply)
            await reader.read()
        finally:
            writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        monkeypatch.setenv("ADVISOR_SEC_URL", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        yield requests


async def test_yahoo_stands_in_for_the_sec(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_URL", dead_url)
    answer = await analyze("NVDA")
    assert (answer.facts["revenue"].value, answer.facts["revenue"].source) == (130_497e6, "Yahoo Finance")
    assert answer.gaps[0].startswith("SEC EDGAR is down")


async def test_the_sec_stands_in_for_yahoo(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url)
    answer = await analyze("AAPL")
    assert (answer.facts["revenue"].value, answer.facts["total_debt"].value) == (416_161e6, 98_657e6)
    assert any(gap.startswith("Yahoo Finance") for gap in answer.gaps)
    assert_recomputes(answer)
    assert (await analyze("JPM")).is_financial


async def test_the_sec_stands_in_when_only_yahoos_statements_are_down(replay):
    replay.fail(503, "timeseries")
    answer = await analyze("AAPL")
    assert answer.facts["free_cash_flow"].value == 98_767e6
    assert any(gap.startswith("Yahoo Finance") for gap in answer.gaps)
    with pytest.raises(SourceDown, match="Yahoo Finance"):
        await analyze("SAP.DE")


async def test_with_both_down_the_error_names_an_outage_and_not_the_ticker(replay):
    replay.fail(429)
    with pytest.raises(RateLimited, match="Yahoo Finance"):
        await analyze("AAPL")


async def test_an_unknown_ticker_stays_unknown_while_the_sec_is_down(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_URL", dead_url)
    with pytest.raises(UnknownTicker):
        await analyze("QZQZQ")


async def test_a_rate_limit_is_waited_out(replay):
    replay.fail(429, "companyfacts", times=1)
    assert (await analyze("AAPL")).latest_filing
    assert len(replay.requests("companyfacts")) == 2


async def test_a_hanging_sec_is_waited_for_only_once(monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_TIMEOUT", "2")
    async with sec_that_answers(b"", monkeypatch) as requests:
        answers = [await analyze(symbol) for symbol in ("AAPL", "MSFT", "AAPL")]
    assert len(requests) <= 1
    assert all(answer.gaps[0].startswith("SEC EDGAR did not answer in time") for answer in answers)


async def test_a_refusal_says_how_to_set_a_contact_which_is_then_sent(monkeypatch):
    async with sec_that_answers(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n", monkeypatch) as requests:
        assert "set ADVISOR_SEC_CONTACT" in (await analyze("AAPL")).gaps[0]
        monkeypatch.setenv("ADVISOR_SEC_CONTACT", "research@example.com")
        await analyze("AAPL")
    assert "User-Agent: a2a-financial-advisor\r\n" in requests[0]
    assert "User-Agent: a2a-financial-advisor research@example.com\r\n" in requests[1]


async def test_a_contact_that_fits_no_header_is_named(monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_CONTACT", "two\nlines")
    with pytest.raises(BadInput, match="ADVISOR_SEC_CONTACT"):
        await analyze("AAPL")


@pytest.mark.parametrize("body", [b"<html>", b"[1, 2]"])
async def test_an_unreadable_reply_is_an_outage(monkeypatch, body):
    async with sec_that_answers(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n" + body, monkeypatch):
        answer = await analyze("AAPL")
    assert "could not be read" in answer.gaps[0]
    assert "revenue" in answer.facts


async def test_filings_are_fetched_once_for_many_callers(replay):
    await asyncio.gather(analyze("AAPL"), analyze("AAPL"), get_cash_flow("AAPL"), analyze("MSFT"))
    await analyze("MSFT")  # that it has no filings is remembered too
    assert (len(replay.requests("company_tickers")), len(replay.requests("companyfacts"))) == (1, 2)


@pytest.mark.parametrize("symbol", ["SAP.DE", "BP.L", "7203.T", "NIMB.DEMO"])
async def test_the_sec_is_not_asked_about_other_markets(replay, symbol):
    assert "revenue" in (await analyze(symbol)).facts
    assert not replay.requests("company_tickers") + replay.requests("companyfacts")


@pytest.mark.parametrize(("ticker", "uses_filings"), [("AAPL", True), ("SPY", False)])
async def test_stale_filings_are_noted_only_where_they_are_used(ticker, uses_filings, monkeypatch):
    async def stale(_):
        report_stale("The filings are stale.")

    monkeypatch.setattr(edgar, "filings_of", stale)
    assert ("The filings are stale." in (await analyze(ticker)).notes) == uses_filings
