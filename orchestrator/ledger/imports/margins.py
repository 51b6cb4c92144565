"""What a file says around its tables, and in its name: the account, the day it describes, the currency."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from babel.numbers import get_territory_currencies

from orchestrator.ledger import filing
from orchestrator.ledger.editing import DEFAULT_CURRENCY
from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.securities import ISIN
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import Account, AccountType, Scope, Statement

_CURRENCY_OF_LANGUAGE = {"de": "EUR", "fr": "EUR", "es": "EUR", "nl": "EUR", "it": "EUR", "fi": "EUR"}
_CURRENCY_OF_LANGUAGE |= {"sv": "SEK", "da": "DKK", "nb": "NOK", "pl": "PLN", "cs": "CZK", "hu": "HUF"}
_CURRENCY_OF_LANGUAGE |= {"ja": "JPY", "zh": "CNY", "ko": "KRW", "ru": "RUB", "tr": "TRY", "ro": "RON"}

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
_IBAN = re.compile(r"([A-Z]{2})\d\d[A-Z\d]{11,30}")
_PRICED_IN = re.compile(r"@ ?([A-Z]{3}) ?\d")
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


def home_currency(reading: Reading) -> tuple[str, bool]:
    """The currency of amounts that name none, and whether it is only assumed."""
    if reading.options.currency:
        return reading.options.currency, False
    words = (word for row in reading.margins for cell in row.cells for word in cell.split()[-1:] if len(cell) < 24)
    named = {numbers.currency_of(word) for word in words if word.isupper() or not word.isalpha()} - {None}
    if len(named) == 1:
        return str(named.pop()), False
    cells = (cell for table in reading.tables for row in (*reading.margins, *table.rows[:1]) for cell in row.cells)
    countries = {found[1] for cell in cells if (found := _IBAN.fullmatch(cell.replace(" ", "")))}
    if len(countries) == 1 and (used := get_territory_currencies(countries.pop())):
        return used[0], True
    language = reading.tables[0].language if reading.tables else "en"
    usual = "EUR" if any(map(_has_decimal_commas, reading.tables)) else DEFAULT_CURRENCY
    local = get_territory_currencies(reading.country)[0] if reading.country and reading.country != "US" else None
    return _CURRENCY_OF_LANGUAGE.get(language) or local or _currency_of_codes(reading.tables) or usual, True


def _has_decimal_commas(table: Table) -> bool:
    """No bank writes dollars so. A list of tickers may be typed anywhere, with the prices of their own markets."""
    columns = (index for role in (Role.AMOUNT, Role.DEBIT, Role.PRICE) for index in table.roles.get(role, ()))
    amounts = (value for index in columns for value in table.sample(index))
    marks = (number.mark for number in map(numbers.parse, amounts) if number)
    return not table.has(Role.TICKER) and "comma" in marks


def _currency_of_codes(tables: list[Table]) -> str | None:
    """The one currency that a broker's rows name in passing, or that the countries of their ISINs have."""
    texts = (" ".join(t.texts(row, Role.ACTION)) for t in tables for row in t.sampled)
    if len(named := {word for text in texts for word in _PRICED_IN.findall(text)} & numbers.TRADED) == 1:
        return str(named.pop())
    codes = (value for table in tables for index in table.roles.get(Role.ISIN, ()) for value in table.sample(index))
    countries = {code[:2] for code in codes if ISIN.fullmatch(code)}
    used = {next(iter(get_territory_currencies(country)), None) for country in countries}
    return used.pop() if len(used) == 1 else None


def new_statement(reading: Reading, whose: Whose, kind: AccountType | None, layout: str) -> Statement:
    """An empty statement for an account. Without a `kind`, it is an investment account whose label tells its type."""
    if whose.type and whose.type.invests == (kind is None):
        kind = whose.type
    kind = kind or filing.type_from(f"{whose.label} {whose.details}" if whose.label else stem(reading))
    fallback = {AccountType.TAXABLE: "Brokerage", AccountType.IRA: "IRA"}.get(kind, kind.capitalize())
    currency, assumed = home_currency(reading)
    return Statement(
        Account(whose.label or fallback, kind, currency),
        Scope.ACTIVITY,
        date.today(),
        dated=False,
        identity=whose.number or vocabulary.fold(whose.label),
        layout=layout,
        assumed_currency=assumed,
    )
