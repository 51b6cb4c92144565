"""Which column means what: by the user's word, else by its name, where its values allow that."""

import re
from collections.abc import Mapping

from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.securities import EXCHANGES
from orchestrator.ledger.imports.tables import Table, mostly
from orchestrator.ledger.store import Kind

DATE_ROLES = frozenset({Role.DATE, Role.ACQUIRED, Role.SOLD, Role.AS_OF})
NUMBER_ROLES = frozenset(
    {Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.BALANCE, Role.FEE, Role.TAX, Role.QUANTITY, Role.RECEIVED, Role.SENT}
    | {Role.PRICE, Role.VALUE, Role.COST, Role.UNIT_COST, Role.GAIN}
)
_SHARED = {Role.DATE, Role.DESCRIPTION, Role.NOTE, Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.BALANCE, Role.FEE}
_SHARED |= {Role.CURRENCY, Role.STATUS, Role.ACCOUNT, Role.IGNORE}
_BANK = {Role.PAYEE, Role.PAYER, Role.DIRECTION, Role.CATEGORY, Role.ASSIGNED}
ROLES: dict[Kind, list[Role]] = {
    "budget": [role for role in Role if role in _SHARED | _BANK],
    "portfolio": [role for role in Role if role not in _BANK],
}
"""The roles that each kind of file can use."""
_REPEATABLE = frozenset(
    {Role.DESCRIPTION, Role.NOTE, Role.ACTION, Role.ACCOUNT, Role.FEE, Role.CURRENCY, Role.CATEGORY, Role.STATUS}
)
# What a name means in the other kind of file. Each is second best to a column that has the role outright.
_INSTEAD: dict[Kind, dict[Role, Role]] = {
    "budget": {
        Role.ACTION: Role.CATEGORY,
        Role.VALUE: Role.AMOUNT,
        Role.COST: Role.AMOUNT,
        Role.PRICE: Role.AMOUNT,
        Role.ACQUIRED: Role.DATE,
    },
    "portfolio": {Role.PAYEE: Role.DESCRIPTION, Role.DIRECTION: Role.ACTION},
}
MAY_BE_TICKERS = ("code", "identifier", "product", "security code", "security id", "asset id", "details", "market")
_SECOND_BEST = 100
_TELL_LANGUAGE = (Role.DATE, Role.AMOUNT, Role.DEBIT, Role.DESCRIPTION, Role.QUANTITY)
_UNIT_WORDS = re.compile(
    r"currency|valuta|valuutta|devise|divisa|wahrung|moneda|waluta|\b(?:ccy|curr?|code|unit|name|primary|d[eu]|of)\b"
)
_OF_THE_SECURITY = re.compile(r"instrument|asset|security|local|listing|quote")


def named(table: Table, columns: Mapping[str, Role]) -> dict[int, Role]:
    """The roles that the user gave to this table's columns."""
    names = [vocabulary.fold(name) for name in table.header]
    found = {}
    for key, role in columns.items():
        if key in table.header and key:
            found[table.header.index(key)] = role
        elif key.isdecimal() and len(key) < 4 and 0 < int(key) <= len(names):
            found[int(key) - 1] = role
        elif vocabulary.fold(key) and vocabulary.fold(key) in names:
            found[names.index(vocabulary.fold(key))] = role
    return found


def assign(table: Table, kind: Kind, given: Mapping[int, Role]) -> None:
    """Give the table's columns their roles, from `given` and then from their names."""
    ranked = []
    for index, name in enumerate(table.header):
        if index not in given and (meaning := _meaning(table, index, kind)) and meaning.role not in given.values():
            is_foreign = bool(vocabulary.phrases("foreign").first(name))
            ranked.append((not table.sample(index), is_foreign, meaning.rank, index, meaning))
    table.roles = {}
    for index, role in given.items():
        table.roles.setdefault(role, []).append(index)
    for *_, index, meaning in sorted(ranked):
        if meaning.role not in table.roles or (meaning.role in _REPEATABLE and meaning.rank < vocabulary.GUESS_RANK):
            table.roles.setdefault(meaning.role, []).append(index)
            if meaning.role in _TELL_LANGUAGE and _is_clearer(meaning.language, table.language):
                table.language = meaning.language


def _is_clearer(language: str, so_far: str) -> bool:
    """A name that languages share is listed under the first, so a later language's name tells more."""
    return vocabulary.languages().index(language) > vocabulary.languages().index(so_far)


def is_usable(table: Table, kind: Kind) -> bool:
    """Whether the table has the columns that its kind of file needs."""
    moves_money = table.has(Role.DATE) and table.has(Role.AMOUNT, Role.DEBIT, Role.CREDIT)
    if kind == "budget":
        return moves_money
    if table.has(Role.TICKER, Role.ISIN):
        return table.of_coins or table.has(Role.QUANTITY) or (moves_money and table.has(Role.ACTION))
    is_valued = table.has(Role.PRICE, Role.VALUE, Role.UNIT_COST) or (moves_money and not table.has(Role.STATUS))
    return table.of_coins or (table.has(Role.DESCRIPTION) and table.has(Role.QUANTITY) and is_valued)


def names_exchanges(table: Table, index: int) -> bool:
    """Whether a column says on which stock exchange shares were traded. Some of their codes are tickers too."""
    values = table.sample(index)
    is_named = vocabulary.fold(table.header[index]) in ("market", "exchange", "venue", "place")
    return is_named and any(value.upper() in EXCHANGES for value in values)


def qualifier(name: str) -> str:
    """What a currency column is the currency of: `fee`, for `Fee currency`."""
    return _UNIT_WORDS.sub("", vocabulary.fold(vocabulary.spaced(name))).replace(" ", "")


def currency_source(table: Table, index: int | None) -> int | str | None:
    """The column that gives a number column's currency, or the currency that its name gives."""
    candidates = {i: qualifier(table.header[i]) for i in table.roles.get(Role.CURRENCY, [])}
    names = [vocabulary.fold(name).replace(" ", "") for name in table.header]
    if index is not None:
        if own := [i for i, of in candidates.items() if of and of == names[index]]:
            return own[0]
        if code := vocabulary.column_currency(table.header[index]):
            return code
        if own := [i for i, of in candidates.items() if of and of in names[index]]:
            return own[0]
        # An unnamed currency column follows its number, unless it is the number that has no name.
        if (beside := index + 1 if names[index] else index - 1) in candidates and not (
            names[index] and candidates[beside]
        ):
            return beside
    of_security = [i for i, of in candidates.items() if _OF_THE_SECURITY.search(of)]
    if of_security and index is not None and index == table.column(Role.PRICE):
        return of_security[0]
    fees = [names[i] for role in (Role.FEE, Role.TAX) for i in table.roles.get(role, ())]
    general = [
        i
        for i, of in candidates.items()
        if i not in of_security and "(" not in table.header[i] and not (of and any(of in fee for fee in fees))
    ]
    return min(general, key=lambda i: bool(candidates[i]) and candidates[i] in "|".join(_priced(table)), default=None)


def _priced(table: Table) -> list[str]:
    return [vocabulary.fold(table.header[i]).replace(" ", "") for i in table.roles.get(Role.PRICE, ())]


def _meaning(table: Table, index: int, kind: Kind) -> vocabulary.Meaning | None:
    name, values = table.header[index], table.sample(index)
    is_code, found = _are_currencies(values), vocabulary.meanings(name, guess=True)
    if not name and index and table.header[index - 1] and _are_currencies(table.sample(index - 1)):
        # One name may head both a currency and its figures.
        found = vocabulary.meanings(table.header[index - 1]) or vocabulary.meanings("amount")
        found = tuple(meaning for meaning in found if meaning.role in NUMBER_ROLES and values)
    if kind == "portfolio":  # Finnish has one word for an amount and a quantity
        found = tuple(sorted(found, key=lambda meaning: meaning.role is not Role.QUANTITY))
    for meaning in found:
        if instead := _INSTEAD[kind].get(meaning.role):
            meaning = meaning._replace(role=instead, rank=meaning.rank + _SECOND_BEST)
        if meaning.rank >= vocabulary.GUESS_RANK and (is_code or (kind == "budget" and instead)):
            continue
        if meaning.role is Role.ACTION and vocabulary.column_currency(name):  # Transaction USD
            continue
        if meaning.role in ROLES[kind] and (not values or _could_be(meaning, values)):
            return meaning
    heads_its_figures = table.header[index + 1 : index + 2] == [""] and kind == "portfolio"
    if is_code and (heads_its_figures or not vocabulary.phrases("foreign").first(name)):
        return vocabulary.Meaning(Role.CURRENCY, _SECOND_BEST, "en")
    return None


def _are_currencies(values: list[str]) -> bool:
    return mostly(lambda value: len(value) == 3 and value[:2].isupper() and numbers.currency_of(value), values)


def _could_be(meaning: vocabulary.Meaning, values: list[str]) -> bool:
    if meaning.role in DATE_ROLES:
        return any(dates.readings(value) or dates.from_serial(value) for value in values)
    if meaning.role is Role.CURRENCY:
        return meaning.rank < vocabulary.GUESS_RANK and not mostly(dates.readings, values)
    if meaning.role is Role.ACTION:  # whole numbers may be codes
        return all(map(str.isdigit, values)) or not mostly(numbers.parse, values)
    if meaning.role is Role.DESCRIPTION and meaning.language != "en":
        return not mostly(numbers.parse, values)
    if meaning.role is Role.PRICE and meaning.rank < _SECOND_BEST and len(values) == 1:
        return True  # its only value may be a mistake, which is then reported
    return meaning.role not in NUMBER_ROLES or any(map(numbers.parse, values))
