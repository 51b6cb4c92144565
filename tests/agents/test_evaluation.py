import json
import os
import subprocess
from collections import Counter

import pytest
from google.genai.types import FunctionCall

from advisor_core.errors import AdvisorError, BadInput
from orchestrator.dialogue.routing import plain_advice
from orchestrator.evaluation.run import call_faults, load_cases, play, sandbox, score_model
from tests.support.model_server import ToolCall
from tests.support.servers import BIN

PROBE = ToolCall("get_price", {"ticker": "AAPL"})


async def scored(*ids):
    return await score_model([case for case in load_cases() if case.id in ids], lambda outcome: None)


def test_the_set_covers_routing_the_gate_follow_ups_and_five_languages():
    cases = load_cases()
    groups = Counter(case.group for case in cases)
    assert len({case.id for case in cases}) == len(cases) >= 40
    assert groups.keys() == {"routing", "gate", "followup", "spanish", "korean", "japanese", "chinese"}


def test_routing_and_the_gate_are_worded_so_that_a_model_has_to_decide():
    texts = [each.text for case in load_cases() if case.group in ("routing", "gate") for each in case.exchanges]
    assert [text for text in texts if plain_advice(text)] == []


async def test_every_conversation_can_be_passed():
    """The dialogue that needs no model holds them all, which shows that the expectations fit the tools."""
    async with sandbox() as runtime:
        outcomes = [await play(runtime, case, []) for case in load_cases()]
    assert {outcome.id: outcome.faults for outcome in outcomes if outcome.faults} == {}
    assert not any(outcome.left_to_model for outcome in outcomes)


async def test_a_right_call_passes_and_a_wrong_one_fails_and_the_users_home_is_untouched(model, home):
    before = dict(os.environ)
    right, wrong = (ToolCall("ask_data_analyst", {"ticker": ticker}) for ticker in ("nimb.demo", "HARB.DEMO"))
    model.script(PROBE, right, "There it is.", wrong, "There it is.")
    score = await scored("routing_multiple", "routing_price")
    assert [(o.left_to_model, o.right_by_model) for o in score.outcomes] == [(1, 1), (1, 0)]
    assert "GRAN.DEMO" in score.outcomes[1].faults[0]
    assert "| all | 1 of 2 | 1 of 2 |" in score.text()
    assert not home.exists()
    assert dict(os.environ) == before


async def test_a_model_earns_nothing_for_what_code_did_after_it_failed(model):
    model.script(PROBE)
    model.default = 500
    (outcome,) = (await scored("routing_multiple")).outcomes
    assert outcome.faults
    assert outcome.right_by_model == 0


async def test_a_model_earns_nothing_by_talking_in_place_of_calling(model):
    model.default = "Its P/E is 12."
    assert (await scored("routing_multiple", "gate_asks_first")).passed == 0


async def test_with_no_model_or_a_dead_one_there_is_no_score(model, monkeypatch):
    model.default = 401
    with pytest.raises(AdvisorError, match="OPENAI_API_KEY"):
        await scored("routing_multiple")
    monkeypatch.setenv("ADVISOR_MODEL", "none")
    with pytest.raises(BadInput, match="no model to score"):
        await scored("routing_multiple")


@pytest.mark.parametrize(
    ("made", "passes"),
    [
        ([("screen", {"tickers": ["b", "A"], "rate": "0.05", "more": 1}), ("ask_news_analyst", {})], True),
        ([("screen", {"tickers": ["A", "B"], "rate": 5})], False),
        ([("screen", {"tickers": ["A"], "rate": 0.05})], False),
        ([("screen", {"tickers": ["A", "B"], "rate": 0.05}), ("get_investment_advice", {"ticker": "A"})], False),
        ([], False),
    ],
)
def test_calls_match_as_a_tool_would_read_them(made, passes):
    expected = [FunctionCall(name="screen", args={"tickers": ["A", "B"], "rate": 0.05})]
    assert (not call_faults(expected, [FunctionCall(name=name, args=args) for name, args in made])) == passes


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), ("[", "not an ADK"), ('{"eval_set_id": "x", "eval_cases": []}', "no conversation")],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "set.json").write_text(content)
    with pytest.raises(BadInput, match=cause):
        load_cases(tmp_path / "set.json")


def test_one_command_scores_the_model(model):
    model.script(PROBE, ToolCall("get_investment_advice", {"ticker": "NIMB.DEMO"}))
    command = [BIN / "advisor", "eval", "--only", "gate_asks_first", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "pass  gate_asks_first\n")
    assert json.loads(done.stdout)["passed"] == 1
