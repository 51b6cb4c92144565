"""What each surface shows of one turn. The turn runs once, and its updates are played to each surface's own code."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from mcp import Client

from advisor_core.errors import AdvisorError
from advisor_core.serving.mcp.server import McpServer
from orchestrator.advice.rendering.html import render_html
from orchestrator.cli import advice_screen, chat_loop, tracking_screen
from orchestrator.runtime import Runtime
from orchestrator.server.endpoint import as_agent
from orchestrator.web.turns.reply import TurnView
from tests.support.wire import Wire, calls, cause, parts, state
from tests.web.site import PROFILE


@dataclass
class Printed:
    out: str
    err: str
    succeeded: bool


async def printed(command):
    """What a command's function writes. An error is printed as the command would print it."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            succeeded = await command is not False
        except AdvisorError as error:
            succeeded = not err.write(str(error))
    is_json = (text := out.getvalue()).startswith(("{", "[\n", "[]"))
    return Printed(text if is_json else text.replace("\\", ""), err.getvalue(), succeeded)


@dataclass
class Surfaces:
    terminal: Printed
    terminal_json: Printed
    batch: Printed
    batch_json: Printed
    chat: Printed
    watch: Printed
    watchlist: Printed
    page: TurnView
    html: str
    a2a: dict
    mcp: object

    def texts(self):
        """All that a person reads on each surface that shows a report, or why there is none."""
        return {
            "terminal": self.terminal.err,
            "terminal --json": self.terminal_json.err,
            "batch": self.batch.out + self.batch.err,
            "batch --json": json.dumps(json.loads(self.batch_json.out), ensure_ascii=False),
            "chat": self.chat.out,
            "page": self.page.model_dump_json(include={"blocks"}),
            "A2A": cause(self.a2a) if state(self.a2a) == "failed" else "".join(parts(self.a2a, "text")),
            "MCP": "".join(part.text for part in self.mcp.content),
        }


async def surfaces_of(request, updates, site):
    async def replayed(*_, **__):
        for update in updates:
            yield update

    async def stay_open(_):
        """The analysts go on serving the test."""

    async def chat():
        with chat_loop.showing() as show:
            for update in updates:
                show(update)

    page = TurnView(id="1", conversation="1", asked=request.text, started_at="2026-01-01T00:00Z")
    for update in updates:
        page.apply(update)
    reported = next((update for update in updates if update.kind == "reported"), None)
    arguments = {"ticker": request.ticker, **PROFILE}
    with patch.object(Runtime, "run", replayed), patch.object(Runtime, "close", stay_open):
        async with Client(McpServer(as_agent(Runtime()), read_only=False)._server) as client:
            mcp = await client.call_tool("advise", arguments)
        return Surfaces(
            terminal=await printed(advice_screen.advise_on_one(request, as_json=False)),
            terminal_json=await printed(advice_screen.advise_on_one(request, as_json=True)),
            batch=await printed(advice_screen.advise_on_many([request], as_json=False, jobs=1, fresh=True)),
            batch_json=await printed(advice_screen.advise_on_many([request], as_json=True, jobs=1, fresh=True)),
            chat=await printed(chat()),
            watch=await printed(tracking_screen.check_watchlist(as_json=False)),
            watchlist=await printed(tracking_screen.print_watchlist(as_json=False)),
            page=page,
            html=render_html(reported.report, reported.markdown) if reported else "",
            a2a=await Wire(site.url).send(calls("advise", arguments)),
            mcp=mcp,
        )
