"""A figure that two views show is the same in both."""

from datetime import date, timedelta

import pytest
from pytest import approx

from orchestrator.runtime import Runtime
from orchestrator.specialists.budget.overview import budget_overview
from orchestrator.specialists.portfolio.overview import portfolio_overview
from orchestrator.specialists.portfolio.worth import worth_over_time
from orchestrator.specialists.portfolio.years import activity, by_year
from orchestrator.specialists.pricing import price_ledger
from tests.ledger.test_ledger import bank, put
from tests.support.standin.companies import SIX_YEARS, priced, weekdays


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


EUROS = ["2024-01-10,Deposit,,,,,1000,EUR", "2024-01-10,Buy,,Plan fund,10,50,-500,EUR"]


async def in_two_currencies(standin, *rows):
    """A euro costs 1.00 dollars until the end of 2024, and then 1.20."""
    closes = [1.0 if day.year < 2025 else 1.2 for day in weekdays(SIX_YEARS)]
    standin.add(priced("EURUSD=X", "EUR/USD", closes, kind="CURRENCY"))
    header = "Date,Action,Symbol,Description,Quantity,Price,Amount,Currency"
    await put("portfolio", header, "2025-03-03,Dividend,VELM,,,,7,USD", account="Home")
    await put("portfolio", header, *rows, account="Abroad")


async def test_past_cash_and_prices_in_another_currency_take_the_rate_of_their_day(standin, runtime):
    await in_two_currencies(standin, *EUROS)
    worth = await worth_over_time()
    values = dict(zip(worth.days, worth.values, strict=True))
    assert {value for day, value in values.items() if day.year == 2024} == {1000}
    assert {value for day, value in values.items() if date(2025, 1, 2) < day < date(2025, 3, 3)} == {1200}


async def test_a_holdings_cost_takes_the_rate_of_the_day_that_it_was_bought(standin, runtime):
    await in_two_currencies(standin, *EUROS)
    priced = await price_ledger("USD")
    assert [priced.whole_cost(held) for held in priced.book.holdings] == [500]
    assert not any("today's rate" in gap for gap in priced.gaps)


async def test_a_tax_year_takes_the_cost_and_the_proceeds_each_at_its_days_rate(standin, runtime):
    sale = ["2025-06-02,Sell,,Plan fund,10,60,600,EUR", "2025-06-03,Dividend,WALD.DE,,,,10,EUR"]
    await in_two_currencies(standin, *EUROS, *sale)
    (year,) = await by_year(convert=True)
    assert (year.currency, year.converted, year.long_term, year.dividends) == ("USD", ["EUR"], 720 - 500, 7 + 12)
    assert [(y.currency, y.long_term, y.dividends) for y in await by_year()] == [("USD", 0, 7), ("EUR", 100, 10)]


async def test_a_sale_of_what_was_bought_before_the_rates_begin_stays_as_paid(standin, runtime):
    await in_two_currencies(
        standin, "2001-01-10,Buy,,Plan fund,10,50,-500,EUR", "2025-06-02,Sell,,Plan fund,10,60,600,EUR"
    )
    assert [(y.currency, y.long_term) for y in await by_year(convert=True)] == [("USD", 0), ("EUR", 100)]


async def test_activity_says_why_more_shares_are_held_than_were_bought(runtime):
    await put("portfolio", "Date,Action,Symbol,Quantity,Price", "2024-01-10,Buy,VELM,10,300")
    assert (await portfolio_overview()).accounts[0].holdings[0].quantity == 40
    found = await activity("", None, 0, 50)
    assert (found.trades[0].quantity, found.notes[0][:18]) == (10, "VELM split 4 for 1")


async def test_a_small_fund_in_a_new_file_does_not_make_old_prices_look_new(runtime):
    await put("portfolio", "Symbol,Description,Quantity,Price", "VELM,Velm,1000,", ",Plan stable value fund,1,10")
    overview = await portfolio_overview()
    velm, fund = sorted(overview.accounts[0].holdings, key=lambda row: not row.is_listed)
    assert overview.as_of == velm.priced_on < fund.priced_on
    assert "prices are old" in overview.attention[0].text
