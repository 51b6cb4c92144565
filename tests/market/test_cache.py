import asyncio
import sys
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import select

from advisor_core.answers import Answer
from advisor_core.caveats import watch_caveats
from advisor_core.db import database
from advisor_core.errors import NoData, SourceDown
from advisor_core.market import cache
from advisor_core.market.cache import cached, reused
from advisor_core.market.cache.source_state import outage
from advisor_core.market.market import Market
from advisor_core.skills import skill

HOUR = timedelta(hours=1)


class Source:
    """Answers with the number of the call, or raises `failure`."""

    def __init__(self):
        self.calls, self.failure = 0, None

    async def __call__(self):
        self.calls += 1
        await asyncio.sleep(0.01)
        if self.failure:
            raise self.failure
        return self.calls


@pytest.fixture
def source():
    return Source()


async def keys():
    async with database.transaction() as connection:
        return list(await connection.scalars(select(cache.market_cache.c.key)))


def by_route(server):
    return Counter(line.partition("?")[0] for line in server.requests() if "getcrumb" not in line)


async def everything(market):
    calls = (market.listing, market.history, market.headlines, market.search)
    return await asyncio.gather(*(call("TOLV") for call in calls), market.statements("TOLV"))


@pytest.mark.parametrize(
    ("read", "lifetime"),
    [
        (lambda market: market.listing("TOLV"), timedelta(minutes=15)),
        (lambda market: market.history("TOLV"), timedelta(minutes=15)),
        (lambda market: market.headlines("TOLV"), timedelta(minutes=30)),
        (lambda market: market.statements("TOLV"), timedelta(hours=12)),
        (lambda market: market.ratings("TOLV"), timedelta(hours=12)),
        (lambda market: market.search("tolv"), timedelta(days=7)),
    ],
    ids=["listing", "history", "headlines", "statement", "ratings", "search"],
)
async def test_each_kind_is_fetched_again_only_after_its_lifetime(standin, later, read, lifetime):
    await read(Market())
    standin.reset()
    later(lifetime * 0.8)
    await read(Market())
    assert standin.requests() == []
    later(lifetime * 0.21)
    await read(Market())
    assert standin.requests()


async def test_a_hundred_callers_cost_what_one_does(standin, monkeypatch, tmp_path):
    await everything(Market())
    alone = by_route(standin)
    standin.reset()
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "crowd"))
    await asyncio.gather(*(everything(Market()) for _ in range(100)))
    assert by_route(standin) == alone
    assert alone["GET /v7/finance/quote"] == 1


FETCHER = """
import asyncio, sys
from advisor_core.db import database
from advisor_core.market.providers.yahoo import api
from advisor_core.market.market import Market

async def main():
    print("ready", flush=True)
    sys.stdin.readline()
    market = Market()
    listing, history = await asyncio.gather(market.listing("TOLV"), market.history("TOLV"))
    print(listing.price, history.closes[-1])
    await database.close()

asyncio.run(main())
"""


async def test_two_processes_share_one_fetch_and_a_third_finds_it_on_disk(standin):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    standin.delay = 0.3
    both = [await asyncio.create_subprocess_exec(sys.executable, "-c", FETCHER, **pipes) for _ in range(2)]
    for process in both:
        await process.stdout.readline()
    said = await asyncio.gather(*(process.communicate(b"\n") for process in both))
    assert [out.split() for out, _ in said] == [[b"80.0", b"80.0"]] * 2
    assert len(standin.requests("quoteSummary/TOLV")) == len(standin.requests("chart/TOLV?period1")) == 1

    standin.reset()
    assert (await Market().history("TOLV")).closes[-1] == 80
    assert standin.requests() == []


async def test_stale_data_stands_in_and_says_how_old_it_is(standin, later, pauses):
    await Market().listing("TOLV")
    later(5 * HOUR)
    standin.fail(503)
    for _ in range(2):  # the second caller is served from memory, and must be told too
        with watch_caveats() as warnings:
            assert (await Market().listing("TOLV")).price == 80
        [warning] = warnings
        assert "Yahoo Finance is down" in warning
        assert "about 5 h ago" in warning


async def test_work_is_reused_until_the_first_of_its_replies_expires(source, later):
    async def work():
        return [await cached("short", HOUR, source), await cached("long", 9 * HOUR, source)]

    first = await reused("work", work)
    assert await reused("work", work) is first
    later(2 * HOUR)
    assert (first, await reused("work", work)) == ([1, 2], [3, 2])


@pytest.mark.parametrize("has_stale_reply", [True, False])
async def test_work_that_met_an_outage_is_not_reused(source, later, has_stale_reply):
    async def work():
        reads = cached("sound", 9 * HOUR, source), cached("failing", HOUR, source)
        return await asyncio.gather(*reads, return_exceptions=True)

    await cached("sound", 9 * HOUR, source)
    if has_stale_reply:
        await cached("failing", HOUR, source)
    later(2 * HOUR)
    source.failure = SourceDown("Down.")
    assert await reused("work", work) is not await reused("work", work)


async def test_any_skill_says_once_that_it_used_stale_data(source, later):
    @skill()
    async def inner() -> Answer:
        await cached("key", HOUR, source)
        return Answer(title="Inner", notes=["Its own note."])

    @skill()
    async def outer() -> Answer:
        return await inner()

    assert (await outer()).notes == ["Its own note."]
    later(2 * HOUR)
    source.failure = SourceDown(outage("It is down"))
    stale, own = (await outer.run({})).notes
    assert stale.startswith("It is down, so stale data stands in")
    assert own == "Its own note."


async def test_a_source_that_is_down_is_left_alone_for_a_while_and_then_asked_again(source, later):
    await cached("key", HOUR, source)
    later(2 * HOUR)
    source.failure = SourceDown("Down.")
    assert [await cached("key", HOUR, source) for _ in range(3)] == [1, 1, 1]
    source.failure = None
    later(timedelta(minutes=1))
    with watch_caveats() as warnings:
        assert await cached("key", HOUR, source) == 3
    assert warnings == []


async def test_data_older_than_two_weeks_no_longer_stands_in(source, later):
    await cached("key", HOUR, source)
    later(timedelta(days=15))
    source.failure = SourceDown("Down.")
    with pytest.raises(SourceDown):
        await cached("key", HOUR, source)


async def test_expiry_deletes_only_what_is_too_old_to_stand_in(source, later):
    await cached("old", HOUR, source)
    later(timedelta(days=10))
    await cached("expired", HOUR, source)
    later(timedelta(days=5))
    await cache.expire()
    assert await keys() == ["expired"]


@pytest.mark.parametrize("failure", [SourceDown("Down."), NoData("Nothing."), RuntimeError("A fault.")])
async def test_a_failure_reaches_every_waiting_caller_and_is_not_kept(source, failure):
    source.failure = failure
    results = await asyncio.gather(*(cached("key", HOUR, source) for _ in range(10)), return_exceptions=True)
    assert results == [failure] * 10
    source.failure = None
    assert await cached("key", HOUR, source) == 2


async def test_a_reply_that_cannot_be_parsed_is_a_failure_and_is_not_kept(source):
    def parse(call):
        return {2: "good"}[call]

    with pytest.raises(SourceDown, match="could not be read"):
        await cached("key", HOUR, source, parse)
    assert await cached("key", HOUR, source, parse) == "good"


async def test_a_stored_reply_that_this_release_cannot_read_is_fetched_again(source):
    await cached("key", HOUR, source)
    cache._memory.clear()
    assert await cached("key", HOUR, source, lambda call: {2: "good"}[call]) == "good"


async def test_a_caller_that_gives_up_does_not_cancel_the_fetch_for_the_others(source):
    first, second = (asyncio.create_task(cached("key", HOUR, source)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    assert await second == 1


async def test_the_claim_of_a_killed_process_lapses(source, later):
    assert await cache._claim("key", 0.0)
    waiting = asyncio.create_task(cached("key", HOUR, source))
    await asyncio.sleep(0.1)
    later(timedelta(seconds=cache.LEASE_SECONDS))
    assert await waiting == 1


async def test_what_memory_drops_is_still_on_disk(source, monkeypatch):
    monkeypatch.setattr(cache, "MEMORY_ENTRIES", 2)
    first = [await cached(key, HOUR, source) for key in "abcd"]
    assert len(cache._memory) == 2
    assert [await cached(key, HOUR, source) for key in "abcd"] == first


async def test_one_address_never_answers_for_another(standin, dead_url, monkeypatch, pauses):
    await Market().listing("TOLV")
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url)
    with pytest.raises(SourceDown):
        await Market().listing("TOLV")
