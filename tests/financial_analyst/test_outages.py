"""How the SEC is asked, and what happens when a source is down."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from advisor_core.errors import BadInput, RateLimited, SourceDown, UnknownTicker
from advisor_core.market.sec_contact import keep_contact
from financial_analyst.skills import analyze, get_cash_flow
from tests.financial_analyst.constructed import assert_recomputes

pytestmark = pytest.mark.usefixtures("standin")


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
    answer = await analyze("VELM")
    assert (answer.facts["revenue"].value, answer.facts["revenue"].source) == (16e9, "Yahoo Finance")
    assert answer.gaps[0].startswith("SEC EDGAR is down")


async def test_the_sec_stands_in_for_yahoo(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url)
    await keep_contact("Research <research@example.com>")  # only the SEC's own list can now give the company's number
    answer = await analyze("TOLV")
    assert (answer.facts["revenue"].value, answer.facts["total_debt"].value) == (10e9, 2e9)
    assert any(gap.startswith("Yahoo Finance") for gap in answer.gaps)
    assert_recomputes(answer)
    assert (await analyze("KESB")).is_financial


async def test_the_sec_stands_in_when_only_yahoos_statements_are_down(standin):
    standin.fail(503, "timeseries")
    answer = await analyze("TOLV")
    assert answer.facts["free_cash_flow"].value == 2e9
    assert any(gap.startswith("Yahoo Finance") for gap in answer.gaps)
    with pytest.raises(SourceDown, match="Yahoo Finance"):
        await analyze("WALD.DE")


async def test_with_both_down_the_error_names_an_outage_and_not_the_ticker(standin):
    standin.fail(429)
    with pytest.raises(RateLimited, match="Yahoo Finance"):
        await analyze("TOLV")


async def test_an_unknown_ticker_stays_unknown_while_the_sec_is_down(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_URL", dead_url)
    with pytest.raises(UnknownTicker):
        await analyze("QZQZQ")


async def test_a_rate_limit_is_waited_out(standin):
    standin.fail(429, "companyfacts", times=1)
    assert (await analyze("TOLV")).latest_filing
    assert len(standin.requests("companyfacts")) == 2


async def test_a_hanging_sec_is_waited_for_only_once(monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_TIMEOUT", "2")
    async with sec_that_answers(b"", monkeypatch) as requests:
        answers = [await analyze(symbol) for symbol in ("TOLV", "KESB", "TOLV")]
    assert len(requests) <= 1
    assert all(answer.gaps[0].startswith("SEC EDGAR did not answer in time") for answer in answers)


async def test_a_refusal_says_how_to_set_a_contact_which_is_then_sent(monkeypatch):
    async with sec_that_answers(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n", monkeypatch) as requests:
        assert "set ADVISOR_SEC_CONTACT" in (await analyze("TOLV")).gaps[0]
        monkeypatch.setenv("ADVISOR_SEC_CONTACT", "research@example.com")
        await analyze("TOLV")
    assert "User-Agent: a2a-financial-advisor\r\n" in requests[0]
    assert "User-Agent: a2a-financial-advisor research@example.com\r\n" in requests[1]


async def test_a_contact_that_fits_no_header_is_named(monkeypatch):
    monkeypatch.setenv("ADVISOR_SEC_CONTACT", "two\nlines")
    with pytest.raises(BadInput, match="ADVISOR_SEC_CONTACT"):
        await analyze("TOLV")


@pytest.mark.parametrize("body", [b"<html>", b"[1, 2]"])
async def test_an_unreadable_reply_is_an_outage(monkeypatch, body):
    async with sec_that_answers(
        b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 6\r\n\r\n" + body, monkeypatch
    ):
        answer = await analyze("TOLV")
    assert "could not be read" in answer.gaps[0]
    assert "revenue" in answer.facts


async def test_filings_are_fetched_once_for_many_callers(standin):
    standin.add(standin.record("PLNO") | {"cik": 8_000_000})
    await keep_contact("research@example.com")
    await asyncio.gather(analyze("TOLV"), analyze("TOLV"), get_cash_flow("TOLV"), analyze("PLNO"))
    await analyze("PLNO")  # that it has no filings is remembered too
    assert (len(standin.requests("company_tickers")), len(standin.requests("companyfacts"))) == (1, 2)


@pytest.mark.parametrize("symbol", ["WALD.DE", "ORRN.L", "NIMB.DEMO"])
async def test_the_sec_is_not_asked_about_other_markets(standin, symbol):
    assert "revenue" in (await analyze(symbol)).facts
    assert not standin.requests("company_tickers") + standin.requests("companyfacts")


async def test_with_no_contact_the_secs_main_site_is_never_asked_and_a_gap_says_so(standin):
    answer = await analyze("PLNO")
    assert [caveat.cause for caveat in answer.caveats if caveat.source == "SEC EDGAR"] == ["not_reported"]
    assert not standin.requests("company_tickers")


async def test_a_refusal_is_an_outage_with_its_own_cause(standin):
    standin.fail(403, "companyfacts")
    caveats = [caveat for symbol in ("TOLV", "KESB") for caveat in (await analyze(symbol)).caveats if caveat.source]
    assert [(caveat.cause, caveat.source) for caveat in caveats] == [("refused", "SEC EDGAR")] * 2
    assert len(standin.requests("companyfacts")) == 1
