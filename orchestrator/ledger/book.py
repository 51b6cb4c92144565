"""What the investment accounts hold, and what they have sold: every trade and statement, played in order of time."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from enum import IntEnum
from functools import partial
from operator import itemgetter

from orchestrator.ledger import moves, splits
from orchestrator.ledger.lots import CENT, DUST, Pile, cost_of, costing, explained, quantity_of, recounted, resized
from orchestrator.ledger.records import (
    ZERO,
    Account,
    Disposal,
    Holding,
    Lot,
    Position,
    Scope,
    Statement,
    Trade,
    TradeKind,
    by_account,
)
from orchestrator.ledger.repeats import distinct_trades
from orchestrator.ledger.splits import Splits
from orchestrator.ledger.stated import Stated, stated_of

Place = tuple[str, str]
"""An account's name and a ticker."""
_NO_SPLITS = Splits()


@dataclass(frozen=True)
class Book:
    """Shares are on today's basis, as far as splits are known."""

    holdings: list[Holding]
    disposals: list[Disposal]
    trades: list[Trade]
    """Oldest first, under the ticker that each security has now."""
    carried: dict[int, int]
    """Among `trades`, the place of the row that shares left by, for each row that they arrived by."""
    oversold: list[Place]
    """Where more was sold than was seen bought."""
    days: dict[str, set[date]]
    """By ticker, each day on which it was traded, stated or said to have been bought."""


class _Turn(IntEnum):
    """Files seldom give the time of day, so a day's events go in the order that makes each possible."""

    SPLIT, BUY, LEAVE, ARRIVE, LEAVE_AGAIN, ARRIVE_AGAIN, SELL, CLOSE = range(8)


def keep_book(statements: list[Statement], market: Mapping[str, Splits] | None = None) -> Book:
    """The book of some accounts' statements, which are in the order that they were imported."""
    accounts, market = by_account(statements), market or {}
    trades = [
        trade if trade.account == account.name else replace(trade, account=account.name)
        for account, its in accounts.items()
        for trade in distinct_trades(its)
    ]
    trades.sort(key=lambda trade: trade.date)
    stated = {(a.name, ticker): said for a, its in accounts.items() for ticker, said in stated_of(its).items()}
    carried = moves.pair(trades)
    _follow_new_tickers(trades, stated, carried)
    traded: dict[Place, list[int]] = defaultdict(list)
    for index, trade in enumerate(trades):
        if trade.ticker and trade.quantity:
            traded[trade.account, trade.ticker].append(index)
    for place in traded.keys() | stated.keys():
        if (known := market.get(place[1], _NO_SPLITS)).real:
            _apply_splits(trades, traded[place], stated.get(place, []), known)
    carried = {a: b for a, b in carried.items() if TradeKind.SPLIT not in (trades[a].kind, trades[b].kind)}
    replay = _Replay({account.name: account for account in accounts}, trades, carried, market)
    order = {account.name: index for index, account in enumerate(accounts)}
    places = sorted(traded.keys() | stated.keys(), key=lambda place: (order[place[0]], place[1]))
    for place in places:
        replay.plan(place, traded[place], stated.get(place, []))
    for trade in trades:
        if trade.kind is TradeKind.SELL and trade.amount and not trade.quantity:
            replay.events.append((trade.date, _Turn.ARRIVE, partial(replay.cash_in_lieu, trade)))
    for *_, event in sorted(replay.events, key=itemgetter(0, 1)):
        event()
    holdings = [
        _holding(replay.accounts[place[0]], place[1], pile, [trades[i] for i in traded[place]], stated.get(place, []))
        for place in places
        if (pile := replay.piles[place]).lots
    ]
    days: dict[str, set[date]] = defaultdict(set)
    for place in places:
        days[place[1]].update(trades[index].date for index in traded[place])
        for said in stated.get(place, []):
            days[place[1]].update(day for row in said.rows for day in (said.as_of, row.acquired) if day)
    oversold = [place for place in places if place in replay.oversold]
    return Book(holdings, replay.disposals, trades, carried, oversold, {t: its for t, its in days.items() if its})


def _follow_new_tickers(trades: list[Trade], stated: dict[Place, list[Stated]], carried: dict[int, int]) -> None:
    """An exchange of one share for one is a new ticker, and the market keeps the earlier prices under that."""
    for arrival, out in sorted(carried.items()):
        new, old = trades[arrival], trades[out]
        was, now = (old.account, old.ticker or ""), (new.account, new.ticker or "")
        if was == now or old.account != new.account or new.quantity != -old.quantity or old.amount or new.amount:
            continue
        is_told = any(said.rows for said in stated.get(was, []))
        if is_told or any(t.quantity and (t.account, t.ticker) == now for t in trades[: min(arrival, out)]):
            continue
        for index, trade in enumerate(trades):
            if (trade.account, trade.ticker) == was and trade.date <= old.date:
                trades[index] = replace(trade, ticker=new.ticker)


def _apply_splits(trades: list[Trade], indexes: list[int], stated: list[Stated], market: Splits) -> None:
    its, in_file = splits.booked([trades[index] for index in indexes], market)
    for index, trade in zip(indexes, splits.adjusted_trades(its, market, in_file), strict=True):
        trades[index] = trade
    for index, said in enumerate(stated):
        is_lot = said.scope is not Scope.SET
        rows = [splits.adjusted_position(row, said.as_of, market, in_file, is_lot) for row in said.rows]
        stated[index] = replace(said, rows=rows)


@dataclass
class _Replay:
    accounts: dict[str, Account]
    trades: list[Trade]
    carried: dict[int, int]
    market: Mapping[str, Splits]
    events: list[tuple[date, _Turn, Callable[[], None]]] = field(default_factory=list)
    piles: dict[Place, Pile] = field(default_factory=lambda: defaultdict(Pile))
    disposals: list[Disposal] = field(default_factory=list)
    oversold: set[Place] = field(default_factory=set)
    _moving: dict[int, tuple[list[Lot], str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._leaving = set(self.carried.values())
        trades, pairs = self.trades, self.carried.items()
        spots = {i: (trades[i].account, trades[i].ticker, trades[i].date) for pair in pairs for i in pair}
        # Two rows of one day may put into a holding just what they take from it.
        self._cancelled = {
            index
            for new, old in pairs
            if spots[new] == spots[old] and trades[new].quantity == -trades[old].quantity and trades[new].cost is None
            for index in (new, old)
        }
        # Shares that came in a merger may take a new ticker on the same day.
        arrivals = {spots[new] for new, old in pairs if spots[new] != spots[old]}
        self._onward = {index for new, old in pairs if spots[old] in arrivals for index in (new, old)}

    def plan(self, place: Place, indexes: list[int], stated: list[Stated]) -> None:
        """Line up one holding's events."""
        split: dict[date, list[Decimal]] = defaultdict(list)
        for index in (index for index in indexes if index not in self._cancelled):
            trade = self.trades[index]
            if trade.kind is TradeKind.SPLIT:
                # A reverse split is often two rows, one taking all the shares away and one giving the new ones.
                split[trade.date].append(trade.quantity)
            elif trade.quantity < 0:
                turn = _Turn.LEAVE if index in self._leaving else _Turn.SELL
                turn = _Turn.LEAVE_AGAIN if index in self._onward else turn
                self.events.append((trade.date, turn, partial(self._leave, place, index)))
            else:
                turn = _Turn.ARRIVE if index in self.carried else _Turn.BUY
                turn = _Turn.ARRIVE_AGAIN if index in self._onward else turn
                self.events.append((trade.date, turn, partial(self._arrive, place, index)))
        currency = self.trades[indexes[0]].currency if indexes else ""
        self.events += [(day, _Turn.SPLIT, partial(self._split, place, n, currency)) for day, n in split.items()]
        its = [self.trades[index] for index in indexes]
        # `known` is what was last stated, as of `floor`, and what has been typed since.
        floor, latest, known = date.min, date.min, list[Lot]()
        for said in stated:
            last_split = max((day for day in split if day <= said.as_of), default=date.min)
            if said.scope is Scope.ADD:
                (row,) = said.rows
                day = max(floor, row.acquired or said.as_of, last_split)
                if not any(self._is_purchase_of(trade, row) and day > floor for trade in its):
                    known.append(lot := Lot(row.quantity, row.cost, row.acquired))
                    latest = max(latest, day)
                    turn = _Turn.BUY if day > floor and row.acquired else _Turn.CLOSE
                    self.events.append((day, turn, partial(self._add, place, lot, row.currency)))
                continue
            since = [trade for trade in its if trade.date > floor]
            day = max(floor, said.holds_from(max(latest, last_split), since, known))
            if floor == date.min and its and (before := said.unexplained(day, its, known)) > DUST:
                # What nothing explains was held before the trades began.
                self.piles[place].add([Lot(before)], currency)
            floor, latest, known = day, max(latest, day), said.lots
            self.events.append((floor, _Turn.CLOSE, partial(self._restate, place, said)))

    def cash_in_lieu(self, trade: Trade) -> None:
        """A fraction that was never credited is all gain, as old as the oldest shares, which keep the whole cost."""
        account, ticker = self.accounts[trade.account], trade.ticker or ""
        sold = Lot(ZERO, ZERO, next((lot.acquired for lot in self.piles[account.name, ticker].lots), None))
        self.disposals.append(
            Disposal(account.name, account.type, ticker, trade.date, sold, trade.amount, trade.currency)
        )

    @staticmethod
    def _is_purchase_of(trade: Trade, row: Position) -> bool:
        """Whether a file holds the very purchase that was typed."""
        return trade.kind is TradeKind.BUY and (trade.date, trade.quantity) == (row.acquired, row.quantity)

    def _add(self, place: Place, lot: Lot, currency: str) -> None:
        self.piles[place].add([lot], currency)

    def _split(self, place: Place, rows: list[Decimal], currency: str) -> None:
        pile, added, gone = self.piles[place], sum(rows, ZERO), -sum((n for n in rows if n < 0), ZERO)
        if gone + added > 0 and (unseen := gone - quantity_of(pile.lots)) > DUST:
            # The shares that were given up for the new ones were there, though the history starts after their purchase.
            pile.restate([Lot(unseen), *pile.lots], pile.currency or currency)
        if (held := quantity_of(pile.lots)) and held + added > 0:
            pile.restate(resized(pile.lots, held + added), pile.currency)
        elif added > 0:
            pile.add([Lot(added)], currency)
        else:
            pile.restate([], pile.currency)

    def _leave(self, place: Place, index: int) -> None:
        trade, pile = self.trades[index], self.piles[place]
        lots = pile.take(-trade.quantity)
        if pile.short:
            self.oversold.add(place)
        if index in self._leaving:
            self._moving[index] = lots, pile.currency or trade.currency
        elif trade.kind is TradeKind.SELL or (trade.kind is TradeKind.MERGER and trade.amount):
            paid = costing([Lot(lot.quantity) for lot in lots], trade.amount or ZERO)
            for lot, part in zip(lots, paid, strict=True):
                sold = lot if pile.currency == trade.currency else replace(lot, cost=None)
                proceeds = None if trade.amount is None else part.cost
                kind = self.accounts[trade.account].type
                self.disposals.append(Disposal(place[0], kind, place[1], trade.date, sold, proceeds, trade.currency))

    def _arrive(self, place: Place, index: int) -> None:
        trade = self.trades[index]
        lots, currency = [Lot(trade.quantity, trade.cost, trade.acquired)], trade.currency
        if index in self.carried:
            moved, its = self._moved(self.carried[index])
            if cost_of(moved) is not None or trade.cost is None:
                lots, currency = resized(moved, trade.quantity), its
        elif trade.kind is TradeKind.SPINOFF and trade.cost is None:
            lots, currency = self._spin_off(trade) or (lots, currency)
        elif trade.kind not in (TradeKind.TRANSFER, TradeKind.MERGER, TradeKind.SPINOFF):
            lots = [Lot(trade.quantity, abs(trade.amount) if trade.amount else trade.cost, trade.date)]
        self.piles[place].add(lots, currency)

    def _moved(self, out: int) -> tuple[list[Lot], str]:
        if out in self._moving:
            return self._moving[out]
        # The receiving broker booked the shares first.
        trade = self.trades[out]
        source = self.piles[trade.account, trade.ticker or ""]
        return Pile(lots=deque(source.lots)).take(-trade.quantity), source.currency or trade.currency

    def _spin_off(self, trade: Trade) -> tuple[list[Lot], str] | None:
        """The new shares take their parent's dates, and the part of its cost that they took of its value."""
        parents = [
            (pile, part)
            for (account, ticker), pile in self.piles.items()
            if account == trade.account and pile.lots and ticker != trade.ticker
            if (part := self.market.get(ticker, _NO_SPLITS).spun_off(trade.date))
        ]
        if len(parents) != 1:
            return None
        ((pile, part),) = parents
        spun = [replace(lot, cost=lot.cost and (lot.cost * Decimal(part)).quantize(CENT)) for lot in pile.lots]
        kept = [replace(a, cost=a.cost and a.cost - (b.cost or ZERO)) for a, b in zip(pile.lots, spun, strict=True)]
        pile.restate(kept, pile.currency)
        return resized(spun, trade.quantity), pile.currency

    def _restate(self, place: Place, said: Stated) -> None:
        pile = self.piles[place]
        self.oversold.discard(place)
        lots = said.lots
        currency = said.rows[0].currency if said.rows else pile.currency
        held = [lot if currency == pile.currency else replace(lot, cost=None) for lot in pile.lots]
        if said.scope is Scope.SET and lots:
            lots = recounted(held, lots[0])
        elif said.scope is not Scope.EDIT or len(lots) <= 1:
            lots = explained(lots, held)
        pile.restate(lots, currency)


def _holding(account: Account, ticker: str, pile: Pile, trades: list[Trade], stated: list[Stated]) -> Holding:
    rows = [(said.as_of, row) for said in stated for row in said.rows]
    listed = [(day, row.price) for day, row in rows if row.price and row.currency == pile.currency]
    paid = [(t.date, price) for t in trades if t.currency == pile.currency and (price := splits.unit_price(t))]
    split = max((trade.date for trade in trades if trade.kind is TradeKind.SPLIT), default=date.min)
    priced_on, price = max(
        (each for each in listed + paid if each[0] >= split), key=itemgetter(0), default=(None, None)
    )
    return Holding(
        account=account.name,
        account_type=account.type,
        ticker=ticker,
        quantity=quantity_of(pile.lots),
        currency=pile.currency,
        lots=tuple(pile.lots),
        as_of=max([trade.date for trade in trades] + [said.as_of for said in stated]),
        name=next(filter(None, [row.name for _, row in rows] + [trade.name for trade in reversed(trades)]), ""),
        price=price,
        priced_on=priced_on,
        price_is_traded=not listed,
    )
