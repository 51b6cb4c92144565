"""A bank's or a card's table, as statements."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import takewhile
from operator import attrgetter

from advisor_core.messages import Message
from orchestrator.ledger.imports import balances, choices, columns, dates, margins, numbers, signs, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import COLUMN_MENUS, Role
from orchestrator.ledger.imports.reading import Reading, is_summary
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.signs import Entry
from orchestrator.ledger.imports.tables import Table, has_figures
from orchestrator.ledger.records import ZERO, AccountType, Statement, Transaction

DESCRIPTION_LENGTH = 300
PENDING_FOR = timedelta(7)
"""A payment is booked within this long. An older row with no day of booking is of a kind that gets none."""
_LABEL_LENGTH = 32
_BALANCE = ("balance", "saldo", "solde")
_SIDELESS = {"ignore": "Leave these rows out", "out": "Money that went out", "in": "Money that came in"}
_PENDING = re.compile(r"^pending(?::| -)|[(\[*]pending[)\]*]", re.IGNORECASE)
_CATEGORIES = ("Expenses:", "Income:", "Equity:", "expenses:", "income:", "equity:")
"""The accounts of a bookkeeper's ledger that only say what money was for."""
_NET = ("net", "net amount", "netto")


def read(reading: Reading) -> list[Statement]:
    """One statement for each account in the file."""
    statements: dict[margins.Whose, Statement] = {}
    for table in reading.tables:
        choices.take_settings(reading, table)
        for owner, its in _by_account(reading, table).items():
            _deduct_fees(reading, table, its)
            for product, entries in balances.products(table, its).items():
                whose = margins.from_cells([f"{owner.label} {product}"]) if product else owner
                closing = balances.prove(reading, table, entries)
                if whose not in statements:
                    kind = AccountType.CARD if signs.is_card(table, entries) else AccountType.BANK
                    statements[whose] = margins.new_statement(reading, whose, kind, table.signature)
                _add(table, entries, closing, statements[whose])
    choices.take_assignments(reading, list(statements.values()))
    return list(statements.values())


def _by_account(reading: Reading, table: Table) -> dict[margins.Whose, list[Entry]]:
    entries = list(_entries(reading, _joined(table)))
    for _ in range(_totals(entries) if not table.literal else 0):
        reading.leave(table, entries.pop().row, "a total or a balance")
    if entries and not _is_split(table) and not table.literal:
        signs.settle(reading, table, entries)
    balances.check_sides(reading, table, entries)
    balances.check_directions(reading, table, entries)
    balances.check_total(reading, table, entries)
    whose_of = margins.owners(reading, table)
    if not table.has(Role.ACCOUNT):
        return {whose_of(entry.row): entries for entry in entries[:1]}
    grouped: dict[margins.Whose, list[Entry]] = defaultdict(list)
    for entry in entries:
        grouped[whose_of(entry.row)].append(entry)
    return grouped


def _joined(table: Table) -> Table:
    """Some banks go on with a description in a row of its own, which holds nothing else."""
    index, rows = table.column(Role.DESCRIPTION), list[Row]()
    for row in table.rows if index is not None else ():
        goes_on = len(row.cells) - row.cells.count("") == 1 and row.cell(index) and not is_summary(row)
        if goes_on and rows and rows[-1].line == row.line - 1 and has_figures(rows[-1]):
            cells = [f"{cell} {row.cell(index)}" if at == index else cell for at, cell in enumerate(rows[-1].cells)]
            rows[-1] = Row(rows[-1].line, cells)
        else:
            rows.append(row)
    table.rows = rows or table.rows
    return table


def _totals(entries: list[Entry]) -> int:
    """How many of the last rows are totals. A dated row named Total may be a petrol station, so it must also add up."""
    named = [*takewhile(lambda entry: vocabulary.phrases("summary").first(entry.description), reversed(entries))]
    amounts = [entry.amount for entry in entries[: -len(named)]] if named else []
    sums = {sum(amounts), sum(a for a in amounts if a > 0), sum(a for a in amounts if a < 0)}
    return len(named) if amounts and all(entry.amount in sums for entry in named) else 0


def _is_split(table: Table) -> bool:
    """Whether money in and money out have columns of their own."""
    return (table.has(Role.DEBIT) and table.has(Role.CREDIT)) or not table.has(Role.AMOUNT)


AmountReader = Callable[[Row], tuple[Decimal, str, int] | None]


def _amount_reader(reading: Reading, table: Table) -> AmountReader:
    """A function from a row to its amount, its currency (empty if not named) and its side."""
    sides = {Role.CREDIT: 1, Role.DEBIT: -1} if _is_split(table) else {}
    sources = []
    for role, side in (*sides.items(), (Role.AMOUNT, 0)):
        if (index := table.column(role)) is not None:
            # Some banks sign a whole debit or credit column. Only a sign unlike the column's usual one is a reversal.
            written = [number.point or number.comma for number in map(numbers.parse, table.sample(index)) if number]
            negative = sum(value < 0 for value in written if value) > sum(value > 0 for value in written if value)
            is_the_only_one = not (table.has(Role.DEBIT) and table.has(Role.CREDIT))
            if is_the_only_one and any(value > 0 for value in written if value):  # then its signs are its own
                negative = negative and role is Role.DEBIT
            factor = side * (-1 if negative else 1) or 1
            sources.append((index, factor, bool(side), columns.currency_source(table, index)))

    def amount_of(row: Row) -> tuple[Decimal, str, int] | None:
        found = None
        for index, factor, is_side, source in sources:
            if (is_side or found is None) and (figure := reading.figure(table, row, index)):
                value, number = figure
                named = number.currency or (source is not None and reading.currency(table, row, source))
                found = value * factor + (found[0] if found else 0), named or "", number.side
        return found

    return amount_of


def _entries(reading: Reading, table: Table) -> Iterator[Entry]:
    amount_of, has_fees = _amount_reader(reading, table), table.has(Role.FEE)
    dated, balance, account = map(table.column, (Role.DATE, Role.BALANCE, Role.ACCOUNT))
    summary, described = vocabulary.phrases("summary"), _describer(table, Role.PAYEE)
    is_unbooked, is_sideless = _unbooked(reading, table), _sideless(table)
    for row in reading.records(table):
        if (day := reading.day(table, row, dated)) is None:
            reading.undated(table, row)
            continue
        description = described(row)
        if summary.opening(description[:_LABEL_LENGTH]) == "balance" or description.lower() in _BALANCE:
            reading.leave(table, row, "a total or a balance")
            continue
        if ("ending" in description.lower() and _PENDING.search(description)) or is_unbooked(row, day):
            reading.leave(table, row, NothingToImport.PENDING)
            continue
        if account is not None and row.cell(account).startswith(_CATEGORIES):
            reading.leave(table, row, "the other side of a row")
            continue
        amount, currency, side = amount_of(row) or (None, "", 0)
        fee = reading.fees(table, row) if has_fees else ZERO
        if amount is None or not (amount or fee):
            if amount is None and (
                unread := next(filter(numbers.is_nonzero, table.texts(row, Role.DEBIT, Role.CREDIT)), "")
            ):
                problem = "the row has {figure}, but not under {name}. Name the columns of money with {menus}."
                name = table.name(table.roles[Role.AMOUNT][0])
                raise reading.refuse(
                    table, row, Message(problem, figure=unread, name=name, menus=COLUMN_MENUS), "columns"
                )
            if amount is None and description and not _keeps_balance(table, row):
                reading.lacks_amount(table, row)
            reading.leave(table, row, "no amount" if amount is None else "moved no money")
            continue
        if is_sideless(row):
            text = f"{amount} is neither a debit nor a credit, as the other rows are."
            if (answer := reading.ask(table.sheet.where(row), "no side", text, _SIDELESS)) not in ("in", "out"):
                reading.leave(table, row, "left out, as you answered")
                continue
            amount = amount if answer == "in" else -amount
        stated = reading.figure(table, row, balance)
        yield Entry(row, day, amount or ZERO, currency, description, stated[0] if stated else None, fee, side)


def _keeps_balance(table: Table, row: Row) -> bool:
    """Whether a row has the balance of one beside it, as a bank's notice does."""
    index, place = table.column(Role.BALANCE), bisect_left(table.rows, row.line, key=attrgetter("line"))
    beside = table.rows[max(place - 1, 0) : place + 2]
    return bool(row.cell(index)) and sum(other.cell(index) == row.cell(index) for other in beside) > 1


def _sideless(table: Table) -> Callable[[Row], bool]:
    """A test for a row that has only an amount with no sign, where others are debits or credits."""
    sides, amount = table.reader(Role.DEBIT, Role.CREDIT), table.column(Role.AMOUNT)
    has_sides = amount is not None and _is_split(table) and any(map(sides, table.sampled))
    if not has_sides or any(numbers.is_negative(row.cell(amount)) for row in table.rows):
        return lambda row: False
    return lambda row: not sides(row)


def _unbooked(reading: Reading, table: Table) -> Callable[[Row, date], bool]:
    """A test for a pending row: it has no day of booking, as others have, and either no side or a recent date."""
    sides, balance = table.reader(Role.DEBIT, Role.CREDIT), table.column(Role.BALANCE)
    rows = [row for row in table.sampled if not is_summary(row)]
    for index in table.unused_by_kind()[0] if not table.literal else ():
        if table.has(Role.AMOUNT) and _is_split(table) and all(bool(r.cell(index)) == bool(sides(r)) for r in rows):
            return lambda row, _: not row.cell(index) and not sides(row)
        if vocabulary.phrases("booking_columns").first(vocabulary.spaced(table.header[index])):

            @cache
            def newest(booked: int = index) -> date:
                dated = table.column(Role.DATE)
                days = (reading.day(table, row, dated) for row in table.rows if dates.readings(row.cell(booked)))
                return max(filter(None, days), default=date.min)

            return lambda row, day: not row.cell(index) and not row.cell(balance) and newest() - day <= PENDING_FOR
    return lambda *_: False


def _describer(table: Table, party: Role) -> Callable[[Row], str]:
    best = table.reader(party, Role.DESCRIPTION)
    others = table.reader(Role.NOTE, Role.PAYER, Role.CATEGORY, Role.DIRECTION)

    def described(row: Row) -> str:
        parts = best(row)[:2] or others(row)[:1]
        if len(parts) == 2 and parts[0].casefold() in parts[1].casefold():
            del parts[0]
        return " - ".join(parts)[:DESCRIPTION_LENGTH]

    return described


def _deduct_fees(reading: Reading, table: Table, entries: list[Entry]) -> None:
    """Fees in a column of their own are money out, unless the balance or the amount's name shows them included."""
    if not any(entry.fee for entry in entries):
        return
    _turn_refunded_fees(table, entries)
    included, apart = (len(signs.breaks(entries, fees=fees)[0]) for fees in (0, 1))
    name = vocabulary.fold(table.name(table.column(Role.AMOUNT, Role.DEBIT, Role.CREDIT) or 0))
    if apart < included or (apart == included and name not in _NET):
        for entry in entries:
            entry.amount -= entry.fee
        reading.note("Fees, which the file lists apart, were counted in each transaction's amount.")


def _turn_refunded_fees(table: Table, entries: list[Entry]) -> None:
    """In a column with both signs, the fees of one were given back, if the running balance follows better so."""
    index, broken = table.column(Role.FEE), len(signs.breaks(entries, fees=1)[0])
    for is_negative in (True, False) if broken else ():
        refunds = [
            entry for entry in entries if entry.fee and numbers.is_negative(entry.row.cell(index)) == is_negative
        ]
        for entry in refunds:
            entry.fee = -entry.fee
        if len(refunds) < sum(bool(entry.fee) for entry in entries) and len(signs.breaks(entries, fees=1)[0]) < broken:
            return
        for entry in refunds:
            entry.fee = -entry.fee


def _add(table: Table, entries: list[Entry], closing: dict[str, Decimal], statement: Statement) -> None:
    if named := Counter(entry.currency for entry in entries if entry.currency):
        statement.account = replace(statement.account, currency=named.most_common(1)[0][0])
        statement.assumed_currency = False
    home, has_payer, assigned = statement.account.currency, table.has(Role.PAYER), table.column(Role.ASSIGNED)
    described, labelled = _describer(table, Role.PAYER), table.reader(Role.CATEGORY)
    for entry in entries:
        row = entry.row
        said = described(row) if has_payer and entry.amount > 0 else entry.description
        labels = " / ".join(labelled(row))[:DESCRIPTION_LENGTH]
        statement.transactions.append(
            Transaction("", entry.date, entry.amount, entry.currency or home, said, labels, "", row.cell(assigned))
        )
    last = max(entry.date for entry in entries)
    if not statement.dated or last >= statement.as_of:
        statement.as_of, statement.dated = last, True
        statement.balances = {currency or home: amount for currency, amount in closing.items()}
