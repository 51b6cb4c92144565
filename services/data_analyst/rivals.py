"""A company beside its peers: what it costs, and whether its business earns the difference."""

import asyncio
from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.briefs.studies import Study, Tickers
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.lookup import resolve
from advisor_core.market.market import Market, market_for
from advisor_core.market.records import Listing
from advisor_core.market.tickers import Ticker
from advisor_core.messages import ByScreen, Message, composite, sentences
from advisor_core.sheet import BLANK
from advisor_core.skills import skill
from advisor_core.units import FRACTION, RATIO
from data_analyst.draft import Draft
from data_analyst.metrics import terms
from data_analyst.peers import PEERS_MEDIAN, basis_note, find_peers

IN_LINE = 0.1
"""Within a tenth of the median, a difference is noise among so few companies."""

Measures = dict[str, tuple[str, str]]
_MULTIPLES: Measures = {
    "pe_ratio": ("P/E", RATIO),
    "forward_pe": ("Forward P/E", RATIO),
    "ev_to_ebitda": ("EV to EBITDA", RATIO),
    "price_to_book": ("Price to book", RATIO),
    "dividend_yield": ("Dividend yield", FRACTION),
}
_BUSINESS: Measures = {
    "net_margin": ("Net margin", FRACTION),
    "return_on_equity": ("Return on equity", FRACTION),
    "quarterly_revenue_growth": ("Revenue growth, latest quarter", FRACTION),
}


@skill(examples=["Who are JPM's peers, and how does it compare?"])
async def get_peers(
    ticker: Ticker,
    peers: Annotated[Tickers | None, Field(description="Compare with these instead of the largest rivals.")] = None,
) -> Study:
    """A stock's multiples, yield, margin, return and growth beside its peers' and their median."""
    company, *chosen = await asyncio.gather(*map(resolve, [ticker, *(peers or [])]))
    if wrong := [listing.symbol for listing in (company, *chosen) if listing.kind != "stock"]:
        no_peers = Message("{ticker} is not a company's stock, so it has no peers.", ticker=wrong[0])
        raise BadInput(sentences(no_peers, ByScreen(Message("Use compare_investments for it."))))
    rivals = list({peer.symbol: peer for peer in chosen if peer.symbol != company.symbol}.values())
    if chosen and not rivals:
        itself = "{ticker} cannot be its own peer. Name other companies, or leave peers out."
        raise BadInput(Message(itself, ticker=company.symbol))
    market = market_for(company.symbol)
    draft = Draft(market, company.quoted_on or date.today())
    draft.details |= terms(Sector=company.sector, Industry=company.industry)
    if not rivals and (found := await find_peers(market, company)):
        rivals = await asyncio.gather(*(_in_full(market, peer) for peer in found.listings))
        draft.notes += [basis_note(found), "Companies that make a loss are not taken as peers."]
    if not rivals:
        draft.gaps.append("No peers: fewer than three comparable companies were found. Name some with peers.")
    _compare(draft, "Valuation", _MULTIPLES, company, rivals)
    _compare(draft, "Business", _BUSINESS, company, rivals)
    if draft.derive("pe_premium", "pe_ratio / peer_pe_ratio - 1", FRACTION, "P/E against the peers'") is not None:
        draft.figures("Premium or discount", "pe_premium")
        draft.notes.append("A lower multiple is a bargain only if the business is as good: read the tables together.")
    elif "pe_ratio" not in draft:
        draft.gaps.append("No P/E: the source reports none, as it does when earnings are zero or negative.")
    return draft.study("Peers", company)


async def _in_full(market: Market, quote: Listing) -> Listing:
    """A screener's quote has no margins or returns. It stands in if the whole listing cannot be had."""
    try:
        return await market.listing(quote.symbol)
    except AdvisorError:
        return quote


def _compare(draft: Draft, title: str, measures: Measures, company: Listing, rivals: list[Listing]) -> None:
    def row(listing: Listing, prefix: str) -> list[str]:
        # A lender's debt is its raw material, so an enterprise value means nothing for it.
        left_out = "ev_to_ebitda" if listing.sector == "Financial Services" else None
        figures = [(i, None if i == left_out else getattr(listing, i), u, label) for i, (label, u) in measures.items()]
        return [f"{listing.name} ({listing.symbol})", *draft.row(prefix, listing.symbol, figures, listing.quoted_on)]

    own, others = row(company, ""), [row(peer, f"peer{n}_") for n, peer in enumerate(rivals, 1)]
    medians: list[str] = [PEERS_MEDIAN]
    standing: list[str] = [Message("{ticker} against the median", ticker=company.symbol)]
    for at, (field, (label, unit)) in enumerate(measures.items(), 1):
        known = [cells[at] for cells in others if cells[at] != BLANK]
        if known and 2 * len(known) >= len(others):  # a median of a minority would not be the group's
            draft.derive(f"peer_{field}", f"median({', '.join(known)})", unit, composite(PEERS_MEDIAN, Message(label)))
        medians.append(draft.cell(f"peer_{field}"))
        standing.append(_standing(draft.value(field), draft.value(f"peer_{field}")))
    columns = ["Company", *(label for label, _ in measures.values())]
    draft.table(title, columns, [own, *others, medians, standing])


def _standing(own: float | None, median: float | None) -> str:
    if own is None or median is None:
        return BLANK
    return Message("In line" if abs(own - median) <= IN_LINE * abs(median) else "Higher" if own > median else "Lower")
