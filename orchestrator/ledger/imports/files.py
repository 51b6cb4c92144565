"""From a file's bytes to statements. Nothing here touches the database."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal

from advisor_core.messages import ByScreen, Message
from orchestrator.ledger.imports import (
    bank,
    broker,
    claims,
    columns,
    contents,
    grid,
    leftovers,
    margins,
    numbers,
    ofx,
    shares,
    sides,
    spelling,
    standards,
    tables,
    unread,
    vocabulary,
)
from orchestrator.ledger.imports.grid import Row, Sheet
from orchestrator.ledger.imports.options import COLUMN_MENUS, Options, Refused, Role, control, elsewhere
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import NothingToImport, SetAside
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import Scope, Statement
from orchestrator.ledger.store import Kind

# Statements made of named sections, as Interactive Brokers writes them. Many sections restate the same positions and
# trades from another angle, so only those that record events are read.

_RECORDS = frozenset(
    {"open positions", "trades", "transaction history", "corporate actions", "transfers", "deposits withdrawals"}
    | {"dividends", "withholding tax", "interest", "fees"}
)
_ABOUT = frozenset({"statement", "account information", "summary"})
_DETAIL_ROWS = frozenset({"lot", "closedlot", "washsale"})
_ADDED = {Role.TICKER: "Ticker", Role.EXCHANGE: "Listed on", Role.ISIN: "ISIN", Role.ACTION: "Event"}
"""Columns that are filled in from the description and from other sections."""
_RESULTING_SYMBOL = re.compile(r".*\(([\w .]+?)(?:\.OLD)?, [^()]*, \w{12}\)$|([\w .]+?) ?\(\w{12}\)")


def select_sections(reading: Reading, tables: list[Table]) -> list[Table]:
    """The sections that hold records, each with its symbols and their exchanges in columns."""
    listed = {
        row.cell(table.column(Role.TICKER)): (row.cell(table.column(Role.EXCHANGE)), row.cell(table.column(Role.ISIN)))
        for table in tables
        if table.has(Role.TICKER) and table.has(Role.EXCHANGE) and table.section not in _RECORDS
        for row in table.rows
    }
    if not any(table.section in _RECORDS for table in tables):  # with nothing else, a valuation gives the positions
        tables = [replace(t, section="open positions") if t.section.startswith("positions") else t for t in tables]
    chosen = []
    for table in tables:
        if table.section in _RECORDS:
            chosen.append(_completed(reading, table, listed))
        elif table.section in _ABOUT:
            reading.margins += table.rows
            reading.text_lines += map(table.sheet.where, table.rows)
        elif not table.section:
            for row in table.rows:
                reading.leave(table, row, "a total or a balance")
        elif table.rows:
            where = f"{table.sheet.where(table.rows[0])} to {table.rows[-1].line}"
            reading.set_aside.append(SetAside(where=where, reason="a section with no new records", text=table.section))
    return chosen


def closing_cash(tables: list[Table]) -> dict[str, Decimal]:
    """The cash report's closing balance in each currency, or under an empty code if it gives only their sum."""
    found = {
        numbers.currency_of(row.cell(1)) or "": number.point
        for table in tables
        if table.section == "cash report"
        for row in table.rows
        if vocabulary.fold(row.cell(0)) == "ending cash" and (number := numbers.parse(row.cell(2))) and number.point
    }
    return {code: amount for code, amount in found.items() if code} or found


def _completed(reading: Reading, table: Table, listed: dict[str, tuple[str, str]]) -> Table:
    width = len(table.header)
    details = _DETAIL_ROWS | ({"trade"} if any(row.cell(0) == "Order" for row in table.rows) else set())
    rows = []
    for row in table.rows:
        if row.cell(0).lower() in details:
            reading.leave(table, row, "a detail of the row above")
            continue
        symbol = row.cell(table.column(Role.TICKER))
        if not symbol and (found := _RESULTING_SYMBOL.match(row.cell(table.column(Role.DESCRIPTION)))):
            symbol = found[1] or found[2]
        action = row.cell(table.column(Role.ACTION))
        if table.section == "corporate actions":
            action = "split" if "split" in row.text.lower() else "transfer"
        listing = listed.get(symbol, (row.cell(table.column(Role.EXCHANGE)), ""))
        cells = [*map(row.cell, range(width)), symbol, *listing, action]
        rows.append(Row(row.line, cells))
    added = {role: [width + offset] for offset, role in enumerate(_ADDED)}
    roles = table.roles | added
    if not any(row.cells[-1] for row in rows):
        del roles[Role.ACTION]
    if table.section == "open positions":
        roles.pop(Role.DATE, None)
    return replace(table, header=[*table.header, *_ADDED.values()], rows=rows, roles=roles)


_NEEDS = {"budget": "a date and an amount", "portfolio": "a ticker and a quantity"}
_HOW_TO_NAME = {
    "budget": ByScreen("by name or number, as in --column date=1 --column description=2 --column amount=3", "below"),
    "portfolio": ByScreen("by name or number, as in --column ticker=1 --column quantity=2", "below"),
}
_NAMES_SHOWN = 20
_OF_SECURITIES = {Role.QUANTITY, Role.TICKER, Role.ISIN}


def read(reading: Reading, kind: Kind, data: bytes, remembered: Mapping[str, Options]) -> list[Statement]:
    """What a file says about each account. `remembered` is what the user once said of each layout."""
    grid.check_size(len(data))
    statements = _statements(reading, kind, data, remembered)
    reading.check_answered()
    return _not_empty(reading, statements)


def _statements(reading: Reading, kind: Kind, data: bytes, remembered: Mapping[str, Options]) -> list[Statement]:
    if grid.is_workbook(data):
        sheets = grid.from_workbook(data)
    elif ofx.is_ofx(text := grid.decode(data, reading.options.encoding)):
        return ofx.read(reading, kind, text)
    elif (statements := standards.read(reading, kind, text)) is not None:
        return statements
    else:
        sheets = [grid.from_text(text)]
    if not any(sheet.rows for sheet in sheets):
        raise Refused("the file is empty. Download it again.")
    found = [table for sheet in sheets for table in _tables_of(reading, kind, sheet, remembered)]
    _choose(reading, kind, found)
    for table in reading.tables:
        if kind == "portfolio":
            shares.account_for(reading, table)
            sides.tell(reading, table)
        leftovers.account_for(reading, table)
        if kind == "budget":
            unread.tell_directions(reading, table)
    statements = bank.read(reading) if kind == "budget" else broker.read(reading)
    claims.check(reading, statements)
    if kind == "budget":
        return statements
    traded = max((trade.date for statement in statements for trade in statement.trades), default=None)
    for statement in statements:
        _date(reading, statement, traded)
        for currency, amount in closing_cash(found).items():
            statement.balances[currency or statement.account.currency] = amount
    return statements


def _tables_of(reading: Reading, kind: Kind, sheet: Sheet, remembered: Mapping[str, Options]) -> list[Table]:
    def assign(table: Table) -> None:
        if not reading.options.columns and (earlier := remembered.get(table.layout)):
            given = reading.options.model_dump(exclude_defaults=True)
            reading.options = earlier.model_copy(update=given | {"answers": earlier.answers | reading.options.answers})
            kept = earlier.model_dump(exclude_defaults=True, exclude={"columns", "answers", *given})
            flags = "".join(f", with {control(name, value).terminal}" for name, value in kept.items())
            fields = "".join(f", with {control(name).page} as it was" for name in kept)
            said = "The columns were read as you named them for an earlier file of this layout{too}."
            reading.note(Message(said, too=ByScreen(flags, fields)))
        spelling.mend(table)
        columns.assign(table, kind, given_roles := columns.named(table, reading.options.columns))
        contents.refine(table, kind, given_roles)

    found = tables.by_headers(sheet)
    for table in found[1:]:
        assign(table)
    if kind == "budget" and any(map(_has_shares, found)) and not reading.options.columns:
        raise Refused(Message("this looks like a broker's file. Import it {there}.", there=elsewhere("portfolio")))
    for table in found[1:] if kind == "budget" else ():
        if table.roles and not columns.is_usable(table, kind):
            contents.infer(table, kind)
    if any(table.section or columns.is_usable(table, kind) for table in found):
        return found
    if not (table_by_shape := tables.by_shape(sheet)):
        return found
    assign(table_by_shape)
    contents.infer(table_by_shape, kind)
    return [table_by_shape]


def _has_shares(table: Table) -> bool:
    """A broker's cash account has its columns for shares, and leaves them empty."""
    filled = (name for index, name in enumerate(table.header) if table.sample(index))
    return {Role.QUANTITY} < {meaning.role for name in filled for meaning in vocabulary.meanings(name)} & _OF_SECURITIES


def _named(found: list[Table]) -> set[Role]:
    """The roles that the tables' headers name, whichever kind of file they belong to."""
    return {meaning.role for table in found for name in table.header for meaning in vocabulary.meanings(name)}


def _choose(reading: Reading, kind: Kind, found: list[Table]) -> None:
    """Keep the tables that hold records, and account for every row of the others."""
    usable = [table for table in found if columns.is_usable(table, kind)]
    if kind == "budget" and any(table.has(Role.DESCRIPTION, Role.PAYEE) for table in usable):
        usable = [table for table in usable if table.has(Role.DESCRIPTION, Role.PAYEE)]  # the others are summaries
    if kind == "budget":  # a securities account's trades are also in the table of the account that paid for them
        usable = [table for table in usable if not {Role.QUANTITY, Role.PRICE} <= _named([table])] or usable
    reading.tables = usable or sorted((t for t in found if t.header), key=lambda table: -len(table.rows))[:1]
    _check_columns(reading, kind, found, usable)
    if any(table.section for table in found):
        reading.tables = select_sections(reading, found)
        return
    above: list[Row] = []
    chosen = set(map(id, usable))
    unread.check_strays(reading, [table for table in found if table.header and not columns.is_usable(table, kind)])
    for table in found:
        is_read = id(table) in chosen
        outside = table.lead + ([] if is_read else table.rows)
        for row in outside:
            if tables.has_figures(row):
                reading.leave(table, row, "outside the table of records")
            else:
                reading.text_lines.append(table.sheet.where(row))
        above += outside
        reading.margins += outside
        if is_read:
            table.lead, above = above, []
            reading.margins += [row for row in table.rows[-tables.SAMPLE :] if not tables.has_figures(row)]


def _check_columns(reading: Reading, kind: Kind, found: list[Table], usable: list[Table]) -> None:
    listing = "; ".join(
        f"{index + 1} {name or next(iter(table.sample(index)), '')}"[:32].strip()
        for table in reading.tables[:1]
        for index, name in enumerate(table.header[:_NAMES_SHOWN])
    )
    for key, role in reading.options.columns.items():
        if role not in columns.ROLES[kind]:
            raise Refused(f"a {kind} file has no {role} column. Use {', '.join(columns.ROLES[kind])}.", "columns")
        if key.isdecimal() and len({table.layout for table in found if table.header}) > 1:
            raise Refused(f"the file has several tables, so give column {key} by its name.", "columns")
        if not any(columns.named(table, {key: role}) for table in found):
            raise Refused(f"there is no column {key!r}. The columns are: {listing}.", "columns")
    if usable or any(table.section for table in found):
        return
    if not listing:
        raise Refused(f"no table with {_NEEDS[kind]} was found. Give a CSV, Excel, OFX, QIF, CAMT or MT940 file.")
    is_bank = kind == "portfolio" and Role.DATE in _named(found) and not _named(found) & _OF_SECURITIES
    there = ByScreen("`advisor budget import`", "the Budget page")
    name = Message("If this is a bank's file, use {there}. Otherwise name", there=there) if is_bank else "Name"
    why = f"it is not clear which columns hold {_NEEDS[kind]}. The columns are: {listing}."
    said = Message("{why}\n{name} them {how}, and that will be remembered.", why=why, name=name, how=_HOW_TO_NAME[kind])
    raise Refused(said, "columns")


def _date(reading: Reading, statement: Statement, traded: date | None) -> None:
    """Give a broker's statement the day that it describes, if anything tells it."""
    if statement.dated:
        return
    stated = margins.snapshot_day(reading) if statement.scope is Scope.POSITIONS else None
    # Positions listed beside trades already count them, so they are at least as new as the last.
    if days := [day for day in (stated, traded) if day]:
        statement.as_of, statement.dated = max(days), True


def _not_empty(reading: Reading, statements: list[Statement]) -> list[Statement]:
    """A file from which nothing could be read is refused, or it would empty an account of its holdings."""
    reasons = Counter(row.reason for row in reading.set_aside)
    has_records = reading.edits or any(s.positions or s.balances or s.trades or s.transactions for s in statements)
    if not has_records and not reasons.keys() & set(NothingToImport):
        aside = f" (set aside: {', '.join(f'{reason}: {count}' for reason, count in reasons.items())})" * bool(reasons)
        problem = "the file has no records{aside}. Check the period exported, or name its columns with {menus}."
        raise Refused(Message(problem, aside=aside, menus=COLUMN_MENUS))
    return statements
