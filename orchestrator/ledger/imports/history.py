"""One account's activity from its first day to its last, which is how splits, mergers and new tickers are told."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from advisor_core.market.tickers import is_symbol
from orchestrator.ledger.aliases import ISIN
from orchestrator.ledger.imports import events, vocabulary, wording
from orchestrator.ledger.imports.events import Event, Habits
from orchestrator.ledger.imports.options import Refused
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.records import ZERO, Statement, Trade, TradeKind
from orchestrator.ledger.splits import BOOKING

USUAL_RATIOS = [Decimal(n) for n in ("1.25", "1.5", 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)]
"""Nearly every split is one of these, or one over it."""
NEAR = Decimal("0.002")
ALIKE = 6
"""The letters that two spellings of one company's name start with."""
_COVERS = re.compile("cover|close", re.IGNORECASE)
_RESHAPING = (TradeKind.SPLIT, TradeKind.MERGER)
Held = defaultdict[str, Decimal]


def add_trades(reading: Reading, statement: Statement, rows: list[Event], habits: Habits) -> None:
    """Give a statement the trades that its rows come to."""
    if rows and rows[0].day > rows[-1].day:
        rows = rows[::-1]
    rows = sorted(rows, key=lambda event: event.day)
    for event in rows:
        if event.amount and not event.kind and (abs(event.quantity) < 1 or event.action == "fraction"):
            event.action = wording.in_lieu(event.action, event.row.text)
    _name_alike(rows)
    rows = list(_without_shorts(reading, rows))
    held: Held = defaultdict(Decimal)
    tickers: dict[tuple[str, str | None], Event] = {}
    for _, same_day in groupby(rows, lambda event: event.day):
        day = _paired(list(same_day))
        done = [e for event in day for e in events.settle(reading, event, habits, held[event.ticker or ""])]
        done = [*_renamed(done, tickers, held), *done]
        paid = {id(event) for event in done if event.amount}  # a merger's cash may move to the row of its shares
        if reshaping := [e for e in done if e.kind in _RESHAPING and e.action]:
            _reshape(reading, reshaping, held, rows)
        for event in sorted(done, key=lambda event: event.action == "fraction"):
            if event.action == "fraction" and event.kind is TradeKind.SELL:
                event.quantity = -_cashed(event.quantity, held[event.ticker or ""])
            if event.kind and (event.quantity or event.amount):
                held[event.ticker or ""] += event.quantity
                statement.trades.append(_trade(event, event.kind, statement.account.currency))
            elif event.amount or id(event) not in paid:
                event.leave(reading, "moved no money")


def _cashed(written: Decimal, held: Decimal) -> Decimal:
    """The shares that cash in lieu took. Most brokers never credit the fraction, and then it takes none."""
    if written <= -1:
        return -written
    return held % 1 if written and held > 0 and abs(held % 1 - abs(written)) < NEAR else ZERO


def _trade(event: Event, kind: TradeKind, home: str) -> Trade:
    security = event.security
    name = security.title if event.quantity or event.action == "" else ""
    figures = (event.quantity, event.amount, event.currency or home, event.price, event.fees)
    return Trade("", event.day, kind, event.ticker, *figures, name if event.ticker else "", event.cost, event.acquired)


def _without_shorts(reading: Reading, rows: list[Event]) -> Iterator[Event]:
    """Short sales are set aside, and so are the shares that covered them, which many brokers write as any purchase."""
    owed: Held = defaultdict(Decimal)
    for event in rows:
        ticker, shares = event.ticker or "", abs(event.quantity)
        is_paid = not event.action and not event.kind and event.adds_up and (event.amount or 0) < 0
        if event.action == "short" and shares:
            owed[ticker] = max(owed[ticker] - shares, ZERO) if _COVERS.search(event.text) else owed[ticker] + shares
            event.leave(reading, "a short position")
        elif owed[ticker] and event.quantity > 0 and (event.action in ("buy", "transfer") or is_paid):
            kept, owed[ticker] = max(shares - owed[ticker], ZERO), max(owed[ticker] - shares, ZERO)
            event.leave(reading, "a short position")
            if kept:
                amount = event.amount and round(event.amount * kept / shares, 2)
                yield replace(event, quantity=kept, amount=amount, fees=round(event.fees * kept / shares, 2))
        else:
            yield event


def _name_alike(rows: list[Event]) -> None:
    """Give a row that has only an ISIN or a name the ticker that its security has where shares move."""
    known: dict[str, str] = {}
    listings: dict[tuple[str, str], str] = {}
    dealt: dict[tuple[str, str | None], Event] = {}
    for event in sorted(rows, key=lambda event: (bool(event.security.listed), bool(event.security.isin))):
        if event.ticker and event.quantity and event.action in ("buy", "sell", "reinvest", "award", "transfer"):
            known |= {key: event.ticker for key in (event.security.isin, event.security.title) if key}
            listings[event.ticker.partition(".")[0], event.security.title] = event.ticker
        if event.ticker and event.action in ("buy", "sell") and event.security.listed:
            dealt[event.ticker, event.currency] = event
            dealt.setdefault((event.ticker.rpartition(".")[0] or event.ticker, event.currency), event)
    uses = Counter(title for code, title in listings if is_symbol(code) and not ISIN.fullmatch(code))
    uses.update({e.security.title for e in rows if e.action == "transfer" and not (e.quantity or e.security.code)})
    # A text that several securities have, or that a deposit has too, is a remark and no name.
    known = {key: ticker for key, ticker in known.items() if uses[key] < 2}
    for event in rows:
        security = event.security
        if not event.quantity and event.action in ("transfer", "award"):  # cash that came in is no security's
            continue
        if event.action in ("dividend", "fee") and security.title:  # its row may leave out the market
            event.ticker = listings.get((security.code, security.title), event.ticker)
        if (deal := dealt.get((security.code.lstrip("."), event.currency))) and _is_namesake(event, deal):
            event.ticker = deal.ticker
            continue
        is_open = event.action or (event.quantity and not event.kind)
        if is_open and not security.is_cash and (not security.listed or event.action in ("dividend", "fee")):
            event.ticker = known.get(security.isin or security.title * (not security.listed), event.ticker)


def _is_namesake(event: Event, deal: Event) -> bool:
    """Whether a split or a payment is of a deal's security, though its symbol leaves out the market."""
    name, other = (vocabulary.fold(each.security.title)[:ALIKE] for each in (event, deal))
    is_bare = deal.ticker not in (event.ticker, event.security.code) and not event.security.isin
    return is_bare and event.action not in ("", "buy", "sell") and (name == other or not name or not other)


def _paired(day: list[Event]) -> list[Event]:
    """An unknown word that takes one security away and brings another, with no cash, is a change of security.

    A sale and a purchase of one security, for the same sum and in a split's ratio, are that split.
    """
    free = [e for e in day if e.action in ("buy", "sell", "") and e.ticker and e.quantity and e.amount and not e.fees]
    sold = {(e.ticker, abs(e.amount or ZERO)): e for e in free if e.quantity < 0 or e.action == "sell"}
    for new in (e for e in free if e.quantity > 0 and e.action != "sell"):
        old = sold.get((new.ticker, abs(new.amount or ZERO)))
        if old and not old.kind and not new.kind and _is_usual(new.quantity / abs(old.quantity)):
            old.quantity = -abs(old.quantity)
            for event in (old, new):
                event.action, event.kind, event.amount, event.price = "split", TradeKind.SPLIT, None, None
    unknown = [event for event in day if not event.action and event.ticker and event.quantity and not event.amount]
    for event in unknown:
        if any(other.text == event.text and other.quantity * event.quantity < 0 for other in unknown):
            event.action = "corporate"
    return day


def _renamed(day: list[Event], tickers: dict[tuple[str, str | None], Event], held: Held) -> Iterator[Event]:
    """An ISIN that comes back under another ticker, in the same currency, was renamed."""
    for event in day:
        security = event.security
        if event.quantity and security.isin and security.listed and event.kind is not TradeKind.MERGER:
            last = tickers.get(key := (security.isin, security.price_currency), event)
            tickers[key], old, new = event, last.ticker or "", event.ticker or ""
            if old.partition(".")[0] != new.partition(".")[0] and held[old] > 0 and not held[new]:
                change = Event(event.where, event.row, event.day, "", "", security, new, held[old], None, last.currency)
                change.kind = TradeKind.MERGER
                yield from (replace(change, ticker=old, quantity=-held[old]), change)


def _reshape(reading: Reading, day: list[Event], held: Held, rows: list[Event]) -> None:
    """Make one day's splits and mergers say what left and what came."""
    for event in day:
        if event.quantity < 0 and not held[event.ticker or ""]:
            event.ticker = _given_up(event, held, rows) or event.ticker
    _pair(day, held)
    for event in day:
        if event.kind is TradeKind.MERGER and not event.quantity:
            event.kind = TradeKind.OTHER
        elif event.kind is TradeKind.MERGER and _is_a_split(event, day, held[event.ticker or ""]):
            event.kind = TradeKind.SPLIT
        elif event.kind is TradeKind.SPLIT and sum(e.ticker == event.ticker for e in day) == 1:
            event.quantity = _added(reading, event, held[event.ticker or ""], rows)


def _is_a_split(event: Event, day: list[Event], held: Decimal) -> bool:
    """Whether a reorganisation only changed the size of a holding, and its description calls that a split."""
    is_alone = not event.amount and all(other.quantity * event.quantity >= 0 for other in day)
    return is_alone and min(held, held + event.quantity) > 0 and "split" in wording.actions_in(event.row.text)


def _pair(day: list[Event], held: Held) -> None:
    gone, came = [e for e in day if e.quantity < 0], [e for e in day if e.quantity > 0]
    for old in gone:
        same = [new for new in came if new.ticker == old.ticker]
        others = [new for new in came if not any(new.ticker == e.ticker for e in gone)]
        cash = [e for e in day if not e.quantity and e.amount and e.security.code == old.security.code]
        is_exchanged = others and any(all(e.ticker != new.ticker for new in came) for e in gone)
        if same and is_exchanged and -old.quantity > held[old.ticker or ""]:  # it came in a merger, and went on
            continue
        if same:
            for event in (old, *same):
                event.kind, event.amount = TradeKind.SPLIT, None
        elif others and (old.kind is TradeKind.MERGER or -old.quantity >= held[old.ticker or ""]):
            for event in (old, *others):
                event.kind = TradeKind.MERGER
            if old.adds_up:  # the shares' value, which the other row takes back
                old.amount = None
        elif old.kind is TradeKind.MERGER and (old.amount or cash):
            old.kind = TradeKind.SELL
        if cash and not same:
            old.amount, cash[0].amount = (old.amount or ZERO) + (cash[0].amount or ZERO), None


def _given_up(event: Event, held: Held, rows: list[Event]) -> str | None:
    """The holding that a row takes away under its old CUSIP: the one with that many shares, or with that name."""
    names = {row.ticker: vocabulary.fold(row.security.title) for row in rows if row.ticker and held[row.ticker] > 0}
    name = vocabulary.fold(event.security.title)
    sized = [ticker for ticker in names if held[ticker] == -event.quantity]
    named = [ticker for ticker in sized or names if len(name) >= ALIKE and names[ticker].startswith(name[:ALIKE])]
    found = named or (sized if not event.security.isin else [])
    if event.security.listed:  # a broker's own code may pass for a ticker, so both must agree
        found = [ticker for ticker in sized if name and names[ticker] == name]
    return found[0] if len(found) == 1 else None


def _is_usual(ratio: Decimal) -> bool:
    return ratio > 0 and any(abs(max(ratio, 1 / ratio) / usual - 1) < NEAR for usual in USUAL_RATIOS)


def _added(reading: Reading, event: Event, held: Decimal, rows: list[Event]) -> Decimal:
    """The shares that a split on one row added. Its quantity may be those, or the ratio, or the new total."""
    written, stated = event.quantity, event.ratio or wording.ratio_in(event.row.text)
    if not written and not stated:
        problem = f"the split of {event.ticker} has no quantity. Fill it in, or remove the row."
        raise Refused(f"{event.where}: {problem}", located=True)
    if held <= 0 or written < 0:
        return ZERO if written == stated and held <= 0 else written
    if not written and stated:
        return held * stated - held
    totals = {"added": held + written, "ratio": held * written, "total": written}
    if stated:  # some write a ratio the other way round
        fitting = [k for k, n in totals.items() if min(abs(n / held / r - 1) for r in (stated, 1 / stated)) < NEAR]
    else:
        fitting = _short_of_a_fraction(event, rows, held, totals)
        fitting = fitting or [key for key in ("added", "ratio") if _is_usual(totals[key] / held)]
        fitting = fitting or ["total"] * _is_usual(written / held)
    if len({totals[key] for key in fitting}) > 1:
        fitting = _by_prices(event, rows, {key: totals[key] / held for key in fitting}) or fitting
    if len({totals[key] for key in fitting}) > 1:
        text = f"the split of {held} {event.ticker} has the quantity {written}, which could be meant in two ways."
        choices = {key: f"{totals[key].normalize():f} shares afterwards" for key in fitting}
        fitting = [reading.ask(event.where, "split quantity", text, choices) or "added"]
    return totals[fitting[0]] - held if fitting else written


def _short_of_a_fraction(split: Event, rows: list[Event], held: Decimal, totals: dict[str, Decimal]) -> list[str]:
    """Where cash in lieu was paid, the totals that a usual ratio leaves once the fraction is gone."""
    if not any(e.action == "fraction" and e.ticker == split.ticker and abs(e.day - split.day) <= BOOKING for e in rows):
        return []
    exact = [shares for ratio in USUAL_RATIOS for shares in (held * ratio, held / ratio) if shares % 1]
    return [key for key, total in totals.items() if any(total in (shares, shares // 1) for shares in exact)]


def _by_prices(split: Event, rows: list[Event], ratios: dict[str, Decimal]) -> list[str]:
    """The ratio by which the price fell across a split, if it is within half of just one."""
    priced = [row for row in rows if row.ticker == split.ticker and row.price and row.action != "dividend"]
    before = [row.price for row in priced if row.day < split.day and row.price]
    after = [row.price for row in priced if row.day >= split.day and row.price]
    fall = before[-1] / after[0] if before and after else ZERO
    return [key for key, ratio in ratios.items() if ratio / Decimal("1.5") < fall < ratio * Decimal("1.5")]
