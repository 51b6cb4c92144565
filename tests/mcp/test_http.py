"""MCP over streamable HTTP, through the official client."""

import asyncio
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from advisor_core.analysts import ANALYSTS
from advisor_core.serving.access.keys import create_key, revoke_key
from advisor_core.serving.analyst import as_agent, installed_analyst
from advisor_core.serving.mcp.route import mcp_route
from tests.support.puppet import PUPPET, Gate
from tests.support.servers import PATIENCE, running, serving_expert
from tests.support.wire import Wire, calls, parts

PROFILE = {"goal": "growth", "risk": "neutral", "horizon": "long"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


def served(expert):
    return serving_expert(expert, extensions=[mcp_route(as_agent(expert), read_only=True)])


@asynccontextmanager
async def connected(url, key=None, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def post(url, headers=None, **body):
    async with httpx.AsyncClient(timeout=PATIENCE, trust_env=False) as http:
        return await http.post(f"{url}/mcp", headers=headers, **(body or {"json": LIST_TOOLS}))


@both_protocols
@pytest.mark.parametrize("name", ANALYSTS)
async def test_an_analyst_offers_and_answers_what_it_does_over_a2a(name, mode):
    async with served(installed_analyst(name)) as url, connected(url, mode=mode) as client:
        tools = (await client.list_tools()).tools
        result = await client.call_tool("analyze", {"ticker": "NIMB.DEMO"})
        task = await Wire(url).send(calls("analyze", {"ticker": "NIMB.DEMO"}))
        async with Wire(url).http() as http:
            card = (await http.get("/.well-known/agent-card.json")).json()

    assert {tool.name: tool.input_schema for tool in tools} == card["capabilities"]["extensions"][0]["params"]
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    assert result.structured_content["facts"]
    assert [result.structured_content] == parts(task, "data")
    assert [block.text for block in result.content] == parts(task, "text")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({"ticker": "NOPE.DEMO"}, "unknown_ticker", "NOPE.DEMO"),
        ({}, "bad_input", "ticker: is required"),
        ({"ticker": "NIMB.DEMO", "period": "a while"}, "bad_input", "period"),
        ({"ticker": 10**400}, "bad_input", "finite number"),
    ],
)
async def test_a_wrong_call_is_an_error_that_a_model_can_read(arguments, code, words):
    async with served(installed_analyst("data_analyst")) as url, connected(url) as client:
        result = await client.call_tool("get_stock_price", arguments)
    assert (result.is_error, result.structured_content["error"]) == (True, code)
    assert words in result.content[0].text


async def test_an_unknown_tool_is_a_protocol_error_that_names_the_known_ones():
    async with served(PUPPET) as url, connected(url) as client:
        with pytest.raises(MCPError, match="wait, analyze, crash") as refusal:
            await client.call_tool("buy", {})
    assert refusal.value.error.code == -32602


@both_protocols
async def test_a_bug_does_not_show_its_words_to_the_caller(mode):
    async with served(PUPPET) as url, connected(url, mode=mode) as client:
        result = await client.call_tool("crash", {"words": "salary 91000"})
    assert result.is_error
    assert "91000" not in result.model_dump_json()


async def test_a_call_that_hangs_ends_at_the_task_timeout(tmp_path, monkeypatch):
    monkeypatch.setenv("ADVISOR_TASK_TIMEOUT", "0.2")
    async with served(PUPPET) as url, connected(url) as client:
        result = await client.call_tool("wait", Gate(tmp_path).arguments)
    assert "did not finish in time" in result.content[0].text


async def test_work_stops_when_its_caller_leaves(tmp_path):
    gate = Gate(tmp_path)

    async def call(url):
        async with connected(url) as client:
            await client.call_tool("wait", gate.arguments)

    async with served(PUPPET) as url:
        caller = asyncio.create_task(call(url))
        await gate.saw("began")
        caller.cancel()
        await asyncio.wait([caller])
        await gate.saw("stopped")
    assert gate.history == ["began", "stopped"]


async def test_the_route_has_the_servers_keys_and_limits():
    key, secret = await create_key("research")
    _, slow = await create_key("interns", per_minute=1)
    async with served(PUPPET) as url:
        assert (await post(url)).status_code == 401
        assert (await post(url, {"X-API-Key": secret})).json()["result"]["tools"]
        assert (await post(url, {"X-API-Key": secret}, json="x" * 300_000)).status_code == 413
        assert 429 in [(await post(url, {"X-API-Key": slow})).status_code for _ in range(3)]
        await revoke_key(key.id)
        assert (await post(url, {"X-API-Key": secret})).status_code == 401


async def test_a_page_of_another_site_cannot_use_a_server_that_has_no_keys():
    async with served(PUPPET) as url:
        assert (await post(url, {"Origin": "https://elsewhere.example"})).status_code == 403
        assert (await post(url)).status_code == 200


async def test_an_analyst_loads_the_sdk_only_when_it_is_asked_for_mcp():
    with running("data-analyst", "--port", 0, PYTHONPROFILEIMPORTTIME=1) as server:
        url = server.url
        assert "mcp.server" not in server.log
        async with connected(url) as client:
            assert not (await client.call_tool("analyze", {"ticker": "NIMB.DEMO"})).is_error
        assert "mcp.server" in server.log


async def test_the_advisor_keeps_each_teams_reports_and_profile_to_itself():
    (_, ours), (_, theirs) = await create_key("ours"), await create_key("theirs")
    report = {"artifact_names": ["NIMB.DEMO"]}
    with running("advisor", "serve", "--port", 0) as server:
        for mode in ("auto", "legacy"):
            async with connected(server.url, ours, mode) as we, connected(server.url, theirs, mode) as they:
                advice = await we.call_tool("advise", {"ticker": "NIMB.DEMO", **PROFILE})
                await we.call_tool("set_investor_profile", PROFILE)
                our_rating, their_rating, our_report, their_report = await asyncio.gather(
                    *(client.call_tool("explain_rating", {"ticker": "NIMB.DEMO"}) for client in (we, they)),
                    *(client.call_tool("load_artifacts", report) for client in (we, they)),
                )
            assert our_rating.structured_content["rating"] == advice.structured_content["rating"] is not None
            assert "Executive Summary" in advice.content[0].text
            assert "Executive Summary" in our_report.content[0].text
            assert (their_rating.is_error, their_report.is_error) == (True, True)
            assert "Executive Summary" not in their_report.content[0].text
