"""What brokers' analysts say of a stock: targets, ratings, and how they have changed."""

from datetime import date, timedelta

from advisor_core.briefs.studies import Study
from advisor_core.errors import BadInput, SourceDown
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.records import Listing, RatingChange, RatingCount
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, composite
from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION
from data_analyst import metrics, prices
from data_analyst.draft import Draft

RECENT = timedelta(days=90)
"""One round of earnings, after which most analysts write."""
NOTES_SHOWN = 10
THIN_COVERAGE = 5
"""With fewer analysts, one of them moves the mean."""

_GRADES = {"strong_buy": "Strong buy", "buy": "Buy", "hold": "Hold", "sell": "Sell", "strong_sell": "Strong sell"}
_MONTHS = (
    *(("This month", "this month"), ("A month ago", "a month ago")),
    *(("Two months ago", "two months ago"), ("Three months ago", "three months ago")),
)
_ACTIONS = {"up": "Upgrade", "down": "Downgrade", "init": "New coverage"}
_METHOD = "brokers' ratings"


@skill(examples=["Which brokers have upgraded or downgraded BABA?"])
async def get_broker_ratings(ticker: Ticker) -> Study:
    """Brokers' price targets, their ratings month by month, and recent upgrades and downgrades."""
    listing = await resolve(ticker)
    if listing.kind != "stock":
        wrong = "{ticker} is not a company's stock, and brokers rate only those. Give a stock's ticker."
        raise BadInput(Message(wrong, ticker=listing.symbol))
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
    return draft.study("Brokers' ratings", listing)


def _targets(draft: Draft, listing: Listing) -> None:
    consensus = listing.consensus
    draft.put("price", listing.price, listing.currency, "Price")
    metrics.record_consensus(draft, listing, draft.day)
    draft.measure("consensus_median", consensus.median, listing.currency, "Median broker target", "brokers' targets")
    targets = [f"consensus_{name}" for name in ("target", "median", "low", "high") if f"consensus_{name}" in draft]
    for target in targets:
        label = composite(draft.label(target), Message("upside"))
        draft.work(f"{target}_upside", f"{target} / price - 1", FRACTION, label)
    rows = [[draft.label(target), target, draft.cell(f"{target}_upside")] for target in targets]
    draft.work("target_spread", "(consensus_high - consensus_low) / consensus_target", FRACTION, "Spread of targets")
    draft.figures("Coverage", "price", "consensus_analysts", "target_spread")
    draft.table("Price targets", ["Target", "Price", "Against today's price"], rows)
    if consensus.view:
        draft.details["Brokers' view"] = Message(consensus.view.capitalize())
    if not targets:
        draft.gaps.append("No consensus target: the source reports none.")
    elif consensus.analysts and consensus.analysts < THIN_COVERAGE:
        draft.note("Coverage is thin: the number of analysts in the consensus is {consensus_analysts}.")


def _counts(draft: Draft, counts: list[RatingCount]) -> None:
    rows, shares = [], []
    for month in sorted(counts, key=lambda month: month.months_ago):
        if month.months_ago >= len(_MONTHS) or not any(getattr(month, grade) for grade in _GRADES):
            continue
        heading, when = map(Message, _MONTHS[month.months_ago])
        suffix, cells = f"_prev{month.months_ago}" if month.months_ago else "", []
        for grade, name in _GRADES.items():
            label = Message("{grade} ratings, {when}", grade=Message(name), when=when)
            cells.append(draft.measure(f"rated_{grade}{suffix}", getattr(month, grade), COUNT, label, _METHOD))
        formula = f"({cells[0]} + {cells[1]}) / sum({', '.join(cells)})"
        shares.append(f"buy_share{suffix}")
        draft.work(shares[-1], formula, FRACTION, Message("Share of buy ratings, {when}", when=when))
        rows.append([heading, *cells, shares[-1]])
    draft.table("Ratings by month", ["Month", *_GRADES.values(), "Share of buys"], rows)
    if not rows:
        draft.gaps.append("No ratings by month: the source reports none.")
    elif len(shares) > 1:
        moved = draft[shares[0]].value - draft[shares[-1]].value
        draft.details["Share of buy ratings"] = Message(
            "Rising" if moved > 0 else "Falling" if moved < 0 else "Unchanged"
        )


def _changes(draft: Draft, changes: list[RatingChange], listing: Listing) -> None:
    if not changes:
        draft.gaps.append("No upgrades or downgrades: the source lists none.")
        return
    day = max(draft.day, changes[0].day)
    if not (recent := [note for note in changes if day - note.day <= RECENT]):
        draft.gap("No recent upgrades or downgrades: the source's last broker note is from {day}.", day=changes[0].day)
        return
    for fact_id, action, label in (("upgrades", "up", "Recent upgrades"), ("downgrades", "down", "Recent downgrades")):
        count = sum(note.action == action for note in recent)
        draft.measure(fact_id, count, COUNT, label, prices.since(_METHOD, day - RECENT), day)
    draft.figures(Message("Changes since {day}", day=day - RECENT), "upgrades", "downgrades")
    # A changed rating says more than a repeated one, so those get the places first.
    shown = sorted(recent, key=lambda note: note.action not in _ACTIONS)[:NOTES_SHOWN]
    rows = []
    for n, note in enumerate(sorted(shown, key=lambda note: note.day, reverse=True), 1):
        # A note's target carries no currency. Yahoo's notes are US brokers', so only dollars are safe to assume.
        target = note.target if listing.currency == "USD" else None
        label, grade = composite(note.firm, Message("price target")), Message(note.grade)
        cell = draft.measure(f"broker{n}_target", target, "USD", label, _METHOD, note.day)
        if note.earlier_grade not in ("", note.grade):
            grade = Message("{start} to {end}", start=Message(note.earlier_grade), end=grade)
        rows.append([note.day.isoformat(), note.firm, Message(_ACTIONS.get(note.action, "Unchanged")), grade, cell])
    draft.table("Latest notes", ["Date", "Broker", "Action", "Rating", "Target"], rows)
