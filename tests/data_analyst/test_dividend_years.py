from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_analyst.dividends import CUT, RAISE, changes, dividend_years, has_lapsed, years_running

LISTED = date(2000, 1, 3)


def paid(text):
    words = text.split()
    return {date.fromisoformat(day): float(amount) for day, amount in zip(words[::2], words[1::2], strict=True)}


def quarters(year, amount):
    return {date(year, month, 15): amount for month in (3, 6, 9, 12)}


@pytest.mark.parametrize(
    ("dividends", "expected"),
    [
        pytest.param(quarters(2023, 1) | quarters(2024, 1.1), [0.1], id="a raise"),
        pytest.param(quarters(2023, 1) | quarters(2024, 1) | paid("2024-12-15 0.5"), [-0.125], id="a new cut"),
        pytest.param(
            quarters(2022, 1) | quarters(2023, 1) | paid("2023-11-20 15") | quarters(2024, 1), [0, 0], id="a special"
        ),
        pytest.param(paid("2022-12-28 2 2024-01-03 2 2024-12-27 2"), [0, 0], id="a date that slips over New Year"),
        pytest.param(paid("2023-06-15 4") | quarters(2024, 1), [0], id="yearly to quarterly"),
        pytest.param(paid("2023-05-10 3 2023-08-10 1 2024-05-09 3.3 2024-08-08 1.1"), [0.1], id="final and interim"),
        pytest.param(quarters(2022, 1) | quarters(2024, 1), [None, -1], id="a year left out"),
        pytest.param(paid("2024-06-15 1"), [], id="one payment"),
    ],
)
def test_only_a_real_change_in_the_dividend_counts(dividends, expected):
    assert changes(dividend_years(dividends, LISTED)) == pytest.approx(expected)


def test_a_year_that_began_before_the_history_is_not_compared():
    assert len(dividend_years(quarters(2023, 1) | quarters(2024, 1), date(2023, 3, 10))) == 1


@given(st.sampled_from([1, 2, 4, 12]), st.lists(st.integers(-5, 5), min_size=72, max_size=72), st.floats(0, 0.2))
def test_a_steady_payer_shows_its_growth_however_its_dates_wander(per_year, slips, growth):
    dividends = {
        date(2015, 1, 1) + timedelta(round(n * 365.25 / per_year) + slips[n]): (1 + growth) ** (n // per_year)
        for n in range(6 * per_year)
    }
    assert changes(dividend_years(dividends, LISTED)) == pytest.approx([growth] * 5, abs=1e-9)


@pytest.mark.parametrize(
    ("dividends", "day", "lapsed"),
    [
        (quarters(2024, 1), "2025-03-30", False),
        (quarters(2024, 1), "2025-06-01", True),
        (paid("2023-05-10 3 2023-08-10 1 2024-05-09 3 2024-08-08 1"), "2025-05-01", False),
        (paid("2024-05-01 1"), "2025-06-01", False),
    ],
)
def test_a_dividend_has_lapsed_only_when_its_own_schedule_says_so(dividends, day, lapsed):
    assert has_lapsed(dividends, date.fromisoformat(day)) == lapsed


def test_a_flat_year_ends_a_run_of_raises_and_a_cut_ends_both():
    yearly = [0.05, 0.02, 0, 0.1, -0.3, 0.1]
    assert (years_running(yearly, RAISE), years_running(yearly, CUT)) == (2, 4)
