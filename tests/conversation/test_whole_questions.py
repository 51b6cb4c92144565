"""With no model: each name, word and number of a question has its place in the answer, or the user is told."""

from datetime import date

import pytest
from pytest import approx

from orchestrator.dialogue.accounting import left_out
from orchestrator.dialogue.calls import worded
from orchestrator.dialogue.intents import intents
from orchestrator.dialogue.reading import Reading, companies
from orchestrator.language.phrases import patterns
from orchestrator.tools.arguments import read_arguments
from orchestrator.tools.price_history import _lacks_dividends
from tests.budget.test_tools import put

NIMBUS, HARBOR, FUND = "NIMB.DEMO", "HARB.DEMO", "ATLS.DEMO"


def values(reply):
    return {name: fact.value for name, fact in reply.answer.facts.items()}


@pytest.mark.parametrize(("chance", "expected"), [(0.7, ["halal"]), (0.99, [])])
def test_a_word_that_a_tool_never_heard_of_stops_it_unless_it_is_nearly_certain(chance, expected):
    assert left_out(intents()["get_investment_advice"], Reading.of("Is KO a halal buy?"), chance) == expected


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("screen_investments", "show me shipping stocks", ["shipping"]),
        ("screen_investments", "show me energy stocks", []),
        ("screen_investments", "stocks with a high beta", ["beta"]),
        ("list_transactions", "what did I spend in the last 4 months", ["4 months"]),
        ("list_transactions", "list my transactions over 1000", ["1000"]),
        ("list_transactions", "show my last 10 transactions in March 2025", []),
        ("stress_test_portfolio", "what if tech falls 35%", ["tech"]),
        ("analyze_portfolio_performance", "has my KO beaten the market", ["KO"]),
    ],
)
def test_what_no_argument_can_hold_is_named(tool, text, expected):
    assert left_out(intents()[tool], Reading.of(text)) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("What's Zorblat-Cola's P/E ratio?", "Zorblat-Cola"),
        ("Bank of Ruritania dividend yield", "Bank of Ruritania"),
        ("What is the market cap of Quillon Marsh?", "Quillon Marsh"),
    ],
)
async def test_a_company_that_is_not_found_is_reported_by_name(chat, text, name):
    await chat(f"price of {NIMBUS}")
    reply = await chat(text)
    assert (reply.text.startswith(f"I found no company or fund named {name}."), reply.of("answered")) == (True, [])


async def test_a_change_reaches_a_plan_that_still_waits_for_an_answer(chat):
    await chat("I'm 38 with 70k saved and put away 900 a month. Can I retire at 63?")
    await chat("what if I save 1400?")
    found = values(await chat("48,000"))
    assert (found["monthly_contribution"], found["annual_spending"], found["retirement_age"]) == (1400, 48_000, 63)


async def test_a_follow_up_still_leads_with_what_was_first_asked(chat):
    await chat("How much do I need to save each month to have 24k in 4 years?")
    assert (await chat("and in 2 years?")).text.startswith("Monthly contribution to reach the goal")


async def test_net_worth_adds_up_what_is_given_in_parts(chat):
    reply = await chat("Our house is worth 520k, with a 310k mortgage, a 9k car loan and 44k in savings. Net worth?")
    assert values(reply)["net_worth"] == 520_000 + 44_000 - 310_000 - 9_000


async def test_a_card_with_no_rate_gets_a_usual_one_that_is_not_called_the_users(chat):
    reply = await chat("I have 8k savings and 3k card debt, what should I do")
    facts = reply.answer.facts
    assert (facts["to_debt"].value, facts["to_invest"].value) == (3000, 5000)
    assert (facts["debt_rate"].source, facts["debt_1_rate"].source) == ("Default", "Default")


@pytest.mark.parametrize(("total", "value"), [("", 10_000), ("I have $40,000: ", 40_000)])
async def test_holdings_can_be_given_as_weights(chat, total, value):
    reply = await chat(f"{total}65% in {FUND} and 35% in {NIMBUS}. Is that diversified?")
    assert [each.value for each in reply.answer.holdings] == approx([0.65 * value, 0.35 * value])
    assert ("You gave no total" in reply.text) == (not total)


async def test_two_terms_of_a_loan_are_each_worked_out(chat):
    reply = await chat("What is the payment on a 240k loan at 6% over 15 or 30 years?")
    payments = sorted(each.answer.facts["monthly_payment"].value for each in reply.of("answered"))
    assert payments == approx([240_000 * 0.005 / (1 - 1.005**-months) for months in (360, 180)])


async def test_two_down_payments_are_not_taken_for_a_rate_and_a_down_payment(chat):
    [question] = (await chat("Should I put 5% or 15% down on a 300k house?")).of("question")
    assert [each.label for each in question.choices] == ["5%", "15%"]
    assert values(await chat("15%"))["down_payment"] == approx(45_000)


async def test_a_stress_test_leads_with_the_crash_that_was_named(chat):
    reply = await chat(f"How would 10 {NIMBUS} and 20 {FUND} have done in a crash like 2022?")
    assert reply.text.startswith("Rate shock (2022)")


async def test_a_follow_up_changes_the_month_or_the_category(chat):
    year = date.today().year - 1
    rows = [f"{year}-03-04,KROGER,-80", f"{year}-03-09,CHIPOTLE,-15", f"{year}-04-09,CHIPOTLE,-27"]
    await put(["Date,Description,Amount", f"{year}-03-01,ACME PAYROLL,900", *rows])
    turns = ("How much did I spend on groceries in March?", "and restaurants?", "and April?")
    assert [values(await chat(each))["money_out"] for each in turns] == [80, 15, 27]


async def test_a_figure_per_share_is_the_figure_over_the_shares(chat):
    found = values(await chat(f"What is {HARBOR}'s free cash flow per share?"))
    assert found["fcf_per_share"] == approx(found["free_cash_flow"] / found["diluted_shares"])


def test_an_index_is_not_said_to_pay_dividends():
    assert [_lacks_dividends(each) for each in ("^GSPC", "^SP500TR", "SPY")] == [True, False, False]


async def test_a_large_sum_beside_a_yearly_one_is_not_a_months(chat):
    reply = await chat("I have 100k invested, spend 42k a year and save 24k. When can I be financially independent?")
    assert values(reply)["monthly_contribution"] == 2000


def test_no_arguments_idiom_hides_a_company():
    names = [*companies(), "visa", "mastercard", "amex"]
    assert [name for name in names for each in patterns("options").values() if each.search(name)] == []


async def test_which_is_best_puts_them_in_order_as_they_are_now(known):
    await known(f"Compare {NIMBUS} and {HARBOR}")
    assert (await known("which has the best margins?")).text.startswith("Operating margin, highest first")


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("analyze_budget", "my biggest expenses last month", {"history_months": 1}),
        (
            "analyze_portfolio_performance",
            "my return last year",
            {"start_date": f"{date.today().year - 1}-01-01", "end_date": f"{date.today().year - 1}-12-31"},
        ),
    ],
)
def test_a_time_that_is_named_reaches_the_tool(tool, text, expected):
    assert worded(intents()[tool], Reading.of(text), text) == expected


def test_a_sum_that_corrects_a_monthly_one_is_a_months_too():
    text = "We once thought $4,000 a month would do in retirement; it now looks like $6,000. Are we still all right?"
    read = read_arguments(text, intents()["plan_retirement"].schema, "en", tool="plan_retirement")
    assert read.arguments == {"annual_spending": 72_000}
