"""Whether each transaction is income, spending, or money moved between one's own accounts."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from orchestrator.ledger.categories import Category, categorize, keywords, merchant_of
from orchestrator.ledger.merchant_words import fold
from orchestrator.ledger.records import Transaction

TRANSFER_DAYS = 5
"""A transfer between banks takes up to three business days, which a weekend makes five."""
_MOVES = frozenset({"card_payment", "own", "transfer"})


class Flow(NamedTuple):
    """A transaction and its category. Money in under a category of spending is a refund."""

    transaction: Transaction
    category: Category
    unseen_card: bool = False
    """It pays a card whose own statement is not among the transactions."""
    unexplained_transfer: bool = False
    """It is worded as a transfer, but nothing shows that the other account is the owner's."""


def classify(
    transactions: Sequence[Transaction], cards: Collection[str] = (), rules: Mapping[str, str] | None = None
) -> list[Flow]:
    """Categorize transactions, which are oldest first. `cards` names card accounts, and `rules` are the owner's."""
    by_length = sorted(
        ((fold(phrase), Category(name)) for phrase, name in (rules or {}).items()), key=lambda r: -len(r[0])
    )
    paired = _paired(transactions, cards)
    paid = {merchant_of(row.description) for row in transactions if row.amount < 0}
    flows = []
    for index, row in enumerate(transactions):
        folded = fold(row.description) if by_length else ""
        if ruled := next((category for phrase, category in by_length if phrase in folded), None):
            flows.append(Flow(row, ruled))
        elif index in paired:
            flows.append(Flow(row, Category.TRANSFER))
        else:
            flows.append(
                _spent(row, row.account in cards) if row.amount < 0 else _received(row, row.account in cards, paid)
            )
    return flows


@lru_cache(maxsize=65_536)
def _signals(description: str, bank_category: str) -> frozenset[str]:
    return frozenset(keywords("flows").all(description) + keywords("flows").all(bank_category))


def _spent(row: Transaction, on_card: bool) -> Flow:
    signals, category = _signals(row.description, row.category), categorize(row.description, row.category)
    if not on_card and not keywords("merchants").first(row.description):
        if "card_payment" in signals:
            return Flow(row, Category.TRANSFER, unseen_card=True)
        if "own" in signals:
            return Flow(row, Category.TRANSFER)
    return Flow(row, category, unexplained_transfer="transfer" in signals and category is Category.OTHER)


def _received(row: Transaction, on_card: bool, paid: Collection[str]) -> Flow:
    signals, category = _signals(row.description, row.category), categorize(row.description, row.category)
    if on_card:
        is_payment = "refund" not in signals and bool(signals & (_MOVES | {"funding"}))
        return Flow(row, Category.TRANSFER if is_payment else category)
    if "income" in signals:
        return Flow(row, Category.INCOME)
    if "own" in signals or "top up" in fold(row.description):
        return Flow(row, Category.TRANSFER)
    if "refund" in signals or (category is not Category.OTHER and merchant_of(row.description) in paid):
        return Flow(row, category)
    return Flow(row, Category.INCOME, unexplained_transfer="transfer" in signals)


def _paired(transactions: Sequence[Transaction], cards: Collection[str]) -> set[int]:
    """The places of transactions that leave one account and reach another, where either is worded as a transfer."""
    # Arrivals that `_is_move` cannot tell apart share a queue, so only the first of each is tried.
    arrivals: dict[tuple[str, Decimal, int], dict[tuple[str, frozenset[str]], deque[int]]] = defaultdict(dict)
    for index, row in enumerate(transactions):
        if row.amount > 0 and not (signals := _signals(row.description, row.category)) & {"income", "refund"}:
            queues = arrivals[row.currency, row.amount, row.date.toordinal()]
            queues.setdefault((row.account, signals), deque()).append(index)
    amounts = {key[:2] for key in arrivals}
    paired: set[int] = set()
    for index, row in enumerate(transactions):
        if (row.currency, -row.amount) not in amounts or keywords("merchants").first(row.description):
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
