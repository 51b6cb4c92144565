"""What is said in words, beside right figures or with none."""

import pytest

from advisor_core.agents.marking import finished
from advisor_core.agents.relevance import asked_about
from advisor_core.answers import Answer
from advisor_core.facts import GIVEN
from advisor_core.figure_check import Evidence, check, fill, rule_on
from advisor_core.messages import ENGLISH
from tests.figure_check.evidence import facts_of, plan

ALPHA = Answer(
    title="Alpha Corp (AAA)",
    ticker="AAA",
    facts=facts_of("USD", price=200, fair_value=98, target_price=215, buy_below=80, sell_above=400)
    | facts_of("USD", revenue=5e9, revenue_prev1=4e9, total_debt=1e9, free_cash_flow=8e8, dividends_paid=3e8)
    | facts_of("fraction", revenue_growth=0.25)
    | facts_of("number", profile_score=0.05, buy_score=0.23, sell_score=-0.38, beta=0.5),
    notes=["It scores best on business quality, and worst on price trend."],
    gaps=["No earnings date: the source reports none."],
)
DEBT = plan(
    "Debt or invest",
    [
        ("repay_interest", "Repaying first: interest paid", 1060, "USD"),
        ("invest_interest", "Investing first: interest paid", 6551, "USD"),
        ("savings", "Savings at the end, in future money", 160_000, "USD"),
        ("savings_real", "Savings at the end, in today's money", 105_000, "USD"),
    ],
).model_copy(update={"details": {"Verdict": "Repay debt first"}})
FUNDS = plan(
    "Comparison",
    [
        ("security1_volatility", "VOO: Volatility", 0.167, "fraction"),
        ("security2_volatility", "QQQ: Volatility", 0.225, "fraction"),
    ],
)


def evidence_of(answer):
    evidence = Evidence()
    evidence.add(answer, rating="HOLD" if answer.ticker else None)
    return evidence


@pytest.mark.parametrize(
    ("answer", "true", "false"),
    [
        (ALPHA, "The price is about twice the fair value.", "The fair value is about twice the price."),
        (
            ALPHA,
            "It is a HOLD, with the price between the fair value and the target.",
            "It is a BUY, with the price between the fair value and the target.",
        ),
        (ALPHA, "The price is just below the target.", "The price is just above the target."),
        (
            ALPHA,
            "The price lies between the fair value and the target.",
            "The target lies between the fair value and the price.",
        ),
        (
            ALPHA,
            "The target is above both the price and the fair value.",
            "The price is above both the fair value and the target.",
        ),
        (ALPHA, "The target is above the price.", "The target is above the price, and so is the fair value."),
        (ALPHA, "Total debt is exceeded by revenue.", "Revenue is exceeded by total debt."),
        (ALPHA, "Revenue grew to {revenue}.", "It trimmed its revenue to {revenue} from {revenue_prev1}."),
        (ALPHA, "We expect a price of {target_price}.", "We expect free cash flow of {free_cash_flow}."),
        (ALPHA, "Revenue is growing.", "Revenue is no longer growing."),
        (ALPHA, "Revenue grew {revenue_growth}.", "Revenue will grow {revenue_growth}."),
        (ALPHA, "Revenue has not fallen.", "Revenue has never fallen."),
        (ALPHA, "There is no earnings date: the source reports none.", "The company has no earnings."),
        (ALPHA, "Business quality is its strongest factor.", "Price trend is its strongest factor."),
        (
            ALPHA,
            "Its score of 0.05 is below the 0.23 that a BUY needs.",
            "Its score of 0.05 is above the 0.23 that a BUY needs.",
        ),
        (ALPHA, "It would be a BUY if the price fell.", "It would be a BUY if the price fell to the fair value."),
        (ALPHA, "Its beta of {beta} is less than the market's.", "Its beta of {beta} is in step with the market."),
        (
            ALPHA,
            "Free cash flow was {free_cash_flow}.",
            "Most of the free cash flow of {free_cash_flow} went on dividends.",
        ),
        (DEBT, "Repaying the debt first is the better option.", "Investing first is the better option."),
        (
            DEBT,
            "You would pay {repay_interest} in interest instead of {invest_interest}.",
            "The interest is deductible.",
        ),
        (DEBT, "You will have {savings_real} in today's money.", "You will have {savings} in today's money."),
        (DEBT, "I need your age to go on.", "I went through each of your statements."),
        (FUNDS, "QQQ has higher volatility than VOO.", "VOO has higher volatility than QQQ."),
        (
            FUNDS,
            "VOO has the lower volatility, {security1_volatility} against {security2_volatility}.",
            "VOO has a volatility of {security2_volatility}.",
        ),
    ],
)
def test_a_sentence_passes_and_its_false_twin_does_not(answer, true, false):
    assert check(true, evidence_of(answer)) == []
    assert check(false, evidence_of(answer))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (
            "A monthly contribution of {needed} would reach the target odds.",
            "A monthly contribution of {saved} would reach the target odds.",
        ),
        ("No Social Security is counted.", "Social Security is counted."),
        ("The odds improve slowly with time.", "The odds improve quickly with time."),
        ("[general] Fees lower returns.", "[general] You can safely stop saving."),
        ("It depends on bonds.", "It depends on gold."),
    ],
)
def test_a_note_cannot_be_retold_with_a_part_changed(true, false):
    rows = [
        ("saved", "Monthly contribution", 500, "USD"),
        ("needed", "Monthly contribution for the target odds", 2049, "USD"),
        ("target", "Target odds of success", 0.85, "fraction"),
    ]
    answer = plan("Retirement plan", rows)
    answer.facts["saved"] = answer.facts["saved"].model_copy(update={"source": GIVEN})
    answer.notes += ["A monthly contribution of 2,049.00 USD would reach the target odds.", "It depends on bonds."]
    answer.notes += [
        "No Social Security or pension is counted.",
        "The odds improve slowly with time.",
        "Holdings: gold",
    ]
    assert check(true, evidence_of(answer)) == []
    assert check(false, evidence_of(answer))


def test_an_earlier_years_citation_prints_its_year():
    facts = ALPHA.facts | {"revenue_prev1": ALPHA.facts["revenue_prev1"].model_copy(update={"label": "Revenue (2024)"})}
    evidence, text = evidence_of(ALPHA.model_copy(update={"facts": facts})), "Revenue was {revenue_prev1}."
    said = finished(text, rule_on(text, evidence, "en"), evidence, ENGLISH).text
    assert said.replace("\\", "") == "Revenue was 4 billion USD (Revenue (2024))."


def test_a_question_that_names_no_figure_asks_about_none():
    assert asked_about("Talk me through it", facts_of("USD", revenue_9m_20251031=1e9)) == []


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("It lasts to age {end}.", "It lasts to age 74."),
        ("You are {end} years old.", "You are 74 years old."),
        ("It lasts {end}.", "It lasts 74 years."),
    ],
)
def test_a_filled_figure_has_its_unit_once(written, filled):
    assert fill(written, facts_of("years", end=74)) == filled
