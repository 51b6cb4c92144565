"""Facts from a listing: size, multiples, yield, beta and what brokers expect."""

from datetime import date

from advisor_core.briefs.market import Company
from advisor_core.facts import FactSheet
from advisor_core.market.market import Market
from advisor_core.market.records import Listing
from advisor_core.units import COUNT, FRACTION, NUMBER, RATIO, SHARES

_GAPS = {
    "market_cap": "No market cap: the source reports none.",
    "pe_ratio": "No P/E: the source reports none, as it does when earnings are zero or negative.",
    "dividend_yield": "No dividend yield: the source reports no dividend.",
    "beta": "No beta: the source reports none.",
}


def company_of(listing: Listing, market: Market) -> Company:
    """Who the security is."""
    return Company(**{name: value for name, value in listing if name in Company.model_fields}, fictional=market.is_demo)


def details_of(listing: Listing) -> dict[str, str]:
    """The same, for a reader."""
    details = {
        "Name": listing.name,
        "Type": listing.kind.capitalize(),
        "Sector": listing.sector,
        "Industry": listing.industry,
        "Country": listing.country,
        "Exchange": listing.exchange,
    }
    return {name: value for name, value in details.items() if value}


def record_metrics(sheet: FactSheet, listing: Listing, day: date, source: str) -> list[str]:
    """Today's key figures. Returns the gaps among them."""
    sheet.record("market_cap", listing.market_cap, listing.currency, day, source, "Market cap")
    record_multiples(sheet, listing, day, source)
    sheet.record("dividend_yield", listing.dividend_yield, FRACTION, day, source, "Dividend yield")
    sheet.record("beta", listing.beta, NUMBER, day, source, "Beta")
    return [gap for fact_id, gap in _GAPS.items() if fact_id not in sheet] if listing.kind == "stock" else []


def record_multiples(sheet: FactSheet, listing: Listing, day: date, source: str) -> None:
    """Each P/E as the price on the sheet over earnings for one listed share, so that the three always agree."""
    price = _quoted_price(sheet, listing)
    for fact_id, label, earnings, earnings_label in (
        ("pe_ratio", "P/E", "trailing_eps", "Trailing EPS"),
        ("forward_pe", "Forward P/E", "forward_eps", "Forward EPS"),
    ):
        if multiple := getattr(listing, fact_id):
            sheet.record(
                earnings, price / multiple, sheet["price"].unit, day, f"{source}: price over P/E", earnings_label
            )
            sheet.derive(fact_id, f"price / {earnings}", RATIO, label)


def record_listed_shares(sheet: FactSheet, listing: Listing, day: date, source: str) -> None:
    """The count in listed shares, which for a depositary receipt or a second class the statements do not give."""
    if listing.market_cap:
        count, origin = listing.market_cap / _quoted_price(sheet, listing), f"{source}: market cap over price"
        sheet.record("listed_shares", count, SHARES, day, origin, "Shares, as listed")


def _quoted_price(sheet: FactSheet, listing: Listing) -> float:
    """The price that the listing's figures were worked out at, unless it is in another unit than the checked one."""
    checked = sheet["price"].value
    return listing.price if listing.price and 0.5 < listing.price / checked < 2 else checked


def record_consensus(sheet: FactSheet, listing: Listing, day: date, source: str) -> None:
    """Brokers' price targets."""
    consensus, money, origin = listing.consensus, listing.currency, f"{source}: brokers' targets"
    sheet.record("consensus_target", consensus.mean, money, day, origin, "Consensus target")
    sheet.record("consensus_low", consensus.low, money, day, origin, "Lowest broker target")
    sheet.record("consensus_high", consensus.high, money, day, origin, "Highest broker target")
    sheet.record("consensus_analysts", consensus.analysts, COUNT, day, origin, "Analysts in the consensus")


def record_estimates(sheet: FactSheet, listing: Listing, day: date, source: str) -> None:
    """Brokers' revenue forecasts."""
    for year, growth in (("this", listing.estimates.this_year), ("next", listing.estimates.next_year)):
        label = f"Forecast revenue growth, {year} year"
        sheet.record(f"forecast_growth_{year}_year", growth, FRACTION, day, f"{source}: brokers' estimates", label)
