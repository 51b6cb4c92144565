import math
from datetime import date

import numpy_financial as npf
import pytest
from pytest import approx

from advisor_core.errors import BadInput
from tests.planning.support import figures, run, says, values

SAVER = {"current_age": 35, "current_savings": 50_000, "monthly_contribution": 800, "annual_spending": 60_000}
QUICK = {"paths": 1000}
FLAT = {"expected_return": 0, "inflation": 0}


def monthly(yearly):
    return (1 + yearly) ** (1 / 12) - 1


async def test_retirement_savings_and_need_agree_with_numpy_financial():
    rates = {"expected_return": 0.07, "inflation": 0.03, "contribution_growth": 0, "tax_rate": 0.2}
    found = await figures("plan_retirement", **SAVER, **QUICK, **rates)
    projected = npf.fv(monthly(0.07), 360, -800, -50_000)
    assert found["projected_savings"] == approx(projected)
    assert found["projected_savings_real"] == approx(projected / 1.03**30)
    assert found["savings_needed"] == approx(npf.pv(1.07 / 1.03 - 1, 30, -75_000, when="begin"))


async def test_retirement_at_no_return_is_plain_addition():
    found = await figures("plan_retirement", **SAVER, **QUICK, **FLAT, tax_rate=0, annual_social_security=20_000)
    assert found["projected_savings"] == approx(50_000 + 360 * 800)
    assert found["savings_needed"] == approx(2 * 60_000 + 28 * 40_000)


@pytest.mark.parametrize(
    ("lever", "argument", "worse"),
    [
        ("required_monthly_contribution", "monthly_contribution", -1),
        ("sustainable_spending", "annual_spending", 1),
        ("earliest_retirement_age", "retirement_age", -1),
    ],
)
async def test_each_way_to_raise_the_odds_just_reaches_the_target(lever, argument, worse):
    plan = SAVER | QUICK | {"annual_spending": 45_000}
    first = await figures("plan_retirement", **plan)
    enough = await figures("plan_retirement", **plan | {argument: first[lever]})
    short = await figures("plan_retirement", **plan | {argument: first[lever] + worse})
    assert first["success_rate"] <= short["success_rate"] < 0.85 <= enough["success_rate"]


async def test_bands_run_from_today_to_the_end_and_repeat():
    answer = await run("plan_retirement", **SAVER, **QUICK)
    assert [band.age for band in answer.bands] == list(range(35, 96))
    assert answer.bands[0].p10 == answer.bands[0].p90 == 50_000
    assert answer == await run("plan_retirement", **SAVER, **QUICK)
    assert values(answer)["historical_sequences"] == 152 - 60 + 1


@pytest.mark.parametrize(("pension", "odds"), [(0, 0), (30_000, 1)])
async def test_a_retiree_with_no_savings_lives_on_the_pension_or_not_at_all(pension, odds):
    found = await figures("plan_retirement", current_age=70, annual_spending=30_000, annual_pension=pension, **QUICK)
    assert (found["years_to_retirement"], found["success_rate"], found["historical_success_rate"]) == (0, odds, odds)
    assert found["sustainable_spending"] == pension
    assert "required_monthly_contribution" not in found


async def test_independence_comes_when_numpy_financial_says():
    plan = {"annual_expenses": 40_000, "current_savings": 100_000, "monthly_contribution": 2500, "current_age": 30}
    found = await figures("calculate_financial_independence", **plan, **QUICK, expected_return=0.05, inflation=0)
    assert found["fi_number"] == approx(1_000_000)
    assert found["months_to_independence"] == math.ceil(npf.nper(monthly(0.05), -2500, -100_000, 1_000_000))
    assert found["coast_number"] == approx(npf.pv(0.05, 35, 0, -1_000_000))
    assert found["simulated_years_fast"] < found["years_to_independence"] < found["simulated_years_slow"]


@pytest.mark.parametrize(("savings", "saving", "months"), [(10**6, 0, 0), (400_000, 5000, 120), (1000, 0, None)])
async def test_independence_already_met_at_no_return_and_never(savings, saving, months):
    plan = {"annual_expenses": 40_000, "current_savings": savings, "monthly_contribution": saving}
    answer = await run("calculate_financial_independence", **plan, **FLAT, **QUICK)
    assert values(answer).get("months_to_independence") == months
    assert says(answer, "never reached") == (months is None)


async def test_a_mortgage_matches_the_published_table():
    found = await figures("plan_home_purchase", home_price=250_000, mortgage_rate=0.06, annual_income=90_000)
    assert found["mortgage_payment"] == approx(1199.10, abs=0.005)  # 200,000 at 6% for 30 years
    assert found["total_interest"] == approx(231_676, abs=1)
    assert (found["mortgage_insurance"], found["cash_needed"]) == (0, 57_500)


async def test_the_affordable_price_uses_up_the_debt_limit():
    buyer = {"annual_income": 100_000, "monthly_debt_payments": 900, "monthly_hoa": 200, "down_payment_rate": 0.1}
    dear = await run("plan_home_purchase", home_price=900_000, **buyer)
    found = await figures("plan_home_purchase", home_price=values(dear)["affordable_price"], **buyer)
    assert dear.details["Verdict"] == "Beyond the usual limits"
    assert found["debt_to_income"] == approx(0.36)
    assert found["mortgage_insurance"] == approx(found["loan_amount"] * 0.007 / 12)


@pytest.mark.parametrize(
    ("arguments", "months"),
    [
        ({"current_savings": 69_000}, 0),
        ({"monthly_contribution": 1000}, 69),
        ({"monthly_contribution": 1000, "savings_return": 0.04}, math.ceil(npf.nper(monthly(0.04), -1000, 0, 69_000))),
        ({}, None),
        ({"monthly_contribution": 200, "home_price_growth": 0.05}, None),
    ],
)
async def test_months_to_a_down_payment(arguments, months):
    found = await figures("plan_home_purchase", home_price=300_000, mortgage_rate=0, **arguments)
    assert found.get("months_to_save") == months
    assert found["mortgage_payment"] == approx(240_000 / 360)


async def test_a_home_bought_for_cash_has_no_loan():
    found = await figures("plan_home_purchase", home_price=300_000, down_payment=300_000)
    assert found["mortgage_payment"] == found["total_interest"] == 0


async def test_the_default_cost_of_college_keeps_up_with_the_years():
    years = (date.today() - date(2025, 11, 6)).days // 365
    assert (await figures("plan_education_fund", child_age=8))["annual_cost"] == approx(25_850 * 1.04**years, abs=1)


async def test_college_saving_agrees_with_numpy_financial():
    plan = {"child_age": 8, "annual_cost": 30_000, "current_savings": 10_000, "education_inflation": 0.05}
    found = await figures("plan_education_fund", **plan, expected_return=0.06)
    needed = npf.npv(0.06, [30_000 * 1.05**year for year in range(10, 14)])
    assert found["savings_needed"] == approx(needed)
    assert found["required_monthly_contribution"] == approx(-npf.pmt(monthly(0.06), 120, -10_000, needed))


@pytest.mark.parametrize(("age", "savings", "saving"), [(8, 0, 1000), (8, 200_000, 0), (18, 0, None), (18, 120_000, 0)])
async def test_college_at_no_return_already_funded_and_starting_now(age, savings, saving):
    flat = {"annual_cost": 30_000, "expected_return": 0, "education_inflation": 0}
    found = await figures("plan_education_fund", child_age=age, current_savings=savings, **flat)
    assert found.get("required_monthly_contribution") == saving
    assert found["shortfall"] == max(120_000 - savings, 0)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("plan_retirement", SAVER | {"expected_return": 7}, "write 0.07 for 7%"),
        ("plan_retirement", SAVER | {"retirement_age": 30}, "before current_age"),
        ("plan_retirement", SAVER | {"life_expectancy": 60}, "must be above"),
        ("plan_retirement", SAVER | {"current_savings": -1}, "cannot be negative"),
        ("plan_retirement", SAVER | {"current_savings": True}, "give a number"),
        ("plan_retirement", SAVER | {"current_savings": math.nan}, "current_savings"),
        ("plan_retirement", SAVER | {"currency": "dollars"}, "not a currency code"),
        ("plan_retirement", {}, "needs current_age.*build_financial_profile"),
        ("calculate_financial_independence", {"annual_expenses": 1, "withdrawal_rate": 0}, "withdrawal_rate: must"),
        ("plan_home_purchase", {"home_price": 10, "down_payment": 11}, "more than home_price"),
        ("plan_home_purchase", {"home_price": 0}, "home_price: must be at least 1"),
        ("plan_education_fund", {"child_age": 20}, "past college_start_age"),
        ("plan_education_fund", {"child_age": 2, "currency": "EUR"}, "needs annual_cost"),
    ],
)
async def test_impossible_input_is_named(tool, arguments, message):
    with pytest.raises(BadInput, match=message):
        await run(tool, **arguments)
