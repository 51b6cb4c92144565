"""Which account a new statement belongs to. Many files do not say, and a wrong answer would count things twice."""

import re
from dataclasses import replace

from advisor_core.errors import BadInput
from advisor_core.messages import ByScreen, sentences
from orchestrator.ledger import repeats, standing
from orchestrator.ledger.records import ZERO, Account, AccountType, Scope, Statement, by_account

NAME_LENGTH = 40
_LONGEST_LABEL = 100
_NUMBER = re.compile(r"\S*\d(?:[^\s\d]*\d| \d){2,}\S*|\S*(?:[Xx]{3}|[*#•]{2})\S*")
_PLAN = re.compile(r"(?:401|403|457|529)\(?[a-z]?\)?", re.IGNORECASE)
_TAX_FREE = re.compile(r"(?<![a-z])(?:roth(?:ira)?|tfsa|(?-i:ISA|isa))(?![a-z])", re.IGNORECASE)
_DEFERRED = re.compile(r"(?<![a-z])(?:ira|rollover|40[13] ?\(?[kb]|457\(?b|rrsp|sipp)(?![a-z])", re.IGNORECASE)


def type_from(label: str) -> AccountType:
    """The type of investment account that a label names, or else taxable."""
    if _TAX_FREE.search(label):
        return AccountType.ROTH
    return AccountType.IRA if _DEFERRED.search(label) else AccountType.TAXABLE


def account_name(label: str) -> str:
    """A label without anything that could be an account number: names are shown to models."""
    words = _NUMBER.sub(
        lambda found: found[0] if _PLAN.fullmatch(found[0]) else "", label[:_LONGEST_LABEL].replace("_", " ")
    )
    return " ".join("".join(filter(str.isprintable, words)).split())[:NAME_LENGTH].strip(" -.,:")


def named(name: str, accounts: list[Account]) -> Account | None:
    """The account that the user means by `name`."""
    return next((account for account in accounts if account.name.casefold() == name.strip().casefold()), None)


def checked_name(name: str) -> str:
    """A name that the user chose for an account."""
    if not name.strip() or account_name(name) != " ".join(name.replace("_", " ").split()).strip(" -.,:"):
        raise BadInput(
            f"An account's name is shown to models, so give one of at most {NAME_LENGTH} characters with no "
            "account number in it, such as 'Roth' or 'Joint checking'."
        )
    return " ".join(name.split())


def unused(account: Account, accounts: list[Account]) -> Account:
    """A new account, numbered if its name is taken."""
    name, count = account.name, 1
    while named(name, accounts):
        count += 1
        name = f"{account.name} {count}"
    return replace(account, name=name)


def find_account(statement: Statement, known: list[Statement]) -> Account | None:
    """The account that the statement continues: by its number, else by its rows, else by its layout."""
    candidates = by_account(known)
    for account, earlier in candidates.items():
        is_labelled = statement.identity and not _is_number(statement.identity)
        by_name = is_labelled and named(statement.account.name, [account]) and _same_money(statement, earlier)
        if by_name or any(_same_identity(statement, other) for other in earlier):
            return account
    # Two accounts that the files tell apart are never one, however alike their rows.
    candidates = {
        account: earlier
        for account, earlier in candidates.items()
        if _same_money(statement, earlier) and not (statement.identity and any(other.identity for other in earlier))
    }
    for account, earlier in candidates.items():
        if any(_overlap(statement, other) for other in earlier) or _same_holdings(statement, earlier):
            return account
    return None if statement.identity else _by_layout(statement, candidates)


def file_under(statement: Statement, account: Account) -> Statement:
    """The statement as one of that account, whose currency stands in for one that was only assumed."""
    filed = replace(statement, account=account)
    if statement.assumed_currency and (currency := account.currency) != statement.account.currency:
        filed.positions = [replace(row, currency=currency) for row in statement.positions]
        filed.trades = [replace(row, currency=currency) for row in statement.trades]
        filed.transactions = [replace(row, currency=currency) for row in statement.transactions]
        filed.balances = {currency: sum(statement.balances.values(), ZERO)} if statement.balances else {}
    return filed


def _by_layout(statement: Statement, candidates: dict[Account, list[Statement]]) -> Account | None:
    alike = [account for account, earlier in candidates.items() if any(s.layout == statement.layout for s in earlier)]
    if not statement.account.type.invests:
        # One bank's checking and savings files look alike, and tell different stories of the same days.
        return next((a for a in alike if all(_overlap(statement, s) is None for s in candidates[a])), None)
    if len(alike) > 1:
        names = " or ".join(account.name for account in alike)
        fix = ByScreen("Name it with --account.", "Name it in the field “Account”.")
        raise BadInput(sentences(f"The file does not name its account, which could be {names}.", fix))
    return next(iter(alike), None)


def _is_number(identity: str) -> bool:
    return sum(map(str.isdigit, identity)) >= 3 and " " not in identity


def _same_identity(one: Statement, other: Statement) -> bool:
    if _is_number(one.identity) and _is_number(other.identity):
        # Exports mask different lengths of the same number.
        return one.identity.endswith(other.identity) or other.identity.endswith(one.identity)
    return bool(one.identity) and one.identity == other.identity and _same_money(one, [other])


def _same_money(statement: Statement, earlier: list[Statement]) -> bool:
    """A bank account in euros is not the one in pounds. A broker's account holds any currency."""
    if statement.account.type.invests or statement.assumed_currency:
        return True
    known = {row.currency for other in earlier for row in other.transactions}
    return any(row.currency in known for row in statement.transactions)


def _overlap(one: Statement, other: Statement) -> bool | None:
    same_layout = one.layout == other.layout
    if one.trades:
        return repeats.overlap(one.trades, other.trades, same_layout)
    return repeats.overlap(one.transactions, other.transactions, same_layout)


def _same_holdings(statement: Statement, earlier: list[Statement]) -> bool:
    """A positions file and a history that come to the same quantities describe one account."""
    if all(other.scope is not Scope.POSITIONS for other in (statement, *earlier)):
        return False
    ours, theirs = ({h.ticker: h.quantity for h in standing.holdings_of(side)} for side in ([statement], earlier))
    return bool(ours) and ours == theirs
