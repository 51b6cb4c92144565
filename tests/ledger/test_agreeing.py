"""A figure that two views show is the same in both."""

from datetime import date, timedelta

import pytest
from pytest import approx

from orchestrator.runtime import Runtime
from orchestrator.specialists.budget.overview import budget_overview
from orchestrator.specialists.portfolio.overview import portfolio_overview
from orchestrator.specialists.portfolio.worth import worth_over_time
from tests.ledger.test_ledger import bank, put


@pytest.fixture
async def runtime(standin):
    async with Runtime() as running:
        yield running


def daily(first, days):
    return [f"{first + timedelta(day)},Kroger,-10.00" for day in range(days)]


@pytest.mark.parametrize(
    ("rows", "spending"),
    [
        (daily(date(2025, 1, 20), 76), 295),  # February and March, without the ends of January and April
        (daily(date(2025, 3, 16), 30), 300),  # one statement, from the middle of a month
        ([*daily(date(2025, 1, 1), 31), f"{date.today()},Kroger,-10.00"], 310),  # this month is not over
    ],
)
async def test_the_budgets_average_is_its_analysis(runtime, rows, spending):
    await bank(*rows, spending="negative")
    facts = (await runtime.tool("analyze_budget", {})).facts
    assert (await budget_overview()).average.spending == facts["monthly_spending"].value == spending


async def test_value_over_time_counts_cash_and_a_fund_at_its_files_price(standin, runtime):
    rows = ["Symbol,Description,Quantity,Price,Value", "VELM,,10,,", ",Target 2050 Trust,100,40,4000", "Cash,,,,800"]
    await put("portfolio", *rows)
    worth, total = await worth_over_time(), 10 * standin.record("VELM")["bars"][-1][4] + 4800
    assert worth.values[-1] == approx((await portfolio_overview()).value, abs=0.01) == approx(total, abs=0.01)
    closes = [bar[4] for bar in standin.record("VELM")["bars"]]
    assert all(10 * min(closes) - 1 < value - 4800 < 10 * max(closes) + 1 for value in worth.values)


async def test_a_purchase_moves_no_value_and_a_deposit_does(runtime):
    rows = [
        "2025-01-06,Deposit,,,,,5000",
        "2025-02-03,Buy,,Target 2050 Trust,100,40,-4000",
        "2025-03-03,Deposit,,,,,700",
    ]
    unpriced = ["2025-03-03,Deposit,,,,,300", "2025-04-01,Buy,QQQA,,3,100,-300"]  # the total leaves it out
    await put("portfolio", "Date,Action,Symbol,Description,Quantity,Price,Amount", *rows, *unpriced)
    worth = await worth_over_time()
    assert worth.days[0] == date(2025, 1, 6)
    steps = {(day >= date(2025, 3, 3), value) for day, value in zip(worth.days, worth.values, strict=True)}
    assert steps == {(False, 4700), (True, 5700)}
