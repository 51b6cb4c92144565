"""The edits that the log can hold, and what its entries come to when they are taken in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from orchestrator.ledger.categories import ESSENTIAL, Category, Parts
from orchestrator.ledger.records import ZERO, Account, AccountType, Statement


@dataclass(frozen=True)
class AccountEdit:
    """A new name, type or currency for the account with this key."""

    key: str
    name: str | None = None
    type: AccountType | None = None
    currency: str | None = None
    op: Literal["account"] = "account"


@dataclass(frozen=True)
class TickerEdit:
    """Another ticker for a security."""

    old: str
    new: str
    op: Literal["ticker"] = "ticker"


@dataclass(frozen=True)
class RuleEdit:
    """A category for the descriptions that hold a phrase. With none, the rule ends."""

    phrase: str
    category: str | None
    op: Literal["rule"] = "rule"


@dataclass(frozen=True)
class CategoryEdit:
    """A category, which may be new. What is `None` stays as it was, and a limit of 0 is no limit."""

    name: str
    limit: Decimal | None = None
    need: bool | None = None
    removed: bool = False
    op: Literal["category"] = "category"


@dataclass(frozen=True)
class Assignment:
    """One transaction's categories. With none, it goes back to the rules."""

    key: str
    parts: Parts
    op: Literal["assign"] = "assign"


@dataclass(frozen=True)
class Answers:
    """What the user said of files of one layout, as the JSON of their options."""

    layout: str
    options: str
    op: Literal["answers"] = "answers"


Edit = AccountEdit | TickerEdit | RuleEdit | CategoryEdit | Assignment | Answers
EDITS = TypeAdapter(list[Annotated[Edit, Field(discriminator="op")]])


@dataclass(frozen=True)
class Mentions:
    """The tickers in a statement's records, as it has them."""

    tickers: frozenset[str]


@dataclass
class Log:
    """All that the owner has told us, other than the records."""

    accounts: dict[str, Account] = field(default_factory=dict)
    """By key, in the order that they were opened."""
    tickers: dict[str, str] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    categories: dict[str, bool] = field(default_factory=lambda: {name: name in ESSENTIAL for name in Category})
    """Ours and then the owner's, and whether each is a need."""
    limits: dict[str, Decimal] = field(default_factory=dict)
    assigned: dict[str, Parts] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, steps: Iterable[Statement | Mentions | Edit]) -> Self:
        """An account is as its first statement opens it, and then as the user has changed it.

        An edit counts only if its account or its ticker comes before it. With that undone, it could not have been made.
        """
        log, chosen, mentioned = cls(), set[str](), set[str]()
        for step in steps:
            if isinstance(step, Statement):
                # It is numbered as it opens, so that renaming its namesake later leaves it as it is.
                if step.key not in log.accounts:
                    log.accounts[step.key] = unused(step.account, log.accounts.values())
                if step.typed:
                    log._change(AccountEdit(step.key, type=step.account.type))
            elif isinstance(step, Mentions):
                mentioned |= step.tickers
            elif isinstance(step, AccountEdit):
                if step.key in log.accounts:
                    log._change(step)
                    chosen |= {step.key} if step.name else set()
            elif not isinstance(step, TickerEdit) or step.old in {log.tickers.get(its, its) for its in mentioned}:
                log._take(step)
        # A name that the user gave is never the one to take a number.
        named: list[Account] = []
        for key in sorted(log.accounts, key=lambda key: key not in chosen):
            log.accounts[key] = unused(log.accounts[key], named)
            named.append(log.accounts[key])
        return log

    def _change(self, edit: AccountEdit) -> None:
        old = self.accounts[edit.key]
        self.accounts[edit.key] = replace(
            old, name=edit.name or old.name, type=edit.type or old.type, currency=edit.currency or old.currency
        )

    def _take(self, edit: TickerEdit | RuleEdit | CategoryEdit | Assignment | Answers) -> None:
        match edit:
            case TickerEdit(old, new):
                self.tickers = {old: new} | {was: new if now == old else now for was, now in self.tickers.items()}
            case RuleEdit(phrase, None):
                self.rules.pop(phrase, None)
            case RuleEdit(phrase, str(category)):
                self.rules[phrase] = category
                self.categories.setdefault(category, False)
            case CategoryEdit(name, removed=True):
                self.categories.pop(name, None)
                self.limits.pop(name, None)
                self.rules = {phrase: its for phrase, its in self.rules.items() if its != name}
                self.assigned = {key: parts for key, parts in self.assigned.items() if name not in parts}
            case CategoryEdit(name, limit, need):
                self.categories[name] = self.categories.get(name, False) if need is None else need
                if limit:
                    self.limits[name] = limit
                elif limit is not None:
                    self.limits.pop(name, None)
            case Assignment(key, parts):
                self.assigned[key] = parts
                self.categories |= {name: False for name in parts if name not in self.categories}
            case Answers(layout, options):
                self.answers[layout] = options

    def key_of(self, account: Account) -> str:
        """An account's key, or nothing if it is new."""
        return next((key for key, known in self.accounts.items() if known.name == account.name), "")

    def settled(self, statement: Statement, account: Account) -> Statement:
        """A statement under that account and the owner's tickers. The account's currency replaces an assumed one."""
        filed = replace(statement, account=account)
        if statement.assumed_currency and (code := account.currency) != (assumed := statement.account.currency):
            codes = {assumed: code}
            filed.positions = [replace(r, currency=codes.get(r.currency, r.currency)) for r in filed.positions]
            filed.trades = [replace(r, currency=codes.get(r.currency, r.currency)) for r in filed.trades]
            filed.transactions = [replace(r, currency=codes.get(r.currency, r.currency)) for r in filed.transactions]
            if assumed in statement.balances:
                filed.balances = dict(statement.balances)
                filed.balances[code] = filed.balances.pop(assumed) + filed.balances.get(code, ZERO)
        if names := self.tickers:
            filed.positions = [replace(row, ticker=names.get(row.ticker, row.ticker)) for row in filed.positions]
            filed.trades = [replace(row, ticker=names.get(row.ticker or "", row.ticker)) for row in filed.trades]
        return filed


def named(name: str, accounts: Iterable[Account]) -> Account | None:
    """The account that the user means by `name`."""
    return next((account for account in accounts if account.name.casefold() == name.strip().casefold()), None)


def unused(account: Account, accounts: Iterable[Account]) -> Account:
    """A new account, numbered if its name is taken."""
    name, count, taken = account.name, 1, {other.name.casefold() for other in accounts}
    while name.casefold() in taken:
        count += 1
        name = f"{account.name} {count}"
    return replace(account, name=name)
