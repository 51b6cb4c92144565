import asyncio
import time
from types import SimpleNamespace

import pytest

from advisor_core import database
from advisor_core.errors import RateLimited, SourceDown, UnknownTicker
from advisor_core.market import pace
from advisor_core.market.market import Market
from advisor_core.market.records import Screen

READS = {
    "listing": lambda market: market.listing("TOLV"),
    "history": lambda market: market.history("TOLV"),
    "statement": lambda market: market.statement("TOLV", "income", "annual"),
    "headlines": lambda market: market.headlines("TOLV"),
    "search": lambda market: market.search("tolvane"),
    "screen": lambda market: market.screen(Screen(sector="Technology")),
    "estimates": lambda market: market.estimates("TOLV"),
    "ratings": lambda market: market.ratings("TOLV"),
    "fund": lambda market: market.fund("WIDE"),
}
every_read = pytest.mark.parametrize("read", READS.values(), ids=READS)

pytestmark = pytest.mark.usefixtures("pauses")


def holds_data(reply):
    return any(reply.model_dump().values()) if hasattr(reply, "model_dump") else bool(reply)


@every_read
async def test_every_failure_is_named_as_the_sources_and_is_not_kept(standin, read):
    for status in (200, 401, 403, 404, 429, 500, 503):  # the body of each, 200 too, is text that is not JSON
        standin.fail(status)
        with pytest.raises(SourceDown, match="Yahoo Finance is") as failure:
            await read(Market())
        assert isinstance(failure.value, RateLimited) == (status == 429), status
    standin.reset()
    assert holds_data(await read(Market()))


@every_read
async def test_a_dead_source_is_not_an_unknown_ticker(read):
    with pytest.raises(SourceDown, match="down or cannot be reached"):
        await read(Market())


async def test_half_a_listing_is_a_failure(standin):
    standin.fail(500, match="/v7/finance/quote")
    with pytest.raises(SourceDown):
        await Market().listing("TOLV")


async def test_a_listing_does_not_ask_for_the_ratio_that_is_never_used(standin):
    assert (await Market().listing("TOLV")).price == 80
    assert standin.requests("timeseries") == []


async def test_a_fault_inside_yfinance_is_not_an_unknown_ticker(standin, pauses, monkeypatch):
    monkeypatch.setattr("yfinance.Ticker.get_info", lambda _: {}["renamed"])
    with pytest.raises(SourceDown, match="could not be read"):
        await Market().listing("TOLV")


async def test_a_rate_limit_is_waited_out_with_growing_pauses(standin, pauses):
    standin.fail(429, match="quoteSummary", times=3)
    assert (await Market().listing("TOLV")).price == 80
    waits = [pause for pause in pauses if pause > 0.1]
    assert len(waits) == 3
    assert 0.5 <= waits[0] < 1 <= waits[1] < 2 <= waits[2] <= 2.5


@pytest.mark.parametrize(("status", "tries"), [(429, 4), (500, 2)])
async def test_a_failing_source_is_not_hammered(standin, status, tries):
    standin.fail(status, match="quoteSummary")
    with pytest.raises(SourceDown):
        await Market().listing("TOLV")
    assert len(standin.requests("quoteSummary")) == tries


async def test_one_blip_goes_unnoticed(standin):
    standin.fail(502, match="chart", times=1)
    assert (await Market().history("TOLV")).closes[-1] == 80


@pytest.mark.parametrize("kind", ["listing", "history"])
async def test_an_unknown_ticker_is_named_as_that_even_when_search_is_down(standin, kind):
    standin.fail(500, match="search")
    with pytest.raises(UnknownTicker, match="Unknown ticker ZZZZQ"):
        await getattr(Market(), kind)("ZZZZQ")


async def test_text_that_is_not_a_symbol_reaches_no_request_path(standin):
    with pytest.raises(UnknownTicker):
        await Market().listing("a/../b?c")
    assert {line.partition("?")[0] for line in standin.requests()} <= {
        "GET /v1/finance/search",
        "GET /v1/test/getcrumb",
    }


@pytest.fixture
def _stopped_clock(monkeypatch):
    now = time.time()
    monkeypatch.setattr(pace, "time", SimpleNamespace(time=lambda: now))


@pytest.mark.usefixtures("_stopped_clock")
async def test_after_a_burst_callers_are_spaced_at_the_rate(pauses):
    await asyncio.gather(*(pace.wait_turn("source", 10, burst=3) for _ in range(6)))
    assert sorted(pauses) == pytest.approx([0, 0, 0, 0.1, 0.2, 0.3], abs=1e-4)


@pytest.mark.usefixtures("_stopped_clock")
async def test_the_pace_is_kept_in_the_database_for_each_source(pauses):
    await pace.wait_turn("one", 2)
    await database.close()
    await pace.wait_turn("one", 2)
    await pace.wait_turn("other", 2)
    assert pauses == pytest.approx([0, 0.5, 0], abs=1e-4)


@pytest.mark.usefixtures("_stopped_clock", "standin")
async def test_calls_to_yahoo_keep_to_the_set_rate(pauses, monkeypatch):
    monkeypatch.setenv("ADVISOR_YAHOO_RATE", "1")
    await asyncio.gather(*map(Market().search, ["a", "b", "c"]))
    assert sorted(pauses) == pytest.approx([0, 1, 2], abs=1e-4)
