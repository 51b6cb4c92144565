"""The current owner's log of imports and edits, in and out of the database."""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from datetime import date
from functools import cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Date, Dialect, Table, bindparam, delete, func, insert, select, union_all, update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.owners import current_owner
from orchestrator.ledger import aliases, tables
from orchestrator.ledger.log import EDITS, Assignment, Edit, Log, Mentions, TickerEdit
from orchestrator.ledger.records import Account, AccountType, Position, Scope, Statement, Trade, TradeKind, Transaction
from orchestrator.ledger.rehearsal import rehearsal

Kind = Literal["portfolio", "budget"]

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
        if rehearsal.get():
            yield connection
            await connection.rollback()
            return
        row = database.upsert(connection, tables.owners).values(owner=current_owner(), last_import=0)
        await connection.execute(row.on_conflict_do_update(index_elements=["owner"], set_={"owner": current_owner()}))
        yield connection


@asynccontextmanager
async def changing_after(plan: Callable[[AsyncConnection], Awaitable[T]]) -> AsyncIterator[tuple[AsyncConnection, T]]:
    """`changing`, with what `plan` makes of the ledger as it then is.

    A change holds up all of SQLite's writers, so the plan is made first, and again only if the ledger has moved since.
    """
    async with database.transaction() as connection:
        seen, planned = await revision(connection), await plan(connection)
    async with changing() as connection:
        yield connection, planned if await revision(connection) == seen else await plan(connection)


async def revision(connection: AsyncConnection) -> str:
    """Differs after any change to the log, since nothing is overwritten and no number is used twice."""
    query = select(func.max(tables.imports.c.number), func.count()).where(*_mine(None))
    return " ".join(map(str, (await connection.execute(query)).one()))


async def revision_of_statements(connection: AsyncConnection, kind: Kind) -> str:
    """The same, for only the entries that hold statements."""
    query = select(func.max(tables.imports.c.number), func.count()).join(tables.statements).where(*_mine(kind))
    return " ".join(map(str, (await connection.execute(query)).one()))


def _mine(kind: Kind | None) -> list[ColumnElement[bool]]:
    return [tables.imports.c.owner == current_owner(), *([tables.imports.c.kind == kind] if kind else [])]


async def log(connection: AsyncConnection) -> Log:
    """What the imports and edits come to, but for the statements' records."""
    return (await _heads(connection))[0]


async def _heads(connection: AsyncConnection) -> tuple[Log, dict[int, Statement]]:
    stored, imports = tables.statements, tables.imports
    query = select(imports.c.edits, stored).select_from(imports).outerjoin(stored).where(*_mine(None))
    steps: list[Statement | Edit] = []
    heads: dict[int, Statement] = {}
    for row in await connection.execute(query.order_by(imports.c.number, stored.c.id)):
        if row.id is not None:
            account = Account(row.name, AccountType(row.type), row.currency)
            about = (row.dated, row.identity, row.layout, row.assumed_currency)
            heads[row.id] = Statement(account, Scope(row.scope), row.as_of, *about, typed=row.typed, key=row.account)
            steps.append(heads[row.id])
        steps += EDITS.validate_json(row.edits) if row.edits else []
    if tried := rehearsal.get():  # whose statements have their records, and ids below zero
        heads |= {-place: step for place, step in enumerate(tried.steps, 1) if isinstance(step, Statement)}
        steps += tried.steps
    if not any(isinstance(step, TickerEdit) for step in steps):
        return Log.of(steps), heads
    tickers = await _tickers(connection)
    mentions = {id(head): Mentions(frozenset(tickers[id_] | head.tickers)) for id_, head in heads.items()}
    return Log.of(each for step in steps for each in (step, mentions.get(id(step))) if each), heads


async def _tickers(connection: AsyncConnection) -> defaultdict[int, set[str]]:
    """Those of each of the owner's statements."""
    found = defaultdict[int, set[str]](set)
    for table in (tables.positions, tables.trades):
        query = select(table.c.statement_id, table.c.ticker).where(table.c.statement_id.in_(_OWNED)).distinct()
        for statement_id, ticker in await connection.execute(query, {"owner": current_owner()}):
            found[statement_id].add(ticker or "")
    return found


async def load(connection: AsyncConnection, kind: Kind | None = None, *, transactions: bool = True) -> list[Statement]:
    """The owner's statements, in the order that they were imported, under their accounts and tickers of today."""
    return aliases.joined(await load_apart(connection, kind, transactions=transactions))


async def load_apart(connection: AsyncConnection, kind: Kind | None, *, transactions: bool = True) -> list[Statement]:
    """The same, but that no security takes its ticker from another statement."""
    known, heads = await _heads(connection)
    found = {id_: s for id_, s in heads.items() if kind is None or s.account.type.invests == (kind == "portfolio")}
    if not found:
        return []
    names = {key: account.name for key, account in known.accounts.items()}
    wanted = select(tables.statements.c.id).join(tables.imports).where(*_mine(kind))

    async def rows_of(table: Table) -> Iterator[tuple[Statement, str, Iterator[Sequence[Any]]]]:
        result = await connection.execute(select(table).where(table.c.statement_id.in_(wanted)).order_by(table.c.id))
        return (
            (statement, names[statement.key], map(itemgetter(slice(2, None)), rows))
            for id_, rows in groupby(result.all(), itemgetter(1))
            if (statement := found.get(id_))  # another request may have added one since the first query
        )

    for statement, _, rows in await rows_of(tables.balances):
        statement.balances.update(map(tuple, rows))
    for statement, name, rows in await rows_of(tables.positions):
        statement.positions += [Position(name, *values) for values in rows]
    for statement, name, rows in await rows_of(tables.trades):
        statement.trades += [Trade(name, day, TradeKind(what), *rest) for day, what, *rest in rows]
    for statement, name, rows in await rows_of(tables.transactions) if transactions else ():
        statement.transactions += [Transaction(name, *values) for values in rows]
    found |= {id_: _named(statement, names[statement.key]) for id_, statement in found.items() if id_ < 0}
    return [known.settled(statement, known.accounts[statement.key]) for statement in found.values()]


def _named(rehearsed: Statement, name: str) -> Statement:
    return replace(
        rehearsed,
        positions=[replace(row, account=name) for row in rehearsed.positions],
        trades=[replace(row, account=name) for row in rehearsed.trades],
        transactions=[replace(row, account=name) for row in rehearsed.transactions],
    )


def prepare(connection: AsyncConnection, statement: Statement) -> Prepared:
    """Do the slow part of saving, which needs no lock."""
    records: dict[Table, Sequence[object]] = {
        tables.positions: statement.positions,
        tables.trades: statement.trades,
        tables.transactions: statement.transactions,
    }
    return Prepared(statement, {t: _as_rows(connection.dialect, t, its) for t, its in records.items() if its})


def account_key(statement: Statement, number: int, place: int) -> str:
    """The key of its account, which it may be opening from that place in the entry with that number."""
    return statement.key or f"{number}.{place}"


async def next_number(connection: AsyncConnection) -> int:
    """The number that `save` will give, inside `changing`."""
    if tried := rehearsal.get():
        return -len(tried.steps) - 1
    last = await connection.execute(select(tables.owners.c.last_import).filter_by(owner=current_owner()))
    return int(last.scalar_one()) + 1


async def save(
    connection: AsyncConnection,
    kind: Kind,
    source: str,
    statements: Sequence[Prepared] = (),
    edits: Sequence[Edit] = (),
    added: int = 0,
) -> int:
    """Add one entry to the log, inside `changing`, and return its number."""
    if tried := rehearsal.get():
        unsaved = await next_number(connection)
        tried.steps += [replace(s, key=account_key(s, unsaved, place)) for place, (s, _) in enumerate(statements)]
        tried.steps += edits
        return unsaved
    owner, count = current_owner(), tables.owners.c.last_import
    counted = update(tables.owners).where(tables.owners.c.owner == owner).values(last_import=count + 1)
    number: int = (await connection.execute(counted.returning(count))).scalar_one()
    entry = {"owner": owner, "number": number, "kind": kind, "source": source, "made": date.today(), "added": added}
    said = EDITS.dump_json(list(edits)).decode() if edits else None
    import_id = await _insert(connection, tables.imports, **entry, edits=said)
    for place, (statement, records) in enumerate(statements):
        about = ("identity", "layout", "scope", "as_of", "dated", "typed", "assumed_currency")
        statement_id = await _insert(
            connection,
            tables.statements,
            import_id=import_id,
            account=account_key(statement, number, place),
            **asdict(statement.account),
            **{name: getattr(statement, name) for name in about},
        )
        for currency, amount in statement.balances.items():
            await _insert(connection, tables.balances, statement_id=statement_id, currency=currency, amount=amount)
        for table, rows in records.items():
            await insert_rows(connection, table, statement_id, rows)
    return number


async def discard(connection: AsyncConnection, number: int, kind: Kind) -> None:
    """Delete an entry of the log, inside `changing`, and the copies that may hold what it said."""
    before = await revision_of_statements(connection, kind)
    await connection.execute(delete(tables.imports).where(*_mine(kind), tables.imports.c.number == number))
    if kind == "budget" and await revision_of_statements(connection, kind) != before:
        await connection.execute(delete(tables.register).where(tables.register.c.owner == current_owner()))
        await connection.execute(update(tables.owners).filter_by(owner=current_owner()).values(register=None))
    elif kind == "portfolio" and not await connection.scalar(select(func.count()).where(*_mine(kind))):
        await connection.execute(delete(tables.splits).where(tables.splits.c.owner == current_owner()))


async def discard_choices(connection: AsyncConnection, keys: set[str]) -> None:
    """Delete the entries that only gave a category to one of these transactions, inside `changing`."""
    c = tables.imports.c
    query = select(c.number, c.edits).where(*_mine("budget"), c.edits.is_not(None), c.added == 0)
    for number, edits in (await connection.execute(query)).all():
        if all(isinstance(edit, Assignment) and edit.key in keys for edit in EDITS.validate_json(edits)):
            await discard(connection, number, "budget")


async def _insert(connection: AsyncConnection, table: Table, **values: Any) -> int:
    return int((await connection.execute(insert(table).values(values).returning(table.c.id))).scalar_one())


def _as_rows(dialect: Dialect, table: Table, records: Sequence[object]) -> list[tuple[Any, ...]]:
    columns = []
    for column in list(table.c)[2:]:  # after its own id and its statement's
        values = map(attrgetter(column.name), records)
        convert = column.type.dialect_impl(dialect).bind_processor(dialect)
        if convert and isinstance(column.type, Date):
            convert = cache(convert)  # a day has many rows
        columns.append(map(convert, values) if convert else values)
    return list(zip(*columns, strict=True))


async def insert_rows(connection: AsyncConnection, table: Table, parent: object, rows: list[tuple[Any, ...]]) -> None:
    """Insert many rows, as the driver takes them. `parent` fills the first column that is not the table's own id."""
    names = [name for name in table.c.keys() if name != "id"]  # noqa: SIM118
    query = insert(table).inline().compile(dialect=connection.dialect, column_keys=names)
    for start in range(0, len(rows), _BATCH):
        await connection.exec_driver_sql(str(query), list(map((parent,).__add__, rows[start : start + _BATCH])))
