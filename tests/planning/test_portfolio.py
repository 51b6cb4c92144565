"""The tools that need the market, over real A2A, against the recordings."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest
from pytest import approx

from advisor_core.errors import BadInput, NoData, NotFound, UnknownTicker
from orchestrator import ledger
from orchestrator.analysts import client, quotes
from orchestrator.ledger import imports
from orchestrator.planning.allocation import FundContents, overlaps
from orchestrator.specialists.position_size import position_guidance
from tests.planning.support import figures, run, says, values
from tests.support.recordings import recording


@pytest.fixture(autouse=True)
async def _analysts(replay):
    yield
    await client.close()


def closes(symbol, adjusted=False):
    return {bar[0]: bar[6] if adjusted and len(bar) > 6 else bar[4] for bar in recording(symbol)["bars"]}


def price(symbol):
    return list(closes(symbol).values())[-1]


async def hold(ticker, quantity, cost=None, **more):
    await ledger.set_holding(ticker, Decimal(quantity), cost=cost and Decimal(cost), **{"account": "Brokerage"} | more)


async def test_the_ledger_is_valued_in_one_currency_and_what_has_no_price_is_named():
    await run("build_financial_profile", age=40, currency="USD")
    await hold("AAPL", 10, cost=1500)
    await hold("BP.L", 100)
    await hold("BND", 20, account="My IRA", account_type=ledger.AccountType.IRA)
    await hold("NOSUCH", 5)
    await ledger.set_cash(Decimal(500), account="Brokerage")
    pound = (await quotes.exchange_rate("GBP", "USD")).value
    total = 10 * price("AAPL") + price("BP.L") * pound + 20 * price("BND") + 500  # 100 shares, quoted in pence
    answer = await run("analyze_portfolio")
    assert 1.2 < pound < 1.5
    assert values(answer)["portfolio_value"] == approx(total)
    assert values(answer)["unrealized_gain"] == approx(10 * price("AAPL") - 1500)
    assert {part.name for part in answer.allocation} == {"US stocks", "International stocks", "Bonds", "Cash"}
    assert sum(part.weight for part in answer.allocation) == approx(1)
    assert says(answer, "NOSUCH is left out")
    assert (await figures("analyze_portfolio", account="my ira"))["portfolio_value"] == approx(20 * price("BND"))
    assert (await figures("analyze_net_worth"))["net_worth"] == approx(total)
    guidance = await position_guidance("AAPL", 0.2, "neutral")
    assert values(guidance)["position_weight"] == approx(10 * price("AAPL") / total)
    assert "concentrated" in guidance.warnings[0]


async def test_funds_are_looked_through_for_companies_and_fees():
    modules = recording("QQQ")["modules"]
    inside = next(h["holdingPercent"] for h in modules["topHoldings"]["holdings"] if h["symbol"] == "AAPL")
    fee = modules["fundProfile"]["feesExpensesInvestment"]["annualReportExpenseRatio"]
    amounts = {"QQQ": 7000, "AAPL": 1000, "SPY": 1000, "VOO": 500, "IVV": 500}
    answer = await run("analyze_portfolio", holdings=[{"ticker": t, "value": v} for t, v in amounts.items()])
    assert values(answer)["company_aapl"] == approx(0.1 + 0.7 * inside)
    assert values(answer)["fee_qqq"] == approx(7000 * fee)
    assert says(answer, "AAPL is concentrated")
    assert says(answer, "SPY, VOO and IVV track the same index")


def test_overlap_is_the_weight_in_common():
    weights = {"A": {"X": 0.3, "Y": 0.1}, "B": {"X": 0.2, "Y": 0.4, "Z": 0.1}, "C": {"W": 1}}
    funds = {name: FundContents(date.today(), "test", holdings=held) for name, held in weights.items()}
    assert overlaps(funds) == {("A", "B"): approx(0.3)}


async def test_rebalancing_taxes_only_the_taxable_account():
    def holdings(kind):
        stock = {"ticker": "VTI", "value": 80_000, "cost": 40_000, "acquired": "2020-01-02", "account_type": kind}
        return [stock, {"ticker": "BND", "value": 20_000, "account_type": kind}]

    plan = {"target_allocation": {"stocks": 0.6, "bonds": 0.4}, "trade_date": "2026-06-01"}
    answer = await run("rebalance_portfolio", holdings=holdings("taxable"), annual_income=100_000, **plan)
    trades = [(trade.action, trade.ticker, round(trade.amount)) for trade in answer.trades]
    assert trades == [("sell", "VTI", 20_000), ("buy", "BND", 20_000)]
    assert values(answer)["estimated_tax"] == approx(0.15 * 10_000, abs=0.05)
    low = await figures("rebalance_portfolio", holdings=holdings("taxable"), annual_income=30_000, **plan)
    flat = await figures("rebalance_portfolio", holdings=holdings("taxable"), long_term_tax_rate=0.3, **plan)
    roth = await figures("rebalance_portfolio", holdings=holdings("roth"), annual_income=100_000, **plan)
    assert [found["estimated_tax"] for found in (low, flat, roth)] == approx([0, 3000, 0], abs=0.05)


GAINFUL = {
    "holdings": [{"ticker": "VTI", "value": 80_000, "cost": 40_000, "acquired": "2020-01-02"}],
    "target_allocation": {"VTI": 0.75, "BND": 0.25},
    "annual_income": 100_000,
}


@pytest.mark.parametrize("day", [None, "2024-06-03", "2027-01-04", "2031-01-02", "2099-01-02"])
async def test_gains_are_taxed_in_any_year(day):
    answer = await run("rebalance_portfolio", **GAINFUL, trade_date=day)
    assert values(answer)["estimated_tax"] == approx(0.15 * 10_000, abs=0.05)
    if day == "2031-01-02":
        assert says(answer, "for 2031 are an estimate")


async def test_gains_abroad_wait_for_the_rate_that_is_paid_there():
    await run("build_financial_profile", age=40, country="Germany")
    with pytest.raises(BadInput, match="needs long_term_tax_rate"):
        await run("rebalance_portfolio", **GAINFUL)
    found = await figures("rebalance_portfolio", **GAINFUL, long_term_tax_rate=0.25)
    assert found["estimated_tax"] == approx(2500, abs=0.05)


async def test_a_recent_purchase_in_an_ira_washes_a_loss():
    await hold("VOO", 10, cost=9000, acquired=date(2024, 1, 2))
    recently = date.today() - timedelta(5)
    await hold("SPY", 10, cost=6000, acquired=recently, account="IRA", account_type=ledger.AccountType.IRA)
    plan = {"target_allocation": {"BND": 1}, "account": "Brokerage", "whole_shares": True, "long_term_tax_rate": 0.15}
    answer = await run("rebalance_portfolio", **plan)
    assert [trade.wash_sale for trade in answer.trades] == [True, False]
    assert answer.trades[1].quantity == 10 * price("VOO") // price("BND")
    assert values(answer)["long_term_gain"] == 0


async def test_harvesting_saves_tax_on_at_most_3000_of_income():
    await hold("AAPL", 100, cost=40_000, acquired=date(2024, 1, 2))
    await hold("MSFT", 10, cost=90_000, account="Roth", account_type=ledger.AccountType.ROTH)
    found = await figures("optimize_tax_strategy", annual_income=100_000)
    assert found["harvestable_loss"] == approx(40_000 - 100 * price("AAPL"))
    assert found["harvest_saving"] == approx(0.22 * 3000)


async def test_performance_from_imported_trades():
    aapl, spy = closes("AAPL"), closes("SPY")
    buys = {"2023-01-03": 10, "2024-12-26": 100}
    rows = "".join(f"{day},Buy,AAPL,{shares},{aapl[day]}\n" for day, shares in buys.items())
    await imports.commit("portfolio", f"Date,Type,Ticker,Shares,Price\n{rows}".encode(), "trades.csv")
    answer = await run("analyze_portfolio_performance")
    found, end = values(answer), date(2026, 2, 26)
    series = np.array([close for day, close in aapl.items() if day >= "2023-01-03"])
    assert found["time_weighted_return"] == approx(series[-1] / series[0] - 1, abs=1e-4)
    assert found["benchmark_time_weighted_return"] == approx(price("SPY") / spy["2023-01-03"] - 1)
    assert found["volatility"] == approx((series[1:] / series[:-1]).std(ddof=1) * 252**0.5, rel=0.01)
    assert found["max_drawdown"] == approx((series / np.maximum.accumulate(series)).min() - 1, abs=1e-4)
    growth = 1 + found["money_weighted_annual"]
    grown = sum(n * aapl[day] * growth ** ((end - date.fromisoformat(day)).days / 365) for day, n in buys.items())
    assert grown == approx(110 * price("AAPL"))
    assert (answer.curve[0].day, answer.curve[-1].day) == (date(2023, 1, 3), end)


async def test_dividends_count_and_a_short_period_is_not_made_yearly():
    total = closes("C", adjusted=True)
    period = {"start_date": "2024-01-02", "end_date": "2024-10-01"}
    found = await figures("analyze_portfolio_performance", holdings=[{"ticker": "C", "shares": 10}], **period)
    assert found["time_weighted_return"] == approx(total["2024-10-01"] / total["2024-01-02"] - 1, abs=0.003)
    assert "time_weighted_annual" not in found


async def test_crashes_are_replayed_on_own_history_and_stand_ins_are_named():
    amounts = {"SPY": 6000, "BND": 3000, "ARM": 1000}
    holdings = [{"ticker": ticker, "value": value} for ticker, value in amounts.items()]
    answer = await run("stress_test_portfolio", holdings=holdings, stock_shock=-0.3)
    by_crash = [{held.ticker: held for held in scenario.holdings} for scenario in answer.scenarios]
    # The S&P 500's total returns from peak to low, as widely published.
    assert [crash["SPY"].change for crash in by_crash] == approx([-0.474, -0.553, -0.338, -0.245], abs=0.005)
    assert [crash["BND"].stand_in for crash in by_crash] == ["WFBIX", "WFBIX", "WFBIX", None]
    assert all(-1 < crash["ARM"].change < crash["SPY"].change for crash in by_crash)
    assert answer.scenarios[1].amount == approx(sum(amounts[t] * held.change for t, held in by_crash[1].items()))
    assert says(answer, "XLK for ARM")
    assert values(answer)["own_return"] == approx(-0.21)


async def test_a_model_portfolio_follows_risk_and_horizon():
    answer = await run("generate_personalized_portfolio", amount=10_000, risk_tolerance="neutral", paths=100)
    assert {part.ticker: part.amount for part in answer.allocation} == approx(
        {"VTI": 3900, "VEA": 1575, "VWO": 525, "BND": 4000}
    )
    soon = await run("generate_personalized_portfolio", amount=10_000, risk_tolerance="aggressive", horizon_years=1)
    assert [(part.name, part.weight) for part in soon.allocation] == [("Cash", 1)]


async def test_what_cannot_be_done_is_said(replay):
    one = [{"ticker": "VTI", "quantity": 1}]
    for error, message, tool, arguments in [
        (NotFound, "advisor portfolio import", "analyze_portfolio", {}),
        (UnknownTicker, "NOSUCH", "analyze_portfolio", {"holdings": [{"ticker": "NOSUCH", "quantity": 1}]}),
        (BadInput, "either quantity or value", "analyze_portfolio", {"holdings": [{"ticker": "VTI"}]}),
        (BadInput, "add up to 100", "rebalance_portfolio", {"holdings": one, "target_allocation": {"VTI": 100}}),
        (BadInput, "needs target_allocation", "rebalance_portfolio", {"holdings": one}),
        (BadInput, "too few prices", "analyze_portfolio_performance", {"holdings": one, "start_date": "2030-01-01"}),
    ]:
        with pytest.raises(error, match=message):
            await run(tool, **arguments)
    await hold("MSFT", 1)
    replay.fail(500)
    with pytest.raises(NoData, match="not available now"):
        await run("analyze_portfolio")
    assert (await position_guidance("MSFT", 0.2, "neutral")).gaps
