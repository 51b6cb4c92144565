import json
import subprocess

import pytest

from advisor_core.market.sec_contact import keep_contact
from orchestrator.doctor import check_model, examine
from tests.support.model_server import ToolCall
from tests.support.servers import BIN


async def results():
    return {check.name: check for check in await examine()}


def having(status, checks):
    return {name for name, check in checks.items() if check.status == status}


async def test_all_is_well_with_no_model_and_no_key(replay):
    checks = await results()
    assert having("off", checks) == {"Model", "Web search"}
    assert having("ok", checks) == checks.keys() - {"Model", "Web search"}
    assert "ADVISOR_MODEL" in checks["Model"].message


async def test_an_outage_is_not_hidden_by_the_cache_or_blamed_on_the_analysts(replay):
    await results()
    replay.fail(503)
    checks = await results()
    assert (having("broken", checks), having("warning", checks)) == ({"Yahoo Finance"}, {"SEC EDGAR"})
    assert "ADVISOR_YAHOO_URL" in checks["Yahoo Finance"].message


async def test_the_sec_needs_no_contact_and_a_refusal_of_one_that_was_kept_is_explained(replay):
    replay.fail(403, "company_tickers")
    check = (await results())["SEC EDGAR"]
    assert (check.status, "ADVISOR_SEC_CONTACT" in check.message) == ("ok", True)
    await keep_contact("user@example.com")
    check = (await results())["SEC EDGAR"]
    assert check.status == "warning"
    assert "ADVISOR_SEC_CONTACT" in check.message


async def test_each_thing_that_is_down_names_its_setting(monkeypatch, dead_url, stranger):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    monkeypatch.setenv("NEWS_ANALYST_URL", dead_url)
    monkeypatch.setenv("ADVISOR_EXTRA_AGENTS", f"carbon={stranger.url},gone={dead_url}")
    monkeypatch.setenv("ADVISOR_MCP_SERVERS", f"weather={dead_url}")
    checks = await results()
    assert (having("broken", checks), having("warning", checks)) == ({"News analyst"}, {"Agent gone", "MCP weather"})
    assert "NEWS_ANALYST_URL" in checks["News analyst"].message
    assert "ADVISOR_EXTRA_AGENTS" in checks["Agent gone"].message
    assert "ADVISOR_MCP_SERVERS" in checks["MCP weather"].message
    assert "ask_carbon" in checks["Agent carbon"].message


async def test_a_database_that_is_down_is_told_without_its_password(monkeypatch, dead_url):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    monkeypatch.setenv("ADVISOR_DATABASE_URL", dead_url.replace("http://", "postgresql://me:sesame@") + "/advisor")
    checks = await results()
    assert checks["Database"].status == "broken"
    assert "ADVISOR_DATABASE_URL" in checks["Database"].message
    assert "sesame" not in str(checks)


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (ToolCall("get_price", {"ticker": "AAPL"}), "ok", "calls tools"),
        ("It is 123 dollars.", "warning", "did not call a tool"),
        (401, "broken", "OPENAI_API_KEY"),
        (404, "broken", "ADVISOR_MODEL"),
    ],
)
async def test_the_model_is_asked_to_call_a_tool(model, reply, status, words):
    model.default = reply
    check = await check_model()
    assert check.status == status
    assert words in check.message
    assert "123" not in check.message


def test_the_command_exits_with_one_only_when_something_needed_is_broken():
    well = subprocess.run([BIN / "advisor", "doctor", "--demo"], capture_output=True, text=True)
    assert (well.returncode, well.stderr) == (0, "")
    assert "All that the advisor needs is working." in well.stdout
    offline = subprocess.run([BIN / "advisor", "doctor", "--json"], capture_output=True, text=True)
    assert (offline.returncode, json.loads(offline.stdout)["ok"]) == (1, False)
