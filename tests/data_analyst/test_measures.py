"""Indicators against TA-Lib, and risk against pandas and the standard library."""

import statistics

import numpy as np
import pytest
import talib
from hypothesis import given
from hypothesis import strategies as st

from data_analyst import prices, technicals
from tests.data_analyst.answers import recorded_closes
from tests.market.constructed import weekdays
from tests.support.recordings import needs_shared

walks = st.lists(st.floats(-0.1, 0.1).map(lambda move: round(move, 3)), min_size=62, max_size=150).map(
    lambda moves: 100 * np.exp(np.cumsum(moves))
)


@given(walks, st.integers(34, 150))
def test_indicators_agree_with_ta_lib(walk, length):
    closes = walk[:length]
    line, signal, _ = talib.MACD(closes)
    upper, middle, lower = talib.BBANDS(closes, 20)
    assert technicals.macd(closes) == pytest.approx((line[-1], signal[-1]), abs=1e-8)
    assert technicals.bollinger_bands(closes) == pytest.approx((lower[-1], upper[-1]), rel=1e-5)
    assert technicals.moving_average(closes, 20) == pytest.approx(middle[-1])
    if len(set(closes)) > 1:
        assert technicals.rsi(closes) == pytest.approx(talib.RSI(closes)[-1], abs=1e-6)


@given(walks, st.sampled_from([0.01, 100]))
def test_the_unit_of_a_price_changes_no_ratio(closes, scale):
    days = weekdays(len(closes))
    assert technicals.rsi(closes * scale) == pytest.approx(technicals.rsi(closes), abs=1e-6)
    assert prices.volatility(days, closes * scale) == pytest.approx(prices.volatility(days, closes), abs=1e-9)
    assert prices.max_drawdown(closes * scale) == pytest.approx(prices.max_drawdown(closes), abs=1e-9)


@given(walks)
def test_the_deepest_fall_is_the_worst_of_all_trades(closes):
    worst = min(sold / bought - 1 for at, bought in enumerate(closes) for sold in closes[at:])
    assert prices.max_drawdown(closes) == pytest.approx(worst)


def test_rsi_is_at_its_ends_for_a_price_that_moves_one_way_and_absent_for_a_flat_one():
    rising = np.arange(1.0, 40)
    assert [technicals.rsi(closes) for closes in (rising, rising[::-1], np.ones(40))] == [100, 0, None]


def test_a_series_one_close_too_short_gives_nothing():
    closes, days = np.arange(1.0, 61), weekdays(60)
    assert (
        technicals.rsi(closes[:14]) is technicals.macd(closes[:33]) is technicals.bollinger_bands(closes[:19]) is None
    )
    assert prices.volatility(days, closes) is prices.beta(days, closes, days, closes) is None


@pytest.mark.parametrize(
    ("closes", "crossing"),
    [
        ([5, 4, 3, 2, 6, 7], technicals.Crossing(4, upward=True)),
        ([1, 2, 3, 4, 1, 1], technicals.Crossing(4, upward=False)),
        ([1, 2, 3, 3, 3, 4], None),  # touches, and goes on
        ([2, 2, 2, 2, 2, 2], None),
    ],
)
def test_a_crossing_is_where_the_short_average_passes_through_the_long(closes, crossing):
    assert technicals.last_crossing(np.array(closes, dtype=float), 1, 3) == crossing


@needs_shared
def test_volatility_is_the_textbook_one_for_a_market_open_252_days():
    closes = recorded_closes("AAPL")
    expected = statistics.stdev(np.log(closes).diff().dropna()) * 252**0.5
    assert prices.volatility(list(closes.index.date), closes.to_numpy()) == pytest.approx(expected, rel=0.005)


@needs_shared
@pytest.mark.parametrize("symbol", ["NVDA", "7203.T"])
def test_beta_and_correlation_are_those_of_a_regression_on_weekly_returns(symbol):
    own, index = recorded_closes(symbol)["2023":], recorded_closes("^GSPC")["2023":]
    y, x = (np.log(series.resample("W").last()).diff().dropna().tolist() for series in (own, index))
    series = (list(own.index.date), own.to_numpy(), list(index.index.date), index.to_numpy())
    assert prices.beta(*series) == pytest.approx(statistics.linear_regression(x, y).slope)
    assert prices.correlation(*series) == pytest.approx(statistics.correlation(x, y))
