"""A broker's table of holdings."""

import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from math import log

from advisor_core.messages import ByScreen, Message
from orchestrator.ledger.imports import dates, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.lines import BrokerTable, Line
from orchestrator.ledger.imports.options import COLUMN_MENUS, Refused, Role
from orchestrator.ledger.imports.proofs import FAR
from orchestrator.ledger.imports.reading import Reading, is_summary
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO, Position, Scope, Statement

PRICE_PLACES = 8
ROUNDING = Decimal("0.0005")
CLEARLY = 2
"""A cost is for one share, or for all, where that leaves it this many times nearer to the price, in logarithms."""
DEAR = 1000
"""Few shares cost this much each, and few lists of several holdings have no total above it."""
_VAGUE_COST = ("cost", "cost basis", "basis")
_CASH_IN = re.compile(r"(?i:cash) \(?[A-Z]{3}\)?")
_PENDING = re.compile(r"pending\b", re.IGNORECASE)
_TOTAL = re.compile(r"\b(?:sub)?totals?\b", re.IGNORECASE)
_PRICE = (Role.PRICE, Role.UNIT_COST)


def tell_snapshots(reading: Reading, table: Table) -> None:
    """Dated rows with no action may be purchases, or the same holdings listed again on each day."""
    if not table.has(Role.DATE) or table.section or table.literal or table.has(Role.FEE, Role.DEBIT, Role.AS_OF):
        return
    source, by_day = BrokerTable(reading, table), defaultdict(list)
    lines = [Line(source, row) for row in table.rows if row.cell(table.column(Role.QUANTITY))]
    if any(_is_a_deal(line) for line in lines):
        return
    for line in lines:
        if day := reading.day(table, line.row, table.column(Role.DATE)):
            by_day[day].append((line.text(Role.ACCOUNT), line.label))
    days = [set(by_day[day]) for day in sorted(by_day)]
    if len(days) < 2 or any(len(before & after) < len(before | after) / 2 for before, after in pairwise(days)):
        return
    if _is_valued_once(lines):
        return
    lists_cash = all(any(Security(symbol).is_cash for _, symbol in day) for day in days)
    is_valued = any(vocabulary.fold(table.header[i]) != "value" for i in table.roles.get(Role.VALUE, ()))
    if not lists_cash and not is_valued:
        if len(days[0]) == 1 and table.has(*_PRICE, Role.AMOUNT) and not all(map(_ends_a_month, by_day)):
            return
        text = "the same securities come on each date, and nothing says whether they were bought then or only held."
        choices = {"holdings": "What was held on each date", "purchases": "What was bought on each date"}
        if reading.ask(lines[0].where, "dated rows", text, choices) != "holdings":
            return
    table.roles[Role.AS_OF] = table.roles.pop(Role.DATE)


def _is_valued_once(lines: list[Line]) -> bool:
    """Whether the rows are lots: bought at several prices, and each security's all valued at one."""
    paid, worth = defaultdict(set), defaultdict(list)
    for line in lines:
        if (shares := line.quantity()) and (value := line.money(Role.VALUE)[0]):
            paid[line.label].add(line.text(*_PRICE))
            worth[line.label].append(value / shares)
    is_level = all(max(its) - min(its) <= ROUNDING * abs(max(its)) for its in worth.values())
    return is_level and any(len(its) > 1 for its in paid.values()) and lines[0].table.has(Role.COST, Role.GAIN)


def _is_a_deal(line: Line) -> bool:
    words = line.table.texts(line.row, Role.ACTION)
    return any(map(wording.action_in, words)) or line.text(Role.QUANTITY).startswith(("-", "("))


def _ends_a_month(day: date) -> bool:
    return (day + timedelta(1)).day == 1


def tell_cost(reading: Reading, table: Table) -> None:
    """A column named just Cost may be for one share or for all. The price or the value shows which."""
    index = table.column(Role.COST)
    if index is None or table.has(Role.UNIT_COST) or vocabulary.fold(name := table.name(index)) not in _VAGUE_COST:
        return
    if Role.COST in reading.options.columns.values() or table.section:
        return
    source, as_each, as_all = BrokerTable(reading, table), 0.0, 0.0
    lines = [Line(source, row) for row in table.sampled if numbers.parse(row.cell(index))]
    lots = [(line, abs(shares)) for line in lines if (shares := line.quantity()) and shares != 1]
    for line, shares in lots:
        cost, value = line.money(Role.COST)[0], line.money(Role.VALUE)[0]
        if cost and (price := value / shares if value else line.money(Role.PRICE)[0]):
            as_each += abs(log(abs(cost / price)))
            as_all += abs(log(abs(cost / shares / price)))
    is_each = as_each * CLEARLY < as_all
    costs = [(abs(cost), shares) for line, shares in lots if (cost := line.money(Role.COST)[0])]
    are_small = len(costs) > 2 and all(cost < DEAR for cost, _ in costs)
    may_be_each = are_small or any(cost < shares for cost, shares in costs)
    if costs and not as_each and not as_all and (may_be_each or vocabulary.fold(name) == "cost"):
        choices = {"total": "The cost of all the shares", "each": "The cost of one share"}
        text = f"{name} could be for one share or for all of them."
        is_each = reading.ask(lots[0][0].where, name, text, choices) == "each"
    elif lots and not as_each and not as_all:
        fix = ByScreen(f"use `--column 'unit_cost={name}'`", "choose “Unit cost” above it")
        said = "{name} was read as the cost of all the shares. If it is for one, {fix}."
        reading.note(Message(said, name=name, fix=fix))
    if is_each:
        table.set_role(Role.UNIT_COST, index)


def newest(lines: list[Line]) -> list[Line]:
    """One account's rows of its latest day. A row has its own price's day in some files, so only repeats count."""
    table = lines[0].table
    days = [line.reading.day(table, line.row, table.column(Role.AS_OF)) for line in lines]
    seen = defaultdict(set)
    for line, day in zip(lines, days, strict=True):
        seen[line.label].add(day)
    if all(len(found - {None}) < 2 for found in seen.values()):
        return lines
    last = max(filter(None, days))
    for line, day in zip(lines, days, strict=True):
        if day not in (None, last):
            line.leave("an earlier day's holdings")
    return [line for line, day in zip(lines, days, strict=True) if day in (None, last)]


def without_sums(lines: list[Line]) -> list[Line]:
    """One account's holdings, but for those that are listed again lot by lot, in the same table or another."""
    listings: dict[str, dict[tuple[bool, bool, str], list[Line]]] = defaultdict(lambda: defaultdict(list))
    label, sums = "", set[Line]()
    counted = [line for line in lines if not line.table.literal and numbers.is_nonzero(line.text(Role.QUANTITY))]
    for line in counted:
        is_lot = bool(dates.readings(line.text(Role.ACQUIRED)))
        label = line.label or label * is_lot  # lots that name no security can only be details of the row above
        listings[label][bool(line.label), is_lot, line.table.layout].append(line)
    for its in (its for label, its in listings.items() if label):
        kept, *others = (its[key] for key in sorted(its, key=lambda key: (*key[:2], len(its[key])), reverse=True))
        sums.update(line for other in others if _come_to_the_same(kept, other) for line in other)
        if 0 < len(sold := [line for line in kept if (line.quantity() or ZERO) < 0]) < len(kept):
            security = sold[0].security(None)
            if not (security.is_cash or security.unvalued):
                raise _undated_sale(sold[0])
    for line in counted:
        if line in sums:
            line.leave("shares that other rows also have")
        elif not line.label and dates.readings(line.text(Role.ACQUIRED)):
            raise line.refuse(f"the lot of {line.quantity()} names no security. Fill that in, or remove the row.")
    return [line for line in lines if line not in sums]


def _undated_sale(line: Line) -> Refused:
    problem = "this is a sale, but the file has no dates. Add a date column, or name it with {menus}."
    return line.refuse(Message(problem, menus=COLUMN_MENUS))


def _come_to_the_same(*listings: list[Line]) -> bool:
    first, second = (sum((line.quantity() or ZERO for line in its), ZERO) for its in listings)
    cost, other = (sum((line.money(Role.COST)[0] or ZERO for line in its), ZERO) for its in listings)
    # One lot with a date and one without may be of the same size.
    is_proved = cost and other and proofs.comes_to(cost, other)
    is_apart = listings[0][0].table is not listings[1][0].table or max(map(len, listings)) > 1
    return first == second and bool(is_proved or (is_apart and not (cost and other)))


def add(line: Line, statement: Statement) -> str | None:
    """Add a row of holdings to the statement. Returns its currency, if the file names it."""
    if (is_pending := _PENDING.match(line.text(Role.TICKER))) or _is_total(line):
        line.leave(NothingToImport.PENDING if is_pending else "a total or a balance")
        return None
    if wording.action_in(line.text(Role.ACTION)) == "sell":
        raise _undated_sale(line)
    statement.scope = Scope.POSITIONS
    if day := line.reading.day(line.table, line.row, line.table.column(Role.AS_OF)):
        statement.as_of, statement.dated = max(day, statement.as_of) if statement.dated else day, True
    quantity, (price, _) = line.quantity(), line.money(*_PRICE)
    value, named = line.money(Role.VALUE, Role.AMOUNT, Role.COST, *_PRICE)
    if quantity and price and value and not named and proofs.comes_to(quantity * price, value):
        named = line.money(*_PRICE)[1]
    # A deposit has a symbol and a value, and no shares, or a 1 that fills the cell.
    is_deposit = quantity is None and value and vocabulary.phrases("cash").first(line.text(Role.DESCRIPTION))
    if not price and (is_deposit or (quantity == 1 and _CASH_IN.fullmatch(line.label))):
        price = Decimal(1)
    security = line.security(price or (value / quantity if value and quantity and line.table.has(Role.VALUE) else None))
    is_short = numbers.is_negative(line.text(Role.VALUE)) or "short" in map(str.lower, line.row.cells)
    is_sold = line.text(Role.STATUS).lower() in ("sold", "closed", "exited")
    if security.is_cash:
        _check_cash(line, quantity, value)
        currency = named or numbers.currency_of(security.code) or statement.account.currency
        amount = (value if line.table.has(Role.VALUE, Role.AMOUNT) else None) or quantity or ZERO
        statement.balances[currency] = statement.balances.get(currency, ZERO) + amount
    elif quantity and line.text(Role.TICKER) and not (security.ticker or security.unvalued):
        raise line.refuse(f"{line.text(Role.TICKER)[:40]!r} is not a ticker. Correct it, or remove the row.")
    elif security.unvalued or not security.ticker or (quantity is None and not security.listed):
        line.leave(security.unvalued or ("no quantity" if security.ticker else "no ticker"))
    elif quantity is None:
        raise line.refuse(f"{security.ticker} has no quantity. Fill it in, or remove the row.")
    elif quantity <= 0 or is_sold or (is_short and not line.table.has(Role.ACQUIRED)):
        line.leave("a short position" if quantity and not is_sold else NothingToImport.SOLD_OUT)
    else:
        if "." in security.name and numbers.parse(security.name):
            problem = f"{security.name} stands where a name should. A cell may be missing."
            line.reading.doubt(line.where, f"name {security.ticker} {security.name}", problem)
        statement.positions.append(_held(line, security, quantity, named or statement.account.currency))
    return named


def _check_cash(line: Line, quantity: Decimal | None, value: Decimal | None) -> None:
    """Units of cash are worth 1 each, unless they are of another currency."""
    is_plain = line.table.has(Role.VALUE) and not line.table.has(Role.CURRENCY) and not line.table.section
    is_fund = line.text(Role.TICKER) and not numbers.currency_of(line.text(Role.TICKER))
    if is_plain and is_fund and quantity and quantity != 1 and value and abs(value / quantity) > FAR:
        problem = f"{line.label} was taken for cash, but {quantity} of it is worth {value}."
        line.reading.doubt(line.where, f"cash {line.label} {quantity}", problem)


def _is_total(line: Line) -> bool:
    """Whether a row is labelled as a total somewhere other than in a fund's name, or has no label."""
    is_described = numbers.parse(line.text(Role.QUANTITY)) and line.text(Role.PRICE, Role.VALUE)
    label = line.label
    if _TOTAL.search(line.text(Role.TICKER)) or vocabulary.phrases("summary").whole(label):
        return not (is_described and (len(label.split()) > 2 or not _TOTAL.search(label))) and label != "NET"
    if not label and not line.text(Role.QUANTITY) and not numbers.parse(line.text(Role.PRICE) or "0"):
        return True  # a total in each currency, whose code stands wherever there is room
    return not (is_described and label) and not line.text(Role.TICKER, Role.ISIN) and is_summary(line.row)


def _held(line: Line, security: Security, quantity: Decimal, home: str) -> Position:
    table = line.table
    acquired = line.reading.day(table, line.row, table.column(Role.ACQUIRED))
    (price, price_currency), (value, value_currency) = line.money(Role.PRICE), line.money(Role.VALUE)
    cost, each, gain = (line.money(role)[0] for role in (Role.COST, Role.UNIT_COST, Role.GAIN))
    if table.has(Role.ACQUIRED) and not table.has(Role.COST, Role.UNIT_COST, Role.VALUE):
        each, price = price, None  # beside a date of purchase, a lone price is what was paid
    currency = line.money(Role.COST, Role.UNIT_COST, Role.PRICE, Role.VALUE)[1] or home
    if price and value and line.is_in_pence(security, quantity * price, value, value_currency):
        price, each = price / 100, each and each / 100
    if price and value and value_currency and not price_currency and not proofs.comes_to(quantity * price, value):
        price = None  # only the value is known to be in the currency that the file names
        each, currency = None, line.money(Role.COST)[1] or value_currency
    if price and value and not 1 / FAR < quantity * price / abs(value) < FAR:
        # A price is often in its market's currency, beside a value in the account's, and many files do not say so.
        is_plain = table.language == "en" and not (table.has(Role.CURRENCY) or table.section)
        if price_currency == value_currency and (is_plain or proofs.has_slipped(quantity * price, value)):
            problem = f"{quantity} at {price} does not come to the value of {value}. One of them may be wrong."
            line.reading.doubt(line.where, f"value {security.ticker} {quantity}", problem)
        if not price_currency and not table.section:
            price, each, currency = None, None, line.money(Role.COST)[1] or value_currency or home
    if cost is None and each is not None:
        cost = round(each * quantity, 2)
    elif cost is None and gain is not None and value is not None:
        cost = value - gain
    if (price_currency or currency) != currency:
        price = None
    if price is None and value and (value_currency or currency) == currency and not table.literal:
        price = round(value / quantity, PRICE_PLACES)
    ticker = line.text(Role.TICKER) if table.literal else security.ticker or ""
    return Position("", ticker, quantity, currency, cost and abs(cost), acquired, price, security.title)
