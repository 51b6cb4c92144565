"""Which column has the shares that a row moved or holds. A name alone does not settle it, if another column may."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from itertools import permutations

from orchestrator.ledger.imports import columns, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.proofs import size
from orchestrator.ledger.imports.reading import Reading, is_summary
from orchestrator.ledger.imports.tables import Table, mostly

STEADY = Decimal("1.3")
"""One security's prices in a file are often within this factor."""
_WHOLE = re.compile(r"[-+(]?\d+(?:,\d{3})*\)?")


def _counts(table: Table) -> dict[int, str]:
    """The columns that are named for shares, with what else their names say."""
    hints, kinds = vocabulary.phrases("column_hints"), vocabulary.phrases("share_columns")
    names = {i: vocabulary.spaced(table.header[i]) for i in (*table.roles.get(Role.QUANTITY, ()), *table.figures())}
    return {
        index: min(kinds.all(name), key=lambda kind: kind != "other", default="")
        for index, name in names.items()
        if hints.last(name) == Role.QUANTITY or index == table.column(Role.QUANTITY)
    }


def choose(table: Table, given: Mapping[int, Role]) -> None:
    """Prefer what an order filled or an award left after tax, and join the shares bought with those sold."""
    counts, named = _counts(table), table.column(Role.QUANTITY)
    bought, sold, filled, net = (
        next((index for index, its in counts.items() if its == kind), None) for kind in ("buy", "sell", "filled", "net")
    )
    if Role.QUANTITY in given.values() or len(counts) < 2:
        return
    if filled is not None:
        for row in table.rows if table.has(Role.STATUS) else ():  # an order may be cancelled after part of it is done
            if any(0 < size(row, filled) < size(row, index) for index in counts):
                for index in table.roles[Role.STATUS]:
                    row.cells[index : index + 1] = [""]
        cells = [row.cell(filled) or row.cell(named) * (not _side(table, row)) for row in table.rows]
    elif net is not None:
        # Beside the shares that came, a like row with no net and no price is the award that they came out of.
        action, price = table.column(Role.ACTION), table.column(Role.PRICE, Role.UNIT_COST)
        netted = {row.cell(action) for row in table.rows if size(row, net) and size(row, price)}
        netted = {text for text in netted if wording.action_in(text) == "award"}
        gross = (r.cell(named) if r.cell(action) not in netted or size(r, price) else "0" for r in table.rows)
        cells = [row.cell(net) if size(row, net) else its for row, its in zip(table.rows, gross, strict=True)]
    elif None not in (bought, sold) and not any(size(row, bought) and size(row, sold) for row in table.rows):
        cells = [f"-{r.cell(sold).lstrip('-')}" if size(r, sold) else r.cell(bought) for r in table.rows]
    else:
        return
    for index in counts:
        table.set_role(Role.IGNORE, index)
    table.roles[Role.QUANTITY] = [table.append("Quantity", cells)]


def _side(table: Table, row: Row) -> str:
    return next((a for a in map(wording.action_in, table.texts(row, Role.ACTION)) if a in ("buy", "sell")), "")


def account_for(reading: Reading, table: Table) -> None:
    """Ask about a second column of shares that differs from the first, and about shares that look like money."""
    shares = table.column(Role.QUANTITY)
    if table.literal or table.section or table.of_coins or shares is None:
        return
    if shares in columns.named(table, reading.options.columns):
        return
    rows = [row for row in table.sampled if not is_summary(row) or table.texts(row, Role.TICKER, Role.ISIN)]
    for index, kind in _counts(table).items():
        odd = next((row for row in rows if size(row, index) not in (0, size(row, shares))), None)
        is_a_detail = table.has(Role.DATE) and any(r.cell(index) and not table.texts(r, Role.DATE) for r in table.rows)
        if odd and kind != "other" and not is_a_detail:
            text = f"{table.name(index)} has {odd.cell(index)} where {table.name(shares)} has {odd.cell(shares)}."
            if kind == "sell":
                reading.doubt(table.sheet.where(odd), f"sold {odd.cell(index)}", f"{text} Both cannot be read.")
            elif _ask(reading, table, odd, index, text):
                table.set_role(Role.IGNORE, shares)
                table.set_role(Role.QUANTITY, index)
                return
    rows = [row for row in rows if size(row, shares)]
    for role in (Role.PRICE, Role.UNIT_COST, Role.AMOUNT, Role.VALUE):
        if (money := table.column(role)) is not None and _are_swapped(table, rows, money, role):
            text = f"{table.name(shares)} looks like money, and {table.name(money)} like a number of shares."
            if _ask(reading, table, rows[0], money, text):
                table.set_role(Role.QUANTITY, money)
                table.set_role(role, shares)
            return


def _ask(reading: Reading, table: Table, row: Row, index: int, text: str) -> bool:
    """Whether the user says that this column has the shares."""
    choices = {"quantity": table.name(index), "ignore": table.name(table.roles[Role.QUANTITY][0])}
    key = f"{table.name(index)} column"
    return reading.ask(table.sheet.where(row), key, f"{text} Which has the shares?", choices) == "quantity"


def _are_swapped(table: Table, rows: list[Row], money: int, role: Role) -> bool:
    """Multiplying does not tell them apart. But money has cents, shares are often whole, and a price has no sign."""
    rows = [row for row in rows if size(row, money) not in (0, 1)]
    counts, sums = ([row.cell(index) for row in rows] for index in (table.column(Role.QUANTITY), money))
    signed = [row for row in rows if numbers.is_negative(row.cell(money))]
    is_signed = (
        signed and "buy" not in (_side(table, row) for row in signed) and not any(map(numbers.is_negative, counts))
    )
    if is_signed and role in (Role.PRICE, Role.UNIT_COST):
        return True
    if mostly(numbers.is_money, counts) and not any(map(numbers.is_money, sums)):
        return True
    has_cents = all(numbers.CENTS.search(count) and not count.lstrip("-").startswith("0") for count in counts)
    if (
        has_cents
        and any(map(_WHOLE.fullmatch, sums))
        and sum(map(bool, map(numbers.CENTS.search, sums))) < len(sums) / 2
    ):
        return True
    if role not in (Role.PRICE, Role.UNIT_COST):
        return False
    shares, deals = table.column(Role.QUANTITY), defaultdict(list)
    for row in (row for row in rows if _side(table, row) or not table.has(Role.ACTION)):
        deals[tuple(table.texts(row, Role.TICKER, Role.ISIN, Role.DESCRIPTION)[:1])].append(row)
    as_named, swapped = (
        sum(_as_shares(table, its, *pair) for its in deals.values()) for pair in permutations((shares, money))
    )
    return swapped > 1 and swapped > 2 * as_named


def _as_shares(table: Table, rows: list[Row], shares: int | None, price: int | None) -> int:
    """The signs that one security's rows have their shares in one column and their price in another."""
    counts, prices = ([size(row, index) for row in rows] for index in (shares, price))
    sold = sum(count for count, row in zip(counts, rows, strict=True) if _side(table, row) == "sell")
    is_odd = all(each % 1 and each > 1 for each in prices)
    is_whole = is_odd and not any(count % 1 for count in counts)
    # A fund with no ticker may well have units in hundredths, and a finer price.
    in_cents = is_odd and table.has(Role.TICKER) and not any(each % proofs.CENT for each in prices)
    is_finer = in_cents and all(count % proofs.CENT or not count % 1 for count in counts) and not is_whole
    is_steady = max(prices) < STEADY * min(prices) and max(counts) >= proofs.FAR * min(counts)
    is_closed = 2 * sold == sum(counts) and len(set(prices)) > 1
    return is_whole + is_finer + is_steady * (1 + (is_odd and len(set(prices)) > 1)) + is_closed
