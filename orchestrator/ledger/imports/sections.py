"""Statements made of named sections, as Interactive Brokers writes them.

Many sections restate the same positions and trades from another angle, so only those that record events are read.
"""

import re
from dataclasses import replace
from decimal import Decimal

from orchestrator.ledger.imports import numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import SetAside
from orchestrator.ledger.imports.tables import Table

_RECORDS = frozenset(
    {"open positions", "trades", "transaction history", "corporate actions", "transfers", "deposits withdrawals"}
    | {"dividends", "withholding tax", "interest", "fees"}
)
_ABOUT = frozenset({"statement", "account information", "summary"})
_DETAIL_ROWS = frozenset({"lot", "closedlot", "washsale"})
_ADDED = {Role.TICKER: "Ticker", Role.EXCHANGE: "Listed on", Role.ISIN: "ISIN", Role.ACTION: "Event"}
"""Columns that are filled in from the description and from other sections."""
_RESULTING_SYMBOL = re.compile(r".*\(([\w .]+?)(?:\.OLD)?, [^()]*, \w{12}\)$|([\w .]+?) ?\(\w{12}\)")


def select(reading: Reading, tables: list[Table]) -> list[Table]:
    """The sections that hold records, each with its symbols and their exchanges in columns."""
    listed = {
        row.cell(table.column(Role.TICKER)): (row.cell(table.column(Role.EXCHANGE)), row.cell(table.column(Role.ISIN)))
        for table in tables
        if table.has(Role.TICKER) and table.has(Role.EXCHANGE) and table.section not in _RECORDS
        for row in table.rows
    }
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
        cells = [*map(row.cell, range(width)), symbol, *listed.get(symbol, ("", "")), action]
        rows.append(Row(row.line, cells))
    added = {role: [width + offset] for offset, role in enumerate(_ADDED)}
    roles = table.roles | added
    if not any(row.cells[-1] for row in rows):
        del roles[Role.ACTION]
    if table.section == "open positions":
        roles.pop(Role.DATE, None)
    return replace(table, header=[*table.header, *_ADDED.values()], rows=rows, roles=roles)
