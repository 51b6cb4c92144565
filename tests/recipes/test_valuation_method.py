"""A valuation method is one file."""

import json

from pytest import approx

METHOD = """
from orchestrator.advice.valuation.forecast import SHOWN, discounted, operations
from orchestrator.advice.valuation.method import Method, Yardstick


def _value(sheet, label):
    sheet.assume("usual_margin", 0.25, "fraction", "Usual margin of the trade")
    return discounted(operations(sheet, lambda _: "usual_margin", value_id="trade_value"), label)


METHOD = Method(
    key="trade_margin",
    name="Cash flow at the trade's margin",
    reason="Margins in technology end up alike.",
    order=5,
    applies=lambda sheet: sheet.company.sector == "Technology",
    value=_value,
    shown=("usual_margin", *SHOWN),
    yardstick=lambda _: Yardstick("Price to net assets", "equity", "book_per_share"),
    least_beta=lambda _: 1.55,
)
"""
ADVISE = """
import asyncio, json
from advisor_core.db import database
from orchestrator.advice.gather import gather
from orchestrator.advice.profile import Profile
from orchestrator.advice.rendering.markdown import render
from orchestrator.advice.report import build_report
from orchestrator.advice.verify import problems
from orchestrator.analysts import client

async def main():
    profile = Profile(goal="growth", risk="neutral", horizon="long")
    report, bank = [build_report(await gather(ticker), profile) for ticker in ("NIMB.DEMO", "GRAN.DEMO")]
    print(json.dumps([report.model_dump(mode="json"), render(report), problems(report), bank.method]))
    await client.close()
    await database.close()

asyncio.run(main())
"""


def test_a_new_file_values_the_companies_that_it_applies_to(product_copy):
    product_copy.add_file("orchestrator/advice/valuation/methods/trade_margin.py", METHOD)
    report, text, problems, banks_method = json.loads(product_copy.python("-c", ADVISE))
    assert (report["method"], report["method_values"][0], banks_method) == ("trade_margin", "trade_value", "book_value")
    assert report["facts"]["normal_margin"]["value"] == 0.25
    assert report["facts"]["adjusted_beta"]["value"] == approx(1.55)
    assert "Margins in technology end up alike." in report["narrative"]
    assert "| Cash flow at the trade's margin |" in text
    assert "| Usual margin of the trade | 25.0% |" in text
    assert "| Price to net assets: Its own median |" in text
    assert problems == []
