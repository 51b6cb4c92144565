import random
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from advisor_core.errors import BadInput, NoData
from orchestrator.planning.tax import accounts
from orchestrator.planning.tax.federal import ORDINARY_RATES, TaxReturn, bracket_tax, income_tax, payroll_tax
from orchestrator.planning.tax.indexing import tax_law
from orchestrator.planning.tax.law import published_years
from tests.planning.support import figures, run, says, values

STATUSES = ["single", "married_joint", "married_separate", "head_of_household"]


def households(count):
    chance = random.Random(5)

    def some(most, odds=0.5):
        return round(chance.uniform(0, most)) if chance.random() < odds else 0

    while count:
        status, scale = chance.choice(STATUSES), chance.choice([40e3, 120e3, 300e3, 900e3])
        filed = TaxReturn(
            status=status,
            wages=some(scale, 0.9),
            retirement_income=some(scale / 3, 0.2),
            interest=some(scale / 10),
            qualified_dividends=some(scale / 10),
            short_term_gains=some(scale / 5) - some(scale / 5),
            long_term_gains=some(scale * 1.5) - some(scale / 5),
            state_and_local_taxes=some(60e3, 0.3),
            mortgage_interest=some(30e3, 0.3),
            charity=some(scale / 10, 0.3),
            children=chance.choice([0, 0, 1, 3]),
            age=chance.randint(30, 80),
            spouse_age=chance.randint(30, 80) * (status == "married_joint"),
        )
        if not simplified_by_taxcalc(filed):
            count -= 1
            yield filed


def simplified_by_taxcalc(filed):
    """Where it departs from the forms. The worked examples below cover these."""
    income, itemizes = (
        filed.adjusted_gross_income,
        filed.state_and_local_taxes + filed.mortgage_interest + filed.charity,
    )
    separate = filed.status == "married_separate"
    return (itemizes and income > (250_000 if separate else 500_000)) or (separate and income > 639_000)


@pytest.mark.parametrize("year", [2025, 2026])
def test_a_thousand_returns_agree_with_taxcalc(year, monkeypatch):
    monkeypatch.setenv("NOTAXCALCJIT", "1")  # compiling takes far longer than the sums
    import taxcalc

    returns = list(households(1000))
    columns = {"e00200": "wages", "e00200p": "wages", "e01500": "retirement_income", "e01700": "retirement_income"}
    columns |= {"e00300": "interest", "e00600": "qualified_dividends", "e00650": "qualified_dividends"}
    columns |= {"p22250": "short_term_gains", "p23250": "long_term_gains", "e18400": "state_and_local_taxes"}
    columns |= {"e19200": "mortgage_interest", "e19800": "charity", "n24": "children", "nu18": "children"}
    columns |= {"age_head": "age", "age_spouse": "spouse_age"}
    data = pd.DataFrame({column: [getattr(filed, name) for filed in returns] for column, name in columns.items()})
    data["MARS"], data["RECID"] = [STATUSES.index(filed.status) + 1 for filed in returns], range(len(returns))
    data["XTOT"] = data["n24"] + 1 + (data["MARS"] == 2)
    records = taxcalc.Records(data=data, start_year=year, gfactors=None, weights=None, exact_calculations=True)
    calculator = taxcalc.Calculator(policy=taxcalc.Policy(), records=records)
    calculator.calc_all()
    law = tax_law(year).income
    ours = [income_tax(filed, law) for filed in returns]
    theirs = calculator.array("c05800") - calculator.array("c07220") + calculator.array("niit")
    wrong = [
        (filed, tax, due) for filed, tax, due in zip(returns, ours, theirs, strict=True) if abs(tax.total - due) > 0.01
    ]
    assert wrong[:3] == []
    employee = calculator.array("ptax_was") / 2 + calculator.array("ptax_amc")
    assert [payroll_tax([filed.wages], filed.status, law) for filed in returns] == approx(list(employee), abs=0.01)
    for line in ("minimum_tax", "child_credit", "investment_tax", "itemizes"):
        assert sum(bool(getattr(tax, line)) for tax in ours) > 5, line


@pytest.mark.parametrize(
    ("year", "filed", "deduction"),
    [
        (2025, TaxReturn(wages=550_000, state_and_local_taxes=60_000), 40_000 - 0.3 * 50_000),
        (2026, TaxReturn(wages=550_000, state_and_local_taxes=60_000), 40_400 - 0.3 * 45_000),
        (2025, TaxReturn("married_separate", 260_000, state_and_local_taxes=60_000), (40_000 - 0.3 * 10_000) / 2),
        (2026, TaxReturn(wages=1_000_000, mortgage_interest=37_000), 35_000),
        (2025, TaxReturn(wages=1_000_000, mortgage_interest=37_000), 37_000),
    ],
)
def test_itemized_deductions_shrink_at_high_incomes(year, filed, deduction):
    assert income_tax(filed, tax_law(year).income).deduction == approx(deduction)


def test_a_separate_return_adds_to_its_minimum_tax_income():
    # Form 6251 for 2025, line 4: add a quarter of the income above 900,350. The gains are taxed alike under both.
    tax = income_tax(TaxReturn("married_separate", 100_000, long_term_gains=850_000), tax_law(2025).income)
    regular = 5578.5 + 0.22 * (84_250 - 48_475)
    assert tax.minimum_tax == approx(0.26 * (100_000 + 0.25 * (950_000 - 900_350)) - regular)


@given(st.sampled_from(STATUSES), st.integers(0, 2 * 10**6), st.integers(0, 10**6), st.integers(1, 10**5))
def test_more_pay_never_lowers_tax_or_what_is_left(status, wages, gains, more):
    law = tax_law(2026).income
    before, after = (
        income_tax(TaxReturn(status, pay, long_term_gains=gains), law).total for pay in (wages, wages + more)
    )
    assert -1e-6 <= after - before < more


@pytest.mark.parametrize(
    ("year", "age", "limits"),
    [  # IRS Notices 2024-80 and 2025-67; Rev. Procs. 2024-25 and 2025-19
        (2025, 49, (23_500, 7_000, 4_300)),
        (2025, 55, (31_000, 8_000, 5_300)),
        (2026, 50, (32_500, 8_600, 4_400)),
        (2026, 60, (35_750, 8_600, 5_400)),
        (2026, 64, (32_500, 8_600, 5_400)),
        (2027, 49, (25_500, 7_500, 4_500)),  # Notice 2026-66 and Rev. Proc. 2026-24
        (2027, 50, (34_000, 8_600, 4_500)),
        (2027, 60, (37_250, 8_600, 5_500)),
    ],
)
async def test_account_limits_are_the_published_ones(year, age, limits):
    found = await figures("optimize_tax_strategy", annual_income=70_000, tax_year=year, age=age, hsa_coverage="self")
    assert (found["limit_401k"], found["limit_ira"], found["limit_hsa"]) == limits


@pytest.mark.parametrize(("income", "left"), [(150_000, 7000), (151_000, 6540), (164_999, 200), (165_000, 0)])
def test_the_roth_limit_phases_out_as_in_publication_590a(income, left):
    assert accounts.phased_out(7000, income, tax_law(2025).accounts.roth_phase_out["single"]) == left


async def test_a_workplace_contribution_saves_the_tax_of_the_brackets_that_it_empties():
    answer = await run("optimize_tax_strategy", annual_income=120_000, tax_year=2025, age=40)
    found = values(answer)
    assert found["federal_tax"] == approx(17_651 + 0.24 * (104_250 - 103_350))  # the 2025 rate schedule
    assert found["saving_401k"] == approx(0.24 * 900 + 0.22 * 22_600)
    assert (found["bracket_rate"], found["gains_rate"], found["add_ira"]) == (0.24, 0.15, 0)
    assert "119-21" in answer.facts["federal_tax"].source


async def test_no_income_owes_nothing_and_may_take_gains_free():
    found = await figures("optimize_tax_strategy", annual_income=0, tax_year=2026)
    assert (found["federal_tax"], found["total_tax_saving"], found["tax_free_gains"]) == (0, 0, 49_450 + 16_100)


async def test_a_high_earner_is_told_of_the_roth_limit():
    assert says(await run("optimize_tax_strategy", annual_income=300_000, tax_year=2026), "backdoor")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"tax_year": 2024}, NoData, "from 2025 on, but not for 2024"),
        ({"tax_year": 9999}, NoData, "not for 9999"),
        ({"tax_year": 2028, "contribution_401k": 30_000}, BadInput, r"estimated 2028 limit of \$26,000"),
        ({"country": "Germany"}, NoData, "Only US federal tax"),
        ({"currency": "EUR"}, NoData, "in EUR"),
        ({"contribution_401k": 30_000}, BadInput, r"limit of \$24,500"),
        ({"contribution_hsa": 100}, BadInput, "needs hsa_coverage"),
    ],
)
async def test_what_is_unknown_or_not_allowed_is_said(arguments, error, message):
    with pytest.raises(error, match=message):
        await run("optimize_tax_strategy", **{"annual_income": 90_000, "tax_year": 2026} | arguments)


@pytest.mark.parametrize(
    ("status", "printed"),
    [  # the tax at the top of each bracket, as Tables 1 to 4 of Rev. Proc. 2026-35 print it
        ("married_joint", [2560, 11_974, 37_098, 84_714, 120_698, 213_290.5]),
        ("head_of_household", [1825, 7993, 16_672, 40_480, 58_480, 197_360]),
        ("single", [1280, 5987, 18_549, 42_357, 60_349, 199_237.75]),
        ("married_separate", [1280, 5987, 18_549, 42_357, 60_349, 106_645.25]),
    ],
)
def test_the_brackets_of_2027_give_the_tax_that_the_irs_prints(status, printed):
    tops = tax_law(2027).income.bracket_tops[status]
    assert [bracket_tax(top, tops, ORDINARY_RATES) for top in tops] == approx(printed)


def test_the_minimum_tax_exemption_of_2027_runs_out_where_the_irs_says():
    law = tax_law(2027).income
    ends = [law.minimum_tax_exemption_falls_from[s] + 2 * law.minimum_tax_exemption[s] for s in STATUSES]
    assert ends == [701_950, 1_321_300, 660_650, 701_950]  # Rev. Proc. 2026-35, section 3.11


def test_a_later_year_is_indexed_by_the_statutes_steps():
    law = tax_law(2029)  # two years of 2.5% are 5.0625%
    assert law.income.bracket_tops["single"][:2] == (12_800 + 625, 52_025 + 2625)
    assert law.income.bracket_tops["married_joint"][0] == 25_600 + 1250
    assert list(law.income.standard_deduction.values()) == [17_400, 34_800, 17_400, 24_925 + 1250]
    assert list(law.income.minimum_tax_exemption.values()) == [97_700, 152_000, 76_000, 97_700]
    assert (law.income.child_credit, law.income.social_security_wage_base) == (2400, 192_300 + 32 * 300)
    assert (law.accounts.workplace, law.accounts.ira, law.accounts.hsa_self) == (26_500, 7500, 4750)
    assert law.accounts.roth_phase_out["single"] == (166_000, 181_000)
    assert law.accounts.roth_phase_out["married_separate"] == (0, 10_000)
    assert law.income.charity_without_itemizing["single"] == 1000


@pytest.mark.parametrize(
    ("year", "senior", "cap"), [(2027, 6000, 40_804), (2028, 6000, 41_212), (2029, 0, 41_624), (2030, 0, 10_000)]
)
def test_provisions_end_when_the_statute_ends_them(year, senior, cap):  # as Tax-Calculator's parameters have them
    law = tax_law(year).income
    itemizer = TaxReturn(wages=200_000, state_and_local_taxes=60_000, mortgage_interest=30_000)
    assert income_tax(itemizer, law).deduction == 30_000 + cap
    young, old = (income_tax(TaxReturn(wages=60_000, age=age), law).deduction for age in (64, 65))
    assert old - young == law.aged_deduction["single"] + senior


async def test_a_year_with_no_table_is_called_an_estimate_wherever_it_shows():
    newest = max(published_years())
    known, later = [await run("optimize_tax_strategy", annual_income=90_000, tax_year=newest + n) for n in (0, 1)]
    assert "estimate" not in known.text().lower()
    assert later.title.startswith("Estimated")
    assert says(later, "are an estimate")
    assert not any("IRS" in (fact.source or "") for fact in later.facts.values())
    assert all("An estimate" in later.facts[name].source for name in ("federal_tax", "limit_401k", "limit_roth"))


async def test_a_contribution_a_step_above_an_estimated_limit_may_be_lawful_and_is_taken():
    found = await figures("optimize_tax_strategy", annual_income=90_000, tax_year=2028, contribution_401k=26_500)
    assert (found["adjusted_gross_income"], found["add_401k"]) == (90_000 - 26_500, 0)


async def test_with_no_year_given_it_is_this_years_tax():
    answer = await run("optimize_tax_strategy", annual_income=90_000)
    assert answer.details["Tax year"] == str(date.today().year)
    assert says(answer, "are an estimate") == (date.today().year not in published_years())
