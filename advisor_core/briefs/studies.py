"""What the data analyst's research skills take and answer."""

from typing import Annotated, Literal, Self

from babel import Locale
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from advisor_core.answers import Answer
from advisor_core.briefs.market import Company
from advisor_core.market.tickers import Ticker

MOST_COMPARED = 8
"""More columns than this do not fit a page."""

_COUNTRY_NAMES = {"uk": "gb", "usa": "us", "britain": "gb", "korea": "kr", "hong kong": "hk"}
_SECTOR_NAMES = {
    "tech": "Technology",
    "information technology": "Technology",
    "financials": "Financial Services",
    "finance": "Financial Services",
    "consumer staples": "Consumer Defensive",
    "consumer discretionary": "Consumer Cyclical",
    "materials": "Basic Materials",
    "communications": "Communication Services",
}


class Study(Answer):
    """An answer whose tables show what a reader needs. Its other facts are the inputs to their formulas."""

    company: Company | None = None
    peers: list[str] = Field([], description="The tickers that it is compared with, if any.")

    def listed_facts(self) -> list[str]:
        return []


def _country_code(text: str) -> str:
    typed = text.strip().lower()
    names = {name.lower(): code.lower() for code, name in Locale("en").territories.items()} | _COUNTRY_NAMES
    if (code := names.get(typed, typed)) not in names.values():
        raise ValueError(f"{text[:40]!r} is not a country; give a name or a code such as us or gb")
    return code


def _fraction(value: float | None) -> float | None:
    if value is not None and value >= 1:
        raise ValueError(f"yields are fractions, so write {value / 100:g} for {value:g}%")
    return value


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Tickers = Annotated[list[Ticker], BeforeValidator(_listed), Field(max_length=MOST_COMPARED)]
"""A list of tickers, which may also be typed as `AAPL, MSFT`."""
Span = Annotated[
    Literal["6mo", "ytd", "1y", "2y", "3y", "5y", "10y", "max"], Field(description="How far back to compare returns.")
]
Country = Annotated[
    str, AfterValidator(_country_code), Field(description="Where the stocks are listed: a name or a two-letter code.")
]
Sector = Annotated[
    str | None,
    AfterValidator(lambda name: name and _SECTOR_NAMES.get(name.strip().lower(), name.strip())),
    Field(max_length=80, description="A sector, such as Technology, Healthcare, Energy or Utilities."),
]
Industry = Annotated[str | None, Field(max_length=80, description="An industry, such as Semiconductors.")]
MarketCap = Annotated[float | None, Field(ge=0, description="A bound on the market cap, in that market's currency.")]
MaxPe = Annotated[float | None, Field(gt=0, description="The highest P/E. It leaves out companies with a loss.")]
MinYield = Annotated[
    float | None,
    Field(ge=0, description="The lowest dividend yield, as a fraction (0.03 is 3%)."),
    AfterValidator(_fraction),
]
MaxBeta = Annotated[float | None, Field(description="The highest beta. The market's is 1.")]
Order = Annotated[
    Literal["size", "pe_ratio", "dividend_yield"], Field(description="Largest, lowest P/E or highest yield first.")
]
Limit = Annotated[int, Field(ge=1, le=50, description="How many to list.")]


class Criteria(BaseModel):
    """What a stock must meet to pass a screen."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    country: Country = "us"
    sector: Sector = None
    industry: Industry = None
    min_market_cap: MarketCap = None
    max_market_cap: MarketCap = None
    max_pe: MaxPe = None
    min_dividend_yield: MinYield = None
    max_beta: MaxBeta = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.max_market_cap is not None and (self.min_market_cap or 0) > self.max_market_cap:
            raise ValueError("min_market_cap is above max_market_cap, so nothing could pass")
        return self
