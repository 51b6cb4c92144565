"""What a file says around its tables, and in its name: the account, the day it describes, the currency."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from orchestrator.ledger import filing
from orchestrator.ledger.imports import currencies, dates, numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import Account, AccountType, Scope, Statement

_MASKED = re.compile(r"(?:[Xx*#•]{2,}|\.{3}|ending in |(?<=[A-Za-z] )-)(\d{3,})(?![\d.,/-]\d)")
# Each repeat starts with a separator. Were that optional, a run of digits could be divided in exponentially many ways.
_NUMBER = re.compile(
    r"(?<![\w.,/-])[A-Z\dx*#•]{2,}(?:[ -][A-Z\dx*#•]*)?[\dXx*][A-Z\d]*"
    r"(?:[ -][A-Z\dx*#•]*[\dXx*][A-Z\d]*)*(?![\w.,/]\w)"
)
_ABOUT_ACCOUNT = re.compile(r"account|acct|iban|konto|depot|compte|cuenta|rekening|口座", re.IGNORECASE)
_FILLER = re.compile(r"(?i).*\baccount\(?s?\)?(?: name| number| activity for)?\b:?|\b(?:iban|positions|for)\b")
_SNAPSHOT_DAY = re.compile(r"as of|as at|download|generated|export|period|date|stand|stichtag|erstellt", re.IGNORECASE)
_AMERICAN_TIME = re.compile(r"\d ?[ap]\.?m\b|\bE[DS]?T\b", re.IGNORECASE)
_DIGITS_NEEDED = 3


class Whose(NamedTuple):
    """An account as a file gives it. Any part may be empty."""

    number: str = ""
    label: str = ""
    details: str = ""
    """Its other labels, which may tell how it is taxed."""
    type: AccountType | None = None
    """As our own export states it."""


def visible_number(text: str) -> str:
    """The end of an account number that is not masked, if the text holds one."""
    if (masked := _MASKED.search(text)) and not re.match(r" \d", text[masked.end() :]):
        return masked[1]
    for found in _NUMBER.findall(text) or [text] * text.isdigit():
        tail = re.split(r"[Xx*#•]{2,}", re.sub(r"[ -]", "", found))[-1]
        if sum(map(str.isdigit, tail)) >= _DIGITS_NEEDED and filing.account_name(tail) != tail:
            return str(tail)
    return ""


def from_cells(cells: Sequence[str]) -> Whose:
    """The account that a row's account columns give."""
    number = next(filter(None, map(visible_number, cells)), "")
    labels = [label for label in map(filing.account_name, cells) if label.lower() not in ("", "margin", "cash")]
    return Whose(number, next(iter(labels), ""), " ".join(labels[1:]))


def _from_export(cells: Sequence[str]) -> Whose:
    """Our own export gives a name and a type, and neither is to be guessed from the other."""
    if len(cells) == 2 and cells[1] in list(AccountType):
        return Whose(label=filing.account_name(cells[0]), type=AccountType(cells[1]))
    return from_cells(cells)


def from_lines(rows: Iterable[Row]) -> Whose:
    """The account named nearest above a table."""
    for row in reversed(list(rows)):
        for cell in row.cells:
            said = _ABOUT_ACCOUNT.search(row.text) or (_MASKED.search(cell) and not numbers.parse(cell))
            is_figure = dates.readings(cell) or (numbers.parse(cell) and not cell.replace(" ", "").isdigit())
            if said and not is_figure and (number := visible_number(cell)):
                before = cell[: found.start()] if (found := _MASKED.search(cell) or _NUMBER.search(cell)) else ""
                return Whose(number, filing.account_name(_FILLER.sub("", before)) if " " in before else "")
    return Whose()


def owners(reading: Reading, table: Table) -> Callable[[Row], Whose]:
    """A function from a row to its account: by its own cells, or else by what stands around the table."""
    default, of_cells = _owner_of(reading, table), cache(_from_export if table.literal else from_cells)

    def whose(row: Row) -> Whose:
        return of_cells(cells) if (cells := tuple(table.texts(row, Role.ACCOUNT))) else default

    return whose


def _owner_of(reading: Reading, table: Table) -> Whose:
    whose = from_lines(table.lead)
    if not whose.number and (table.section or len(reading.tables) == 1):
        whose = from_lines(row for row in reading.margins if _ABOUT_ACCOUNT.match(row.text))
    if not whose.number and not table.has(Role.ACCOUNT) and len(named := _named_beside(reading, table)) == 1:
        return named.pop()
    if not whose.number and (masked := re.search(r"(?:X{3,}|[Aa]ccount[_ ][A-Z]?)(\d{3,})", stem(reading))):
        return Whose(masked[1], filing.account_name(stem(reading)[: masked.start()]) if "X" in masked[0] else "")
    return whose


def _named_beside(reading: Reading, table: Table) -> set[Whose]:
    """The accounts of the file's other tables whose numbers this one also holds, under whatever name."""
    others = (other for other in reading.tables if other.has(Role.ACCOUNT))
    labels = {tuple(other.texts(row, Role.ACCOUNT)) for other in others for row in other.sampled}
    return {
        from_cells(cells)
        for cells in labels
        if cells and table.sampled and all(cells[0] in row.cells for row in table.sampled)
    }


def stem(reading: Reading) -> str:
    """The file's name without its folder and extension."""
    return PureWindowsPath(reading.file_name).stem


def snapshot_day(reading: Reading) -> date | None:
    """The day that the margins, or else the file's name, give for its positions."""
    for text in (*(row.text for row in reading.margins if _SNAPSHOT_DAY.search(row.text)), stem(reading)):
        days: list[date] = []
        for found in dates.mentioned(text.replace("_", " ")):
            order = reading.options.dates or ("mdy" if _AMERICAN_TIME.search(text) else None)
            meanings = (
                {found[order]} if order in found and order else {found[o] for o in dates.possible_orders([found])}
            )
            days += meanings if len(meanings) == 1 else []
        if days:
            return max(days)
    return None


def new_statement(reading: Reading, whose: Whose, kind: AccountType | None, layout: str) -> Statement:
    """An empty statement for an account. Without a `kind`, it is an investment account whose label tells its type."""
    if whose.type and whose.type.invests == (kind is None):
        kind = whose.type
    about = (c for row in reading.margins for c in row.cells if whose.number and whose.number in c)
    labels = (whose.label, whose.details) if whose.label else (*filter(_ABOUT_ACCOUNT.match, about), stem(reading))
    kind = kind or filing.type_from(" ".join(labels))
    fallback = {AccountType.TAXABLE: "Brokerage", AccountType.IRA: "IRA"}.get(kind, kind.capitalize())
    currency, assumed = currencies.home(reading)
    return Statement(
        Account(whose.label or fallback, kind, currency),
        Scope.ACTIVITY,
        date.today(),
        dated=False,
        identity=whose.number or vocabulary.fold(whose.label),
        layout=layout,
        assumed_type=kind is not whose.type,
        assumed_currency=assumed,
    )
