"""With no model: nothing that was said is dropped, and nothing that was not said passes unmarked."""

import math

import pytest
from pytest import approx

from advisor_core.answers import Answer
from advisor_core.facts import Fact
from orchestrator.analysts.client import ask
from orchestrator.storage import watchlist

NIMBUS, HARBOR = "NIMB.DEMO", "HARB.DEMO"
COMPARE = f"Compare {NIMBUS} and {HARBOR}"


def values(reply):
    return {name: fact.value for name, fact in reply.answer.facts.items()}


def lead(reply):
    return reply.text.partition("\n")[0]


async def watched():
    return {each.ticker for each in await watchlist.watched()}


@pytest.mark.parametrize(("choice", "expected"), [("2", {HARBOR}), ("both", {NIMBUS, HARBOR})])
async def test_after_a_comparison_this_is_asked_about(known, choice, expected):
    await known(COMPARE)
    [question] = (await known("add this to my watchlist")).of("question")
    assert ([each.label for each in question.choices], await watched()) == ([NIMBUS, HARBOR, "All of them"], set())
    await known(choice)
    assert await watched() == expected


async def test_after_a_comparison_both_are_watched(known):
    await known(COMPARE)
    await known("add both to my watchlist")
    assert await watched() == {NIMBUS, HARBOR}


async def test_a_company_that_is_not_found_is_not_left_out_of_a_comparison(chat):
    reply = await chat("which grew faster last year, Harbor Pantry or zorblat")
    assert (reply.of("answered"), "ZORBLAT" in reply.text) == ([], True)


async def test_a_comparison_over_years_is_not_of_the_last_alone(chat):
    text = lead(await chat(f"Compare the revenue of {NIMBUS} and {HARBOR} over the last 3 years"))
    assert (text.count(" from ") >= 2, "highest first" in text) == (True, False)


async def test_a_follow_up_keeps_the_year_or_steps_back_from_it(chat):
    facts = (await chat.runtime.tool("get_income_statement", {"ticker": HARBOR})).facts
    day, before = facts["revenue_prev1"].as_of, facts["revenue_prev2"].as_of
    await chat(f"{HARBOR} revenue in {day.year}")
    assert lead(await chat("and profit?")).startswith(f"Net income of {HARBOR} in the fiscal year to {day}")
    assert lead(await chat("and the year before?")).startswith(f"Net income of {HARBOR} in the fiscal year to {before}")


async def test_the_distance_from_the_high_is_worked_out(chat):
    facts = values(await chat("How far is Harbor Pantry off its high?"))
    assert facts["from_high"] == approx((facts["price"] - facts["high_52w"]) / facts["high_52w"])


async def test_a_number_beside_the_question_leaves_no_doubt(known):
    assert (await known("I have 3 kids and 2 dogs. Is Harbor Pantry worth buying?")).of("rated")
    assert not (await known(f"I have 20 {NIMBUS} and 10 {HARBOR}. How risky is that?")).called("tool")


async def test_a_sum_to_invest_is_not_all_put_into_one_stock(known):
    facts = values(await known("I've got $20,000 to invest, how much should go into Harbor Pantry?"))
    assert ("shares" in facts, facts["position_amount"]) == (False, approx(20_000 * facts["position_limit"]))


async def test_a_screen_names_what_it_cannot_go_by(chat):
    assert lead(await chat("show me tech stocks with low debt")) == "I cannot take this into account: debt."


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("I'm 35 and spend 50k a year. Can I retire at 55?", "current_savings"),
        ("I'm 35 with 100k saved and spend 50k a year. Can I retire at 55?", "monthly_contribution"),
        ("When will I be financially independent? I spend 40k a year", "current_savings"),
        ("I lost my job and spend 3k a month. How long can I get by?", "cash_savings"),
    ],
)
async def test_what_a_verdict_rests_on_is_asked_for(chat, text, field):
    reply = await chat(text)
    assert (reply.of("answered"), [each.field for each in reply.of("question")]) == ([], [field])


async def test_the_lead_names_the_defaults_and_nothing_that_was_given(chat):
    assert lead(await chat("What will 300 a month grow to in 10 years?")).endswith(
        "wrong: current savings (0.00 USD), yearly return (4.00%)."
    )
    reply = await chat("How much tax will I pay on $85,000?")
    assert lead(reply).endswith("wrong: filing status (Single).")
    assert "| Filing status | Single | `filing_status` | Default |" in reply.text
    assert "I assumed" not in (await chat("I'm married")).text


async def test_a_college_fund_that_nothing_is_known_of_is_not_judged(chat):
    assert (await chat("My daughter is 4. How much should I save each month for college?")).answer.verdict is None


async def test_a_bare_rate_changes_the_one_that_was_given(chat):
    await chat("What will 300 a month grow to in 20 years at 6%?")
    assert values(await chat("and 9%?"))["annual_return"] == 0.09


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "I'm 40 with 90k saved and spend 50k a year. I was saving 800 a month but had to stop. Can I retire at 62?",
            {"monthly_contribution": 0, "retirement_age": 62},
        ),
        ("I earn 90k and my wife earns 60k. How much tax do we pay?", {"annual_income": 150_000}),
        ("How long until 10k doubles at 7%?", {"months_to_goal": math.ceil(12 * math.log(2, 1.07))}),
    ],
)
async def test_figures_have_the_roles_that_were_typed(chat, text, expected):
    assert values(await chat(text)).items() >= expected.items()


async def test_a_loan_takes_a_payment_in_place_of_its_years(chat):
    await chat("My loan is 12,000 at 6%. When will it be paid off?")
    assert values(await chat("300 a month"))["months"] == math.ceil(-math.log(1 - 12_000 * 0.005 / 300, 1.005))


@pytest.mark.parametrize(
    ("turns", "opening"),
    [
        (["Roth or traditional for me? I make 72k"], "Pre-tax contributions defer tax"),
        (["I have $5,000 to invest, where should I put it?"], "The mix: US stocks"),
        (["How much down payment do I need for a 400k house?"], "Down payment: 80,000 USD"),
        (["What income do I need for a 500k house?"], "Yearly income needed"),
        (["I pay 2100 rent and make 100k. Should I rent or buy?"], "Owning a home of"),
        (["I'm 45 with 250k saved and add 1,200 a month. Can I retire at 62 on 60k a year?"], "Not on track"),
        (["I lost my job and spend 3k a month. How long can I get by?", "18k"], "Months that your cash lasts: 6"),
    ],
)
async def test_a_plan_leads_with_the_thing_asked(chat, turns, opening):
    assert [await chat(each) for each in turns][-1].text.startswith(opening)


async def test_a_figure_is_given_in_the_currency_that_was_named(chat, monkeypatch):
    async def with_a_rate(analyst, skill, arguments, kind):
        if skill != "get_exchange_rate":
            return await ask(analyst, skill, arguments, kind)
        rate = Fact(value=0.8, unit="EUR/USD", as_of=arguments["as_of"], source="A bank")
        return Answer(title="Rate", facts={"exchange_rate": rate})

    monkeypatch.setattr("orchestrator.tools.figures.ask", with_a_rate)
    facts = (await chat("Harbor Pantry's price in euros")).answer.facts
    assert (facts["converted_price"].value, facts["converted_price"].unit) == (
        approx(facts["price"].value * 0.8),
        "EUR",
    )
