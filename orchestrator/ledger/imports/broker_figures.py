"""Which of a broker's figures are the shares, their price and the amount, told by their arithmetic."""

from collections.abc import Mapping

from orchestrator.ledger.imports import columns, dates, labels, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import Table, has_figures, mostly


def refine(table: Table, given: Mapping[int, Role]) -> None:
    """Correct the roles that names gave."""
    _drop_security_numbers(table, given)
    _drop_limits(table, given)
    _drop_volume(table, given)
    _find_charges(table, given)
    _find_dividends(table)
    _find_figures(table, given)
    _find_value(table)
    if (running := proofs.running_shares(table)) and running[0] in table.unused():
        table.set_role(Role.IGNORE, running[0])  # it is no money, and the holdings are checked against it


def infer(table: Table) -> None:
    """With no names to go by: a word beside a figure is a holding, and figures that multiply to a third are a deal."""
    days, figures, words = table.unused_by_kind()
    if not table.roles and not days and len(figures) == len(words) == 1 and not any(table.header):
        table.roles = {Role.TICKER: words, Role.QUANTITY: figures}
    if columns.is_usable(table, "portfolio"):
        return
    found = proofs.by_product(table, figures, figures, figures) if not table.has(Role.QUANTITY, Role.PRICE) else None
    # Multiplying does not tell a quantity from a price. Only shares are always whole, or have a sign.
    are_shares = [
        all(map(str.isdigit, values)) or any(value.startswith("-") for value in values)
        for values in map(table.sample, (found or ())[:2])
    ]
    if not found or are_shares.count(True) != 1 or not wording.acts(table):
        return
    roles = (Role.QUANTITY, Role.PRICE) if are_shares[0] else (Role.PRICE, Role.QUANTITY)
    for role, index in zip((*roles, Role.AMOUNT), found, strict=True):
        table.set_role(role, index)
    if not table.has(Role.TICKER):
        labels.find_tickers(table, {})


def _find_charges(table: Table, given: Mapping[int, Role]) -> None:
    """A bank's Charges are money out. Beside a broker's amount, with no column of money in, they are fees."""
    index = table.column(Role.DEBIT)
    is_alone = index is not None and index not in given and table.has(Role.AMOUNT) and not table.has(Role.CREDIT)
    if index is not None and is_alone and wording.action_in(table.header[index]) == "fee":
        table.set_role(Role.FEE, index)


def _find_dividends(table: Table) -> None:
    """Dated shares that multiply to a dividend, or are multiplied by one, earned it. They were not bought or listed."""
    days = table.roles.get(Role.DATE) or [i for i, values in table.unused().items() if mostly(dates.readings, values)]
    if not days or table.has(Role.ACTION, Role.VALUE, Role.COST, Role.UNIT_COST, Role.ACQUIRED):
        return
    figures = [i for role in (Role.PRICE, Role.AMOUNT) for i in table.roles.get(role, ())] + table.figures()
    found = proofs.by_product(table, table.roles.get(Role.QUANTITY, []), figures, figures)
    if found and any(wording.action_in(table.header[index]) == "dividend" for index in found[1:]):
        table.roles[Role.DATE], table.roles[Role.PRICE] = days[:1], [found[1]]
        table.roles.setdefault(Role.AMOUNT, [found[2]])
        table.roles[Role.ACTION] = [table.append("Action", ["dividend" * has_figures(row) for row in table.rows])]


def _drop_security_numbers(table: Table, given: Mapping[int, Role]) -> None:
    """A Swiss `Valor` numbers a security, and a Portuguese one is an amount. The first goes with its ISIN."""
    index, isin, dated = (table.column(role) for role in (Role.AMOUNT, Role.ISIN, Role.DATE))
    if index is None or isin is None or dated is None or index in given:
        return
    its, files = ({meaning.language for meaning in vocabulary.meanings(table.header[i])} for i in (index, dated))
    pairs = {(row.cell(isin), row.cell(index)) for row in table.sampled if row.cell(index)}
    is_numbering = all(code and number.isdigit() for code, number in pairs) and len(pairs) == len(dict(pairs))
    if pairs and is_numbering and its and not its & {*files, "en"}:
        prices = table.roles.get(Role.PRICE) or table.figures()
        if not proofs.by_product(table, table.roles.get(Role.QUANTITY, []), prices, [index]):
            table.drop(index)


def _drop_limits(table: Table, given: Mapping[int, Role]) -> None:
    """Beside the average price of an order's fills, its own price is a limit. Nor is today's price a deal's."""
    if (index := table.column(Role.PRICE)) is None or not wording.acts(table):
        return
    if table.has(Role.UNIT_COST):
        is_other = not all(map(numbers.parse, table.sample(index)))
    else:
        is_other = index not in given and vocabulary.fold(table.header[index]) in ("current price", "last price", "ltp")
    if is_other:
        table.drop(index)


def _drop_volume(table: Table, given: Mapping[int, Role]) -> None:
    """Beside the day's high and low, a volume is the market's."""
    names, index = list(map(vocabulary.fold, table.header)), table.column(Role.QUANTITY)
    if index is not None and index not in given and names[index] == "volume" and {"high", "low"} <= set(names):
        table.set_role(Role.IGNORE, index)


def _find_figures(table: Table, given: Mapping[int, Role]) -> None:
    """Fill in a missing quantity, price or amount with the column that makes the three agree."""
    total = Role.AMOUNT if table.has(Role.DATE) else Role.VALUE
    quantity, price = table.column(Role.QUANTITY), table.column(Role.PRICE, Role.UNIT_COST)
    amount = table.column(Role.AMOUNT, Role.VALUE, Role.COST, Role.DEBIT, Role.CREDIT)
    if quantity is None and price is None:
        return
    if quantity is not None and price is not None and amount is not None:
        _pass_over_running_totals(table, given, (quantity, price, amount))
        return
    names = list(map(vocabulary.fold, table.header))
    free = table.figures()
    # Some call the number of shares an amount.
    vague = [i for i, name in enumerate(names) if name == "amount" and i not in given and quantity is None]
    totals = [i for role in (Role.AMOUNT, Role.VALUE, Role.COST) for i in table.roles.get(role, ())]
    found = proofs.by_product(
        table,
        free + vague if quantity is None else [quantity],
        free if price is None else [price],
        totals + free if amount is None or vague else [amount],
    )
    if found:
        for role, index, known in zip((Role.QUANTITY, Role.PRICE, total), found, (quantity, price, None), strict=True):
            if known is None and not (role is total and index in (*totals, amount)):
                table.set_role(role, index)
    elif amount is None and price not in given and quantity is not None:
        proofs.find_totals(table, total)
    elif vague and price is not None and totals == vague and table.has(Role.TICKER, Role.ISIN) and not free:
        table.set_role(Role.QUANTITY, vague[0])


def _pass_over_running_totals(table: Table, given: Mapping[int, Role], named: tuple[int, ...]) -> None:
    """A history's total of shares, or of their value, may be the holding's. Then another column makes the product."""
    is_total = vocabulary.phrases("summary").first
    may_run = [table.has(Role.DATE) and i not in given and bool(is_total(table.header[i])) for i in named]
    may_run[2] = may_run[2] and not table.has(Role.AMOUNT)
    offered = ([index, *(table.figures() if runs else ())] for index, runs in zip(named, may_run, strict=True))
    if any(may_run) and (found := proofs.by_product(table, *offered)):
        for role, old, new in zip((Role.QUANTITY, Role.PRICE, Role.AMOUNT), named, found, strict=True):
            if old != new:
                table.set_role(Role.IGNORE, old)
                table.set_role(role, new)


def _find_value(table: Table) -> None:
    """Beside a cost that it is not, quantity times price is a market value."""
    if not wording.acts(table) and table.has(Role.COST) and not table.has(Role.VALUE, Role.AMOUNT):
        figures = (table.roles.get(Role.QUANTITY, []), table.roles.get(Role.PRICE, []))
        found = proofs.by_product(table, *figures, table.roles[Role.COST] + table.figures())
        if found and found[2] not in table.roles[Role.COST]:
            table.set_role(Role.VALUE, found[2])
