"""Statements that rest on a passage. The company and its filing are invented."""

import pytest

from advisor_core.agents.digest import passage_lines
from advisor_core.answers import Answer
from advisor_core.figure_check import Evidence, check, rule_on, split_sentences
from advisor_core.passages import Passage
from tests.figure_check.evidence import facts_of

PASSAGES = [
    Passage(text=text, source="10-K", is_table=" | " in text)
    for text in (
        "Kiln sales decreased $1.25 million, or 15%, in the three months ended June 30, 2025, due to lower exports,"
        " partially offset by higher rentals.",
        "We depend on Borax Mining for clay. We may lose our licence. We plan to build a foundry.",
        "Borax Mining sues Alpha",
        "Is Alpha headed for bankruptcy?",
        "Revenue was $900 billion. Revenue decreased. Buy the shares now.",
        "Shipments | 2025\nKilns | 1,250\nWheels | 340",
        "Further lawsuits may be filed.",
        "We run four kilns.",
        "2023 | 2024\nRentals | 7 | 9",
    )
]


def ruling(sentence, lang="en"):
    facts = facts_of("USD", revenue=5e9, revenue_prev1=4e9)
    evidence = Evidence()
    evidence.add(Answer(title="Alpha Corp (AAA)", ticker="AAA", facts=facts, passages=PASSAGES), rating="HOLD")
    return rule_on(sentence, evidence, lang, teaching="never", numbered=PASSAGES)


@pytest.mark.parametrize(
    ("sentence", "lang"),
    [
        (PASSAGES[0].text, "en"),
        ("Kiln sales fell 15% in the three months ended June 30, 2025, because of lower exports [1].", "en"),
        ('Según la empresa, "Kiln sales decreased $1.25 million, or 15%, in the three months" [1].', "es"),
        ("Alpha depends on Borax Mining [2].", "en"),
        ("The filing warns that it could lose its licence [2].", "en"),
        ("Borax Mining is suing Alpha [3].", "en"),
        ("Shipments of wheels were 340 [6].", "en"),
        ("Rentals were $9 million for 2024 [9].", "en"),
        ("Alpha runs four kilns [8].", "en"),
    ],
)
def test_a_faithful_retelling_passes_with_its_passage(sentence, lang):
    found = ruling(sentence, lang)
    assert (found.problems, found.basis, len(found.passages)) == ([], "sourced", 1)


@pytest.mark.parametrize(
    "sentence",
    [
        "Kiln sales decreased due to higher rentals [1].",
        "Kiln sales decreased due to lower rentals, partially offset by higher exports [1].",
        "Kiln sales decreased in the six months ended June 30, 2025 [1].",
        "Sales rose because of new stores [1].",
        "Borax Mining depends on Alpha for clay [2].",
        "Alpha has lost its licence [2].",
        "Alpha has built a foundry [2].",
        'It is not true that "We depend on Borax Mining for clay" [2].',
        "Alpha sues Borax Mining [3].",
        "Alpha is headed for bankruptcy [4].",
        "Shipments of wheels were 1,250 [6].",
        "Further lawsuits have been filed [7].",
        "Rentals were $9 million for 2023 [9].",
        "Alpha runs three kilns [8].",
        "Lower exports were due to kiln sales [1].",
    ],
)
def test_a_sources_words_in_another_sense_fail(sentence):
    assert ruling(sentence).problems


@pytest.mark.parametrize(
    ("true", "embellished"),
    [
        ("Revenue rose.", "Revenue rose because of Borax Mining."),
        ("Alpha is a HOLD, and revenue rose.", "Alpha is a HOLD because revenue rose."),
        ("Revenue rose.", "Revenue rose, but the outlook is uncertain."),
        ("Revenue is {revenue}.", "Revenue of {revenue} seems hard to sustain."),
        ("Revenue rose.", "Revenue may rise."),
        ("Revenue is {revenue}.", "Revenue is {revenue} across three divisions."),
    ],
)
def test_a_fact_does_not_carry_a_cause_a_count_or_an_opinion(true, embellished):
    assert not ruling(true).problems
    assert ruling(embellished).problems


@pytest.mark.parametrize(("part", "is_true"), [("Kilns", True), ("Wheels", False), ("Clay", False)])
def test_code_ranks_the_parts_of_a_company(part, is_true):
    shares = {"product_revenue_kilns_share": ("Kilns", 0.6), "product_revenue_wheels_share": ("Wheels", 0.4)}
    [model] = facts_of("fraction", share=1).values()
    facts = {
        key: model.model_copy(update={"label": f"{name}: Revenue: Share of the total", "value": value})
        for key, (name, value) in shares.items()
    }
    assert (not check(f"Its largest product is {part}.", Evidence(facts, "HOLD", ticker="AAA"))) == is_true


@pytest.mark.parametrize("sentence", split_sentences(PASSAGES[4].text))
def test_a_source_cannot_overrule_the_facts_or_the_rating(sentence):
    assert ruling(f"“{sentence.strip('. ')}” [5].").problems


@pytest.mark.parametrize(
    ("sentence", "quote"),
    [
        ("Alpha sues Borax Mining [3].", "“Borax Mining sues Alpha”[3]."),
        ("For its clay, it has come to lean heavily on Borax Mining [2].", "“We depend on Borax Mining for clay”[2]."),
        ("Alpha is under investigation for fraud [2].", ""),
    ],
)
def test_the_sentence_that_was_retold_stands_in(sentence, quote):
    assert ruling(sentence).stand_in == quote
    assert not (quote and ruling(quote).problems)


def test_a_long_passage_is_cut_after_a_whole_sentence():
    passage = Passage(text="We make kilns here. Our U.S. plant makes wheels, and much else besides.", source="10-K")
    assert passage_lines([passage], most=50) == ["[1] (10-K) We make kilns here."]


@pytest.mark.parametrize(
    ("sentence", "half"),
    [
        ("Customers love it: revenue was {revenue}.", "Revenue was {revenue}."),
        ("Revenue was {revenue}, so rivals are worried.", "Revenue was {revenue}."),
        ("Customers love it: {revenue} of revenue.", ""),  # a fragment
        ("Customers love it: revenue fell to {revenue}.", ""),
        ("If rivals leave, and revenue was {revenue}, it wins.", ""),
    ],
)
def test_the_half_of_a_sentence_that_holds_stands_in_for_it(sentence, half):
    found = ruling(sentence)
    assert found.problems
    assert found.stand_in == half
