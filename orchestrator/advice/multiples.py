"""A multiple that is shown beside statements is worked out from them."""

from advisor_core.facts import FactSheet
from advisor_core.units import RATIO, exchange_unit

SAME_SHARES = 0.15
"""Reported earnings per share this near to profit over today's count are for the listed share, not another class."""
CURRENT_DAYS = 135
"""A quarter, and the time that its report takes. Older results may have been followed by some that the source has."""


def restate_pe(sheet: FactSheet, books: str, currency: str, shares: str) -> None:
    """Put the P/E on the statements' last twelve months, where they are current. The source's can lag a report.

    `books` is the statements' currency, and `shares` the id of the count of listed shares.
    """
    period = "_ttm" if "net_income_ttm" in sheet else ""
    profit, rate = sheet.get(f"net_income{period}"), sheet.get("exchange_rate")
    if not profit or "pe_ratio" not in sheet or (sheet["price"].as_of - profit.as_of).days > CURRENT_DAYS:
        return
    if books != currency and (rate is None or rate.unit != exchange_unit(currency, books)):
        return
    if profit.value <= 0:
        del sheet.facts["pe_ratio"]
        return
    earnings = f"net_income{period} / {shares}"
    agreement = sheet.compute(f"eps_diluted{period} / ({earnings})", RATIO)
    if agreement and abs(agreement - 1) < SAME_SHARES:
        earnings = f"eps_diluted{period}"
    converted = earnings if books == currency else f"{earnings} * exchange_rate"
    sheet.derive("pe_ratio", f"price / ({converted})" if " " in converted else f"price / {converted}", RATIO, "P/E")
