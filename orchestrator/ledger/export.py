"""The ledger as CSV that a spreadsheet can open safely, and that can be imported again."""

import csv
import io
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from orchestrator.heavy import heavy_unless
from orchestrator.ledger import reading, store

Cell = str | Decimal | date | None

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@heavy_unless(store.is_small)
async def holdings_csv() -> str:
    """One row for each tax lot, and one for each account's cash."""
    rows: list[list[Cell]] = [
        [held.account, held.account_type, held.ticker, lot.quantity, lot.cost, None, held.currency, lot.acquired]
        for held in await reading.holdings()
        for lot in held.lots
    ]
    for cash in await reading.cash("portfolio"):
        rows.append([cash.account, cash.account_type, "Cash", None, None, cash.amount, cash.currency, None])
    return _csv(["Account", "Account type", "Ticker", "Quantity", "Total cost", "Value", "Currency", "Acquired"], rows)


@heavy_unless(store.is_small)
async def trades_csv() -> str:
    """One row for each trade, dividend, fee and deposit."""
    return _csv(
        ["Account", "Date", "Action", "Ticker", "Quantity", "Price", "Fees", "Net amount", "Currency"],
        (
            [t.account, t.date, t.kind, t.ticker, t.quantity, t.price, t.fees, t.amount, t.currency]
            for t in await reading.trades()
        ),
    )


@heavy_unless(store.is_small)
async def transactions_csv() -> str:
    """One row for each bank and card transaction. Spending is negative."""
    return _csv(
        ["Account", "Date", "Description", "Amount", "Currency", "Category"],
        ([t.account, t.date, t.description, t.amount, t.currency, t.category] for t in await reading.transactions()),
    )


def _csv(header: list[str], rows: Iterable[list[Cell]]) -> str:
    text = io.StringIO()
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons too.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: Cell) -> str:
    """A cell that is never a formula: as OWASP advises, text that could start one gets an apostrophe first."""
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
