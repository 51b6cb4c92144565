from datetime import date

import numpy as np
import pytest
from pytest import approx

from orchestrator.advice.report import Target, build_report
from orchestrator.planning.performance import Prices
from orchestrator.storage.calls import Call
from orchestrator.tracking.backtest import month_ends
from orchestrator.tracking.scorecard import Outcome, Resampler, outcome_of, scorecard, spread, usual_return, wilson
from tests.support.briefs import NEUTRAL, company

CALL = Call.of(build_report(company(), NEUTRAL)).model_copy(
    update={"day": date(2020, 1, 2), "price": 100, "dividend_yield": 0.02, "target": Target(low=80, base=110, high=140)}
)


def prices(closes, adjusted=None):
    days, values = np.array(list(closes), dtype="datetime64[D]"), np.array(list(closes.values()), dtype=float)
    return Prices(days, values, np.array(adjusted or values, dtype=float), np.zeros(len(days)), "USD")


@pytest.mark.parametrize(("hits", "trials", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611)])
def test_wilson_intervals_match_newcombes_examples(hits, trials, low, high):
    assert wilson(hits, trials) == approx((low, high), abs=1e-4)


def test_repeating_calls_does_not_narrow_an_interval():
    returns = list(np.random.default_rng(1).normal(0, 0.2, 50))
    once = spread(Resampler(range(50), [0] * 50).means(returns))
    assert once[1] - once[0] == approx(2 * 1.96 * np.std(returns) / 50**0.5, rel=0.1)
    assert spread(Resampler(list(range(50)) * 9, [0] * 450).means(returns * 9)) == approx(once, abs=1e-5)


def test_a_later_split_is_not_a_loss():
    stock = prices({"2020-01-02": 25, "2021-01-01": 30}, adjusted=[24, 30])
    outcome = outcome_of(CALL, stock, prices({"2020-01-02": 100, "2021-01-01": 110}), 0.08)
    assert (outcome.end_price, outcome.total_return, outcome.excess) == approx((120, 0.25, 0.15))
    assert (outcome.target_error, outcome.naive_error, outcome.in_range) == (approx(0.1), approx(0.14), True)


def test_a_call_is_not_scored_before_its_year_of_prices():
    assert outcome_of(CALL, prices({"2020-01-02": 25, "2020-12-30": 30}), None, None) is None


def test_the_usual_return_uses_nothing_after_the_call():
    index = prices({"2010-01-04": 100, "2020-01-02": 200, "2021-01-04": 9000})
    assert usual_return(index, CALL.day) == approx(2**0.1 - 1, abs=1e-4)


def test_scores_by_rating_and_against_holding_everything():
    results = [("BUY", 0.3), ("BUY", 0.0), ("HOLD", 0.15), ("HOLD", 0.5), ("SELL", -0.3)]
    outcomes = [
        Outcome(CALL.model_copy(update={"rating": rating, "ticker": str(n)}), 100 * (1 + gain), gain, 0.1, 0.08)
        for n, (rating, gain) in enumerate(results)
    ]
    answer = scorecard("Test", outcomes, "INDEX")
    value = {name: fact.value for name, fact in answer.facts.items()}
    assert [value[f"{rating}_hit_rate"] for rating in ("buy", "hold", "sell")] == [0.5, 0.5, 1]
    assert (value["buy_excess"], value["hold_all_return"], value["buy_edge"]) == approx((0.05, 0.13, 0.02))
    assert value["range_held"] == 0.6
    assert value["sell_hit_rate_low"] < 0.25  # one call proves little
    assert "small sample" in answer.text()


def test_backtest_dates_are_the_ends_of_periods():
    assert month_ends(date(2023, 11, 5), date(2024, 6, 29), 3) == [date(2023, 12, 31), date(2024, 3, 31)]
    assert month_ends(date(2024, 1, 31), date(2024, 2, 29), 1) == [date(2024, 1, 31), date(2024, 2, 29)]


def test_a_comparison_on_fewer_calls_says_how_many():
    facts = scorecard("Test", [Outcome(CALL, 120, 0.2, 0.1, usual) for usual in (0.08, None, None)], "INDEX").facts
    assert (facts["calls"].value, facts["naive_calls"].value) == (3, 1)
