import math
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from orchestrator.advice.profile import Profile
from orchestrator.advice.report import build_report
from orchestrator.advice.verify import problems
from tests.support.briefs import NEUTRAL, company

RANK = {"SELL": 0, "HOLD": 1, "BUY": 2}

profiles = st.builds(Profile)
companies = st.fixed_dictionaries(
    {
        "industry": st.sampled_from(["tools", "airlines", "reit-office", "conglomerates"]),
        "bank": st.sampled_from([False, False, False, True]),
        "operating_income": st.integers(-200, 400),
        "net_income": st.integers(-100, 300),
        "total_debt": st.integers(0, 3000),
        "interest_expense": st.integers(0, 150),
        "minority_interest": st.integers(0, 200),
        "dividends_paid": st.integers(0, 150),
        "beta": st.floats(-0.5, 3),
        "volatility": st.floats(0.1, 0.9),
        "forecast_growth_next_year": st.floats(-0.2, 0.5),
    }
)


def rating(profile=NEUTRAL, overrides=None, **changes):
    return build_report(company(**changes), profile, overrides).rating


def test_the_target_rolls_the_price_forward_and_closes_part_of_the_gap():
    report = build_report(company(), NEUTRAL)
    target = 20 * (1 + 0.09 - 0.01) + 0.3 * (report.facts["fair_value"].value - 20)
    assert report.target_price.base == approx(target)
    year = NormalDist(math.log(target), 0.25)
    assert year.cdf(math.log(report.target_price.low)) == approx(0.1, abs=1e-4)
    assert year.cdf(math.log(report.target_price.high)) == approx(0.9, abs=1e-4)


def test_the_same_stock_suits_one_investor_and_not_another():
    assert rating(Profile(goal="growth", risk="aggressive", horizon="long"), price=15) == "BUY"
    report = build_report(company(price=15), Profile(goal="income", risk="conservative", horizon="long"))
    assert report.rating == "HOLD"
    assert "least yield for income" in report.narrative


def test_a_sound_company_is_not_a_sell_on_a_cautious_dcf_alone():
    report = build_report(company(price=40, peer_pe=25), NEUTRAL)
    assert report.facts["dcf_value"].value < 20
    assert report.rating == "HOLD"
    assert "the business is sound" in report.narrative
    assert rating(price=40) == "SELL"  # dear on every method


def test_the_stated_prices_are_where_the_call_changes():
    facts = build_report(company(), NEUTRAL).facts
    buy, sell = facts["buy_below"].value, facts["sell_above"].value
    prices = (buy - 0.01, buy + 0.01, sell - 0.01, sell + 0.01)
    assert [rating(price=price) for price in prices] == ["BUY", "HOLD", "HOLD", "SELL"]


@pytest.mark.parametrize(("price", "worse", "better"), [(15, "HOLD", "BUY"), (22, "HOLD", "BUY"), (45, "SELL", "HOLD")])
@pytest.mark.parametrize(("bank", "driver"), [(False, "growth"), (True, "sustainable_roe")])
def test_the_stated_result_is_where_the_call_changes(price, worse, better, bank, driver):
    point = build_report(company(price=price, bank=bank), NEUTRAL).facts["turning_point"].value
    calls = [rating(overrides={driver: point + step}, price=price, bank=bank) for step in (-0.001, 0.001)]
    assert calls == [worse, better]


@given(companies, profiles, st.floats(1, 80), st.floats(1, 2))
def test_a_higher_price_never_improves_the_rating(changes, profile, price, rise):
    low, high = (rating(profile, price=p, dividend_yield=0.5 / p, **changes) for p in (price, price * rise))
    assert RANK.get(high, -1) <= RANK.get(low, -1)


@given(companies, profiles, st.floats(5, 40), st.integers(-300, 400), st.integers(0, 200))
def test_higher_cash_flow_never_worsens_the_rating(changes, profile, price, cash, more):
    low, high = (rating(profile, price=price, operating_cash_flow=c, **changes) for c in (cash, cash + more))
    assert RANK.get(high, -1) >= RANK.get(low, -1)


@given(companies, profiles)
def test_every_report_is_repeatable_and_verifies(changes, profile):
    report = build_report(company(**changes), profile)
    assert problems(report) == []
    assert build_report(report.whole_briefs(), profile) == report
    if report.rating:
        assert 0 < report.target_price.low < report.target_price.base < report.target_price.high
        assert report.facts["bear_value"].value <= report.facts["fair_value"].value <= report.facts["bull_value"].value


@pytest.mark.parametrize(("price", "told"), [(5, True), (20, False), (100, True)])
def test_a_reader_is_told_when_the_target_counts_only_part_of_the_gap(price, told):
    assert ("only part of so wide a gap" in build_report(company(price=price), NEUTRAL).narrative) == told
