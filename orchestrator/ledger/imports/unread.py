"""Columns of words or dates that no role uses. Each that could change what is held is explained, or asked about."""

import re
from collections import defaultdict
from itertools import pairwise

from orchestrator.ledger.imports import dates, numbers, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import QUOTED, Reading, is_summary
from orchestrator.ledger.imports.tables import MOSTLY, Table, mostly

FEW_WORDS = 30
"""A column with no more different words than this could be the actions, in a language that we do not know."""
RECORD_CELLS = 4
"""Fewer may be alike by chance."""
_CODE = re.compile(r"[A-Z][A-Z\d]{0,11}(?:[./-][A-Z]{1,3})?")
_MARK = re.compile(r"[^\W\d]{0,12}")
_PERIOD = re.compile(r"\D{0,10}(?:\d\d?\D)?(?:19|20)\d\d(?:\D{0,2}\d\d?)?(?:[-/.]\d\d?)?|[A-Za-z]{3}[- ]\d\d|Q[1-4]")
_QUESTIONS = {
    Role.ACTION: ("Does it say what was done?", "Yes: bought, sold and the like"),
    Role.DIRECTION: ("Does it say which way the money went?", "Yes: in or out"),
    Role.TICKER: ("Are these the tickers?", "Yes: tickers"),
    Role.SOLD: ("Were the shares sold then?", "Yes: they are no longer held"),
}


def account_for(reading: Reading, table: Table) -> None:
    """Give a role to each such column of a broker's table."""
    if table.literal or table.section or not table.has(Role.QUANTITY):
        return
    if not table.of_coins:
        _tell_tickers(reading, table)
    if table.has(Role.DATE, Role.ACQUIRED):
        _tell_actions(reading, table)
    if not table.has(Role.DATE):
        _tell_sales(reading, table)
        _tell_periods(reading, table)


def tell_directions(reading: Reading, table: Table) -> None:
    """Beside a bank's amounts that have no sign, a column of two words may say which way each went."""
    amount = table.column(Role.AMOUNT)
    if table.literal or amount is None or table.has(Role.DIRECTION, Role.DEBIT, Role.CREDIT, Role.BALANCE):
        return
    if reading.options.spending or any(_sign(row, amount) < 0 for row in table.rows):
        return
    for index in _nameless(table):
        words = {row.cell(index) for row in table.sampled}
        if len(words) == 2 and all(map(_MARK.fullmatch, words)) and _ask(reading, table, index, Role.DIRECTION):
            return


def check_strays(reading: Reading, others: list[Table]) -> None:
    """A row of a table that is not read may be a record all the same, if each of its cells is of a record's kind.

    So may one that has a name beside a quantity or a price paid.
    """

    def shape(table: Table, row: Row) -> str:
        cells = row.cells[: len(table.header) - table.added]
        return "".join(
            "d" if dates.readings(c) else "n" if numbers.parse(c) else "w" if c else " " for c in cells
        ).rstrip()

    shapes = {shape(t, row) for t in reading.tables if others for row in t.sampled}
    for table in others:
        for row in table.sampled:
            its = shape(table, row)
            is_held = "w" in its and any(map(numbers.is_nonzero, table.texts(row, Role.QUANTITY, Role.UNIT_COST)))
            if (its in shapes and len(its.replace(" ", "")) >= RECORD_CELLS) or (is_held and not is_summary(row)):
                text = (
                    "the row looks like a record, but the names above it are not a record's. Correct or remove those."
                )
                reading.ask(table.sheet.where(row), "stray rows", text, {"ignore": "Leave these rows out"})


def _nameless(table: Table) -> list[int]:
    """The unused columns whose names do not tell what they hold."""
    harmless, names = vocabulary.phrases("harmless_columns"), table.header
    return [
        i for i in table.unused() if not (vocabulary.meanings(names[i]) or harmless.first(vocabulary.spaced(names[i])))
    ]


def _ask(reading: Reading, table: Table, index: int, role: Role) -> bool:
    """Whether the user gives the column this role."""
    question, yes = _QUESTIONS[role]
    text = f"{table.name(index)} holds {', '.join(sorted(set(table.sample(index))))[:QUOTED]}. {question}"
    # A column that is not of tickers may still be of actions, so each question has its own key.
    key = table.name(index) + " codes" * (role is Role.TICKER)
    answer = reading.ask(table.sheet.where(table.rows[0]), key, text, {str(role): yes, str(Role.IGNORE): "No"})
    if answer == role:
        table.set_role(role, index)
    return answer == role


def _sign(row: Row, index: int | None) -> int:
    figure = (number := numbers.parse(row.cell(index))) and (number.point or number.comma)
    return 0 if not figure else 1 if figure > 0 else -1


def _signs(table: Table, row: Row) -> tuple[int, int]:
    """Of a row's shares, and of its cash."""
    shares, amount, debit, credit = (
        _sign(row, table.column(*roles))
        for roles in ([Role.QUANTITY], [Role.AMOUNT, Role.COST, Role.VALUE], [Role.DEBIT], [Role.CREDIT])
    )
    return shares, abs(credit) - abs(debit) or amount


def _tell_actions(reading: Reading, table: Table) -> None:
    """With no action, signs must prove which way each row's shares went, or no other column must be able to say."""
    said = [word for index in table.roles.get(Role.ACTION, ()) for word in table.sample(index)]
    if any(wording.action_in(word) or not wording.way_of(word) for word in said):  # "incoming" may be said of cash
        return
    opening, shares = vocabulary.phrases("action").opening, table.column(Role.QUANTITY)
    rows = [row for row in table.rows if _sign(row, shares)]
    rows = [row for row in rows if not any(map(opening, table.texts(row, Role.DESCRIPTION)))]
    signs = [_signs(table, row) for row in rows]
    is_signed, ways = any(shares < 0 for shares, _ in signs), {shares * cash for shares, cash in signs}
    if not rows or ways == {-1} or (is_signed and (len(ways) == 1 or table.of_coins)):
        return
    labels = [row.cell(table.column(Role.TICKER, Role.ISIN, Role.DESCRIPTION)) for row in rows]
    for index in _nameless(table):
        words = [wording.gist_of(row.cell(index)) for row in rows]
        kinds = set(words) - {""}
        # An action goes with its signs, though a transfer has either.
        agree = len(set(zip(words, signs, strict=True))) - len(set(words)) <= len(kinds) / 2
        is_filled = sum(word in kinds for word in words) >= MOSTLY * len(rows) or len(kinds) == 1
        tests = (dates.readings, numbers.parse, vocabulary.phrases("settled").first)
        is_other = any(mostly(test, table.sample(index)) for test in tests)
        # Lots are purchases, unless the words differ among those of one security.
        varies = table.has(Role.DATE) or len(set(zip(labels, words, strict=True))) > len(set(labels))
        may_act = 0 < len(kinds) <= FEW_WORDS and agree and is_filled and varies and not is_other
        if may_act and _ask(reading, table, index, Role.ACTION):
            if not table.has(Role.DATE):
                table.roles[Role.DATE] = table.roles.pop(Role.ACQUIRED)
            return


def _tell_tickers(reading: Reading, table: Table) -> None:
    """Securities are held under their names only if no column could be their tickers. A name has just one."""
    if table.has(Role.TICKER, Role.ISIN):
        return
    name, shares = table.column(Role.DESCRIPTION), table.column(Role.QUANTITY)
    for index in _nameless(table):
        pairs = {(row.cell(name), row.cell(index)) for row in table.sampled if row.cell(shares) and row.cell(index)}
        codes = [code for _, code in pairs]
        is_varied = len(pairs) == len(dict(pairs)) and (
            len(set(codes)) > 1 or len(pairs) == 1 or not _are_titles(table)
        )
        are_codes = sum(bool(_CODE.fullmatch(c) and not numbers.currency_of(c)) for c in codes) * 2 >= len(codes)
        if is_varied and are_codes and _ask(reading, table, index, Role.TICKER):
            return


def _are_titles(table: Table) -> bool:
    """Whether the descriptions name securities, and do not just say what was done."""
    return not any(map(wording.action_in, table.sample(table.column(Role.DESCRIPTION) or 0)))


def _tell_sales(reading: Reading, table: Table) -> None:
    """A list of lots with no value today may be of those that were sold, and then has the days of both deals."""
    for index, name in enumerate(map(vocabulary.spaced, table.header) if not table.has(Role.SOLD) else ()):
        if vocabulary.phrases("exit_columns").whole(name) and 0 < len(values := table.sample(index)) < len(
            table.sampled
        ):
            problem = f"{table.name(index)} has {values[0]}, so those shares may no longer be held."
            reading.doubt(table.sheet.where(table.rows[0]), f"sold at {values[0]}", problem)
    if table.has(Role.VALUE) or not table.has(Role.ACQUIRED, Role.SOLD):
        return
    for index in _nameless(table):
        if mostly(dates.readings, table.sample(index)):
            if not table.has(Role.ACQUIRED):
                table.set_role(Role.ACQUIRED, index)
            elif not table.has(Role.SOLD):
                _ask(reading, table, index, Role.SOLD)


def _tell_periods(reading: Reading, table: Table) -> None:
    """The same securities may come again under each value of a column, which may then be the months of snapshots."""
    label = table.reader(Role.ACCOUNT, Role.TICKER, Role.ISIN, Role.DESCRIPTION)
    for index in _nameless(table) if not table.has(Role.ACQUIRED, Role.AS_OF) else ():
        groups = defaultdict(list)
        for row in (row for row in table.rows if _PERIOD.fullmatch(row.cell(index))):
            groups[row.cell(index)].append(tuple(label(row)))
        if len(groups) > 1 and all(len({*a} & {*b}) >= len({*a, *b}) / 2 for a, b in pairwise(groups.values())):
            first, *_, last = groups
            text = f"the same securities come under each {table.name(index)}. Which rows are held now?"
            choices = {"last": f"Those of {last}", "first": f"Those of {first}", "all": "All of them"}
            answer = reading.ask(table.sheet.where(table.rows[0]), f"{table.name(index)} periods", text, choices)
            earlier = groups.keys() - {first if answer == "first" else last} if answer != "all" else set()
            for row in (row for row in table.rows if row.cell(index) in earlier):
                reading.leave(table, row, "an earlier day's holdings")
            table.rows = [row for row in table.rows if row.cell(index) not in earlier]
            return
