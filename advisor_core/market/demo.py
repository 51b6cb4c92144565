"""The demo's feed: whole statements and price histories, worked out from the few numbers in `demo.toml`."""

import math
import random
import re
import tomllib
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from pathlib import Path

from advisor_core.market.feed import Json, Span
from advisor_core.market.records import Screen
from advisor_core.market.tickers import DEMO_SUFFIX

_DATA = tomllib.loads(Path(__file__).with_name("demo.toml").read_text(encoding="utf-8"))
_COMPANIES: dict[str, Json] = _DATA["companies"]
_ALL: dict[str, Json] = _COMPANIES | _DATA["others"]
_LAST_DAY: date = _DATA["last_day"]
_YEARS, _TAX, _INTEREST, _MILLION = 5, 0.21, 0.05, 1e6

TICKERS = tuple(symbol for symbol in _ALL if symbol.endswith(DEMO_SUFFIX))


def _name(symbol: str) -> str:
    return f"{_ALL[symbol]['name']} (fictional)"


def _key(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())


def _year(company: Json, back: int) -> dict[str, float]:
    size = _MILLION / (1 + company["growth"]) ** back
    revenue, debt, cash, equity = (company[name] * size for name in ("revenue", "debt", "cash", "equity"))
    operating = revenue * company["margin"] * (1 - 0.02 * back)
    bank = company["industry"].startswith("Banks")
    pretax = operating if bank else operating - debt * _INTEREST
    net, shares, wear = pretax * (1 - _TAX), company["shares"] * _MILLION, 0.04 * revenue
    liabilities = debt + (12 if bank else 0.3) * revenue
    income = {"TotalRevenue": revenue, "PretaxIncome": pretax, "TaxProvision": pretax * _TAX, "NetIncome": net}
    income |= {"NetIncomeCommonStockholders": net, "DilutedAverageShares": shares, "DilutedEPS": net / shares}
    balance = {"TotalDebt": debt, "LongTermDebt": debt, "CashAndCashEquivalents": cash, "OrdinarySharesNumber": shares}
    balance |= {"CommonStockEquity": equity, "StockholdersEquity": equity, "RetainedEarnings": 0.6 * equity}
    balance |= {"TotalAssets": equity + liabilities, "TotalLiabilitiesNetMinorityInterest": liabilities}
    if not bank:
        gross = revenue * (0.2 + 1.8 * company["margin"]) * (1 - 0.005 * back)
        income |= {"GrossProfit": gross, "CostOfRevenue": revenue - gross, "OperatingIncome": operating}
        income |= {"EBIT": operating, "EBITDA": operating + wear, "InterestExpense": debt * _INTEREST}
        income |= {"SellingGeneralAndAdministration": 0.7 * (gross - operating), "ReconciledDepreciation": wear}
        balance |= {"CurrentAssets": cash + 0.2 * revenue, "CurrentLiabilities": 0.2 * revenue}
        balance |= {"AccountsReceivable": 0.12 * revenue, "NetPPE": 0.25 * revenue}
    pay, investment = 0.01 * revenue, 1.15 * wear
    flows = {"OperatingCashFlow": net + wear + pay, "CapitalExpenditure": -investment, "StockBasedCompensation": pay}
    flows |= {"FreeCashFlow": net + wear + pay - investment, "DepreciationAndAmortization": wear}
    flows |= {"CashDividendsPaid": -company["dividend"] * company["shares"] * size}
    return income | balance | flows


@cache
def _history(symbol: str) -> Json:
    """A seeded walk, back from the last price, that keeps returning to the security's trend."""
    security, chance = _ALL[symbol], random.Random(symbol)
    calendar = (_LAST_DAY - timedelta(back) for back in range(365 * (_YEARS + 1)))
    days = [day for day in calendar if day.weekday() < 5]
    closes, adjusted, dividends, drift, reinvested = [], [], {}, 0.0, 1.0
    for back, day in enumerate(days):
        trend = (1 + security["growth"]) ** -((_LAST_DAY - day).days / 365)
        closes.append(round(security["price"] * trend * math.exp(drift), 2))
        adjusted.append(closes[-1] * reinvested)
        drift = 0.99 * drift + chance.gauss(0, security["volatility"] / math.sqrt(261))
        if back % 66 == 20 and security.get("dividend"):
            dividends[day.isoformat()] = paid = round(security["dividend"] * trend / 4, 3)
            reinvested *= 1 - paid / closes[-1]
    series = {"dates": [day.isoformat() for day in days], "closes": closes, "adjusted": adjusted}
    oldest_first: Json = {name: values[::-1] for name, values in series.items()}
    return oldest_first | {"currency": "USD", "volumes": [_MILLION] * len(days), "dividends": dividends, "splits": {}}


class DemoFeed:
    """The `Feed` for fictional securities."""

    def info(self, symbol: str) -> Json:
        if not (security := _ALL.get(symbol)):
            return {}
        price, now = security["price"], datetime.combine(_LAST_DAY, time(20), UTC).timestamp()
        info = {"symbol": symbol, "longName": _name(symbol), "quoteType": security.get("type", "EQUITY")}
        info |= {"currency": "USD", "regularMarketPrice": price, "regularMarketTime": now}
        if security.get("dividend"):
            info["dividendYield"] = round(100 * security["dividend"] / price, 2)
        if symbol not in _COMPANIES:
            return info
        income = _year(security, 0)
        return info | {
            "financialCurrency": "USD",
            "sector": security["sector"],
            "sectorKey": _key(security["sector"]),
            "industry": security["industry"],
            "industryKey": _key(security["industry"]),
            "longBusinessSummary": security["summary"],
            "marketCap": price * security["shares"] * _MILLION,
            "trailingPE": price / income["DilutedEPS"],
            "beta": security["beta"],
            "earningsTimestamp": now + 28 * 86400,
            "targetMeanPrice": round(price * 1.1),
            "numberOfAnalystOpinions": sum(security["ratings"]),
            "profitMargins": income["NetIncome"] / income["TotalRevenue"],
            "returnOnEquity": income["NetIncome"] / (security["equity"] * _MILLION),
            "revenueGrowth": security["growth"],
            "estimates": {"this_year": security["growth"], "next_year": round(0.9 * security["growth"], 3)},
        }

    def history(self, symbol: str, span: Span = "max") -> Json:
        return _history(symbol) if symbol in _ALL else {}

    def statements(self, symbol: str, flows: Sequence[str], balances: Sequence[str]) -> list[Json]:
        return [
            {"frequency": "annual", "end": f"{_LAST_DAY.year - back}-06-30", "lines": _year(_COMPANIES[symbol], back)}
            for back in range(_YEARS if symbol in _COMPANIES else 0)
        ]

    def prices(self, symbols: Sequence[str]) -> Json:
        return {symbol: _ALL[symbol]["price"] for symbol in symbols if symbol in _ALL}

    def news(self, symbol: str) -> list[Json]:
        return [
            {
                "content": {
                    "title": title,
                    "canonicalUrl": {"url": f"https://example.com/fictional/{_key(title)}"},
                    "provider": {"displayName": "Fictional Newswire"},
                    "pubDate": f"{_LAST_DAY - timedelta(1 + 4 * age)}T12:00:00Z",
                }
            }
            for age, title in enumerate(_ALL.get(symbol, {}).get("news", []))
        ]

    def search(self, text: str) -> list[Json]:
        found = [s for s in TICKERS if text in _ALL[s]["name"].lower() or s.lower().startswith(text)]
        return [{"symbol": s, "longname": _name(s), "quoteType": self.info(s)["quoteType"]} for s in found]

    def screen(self, screen: Screen) -> list[Json]:
        quotes = sorted(map(self.info, _COMPANIES), key=lambda info: -info["marketCap"])
        if screen.industry:
            quotes += [peer for symbol in _COMPANIES for peer in _peers(self.info(symbol))]
        return [quote for quote in quotes if "us" in screen.regions and _passes(quote, screen)][: screen.limit]

    def ratings(self, symbol: str) -> Json:
        if symbol not in _COMPANIES:
            return {}
        grades = ("strong_buy", "buy", "hold", "sell", "strong_sell")
        now = dict(zip(grades, _COMPANIES[symbol]["ratings"], strict=True))
        upgrade = {"day": str(_LAST_DAY - timedelta(40)), "firm": "Fictional Brokers", "action": "up"}
        before = now | {"buy": now["buy"] - 1, "hold": now["hold"] + 1}
        return {
            "counts": [{"months_ago": ago} | month for ago, month in enumerate((now, now, before, before))],
            "changes": [upgrade | {"grade": "Buy", "earlier_grade": "Hold"}],
        }

    def fund(self, symbol: str) -> Json:
        if "expense_ratio" not in (fund := _ALL.get(symbol, {})):
            return {}
        if "category" in fund:
            return {"category": fund["category"], "expense_ratio": fund["expense_ratio"]}
        caps = {s: c["price"] * c["shares"] for s, c in _COMPANIES.items()}
        weights = {s: round(cap / sum(caps.values()), 4) for s, cap in sorted(caps.items(), key=lambda p: -p[1])}
        return {
            "category": "Large Blend",
            "expense_ratio": fund["expense_ratio"],
            "holdings": [{"symbol": s, "name": _name(s), "weight": weight} for s, weight in weights.items()],
            "sectors": {_key(_COMPANIES[s]["sector"]).replace("-", "_"): weight for s, weight in weights.items()},
            "asset_classes": {"stock": 1.0},
        }


def _peers(company: Json) -> list[Json]:
    """Rivals that exist only in a screen of their industry."""
    shared = {key: company[key] for key in ("quoteType", "currency", "regularMarketTime", "sectorKey", "industryKey")}
    return [
        shared | {"symbol": f"PEER{n}{DEMO_SUFFIX}", "longName": f"Fictional peer {n}", "trailingPE": pe}
        for n, pe in enumerate(_COMPANIES[company["symbol"]]["peers"], 1)
    ]


def _passes(info: Json, screen: Screen) -> bool:
    ranges = (
        (screen.min_market_cap, info.get("marketCap", math.nan), screen.max_market_cap),
        (screen.min_pe, info["trailingPE"], screen.max_pe),
        (screen.min_dividend_yield, info.get("dividendYield", 0) / 100, None),
        (None, info.get("beta", math.nan), screen.max_beta),
    )
    within = all((low is None or low <= value) and (high is None or value <= high) for low, value, high in ranges)
    groups = ((screen.sector, info["sectorKey"]), (screen.industry, info["industryKey"]))
    return within and all(wanted is None or _key(wanted) == key for wanted, key in groups)
