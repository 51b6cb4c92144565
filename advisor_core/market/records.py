"""Yahoo's replies as typed records, with its mixed units put right: money in major units, rates as fractions."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, ValidationError

from advisor_core.facts import finite

Kind = Literal["stock", "fund", "index", "currency", "future", "crypto", "other"]
Number = Annotated[float | None, BeforeValidator(finite)]

_MINOR_UNITS = {"GBp": ("GBP", 100), "GBX": ("GBP", 100), "ZAc": ("ZAR", 100), "ILA": ("ILS", 100)}
_MINOR_UNITS |= {"ZAC": ("ZAR", 100), "USX": ("USD", 100), "KWF": ("KWD", 1000)}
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


def major_currency(quoted: str | None) -> tuple[str, int]:
    """The ISO code behind a quote's currency, and how many quoted units make one. XXX is ISO's "no currency"."""
    return _MINOR_UNITS.get(quoted or "", ((quoted or "XXX").upper(), 1))


def _scaled(value: Any, divisor: float) -> float | None:
    return None if (number := finite(value)) is None else round(number / divisor, 12)


def _positive(value: Any) -> float | None:
    return number if (number := finite(value)) is not None and number > 0 else None


def _day(epoch: Any) -> date | None:
    return None if (seconds := finite(epoch)) is None else datetime.fromtimestamp(seconds, UTC).date()


def _is_secondary(quote: dict[str, Any]) -> bool:
    return quote.get("exchange") in _SECONDARY_VENUES or bool(_FOREIGN_LINE.fullmatch(quote["symbol"]))


def _price_to_book(info: dict[str, Any], per_major: int) -> float | None:
    """Yahoo's own ratio divides pence by pounds, so it is worked out again wherever the quote is in a minor unit."""
    if per_major == 1:
        return _positive(info.get("priceToBook"))
    price, book = _positive(info.get("regularMarketPrice")), _positive(info.get("bookValue"))
    return price / per_major / book if price and book else None


class Record(BaseModel):
    """Shared through the cache, so never changed."""

    model_config = ConfigDict(frozen=True)


class Consensus(Record):
    """What brokers' analysts expect of the price."""

    mean: Number
    median: Number
    low: Number
    high: Number
    analysts: Number
    view: str | None


class Estimates(Record):
    """Brokers' forecasts of revenue growth, for the fiscal year under way and the one after."""

    this_year: Number = None
    next_year: Number = None


class Listing(Record):
    """A security as the source describes it today."""

    symbol: str
    name: str
    kind: Kind
    currency: str
    statement_currency: str | None
    exchange: str | None
    secondary: bool
    """A line on a venue that mostly quotes companies listed elsewhere."""
    country: str | None
    sector: str | None
    industry: str | None
    sector_key: str | None
    industry_key: str | None
    website: str | None
    summary: str | None
    employees: Number
    quoted_on: date | None
    price: Number
    market_cap: Number
    pe_ratio: Number
    forward_pe: Number
    price_to_book: Number
    ev_to_ebitda: Number
    net_margin: Number
    return_on_equity: Number
    quarterly_revenue_growth: Number
    dividend_yield: Number
    payout_ratio: Number
    ex_dividend: date | None
    beta: Number
    expense_ratio: Number
    fund_assets: Number
    next_earnings: date | None
    consensus: Consensus
    estimates: Estimates
    trailing_eps: Number
    """Negative for a loss, which has no P/E."""
    cik: int | None
    """The SEC's number for the company, if the source lists filings of it."""

    @property
    def earnings(self) -> float | None:
        """For each listed share over the last twelve months, in the price's currency."""
        if self.price and self.pe_ratio:
            return self.price / self.pe_ratio
        # Across two currencies, the source's figure may be in either.
        return self.trailing_eps if self.statement_currency in (None, self.currency) else None

    @classmethod
    def parse(cls, info: dict[str, Any]) -> Self:
        """From yfinance's `info`, or a screener's quote."""
        currency, per_major = major_currency(info.get("currency"))
        reported_in, quoted_on = info.get("financialCurrency"), _day(info.get("regularMarketTime"))
        earnings = [_day(info.get(key)) for key in ("earningsTimestamp", "earningsTimestampStart")]
        percent_yield, view = _scaled(info.get("dividendYield"), 100), info.get("recommendationKey")
        statement_currency = major_currency(reported_in)[0] if reported_in else None
        # Yahoo divides a price in one currency by a balance sheet in another, unconverted.
        one_currency = statement_currency in (None, currency)
        return cls(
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
            employees=_positive(info.get("fullTimeEmployees")),
            quoted_on=quoted_on,
            price=_scaled(info.get("regularMarketPrice"), per_major),
            market_cap=_positive(info.get("marketCap")),  # in major units, even beside a price in pence
            pe_ratio=_positive(info.get("trailingPE")),
            forward_pe=_positive(info.get("forwardPE")),
            price_to_book=_price_to_book(info, per_major) if one_currency else None,
            ev_to_ebitda=_positive(info.get("enterpriseToEbitda")) if one_currency else None,
            net_margin=info.get("profitMargins") or None,  # Yahoo writes 0 for a margin that it does not have
            return_on_equity=info.get("returnOnEquity"),
            quarterly_revenue_growth=info.get("revenueGrowth"),
            dividend_yield=info.get("yield") if percent_yield is None else percent_yield,
            payout_ratio=info.get("payoutRatio"),
            ex_dividend=_day(info.get("exDividendDate")),
            beta=info.get("beta", info.get("beta3Year")),
            expense_ratio=_scaled(info.get("netExpenseRatio"), 100) or _positive(info.get("annualReportExpenseRatio")),
            fund_assets=_positive(info.get("totalAssets")),
            next_earnings=min((day for day in earnings if day and quoted_on and day > quoted_on), default=None),
            estimates=info.get("estimates") or Estimates(),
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


class Headline(Record):
    """An item of the source's news list. It may be about another company."""

    title: str
    url: str
    publisher: str
    published: AwareDatetime
    summary: str | None = None

    @classmethod
    def parse_all(cls, items: list[dict[str, Any]]) -> list[Self]:
        """The items of yfinance's `get_news` that have a title, a link and a date."""
        headlines = []
        for content in (item.get("content") or {} for item in items):
            fields = {
                "title": content.get("title"),
                "url": (content.get("canonicalUrl") or content.get("clickThroughUrl") or {}).get("url"),
                "publisher": (content.get("provider") or {}).get("displayName") or "Yahoo Finance",
                "published": content.get("pubDate"),
                "summary": content.get("summary") or None,
            }
            try:
                headlines.append(cls.model_validate(fields))
            except ValidationError:
                continue
        return headlines


class Match(Record):
    """A search result."""

    symbol: str
    name: str
    kind: Kind
    secondary: bool = False

    @classmethod
    def parse(cls, quote: dict[str, Any]) -> Self:
        """From a quote of yfinance's `Search`."""
        name = quote.get("longname") or quote.get("shortname") or quote["symbol"]
        kind = _KINDS.get(quote.get("quoteType", ""), "other")
        return cls(symbol=quote["symbol"], name=name, kind=kind, secondary=_is_secondary(quote))


class Column(Record):
    """The lines of a company's statements for one period, as the source stamped them."""

    frequency: Literal["annual", "quarterly", "trailing"]
    end: date
    months: int | None = None
    currency: str | None = None
    lines: dict[str, float]


class RatingCount(Record):
    """How many analysts held each view in one month."""

    months_ago: int
    strong_buy: int
    buy: int
    hold: int
    sell: int
    strong_sell: int


class RatingChange(Record):
    """One broker's note. Yahoo's actions are up, down, init, main and reit."""

    day: date
    firm: str
    action: str
    grade: str
    earlier_grade: str = ""
    target: Annotated[float | None, BeforeValidator(_positive)] = None


class Ratings(Record):
    """Brokers' ratings, each list newest first."""

    counts: list[RatingCount] = []
    changes: list[RatingChange] = []


class FundHolding(Record):
    """One of a fund's largest holdings."""

    symbol: str
    name: str
    weight: float


class Fund(Record):
    """What a fund holds and costs. Weights are fractions of the fund."""

    category: str | None = None
    family: str | None = None
    expense_ratio: Number = None
    turnover: Number = None
    holdings: list[FundHolding] = []
    sectors: dict[str, float] = {}
    asset_classes: dict[str, float] = {}


class Screen(Record):
    """Which stocks to list, largest first. A bound on the market cap is in the listing's currency."""

    regions: tuple[str, ...] = ("us",)
    sector: str | None = None
    industry: str | None = None
    min_market_cap: float | None = None
    max_market_cap: float | None = None
    min_pe: float | None = None
    max_pe: float | None = None
    min_dividend_yield: float | None = None
    max_beta: float | None = None
    limit: int = 25
