"""What brokers' analysts say of a stock: targets, ratings, and how they have changed."""

from datetime import date, timedelta

from advisor_core.briefs.studies import Study
from advisor_core.errors import BadInput, SourceDown
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.records import Listing, RatingChange, RatingCount
from advisor_core.market.tickers import Ticker
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION
from data_analyst import metrics
from data_analyst.draft import Draft

RECENT = timedelta(days=90)
"""One round of earnings, after which most analysts write."""
NOTES_SHOWN = 10
THIN_COVERAGE = 5
"""With fewer analysts, one of them moves the mean."""

_GRADES = {"strong_buy": "Strong buy", "buy": "Buy", "hold": "Hold", "sell": "Sell", "strong_sell": "Strong sell"}
_MONTHS = ("This month", "A month ago", "Two months ago", "Three months ago")
_ACTIONS = {"up": "Upgrade", "down": "Downgrade", "init": "New coverage"}
_METHOD = "brokers' ratings"


@skill(examples=["Which brokers have upgraded or downgraded BABA?"])
async def get_broker_ratings(ticker: Ticker) -> Study:
    """Brokers' price targets, their ratings month by month, and recent upgrades and downgrades."""
    listing = await resolve(ticker)
    if listing.kind != "stock":
        raise BadInput(
            f"{listing.symbol} is not a company's stock, and brokers rate only those. Give a stock's ticker."
        )
    market = market_for(listing.symbol)
    draft = Draft(market, listing.quoted_on or date.today())
    _targets(draft, listing)
    try:
        ratings = await market.ratings(listing.symbol)
    except SourceDown as error:
        draft.gaps.append(error.as_gap("No ratings by month, upgrades or downgrades."))
    else:
        _counts(draft, ratings.counts)
        _changes(draft, ratings.changes, listing)
    draft.notes.append("These are brokers' opinions, not this advisor's rating. Brokers seldom say sell.")
    return draft.answer("Brokers' ratings", listing)


def _targets(draft: Draft, listing: Listing) -> None:
    consensus = listing.consensus
    draft.put("price", listing.price, listing.currency, "Price")
    metrics.record_consensus(draft, listing, draft.day, draft.market.source)
    draft.put("consensus_median", consensus.median, listing.currency, "Median broker target", "brokers' targets")
    targets = [f"consensus_{name}" for name in ("target", "median", "low", "high") if f"consensus_{name}" in draft]
    rows = [
        [name, target, draft.work(f"{target}_upside", f"{target} / price - 1", FRACTION, f"{name}: upside")]
        for target in targets
        if (name := draft[target].label)
    ]
    draft.work("target_spread", "(consensus_high - consensus_low) / consensus_target", FRACTION, "Spread of targets")
    draft.figures("Coverage", "price", "consensus_analysts", "target_spread")
    draft.table("Price targets", ["Target", "Price", "Against today's price"], rows)
    if consensus.view:
        draft.details["Brokers' view"] = consensus.view.capitalize()
    if not targets:
        draft.gaps.append("No consensus target: the source reports none.")
    elif consensus.analysts and consensus.analysts < THIN_COVERAGE:
        draft.note("Coverage is thin: the number of analysts in the consensus is {consensus_analysts}.")


def _counts(draft: Draft, counts: list[RatingCount]) -> None:
    rows, shares = [], []
    for month in sorted(counts, key=lambda month: month.months_ago):
        if month.months_ago >= len(_MONTHS) or not any(getattr(month, grade) for grade in _GRADES):
            continue
        when, suffix = _MONTHS[month.months_ago], f"_prev{month.months_ago}" if month.months_ago else ""
        cells = [
            draft.put(
                f"rated_{grade}{suffix}", getattr(month, grade), COUNT, f"{label} ratings, {when.lower()}", _METHOD
            )
            for grade, label in _GRADES.items()
        ]
        formula = f"({cells[0]} + {cells[1]}) / sum({', '.join(cells)})"
        shares.append(draft.work(f"buy_share{suffix}", formula, FRACTION, f"Share of buy ratings, {when.lower()}"))
        rows.append([when, *cells, shares[-1]])
    draft.table("Ratings by month", ["Month", *_GRADES.values(), "Share of buys"], rows)
    if not rows:
        draft.gaps.append("No ratings by month: the source reports none.")
    elif len(shares) > 1:
        moved = draft[shares[0]].value - draft[shares[-1]].value
        draft.details["Share of buy ratings"] = "Rising" if moved > 0 else "Falling" if moved < 0 else "Unchanged"


def _changes(draft: Draft, changes: list[RatingChange], listing: Listing) -> None:
    if not changes:
        draft.gaps.append("No upgrades or downgrades: the source lists none.")
        return
    day = max(draft.day, changes[0].day)
    if not (recent := [note for note in changes if day - note.day <= RECENT]):
        draft.gaps.append(f"No recent upgrades or downgrades: the source's last broker note is from {changes[0].day}.")
        return
    for fact_id, action, label in (("upgrades", "up", "Recent upgrades"), ("downgrades", "down", "Recent downgrades")):
        count = sum(note.action == action for note in recent)
        draft.put(fact_id, count, COUNT, label, f"{_METHOD}, since {day - RECENT}", day)
    draft.figures(f"Changes since {day - RECENT}", "upgrades", "downgrades")
    # A changed rating says more than a repeated one, so those get the places first.
    shown = sorted(recent, key=lambda note: note.action not in _ACTIONS)[:NOTES_SHOWN]
    rows = []
    for n, note in enumerate(sorted(shown, key=lambda note: note.day, reverse=True), 1):
        # A note's target carries no currency. Yahoo's notes are US brokers', so only dollars are safe to assume.
        target = note.target if listing.currency == "USD" else None
        cell = draft.put(f"broker{n}_target", target, "USD", f"{note.firm}: price target", _METHOD, note.day)
        grade = f"{note.earlier_grade} to {note.grade}" if note.earlier_grade not in ("", note.grade) else note.grade
        rows.append([note.day.isoformat(), note.firm, _ACTIONS.get(note.action, "Unchanged"), grade, cell])
    draft.table("Latest notes", ["Date", "Broker", "Action", "Rating", "Target"], rows)
