"""Checks of everything that the advisor depends on. Each contacts only an address that the settings give."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Literal

import httpx
from google.genai import types
from pydantic import BaseModel

from advisor_core.agents.prose import plain_request
from advisor_core.agents.provider import generate
from advisor_core.agents.settings import DEFAULT_MODELS, chosen_model
from advisor_core.agents.turn import Turn
from advisor_core.agents.updates import Notice
from advisor_core.analysts import ANALYSTS
from advisor_core.answers import Answer
from advisor_core.db import database
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.providers import chosen_provider
from advisor_core.market.sec_contact import contact
from advisor_core.serving.tasks.push_secrets import shared_secret
from advisor_core.settings import Settings
from orchestrator.analysts import client
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.tools.remote.settings import ExtraAgent, ExtraSettings, McpServer
from orchestrator.tools.remote.toolset import agent_tools, mcp_tools

SEC_SECONDS = 10
REAL_TICKER = "AAPL"
REAL_FILINGS = "/submissions/CIK0000320193.json"
DEMO_TICKER = "NIMB.DEMO"
"""An analyst knows it without any source, so a source that is down is not blamed on the analyst."""

Status = Literal["ok", "off", "warning", "broken"]
_Result = tuple[Status, str]
_OFFLINE: _Result = ("off", "The demo runs offline. Unset ADVISOR_DEMO for real data.")


class Check(BaseModel):
    """How one thing stands. `off` is not in use, `warning` costs a feature, and `broken` is needed."""

    name: str
    status: Status
    message: str
    """What was found and, unless all is well, how to fix it."""


async def examine() -> list[Check]:
    """Run every check."""
    stored = await _check("Database", _database)
    checks = [
        check_model(),
        _check(_provider_name(), _provider),
        _check("SEC EDGAR", _sec, needed=False),
        _check("Web search", _web_search, needed=False),
        *(_check(name.replace("_", " ").capitalize(), partial(_analyst, name, stored)) for name in ANALYSTS),
    ]
    try:
        extra = ExtraSettings.current()
    except AdvisorError as error:
        invalid = [Check(name="Extra tools", status="broken", message=str(error))]
    else:
        invalid = []
        checks += [_check(f"Agent {n}", partial(_agent, n, a), needed=False) for n, a in extra.extra_agents.items()]
        checks += [_check(f"MCP {n}", partial(_mcp, n, s), needed=False) for n, s in extra.mcp_servers.items()]
    try:
        return [stored, *await asyncio.gather(*checks), *invalid]
    finally:
        await client.close()


async def check_model() -> Check:
    """One short request, which also shows whether the model calls tools."""
    return await _check("Model", _model)


async def _check(name: str, probe: Callable[[], Awaitable[_Result]], needed: bool = True) -> Check:
    failed: Status = "broken" if needed else "warning"
    try:
        status, message = await probe()
    except AdvisorError as error:
        status, message = failed, str(error)
    except Exception as error:  # one surprise must not hide the other results
        status, message = failed, f"The check itself failed ({type(error).__name__}). Please report this."
    return Check(name=name, status=status, message=message)


async def _database() -> _Result:
    await database.check_writable()
    url = database.database_url()
    if url.get_backend_name() == "sqlite":
        return "ok", f"SQLite at {url.database}."
    where = f"PostgreSQL at {url.host or 'localhost'}/{url.database}."
    if not shared_secret():
        return "warning", f"{where} It has no password to encrypt push credentials with. Set ADVISOR_PUSH_KEY."
    return "ok", where


async def _model() -> _Result:
    if (model := chosen_model()) is None:
        keys = ", ".join(list(DEFAULT_MODELS)[:3])
        return "off", f"None is set, and none is needed. For free conversation, set {keys} or ADVISOR_MODEL."
    request = plain_request("Answer by calling a tool.", f"What is the price of {REAL_TICKER}?")
    arguments = {"type": "object", "properties": {"ticker": {"type": "string"}}, "required": ["ticker"]}
    tool = types.FunctionDeclaration(name="get_price", description="A stock's price.", parameters_json_schema=arguments)
    request.config.tools = [types.Tool(function_declarations=[tool])]
    heard: list[object] = []
    async with aclosing(generate(request, Turn(listener=heard.append))) as responses:
        calls = [call async for response in responses for call in response.get_function_calls()]
    if notices := [update.text for update in heard if isinstance(update, Notice)]:  # the fallback answered
        return "warning", notices[0]
    if not any(call.name == tool.name for call in calls):
        fix = "Choose one that supports tools, and start llama.cpp with --jinja."
        return "warning", f"{model} answers, but did not call a tool, so it will route poorly. {fix}"
    return "ok", f"{model} answers, and calls tools."


def _provider_name() -> str:
    try:
        return chosen_provider().name
    except AdvisorError:  # which its check reports
        return "Market data"


async def _provider() -> _Result:
    # It is asked past the cache, which would hide an outage.
    return _OFFLINE if Settings.current().demo else ("ok", await asyncio.to_thread(chosen_provider().check))


async def _sec() -> _Result:
    if (settings := Settings.current()).demo:
        return _OFFLINE
    if chosen_provider().offline:
        return "off", "The provider of market data works offline, so it is not asked."
    if AnalystSettings.current().url_of("financial_analyst"):
        return "off", "The financial analyst runs elsewhere, and asks it from there. Run this command there too."
    who = "Give your name and e-mail address in the web app's Settings, or in ADVISOR_SEC_CONTACT."
    try:
        given = await contact()
    except database.DatabaseDown:  # which has a check of its own
        given = None
    except BadInput as error:
        return "broken", str(error)
    where = f"Check {'ADVISOR_SEC_URL' if settings.sec_url else 'the network'}."
    async with httpx.AsyncClient(headers={"User-Agent": f"a2a-financial-advisor {given or ''}".strip()}) as http:

        async def fault(host: str, path: str, cost: str) -> str | None:
            try:
                reply = await http.get(f"{settings.sec_url or f'https://{host}'}{path}", timeout=SEC_SECONDS)
                if reply.status_code == 403:
                    return f"{host} refused the request. {cost} {who}"
                reply.raise_for_status().json()
            except (httpx.HTTPError, ValueError):
                return f"{host} did not answer. {cost} {where}"
            return None

        if found := await fault("data.sec.gov", REAL_FILINGS, "Statements will come from Yahoo alone."):
            return "warning", found
        if not given:  # www.sec.gov would refuse
            return "ok", f"It answers. Its list of companies is only for callers who say who they are. {who}"
        found = await fault("www.sec.gov", "/files/company_tickers.json", "Some companies' filings will not be found.")
    return ("warning", found) if found else ("ok", "It answers.")


async def _web_search() -> _Result:
    if Settings.current().demo:
        return _OFFLINE
    if not os.environ.get("FIRECRAWL_API_KEY"):
        return "off", "Set FIRECRAWL_API_KEY to let the news analyst search the web."
    await client.ask("news_analyst", "web_search", {"query": "stock market", "limit": 1}, Answer)
    return "ok", "Firecrawl answers."


async def _analyst(name: str, stored: Check) -> _Result:
    url = AnalystSettings.current().url_of(name)
    if not url and stored.status == "broken":
        return "broken", "It cannot start without the database. Fix that first."
    await client.ask(name, "analyze", {"ticker": DEMO_TICKER}, Answer)
    return "ok", f"It answers at {httpx.URL(url).netloc.decode()}." if url else "It starts here, and answers."


async def _agent(name: str, agent: ExtraAgent) -> _Result:
    try:
        (tool,) = await agent_tools(name, agent)
    except AdvisorError as error:
        return "warning", f"{error} It is named in ADVISOR_EXTRA_AGENTS."
    return "ok", f"Its card was read. It is the tool {tool.name}."


async def _mcp(name: str, server: McpServer) -> _Result:
    if tools := await mcp_tools(name, server):
        return "ok", f"It offers {', '.join(tool.name for tool in tools)}."
    return "warning", 'It offers no tool that may be used. Name those that you allow under "tools" in its settings.'
