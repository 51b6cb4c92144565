"""The current owner's accounts and what is in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from hashlib import blake2b
from itertools import chain
from operator import attrgetter

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.owners import current_owner
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import repeats, store, tables
from orchestrator.ledger.balances import cash_of
from orchestrator.ledger.book import Book, keep_book
from orchestrator.ledger.flows import Flow, classify, divided
from orchestrator.ledger.log import Log
from orchestrator.ledger.records import (
    Account,
    AccountType,
    Cash,
    Holding,
    Import,
    Statement,
    Trade,
    Transaction,
    by_account,
)
from orchestrator.ledger.splits import Splits

_SPLITS = TypeAdapter(Splits)

Sorted = tuple[str, Transaction, list[Flow]]
"""A transaction's id, which is the same whichever file it is read from, itself, and its part in each category."""


async def _each_account(kind: store.Kind | None) -> list[list[Statement]]:
    async with database.transaction() as connection:
        return list(by_account(await store.load(connection, kind)).values())


async def choices() -> Log:
    """The owner's rules, categories, limits and tickers."""
    async with database.transaction() as connection:
        return await store.log(connection)


async def accounts() -> list[Account]:
    """Investment, bank and card accounts, in the order that they were added."""
    return list((await choices()).accounts.values())


async def known_splits(connection: AsyncConnection) -> dict[str, Splits]:
    """What the market last said of the owner's securities."""
    rows = await connection.execute(select(tables.splits).filter_by(owner=current_owner()))
    return {row.ticker: _SPLITS.validate_json(row.record) for row in rows}


async def splits_of(tickers: Iterable[str]) -> dict[str, str]:
    """How and when those of these securities split that have, in words."""
    async with database.transaction() as connection:
        known = await known_splits(connection)
    return {
        ticker: " and ".join(each)
        for ticker in sorted(known.keys() & set(tickers))
        if (each := [f"{r.numerator} for {r.denominator} on {day}" for day, r in known[ticker].real.items()])
        and not known[ticker].unlike
    }


async def split_notes(tickers: Iterable[str]) -> list[str]:
    """Why the shares of some of these securities are not as a file gave them."""
    return [f"The shares of {t} are counted after it split {how}." for t, how in (await splits_of(tickers)).items()]


async def learn_splits(said: Mapping[str, Splits]) -> bool:
    """Keep what the market says of some securities. Returns whether any of it is news."""
    async with database.transaction() as connection:
        known = await known_splits(connection)
    news = {t: its for t, its in said.items() if its != known.get(t) and (its.ratios or t in known)}
    for ticker, its in news.items():
        async with database.transaction() as connection:
            record = {"record": _SPLITS.dump_json(its).decode()}
            row = database.upsert(connection, tables.splits).values(owner=current_owner(), ticker=ticker, **record)
            await connection.execute(row.on_conflict_do_update(index_elements=["owner", "ticker"], set_=record))
    return bool(news)


@heavy_unless(store.is_small)
async def investments() -> Book:
    """The holdings, sales and trades of all investment accounts, after the splits that are known."""
    async with database.transaction() as connection:
        statements, market = await store.load(connection, "portfolio"), await known_splits(connection)
    return keep_book(statements, market)


@heavy_unless(store.is_small)
async def holdings() -> list[Holding]:
    """Each security in each account. Cash and sweep funds are in `cash`."""
    return (await investments()).holdings


@heavy_unless(store.is_small)
async def cash(kind: store.Kind | None = None) -> list[Cash]:
    """The balances that are known: of investment accounts (`portfolio`), bank and card accounts (`budget`), or all."""
    return [balance for account in await _each_account(kind) for balance in cash_of(account)]


@heavy_unless(store.is_small)
async def trades() -> list[Trade]:
    """All activity in investment accounts as the files gave it, oldest first."""
    found = [trade for account in await _each_account("portfolio") for trade in repeats.distinct_trades(account)]
    return sorted(found, key=lambda trade: trade.date)


@heavy_unless(store.is_small)
async def transactions() -> list[Transaction]:
    """All bank and card transactions, oldest first."""
    return _transactions(await _each_account("budget"))


def _transactions(each_account: list[list[Statement]]) -> list[Transaction]:
    return sorted(chain.from_iterable(map(repeats.distinct_transactions, each_account)), key=attrgetter("date"))


async def sort_transactions(connection: AsyncConnection, *, as_chosen: bool = True) -> Iterator[Sorted]:
    """All transactions in their categories, oldest first: `as_chosen` by the owner, or as they would be otherwise."""
    each_account = by_account(await store.load(connection, "budget"))
    log = await store.log(connection) if as_chosen else Log()
    keys = {account.name: its[0].key for account, its in each_account.items()}
    cards = {account.name for account in each_account if account.type is AccountType.CARD}
    rows = _transactions(list(each_account.values()))
    return (
        (key, flow.transaction, divided(flow, log.assigned.get(key)))
        for key, flow in zip(keys_of(rows, keys), classify(rows, cards, log.rules), strict=True)
    )


def keys_of(rows: Iterable[Transaction], accounts: Mapping[str, str]) -> Iterator[str]:
    """Each transaction's id, given its account's key by name. Identical ones are told apart by their order."""
    seen, written = dict[str, int](), cache(date.isoformat)
    for row in rows:
        said = f"{accounts[row.account]} {written(row.date)} {row.amount.normalize()!s} {row.description.casefold()}"
        seen[said] = count = seen.get(said, 0) + 1
        yield blake2b(f"{count} {said}".encode(errors="replace"), digest_size=6).hexdigest()


@heavy_unless(store.is_small)
async def categorized() -> list[Flow]:
    """All transactions with their categories, oldest first. One that is split is there once for each part."""
    async with database.transaction() as connection:
        return [flow for *_, flows in await sort_transactions(connection) for flow in flows]


async def past_imports(kind: store.Kind | None = None) -> list[Import]:
    """The imports and edits that can be undone, oldest first."""
    table, stored = tables.imports, tables.statements
    mine, names = table.c.owner == current_owner(), defaultdict[int, list[str]](list)
    async with database.transaction() as connection:
        log = await store.log(connection)
        filed = select(stored.c.import_id, stored.c.account).join(table).where(mine).order_by(stored.c.id)
        for entry, key in await connection.execute(filed):
            names[entry] += [log.accounts[key].name] if key in log.accounts else []
        rows = await connection.execute(select(table).where(mine).order_by(table.c.number))
    return [
        Import(row.number, row.kind, row.source, row.made, row.added, tuple(dict.fromkeys(names[row.id])))
        for row in rows
        if kind in (None, row.kind)
    ]
