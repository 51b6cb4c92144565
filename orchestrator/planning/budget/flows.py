"""Whether each transaction is income, spending, or money moved between one's own accounts, and a typical month."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from orchestrator.ledger.categories import Category, categorize, fold, keywords, merchant_of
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


DAYS_A_MONTH = Decimal("30.4375")
SLACK_DAYS = 7
"""A first or last month is partial if it starts or ends this much short of where the other months do."""


@dataclass(frozen=True)
class Period:
    """The flows of the months that are averaged."""

    flows: list[Flow]
    months: Decimal
    trimmed: bool
    """Whether a partial month at either end was left out."""

    @property
    def first(self) -> date:
        return self.flows[0].transaction.date

    @property
    def last(self) -> date:
        return self.flows[-1].transaction.date

    def monthly(self, flows: Sequence[Flow], rates: Mapping[str, Decimal]) -> Decimal:
        """The signed monthly average of some of its flows, in the currency that `rates` convert to."""
        return sum((f.transaction.amount * rates[f.transaction.currency] for f in flows), Decimal(0)) / self.months

    def by_category(self, rates: Mapping[str, Decimal]) -> dict[Category, Decimal]:
        """Each category's signed monthly average."""
        grouped: dict[Category, list[Flow]] = defaultdict(list)
        for flow in self.flows:
            grouped[flow.category].append(flow)
        return {category: self.monthly(flows, rates) for category, flows in grouped.items()}

    def uneven_accounts(self) -> list[str]:
        """The accounts whose transactions span fewer of the months than the others' do together."""
        seen: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for flow in self.flows:
            seen[flow.transaction.account].add((flow.transaction.date.year, flow.transaction.date.month))
        every = set().union(*seen.values())
        return [account for account, months in seen.items() if (min(months), max(months)) != (min(every), max(every))]


def recent_period(flows: Sequence[Flow], most_months: int) -> Period:
    """The latest whole months that have transactions. `flows` are oldest first, and there is at least one."""
    grouped: dict[tuple[int, int], list[Flow]] = defaultdict(list)
    for flow in flows:
        grouped[flow.transaction.date.year, flow.transaction.date.month].append(flow)
    months = list(grouped.values())
    starts, ends = ([month[at].transaction.date.day for month in months] for at in (0, -1))
    late = len(months) > 1 and starts[0] > median(starts[1:]) + SLACK_DAYS
    early = len(months) > 1 and ends[-1] < median(ends[:-1]) - SLACK_DAYS
    if whole := months[late : len(months) - early][-most_months:]:
        return Period([flow for month in whole for flow in month], Decimal(len(whole)), late or early)
    # One statement that runs from the middle of a month to the middle of the next.
    days = (flows[-1].transaction.date - flows[0].transaction.date).days + 1
    return Period(list(flows), min(max(Decimal(1), round(days / DAYS_A_MONTH, 1)), Decimal(len(months))), False)
