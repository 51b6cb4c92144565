"""Which account a new statement belongs to. Many files do not say, and a wrong answer would count things twice."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from advisor_core.errors import BadInput
from orchestrator.ledger import repeats
from orchestrator.ledger.book import Book, keep_book
from orchestrator.ledger.log import Log, named
from orchestrator.ledger.records import Account, AccountType, Scope, Statement, by_account

NAME_LENGTH = 40
MOST_ROWS = 0.6
"""Two exports of one account agree on more of their rows. Two people may well buy the same coffee."""
_LONGEST_LABEL = 100
_NUMBER = re.compile(r"\S*\d(?:[^\s\d]*\d| \d){2,}\S*|\S*(?:[Xx]{3}|[*#•]{2})\S*")
_PLAN = re.compile(r"(?:401|403|457|529)\(?[a-z]?\)?", re.IGNORECASE)
_TAX_FREE = re.compile(r"(?<![a-z])(?:roth(?:ira)?|tfsa|fhsa|(?-i:J?ISA|j?isa|CELI|celi))(?![a-z])", re.IGNORECASE)
_DEFERRED = re.compile(
    r"(?<![a-z])(?:ira|rollover|40[13] ?\(?[kb]|457\(?b|[lr]?rsp|[lpr]rif|dpsp|reer|sipp|pension|smsf|superannuation"
    r"|(?<!turkish.)(?-i:LIRA|lira|LIF|lif)|super(?=.fund|[^a-z]*$))(?![a-z])",  # Lira is a name too, and super a word
    re.IGNORECASE,
)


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


def checked_name(name: str) -> str:
    """A name that the user chose for an account."""
    if not name.strip() or account_name(name) != " ".join(name.replace("_", " ").split()).strip(" -.,:"):
        raise BadInput(
            f"An account's name is shown to models, so give one of at most {NAME_LENGTH} characters with no "
            "account number in it, such as 'Roth' or 'Joint checking'."
        )
    return " ".join(name.split())


class Filing(NamedTuple):
    """The account that a statement continues, or else those that it might. With neither, it opens a new one."""

    account: Account | None = None
    doubts: Sequence[Account] = ()


def find_account(statement: Statement, known: list[Statement]) -> Filing:
    """Where there is doubt, the owner chooses from every account, the likeliest first."""
    account, doubts = _likely(statement, known)
    return Filing(doubts=[*doubts, *(a for a in by_account(known) if a not in doubts)]) if doubts else Filing(account)


def _likely(statement: Statement, known: list[Statement]) -> Filing:
    """By its number, else by its rows. A likeness settles it only where a mistake would not change the money."""
    candidates = by_account(known)
    for account, earlier in candidates.items():
        is_labelled = statement.identity and not _is_number(statement.identity)
        by_name = is_labelled and named(statement.account.name, [account]) and _same_money(statement, earlier)
        if by_name or any(_same_identity(statement, other) for other in earlier):
            # Two people may each have a "Checking".
            return Filing(doubts=[account]) if is_labelled and _contradicts(statement, earlier) else Filing(account)
    # Two accounts that the files tell apart are never one, however alike their rows, and nor are two of unlike types.
    candidates = {
        account: earlier
        for account, earlier in candidates.items()
        if _same_money(statement, earlier) and not (statement.identity and any(other.identity for other in earlier))
        if account.type is statement.account.type or not statement.typed
    }
    proven = [
        account
        for account, earlier in candidates.items()
        if any(_overlap(statement, other) for other in earlier) or _same_holdings(statement, earlier)
    ]
    if proven:
        exports = (other for other in candidates[proven[0]] if other.layout == statement.layout)
        is_sure = len(proven) == 1 and all(_overlap(statement, other, MOST_ROWS) is not False for other in exports)
        is_sure = is_sure and not _contradicts(statement, candidates[proven[0]])
        return Filing(proven[0]) if is_sure else Filing(doubts=proven)
    if statement.account.type in (AccountType.IRA, AccountType.ROTH):
        candidates = {a: earlier for a, earlier in candidates.items() if a.type is statement.account.type}
    alike = [
        account
        for account, earlier in candidates.items()
        if not statement.identity and any(other.layout == statement.layout for other in earlier)
    ]
    # One bank's checking and savings files look alike, and tell different stories of the same days.
    sequels = [a for a in alike if all(_overlap(statement, other) is None for other in candidates[a])]
    if not statement.account.type.invests:
        sequels = [account for account in sequels if account.type is statement.account.type] or sequels
        doubts = sequels + [a for a in candidates if a not in alike and _shares_rows(statement, candidates[a])]
        is_sure = len(doubts) == len(sequels) == 1 and _balances_follow(statement, candidates[sequels[0]])
        return Filing(sequels[0]) if is_sure else Filing(doubts=doubts)
    tickers = statement.tickers
    doubts = [a for a, earlier in candidates.items() if a in alike or any(tickers & s.tickers for s in earlier)]
    is_sequel = statement.scope is Scope.ACTIVITY and len(alike) == 1 and sequels
    if is_sequel and _may_join(statement, sequels[0], candidates[sequels[0]]):
        return Filing(sequels[0])
    return Filing(doubts=doubts)


def _may_join(statement: Statement, account: Account, earlier: list[Statement]) -> bool:
    """Whether a history sells shares that only the account has, or gives the same lots, sales and tax either way."""

    def unbought(*books: Book) -> int:
        return sum(sale.lot.acquired is None for book in books for sale in book.disposals)

    def outcome(*books: Book) -> Counter[object]:
        held = [(h.account_type, h.ticker, h.currency, lot) for book in books for h in book.holdings for lot in h.lots]
        return Counter([*held, *(replace(sale, account="") for book in books for sale in book.disposals)])

    joined = Log().settled(statement, account)
    apart = replace(joined, account=replace(account, type=statement.account.type))
    one, two = keep_book([*earlier, joined]), (keep_book(earlier), keep_book([apart]))
    return unbought(one) < unbought(*two) or outcome(one) == outcome(*two)


def _balances_follow(statement: Statement, earlier: list[Statement]) -> bool:
    """An account has one balance, so a second may only replace it if one file starts from what another ends with."""

    def leads(first: Statement, second: Statement) -> bool:
        return any(
            first.balances.get(code) == end - sum(row.amount for row in second.transactions if row.currency == code)
            for code, end in second.balances.items()
        )

    stated = [other for other in earlier if other.balances and statement.balances]
    return not stated or any(leads(other, statement) or leads(statement, other) for other in stated)


def _contradicts(statement: Statement, earlier: list[Statement]) -> bool:
    """Whether the account had another balance on the same days, in the currency that the file would take there."""
    joined = Log().settled(statement, earlier[0].account)
    return any(repeats.balances_differ(joined, other) for other in earlier)


def _shares_rows(statement: Statement, earlier: list[Statement]) -> bool:
    """Whether rows would be dropped as repeats, though the days that both cover do not prove them one account."""
    known = [row for other in earlier for row in other.transactions]
    return len(repeats.unseen(statement.transactions, [], known)) < len(statement.transactions)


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


def _overlap(one: Statement, other: Statement, least: float = 0.5) -> bool | None:
    same_layout = one.layout == other.layout
    if one.trades:
        return repeats.overlap(one.trades, other.trades, same_layout, least)
    return repeats.overlap(one.transactions, other.transactions, same_layout, least)


def _same_holdings(statement: Statement, earlier: list[Statement]) -> bool:
    """A positions file and a history that come to the same quantities describe one account."""
    if all(other.scope is not Scope.POSITIONS for other in (statement, *earlier)):
        return False
    ours, theirs = ({h.ticker: h.quantity for h in keep_book(side).holdings} for side in ([statement], earlier))
    return bool(ours) and ours == theirs
