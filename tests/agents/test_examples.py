import runpy

from advisor_core.agents.history import text_of
from tests.agents.stranger import Caller
from tests.support.model_server import ToolCall
from tests.support.recordings import ROOT


def example(name):
    return Caller(runpy.run_path(str(ROOT / "examples" / name / "agent.py"))["root_agent"])


async def test_the_agent_with_tools_gives_its_model_facts_or_an_error(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    calls = [ToolCall("key_figures", {"ticker": "NIMB.DEMO"}), ToolCall("balance_sheet", {"ticker": "NONE.DEMO"})]
    model.script(calls, "It looks sound.")
    call = example("with_tools")
    assert text_of((await call("Are they sound?")).content) == "It looks sound."
    figures, failure = (message["content"] for message in model.requests[-1].messages[-2:])
    assert "84.20 USD" in figures
    assert failure.startswith('{"error"')
    assert (await call.state())["data_analyst_context_id"]


async def test_the_agent_with_the_proxy_answers_and_keeps_the_reply(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    call = example("with_proxy")
    reply = text_of((await call("What is the news on NIMB.DEMO?")).content)
    assert "Nimbus Ledger" in reply
    assert (await call.state())["latest_news"] == reply
