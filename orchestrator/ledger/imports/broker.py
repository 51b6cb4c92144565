"""A broker's tables of positions and of activity, as statements."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache

from advisor_core.messages import ByScreen, Message
from orchestrator.ledger.imports import actions, columns, margins, numbers, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import COLUMN_MENUS, Refused, Role
from orchestrator.ledger.imports.reading import QUOTED, Reading, is_summary
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.securities import CUSIP, Security
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO, Position, Scope, Statement, Trade

# A row of a broker's table: its figures, each in its own currency, and its security.

_security = lru_cache(maxsize=4096)(Security)
"""A history names the same few securities again and again, and each is worked out once."""
_NOTHING = (None, None)


class BrokerTable:
    """A table, with where each of its number columns gets its currency."""

    def __init__(self, reading: Reading, table: Table) -> None:
        self.reading, self.table = reading, table
        self.currencies = {
            index: columns.currency_source(table, index) for indexes in table.roles.values() for index in indexes
        }
        self.general_currency = columns.currency_source(table, None)


class Line:
    """One row. Its methods take roles in order of preference."""

    __slots__ = ("reading", "row", "source", "table")

    def __init__(self, source: BrokerTable, row: Row) -> None:
        self.source, self.reading, self.table, self.row = source, source.reading, source.table, row

    def text(self, *roles: Role) -> str:
        """The first text in those columns."""
        found = self.table.texts(self.row, *roles)
        return found[0] if found else ""

    def quantity(self) -> Decimal | None:
        """The shares. `80S` is 80 surrendered in a reverse split or a merger, which the parser reads as a debit."""
        return self.reading.number(self.table, self.row, Role.QUANTITY)

    def money(self, *roles: Role) -> tuple[Decimal | None, str | None]:
        """An amount in major units, and its currency if the file names it."""
        value, code = self._as_written(*roles)
        if code == numbers.PENCE:
            return value and value / 100, "GBP"
        return value, code

    def security(self, price: Decimal | None) -> Security:
        """What the row says about its security."""
        isin = self.text(Role.ISIN).upper()
        return _security(
            self.text(Role.TICKER),
            self.text(Role.DESCRIPTION, Role.NOTE),
            self.text(Role.ASSET_TYPE),
            isin,
            self.text(Role.EXCHANGE),
            None if price is None else price == 1,
            self._currency(self.table.column(Role.PRICE)),
        )

    def leave(self, reason: str) -> None:
        """List the row as not imported."""
        self.reading.leave(self.table, self.row, reason)

    def refuse(self, problem: str) -> Refused:
        """The error for this row."""
        return self.reading.refuse(self.table, self.row, problem)

    def _as_written(self, *roles: Role) -> tuple[Decimal | None, str | None]:
        index = self.table.column(*roles)
        value, number = self.reading.figure(self.table, self.row, index) or _NOTHING
        if index is None or number is None:
            return None, self._currency(index)
        return value, number.currency or self.reading.currency(self.table, self.row, self.source.currencies[index])

    def _currency(self, index: int | None) -> str | None:
        source = self.source.general_currency if index is None else self.source.currencies[index]
        return numbers.currency_of(self.row.cell(source)) if isinstance(source, int) else source


_VAGUE_COST = ("cost", "cost basis", "basis")
_PENDING = re.compile(r"pending\b", re.IGNORECASE)
_TOTAL = re.compile(r"\b(?:sub)?totals?\b", re.IGNORECASE)
_AMOUNT = (Role.AMOUNT, Role.COST, Role.VALUE)
_PRICE = (Role.PRICE, Role.UNIT_COST)


def read(reading: Reading) -> list[Statement]:
    """One statement for each account in the file."""
    statements: dict[str, Statement] = {}
    named: dict[str, Counter[str]] = defaultdict(Counter)
    whose_of = cache(margins.from_cells)
    for table in reading.tables:
        source, default = BrokerTable(reading, table), margins.owner_of(reading, table)
        add = _activity if table.has(Role.DATE) else _position
        for row in reading.records(table):
            whose = whose_of(tuple(cells)) if (cells := table.texts(row, Role.ACCOUNT)) else default
            key = whose.number or f"{whose.label} {whose.details}".casefold()
            if key not in statements:
                statements[key] = margins.new_statement(reading, whose, None, reading.tables[0].signature)
            if currency := add(Line(source, row), statements[key]):
                named[key][currency] += 1
    for key, currencies in named.items():
        statements[key].account = replace(statements[key].account, currency=currencies.most_common(1)[0][0])
        statements[key].assumed_currency = False
    return [statement for statement in statements.values() if statement.trades or statement.scope is Scope.POSITIONS]


def _position(line: Line, statement: Statement) -> str | None:
    """Add a row of holdings to the statement. Returns its currency, if the file names it."""
    if (is_pending := _PENDING.match(line.text(Role.TICKER))) or _is_total(line):
        line.leave(NothingToImport.PENDING if is_pending else "a total or a balance")
        return None
    if _action_in(line.text(Role.ACTION)) == "sell":
        problem = "this is a sale, but the file has no dates. Add a date column, or name it with {menus}."
        raise line.refuse(Message(problem, menus=COLUMN_MENUS))
    statement.scope = Scope.POSITIONS
    if day := line.reading.day(line.table, line.row, line.table.column(Role.AS_OF)):
        statement.as_of, statement.dated = max(day, statement.as_of) if statement.dated else day, True
    quantity, (price, _) = line.quantity(), line.money(*_PRICE)
    value, named = line.money(Role.VALUE, Role.AMOUNT, Role.COST, *_PRICE)
    security = line.security(price)
    if security.is_cash:
        currency = named or numbers.currency_of(security.code) or statement.account.currency
        amount = (value if line.table.has(Role.VALUE, Role.AMOUNT) else None) or quantity or ZERO
        statement.balances[currency] = statement.balances.get(currency, ZERO) + amount
    elif security.unvalued or not security.ticker:
        line.leave(security.unvalued or "no ticker")
    elif quantity is None:
        raise line.refuse(f"{security.ticker} has no quantity. Fill it in, or remove the row.")
    elif quantity <= 0:
        line.leave("a short position" if quantity else NothingToImport.SOLD_OUT)
    else:
        statement.positions.append(_held(line, security, quantity, statement.account.currency))
    return named


def _is_total(line: Line) -> bool:
    """Whether a row is labelled as a total somewhere other than in a fund's name, or has no label."""
    if _TOTAL.search(line.text(Role.TICKER)):
        return True
    is_described = numbers.parse(line.text(Role.QUANTITY)) and line.text(Role.DESCRIPTION) and line.text(Role.PRICE)
    return not is_described and not line.security(None).ticker and is_summary(line.row)


def _held(line: Line, security: Security, quantity: Decimal, home: str) -> Position:
    table = line.table
    acquired = line.reading.day(table, line.row, table.column(Role.ACQUIRED))
    price, price_currency = line.money(Role.PRICE)
    cost, each, gain, value = (line.money(role)[0] for role in (Role.COST, Role.UNIT_COST, Role.GAIN, Role.VALUE))
    if table.has(Role.ACQUIRED) and not table.has(Role.COST, Role.UNIT_COST, Role.VALUE):
        each, price = price, None  # beside a date of purchase, a lone price is what was paid
    if cost is None and each is not None:
        cost = round(each * quantity, 2)
    elif cost is None and gain is not None and value is not None:
        cost = value - gain
    elif cost and not table.has(Role.VALUE, Role.UNIT_COST):
        name = table.name(table.column(Role.COST) or 0)
        if vocabulary.fold(name) in _VAGUE_COST:
            fix = ByScreen(f"use `--column 'unit_cost={name}'`", "choose “Unit cost” above it")
            said = "{name} was read as the cost of all the shares. If it is for one, {fix}."
            line.reading.note(Message(said, name=name, fix=fix))
    currency = line.money(Role.COST, Role.UNIT_COST, Role.PRICE, Role.VALUE)[1] or home
    price = price if (price_currency or currency) == currency else None
    ticker, name = security.ticker or "", security.name[:QUOTED]
    return Position("", ticker, quantity, currency, cost and abs(cost), acquired, price, name)


def _activity(line: Line, statement: Statement) -> str | None:
    """Add a row of activity to the statement. Returns its currency, if the file names it."""
    day = line.reading.day(line.table, line.row, line.table.column(Role.DATE))
    if day is None:
        line.reading.undated(line.table, line.row)
        return None
    written, price, named = _written(line)
    security = line.security(price)
    is_sweep = security.is_cash and security.code not in ("", "CASH")
    ticker = None if is_sweep else security.ticker or _resplit(line, security)
    if reason := _not_a_trade(security, written, ticker, is_sweep):
        line.leave(reason)
        return None
    is_cash_in_lieu = written.action == "split" and written.amount
    if ticker and written.action in ("buy", "sell", "split") and not is_cash_in_lieu and not line.text(Role.QUANTITY):
        raise line.refuse(f"the {written.action} of {ticker} has no quantity. Fill it in, or remove the row.")
    effect = actions.effect(written if ticker else written._replace(quantity=ZERO))
    if effect is None:
        said = repr(written.text[:QUOTED]) if written.text else "the row"
        raise line.refuse(f"{said} does not say whether shares were bought or sold. Write Buy or Sell.")
    if effect.quantity or effect.amount:
        currency, price = named or statement.account.currency, written.price if effect.quantity else None
        trade = Trade("", day, effect.kind, ticker, effect.quantity, effect.amount, currency, price, written.fees)
        statement.trades.append(trade)
    else:
        line.leave("moved no money")
    return named


def _not_a_trade(security: Security, written: actions.Written, ticker: str | None, is_sweep: bool) -> str:
    """Why a row is set aside, if it is."""
    if security.unvalued or written.action == "option":
        return security.unvalued or NothingToImport.OPTION
    earns = written.action in ("dividend", "interest", "reinvest") and (written.amount or ZERO) > 0
    if written.action == "sweep" or (is_sweep and not earns):
        return "moves cash to or from a sweep fund"
    return "no ticker" if written.quantity and not ticker and not security.is_cash else ""


def _written(line: Line) -> tuple[actions.Written, Decimal | None, str | None]:
    """A row's action and figures, its price in whatever currency, and the currency of its amount."""
    table, quantity = line.table, line.quantity() or ZERO
    amount, amount_currency = line.money(*_AMOUNT)
    price, price_currency = line.money(*_PRICE)
    currency = price_currency if amount is None else amount_currency or price_currency
    action, text = _action(line, bool(quantity))
    if not action and quantity and not table.has(Role.ACTION):
        action = "buy" if quantity > 0 else "sell"
        if not table.section and (amount or ZERO) * quantity >= 0:
            line.reading.note("No column says buy or sell, so positive quantities were read as purchases.")
    comparable = price if price and price_currency in (None, currency) else None
    fees = line.reading.fees(table, line.row)
    return actions.Written(action, text, quantity, amount, comparable, fees, bool(price)), price, currency


def _action(line: Line, moves_shares: bool) -> tuple[str, str]:
    """What the row did, and the words that say so."""
    for text in (*line.table.texts(line.row, Role.ACTION), line.table.section):
        if action := _action_in(text):
            return action, text
    words = vocabulary.phrases("action")
    for text in line.table.texts(line.row, Role.DESCRIPTION):
        # A security's name is no action ("Best Buy"), so beside shares a description must open with one.
        if found := words.opening(text) if moves_shares else words.first(text):
            return found, text
    return "", line.text(Role.ACTION)


@lru_cache(maxsize=4096)
def _action_in(text: str) -> str:
    return vocabulary.phrases("action_codes").whole(text) or vocabulary.phrases("action").first(text) or ""


def _resplit(line: Line, security: Security) -> str | None:
    """The ticker for a reverse split's row that takes the old shares away under their CUSIP: its other half's."""
    if not CUSIP.fullmatch(security.code) or _action_in(line.text(Role.ACTION)) != "split":
        return None
    place = bisect_left(line.table.rows, line.row)
    for row in line.table.rows[max(place - 1, 0) : place + 2]:
        other = Line(line.source, row)
        is_same_event = all(other.text(role) == line.text(role) for role in (Role.DATE, Role.ACTION))
        if is_same_event and (ticker := other.security(None).ticker):
            return ticker
    return None
