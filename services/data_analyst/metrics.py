"""Facts from a listing: size, multiples, yield, beta, what brokers expect, and what a fund holds."""

from datetime import date
from typing import Any

from advisor_core.briefs.market import Company
from advisor_core.market.market import Market
from advisor_core.market.records import Fund, Listing
from advisor_core.messages import Message, composite
from advisor_core.sheet import BLANK, A, Sheet
from advisor_core.units import COUNT, FRACTION, NUMBER, RATIO, SHARES
from data_analyst.prices import origin

_GAPS = {
    "market_cap": "No market cap: the source reports none.",
    "pe_ratio": "No P/E: the source reports none, as it does when earnings are zero or negative.",
    "dividend_yield": "No dividend yield: the source reports no dividend.",
    "beta": "No beta: the source reports none.",
}


def about(sheet: Sheet, kind: type[A], title: str, listing: Listing, market: Market, **fields: Any) -> A:
    """The sheet as an answer about one security, which is named after the title."""
    who = {name: value for name, value in listing if name in Company.model_fields}
    name, company = f"{listing.name} ({listing.symbol})", Company(**who, fictional=market.is_demo)
    title = composite(Message(title), name) if title else name
    return sheet.answer(kind, title, ticker=listing.symbol, company=company, **fields)


def terms(**named: str | None) -> dict[str, str]:
    """Those details that are known, from a vocabulary that the catalogues have, such as sectors."""
    return {name: Message(value) for name, value in named.items() if value}


def details_of(listing: Listing) -> dict[str, str]:
    """Who the security is, for a reader."""
    kind = listing.kind.capitalize()
    classed = terms(Type=kind, Sector=listing.sector, Industry=listing.industry, Country=listing.country)
    return {"Name": listing.name} | classed | ({"Exchange": listing.exchange} if listing.exchange else {})


def record_metrics(sheet: Sheet, listing: Listing, day: date) -> list[str]:
    """Today's key figures. Returns the gaps among them."""
    sheet.put("market_cap", listing.market_cap, listing.currency, "Market cap", as_of=day)
    record_multiples(sheet, listing, day)
    sheet.put("dividend_yield", listing.dividend_yield, FRACTION, "Dividend yield", as_of=day)
    sheet.put("beta", listing.beta, NUMBER, "Beta", as_of=day)
    return (
        [Message(gap, lacks=fact_id) for fact_id, gap in _GAPS.items() if fact_id not in sheet]
        if listing.kind == "stock"
        else []
    )


def record_multiples(sheet: Sheet, listing: Listing, day: date) -> None:
    """Each P/E as the price on the sheet over earnings for one listed share, so that the three always agree."""
    price = _quoted_price(sheet, listing)
    for fact_id, label, earnings, earnings_label in (
        ("pe_ratio", "P/E", "trailing_eps", "Trailing EPS"),
        ("forward_pe", "Forward P/E", "forward_eps", "Forward EPS"),
    ):
        if multiple := getattr(listing, fact_id):
            sheet.put(
                earnings,
                price / multiple,
                sheet["price"].unit,
                earnings_label,
                origin(sheet.source, "price over P/E"),
                day,
            )
            sheet.derive(fact_id, f"price / {earnings}", RATIO, label)


def record_listed_shares(sheet: Sheet, listing: Listing, day: date) -> None:
    """The count in listed shares, which for a depositary receipt or a second class the statements do not give."""
    if listing.market_cap:
        count, how = listing.market_cap / _quoted_price(sheet, listing), origin(sheet.source, "market cap over price")
        sheet.put("listed_shares", count, SHARES, "Shares, as listed", how, day)


def _quoted_price(sheet: Sheet, listing: Listing) -> float:
    """The price that the listing's figures were worked out at, unless it is in another unit than the checked one."""
    checked = sheet["price"].value
    return listing.price if listing.price and 0.5 < listing.price / checked < 2 else checked


def record_consensus(sheet: Sheet, listing: Listing, day: date) -> None:
    """Brokers' price targets."""
    consensus, money, how = listing.consensus, listing.currency, origin(sheet.source, "brokers' targets")
    sheet.put("consensus_target", consensus.mean, money, "Consensus target", how, day)
    sheet.put("consensus_low", consensus.low, money, "Lowest broker target", how, day)
    sheet.put("consensus_high", consensus.high, money, "Highest broker target", how, day)
    sheet.put("consensus_analysts", consensus.analysts, COUNT, "Analysts in the consensus", how, day)


def record_estimates(sheet: Sheet, listing: Listing, day: date) -> None:
    """Brokers' revenue forecasts."""
    for year, growth, label in (
        ("this", listing.estimates.this_year, "Forecast revenue growth, this year"),
        ("next", listing.estimates.next_year, "Forecast revenue growth, next year"),
    ):
        sheet.put(
            f"forecast_growth_{year}_year", growth, FRACTION, label, origin(sheet.source, "brokers' estimates"), day
        )


def record_fund(sheet: Sheet, listing: Listing, fund: Fund) -> None:
    """A fund's cost, size, holdings and sectors."""
    sheet.put("expense_ratio", fund.expense_ratio or listing.expense_ratio, FRACTION, "Expense ratio")
    sheet.put("turnover", fund.turnover, FRACTION, "Turnover")
    sheet.put("fund_assets", listing.fund_assets, listing.currency, "Fund assets")

    def weights(title: str, column: str, prefix: str, named: dict[str, float]) -> list[str]:
        rows = [
            [name, sheet.put(f"{prefix}{n}_weight", weight, FRACTION, composite(name, Message("Weight")))]
            for n, (name, weight) in enumerate(sorted(named.items(), key=lambda pair: -pair[1]), 1)
        ]
        sheet.table(title, [column, "Weight"], rows, shares=True)
        return [cell for _, cell in rows if cell != BLANK]

    held = weights(
        "Largest holdings", "Holding", "holding", {f"{h.name} ({h.symbol})": h.weight for h in fund.holdings}
    )
    names = {key: key.replace("realestate", "real estate").replace("_", " ").title() for key in fund.sectors}
    weights("Sectors", "Sector", "sector", {Message(names[key]): weight for key, weight in fund.sectors.items()})
    if "expense_ratio" not in sheet:
        sheet.gap("No expense ratio: the source reports none. See the fund's own papers.")
    if held:
        sheet.derive("top_holdings_weight", f"sum({', '.join(held)})", FRACTION, "Weight of the largest holdings")
    else:
        sheet.gap("No holdings: the source lists none for this fund.")
