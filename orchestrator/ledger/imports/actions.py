"""What a broker's row did to shares and cash. Brokers disagree on signs, so the action's meaning decides them."""

import re
from decimal import Decimal
from typing import NamedTuple

from orchestrator.ledger.imports import vocabulary
from orchestrator.ledger.records import ZERO, TradeKind

ROUNDING = Decimal("0.011")
"""How far an amount may be from quantity times price, and still be just that product."""
_BETWEEN_OWN_ENTITIES = re.compile(r"transfer from (\w+) .+ to \1\b", re.IGNORECASE)
_CANCELLED = re.compile(r"\bcancel|\bcxl\b", re.IGNORECASE)


class Written(NamedTuple):
    """A row's action and figures, as the file has them. `price` is in the amount's currency."""

    action: str
    """A label of the `action` words, or empty if none is known."""
    text: str
    quantity: Decimal
    amount: Decimal | None
    price: Decimal | None
    fees: Decimal
    priced: bool


class Effect(NamedTuple):
    """Signed changes in shares and cash."""

    kind: TradeKind
    quantity: Decimal
    amount: Decimal | None


def effect(row: Written) -> Effect | None:
    """What the row did, or `None` if it moved shares in a way that cannot be told."""
    if not row.quantity or _BETWEEN_OWN_ENTITIES.search(row.text):
        return _cash_only(row)
    paid = row.amount is not None and row.amount < 0
    match row.action:
        case "buy" | "sell" | "reinvest":
            return _deal(TradeKind(row.action), row)
        case "split":
            return Effect(TradeKind.SPLIT, _moved(row), None)
        case "dividend" if paid and row.quantity > 0:
            return _deal(TradeKind.REINVEST, row)
        case "dividend" if _in_shares(row):
            return Effect(TradeKind.REINVEST if "reinvest" in row.text.lower() else TradeKind.SPLIT, _moved(row), None)
        case "dividend" if not row.amount:
            return Effect(TradeKind.DIVIDEND, ZERO, round(row.quantity * row.price, 2)) if row.price else None
        case "transfer" | "fee" if row.action == "transfer" or row.quantity < 0:
            return Effect(TradeKind.TRANSFER, _moved(row), None)
        case "dividend" | "interest" | "fee":
            return _cash_only(row)  # the quantity is the shares that it was for
    return _by_signs(row)


def _moved(row: Written) -> Decimal:
    return -abs(row.quantity) if vocabulary.phrases("outward").first(row.text) else row.quantity


def _by_signs(row: Written) -> Effect | None:
    """An action that we do not know is still clear if shares and cash moved opposite ways, or shares just left."""
    if row.amount and row.amount * row.quantity < 0:
        return _deal(TradeKind.BUY if row.quantity > 0 else TradeKind.SELL, row)
    return Effect(TradeKind.TRANSFER, row.quantity, None) if not row.amount and row.quantity < 0 else None


def _in_shares(row: Written) -> bool:
    """Whether a dividend was paid in shares. Some brokers then put their market value in the amount column."""
    text = row.text.lower()
    return (not row.priced and "distribution" in text) or (not row.amount and ("reinvest" in text or row.amount == 0))


def _deal(kind: TradeKind, row: Written) -> Effect:
    side = -1 if kind is TradeKind.SELL else 1
    gross = None if row.price is None else abs(row.quantity * row.price)
    amount = abs(row.amount) if row.amount else None
    if gross is not None and (amount is None or (row.fees and abs(amount - gross) < min(ROUNDING, row.fees))):
        amount = round(gross, 2) + side * row.fees
    if _CANCELLED.search(row.text):
        side = -side
    return Effect(kind, side * abs(row.quantity), None if amount is None else -side * amount)


def _cash_only(row: Written) -> Effect:
    amount = row.amount or ZERO
    if row.action == "transfer":
        if amount > 0 and vocabulary.phrases("outward").whole(row.text):  # a typed "Withdrawal, 500"
            amount = -amount
        return Effect(TradeKind.DEPOSIT if amount > 0 else TradeKind.WITHDRAWAL, ZERO, amount)
    if row.action == "reinvest" and amount > 0:  # the dividend, whose purchase is the next row
        return Effect(TradeKind.DIVIDEND, ZERO, amount)
    is_income_or_fee = row.action in ("dividend", "interest", "fee")
    return Effect(TradeKind(row.action) if is_income_or_fee else TradeKind.OTHER, ZERO, amount)
