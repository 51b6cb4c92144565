"""Which of a bank's columns hold what moved, and which way, told by their values."""

import re
from collections.abc import Mapping
from itertools import combinations

from orchestrator.ledger.imports import dates, numbers, proofs, vocabulary
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import MOSTLY, Table, mostly
from orchestrator.ledger.records import ZERO

_WHOLE = re.compile(r"\d+(?:[., ]\d{3})*(?:[.,]0)?")
_BANK_CODE = re.compile(r"[A-Z-]{2,4}")
_COUNTERPARTY_NUMBERS = ("account number", "account no")


def infer(table: Table) -> None:
    """Fill the roles that names left open from the values, where only one reading fits them."""
    days, figures, words = table.unused_by_kind()
    if days:
        table.roles.setdefault(Role.DATE, [_day_of_purchase(table, days)])
    if words and not table.has(Role.DESCRIPTION, Role.PAYEE):
        letters = {index: sum(map(str.isalpha, "".join(set(table.sample(index))))) for index in words}
        table.roles[Role.DESCRIPTION] = [max(words, key=letters.__getitem__)]
    if not table.has(Role.AMOUNT, Role.DEBIT, Role.CREDIT):
        balances = table.roles.get(Role.BALANCE, [])
        table.roles |= proofs.by_running_balance(table, figures + balances) or _sole(table, figures)


def _day_of_purchase(table: Table, days: list[int]) -> int:
    """The first column of dates, unless another is usually some days before it, and never after."""
    for index in days[1:]:
        pairs = [[dates.readings(row.cell(each)) for each in (days[0], index)] for row in table.sampled]
        pairs = [pair for pair in pairs if pair[0]]
        for order in dates.possible_orders(day for pair in pairs for day in pair):
            lags = sorted(booked[order] - made[order] for booked, made in pairs)
            if lags and lags[0].days >= 0 < lags[len(lags) // 2].days and lags[-1] <= dates.SETTLEMENT:
                return index
    return days[0]


def _sole(table: Table, figures: list[int]) -> dict[Role, list[int]]:
    """The one column that could be the amount, or one for each sign. Check numbers have no sign and no cents."""
    signs = {i: {value[0] for value in table.sample(i)} for i in figures}
    went, came = [i for i in figures if signs[i] == {"-"}], [i for i in figures if "-" not in signs[i]]
    came = [i for i in came if len(went) == 1 and all(bool(r.cell(*went)) != bool(r.cell(i)) for r in table.sampled)]
    if len(came) == 1:
        return {Role.DEBIT: went, Role.CREDIT: came}
    for pair in combinations(figures, 2):
        if all(numbers.is_nonzero(r.cell(pair[0])) != numbers.is_nonzero(r.cell(pair[1])) for r in table.sampled):
            return _by_wording(table, *pair)
    figures = [i for i in figures if not vocabulary.phrases("not_paid").first(vocabulary.spaced(table.header[i]))]
    rows = max(len(table.sample(index)) for index in range(len(table.header)))
    money = [index for index in figures if not all(map(_WHOLE.fullmatch, table.sample(index)))] or figures
    money = [index for index in money if not any(_is_a_balance(table, index, other) for other in money)]
    is_filled = len(money) == 1 and len(table.sample(money[0])) >= MOSTLY * rows
    return {Role.AMOUNT: money} if is_filled else {}


def _by_wording(table: Table, *pair: int) -> dict[Role, list[int]]:
    """Of a column of money in and one of money out, the first has all the rows that speak of income."""
    tests = (vocabulary.phrases("card_payment").first, vocabulary.phrases("inflow").first)
    rows = [
        row for row in table.sampled if any(test(text) for test in tests for text in table.texts(row, Role.DESCRIPTION))
    ]
    came = [index for index in pair if any(numbers.is_nonzero(row.cell(index)) for row in rows)]
    went = [index for index in pair if index not in came]
    is_clear = len(came) == 1 and sum(map(numbers.is_nonzero, table.sample(*came))) <= len(table.sampled) / 2
    return {Role.CREDIT: came, Role.DEBIT: went} if is_clear else {}


def _is_a_balance(table: Table, index: int, moves: int) -> bool:
    """Though rows are missing: it stays above all of the figures beside it, which have both signs."""
    parsed = ([numbers.parse(cell) for cell in table.sample(each)] for each in (index, moves))
    levels, steps = ([number.point or number.comma or ZERO for number in each if number] for each in parsed)
    return min(steps) < 0 < max(steps) and min(levels) > max(map(abs, steps)) and max(levels) < proofs.FAR * min(levels)


def refine(table: Table, given: Mapping[int, Role]) -> None:
    """Correct the roles that names gave."""
    sides = vocabulary.phrases("direction")
    figures = filter(None, (numbers.parse(cell) for row in table.sampled for cell in row.cells))
    is_unsigned = not table.has(Role.DEBIT, Role.CREDIT) and all((n.point or n.comma or 0) >= 0 for n in figures)
    for index in range(len(table.header)):
        values = table.sample(index)
        known = [value for value in values if sides.whole(value) or value in ("+", "-")]
        is_direction = len(known) > len(values) / 2 or (known and is_unsigned and len(set(values)) == 2)
        is_direction = is_direction or (index in table.unused() and {v.lstrip("+") for v in values} == {"1", "-1"})
        if index not in given and not table.has(Role.DIRECTION) and is_direction:
            # Whatever its name (Details, Type), this column says which way the money went.
            is_category = index in table.roles.get(Role.CATEGORY, ())
            table.set_role(Role.DIRECTION, index)
            if is_category:
                table.roles.setdefault(Role.CATEGORY, []).append(index)
    for index in list(table.roles.get(Role.ACCOUNT, ())):
        # Beside a payee, an account number is the payee's.
        is_theirs = table.has(Role.PAYEE) and vocabulary.fold(table.header[index]) in _COUNTERPARTY_NUMBERS
        if is_theirs and index not in given:
            table.drop(index)
    for index in table.roles.get(Role.DESCRIPTION, [])[1:]:
        if index not in given and mostly(str.isdigit, table.sample(index)):  # an item's number
            table.drop(index)
    amount, debit, credit = (table.column(role) for role in (Role.AMOUNT, Role.DEBIT, Role.CREDIT))
    amount = next(iter(table.figures()[::-1]), None) if amount is None else amount
    if amount is not None and debit is not None and credit is not None and not {debit, credit} & given.keys():
        # Money goes one way in a row, so two sides that are both filled, or never change, are the statement's totals.
        rows = [[numbers.is_nonzero(row.cell(index)) for index in (debit, credit)] for row in table.sampled]
        is_fixed = len(set(table.sample(amount))) > len({(r.cell(debit), r.cell(credit)) for r in table.sampled}) == 1
        is_both = sum(map(all, rows)) > len(rows) / 2
        if (is_fixed or is_both) if table.has(Role.AMOUNT) else (is_fixed and is_both):
            table.drop(debit)
            table.drop(credit)
    notes = [value for index in table.roles.get(Role.NOTE, ()) for value in table.sample(index)]
    are_codes = mostly(_BANK_CODE.fullmatch, notes) and table.has(Role.AMOUNT, Role.DEBIT)
    if not table.has(Role.DESCRIPTION, Role.PAYEE) and (
        are_codes or (table.has(Role.AMOUNT) and not table.has(Role.NOTE))
    ):
        infer(table)
    _check_by_currency(table, given)
    _check_by_balance(table, given)


def _check_by_currency(table: Table, given: Mapping[int, Role]) -> None:
    """Of two amounts that are each followed by a currency, the account's has the same one in every row."""

    def currencies(index: int) -> set[str | None]:
        return set(map(numbers.currency_of, table.sample(index + 1))) if index + 1 < len(table.header) else set()

    amount = table.column(Role.AMOUNT)
    if amount is None or amount in given or len(currencies(amount) - {None}) < 2:
        return
    for index in table.figures():
        named = {vocabulary.column_currency(table.header[index])} - {None}
        if len(its := named or currencies(index)) == 1 and None not in its:
            at_home = [row for row in table.sampled if numbers.currency_of(row.cell(amount + 1)) in its]
            if at_home and all(row.cell(index) == row.cell(amount) for row in at_home):
                table.roles |= {Role.AMOUNT: [index], Role.CURRENCY: [index + 1]}
                if named:
                    del table.roles[Role.CURRENCY]


def _check_by_balance(table: Table, given: Mapping[int, Role]) -> None:
    """Of two amounts, such as a purchase's own and what was charged for it, the balance shows the account's."""
    amount, balance = table.column(Role.AMOUNT), table.column(Role.BALANCE)
    if amount is None or balance is None or amount in given or table.has(Role.DEBIT, Role.CREDIT, Role.FEE):
        return
    proved = proofs.by_running_balance(table, [balance, amount, *table.figures()])
    if proved.get(Role.BALANCE) == [balance] and Role.AMOUNT in proved:
        table.roles |= proved
