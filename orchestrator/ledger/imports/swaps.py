"""A crypto exchange's rows as trades. Each row, or each group of rows, is some coins or cash in and some out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orchestrator.ledger.imports import coins, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.events import Event
from orchestrator.ledger.imports.lines import Line
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.records import TradeKind

STILL_HELD = "coins that are still held"
CASH_PLACES = 8
SATOSHIS = 10**8
_PERCENT = re.compile(r"(\d+(?:\.\d+)?) ?%")
_TIME = re.compile(r"\d:\d\d:\d\d")
_SERIAL_TIME = re.compile(r"\d{5}\.\d+|\d{10,13}")
_WAYS = {"in": "Coins came in", "out": "Coins went out", "ignore": "Leave these rows out"}
_PERPETUAL = re.compile(r"\bPERP[-_][A-Z\d]|[A-Z][-_]PERP\b|-USD[TC]?-SWAP\b")
_FREES = re.compile("unstak|unlock|redemption|deallocat", re.IGNORECASE)
_NET = re.compile(r"\bnet\b|inclu|\binc\.? fee", re.IGNORECASE)


class Leg(NamedTuple):
    """An amount of a coin or a currency. An empty code is the account's own currency."""

    code: str
    amount: Decimal

    @property
    def is_cash(self) -> bool:
        """Whether it is of a currency."""
        return not self.code or coins.is_money(self.code)


@dataclass
class Swap:
    """One event's signed legs, with its fees and what it was worth in a currency."""

    line: Line
    day: date
    text: str
    legs: list[Leg] = field(default_factory=list)
    fees: list[Leg] = field(default_factory=list)
    worth: Leg | None = None
    payer: str = ""
    """The share whose dividend it is."""
    fees_apart: bool | None = None
    """What the row's own figures show."""

    def may_include(self, fee: Leg) -> bool:
        """No amount of the row can include a fee that was paid in a third coin."""
        return fee.is_cash or any(leg.code == fee.code for leg in self.legs)

    @property
    def is_reward(self) -> bool:
        """Whether its coins were earned."""
        return "reward" in vocabulary.phrases("coin_actions").all(self.text)


def events(dated: list[tuple[Line, date]]) -> list[Event]:
    """The trades in one account's rows."""
    if not dated:
        return []
    reader = _Rows([line for line, _ in dated])
    swaps = [swap for line, day in _without_moves_to_stakes(dated) if (swap := reader.swap(line, day))]
    are_apart = any(swap.legs and swap.may_include(fee) for swap in swaps for fee in swap.fees) and _are_fees_apart(
        swaps, reader
    )
    for swap in swaps:
        is_apart = are_apart if swap.fees_apart is None else swap.fees_apart
        swap.legs += _negated([fee for fee in swap.fees if is_apart or not swap.may_include(fee)])
    return [event for swap in _joined(swaps) if _has_left(swap) for event in _events(swap)]


def _without_moves_to_stakes(dated: list[tuple[Line, date]]) -> Iterator[tuple[Line, date]]:
    """Coins that come into a stake, or go out of one, may have a plain transfer for the other side of that move."""
    moves, staked = [], Counter[tuple[date, str, int]]()
    for line, day in dated:
        text, size = " ".join(line.table.texts(line.row, Role.ACTION)), line.text(Role.QUANTITY)
        way = -1 if numbers.is_negative(size) else wording.way_of(text)
        is_kept = bool(way) and _is_kept(text)
        if is_kept and way == (-1 if _FREES.search(text) else 1):
            staked[day, size.lstrip("+-"), -way] += 1
        moves.append((day, size.lstrip("+-"), way if "transfer" in text.lower() and not is_kept else 0))
    for (line, day), move in zip(dated, moves, strict=True):
        if staked[move]:
            staked[move] -= 1
            line.leave(STILL_HELD)
        else:
            yield line, day


@lru_cache(maxsize=4096)
def _is_kept(text: str) -> bool:
    said = vocabulary.phrases("coin_actions").all(vocabulary.spaced(text))
    return "kept" in said and not re.search(r"reward|interest|income", text, re.IGNORECASE)


def _has_left(swap: Swap) -> bool:
    """Coins that go with nothing in return, under a word that we do not know, may only have been staked."""
    is_named = _is_known(swap.text) or vocabulary.phrases("coin_actions").first(swap.text)
    is_known = not swap.text or (wording.way_of(swap.text) if swap.is_reward else is_named)  # a reward only comes in
    if is_known or not all(leg.amount < 0 and not leg.is_cash for leg in swap.legs) or not swap.legs:
        return True
    text = f"{swap.text[:60]!r} does not say whether {swap.legs[0].code} went out, or is still held."
    choices = {"out": _WAYS["out"], "ignore": _WAYS["ignore"]}
    if (answer := swap.line.reading.ask(swap.line.where, wording.key_of(swap.text), text, choices)) == "ignore":
        swap.line.leave("left out, as you answered")
    return answer == "out"


class _Rows:
    def __init__(self, lines: list[Line]) -> None:
        self.table = table = lines[0].table
        self.units = {index: coins.unit_source(table, index) for found in table.roles.values() for index in found}
        self.needs_unit = {index for role in coins.LEGS for index in table.roles.get(role, ())}
        self.is_signed = any(numbers.is_negative(line.text(Role.QUANTITY)) for line in lines)
        self.rate = next((i for i, name in enumerate(table.header) if vocabulary.fold(name) == "fee"), None)
        self.notes = Counter(line.text(Role.NOTE) for line in lines)

    def legs(self, line: Line, *roles: Role, otherwise: str = "") -> list[Leg]:
        found = []
        for index in (index for role in roles for index in self.table.roles.get(role, ())):
            if (figure := line.reading.figure(self.table, line.row, index)) and figure[0]:
                source = self.units[index]
                code = coins.code_of(line.row.cell(source)) if isinstance(source, int) else source
                if isinstance(source, int) and not code and not numbers.may_be_currency(cell := line.row.cell(source)):
                    raise line.refuse(f"{cell[:60]!r} is not a coin or a currency. Write a code such as BTC or EUR.")
                if isinstance(source, int) and not (code or figure[1].currency) and index in self.needs_unit:
                    raise line.refuse(
                        f"{line.row.cell(index)} has no coin or currency. Fill in {self.table.name(source)}."
                    )
                if isinstance(source, int) and line.row.cell(source) in ("sat", "sats"):
                    found.append(Leg("BTC", figure[0] / SATOSHIS))
                else:
                    found.append(Leg(figure[1].currency or code or otherwise, figure[0]))
        return found

    def swap(self, line: Line, day: date) -> Swap | None:
        swap = Swap(line, day, " ".join(map(vocabulary.spaced, line.table.texts(line.row, Role.ACTION))))
        if reason := _changes_nothing(swap):
            line.leave(reason)
            return None
        own, came, went = (self.legs(line, role) for role in (Role.QUANTITY, Role.RECEIVED, Role.SENT))
        paid, prices = self.legs(line, Role.AMOUNT)[:1], self.legs(line, Role.PRICE)[:1]
        swap.worth = next((leg for leg in paid + self.legs(line, Role.VALUE) if leg.is_cash), None)
        unit = self.units.get(self.table.column(Role.QUANTITY) or 0)
        if not own and isinstance(unit, int) and _is_share(line) and wording.action_in(swap.text) == "dividend":
            swap.payer = coins.code_of(line.row.cell(unit))
        if isinstance(unit, int) and not (line.text(*coins.LEGS) or swap.payer):
            _check_unmoved(swap, coins.code_of(line.row.cell(unit)))
        lost = abs(went[0].amount) - abs(came[0].amount) if came and went and came[0].code == went[0].code else None
        if came and went and vocabulary.phrases("way").whole(swap.text):
            # The other side is outside the account, in whichever coin or currency it was there.
            swap.worth = swap.worth or next((leg for leg in went if leg.is_cash), None)
            came, went = (came, []) if wording.way_of(swap.text) > 0 else ([], went)
        elif lost is not None:
            own, came, went = self._within_one_coin(swap, came, went)
        elif bool(came) != bool(went) and prices and _is_a_deal(swap) and not own:  # the price gives the other side
            own, came, went = came or went, [], []
        if came or went:
            swap.legs = [Leg(c, abs(n)) for c, n in came[:1]] + [Leg(c, -abs(n)) for c, n in (went or own)[:1]]
        elif not own and not paid and (charged := self.legs(line, Role.FEE)):  # a fee and nothing else
            swap.fees, swap.fees_apart = [Leg(code, abs(n)) for code, n in charged], True
            return swap
        elif len(own) > 1 and self.is_signed:
            swap.legs = own
        elif not self._one_sided(swap, sorted(own + paid, key=lambda leg: leg.is_cash), prices):
            return None
        self._add_fees(swap, prices, lost)
        return swap

    def _within_one_coin(self, swap: Swap, came: list[Leg], went: list[Leg]) -> tuple[list[Leg], list[Leg], list[Leg]]:
        """One movement that is written on both sides, or else a transfer between the owner's wallets."""
        if _is_a_deal(swap) and not proofs.comes_to(came[0].amount, went[0].amount):
            raise swap.line.refuse(f"both sides of the trade are in {came[0].code}. Name each side's currency.")
        is_own = wording.action_in(swap.text) == "transfer" and not (wording.way_of(swap.text) or self.is_signed)
        return ([], came, went) if is_own else (went, [], [])

    def _add_fees(self, swap: Swap, prices: list[Leg], lost: Decimal | None) -> None:
        """`lost` is by how much less arrived than was sent."""
        main = swap.legs[-1].code if self.table.has(Role.PRICE, Role.AMOUNT, Role.VALUE) else swap.legs[0].code
        main = next((leg.code for leg in [*swap.legs, *filter(None, [swap.worth])] if leg.is_cash), main)
        swap.fees = [Leg(code, abs(n)) for code, n in self.legs(swap.line, Role.FEE, otherwise=main)]
        if (rate := _PERCENT.fullmatch(swap.line.row.cell(self.rate))) and len(swap.legs) > 1:  # of what is received
            swap.fees = [Leg(code, n * Decimal(rate[1]) / 100) for code, n in swap.legs if n > 0]
        for code, size in swap.fees if len(swap.legs) > 1 else ():
            if any(leg.code == code and not leg.is_cash and size > abs(leg.amount) for leg in swap.legs):
                swap.line.reading.doubt(
                    swap.line.where, f"fee {size}", f"the fee of {size} {code} is more than was traded."
                )
        at_price = swap.fees[0].amount * prices[0].amount if len(swap.fees) == 2 and prices else 0
        if at_price and abs(at_price / swap.fees[1].amount - 1) < proofs.SLACK:
            swap.fees = [Leg(swap.legs[0].code, swap.fees[0].amount)]  # one fee, in the coin and at its price
        if named := next((fee.code for fee in swap.fees if fee.is_cash), ""):
            swap.legs = [Leg(code or named, amount) for code, amount in swap.legs]
        if len(swap.legs) > 1 and prices and (fee := sum(n for code, n in swap.fees if code == swap.legs[1].code)):
            gap = abs(abs(swap.legs[0].amount * prices[0].amount) - abs(swap.legs[1].amount))
            is_rounded = gap > 2 * fee and proofs.last_digit(swap.legs[1].amount) > gap
            swap.fees_apart = None if is_rounded else gap < fee / 2
        elif len(swap.legs) > 1 and prices and swap.fees:
            swap.fees_apart = True
        elif swap.fees and lost == swap.fees[0].amount:
            swap.fees_apart = False
        elif swap.fees and lost == 0 and len(swap.legs) > 1:
            swap.fees_apart = True

    def _one_sided(self, swap: Swap, written: list[Leg], prices: list[Leg]) -> bool:
        """Sign a row that has a quantity and perhaps what was paid for it."""
        line, action = swap.line, next((a for a in wording.actions_in(swap.text) if a in ("buy", "sell")), "")
        if not written:
            if not line.text(*coins.LEGS, Role.AMOUNT):
                line.reading.lacks_amount(self.table, line.row)
            line.leave("moved no money")
            return False
        main, *rest = written
        noted = coins.IN_A_NOTE.search(line.text(Role.NOTE))
        is_swap = "swap" in vocabulary.phrases("coin_actions").all(swap.text)
        told = noted[0].split()[0].lower() if noted and self.notes[line.text(Role.NOTE)] == 1 else ""
        is_opposed = any(leg.amount * main.amount < 0 for leg in rest) and not _is_known(swap.text)
        is_swap = is_swap or told == "converted" or is_opposed
        action = action or {"bought": "buy", "sold": "sell"}.get(told, "")
        if not (way := self._way(swap, main, action, told == "converted")):
            return False
        other = next((leg for leg in rest if leg.code != main.code), swap.worth)
        if other and prices and action and other.code == prices[0].code:
            _check_product(line, main, prices[0], other)
        if other is None and prices:
            other = Leg(prices[0].code, main.amount * prices[0].amount)
        if other and other.is_cash:
            swap.worth = other
        swap.legs = [Leg(main.code, way * abs(main.amount))]
        if noted and not coins.is_money(noted[2]) and self.notes[line.text(Role.NOTE)] == 1:
            other = Leg(coins.code_of(noted[2]), Decimal(noted[1].replace(",", "")))
            if is_swap and way < 0 and other.code == main.code:  # into its staked form, which is the same coin
                swap.legs.append(other)
        if other and other.code != main.code and (action or is_swap or not swap.text) and not main.is_cash:
            swap.legs.append(Leg(other.code, -way * abs(other.amount)))
        return True

    def _way(self, swap: Swap, main: Leg, action: str, is_converted: bool) -> int:
        if main.amount < 0:
            return -1
        if action and not (self.is_signed and not self.table.has(Role.PRICE, Role.AMOUNT, Role.VALUE)):
            return 1 if action == "buy" else -1
        if is_converted or (wording.action_in(swap.text) == "fee" and not self.is_signed):
            return -1
        is_paid_for = not self.table.has(Role.ACTION) and self.table.has(Role.PRICE, Role.AMOUNT, Role.VALUE)
        if is_paid_for and not self.is_signed:
            swap.line.source.assume_purchases(swap.line)
        if self.is_signed or swap.is_reward or is_paid_for:
            return 1
        # Beside a word that we do not know, "incoming" may be said of the cash.
        if (way := wording.way_of(swap.text)) and (
            _is_known(swap.line.text(Role.ACTION)) or not swap.worth or main.is_cash
        ):
            return way
        said = repr(swap.text[:60]) if swap.text else "the row"
        text = f"{said} does not say whether {main.code} came in or went out."
        answer = swap.line.reading.ask(swap.line.where, wording.key_of(swap.text), text, _WAYS)
        if answer == "ignore":
            swap.line.leave("left out, as you answered")
        return {"in": 1, "out": -1}.get(answer or "", 0)


def _changes_nothing(swap: Swap) -> str:
    """Why a row is set aside, if it is."""
    line = swap.line
    if _PERPETUAL.search(line.row.text):
        return "a derivative"
    if _is_kept(swap.text):
        return STILL_HELD
    is_pending = len(line.table.roles.get(Role.BALANCE, ())) == 1 and not line.text(Role.BALANCE)
    return "not yet in the balance" if is_pending else ""


def _check_unmoved(swap: Swap, code: str) -> None:
    """A row that deals in a coin, or gives its new balance, needs a quantity."""
    if code and not coins.is_money(code) and (_is_a_deal(swap) or swap.line.text(Role.BALANCE)):
        raise swap.line.refuse(f"{code} has no quantity. Fill it in, or remove the row.")


def _is_known(word: str) -> bool:
    return bool(wording.action_in(word) or wording.way_of(word))


def _is_a_deal(swap: Swap) -> bool:
    return wording.action_in(swap.text) in ("buy", "sell") or "swap" in vocabulary.phrases("coin_actions").all(
        swap.text
    )


def _check_product(line: Line, dealt: Leg, price: Leg, paid: Leg) -> None:
    gross, amount = abs(dealt.amount * price.amount), abs(paid.amount)
    if max(gross, amount) > proofs.FAR * min(gross, amount) + proofs.COMMISSION * paid.is_cash:
        problem = f"{abs(dealt.amount)} at {price.amount} does not come to the amount of {amount}."
        line.reading.doubt(line.where, f"trade {dealt.code} {dealt.amount}", f"{problem} One of them may be wrong.")


def _are_fees_apart(swaps: list[Swap], reader: _Rows) -> bool:
    """Whether fees are on top of the amounts: by the prices, the balance, or coins sold to exactly nothing."""
    if shown := [swap.fees_apart for swap in swaps if swap.legs and swap.fees_apart is not None]:
        return sum(shown) > len(shown) / 2
    alone = [swap for swap in swaps if len(swap.legs) == 1 and not swap.legs[0].is_cash]
    arrived = {(swap.day, *swap.legs[0]) for swap in alone}
    charged = [(s.day, *s.legs[0], fee.amount) for s in alone for fee in s.fees if fee.code == s.legs[0].code]
    if any(sent + fee < 0 and (day, code, -sent - fee) in arrived for day, code, sent, fee in charged):
        return False  # what reached the other wallet is what was sent, less the fee
    table, scores = reader.table, []
    for sign in (0, 1):
        held: dict[str, Decimal] = defaultdict(Decimal)
        score = 0
        for swap in swaps if swaps[0].day <= swaps[-1].day else swaps[::-1]:
            for code, amount in [*swap.legs, *(Leg(code, -sign * n) for code, n in swap.fees)]:
                held[code] += amount
            score += sum(held[code] == n for code, n in reader.legs(swap.line, Role.BALANCE))
            score += sum(not held[leg.code] for leg in swap.legs if leg.amount < 0)
        scores.append(score - sum(n < 0 for code, n in held.items() if not Leg(code, n).is_cash))
    if scores[0] != scores[1]:
        return scores[1] > scores[0]
    if table.has(Role.BALANCE) or any(map(_NET.search, table.header)):
        return table.has(Role.BALANCE)
    line = next(swap.line for swap in swaps if swap.fees)
    choices = {"apart": "The fee was taken as well", "included": "The amounts already allow for the fee"}
    return (
        line.reading.ask(line.where, "fees", "nothing shows whether the amounts include the fee.", choices) == "apart"
    )


def _joined(swaps: list[Swap]) -> list[Swap]:
    """A ledger has a row for each leg, and the legs of one trade share a reference or a moment."""
    table = swaps[0].line.table if swaps else None
    names = [vocabulary.fold(name).replace(" ", "") for name in table.header] if table else []
    reference = next((names.index(name) for name in ("refid", "tradeid") if name in names), None)
    joined: dict[object, Swap] = {}
    for place, swap in enumerate(swaps):
        moment = swap.line.row.cell(reference) or "".join(filter(_TIME.search, swap.line.row.cells))
        moment = moment or "".join(filter(_SERIAL_TIME.fullmatch, swap.line.table.texts(swap.line.row, Role.DATE)))
        is_alone = swap.is_reward or re.search("deposit|withdraw", swap.text, re.IGNORECASE)
        is_leg = moment and not is_alone and len({leg.code for leg in swap.legs}) == 1
        first = joined.setdefault((swap.day, moment) if is_leg else place, swap)
        if first is not swap:
            first.legs += swap.legs
    return list(joined.values())


def _events(swap: Swap) -> list[Event]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for code, amount in swap.legs:
        totals[code] += amount
    legs = [Leg(code, amount) for code, amount in totals.items() if amount]
    charged = {fee.code for fee in swap.fees} - {leg.code for leg in swap.legs[:2] if leg not in _negated(swap.fees)}
    found = [
        _event(swap, leg, TradeKind.FEE if leg.is_cash else TradeKind.TRANSFER) for leg in legs if leg.code in charged
    ]
    legs = [leg for leg in legs if leg.code not in charged]
    cash, held = [leg for leg in legs if leg.is_cash], [leg for leg in legs if not leg.is_cash]
    if len({leg.amount > 0 for leg in legs}) < 2:
        found += [_alone(swap, leg) for leg in legs]
    else:
        # With one coin against cash, the cash is its cost. Coins swapped for coins are a sale and a purchase.
        dollars = next((Leg("USD", leg.amount) for leg in held if leg.code in coins.DOLLAR_COINS), None)
        worth = cash.pop(0) if cash and held else swap.worth or dollars
        found += [_event(swap, leg, TradeKind.OTHER) for leg in cash]
        for side in (-1, 1):
            # Of several coins that went out, the first was sold, and the others paid its fee.
            for place, leg in enumerate(leg for leg in held if leg.amount * side > 0):
                is_dealt = not place and (not worth or worth not in legs or worth.amount * side < 0)
                kind = TradeKind.TRANSFER if not is_dealt else TradeKind.BUY if side > 0 else TradeKind.SELL
                found.append(_event(swap, leg, kind, worth if is_dealt else None))
    if not found:
        swap.line.leave(STILL_HELD)
    return found


def _negated(legs: list[Leg]) -> list[Leg]:
    return [Leg(code, -amount) for code, amount in legs]


def _alone(swap: Swap, leg: Leg) -> Event:
    if leg.is_cash and swap.payer:
        return replace(_event(swap, leg, TradeKind.DIVIDEND), ticker=Security(swap.payer).ticker)
    if leg.is_cash:
        kind = TradeKind.DEPOSIT if leg.amount > 0 else TradeKind.WITHDRAWAL
        return _event(swap, leg, TradeKind.INTEREST if swap.is_reward else kind)
    event = _event(swap, leg, TradeKind.TRANSFER)
    is_paid_for = wording.action_in(swap.text) == "buy" or (swap.worth and swap.line.text(Role.SENT))
    if leg.amount > 0 and (swap.is_reward or is_paid_for):
        event.acquired = swap.day
        if swap.worth:
            event.cost, event.currency = round(abs(swap.worth.amount), CASH_PLACES), swap.worth.code or None
    return event


def _is_share(line: Line) -> bool:
    return vocabulary.fold(line.text(Role.ASSET_TYPE)).startswith(("stock", "share", "etf", "fund"))


def _event(swap: Swap, leg: Leg, kind: TradeKind, worth: Leg | None = None) -> Event:
    line = swap.line
    security = Security("" if leg.is_cash else leg.code, asset_type="" if _is_share(line) else "crypto")
    if not leg.is_cash and vocabulary.fold(line.text(Role.ASSET_TYPE)).startswith(("metal", "commodit")):
        security = Security("", leg.code.capitalize())  # a coin and a share have each such name as a ticker
    event = Event(line.where, line.row, swap.day, "", swap.text, security, security.ticker, kind=kind)
    if leg.is_cash:
        event.amount, event.currency = leg.amount, leg.code or None
        return event
    event.quantity = leg.amount
    if worth:
        amount = abs(worth.amount)
        amount = round(amount, CASH_PLACES) if amount != round(amount, CASH_PLACES) else amount
        event.amount, event.currency = amount if leg.amount < 0 else -amount, worth.code or None
    return event
