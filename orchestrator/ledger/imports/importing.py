"""Previewing a file, and committing it to the ledger: all of it, or nothing."""

import base64
from collections import Counter
from copy import copy
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import PureWindowsPath

from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.db import database
from advisor_core.errors import BadInput
from advisor_core.message_json import written
from advisor_core.messages import ByScreen, Message, sentences
from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.language import voice
from orchestrator.ledger import editing, filing, repeats, standing, store
from orchestrator.ledger.imports import columns, files, grid
from orchestrator.ledger.imports.options import Options, Refused, Role, changes_that, control
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import (
    SAMPLE_ROWS,
    BudgetState,
    Column,
    Imported,
    PortfolioState,
    Preview,
    TableView,
    Totals,
)
from orchestrator.ledger.imports.securities import ISIN
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import (
    ZERO,
    Account,
    Position,
    Scope,
    Statement,
    Trade,
    Transaction,
    by_account,
    newest,
)
from orchestrator.ledger.store import Kind

MOST_ACCOUNTS = 200
"""In one file. Each is compared with all the others, and no household has so many."""
_REMEMBERED = {"columns", "dates", "decimal", "spending"}


@dataclass
class _Change:
    """What storing a file's statements would do."""

    statements: list[Statement] = field(default_factory=list)
    added: int = 0
    duplicates: int = 0
    alters: bool = False


@heavy
async def preview(kind: Kind, data: bytes, file_name: str, options: Options | None = None) -> Preview:
    """What importing a file would do. Nothing is saved, and a refusal is returned beside what was understood."""
    reading = _begin(file_name, options)
    try:
        statements = await _read(reading, kind, data)
        async with database.transaction() as connection:
            return _describe(reading, await _file(connection, reading, kind, statements))
    except BadInput as error:
        refusal = {"refused": _message(reading, error), "option": getattr(error, "option", None)}
        return _describe(reading, _Change()).model_copy(update=refusal)


@heavy
async def commit(kind: Kind, data: bytes, file_name: str, options: Options | None = None) -> Imported:
    """Import a file, or raise `Refused` and change nothing."""
    reading, number = _begin(file_name, options), None
    try:
        statements = await _read(reading, kind, data)
        notes = reading.notes

        async def plan(connection: AsyncConnection) -> tuple[_Change, list[store.Prepared]]:
            reading.notes = list(notes)  # those of a plan that was overtaken no longer hold
            change = await _file(connection, reading, kind, statements)
            return change, [store.prepare(connection, filed) for filed in change.statements if change.alters]

        async with store.changing_after(plan) as (connection, (change, prepared)):
            if change.alters:
                number = await store.save(connection, kind, reading.file_name, change.added, prepared)
            if options and options.columns:
                await _remember(connection, reading, kind)
    except BadInput as error:
        said = sentences(_message(reading, error), "Nothing was imported.")
        raise Refused(said, getattr(error, "option", None)) from None
    return Imported(**dict(_describe(reading, change)), import_id=number)


@heavy
async def import_upload(kind: Kind, content: str, file_name: str, options: Options, *, save: bool) -> bytes:
    """The page's JSON of `commit`, or of `preview`, for a file in base64. Decoding and encoding are heavy too."""
    try:
        data = base64.b64decode(content)
    except ValueError:
        raise BadInput("content: this is not base64. Encode the file's bytes as that.") from None
    result = await (commit if save else preview)(kind, data, file_name, options)
    said = written({"refused": result.refused, "notes": result.notes}, voice("en", "page"))
    return result.model_copy(update=said).model_dump_json().encode()


async def portfolio_state() -> PortfolioState:
    """The holdings that all imports and edits come to."""
    totals: dict[str, Decimal] = {}
    for holding in await ledger.holdings():
        totals[holding.ticker] = totals.get(holding.ticker, ZERO) + holding.quantity
    return PortfolioState(holdings={ticker: f"{totals[ticker].normalize():f}" for ticker in sorted(totals)})


async def budget_state() -> BudgetState:
    """The transactions that all imports come to."""
    rows = await ledger.transactions()
    nothing = Decimal("0.00")
    totals = {
        currency: Totals(
            money_in=sum((row.amount for row in rows if row.currency == currency and row.amount > 0), nothing),
            money_out=sum((-row.amount for row in rows if row.currency == currency and row.amount < 0), nothing),
        )
        for currency, _ in Counter(row.currency for row in rows).most_common()
    }
    currency, main = next(iter(totals.items()), (None, Totals(money_in=nothing, money_out=nothing)))
    first, last = (rows[0].date, rows[-1].date) if rows else (None, None)
    return BudgetState(
        transactions=len(rows), **dict(main), first_date=first, last_date=last, currency=currency, by_currency=totals
    )


def _begin(file_name: str, options: Options | None) -> Reading:
    name = grid.clean(PureWindowsPath(file_name).name.encode(errors="replace").decode())
    return Reading(name[-200:] or "file", options or Options())


def _message(reading: Reading, error: BadInput) -> Message:
    template = "{file}, {problem}" if isinstance(error, Refused) and error.located else "{file}: {problem}"
    return Message(template, file=reading.file_name, problem=error.message)


async def _read(reading: Reading, kind: Kind, data: bytes) -> list[Statement]:
    async with database.transaction() as connection:
        saved = await store.preferences(connection, "layout")
    remembered = {
        key.removeprefix(f"{kind}:"): Options.model_validate_json(value)
        for key, value in saved.items()
        if key.startswith(f"{kind}:")
    }
    return files.read(reading, kind, data, remembered)


async def _remember(connection: AsyncConnection, reading: Reading, kind: Kind) -> None:
    for table in reading.tables:
        # By name where there is one, since the next file may have its columns in another order.
        roles = {
            table.header[index]
            if table.header[index] and table.header.count(table.header[index]) == 1
            else str(index + 1): role
            for index, role in columns.named(table, reading.options.columns).items()
        }
        said = reading.options.model_copy(update={"columns": roles}).model_dump_json(include=_REMEMBERED)
        if roles:
            await store.remember(connection, "layout", f"{kind}:{table.layout}", said)


async def _file(connection: AsyncConnection, reading: Reading, kind: Kind, statements: list[Statement]) -> _Change:
    """Put each statement under its account, and work out what is new."""
    known, accounts = await store.load(connection, kind), await store.accounts(connection)
    statements = list(map(copy, statements))  # they may be filed again
    store.rename(statements, await store.preferences(connection, "ticker"))
    if reading.options.account and len(statements) > 1:
        problem = "the file has {count} accounts, so {option} cannot name it. Leave that out."
        raise Refused(Message(problem, count=len(statements), option=control("account")))
    if len(statements) > MOST_ACCOUNTS:
        why = f"the file has {len(statements)} accounts, and the limit is {MOST_ACCOUNTS}."
        how = ByScreen("with --column ignore=NAME", "by choosing “Ignore” above it")
        fix = Message("If a column was mistaken for the account, leave it out {how}.", how=how)
        raise Refused(sentences(why, fix), "columns")
    change = _Change()
    for statement in statements:
        # Accounts that one file tells apart stay apart.
        taken = {filed.account.name for filed in change.statements}
        account = _account_for(reading, statement, [s for s in known if s.account.name not in taken], accounts)
        accounts.append(account)
        filed = filing.file_under(statement, account)
        if reading.options.as_of and filed.scope is Scope.POSITIONS:
            filed.as_of, filed.dated = reading.options.as_of, True
        earlier = [other for other in known if other.account.name == account.name]
        _weigh(reading, change, filed, earlier)
        change.statements.append(filed)
    return change


def _account_for(reading: Reading, statement: Statement, known: list[Statement], accounts: list[Account]) -> Account:
    options, proposed = reading.options, statement.account
    if options.account:
        name = filing.checked_name(options.account)
        found = filing.named(name, accounts)
        by_name = filing.type_from(name)
        is_telling = proposed.type.invests and by_name is not ledger.AccountType.TAXABLE
        proposed = replace(proposed, name=name, type=by_name if is_telling else proposed.type)
    else:
        found = filing.find_account(statement, known)
    account = found or filing.unused(proposed, accounts)
    editing.check_type(account, statement.account.type)
    if options.account_type:
        editing.check_type(account, options.account_type)
        account = replace(account, type=options.account_type)
    elif not found and account.type is ledger.AccountType.TAXABLE:
        fix = ByScreen("`advisor portfolio account` changes that.", changes_that("account_type").page)
        reading.note(f"{account.name} was taken to be taxable.", fix)
    if not found and statement.assumed_currency:
        reading.note(f"The file names no currency, so {account.currency} was assumed.", changes_that("currency"))
    return account


def _weigh(reading: Reading, change: _Change, filed: Statement, earlier: list[Statement]) -> None:
    """Count what a statement adds to its account's earlier ones, and say what the user should check."""
    name, both = filed.account.name, [*earlier, filed]
    rows = len(filed.trades) + len(filed.transactions)
    added = _count(both) - _count(earlier) if earlier else rows
    alters = bool(added) or any(other.account != filed.account for other in earlier)
    if filed.scope is Scope.POSITIONS:
        rows += len(filed.positions)
        snapshots = [other for other in both if other.scope is Scope.POSITIONS]
        if (current := newest(snapshots)) is not filed and current:
            reading.note(f"{name} already has positions of {current.as_of}, which are newer, so they stand.")
        elif not earlier or _standing(earlier) != _standing(both):
            added, alters = added + len(filed.positions), True
            if earlier:
                said = "These positions replace those of {name}. If they are another account's, use {option}."
                reading.note(Message(said, name=name, option=control("account")))
    if short := standing.oversold(both):
        reading.note(
            f"{name} sold more {', '.join(short)} than its history shows it buying. Import its earlier history or a "
            "positions file, or the quantities will be too low."
        )
    tickers = {row.ticker for row in filed.positions} | {row.ticker or "" for row in filed.trades}
    if codes := sorted(filter(ISIN.fullmatch, tickers)):
        how = ByScreen("with `advisor portfolio rename ISIN TICKER`", "under Corrections, after importing")
        reading.note(Message("No ticker is given for {codes}. Name each {how}.", codes=codes, how=how))
    change.added += added
    change.duplicates += rows - added
    change.alters |= alters


def _count(statements: list[Statement]) -> int:
    return len(repeats.distinct_trades(statements)) + len(repeats.distinct_transactions(statements))


def _standing(statements: list[Statement]) -> object:
    return standing.holdings_of(statements), standing.cash_of(statements)


def _describe(reading: Reading, change: _Change) -> Preview:
    sample: list[Position | Trade | Transaction] = []
    for statement in change.statements:
        for rows in (statement.positions, statement.trades, statement.transactions):
            sample += [replace(row, account=statement.account.name) for row in rows[:SAMPLE_ROWS]]
    return Preview(
        file=reading.file_name,
        tables=[_view(table) for table in reading.tables],
        accounts=list(by_account(change.statements)),
        sample=sample[:SAMPLE_ROWS],
        added=change.added,
        duplicates=change.duplicates,
        set_aside=reading.set_aside,
        text_lines=reading.text_lines,
        notes=reading.notes,
    )


def _view(table: Table) -> TableView:
    roles = {index: role for role, indexes in table.roles.items() for index in indexes}
    return TableView(
        columns=[
            Column(number=i + 1, name=name, role=roles.get(i, Role.IGNORE)) for i, name in enumerate(table.header)
        ],
        rows=[[row.cell(index) for index in range(len(table.header))] for row in table.rows[:SAMPLE_ROWS]],
    )
