"""The ledger as CSV that a spreadsheet can open safely, and that can be imported again."""

import csv
import io
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from advisor_core.db import database
from advisor_core.market.tickers import is_symbol
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import reading, store
from orchestrator.ledger.categories import ESSENTIAL, Category, write_parts

Cell = str | Decimal | date | None

SETTING, LIMIT = "Setting", "Monthly limit"
"""The columns that only a row for a rule or a category fills."""
RULE, NEED, WANT = "rule", "need", "want"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@heavy_unless(store.is_small)
async def holdings_csv() -> str:
    """One row for each tax lot, and one for each account's cash."""
    book, balances = await reading.investments(), await reading.cash("portfolio")
    holdings = book.holdings
    async with database.transaction() as connection:
        market = await reading.known_splits(connection)
    # An account's rows are of one day, which is after every trade and every split that is already in them.
    days = [(each.account, each.as_of) for each in holdings] + [(each.account, each.as_of) for each in balances]
    days += [(trade.account, trade.date) for trade in book.trades]
    days += [(held.account, day) for held in holdings if held.ticker in market for day in market[held.ticker].real]
    as_of = dict(sorted(days))
    rows: list[list[Cell]] = [
        [h.account, h.account_type, h.ticker, lot.quantity, lot.cost, None, h.currency, lot.acquired, h.name, price]
        for h in holdings
        for price in [None if h.price_is_traded and is_symbol(h.ticker) else h.price]
        for lot in h.lots
    ]
    rows += [[c.account, c.account_type, "Cash", None, None, c.amount, c.currency, None, None, None] for c in balances]
    header = ["Account", "Account type", "Ticker", "Quantity", "Total cost", "Value", "Currency", "Acquired"]
    return _csv([*header, "Name", "Price", "As of"], ([*row, as_of[str(row[0])]] for row in rows))


@heavy_unless(store.is_small)
async def trades_csv() -> str:
    """One row for each trade, dividend, fee and deposit."""
    types = {account.name: account.type for account in await reading.accounts()}
    header = ["Account", "Date", "Action", "Ticker", "Quantity", "Price", "Fees", "Net amount", "Currency"]
    return _csv(
        [*header, "Account type", "Name", "Total cost", "Acquired"],
        (
            [t.account, t.date, t.kind, t.ticker, t.quantity, t.price, t.fees, t.amount, t.currency, *more]
            for t in await reading.trades()
            for more in [(types[t.account], t.name, t.cost, t.acquired)]
        ),
    )


@heavy_unless(store.is_small)
async def transactions_csv() -> str:
    """One row for each transaction, with our category beside the bank's, and then the owner's categories and rules."""
    types = {account.name: account.type for account in await reading.accounts()}
    balances = {(cash.account, cash.currency): cash.amount for cash in await reading.cash("budget")}
    async with database.transaction() as connection:
        found, log = await reading.sort_transactions(connection), await store.log(connection)
    rows: list[list[Cell]] = []
    for _, t, flows in reversed(list(found)):
        ours = write_parts({flow.category: flow.transaction.amount for flow in flows})
        balance = balances.get((t.account, t.currency))
        rows.append(
            [t.account, t.date, t.description, t.amount, t.currency, t.category, types[t.account], ours, balance]
        )
        if balance is not None:
            balances[t.account, t.currency] -= t.amount
    header = ["Account", "Date", "Description", "Amount", "Currency", "Category", "Account type", "Assigned category"]
    header += ["Balance", SETTING, LIMIT]
    settings: list[dict[str, Cell]] = [
        {"Assigned category": name, SETTING: NEED if need else WANT, LIMIT: log.limits.get(name)}
        for name, need in log.categories.items()
        if name not in list(Category) or name in log.limits or need != (name in ESSENTIAL)
    ]
    settings += [{"Description": words, "Assigned category": name, SETTING: RULE} for words, name in log.rules.items()]
    return _csv(header, [*([*row, None, None] for row in reversed(rows)), *([*map(s.get, header)] for s in settings)])


def _csv(header: list[str], rows: Iterable[list[Cell]]) -> str:
    text = io.StringIO()
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons too.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def as_it_was(cell: str) -> str:
    """An exported cell without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _inert(cell: Cell) -> str:
    """A cell that is never a formula: as OWASP advises, text that could start one gets an apostrophe first."""
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
