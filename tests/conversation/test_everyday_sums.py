"""With no model: sums about a person's own numbers, the year's tax figures, and what a tool would leave out."""

import math

import numpy_financial as npf
import pytest
from pytest import approx

from orchestrator.dialogue.accounting import left_out
from orchestrator.dialogue.intents import intents
from orchestrator.dialogue.literal import literal_calls
from orchestrator.dialogue.reading import Reading

NIMBUS, HARBOR = "NIMB.DEMO", "HARB.DEMO"


def values(reply):
    return {name: fact.value for name, fact in reply.answer.facts.items()}


def lead(reply):
    return reply.text.partition("\n")[0]


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("what is 15% of 2400", "result", 360),
        ("how much is 20% off 85 dollars", "result", 68),
        ("a stock went from 80 to 92, what percent is that", "result", 0.15),
        ("what percent of 2400 is 300", "result", 0.125),
        ("the 4% rule on 800k", "result", 32_000),
        ("1200 x 12", "result", 14_400),
        ("I make $28 an hour, what's that a year", "result", 58_240),
        ("is 1900 rent too much on a 70k salary", "guide", 1750),
        ("do i need life insurance? I earn 90k", "guide", 900_000),
        ("how much is my RMD, I'm 80 with 600k in my IRA", "required", 600_000 / 20.2),
        ("Is it worth refinancing from 7.25% to 6%? balance is 320k, closing costs 5100", "months", 16),
        (
            "if I pay an extra 200 a month on my 250k mortgage at 6% 30 years how much sooner is it paid off",
            "months_with_extra",
            math.ceil(npf.nper(0.005, npf.pmt(0.005, 360, 250_000) - 200, 250_000)),
        ),
        ("I make 6000 a month and spend 4800. what's my savings rate", "savings_rate", 0.2),
        ("I earn 4000 a month, rent 1400, food 500, car 350. how am I doing", "monthly_surplus", 1750),
        (
            "I bought stock for 10k and sold for 18k after 8 months. I earn 100k. how much tax do i owe?",
            "gains_tax",
            1760,
        ),
        ("how much tax do I save by putting 10k in my 401k if I make 110k", "contribution_saving", 2200),
        ("what return do I need to turn 50k into 100k in 8 years", "return_needed", npf.rate(8, 0, -50, 100)),
        ("how do I double my money in 5 years", "return_needed", npf.rate(5, 0, -1, 2)),
        (
            "I need 12k in 15 months, how much per month",
            "contribution_needed",
            npf.pmt(1.04 ** (1 / 12) - 1, 15, 0, -12e3),
        ),
        ("what was the standard deduction for 2025", "deduction_single", 15_750),
        ("what are the tax brackets for 2025", "top_single_0", 11_925),
        ("what was the IRA limit in 2025", "ira_limit", 7000),
    ],
)
async def test_a_sum_is_worked_out(chat, text, fact, expected):
    assert values(await chat(text))[fact] == approx(expected)


async def test_pay_after_tax_leads_its_answer(chat):
    reply = await chat("how much is 90k after taxes")
    assert values(reply)["take_home"] == approx(90_000 * (1 - 0.0765) - values(reply)["federal_tax"])
    assert lead(reply).startswith("Yearly pay after federal taxes")


async def test_shares_are_valued_with_their_dividends_and_gain(chat):
    facts = values(await chat(f"I have 200 shares of {HARBOR}, how much will I get in dividends a year?"))
    assert facts["dividends"] == approx(200 * facts["price"] * facts["dividend_yield"])
    facts = values(await chat(f"I bought 50 shares of {NIMBUS} at $60. What's my profit?"))
    assert facts["gain"] == approx(50 * (84.20 - 60))


async def test_typed_holdings_lead_with_their_worth_and_are_kept_for_the_next_question(chat):
    reply = await chat(f"I own 10 shares of {NIMBUS} and 5 of {HARBOR}. What's that worth?")
    assert lead(reply).startswith("Portfolio value")
    after = values(await chat("what if the market falls 30%"))
    assert (after["portfolio_value"], after["own_return"]) == approx((values(reply)["portfolio_value"], -0.3))


async def test_whether_a_figure_is_a_lot_is_judged_by_peers(chat):
    await chat(f"{NIMBUS} P/E")
    reply = await chat("is that a lot?")
    own, *peers = (values(reply)[each] for each in reply.answer.shown)
    assert (
        lead(reply)
        == f"P/E of {NIMBUS} is 22.7×, which is higher than at {sum(each < own for each in peers)} of 4 peers."
    )
    await chat(f"How much debt does {HARBOR} have?")  # the demo's peers have no statements
    assert lead(await chat("is that a lot?")).startswith(f"Net debt to EBITDA of {HARBOR}: I lack the figures")


async def test_the_cheaper_stock_is_cheaper_for_its_earnings(chat):
    assert lead(await chat(f"{NIMBUS} vs {HARBOR}, which is cheaper?")).startswith("P/E, lowest first")


async def test_a_quarter_is_compared_with_the_same_quarter(chat):
    await chat(f"{HARBOR} revenue last quarter")
    assert "in the quarter to" in lead(await chat("how does that compare with a year ago?"))


async def test_an_income_that_may_be_a_months_is_asked_for(chat):
    reply = await chat("what's my debt to income ratio if I pay 1800 a month on debts and make 6500")
    assert not reply.of("answered")
    assert values(await chat("6500 a month"))["share"] == approx(1800 / 6500)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("I'm self employed and made 60k, what do I owe in taxes", "self-employment tax"),
        ("how much state tax do I pay in California on 120k", "federal tax only"),
        ("should I take a 401k loan to pay off my credit cards", "401(k) loan"),
    ],
)
async def test_a_matter_that_a_tool_leaves_out_is_explained_in_its_place(chat, text, said):
    reply = await chat(text)
    assert ([each.tool for each in reply.of("answered")], said in reply.text) == (["explain_term"], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("the payment on a 20,000 annuity at 5% over 9 years", ["annuity"]), ("a 10k car loan at 5% over 9 years", [])],
)
def test_a_calculator_does_not_take_what_none_of_its_examples_speaks_of(text, expected):
    assert left_out(intents()["calculate_loan"], Reading.of(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("how much is 500 euros in dollars", [("EUR", "USD", 500)]),
        ("how many yen is $80", [("USD", "JPY", 80)]),
        ("how many dollars is a euro", [("EUR", "USD", 1)]),
        ("100 canadian dollars to pounds", [("CAD", "GBP", 100)]),
        ("how much was 500 euros in dollars in 2019", []),
        ("should I keep my savings in euros or dollars", []),
    ],
)
async def test_an_exchange_is_read_whole_or_not_at_all(text, expected):
    assert [tuple(each.args.values()) for each in await literal_calls(text, Reading.of(text), {})] == expected


@pytest.mark.parametrize(
    "text",
    [
        f"what's the highest price ever of {NIMBUS}",
        f"is the P/E of {NIMBUS} higher than usual",
        f"what are the US sales of {NIMBUS}",
        f"did the revenue of {NIMBUS} grow faster than zorblax's",
        "how much tax will I pay on a 10k bonus",
    ],
)
async def test_a_narrower_question_does_not_get_the_plain_figure(chat, text):
    reply = await chat(text)
    plain = {"high_52w", "pe_ratio", "revenue", "revenue_growth", "federal_tax"}
    assert reply.text
    assert not (reply.of("answered") and plain & values(reply).keys())


async def test_a_change_while_a_question_is_open_keeps_what_was_given(chat):
    for text in ("I'm 55 with 700k, retire at 60?", "what if I retire at 62?", "50k"):
        await chat(text)
    found = values(await chat("1000"))
    assert (found["current_age"], found["retirement_age"], found["current_savings"]) == (55, 62, 700_000)
