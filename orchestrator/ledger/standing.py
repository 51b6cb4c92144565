"""Where one account stands: its newest positions, then the edits and trades that came after them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby

from orchestrator.ledger.records import (
    ZERO,
    Account,
    Cash,
    Holding,
    Lot,
    Position,
    Scope,
    Statement,
    Trade,
    TradeKind,
    newest,
)
from orchestrator.ledger.repeats import distinct_trades, distinct_transactions

# Tax lots from trades: first in, first out, which is what a US broker does unless told otherwise.

CENT = Decimal("0.01")
SHARE_PLACES = 10
"""Finer than any broker's fractional shares."""


def replay(opening: Iterable[Lot], trades: Sequence[Trade]) -> list[Lot]:
    """The lots left after one security's trades, which are oldest first. Shares sold short are covered first."""
    lots, short = deque(opening), ZERO
    for _, same_day in groupby(trades, lambda trade: trade.date):
        day = list(same_day)
        # A reverse split is often two rows, one taking all the shares away and one giving the new ones.
        if added := sum((trade.quantity for trade in day if trade.kind is TradeKind.SPLIT), ZERO):
            if lots:
                lots = deque(_split(lots, added))
            else:
                day.append(replace(day[0], kind=TradeKind.TRANSFER, quantity=added, amount=None, price=None))
        # Files seldom give the time of day, and nothing is sold before it is bought.
        for trade in sorted(day, key=lambda trade: trade.quantity < 0):
            if trade.kind is TradeKind.SPLIT:
                continue
            if trade.quantity > 0:
                lots.append(_acquired(trade))
            short = _take(lots, short + max(-trade.quantity, ZERO))
    return list(lots)


def explain(stated: list[Lot], trades: Sequence[Trade]) -> list[Lot]:
    """A positions file's lots, given dates by the trades that led up to them where those can."""
    held = quantity_of(stated)
    before = held - sum((trade.quantity for trade in trades), ZERO)
    if not trades or before < 0 or any(lot.acquired for lot in stated):
        return stated
    lots = replay([Lot(before)] if before else [], trades)
    if quantity_of(lots) != held:
        return stated
    unknown = [index for index, lot in enumerate(lots) if lot.cost is None]
    if all(lot.cost is not None for lot in stated) and unknown:
        rest = _cost_of(stated) - _cost_of(lots)
        if len(unknown) > 1 or rest <= 0:
            return stated
        lots[unknown[0]] = replace(lots[unknown[0]], cost=rest)
    return lots


def oldest_first(lots: Iterable[Lot]) -> list[Lot]:
    """Lots in the order that they are sold. One with no date is older than any that a file dates."""
    return sorted(lots, key=lambda lot: lot.acquired or date.min)


def quantity_of(lots: Iterable[Lot]) -> Decimal:
    """The shares in these lots."""
    return sum((lot.quantity for lot in lots), ZERO)


def _cost_of(lots: Iterable[Lot]) -> Decimal:
    return sum((lot.cost or ZERO for lot in lots), ZERO)


def _acquired(trade: Trade) -> Lot:
    if trade.kind is TradeKind.TRANSFER:
        # Transferred shares keep a date and a cost that the row does not show.
        return Lot(trade.quantity)
    return Lot(trade.quantity, abs(trade.amount) if trade.amount else None, trade.date)


def _take(lots: deque[Lot], wanted: Decimal) -> Decimal:
    """Remove shares from the oldest lots, and return how many were lacking."""
    while wanted and lots:
        lot = lots.popleft()
        if lot.quantity > wanted:
            left = lot.quantity - wanted
            cost = None if lot.cost is None else (lot.cost * left / lot.quantity).quantize(CENT)
            lots.appendleft(Lot(left, cost, lot.acquired))
            return ZERO
        wanted -= lot.quantity
    return wanted


def _split(lots: Sequence[Lot], added: Decimal) -> list[Lot]:
    """Each lot keeps its cost and date. The last takes the rounding, so that the total is exact."""
    held = quantity_of(lots)
    if held + added <= 0:
        return []
    *earlier, last = lots
    ratio = (held + added) / held
    scaled = [replace(lot, quantity=round(lot.quantity * ratio, SHARE_PLACES)) for lot in earlier]
    return [*scaled, replace(last, quantity=held + added - quantity_of(scaled))]


def holdings_of(statements: list[Statement]) -> list[Holding]:
    """One account's holdings, by ticker."""
    snapshot = newest([statement for statement in statements if statement.scope is Scope.POSITIONS])
    stated: dict[str, tuple[Statement, list[Position]]] = {}
    for statement in statements:
        if statement is snapshot:
            stated.clear()
        if statement is snapshot or statement.scope is Scope.EDIT:
            stated |= {ticker: (statement, rows) for ticker, rows in _by_ticker(statement.positions).items()}
    traded: dict[str, list[Trade]] = defaultdict(list)
    for trade in distinct_trades(statements):
        if trade.ticker and trade.quantity:
            traded[trade.ticker].append(trade)
    found = []
    for ticker in sorted(stated.keys() | traded.keys()):
        basis, rows = stated.get(ticker, (snapshot, []))
        found.append(_holding(statements[0].account, ticker, basis, rows, traded[ticker]))
    return [holding for holding in found if holding]


def cash_of(statements: list[Statement]) -> list[Cash]:
    """One account's cash: the newest stated balance and what moved after it, or else the sum of its history."""
    account = statements[0].account
    stated = newest([s for s in statements if s.balances or s.scope is Scope.POSITIONS])
    trades = distinct_trades(statements)
    moves = [(trade.date, trade.currency, trade.amount or ZERO) for trade in trades]
    if stated is None and not any(trade.kind is TradeKind.DEPOSIT for trade in trades):
        return []
    moves += [(row.date, row.currency, row.amount) for row in distinct_transactions(statements)]
    totals: dict[str, Decimal] = defaultdict(Decimal, stated.balances if stated else {})
    as_of = stated.as_of if stated else trades[0].date
    for day, currency, amount in moves:
        if stated is None or (day > stated.as_of and currency in stated.balances):
            totals[currency] += amount
            as_of = max(as_of, day)
    # A history that sums to less than nothing began after the account did.
    return [
        Cash(account.name, account.type, amount, currency, as_of, estimated=stated is None)
        for currency, amount in sorted(totals.items())
        if stated or amount >= 0
    ]


def oversold(statements: list[Statement]) -> list[str]:
    """The tickers of which an account with no positions file has sold more than its history shows it buying."""
    if any(statement.scope is Scope.POSITIONS for statement in statements):
        return []
    edited = {position.ticker for statement in statements for position in statement.positions}
    held: dict[str, Decimal] = defaultdict(Decimal)
    short = set()
    for trade in sorted(distinct_trades(statements), key=lambda trade: (trade.date, trade.quantity < 0)):
        if trade.ticker:
            held[trade.ticker] += trade.quantity
            if held[trade.ticker] < 0:
                short.add(trade.ticker)
    return sorted(short - edited)


def _by_ticker(positions: Iterable[Position]) -> dict[str, list[Position]]:
    grouped: dict[str, list[Position]] = defaultdict(list)
    for position in positions:
        grouped[position.ticker].append(position)
    return grouped


def _holding(
    account: Account, ticker: str, basis: Statement | None, rows: list[Position], trades: list[Trade]
) -> Holding | None:
    currency = rows[0].currency if rows else trades[0].currency
    # A cost in another currency cannot be added to the rest, so it counts as unknown.
    trades = [trade if trade.currency == currency else replace(trade, amount=None) for trade in trades]
    counted = [trade for trade in trades if basis and trade.date <= basis.as_of]
    later = trades[len(counted) :]
    opening = oldest_first(Lot(row.quantity, row.cost, row.acquired) for row in rows if row.quantity)
    left = replay(explain(opening, counted) if opening else [], later)
    if not left:
        return None
    return Holding(
        account=account.name,
        account_type=account.type,
        ticker=ticker,
        quantity=quantity_of(left),
        currency=currency,
        lots=tuple(left),
        as_of=max([trade.date for trade in later] + ([basis.as_of] if basis else [])),
        name=rows[0].name if rows else "",
        price=rows[0].price if rows and not any(trade.kind is TradeKind.SPLIT for trade in later) else None,
    )
