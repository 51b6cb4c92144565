"""Statements in and out of the database, for the current owner."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import date
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import Dialect, Table, bindparam, delete, func, insert, select, union_all, update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.owners import current_owner
from orchestrator.ledger import tables
from orchestrator.ledger.records import Account, AccountType, Position, Scope, Statement, Trade, TradeKind, Transaction

Kind = Literal["portfolio", "budget"]
Topic = Literal["layout", "ticker", "category"]

T = TypeVar("T")

SMALL_ROWS = 1000
"""Reading this many takes less time than starting a worker."""
_BATCH = 5000  # rows an insert, which keeps a second copy of a large file's out of memory
_OWNED = select(tables.statements.c.id).join(tables.imports).where(tables.imports.c.owner == bindparam("owner"))
_ROWS = union_all(
    *(
        select(t.c.id).where(t.c.statement_id.in_(_OWNED))
        for t in (tables.positions, tables.trades, tables.transactions)
    )
)
_FEW_ROWS = select(func.count() <= SMALL_ROWS).select_from(_ROWS.limit(SMALL_ROWS + 1).subquery())


class Prepared(NamedTuple):
    """A statement, with its records as the database's driver takes them, by table."""

    statement: Statement
    rows: dict[Table, list[tuple[Any, ...]]]


async def is_small() -> bool:
    """Whether the owner has stored so little that reading it is no heavy work."""
    async with database.transaction() as connection:
        return bool(await connection.scalar(_FEW_ROWS, {"owner": current_owner()}))


@asynccontextmanager
async def changing() -> AsyncIterator[AsyncConnection]:
    """A transaction that waits for the owner's other changes, so that two uploads of one file cannot both count."""
    async with database.transaction() as connection:
        row = database.upsert(connection, tables.owners).values(owner=current_owner(), last_import=0)
        await connection.execute(row.on_conflict_do_update(index_elements=["owner"], set_={"owner": current_owner()}))
        yield connection


@asynccontextmanager
async def changing_after(plan: Callable[[AsyncConnection], Awaitable[T]]) -> AsyncIterator[tuple[AsyncConnection, T]]:
    """`changing`, with what `plan` makes of the ledger as it then is.

    A change holds up all of SQLite's writers, so the plan is made first, and again only if the ledger has moved since.
    """
    async with database.transaction() as connection:
        seen, planned = await _state(connection), await plan(connection)
    async with changing() as connection:
        yield connection, planned if await _state(connection) == seen else await plan(connection)


async def _state(connection: AsyncConnection) -> object:
    """Differs after any change to what `load` returns: rows are never overwritten, nor an import's number reused."""
    numbers = await connection.scalars(select(tables.imports.c.number).where(tables.imports.c.owner == current_owner()))
    return set(numbers), await accounts(connection), await preferences(connection, "ticker")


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


def prepare(connection: AsyncConnection, statement: Statement) -> Prepared:
    """Do the slow part of saving, which needs no lock."""
    records: dict[Table, Sequence[object]] = {
        tables.positions: statement.positions,
        tables.trades: statement.trades,
        tables.transactions: statement.transactions,
    }
    return Prepared(statement, {t: _as_rows(connection.dialect, t, its) for t, its in records.items() if its})


async def save(connection: AsyncConnection, kind: Kind, source: str, added: int, statements: list[Prepared]) -> int:
    """Store statements as one import, inside `changing`, and return its number."""
    owner, count = current_owner(), tables.owners.c.last_import
    counted = update(tables.owners).where(tables.owners.c.owner == owner).values(last_import=count + 1)
    number: int = (await connection.execute(counted.returning(count))).scalar_one()
    import_id = await _insert(
        connection, tables.imports, owner=owner, number=number, kind=kind, source=source, made=date.today(), added=added
    )
    for statement, records in statements:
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
        for table, rows in records.items():
            await _insert_rows(connection, table, statement_id, rows)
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


def _as_rows(dialect: Dialect, table: Table, records: Sequence[object]) -> list[tuple[Any, ...]]:
    columns = []
    for column in list(table.c)[2:]:  # after its own id and its statement's
        values = map(attrgetter(column.name), records)
        convert = column.type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(convert, values) if convert else values)
    return list(zip(*columns, strict=True))


async def _insert_rows(
    connection: AsyncConnection, table: Table, statement_id: int, rows: list[tuple[Any, ...]]
) -> None:
    query = insert(table).inline().compile(dialect=connection.dialect, column_keys=table.c.keys()[1:])
    for start in range(0, len(rows), _BATCH):
        await connection.exec_driver_sql(str(query), [(statement_id, *row) for row in rows[start : start + _BATCH]])
