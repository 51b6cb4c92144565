import numpy_financial as npf
import pytest

from advisor_core.errors import BadInput, SourceDown
from tests.data_analyst.answers import assert_traceable, recorded_closes, rows, said, values
from tests.support.recordings import recording


def first_column(answer, title):
    return [row[0].rpartition("(")[2].rstrip(")") for row in rows(answer, title)]


@pytest.mark.filterwarnings("ignore::RuntimeWarning:numpy_financial")  # it divides by a rate of 0, then discards that
@pytest.mark.parametrize("growth", [0.06, 0])
async def test_a_funds_details_show_what_its_fee_costs(yahoo, tool, growth):
    answer = await tool("get_investment_details", ticker="QQQ", amount=50_000, years=30, expected_return=growth)
    lost = npf.fv(growth, 30, 0, -50_000) - npf.fv((1 + growth) * (1 - 0.002) - 1, 30, 0, -50_000)
    assert values(answer, "yearly_fee", "fee_cost") == pytest.approx((100, lost))
    assert answer.assumptions == ["amount", "years", "expected_return"]
    assert_traceable(answer)


async def test_details_work_for_every_kind_and_never_guess_a_fee(yahoo, tool):
    for symbol in ("AAPL", "SPY", "^GSPC", "GC=F", "BTC-USD", "0P000071W8.TO"):
        assert_traceable(await tool("get_investment_details", ticker=symbol))
    answer = await tool("get_investment_details", ticker="SPY")
    assert ("fee_cost" in answer.facts, answer.assumptions) == (False, [])
    assert "No expense ratio" in said(answer)


async def test_a_screen_lists_each_company_that_passes_once(invented, tool):
    answer = await tool("screen_investments", industry="reit retail", max_pe=100, min_market_cap=2e9)
    assert first_column(answer, "Stocks") == ["RET4", "RET3", "RET2"]


async def test_a_screen_by_yield_takes_a_fraction_and_sorts_by_it(yahoo, tool):
    answer = await tool("screen_investments", country="UK", min_dividend_yield=0.04, sort_by="dividend_yield")
    yields = [recording(symbol)["quote"]["dividendYield"] for symbol in first_column(answer, "Stocks")]
    assert yields == sorted(yields, reverse=True)
    assert 5.2 in yields
    assert min(yields) >= 4


async def test_an_empty_screen_says_so(invented, tool):
    assert "No stock meets" in said(await tool("screen_investments", sector="tech", max_pe=0.5))


async def test_a_fund_whose_cost_is_unknown_does_not_pass_as_cheap(yahoo, tool):
    answer = await tool("screen_investments", kind="fund", max_expense_ratio=0.0005)
    assert first_column(answer, "Funds") == ["SCHO", "VGSH", "VB"]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("screen_investments", {"min_dividend_yield": 3}, "write 0.03 for 3%"),
        ("screen_investments", {"min_market_cap": 2, "max_market_cap": 1}, "nothing could pass"),
        ("screen_investments", {"country": "Atlantis"}, "is not a country"),
        ("screen_investments", {"country": "Nepal"}, "has no region 'np'"),
        ("screen_investments", {"sector": "Enrgy"}, "Try Energy"),
        ("screen_investments", {"kind": "fund", "max_pe": 10}, "cannot be screened by max_pe"),
        ("screen_investments", {"kind": "fund", "country": "jp"}, "no list of funds for JP"),
        ("compare_investments", {"tickers": ["TOLV", "Tolvane Software"]}, "two different securities"),
        ("compare_investments", {"tickers": ["TOLV", "ZZZZQ"]}, "Unknown ticker ZZZZQ"),
        ("compare_investments", {"tickers": ["TOLV", "^TNX"]}, "is a rate"),
        ("compare_investments", {"tickers": ["TOLV", "NIMB.DEMO"]}, "cannot be compared with real ones"),
        ("compare_investments", {"tickers": list("ABCDEFGHI")}, "at most 8"),
        ("get_investment_details", {"ticker": "WIDE", "amount": -1}, "cannot be negative"),
        ("get_index_fund_recommendations", {"roles": ["home_stocks"]}, "no funds for home_stocks"),
        ("get_index_fund_recommendations", {"expected_return": 7}, "write 0.07 for 7%"),
    ],
)
async def test_impossible_input_is_explained(invented, tool, name, arguments, message):
    with pytest.raises(BadInput, match=message):
        await tool(name, **arguments)


async def test_a_comparison_agrees_with_pandas(yahoo, tool):
    answer = await tool("compare_investments", tickers="SPY, AGG", period="3y")
    spy, agg = (recorded_closes(symbol)["2023-02-24":] for symbol in ("SPY", "AGG"))  # the 26th was a Sunday
    weekly = [series.resample("W").last().pct_change() for series in (spy, agg)]
    assert values(answer, "security1_total_return", "security2_max_drawdown") == pytest.approx(
        (spy.iloc[-1] / spy.iloc[0] - 1, (agg / agg.cummax()).min() - 1), abs=1e-5
    )
    assert values(answer, "security1_yearly_return") == pytest.approx(
        (npf.rate(3, 0, -spy.iloc[0], spy.iloc[-1]),), abs=1e-3
    )
    assert values(answer, "security1_security2_correlation") == pytest.approx((weekly[0].corr(weekly[1]),), abs=0.01)
    assert_traceable(answer)


async def test_a_foreign_return_counts_the_exchange_rate(yahoo, tool):
    answer = await tool("compare_investments", tickers=["SPY", "7203.T"], period="1y")
    yen, fx = recorded_closes("7203.T"), recording("_fx")
    then, now = (yen[day] * fx[day]["USD"] / fx[day]["JPY"] for day in ("2025-02-26", "2026-02-26"))
    assert values(answer, "security2_total_return") == pytest.approx((now / then - 1,), abs=1e-3)


async def test_a_young_security_shortens_the_period_for_all(yahoo, tool):
    answer = await tool("compare_investments", tickers=["SPY", "ARM", "BABA"])
    spy = recorded_closes("SPY")[recording("ARM")["bars"][0][0] :]
    assert values(answer, "security1_total_return") == pytest.approx((spy.iloc[-1] / spy.iloc[0] - 1,), abs=1e-5)
    assert "returns for ARM start on" in said(answer)
    assert "No returns for BABA" in said(answer)


async def test_months_are_not_scaled_up_to_a_year_and_shared_holdings_are_counted(invented, tool):
    answer = await tool("compare_investments", tickers=["VB", "IJR"])
    assert "security1_yearly_return" not in answer.facts
    assert values(answer, "security1_security2_overlap") == (0.03,)


async def test_the_overview_follows_from_the_closes_and_names_what_is_missing(yahoo, tool):
    answer = await tool("get_market_overview")
    index, long, short = (recorded_closes(symbol) for symbol in ("^GSPC", "^TNX", "^IRX"))
    last = index.iloc[-1]
    assert values(answer, "gspc_change_1d", "gspc_change_ytd", "market_trend", "yield_curve") == pytest.approx(
        (
            last / index.iloc[-2] - 1,
            last / index["2025-12-31"] - 1,
            last / index.tail(200).mean() - 1,
            (long.iloc[-1] - short.iloc[-1]) / 100,
        ),
        abs=1e-5,
    )
    assert "Bitcoin" in answer.gaps[0]  # its one price is a year older than the rest
    assert_traceable(answer)


async def test_the_overview_survives_one_failure_and_names_a_total_one(invented, tool, dead_url, monkeypatch):
    invented.fail(500, match="GSPC")
    assert "Yahoo Finance is down" in said(await tool("get_market_overview"))
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url)
    for name in ("get_market_overview", "get_index_fund_recommendations"):
        with pytest.raises(SourceDown):
            await tool(name)


async def test_the_cheapest_fund_is_picked_and_size_breaks_a_tie(invented, tool):
    answer = await tool("get_index_fund_recommendations", roles=["small_companies", "short_bonds"])
    assert [row[1:] for row in rows(answer, "Picks")] == [
        ["VB Fund (VB)", "The lowest cost"],
        ["SCHO Fund (SCHO)", "The largest of the cheapest"],
    ]
    assert_traceable(answer)


async def test_no_fund_is_called_cheapest_when_no_cost_is_known(yahoo, tool):
    answer = await tool("get_index_fund_recommendations", roles=["us_stocks"])
    assert "costs are not known" in rows(answer, "Picks")[0][2]
    assert answer.gaps == ["No data for ITOT.", "No expense ratio for VTI, VOO, IVV. See the fund's own papers."]


async def test_the_list_of_funds_follows_the_currency(yahoo, tool):
    assert "VAGF.DE" in said(await tool("get_index_fund_recommendations", roles=["bonds"], currency="EUR"))
    assert "these are US funds" in said(await tool("get_index_fund_recommendations", roles=["bonds"], currency="JPY"))


async def test_all_ten_tools_work_in_the_demo_with_no_source(tool, monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    company = {"ticker": "HARB.DEMO"}
    for name, arguments in (
        ("get_investment_details", {"ticker": "ATLS.DEMO"}),
        ("screen_investments", {"min_dividend_yield": 0.03}),
        ("screen_investments", {"kind": "fund"}),
        ("compare_investments", {"tickers": ["ATLS.DEMO", "KEEL.DEMO"]}),
        ("get_market_overview", {}),
        ("get_index_fund_recommendations", {}),
        ("analyze_stock_fundamentals", company),
        ("get_analyst_ratings", company),
        ("analyze_dividend_quality", company),
        ("get_technical_signals", company),
        ("compare_sector_peers", company),
    ):
        answer = await tool(name, **arguments)
        assert answer.tables, name
        assert not [gap for gap in answer.gaps if "recent quarters" not in gap], name  # the demo has only whole years
        assert "fictional" in answer.text().lower()
        assert_traceable(answer)
