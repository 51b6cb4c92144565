from datetime import date, timedelta

import pytest

from advisor_core.errors import BadInput, NoData, UnknownTicker
from advisor_core.facts import FactSheet
from advisor_core.market.market import Market
from data_analyst import rates
from data_analyst.peers import find_peers
from data_analyst.skills import ANALYST
from tests.data_analyst.answers import assert_traceable, recorded_closes, said, values


async def run(name, /, **arguments):
    return await ANALYST.skill(name).run(arguments)


async def test_the_brief_has_the_recorded_figures_in_major_units(yahoo):
    brief = await run("analyze", ticker="bp.l")
    assert values(brief, "price", "dividend_yield", "market_cap") == pytest.approx((4.743, 0.052, 72910831616))
    assert (brief.facts["price"].unit, brief.facts["price"].as_of) == ("GBP", date(2026, 2, 26))
    assert brief.facts["exchange_rate"].unit == "GBP/USD"
    assert "pe_ratio" not in brief.facts
    assert "No P/E" in said(brief)
    assert "The data is old" in said(brief)
    assert_traceable(brief)


async def test_returns_and_the_range_count_back_from_the_last_price(yahoo):
    closes = recorded_closes("C", adjusted=True)
    brief = await run("analyze", ticker="C")
    expected = (closes.iloc[-1] / closes["2024-04-15"] - 1, recorded_closes("C")["2024-04-15":].max())
    assert values(brief, "return_1y", "high_52w") == pytest.approx(expected, abs=1e-5)


async def test_a_part_that_is_down_is_a_gap_and_the_rest_stands(invented):
    invented.fail(500, match="screener")
    brief = await run("analyze", ticker="TOLV")
    assert values(brief, "price") == (80,)
    assert "No peers. Yahoo Finance is down" in said(brief)


async def test_the_table_stands_in_for_a_yield_that_is_down_and_a_gap_says_so(invented):
    invented.fail(500, match="TNX")
    brief = await run("analyze", ticker="TOLV")
    assert "Yahoo Finance" not in brief.facts["risk_free_rate"].source
    assert "No current risk-free rate. Yahoo Finance is down" in said(brief)


@pytest.mark.parametrize("symbol", ["VELM", "ORRN.L", "SUMK", "WIDE"])
async def test_nothing_in_a_past_brief_is_from_after_its_date(standin, symbol):
    brief = await run("analyze", ticker=symbol, as_of="2024-03-02")
    assert max(fact.as_of for fact in brief.facts.values()) == max(brief.month_ends.dates) == date(2024, 3, 1)
    assert not {"market_cap", "pe_ratio", "consensus_target", "peer_pe", "expense_ratio"} & brief.facts.keys()
    assert "only as they are today" in said(brief)


async def test_a_past_yield_comes_from_the_dividends_paid_by_then(yahoo):
    brief = await run("analyze", ticker="C", as_of="2024-03-01")
    assert values(brief, "dividend_yield") == pytest.approx(((0.51 + 3 * 0.53) / recorded_closes("C")["2024-03-01"],))


async def test_a_date_before_the_first_price_says_when_prices_start(yahoo):
    with pytest.raises(NoData, match="Its prices start on 2023-09"):
        await run("analyze", ticker="ARM", as_of="2020-01-01")


async def test_the_change_this_year_is_measured_from_last_years_close(yahoo):
    closes = recorded_closes("AAPL")
    answer = await run("get_stock_price", ticker="Apple", period="ytd")
    assert values(answer, "period_change") == pytest.approx((closes.iloc[-1] / closes["2025-12-31"] - 1,))


async def test_a_days_change_is_measured_from_the_close_before(yahoo):
    closes = recorded_closes("AAPL")
    answer = await run("get_stock_price", ticker="AAPL", period="1d")
    assert values(answer, "period_change") == pytest.approx((closes.iloc[-1] / closes.iloc[-2] - 1,))


async def test_a_treasury_yield_is_not_money(standin):
    answer = await run("get_stock_price", ticker="^TNX")
    assert (answer.facts["price"].unit, *values(answer, "treasury_yield")) == ("points", pytest.approx(0.04))


async def test_exchange_rates_are_dated_and_a_missing_one_is_named(invented):
    answer = await run("get_exchange_rate", from_currency="eur", to_currency="usd", as_of="2024-03-02")
    assert (answer.facts["exchange_rate"].unit, answer.facts["exchange_rate"].as_of) == ("USD/EUR", date(2024, 3, 1))
    with pytest.raises(NoData, match="no exchange rate from XYZ to USD"):
        await run("get_exchange_rate", from_currency="XYZ", to_currency="USD")


async def test_the_small_skills_answer_and_refuse(yahoo):
    assert (await run("get_company_info", ticker="MSFT")).company.sector == "Technology"
    assert values(await run("get_financial_metrics", ticker="AAPL"), "pe_ratio", "beta") == (34.58354, 1.107)
    assert values(await run("get_fund_profile", ticker="QQQ"), "expense_ratio") == (0.002,)
    assert (await run("find_ticker", name="Toyota")).ticker == "7203.T"
    with pytest.raises(BadInput, match="not a fund"):
        await run("get_fund_profile", ticker="AAPL")
    with pytest.raises(UnknownTicker, match="No security is named"):
        await run("find_ticker", name="Qzqzq")


@pytest.mark.parametrize(
    ("symbol", "basis", "peers"),
    [
        # Not itself, a second class, an over-the-counter line or a company with a loss.
        ("RET1", "industry", ["RET4", "RET3", "RET2"]),
        # Thirty billion yen is less than any of the dollar companies, and ranks last.
        ("OFF.PA", "industry abroad", [*(f"OFF{n}" for n in range(7, 0, -1)), "803.T"]),
        ("TRUST", "sector", ["OFF7", "OFF6", "OFF5", "OFF4", "RET4", "OFF3", "RET3", "OFF2"]),
        # The screener does not know this industry.
        ("ODD", "sector", ["OFF7", "OFF6", "OFF5", "OFF4", "RET4", "OFF3", "RET3", "OFF2"]),
    ],
)
async def test_the_search_for_peers_widens_until_there_are_three(invented, symbol, basis, peers):
    found = await find_peers(Market(), await Market().listing(symbol))
    assert (found.basis, [peer.symbol for peer in found.listings]) == (basis, peers)


async def test_the_peers_multiple_is_their_median_and_no_peers_is_a_gap(invented):
    brief = await run("analyze", ticker="RET1")
    assert (*values(brief, "peer_pe"), brief.peer_basis) == (30, "industry")
    assert "No peers" in said(await run("analyze", ticker="UNRATED"))


async def rates_on(currency, day):
    sheet = FactSheet()
    gaps = await rates.record_rates(sheet, Market(), currency, date.fromisoformat(day))
    return sheet, " ".join(gaps)


@pytest.mark.parametrize(
    ("currency", "day", "risk_free", "premium"),
    [
        ("JPY", "2026-02-26", 0.0224, 0.0514),
        ("JPY", "2026-01-30", 0.0206, 0.0514),
        ("GBP", "2025-12-31", 0.0454, 0.0513),
        ("CHF", "2020-08-01", -0.0044, 0.052),
    ],
)
async def test_a_rate_is_the_last_one_known_on_the_day(currency, day, risk_free, premium):
    sheet, gaps = await rates_on(currency, day)
    assert (sheet.value("risk_free_rate"), sheet.value("equity_premium"), gaps) == (risk_free, premium, "")


async def test_a_premium_that_stands_in_says_so():
    assert "standing in" in (await rates_on("GBP", "2020-08-01"))[0]["equity_premium"].source
    assert "standing in" not in (await rates_on("GBP", "2025-08-01"))[0]["equity_premium"].source


async def test_the_dollar_rate_is_live_and_falls_back_on_the_table(standin, monkeypatch, dead_url):
    live, _ = await rates_on("USD", "2026-02-26")
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url)
    tabled, _ = await rates_on("USD", "2026-02-26")
    assert (live.value("risk_free_rate"), tabled.value("risk_free_rate")) == (0.04, 0.0418)
    assert "Damodaran" in tabled["risk_free_rate"].source


@pytest.mark.parametrize(
    ("currency", "day", "gap"),
    [
        ("XYZ", "2026-02-26", "No risk-free rate"),
        ("EUR", "1999-01-04", "No risk-free rate"),
        ("SGD", "2026-02-26", "is old"),
    ],
)
async def test_a_missing_or_old_rate_is_a_gap(currency, day, gap):
    assert gap in (await rates_on(currency, day))[1]


def test_every_entry_of_the_table_is_a_plausible_percentage_in_date_order():
    for currency, row in rates._table().items():
        assert row.keys() == {"risk_free_rate", "equity_premium"}, currency
        assert all(-1 < percent < 20 for percent in row["risk_free_rate"].percent.values()), currency
        assert all(2 < percent < 10 for percent in row["equity_premium"].percent.values()), currency
        assert all(list(series.percent) == sorted(series.percent) for series in row.values()), currency


def test_the_tables_treasury_yields_match_the_recorded_ones(yahoo):
    recorded = recorded_closes("^TNX")
    for day, percent in rates._table()["USD"]["risk_free_rate"].percent.items():
        if day < recorded.index[-1].date() + timedelta(1):
            assert percent == pytest.approx(recorded.asof(str(day)), abs=0.11), day
