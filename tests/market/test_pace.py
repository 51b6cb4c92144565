"""How hard Yahoo is asked, and how it is left alone."""

import asyncio
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from advisor_core.db import database
from advisor_core.errors import RateLimited, SourceDown
from advisor_core.market.cache import pace
from advisor_core.market.cache.pace import Rate
from advisor_core.market.market import Market, states
from orchestrator.conversation.requests import Advise
from orchestrator.runtime import Runtime
from tests.support.briefs import NEUTRAL

TICKERS = ["VELM", "TOLV", "KESB", "PLNO", "SUMK", "ORRN.L", "WALD.DE"]


async def advise(ticker):
    async with Runtime() as runtime:
        return await runtime.advise(Advise(ticker=ticker, profile=NEUTRAL))


async def all_listings():
    return await asyncio.gather(*map(Market().listing, TICKERS), return_exceptions=True)


@pytest.mark.parametrize("ticker", ["VELM", "SUMK", "ORRN.L"])
async def test_a_report_with_nothing_cached_takes_at_most_twelve_requests(standin, ticker):
    assert (await advise(ticker)).rating
    assert len(standin.yahoo_requests()) <= 12
    assert len(standin.requests("timeseries")) == 1


async def test_at_most_four_requests_are_in_flight(standin):
    standin.delay = 0.05
    await all_listings()
    assert 1 < standin.most_at_once <= 4


@pytest.mark.parametrize("route", ["", "getcrumb"])
async def test_a_rate_limit_stops_every_caller_after_a_few_requests(standin, pauses, route, monkeypatch):
    monkeypatch.setattr("yfinance.data.YfData._get_crumb_basic", _asking_for_a_crumb(standin))
    standin.fail(429, route)
    assert {type(error) for error in await all_listings()} == {RateLimited}
    assert len(standin.yahoo_requests()) <= 10


def _asking_for_a_crumb(standin):
    """yfinance keeps its crumb for the life of the process, so an earlier test's would hide the request."""
    return lambda data, timeout: data._session.get(f"{standin.url}/v1/test/getcrumb").text


async def test_a_limit_on_one_route_is_not_forgotten_when_another_answers(standin, pauses):
    standin.fail(429, "chart")
    for ticker in TICKERS:
        await asyncio.gather(Market().history(ticker), Market().headlines(ticker), return_exceptions=True)
    assert len(standin.requests("chart")) == 3


async def test_a_short_limit_is_waited_out(standin, pauses):
    standin.fail(429, "quoteSummary", times=2)
    assert (await Market().listing("TOLV")).price == 80
    assert sum(pauses) > 2


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_holds_every_process_on_the_database(standin, pauses, as_date):
    standin.fail(429, "quoteSummary", headers={"Retry-After": formatdate(time.time() + 600) if as_date else 600})
    with pytest.raises(RateLimited):
        await Market().listing("TOLV")
    assert len(standin.requests("quoteSummary")) == 1
    standin.reset()
    await database.close()
    pauses.append(590)
    with pytest.raises(RateLimited):
        await Market().history("VELM")
    assert standin.requests() == []
    yahoo, _ = await states()
    assert (yahoo.cause, bool(yahoo.paused_until)) == ("refused", True)

    pauses.append(11)
    assert (await Market().listing("TOLV")).price == 80
    assert (await states())[0].cause is None


@pytest.mark.parametrize("header", ["soon", "-5", "", "9" * 400, "²"])
def test_a_senseless_retry_after_pauses_for_at_most_a_day(header):
    assert 0 <= pace.retry_after(header) <= 86_400


async def test_a_source_that_hangs_is_waited_for_only_once(standin, monkeypatch):
    monkeypatch.setenv("ADVISOR_YAHOO_TIMEOUT", "1")
    standin.hang("quoteSummary")
    for ticker in ("TOLV", "VELM"):
        with pytest.raises(SourceDown, match="no answer"):
            await Market().listing(ticker)
    assert len(standin.requests("quoteSummary")) <= 1


@pytest.fixture
def _stopped_clock(monkeypatch, pauses):
    now = time.time()
    monkeypatch.setattr(pace, "time", SimpleNamespace(time=lambda: now))


@pytest.mark.usefixtures("_stopped_clock")
async def test_after_a_burst_callers_are_spaced_at_the_rate(pauses):
    await asyncio.gather(*(pace.wait_turn("source", Rate(8, burst=3)) for _ in range(6)))
    assert sorted(pauses) == pytest.approx([0.125, 0.25, 0.375], abs=1e-4)


@pytest.mark.usefixtures("_stopped_clock")
async def test_the_pace_is_kept_in_the_database_for_each_source(pauses):
    await pace.wait_turn("one", Rate(2))
    await database.close()
    await pace.wait_turn("one", Rate(2))
    await pace.wait_turn("other", Rate(2))
    assert pauses == pytest.approx([0.5], abs=1e-4)


@pytest.mark.usefixtures("_stopped_clock", "standin")
async def test_by_default_thirty_requests_go_at_once_and_then_two_a_second(pauses, monkeypatch):
    monkeypatch.delenv("ADVISOR_YAHOO_RATE")
    await asyncio.gather(*(Market().search(f"name {n}") for n in range(33)))
    assert sorted(pauses) == pytest.approx([0.5, 1, 1.5], abs=1e-4)
