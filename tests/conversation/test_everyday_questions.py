"""Everyday money questions with no model: each gets its own answer, or a plain word that there is none."""

import numpy_financial as npf
import pytest
from pytest import approx


def values(reply):
    return {name: fact.value for name, fact in reply.answer.facts.items()}


@pytest.mark.parametrize(
    "text", ["When should I take Social Security?", "Show my plan year by year", "Should I do Roth conversions?"]
)
async def test_an_answer_is_never_passed_to_an_argument_that_the_tool_lacks(chat, text):
    assert "I need your household" in (await chat(text)).text
    assert "I need your household" in (await chat("60")).text
    reply = await chat("I am 60, earn 80,000 a year, spend 4,000 a month and have 500,000 invested")
    assert reply.text.startswith("Noted (Age: 60")
    assert (
        [each.tool for each in reply.of("answered")] == [each.tool for each in (await chat(text)).of("answered")] != []
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("What happens if I take money out of my 401k early?", "10% tax"),
        ("My employer matches 50% up to 6%. I earn 80k. How much should I contribute?", "your employer matches"),
        ("Is now a good time to invest or should I wait for a crash?", "cannot predict"),
        ("What can you help me with?", "Ask for advice"),
    ],
)
async def test_what_no_tool_works_out_is_answered_in_words(chat, text, said):
    reply = await chat(text)
    assert said in reply.text
    assert not reply.of("answered")


@pytest.mark.parametrize(
    ("turns", "fact", "expected", "leading"),
    [
        (
            "What will $100,000 be worth in 20 years with inflation?",
            "buying_power",
            -npf.pv(0.025, 20, 0, 1e5),
            "61,027",
        ),
        ("How long until my money doubles at 7%?", "years_to_multiply", npf.nper(0.07, 0, -1, 2), "10.24"),
        ("How much interest will I earn on $15,000 in a savings account at 4%?", "first_year_growth", 600, "600.00"),
        (
            "I want to save $20,000 for a wedding in 2 years. How much a month?",
            "contribution_needed",
            -npf.pmt(1.04 ** (1 / 12) - 1, 24, 0, 20_000),
            "802.39",
        ),
        ("How much do I have to save each month to be a millionaire by 60? I'm 28.", "years", 32, "1,305.29"),
        ("Should I rent or buy a house? >> 2000 >> 400k", "home_price", 400_000, "rent of 2,000"),
        (
            "I'm 67 with $700,000. How much can I spend each year? >> 40,000",
            "current_savings",
            700_000,
            "Sustainable yearly spending",
        ),
        (
            "I have 3 cards: $5,000 at 18%, $2,000 at 24% and $900 at 15%. Which do I pay first? >> 300",
            "debt_1_rate",
            0.24,
            "dearest first: 2,000",
        ),
        (
            "What's my net worth if I have 40k in savings, 120k in my 401k and owe 15k on a car?",
            "net_worth",
            145_000,
            "145,000",
        ),
    ],
)
async def test_the_reply_leads_with_what_was_asked(chat, turns, fact, expected, leading):
    for text in turns.split(" >> "):
        reply = await chat(text)
    assert values(reply)[fact] == approx(float(expected))
    assert leading in reply.text.partition("\n")[0]
    assert "Never reached" not in reply.text


async def test_a_goal_with_no_date_asks_what_is_saved_each_month(chat):
    [question] = (await chat("How long to save 20,000?")).of("question")
    assert question.field == "monthly_contribution"


async def test_a_message_that_is_not_understood_gets_choices(chat):
    [question] = (await chat("Which tax software is best?")).of("question")
    assert question.choices
