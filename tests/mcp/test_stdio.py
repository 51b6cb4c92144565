"""`advisor mcp`, through the official client."""

import os
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from orchestrator.tools.registry import TOOLS
from tests.support.servers import BIN, PATIENCE


def started(*arguments, mode="auto"):
    command = StdioServerParameters(command=str(BIN / "advisor"), args=["mcp", *arguments], env=dict(os.environ))
    return Client(command, mode=mode)


@pytest.mark.parametrize(
    ("analyst", "mode", "fact"),
    [
        ("data-analyst", "auto", "price"),
        ("financial-analyst", "legacy", "revenue"),
        ("news-analyst", "auto", "news_tone"),
    ],
)
async def test_an_analyst_answers(analyst, mode, fact):
    async with started(analyst, mode=mode) as client:
        result = await client.call_tool("analyze", {"ticker": "NIMB.DEMO"})
    assert fact in result.structured_content["facts"]
    assert "fictional" in result.content[0].text


async def test_the_advisor_rates_only_with_a_profile_and_plans_with_no_model():
    savings = {"current_savings": 1000, "monthly_contribution": 0, "annual_return": 0.1, "years": 2, "inflation": 0}
    async with started() as client:
        tools = (await client.list_tools()).tools
        unrated = await client.call_tool("get_investment_advice", {"ticker": "NIMB.DEMO"})
        await client.call_tool("set_investor_profile", {"goal": "growth", "risk": "neutral", "horizon": "long"})
        rated = await client.call_tool("get_investment_advice", {"ticker": "NIMB.DEMO"})
        grown = await client.call_tool("project_savings_growth", savings)

    kept_back = {"list_transactions", "add_to_watchlist", "remove_from_watchlist", "show_watchlist"}
    of_chat = {"calculate_sum", "convert_currency"}
    assert {tool.name for tool in tools} == {"advise", *TOOLS} - kept_back - of_chat  # a client is a model
    assert not any(tool.annotations for tool in tools), "some of them save, so none may claim to be read-only"
    assert unrated.is_error
    assert "goal" in unrated.content[0].text
    assert rated.structured_content["rating"] in ("BUY", "HOLD", "SELL")
    assert pytest.approx(1000 * 1.1**2) in [fact["value"] for fact in grown.structured_content["facts"].values()]


def test_it_ends_quietly_when_its_client_has_gone():
    ended = subprocess.run([BIN / "advisor", "mcp", "data-analyst"], input=b"", capture_output=True, timeout=PATIENCE)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")
