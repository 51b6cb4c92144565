from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_core.agents.calculator import calculate, own_id
from advisor_core.errors import BadInput
from advisor_core.facts import Fact, FactSheet
from advisor_core.figure_check.figures import find_figures
from orchestrator.tools.research.topics import TOPICS, rank, topics_in


def fact(value, unit="ratio"):
    return Fact(value=value, unit=unit, as_of=date(2026, 1, 2), source="A test")


FACTS = {
    own_id("KO", "price"): fact(50, "USD"),
    own_id("KO", "dividend_yield"): fact(0.03, "fraction"),
    own_id("7203.T", "price"): fact(3000, "JPY"),
    own_id("7203.T", "dividend_yield"): fact(0.02, "fraction"),
}
TYPED = find_figures("i have $5,000, or 200 shares, growing 7% for 10 years", "en")


@pytest.mark.parametrize(
    ("formula", "value", "unit"),
    [
        ("5000 * {KO.dividend_yield} / 12", 12.5, "USD"),
        ("5000 / {KO.price}", 100, "number"),
        ("200 * {7203.T.price}", 600_000, "JPY"),
        ("{KO.dividend_yield} - {7203.T.dividend_yield}", 0.01, "fraction"),
        ("({KO.price} - 5000) / 5000", -0.99, "fraction"),
        ("{KO.price} * (1 + 0.07) ** 10", 98.35757, "USD"),
    ],
)
def test_a_sum_has_a_value_a_unit_and_its_inputs(formula, value, unit):
    done = calculate(formula, FACTS, TYPED, "sum_1")
    assert (done.result.value, done.result.unit) == (pytest.approx(value), unit)
    assert FactSheet(FACTS | done.given).compute(done.result.formula, unit) == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("{KO.price} * 1.35", "neither a fact nor"),
        ("{KO.price} * .35e+1", "neither a fact nor"),
        ("{KO.price} * 0x10", "neither a fact nor"),
        ("12 * 12 + 4", "must be made of facts"),
        ("{KO.target_price}", "no fact"),
        ("{KO.price} + {7203.T.price}", "cannot combine"),
        ("{KO.price} * {7203.T.price}", "currencies do not agree"),
        ("{KO.price} / (1 - 1)", "no result"),
        ("5000 * 200 ** 200 ** 200", "no result"),
        ("len({KO.price})", "not a known function"),
        ("{KO.price}.real", "not known in a formula"),
        ("clamp({KO.price})", "cannot be worked out"),
    ],
)
def test_a_formula_is_refused_with_the_reason(formula, reason):
    with pytest.raises(BadInput, match=reason):
        calculate(formula, FACTS, TYPED, "sum_1")


PIECES = ["{KO.price}", "{7203.T.price}", "5000", "0.07", "1", "9", "max(", "sqrt(", "**", *"+-*/(),.<{}x '\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_formula_gives_a_traceable_fact_or_a_refusal(formula):
    try:
        done = calculate(formula, FACTS, TYPED, "sum_1")
    except BadInput:
        return
    assert {each.value for each in done.given.values()} <= {5000, 0.07}
    assert FactSheet(FACTS | done.given).compute(done.result.formula, done.result.unit) == done.result.value


def test_a_verdict_comes_before_any_measure():
    facts = {"A": {"net_debt_to_ebitda": fact(0)}, "B": {"net_debt_to_ebitda": fact(3)}, "C": {}}
    ranking = rank(TOPICS["dividend_safety"], facts, {"A": "At risk", "B": "Covered", "C": "No dividend"})
    assert (ranking.places, ranking.unranked, ranking.is_close) == ([["B"], ["A"]], ["C"], False)


def test_measures_that_disagree_or_look_equal_make_a_tie():
    facts = {
        "A": {"pe_ratio": fact(10), "forward_pe": fact(12)},
        "B": {"pe_ratio": fact(11), "forward_pe": fact(9)},
        "C": {"pe_ratio": fact(30.001)},
        "D": {"pe_ratio": fact(30.002)},
    }
    ranking = rank(TOPICS["valuation"], facts, {})
    assert (ranking.places, ranking.is_close) == ([["A", "B"], ["C", "D"]], True)


def test_a_loss_is_not_cheap_and_yen_are_not_dollars():
    multiples = {"A": {"forward_pe": fact(-5)}, "B": {"forward_pe": fact(20)}, "C": {"forward_pe": fact(15)}}
    assert rank(TOPICS["valuation"], multiples, {}).places == [["C"], ["B"]]
    sizes = {name: {"market_cap": fact(*size)} for name, size in {"A": (9, "JPY"), "B": (1, "USD")}.items()}
    assert rank(TOPICS["size"], sizes, {}).unranked == ["A", "B"]


@given(st.permutations("ABCD"), st.lists(st.integers(1, 4), min_size=8, max_size=8))
def test_the_order_does_not_depend_on_who_was_named_first(names, values):
    facts = {n: {"pe_ratio": fact(values[i]), "forward_pe": fact(values[i + 4])} for i, n in enumerate("ABCD")}
    one, other = (rank(TOPICS["valuation"], {n: facts[n] for n in order}, {}).places for order in ("ABCD", names))
    assert list(map(set, one)) == list(map(set, other))


@pytest.mark.parametrize(
    ("question", "topics"),
    [
        ("Which of these three chip makers has the safest dividend?", ["dividend_safety"]),
        ("Who pays the biggest dividend?", ["yield"]),
        ("Which of them is the largest?", ["size"]),
        ("which is cheaper, and which has less debt?", ["valuation", "debt"]),
        ("Which has the best return on capital?", ["profitability"]),
        ("Which car maker sells the most coffee?", []),
        ("¿Cuál tiene el dividendo más seguro?", ["dividend_safety"]),
        ("어느 회사의 배당이 가장 안전한가요?", ["dividend_safety"]),
        ("AMDとNVDAのどちらが割安ですか？", ["valuation"]),
        ("哪家公司增长最快？", ["growth"]),
    ],
)
def test_a_question_names_its_topics(question, topics):
    assert topics_in(question) == topics
