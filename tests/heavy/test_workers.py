"""A server's heavy work runs apart, is shared out among owners, and stops when its caller goes."""

import asyncio
import base64
import os
import signal
from contextlib import suppress
from decimal import Decimal

import psutil
import pytest

from advisor_core.errors import AdvisorError, BadInput
from advisor_core.owners import acting_as
from orchestrator import ledger
from orchestrator.heavy import TooBusy, in_workers
from orchestrator.heavy.pool import BYTES_A_PLACE, PLACES_AN_OWNER, WORKERS_AN_OWNER
from orchestrator.ledger import imports, store
from orchestrator.specialists import SPECIALISTS
from orchestrator.specialists.heavy_tools import heavy_tools
from orchestrator.specialists.worksheet import MissingInput
from tests.heavy import jobs
from tests.ledger.conftest import either_database, ledger_postgres  # noqa: F401
from tests.support.recordings import ROOT
from tests.support.servers import analysts, eventually, running, wait_until  # noqa: F401
from tests.support.wire import Wire, calls
from tests.web.site import serving_site

TOOLS = {tool.name: tool for expert in SPECIALISTS for tool in expert.skills}
SPENDING = {"monthly_income": 4000, "expenses": {"rent": 1500}}


@pytest.fixture
async def workers(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    with in_workers("orchestrator.specialists", "orchestrator.ledger.imports", jobs.__name__):
        yield


def processes_in(folder):
    return [int(path.name) for path in folder.iterdir() if path.name.isdigit()]


def working():
    """The forks of this process's child."""
    with suppress(psutil.NoSuchProcess):
        forkers = [child for child in psutil.Process().children() if "fork_on_request" in " ".join(child.cmdline())]
        return [worker for forker in forkers for worker in forker.children()]
    return []


async def test_a_worker_acts_for_the_owner_and_reaches_the_callers_context(workers):
    jobs.NOTE.set("the caller's")
    with acting_as("first"):
        process, owner, answers = await jobs.whereabouts()
    assert process != os.getpid()
    assert (owner, answers) == ("first", [(os.getpid(), "the caller's")] * 2)


async def test_a_terminal_starts_no_process():
    assert (await jobs.whereabouts())[0] == os.getpid()


async def test_a_backlog_is_refused_delays_no_other_owner_and_ends_when_cancelled(workers, tmp_path):
    with acting_as("greedy"):
        backlog = [asyncio.create_task(jobs.spin(tmp_path)) for _ in range(PLACES_AN_OWNER - 1)]
        await eventually(lambda: len(processes_in(tmp_path)) >= WORKERS_AN_OWNER)
        with pytest.raises(TooBusy, match="Try again"):
            await jobs.whereabouts(bytes(BYTES_A_PLACE))
        backlog.append(asyncio.create_task(jobs.spin(tmp_path)))
        await asyncio.sleep(0)
        with pytest.raises(TooBusy):
            await jobs.whereabouts()
    with acting_as("other"):
        assert (await jobs.whereabouts())[1] == "other"
    started = processes_in(tmp_path)
    assert len(started) == WORKERS_AN_OWNER
    for task in backlog:
        task.cancel()
    await eventually(lambda: not any(map(psutil.pid_exists, started)))
    with acting_as("greedy"):
        assert (await jobs.whereabouts())[1] == "greedy"


async def test_errors_arrive_whole_and_a_lost_process_costs_only_its_call(workers):
    with pytest.raises(MissingInput, match="plan needs age") as missing:
        await jobs.fail("asking")
    assert (missing.value.argument, missing.value.question) == ("age", "How old?")
    with pytest.raises(KeyError, match="fault"):
        await jobs.fail("fault")
    with pytest.raises(AdvisorError, match="more time or memory"):
        await jobs.fail("killed")
    assert await jobs.whereabouts()


def test_one_ctrl_c_stops_a_terminal_that_is_computing(tmp_path):
    with running("python", "-m", jobs.__name__, tmp_path, PYTHONPATH=ROOT) as command:
        wait_until(lambda: processes_in(tmp_path))
        assert command.stop(signal.SIGINT) == 130


def test_no_worker_outlives_a_server_that_is_killed(tmp_path):
    script = (
        "import asyncio, pathlib, sys; from tests.heavy import jobs; from orchestrator.heavy import in_workers\n"
        "async def serve():\n with in_workers(): await jobs.spin(pathlib.Path(sys.argv[1]))\n"
        "asyncio.run(serve())"
    )
    with running("python", "-c", script, tmp_path, PYTHONPATH=ROOT) as server:
        (worker,) = wait_until(lambda: processes_in(tmp_path))
        server.stop(signal.SIGKILL)
        wait_until(lambda: not psutil.pid_exists(worker))


@pytest.mark.usefixtures("either_database")
async def test_tools_answer_the_same_from_a_worker(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    trades = b"Date,Action,Ticker,Shares,Price\n" + b"2024-01-08,Buy,NIMB.DEMO,1,50\n" * (store.SMALL_ROWS + 1)
    questions = {
        "analyze_budget": SPENDING,
        "analyze_portfolio_performance": {},
        "plan_retirement": {"current_age": 40, "annual_spending": 50_000},
    }
    async with serving_site() as site:

        async def answers():
            replies = [await site.post(f"tools/{name}", json=given) for name, given in questions.items()]
            return [reply.raise_for_status().json() for reply in replies]

        with in_workers("orchestrator.specialists", "orchestrator.ledger.imports"):
            assert await store.is_small()
            assert (await site.upload("portfolio", trades))["added"] == store.SMALL_ROWS + 1
            assert not await store.is_small()
            await ledger.set_cash(Decimal(5))
            apart = await answers()
        assert apart == await answers()


async def test_a_server_refuses_an_answer_that_it_would_take_seconds_to_write_out(workers):
    with pytest.raises(BadInput, match="a server gives at most 4,000"):
        await heavy_tools("tests.heavy", "jobs")[0].run({})


@pytest.mark.usefixtures("analysts")
async def test_a_sale_of_thousands_of_lots_shows_the_largest_and_totals_the_rest(workers):
    trades = b"Date,Action,Ticker,Shares,Price\n" + b"2024-01-08,Buy,NIMB.DEMO,1,50\n" * 2100
    await imports.commit("portfolio", trades + b"2024-02-08,Buy,NIMB.DEMO,7,50\n", "trades.csv")
    answer = await TOOLS["rebalance_portfolio"].run({"target_allocation": {"cash": 1}})
    [sale], (*largest, rest) = answer.trades, answer.tables[-1].rows
    assert len(sale.lots) == 2101
    assert sorted(answer.facts[row[3]].value for row in largest) == [1] * 99 + [7]
    assert answer.facts[rest[-1]].value == pytest.approx(2001 * (sale.price - 50))


@pytest.mark.parametrize("way", ["tool", "import", "a2a"])
async def test_work_ends_when_its_caller_goes(workers, way):
    upload = {"name": "a.csv", "content": base64.b64encode(b"Date,Description,Amount\n2025-01-01,Rent,-9\n").decode()}
    async with serving_site() as site:
        await jobs.whereabouts()
        await eventually(lambda: not working())
        if way == "a2a":
            wire = Wire(site.url)
            task = await wire.send(calls("analyze_budget", SPENDING), returnImmediately=True)
        else:
            path, body = ("tools/analyze_budget", SPENDING) if way == "tool" else ("ledger/budget/imports", upload)
            request = asyncio.create_task(site.post(path, json=body))
        while not (found := working()):
            await asyncio.sleep(0)
        found[0].suspend()  # so that it cannot finish by itself
        if way == "a2a":
            await wire.call("CancelTask", id=task["id"])
        else:
            request.cancel()
        await eventually(lambda: not found[0].is_running())
        assert await ledger.past_imports() == []
