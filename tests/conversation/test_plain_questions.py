"""With no model: the question that was asked is the one that is answered, or none is."""

import numpy_financial as npf
import pytest
from pytest import approx

from orchestrator.dialogue.intents import intents
from orchestrator.dialogue.securities import read
from orchestrator.language import entries
from orchestrator.storage import profiles, watchlist
from orchestrator.tools.arguments import read_arguments
from orchestrator.tools.registry import TOOLS

NIMBUS, HARBOR = "NIMB.DEMO", "HARB.DEMO"


def values(reply):
    return {name: fact.value for name, fact in reply.answer.facts.items()}


async def statement(chat, name, **arguments):
    return (await chat.runtime.tool(name, {"ticker": HARBOR, **arguments})).facts


async def test_a_figure_leads_a_short_answer_for_the_time_that_was_named(chat):
    quarter = (await statement(chat, "get_income_statement", period="quarterly"))["revenue_mrq"]
    reply = await chat("What was Harbor Pantry's revenue last quarter?")
    assert reply.text.startswith(f"Revenue of {HARBOR} in the quarter to {quarter.as_of}")
    assert (values(reply)["revenue_mrq"], len(reply.answer.listed_facts()) < 4) == (quarter.value, True)

    flows = await statement(chat, "get_cash_flow")
    returned = values(await chat("how much cash did it return to shareholders?"))["cash_returned"]
    assert returned == approx(flows["dividends_paid"].value + flows["buybacks"].value)
    [table] = (await chat("how has its operating margin changed over time?")).answer.tables
    assert len(table.rows) > 2


async def test_a_past_investment_follows_the_adjusted_closes(chat):
    prices = await chat.runtime.tool("get_stock_price", {"ticker": HARBOR, "period": "5y"})
    facts = (await chat(f"What would $10,000 in {HARBOR} two years ago be worth now?")).answer.facts
    start = prices.adjusted_closes[prices.dates.index(facts["start_close"].as_of)]
    assert (prices.dates[-1] - facts["start_close"].as_of).days == approx(730, abs=5)
    assert facts["value_now"].value == approx(10_000 * prices.adjusted_closes[-1] / start)


@pytest.mark.parametrize(
    "text",
    [
        "What is Harbor Pantry's revenue per store?",
        "What will Harbor Pantry's revenue be next year?",
        "Which tax software is best?",
        "How do I improve my credit score?",
        "stocks with a yield below 2%",
        "I used to earn 90,000",
        "What was Harbor Pantry's revenue in Q2 2024?",
        "What is Harbor Pantry's revenue excluding snacks?",
        "How did the market do in 2008?",
        "What is a backdoor Roth?",
        "How much does a 1% fee cost me on 200k over 25 years?",
        "Did Harbor Pantry's earnings beat last quarter?",
        "What is 15% of 2400 after tax and fees?",
        "The car is 31k and I put 6k down. What is the payment at 6% over 4 years?",
        "dividend stocks, but no tech",
    ],
)
async def test_a_question_that_only_resembles_a_tools_is_not_answered_by_it(chat, text):
    assert not (await chat(text)).of("answered")


async def test_a_choice_is_offered_and_can_be_taken(chat):
    [question] = (await chat("What is Harbor Pantry's revenue per store?")).of("question")
    assert f"{HARBOR}: Revenue" in [choice.label for choice in question.choices]
    assert "revenue" in (await chat(f"{HARBOR}: Revenue")).answer.facts


async def test_a_figure_whose_role_is_unsure_is_asked_about(chat):
    [question] = (await chat("Can I afford a house? 120k")).of("question")
    assert "Home price" in [choice.label for choice in question.choices]
    assert values(await chat("home price"))["home_price"] == 120_000


async def test_an_income_is_not_taken_for_a_price(chat):
    facts = (await chat("How much house can I afford on $120k a year?")).answer.facts
    assert (facts["annual_income"].value, facts["home_price"].source) == (120_000, "The most that your income supports")


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        (
            "screen_investments",
            "cheap dividend stocks with a yield above 4%",
            {"min_dividend_yield": 0.04, "sort_by": "pe_ratio"},
        ),
        ("build_financial_profile", "I used to save 500 a month but now nothing", {"monthly_savings": 0}),
        ("build_financial_profile", "my salary went from 80k to 95k", {"annual_income": 95_000}),
        ("build_financial_profile", "my wife earns 60k", {"partner": {"annual_income": 60_000}}),
        ("plan_retirement", "what if I save 500 more a month", {"monthly_contribution": 1300}),
        ("plan_retirement", "what if I retire 2 years earlier", {"retirement_age": 58}),
        ("plan_retirement", "what if I spend 10% less", {"annual_spending": 45_000}),
    ],
)
def test_a_figure_means_what_its_words_say(tool, text, expected):
    before = {"monthly_contribution": 800, "retirement_age": 60, "annual_spending": 50_000}
    assert read_arguments(text, TOOLS[tool].schema, "en", before).arguments == expected


@pytest.mark.parametrize(
    ("text", "tool", "expected"),
    [
        ("I owe 9,100 at 19% and can send 310 a month. When is it gone?", "calculate_loan", {"monthly_payment": 310}),
        ("Is a $510,000 place within our reach?", "plan_home_purchase", {"home_price": 510_000}),
        (f"How much cash has {HARBOR} got in the bank?", "ask_financial_analyst", {"ticker": HARBOR}),
        (f"Forget {NIMBUS}, what could derail {HARBOR}?", "get_risk_factors", {"ticker": HARBOR}),
        (f"I sold my {NIMBUS} last week. What is the P/E of {HARBOR}?", "ask_data_analyst", {"ticker": HARBOR}),
        ("No tech, please. Energy stocks with a beta below 1", "screen_investments", {"sector": "Energy"}),
        ("Can I retire at 61 rather than 65?", "plan_retirement", {"retirement_age": 61}),
        ("Can I retire at 60 with no Social Security?", "plan_retirement", {"annual_social_security": 0}),
        ("When does 500 a month reach a quarter of a million?", "project_savings_growth", {"goal": 250_000}),
        ("I earn 80k and took a 3,000 long-term loss. My tax?", "optimize_tax_strategy", {"long_term_gains": -3000}),
        (f"What could derail {HARBOR}?", "get_risk_factors", {"ticker": HARBOR}),
        (
            f"I hold 15 {HARBOR} and $4,000 of {NIMBUS}. Am I diversified?",
            "analyze_portfolio",
            {"holdings": [{"ticker": HARBOR, "quantity": 15}, {"ticker": NIMBUS, "value": 4000}]},
        ),
    ],
)
async def test_a_question_in_other_words_reaches_its_tool(chat, text, tool, expected):
    await chat(text)
    [made] = [
        each for event in (await chat.session()).events for each in event.get_function_calls() if each.name in TOOLS
    ]
    assert (made.name, {name: made.args.get(name) for name in expected}) == (tool, expected)


async def test_an_assumption_is_raised_and_then_set(known):
    growth = (await known(f"Should I buy {NIMBUS}?")).of("reported")[0].report.facts["growth"].value
    assert values(await known("what if growth is 5% higher?"))["growth_2"] == approx(growth + 0.05)
    assert values(await known("and 10%?"))["growth_2"] == approx(growth + 0.1)
    assert values(await known("what if growth is 5%?"))["growth_2"] == 0.05
    assert values(await known("and 10%?"))["growth_2"] == 0.1
    assert (await known("how much should I buy?")).text.startswith("Keep the position under")
    await known("add this to my watchlist")
    assert [each.ticker for each in await watchlist.watched()] == [NIMBUS]
    await known(f"remove {NIMBUS} from my watchlist")
    assert await watchlist.watched() == []


async def test_which_chooses_among_those_just_compared(known):
    scores = values(await known(f"Compare {NIMBUS} and {HARBOR}"))
    best = NIMBUS if scores["profile_score_1"] > scores["profile_score_2"] else HARBOR
    assert (await known("which is better?")).text.startswith(f"For your profile, {best} scores highest")
    debt = (await known("which has more debt?")).answer
    assert len(debts := [debt.facts[each].value for each in debt.shown]) == 2
    assert debts == sorted(debts, reverse=True)


async def test_figures_are_compared_though_the_profile_was_never_given(chat):
    assert (await chat(f"Compare {NIMBUS} and {HARBOR}")).of("question")
    assert len((await chat("which has more debt?")).answer.shown) == 2


async def test_a_plan_just_made_is_not_asked_for_again(chat):
    plan = await chat("I'm 40 with 200k saved, save 500 a month and will spend 50k a year. Can I retire at 65?")
    assert values(await chat("Will my money last?"))["success_rate"] == values(plan)["success_rate"]


async def test_a_bare_rate_is_not_guessed_to_be_one_that_was_never_given(chat):
    await chat("I'm 40 with 200k saved, save 500 a month and will spend 50k a year. Can I retire at 65?")
    reply = await chat("and 10%?")
    assert (reply.of("answered"), reply.text.startswith("What is 10% here?")) == ([], True)


async def test_the_quarter_before_last_is_not_the_last(chat):
    facts = await statement(chat, "get_income_statement", period="quarterly")
    days = sorted({fact.as_of for name, fact in facts.items() if name.startswith("revenue_mrq")})
    reply = await chat("What was Harbor Pantry's revenue the quarter before last?")
    assert reply.text.startswith(f"Revenue of {HARBOR} in the quarter to {days[-2]}")


async def test_last_years_change_is_from_the_year_before(chat):
    assert len((await chat("Did Harbor Pantry's margins fall last year?")).answer.tables[0].rows) == 2


async def test_a_legal_limit_comes_from_the_years_table(chat):
    assert (await chat("What is the IRA limit?")).text.startswith("IRA contribution limit, 20")


async def test_a_count_of_shares_comes_with_the_limit_on_one_company(known):
    assert "Keep the position under" in (await known(f"How many shares of {NIMBUS} does $50,000 buy?")).text


async def test_a_term_is_explained_even_after_its_figure(chat):
    await chat(f"{NIMBUS} P/E")
    assert "price divided by" in (await chat("what does that mean?")).text
    assert "price divided by" in (await chat("What is a P/E?")).text


async def test_a_sum_goes_to_the_card_first(chat):
    await chat("I have $10,000 and a credit card debt. What should I do?")
    found = values(await chat("it's 6k at 24%"))
    assert (found["to_debt"], found["to_invest"]) == (6000, 4000)
    assert (await profiles.load()).finances is None


async def test_a_loans_payment_agrees_with_numpy_financial(chat):
    found = values(await chat("What is the payment on a $25,000 loan at 8% over five years?"))
    assert found["monthly_payment"] == approx(-npf.pmt(0.08 / 12, 60, 25_000))


async def test_a_sum_grows_without_the_households_savings_and_leads_the_answer(chat):
    await chat.runtime.tool("build_financial_profile", {"cash_savings": 30_000, "monthly_savings": 1000})
    reply = await chat("What will 10,000 grow to in 10 years at 7%?")
    assert reply.text.startswith(f"Final balance: {10_000 * 1.07**10:,.0f} USD")
    assert reply.answer.facts["monthly_contribution"].source != "Your input"


async def test_a_follow_up_is_read_by_the_kind_of_the_last_answer(chat):
    await chat("What is the payment on $280,000 at 6% over 30 years?")
    assert values(await chat("redo it for 20"))["monthly_payment"] == approx(-npf.pmt(0.06 / 12, 240, 280_000))
    await chat(f"What is the net income of {HARBOR}?")
    assert "eps_diluted" in values(await chat("per share?"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("nvidea", "Nvidia"), ("microsft's", "Microsoft"), ("telsa", "Tesla"), ("apply", "apply"), ("boring", "boring")],
)
async def test_a_misspelt_company_is_looked_up_by_its_name_and_a_word_is_not(chat, monkeypatch, typed, meant):
    asked = []

    async def search(text, every_name):
        asked.append(text)
        return []

    monkeypatch.setattr("orchestrator.dialogue.securities.find_securities", search)
    reading = await read(f"{typed} revenue")
    assert meant in reading.text
    assert meant.islower() or meant in asked[0]


@pytest.mark.parametrize("lang", ["es", "ja", "ko", "zh"])
def test_each_tool_can_be_offered_in_each_language(lang):
    labels = [intent.plainest for name, intent in intents().items() if name in TOOLS and intent.examples]
    assert [label for label in labels if label not in entries(lang)] == []


async def test_a_tool_that_would_use_none_of_the_numbers_is_only_offered(known):
    reply = await known(f"I hold 40 {NIMBUS} and 25 {HARBOR}. Are they a good buy?")
    assert not reply.of("answered")
    assert "Analyze my portfolio" in reply.text


async def test_a_loan_payment_after_a_home_plan_changes_that_plan(chat):
    await chat("What house can I afford on $105,000?")
    assert values(await chat("i also pay 600 a month on a car loan"))["monthly_debt_payments"] == 600
