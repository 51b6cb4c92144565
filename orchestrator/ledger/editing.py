"""Changes by hand. An edit is stored as an import of its own, so it can be undone like one."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import TypeVar

from babel.numbers import is_currency
from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.errors import BadInput, NotFound
from advisor_core.market.tickers import is_symbol, normalize
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.owners import current_owner
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import filing, reading, standing, store, tables
from orchestrator.ledger.categories import Category, fold
from orchestrator.ledger.records import Account, AccountType, Import, Position, Scope, Statement, by_account

T = TypeVar("T")

DEFAULT_ACCOUNT = "Brokerage"
DEFAULT_CURRENCY = "USD"
LARGEST = Decimal(10) ** 15
"""More money or shares than anyone has, and well within the 28 digits of decimal arithmetic."""


def checked_currency(code: str) -> str:
    """An ISO 4217 code, in capitals."""
    if not is_currency(code.strip().upper()):
        raise BadInput(f"{code!r} is not a currency. Give its three-letter code, such as USD or EUR.")
    return code.strip().upper()


@heavy_unless(store.is_small)
async def set_holding(
    ticker: str,
    quantity: Decimal,
    *,
    account: str | None = None,
    account_type: AccountType | None = None,
    cost: Decimal | None = None,
    acquired: date | None = None,
    currency: str | None = None,
    add: bool = False,
) -> int:
    """Set what an account holds of a security (0 removes it), or `add` a lot. Returns the number that undoes it.

    `cost` is for all of `quantity`. Left out, it stays the same per share.
    """
    ticker = _symbol(ticker)
    for name, value in (("quantity", quantity), ("cost", cost)):
        if value is not None and not (value.is_finite() and 0 <= value < LARGEST):
            raise BadInput(f"The {name} must be zero or a positive number, not {value}.")
    if acquired and acquired > date.today():
        raise BadInput(f"{acquired} is in the future. Give the day that the shares were bought.")
    async with store.changing_after(_each_account(standing.holdings_of)) as (connection, known):
        held = {a: h for a, holdings in known.items() for h in holdings if h.ticker == ticker}
        target = await _account(connection, account, list(held or known), account_type, currency)
        old = held.get(target)
        if not quantity and (add or not old):
            raise BadInput(f"Give a quantity above zero: {target.name} has no {ticker} to remove that way.")
        money = checked_currency(currency) if currency else old.currency if old else target.currency
        if old and money != old.currency and (add or cost is None):
            raise BadInput(f"The cost of {ticker} in {target.name} is in {old.currency}. Give this in it too.")
        rows = [Position(target.name, ticker, quantity, money, cost, acquired)]
        if old and add:
            rows += [replace(rows[0], quantity=lot.quantity, cost=lot.cost, acquired=lot.acquired) for lot in old.lots]
        elif old:
            kept = None if old.cost is None else round(old.cost * quantity / old.quantity, 2)
            days = {lot.acquired for lot in old.lots}
            day = acquired or (days.pop() if len(days) == 1 else None)
            rows = [replace(rows[0], cost=kept if cost is None else cost, acquired=day)]
        edit = store.prepare(connection, Statement(target, Scope.EDIT, date.today(), positions=rows))
        return await store.save(connection, "portfolio", f"{'Added' if add else 'Set'} {ticker}", 1, [edit])


@heavy_unless(store.is_small)
async def set_cash(
    amount: Decimal, *, account: str | None = None, account_type: AccountType | None = None, currency: str | None = None
) -> int:
    """Set an investment account's cash as of today. Returns the number that undoes it."""
    if not amount.is_finite() or abs(amount) >= LARGEST:
        raise BadInput(f"{amount} is not an amount of cash. Give a number.")
    async with store.changing_after(_each_account(standing.cash_of)) as (connection, known):
        target = await _account(connection, account, list(known), account_type, currency)
        balances = {cash.currency: cash.amount for cash in known.get(target, ())}
        balances[checked_currency(currency) if currency else target.currency] = amount
        edit = store.prepare(connection, Statement(target, Scope.EDIT, date.today(), dated=False, balances=balances))
        return await store.save(connection, "portfolio", "Set cash", 1, [edit])


async def edit_account(name: str, *, new_name: str | None = None, account_type: AccountType | None = None) -> Account:
    """Rename an account, or correct its type."""
    async with store.changing() as connection:
        accounts = await store.accounts(connection)
        if not (old := filing.named(name, accounts)):
            names = ", ".join(account.name for account in accounts) or "none yet"
            raise NotFound(f"There is no account named {name!r}. Your accounts: {names}.")
        new = replace(old, name=filing.checked_name(new_name or old.name), type=account_type or old.type)
        check_type(old, new.type)
        if filing.named(new.name, accounts) not in (None, old):
            raise BadInput(f"There is already an account named {new.name!r}. Choose another name.")
        table = tables.accounts
        chosen = update(table).where(table.c.owner == current_owner(), table.c.name == old.name)
        await connection.execute(chosen.values(name=new.name, type=new.type))
    return new


@heavy_unless(store.is_small)
async def rename_security(old: str, new: str) -> str:
    """Know a security by another ticker, in what is stored and in later imports. Returns it in Yahoo's spelling."""
    old, new = old.strip().upper(), _symbol(new)
    async with store.changing_after(partial(store.load, kind="portfolio")) as (connection, statements):
        if not any(row.ticker == old for s in statements for rows in (s.positions, s.trades) for row in rows):
            where = ByScreen("with `advisor portfolio show`", "on the Portfolio page")
            raise NotFound(Message("No holding or trade has the ticker {old}. See them {where}.", old=old, where=where))
        earlier = [written for written, name in (await store.preferences(connection, "ticker")).items() if name == old]
        for written in {old, *earlier}:
            await store.remember(connection, "ticker", written, new)
    return new


@heavy_unless(store.is_small)
async def set_category(phrase: str, category: Category) -> int:
    """Put the transactions whose description holds `phrase` in a category. Returns how many there are so far."""
    if not (words := fold(phrase)):
        raise BadInput("Give a word or phrase from the transactions' description, such as the merchant's name.")
    async with store.changing() as connection:
        await store.remember(connection, "category", words, category)
    return sum(words in fold(row.description) for row in await reading.transactions())


@heavy_unless(store.is_small)
async def undo(number: int | None = None, kind: store.Kind | None = None) -> Import:
    """Take back an import or an edit: by default, the last."""
    made = await reading.past_imports(kind)
    chosen = next((entry for entry in reversed(made) if number in (None, entry.id)), None)
    if chosen is None:
        numbers = ", ".join(str(entry.id) for entry in made)
        raise NotFound(f"There is no import {number}. Choose from {numbers}." if made else "There is nothing to undo.")
    async with store.changing() as connection:
        await store.discard(connection, chosen.id)
    return chosen


def check_type(account: Account, wanted: AccountType) -> None:
    """Refuse to treat an investment account as a bank account, or the reverse."""
    if account.type.invests != wanted.invests:
        kinds = " or ".join(kind for kind in AccountType if kind.invests == account.type.invests)
        raise BadInput(f"{account.name} is a {kinds} account, and its type cannot be {wanted}.")


def _each_account(read: Callable[[list[Statement]], T]) -> Callable[[AsyncConnection], Awaitable[dict[Account, T]]]:
    async def plan(connection: AsyncConnection) -> dict[Account, T]:
        return {account: read(its) for account, its in by_account(await store.load(connection, "portfolio")).items()}

    return plan


def _symbol(text: str) -> str:
    if not is_symbol(ticker := normalize(text)):
        raise BadInput(f"{ticker!r} is not a ticker. Give one such as VTI or BP.L.")
    return ticker


async def _account(
    connection: AsyncConnection,
    name: str | None,
    likely: list[Account],
    account_type: AccountType | None,
    currency: str | None,
) -> Account:
    """The investment account that an edit is for, which may be new."""
    if account_type and not account_type.invests:
        raise BadInput("Holdings belong in a taxable, ira or roth account.")
    likely = [account for account in likely if account_type in (None, account.type)]
    if not name and len(likely) > 1:
        option, names = ByScreen("--account", "the field “Account”"), [account.name for account in likely]
        raise BadInput(Message("Say which account with {option}: {names}.", option=option, names=names))
    accounts = await store.accounts(connection)
    if found := filing.named(name, accounts) if name else next(iter(likely), None):
        check_type(found, AccountType.TAXABLE)
        if account_type not in (None, found.type):
            fix = ByScreen("Change that with `advisor portfolio account`.", "Change that under Corrections.")
            raise BadInput(sentences(f"The type of {found.name} is {found.type}.", fix))
        return found
    name = filing.checked_name(name or DEFAULT_ACCOUNT)
    account_type = account_type or filing.type_from(name)
    return filing.unused(Account(name, account_type, checked_currency(currency or DEFAULT_CURRENCY)), accounts)
