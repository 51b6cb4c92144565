import subprocess
import sys

import numpy as np
import numpy_financial as npf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from orchestrator.planning.market_history import compound_return, market_history, windows
from orchestrator.planning.simulation import CashFlows, Paths, Retirement, percentile_bands, resample
from tests.support.recordings import MARKET, ROOT, needs_shared


@needs_shared
def test_the_shipped_table_is_what_the_script_derives():
    command = [sys.executable, ROOT / "scripts/derive_yearly_returns.py", MARKET / "history/shiller_monthly.csv"]
    derived = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert derived == (ROOT / "orchestrator/planning/yearly_returns.csv").read_text()


def test_long_run_returns_are_the_well_known_ones():
    history = market_history()
    assert 0.065 < compound_return(history.stocks) < 0.07  # Siegel's constant
    assert 0.02 < compound_return(history.bonds) < 0.03


def test_the_four_percent_rule_holds_as_the_studies_found():
    # Bengen and the Trinity study: about 95% of thirty-year retirements, with the worst starting in the mid-1960s.
    history = market_history()
    paths, flows = Paths(windows(history.mix(0.5), 30)), CashFlows(1, np.zeros(30), np.full(30, 0.04))
    assert paths.success_rate(flows) == approx(0.95, abs=0.025)
    assert history.first_year + paths.surplus(flows).argmin() in (1965, 1966)


def test_steady_returns_give_the_annuity_formulas():
    paths = Paths(np.full((20, 1), 1.05))
    saved = paths.balances(CashFlows(1000, np.full(20, 1200), np.zeros(20)))[-1, 0]
    assert saved == approx(npf.fv(1.05 ** (1 / 12) - 1, 240, -100, -1000), rel=3e-4)
    assert paths.safe_withdrawal_rate(0.9) == approx(npf.pmt(0.05, 20, -1, when="begin"))


def test_a_seed_fixes_the_paths_and_they_compound_at_the_expected_return():
    first, again, other = (resample(market_history().mix(0.6), 0.03, 60, 2000, seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
    assert compound_return(first) == approx(0.03, abs=0.002)


@settings(max_examples=40)
@given(
    st.integers(0, 40), st.integers(0, 2 * 10**6), st.integers(0, 5000), st.integers(1, 10**5), st.integers(0, 40000)
)
def test_the_odds_are_those_of_paying_each_year_in_turn(working, savings, monthly, spending, social_security):
    flows = Retirement(30, 30 + working, 90, savings, monthly, 0.01, spending, social_security=social_security).flows()
    paths = Paths(resample(market_history().mix(0.6), 0.04, 60, 200, seed=3))
    balances = paths.balances(flows)
    assert paths.success_rate(flows) == (balances[:-1] >= flows.withdrawals[:, None]).all(axis=0).mean()
    assert (np.diff(percentile_bands(balances), axis=1) >= 0).all()
