"""What a broker's row did to shares and cash. Brokers disagree on signs, so the action's meaning decides them."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from orchestrator.ledger.imports import proofs, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.reading import QUOTED, Reading
from orchestrator.ledger.imports.results import SetAside
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.records import ZERO, TradeKind

FAR_IN_TIME = Decimal(25)
"""A price seldom moves by this factor between two trades, even across a split. A tax on a dividend is further off."""
_BETWEEN_OWN_ENTITIES = re.compile(r"transfer from (\w+) .+ to \1\b", re.IGNORECASE)
_CANCELLED = re.compile(r"\b(?:cancel|cxl\b|revers(?:al|ed)|storno|makuler|annul)", re.IGNORECASE)
_REFUNDED = re.compile(r"refund|rebate|reimburs|erstattung|rembours|rimborso", re.IGNORECASE)
_OF_STOCK = re.compile(r"\b(?:stock|stk|shares|shs|split)\b", re.IGNORECASE)
_INCOME = {"dividend": "A dividend", "interest": "Interest", "fee": "A fee or a tax"}
_WAYS = {"in": "Moved in", "out": "Moved out", "ignore": "Leave these rows out"}
_OF_SHARES = {"buy": "A purchase", "sell": "A sale", "reinvest": "A reinvested dividend", "split": "A split"}
_OF_SHARES |= {"award": "Shares earned or granted", **_INCOME, **_WAYS}


@dataclass(slots=True)
class Event:
    """A row of activity: as the file has it until it has a `kind`, and from then on with signed changes."""

    where: str
    row: Row
    day: date
    action: str
    """A label of the `action` words, or empty if none is known."""
    text: str
    security: Security
    ticker: str | None
    quantity: Decimal = ZERO
    amount: Decimal | None = None
    currency: str | None = None
    price: Decimal | None = None
    """In the amount's currency."""
    priced: bool = False
    """Whether it has a price in any currency."""
    is_net: bool = False
    """Whether a running balance shows the amount to be all that moved."""
    may_be_a_deal: bool = False
    """Whether it names a security in a file with no column of shares, so that they may have been missed."""
    fees: Decimal = ZERO
    foreign_fees: tuple[tuple[Decimal, str], ...] = ()
    tax: Decimal = ZERO
    cost: Decimal | None = None
    acquired: date | None = None
    ratio: Decimal | None = None
    kind: TradeKind | None = None

    @property
    def gross(self) -> Decimal | None:
        """Quantity times price."""
        return None if self.price is None else abs(self.quantity * self.price)

    @property
    def each(self) -> Decimal | None:
        """What one share came to."""
        return abs(self.amount / self.quantity) if self.amount and self.quantity else self.price

    @property
    def adds_up(self) -> bool:
        """Whether quantity times price accounts for the amount."""
        return bool(self.amount and self.gross and proofs.comes_to(self.gross, self.amount, self.fees + abs(self.tax)))

    @property
    def is_before_fees(self) -> bool:
        """Whether the amount is nearer to quantity times price than its fees would leave it."""
        is_bare = self.amount and self.gross and abs(abs(self.amount) - self.gross) < self.fees / 2
        return bool(is_bare) and not self.is_net

    def leave(self, reading: Reading, reason: str) -> None:
        """List the row as not imported."""
        reading.set_aside.append(SetAside(where=self.where, reason=reason, text=self.row.text[:QUOTED]))

    def charge(self, amount: Decimal, currency: str | None) -> "Event":
        """A fee or a tax that went with this row."""
        bare = replace(self, quantity=ZERO, price=None, fees=ZERO, cost=None, acquired=None)
        return replace(bare, kind=TradeKind.FEE, amount=-amount, currency=currency)


class Habits(NamedTuple):
    """How one file writes its figures."""

    signs_cash: bool
    signs_shares: bool
    lists_fees_apart: bool
    buys_are_positive: bool
    prices: dict[str | None, list[tuple[date, Decimal]]]
    """Of each security's trades, oldest first."""
    paid_out: set[tuple[date, str | None]]
    """The day and the security of each dividend that names no shares."""
    signs: set[tuple[str, bool, bool] | None]


def habits_of(events: list[Event]) -> Habits:
    """What all of a file's rows show."""
    charged = [event for event in events if event.fees and event.action in ("buy", "sell") and event.adds_up]
    prices = defaultdict(list)
    for event in events:
        if event.action in ("buy", "sell", "award") and (each := event.each):
            prices[event.ticker].append((event.day, each))
    return Habits(
        prices={ticker: sorted(its) for ticker, its in prices.items()},
        paid_out={(e.day, e.ticker) for e in events if e.action in ("dividend", "interest") and not e.quantity},
        signs=set(map(_signs, events)),
        signs_cash=any(e.amount and e.amount < 0 and e.action != "sell" for e in events),
        signs_shares=any(event.quantity < 0 for event in events),
        lists_fees_apart=sum(event.is_before_fees for event in charged) > len(charged) / 2,
        buys_are_positive=any(event.action in ("buy", "reinvest") and event.quantity > 0 for event in events),
    )


def settle(reading: Reading, event: Event, habits: Habits, held: Decimal) -> list[Event]:
    """The changes that a row made, given the shares held before it. A row that is in question makes none."""
    if event.kind:
        return [event]
    if _BETWEEN_OWN_ENTITIES.search(event.text):
        event.quantity, event.price = ZERO, None
    if (not event.action and not _understand(reading, event, habits)) or not _check_cash(reading, event, habits):
        return []
    is_gross = event.amount is None or event.is_before_fees or (event.adds_up and not event.fees)
    # A tax column is a memo in some files. It is still to be taken off where the row's figures or its sign say so.
    is_taxed = habits.lists_fees_apart and (is_gross or event.tax < 0) and event.tax
    earned = _dealt_for(event, habits, held)
    if event.action == "fraction":
        event.kind = TradeKind.SELL
    elif event.ticker and event.quantity:
        if not _move_shares(reading, event, habits, held):
            return []
    elif event.action == "split" and event.ticker and (event.ratio or not event.amount):
        event.kind, event.amount = TradeKind.SPLIT, None
    else:
        _move_cash(event, habits)
    if event.is_net:
        return [*earned, event]
    charges = [event.charge(fee, currency) for fee, currency in event.foreign_fees if is_gross]
    if is_taxed:
        charges.append(event.charge(-event.tax if habits.signs_cash and event.tax < 0 else event.tax, event.currency))
    if event.fees and habits.lists_fees_apart and not event.quantity and event.kind is not TradeKind.FEE:
        charges.append(event.charge(event.fees, event.currency))
    return [*earned, event, *charges]


def _understand(reading: Reading, event: Event, habits: Habits) -> bool:
    """Settle an unknown word by the row's figures, or else ask. False if the row is to make no change."""
    amount, moves_shares = event.amount or ZERO, bool(event.ticker and event.quantity)
    if not moves_shares and not amount and event.ticker and wording.ratio_in(event.row.text.replace(":", " ")):
        moves_shares = True  # as a split does
    if not moves_shares and (not amount or (habits.signs_cash and not event.may_be_a_deal)):
        return True
    if moves_shares and amount * event.quantity < 0 and (event.adds_up or event.quantity < 0):
        event.action = "buy" if event.quantity > 0 else "sell"
    else:
        said = repr(event.text[:QUOTED]) if event.text else "the row"
        what = "shares were bought or sold" if moves_shares or event.may_be_a_deal else "money came in or went out"
        choices = _OF_SHARES if moves_shares else _INCOME | _WAYS
        answer = reading.ask(event.where, wording.key_of(event.text), f"{said} does not say whether {what}.", choices)
        if answer == "ignore":
            event.leave(reading, "left out, as you answered")
        if answer in (None, "ignore"):
            return False
        event.action, event.text = ("transfer", answer) if answer in _WAYS else (answer, answer)
    return True


def _signs(event: Event) -> tuple[str, bool, bool] | None:
    """A deal's action, and the signs of its shares and its cash. Fees may outweigh a small sale."""
    is_said = event.action in ("buy", "sell") and event.text and not event.is_net and not _CANCELLED.search(event.text)
    if (
        is_said
        and event.quantity
        and event.amount
        and (event.gross or abs(event.amount)) > event.fees + proofs.COMMISSION
    ):
        return event.action, event.quantity > 0, event.amount > 0
    return None


def _check_cash(reading: Reading, event: Event, habits: Habits) -> bool:
    """Ask about a purchase that brought cash, or a sale that cost some, unlike the others. False until it is known."""
    if not (its := _signs(event)) or its[2] != (event.action == "buy") or (*its[:2], not its[2]) not in habits.signs:
        return True
    text = f"this {event.action} of {event.ticker} has the amount {event.amount}, and others have the opposite sign."
    choices = {"cancel": "It takes an earlier trade back", "keep": "It is a trade like the others"}
    if (answer := reading.ask(event.where, f"{event.action} with the other sign", text, choices)) == "cancel":
        event.text += " cancelled"
    return bool(answer)


def _move_shares(reading: Reading, event: Event, habits: Habits, held: Decimal) -> bool:
    paid = event.amount is not None and event.amount < 0
    match event.action:
        case "buy" | "sell" | "reinvest":
            _deal(event, TradeKind(event.action), habits)
        case "dividend" if event.quantity > 0 and (
            "reinvest" in wording.actions_in(event.text) or _buys(event, habits)
        ):
            _deal(event, TradeKind.REINVEST, habits)
        case "dividend" if _is_in_shares(event):
            event.kind, event.amount = TradeKind.SPLIT, None
        case "award" if paid and event.quantity > 0 and habits.signs_cash:
            _deal(event, TradeKind.BUY, habits)
        case "award" if event.quantity > 0:
            worth = abs(event.amount) if event.amount else event.gross and round(event.gross, 2)
            event.kind, event.amount = TradeKind.TRANSFER, None
            event.cost, event.acquired = event.cost or worth or None, event.acquired or event.day
        case "split" | "merger" | "spinoff" | "corporate":
            _reorganise(event)
        case "transfer" | "award" | "forex":
            way = -1 if event.quantity < 0 else wording.way_of(event.text)
            is_unclear = not way and not habits.signs_shares and held >= event.quantity
            return _transfer(event, _ask_way(reading, event) if is_unclear else way or 1)
        case "fee" if event.quantity < 0:
            event.kind, event.amount = TradeKind.TRANSFER, None
        case _ if not event.amount and not event.priced and not event.fees:  # paid or charged in shares, or a memo
            return _transfer(event, _ask_way(reading, event))
        case _:
            _move_cash(event, habits)  # the quantity is the shares that it was for
    return True


def _buys(event: Event, habits: Habits) -> bool:
    """Whether a dividend's row is the purchase that it paid for. A reversed one is negative too, and has its rate."""
    is_paid = event.amount is not None and event.amount < 0 and not _CANCELLED.search(event.text)
    return is_paid and (event.ticker not in habits.prices or _is_near_a_trade(event, habits, FAR_IN_TIME))


def _dealt_for(event: Event, habits: Habits, held: Decimal) -> list[Event]:
    """At the shares' own price, a dividend bought them and a fee took them. Returns the dividend, if no row has it.

    Otherwise they are those that it was for, or a 1 that fills a cell.
    """
    is_payment = event.action in ("dividend", "interest", "fee") and abs(event.quantity) not in (0, 1, held)
    if not is_payment or not _is_near_a_trade(event, habits, proofs.FAR):
        return []
    if event.action == "fee" and event.adds_up:
        is_refund = event.quantity > 0 and _REFUNDED.search(event.text)
        event.action, event.quantity = ("award", event.quantity) if is_refund else ("fee", -abs(event.quantity))
    elif event.action != "fee" and event.quantity < 0 and event.adds_up:  # a plan pays out by selling
        event.action, event.text = "sell", ""
    elif event.action != "fee" and event.quantity > 0 and (event.amount or 0) > 0:
        earned = replace(event, kind=TradeKind(event.action), quantity=ZERO, price=None, fees=ZERO)
        event.action = "reinvest"
        return [earned] * ((event.day, event.ticker) not in habits.paid_out)
    return []


def _is_near_a_trade(event: Event, habits: Habits, factor: Decimal) -> bool:
    """Whether one of a row's shares came to about what it did in the trade before or after."""
    prices, each = habits.prices.get(event.ticker, []), event.each or ZERO
    after = bisect_left(prices, (event.day, ZERO))
    return any(price / factor < each < price * factor for _, price in prices[max(after - 1, 0) : after + 1])


def _is_in_shares(event: Event) -> bool:
    """Whether a dividend was paid in shares. Some brokers then put their market value in the amount column."""
    is_bare = event.text.lower().startswith("distribution") and "shares" in event.row.text.lower().split(", ")
    return not event.priced and (is_bare or (not event.amount and bool(_OF_STOCK.search(event.row.text))))


def _deal(event: Event, kind: TradeKind, habits: Habits) -> None:
    side = -1 if kind is TradeKind.SELL else 1
    amount = abs(event.amount) if event.amount else None
    if amount is None and event.gross is not None:
        amount = round(event.gross, 2) + side * event.fees
    elif amount is not None and event.is_before_fees:
        amount += side * event.fees
    elif amount is not None and event.gross and not event.adds_up:
        event.price = None  # it is in another currency or unit, and the amount is what was paid
    if _CANCELLED.search(event.text) or (side > 0 > event.quantity and habits.buys_are_positive):
        side = -side
    event.kind, event.quantity = kind, side * abs(event.quantity)
    event.amount = None if amount is None else -side * amount


def _reorganise(event: Event) -> None:
    """Some brokers book these as a sale and a purchase, whose words or cash tell the old shares from the new."""
    words, amount = wording.actions_in(event.text), event.amount or ZERO
    is_sold = "sell" in words or ("@" in event.text and "buy" not in words and amount > 0)
    if is_sold or wording.way_of(event.text) < 0 or "close" in event.text.lower().split()[:3]:
        event.quantity = -abs(event.quantity)
    event.kind = {"split": TradeKind.SPLIT, "spinoff": TradeKind.SPINOFF}.get(event.action, TradeKind.MERGER)
    event.amount = amount if event.kind is TradeKind.MERGER and event.quantity < 0 < amount else None


def _ask_way(reading: Reading, event: Event) -> int:
    """1 if a row's shares came in, -1 if they went out, and 0 if it is left out or still in question."""
    text = f"{event.text[:QUOTED]!r} does not say whether shares came in or went out."
    if (answer := reading.ask(event.where, wording.key_of(event.text), text, _WAYS)) == "ignore":
        event.leave(reading, "left out, as you answered")
    return {"in": 1, "out": -1}.get(answer or "", 0)


def _transfer(event: Event, way: int) -> bool:
    event.kind, event.quantity, event.amount = TradeKind.TRANSFER, abs(event.quantity) * way, None
    return bool(way)


def _move_cash(event: Event, habits: Habits) -> None:
    amount = event.amount or (event.gross and round(event.gross, 2)) or ZERO
    words, action = wording.actions_in(event.text), event.action
    is_signed = habits.signs_cash and bool(event.amount)
    if "fee" in words and action in ("dividend", "interest", *wording.VAGUE) and (amount < 0 or not is_signed):
        action = "fee"
    elif action in wording.VAGUE:
        action = next((word for word in words if word in ("dividend", "interest")), action)
    if action in ("transfer", "award"):
        if wording.way_of(event.text) < 0 and not is_signed:
            amount = -abs(amount)
        kind = TradeKind.DEPOSIT if amount > 0 else TradeKind.WITHDRAWAL
    elif action == "fee":
        way = 1 if _REFUNDED.search(event.text) else -1
        kind, amount = TradeKind.FEE, amount if is_signed else way * abs(amount or event.fees)
    elif action == "reinvest" and amount > 0:  # the dividend, whose purchase is the next row
        kind = TradeKind.DIVIDEND
    else:
        kind = TradeKind(action) if action in ("dividend", "interest", "merger") else TradeKind.OTHER
    event.kind, event.quantity, event.amount, event.price = kind, ZERO, amount, None
