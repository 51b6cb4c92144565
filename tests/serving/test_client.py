"""The orchestrator's side: `ask`."""

import asyncio
import socket

import pytest

from advisor_core.analysts import ANALYSTS
from advisor_core.answers import Answer
from advisor_core.errors import AnalystDown, BadInput, UnknownTicker
from advisor_core.messages import parts_of
from advisor_core.serving import deadlines
from advisor_core.serving.access.keys import create_key
from advisor_core.serving.analyst import installed_analyst
from orchestrator.analysts import client
from tests.support.puppet import PUPPET
from tests.support.servers import eventually, free_port, serving_expert
from tests.support.wire import Wire, calls, state


@pytest.fixture(autouse=True)
async def _closed_afterwards():
    yield
    await client.close()


@pytest.fixture
def puppet(url, monkeypatch):
    monkeypatch.setenv("DATA_ANALYST_URL", url)
    return Wire(url)


def ask(skill="analyze", **arguments):
    return client.ask("data_analyst", skill, arguments or {"ticker": "NIMB.DEMO"}, Answer)


@pytest.mark.parametrize("name", ANALYSTS)
async def test_an_answer_arrives_as_the_analyst_wrote_it_even_when_teams_have_keys(name):
    await create_key("somebody")
    skill = installed_analyst(name).skill("analyze")
    direct, asked = await skill("NIMB.DEMO"), await client.ask(name, "analyze", {"ticker": "NIMB.DEMO"}, skill.result)
    assert (list(asked.facts.items()), list(asked.details)) == (list(direct.facts.items()), list(direct.details))


async def test_an_error_keeps_its_kind_and_is_reported_as_progress():
    seen = []
    with client.conversation({}, seen.append), pytest.raises(UnknownTicker, match="NOPE"):
        await ask(ticker="NOPE.DEMO")
    assert [(call.status, "NOPE" in call.message) for call in seen] == [("started", False), ("failed", True)]


async def test_messages_reach_our_client_whole_and_other_callers_as_english(puppet, monkeypatch):
    other = await puppet.send(calls("analyze", {"ticker": "X"}))
    assert "wording" not in str(other)
    monkeypatch.delenv("DATA_ANALYST_URL")
    with pytest.raises(UnknownTicker) as raised:
        await ask(ticker="NOPE.DEMO")
    assert "NOPE.DEMO" in parts_of(raised.value.message)
    financials = await client.ask("financial_analyst", "analyze", {"ticker": "NIMB.DEMO"}, Answer)
    assert "Nimbus Ledger (fictional)" in parts_of(financials.title)


async def test_numbers_and_odd_text_survive_the_wire(puppet):
    answer = await ask(ticker="a\u2028b\x85c\r\n", count=300)
    assert (answer.ticker, list(answer.facts)) == ("a\u2028b\x85c\r\n", [f"fact_{n}" for n in range(300)])
    with pytest.raises(BadInput, match="delay"):
        await ask(ticker="X", delay=float("nan"))


async def test_each_session_has_its_own_context_and_a_follow_up_reuses_it(puppet):
    first, second = {}, {}
    for session in (first, second, first):
        with client.conversation(session):
            await ask()
    contexts = [session["data_analyst_context_id"] for session in (first, second)]
    assert [(await puppet.call("ListTasks", contextId=each))["totalSize"] for each in contexts] == [2, 1]


async def test_an_analyst_that_takes_seven_seconds_is_waited_for(puppet):
    assert (await ask(ticker="SLOW", delay=7)).ticker == "SLOW"


async def test_a_task_that_hangs_is_given_up_at_the_deadline_on_both_sides(puppet, gate, monkeypatch):
    await ask()
    monkeypatch.setenv("ADVISOR_ANALYST_TIMEOUT", "3")
    with pytest.raises(AnalystDown, match="in time"):
        await ask("wait", **gate.arguments)
    await gate.saw("stopped")


async def test_a_server_that_never_answers_is_given_up_and_then_skipped(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DATA_ANALYST_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        for patience in ("0.3", "3600"):
            monkeypatch.setenv("ADVISOR_ANALYST_TIMEOUT", patience)
            with pytest.raises(AnalystDown, match=r"did not answer in time.*0\.3 s"):
                await ask()


async def test_the_callers_deadline_travels_to_the_analyst(puppet):
    async with deadlines.within(30):
        assert 0 < float((await ask()).details["left"]) <= 30


async def test_cancelling_a_question_cancels_its_task(puppet, gate):
    asking = asyncio.create_task(ask("wait", **gate.arguments))
    await gate.saw("began")
    await ask()  # by when the first question has heard its task's ID
    asking.cancel()
    await gate.saw("stopped")
    assert {state(task) for task in (await puppet.call("ListTasks"))["tasks"]} == {"canceled", "completed"}


async def test_a_dead_analyst_is_named_and_is_used_again_when_it_recovers(monkeypatch):
    monkeypatch.setenv("DATA_ANALYST_URL", f"http://127.0.0.1:{(port := free_port())}")
    with pytest.raises(AnalystDown, match=f"The data analyst at 127.0.0.1:{port} cannot be reached"):
        await ask()

    async def answers():
        (result,) = await asyncio.gather(ask(), return_exceptions=True)
        return isinstance(result, Answer)

    async with serving_expert(PUPPET, port=port):
        await eventually(answers)


async def test_a_retry_repeats_the_same_message_and_what_is_not_a2a_is_named(receiver, monkeypatch):
    monkeypatch.setenv("DATA_ANALYST_URL", receiver.url)
    receiver.statuses = [503, 502]
    with pytest.raises(AnalystDown, match="does not answer in A2A"):
        await ask()
    assert (len(receiver.posts), len({body for _, body in receiver.posts})) == (3, 1)


async def test_a_closed_analyst_needs_the_orchestrators_key(puppet, monkeypatch):
    _, secret = await create_key("orchestrator")
    with pytest.raises(AnalystDown, match="ADVISOR_ANALYST_KEY"):
        await ask()
    monkeypatch.setenv("ADVISOR_ANALYST_KEY", secret)
    assert (await ask()).ticker == "NIMB.DEMO"
