"""What the ledger holds. Money and quantities are `Decimal`, and a record names its account, never its number."""

import datetime as dt
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

ZERO = Decimal(0)


class AccountType(StrEnum):
    """How an investment account is taxed, or that it is not an investment account."""

    TAXABLE = "taxable"
    IRA = "ira"
    """Any tax-deferred account, a 401(k) included."""
    ROTH = "roth"
    """Any account whose growth is never taxed, an ISA and a TFSA included."""
    BANK = "bank"
    CARD = "card"

    @property
    def invests(self) -> bool:
        """Whether such an account holds securities."""
        return self not in (AccountType.BANK, AccountType.CARD)


class TradeKind(StrEnum):
    """What happened in an investment account."""

    BUY = "buy"
    SELL = "sell"
    REINVEST = "reinvest"
    SPLIT = "split"
    """Its quantity is the shares added, or removed by a reverse split."""
    TRANSFER = "transfer"
    """Shares moved in or out with no sale."""
    MERGER = "merger"
    """Shares given up or received in a merger, or on a change of ticker. Each side is a row."""
    SPINOFF = "spinoff"
    """Shares received for holding another security."""
    DIVIDEND = "dividend"
    INTEREST = "interest"
    FEE = "fee"
    """Fees and withheld tax."""
    DEPOSIT = "deposit"
    WITHDRAWAL = "withdrawal"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Account:
    """An account. Its name never holds its number, so it may be shown to a model."""

    name: str
    type: AccountType
    currency: str


@dataclass(frozen=True, slots=True)
class Lot:
    """Shares acquired together. `cost` is for the whole lot, fees included. What no file told is `None`."""

    quantity: Decimal
    cost: Decimal | None = None
    acquired: dt.date | None = None


@dataclass(frozen=True, slots=True)
class Holding:
    """One security in one account. Its lots are oldest first, and add up to its quantity, which is positive."""

    account: str
    account_type: AccountType
    ticker: str
    quantity: Decimal
    currency: str
    """The currency of its cost and price, which need not be the one that the market quotes it in."""
    lots: tuple[Lot, ...]
    as_of: dt.date
    name: str = ""
    price: Decimal | None = None
    """The newest price that a file gave, of the day `priced_on`."""
    priced_on: dt.date | None = None
    price_is_traded: bool = False
    """Whether only trades gave a price, and no positions file."""

    @property
    def cost(self) -> Decimal | None:
        """The cost of all its lots, if each is known."""
        costs = [lot.cost for lot in self.lots if lot.cost is not None]
        return sum(costs, ZERO) if len(costs) == len(self.lots) else None


@dataclass(frozen=True, slots=True)
class Disposal:
    """The sale of one lot, or of part of it."""

    account: str
    account_type: AccountType
    ticker: str
    date: dt.date
    lot: Lot
    proceeds: Decimal | None
    currency: str


@dataclass(frozen=True, slots=True)
class Cash:
    """An account's balance in one currency, sweep funds included. What is owed on a card is negative."""

    account: str
    account_type: AccountType
    amount: Decimal
    currency: str
    as_of: dt.date
    estimated: bool = False
    """No file stated it: it is the sum of the account's history."""


@dataclass(frozen=True, slots=True)
class Position:
    """A row of a positions file: a holding, or one lot of it."""

    account: str
    ticker: str
    quantity: Decimal
    currency: str
    cost: Decimal | None = None
    acquired: dt.date | None = None
    price: Decimal | None = None
    name: str = ""


@dataclass(frozen=True, slots=True)
class Trade:
    """An event in an investment account. `quantity` and `amount` are the signed changes in shares and in cash."""

    account: str
    date: dt.date
    kind: TradeKind
    ticker: str | None
    quantity: Decimal
    amount: Decimal | None
    """After fees. `None` where the file gives neither an amount nor a price."""
    currency: str
    price: Decimal | None = None
    fees: Decimal = ZERO
    name: str = ""
    cost: Decimal | None = None
    """With `acquired`, what a file states of shares that arrive with no purchase."""
    acquired: dt.date | None = None


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes five times as long to make
class Transaction:
    """Money into (positive) or out of (negative) a bank or card account. Never send one to a model."""

    account: str
    date: dt.date
    amount: Decimal
    currency: str
    description: str
    category: str = ""
    """The bank's own category and type of transaction, as written."""
    reference: str = ""
    """The bank's unique id, where the format guarantees one."""
    assigned: str = ""
    """The category that our own export gave it, or the parts of a split, as written there."""


class Total(NamedTuple):
    """The signed sum of transactions of one month, category and currency, and the days of the first and the last."""

    first: dt.date
    last: dt.date
    category: str
    currency: str
    amount: Decimal

    @property
    def month(self) -> str:
        return self.first.isoformat()[:7]


@dataclass(frozen=True, slots=True)
class Import:
    """One file or one edit, which can be undone."""

    id: int
    kind: str
    """`portfolio` or `budget`."""
    source: str
    made: dt.date
    added: int
    accounts: tuple[str, ...]
    """Those that its records went into, as they are named now."""


# A statement is what one file, or one edit, says about one account. The ledger is a list of them.


class Scope(StrEnum):
    """How much of an account's holdings a statement's positions speak for."""

    ACTIVITY = "activity"
    """None of them: it lists trades or transactions."""
    POSITIONS = "positions"
    """All of them: what it does not list is no longer held."""
    EDIT = "edit"
    """Only the tickers that it lists, whose lots it gives."""
    SET = "set"
    """One ticker's quantity. A cost or a date that it leaves out follows from what was held."""
    ADD = "add"
    """None of them: it adds a lot to whatever is held."""


@dataclass(slots=True)
class Statement:
    """Until it is filed, its account is a proposal, and its records name no account."""

    account: Account
    scope: Scope
    as_of: dt.date
    dated: bool = True
    """Whether `as_of` came from the file or the user, and is not just the day of the import."""
    identity: str = ""
    """What the file calls the account: the visible end of its number, or else its label."""
    layout: str = ""
    """The same for files that came from the same kind of export."""
    assumed_currency: bool = False
    """Whether nothing named the currency, so that a known account's own is the better one."""
    assumed_type: bool = False
    """Whether the file did not state the account's type. It is not stored."""
    typed: bool = False
    """Whether the user gave the account's type, which then holds for the whole account."""
    key: str = ""
    """Its account, for good: names can change. Empty until it is saved, if it opens the account."""
    positions: list[Position] = field(default_factory=list)
    balances: dict[str, Decimal] = field(default_factory=dict)
    trades: list[Trade] = field(default_factory=list)
    transactions: list[Transaction] = field(default_factory=list)

    @property
    def tickers(self) -> set[str]:
        return {row.ticker for rows in (self.positions, self.trades) for row in rows if row.ticker}

    def supersedes(self, earlier: "Statement") -> bool:
        """Whether this replaces one that was imported before it. It does unless both are dated and this is older."""
        return not (self.dated and earlier.dated and self.as_of < earlier.as_of)


def by_account(statements: list[Statement]) -> dict[Account, list[Statement]]:
    """Each account's statements, in the order that they were imported."""
    grouped: dict[Account, list[Statement]] = {}
    for statement in statements:
        grouped.setdefault(statement.account, []).append(statement)
    return grouped


def newest(statements: list[Statement]) -> Statement | None:
    """The one that stands, of statements in the order that they were imported."""
    standing = None
    for statement in statements:
        if standing is None or statement.supersedes(standing):
            standing = statement
    return standing
