"""What chat saves of a household, with no model, and what it must leave alone."""

import pytest

from orchestrator.storage import profiles

COUPLE = {
    "you": {"age": 45, "annual_income": 120_000},
    "partner": {"age": 43, "annual_income": 70_000},
    "monthly_expenses": 8000,
    "monthly_savings": 2500,
    "cash_savings": 40_000,
    "accounts": [
        {"name": "401k", "kind": "traditional", "balance": 300_000},
        {"name": "Work 401k", "kind": "traditional", "balance": 120_000, "owner": "partner"},
    ],
    "debts": [
        {"name": "Mortgage", "balance": 280_000, "rate": 0.04, "minimum_payment": 1900},
        {"name": "Visa", "balance": 8000, "rate": 0.23, "minimum_payment": 250},
    ],
}


async def saved():
    """Each value by its path, such as `debts.Visa.rate`."""
    flat = {}
    for name, value in (await profiles.load()).finances.model_dump(exclude_computed_fields=True).items():
        if isinstance(value, list):
            flat |= {f"{name}.{entry['name']}.{key}": each for entry in value for key, each in entry.items()}
        else:
            flat |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
    return {path: value for path, value in flat.items() if value not in (None, False) and not path.endswith(".name")}


@pytest.fixture
async def changes(chat):
    """What some messages change of the couple."""
    await chat.runtime.tool("build_financial_profile", COUPLE)
    before = await saved()

    async def after(*messages):
        for message in messages:
            await chat(message)
        now = await saved()
        changed = {path: now.get(path) for path in before | now if before.get(path) != now.get(path)}
        if any(path.startswith("debts.") for path in changed):  # a payment moves from saving to spending
            assert changed.pop("monthly_expenses", 8000) + changed.pop("monthly_savings", 2500) == 10_500
        return changed

    return after


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I earn 130k", {"you.annual_income": 130_000}),
        ("my salary went from 120k to 135k", {"you.annual_income": 135_000}),
        ("We earn 200k combined", {"you.annual_income": 130_000}),
        (
            "I make 125k and my wife makes 6,000 a month",
            {"you.annual_income": 125_000, "partner.annual_income": 72_000},
        ),
        ("my wife is 44", {"partner.age": 44}),
        ("my wife is 44 and earns 75k", {"partner.age": 44, "partner.annual_income": 75_000}),
        ("my wife is 44 and I earn 125k", {"partner.age": 44, "you.annual_income": 125_000}),
        ("actually I'm 46", {"you.age": 46}),
        ("I'm 46, not 45", {"you.age": 46}),
        ("our house is worth 450k", {"other_assets.Home.value": 450_000}),
        (
            "I'll get a pension of 2,000 a month",
            {"incomes.Pension.annual_amount": 24_000, "incomes.Pension.owner": "you"},
        ),
        ("my 401k is 320k", {"accounts.401k.balance": 320_000}),
        ("My wife's 401(k) has $125,000", {"accounts.Work 401k.balance": 125_000}),
        ("I put 1,000 a month into my 401k", {"you.workplace_contribution": 12_000}),
        (
            "I have 50k in my Roth IRA",
            {"accounts.Roth IRA.balance": 50_000, "accounts.Roth IRA.kind": "roth", "accounts.Roth IRA.owner": "you"},
        ),
        ("I owe 6,500 on my credit card", {"debts.Visa.balance": 6500}),
        ("our mortgage payment is 2,000", {"debts.Mortgage.minimum_payment": 2000}),
        (
            "I have a car loan of 12k at 6%, and pay 300 a month",
            {"debts.Car loan.balance": 12_000, "debts.Car loan.rate": 0.06, "debts.Car loan.minimum_payment": 300},
        ),
        (
            "I also have a credit card with 7,000 at 19%",
            {"debts.Credit card.balance": 7000, "debts.Credit card.rate": 0.19},
        ),
        ("My wife has a card with 7,000 at 19%", {"debts.Credit card.balance": 7000, "debts.Credit card.rate": 0.19}),
        ("The Visa balance is down to 6,200", {"debts.Visa.balance": 6200}),
        (
            "I have a car loan of 18,000 at 6.9%, 420 a month",
            {"debts.Car loan.balance": 18_000, "debts.Car loan.rate": 0.069, "debts.Car loan.minimum_payment": 420},
        ),
        ("My wife puts 9,000 a year into her Work 401k", {"partner.workplace_contribution": 9000}),
        ("I have another card with 900 at 19%", {"debts.Credit card.balance": 900, "debts.Credit card.rate": 0.19}),
        *(
            (text, {})
            for text in (
                "my wife has 10k in savings",
                "my wife spends 300 a month",
                "my wife earns 5k more",
                "my wife is 43 and has 10k in savings",
                "my wife is 43 and she saves 300 a month",
                "I spend 600 a month on groceries",
                "I want to save 4000 a month",
                "I will earn 150k next year",
                "my brother earns 80k",
                "I have a 401k with 30,000",
                "Our mortgage is 2,300",
                "I earn 112",
                "We paid off the Visa",
                "My wife wants to retire at 55",
                "suppose I save 4000 a month",
                "imagine my wife earns 90k",
                "I paid 500 on my Visa",
                "I put 5,000 in my 401k",
                "should I owe 6,500 on my credit card?",
            )
        ),
    ],
)
async def test_a_statement_changes_what_it_names_and_nothing_else(changes, text, expected):
    assert await changes(text) == expected


async def test_a_change_is_said_with_what_it_replaces(chat, changes):
    assert (await chat("I earn 130k")).text.startswith(
        "Noted (You: Yearly pay before tax: 130,000 in place of 120,000)"
    )


async def test_words_that_are_not_understood_need_a_yes(chat, changes):
    [question] = (await chat("I spend 9,000 a month including daycare")).of("question")
    assert "9,000 in place of 8,000" in question.text
    assert await changes("no") == {}
    assert await changes("I spend 9,000 a month including daycare", "yes") == {"monthly_expenses": 9000}


async def test_a_name_that_fits_two_debts_is_asked_about(chat, changes):
    await chat("I owe 900 on my Amex at 19%")
    assert "Visa, Amex" in (await chat("I owe 100 on my credit card")).text
    assert await changes() == {"debts.Amex.balance": 900, "debts.Amex.rate": 0.19}


async def test_what_is_supposed_moves_the_plan_and_is_not_saved(chat, changes):
    tried = await chat.runtime.tool("plan_retirement", {"changes": {"you": {"annual_income": 150_000}}})
    usual = (await chat("Can we retire?")).answer
    assert (await chat("what if I earn 150k?")).answer.facts == tried.facts != usual.facts
    assert await changes() == {}


async def test_a_partners_pay_is_no_answer_to_a_question_about_spending(chat):
    await chat.runtime.tool("build_financial_profile", {"age": 45})
    [question] = (await chat("How big should my emergency fund be?")).of("question")
    assert question.field == "monthly_expenses"
    await chat("my wife earns 70k")
    assert ((await saved()).get("monthly_expenses"), (await saved())["partner.annual_income"]) == (None, 70_000)


async def test_own_pay_given_for_a_complete_plan_leaves_the_partners(changes):
    assert await changes("Make me a complete financial plan. I earn 130k") == {"you.annual_income": 130_000}


@pytest.mark.parametrize(
    ("text", "partner"),
    [
        ("If my wife stops working, are we still on track?", {"annual_income": 0}),
        ("My wife wants to retire at 55", {"retirement_age": 55}),
    ],
)
async def test_a_condition_about_the_partner_is_tried_on_the_partner(chat, changes, text, partner):
    tried = await chat.runtime.tool("plan_retirement", {"changes": {"partner": partner}})
    reply = await chat(text)
    assert (reply.text.startswith("Tried, and not saved: Your partner"), reply.answer.facts) == (True, tried.facts)


async def test_a_debt_that_is_paid_off_goes_to_nothing_on_a_yes(changes):
    assert await changes("We paid off the Visa", "yes") == {"debts.Visa.balance": None}


async def test_a_childs_name_is_not_taken_for_a_company(chat, changes):
    [question] = (await chat("How much should I save for Theo's college?")).of("question")
    assert question.field == "child_age"


async def test_a_partners_figures_are_never_taken_for_the_users(chat, changes):
    usual = (await chat("Can we retire?")).answer.facts["retirement_age"]
    assert await changes("My wife will get a pension of 18,000 a year from 60") == {
        "incomes.Pension.annual_amount": 18_000,
        "incomes.Pension.owner": "partner",
        "incomes.Pension.start_age": 60,
    }
    assert (await chat("Can we retire?")).answer.facts["retirement_age"] == usual
