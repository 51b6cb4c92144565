"""Kinds of security that the recordings lack, read by the real analysts."""

import pytest
from pytest import approx

from orchestrator.advice.report import build_report
from tests.support.briefs import NEUTRAL, briefs_on
from tests.support.standin.companies import company


@pytest.fixture
def report_on(standin):
    async def served(record):
        return build_report(await briefs_on(standin.add(record)), NEUTRAL)

    return served


async def test_a_property_trust_is_cross_checked_with_its_own_price_to_ffo(report_on):
    record = company("MADE", sector="Real Estate", industry="REIT - Retail")
    report = await report_on(record)
    assert report.method_values[:2] == ["ffo_value", "history_value"]
    assert (
        report.facts["depreciation_prev2"].value == record["statements"]["annualReconciledDepreciation"]["2023-12-31"]
    )


@pytest.mark.parametrize(("minor", "major"), [("ZAc", "ZAR"), ("ILA", "ILS")])
async def test_a_quote_in_cents_or_agorot_is_valued_in_major_units(report_on, minor, major):
    record = company("MADE", currency="GBp", price=6000)  # it earns 3.80 a share
    record["currency"] = record["modules"]["summaryDetail"]["currency"] = minor
    record["modules"]["financialData"]["financialCurrency"] = major
    report = await report_on(record)
    assert (report.currency, report.facts["price"].value) == (major, approx(60))
    assert report.facts["earnings_per_share"].value == approx(3.8)


async def test_yen_that_are_not_named_do_not_pass_for_dollars(report_on):
    record = company("MADE", reports_in="JPY", revenue=750e9)
    del record["modules"]["financialData"]["financialCurrency"]
    report = await report_on(record)
    assert report.rating is None
    assert any("another currency" in gap for gap in report.gaps)
