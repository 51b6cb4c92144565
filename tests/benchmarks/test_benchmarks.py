"""The timing benchmarks still run, and do the work that they say. No time is asserted here."""

import math

import pytest

from benchmarks import against_baseline, busy_server, many_tickers, overhead, scripted_advisor, start_up
from benchmarks.measuring import Figure, conclude, run
from tests.support.model_server import count_tokens


def test_both_designs_give_the_whole_advice_and_ours_costs_less(replay):
    usual, ours, by_name = (against_baseline.measure(side, replay, 0, math.inf) for side in against_baseline.SIDES)
    assert (usual.model_calls, ours.model_calls, by_name.model_calls) == (11, 1, 2)
    calls, tokens, *_ = against_baseline.compare(usual, ours)
    assert calls.is_met
    assert tokens.is_met
    assert min(usual.data_requests, ours.data_requests) > 0


def test_the_scripted_advice_is_words_and_not_padding():
    assert count_tokens(scripted_advisor.ADVICE) == pytest.approx(500, abs=3)


@pytest.mark.parametrize(
    "measure",
    [lambda: overhead.measure(["AAPL"], rounds=1), lambda: start_up.measure(rounds=1), lambda: many_tickers.measure(2)],
    ids=["overhead", "start_up", "many_tickers"],
)
def test_a_benchmark_gives_its_figures(measure):
    assert min(figure.value for figure in measure()) > 0


def test_each_heavy_request_gets_the_reply_that_it_should():
    assert min(figure.value for figure in busy_server.measure(400_000)) > 0


def test_a_missed_target_is_printed_and_fails_the_run(capsys):
    with pytest.raises(SystemExit, match="1"):
        conclude([Figure("calls", 2, "", "at most", 2), Figure("time", 150, "ms", "under", 150)])
    assert [line.split()[-1] for line in capsys.readouterr().out.strip().splitlines()] == ["met", "MISSED"]


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(RuntimeError, match="give a ticker"):
        run("advisor", "advise")
