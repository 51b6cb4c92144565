"""One account's cash: the newest stated balance and what moved after it, or else the sum of its history."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from orchestrator.ledger.records import ZERO, Cash, Scope, Statement, TradeKind, Transaction, newest
from orchestrator.ledger.repeats import distinct_trades, distinct_transactions


def cash_of(statements: list[Statement], later: Sequence[Transaction] = ()) -> list[Cash]:
    """The balance in each currency for which it can be known. `later` stands in for transactions not loaded."""
    account = statements[0].account
    # A file speaks for every currency, and an amount that was typed only for its own.
    filed = newest([s for s in statements if s.scope is Scope.POSITIONS or (s.balances and s.scope is Scope.ACTIVITY)])
    stated: dict[str, tuple[date, Decimal]] = {}
    for statement in statements:
        if statement is filed:
            stated.clear()
        if statement is filed or statement.scope is Scope.EDIT:
            stated |= {currency: (statement.as_of, amount) for currency, amount in statement.balances.items()}
    trades = distinct_trades(statements)
    is_summed = filed is None and any(trade.kind is TradeKind.DEPOSIT for trade in trades)
    if not stated and not is_summed:
        return []
    moves = [(trade.date, trade.currency, trade.amount or ZERO) for trade in trades]
    since = min(day for day, _ in stated.values()) if not is_summed else date.min
    if later or any(row.date > since for statement in statements for row in statement.transactions):
        moves += [(row.date, row.currency, row.amount) for row in later or distinct_transactions(statements)]
    totals = dict(stated)
    for day, currency, amount in moves:
        if day > stated[currency][0] if currency in stated else is_summed:
            last, total = totals.get(currency, (day, ZERO))
            totals[currency] = max(last, day), total + amount
    # A history that sums to less than nothing began after the account did.
    return [
        Cash(account.name, account.type, amount, currency, day, estimated=currency not in stated)
        for currency, (day, amount) in sorted(totals.items())
        if currency in stated or amount >= 0
    ]
