"""Statements in and out of the database, for the current owner."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import fields, replace
from datetime import date
from typing import Any, Literal

from sqlalchemy import Table, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core import database
from advisor_core.owners import current_owner
from orchestrator.ledger import tables
from orchestrator.ledger.records import Account, AccountType, Position, Trade, TradeKind, Transaction
from orchestrator.ledger.statements import Scope, Statement

Kind = Literal["portfolio", "budget"]
Topic = Literal["layout", "ticker", "category"]

_BATCH = 5000  # rows an insert, which keeps a large file's parameters out of memory


@asynccontextmanager
async def changing() -> AsyncIterator[AsyncConnection]:
    """A transaction that waits for the owner's other changes, so that two uploads of one file cannot both count."""
    async with database.transaction() as connection:
        row = database.upsert(connection, tables.owners).values(owner=current_owner(), last_import=0)
        await connection.execute(row.on_conflict_do_update(index_elements=["owner"], set_={"owner": current_owner()}))
        yield connection


async def accounts(connection: AsyncConnection) -> list[Account]:
    """The owner's accounts, in the order that they were added."""
    table = tables.accounts
    rows = await connection.execute(select(table).where(table.c.owner == current_owner()).order_by(table.c.id))
    return [Account(row.name, AccountType(row.type), row.currency) for row in rows]


async def load(connection: AsyncConnection, kind: Kind | None = None) -> list[Statement]:
    """The owner's statements, in the order that they were imported, with renamed securities under their new names."""
    stored, accounts, imports = tables.statements, tables.accounts, tables.imports
    wanted = select(stored.c.id).join(imports).where(imports.c.owner == current_owner())
    if kind:
        wanted = wanted.where(imports.c.kind == kind)
    query = select(stored, accounts.c.name, accounts.c.type, accounts.c.currency).join(accounts)
    found: dict[int, Statement] = {}
    for row in await connection.execute(query.where(stored.c.id.in_(wanted)).order_by(stored.c.id)):
        account = Account(row.name, AccountType(row.type), row.currency)
        found[row.id] = Statement(account, Scope(row.scope), row.as_of, row.dated, row.identity, row.layout)
    if not found:
        return []

    async def rows_of(table: Table) -> AsyncIterator[tuple[Statement, Any]]:
        result = await connection.execute(select(table).where(table.c.statement_id.in_(wanted)).order_by(table.c.id))
        for _, statement_id, *values in result:
            if statement_id in found:  # another request may have added a statement since the first query
                yield found[statement_id], values

    async for statement, (currency, amount) in rows_of(tables.balances):
        statement.balances[currency] = amount
    async for statement, values in rows_of(tables.positions):
        statement.positions.append(Position(statement.account.name, *values))
    async for statement, (day, what, *rest) in rows_of(tables.trades):
        statement.trades.append(Trade(statement.account.name, day, TradeKind(what), *rest))
    async for statement, values in rows_of(tables.transactions):
        statement.transactions.append(Transaction(statement.account.name, *values))
    rename(found.values(), await preferences(connection, "ticker"))
    return list(found.values())


def rename(statements: Iterable[Statement], names: Mapping[str, str]) -> None:
    """Give securities the tickers that the owner chose for them."""
    for statement in statements if names else ():
        statement.positions = [replace(row, ticker=names.get(row.ticker, row.ticker)) for row in statement.positions]
        statement.trades = [replace(row, ticker=names.get(row.ticker or "", row.ticker)) for row in statement.trades]


async def save(connection: AsyncConnection, kind: Kind, source: str, added: int, statements: list[Statement]) -> int:
    """Store statements as one import, inside `changing`, and return its number."""
    owner, count = current_owner(), tables.owners.c.last_import
    counted = update(tables.owners).where(tables.owners.c.owner == owner).values(last_import=count + 1)
    number: int = (await connection.execute(counted.returning(count))).scalar_one()
    import_id = await _insert(
        connection, tables.imports, owner=owner, number=number, kind=kind, source=source, made=date.today(), added=added
    )
    for statement in statements:
        statement_id = await _insert(
            connection,
            tables.statements,
            import_id=import_id,
            account_id=await _account_id(connection, statement.account),
            identity=statement.identity,
            layout=statement.layout,
            scope=statement.scope,
            as_of=statement.as_of,
            dated=statement.dated,
        )
        for currency, amount in statement.balances.items():
            await _insert(connection, tables.balances, statement_id=statement_id, currency=currency, amount=amount)
        await _insert_records(connection, tables.positions, statement_id, statement.positions)
        await _insert_records(connection, tables.trades, statement_id, statement.trades)
        await _insert_records(connection, tables.transactions, statement_id, statement.transactions)
    return number


async def discard(connection: AsyncConnection, number: int) -> None:
    """Delete an import, and the accounts that only it mentioned."""
    imports, accounts, owner = tables.imports, tables.accounts, current_owner()
    await connection.execute(delete(imports).where(imports.c.owner == owner, imports.c.number == number))
    mentioned = select(tables.statements.c.id).where(tables.statements.c.account_id == accounts.c.id).exists()
    await connection.execute(delete(accounts).where(accounts.c.owner == owner, ~mentioned))


async def preferences(connection: AsyncConnection, topic: Topic) -> dict[str, str]:
    """What the owner has told us about a topic."""
    table = tables.preferences
    query = select(table.c.key, table.c.value).where(table.c.owner == current_owner(), table.c.topic == topic)
    return {row.key: row.value for row in await connection.execute(query)}


async def remember(connection: AsyncConnection, topic: Topic, key: str, value: str) -> None:
    """Keep what the owner has told us."""
    row = database.upsert(connection, tables.preferences).values(
        owner=current_owner(), topic=topic, key=key, value=value
    )
    await connection.execute(row.on_conflict_do_update(index_elements=["owner", "topic", "key"], set_={"value": value}))


async def _insert(connection: AsyncConnection, table: Table, **values: Any) -> int:
    return int((await connection.execute(insert(table).values(values).returning(table.c.id))).scalar_one())


async def _account_id(connection: AsyncConnection, account: Account) -> int:
    row = database.upsert(connection, tables.accounts).values(
        owner=current_owner(), name=account.name, type=account.type, currency=account.currency
    )
    stored = row.on_conflict_do_update(index_elements=["owner", "name"], set_={"type": account.type})
    return int((await connection.execute(stored.returning(tables.accounts.c.id))).scalar_one())


async def _insert_records(
    connection: AsyncConnection, table: Table, statement_id: int, records: Sequence[Position | Trade | Transaction]
) -> None:
    for start in range(0, len(records), _BATCH):
        names = [field.name for field in fields(records[0]) if field.name != "account"]
        batch = [
            {"statement_id": statement_id} | {name: getattr(record, name) for name in names}
            for record in records[start : start + _BATCH]
        ]
        await connection.execute(insert(table), batch)
