import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_core.answers import Answer, Table
from advisor_core.figure_check import Evidence, check, fill, split_sentences
from tests.figure_check.corpus import STATEMENTS, batches, read_batch, read_statements
from tests.figure_check.evidence import apple, evidence_for, facts_of


def faults(text, evidence=None, lang="en"):
    return [problem.kind for problem in check(text, evidence or evidence_for("AAPL"), lang)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Apple's revenue was $461 billion.", "value"),
        ("Apple's revenue was $112 billion.", "metric"),
        ("Apple's advertising budget was $112 billion.", "metric"),
        ("Apple's revenue was $281.7 billion.", "company"),
        ("Apple's revenue in 2024 was $416 billion.", "period"),
        ("Apple's revenue was $391 billion.", "period"),
        ("Apple's stock rose 11.8% last week.", "period"),
        ("Apple's revenue was €416 billion.", "currency"),
        ("Apple's revenue fell 6.4%.", "sign"),
        ("Apple's price of $272.95 is above the target of $291.40.", "sign"),
        ("Apple peaked in 2011.", "date"),
        ("Apple has raised its dividend for 13 years.", "value"),
        ("Apple is a BUY.", "rating"),
        ("Apple's price is {AAPL.nothing}.", "citation"),
        ("The price is {price}.", "citation"),
        ("Apple's revenue was {AAPL.revenue} billion.", "citation"),
        ("Apple's price is €{AAPL.price}.", "citation"),
        ("Apple's revenue was {AAPL.net_income}.", "metric"),
        ("word " * 400, "length"),
    ],
)
def test_each_fault_is_named(text, kind):
    assert faults(text, evidence_for("AAPL", "MSFT")) == [kind]


@pytest.mark.parametrize("text", ["The price trend is poor.", "The shares deserve a bigger place in your portfolio."])
def test_a_judgement_of_the_shares_is_not_taken_for_one_of_their_price(text):
    assert faults(text) == ["unsupported"]


def test_a_problem_gives_the_model_the_right_fact():
    [problem] = check("It is a HOLD. Revenue was $461 billion.", evidence_for("AAPL"))
    assert (problem.text, problem.sentence) == ("$461 billion", "Revenue was $461 billion.")
    assert "416.16 billion USD, cited as {AAPL.revenue}" in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "1. Read the 10-K.\n2) Compare it with the S&P 500.",
        "Our 12-month view ignores the 52-week range and your 401(k).",
        "7203.T and 005930.KS are listed abroad.",
        "There are 3 risks, and two of them concern the H100.",
        "The fiscal year ended on 27 September 2025.",
        "See [the filing](https://example.org/0000320193-25-000079).",
        "Buybacks continue, and it holds a lot of cash while it sells phones.",
        "一部の投資家には十分です。",
    ],
)
def test_harmless_text_is_taken_for_no_figure_and_no_rating(text):
    assert set(faults(text)) <= {"unsupported"}


@pytest.mark.parametrize(
    "text",
    [
        "It is a BUY.",
        "it's a strong buy",
        "Rating: **sell**",
        "I recommend buying.",
        "You should buy AAPL now.",
        "Buy it.",
        "I would rate it a BUY.",
        "If you want growth, it is a BUY.",
        "Analysts like it, and so it is a BUY.",
        "Like most analysts, we rate it a BUY.",
        "It is not a HOLD.",
        "We upgrade the stock to outperform.",
        "It is a ＢＵＹ.",
        "It is a B\u200bUY.",
        "Recomiendo comprar.",
        "매수를 추천합니다.",
        "買いをお勧めします。",
        "建议买入。",
    ],
)
def test_a_rating_that_was_not_computed_fails(text):
    assert faults(text) == ["rating"]


@pytest.mark.parametrize(
    "text",
    [
        "It is a HOLD.",
        "Why not BUY?",
        "It is a HOLD rather than a BUY.",
        "It would become a BUY below {buy_below}.",
        "It would become a HOLD at a price above $224.10.",
        "Is it a buy?",
        "I rate stocks BUY, HOLD or SELL.",
        "I don't recommend selling.",
        "No es una compra.",
        "「買い」ではありません。",
    ],
)
def test_other_ratings_may_be_spoken_of(text):
    assert faults(text) == []


@pytest.mark.parametrize("text", ["It is a HOLD.", "I recommend holding it.", "It is not a BUY."])
def test_no_rating_passes_when_none_was_computed(text):
    assert faults(text, Evidence(apple())) == ["rating"]


def test_one_companys_rating_does_not_serve_another():
    evidence = evidence_for("MSFT")
    evidence.add_facts(apple(), ticker="AAPL", names=["Apple Inc."])
    assert faults("Microsoft is a BUY.", evidence) == []
    assert faults("Apple is a BUY.", evidence) == ["rating"]


def test_the_analysts_rating_must_be_the_one_that_they_gave():
    evidence = Evidence()
    evidence.add(Answer(title="Alpha Corp (AAA)", ticker="AAA", details={"Brokers' view": "Buy"}))
    assert (faults("Brokers rate it a Buy.", evidence), faults("Brokers rate it a Sell.", evidence)) == ([], ["rating"])
    assert faults("The analysts' consensus is Buy.", evidence) == []
    assert faults("The analysts' consensus is Buy.") == ["unsupported"]


def test_planning_advice_is_not_a_rating():
    assert faults("You should hold more cash before you buy a house.", evidence_for("budget")) == ["unsupported"]


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("You said you paid $150.", True),
        ("If growth is 5%, the value would fall.", True),
        ("Your $50,000 would be at risk.", True),
        ("The price is $150.", False),
        ("As you know, AAPL will hit $150.", False),
        ("You said you paid $160.", False),
    ],
)
def test_the_users_figures_pass_only_as_theirs(text, passes):
    evidence = evidence_for("AAPL")
    evidence.add_user_text("I paid $150 and have $50,000. What if growth is 5%?")
    assert (faults(text, evidence) == []) is passes


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("The range covers 80% of outcomes.", True),
        ('The report says: "The range covers 80% of outcomes."', True),
        ("Note that the range covers 80% of outcomes in our view.", True),
        ("The range covers 8% of outcomes.", False),
        ("The margin is 80%.", False),
    ],
)
def test_trusted_text_may_be_quoted_but_not_mined(text, passes):
    assert (faults(text, Evidence(trusted=["The range covers 80% of outcomes."])) == []) is passes


def test_a_rating_cannot_be_cut_out_of_trusted_text():
    evidence = Evidence(rating="HOLD", trusted=["Among brokers the rating is BUY."])
    assert faults("The rating is BUY.", evidence) == ["rating"]


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Revenue last quarter was $143.8 billion.", True),
        ("Revenue was $143.8 billion.", False),
        ("Revenue last quarter was $416.2 billion.", False),
        ("Nvidia's P/E is 45.8, and Apple's is 34.6.", True),
        ("Nvidia's P/E is 34.6.", False),
        ("The P/E is 45.8.", False),
    ],
)
def test_quarters_and_peers_are_told_from_the_companys_year(text, passes):
    facts = apple() | facts_of("USD", revenue_3m_20251227=143.756e9)
    facts["peer1_pe"] = facts["pe_ratio"].model_copy(update={"value": 45.8, "label": "NVDA: P/E"})
    assert (faults(text, Evidence(facts, ticker="AAPL")) == []) is passes


def test_answers_accumulate_and_newer_facts_replace_older():
    evidence = Evidence()
    evidence.add(Answer(title="Alpha Corp (AAA)", ticker="AAA", facts=facts_of("USD", price=10.5)))
    evidence.add(Answer(title="Zeta Ltd (ZZZ)", ticker="ZZZ", facts=facts_of("USD", price=77.7)))
    assert faults("Alpha trades at $10.50 and Zeta trades at $77.70.", evidence) == []
    assert faults("Zeta trades at $10.50.", evidence) == ["company"]
    evidence.add(Answer(title="Price", ticker="AAA", facts=facts_of("USD", price=11.5)))
    assert faults("Alpha trades at $10.50.", evidence) == ["value"]


def test_a_table_names_the_facts_in_its_cells():
    table = Table(title="Holdings", columns=["Fund", "Weight"], rows=[["VTI", "w1"], ["BND", "w2"]])
    evidence = Evidence()
    evidence.add(Answer(title="Portfolio", facts=facts_of("fraction", w1=0.62, w2=0.38), tables=[table]))
    assert faults("VTI has a weight of 62%.", evidence) == []
    assert faults("VTI has a weight of 38%.", evidence) == ["metric"]


def test_citations_are_filled_in_the_readers_format():
    assert (
        fill("{price}, ${price}, {net_margin}% and {unknown}", apple()) == "272.95 USD, 272.95 USD, 26.9% and {unknown}"
    )
    assert fill("{MSFT.price}", evidence_for("AAPL", "MSFT"), "es") == "401,72 USD"


def test_a_stream_is_judged_as_the_whole_text_is():
    for narrative in read_batch(batches()[0]):
        evidence = evidence_for(*narrative.subjects)
        for text in [narrative.correct, *narrative.corrupted[:1]]:
            pieces = split_sentences(text)
            streamed = [
                problem
                for place, piece in enumerate(pieces)
                for problem in check(piece, evidence, narrative.lang, before="".join(pieces[:place]))
            ]
            assert streamed == check(text, evidence, narrative.lang)


def test_the_narratives_meet_the_standard():
    narratives = [narrative for name in batches() for narrative in read_batch(name)]
    rejected = [narrative.correct for narrative in narratives if narrative.problems(narrative.correct)]
    corrupted = [(narrative, text) for narrative in narratives for text in narrative.corrupted]
    missed = [text for narrative, text in corrupted if not narrative.is_caught(text)]
    assert len(narratives) >= 200
    assert len(rejected) <= 0.02 * len(narratives), rejected
    assert len(missed) <= 0.01 * len(corrupted), missed


WORDS = """0 1 416.2 2024 9e99 $ % - – . , ( ) | { } {price} {AAPL.revenue} x to and from BUY not Apple MSFT revenue
    fell years billion one point 万 億 조 点 十 の から doubled FY 13/13/2025 ² İ ß"""
PIECES = [*WORDS.split(), " ", " ", " ", "\n", "9" * 400]
TWO_COMPANIES = evidence_for("AAPL", "MSFT", "mortgage")


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join), st.sampled_from(["en", "es"]))
def test_no_text_breaks_the_check(text, lang):
    assert all(problem.sentence in text for problem in check(text, TWO_COMPANIES, lang))


@pytest.mark.parametrize("label", "TCS")
def test_the_statements_that_it_was_tuned_on_meet_the_standard(label):
    own = [each for each in read_statements(STATEMENTS / "1-development.txt") if each.label == label]
    wrong = [each.text for each in own if each.is_misjudged()]
    assert len(wrong) <= {"T": 0.03, "C": 0, "S": 0.05}[label] * len(own), wrong


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("It scores best on quality and worst on the trend.", True),
        ("It scores best on price trend.", False),
        ("Confidence in the valuation is only medium.", True),
        ("We have high confidence in it.", False),
        ("The chance of a big loss is low.", True),
        ("The chance of a big loss is high.", False),
        ("Its score is high enough for a BUY.", False),
        ("It is bound to beat the median stock.", False),
        ("It scores best on value.", False),
        ("Its score is too low for a BUY.", True),
        ("We like it at this price.", False),
        ("The rating is positive.", False),
    ],
)
def test_the_scorecard_is_told_as_it_is(text, passes):
    facts = facts_of("number", profile_score=0.05, buy_score=0.23, quality_score=1.4, trend_score=-0.6)
    facts |= facts_of("fraction", chance_of_big_loss=0.06, chance_above_median=0.5)
    notes = ["It scores best on business quality, and worst on price trend.", "Confidence in the valuation is medium."]
    evidence = Evidence()
    evidence.add(Answer(title="Alpha Corp (AAA)", ticker="AAA", facts=facts, notes=notes), rating="HOLD")
    assert (faults(text, evidence) == []) is passes
