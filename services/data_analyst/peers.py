"""Companies to compare a stock with, and their multiples."""

from contextlib import suppress
from dataclasses import dataclass

from advisor_core.briefs.market import PeerBasis
from advisor_core.errors import BadInput
from advisor_core.market.market import Market
from advisor_core.market.records import Listing, Screen
from advisor_core.market.tickers import exchange_suffix
from advisor_core.messages import Message, composite
from advisor_core.sheet import Sheet
from advisor_core.units import RATIO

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


def record_peers(sheet: Sheet, peers: Peers) -> None:
    """Each peer's multiples and their medians, as facts and as a table."""
    rows = [[f"{peer.name} ({peer.symbol})"] for peer in peers.listings] + [[Message("Median")]]
    columns = ["Peer"]
    for field, (name, label) in _MULTIPLES.items():
        known = {f"peer{n}_{name}": peer for n, peer in enumerate(peers.listings, 1) if getattr(peer, field)}
        if len(known) < FEWEST_PEERS:
            continue
        for fact_id, peer in known.items():
            sheet.put(fact_id, getattr(peer, field), RATIO, composite(peer.symbol, label), as_of=peer.quoted_on)
        sheet.derive(f"peer_{name}", f"median({', '.join(known)})", RATIO, composite(PEERS_MEDIAN, label))
        columns.append(label)
        for n, row in enumerate(rows[:-1], 1):
            row.append(sheet.cell(f"peer{n}_{name}"))
        rows[-1].append(f"peer_{name}")
    sheet.table("Peers", columns, rows)


def basis_note(peers: Peers) -> str:
    """Where the peers come from."""
    return {
        "industry": "Peers are the largest companies of the same industry.",
        "industry abroad": "Peers are from the same industry in several countries, since its home market has too few.",
        "sector": "Peers are widened from the industry to the whole sector, since the industry has too few.",
    }[peers.basis]
