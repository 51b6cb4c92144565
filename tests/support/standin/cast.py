"""The securities that every stand-in serves. All names and figures are invented.

VELM     files with the SEC, which has its year 2025 while Yahoo stops at September. Split 4 for 1 in June 2024.
TOLV     files with the SEC. Its year ends in June, so two quarters are newer than its last year.
KESB     a bank that files with the SEC
PLNO     a US stock that the SEC does not know, with no peers and no news
SUMK     an ADR of five shares, with statements in yen and a 20-F
ORRN.L   quoted in pence, with statements in dollars
WALD.DE  quoted and reported in euros
WIDE     a stock fund that holds the first three, and CALM a bond fund

VELM, TOLV and KESB have four peers each. The indices, the yields, SPY and the currency pairs keep their real symbols,
because the product asks for them by name.
"""

from datetime import date
from functools import cache

from tests.support.standin.companies import company, exchange_rates, fund, priced, walk

CHIPS = {"sector": "Technology", "industry": "Semiconductors"}
SOFTWARE = {"sector": "Technology", "industry": "Software - Infrastructure"}
BANKS = {"sector": "Financial Services", "industry": "Banks - Regional", "bank": True}


def _companies():
    yield company(
        "VELM",
        "Velmora Circuits, Inc.",
        **CHIPS,
        price=90.0,
        revenue=20e9,
        growth=0.25,
        margin=0.31,
        shares=1.2e9,
        payout=0.01,
        beta=1.4,
        splits={"2024-06-10": 4},
        cik=9000001,
        yahoo_until=date(2025, 9, 30),
        news=[
            "Velmora Circuits beats earnings estimates and raises its outlook",
            "Velmora Circuits wins a record order for its new chip",
            "Regulators open a probe into Velmora Circuits",
            "Five kitchen gadgets that are worth the money",
        ],
    )
    yield company(
        "TOLV",
        "Tolvane Software Corporation",
        **SOFTWARE,
        price=80.0,
        revenue=10e9,
        growth=0.1,
        margin=0.26,
        shares=5e8,
        year_ends_in=6,
        cik=9000002,
        news=["Tolvane Software raises its dividend as profit grows", "Tolvane Software names a new finance chief"],
    )
    yield company(
        "KESB",
        "Kesbury Bancorp",
        **BANKS,
        price=40.0,
        revenue=8e9,
        growth=0.04,
        margin=0.31,
        shares=6e8,
        payout=0.08,
        cik=9000003,
        news=["Kesbury Bancorp cuts jobs as loan losses rise"],
    )
    yield company("PLNO", "Plinno Tools, Inc.")
    yield company(
        "SUMK",
        "Sumikaro Instruments Co., Ltd.",
        sector="Healthcare",
        industry="Medical Devices",
        reports_in="JPY",
        revenue=750e9,
        cik=9000004,
        form="20-F",
        shares_in_one=5,
    )
    yield company(
        "ORRN.L",
        "Orrinder Energy plc",
        sector="Energy",
        industry="Oil & Gas Integrated",
        price=480.0,
        currency="GBp",
        reports_in="USD",
        shares=2e9,
        beta=0.7,
        news=["Orrinder Energy starts a share buyback"],
    )
    yield company("WALD.DE", "Waldemark Maschinen AG", industry="Specialty Industrial Machinery", currency="EUR")


def _peers():
    """Each earns 3.80 a share."""
    groups = (
        ("CHP", CHIPS, (76, 95, 114, 133)),
        ("SFT", SOFTWARE, (57, 76, 95, 114)),
        ("BNK", BANKS, (38, 42, 46, 50)),
    )
    for start, group, prices in groups:
        for letter, price in zip("ABCD", prices, strict=True):
            yield company(start + letter, **group, price=float(price), days=300)


def _market():
    for symbol, name, last, growth in (("^GSPC", "S&P 500", 6000, 0.07), ("^SP500TR", "S&P 500 (TR)", 13000, 0.09)):
        yield priced(symbol, name, walk(symbol, last, growth=growth, noise=0), kind="INDEX")
    for symbol, name, percent in (("^TNX", "Ten-year yield", 4.0), ("^IRX", "Three-month yield", 3.5)):
        yield priced(symbol, name, walk(symbol, percent, growth=0, beta=0), kind="INDEX")
    holdings = {"VELM": 0.08, "TOLV": 0.04, "KESB": 0.02}
    yield fund("SPY", "Stand-in 500 Fund", price=600.0, holdings=holdings)
    yield fund("WIDE", "Widemere Total Market Fund", cost=0.0004, holdings=holdings)
    yield fund("CALM", "Calmwater Bond Fund", price=75.0, cost=0.0005, bonds=True)
    yield from exchange_rates()


@cache
def cast():
    """Shared by every test, so change only a copy: `standin.record(symbol)`."""
    return (*_companies(), *_peers(), *_market())
