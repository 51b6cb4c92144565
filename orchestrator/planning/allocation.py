"""What kind of asset a security is, what a portfolio owns once its funds are opened up, and a model portfolio."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations

from advisor_core.messages import Message
from orchestrator.planning.positions import AssetClass, Portfolio, totals

MODEL_FUNDS: dict[AssetClass, str] = {"us_stocks": "VTI", "international_stocks": "VEA", "bonds": "BND"}
"""The broad, cheap fund to buy for a class in which no fund is held."""
EMERGING_FUND = "VWO"
INTERNATIONAL_SHARE = 0.35
"""Of stocks. Roughly the weight of markets outside the US in world indexes."""
EMERGING_SHARE = 0.25
"""Of international stocks, on the same ground."""

SAME_INDEX = (
    frozenset({"SPY", "VOO", "IVV", "SPLG", "SPYM", "VFIAX", "VFINX", "FXAIX", "SWPPX"}),
    frozenset({"VTI", "VTSAX", "VTSMX"}),
    frozenset({"QQQ", "QQQM"}),
    frozenset({"VXUS", "VTIAX"}),
    frozenset({"VEA", "VTMGX"}),
    frozenset({"VWO", "VEMAX"}),
    frozenset({"BND", "VBTLX"}),
    frozenset({"GOOG", "GOOGL"}),
    frozenset({"BRK-A", "BRK-B"}),
)
"""Funds on one index, and classes of one share. The IRS may treat them as substantially identical."""

# Tried in order on a fund's name and category.
_FUND_WORDS: tuple[tuple[AssetClass, str], ...] = (
    ("cash", r"money market|money fund|cash reserves|t-bill|0-3 month"),
    (
        "other",
        r"target.(date|retirement)|freedom 20|lifestrategy|balanced|allocation|bitcoin|ether(eum)?|digital assets",
    ),
    ("other", r"(gold|silver)(?! miners)|commodit(y|ies)"),
    ("bonds", r"bonds?|treasur(y|ies)|aggregate|fixed.income|muni(cipal)?s?|tips|gilts?|government|bank loan|bd"),
    ("international_stocks", r"international|intl|foreign|developed|emerging|emg|eafe|ex.u\.?s|europe(an)?|pacific"),
    ("international_stocks", r"asia|japan|china|india|latin america|canad(a|ian)|uk|ftse 100|dax|stoxx"),
    ("us_stocks", r"s&p 500|nasdaq|russell|u\.?s\.?a?"),
)


def classify_fund(description: str, currency: str) -> AssetClass:
    """A fund's class, from its name and category. Funds that mix classes are `other`."""
    for asset_class, words in _FUND_WORDS:
        if re.search(rf"\b(?:{words})\b", description, re.IGNORECASE):
            return asset_class
    return "us_stocks" if currency == "USD" else "international_stocks"


def twins(ticker: str) -> frozenset[str]:
    """The ticker, and any that is the same investment under another name."""
    return next((family for family in SAME_INDEX if ticker in family), frozenset({ticker}))


COMPANY_LIMIT = 0.10
"""The usual planner's ceiling for one company."""
SECTOR_LIMIT = 0.40
"""Above the weight of technology, the largest sector, in the US market."""
COSTLY_FUND = 0.005
"""Several times what an index fund charges."""


@dataclass(frozen=True)
class FundContents:
    """Weights within a fund. Sources list only its largest holdings, so what follows from them is a floor."""

    as_of: date
    source: str
    expense_ratio: float | None = None
    holdings: Mapping[str, float] = field(default_factory=dict)
    sectors: Mapping[str, float] = field(default_factory=dict)


def company_values(portfolio: Portfolio, funds: Mapping[str, FundContents]) -> dict[str, float]:
    """The value in each company, held directly or through funds, with its share classes as one."""
    amounts: list[tuple[str, float]] = []
    for position in portfolio.positions:
        if not position.security.is_fund:
            amounts.append((position.ticker, position.value))
        elif contents := funds.get(position.ticker):
            amounts += [(ticker, weight * position.value) for ticker, weight in contents.holdings.items()]
    held = portfolio.securities
    return totals((max(twins(ticker), key=lambda twin: (twin in held, twin)), value) for ticker, value in amounts)


def sector_values(portfolio: Portfolio, funds: Mapping[str, FundContents]) -> dict[str, float]:
    """The value in each sector, as far as it is known."""
    amounts: list[tuple[str, float]] = []
    for position in portfolio.positions:
        if not position.security.is_fund and position.security.sector:
            amounts.append((position.security.sector, position.value))
        elif (contents := funds.get(position.ticker)) and position.security.asset_class != "bonds":
            amounts += [(sector, weight * position.value) for sector, weight in contents.sectors.items() if weight]
    return {Message(sector): value for sector, value in totals(amounts).items()}


def overlaps(funds: Mapping[str, FundContents]) -> dict[tuple[str, str], float]:
    """For each pair of funds that share holdings, the weight that they have in common, largest first."""
    shared = {
        (first, second): sum(
            min(weight, funds[second].holdings.get(ticker, 0)) for ticker, weight in funds[first].holdings.items()
        )
        for first, second in combinations(funds, 2)
    }
    return {pair: weight for pair, weight in sorted(shared.items(), key=lambda item: -item[1]) if weight > 0}
