"""Putting the price and the statements on one basis: the same currency, the same shares, and dates close enough."""

import math
import re

from advisor_core.messages import Cause
from advisor_core.units import FRACTION, RATIO, SHARES, exchange_unit
from orchestrator.advice import assumptions
from orchestrator.advice.multiples import restate_pe
from orchestrator.advice.valuation.workings import CannotValue, Workings

_NOT_RATED = {
    "fund": "a fund has no cash flows of its own to value. Judge it by its cost, holdings, return and risk.",
    "index": "an index is a measure of a market, not a company that can be valued.",
    "currency": "a currency has no earnings or assets to value.",
    "future": "a futures contract has no earnings or assets to value.",
    "crypto": "a crypto asset has no earnings or assets to value.",
    "other": "this kind of security has no statements to value.",
}
_NOT_COMMON_STOCK = re.compile(r".+-(?:P[A-Z]?|PF[A-Z]|PREF|WT[A-Z]?|RT|RI)(?:\.[A-Z]+)?")
"""Yahoo calls preferred shares, warrants and rights stocks, and gives them their issuer's statements."""
_RATES = ("risk_free_rate", "equity_premium", "table_yield")


def establish(sheet: Workings) -> None:
    """Add `share_count`, and the ratios that follow from the statements and the price."""
    if sheet.company.kind != "stock":
        raise CannotValue(_NOT_RATED[sheet.company.kind])
    if _NOT_COMMON_STOCK.fullmatch(sheet.briefs.market.ticker or ""):
        raise CannotValue(_NOT_RATED["other"])
    _require_statements(sheet)
    rate = sheet.get("exchange_rate")
    if sheet.books != sheet.currency and (rate is None or rate.unit != exchange_unit(sheet.currency, sheet.books)):
        raise CannotValue("the statements are in another currency than the price, and no rate is known.")
    _count_shares(sheet)
    _add_missing_ratios(sheet)
    if not sheet.holds("volatility > 0"):
        if any(caveat.cause is Cause.SUSPECT for caveat in sheet.briefs.market.caveats):
            raise CannotValue("the price history failed a check, so the stock's risk cannot be measured.")
        raise CannotValue("the price history is too short to measure the stock's risk.")
    if not sheet.has("risk_free_rate", "equity_premium"):
        raise CannotValue("there is no risk-free rate or equity premium for the statements' currency.")
    if (sheet.day - min(sheet[name].as_of for name in _RATES if name in sheet)).days > assumptions.OLD_RATES_DAYS:
        sheet.doubts.append(sheet.say("The cost of capital rests on a table of rates that is out of date."))


def _require_statements(sheet: Workings) -> None:
    if sheet.briefs.financials and sheet.briefs.financials.is_suspect:
        raise CannotValue("the latest statements failed a check, so they cannot be trusted.")
    if not sheet.first("revenue", "net_income"):
        raise CannotValue("there are no annual financial statements to value the company on.")
    if not sheet.has("revenue", "net_income"):
        raise CannotValue("the statements lack the revenue or the profit that a forecast starts from.")
    age = (sheet.day - sheet[sheet.latest("revenue")].as_of).days
    if age > assumptions.UNUSABLE_STATEMENTS_DAYS:
        raise CannotValue("the newest statements are more than two years older than the price.")
    if age > assumptions.OLD_STATEMENTS_DAYS:
        sheet.doubts.append(sheet.say("The newest statements are more than a year older than the price."))


def _count_shares(sheet: Workings) -> None:
    known = [i for i in map(sheet.latest, ("shares_outstanding", "diluted_shares")) if sheet.holds(f"{i} > 0")]
    reported = max(known, key=lambda fact_id: sheet[fact_id].as_of, default=None)
    if "listed_shares" in sheet:
        count = "listed_shares" if reported is None else _reconcile(sheet, reported)
    elif reported is None:
        raise CannotValue("the number of shares is not known.")
    else:
        count = reported
        if factor := sheet.spin_offs_since(sheet.day, "spin_off_factor"):
            count += f" * {factor}"  # a past price has been divided by it, and the company's worth then has not
        _refuse_another_class(sheet, count)
    sheet.derive("share_count", count, SHARES, "Shares that the value is divided among")


def _reconcile(sheet: Workings, reported: str) -> str:
    """The listed count already allows for depositary ratios and share classes, unless earnings belie it."""

    def distance(count: str, shares: float) -> float:
        return abs(math.log(sheet[count].value / shares))

    if distance("listed_shares", sheet[reported].value) <= assumptions.SHARE_COUNT_TOLERANCE:
        return "listed_shares"
    sheet.derive("listed_per_reported_share", f"listed_shares / {reported}", RATIO, "Listed shares per reported share")
    earnings = sheet.compute(f"{sheet.latest('net_income')} / ({sheet.in_books('trailing_eps')})", SHARES)
    count = "listed_shares"
    if earnings is not None and earnings > 0:
        count = min((count, reported), key=lambda candidate: distance(candidate, earnings))
    if count == reported or earnings is None or earnings <= 0 or distance(count, earnings) > math.log(1.5):
        sheet.doubts.append(sheet.say("The statements and the market cap disagree on the number of shares."))
    return count


def _refuse_another_class(sheet: Workings, reported: str) -> None:
    """Without a market cap, nothing says how many ordinary shares one listed share stands for."""
    foreign = sheet.books != sheet.currency or sheet.company.country not in (None, "United States")
    receipt = foreign and "." not in (sheet.briefs.market.ticker or "")
    floor = f"{assumptions.LEAST_MARKET_VALUE} * min({sheet.latest('equity')}, revenue)"
    if receipt or sheet.holds(f"{sheet.in_books(f'price * {reported}')} < {floor}"):
        raise CannotValue(
            "the statements may count another class of share than the listed one, "
            "and there is no market cap of that date to convert them by."
        )


def _add_missing_ratios(sheet: Workings) -> None:
    if "market_cap" not in sheet:
        sheet.derive("market_cap", "price * share_count", sheet.currency, "Market cap")
    sheet.derive(
        "earnings_per_share", sheet.per_share(sheet.latest("net_income")), sheet.currency, "Earnings per share"
    )
    if sheet.holds(f"{sheet.latest('equity')} > 0"):
        sheet.derive("book_per_share", sheet.per_share(sheet.latest("equity")), sheet.currency, "Book value per share")
        sheet.derive("price_to_book", "price / book_per_share", RATIO, "Price to book")
    restate_pe(sheet, sheet.books, sheet.currency, "share_count")
    if "listed_shares" not in sheet:  # a past date, or a source that has no ratios
        if sheet.holds("earnings_per_share > 0"):
            sheet.derive("pe_ratio", "price / earnings_per_share", RATIO, "P/E")
        if "dividend_yield" not in sheet:
            paid = sheet.per_share(sheet.latest("dividends_paid"))
            sheet.derive("dividend_yield", f"{paid} / price", FRACTION, "Dividend yield")
    sheet.derive("dividend_per_share", "dividend_yield * price", sheet.currency, "Dividend per share")
