"""Whether a broker's table lists holdings, lots or trades, and so what its dates and figures mean."""

from collections.abc import Mapping
from datetime import timedelta

from orchestrator.ledger.imports import dates, numbers, vocabulary, wording
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import Table


def find_closed(table: Table) -> None:
    """A journal has one row for a purchase and its sale, which it marks by a price at exit, or by the word closed."""
    dated = table.column(Role.DATE, Role.ACQUIRED)
    if dated is None or table.has(Role.SOLD):
        return
    for index, name in enumerate(table.header):
        words = set(map(str.lower, table.sample(index)))
        if vocabulary.phrases("exit_columns").whole(vocabulary.spaced(name)) == "exit":
            closed = [numbers.is_nonzero(row.cell(index)) for row in table.rows]
        elif "open" in words and words <= {"open", "closed"} and not wording.acts(table):  # or else, of orders
            closed = [row.cell(index).lower() == "closed" for row in table.rows]
        else:
            continue
        cells = [row.cell(dated) * is_closed for row, is_closed in zip(table.rows, closed, strict=True)]
        table.roles[Role.SOLD] = [table.append("Sold", cells)]
        table.set_role(Role.IGNORE, index)
        return


def tell(table: Table, given: Mapping[int, Role]) -> None:
    """Give the columns the roles that they have in this kind of table."""

    def reassign(old: Role, new: Role) -> None:
        if table.has(old) and not table.has(new) and old not in given.values():
            table.roles[new] = table.roles.pop(old)

    acts = wording.acts(table)
    if acts or (table.literal and table.has(Role.ACTION)):
        is_of_lots = table.has(Role.VALUE, Role.GAIN) and table.has(Role.UNIT_COST) and table.has(Role.PRICE)
        reassign(Role.ACQUIRED, Role.ACQUIRED if is_of_lots else Role.DATE)
    elif all(map(table.has, (Role.AS_OF, Role.VALUE, Role.GAIN))):  # the other date may be of the last activity
        reassign(Role.DATE, Role.ACQUIRED if table.has(Role.COST, Role.UNIT_COST) else Role.IGNORE)
    elif table.has(Role.VALUE) and not table.has(Role.AMOUNT):
        # One date on rows that have a market value is the day of the statement, not of a trade.
        days = {value for index in table.roles.get(Role.DATE, ()) for value in table.sample(index)}
        is_paid = all(value.startswith("-") for value in table.sample(table.roles[Role.VALUE][0]))
        labels = [(*table.texts(row, Role.ACCOUNT, Role.TICKER, Role.ISIN, Role.DESCRIPTION),) for row in table.sampled]
        is_priced_then = table.has(Role.COST) and _are_of_one_week(days) and len(set(labels)) == len(labels)
        if not is_paid and (len(days) == 1 or is_priced_then):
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
        reassign(Role.BALANCE, Role.VALUE if table.has(Role.QUANTITY) else Role.IGNORE)


def _are_of_one_week(cells: set[str]) -> bool:
    """As the days of a statement's last prices are."""
    found = [days for days in map(dates.readings, cells) if days]
    spans = ([days[order] for days in found] for order in dates.possible_orders(found))
    return any(max(days) - min(days) <= timedelta(7) for days in spans if days)
