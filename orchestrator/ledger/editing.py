"""Changes by hand to holdings and accounts. Each is an entry of the log, so it can be undone like an import."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial

from babel.numbers import is_currency
from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.errors import BadInput, NotFound
from advisor_core.market.tickers import is_symbol, normalize
from advisor_core.messages import ByScreen, Message, sentences
from orchestrator.heavy import heavy_unless
from orchestrator.ledger import filing, reading, register, store
from orchestrator.ledger.book import keep_book
from orchestrator.ledger.log import AccountEdit, Log, TickerEdit, named
from orchestrator.ledger.lots import quantity_of, recounted
from orchestrator.ledger.records import Account, AccountType, Holding, Import, Lot, Position, Scope, Statement

DEFAULT_ACCOUNT = "Brokerage"
DEFAULT_CURRENCY = "USD"
LARGEST = Decimal(10) ** 15
"""More money or shares than anyone has, and well within the 28 digits of decimal arithmetic."""
SMALLEST = Decimal(10) ** -18
"""A wei, the finest unit that anything is held in."""


def checked_currency(code: str) -> str:
    """An ISO 4217 code, in capitals."""
    if not is_currency(code.strip().upper()):
        raise BadInput(f"{code!r} is not a currency. Give its three-letter code, such as USD or EUR.")
    return code.strip().upper()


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

    `cost` is for all of `quantity`. The lots that are held keep their dates and costs, as `lots.recounted` has it.
    """
    lots = [Lot(quantity, cost, acquired)]
    return await _state_lots(ticker, lots, Scope.ADD if add else Scope.SET, account, account_type, currency)


async def set_lots(ticker: str, lots: Sequence[Lot], *, account: str | None = None) -> int:
    """Replace a holding's lots with these. Returns the number that undoes it."""
    return await _state_lots(ticker, lots or [Lot(Decimal(0))], Scope.EDIT, account, None, None)


@heavy_unless(store.is_small)
async def _state_lots(
    ticker: str,
    lots: Sequence[Lot],
    scope: Scope,
    account: str | None,
    account_type: AccountType | None,
    currency: str | None,
) -> int:
    for lot in lots:
        for name, value in (("quantity", lot.quantity), ("cost", lot.cost)):
            if value is not None and not (value.is_finite() and (value == 0 or SMALLEST <= value < LARGEST)):
                raise BadInput(f"The {name} must be zero or a positive number, not {value}.")
        if lot.acquired and lot.acquired > date.today():
            raise BadInput(f"{lot.acquired} is in the future. Give the day that the shares were bought.")
    async with store.changing_after(_holdings) as (connection, holdings):
        log = await store.log(connection)
        # A fund with no ticker is held under its name.
        ticker = next((h.ticker for h in holdings if h.ticker.casefold() == ticker.casefold()), "") or _symbol(ticker)
        held = {h.account: h for h in holdings if h.ticker == log.tickers.get(ticker, ticker)}
        edit = _edit_of(log, scope, account, list(held), account_type, currency)
        target = log.accounts.get(edit.key, edit.account)
        old = held.get(target.name) if edit.key else None
        if not any(lot.quantity for lot in lots) and (scope is Scope.ADD or not old):
            raise BadInput(f"Give a quantity above zero: {target.name} has no {ticker} to remove that way.")
        money = checked_currency(currency) if currency else old.currency if old else target.currency
        if old and money != old.currency and (scope is Scope.ADD or lots[0].cost is None):
            raise BadInput(f"The cost of {ticker} in {target.name} is in {old.currency}. Give this in it too.")
        if old and scope is Scope.SET and lots[0].acquired and _would_lose_dates(old, lots[0]):
            how = ByScreen("`advisor portfolio add` adds a purchase, and the Portfolio page edits each lot.")
            raise BadInput(sentences(f"{ticker} has lots of several dates, which one date would replace.", how))
        edit.positions = [Position("", ticker, lot.quantity, money, lot.cost, lot.acquired) for lot in lots]
        count = f"{quantity_of(lots).normalize():,f}"
        said = f"Added {count} {ticker}" if scope is Scope.ADD else f"Set {ticker} to {count}"
        if scope is Scope.EDIT:
            said = f"Edited the lots of {ticker}" if quantity_of(lots) else f"Removed {ticker}"
        return await store.save(connection, "portfolio", said, [store.prepare(connection, edit)], added=1)


async def _holdings(connection: AsyncConnection) -> list[Holding]:
    return keep_book(await store.load(connection, "portfolio"), await reading.known_splits(connection)).holdings


def _would_lose_dates(held: Holding, told: Lot) -> bool:
    """Whether one date could go only in place of several."""
    days = {lot.acquired for lot in recounted(held.lots, replace(told, acquired=None))}
    return len(days) > 1 and None not in days


async def set_cash(
    amount: Decimal, *, account: str | None = None, account_type: AccountType | None = None, currency: str | None = None
) -> int:
    """Set an investment account's cash as of today. Returns the number that undoes it."""
    if not amount.is_finite() or not (amount == 0 or SMALLEST <= abs(amount) < LARGEST):
        raise BadInput(f"{amount} is not an amount of cash. Give a number.")
    async with store.changing() as connection:
        log = await store.log(connection)
        edit = _edit_of(log, Scope.EDIT, account, [], account_type, currency)
        code = checked_currency(currency) if currency else log.accounts.get(edit.key, edit.account).currency
        edit.balances[code] = amount
        return await store.save(
            connection, "portfolio", f"Set cash to {amount:,f} {code}", [store.prepare(connection, edit)], added=1
        )


async def edit_account(
    name: str, *, new_name: str | None = None, account_type: AccountType | None = None, currency: str | None = None
) -> Account:
    """Rename an account, or correct its type, or the currency that was assumed for its files."""
    async with store.changing() as connection:
        log = await store.log(connection)
        accounts = log.accounts.values()
        if not (old := named(name, accounts)):
            names = ", ".join(account.name for account in accounts) or "none yet"
            raise NotFound(f"There is no account named {name!r}. Your accounts: {names}.")
        new_name = filing.checked_name(new_name) if new_name and new_name != old.name else None
        currency = checked_currency(currency) if currency else old.currency
        new = replace(old, name=new_name or old.name, type=account_type or old.type, currency=currency)
        check_type(old, new.type)
        if named(new.name, accounts) not in (None, old):
            raise BadInput(f"There is already an account named {new.name!r}. Choose another name.")
        said = f"Renamed {old.name} to {new.name}" if new_name else f"Made {old.name} {new.type}"
        if new_name and new.type is not old.type:
            said += f", and made it {new.type}"
        kind: store.Kind = "portfolio" if old.type.invests else "budget"
        edit = AccountEdit(log.key_of(old), new_name, account_type, currency if currency != old.currency else None)
        if edit.currency:
            statements = await store.load(connection, kind, transactions=False)
            if not any(each.assumed_currency for each in statements if each.key == edit.key):
                problem = "The currency of {name} was stated, not assumed. Undo its import, and import it in another."
                raise BadInput(Message(problem, name=old.name))
            said = f"{said}, in {currency}" if new_name or account_type else f"Put {old.name} in {currency}"
        if new_name or account_type or edit.currency:
            await store.save(connection, kind, said, edits=[edit])
    return new


@heavy_unless(store.is_small)
async def rename_security(old: str, new: str) -> str:
    """Know a security by another ticker, in what is stored and in later imports. Returns it in Yahoo's spelling."""
    old, new = old.strip(), _symbol(new)
    async with store.changing_after(partial(store.load_apart, kind="portfolio")) as (connection, statements):
        tickers = {ticker for statement in statements for ticker in statement.tickers}
        if not (found := next((ticker for ticker in tickers if ticker.casefold() == old.casefold()), None)):
            where = ByScreen("with `advisor portfolio show`", "on the Portfolio page")
            raise NotFound(Message("No holding or trade has the ticker {old}. See them {where}.", old=old, where=where))
        await store.save(connection, "portfolio", f"Renamed {found} to {new}", edits=[TickerEdit(found, new)])
    return new


@heavy_unless(store.is_small)
async def undo(number: int | None = None, kind: store.Kind | None = None) -> Import:
    """Take back an import or an edit: by default, the last."""
    made = await reading.past_imports(kind)
    chosen = next((entry for entry in reversed(made) if number in (None, entry.id)), None)
    if chosen is None:
        numbers = ", ".join(str(entry.id) for entry in made[-20:])
        raise NotFound(f"There is no import {number}. Choose from {numbers}." if made else "There is nothing to undo.")
    async with store.changing() as connection:
        await store.discard(connection, chosen.id, "budget" if chosen.kind == "budget" else "portfolio")
    if chosen.kind == "budget":
        await register.drop_stray_choices()
    return chosen


def check_type(account: Account, wanted: AccountType) -> None:
    """Refuse to treat an investment account as a bank account, or the reverse."""
    if account.type.invests != wanted.invests:
        kinds = " or ".join(kind for kind in AccountType if kind.invests == account.type.invests)
        raise BadInput(f"{account.name} is a {kinds} account, and its type cannot be {wanted}.")


def _symbol(text: str) -> str:
    if not is_symbol(ticker := normalize(text)):
        raise BadInput(f"{ticker!r} is not a ticker. Give one such as VTI or BP.L.")
    return ticker


def _edit_of(
    log: Log, scope: Scope, name: str | None, holders: list[str], kind: AccountType | None, currency: str | None
) -> Statement:
    """An empty statement of today for the investment account that an edit means, which may be new."""
    if kind and not kind.invests:
        raise BadInput("Holdings belong in a taxable, ira or roth account.")
    accounts = [a for a in log.accounts.values() if a.type.invests and kind in (None, a.type)]
    likely = [account for account in accounts if account.name in holders] or accounts
    if not name and len(likely) > 1:
        option, names = ByScreen("--account", "the field “Account”"), [account.name for account in likely]
        raise BadInput(Message("Say which account with {option}: {names}.", option=option, names=names))
    if found := named(name, log.accounts.values()) if name else next(iter(likely), None):
        check_type(found, AccountType.TAXABLE)
        if kind not in (None, found.type):
            fix = ByScreen("Change that with `advisor portfolio account`.", "Change that under Accounts.")
            raise BadInput(sentences(f"The type of {found.name} is {found.type}.", fix))
    name = found.name if found and name else filing.checked_name(name or DEFAULT_ACCOUNT)
    opened = Account(name, kind or filing.type_from(name), checked_currency(currency or DEFAULT_CURRENCY))
    return Statement(opened, scope, date.today(), dated=False, key=log.key_of(found) if found else "")
