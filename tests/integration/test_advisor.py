"""The orchestrator's A2A endpoint, through to the analysts."""

import pytest

from tests.support.wire import Wire, calls, cause, parts, says, state

PROFILE = {"goal": "growth", "risk": "neutral", "horizon": "long"}


@pytest.fixture
def advisor(addresses, key):
    return Wire(addresses["orchestrator"], key)


async def test_a_report_rests_on_what_the_analysts_say(advisor, addresses, key):
    task = await advisor.send(calls("advise", {"ticker": "NIMB.DEMO", **PROFILE}))
    (report,) = parts(task, "data")
    assert task["artifacts"][0]["name"] == "NIMB.DEMO_investment_advice.md"
    assert report["rating"] in ("BUY", "HOLD", "SELL")
    assert report["rating"] in parts(task, "text")[0]
    for analyst, fact in [("data", "price"), ("financial", "revenue"), ("news", "news_stories")]:
        own = await Wire(addresses[f"{analyst}_analyst"], key).send(calls("analyze", {"ticker": "NIMB.DEMO"}))
        assert report["facts"][fact]["value"] == parts(own, "data")[0]["facts"][fact]["value"]


async def test_a_streamed_turn_shows_progress_and_is_stored_as_it_was_sent(advisor):
    message = calls("advise", {"ticker": "HARB.DEMO", **PROFILE})
    first, *events = [event async for event in advisor.stream("SendStreamingMessage", message=message)]
    progress = [cause(event["statusUpdate"]) for event in events[:-1] if "statusUpdate" in event]
    assert {"Data analyst: done", "Financial analyst: done", "News analyst: done"} <= set(progress)
    chunks = [
        e["artifactUpdate"] for e in events if e.get("artifactUpdate", {}).get("artifact", {}).get("name") == "reply"
    ]
    assert [chunk.get("lastChunk", False) for chunk in chunks] == [False] * (len(chunks) - 1) + [True]
    stored = await advisor.call("GetTask", id=first["task"]["id"])
    (reply,) = [artifact for artifact in stored["artifacts"] if artifact["name"] == "reply"]
    assert reply["parts"] == [part for chunk in chunks for part in chunk["artifact"]["parts"]]


async def test_a_context_is_a_conversation(advisor):
    first = await advisor.send(says("What is the price of VOLT.DEMO?"))
    follow_up = await advisor.send(says("and its debt?", contextId=first["contextId"]))
    assert parts(follow_up, "data")[0]["ticker"] == "VOLT.DEMO"
    assert not parts(await advisor.send(says("and its debt?")), "data")


@pytest.mark.parametrize(
    ("skill", "arguments", "words"),
    [
        ("advise", {"ticker": "NIMB.DEMO", "goal": "growth"}, "risk: is required"),
        ("advise", {"ticker": "NOPE.DEMO", **PROFILE}, "NOPE.DEMO"),
        ("fly", {}, "no skill 'fly'"),
    ],
)
async def test_a_bad_request_fails_with_its_cause_and_no_report(advisor, skill, arguments, words):
    task = await advisor.send(calls(skill, arguments))
    assert (state(task), "artifacts" in task) == ("failed", False)
    assert words in cause(task)
