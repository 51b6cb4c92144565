"""Putting a file's statements under their accounts, and working out what that would add, change and remove."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from advisor_core.messages import ByScreen, Message, sentences
from orchestrator.ledger import aliases, editing, filing, repeats, store
from orchestrator.ledger.aliases import ISIN
from orchestrator.ledger.balances import cash_of
from orchestrator.ledger.book import Book, keep_book
from orchestrator.ledger.imports import currencies
from orchestrator.ledger.imports.options import Query, Refused, changes_that, control
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import Change
from orchestrator.ledger.log import Log, named, unused
from orchestrator.ledger.reading import known_splits
from orchestrator.ledger.records import Account, AccountType, Position, Scope, Statement, Trade, by_account, newest

MOST_ACCOUNTS = 200
"""In one file. Each is compared with all the others, and no household has so many."""
ACCOUNT_KEY = "account "
"""With its name in the file, the key of the answer on one of a file's several accounts."""

_US_ISIN = re.compile(r"US\d[A-Z\d]{8}\d")

What = Literal["shares", "cost", "cash"]


@dataclass
class Placed:
    """What storing a file's statements would do."""

    to_save: list[Statement] = field(default_factory=list)
    """As the file and the user gave them, so that nothing in them rests on another import."""
    statements: list[Statement] = field(default_factory=list)
    """The same, as they will be read."""
    changes: list[Change] = field(default_factory=list)
    added: int = 0
    duplicates: int = 0


async def place(connection: AsyncConnection, reading: Reading, kind: store.Kind, statements: list[Statement]) -> Placed:
    """Raises `Refused`, with a question, where a statement could belong to several accounts and that matters."""
    _check_count(reading, len(statements))
    known, log = await store.load_apart(connection, kind), await store.log(connection)
    accounts, placed, questions = list(log.accounts.values()), Placed(), list[Query]()
    for read in statements:
        key = f"{ACCOUNT_KEY}{read.account.name}" if len(statements) > 1 else ""
        chosen = reading.options.answers.get(key) or reading.options.account
        statement = _under_known_names(_as_told(reading, read, chosen, accounts), known)
        if chosen:
            found, doubts = filing.Filing(named(chosen, accounts))
        else:
            # Accounts that one file tells apart stay apart.
            taken = {other.account.name for other in placed.statements}
            others = [other for other in known if other.account.name not in taken]
            found, doubts = _find_account(log.settled(statement, statement.account), others)
        account = found or unused(statement.account, accounts)
        if doubts:
            questions.append(_whose(key, read.account, account, doubts))
            continue
        editing.check_type(account, statement.account.type)
        account = replace(account, type=statement.account.type) if statement.typed else account
        if not found and statement.assumed_currency:
            account = replace(account, currency=currencies.check_assumed(reading, statement, log.accounts.values()))
            statement = Log().settled(statement, replace(statement.account, currency=account.currency))
        if not found:
            accounts.append(account)
            _note_assumptions(reading, statement, account)
        if found != account:
            before = found.type if found else None
            placed.changes.append(_change(account.name, "account", "", before, account.type))
        placed.to_save.append(replace(statement, key=log.key_of(found) if found else ""))
        placed.statements.append(log.settled(statement, account))
    if questions:
        said = sentences(*(part for question in questions for part in (question.text, _flags(question))))
        raise Refused(said, questions[0].option, questions=questions)
    now = {statement.account.name: statement.account for statement in placed.statements}
    known = [replace(other, account=now.get(other.account.name, other.account)) for other in known]
    market = await known_splits(connection)
    _note_joined(reading, known, placed.statements)
    earlier, both = aliases.joined(known), aliases.joined(known + placed.statements)
    known, placed.statements = both[: len(known)], both[len(known) :]
    _weigh(reading, placed, known, keep_book(earlier, market), keep_book(both, market))
    return placed


def _find_account(statement: Statement, known: list[Statement]) -> filing.Filing:
    """Each account is compared under the tickers that it would have with this statement in it."""
    own = {account: aliases.tickers_in([*its, statement]) for account, its in by_account(known).items()}
    tickers = {code: ticker for its in own.values() for code, ticker in its.items()}
    return filing.find_account(aliases.under(tickers, statement), [aliases.under(tickers, other) for other in known])


def _note_joined(reading: Reading, known: list[Statement], new: list[Statement]) -> None:
    each_account = by_account(known)
    for account, its in by_account(new).items():
        earlier = each_account.get(account, [])
        for code, ticker in sorted(aliases.tickers_in(earlier + its).items() - aliases.tickers_in(earlier).items()):
            fix = ByScreen(f"If it is not, run `advisor portfolio rename {shlex.quote(code)} TICKER`.")
            reading.note(f"{code} was taken to be {ticker}, which has the same name.", fix)


def _check_count(reading: Reading, count: int) -> None:
    if reading.options.account and count > 1:
        problem = "the file has {count} accounts, so {option} cannot name it. Leave that out."
        raise Refused(Message(problem, count=count, option=control("account")))
    if count > MOST_ACCOUNTS:
        why = f"the file has {count} accounts, and the limit is {MOST_ACCOUNTS}."
        how = ByScreen("with --column ignore=NAME", "by choosing “Ignore” above it")
        fix = Message("If a column was mistaken for the account, leave it out {how}.", how=how)
        raise Refused(sentences(why, fix), "columns")


def _as_told(reading: Reading, statement: Statement, name: str | None, accounts: list[Account]) -> Statement:
    """A copy of a statement, with the name, the type and the day that the user gave."""
    options, account = reading.options, statement.account
    if name:
        name = found.name if (found := named(name, accounts)) else filing.checked_name(name)
        is_telling = account.type.invests and filing.type_from(name) is not AccountType.TAXABLE
        account = replace(account, name=name, type=filing.type_from(name) if is_telling else account.type)
    if options.account_type:
        editing.check_type(account, options.account_type)
        account = replace(account, type=options.account_type)
    told = replace(statement, account=account, typed=bool(options.account_type))
    if options.as_of and told.scope is Scope.POSITIONS:
        told.as_of, told.dated = options.as_of, True
    return told


def _under_known_names(statement: Statement, known: list[Statement]) -> Statement:
    """A security that is already held under its name stays so when a file gives its CUSIP, or it would count twice."""
    coded = {(row.name, row.ticker) for row in _rows([statement]) if _US_ISIN.fullmatch(row.ticker or "")}
    held = {row.ticker for row in _rows(known)} if coded else set()
    uses = Counter(name for name, _ in coded)
    names = {code: name for name, code in coded if name in held and uses[name] == 1 and code not in held}
    return aliases.under({code: name for code, name in names.items() if code}, statement)


def _rows(statements: list[Statement]) -> Iterator[Position | Trade]:
    for statement in statements:
        yield from statement.positions
        yield from statement.trades


def _whose(key: str, in_file: Account, new: Account, doubts: Sequence[Account]) -> Query:
    choices = [(a.name, a.name if a.name.lower() == a.type else f"{a.name} ({a.type})") for a in doubts]
    asked = "Which account is {name}?" if key else "The file does not say whose it is. Which account is it for?"
    return Query(
        option="answers" if key else "account",
        key=key,
        text=Message(asked, name=in_file.name),
        choices=[*choices, (new.name, "A new account")],
    )


def _flags(question: Query) -> ByScreen:
    *known, new = (f'"{question.key}={value}"' if question.key else f'"{value}"' for value, _ in question.choices)
    flag = ByScreen("--answer" if question.key else "--account").terminal
    return ByScreen(
        f"Run again with {' or '.join(f'{flag} {each}' for each in known)}, or with a new name such as {flag} {new}."
    )


def _note_assumptions(reading: Reading, statement: Statement, account: Account) -> None:
    is_said = statement.typed or account.name.lower().startswith(AccountType.TAXABLE)
    if account.type is AccountType.TAXABLE and statement.assumed_type and not is_said:
        fix = ByScreen("`advisor portfolio account` changes that.", changes_that("account_type").page)
        reading.note(f"{account.name} was taken to be taxable.", fix)
    if statement.assumed_currency:
        command = f"advisor {'portfolio' if account.type.invests else 'budget'} account {shlex.quote(account.name)}"
        flag, field = changes_that("currency")
        fix = ByScreen(f"{flag} Afterwards, `{command} --currency CODE` does.", field)
        reading.note(f"The file names no currency, so {account.currency} was assumed.", fix)


def _weigh(reading: Reading, placed: Placed, known: list[Statement], before: Book, after: Book) -> None:
    """Count what the statements add to the earlier ones, and say what the user should check."""
    each_account = by_account(known)
    for account, new in by_account(placed.statements).items():
        earlier = each_account.get(account, [])
        both = earlier + new
        rows = sum(len(s.trades) + len(s.transactions) for s in new)
        added = _count(both) - _count(earlier) if len(both) > 1 else rows
        if added and not account.type.invests:
            placed.changes.append(_change(account.name, "transactions", "", None, Decimal(added)))
        changes = [*_differences(account.name, _figures(account, before, earlier), _figures(account, after, both))]
        placed.changes += changes
        positions = sum(len(statement.positions) for statement in new)
        current = newest([other for other in both if other.scope is Scope.POSITIONS])
        if positions and current and not any(current is statement for statement in new):
            reading.note(f"{account.name} already has positions of {current.as_of}, which are newer, so they stand.")
        elif changes or not earlier:
            added += positions
        _note_oversold(reading, account.name, after)
        if codes := sorted(filter(ISIN.fullmatch, {row.ticker or "" for row in _rows(new)})):
            how = ByScreen("with `advisor portfolio rename ISIN TICKER`", "by opening its row, after importing")
            said = "No ticker is given for {codes}, so each is priced by its listing. If it has none, name it {how}."
            reading.note(Message(said, codes=codes, how=how))
        placed.added += added
        placed.duplicates += rows + positions - added


def _note_oversold(reading: Reading, account: str, book: Book) -> None:
    if not (short := [ticker for name, ticker in book.oversold if name == account]):
        return
    said = f"{account} sold more {', '.join(short)} than its history shows it buying."
    held = [each.ticker for each in book.holdings if each.account == account]
    if held and (codes := [code for code in (*short, *held) if not aliases.is_ticker(code)]):
        how = ByScreen("with `advisor portfolio rename OLD TICKER`", "by opening its row, after importing")
        fix = "If one security is also here as {codes}, give that its ticker {how}. If not, import the earlier history."
        reading.note(said, Message(fix, codes=codes, how=how))
    else:
        reading.note(said, "Import its earlier history or a positions file, or the quantities will be too low.")


def _count(statements: list[Statement]) -> int:
    return len(repeats.distinct_trades(statements)) + len(repeats.distinct_transactions(statements))


def _figures(account: Account, book: Book, statements: list[Statement]) -> dict[tuple[What, str], Decimal | None]:
    found: dict[tuple[What, str], Decimal | None] = {}
    for held in book.holdings:
        if held.account == account.name:
            found |= {("shares", held.ticker): held.quantity, ("cost", held.ticker): held.cost}
    return found | {("cash", cash.currency): cash.amount for cash in (cash_of(statements) if statements else ())}


def _differences(
    account: str, before: Mapping[tuple[What, str], Decimal | None], after: Mapping[tuple[What, str], Decimal | None]
) -> Iterator[Change]:
    for what, name in {**before, **after}:
        # A cost moves with its shares, and is news only where they stay the same.
        is_implied = what == "cost" and before.get(("shares", name)) != after.get(("shares", name))
        if (old := before.get((what, name))) != (new := after.get((what, name))) and not is_implied:
            yield _change(account, what, name, old, new)


def _change(
    account: str, what: What | Literal["account", "transactions"], name: str, *sides: Decimal | str | None
) -> Change:
    before, after = (f"{side.normalize():f}" if isinstance(side, Decimal) else side for side in sides)
    action: Literal["added", "changed", "removed"] = "added" if before is None else "changed" if after else "removed"
    return Change(action=action, account=account, what=what, name=name, before=before, after=after)
