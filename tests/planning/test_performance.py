from datetime import date

import numpy as np
import numpy_financial as npf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from orchestrator.planning.performance import Change, Line, Prices, daily_values, max_drawdown, money_weighted_return


def days(*dates):
    return np.array(dates, dtype="datetime64[D]")


def record_of(line, dates, closes, dividends=None):
    closes = np.array(closes, dtype=float)
    prices = Prices(dates, closes, closes, np.array(dividends or [0.0] * len(closes)), "USD")
    return daily_values([line], {"X": prices}, dates)


YEARS = days("2021-01-01", "2022-01-01", "2023-01-01")


def test_xirr_matches_the_example_in_excels_help():
    dates = days("2008-01-01", "2008-03-01", "2008-10-30", "2009-02-15", "2009-04-01")
    assert money_weighted_return(dates, np.array([-10000, 2750, 4250, 3250, 2750])) == approx(0.373362535)


@given(st.lists(st.integers(1, 10**5), min_size=1, max_size=8), st.integers(100, 10**6))
def test_yearly_flows_agree_with_numpy_financial(payments, final):
    flows = np.array([-payment for payment in payments] + [final], dtype=float)
    dates = np.datetime64("2000-01-01") + 365 * np.arange(len(flows))
    assert money_weighted_return(dates, flows) == approx(npf.irr(flows), rel=1e-6, abs=1e-9)


def test_the_textbook_case_of_two_purchases_with_dividends():
    # The CFA curriculum's: a share at 200, another at 225, both sold at 235, and 5 a share each year.
    line = Line("X", 2, [Change(date(2021, 1, 1), 1, 200), Change(date(2022, 1, 1), 1, 225)])
    record = record_of(line, YEARS, [200, 225, 235], [0, 5, 5])
    assert money_weighted_return(YEARS, record.flows) == approx(0.0939, abs=5e-5)
    assert record.growth[-1] == approx(230 / 200 * 480 / 450)


@given(st.lists(st.tuples(st.integers(10, 500), st.integers(0, 50)), min_size=2, max_size=12))
def test_trading_at_the_close_never_changes_the_time_weighted_return(steps):
    dates = np.datetime64("2024-01-01") + np.arange(len(steps))
    changes = [Change(day.item(), shares) for day, (_, shares) in zip(dates, steps, strict=True) if shares]
    record = record_of(Line("X", 1 + sum(c.quantity for c in changes), changes), dates, [close for close, _ in steps])
    assert record.growth[-1] == approx(steps[-1][0] / steps[0][0])


def test_a_split_is_not_a_gain():
    line = Line("X", 40, [Change(date(2021, 1, 1), 10, 4000), Change(date(2022, 1, 1), 30, is_split=True)])
    record = record_of(line, YEARS, [100, 100, 100])
    assert (list(record.values), record.growth[-1], record.odd_prices) == ([4000] * 3, 1, set())


def test_a_trade_far_from_the_close_is_flagged():
    assert record_of(Line("X", 10, [Change(date(2021, 1, 1), 10, 4000)]), YEARS, [100] * 3).odd_prices == {"X"}


def test_a_position_that_was_sold_keeps_its_return():
    line = Line("X", 0, [Change(date(2021, 1, 1), 10, 1000), Change(date(2022, 1, 1), -10, 1200)])
    assert record_of(line, YEARS, [100, 120, 60]).growth[-1] == approx(1.2)


def test_drawdown_is_from_the_highest_earlier_peak():
    fall = max_drawdown(np.array([100, 150, 120, 140, 90, 200, 160]))
    assert (fall.depth, fall.peak, fall.trough) == (approx(-0.4), 1, 4)
