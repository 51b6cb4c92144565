"""What columns hold, told by their values. This corrects their names, and stands in for names that are not known."""

from collections.abc import Mapping
from itertools import zip_longest

from orchestrator.ledger.export import as_it_was
from orchestrator.ledger.imports import (
    bank_columns,
    broker_figures,
    coins,
    columns,
    dates,
    labels,
    listings,
    numbers,
    shares,
    vocabulary,
    wording,
)
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.tables import MOSTLY, Table, has_figures, mostly
from orchestrator.ledger.records import AccountType
from orchestrator.ledger.store import Kind

FEW_STATUSES = 4
"""A column with Pending among no more words than this is of statuses, though the others are not known."""
_OUR_COLUMNS = ({"account type", "assigned category"}, {"account type", "total cost", "acquired", "name"})


def refine(table: Table, kind: Kind, given: Mapping[int, Role]) -> None:
    """Correct the roles that names gave, leaving alone the columns that the user named."""
    names = list(map(vocabulary.fold, table.header))
    if any(ours <= set(names) for ours in _OUR_COLUMNS):
        table.literal = set(table.sample(names.index("account type"))) <= set(AccountType)
    if table.literal:
        for row in table.rows:
            row.cells[:] = map(as_it_was, row.cells)
    if not table.literal and not table.section:
        _find_status(table, kind, given)
        if kind == "portfolio":
            _find_date(table)
            _join_details(table)
    if kind == "budget":
        if not table.literal:
            bank_columns.refine(table, given)
    elif table.literal or table.section or not coins.adopt(table, given):
        if not table.section and not table.literal:
            labels.find_securities(table, given)
            _find_actions(table)
            shares.choose(table, given)
            _find_date(table)
            listings.find_closed(table)
            wording.lift_trades(table)
            labels.find_names(table)
            _unshift_cash(table)
            broker_figures.refine(table, given)
        listings.tell(table, given)


def infer(table: Table, kind: Kind) -> None:
    """Fill the roles that names left open from the values, where only one reading fits them."""
    (bank_columns if kind == "budget" else broker_figures).infer(table)


def _find_status(table: Table, kind: Kind, given: Mapping[int, Role]) -> None:
    """Whatever its name, a column of "approved" and "rejected" says which rows took place. A remark may follow."""
    settled, unsettled = vocabulary.phrases("settled"), vocabulary.phrases("unsettled")
    for index in [*table.unused(), *table.roles.get(Role.DESCRIPTION, ())] if not table.has(Role.STATUS) else ():
        words = [value.partition(" / ")[0] for value in table.sample(index)]
        is_status = mostly(lambda word: settled.whole(word) or unsettled.whole(word), words)
        is_few = index in table.unused() and 1 < len(set(words)) <= FEW_STATUSES
        is_few = is_few and (any(map(unsettled.whole, words)) or (kind == "portfolio" and any(map(_is_done, words))))
        if ((is_status and any(map(settled.whole, words))) or is_few) and index not in given:
            cells = [row.cell(index).partition(" / ")[0] for row in table.rows]
            table.roles[Role.STATUS] = [table.append("Status", cells)]
            break
    for index, values in table.unused().items():
        if cells := _flagged(table, index, values):
            table.roles.setdefault(Role.STATUS, []).append(table.append("Status", cells))


def _is_done(word: str) -> bool:
    return vocabulary.phrases("flag_columns").whole(word) == "done"


def _flagged(table: Table, index: int, values: list[str]) -> list[str]:
    """Each row's status, from a column of yes and no that is named for one, of failures, or of levels of detail."""
    name, is_flag = vocabulary.spaced(table.header[index]), {*map(str.lower, values)} <= labels.YES | labels.NO
    cells, level = (row.cell(index).lower() for row in table.rows), vocabulary.phrases("levels").whole
    if len(levels := set(map(level, set(values)))) > 1 and None not in levels:
        read = next(each for each in ("execution", "order", "summary") if each in levels)
        return ["restated" * (level(cell) not in (None, read)) for cell in cells]
    if is_flag and (reason := vocabulary.phrases("unsettled").whole(name := name.lower().removeprefix("is "))):
        return [reason * (cell in labels.YES) for cell in cells]
    if is_flag and _is_done(name):
        return [NothingToImport.PENDING * (cell in labels.NO) for cell in cells]
    if vocabulary.phrases("flag_columns").whole(name) == "failed" and len(values) < len(table.sampled):
        return [NothingToImport.DECLINED * (not numbers.is_blank(cell)) for cell in cells]
    return []


def _find_date(table: Table) -> None:
    """Rows are dated if they have an action or a fee, or one security on several days, whatever that column's name."""
    days = {index: len(values) for index, values in table.unused().items() if mostly(dates.readings, values)}
    if not days or table.has(*columns.DATE_ROLES):
        return
    index, security = max(days, key=days.__getitem__), table.column(Role.TICKER, Role.ISIN, Role.DESCRIPTION)
    pairs = {(row.cell(security), row.cell(index)) for row in table.sampled if row.cell(security)}
    texts = table.sample(security) if security is not None and table.has(Role.BALANCE) else []
    is_dealt = (
        table.has(Role.FEE) or mostly(vocabulary.phrases("action").opening, texts) or len(pairs) > len(dict(pairs))
    )
    if wording.acts(table) or (is_dealt and not table.has(Role.COST, Role.UNIT_COST)):
        table.roles[Role.DATE] = [index]


def _find_actions(table: Table) -> None:
    if described := table.roles.get(Role.DESCRIPTION):  # of several, one that says what was done is not the name
        opening = vocabulary.phrases("action").opening
        described.sort(key=lambda i: (mostly(opening, table.sample(i)), "transaction" in table.header[i].lower()))
    for index, values in table.unused().items():
        # "Short term" is no action, and nor is a stock exchange.
        vague = wording.VAGUE if vocabulary.phrases("harmless_columns").first(table.header[index]) else ()
        if vague and all(" " not in value and any(map(str.isdigit, value)) for value in values):  # an order's id
            continue
        said = sum(wording.action_in(value) not in ("", "short", *vague) for value in values)
        if said and sum(map(bool, map(wording.action_in, values))) >= len(values) / 2 and not _is_of_letters(values):
            table.roles.setdefault(Role.ACTION, []).append(index)
    if actions := table.roles.get(Role.ACTION):  # one that most rows leave blank only adds to another
        filled = {index: len(table.sample(index)) for index in actions}
        actions.sort(key=lambda index: filled[index] < MOSTLY * max(filled.values()))


def _is_of_letters(values: list[str]) -> bool:
    """A share class or a series is one letter too, so letters are actions only where they differ as actions do."""
    return all(len(value) < 3 for value in values) and {*map(wording.action_in, values)} != {"buy", "sell"}


def _join_details(table: Table) -> None:
    """A row with no date that only fills the blanks of the row above is the rest of that row."""
    dated, rows = table.column(Role.DATE), list[Row]()
    for row in table.rows if dated is not None else ():
        above = rows[-1] if rows and rows[-1].cell(dated) and not row.cell(dated) else row
        pairs = list(zip_longest(above.cells, row.cells, fillvalue=""))
        if (
            has_figures(row)
            and not any(map(all, pairs))
            and not any(map(vocabulary.phrases("summary").first, row.cells))
        ):
            above.cells[:] = [first or second for first, second in pairs]
        else:
            rows.append(row)
    table.rows = rows or table.rows


def _unshift_cash(table: Table) -> None:
    """A row of cash may have no cell for a name, which puts its price of 1 under the quantity."""
    symbol, name, shares, price = map(table.column, (Role.TICKER, Role.DESCRIPTION, Role.QUANTITY, Role.PRICE))
    for row in table.rows if name is not None and (shares, price) == (name + 1, name + 2) else ():
        is_cash = row.cell(shares) in ("1", "1.00") and vocabulary.phrases("cash").whole(row.cell(symbol))
        if is_cash and numbers.parse(row.cell(name)) and name is not None:
            row.cells[name:] = ["", *row.cells[name : len(table.header) - 1]]
