"""Which way money went. Banks write spending as negative, many cards as positive, and some files give no sign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from statistics import median

from advisor_core.messages import Message
from orchestrator.ledger import categories
from orchestrator.ledger.imports import vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Refused, Role, changes_that, run_again
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.tables import Table

VOTERS = 1000
"""Rows whose wording is weighed."""
LOPSIDED = 3
"""With this many positive rows for each negative one, a file is as likely a card's as a bank's."""
PAY = 10
"""Pay is often this many times the usual purchase."""

_WAYS = {"in": "Money came in", "out": "Money went out", "ignore": "Leave these rows out"}
_ANSWERS = {"in": 1, "out": -1}


@dataclass(slots=True)
class Entry:
    """A row of a bank's table, as written."""

    row: Row
    date: date
    amount: Decimal
    currency: str
    description: str
    balance: Decimal | None = None
    fee: Decimal = Decimal(0)
    side: int = 0
    """1 or -1 where the row is marked as a credit or a debit."""


def breaks(
    entries: Sequence[Entry], sign: int = 1, fees: int = 0, slack: Decimal = Decimal(0)
) -> tuple[list[Entry], int]:
    """The entries whose balance is not the one before plus their amount, and how many could be checked."""
    fewest: tuple[list[Entry], int] | None = None
    for ordered in (entries, entries[::-1]):
        broken, checked = [], 0
        running: dict[str, Decimal] = {}
        for entry in ordered:
            if entry.currency in running:
                running[entry.currency] += sign * entry.amount - fees * entry.fee
            if entry.balance is not None:
                checked += entry.currency in running
                expected = running.get(entry.currency, entry.balance)
                if expected != entry.balance and abs(expected - entry.balance) > slack * abs(entry.amount):
                    broken.append(entry)
                running[entry.currency] = entry.balance
        if fewest is None or len(broken) < len(fewest[0]):
            fewest = broken, checked
        if not broken:
            break
    return fewest or ([], 0)


def follows_balance(entries: Sequence[Entry], sign: int = 1) -> bool:
    """Whether the balance mostly moves by each amount (`sign` 1), or against it (-1)."""
    broken, checked = breaks(entries[:VOTERS], sign)
    return len(broken) < checked / 2


def is_card(table: Table, entries: Sequence[Entry]) -> bool:
    """Whether settled entries are a card's: it has a card's columns, or thanks its holder for payments."""
    payments = vocabulary.phrases("card_payment")
    return any(map(vocabulary.phrases("card_columns").first, table.header)) or any(
        entry.amount > 0 and payments.first(entry.description) for entry in entries[:VOTERS]
    )


def settle(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """Make money that came in positive, and money that went out negative."""
    if reading.options.spending:
        _multiply(entries, -1 if reading.options.spending == "positive" else 1)
    elif any(entry.side for entry in entries) and all(entry.amount > 0 or entry.side for entry in entries):
        _apply_sides(reading, table, entries)
    elif not (_are_unsigned(table, entries) and _apply_directions(reading, table, entries)):
        _multiply(entries, _convention(reading, table, entries))


def _are_unsigned(table: Table, entries: list[Entry]) -> bool:
    """Whether all are positive, or most are both among debits and among credits. The others are then reversals."""
    index, signs = table.column(Role.DIRECTION), Counter[int]()
    for entry in entries[:VOTERS] if index is not None else ():
        signs[direction(entry.row.cell(index))] += 1 if entry.amount > 0 else -1
    return all(entry.amount > 0 for entry in entries) or (signs[1] > 0 and signs[-1] > 0)


def turn_sides(reading: Reading, table: Table, entries: list[Entry]) -> bool:
    """Whether debits were money in, as in a bookkeeper's ledger. They raise the balance, as a card's also may."""
    index = table.column(Role.DEBIT)
    if index is None or not table.has(Role.CREDIT) or table.literal:
        return False
    votes = sum(_expected_side(table, entry) * (1 if entry.amount > 0 else -1) for entry in entries[:VOTERS])
    if votes > 0 or (not votes and is_card(table, entries)):
        return False
    text = f"the balance rises with each amount under {table.name(index)}. Which way did that money go?"
    choices = {"out": "It went out, and the balance is what is owed", "in": "It came in"}
    if (
        is_turned := reading.ask(table.sheet.where(entries[0].row), f"{table.name(index)} column", text, choices)
        == "in"
    ):
        _multiply(entries, -1)
    return is_turned


def _multiply(entries: list[Entry], sign: int) -> None:
    if sign < 0:
        for entry in entries:
            entry.amount = -entry.amount


def _apply_sides(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """Amounts marked CR or DR. Where only one mark is used, an unmarked amount is the other."""
    marks = {entry.side for entry in entries} - {0}
    for entry in entries:
        if not entry.side and len(marks) > 1:
            raise reading.refuse(table, entry.row, "the amount is marked neither credit nor debit. Mark it.")
        entry.amount = abs(entry.amount) * (entry.side or -next(iter(marks)))


def _apply_directions(reading: Reading, table: Table, entries: list[Entry]) -> bool:
    """Sign unsigned amounts by a direction column, or else by the balance. False if there is neither."""
    if (index := table.column(Role.DIRECTION)) is not None:
        marked = {direction(word) for entry in entries if (word := entry.row.cell(index))}
        unmarked = -(marked.pop() or 0) if len(marked) == 1 else 0  # a card marks only its credits
        for entry in entries:
            word = entry.row.cell(index)
            side = (direction(word) if word else unmarked) or (
                1 if vocabulary.phrases("card_payment").first(entry.description) else 0
            )
            if not side:
                text = f"{word!r} under {table.name(index)} does not say whether money came in or went out."
                side = _ANSWERS.get(reading.ask(table.sheet.where(entry.row), word or "blank", text, _WAYS) or "", 0)
            if not side:
                reading.leave(table, entry.row, "left out, as you answered")
            entry.amount *= side
            entry.fee *= abs(side)
        entries[:] = [entry for entry in entries if entry.amount or entry.fee]
        return True
    if follows_balance(entries) or len(entries) < 3:
        return False
    for ordered in (entries, entries[::-1]):
        pairs = [(a.balance, b) for a, b in pairwise(ordered)]
        steps = [b.balance - a for a, b in pairs if a is not None and b.balance is not None]
        if [abs(step) for step in steps] == [entry.amount for entry in ordered[1:]]:
            oldest = ordered[0]
            if not (side := _expected_side(table, oldest)):
                problem = (
                    "amounts have no sign, and the balance cannot tell this first one's. Add minus signs to spending."
                )
                raise reading.refuse(table, oldest.row, problem)
            for entry, amount in zip(ordered, [side * oldest.amount, *steps], strict=True):
                entry.amount = amount
            reading.note("Amounts have no sign, so the running balance told which way each went.")
            return True
    return False


@lru_cache(maxsize=256)
def direction(word: str) -> int:
    """1 if a word says that money came in, -1 if that it went out, and otherwise 0."""
    side = {"+": "in", "-": "out", "1": "in", "+1": "in", "-1": "out"}.get(word) or vocabulary.phrases(
        "direction"
    ).whole(word)
    return {"in": 1, "out": -1}.get(side or "", 0)


def _expected_side(table: Table, entry: Entry) -> int:
    """Which way a row's wording suggests that its money went."""
    if side := direction(entry.row.cell(table.column(Role.DIRECTION))):
        return side
    labels = " ".join(table.texts(entry.row, Role.CATEGORY) + table.texts(entry.row, Role.DESCRIPTION)[1:])
    if any(vocabulary.phrases(group).first(f"{entry.description} {labels}") for group in ("card_payment", "inflow")):
        return 1
    if vocabulary.phrases("outflow").first(f"{entry.description} {labels}"):
        return -1
    return -1 if categories.categorize(entry.description, labels) is not categories.Category.OTHER else 0


def _may_hide_pay(table: Table, entries: list[Entry]) -> bool:
    """Whether a row that has no telling word is as large as pay would be."""
    unknown = [entry.amount for entry in entries if not _expected_side(table, entry)]
    return len(unknown) < len(entries) and max(unknown, default=0) > PAY * median(entry.amount for entry in entries)


def _is_payment(entry: Entry) -> bool:
    return "funding" in categories.keywords("flows").all(entry.description)


def _unsettled(why: str) -> Refused:
    fix = run_again("spending", "positive", "negative")
    return Refused(Message("{why}\n{fix}, to give the sign of money that went out.", why=why, fix=fix), "spending")


def _convention(reading: Reading, table: Table, entries: list[Entry]) -> int:
    """1 if spending is written as negative, and -1 if as positive."""
    voters = entries[:VOTERS]
    negatives = [entry for entry in voters if entry.amount < 0]
    positives = len(voters) - len(negatives)
    payments = sum(bool(vocabulary.phrases("card_payment").first(entry.description)) for entry in negatives)
    votes = Counter(_expected_side(table, entry) * (1 if entry.amount > 0 else -1) for entry in voters)
    agree, disagree = votes[1], votes[-1]
    if len(negatives) > positives:
        flip = payments >= len(negatives) / 2 and disagree > agree
    elif not agree and not disagree and 0 < len(negatives) < positives and all(map(_is_payment, negatives)):
        raise _unsettled("the only negative amounts are payments, as on a card's statement.")
    elif follows_balance(entries) and not payments:
        flip = False
    elif not negatives and agree and disagree:
        raise _unsettled("every amount is positive, yet some rows look like income and some like spending.")
    elif not negatives and not is_card(table, voters) and _may_hide_pay(table, voters):
        raise _unsettled("every amount is positive, and nothing tells whether the largest are spending.")
    elif (payments and disagree >= agree) or (disagree > 2 * agree and (disagree > 1 or not negatives)):
        flip = True
    elif agree > disagree:
        flip = False
    elif follows_balance(entries, -1) or any(map(vocabulary.phrases("card_columns").first, table.header)):
        flip = True
    elif positives >= LOPSIDED * len(negatives) or disagree > agree:
        raise _unsettled("most amounts are positive, and nothing tells whether they are spending.")
    else:
        flip = False
        reading.note("Negative amounts were read as spending.", changes_that("spending", "positive"))
    if flip:
        reading.note("Positive amounts were read as spending, as cards write it.", changes_that("spending", "negative"))
    return -1 if flip else 1
