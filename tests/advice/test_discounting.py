import numpy_financial as npf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from orchestrator.advice.valuation.workings import dcf, forecast_value, h_model, justified_price_to_book, reverse_dcf


@given(st.floats(0, 0.04), st.floats(0.06, 0.15))
def test_steady_growth_is_a_growing_perpetuity_paid_at_mid_year(growth, rate):
    gordon = 100 * (1 + growth) / (rate - growth)
    assert dcf(1000, growth, 0.1, 0.1, growth, rate) == approx(gordon * (1 + rate) ** 0.5)


def test_growth_and_margin_fade_in_equal_steps():
    revenue, flows = 100.0, []
    for growth, margin in zip(range(12, 2, -1), range(11, 21), strict=True):
        revenue *= 1 + growth / 100
        flows.append(revenue * margin / 100)
    assert forecast_value(100, 0.12, 0.10, 0.20, 0.02, 0.09) == approx(npf.npv(0.09, flows) / 1.09**0.5)


@given(st.floats(-0.2, 0.6), st.floats(0.01, 0.4))
def test_a_reverse_dcf_finds_the_growth_that_gave_the_value(growth, margin):
    value = dcf(500, growth, margin, 0.2, 0.03, 0.09)
    assert reverse_dcf(value, 500, margin, 0.2, 0.03, 0.09) == approx(growth, abs=1e-8)


def test_no_growth_is_implied_by_an_absurd_value():
    with pytest.raises(ValueError, match="plausible"):
        reverse_dcf(1e15, 500, 0.1, 0.1, 0.03, 0.09)


def test_book_value_is_residual_income_summed():
    residual_income = [0] + [(0.14 - 0.10) * 1.03**year for year in range(1500)]
    assert justified_price_to_book(0.14, 0.03, 0.10) == approx(1 + npf.npv(0.10, residual_income))


def test_the_h_model_is_close_to_discounting_each_dividend():
    dividend, paid = 2.0, [0]
    for year in range(1500):
        dividend *= 1.03 + 0.04 * max(0, 1 - (year + 0.5) / 10)
        paid.append(dividend)
    assert h_model(2, 0.07, 0.03, 0.09) == approx(npf.npv(0.09, paid), rel=0.02)  # it is an approximation
