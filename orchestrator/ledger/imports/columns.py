"""Which column means what: by the user's word, else by its name, else by its values."""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise, permutations

from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import SAMPLE, Table, has_figures
from orchestrator.ledger.store import Kind

DATE_ROLES = frozenset({Role.DATE, Role.ACQUIRED, Role.AS_OF})
NUMBER_ROLES = frozenset(
    {Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.BALANCE, Role.FEE, Role.QUANTITY}
    | {Role.PRICE, Role.VALUE, Role.COST, Role.UNIT_COST, Role.GAIN}
)
_SHARED = {Role.DATE, Role.DESCRIPTION, Role.NOTE, Role.AMOUNT, Role.FEE, Role.CURRENCY, Role.STATUS, Role.ACCOUNT}
_BANK = {Role.PAYEE, Role.PAYER, Role.DEBIT, Role.CREDIT, Role.DIRECTION, Role.BALANCE, Role.CATEGORY}
ROLES: dict[Kind, list[Role]] = {
    "budget": [role for role in Role if role in _SHARED | _BANK | {Role.IGNORE}],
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
    "portfolio": {Role.PAYEE: Role.DESCRIPTION},
}
_SECOND_BEST = 100
_WHOLE = re.compile(r"\d+(?:[., ]\d{3})*(?:[.,]0)?")
_COUNTERPARTY_NUMBERS = ("account number", "account no")
MOSTLY = 0.8
"""The share of a column's values that tell what it holds. The rest may be totals, or mistakes to report."""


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
            if meaning.language != "en" and meaning.role in (Role.DATE, Role.AMOUNT, Role.DEBIT, Role.DESCRIPTION):
                table.language = meaning.language
    if kind == "budget":
        _refine_bank(table, given)
    else:
        _refine_broker(table, given)


def infer(table: Table, kind: Kind) -> None:
    """Fill the roles that names left open from the values, where only one reading fits them."""
    taken = {index for indexes in table.roles.values() for index in indexes}
    free = {i: values for i in range(len(table.header)) if i not in taken and (values := table.sample(i))}
    days = [index for index, values in free.items() if _mostly(dates.readings, values)]
    figures = [i for i, values in free.items() if i not in days and _mostly(numbers.parse, values)]
    words = [index for index in free if index not in days + figures]
    if kind == "portfolio":
        if not table.roles and not days and len(figures) == len(words) == 1 and not any(table.header):
            table.roles = {Role.TICKER: words, Role.QUANTITY: figures}
        return
    if days:
        table.roles.setdefault(Role.DATE, days[:1])
    if words and not table.has(Role.DESCRIPTION, Role.PAYEE):
        table.roles[Role.DESCRIPTION] = [max(words, key=lambda i: sum(map(str.isalpha, "".join(set(free[i])))))]
    if not table.has(Role.AMOUNT, Role.DEBIT, Role.CREDIT):
        table.roles |= _by_running_balance(table, figures + table.roles.get(Role.BALANCE, [])) or _sole(table, figures)


def is_usable(table: Table, kind: Kind) -> bool:
    """Whether the table has the columns that its kind of file needs."""
    if kind == "budget":
        return table.has(Role.DATE) and table.has(Role.AMOUNT, Role.DEBIT, Role.CREDIT)
    return table.has(Role.TICKER, Role.ISIN) and table.has(Role.QUANTITY)


def currency_source(table: Table, index: int | None) -> int | str | None:
    """The column that gives a number column's currency, or the currency that its name gives."""
    candidates = table.roles.get(Role.CURRENCY, [])
    if index is not None:
        name = table.header[index]
        if own := [i for i in candidates if name and f"({name})".casefold() in table.header[i].casefold()]:
            return own[0]
        if code := vocabulary.column_currency(name):
            return code
        if index + 1 in candidates:
            return index + 1
    return next((i for i in candidates if "(" not in table.header[i]), None)


def _mostly(test: Callable[[str], object], values: list[str]) -> bool:
    return bool(values) and sum(bool(test(value)) for value in values) >= MOSTLY * len(values)


def _meaning(table: Table, index: int, kind: Kind) -> vocabulary.Meaning | None:
    name, values = table.header[index], table.sample(index)
    for meaning in vocabulary.meanings(name, guess=True):
        if instead := _INSTEAD[kind].get(meaning.role):
            meaning = meaning._replace(role=instead, rank=meaning.rank + _SECOND_BEST)
        if meaning.role in ROLES[kind] and (not values or _could_be(meaning.role, values)):
            return meaning
    is_code = _mostly(lambda value: len(value) == 3 and value[:2].isupper() and numbers.currency_of(value), values)
    if is_code and not vocabulary.phrases("foreign").first(name):
        return vocabulary.Meaning(Role.CURRENCY, _SECOND_BEST, "en")
    return None


def _could_be(role: Role, values: list[str]) -> bool:
    if role in DATE_ROLES:
        return any(dates.readings(value) or dates.from_serial(value) for value in values)
    return role not in NUMBER_ROLES or any(map(numbers.parse, values))


def _refine_bank(table: Table, given: Mapping[int, Role]) -> None:
    sides = vocabulary.phrases("direction")
    for index in range(len(table.header)):
        values = table.sample(index)
        known = [value for value in values if sides.whole(value) or value in ("+", "-")]
        if index not in given and not table.has(Role.DIRECTION) and known and len(known) > len(values) / 2:
            # Whatever its name (Details, Type), this column says which way the money went.
            for role in (Role.DESCRIPTION, Role.NOTE):
                _drop(table, role, index)
            table.roles[Role.DIRECTION] = [index]
    for index in list(table.roles.get(Role.ACCOUNT, ())):
        # Beside a payee, an account number is the payee's.
        is_theirs = table.has(Role.PAYEE) and vocabulary.fold(table.header[index]) in _COUNTERPARTY_NUMBERS
        if is_theirs and index not in given:
            _drop(table, Role.ACCOUNT, index)


def _refine_broker(table: Table, given: Mapping[int, Role]) -> None:
    def reassign(old: Role, new: Role) -> None:
        if table.has(old) and not table.has(new) and old not in given.values():
            table.roles[new] = table.roles.pop(old)

    # Code means many things, but beside a Stock column of full names it is the ticker.
    names, ticker = [vocabulary.fold(name) for name in table.header], table.column(Role.TICKER)
    is_open = "code" in names and names.index("code") not in given and Role.TICKER not in given.values()
    if is_open and ticker is not None and not table.section and _mostly(_is_a_name, table.sample(ticker)):
        table.roles.setdefault(Role.DESCRIPTION, [ticker])
        table.roles[Role.TICKER] = [names.index("code")]
    actions = vocabulary.phrases("action")
    acts = any(actions.first(value) for index in table.roles.get(Role.ACTION, ()) for value in table.sample(index))
    if acts:
        reassign(Role.ACQUIRED, Role.DATE)
    elif table.has(Role.VALUE) and not table.has(Role.AMOUNT):
        # One date on rows that have a market value is the day of the statement, not of a trade.
        days = {value for index in table.roles.get(Role.DATE, ()) for value in table.sample(index)}
        if len(days) == 1:
            reassign(Role.DATE, Role.AS_OF)
    elif table.has(Role.UNIT_COST) and table.has(Role.PRICE) and not table.has(Role.AMOUNT):
        # A price paid beside today's price is a list of lots, unless it has sales.
        quantities = (value for index in table.roles.get(Role.QUANTITY, ()) for value in table.sample(index))
        if not any(value.startswith(("-", "(")) for value in quantities):
            reassign(Role.DATE, Role.ACQUIRED)
    if not table.has(Role.DATE):
        if not acts:
            reassign(Role.ACTION, Role.ASSET_TYPE)
        if (index := table.column(Role.AMOUNT)) is not None and vocabulary.fold(table.header[index]) == "amount":
            reassign(Role.AMOUNT, Role.QUANTITY)


def _is_a_name(value: str) -> bool:
    return " " in value or not value.isupper()


def _drop(table: Table, role: Role, index: int) -> None:
    if left := [other for other in table.roles.pop(role, []) if other != index]:
        table.roles[role] = left


def _by_running_balance(table: Table, figures: list[int]) -> dict[Role, list[int]]:
    """The columns of which one is the running total of the others."""
    rows = [row for row in table.rows[:SAMPLE] if has_figures(row)]
    figures = figures[:8]  # no statement has more, and each arrangement of them is tried
    for mark in ("point", "comma"):
        values = {i: [getattr(numbers.parse(row.cell(i)), mark, None) or 0 for row in rows] for i in figures}
        for roles in ((Role.BALANCE, Role.AMOUNT), (Role.BALANCE, Role.CREDIT, Role.DEBIT)):
            for chosen in permutations(figures, len(roles)):
                balance, moves, *out = (values[index] for index in chosen)
                if out:
                    moves = [abs(came) - abs(went) for came, went in zip(moves, out[0], strict=True)]
                steps = [later - earlier for earlier, later in pairwise(balance)]
                if len(steps) > 1 and any(steps) and (steps == moves[1:] or [-step for step in steps] == moves[:-1]):
                    return {role: [index] for role, index in zip(roles, chosen, strict=True)}
    return {}


def _sole(table: Table, figures: list[int]) -> dict[Role, list[int]]:
    """The one column that could be the amount. Check and card numbers have no sign and no cents."""
    rows = max(len(table.sample(index)) for index in range(len(table.header)))
    money = [index for index in figures if not all(map(_WHOLE.fullmatch, table.sample(index)))] or figures
    is_filled = len(money) == 1 and len(table.sample(money[0])) >= MOSTLY * rows
    return {Role.AMOUNT: money} if is_filled else {}
