"""Columns of money that no role uses. Each that could change a row's amount is explained by arithmetic, or asked about.

A name that we do not know must lead to a question, and never to a figure that is quietly left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise, product

from advisor_core.messages import Message
from orchestrator.ledger.imports import columns, dates, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import COLUMN_MENUS, Role
from orchestrator.ledger.imports.proofs import size
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.tables import MOSTLY, Table

CHARGES = Decimal("0.1")
"""Fees and taxes are seldom more than this share of a purchase."""
LONG_NUMBER = 6
"""Digits of an id, which few prices have."""
MOST_CHARGES = 4
"""Columns that lie between a gross amount and a net one."""
LEAST_DEAL = 5
"""Dollars. Few exchanges take a smaller order."""
_TO_THE_DOLLAR = {"JPY": 100, "KRW": 1000, "INR": 50, "HUF": 300}
_INCLUDED = re.compile(r"\binc(?:l|luding)? (\w+)")
_TOTALS = (Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.VALUE, Role.COST)
_MONEY = (*_TOTALS, Role.PRICE, Role.UNIT_COST)
_PAYMENTS = ("dividend", "interest", "fee")
_MEANINGS = {
    Role.QUANTITY: "The number of shares",
    Role.COST: "The cost of all the shares",
    Role.UNIT_COST: "The cost of one share",
    Role.FEE: "A fee or a tax",
    Role.AMOUNT: "What was paid or received in all",
    Role.PRICE: "The price of one share",
    Role.DEBIT: "Money that went out",
    Role.CREDIT: "Money that came in",
    Role.IGNORE: "Nothing that changes the money",
}


def account_for(reading: Reading, table: Table) -> None:
    """Give a role to each such column."""
    is_sold = table.has(Role.SOLD) and all(row.cell(table.column(Role.SOLD)) for row in table.sampled)
    if table.literal or table.section or (is_sold and table.has(Role.ACQUIRED, Role.DATE)):
        return
    if not table.has(Role.DATE):
        _explain_costs(reading, table)
        return
    _explain_missing_side(reading, table)
    if table.has(Role.PRICE) and not table.has(*_TOTALS) and Role.PRICE not in reading.options.columns.values():
        _explain_prices(reading, table)
    _explain_empty_rows(reading, table)
    if table.of_coins:
        _explain_coins(reading, table)
    elif table.has(Role.QUANTITY):
        if Role.AMOUNT not in reading.options.columns.values():
            _prefer_net(table)
        _explain_deals(reading, table)
        if Role.QUANTITY not in reading.options.columns.values():
            _explain_awards(reading, table)
    elif table.has(Role.TICKER, Role.ISIN):
        for index in _unused(table):
            if row := next(
                (r for r in table.sampled if size(r, index) and table.texts(r, Role.TICKER, Role.ISIN)), None
            ):
                _ask(reading, table, index, row, Role.QUANTITY, Role.FEE)


def _unused(table: Table) -> list[int]:
    """Whole numbers count or identify something, unless their name or size is a charge's, or no other is a total."""
    found, has_total = [], table.has(*_TOTALS, Role.RECEIVED, Role.SENT)
    for index in table.figures():
        name, values = vocabulary.spaced(table.header[index]), table.sample(index)
        is_money = not all(map(str.isdecimal, values)) or "fee" in wording.actions_in(name)
        if not is_money and (digits := max(map(len, values))) < LONG_NUMBER:
            counts = len(values) > 1 and {abs(int(b) - int(a)) for a, b in pairwise(values)} == {1}
            is_small = digits <= 2 and table.has(Role.QUANTITY) and not table.has(Role.FEE)
            counts = counts or any(len(value) > 1 and value[0] == "0" for value in values)
            is_money = not counts and (not has_total or (is_small and len(set(values)) < len(values)))
        is_other = "%" in name or vocabulary.phrases("not_paid").first(name)
        if is_money and not is_other and any(size(row, index) for row in table.sampled):
            found.append(index)
    return found[: proofs.MOST_COLUMNS]


def _ask(reading: Reading, table: Table, index: int, row: Row, *roles: Role) -> None:
    text = f"{row.cell(index)} under {table.name(index)} is not explained by the row's other figures. What is it?"
    choices = {str(role): _MEANINGS[role] for role in (*roles, Role.IGNORE)}
    if answer := reading.ask(table.sheet.where(row), f"{table.name(index)} column", text, choices):
        table.set_role(Role(answer), index)


def _explain_coins(reading: Reading, table: Table) -> None:
    """Any figure of an exchange's may be a fee, unless its name says otherwise or a total has it already."""
    totals = [index for role in _TOTALS for index in table.roles.get(role, ())]
    names = list(map(vocabulary.fold, table.header))
    included = {word for name in names for word in _INCLUDED.findall(name)}
    for index in (index for index in _unused(table) if names[index].partition(" ")[0] not in included):
        filled = [row for row in table.sampled if size(row, index)]
        is_copy = any(all(size(row, index) == size(row, other) for row in filled) for other in totals)
        if not is_copy and not vocabulary.phrases("coin_columns").first(vocabulary.spaced(table.header[index])):
            _ask(reading, table, index, filled[0], Role.FEE)


def _explain_prices(reading: Reading, table: Table) -> None:
    """With no amount to prove it, a price may be the total: if it goes with the quantity, or makes deals of cents."""
    shares, price = table.column(Role.QUANTITY), table.roles[Role.PRICE][0]
    deals = defaultdict(list)
    for row in table.sampled:
        if size(row, shares) and size(row, price) and _side(table, row):
            deals[tuple(table.texts(row, Role.TICKER, Role.ISIN, Role.CURRENCY))].append(row)

    def spread(figures: list[Decimal]) -> Decimal:
        return max(figures) / min(figures)

    def is_tiny(row: Row) -> bool:
        codes = {*row.cells, reading.options.currency, vocabulary.column_currency(table.header[price])}
        least = LEAST_DEAL * max(_TO_THE_DOLLAR.get(code or "", 1) for code in codes)
        return size(row, shares) < 1 < size(row, price) and size(row, shares) * size(row, price) < least

    rows = [row for its in deals.values() for row in its]
    follows = [
        spread([size(row, price) for row in its]) > spread([size(row, price) / size(row, shares) for row in its]) ** 2
        for its in deals.values()
        if spread(sizes := [size(row, shares) for row in its]) >= proofs.FAR and (len(its) > 2 or min(sizes) < 1)
    ]
    if rows and (all(follows) if follows else all(map(is_tiny, rows))):
        text = f"{table.name(price)} could be for one share or for all of them."
        choices = {str(role): _MEANINGS[role] for role in (Role.AMOUNT, Role.PRICE)}
        if answer := reading.ask(table.sheet.where(rows[0]), f"{table.name(price)} column", text, choices):
            table.set_role(Role(answer), price)


def _explain_missing_side(reading: Reading, table: Table) -> None:
    """Beside money in there may be a column of money out, or the reverse. It has the rows that the first has not."""
    sides = [role for role in (Role.DEBIT, Role.CREDIT) if not table.has(role)]
    if len(sides) != 1 or table.has(Role.AMOUNT):
        return
    known = table.column(Role.DEBIT, Role.CREDIT)
    for index in table.figures():
        row = next((row for row in _settled(table) if size(row, index) and not size(row, known)), None)
        if row and _balances_with(table, sides[0], index):
            table.set_role(sides[0], index)
        elif row and not any(size(each, index) and size(each, known) for each in table.sampled):
            _ask(reading, table, index, row, *sides)
        if table.has(*sides):
            return


def _explain_empty_rows(reading: Reading, table: Table) -> None:
    """A row would move no money, though it has a figure in a column that is not read."""
    if not (unused := _unused(table)):
        return
    money = [index for role in _MONEY for index in table.roles.get(role, ())]
    amounts = table.reader(Role.AMOUNT, Role.DEBIT, Role.CREDIT)
    has_amounts = any(numbers.is_nonzero(cell) for row in table.rows for cell in amounts(row))  # then a 0 is no filler
    shares = [index for role in (Role.QUANTITY, Role.RECEIVED, Role.SENT) for index in table.roles.get(role, ())]

    def is_empty(row: Row) -> bool:
        if has_amounts and not all(numbers.is_blank(row.cell(index)) for index in money):
            return False
        figures = {size(row, index) for index in money + shares}
        if table.of_coins or not _side(table, row):  # some fill the cells of a row of cash with 1
            return figures <= ({0} if table.of_coins else {0, 1}) or not (has_amounts or table.of_coins or worth(row))
        return not any(size(row, index) for index in money)

    def worth(row: Row) -> bool:
        """Whether a row that is no deal has its worth, or needs none: only a payment has one to lose."""
        is_paid = any(wording.action_in(text) in _PAYMENTS for text in table.texts(row, Role.ACTION))
        return not is_paid or any(size(row, index) for index in money if index != table.column(Role.PRICE))

    empty = list(filter(is_empty, _settled(table)))
    for index in unused:
        if not (row := next((row for row in empty if size(row, index)), None)):
            continue
        is_namesake = table.header[index] in {table.header[i] for i in table.roles.get(Role.AMOUNT, ())} - {""}
        if is_namesake and all(each.cell(index) for each in _settled(table)):  # the other is in foreign currencies
            table.set_role(Role.AMOUNT, index)
        elif any(size(row, each) for each in shares) and _side(table, row):
            _ask(reading, table, index, row, Role.PRICE, Role.AMOUNT, Role.FEE)
        else:
            _ask(reading, table, index, row, *[Role.AMOUNT] * (not table.has(Role.DEBIT) or not table.has(Role.CREDIT)))


def _settled(table: Table) -> Iterator[Row]:
    dated, unsettled = table.column(Role.DATE), vocabulary.phrases("unsettled")
    for row in table.rows:
        if dates.readings(row.cell(dated)) and not any(map(unsettled.first, table.texts(row, Role.STATUS))):
            yield row


def _balances_with(table: Table, side: Role, index: int) -> bool:
    known = [i for role in (Role.BALANCE, Role.DEBIT, Role.CREDIT) for i in table.roles.get(role, ())]
    proved = proofs.by_running_balance(table, [*known, index])
    return table.has(Role.BALANCE) and proved.get(side) == [index]


def _side(table: Table, row: Row) -> int:
    """1 for a purchase, -1 for a sale, and otherwise 0."""
    if action := next(filter(None, map(wording.action_in, table.texts(row, Role.ACTION))), ""):
        return {"buy": 1, "reinvest": 1, "sell": -1}.get(action, 0)
    shares = table.column(Role.QUANTITY)
    return (-1 if row.cell(shares).startswith("-") else 1) * bool(size(row, shares))


def _prefer_net(table: Table) -> None:
    """Of two amounts that are apart by the row's charges, the one that leaves the owner less is what moved."""
    amount, unused = table.column(Role.AMOUNT, Role.VALUE, Role.COST), _unused(table)
    charges = [index for role in (Role.FEE, Role.TAX) for index in table.roles.get(role, ())]
    for net in unused if amount is not None else ():
        gaps = [(row, size(row, net) - size(row, amount)) for row in table.sampled if size(row, amount)]
        apart = [(row, gap) for row, gap in gaps if gap]
        costly = sum((gap > 0) == (_side(table, row) > 0 or row.cell(net).startswith("-")) for row, gap in apart)
        if costly <= len(apart) / 2 or not all(size(row, net) for row, _ in gaps):
            continue
        others = [index for index in charges + unused if index != net][: proofs.MOST_COLUMNS]
        for chosen in (each for count in range(1, MOST_CHARGES + 1) for each in combinations(others, count)):
            fits = sum(abs(abs(gap) - sum(size(row, i) for i in chosen)) <= 2 * proofs.CENT for row, gap in apart)
            if fits >= MOSTLY * len(apart):
                table.set_role(Role.AMOUNT, net)
                table.roles.setdefault(Role.FEE, []).extend(index for index in chosen if index in unused)
                table.roles = {role: indexes for role, indexes in table.roles.items() if indexes}
                return


def _explain_deals(reading: Reading, table: Table) -> None:
    """Where a deal's amount is only quantity times price, a small figure beside it may be a charge to add."""
    quantity, price = table.column(Role.QUANTITY), table.column(Role.UNIT_COST, Role.PRICE)
    amount = table.column(Role.AMOUNT, Role.DEBIT, Role.COST, Role.VALUE)
    used = [index for role in columns.NUMBER_ROLES for index in table.roles.get(role, ())]
    for index in (unused := _unused(table)):
        for row in table.sampled:
            gross, figure = size(row, quantity) * size(row, price), size(row, index)
            paid = size(row, amount) or gross
            is_bare = gross and abs(paid - gross) < min(figure, abs(figure - paid)) / 2
            is_near = figure < CHARGES * paid or paid + proofs.CENT < figure < (1 + CHARGES) * paid
            is_copy = any(figure == size(row, other) for other in used)
            if is_bare and is_near and not is_copy and _side(table, row) in (1, -1 if figure < paid else 1):
                # A charge and the total that it makes explain each other.
                is_proved = any(abs(figure - size(row, other)) == paid for other in unused if size(row, other))
                if figure < paid and (is_proved or wording.action_in(table.header[index]) == "fee"):
                    table.roles.setdefault(Role.FEE, []).append(index)
                elif not is_proved:
                    _ask(reading, table, index, row, Role.FEE if figure < paid else Role.AMOUNT)
                break


def _explain_awards(reading: Reading, table: Table) -> None:
    """Two figures that add up to an award's shares are those that were kept back for tax, and those that came."""
    shares, free = table.column(Role.QUANTITY), table.figures()[: proofs.MOST_COLUMNS]
    for row in table.sampled:
        is_award = "award" in map(wording.action_in, table.texts(row, Role.ACTION))
        for pair in combinations(free, 2) if is_award else ():
            if all(parts := [size(row, index) for index in pair]) and sum(parts) == size(row, shares):
                text = f"of {row.cell(shares)} shares, some may have been kept back for tax."
                problem = Message(
                    "{text} Name the column of those that came with {menus}.", text=text, menus=COLUMN_MENUS
                )
                raise reading.refuse(table, row, problem, "columns")


def _explain_costs(reading: Reading, table: Table) -> None:
    """Beside holdings with no cost, a figure of about their price or their value may be one. A gain proves it."""
    if table.has(Role.COST, Role.UNIT_COST) or not table.has(Role.QUANTITY):
        return
    shares, price, value = table.column(Role.QUANTITY), table.column(Role.PRICE), table.column(Role.VALUE, Role.AMOUNT)
    rows = [row for row in table.sampled if size(row, shares) not in (0, 1)]
    worths = [size(row, value) or size(row, shares) * size(row, price) for row in rows]
    gains, doubted = [*table.roles.get(Role.GAIN, ()), *table.figures()[: proofs.MOST_COLUMNS]], {}
    for index, role in product(table.figures()[: proofs.MOST_COLUMNS], (Role.UNIT_COST, Role.COST)):
        costs = [size(row, index) * (size(row, shares) if role is Role.UNIT_COST else 1) for row in rows]
        known = [(row, cost, worth) for row, cost, worth in zip(rows, costs, worths, strict=True) if cost]
        name = vocabulary.spaced(table.header[index])
        is_other = "%" in name or vocabulary.meanings(name) or vocabulary.phrases("not_costs").first(name)
        if not known or is_other or any(cell.startswith(("-", "(")) for cell in table.sample(index)):
            continue
        said = set(vocabulary.phrases("cost_columns").all(name))
        fits = sum(worth / proofs.FAR < cost < worth * proofs.FAR for _, cost, worth in known) >= len(known) / 2
        gaps = [(row, abs(worth - cost)) for row, cost, worth in known if not proofs.comes_to(cost, worth)]
        is_proved = any(all(proofs.comes_to(gap, size(row, i)) for row, gap in gaps) for i in gains if i != index)
        is_named = "cost" in said and ("each" in said) == (role is Role.UNIT_COST) and (fits or "each" in said)
        if is_named or (fits and gaps and is_proved):
            table.set_role(role, index)
            return
        if gaps and (fits or (not any(worths) and index in _unused(table))):
            doubted[index] = gaps[0][0]
    for index, row in doubted.items() if not table.has(Role.GAIN) else ():
        if not table.has(Role.COST, Role.UNIT_COST):
            _ask(reading, table, index, row, Role.UNIT_COST, Role.COST)
