from datetime import date

import pytest
import talib

from advisor_core.errors import BadInput, SourceDown, UnknownTicker
from tests.data_analyst.answers import assert_traceable, recorded_closes, rows, said, values
from tests.support.recordings import recording

STOCK_TOOLS = (
    *("analyze_stock_fundamentals", "get_analyst_ratings", "analyze_dividend_quality"),
    *("get_technical_signals", "compare_sector_peers"),
)
# Pence, other currencies, banks, a lender, a loss, no quarters, no statements and a single price.
TRAPS = ("BP.L", "UBSG.SW", "7203.T", "BAYN.DE", "MC.PA", "BABA", "OCDO.L")


def grades(answer):
    return {row[2].removesuffix("_ttm").removesuffix("_mrq"): row[3] for row in rows(answer, "Checks")}


async def test_every_tool_answers_on_the_awkward_recordings(yahoo, tool):
    for symbol in TRAPS:
        for name in STOCK_TOOLS:
            assert_traceable(await tool(name, ticker=symbol))


async def test_every_tool_names_an_unknown_ticker_and_a_source_that_is_down(tool, invented):
    for name in STOCK_TOOLS:
        with pytest.raises(UnknownTicker, match="Did you mean TOLV"):
            await tool(name, ticker="TOLVV")
    invented.fail(500)
    for name in STOCK_TOOLS:
        with pytest.raises(SourceDown, match="Yahoo Finance is down"):
            await tool(name, ticker="VELM")


async def test_fundamentals_follow_from_the_statements(invented, tool):
    answer = await tool("analyze_stock_fundamentals", ticker="STEADY")
    # Revenue of 1000, flat; operating profit 260; profit 200; free cash flow 300 - 50.
    assert values(answer, "operating_margin", "fcf_margin", "cash_conversion") == pytest.approx((0.26, 0.25, 1.25))
    assert (answer.details["Growth"], answer.details["Cash"]) == ("Weak", "Strong")
    assert "Balance sheet could not be graded" in said(answer)


async def test_a_cash_yield_converts_statements_in_another_currency(yahoo, tool):
    answer = await tool("analyze_stock_fundamentals", ticker="BP.L")
    dollars = recording("BP.L")["statements"]["annualFreeCashFlow"]["2025-12-31"]
    assert values(answer, "fcf_yield") == pytest.approx((dollars / 1.35 / 72910831616,), rel=0.01)


@pytest.mark.parametrize("symbol", ["JPM", "7203.T"])
async def test_a_lender_is_not_graded_on_cash_flow_or_debt(yahoo, tool, symbol):
    graded = grades(await tool("analyze_stock_fundamentals", ticker=symbol))
    assert "return_on_equity" in graded
    assert not {"fcf_margin", "fcf_yield", "net_debt_to_ebitda", "interest_cover"} & graded.keys()


async def test_a_yardstick_can_be_changed_and_is_then_shown_as_the_users(invented, tool):
    mine = {"operating_margin": {"strong": 0.5, "weak": 0.3}}
    answer = await tool("analyze_stock_fundamentals", ticker="STEADY", yardsticks=mine)
    assert (grades(answer)["operating_margin"], answer.facts["operating_margin_weak"].source) == ("Weak", "Your input")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ticker": "SPY"}, "Use get_investment_details"),
        ({"ticker": "TOLV", "yardsticks": {"luck": {"strong": 1, "weak": 0}}}, "no yardstick 'luck'"),
        ({"ticker": "TOLV", "yardsticks": {"fcf_margin": {"strong": 0, "weak": 1}}}, "strong must be above weak"),
    ],
)
async def test_impossible_requests_for_fundamentals_are_explained(invented, tool, arguments, message):
    with pytest.raises(BadInput, match=message):
        await tool("analyze_stock_fundamentals", **arguments)


async def test_without_the_financial_analyst_there_is_a_gap_and_no_verdict(invented, tool, monkeypatch, dead_url):
    monkeypatch.setenv("FINANCIAL_ANALYST_URL", dead_url)
    answer = await tool("analyze_dividend_quality", ticker="STEADY")
    assert answer.details["Verdict"] == "Not enough evidence"
    assert "No financial statements" in said(answer)


async def test_a_steady_payer_is_well_covered(invented, tool):
    answer = await tool("analyze_dividend_quality", ticker="STEADY")
    assert answer.details["Verdict"] == "Well covered"
    figures = values(answer, "earnings_payout", "cash_payout", "dividend_growth", "dividend_cuts")
    assert figures == pytest.approx((100 / 200, 100 / 250, 0.05, 0))


async def test_a_dividend_paid_out_of_a_loss_is_at_risk(invented, tool):
    answer = await tool("analyze_dividend_quality", ticker="CUTTER")
    assert (answer.details["Verdict"], grades(answer)["net_income"]) == ("At risk", "Weak")
    assert "earnings_payout" not in answer.facts  # a negative ratio would read as a low one
    assert values(answer, "dividend_cuts") == (1,)
    assert "expects a cut" in said(answer)


async def test_a_property_trust_is_judged_by_funds_from_operations(invented, tool):
    answer = await tool("analyze_dividend_quality", ticker="TRUST")
    assert (answer.details["Verdict"], *values(answer, "ffo_payout")) == ("Well covered", 150 / (80 + 120))


async def test_without_dividends_in_the_statements_the_payout_is_yield_times_pe(yahoo, tool):
    answer = await tool("analyze_dividend_quality", ticker="BABA")
    assert values(answer, "earnings_payout") == pytest.approx((0.016 * 25.9,), abs=0.002)


async def test_citigroups_record_is_read_from_its_payments(yahoo, tool):
    answer = await tool("analyze_dividend_quality", ticker="C")
    assert values(answer, "dividends_per_share", "years_of_raises") == pytest.approx((0.53 + 3 * 0.56, 2))
    assert "cash_payout" not in answer.facts


@pytest.mark.parametrize(
    ("symbol", "verdict"),
    [
        ("LAPSED", "Suspended"),
        ("TSLA", "No dividend"),
        ("ML.PA", "Not enough evidence"),
        ("XLE", "Not enough evidence"),
        ("SPY", "Passed on from its holdings"),
    ],
)
async def test_what_has_no_cover_to_check_says_why(yahoo, tool, symbol, verdict):
    assert (await tool("analyze_dividend_quality", ticker=symbol)).details["Verdict"] == verdict


async def test_a_yield_without_payments_is_a_gap_and_not_a_clean_record(yahoo, tool):
    answer = await tool("analyze_dividend_quality", ticker="AAPL")
    assert "dividend_cuts" not in answer.facts
    assert "no list of payments" in said(answer)


async def test_ratings_are_the_recorded_ones(yahoo, tool):
    answer = await tool("get_analyst_ratings", ticker="BABA")
    assert values(answer, "rated_buy", "buy_share", "buy_share_prev3") == pytest.approx((27, 34 / 41, 37 / 45))


async def test_targets_in_pence_are_given_in_pounds_and_missing_trends_are_gaps(yahoo, tool):
    answer = await tool("get_analyst_ratings", ticker="BP.L")
    assert values(answer, "consensus_target", "consensus_target_upside") == pytest.approx(
        (4.7988525, 479.88525 / 474.3 - 1)
    )
    assert len(answer.gaps) == 2


async def test_only_the_last_quarters_changes_are_counted(invented, tool):
    answer = await tool("get_analyst_ratings", ticker="RATED")
    assert values(answer, "upgrades", "downgrades", "broker1_target") == (2, 1, 130)
    assert rows(answer, "Latest notes")[1] == ["2026-01-15", "South", "Downgrade", "Buy to Hold", "–"]


async def test_signals_agree_with_ta_lib_on_a_recording(yahoo, tool):
    series = recorded_closes("BP.L") / 100
    closes = series.to_numpy()
    answer = await tool("get_technical_signals", ticker="BP.L")
    expected = (talib.RSI(closes)[-1], talib.SMA(closes, 200)[-1], talib.MACD(closes)[2][-1])
    assert values(answer, "rsi", "sma_200", "macd_histogram") == pytest.approx(expected, rel=1e-4)
    below = series.index[talib.SMA(closes, 50) < talib.SMA(closes, 200)][-1]
    assert date.fromisoformat(answer.details["Last golden cross"]) == series[below:].index[1].date()
    assert answer.details["Trend"] == "Up"


async def test_one_price_gives_no_signals(yahoo, tool):
    answer = await tool("get_technical_signals", ticker="BABA")
    assert (list(answer.facts), len(answer.gaps)) == (["price"], 4)


async def test_a_stock_is_set_against_its_peers_median(invented, tool):
    answer = await tool("compare_sector_peers", ticker="RET1")
    assert values(answer, "pe_ratio", "peer_pe_ratio", "pe_premium") == pytest.approx((10, 30, -2 / 3))
    assert rows(answer, "Valuation")[-1] == ["RET1 against the median", "Lower"]


async def test_peers_can_be_chosen(invented, tool):
    answer = await tool("compare_sector_peers", ticker="RET1", peers="RET2, ret2, RET1, RET3")
    assert values(answer, "peer_pe_ratio") == (25,)
    with pytest.raises(BadInput, match="its own peer"):
        await tool("compare_sector_peers", ticker="RET1", peers=["RET1"])
