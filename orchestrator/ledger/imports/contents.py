"""What columns hold, told by their values. This corrects their names, and stands in for names that are not known."""

import re
from collections.abc import Mapping
from datetime import timedelta
from itertools import combinations, zip_longest

from orchestrator.ledger.export import as_it_was
from orchestrator.ledger.imports import coins, columns, dates, labels, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import MOSTLY, Table, has_figures, mostly
from orchestrator.ledger.records import AccountType
from orchestrator.ledger.store import Kind

_WHOLE = re.compile(r"\d+(?:[., ]\d{3})*(?:[.,]0)?")
_YES, _NO = {"true", "yes", "y", "ja"}, {"false", "no", "n", "nein"}
_BANK_CODE = re.compile(r"[A-Z-]{2,4}")
_COUNTERPARTY_NUMBERS = ("account number", "account no")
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
        _find_status(table, given)
        if kind == "portfolio":
            _find_date(table)
            _join_details(table)
    if kind == "budget":
        if not table.literal:
            _refine_bank(table, given)
    elif table.literal or table.section or not coins.adopt(table, given):
        if not table.section and not table.literal:
            labels.find_securities(table, given)
            _find_net_shares(table, given)
            _find_actions(table)
            _find_date(table)
            wording.lift_trades(table)
            labels.find_names(table)
            _unshift_cash(table)
            _drop_security_numbers(table, given)
            _drop_limits(table, given)
            _find_dividends(table)
            _find_figures(table, given)
            _find_value(table)
        _tell_lots_from_trades(table, given)


def infer(table: Table, kind: Kind) -> None:
    """Fill the roles that names left open from the values, where only one reading fits them."""
    free = table.unused()
    days = [index for index, values in free.items() if mostly(dates.readings, values)]
    figures = [i for i, values in free.items() if i not in days and mostly(numbers.parse, values)]
    words = [index for index in free if index not in days + figures]
    if kind == "portfolio":
        if not table.roles and not days and len(figures) == len(words) == 1 and not any(table.header):
            table.roles = {Role.TICKER: words, Role.QUANTITY: figures}
        elif not columns.is_usable(table, kind):
            _infer_trades(table)
        return
    if days:
        table.roles.setdefault(Role.DATE, days[:1])
    if words and not table.has(Role.DESCRIPTION, Role.PAYEE):
        table.roles[Role.DESCRIPTION] = [max(words, key=lambda i: sum(map(str.isalpha, "".join(set(free[i])))))]
    if not table.has(Role.AMOUNT, Role.DEBIT, Role.CREDIT):
        balances = table.roles.get(Role.BALANCE, [])
        table.roles |= proofs.by_running_balance(table, figures + balances) or _sole(table, figures)


def _infer_trades(table: Table) -> None:
    """With no names to go by: two figures that multiply to a third are a deal."""
    figures = figures_of(table)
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


def figures_of(table: Table) -> list[int]:
    """The columns of numbers that have no role."""
    unused = table.unused().items()
    return [i for i, values in unused if mostly(numbers.parse, values) and not mostly(dates.readings, values)]


def _sole(table: Table, figures: list[int]) -> dict[Role, list[int]]:
    """The one column that could be the amount, or one for each sign. Check numbers have no sign and no cents."""
    signs = {i: {value[0] for value in table.sample(i)} for i in figures}
    went, came = [i for i in figures if signs[i] == {"-"}], [i for i in figures if "-" not in signs[i]]
    came = [i for i in came if len(went) == 1 and all(bool(r.cell(*went)) != bool(r.cell(i)) for r in table.sampled)]
    if len(came) == 1:
        return {Role.DEBIT: went, Role.CREDIT: came}
    if any(
        all(_is_nonzero(r.cell(a)) != _is_nonzero(r.cell(b)) for r in table.sampled)
        for a, b in combinations(figures, 2)
    ):
        return {}  # one is money in and the other money out, and nothing says which
    rows = max(len(table.sample(index)) for index in range(len(table.header)))
    money = [index for index in figures if not all(map(_WHOLE.fullmatch, table.sample(index)))] or figures
    is_filled = len(money) == 1 and len(table.sample(money[0])) >= MOSTLY * rows
    return {Role.AMOUNT: money} if is_filled else {}


def _refine_bank(table: Table, given: Mapping[int, Role]) -> None:
    sides = vocabulary.phrases("direction")
    figures = filter(None, (numbers.parse(cell) for row in table.sampled for cell in row.cells))
    is_unsigned = not table.has(Role.DEBIT, Role.CREDIT) and all((n.point or n.comma or 0) >= 0 for n in figures)
    for index in range(len(table.header)):
        values = table.sample(index)
        known = [value for value in values if sides.whole(value) or value in ("+", "-")]
        is_direction = len(known) > len(values) / 2 or (known and is_unsigned and len(set(values)) == 2)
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
    amount = next(iter(figures_of(table)[::-1]), None) if amount is None else amount
    if amount is not None and debit is not None and credit is not None and not {debit, credit} & given.keys():
        # Money goes one way in a row, so two sides that are both filled, or never change, are the statement's totals.
        rows = [[_is_nonzero(row.cell(index)) for index in (debit, credit)] for row in table.sampled]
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
        infer(table, "budget")
    _check_by_currency(table, given)
    _check_by_balance(table, given)


def _check_by_currency(table: Table, given: Mapping[int, Role]) -> None:
    """Of two amounts that are each followed by a currency, the account's has the same one in every row."""

    def currencies(index: int) -> set[str | None]:
        return set(map(numbers.currency_of, table.sample(index + 1))) if index + 1 < len(table.header) else set()

    amount = table.column(Role.AMOUNT)
    if amount is None or amount in given or len(currencies(amount) - {None}) < 2:
        return
    for index in (each for each in figures_of(table) if len(currencies(each) - {None}) == len(currencies(each)) == 1):
        at_home = [row for row in table.sampled if row.cell(index + 1) == row.cell(amount + 1)]
        if at_home and all(row.cell(index) == row.cell(amount) for row in at_home):
            table.roles |= {Role.AMOUNT: [index], Role.CURRENCY: [index + 1]}


def _check_by_balance(table: Table, given: Mapping[int, Role]) -> None:
    """Of two amounts, such as a purchase's own and what was charged for it, the balance shows the account's."""
    amount, balance = table.column(Role.AMOUNT), table.column(Role.BALANCE)
    if amount is None or balance is None or amount in given or table.has(Role.DEBIT, Role.CREDIT, Role.FEE):
        return
    proved = proofs.by_running_balance(table, [balance, amount, *figures_of(table)])
    if proved.get(Role.BALANCE) == [balance] and Role.AMOUNT in proved:
        table.roles |= proved


def _is_nonzero(cell: str) -> bool:
    return bool((number := numbers.parse(cell)) and (number.point or number.comma))


def _unshift_cash(table: Table) -> None:
    """A row of cash may have no cell for a name, which puts its price of 1 under the quantity."""
    symbol, name, shares, price = map(table.column, (Role.TICKER, Role.DESCRIPTION, Role.QUANTITY, Role.PRICE))
    for row in table.rows if name is not None and (shares, price) == (name + 1, name + 2) else ():
        is_cash = row.cell(shares) in ("1", "1.00") and vocabulary.phrases("cash").whole(row.cell(symbol))
        if is_cash and numbers.parse(row.cell(name)) and name is not None:
            row.cells[name:] = ["", *row.cells[name : len(table.header) - 1]]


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


def _find_net_shares(table: Table, given: Mapping[int, Role]) -> None:
    """Of an award's shares, some are kept back for tax. A column of net shares has those that came."""
    gross = table.column(Role.QUANTITY)
    for index in figures_of(table) if gross is not None and gross not in given else ():
        if re.search(r"\bnet (?:share|unit|quantity)", vocabulary.fold(vocabulary.spaced(table.header[index]))):
            cells = [row.cell(index if _is_nonzero(row.cell(index)) else gross) for row in table.rows]
            table.roles[Role.QUANTITY] = [table.append("Quantity", cells)]
            table.roles.setdefault(Role.IGNORE, []).extend((gross or 0, index))
            return


def _find_status(table: Table, given: Mapping[int, Role]) -> None:
    """Whatever its name, a column of "approved" and "rejected" says which rows took place. A remark may follow.

    So does a column of yes and no that is named Pending.
    """
    settled, unsettled = vocabulary.phrases("settled"), vocabulary.phrases("unsettled")
    for index, values in table.unused().items():
        if unsettled.whole(table.header[index]) and {value.lower() for value in values} <= _YES | _NO:
            cells = [table.header[index] * (row.cell(index).lower() in _YES) for row in table.rows]
            table.roles.setdefault(Role.STATUS, []).append(table.append("Status", cells))
    for index in [*table.unused(), *table.roles.get(Role.DESCRIPTION, ())] if not table.has(Role.STATUS) else ():
        words = [value.partition(" / ")[0] for value in table.sample(index)]
        is_status = mostly(lambda word: settled.whole(word) or unsettled.whole(word), words)
        if is_status and any(map(settled.whole, words)) and index not in given:
            cells = [row.cell(index).partition(" / ")[0] for row in table.rows]
            table.roles[Role.STATUS] = [table.append("Status", cells)]
            return


def _find_date(table: Table) -> None:
    """Rows are dated if they have an action or a fee, or one security on several days, whatever that column's name."""
    days = {index: len(values) for index, values in table.unused().items() if mostly(dates.readings, values)}
    if not days or table.has(*columns.DATE_ROLES):
        return
    index, security = max(days, key=days.__getitem__), table.column(Role.TICKER, Role.ISIN, Role.DESCRIPTION)
    pairs = {(row.cell(security), row.cell(index)) for row in table.sampled if row.cell(security)}
    is_dealt = table.has(Role.FEE) or len(pairs) > len(dict(pairs))
    if wording.acts(table) or (is_dealt and not table.has(Role.COST, Role.UNIT_COST)):
        table.roles[Role.DATE] = [index]


def _find_actions(table: Table) -> None:
    if described := table.roles.get(Role.DESCRIPTION):  # of several, one that says what was done is not the name
        described.sort(key=lambda index: mostly(vocabulary.phrases("action").opening, table.sample(index)))
    for index, values in table.unused().items():
        # "Short term" is no action, and nor is a stock exchange.
        vague = wording.VAGUE if vocabulary.phrases("harmless_columns").first(table.header[index]) else ()
        said = sum(wording.action_in(value) not in ("", "short", *vague) for value in values)
        if said and sum(map(bool, map(wording.action_in, values))) >= len(values) / 2 and not _is_of_letters(values):
            table.roles.setdefault(Role.ACTION, []).append(index)
    if actions := table.roles.get(Role.ACTION):  # one that most rows leave blank only adds to another
        filled = {index: len(table.sample(index)) for index in actions}
        actions.sort(key=lambda index: filled[index] < MOSTLY * max(filled.values()))


def _is_of_letters(values: list[str]) -> bool:
    """A share class or a series is one letter too, so letters are actions only where they differ as actions do."""
    return all(len(value) < 3 for value in values) and {*map(wording.action_in, values)} != {"buy", "sell"}


def _find_dividends(table: Table) -> None:
    """Dated shares that multiply to a dividend, or are multiplied by one, earned it. They were not bought or listed."""
    days = table.roles.get(Role.DATE) or [i for i, values in table.unused().items() if mostly(dates.readings, values)]
    if not days or table.has(Role.ACTION, Role.VALUE, Role.COST, Role.UNIT_COST, Role.ACQUIRED):
        return
    figures = [i for role in (Role.PRICE, Role.AMOUNT) for i in table.roles.get(role, ())] + figures_of(table)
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
        prices = table.roles.get(Role.PRICE) or figures_of(table)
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
    free = figures_of(table)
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
    elif vague and price is not None and totals == vague and table.has(Role.TICKER, Role.ISIN) and not free:
        table.set_role(Role.QUANTITY, vague[0])


def _pass_over_running_totals(table: Table, given: Mapping[int, Role], named: tuple[int, ...]) -> None:
    """A history's total of shares, or of their value, may be the holding's. Then another column makes the product."""
    is_total = vocabulary.phrases("summary").first
    may_run = [table.has(Role.DATE) and i not in given and bool(is_total(table.header[i])) for i in named]
    may_run[2] = may_run[2] and not table.has(Role.AMOUNT)
    offered = ([index, *(figures_of(table) if runs else ())] for index, runs in zip(named, may_run, strict=True))
    if any(may_run) and (found := proofs.by_product(table, *offered)):
        for role, old, new in zip((Role.QUANTITY, Role.PRICE, Role.AMOUNT), named, found, strict=True):
            if old != new:
                table.set_role(Role.IGNORE, old)
                table.set_role(role, new)


def _find_value(table: Table) -> None:
    """Beside a cost that it is not, quantity times price is a market value."""
    if not wording.acts(table) and table.has(Role.COST) and not table.has(Role.VALUE, Role.AMOUNT):
        figures = (table.roles.get(Role.QUANTITY, []), table.roles.get(Role.PRICE, []))
        found = proofs.by_product(table, *figures, table.roles[Role.COST] + figures_of(table))
        if found and found[2] not in table.roles[Role.COST]:
            table.set_role(Role.VALUE, found[2])


def _are_of_one_week(cells: set[str]) -> bool:
    """As the days of a statement's last prices are."""
    found = [days for days in map(dates.readings, cells) if days]
    spans = ([days[order] for days in found] for order in dates.possible_orders(found))
    return any(max(days) - min(days) <= timedelta(7) for days in spans if days)


def _tell_lots_from_trades(table: Table, given: Mapping[int, Role]) -> None:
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
        if not is_paid and (len(days) == 1 or (table.has(Role.COST) and _are_of_one_week(days))):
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
