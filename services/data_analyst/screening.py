"""Finding the stocks that meet some criteria."""

from collections.abc import Callable
from datetime import date
from math import inf
from typing import Annotated

from pydantic import Field

from advisor_core.briefs.studies import Criteria, Limit, Order, Study
from advisor_core.market.market import market_for
from advisor_core.market.records import Listing, Screen
from advisor_core.skills import skill
from advisor_core.units import FRACTION, RATIO
from data_analyst.draft import Draft
from data_analyst.metrics import terms
from data_analyst.peers import SCREEN_SIZE, one_each

_ORDERS: dict[str, Callable[[Listing], float]] = {
    "size": lambda listing: -(listing.market_cap or 0),
    "pe_ratio": lambda listing: listing.pe_ratio or inf,
    "dividend_yield": lambda listing: -(listing.dividend_yield or 0),
}


@skill(examples=["List the largest energy stocks in Canada"])
async def screen_stocks(
    criteria: Annotated[Criteria | None, Field(description="What a stock must meet.")] = None,
    sort_by: Order = "size",
    limit: Limit = 10,
) -> Study:
    """The stocks of a country that meet bounds on sector, industry, size, P/E, dividend yield and beta."""
    criteria, market = criteria or Criteria(), market_for()
    bounds = criteria.model_dump(exclude={"country"}) | {"min_pe": 0 if criteria.max_pe else None}
    listed = await market.screen(Screen(regions=(criteria.country,), limit=SCREEN_SIZE, **bounds))
    shown = sorted(one_each(listed), key=_ORDERS[sort_by])[:limit]
    draft = Draft(market, max((stock.quoted_on for stock in shown if stock.quoted_on), default=date.today()))
    draft.details = {"Country": criteria.country.upper()} | terms(Sector=criteria.sector, Industry=criteria.industry)
    columns = ["Stock", "Price", "Market cap", "P/E", "Forward P/E", "Dividend yield"]
    draft.table("Stocks", columns, [_row(draft, n, stock) for n, stock in enumerate(shown, 1)])
    if not shown:
        draft.gaps.append("No stock meets all of these criteria. Loosen one of them.")
    else:
        draft.notes.append("A screen finds candidates, not buys: a low P/E or a high yield often has a reason.")
    if len(listed) == SCREEN_SIZE and sort_by != "size":
        draft.notes.append("More stocks passed than the source lists at once, so only the largest were ranked.")
    return draft.study("Stock screen")


def _row(draft: Draft, n: int, stock: Listing) -> list[str]:
    figures = (
        ("price", stock.price, stock.currency, "Price"),
        ("market_cap", stock.market_cap, stock.currency, "Market cap"),
        ("pe_ratio", stock.pe_ratio, RATIO, "P/E"),
        ("forward_pe", stock.forward_pe, RATIO, "Forward P/E"),
        ("dividend_yield", stock.dividend_yield, FRACTION, "Dividend yield"),
    )
    return [f"{stock.name} ({stock.symbol})", *draft.row(f"stock{n}_", stock.symbol, figures, stock.quoted_on)]
