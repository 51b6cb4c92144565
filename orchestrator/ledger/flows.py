"""Whether each transaction is income, spending, or money moved between one's own accounts."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from orchestrator.ledger.categories import (
    Category,
    Parts,
    Rules,
    categorize,
    fold,
    gist,
    keywords,
    merchant_of,
    read_parts,
)
from orchestrator.ledger.records import Transaction

TRANSFER_DAYS = 5
"""A transfer between banks takes up to three business days, which a weekend makes five."""
_CAR_LOAN = re.compile(r"\bauto\b(?! pay| pmt| pymt)")
_ACCOUNT = re.compile(r"\[[^\]]+\](?:/.*)?")
"""Quicken writes the other account of a transfer in brackets, where the category would be."""
_LOAN = re.compile(r"\b(?:loan|mortgage)")
REVERSAL = "Reversal"
"""The bank's category of money that it marks as a payment coming back."""
_MOVES = frozenset({"card_payment", "own", "online", "transfer"})


class Flow(NamedTuple):
    """A transaction and its category. Money in under a category of spending is a refund."""

    transaction: Transaction
    category: str
    """One of ours, or of the owner's."""
    unseen_card: bool = False
    """It pays a card whose own statement is not among the transactions."""
    unexplained_transfer: bool = False
    """It is worded as a transfer, but nothing shows that the other account is the owner's."""


def classify(
    transactions: Sequence[Transaction], cards: Collection[str] = (), rules: Mapping[str, str] | None = None
) -> list[Flow]:
    """Categorize transactions, which are oldest first. `cards` names card accounts, and `rules` are the owner's."""
    said = [gist(row.description) for row in transactions]
    ruled, paired = Rules(rules or {}), _paired(transactions, said, cards)

    @cache
    def paid() -> set[str]:
        return {merchant_of(text) for row, text in zip(transactions, said, strict=True) if row.amount < 0}

    flows = []
    for index, row in enumerate(transactions):
        if rules and (category := ruled.category_of(row.description)):
            flows.append(Flow(replace(row, assigned="") if row.assigned else row, category))
        elif index in paired:
            flows.append(Flow(row, Category.TRANSFER))
        elif row.category and _is_transfer(row.category, row.amount):
            pays_card = row.amount < 0 and _spent(said[index], row.category, row.account in cards)[1]
            flows.append(Flow(row, Category.TRANSFER, pays_card))
        elif row.amount < 0:
            flows.append(Flow(row, *_spent(said[index], row.category, row.account in cards)))
        else:
            flows.append(_received(row, said[index], row.account in cards, paid))
    return flows


def divided(flow: Flow, chosen: Parts | None) -> list[Flow]:
    """A transaction in the categories that the owner chose for it, here or before it was exported."""
    row = flow.transaction
    if not chosen and row.assigned in ("", flow.category):
        return [flow]
    parts = chosen or read_parts(row.assigned, row.amount)
    return [Flow(replace(row, amount=amount), category) for category, amount in parts.items()] or [flow]


def split_parts(shares: Sequence[tuple[str, Decimal]]) -> Parts:
    """The parts of a transaction that a file splits among categories of its own, in ours."""
    parts: Parts = defaultdict(Decimal)
    is_received = sum(amount for _, amount in shares) > 0
    for name, amount in shares:
        category = categorize(name, name)
        if _is_transfer(name, amount):
            category = Category.TRANSFER
        elif amount > 0 and ("income" in _signals("", name) or (is_received and category is Category.OTHER)):
            category = Category.INCOME
        parts[category] += amount
    return {category: amount for category, amount in parts.items() if amount}


def _is_transfer(bank_category: str, amount: Decimal) -> bool:
    """Whether the file names the owner's other account. What is paid on a loan is still spending."""
    return bool(_ACCOUNT.fullmatch(bank_category)) and not (amount < 0 and _LOAN.search(fold(bank_category)))


@lru_cache(maxsize=65_536)
def _signals(description: str, bank_category: str) -> frozenset[str]:
    found = keywords("flows").all(description) + keywords("flows").all(bank_category)
    return frozenset(found + ["own"] * _is_transfer(bank_category, Decimal(-1)))


@lru_cache(maxsize=65_536)
def _spent(said: str, bank_category: str, on_card: bool) -> tuple[Category, bool, bool]:
    """A flow, but for its transaction."""
    signals, category = _signals(said, bank_category), categorize(said, bank_category)
    if category is Category.OTHER and _ACCOUNT.fullmatch(bank_category):
        category = categorize(bank_category)
    if signals and not on_card and not keywords("merchants").first(said):
        if "card_payment" in signals or ({"issuer", "funding"} <= signals and not _is_loan(said)):
            return Category.TRANSFER, True, False
        # Banks word a payment to a landlord as they do one to savings, so what it was for decides.
        if "own" in signals or ("online" in signals and categorize(said) is Category.OTHER):
            return Category.TRANSFER, False, False
    return category, False, "transfer" in signals and category is Category.OTHER


def _is_loan(said: str) -> bool:
    """A card's issuer lends for homes and cars too."""
    return bool(_CAR_LOAN.search(fold(said))) or categorize(said) is not Category.OTHER


def _received(row: Transaction, said: str, on_card: bool, paid: Callable[[], set[str]]) -> Flow:
    signals, category = _signals(said, row.category), categorize(said, row.category)
    if on_card:
        is_payment = "refund" not in signals and bool(signals & (_MOVES | {"funding"}))
        return Flow(row, Category.TRANSFER if is_payment else category)
    if "income" in signals and row.category != REVERSAL:
        return Flow(row, Category.INCOME)
    if signals & {"own", "online"} or "top up" in fold(said):
        return Flow(row, Category.TRANSFER)
    if "refund" in signals or (category is not Category.OTHER and merchant_of(said) in paid()):
        return Flow(row, category)
    return Flow(row, Category.INCOME, unexplained_transfer="transfer" in signals)


def _paired(transactions: Sequence[Transaction], said: list[str], cards: Collection[str]) -> set[int]:
    """The places of transactions that leave one account and reach another, where either is worded as a transfer."""
    if len({row.account for row in transactions}) < 2:
        return set()
    # Arrivals that `_is_move` cannot tell apart share a queue, so only the first of each is tried.
    arrivals: dict[tuple[str, Decimal, int], dict[tuple[str, frozenset[str]], deque[int]]] = defaultdict(dict)
    for index, row in enumerate(transactions):
        if row.amount > 0 and not (signals := _signals(said[index], row.category)) & {"income", "refund"}:
            queues = arrivals[row.currency, row.amount, row.date.toordinal()]
            queues.setdefault((row.account, signals), deque()).append(index)
    amounts = {key[:2] for key in arrivals}
    paired: set[int] = set()
    for index, row in enumerate(transactions):
        if (row.currency, -row.amount) not in amounts or keywords("merchants").first(said[index]):
            continue
        for days in sorted(range(-TRANSFER_DAYS, TRANSFER_DAYS + 1), key=abs):
            queues = arrivals.get((row.currency, -row.amount, row.date.toordinal() + days), {})
            if fitting := [
                queue for queue in queues.values() if queue and _is_move(row, transactions[queue[0]], cards)
            ]:
                paired |= {index, min(fitting, key=itemgetter(0)).popleft()}
                break
    return paired


def _is_move(sent: Transaction, received: Transaction, cards: Collection[str]) -> bool:
    if sent.account == received.account:
        return False
    arriving = _signals(received.description, received.category)
    if received.account in cards and "funding" in arriving:
        return True
    is_purchase = categorize(sent.description, sent.category) is not Category.OTHER
    return bool(_signals(sent.description, sent.category) & _MOVES or (arriving & _MOVES and not is_purchase))
