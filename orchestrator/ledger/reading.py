"""The current owner's accounts and what is in them."""

from sqlalchemy import select

from advisor_core.db import database
from advisor_core.owners import current_owner
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import repeats, standing, store, tables
from orchestrator.ledger.records import Account, Cash, Holding, Import, Statement, Trade, Transaction, by_account


async def _each_account(kind: store.Kind | None) -> list[list[Statement]]:
    async with database.transaction() as connection:
        return list(by_account(await store.load(connection, kind)).values())


async def accounts() -> list[Account]:
    """Investment, bank and card accounts, in the order that they were added."""
    async with database.transaction() as connection:
        return await store.accounts(connection)


@heavy_unless(store.is_small)
async def holdings() -> list[Holding]:
    """Each security in each account. Cash and sweep funds are in `cash`."""
    return [holding for account in await _each_account("portfolio") for holding in standing.holdings_of(account)]


@heavy_unless(store.is_small)
async def cash(kind: store.Kind | None = None) -> list[Cash]:
    """The balances that are known: of investment accounts (`portfolio`), bank and card accounts (`budget`), or all."""
    return [balance for account in await _each_account(kind) for balance in standing.cash_of(account)]


@heavy_unless(store.is_small)
async def trades() -> list[Trade]:
    """All activity in investment accounts, oldest first."""
    found = [trade for account in await _each_account("portfolio") for trade in repeats.distinct_trades(account)]
    return sorted(found, key=lambda trade: trade.date)


@heavy_unless(store.is_small)
async def transactions() -> list[Transaction]:
    """All bank and card transactions, oldest first."""
    found = [row for account in await _each_account("budget") for row in repeats.distinct_transactions(account)]
    return sorted(found, key=lambda row: row.date)


async def past_imports(kind: store.Kind | None = None) -> list[Import]:
    """The imports and edits that can be undone, oldest first."""
    table = tables.imports
    async with database.transaction() as connection:
        rows = await connection.execute(select(table).where(table.c.owner == current_owner()).order_by(table.c.number))
    return [Import(row.number, row.kind, row.source, row.made, row.added) for row in rows if kind in (None, row.kind)]


async def category_rules() -> dict[str, str]:
    """The categories that the owner has given to merchants, by a word or phrase of the description."""
    async with database.transaction() as connection:
        return await store.preferences(connection, "category")
