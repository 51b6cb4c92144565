"""A company beside its peers: who they are, what it costs, and whether its business earns the difference."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.briefs.market import PeerBasis
from advisor_core.briefs.studies import Study, Tickers
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.lookup import resolve
from advisor_core.market.market import Market, market_for
from advisor_core.market.records import Listing, Screen
from advisor_core.market.tickers import Ticker, exchange_suffix
from advisor_core.messages import ByScreen, Message, composite, sentences
from advisor_core.sheet import BLANK, Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, RATIO
from data_analyst.draft import Draft
from data_analyst.metrics import terms

FEWEST_PEERS = 3
"""A median of fewer is one company's accident."""
MOST_PEERS = 8
SCREEN_SIZE = 250
"""The most that Yahoo lists at once. Live, secondary lines of the same few giants fill most of the places."""
PEERS_MEDIAN = Message("Peers' median")

_MAJOR_REGIONS = ("us", "gb", "jp", "de", "fr", "ca", "it", "ch", "nl", "au")
_REGIONS = {
    "us": "",
    "gb": "L",
    "jp": "T",
    "de": "DE F",
    "fr": "PA",
    "ca": "TO V",
    "it": "MI",
    "ch": "SW",
    "nl": "AS",
    "au": "AX",
    "es": "MC",
    "se": "ST",
    "dk": "CO",
    "no": "OL",
    "fi": "HE",
    "be": "BR",
    "hk": "HK",
    "cn": "SS SZ",
    "in": "NS BO",
    "kr": "KS KQ",
    "tw": "TW",
    "sg": "SI",
    "br": "SA",
    "mx": "MX",
    "za": "JO",
    "il": "TA",
}
_MULTIPLES = {
    "pe_ratio": ("pe", Message("P/E")),
    "forward_pe": ("forward_pe", Message("Forward P/E")),
    "price_to_book": ("price_to_book", Message("Price to book")),
}


@dataclass(frozen=True)
class Peers:
    """The largest comparable companies, and how widely we had to look."""

    basis: PeerBasis
    listings: list[Listing]


async def find_peers(market: Market, company: Listing) -> Peers | None:
    """Peers from the industry at home, else from the industry in the major markets, else from the sector."""
    home = tuple(region for region, ends in _REGIONS.items() if exchange_suffix(company.symbol) in ends.split(" "))
    everywhere = tuple(sorted({*home, *_MAJOR_REGIONS}))
    suffixes = {end for region in home for end in _REGIONS[region].split(" ")}

    groups: list[tuple[PeerBasis, PeerBasis, Screen]] = [
        ("industry", "industry abroad", Screen(regions=everywhere, industry=company.industry, limit=SCREEN_SIZE)),
        ("sector", "sector", Screen(regions=everywhere, sector=company.sector, limit=SCREEN_SIZE)),
    ]
    for near, far, screen in groups:
        if not (screen.industry or screen.sector):
            continue
        with suppress(BadInput):  # the screener does not know every industry that a listing can have
            # One request usually serves for home and abroad.
            listed = await market.screen(screen)
            others = _rivals(listed, company)
            at_home = _rivals([each for each in listed if exchange_suffix(each.symbol) in suffixes], company)
            if home and len(listed) >= SCREEN_SIZE and len(at_home) < MOST_PEERS:
                at_home = _rivals(await market.screen(screen.model_copy(update={"regions": home})), company)
            for basis, found in ((near, at_home if home else others), (far, others)):
                if len(found) >= FEWEST_PEERS:
                    return Peers(basis, await _largest(market, found, company.currency))
    return None


def _rivals(listed: list[Listing], company: Listing) -> list[Listing]:
    earning = one_each([found for found in listed if found.pe_ratio])
    return [peer for peer in earning if peer.symbol != company.symbol and peer.name != company.name]


def one_each(listings: list[Listing]) -> list[Listing]:
    """One main listing for each company. A screen repeats share classes and foreign lines."""
    by_name: dict[str, Listing] = {}
    for listing in listings:
        if not listing.secondary:
            by_name.setdefault(listing.name.casefold(), listing)
    return list(by_name.values())


async def _largest(market: Market, listings: list[Listing], currency: str) -> list[Listing]:
    """The screener sorts market caps unconverted, so that any company in yen outranks one in dollars."""
    if len(listings) <= MOST_PEERS or len(quoted_in := {listing.currency for listing in listings}) == 1:
        return listings[:MOST_PEERS]
    worth = await market.exchange_rates(sorted(quoted_in - {currency}), currency) | {currency: 1}
    return sorted(listings, key=lambda peer: -(peer.market_cap or 0) * worth.get(peer.currency, 0))[:MOST_PEERS]


def record_peers(sheet: Sheet, company: Listing, peers: Peers) -> None:
    """Each peer's multiples and their medians, as facts, and as a table under the company's own."""
    rows = [[f"{peer.name} ({peer.symbol})"] for peer in peers.listings] + [[PEERS_MEDIAN]]
    columns, own = ["Company"], [f"{company.name} ({company.symbol})"]
    for field, (name, label) in _MULTIPLES.items():
        known = {f"peer{n}_{name}": peer for n, peer in enumerate(peers.listings, 1) if getattr(peer, field)}
        if len(known) < FEWEST_PEERS:
            continue
        for fact_id, peer in known.items():
            sheet.put(fact_id, getattr(peer, field), RATIO, composite(peer.symbol, label), as_of=peer.quoted_on)
        sheet.derive(f"peer_{name}", f"median({', '.join(known)})", RATIO, composite(PEERS_MEDIAN, label))
        columns.append(label)
        own.append(field if field in sheet else sheet.put(field, getattr(company, field), RATIO, label))
        for n, row in enumerate(rows[:-1], 1):
            row.append(sheet.cell(f"peer{n}_{name}"))
        rows[-1].append(f"peer_{name}")
    sheet.table("Peers", columns, [own, *rows])


def basis_note(peers: Peers) -> str:
    """Where the peers come from."""
    return {
        "industry": "Peers are the largest companies of the same industry.",
        "industry abroad": "Peers are from the same industry in several countries, since its home market has too few.",
        "sector": "Peers are widened from the industry to the whole sector, since the industry has too few.",
    }[peers.basis]


IN_LINE = 0.1
"""Within a tenth of the median, a difference is noise among so few companies."""

Measures = dict[str, tuple[str, str]]
_VALUATION: Measures = {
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
    _compare(draft, "Valuation", _VALUATION, company, rivals)
    _compare(draft, "Business", _BUSINESS, company, rivals)
    if draft.derive("pe_premium", "pe_ratio / peer_pe_ratio - 1", FRACTION, "P/E against the peers'") is not None:
        draft.figures("Premium or discount", "pe_premium")
        draft.notes.append("A lower multiple is a bargain only if the business is as good: read the tables together.")
    elif "pe_ratio" not in draft:
        draft.gaps.append("No P/E: the source reports none, as it does when earnings are zero or negative.")
    return draft.study("Peers", company).model_copy(update={"peers": [peer.symbol for peer in rivals]})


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
