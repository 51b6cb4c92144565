"""Pages and totals of the transactions, from a copy in the database.

The copy is made again when the statements have changed. A rule or a choice of category moves only its own rows.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import ColumnElement, Row, case, delete, false, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.errors import NotFound
from advisor_core.messages import ByScreen, Message
from advisor_core.owners import current_owner
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import reading, store
from orchestrator.ledger.balances import cash_of
from orchestrator.ledger.categories import Parts, Rules, fold, phrase_for, read_parts, write_parts
from orchestrator.ledger.records import Cash, Total, Transaction, by_account
from orchestrator.ledger.rehearsal import rehearsal
from orchestrator.ledger.tables import owners, register

MONTH = r"^\d{4}(-(0[1-9]|1[0-2]))?$"
PAGE_ROWS, MOST_ROWS = 50, 1000
_MOST_TERMS = 100  # of a search for the rows to move. With more, every row is looked at.
_BATCH = 10_000  # places in a statement, which SQLite and PostgreSQL limit to about 32,000


class Search(BaseModel):
    """Which transactions to list. Each field narrows it."""

    text: str = Field("", max_length=200, description="Parts of the description, or an amount.")
    month: str | None = Field(None, pattern=MONTH, description="Such as 2026-03, or a year.")
    account: str | None = Field(None, max_length=80)
    category: str | None = Field(None, max_length=80, description="`transfer` lists what is left out of spending.")
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(PAGE_ROWS, ge=1, le=MOST_ROWS)


class Line(BaseModel):
    """A transaction. Money out is negative."""

    id: str
    date: dt.date
    account: str
    description: str
    amount: Decimal
    currency: str
    categories: dict[str, Decimal] = Field(description="Its amount in each. There are several if it is split.")
    phrase: str = Field(description="For a rule that would catch others from this merchant. It may be empty.")


class Sums(BaseModel):
    """Money in and out in one currency. Both are positive."""

    money_in: float
    money_out: float


class Page(BaseModel):
    """Some of the transactions that were found, newest first. The count and the totals are of them all."""

    transactions: list[Line]
    count: int
    totals: dict[str, Sums]


class _Basis(BaseModel):
    """What a copy was made from."""

    statements: str = ""
    rules: dict[str, str] = {}
    assigned: dict[str, Parts] = {}

    @cached_property
    def ruled(self) -> Rules:
        return Rules(self.rules)

    def parts(self, key: str, description: str, amount: str, ours: str) -> Parts:
        """A transaction's categories: as the owner chose for it, else by a rule, else ours."""
        return self.assigned.get(key) or read_parts(self.ruled.category_of(description) or ours, Decimal(amount))


@heavy_unless(store.is_small)
async def page(search: Search) -> Page:
    """The transactions that a search finds."""
    c = register.c
    where: list[ColumnElement[bool]] = [c.owner == current_owner()]
    where += [c.words.contains(word) for word in fold(search.text).split()]
    if search.month:
        where.append(c.day.startswith(search.month))
    if search.account:
        where.append(c.account == search.account)
    if search.category:
        where.append(c.category == search.category)
    once = [] if search.category else [c.part == 0]
    listing = select(register).where(*where, *once).order_by(c.place.desc()).offset(search.offset).limit(search.limit)
    counted = func.count() if search.category else func.sum(case((c.part == 0, 1), else_=0))
    sums = select(c.currency, counted, func.sum(case((c.share > 0, c.share), else_=0.0)), func.sum(c.share))
    basis = await bring_up_to_date()
    async with database.transaction() as connection:
        lines = [_line(row, basis) for row in await connection.execute(listing)]
        found = (await connection.execute(sums.where(*where).group_by(c.currency))).all()
    totals = {code: Sums(money_in=round(up, 2), money_out=round(up - net, 2)) for code, _, up, net in found}
    return Page(transactions=lines, count=sum(row[1] for row in found), totals=totals)


@heavy_unless(store.is_small)
async def monthly_totals() -> list[Total]:
    """Every month's sums, oldest first."""
    c, day = register.c, dt.date.fromisoformat
    query = select(func.min(c.day), func.max(c.day), c.category, c.currency, func.sum(c.share))
    query = query.where(c.owner == current_owner()).group_by(func.substr(c.day, 1, 7), c.category, c.currency)
    await bring_up_to_date()
    async with database.transaction() as connection:
        rows = await connection.execute(query)
    return sorted(Total(day(a), day(b), name, code, Decimal(f"{total:.6f}")) for a, b, name, code, total in rows)


class Tally(NamedTuple):
    """How many transactions there are of each currency and amount, and the days of the first and the last."""

    counts: Counter[tuple[str, Decimal]]
    first: dt.date | None
    last: dt.date | None


async def tally() -> Tally:
    """All transactions, counted. A store that cannot be written may have no copy, so none is made for this."""
    c = register.c
    query = select(c.currency, c.amount, func.count(), func.min(c.day), func.max(c.day)).select_from(register)
    query = query.filter_by(owner=current_owner(), part=0).group_by(c.currency, c.amount).order_by(func.min(c.place))
    async with database.transaction() as connection:
        groups = (await connection.execute(query)).all() if await _has_every_row(connection) else None
    counts = Counter[tuple[str, Decimal]]()
    if groups is None:
        rows = await reading.transactions()
        counts.update((row.currency, row.amount) for row in rows)
        days = {row.date for row in rows}
    else:
        for currency, amount, count, *_ in groups:
            counts[currency, Decimal(amount)] += count
        days = set(map(dt.date.fromisoformat, {day for group in groups for day in group[3:]}))
    return Tally(counts, min(days, default=None), max(days, default=None))


async def balances() -> list[Cash]:
    """`cash("budget")`, from only the transactions that are newer than a stated balance."""
    c, found = register.c, list[Cash]()
    async with database.transaction() as connection:
        if await _has_every_row(connection):
            for account, its in by_account(await store.load(connection, "budget", transactions=False)).items():
                since = min((cash.as_of for cash in cash_of(its)), default=dt.date.max).isoformat()
                query = select(c.day, c.amount, c.currency).filter_by(
                    owner=current_owner(), account=account.name, part=0
                )
                rows = await connection.execute(query.where(c.day > since))
                later = [Transaction("", dt.date.fromisoformat(d), Decimal(a), code, "") for d, a, code in rows]
                found += cash_of(its, later)
            return found
    return await reading.cash("budget")


async def find(key: str) -> Line:
    """The transaction with this id."""
    basis = await bring_up_to_date()
    async with database.transaction() as connection:
        row = (await connection.execute(select(register).filter_by(owner=current_owner(), key=key, part=0))).first()
    if row is None:
        where = ByScreen("with `advisor budget transactions`", "by reloading the page")
        raise NotFound(Message("There is no transaction {key}. See those there are {where}.", key=key, where=where))
    return _line(row, basis)


async def count_matching(phrase: str) -> int:
    """How many transactions a rule with this phrase would catch."""
    query = select(register.c.description).filter_by(owner=current_owner(), part=0).where(_may_match(phrase))
    rule = Rules({phrase: phrase})
    await bring_up_to_date()
    async with database.transaction() as connection:
        return sum(bool(rule.category_of(text)) for text in await connection.scalars(query))


@asynccontextmanager
async def keeping(connection: AsyncConnection) -> AsyncIterator[None]:
    """Around the saving of a statement that adds no transaction, and so is not worth a new copy."""
    kept, before = await _kept(connection), await _basis(connection)
    yield
    if kept.statements == before.statements and not rehearsal.get():
        await _mark(connection, kept.model_copy(update={"statements": (await _basis(connection)).statements}))


def _line(row: Row[Any], basis: _Basis) -> Line:
    return Line(
        id=row.key,
        date=row.day,
        account=row.account,
        description=row.description,
        amount=Decimal(row.amount),
        currency=row.currency,
        categories=basis.parts(row.key, row.description, row.amount, row.parts),
        phrase=phrase_for(row.description),
    )


def _rows(place: int, about: Sequence[Any], parts: Parts) -> Iterator[tuple[Any, ...]]:
    for part, (category, share) in enumerate(parts.items()):
        yield place, part, *about, str(category), float(share)


def _may_match(phrase: str) -> ColumnElement[bool]:
    return register.c.words.contains(fold(phrase))


@cache
def _method() -> int:
    """Differs in a release that sorts transactions differently."""
    names = ("keywords.toml", "categories.py", "flows.py", "repeats.py", "reading.py", "register.py")
    return crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in names))


async def _basis(connection: AsyncConnection) -> _Basis:
    log = await store.log(connection)
    # An investment account can push a bank account's name to take a number.
    accounts = ascii([account for account in log.accounts.values() if not account.type.invests])
    statements = f"{await store.revision_of_statements(connection, 'budget')} {_method()} {crc32(accounts.encode())}"
    return _Basis(statements=statements, rules=log.rules, assigned=log.assigned)


async def _kept(connection: AsyncConnection) -> _Basis:
    kept = (await connection.execute(select(owners.c.register).filter_by(owner=current_owner()))).first()
    try:
        return _Basis.model_validate_json(kept.register or "{}") if kept else await _basis(connection)
    except ValidationError:  # an earlier release's
        return _Basis()


async def _has_every_row(connection: AsyncConnection) -> bool:
    return (await _kept(connection)).statements == (await _basis(connection)).statements


async def _mark(connection: AsyncConnection, basis: _Basis) -> None:
    await connection.execute(update(owners).filter_by(owner=current_owner()).values(register=basis.model_dump_json()))


async def bring_up_to_date() -> _Basis:
    """Make the copy agree with the log."""
    async with database.transaction() as connection:
        if (basis := await _basis(connection)) == await _kept(connection) or rehearsal.get():
            return basis
    async with store.changing_after(_copy) as (connection, rows):
        kept, basis = await _kept(connection), await _basis(connection)
        if kept.statements == basis.statements:
            await _move(connection, kept, basis)
        else:
            rows = rows or await _copy(connection)
            await connection.execute(delete(register).where(register.c.owner == current_owner()))
            await store.insert_rows(connection, register, current_owner(), rows)
        await _mark(connection, basis)
    return basis


async def drop_stray_choices() -> None:
    """Take out of the log the categories that were chosen for transactions that are gone."""
    chosen = (await bring_up_to_date()).assigned
    if not chosen:
        return
    async with store.changing() as connection:
        there = await connection.scalars(select(register.c.key).filter_by(owner=current_owner(), part=0))
        if await _has_every_row(connection):
            await store.discard_choices(connection, chosen.keys() - set(there))
    await bring_up_to_date()


async def _copy(connection: AsyncConnection) -> list[tuple[Any, ...]]:
    """The rows of a new copy, if one is needed."""
    rows: list[tuple[Any, ...]] = []
    if await _has_every_row(connection):
        return rows
    basis, written = await _basis(connection), cache(dt.date.isoformat)
    assigned, ruled = basis.assigned, basis.ruled.category_of
    for place, (key, row, flows) in enumerate(await reading.sort_transactions(connection, as_chosen=False)):
        amount = f"{row.amount:f}"
        cents = amount.lstrip("-") if amount[-3:-2] == "." else f"{abs(row.amount):.2f}"
        words = f"{fold(row.description)} {cents}".replace(".", " ")
        about = (key, written(row.date), row.account, row.currency, row.description, words, amount)
        if len(flows) == 1 and key not in assigned:  # what `_rows` would give, in half the time
            ours = str(flows[0].category)
            rows.append((place, 0, *about, ours, ruled(row.description) or ours, float(amount)))
        else:
            ours = str(write_parts({flow.category: flow.transaction.amount for flow in flows}))
            rows += _rows(place, (*about, ours), basis.parts(key, row.description, amount, ours))
    return rows


async def _move(connection: AsyncConnection, old: _Basis, new: _Basis) -> None:
    """Put in their categories the transactions for which a rule or a choice has changed."""
    c, mine = register.c, register.c.owner == current_owner()
    terms = [_may_match(phrase) for phrase in old.rules | new.rules if old.rules.get(phrase) != new.rules.get(phrase)]
    terms += [c.key == key for key in old.assigned | new.assigned if old.assigned.get(key) != new.assigned.get(key)]
    query = select(c.place, c.category, c.key, c.description, c.amount, c.parts).where(mine, c.part == 0)
    if len(terms) <= _MOST_TERMS:
        query = query.where(or_(false(), *terms))
    moved: dict[str, list[int]] = defaultdict(list)
    for place, was, key, description, amount, ours in (await connection.execute(query)).all():
        if key in old.assigned or key in new.assigned or "=" in ours:  # it may be split, before or after
            gone = (await connection.execute(delete(register).where(mine, c.place == place).returning(register))).all()
            rows = _rows(place, gone[0][3:11], new.parts(key, description, amount, ours))
            await store.insert_rows(connection, register, current_owner(), list(rows))
        elif (category := new.ruled.category_of(description) or ours) != was:
            moved[category].append(place)
    for category, places in moved.items():
        for start in range(0, len(places), _BATCH):
            chosen = update(register).where(mine, c.place.in_(places[start : start + _BATCH]))
            await connection.execute(chosen.values(category=category))
