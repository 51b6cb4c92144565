"""Reading the SEC's filings, and reconciling them with Yahoo's statements."""

from datetime import date

import pytest

from financial_analyst.skills import analyze, get_income_statement
from tests.financial_analyst.constructed import values
from tests.support.standin.sec import document

Y2022, Y2023, Y2024 = (f"{year}-01-01 {year}-12-31" for year in (2022, 2023, 2024))


def yahoo_year(day="2024-12-31", **lines):
    return {f"annual{key}": {day: value} for key, value in lines.items()}


async def test_twelve_week_quarters_are_the_same_quarters_as_yahoos(serve):
    sec = document(("10-Q", "2025-06-05", {"2025-02-17 2025-05-11": {"Revenues": 63_205}}))
    ticker = serve({"quarterlyTotalRevenue": {"2025-05-31": 63_205, "2025-02-28": 63_723}}, sec)
    facts = (await get_income_statement(ticker, "quarterly")).facts
    assert [(fact.value, str(fact.as_of)) for fact in facts.values()] == [
        (63_205, "2025-05-11"),
        (63_723, "2025-02-28"),
    ]


async def test_a_restatement_wins_and_a_repeat_does_not(serve):
    new_tag = "RevenueFromContractWithCustomerExcludingAssessedTax"
    sec = document(
        ("10-K", "2023-02-01", {Y2022: {"Revenues": 100, "NetIncomeLoss": 10}}),
        ("10-K", "2024-02-01", {Y2022: {new_tag: 90, "NetIncomeLoss": 10}, Y2023: {new_tag: 110}}),
        ("DEF 14A", "2024-04-01", {Y2022: {"NetIncomeLoss": 0.01}}),
    )
    ticker = serve({}, sec)
    facts = (await analyze(ticker)).facts
    assert (facts["revenue_prev1"].value, facts["revenue_prev1"].source) == (90, "SEC 10-K filed 2024-02-01")
    assert (facts["net_income_prev1"].value, facts["net_income_prev1"].source) == (10, "SEC 10-K filed 2023-02-01")
    assert (await analyze(ticker, date(2024, 1, 31))).facts["revenue"].value == 100


async def test_twelve_months_in_a_quarterly_report_are_no_fiscal_year(serve):
    sec = document(
        ("10-K", "2025-02-01", {Y2024: {"Revenues": 100}}),
        ("10-Q", "2025-05-01", {"2024-04-01 2025-03-31": {"Revenues": 120}}),
    )
    assert (await analyze(serve({}, sec))).facts["revenue"].value == 100


async def test_a_banks_revenue_is_not_just_its_fees(serve):
    fees = {"RevenueFromContractWithCustomerExcludingAssessedTax": 20}
    sec = document(("10-K", "2025-02-01", {Y2024: fees | {"InterestIncomeExpenseNet": 70, "NoninterestIncome": 30}}))
    assert (await analyze(serve({}, sec))).facts["revenue"].value == 100


@pytest.mark.parametrize(("yahoos", "shown"), [(339_247, True), (345_000, False)])
async def test_where_yahoo_differs_by_over_two_percent_both_are_shown(serve, yahoos, shown):
    sec = document(("10-K", "2025-02-19", {Y2024: {"Revenues": 349_585}}))  # Exxon's total includes other income
    answer = await analyze(serve(yahoo_year(TotalRevenue=yahoos), sec))
    assert answer.facts["revenue"].value == 349_585
    assert values(answer).get("revenue_yahoo") == (yahoos if shown else None)
    assert any("The filed figure is used" in note for note in answer.notes) == shown
    assert ("339,247 USD" in answer.text()) == shown


async def test_yahoos_own_trailing_sums_fill_in_for_missing_quarters(serve):
    trailing = {"trailingTotalRevenue": {"2025-06-30": 110}, "trailingOperatingCashFlow": {"2025-06-30": 30}}
    facts = values(await analyze(serve(yahoo_year(TotalRevenue=100) | trailing)))
    assert (facts["revenue"], facts["revenue_ttm"], facts["operating_cash_flow_ttm"]) == (100, 110, 30)


async def test_debt_summed_from_too_few_tags_yields_to_yahoos(serve):
    def year(period, debt):
        return {period: {"Revenues": 100}, period[-10:]: {"Assets": 900, "LongTermDebtNoncurrent": debt}}

    sec = document(("10-K", "2024-02-01", year(Y2023, 50)), ("10-K", "2025-02-01", year(Y2024, 60)))
    answer = await analyze(serve(yahoo_year("2023-12-31", TotalRevenue=100, TotalDebt=400), sec))
    assert (answer.facts["total_debt_prev1"].value, answer.facts["total_debt_prev1_filed"].value) == (400, 50)
    assert "total_debt" not in answer.facts
    assert "Total debt could not be read for the latest fiscal year." in answer.gaps


@pytest.mark.parametrize(
    ("yahoos", "expected"), [({"DilutedEPS": 10.0}, 10.0), ({"DilutedEPS": 2.01}, 2.0), ({}, None)]
)
async def test_earnings_per_ordinary_share_are_not_given_for_an_adr(serve, yahoos, expected):
    sec = document(("20-F", "2025-04-01", {Y2024: {"Revenues": 100, "EarningsPerShareDiluted": 2.0}}))
    answer = await analyze(serve(yahoo_year(TotalRevenue=100, **yahoos), sec))
    assert values(answer).get("eps_diluted") == expected


async def test_filings_in_another_currency_are_not_mixed_with_yahoos(serve):
    sec = document(("20-F", "2025-04-01", {Y2024: {"Revenues": 3_000}}), currency="TWD")
    answer = await analyze(serve(yahoo_year(TotalRevenue=100), sec))
    assert (answer.facts["revenue"].value, answer.currency) == (100, "USD")
    assert any("another currency" in gap for gap in answer.gaps)
