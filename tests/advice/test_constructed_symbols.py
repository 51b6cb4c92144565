"""Kinds of security that the recordings lack, made from recorded ones and read by the real analysts."""

import pytest
from pytest import approx

from orchestrator.advice.report import build_report
from tests.support.briefs import NEUTRAL, briefs_on
from tests.support.recordings import needs_shared, recording

pytestmark = needs_shared


@pytest.fixture
def report_on(market_of):
    async def served(record):
        market_of(record | {"symbol": "MADE"})
        return build_report(await briefs_on("MADE"), NEUTRAL)

    return served


def quoted_in(record, currency, price_factor, cap_factor=1):
    record["currency"] = record["modules"]["summaryDetail"]["currency"] = currency
    record["bars"] = [[day, *(price_factor * p for p in prices), volume] for day, *prices, volume in record["bars"]]
    for holder in (record["quote"], record["modules"]["summaryDetail"]):
        holder["marketCap"] *= cap_factor
    return record


async def test_a_property_trust_is_cross_checked_with_its_own_price_to_ffo(report_on):
    record = recording("SRG.MI")
    record["modules"]["assetProfile"] |= {"industry": "REIT - Retail", "industryKey": "reit-retail"}
    report = await report_on(record)
    assert report.method_values[:2] == ["ffo_value", "history_value"]
    assert (
        report.facts["depreciation_prev2"].value == record["statements"]["annualReconciledDepreciation"]["2022-12-31"]
    )


@pytest.mark.parametrize(("minor", "major"), [("ZAc", "ZAR"), ("ILA", "ILS")])
async def test_a_quote_in_cents_or_agorot_is_valued_in_major_units(report_on, minor, major):
    record = quoted_in(recording("JNJ"), minor, 100)
    record["modules"]["financialData"]["financialCurrency"] = major
    report = await report_on(record)
    assert (report.currency, report.facts["price"].value) == (major, approx(243.47))
    assert report.facts["earnings_per_share"].value == approx(243.47 / 22.03, rel=0.02)


async def test_yen_that_are_not_named_do_not_pass_for_dollars(report_on):
    record = quoted_in(recording("7203.T"), "USD", 10 / 156, 1 / 156)
    del record["modules"]["financialData"]["financialCurrency"]
    report = await report_on(record)
    assert report.rating is None
    assert "another currency" in report.gaps[0]
