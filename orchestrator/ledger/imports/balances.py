"""A bank's own arithmetic. The user is asked about a balance or a total that does not follow from the amounts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, pairwise
from operator import attrgetter

from orchestrator.ledger.imports import numbers, signs, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.signs import Entry
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO

DRIFT = Decimal("0.001")
"""Of an amount. A balance that is off by less has earned a few cents of interest that have no row."""
_TOTAL = re.compile(
    r"(?:grand |net |account |portfolio |positions )?totals?|summe|gesamt(?:summe|betrag)?|totaal|totale|suma|summa"
)
_PRODUCT = re.compile(r"produ(?:ct|kt|it|cto|to)|prodotto")
_MONEY = (Role.AMOUNT, Role.DEBIT, Role.CREDIT)


def products(table: Table, entries: list[Entry]) -> dict[str, list[Entry]]:
    """A current account and its savings may share a file, where a column names each and each has its own balance."""
    index = next((i for i, name in enumerate(table.header) if _PRODUCT.fullmatch(vocabulary.fold(name))), None)
    if index is not None and table.has(Role.BALANCE) and not _closing(entries, 1):
        parts = defaultdict(list)
        for entry in entries:
            parts[entry.row.cell(index)].append(entry)
        if len(parts) > 1 and all(_closing(part, 1) for part in parts.values()):
            return parts
    return {"": entries}


def prove(reading: Reading, table: Table, entries: list[Entry]) -> dict[str, Decimal]:
    """Check one account's entries against their running balance, and return the last in each currency."""
    if not table.has(Role.BALANCE) or all(entry.balance is None for entry in entries):
        return {}
    if named := Counter(filter(None, map(attrgetter("currency"), entries))):
        usual = named.most_common(1)[0][0]
        for entry in entries:
            entry.currency = entry.currency or usual
    if _precedes_its_row(entries):
        for entry in entries:
            entry.balance = (entry.balance or ZERO) + entry.amount
    is_owed = signs.follows_balance(entries, -1)  # a card's balance may be what is owed
    if is_owed and signs.follows_balance(entries):  # equal amounts fit either way, so the dates must tell
        first, *_, last = sorted((each for each in entries if each.balance is not None), key=attrgetter("date"))
        is_owed = first.date == last.date or ((last.balance or ZERO) - (first.balance or ZERO)) * last.amount <= 0
    elif is_owed and signs.turn_sides(reading, table, entries):
        is_owed = False
    sign = -1 if is_owed else 1
    if closing := _closing(entries, sign) or _closing(entries, -sign):
        return closing
    if broken := signs.breaks(entries, sign, slack=DRIFT)[0]:
        last = max(broken, key=attrgetter("date"))
        others = f", nor in {len(broken) - 1} more of its {len(entries)} rows" * (len(broken) > 1)
        problem = (
            f"the running balance of {last.balance} does not follow from the amount of {last.amount}{others}. "
            "An amount may be wrong, or rows may be missing."
        )
        reading.doubt(table.sheet.where(last.row), f"balance {last.date}", problem)
    else:
        reading.note("The running balance drifts a little from the amounts, as it would with interest that has no row.")
    return _last_stated(entries, sign)


def _precedes_its_row(entries: list[Entry]) -> bool:
    """Whether each balance is the one before its row. Read backwards, that would pass for a card's debt."""
    if entries[0].date == entries[-1].date or any(entry.balance is None for entry in entries):
        return False
    ordered = entries if entries[0].date < entries[-1].date else entries[::-1]
    if any((a.balance or ZERO) + a.amount != b.balance for a, b in pairwise(ordered)):
        return False
    return any(abs(a.amount) != abs(b.amount) for a, b in pairwise(ordered))


def _closing(entries: list[Entry], sign: int) -> dict[str, Decimal]:
    """The closing balances, if in each currency they follow from the amounts in a way that banks write them."""
    each_currency, found = defaultdict(list), dict[str, Decimal]()
    for entry in entries:
        each_currency[entry.currency].append(entry)
    for its in each_currency.values():
        stated = [entry.balance for entry in its if entry.balance is not None]
        if stated[1:] == stated[:-1] or not signs.breaks(its, sign)[0]:  # some put today's balance on every row
            found |= _last_stated(its, sign)
        elif (last := _in_any_order(its, sign)) is not None:
            found |= _last_stated(its, sign) if not last else {its[0].currency: sign * last[0]}
        elif not signs.breaks(days := list(_by_day(its)), sign)[0] and sum(d.balance is not None for d in days) > 1:
            found |= _last_stated(days, sign)
        else:
            return {}
    return found


def _in_any_order(entries: list[Entry], sign: int) -> list[Decimal] | None:
    """Rows may be sorted by another date than that of booking. Each still starts from another's balance, but one.

    Returns the balance that none starts from, unless the account ends as it began.
    """
    after = Counter(entry.balance for entry in entries if entry.balance is not None)
    before = Counter(entry.balance - sign * entry.amount for entry in entries if entry.balance is not None)
    left = list((after - before).elements())
    return left if len(left) < 2 else None


def _by_day(entries: list[Entry]) -> Iterator[Entry]:
    """Each day as one entry, for a bank that gives the balance at the day's end, on any or all of its rows."""
    for _, group in groupby(sorted(entries, key=attrgetter("date")), attrgetter("date")):
        day = list(group)
        if len(stated := {entry.balance for entry in day} - {None}) > 1:
            yield from day
        else:
            yield replace(day[0], amount=sum((e.amount for e in day), ZERO), balance=next(iter(stated), None))


def _last_stated(entries: list[Entry], sign: int) -> dict[str, Decimal]:
    stated = [entry for entry in entries if entry.balance is not None]
    if len(stated) > 1:
        first, second = stated[:2]
        adds_up = (first.balance or ZERO) + sign * second.amount == second.balance
        if first.date > stated[-1].date or (first.date == stated[-1].date and not adds_up):
            stated.reverse()
    last = {entry.currency: entry for entry in sorted(stated, key=attrgetter("date"))}
    return {currency: sign * (entry.balance or ZERO) for currency, entry in last.items()}


def check_sides(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """A lone column of debits, or of credits, that repeats some of the amounts shows which way each went."""
    if not table.has(Role.AMOUNT) or table.has(Role.DEBIT) == table.has(Role.CREDIT) or reading.options.spending:
        return
    index, side = table.column(Role.DEBIT, Role.CREDIT), -1 if table.has(Role.DEBIT) else 1
    figures = [abs(found[0]) if (found := reading.figure(table, e.row, index)) else ZERO for e in entries]
    pairs = list(zip(entries, figures, strict=True))
    odd = next((e for e, figure in pairs if bool(figure) != (e.amount * side > 0)), None)
    if odd and index is not None and any(figures) and all(figure in (0, abs(e.amount)) for e, figure in pairs):
        problem = f"the amount was read as {odd.amount}, which {table.name(index)} contradicts."
        reading.doubt(table.sheet.where(odd.row), f"side {odd.date} {abs(odd.amount)}", problem)


def check_directions(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """A few rows that are marked as going one way may be reversals, but not half of them."""
    index = table.column(Role.DIRECTION)
    marked = [(signs.direction(e.row.cell(index)), e) for e in entries[: signs.VOTERS]] if index is not None else []
    for side in (1, -1) if not reading.options.spending and not table.has(Role.BALANCE) else ():
        its = [entry for way, entry in marked if way == side]
        odd = [entry for entry in its if entry.amount * side < 0]
        if odd and len(odd) >= len(its) / 2:
            problem = f"the amount was read as {odd[0].amount}, which {odd[0].row.cell(index)!r} contradicts."
            reading.doubt(table.sheet.where(odd[0].row), f"side {odd[0].date} {abs(odd[0].amount)}", problem)


def is_total(cell: str) -> bool:
    """Whether a cell labels the total of all of a table."""
    return bool(_TOTAL.fullmatch(vocabulary.fold(cell)))


def _sums_both_sides(table: Table, row: Row) -> bool:
    is_named = any(is_total(cell.partition(" ")[0]) for cell in row.cells)
    return is_named and all(numbers.is_nonzero(row.cell(table.column(role))) for role in (Role.DEBIT, Role.CREDIT))


def check_total(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """A last row named Total must be what its column comes to, with or without the rows that were set aside."""
    if not entries or len({entry.currency for entry in entries}) > 1:
        return
    below = [row for row in table.rows[len(entries) :] if row.line > entries[-1].row.line]
    totals = [row for row in below if any(map(is_total, row.cells)) or _sums_both_sides(table, row)]
    totals = [row for row in totals if any(map(numbers.parse, table.texts(row, *_MONEY)))]
    if len(totals) != 1:
        return
    (total,) = totals
    dated = [row for row in table.rows if row.line < total.line and reading.day(table, row, table.column(Role.DATE))]
    for index in (i for role in _MONEY for i in table.roles.get(role, ())[:1]):
        if not numbers.parse(total.cell(index)) or not (stated := reading.figure(table, total, index)):
            continue
        sums = [sum((entry.amount for entry in entries), ZERO)]
        for rows in (dated, [entry.row for entry in entries]):
            values = [f[0] for r in rows if numbers.parse(r.cell(index)) and (f := reading.figure(table, r, index))]
            came, went = sum((v for v in values if v > 0), ZERO), sum((v for v in values if v < 0), ZERO)
            sums += [came, went, came - went, came + went]
        if abs(stated[0]) not in map(abs, sums):
            problem = f"the total under {table.name(index)} is {stated[0]}, but its rows come to {sums[-1]}."
            reading.doubt(table.sheet.where(total), f"total {abs(stated[0])}", problem)
