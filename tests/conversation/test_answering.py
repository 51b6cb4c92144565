"""A passage is quoted only as far as it holds what was asked."""

import pytest

from advisor_core.passages import Passage
from orchestrator.tools.answering import NO_ANSWER, answering, asks_more_than_a_rating

SIGNED = "/s/ Harbor Signatory | Chief Executive Officer and Director | 2025-03-01"
STAFF = "As of the year's end we had approximately 4,200 full-time employees."
OFFICE = "Our headquarters is in Saltmarsh, Maine."
PLANTS = "We run 14 canning plants."
DUTIES = "Tariffs on steel raised our costs."
RESEARCH = "Research and development | 31 | 29"


def passage(section, text, form="10-K"):
    return Passage(text=text, source="HARB", form=form, section=section, is_table=" | " in text)


FILING = [
    passage("Item 15. Exhibits", "Number | Description\n31.1 | Section Certificate | Chief Executive Officer, tariffs"),
    passage(None, "Item 2. | Plants | 12\nItem 4. | Mine Safety | 18"),
    passage("Item 9A. Controls", "Management, including the Chief Executive Officer, reviewed our controls."),
    passage("Item 1A. Risk Factors", f"Our employees may strike. Plants may flood in 2026. {DUTIES}"),
    passage("Item 1. Statements", "Quarter | 2025 | 2024\nResearch and development | 18 | 17", "10-Q"),
    passage("Item 8. Statements", f"2024 | 2023\nSales | 900 | 850\n{RESEARCH}"),
    passage("Item 1. Business", f"We make soup. {STAFF} {OFFICE} {PLANTS}"),
    passage("Signatures", f"Name | Title | Date\n{SIGNED}\n/s/ Other Signatory | Director | 2025-03-01"),
]


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("Who is the CEO?", [f"Name | Title | Date\n{SIGNED}"]),
        ("who runs it", [f"Name | Title | Date\n{SIGNED}"]),
        ("How many people work there?", [STAFF]),
        ("Where is it headquartered?", [OFFICE]),
        ("How many plants does it have?", [PLANTS]),
        ("What does its 10-K say about tariffs?", [DUTIES]),
        ("What did it spend on R&D in 2024?", [f" | 2024 | 2023\n{RESEARCH}"]),
        ("What did it spend on R&D in 2019?", []),
        ("Who is the CFO?", []),
        ("How much is the CEO paid?", []),
        ("When was it founded?", []),
        ("What does it say about bitcoin mining?", []),
    ],
)
def test_only_what_bears_on_the_question_is_quoted(question, quoted):
    assert [each.text for each in answering(question, FILING)] == quoted


async def test_chat_says_so_when_no_passage_answers(chat):
    reply = await chat("How many stores does Harbor Pantry have?")
    assert (reply.answer.passages, NO_ANSWER in reply.text or "No passage" in reply.text) == ([], True)
    [found] = (await chat("Who are Harbor Pantry's suppliers?")).answer.passages
    assert found.text.startswith("Our raw materials")


def test_a_plain_request_for_a_rating_searches_no_filing():
    assert not asks_more_than_a_rating("Is Tesla a good buy right now?", "TSLA Tesla, Inc.")
    assert asks_more_than_a_rating("Should I buy TSLA given the tariffs?", "TSLA Tesla, Inc.")
