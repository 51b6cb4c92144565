import numpy_financial as npf
import pytest
from pytest import approx

from advisor_core.errors import BadInput
from orchestrator import ledger
from orchestrator.ledger import imports
from orchestrator.ledger.categories import Category
from orchestrator.specialists.budget import SPECIALIST
from orchestrator.specialists.budget.spending import monthly_averages
from tests.support.servers import analysts  # noqa: F401

MONTHS = range(1, 7)


async def run(tool, **arguments):
    answer = await SPECIALIST.skill(tool).run(arguments)
    assert set(answer.assumptions) <= set(SPECIALIST.skill(tool).arguments.model_fields)
    return answer, {name: fact.value for name, fact in answer.facts.items()}


async def put(lines, **options):
    await imports.commit("budget", "\n".join(lines).encode(), "file.csv", imports.Options(**options))


async def checking():
    """Each month: pay of 4,000, rent of 1,500, a 12.00 fee, 500 to savings and 700 to the card."""
    lines, balance = ["Date,Account Number,Description,Amount,Balance"], 1000
    for month in MONTHS:
        for day, name, amount in [
            (1, "HARBORLINE PAYROLL ID:55501234", 4000),
            (2, "ELMCOURT RENT", -1500),
            (14, "Payment to card ending in 3391", -700),
            (20, "Online Transfer to SAV ...8806", -500),
            (28, "Monthly Maintenance Fee", -12),
        ]:
            balance += amount
            lines.append(f"2025-{month:02}-{day:02},987654321,{name},{amount},{balance}")
    await put(lines)


async def card():
    """Each month: groceries of 400, dining of 200, a gym of 30, and streaming that rises from 15.49 to 17.99 in May."""
    lines = ["Date,Description,Amount"]
    for month in MONTHS:
        for day, name, amount in [
            (3, "LARKFIELD GROCERY #212", 380 + month * 40 % 80),
            (9, "OLIVE LANTERN BISTRO", 200),
            (11, f"NETFLIX.COM 8665{month}", 15.49 if month < 5 else 17.99),
            (15, "PAYMENT - THANK YOU", -700),
            (17, f"RECURRING PAYMENT AUTHORIZED ON {month:02}/16 IRONLEAF CLUB CARD 5528", 30),
        ]:
            lines.append(f"2025-{month:02}-{day:02},{name},{amount}")
    await put([*lines, "2025-03-20,THREADBARN APPAREL,90", "2025-03-25,THREADBARN APPAREL,-30"])


STREAMING = (4 * 15.49 + 2 * 17.99) / 6
SPENDING = 1500 + 12 + 400 + 200 + 30 + STREAMING + (90 - 30) / 6


async def test_transfers_card_payments_and_refunds_are_neither_spending_nor_income():
    await checking()
    await card()
    answer, facts = await run("analyze_budget")
    assert (facts["monthly_income"], facts["monthly_spending"]) == (4000, approx(SPENDING, abs=0.01))
    assert (facts["spending_housing"], facts["spending_groceries"], facts["spending_shopping"]) == (1500, 400, 10)
    assert (facts["monthly_transfers"], facts["monthly_needs"]) == (1200, 1900)
    assert facts["savings_rate"] == approx(1 - SPENDING / 4000, abs=1e-5)
    assert answer.gaps == []
    assert await monthly_averages("USD") == approx((4000, SPENDING), abs=0.01)


async def test_payments_to_a_card_that_is_not_imported_are_a_gap():
    await checking()
    answer, facts = await run("analyze_budget")
    assert (facts["monthly_spending"], facts["unseen_card_payments"]) == (1512, 700)
    assert any("Import those cards" in gap for gap in answer.gaps)


async def test_subscriptions_price_rises_and_what_cuts_would_save():
    await checking()
    await card()
    answer, facts = await run(
        "find_savings_opportunities", discretionary_cut=0.1, subscription_cut=0.5, annual_return=0
    )
    assert (facts["subscription_count"], facts["monthly_subscriptions"]) == (2, approx(47.99))
    assert (facts["price_rise_count"], facts["yearly_price_rises"]) == (1, approx(12 * 2.5))
    assert [row[:2] for row in answer.tables[0].rows] == [
        ["Netflix", "Subscription"],
        ["Elmcourt Rent", "Bill (housing)"],
        ["Ironleaf Club Card", "Subscription"],
    ]
    saving = 12 + 0.1 * (200 + 10) + 47.99 / 2
    assert (facts["monthly_saving"], facts["future_value"]) == approx((saving, 120 * saving))


@pytest.mark.parametrize("tool", [skill.name for skill in SPECIALIST.skills])
async def test_no_account_number_or_transaction_is_in_an_answer(tool):
    await checking()
    await card()
    answer, _ = await run(tool)
    # A listing's table is the transactions, which the user asked to see.
    shown = answer.model_copy(update={"tables": []}) if tool == "list_transactions" else answer
    for number in ("987654321", "4321", "3391", "8806", "5528", "55501234", "LARKFIELD", "HARBORLINE"):
        assert number not in shown.text().upper()
    for_models = answer.model_dump_json(exclude={"tables"}).lower()
    assert not any(name in for_models for name in ("netflix", "elmcourt", "ironleaf"))


async def test_the_owners_rule_overrides_a_category():
    await checking()
    assert await ledger.set_category("elmcourt", Category.TRANSFER) == 6
    assert (await run("analyze_budget"))[1]["monthly_spending"] == 12


async def test_a_budget_from_given_figures():
    expenses = {"Rent": 1500, "food": 500, "eating out": 600, "savings": 300, "hobbies": 1400}
    answer, facts = await run("analyze_budget", monthly_income=4000, expenses=expenses, currency="eur")
    assert (facts["monthly_spending"], facts["needs_share"], facts["savings_rate"]) == (4000, 0.5, 0)
    assert (facts["cut_to_target"], answer.facts["cut_to_target"].unit) == (800, "EUR")


async def test_a_budget_with_no_income_has_no_savings_rate():
    answer, facts = await run("analyze_budget", monthly_income=0, expenses={"rent": 900})
    assert "savings_rate" not in facts
    assert "without an income" in answer.gaps[0]


async def test_other_currencies_are_converted_or_named_as_left_out(standin, analysts):  # noqa: F811
    await put(
        [
            "Date,Description,Amount,Currency",
            "2025-03-01,Rent,-100,USD",
            "2025-03-02,Rent,-100,GBP",
            "2025-03-03,Rent,-9,MNT",
        ]
    )
    answer, facts = await run("analyze_budget", currency="USD")
    assert 1.1 < facts["rate_gbp"] < 1.5
    assert facts["monthly_spending"] == approx(100 + 100 * facts["rate_gbp"], abs=0.01)
    assert any("MNT" in gap for gap in answer.gaps)


@pytest.mark.parametrize("annual_return", [0.07, 0, -0.02])
async def test_growth_agrees_with_numpy_financial(annual_return):
    arguments = {"current_savings": 10_000, "monthly_contribution": 500, "years": 20, "inflation": 0.03, "goal": 50_000}
    _, facts = await run("project_savings_growth", annual_return=annual_return, **arguments)
    rate = (1 + annual_return) ** (1 / 12) - 1
    final = float(npf.fv(rate, 240, -500, -10_000)) if rate else 130_000
    assert (facts["final_balance"], facts["real_balance"]) == approx((final, final / 1.03**20))
    assert 0 <= facts["months_to_goal"] - (float(npf.nper(rate, -500, -10_000, 50_000)) if rate else 80) < 1


async def test_a_goal_with_nothing_saved_is_planned_at_the_contribution_that_it_needs():
    _, facts = await run("project_savings_growth", goal=12_000, years=2, annual_return=0)
    assert (facts["monthly_contribution"], facts["months_to_goal"]) == (500, 24)


async def test_a_goal_that_is_met_takes_no_months_and_one_out_of_reach_has_no_date():
    assert (await run("project_savings_growth", current_savings=100, goal=100))[1]["months_to_goal"] == 0
    answer, facts = await run("project_savings_growth", current_savings=100, annual_return=0, goal=200)
    assert ("months_to_goal" in facts, answer.details["Verdict"]) == (False, "Never reached")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"current_savings": 6000, "monthly_contribution": 700}, (18_000, 12_000, 18)),
        ({"current_savings": 20_000}, (18_000, 0, 0)),
        ({"current_savings": 0, "monthly_contribution": 0, "target_months": 3}, (9000, 9000, None)),
        ({"income_stability": "variable", "dependents": 2}, (36_000, None, None)),
    ],
)
async def test_an_emergency_fund_for_3000_a_month(arguments, expected):
    _, facts = await run("calculate_emergency_fund", monthly_expenses=3000, **arguments)
    assert (facts["target_fund"], facts.get("shortfall"), facts.get("months_to_goal")) == expected


async def test_an_emergency_fund_from_imports_uses_essentials_and_the_bank_balance():
    await checking()
    await card()
    _, facts = await run("calculate_emergency_fund")
    assert (facts["monthly_expenses"], facts["current_savings"]) == (1500 + 400 + 12 + 30, 1000 + 6 * 1288)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("analyze_budget", {}, "advisor budget import"),
        ("find_savings_opportunities", {"expenses": {"rent": -5}}, "cannot be negative"),
        ("project_savings_growth", {}, "needs monthly_contribution"),
        ("project_savings_growth", {"current_savings": 1, "annual_return": 7}, "write 0.07"),
        ("calculate_emergency_fund", {}, "needs monthly_expenses"),
        ("calculate_emergency_fund", {"monthly_expenses": 0}, "monthly_expenses"),
    ],
)
async def test_impossible_or_missing_input_is_explained(tool, arguments, message):
    with pytest.raises(BadInput, match=message):
        await run(tool, **arguments)


async def test_typed_lines_for_saving_are_not_spending_and_unknown_ones_are_named():
    lines = {"401(k)": 300, "Roth IRA": 100, "car payment": 250, "car insurance": 90, "cat": 40, "other": 10}
    answer, facts = await run("analyze_budget", monthly_income=4000, expenses=lines)
    assert (facts["monthly_spending"], facts["spending_debt"], facts["spending_insurance"]) == (390, 250, 90)
    assert "No category is known for cat, so that spending counts as other." in answer.notes
