"""What a table's own arithmetic shows about its columns: a running balance, or quantity times price."""

from collections import defaultdict
from decimal import Decimal
from itertools import compress, pairwise, permutations, product, starmap

from orchestrator.ledger.imports import numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import MOSTLY, SAMPLE, Table, has_figures
from orchestrator.ledger.records import ZERO

SLACK = Decimal("0.02")
"""Of an amount. A price that was rounded, or a commission with no column, moves it by less."""
FAR = Decimal(2)
"""Figures that differ by this factor are not apart by a commission, or by a price of another day."""
COMMISSION = 50
"""Brokers charge less for a small trade, whose amount may be mostly a commission with no column."""
CENT = Decimal("0.01")
MOST_COLUMNS = 8
"""Of numbers. No statement needs more, and each arrangement of them is tried."""
MARKS = ("point", "comma")


def size(row: Row, index: int | None) -> Decimal:
    """A figure without its sign. Where either decimal mark is possible, the row's other figures choose."""
    if not (number := numbers.parse(row.cell(index))):
        return ZERO
    others = (other.mark for other in map(numbers.parse, row.cells) if other and other.mark)
    return abs(Decimal(getattr(number, number.mark or next(others, "point"))))


def comes_to(gross: Decimal, amount: Decimal, fees: Decimal = Decimal(0)) -> bool:
    """Whether quantity times price accounts for an amount, whatever their signs."""
    return abs(abs(gross) - abs(amount)) <= SLACK * abs(amount) + abs(fees) + CENT


def has_slipped(gross: Decimal, amount: Decimal) -> bool:
    """Whether two figures are apart by a decimal mark that has slipped, or was taken for a mark of thousands."""
    return any(comes_to(gross / slip, amount) or comes_to(gross * slip, amount) for slip in (100, 1000))


def by_running_balance(table: Table, figures: list[int]) -> dict[Role, list[int]]:
    """The columns of which one is the running total of the others."""
    rows = [row for row in table.rows[:SAMPLE] if has_figures(row)]
    figures, found = figures[:MOST_COLUMNS], dict[Role, list[int]]()
    filled = {i: [not numbers.is_blank(row.cell(i)) for row in rows] for i in figures}  # a pending row has no balance
    for mark in MARKS:
        values = {i: [getattr(numbers.parse(row.cell(i)), mark, None) or 0 for row in rows] for i in figures}
        for roles in ((Role.BALANCE, Role.AMOUNT), (Role.BALANCE, Role.CREDIT, Role.DEBIT)):
            for chosen in permutations(figures, len(roles)):
                balance, moves, *out = (list(compress(values[index], filled[chosen[0]])) for index in chosen)
                if out:
                    moves = [abs(came) - abs(went) for came, went in zip(moves, out[0], strict=True)]
                steps = [later - earlier for earlier, later in pairwise(balance)]
                # One step may agree by chance, unless it has cents.
                is_telling = any(steps) and (len(steps) > 1 or (not out and steps[0] % 1))
                if is_telling and (steps == moves[1:] or [-step for step in steps] == moves[:-1]):
                    return {role: [index] for role, index in zip(roles, chosen, strict=True)}
                if is_telling and not out and steps == moves[:-1]:
                    found = {Role.AMOUNT: [chosen[1]]}  # a balance from before each row, which is not the account's
    return found


def by_product(table: Table, *candidates: list[int]) -> tuple[int, ...] | None:
    """The first of these quantities, prices and amounts of which the first two multiply to the third."""
    offered = [indexes[:MOST_COLUMNS] for indexes in candidates]
    cells = {i: [numbers.parse(row.cell(i)) for row in table.sampled] for indexes in offered for i in indexes}
    fees = [numbers.parse(row.cell(table.column(Role.FEE))) for row in table.sampled]
    for chosen, mark in product(product(*offered), MARKS):
        if len(set(chosen)) == len(chosen):
            rows = (
                [getattr(n, mark, None) for n in row] for row in zip(*map(cells.__getitem__, chosen), fees, strict=True)
            )
            # Anything times one is itself, so such a row proves nothing.
            telling = [(q * p, a, fee or ZERO) for q, p, a, fee in rows if q and p and a and abs(q) != 1 != p]
            if telling and sum(starmap(_is_the_product, telling)) >= MOSTLY * len(telling):
                return chosen
    return None


def _is_the_product(gross: Decimal, amount: Decimal, fees: Decimal) -> bool:
    """An amount of coins may be less than a cent's rounding, so its own last digit is all that it may be off by."""
    return abs(abs(gross) - abs(amount)) <= SLACK * abs(amount) + abs(fees) + min(CENT, last_digit(amount))


def last_digit(figure: Decimal) -> Decimal:
    """What a figure may have lost by being rounded or cut short."""
    return Decimal(1).scaleb(int(figure.as_tuple().exponent))


def find_totals(table: Table, total: Role) -> None:
    """A column named Price is the total, if another figure is what the quantity multiplies to make it."""
    quantity, price = (table.roles.get(role, [])[:1] for role in (Role.QUANTITY, Role.PRICE))
    if found := by_product(table, quantity, table.figures(), price):
        table.set_role(total, found[2])
        table.set_role(Role.PRICE, found[1])


def balance_of_each(table: Table, asset: int, change: int, balance: int) -> float:
    """The share of rows whose change leads to their balance, where every asset has a balance of its own."""
    best = 0.0
    for mark, ordered in product(MARKS, (table.rows, table.rows[::-1])):
        held, steps, breaks = dict[str, Decimal](), 0, 0
        for row in ordered:
            moved, after = (getattr(numbers.parse(row.cell(index)), mark, None) for index in (change, balance))
            if after is None:
                continue
            if moved is not None and (before := held.get(row.cell(asset))) is not None:
                steps += bool(moved) and before + moved == after
                breaks += before + moved != after
            held[row.cell(asset)] = after
            if breaks > steps + 1:
                break
        best = max(best, steps / (steps + breaks) if steps > 1 else 0)
        if best == 1:
            break
    return best


def running_shares(table: Table) -> tuple[int, str] | None:
    """The column, of any name, that moves by each row's shares of its security, and its decimal mark."""
    shares, label = table.column(Role.QUANTITY), table.reader(Role.ACCOUNT, Role.TICKER, Role.ISIN)
    rows = [row for row in table.rows[:SAMPLE] if numbers.is_nonzero(row.cell(shares)) and table.has(Role.DATE)]
    free = [*table.figures(), *table.roles.get(Role.BALANCE, ()), *table.roles.get(Role.IGNORE, ())]
    for index, mark, ordered in product(free[: 2 * MOST_COLUMNS], MARKS, (rows, rows[::-1])):
        figures = defaultdict(list)
        for row in ordered:
            change, after = (getattr(numbers.parse(row.cell(each)), mark, None) for each in (shares, index))
            if change is not None and after is not None:
                figures[tuple(label(row) or table.texts(row, Role.DESCRIPTION))].append((abs(change), after))
        moves = (pair for its in figures.values() for pair in pairwise(its))
        steps = [abs(after - before) == change for (_, before), (change, after) in moves if change != 1]  # as ids do
        is_named = bool(vocabulary.phrases("summary").first(table.header[index]))  # or else one step may be chance
        if sum(steps) > max(len(steps) / 2, not is_named):
            return index, mark
    return None
