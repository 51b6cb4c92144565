"""The changes that led to today's holdings, from imported trades or from the lots' own dates."""

from collections import defaultdict
from datetime import date

import numpy as np

from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.planning.daily_values import Change, Line
from orchestrator.planning.performance import Prices
from orchestrator.planning.positions import Portfolio


async def lines_of(portfolio: Portfolio, from_ledger: bool) -> list[Line]:
    """A line for each security that an account holds or has held."""
    trades = [t for t in await ledger.trades() if t.account in portfolio.treatments] if from_ledger else []
    foreign = {trade.currency for trade in trades} - {portfolio.currency}
    rates, _ = await quotes.each(lambda code: quotes.exchange_history(code, portfolio.currency), foreign)
    changes: dict[tuple[str, str], list[Change]] = defaultdict(list)
    splits: dict[tuple[str, str, date], float] = defaultdict(float)
    for trade in trades:
        if not (trade.ticker and trade.quantity):
            continue
        if trade.kind is ledger.TradeKind.SPLIT:
            # A reverse split is often two rows: all the old shares out, and the new ones in.
            splits[trade.account, trade.ticker, trade.date] += float(trade.quantity)
        else:
            amount = _amount(trade, portfolio.currency, rates)
            changes[trade.account, trade.ticker].append(Change(trade.date, float(trade.quantity), amount))
    for (account, ticker, day), added in splits.items():
        changes[account, ticker].append(Change(day, added, is_split=True))
    for history in changes.values():
        history.sort(key=lambda change: (change.day, not change.is_split))

    lines = []
    for position in portfolio.positions:
        bought = [Change(lot.acquired, lot.quantity, lot.cost) for lot in position.lots if lot.acquired]
        history = changes.pop((position.account, position.ticker), []) or sorted(bought, key=lambda c: c.day)
        lines.append(Line(position.ticker, position.quantity, history))
    unvalued = {(h.account, h.ticker): float(h.quantity) for h in await ledger.holdings()} if changes else {}
    return lines + [Line(place[1], unvalued.get(place, 0), history) for place, history in changes.items()]


def _amount(trade: ledger.Trade, currency: str, rates: dict[str, Prices]) -> float | None:
    """The money that changed hands, at that day's exchange rate."""
    if not trade.amount or trade.kind is ledger.TradeKind.TRANSFER:
        return None
    if trade.currency == currency:
        return abs(float(trade.amount))
    if not (rate := rates.get(trade.currency)):
        return None
    return abs(float(trade.amount)) * float(rate.on(np.array([trade.date], dtype="datetime64[D]"), rate.closes)[0])
