"""Builders of invented securities whose prices, quote and statements agree with each other."""

import math
import random
import re
from datetime import date, timedelta
from functools import cache

from tests.support.standin.accounts import Accounts
from tests.support.standin.yahoo import seconds

LAST_DAY = date(2026, 2, 26)
SIX_YEARS = 1570
"""Weekdays."""
DOLLARS_FOR_ONE = {"USD": 1, "GBP": 1.25, "EUR": 1.1, "JPY": 1 / 150, "CAD": 0.75, "CHF": 1.2}
"""On the last day."""
_VENUES = {
    "USD": ("us", "America/New_York", "United States"),
    "GBp": ("gb", "Europe/London", "United Kingdom"),
    "EUR": ("de", "Europe/Berlin", "Germany"),
    "JPY": ("jp", "Asia/Tokyo", "Japan"),
    "CAD": ("ca", "America/Toronto", "Canada"),
    "CHF": ("ch", "Europe/Zurich", "Switzerland"),
}


@cache
def weekdays(count):
    """That many, up to the last day."""
    days = (LAST_DAY - timedelta(back) for back in range(2 * count + 7))
    return [day for day in days if day.weekday() < 5][:count][::-1]


@cache
def _swings(seed, count):
    """How far a price is from its trend, newest first, for a daily move of 1. It starts at 0 and keeps coming back."""
    chance, swings = random.Random(seed), [0.0]
    while len(swings) < count:
        swings.append(0.99 * swings[-1] + chance.gauss(0, 1))
    return swings


def walk(seed, last, *, growth=0.07, beta=1.0, noise=0.01, days=SIX_YEARS):
    """Closes that end at `last`, and move with the index by `beta`."""
    moves = zip(_swings("market", days), _swings(seed, days), strict=True)
    closes = [
        last * (1 + growth) ** (-back / 261) * math.exp(0.009 * beta * market + noise * own)
        for back, (market, own) in enumerate(moves)
    ]
    return [float(f"{close:.6g}") for close in reversed(closes)]


def priced(symbol, name, closes, *, kind="EQUITY", currency="USD", dividends=None, **more):
    """A security with these closes, adjusted for these dividends."""
    bars, adjustment, due = [], 1.0, 0
    for day, close in zip(reversed(weekdays(len(closes))), reversed(closes), strict=True):
        adjustment *= 1 - due / close
        bars.append([str(day), close, close, close, close, 1_000_000, close * adjustment])
        due = (dividends or {}).get(str(day), 0)
    region, zone, _ = _VENUES.get(currency, _VENUES["USD"])
    return {
        **{"symbol": symbol, "name": name, "type": kind, "currency": currency, "timezone": zone, "region": region},
        **{"bars": bars[::-1], "dividends": dividends or {}, "splits": {}, "statements": {}, "news": []},
        **{"modules": {"summaryDetail": {"currency": currency}}, "quote": {}},
        **more,
    }


def _quarterly(a_year, growth, days):
    """Dividends on the second Wednesday of every third month, raised once a year."""
    paydays = [day for day in weekdays(days) if day.month % 3 == 0 and day.weekday() == 2 and 8 <= day.day <= 14]
    return {str(day): round(a_year / 4 * (1 + growth) ** (day.year - 2025), 4) for day in paydays if a_year}


def stories(*titles):
    """One every three days, newest first."""
    return [
        {
            "title": title,
            "url": f"https://news.example/{_key(title)}",
            "publisher": ("Invented Wire", "Invented Daily")[age % 2],
            "time": f"{LAST_DAY - timedelta(3 * age)}T12:00:00Z",
        }
        for age, title in enumerate(titles)
    ]


def _key(name):
    return "-".join(re.findall(r"\w+", name.lower()))


def company(
    symbol,
    name=None,
    *,
    price=60.0,
    currency="USD",
    reports_in=None,
    sector="Industrials",
    industry="Tools & Accessories",
    beta=1.0,
    days=SIX_YEARS,
    news=(),
    yahoo_until=LAST_DAY,
    cik=None,
    form="10-K",
    shares_in_one=1,
    **books,
):
    """A listed company. `price` is as quoted, `books` are the fields of `Accounts`, and a `cik` makes it a filer."""
    name, accounts = name or f"{symbol.partition('.')[0].title()} Works", Accounts(**books)
    major, per_major = ("GBP", 100) if currency == "GBp" else (currency, 1)
    reports_in = reports_in or major
    to_major = DOLLARS_FOR_ONE[reports_in] / DOLLARS_FOR_ONE[major]
    statements = accounts.at_yahoo(yahoo_until)
    newest = {line: values[max(values)] for line, values in statements.items()}
    earnings, equity = newest["trailingNetIncome"], newest["quarterlyStockholdersEquity"]
    eps = earnings / accounts.shares * to_major
    dividend = accounts.payout * accounts.revenue / accounts.shares * to_major * per_major

    closes = walk(symbol, price, growth=accounts.growth, beta=beta, days=days)
    record = priced(symbol, name, closes, currency=currency, dividends=_quarterly(dividend, accounts.growth, days))
    profile = {"sector": sector, "sectorKey": _key(sector), "industry": industry, "industryKey": _key(industry)}
    profile |= {"country": _VENUES[currency][2], "longBusinessSummary": f"{name} is an invented company."}
    detail = {"currency": currency, "marketCap": price / per_major * accounts.shares, "beta": beta}
    detail |= {"trailingPE": price / per_major / eps} if eps > 0 else {}
    detail |= {"dividendRate": dividend / per_major, "dividendYield": dividend / price} if dividend else {}
    financial = {"financialCurrency": reports_in, "currentPrice": price, "revenueGrowth": accounts.growth}
    financial |= {"totalRevenue": newest["trailingTotalRevenue"], "returnOnEquity": earnings / equity}
    financial |= {"profitMargins": earnings / newest["trailingTotalRevenue"], "numberOfAnalystOpinions": 12}
    financial |= {"targetMeanPrice": 1.1 * price, "targetLowPrice": 0.8 * price, "targetHighPrice": 1.4 * price}
    key_figures = {"sharesOutstanding": accounts.shares, "trailingEps": eps, "bookValue": equity / accounts.shares}
    key_figures["priceToBook"] = price / key_figures["bookValue"]  # Yahoo mixes the units, if they differ
    modules = {"assetProfile": profile, "summaryDetail": detail, "financialData": financial}
    record["modules"] = modules | {"defaultKeyStatistics": key_figures} | _brokers(accounts.growth, price)
    record["quote"] = {"earningsTimestamp": seconds(str(LAST_DAY + timedelta(60)))}
    record["quote"] |= {"dividendYield": round(100 * dividend / price, 2)} if dividend else {}
    record |= {"statements": statements, "splits": dict(accounts.splits), "news": stories(*news)}
    if cik:
        record |= {"cik": cik, "sec": accounts.at_the_sec(LAST_DAY, name, reports_in, form, shares_in_one)}
    return record


def _brokers(growth, price):
    def forecast(period, rate):
        return {"period": period, "revenueEstimate": {"growth": {"raw": rate, "fmt": f"{rate:.1%}"}}}

    forecasts = [forecast(period, growth) for period in ("0q", "+1q", "0y")] + [forecast("+1y", 0.9 * growth)]
    counts = [
        {"period": f"{-ago}m", "strongBuy": 2, "buy": 6 - ago, "hold": 3 + ago, "sell": 1, "strongSell": 0}
        for ago in range(4)
    ]
    upgrade = {"firm": "Invented Brokers", "action": "up", "fromGrade": "Hold", "toGrade": "Buy"}
    upgrade |= {"epochGradeDate": seconds(str(LAST_DAY - timedelta(20))), "currentPriceTarget": 1.2 * price}
    return {
        "earningsTrend": {"trend": forecasts},
        "recommendationTrend": {"trend": counts},
        "upgradeDowngradeHistory": {"history": [upgrade]},
    }


def fund(symbol, name, *, price=100.0, cost=0.001, holdings=None, bonds=False, days=SIX_YEARS):
    """An exchange-traded fund that yields 2%. `holdings` are weights by symbol."""
    closes = walk(symbol, price, growth=0 if bonds else 0.07, beta=0.05 if bonds else 1, noise=0.002, days=days)
    record = priced(symbol, name, closes, kind="ETF", dividends=_quarterly(0.02 * price, 0.03, days))
    held = [{"symbol": s, "holdingName": s, "holdingPercent": weight} for s, weight in (holdings or {}).items()]
    sectors = [] if bonds else [{"technology": 0.6}, {"financial_services": 0.4}]
    record["quote"] = {"dividendYield": 2.0, "netExpenseRatio": 100 * cost}
    record["modules"] = {
        "assetProfile": {"longBusinessSummary": f"{name} is an invented fund."},
        "summaryDetail": {"currency": "USD", "totalAssets": 5e10, "yield": 0.02},
        "fundProfile": {
            "categoryName": "Intermediate Core Bond" if bonds else "Large Blend",
            "family": "Invented Funds",
            "feesExpensesInvestment": {"annualReportExpenseRatio": cost, "annualHoldingsTurnover": 0.05},
        },
        "topHoldings": {"holdings": held, "sectorWeightings": sectors}
        | {"stockPosition": float(not bonds), "bondPosition": float(bonds)},
    }
    return record


def exchange_rates():
    """Every pair of the currencies. Yahoo also lists those from the dollar under a short name, as JPY=X."""
    dollars = {
        code: walk(code, last, growth=0, beta=0, noise=0 if code == "USD" else 0.003)
        for code, last in DOLLARS_FOR_ONE.items()
    }
    pairs = []
    for base, quoted in ((base, quoted) for base in dollars for quoted in dollars if base != quoted):
        rates = [one / other for one, other in zip(dollars[base], dollars[quoted], strict=True)]
        pair = priced(f"{base}{quoted}=X", f"{base}/{quoted}", rates, kind="CURRENCY", currency=quoted)
        pairs.append(pair | {"timezone": "Europe/London"})
    return pairs + [pair | {"symbol": pair["symbol"][3:]} for pair in pairs if pair["symbol"].startswith("USD")]
