"""Another package adds a provider of market data, and changes no file of ours."""

import sys

import pytest

from advisor_core.errors import BadInput, SourceDown
from advisor_core.market.market import Market, states
from data_analyst.security import analyze
from financial_analyst.skills import get_income_statement

PACKAGE = """
from datetime import date

from advisor_core.market.providers import Provider
from advisor_core.market.records import Column, Listing, PriceSeries

asked = []


class Vendor(Provider):
    name = "Vendor Data"

    def listing(self, symbol):
        asked.append(symbol)
        if symbol == "DOWN.DE":
            raise ConnectionError
        return Listing(symbol=symbol, name="Acme", currency="EUR", sector="Industrials")

    def prices(self, symbol, span):
        return PriceSeries(currency="EUR", dates=[date(2025, 3, 12), date(2025, 3, 13)], closes=[41, 42])

    def statements(self, symbol):
        return [Column(frequency="annual", end=date(2024, 12, 31), currency="EUR", lines={"revenue": 5e9})]
"""


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    (info := tmp_path / "site/vendor_data-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: vendor-data\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[advisor.providers]\nvendor = vendor_data:Vendor\nbroken = absent:Vendor\n")
    (tmp_path / "site/vendor_data.py").write_text(PACKAGE)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("ADVISOR_PROVIDER", "vendor")


async def test_the_analysts_cite_it_cache_it_and_tell_what_it_lacks():
    brief, income = await analyze("ACME.DE"), await get_income_statement("ACME.DE")
    cited = [(fact.value, fact.source) for fact in (brief.facts["price"], income.facts["revenue"])]
    assert cited == [(42, "Vendor Data"), (5e9, "Vendor Data")]
    assert "No peers. Vendor Data: stocks cannot be screened." in brief.gaps
    assert "Yahoo" not in brief.text() + income.text()
    assert sys.modules["vendor_data"].asked.count("ACME.DE") == 1


async def test_its_failure_is_an_outage_under_its_name():
    with pytest.raises(SourceDown, match="Vendor Data is down"):
        await Market().listing("DOWN.DE")
    vendor, _ = await states()
    assert (vendor.name, vendor.cause) == ("Vendor Data", "source_down")


@pytest.mark.parametrize(
    ("name", "said"),
    [("other", "Choose from broken, demo, files, vendor, yahoo"), ("broken", "No module named 'absent'")],
)
async def test_an_unknown_or_broken_one_is_named(monkeypatch, name, said):
    monkeypatch.setenv("ADVISOR_PROVIDER", name)
    with pytest.raises(BadInput, match=said):
        await analyze("ACME.DE")
