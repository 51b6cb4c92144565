"""Real companies' filings, beside Yahoo's recorded statements."""

from datetime import date

import pytest

from financial_analyst.skills import analyze, get_balance_sheet, get_cash_flow, get_income_statement
from tests.financial_analyst.constructed import assert_recomputes, company_facts, filed, values
from tests.support.recordings import recording

pytestmark = pytest.mark.usefixtures("replay")


@pytest.fixture
def _contact(monkeypatch):
    """A company that Yahoo lacks is found in the SEC's list, which needs one."""
    monkeypatch.setenv("ADVISOR_SEC_CONTACT", "research@example.com")


async def test_a_year_filed_before_yahoo_has_it_is_the_latest():
    answer = await analyze("NVDA")
    revenue = answer.facts["revenue"]
    assert (revenue.value, revenue.as_of) == (215_938e6, date(2026, 1, 25))
    assert revenue.url == (
        "https://www.sec.gov/Archives/edgar/data/1045810/000104581026000021/0001045810-26-000021-index.htm"
    )
    assert answer.latest_filing.model_dump() == {"form": "10-K", "date": date(2026, 2, 25), "link": revenue.url}
    assert answer.facts["revenue_ttm"].value == revenue.value
    assert answer.facts["total_debt"].value == (8_468 + 2_944) * 1e6  # with leases, as Yahoo counts it for NVDA


async def test_a_52_week_year_is_the_same_year_as_yahoos():
    facts = (await analyze("AAPL")).facts
    ends = [facts[fact_id].as_of.isoformat() for fact_id in ("revenue", "normalized_income", "revenue_prev1")]
    assert ends == ["2025-09-27", "2025-09-27", "2024-09-28"]
    assert facts["normalized_income"].source == "Yahoo Finance"


async def test_ten_years_are_read_across_changed_tags():
    facts, sec = values(await analyze("AAPL")), company_facts("AAPL")
    assert facts["revenue_prev9"] == filed(sec, "SalesRevenueNet", "2016-09-24", 364)
    assert facts["revenue_prev5"] == filed(
        sec, "RevenueFromContractWithCustomerExcludingAssessedTax", "2020-09-26", 364
    )


async def test_the_fourth_quarter_is_the_year_less_nine_months():
    answer = await get_income_statement("NVDA", "quarterly")
    revenue = answer.facts["revenue_mrq"]
    assert revenue.value == 215_938e6 - filed(company_facts("NVDA"), "Revenues", "2025-10-26", 272)
    assert revenue.formula == "revenue_12m_20260125 - revenue_9m_20251026"
    last_years = recording("NVDA")["statements"]["quarterlyTotalRevenue"]["2025-01-31"]
    assert answer.facts["revenue_mrq_prev4"].value == last_years
    assert "diluted_shares_mrq" not in answer.facts
    assert_recomputes(answer)


async def test_quarterly_cash_flows_add_up_to_the_year():
    answer = await get_cash_flow("AAPL", "quarterly")
    assert sum(answer.facts[f"operating_cash_flow_mrq_prev{back}"].value for back in range(1, 5)) == 111_482e6
    assert_recomputes(answer)


async def test_trailing_figures_from_filings_equal_yahoos_four_quarters():
    for symbol in ("AAPL", "WMT"):  # Walmart's year is Yahoo's, and its year to date the SEC's
        quarters = sorted(recording(symbol)["statements"]["quarterlyTotalRevenue"].items())[-4:]
        assert (await analyze(symbol)).facts["revenue_ttm"].value == sum(value for _, value in quarters)


async def test_a_balance_sheet_newer_than_the_year_is_the_latest_quarters():
    cash = filed(company_facts("AAPL"), "CashAndCashEquivalentsAtCarryingValue", "2025-12-27")
    securities = filed(company_facts("AAPL"), "MarketableSecuritiesCurrent", "2025-12-27")
    assert (await analyze("AAPL")).facts["cash_mrq"].value == cash + securities
    assert (await get_balance_sheet("AAPL", "quarterly")).facts["cash_mrq"].value == cash + securities


async def test_leases_are_given_only_where_debt_holds_them():
    facts = values(await get_balance_sheet("AAPL"))  # Yahoo counted Apple's leases as debt until 2022
    assert (facts["total_debt_prev2"], facts.get("lease_liabilities_prev2")) == (111_088e6, None)
    assert facts["total_debt_prev3"] - facts["lease_liabilities_prev3"] == facts["total_debt_prev3_filed"]


async def test_cash_that_lost_a_part_to_a_custom_tag_is_a_gap():
    facts = (await analyze("NVDA")).facts  # the tags give 10.6 billion, without some 50 billion of securities
    assert "cash" not in facts
    assert (facts["cash_mrq"].value, facts["cash_mrq"].as_of) == (pytest.approx(60_608e6), date(2025, 10, 26))


@pytest.mark.usefixtures("_contact")
async def test_an_ifrs_filer_is_read():
    answer, sec = await analyze("LPA"), company_facts("LPA")  # Yahoo's recordings lack it
    facts = values(answer)
    assert facts["revenue"] == filed(sec, "Revenue", "2024-12-31", 365)
    assert facts["net_income"] == filed(sec, "ProfitLossAttributableToOwnersOfParent", "2024-12-31", 365)
    assert facts["equity"] == filed(sec, "EquityAttributableToOwnersOfParent", "2024-12-31")
    assert (answer.currency, answer.latest_filing.form[:4]) == ("USD", "20-F")


@pytest.mark.parametrize(("symbol", "revenue", "debt"), [("SNOW", 3_626, 2_272 + 414), ("MRVL", 5_767, 4_064 + 279)])
@pytest.mark.usefixtures("_contact")
async def test_filings_alone_give_a_whole_brief(symbol, revenue, debt):
    answer = await analyze(symbol)
    assert (answer.facts["revenue"].value, answer.facts["total_debt"].value) == pytest.approx(
        (revenue * 1e6, debt * 1e6), rel=0.001
    )
    assert {"free_cash_flow_ttm", "piotroski_f", "altman_z", "beneish_m"} <= answer.facts.keys()
    assert_recomputes(answer)
