"""One security's tax lots in one account: first in, first out, which is what a US broker does unless told otherwise."""

from bisect import insort
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from orchestrator.ledger.records import ZERO, Lot

CENT = Decimal("0.01")
SHARE_PLACES = 10
"""Finer than any broker's fractional shares."""
DUST = Decimal("1e-9")
"""What rounding leaves of shares that a split divided by three."""


@dataclass
class Pile:
    """The lots that are held, oldest first, with their costs in `currency`."""

    currency: str = ""
    lots: deque[Lot] = field(default_factory=deque)
    short: Decimal = ZERO
    """Shares that were sold and never seen bought, which later purchases make up first."""

    def add(self, lots: Iterable[Lot], currency: str) -> None:
        """Take in lots. A cost in another currency cannot be added to the rest, so it counts as unknown."""
        if all(lot.cost is None for lot in self.lots):
            self.currency = currency
        for lot in lots:
            insort(self.lots, lot if currency == self.currency else replace(lot, cost=None), key=_age)
        owed, self.short = self.short, ZERO
        self.take(owed)

    def take(self, wanted: Decimal) -> list[Lot]:
        """Remove the oldest shares, and return them. Those that were lacking are a lot of which nothing is known."""
        taken: list[Lot] = []
        while wanted and self.lots:
            lot = self.lots.popleft()
            if (left := lot.quantity - wanted) > DUST:
                cost = None if lot.cost is None else (lot.cost * left / lot.quantity).quantize(CENT)
                self.lots.appendleft(Lot(left, cost, lot.acquired))
                return [*taken, Lot(wanted, None if lot.cost is None else lot.cost - (cost or ZERO), lot.acquired)]
            taken.append(lot)
            wanted = -left if left < -DUST else ZERO
        self.short += wanted
        return taken + [Lot(wanted)] * bool(wanted)

    def restate(self, lots: Iterable[Lot], currency: str) -> None:
        """Hold just these."""
        self.lots, self.currency, self.short = deque(sorted(lots, key=_age)), currency, ZERO


def _age(lot: Lot) -> date:
    """A lot with no date is older than any that a file dates."""
    return lot.acquired or date.min


def quantity_of(lots: Iterable[Lot]) -> Decimal:
    """The shares in these lots."""
    return sum((lot.quantity for lot in lots), ZERO)


def cost_of(lots: Iterable[Lot]) -> Decimal | None:
    """The cost of these lots, if each is known."""
    costs = [lot.cost for lot in lots]
    return None if None in costs else sum(filter(None, costs), ZERO)


def shares(quantity: Decimal) -> Decimal:
    """A quantity that came of a division, with no more places than shares have."""
    return quantity if (rounded := round(quantity, SHARE_PLACES)) == quantity else rounded


def resized(lots: Sequence[Lot], quantity: Decimal) -> list[Lot]:
    """The lots as this many shares, each with its cost and date. The last takes the rounding."""
    if quantity <= 0 or not lots:
        return []
    *earlier, last = lots
    held = quantity_of(lots)
    scaled = [replace(lot, quantity=shares(lot.quantity * quantity / held)) for lot in earlier]
    return [lot for lot in (*scaled, replace(last, quantity=quantity - quantity_of(scaled))) if lot.quantity > 0]


def costing(lots: Sequence[Lot], total: Decimal) -> list[Lot]:
    """The lots with this cost in all, shared out as their own is, or else by their shares."""
    weights = [lot.cost or ZERO for lot in lots] if cost_of(lots) else [lot.quantity for lot in lots]
    whole = sum(weights, ZERO)
    costs = [(total * weight / whole).quantize(CENT) for weight in weights[:-1]]
    return [replace(lot, cost=cost) for lot, cost in zip(lots, [*costs, total - sum(costs, ZERO)], strict=True)]


def explained(stated: list[Lot], traded: Sequence[Lot]) -> list[Lot]:
    """Stated lots, given dates by the lots that the trades left, where those come to the same shares."""
    if not stated or any(lot.acquired for lot in stated) or abs(quantity_of(traded) - quantity_of(stated)) > DUST:
        return stated
    lots, total = resized(traded, quantity_of(stated)), cost_of(stated)
    unknown = [index for index, lot in enumerate(lots) if lot.cost is None]
    if total is None or cost_of(lots) == total:
        return lots
    if not unknown:
        return costing(lots, total)
    rest = total - sum((lot.cost or ZERO for lot in lots), ZERO)
    if len(unknown) > 1 or rest <= 0 or len(lots) == 1 < len(stated):
        return stated
    lots[unknown[0]] = replace(lots[unknown[0]], cost=rest)
    return lots


def recounted(held: Sequence[Lot], told: Lot) -> list[Lot]:
    """The lots, once the owner has said how many shares there are, and perhaps their whole cost and a date.

    The oldest shares go, as in a sale, and more are a lot of their own. The date and the cost go to the lots that lack
    them, and else correct them all. Other shares at the same cost are a split, which each lot has had.
    """
    if told.cost and told.cost == cost_of(held):
        held = resized(held, told.quantity)
    pile, more = Pile(lots=deque(held)), told.quantity - quantity_of(held)
    pile.take(max(-more, ZERO))
    lots = [*pile.lots, *[Lot(more)] * (more > DUST)]
    if told.acquired:
        has_undated = any(not lot.acquired for lot in lots)
        lots = [lot if lot.acquired and has_undated else replace(lot, acquired=told.acquired) for lot in lots]
    if told.cost is None or not lots:
        return lots
    unknown, rest = [lot for lot in lots if lot.cost is None], told.cost - sum((lot.cost or ZERO for lot in lots), ZERO)
    if not unknown or rest <= 0:
        return costing(lots, told.cost)
    costed = iter(costing(unknown, rest))
    return [next(costed) if lot.cost is None else lot for lot in lots]
