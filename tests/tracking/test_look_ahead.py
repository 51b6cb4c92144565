"""A report on a past date is the same whatever happened afterwards, in every source that it reads."""

import gzip
import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from orchestrator.conversation.requests import Advise
from tests.support import recordings
from tests.support.briefs import NEUTRAL

pytestmark = recordings.needs_shared

MARKET = recordings.MARKET
DAY = date(2024, 6, 28)
STOCKS = ["AAPL", "BP.L", "ALV.DE"]
"""An SEC filer, a company that reports in another currency than its price's, and an insurer."""


def tripled(value):
    if isinstance(value, dict):
        return {key: tripled(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [tripled(inner) for inner in value]
    return value * 3 if isinstance(value, int | float) and not isinstance(value, bool) else value


def prices(record, day):
    record["bars"] = [tripled(bar) if bar[0] > str(day) else bar for bar in record["bars"]]


def statements(record, day):
    published = str(day - timedelta(90))
    for values in record["statements"].values():
        values.update({end: tripled(value) for end, value in values.items() if end > published})


def todays_figures(record, day):
    record.update(modules=tripled(record["modules"]), quote=tripled(record["quote"]))
    for story in record["news"]:
        story["title"] = f"{record['name']} goes bankrupt"


def exchange_rates(days, day):
    for rates in (rates for when, rates in days.items() if when > str(day)):
        rates["GBP"] *= 3


def filings(company, day):
    for concept in (concept for taxonomy in company["facts"].values() for concept in taxonomy.values()):
        for entry in (entry for entries in concept["units"].values() for entry in entries):
            entry["val"] *= 3 if entry["filed"] > str(day) else 1


# Each kind of data: its files, how it is changed after a day, and a stock whose report reads it.
SOURCES = {
    "prices": ([f"yahoo/{stock}" for stock in STOCKS], prices, "AAPL"),
    "statements": ([f"yahoo/{stock}" for stock in STOCKS], statements, "ALV.DE"),
    "index": (["yahoo/^GSPC"], prices, "AAPL"),
    "interest rate": (["yahoo/^TNX"], prices, "AAPL"),
    "exchange rates": (["yahoo/_fx"], exchange_rates, "BP.L"),
    "filings": (["sec/api/xbrl/companyfacts/CIK0000320193"], filings, "AAPL"),
}
TODAYS = ([f"yahoo/{stock}" for stock in STOCKS], todays_figures, None)


@pytest.fixture
def reports_after(tmp_path_factory, monkeypatch, runtime):
    """Reports as of `DAY`, from a copy of the market in which these sources are changed after `day`."""

    async def reports(sources, day, stocks):
        folder = tmp_path_factory.mktemp("market")
        for file in filter(Path.is_file, MARKET.rglob("*")):
            link = folder / file.relative_to(MARKET)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)
        for names, change, _ in sources:
            for path in (folder / f"{name}.json.gz" for name in names):
                data = json.loads(gzip.decompress(path.read_bytes()))
                change(data, day)
                path.unlink()
                path.write_bytes(gzip.compress(json.dumps(data).encode(), 1))
        monkeypatch.setattr(recordings, "MARKET", folder)
        with recordings.replaying() as server:
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return [await runtime.advise(Advise(ticker=s, profile=NEUTRAL, as_of=DAY, save=False)) for s in stocks]

    return reports


async def test_changing_anything_after_the_date_changes_nothing(reports_after):
    real = await reports_after([], DAY, STOCKS)
    changed = await reports_after([*SOURCES.values(), TODAYS], DAY, STOCKS)
    assert all(report.rating for report in real)
    assert [report.model_dump() for report in changed] == [report.model_dump() for report in real]


async def test_the_same_changes_before_the_date_would_be_noticed(reports_after):
    real = dict(zip(STOCKS, await reports_after([], DAY, STOCKS), strict=True))
    for kind, (names, change, stock) in SOURCES.items():
        [changed] = await reports_after([(names, change, stock)], DAY - timedelta(200), [stock])
        assert changed.digest != real[stock].digest, kind
