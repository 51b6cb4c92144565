"""Yahoo's keys and mixed units as our records: money in major units, rates as fractions."""

import re
from datetime import UTC, date, datetime
from typing import Any

from pydantic import ValidationError

from advisor_core.facts import finite
from advisor_core.market.records import (
    Consensus,
    Estimates,
    Headline,
    Kind,
    Listing,
    Match,
    Reported,
    major_currency,
    positive,
)

Json = dict[str, Any]

FLOW_KEYS = {
    "revenue": "TotalRevenue OperatingRevenue",
    "gross_profit": "GrossProfit",
    "selling_and_admin": "SellingGeneralAndAdministration",
    "operating_income": "OperatingIncome",
    "interest_expense": "InterestExpense InterestExpenseNonOperating",
    "pretax_income": "PretaxIncome",
    "income_tax": "TaxProvision",
    "net_income": "NetIncomeCommonStockholders NetIncome",
    "normalized_income": "NormalizedIncome",
    "eps_diluted": "DilutedEPS",
    "diluted_shares": "DilutedAverageShares",
    "depreciation": "ReconciledDepreciation DepreciationAndAmortization DepreciationAmortizationDepletion",
    "stock_compensation": "StockBasedCompensation",
    "gain_on_property_sales": "GainLossOnSaleOfPPE GainLossOnSaleOfInvestmentProperty",
    "operating_cash_flow": "OperatingCashFlow",
    "capital_expenditure": "CapitalExpenditure PurchaseOfPPE",
    "dividends_paid": "CommonStockDividendPaid CashDividendsPaid",
    "buybacks": "CommonStockPayments RepurchaseOfCapitalStock",
    "investing_cash_flow": "InvestingCashFlow",
    "financing_cash_flow": "FinancingCashFlow",
    "cost_of_revenue": "CostOfRevenue",
}
"""Yahoo's keys for each of our lines, best first."""
BALANCE_KEYS = {
    "cash": "CashCashEquivalentsAndShortTermInvestments CashAndCashEquivalents",
    "receivables": "AccountsReceivable Receivables",
    "current_assets": "CurrentAssets",
    "fixed_assets": "NetPPE",
    "long_term_investments": "InvestmentsAndAdvances InvestmentinFinancialAssets",
    "total_assets": "TotalAssets",
    "current_liabilities": "CurrentLiabilities",
    "long_term_debt": "LongTermDebt LongTermDebtAndCapitalLeaseObligation",
    "lease_liabilities": "CapitalLeaseObligations",
    "total_debt": "TotalDebt",
    "total_liabilities": "TotalLiabilitiesNetMinorityInterest",
    "minority_interest": "MinorityInterest",
    "preferred_stock": "PreferredStockEquity PreferredStock",
    "retained_earnings": "RetainedEarnings",
    "equity": "CommonStockEquity StockholdersEquity",
    "shares_outstanding": "OrdinarySharesNumber",
    "total_equity": "TotalEquityGrossMinorityInterest",
}
_NEGATED = ("capital_expenditure", "dividends_paid", "buybacks", "gain_on_property_sales")
"""Yahoo signs these as a cash flow statement does, which also takes a gain back out of profit."""

_KINDS: dict[str, Kind] = {
    "EQUITY": "stock",
    "ETF": "fund",
    "MUTUALFUND": "fund",
    "MONEYMARKET": "fund",
    "INDEX": "index",
    "CURRENCY": "currency",
    "FUTURE": "future",
    "CRYPTOCURRENCY": "crypto",
}
# Over-the-counter markets, London's international book and Germany's regional floors mostly quote others' listings.
_SECONDARY_VENUES = frozenset(
    {"PNK", "OQX", "OQB", "OEM", "IOB", "CXE", "NEO", "FRA", "STU", "DUS", "MUN", "HAM", "HAN", "BER"}
)
_FOREIGN_LINE = re.compile(r"0[A-Z0-9]{3}\.I?L|1[A-Z]+\.MI")  # how London and Milan number foreign shares


def _scaled(value: Any, divisor: float) -> float | None:
    return None if (number := finite(value)) is None else round(number / divisor, 12)


def _day(epoch: Any) -> date | None:
    return None if (seconds := finite(epoch)) is None else datetime.fromtimestamp(seconds, UTC).date()


def _is_secondary(quote: Json) -> bool:
    return quote.get("exchange") in _SECONDARY_VENUES or bool(_FOREIGN_LINE.fullmatch(quote["symbol"]))


def _price_to_book(info: Json, per_major: int) -> float | None:
    """Yahoo's own ratio divides pence by pounds, so it is worked out again wherever the quote is in a minor unit."""
    if per_major == 1:
        return positive(info.get("priceToBook"))
    price, book = positive(info.get("regularMarketPrice")), positive(info.get("bookValue"))
    return price / per_major / book if price and book else None


def _ev_to_ebitda(info: Json) -> float | None:
    """Yahoo's enterprise value is sometimes far too small, and the multiple then implies more EBITDA than revenue."""
    multiple, revenue = positive(info.get("enterpriseToEbitda")), positive(info.get("totalRevenue"))
    least_value = (positive(info.get("marketCap")) or 0) - (positive(info.get("totalCash")) or 0)
    return None if multiple and revenue and least_value / multiple > revenue else multiple


def _reported(rows: list[Json]) -> tuple[Reported, ...]:
    found = []
    for row in rows:
        currency, per_major = major_currency(row["currency"]) if row.get("currency") else (None, 1)
        actual, estimate = (_scaled(row.get(key), per_major) for key in ("epsActual", "epsEstimate"))
        if (end := _day(row.get("quarter"))) and actual is not None and estimate is not None:
            found.append(Reported(end=end, actual=actual, estimate=estimate, currency=currency))
    return tuple(found)


def listing(info: Json) -> Listing:
    """From yfinance's `info`, or a screener's quote."""
    currency, per_major = major_currency(info.get("currency"))
    reported_in, quoted_on = info.get("financialCurrency"), _day(info.get("regularMarketTime"))
    earnings = [_day(info.get(key)) for key in ("earningsTimestamp", "earningsTimestampStart")]
    percent_yield, view = _scaled(info.get("dividendYield"), 100), info.get("recommendationKey")
    statement_currency = major_currency(reported_in)[0] if reported_in else None
    # Yahoo divides a price in one currency by a balance sheet in another, unconverted.
    one_currency = statement_currency in (None, currency)
    return Listing(
        symbol=info["symbol"],
        name=info.get("longName") or info.get("shortName") or info["symbol"],
        kind=_KINDS.get(info.get("quoteType", ""), "other"),
        currency=currency,
        statement_currency=statement_currency,
        exchange=info.get("fullExchangeName"),
        secondary=_is_secondary(info),
        country=info.get("country"),
        sector=info.get("sector") or None,
        industry=info.get("industry") or None,
        sector_key=info.get("sectorKey") or None,
        industry_key=info.get("industryKey") or None,
        website=info.get("website"),
        summary=info.get("longBusinessSummary") or info.get("description"),
        employees=positive(info.get("fullTimeEmployees")),
        quoted_on=quoted_on,
        price=_scaled(info.get("regularMarketPrice"), per_major),
        market_cap=positive(info.get("marketCap")),  # in major units, even beside a price in pence
        pe_ratio=positive(info.get("trailingPE")),
        forward_pe=positive(info.get("forwardPE")),
        price_to_book=_price_to_book(info, per_major) if one_currency else None,
        ev_to_ebitda=_ev_to_ebitda(info) if one_currency else None,
        net_margin=info.get("profitMargins") or None,  # Yahoo writes 0 for a margin that it does not have
        return_on_equity=info.get("returnOnEquity"),
        quarterly_revenue_growth=info.get("revenueGrowth"),
        dividend_yield=info.get("yield") if percent_yield is None else percent_yield,
        payout_ratio=info.get("payoutRatio"),
        ex_dividend=_day(info.get("exDividendDate")),
        beta=info.get("beta", info.get("beta3Year")),
        expense_ratio=_scaled(info.get("netExpenseRatio"), 100) or positive(info.get("annualReportExpenseRatio")),
        fund_assets=positive(info.get("totalAssets")),
        next_earnings=min((day for day in earnings if day and quoted_on and day > quoted_on), default=None),
        estimates=info.get("estimates") or Estimates(),
        reported=_reported(info.get("reported") or []),
        trailing_eps=info.get("trailingEps"),
        cik=info.get("cik"),
        consensus=Consensus(
            mean=_scaled(info.get("targetMeanPrice"), per_major),
            median=_scaled(info.get("targetMedianPrice"), per_major),
            low=_scaled(info.get("targetLowPrice"), per_major),
            high=_scaled(info.get("targetHighPrice"), per_major),
            analysts=info.get("numberOfAnalystOpinions"),
            view=view.replace("_", " ") if isinstance(view, str) and view != "none" else None,
        ),
    )


def headlines(items: list[Json]) -> list[Headline]:
    """The items of yfinance's `get_news` that have a title, a link and a date."""
    found = []
    for content in (item.get("content") or {} for item in items):
        fields = {
            "title": content.get("title"),
            "url": (content.get("canonicalUrl") or content.get("clickThroughUrl") or {}).get("url"),
            "publisher": (content.get("provider") or {}).get("displayName") or "Yahoo Finance",
            "published": content.get("pubDate"),
            "summary": content.get("summary") or None,
        }
        try:
            found.append(Headline.model_validate(fields))
        except ValidationError:
            continue
    return found


def match(quote: Json) -> Match:
    """From a quote of yfinance's `Search`."""
    name = quote.get("longname") or quote.get("shortname") or quote["symbol"]
    kind = _KINDS.get(quote.get("quoteType", ""), "other")
    return Match(symbol=quote["symbol"], name=name, kind=kind, secondary=_is_secondary(quote))


def lines(sent: dict[str, float]) -> dict[str, float]:
    """A period's figures under our names."""
    ours = {}
    for name, keys in (FLOW_KEYS | BALANCE_KEYS).items():
        if key := next((key for key in keys.split() if key in sent), None):
            ours[name] = 0 - sent[key] if name in _NEGATED else sent[key]
    return ours
