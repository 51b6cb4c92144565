"""Broad index funds worth considering, by where they are sold and by their role in a portfolio.

Only tickers are listed here. Every name, cost, size and return comes from the data source.
"""

from typing import Literal

from advisor_core.messages import Message

Market = Literal["us", "uk", "europe", "canada"]
Role = Literal[
    "world_stocks",
    "us_stocks",
    "international_stocks",
    "emerging_markets",
    "home_stocks",
    "small_companies",
    "dividend_stocks",
    "real_estate",
    "bonds",
    "short_bonds",
    "inflation_bonds",
]

ROLES: dict[Role, str] = {
    "world_stocks": Message("World stocks"),
    "us_stocks": Message("US stocks"),
    "international_stocks": Message("International stocks"),
    "emerging_markets": Message("Emerging markets"),
    "home_stocks": Message("Home market stocks"),
    "small_companies": Message("Small companies"),
    "dividend_stocks": Message("Dividend stocks"),
    "real_estate": Message("Real estate"),
    "bonds": Message("Bonds"),
    "short_bonds": Message("Short government bonds"),
    "inflation_bonds": Message("Inflation-linked bonds"),
}
CORE: tuple[Role, ...] = ("world_stocks", "us_stocks", "international_stocks", "emerging_markets", "bonds")
"""What a whole portfolio can be built from. The other roles are tilts."""

HOME_MARKETS: dict[str, Market] = {"USD": "us", "GBP": "uk", "EUR": "europe", "CHF": "europe", "CAD": "canada"}
"""Retail investors in Europe and the UK generally cannot buy US funds, so each market has its own list."""

# Within a role the broadest comes first. It is the pick when the source gives nothing to choose by.
CANDIDATES: dict[Market, dict[Role, tuple[str, ...]]] = {
    "us": {
        "world_stocks": ("VT", "ACWI"),
        "us_stocks": ("VTI", "ITOT", "VOO", "IVV"),
        "international_stocks": ("VEA", "IEFA", "SCHF"),
        "emerging_markets": ("VWO", "IEMG"),
        "small_companies": ("VB", "IJR"),
        "dividend_stocks": ("VYM", "SCHD", "VIG"),
        "real_estate": ("VNQ", "SCHH"),
        "bonds": ("BND", "AGG", "SCHZ"),
        "short_bonds": ("VGSH", "SCHO"),
        "inflation_bonds": ("SCHP", "TIP"),
    },
    "uk": {
        "world_stocks": ("VWRP.L", "SSAC.L", "SWDA.L"),
        "us_stocks": ("VUAG.L", "CSP1.L"),
        "emerging_markets": ("EMIM.L", "VFEM.L"),
        "home_stocks": ("ISF.L", "VUKE.L"),
        "bonds": ("VAGP.L", "IGLT.L"),
    },
    "europe": {
        "world_stocks": ("VWCE.DE", "IUSQ.DE", "EUNL.DE"),
        "us_stocks": ("SXR8.DE", "VUAA.DE"),
        "emerging_markets": ("IS3N.DE", "VFEA.DE"),
        "home_stocks": ("EXSA.DE", "EUNK.DE"),
        "bonds": ("VAGF.DE", "EUNA.DE"),
    },
    "canada": {
        "world_stocks": ("XEQT.TO", "VEQT.TO"),
        "us_stocks": ("XUU.TO", "VUN.TO", "VFV.TO"),
        "international_stocks": ("XEF.TO", "VIU.TO"),
        "emerging_markets": ("XEC.TO", "VEE.TO"),
        "home_stocks": ("XIC.TO", "VCN.TO"),
        "bonds": ("ZAG.TO", "VAB.TO"),
    },
}
DEMO_CANDIDATES: dict[Role, tuple[str, ...]] = {
    "us_stocks": ("ATLS.DEMO",),
    "international_stocks": ("ORBT.DEMO",),
    "bonds": ("KEEL.DEMO",),
}
