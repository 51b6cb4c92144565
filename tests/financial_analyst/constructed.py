"""Reading company facts and answers, with none of the product's code."""

import gzip
import json
from datetime import date

from advisor_core.facts import FactSheet
from tests.support.recordings import MARKET


def company_facts(symbol):
    """The SEC's recorded reply for a symbol."""
    path = MARKET / "sec/api/xbrl/companyfacts" / f"CIK{filers()[symbol]:010}.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


def filers():
    listed = json.loads(gzip.decompress((MARKET / "sec/files/company_tickers.json.gz").read_bytes()))
    return {company["ticker"]: company["cik_str"] for company in listed.values()}


def filed(facts, tag, end, days=None):
    """The value that was last filed under a tag for a day, or for about so many days up to it."""

    def length(row):
        return (date.fromisoformat(end) - date.fromisoformat(row.get("start", end))).days

    [rows] = next(taxonomy[tag] for taxonomy in facts["facts"].values() if tag in taxonomy)["units"].values()
    matching = [row for row in rows if row["end"] == end and abs(length(row) - (days or 0)) < 10]
    return max(matching, key=lambda row: row["filed"])["val"]


def values(answer):
    return {fact_id: fact.value for fact_id, fact in answer.facts.items()}


def assert_recomputes(answer):
    """Every formula gives its fact's value from facts in the same answer."""
    sheet = FactSheet(answer.facts)
    for fact_id, fact in answer.facts.items():
        assert fact.label, fact_id
        if fact.formula:
            assert sheet.compute(fact.formula, fact.unit) == fact.value, fact_id
