"""What a file says of its own rows in the lines around them: how many there are, and what they come to."""

import re
from collections import defaultdict
from decimal import Decimal

from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.tables import SAMPLE, Table, has_figures
from orchestrator.ledger.records import ZERO, Statement

_COUNT = re.compile(r"\D*(\d{1,3}(?:[,.]\d{3})+|\d+)\D*")


def check(reading: Reading, statements: list[Statement]) -> None:
    """Ask about each claim that the rows do not bear out. With several tables, it is not known whose a claim is."""
    if len(reading.tables) != 1 or reading.questions or reading.tables[0].literal:
        return
    (table,) = reading.tables
    ends = {row.line: row for row in (*reading.margins, *table.rows[:SAMPLE], *table.rows[-SAMPLE:])}
    aside, said = {row.where for row in reading.set_aside} | {*reading.text_lines}, defaultdict(list)
    for row in ends.values():
        if table.sheet.where(row) in aside and (claim := vocabulary.phrases("claims").first(row.text)):
            said[claim].append(row)
    claims = {claim: rows[0] for claim, rows in said.items() if len(rows) == 1}
    if "count" in claims:
        _check_count(reading, table, claims["count"], aside)
    # A running balance has proved each amount, and totals may have the rows that are pending.
    is_whole = not any(row.reason == NothingToImport.PENDING for row in reading.set_aside)
    if len(statements) == 1 and is_whole and not table.has(Role.BALANCE):
        _check_sums(reading, table, claims, statements[0])


def _check_count(reading: Reading, table: Table, claim: Row, aside: set[str]) -> None:
    if found := _COUNT.fullmatch(claim.text):
        stated, rows = int(re.sub(r"\D", "", found[1])), [r for r in table.rows if has_figures(r) and r is not claim]
        read = sum(table.sheet.where(row) not in aside for row in rows)
        if not read <= stated <= len(rows):
            reading.doubt(
                table.sheet.where(claim), f"count {stated}", f"the file counts {stated} rows, but has {read}."
            )


def _check_sums(reading: Reading, table: Table, claims: dict[str, Row], statement: Statement) -> None:
    if len({row.currency for row in statement.transactions}) != 1:
        return
    amounts = [row.amount for row in statement.transactions]
    stated = {claim: figure for claim, row in claims.items() if (figure := _figure(reading, table, row)) is not None}
    sums = {"in": sum((a for a in amounts if a > 0), ZERO), "out": sum((a for a in amounts if a < 0), ZERO)}
    if {"opening", "closing"} <= stated.keys():
        stated["closing"], sums["closing"] = stated["closing"] - stated["opening"], sum(amounts, ZERO)
    elif sums.keys() <= stated.keys() and abs(stated["in"]) - abs(stated["out"]) == sum(amounts, ZERO):
        return  # a reversal may be taken off its own side
    for claim, ours in sums.items():
        if claim in stated and abs(stated[claim]) != abs(ours):
            problem = f"by this line the rows come to {abs(stated[claim])}, but they come to {abs(ours)}."
            reading.doubt(table.sheet.where(claims[claim]), f"total {abs(stated[claim])}", problem)


def _figure(reading: Reading, table: Table, row: Row) -> Decimal | None:
    """The line's one figure."""
    found = [index for index, cell in enumerate(row.cells) if numbers.parse(cell) and not dates.readings(cell)]
    return figure[0] if len(found) == 1 and (figure := reading.figure(table, row, found[0])) else None
