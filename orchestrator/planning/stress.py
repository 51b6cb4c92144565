"""Past crashes, and what stands in for a security that was not there to go through them."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from advisor_core.messages import Message
from orchestrator.planning.performance import Prices, beta
from orchestrator.planning.positions import Security


@dataclass(frozen=True)
class Episode:
    """From the S&P 500's closing peak to its closing low."""

    id: str
    name: str
    start: date
    end: date


EPISODES = (
    Episode("dot_com", Message("Dot-com crash (2000–02)"), date(2000, 3, 24), date(2002, 10, 9)),
    Episode("financial_crisis", Message("Financial crisis (2008)"), date(2007, 10, 9), date(2009, 3, 9)),
    Episode("covid", Message("Covid crash (2020)"), date(2020, 2, 19), date(2020, 3, 23)),
    Episode("rate_shock", Message("Rate shock (2022)"), date(2022, 1, 3), date(2022, 10, 12)),
)
MARKET = ("SPY", "^SP500TR", "^GSPC")
SECTOR_FUNDS = {
    "Technology": "XLK",
    "Communication Services": "XLK",  # it held the telecoms, Alphabet and Meta until 2018
    "Financial Services": "XLF",
    "Real Estate": "XLF",  # it held the property trusts until 2016
    "Healthcare": "XLV",
    "Consumer Cyclical": "XLY",
    "Consumer Defensive": "XLP",
    "Energy": "XLE",
    "Industrials": "XLI",
    "Basic Materials": "XLB",
    "Utilities": "XLU",
}
# A fund's stand-ins, by the first of these that its name or category holds.
_FUND_STAND_INS = (
    (r"high.yield (corporate|bond)", ("VWEHX",)),
    (r"long.(term )?(treasury|government)|20\+ year", ("VUSTX",)),
    (r"emerging|\bemg\b", ("EEM", "VEIEX")),
    (r"nasdaq|qqq|technology", ("QQQ", "XLK")),
    (r"\bgold\b", ("GC=F",)),
    (r"target.(date|retirement)|freedom 20|lifestrategy|balanced|allocation", ("VBINX",)),
)
_CLASS_STAND_INS = {"bonds": ("WFBIX", "VBMFX"), "international_stocks": ("VGTSX",)}
BETA_LIMITS = (0.5, 2.0)
"""In a crash everything falls together, so a beta from calmer years is trusted only between these."""
BETA_WEEKS = 260
_HOLIDAY = np.timedelta64(7, "D")


def stand_ins(security: Security) -> list[str]:
    """Tickers with long histories that behave like it, nearest first."""
    if not security.is_fund:
        sector = SECTOR_FUNDS.get(security.sector or "")
        return [sector, *MARKET] if sector else list(MARKET)
    described = f"{security.name} {security.category}"
    nearest = next((found for words, found in _FUND_STAND_INS if re.search(words, described, re.IGNORECASE)), ())
    if security.asset_class == "bonds":
        return [*(ticker for ticker in nearest if ticker in ("VWEHX", "VUSTX")), *_CLASS_STAND_INS["bonds"]]
    return [*nearest, *_CLASS_STAND_INS.get(security.asset_class, ()), *MARKET]


def episode_return(prices: Prices, episode: Episode) -> float | None:
    """The total return, if there are prices at both ends."""
    ends = np.array([episode.start, episode.end], dtype="datetime64[D]")
    indexes = np.searchsorted(prices.days, ends, side="right") - 1
    if indexes[0] < 0 or (ends - prices.days[indexes] > _HOLIDAY).any():
        return None
    return float(prices.adjusted[indexes[1]] / prices.adjusted[indexes[0]] - 1)


def sensitivity(own: Prices, stand_in: Prices) -> float:
    """The beta to a stand-in, on weekly returns because markets close at different hours. 1 where it is unknown."""
    weeks = np.intersect1d(own.days, stand_in.days)[::-5][:BETA_WEEKS][::-1]
    measured = beta(own.on(weeks, own.adjusted), stand_in.on(weeks, stand_in.adjusted))
    return 1.0 if measured is None else min(max(measured, BETA_LIMITS[0]), BETA_LIMITS[1])


def scaled(stand_in_return: float, by: float) -> float:
    """A return with its logarithm scaled, so that no loss passes 100%."""
    return float((1 + stand_in_return) ** by - 1)
