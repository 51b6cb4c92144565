"""The last checks of a broker's file, whatever made its columns pass for what they are. Each failure is a question."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import accumulate

from orchestrator.ledger.imports import balances, coins, columns, labels, numbers, proofs, swaps, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.lines import Line
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import QUOTED, Reading, is_summary
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.imports.tables import Table, has_figures
from orchestrator.ledger.records import ZERO, Statement, Trade, TradeKind

DUST = Decimal("1e-7")
"""Of a coin. Rows that are rounded to eight places may add up to this much beside their balance."""
_WALLETS = ("wallet", "portfolio", "account", "account type")
_EARLIER = {"add": "They were held already: add them, with no cost", "keep": "Count only the rows"}
Dated = list[tuple[Line, date]]
Stated = dict[str, dict[tuple[str, ...], list[Decimal]]]
"""For each security, in each of its wallets, the balances of the last day that has any, oldest first."""


def check_columns(reading: Reading, table: Table) -> None:
    """Tickers are no figures, flags or actions, shares are no money, and coins are those that the row names."""
    if table.of_coins:
        _check_units(reading, table)
    if table.literal or table.of_coins:
        return
    ticker, shares = table.column(Role.TICKER), table.column(Role.QUANTITY)
    rows = [row for row in table.sampled if numbers.is_nonzero(row.cell(shares)) and not is_summary(row)]
    codes = [row.cell(ticker) for row in rows if row.cell(ticker)]
    figures = [row.cell(ticker) for row in rows if _is_a_figure(table, row, row.cell(ticker))]
    is_vague = vocabulary.fold(table.header[shares or 0]).startswith("amount") and not table.has(
        Role.AMOUNT, Role.VALUE
    )
    sums = [row.cell(shares) for row in rows if _is_money(row.cell(shares), is_vague)]
    for index, role, odd in (
        (ticker, "tickers", codes if labels.are_marks(codes) else figures),
        (shares, "shares", sums if len(sums) > len(rows) / 2 else []),
    ):
        if odd and index is not None and index not in columns.named(table, reading.options.columns):
            problem = (
                f"{table.name(index)} holds {', '.join(sorted(set(odd)))[:QUOTED]}, which do not look like {role}."
            )
            reading.doubt(table.sheet.where(rows[0]), f"{role} {table.name(index)}", problem)


def _is_a_figure(table: Table, row: Row, code: str) -> bool:
    """Digits alone are a ticker in East Asia, unless they are also the row's shares or its value."""
    if code.isdigit():
        return code in table.texts(row, Role.QUANTITY, Role.VALUE, Role.AMOUNT)
    return bool(numbers.parse(code)) and not any(map(str.isalpha, code))


def _check_units(reading: Reading, table: Table) -> None:
    """A column of coins that no figure was read in may be the unit of the figure before it."""
    figures = [index for role in (*coins.LEGS, Role.FEE, Role.AMOUNT) for index in table.roles.get(role, ())]
    units = {index: coins.unit_source(table, index) for index in figures}
    others = {
        coins.unit_source(table, index) for role in (Role.PRICE, Role.VALUE) for index in table.roles.get(role, ())
    }
    others |= {*range(len(table.header) - table.added, len(table.header))}
    for index, unit in units.items():
        if index + 1 not in table.roles.get(Role.CURRENCY, ()) or index + 1 in {*units.values(), *others}:
            continue
        for row in table.sampled:
            read, beside = row.cell(unit) if isinstance(unit, int) else unit or "", coins.code_of(row.cell(index + 1))
            if beside and coins.code_of(read) != beside and numbers.is_nonzero(row.cell(index)):
                problem = (
                    f"{row.cell(index)} under {table.name(index)} was not read as {beside}, which stands beside it."
                )
                reading.doubt(table.sheet.where(row), f"unit {table.name(index)}", problem)


def _is_money(cell: str, is_vague: bool) -> bool:
    """Under a name that fits both, cents are enough."""
    has_cents = is_vague and numbers.CENTS.search(cell) and not cell.lstrip("-").startswith("0")
    return numbers.is_money(cell) or bool(has_cents and numbers.parse(cell))


def check_total(reading: Reading, table: Table) -> None:
    """The total of a table of holdings is what all its values come to, or those of a run of rows beside it."""
    value, shares = table.column(Role.VALUE), table.column(Role.QUANTITY)
    if value is None or table.literal or table.section or table.has(Role.DATE, Role.CURRENCY):
        return
    rows = [row for row in table.rows if has_figures(row) and numbers.parse(row.cell(value))]
    totals = [row for row in rows if not numbers.parse(row.cell(shares)) and any(map(balances.is_total, row.cells))]
    if len(totals) != 1 or len(rows) < 2:
        return
    (total,) = totals
    stated, *values = (
        (reading.figure(table, row, value) or (ZERO,))[0] for row in (total, *(r for r in rows if r is not total))
    )
    place = rows.index(total)
    sums = [sum(values, ZERO), *accumulate(values[:place][::-1]), *accumulate(values[place:])]
    if not any(proofs.comes_to(each, stated) for each in sums):
        problem = f"the total under {table.name(value)} is {stated}, but its rows come to {sums[0]}."
        reading.doubt(table.sheet.where(total), f"total {abs(stated)}", problem)


def check_held(reading: Reading, statement: Statement, dated: Dated) -> None:
    """The trades must end at the balance that the file states for each coin or security."""
    if not dated or dated[0][0].table.literal:
        return
    ordered = sorted(dated[::-1] if dated[0][1] > dated[-1][1] else dated, key=lambda pair: pair[1])
    held: dict[str | None, Decimal] = defaultdict(Decimal)
    for trade in statement.trades:
        held[trade.ticker] += trade.quantity
    has_stakes = any(row.reason == swaps.STILL_HELD for row in reading.set_aside)  # a balance may leave them out
    for ticker, wallets in _stated(ordered).items():
        last, first = (sum((each[end] for each in wallets.values()), ZERO) for end in (-1, 0))
        ends = [last, first, *(next(iter(wallets.values())) if len(wallets) == 1 else ())]  # a day may be in any order
        ours = held[ticker]
        if ticker not in held or any(abs(end - ours) <= _rounding(end) for end in ends) or (has_stakes and ours > last):
            continue
        where, key = ordered[-1][0].where, f"balance {ticker} {last.normalize():f}"
        problem = f"the balance of {ticker} ends at {last.normalize():f}, but its rows come to {ours.normalize():f}."
        if last < ours:
            reading.doubt(where, key, problem)
        elif reading.ask(where, key, f"{problem} Add the rest, unless another file has it.", _EARLIER) == "add":
            earlier = Trade(
                "", ordered[0][1], TradeKind.TRANSFER, ticker, last - ours, None, statement.account.currency
            )
            statement.trades.insert(0, earlier)


def _rounding(balance: Decimal) -> Decimal:
    return (
        ZERO if balance == int(balance) and proofs.last_digit(balance) > DUST else max(proofs.last_digit(balance), DUST)
    )


def _stated(ordered: Dated) -> Stated:
    table = ordered[0][0].table
    found: Stated = defaultdict(dict)
    days: dict[tuple[str, tuple[str, ...]], date] = {}
    for day, ticker, wallet, balance in (_of_coins if table.of_coins else _of_shares)(table, ordered):
        if days.get((ticker, wallet)) != day:
            days[ticker, wallet], found[ticker][wallet] = day, []
        found[ticker][wallet].append(balance)
    return found


def _of_coins(table: Table, ordered: Dated) -> Iterator[tuple[date, str, tuple[str, ...], Decimal]]:
    wallets = [index for index, name in enumerate(table.header) if vocabulary.fold(name) in _WALLETS]
    units = {coins.unit_source(table, index): index for index in table.roles.get(Role.BALANCE, [])[::-1]}
    for unit, index in units.items():
        for line, day in ordered:
            written = line.row.cell(unit) if isinstance(unit, int) else unit or ""
            code, figure = coins.code_of(written), line.reading.figure(table, line.row, index)
            if figure and not coins.is_money(code) and (ticker := Security(code, asset_type="crypto").ticker):
                yield day, ticker, (written, *map(line.row.cell, wallets)), figure[0]


def _of_shares(table: Table, ordered: Dated) -> Iterator[tuple[date, str, tuple[str, ...], Decimal]]:
    if not (found := proofs.running_shares(table)):
        return
    for line, day in ordered:
        balance = getattr(numbers.parse(line.row.cell(found[0])), found[1], None)
        if balance is not None and line.quantity() and (ticker := line.security(None).ticker):
            yield day, ticker, (), balance
