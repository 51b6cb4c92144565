"""Turns outlive their requests, and any replica can show or stop them."""

import asyncio
from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select

from advisor_core.db.database import transaction
from orchestrator.conversation.requests import Say
from orchestrator.runtime import Runtime
from orchestrator.storage.conversations import delete_conversation
from orchestrator.web.turns import store
from orchestrator.web.turns.reply import TurnView
from tests.support.postgres import running_postgres
from tests.web.site import PROFILE, address_of, serving_site

ADVICE = {"kind": "advise", "ticker": "NIMB.DEMO", "profile": PROFILE}


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, monkeypatch):
    if request.param == "sqlite":
        yield
        return
    with running_postgres() as postgres:
        monkeypatch.setenv("ADVISOR_DATABASE_URL", postgres.new_database())
        yield


def kinds(turn):
    return [block["kind"] for block in turn["blocks"]]


async def test_another_replica_follows_a_turn_to_its_end(either_database, newsroom, site):
    turn = await site.start(**ADVICE)
    async with serving_site() as other:
        await newsroom.asked.wait()
        assert [each["state"] for each in (await other.read(f"conversations/{turn['conversation']}"))["turns"]] == [
            "running"
        ]
        following = asyncio.create_task(other.finish(turn))
        newsroom.ready.set()
        ended = await following
    assert (ended["state"], kinds(ended), ended["blocks"][0]["version"]) == ("finished", ["report", "prose"], 0)


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_stopping_a_turn_cancels_its_remote_tasks(newsroom, site, elsewhere):
    turn = await site.start(**ADVICE)
    await newsroom.asked.wait()
    async with serving_site() as other:
        assert (await (other if elsewhere else site).post(f"{address_of(turn)}/stop")).status_code == 204
        await newsroom.cancelled.wait()
        assert (await site.finish(turn))["state"] == (await other.finish(turn))["state"] == "stopped"
    assert await site.read("reports") == []


async def test_a_conversation_runs_one_turn_at_a_time(newsroom, site):
    turn = await site.start(**ADVICE)
    again = {"request": {"kind": "say", "text": "Hello"}, "conversation": turn["conversation"]}
    assert (await site.post("turns", json=again)).status_code == 409
    newsroom.ready.set()
    await site.finish(turn)
    assert (await site.post("turns", json=again)).status_code == 202


async def test_a_turn_whose_server_shut_down_says_so(newsroom, site):
    async with serving_site() as leaving:
        turn = await leaving.start(**ADVICE)
        await newsroom.asked.wait()
    assert (await site.finish(turn))["state"] == "interrupted"


async def test_a_turn_whose_server_was_killed_ends_when_its_lease_does(site, monkeypatch):
    monkeypatch.setenv("ADVISOR_TASK_LEASE", "1")
    orphan = TurnView(id="t", conversation="c", asked="Hello", started_at=datetime.now(UTC))
    await store.add(orphan)
    assert (await site.finish(orphan.model_dump()))["state"] == "interrupted"
    assert (await site.finish(await site.start("c", kind="say", text="Hello")))["state"] == "finished"


async def test_a_conversation_moves_between_the_terminal_and_the_page(site):
    async def at_the_terminal(text):
        async for _ in Runtime().run(Say(text=text), "both"):
            pass

    await at_the_terminal("What is the price of NIMB.DEMO?")
    await site.finish(await site.start("both", kind="say", text="And its news?"))
    await at_the_terminal("Hello")
    turns = (await site.read("conversations/both"))["turns"]
    assert [(turn["asked"], kinds(turn)[0]) for turn in turns] == [
        ("What is the price of NIMB.DEMO?", "prose"),
        ("And its news?", "answer"),
        ("Hello", "prose"),
    ]

    await delete_conversation("both")
    async with transaction() as connection:
        assert await connection.scalar(select(func.count()).select_from(store.turns)) == 0
