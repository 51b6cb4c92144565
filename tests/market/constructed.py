"""Securities made for one case each. `invented` serves them with the stand-in's cast, `yahoo` with the recordings."""

from datetime import date

import pytest

from tests.support.recordings import replaying, write_recording
from tests.support.standin.companies import LAST_DAY, weekdays


def quarterly(first_year, amounts):
    """One amount for each year from `first_year`, paid four times, ending by the last day."""
    paid = {
        f"{first_year + n}-{month:02}-10": amount
        for n, amount in enumerate(amounts)
        for month in (2, 5, 8, 11)
        if amount
    }
    return {day: amount for day, amount in paid.items() if day <= str(LAST_DAY)}


def security(symbol, name, closes=(100,) * 70, *, kind="EQUITY", currency="USD", info=None, modules=None, **more):
    info = info or {}
    return {
        "symbol": symbol,
        "name": name,
        "type": kind,
        "currency": currency,
        "timezone": "America/New_York",
        "bars": [[str(day), *[close] * 4, 1000] for day, close in zip(weekdays(len(closes)), closes, strict=True)],
        "modules": {"summaryDetail": {"currency": currency} | info} | (modules or {}),
        "quote": {},
        "statements": {},
        "news": [],
        **more,
    }


def landlord(symbol, industry, region, cap, pe, currency="USD", name=None, closes=(100,) * 70, info=None, **more):
    """No other company is in real estate, so these join nobody else's peers."""
    about = {"sector": "Real Estate", "industry": industry, "marketCap": cap, "trailingPE": pe}
    about |= {"financialCurrency": currency} | (info or {})
    return security(symbol, name or f"{symbol} Estates", closes, currency=currency, info=about, region=region, **more)


def statements(**lines):
    """The same annual figures for each of three years."""
    return {f"annual{line}": {f"{year}-12-31": value for year in (2023, 2024, 2025)} for line, value in lines.items()}


def payer(symbol, dividends, percent_yield=4, **lines):
    info = {"dividendYield": percent_yield, "financialCurrency": "USD", "marketCap": 1e10}
    return security(
        symbol, f"{symbol} Mills", (50,) * 2400, info=info, dividends=dividends, statements=statements(**lines)
    )


def fund(symbol, cost, assets, holdings=()):
    held = [{"symbol": name, "holdingName": name, "holdingPercent": weight} for name, weight in holdings]
    modules = {
        "fundProfile": {"categoryName": "Blend", "feesExpensesInvestment": {"annualReportExpenseRatio": cost}},
        "topHoldings": {"holdings": held},
        "summaryProfile": {"longBusinessSummary": "An invented fund."},
    }
    return security(symbol, f"{symbol} Fund", kind="ETF", info={"totalAssets": assets}, modules=modules)


def minor_units(symbol, currency):
    info = {"marketCap": 5e9, "targetMeanPrice": 1500, "bookValue": 5, "priceToBook": 250}
    return security(symbol, f"{symbol} Mines", (1250,) * 70, currency=currency, info=info, dividends={"2026-01-15": 25})


def _note(day, firm, action, before, after, target):
    seconds = (date.fromisoformat(day) - date(1970, 1, 1)).days * 86400
    grades = {"firm": firm, "action": action, "fromGrade": before, "toGrade": after}
    return grades | {"epochGradeDate": seconds, "currentPriceTarget": target}


_NOTES = [
    _note("2026-02-20", "North", "up", "Hold", "Buy", 130),
    _note("2026-01-15", "South", "down", "Buy", "Hold", 0),
    _note("2025-12-01", "East", "up", "Sell", "Hold", 95),
    _note("2025-06-01", "West", "down", "Buy", "Sell", 70),
]
_SOUND = {"TotalRevenue": 1000, "OperatingIncome": 260, "NetIncome": 200, "OperatingCashFlow": 300}
_SOUND |= {"CapitalExpenditure": -50, "CashDividendsPaid": -100}
_TRUST = _SOUND | {"NetIncome": 80, "ReconciledDepreciation": 120, "CashDividendsPaid": -150}

SECURITIES = [
    minor_units("PENCE.L", "GBp"),
    minor_units("CENTS.JO", "ZAc"),
    minor_units("AGORA.TA", "ILA"),
    security("SLIP.L", "Slipshod", [600] * 60 + [6.1, 6.2] + [630] * 7 + [6.4], currency="GBp"),
    security("F", "Ford Motor Company"),
    security("FORD", "Forward Industries, Inc."),
    security("RATED", "Rated Works", modules={"upgradeDowngradeHistory": {"history": _NOTES}}),
    security("UNRATED", "Unrated Works", modules={"upgradeDowngradeHistory": {"history": []}}),
    *(landlord(f"RET{n}", "REIT - Retail", "us", n * 1e9, 10 * n) for n in (1, 2, 3, 4)),
    landlord("RET4-B", "REIT - Retail", "us", 3.9e9, 99, name="RET4 Estates"),
    landlord("RETOTC", "REIT - Retail", "us", 9e9, 99, quote={"exchange": "PNK"}),
    landlord("RETLOSS", "REIT - Retail", "us", 8e9, None),
    *(landlord(f"OFF{n}", "REIT - Office", "us", n * 1e9, 20) for n in range(1, 8)),
    *(landlord(f"80{n}.T", "REIT - Office", "jp", n * 1e10, 20, "JPY") for n in (1, 2, 3)),
    landlord("OFF.PA", "REIT - Office", "fr", 1e9, 20, "EUR"),
    landlord("ODD", "Lighthouses", "us", 1e6, 20),
    landlord(
        "TRUST", "REIT - Hotel & Motel", "us", 1600, 20, info={"dividendYield": 5}, statements=statements(**_TRUST)
    ),
    payer("STEADY", quarterly(2018, [0.4 * 1.05**n for n in range(9)]), **_SOUND),
    payer("CUTTER", quarterly(2018, [1] * 7 + [0.5, 0.5]), 12, **_SOUND | {"NetIncome": -40, "OperatingCashFlow": 100}),
    payer("LAPSED", quarterly(2018, [1] * 6), None, **_SOUND),
    fund("VB", 0.0005, 6e10, [("AAA", 0.05), ("BBB", 0.02)]),
    fund("IJR", 0.0006, 9e10, [("AAA", 0.03), ("CCC", 0.04)]),
    fund("VGSH", 0.0003, 1e10),
    fund("SCHO", 0.0003, 2e10),
]


@pytest.fixture
def invented(standin):
    standin.add(*SECURITIES)
    return standin


@pytest.fixture(scope="session")
def constructed_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("constructed")
    for record in SECURITIES:
        write_recording(folder, record)
    with replaying("--also", folder) as server:
        yield server


@pytest.fixture
def yahoo(constructed_server, monkeypatch):
    """The recordings and the invented securities, with no requests counted and no faults set."""
    for name, value in constructed_server.environment.items():
        monkeypatch.setenv(name, value)
    constructed_server.reset()
    return constructed_server
