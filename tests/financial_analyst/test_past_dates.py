"""A past date sees only what was public by then, on today's share basis."""

from copy import deepcopy
from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from financial_analyst.sec.filings import PerShare, all_splits, find_splits, growth_since
from financial_analyst.skills import analyze, get_income_statement
from tests.financial_analyst.constructed import assert_recomputes, company_facts
from tests.support.recordings import recording


async def test_nvidias_pe_is_on_one_share_basis(replay):
    close = next(bar[4] for bar in recording("NVDA")["bars"] if bar[0] == "2024-03-01")
    answer = await analyze("NVDA", date(2024, 3, 1))
    assert close / answer.facts["eps_diluted_ttm"].value == pytest.approx(69, abs=0.5)
    assert answer.facts["diluted_shares"].value == pytest.approx(24.94e9)
    assert answer.facts["eps_diluted_prev4"].value == pytest.approx(4.52 / 40, rel=0.01)  # two splits ago
    assert_recomputes(answer)


async def test_a_split_older_than_the_price_history_is_found_in_the_filings(replay):
    facts = (await analyze("AAPL")).facts  # four for one in 2020; the recorded prices start in 2021
    assert facts["eps_diluted_prev8"].value == pytest.approx(9.21 / 4)
    assert facts["eps_diluted_prev7"].value == pytest.approx(11.91 / 4, abs=0.005)


@pytest.mark.parametrize(("day", "year_end"), [("2024-02-20", "2023-01-29"), ("2024-02-21", "2024-01-28")])
async def test_a_year_counts_from_the_day_that_it_was_filed(replay, day, year_end):
    answer = await analyze.run({"ticker": "NVDA", "as_of": day})
    assert str(answer.facts["revenue"].as_of) == year_end
    assert str(answer.latest_filing.date) <= day
    assert f"after {day}, and today's market value, are left out" in " ".join(answer.gaps)


@pytest.mark.parametrize(("day", "year_end"), [("2025-03-30", "2023-12-31"), ("2025-03-31", "2024-12-31")])
async def test_yahoos_statements_count_as_known_after_ninety_days(standin, day, year_end):
    answer = await get_income_statement.run({"ticker": "PLNO", "as_of": day})
    assert str(answer.facts["revenue"].as_of) == year_end
    assert "ninety days" in " ".join(answer.notes)


async def test_a_date_before_any_statement_is_a_gap(standin):
    answer = await analyze("TOLV", date(2001, 1, 1))
    assert (answer.facts, answer.latest_filing) == ({}, None)
    assert "No financial statements that were public by 2001-01-01 were found for TOLV." in answer.gaps


@pytest.mark.parametrize(("symbol", "day"), [("VELM", "2024-03-01"), ("TOLV", "2025-06-15")])
async def test_changing_data_after_the_date_changes_nothing(standin, serve, symbol, day):
    await assert_blind_after(day, serve, standin.record(symbol), standin.record(symbol)["sec"])


@pytest.mark.parametrize(("symbol", "day"), [("NVDA", "2024-03-01"), ("AAPL", "2025-06-15"), ("GOOGL", "2023-08-01")])
async def test_changing_recorded_data_after_the_date_changes_nothing(serve, symbol, day):
    await assert_blind_after(day, serve, recording(symbol), company_facts(symbol))


async def assert_blind_after(day, serve, record, sec):
    original = serve(like=deepcopy(record), sec=deepcopy(sec))

    unknown_from = str(date.fromisoformat(day) - timedelta(days=90))
    for column in record["statements"].values():
        column.update({end: value * 3 for end, value in column.items() if end > unknown_from})
    record["modules"]["summaryDetail"]["marketCap"] *= 3
    record["quote"]["marketCap"] = record["modules"]["summaryDetail"]["marketCap"]
    for concept in sec["facts"]["us-gaap"].values():
        for row in (row for rows in concept["units"].values() for row in rows if row["filed"] > day):
            row["val"] *= 3  # later filings restate the years before the date, too
    changed = serve(like=record, sec=sec)

    async def brief(ticker, as_of):
        answer = await analyze(ticker, as_of)
        facts = {fact_id: fact.model_dump(exclude={"url"}) for fact_id, fact in answer.facts.items()}
        return facts, answer.tables, answer.notes, answer.gaps

    then = await brief(original, date.fromisoformat(day))
    assert await brief(changed, date.fromisoformat(day)) == then
    assert max(str(fact["as_of"]) for fact in then[0].values()) <= day
    assert await brief(changed, None) != await brief(original, None)


@given(st.dictionaries(st.sampled_from([6, 13, 20]), st.sampled_from([1.5, 2, 4, 10, 20, 1 / 8]), max_size=3))
def test_splits_are_recovered_from_restated_comparatives(by_quarter):
    days = [date(2015, 2, 1) + timedelta(days=91 * quarter) for quarter in range(26)]
    true = {days[quarter] - timedelta(days=30): ratio for quarter, ratio in by_quarter.items()}

    def said(day):
        growth = growth_since(day, true)
        return PerShare(day, 1e9 / growth, 3.0 * growth)

    # Each quarter's figures are given again a year later.
    found = all_splits({}, find_splits((said(day), said(later)) for day, later in zip(days, days[4:], strict=False)))
    assert [growth_since(day, found) for day in days] == pytest.approx([growth_since(day, true) for day in days])


def test_a_count_filed_at_the_wrong_scale_is_no_split():
    said = [PerShare(date(2020, 2, 1), 600e3, 1.5), PerShare(date(2021, 2, 1), 600e6, 1.5)]
    assert find_splits(pairwise(said)) == []
