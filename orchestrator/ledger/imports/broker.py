"""A broker's tables of positions and of activity, as statements."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from advisor_core.messages import Message, composite
from orchestrator.ledger.imports import (
    audit,
    dates,
    events,
    history,
    margins,
    numbers,
    positions,
    proofs,
    swaps,
    unread,
    vocabulary,
    wording,
)
from orchestrator.ledger.imports.events import Event
from orchestrator.ledger.imports.lines import AMOUNTS, BrokerTable, Line
from orchestrator.ledger.imports.options import COLUMN_MENUS, Refused, Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.results import NothingToImport
from orchestrator.ledger.imports.securities import MARKETS
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO, Scope, Statement, TradeKind

ONE_DAYS_MOVE = Decimal("1.5")
"""Two prices of one security on one day are seldom this far apart."""
SETTLEMENT = timedelta(7)
"""A trade is settled within this long, even over a holiday."""
_ALL_ACCOUNTS = re.compile(r"all(?: accounts)?|totals?|combined|consolidated", re.IGNORECASE)


def read(reading: Reading) -> list[Statement]:
    """One statement for each account in the file."""
    statements: dict[str, Statement] = {}
    activity: dict[str, list[Event]] = defaultdict(list)
    named: dict[str, Counter[str | None]] = defaultdict(Counter)
    holdings: dict[str, list[Line]] = defaultdict(list)
    layouts: dict[str, str] = {}
    histories: dict[str, list[audit.Dated]] = defaultdict(list)
    for table in reading.tables:
        if not table.of_coins:
            positions.tell_snapshots(reading, table)
            positions.tell_cost(reading, table)
        unread.account_for(reading, table)
        audit.check_columns(reading, table)
        audit.check_total(reading, table)
        for whose, lines in _by_account(reading, table).items():
            key = whose.number or f"{whose.label} {whose.details}".casefold()
            if key not in statements:
                statements[key] = margins.new_statement(reading, whose, None, reading.tables[0].signature)
            if table.has(Role.DATE):
                dated = [(line, day) for line in lines if (day := _day(line))]
                found = swaps.events(dated) if table.of_coins else [e for pair in dated if (e := _event(*pair))]
                if not table.of_coins and not table.literal:
                    _tell_currencies(table, found)
                if layouts.setdefault(key, table.layout) != table.layout and not table.section:
                    found = _without_restated(reading, activity[key], found)
                activity[key] += found
                histories[key].append(dated)
                named[key].update(event.currency for event in found)
            else:
                holdings[key] += positions.newest(lines)
    rows = [event for found in activity.values() for event in found]
    _check_products(reading, rows)
    habits = events.habits_of(rows)
    for key, statement in statements.items():
        named[key].update(positions.add(line, statement) for line in positions.without_sums(holdings[key]))
        if currency := next((code for code, _ in named[key].most_common() if code), None):
            statement.account, statement.assumed_currency = replace(statement.account, currency=currency), False
        elif statement.assumed_currency:
            _price_by_market(statement, activity[key])
        history.add_trades(reading, statement, activity[key], habits)
        _check_distinct(reading, statement)
        if len(histories[key]) == 1 and not reading.questions:  # a row that is in question has not been counted
            audit.check_held(reading, statement, histories[key][0])
    _check_named(reading, list(statements.values()), rows)
    return [statement for statement in statements.values() if statement.trades or statement.scope is Scope.POSITIONS]


def _check_named(reading: Reading, statements: list[Statement], rows: list[Event]) -> None:
    """A deal with no security may be one of currencies. If no deal has one, or has shares, a column was not found."""
    trades = [trade for statement in statements for trade in statement.trades if trade.quantity]
    if reading.questions or any(statement.positions for statement in statements):
        return
    lost = [row.where for row in reading.set_aside if row.reason == "no ticker" and not trades]
    deals = (row for row in rows if row.action in ("buy", "sell") or (row.priced and not row.action))
    lost += [row.where for row in deals if not trades and row.amount and (row.security.code or row.security.title)]
    # Beside an empty column of tickers, descriptions are remarks if they do not add up as securities do.
    is_empty = any(not table.sample(i) for table in reading.tables for i in table.roles.get(Role.TICKER, ()))
    if is_empty and not any(table.has(Role.QUANTITY) for table in reading.tables):  # the amounts may be of coins
        lost += [row.where for row in rows if row.action not in ("interest", "fee")]
    bought = {trade.ticker for trade in trades if trade.quantity > 0}
    lost += [r.where for r in rows if is_empty and r.quantity < 0 and not r.security.code and r.ticker not in bought]
    if lost:
        problem = Message(
            "no column says which security this is, and how much. Name them with {menus}.", menus=COLUMN_MENUS
        )
        raise Refused(composite(lost[0], problem), "columns", located=True)


def _check_distinct(reading: Reading, statement: Statement) -> None:
    """Two names with two prices on one day are two securities, and must not be held under one code."""
    quotes = [(None, p.ticker, p.currency, p.name, p.price) for p in statement.positions]
    deals = (t for t in statement.trades if t.kind in (TradeKind.BUY, TradeKind.SELL) and t.amount and t.quantity)
    first: dict[tuple[date | None, str | None, str], tuple[str, Decimal]] = {}
    for day, ticker, currency, name, price in [
        *quotes,
        *((t.date, t.ticker, t.currency, t.name, t.price) for t in deals),
    ]:
        if price:
            other, its = first.setdefault((day, ticker, currency), (name, price))
            if other != name and max(price, its) > ONE_DAYS_MOVE * min(price, its):
                problem = f"{other!r} at {its} and {name!r} at {price} would be held as one security."
                reading.doubt(f"code {ticker}", f"one security {ticker}", problem)


def _by_account(reading: Reading, table: Table) -> dict[margins.Whose, list[Line]]:
    source, whose_of = BrokerTable(reading, table), margins.owners(reading, table)
    grouped = defaultdict(list)
    for row in reading.records(table):
        line = Line(source, row)
        if table.has(Role.SOLD) and table.has(Role.ACQUIRED, Role.DATE) and dates.readings(line.text(Role.SOLD)):
            line.leave(NothingToImport.SOLD_OUT)
        else:
            grouped[whose_of(row)].append(line)
    for whose in [whose for whose in grouped if _ALL_ACCOUNTS.fullmatch(whose.label) and len(grouped) > 2]:
        for line in grouped.pop(whose):
            line.leave("a total or a balance")
    return grouped


def _without_restated(reading: Reading, earlier: list[Event], found: list[Event]) -> list[Event]:
    """A statement may list each trade twice: among the movements of cash, and among those of securities."""
    deals = defaultdict(list)
    for event in earlier:
        if event.action in ("buy", "sell") and event.quantity and (event.amount or event.gross):
            deals[abs(event.quantity)].append(event)
    new = []
    for event in found:
        alike = deals[abs(event.quantity)] if event.action in ("buy", "sell") else []
        if not (twin := next((other for other in alike if _is_one_trade(other, event)), None)):
            new.append(event)
            continue
        alike.remove(twin)
        twin.day = min(twin.day, event.day)
        if event.security.code or (event.security.listed and not twin.security.listed):
            twin.security, twin.ticker = event.security, event.ticker
        event.leave(reading, "a trade that another table also has")
    return new


def _is_one_trade(first: Event, second: Event) -> bool:
    """Of two deals with one quantity. A row that names no action may be either a purchase or a sale."""
    is_opposed = first.action != second.action and first.text and second.text
    is_other = first.security.listed and second.security.listed and first.ticker != second.ticker
    one, other = (event.amount or event.gross or ZERO for event in (first, second))
    is_near = proofs.comes_to(one, other, first.fees + second.fees)
    return is_near and abs(first.day - second.day) <= SETTLEMENT and not is_opposed and not is_other


def _tell_currencies(table: Table, found: list[Event]) -> None:
    """One column may give the security's currency, and leave it to the trades to show whether amounts are in it."""
    deals = [event for event in found if event.action in ("buy", "sell") and event.amount and event.gross]
    names = map(vocabulary.spaced, table.header)
    column = next((i for i, name in enumerate(names) if vocabulary.phrases("rate_columns").whole(name)), None)
    rated = [(event, rate) for event in found if (rate := _rate(event.row.cell(column))) != 1]
    doubted = [(event, rate) for event, rate in rated if event.gross and event.amount and not event.adds_up]
    if any(_converts(event, rate) for event, rate in doubted):
        own = Counter(event.currency for event in found if event.currency and _rate(event.row.cell(column)) == 1)
        for event, rate in rated:
            if event.currency == event.security.price_currency and (not event.gross or _converts(event, rate)):
                event.currency, event.price = next((code for code, _ in own.most_common()), None), None
    elif len({event.currency for event in deals} - {None}) > 1 and all(event.adds_up for event in deals):
        for event in found:
            if event.security.code and event.security.price_currency != numbers.PENCE:
                event.currency = event.currency or event.security.price_currency


def _price_by_market(statement: Statement, rows: list[Event]) -> None:
    """A deal that was not converted is in its exchange's currency. London has several, and no say."""
    deals = [event for event in rows if event.action in ("buy", "sell") and event.ticker]
    deals = [event for event in deals if event.security.market != ".L"]
    plain = [e for e in deals if e.security.market in MARKETS and (e.adds_up or e.amount is None)]
    currencies = [MARKETS[event.security.market or ""][1] for event in plain]
    if len(plain) == len(deals) and len(set(currencies)) == 1:
        statement.account = replace(statement.account, currency=currencies[0])
        return
    for event, currency in zip(plain, currencies, strict=True):
        if event.security.exchange:  # a typed ticker may have any currency's price
            event.currency = currency


def _rate(cell: str) -> Decimal:
    """A rate of exchange has no thousands, so its only mark is the decimal one. It is 1 if there is none."""
    number = numbers.parse(cell)
    return (number and (number.comma if "," in cell and "." not in cell else number.point)) or Decimal(1)


def _converts(event: Event, rate: Decimal) -> bool:
    """Whether quantity times price comes nearer to the amount at this rate, quoted either way, than without it."""
    gross, amount = event.gross or ZERO, abs(event.amount or ZERO)
    nearest = min(gross * rate, gross / rate, key=lambda worth: abs(worth - amount))
    return abs(nearest - amount) < abs(gross - amount) and proofs.comes_to(nearest, amount, event.fees)


def _check_products(reading: Reading, rows: list[Event]) -> None:
    deals = [row for row in rows if row.action in ("buy", "sell") and row.amount and row.gross and not row.kind]
    off, proved = [row for row in deals if not row.adds_up], {row.ticker for row in deals if row.adds_up}
    names = (vocabulary.spaced(name) for table in reading.tables for name in table.header)
    may_be_foreign = any(map(vocabulary.phrases("rate_columns").first, names)) or any(
        table.has(Role.CURRENCY, Role.ISIN) for table in reading.tables
    )
    for row in off:
        # Another currency would show in all of a security's trades.
        gross, amount = row.gross or ZERO, abs(row.amount or ZERO)
        is_odd = row.ticker in proved or proofs.has_slipped(gross, amount) or not (proved or may_be_foreign)
        is_odd = is_odd or proofs.comes_to(amount * (row.price or ZERO), row.quantity, row.fees)  # each other's columns
        if is_odd and max(gross, amount) > proofs.FAR * min(gross, amount) + row.fees + proofs.COMMISSION:
            problem = (
                f"{abs(row.quantity)} at {row.price} does not come to the amount of {amount}. One of them may be wrong."
            )
            reading.doubt(row.where, f"trade {row.ticker} {row.day}", problem)
    if off:
        reading.note(
            f"Quantity times price does not come to the amount in {len(off)} of {len(deals)} trades, such as "
            f"{off[0].where}. The amount was kept. The price may be in another currency."
        )


def _day(line: Line) -> date | None:
    """The day of the trade, or where a row has none, as a dividend may not, its other date."""
    table, index = line.table, line.table.column(Role.DATE)
    if numbers.is_blank(line.row.cell(index)):
        named = (i for i, name in enumerate(table.header) if Role.DATE in (m.role for m in vocabulary.meanings(name)))
        index = next((i for i in named if dates.readings(line.row.cell(i))), index)
    if (day := line.reading.day(table, line.row, index)) is None:
        line.reading.undated(table, line.row)
    return day


def _event(line: Line, day: date) -> Event | None:
    """A row of activity, unless it is set aside."""
    table, quantity = line.table, line.quantity() or ZERO
    price, price_currency = line.money(Role.UNIT_COST, Role.PRICE)
    amount, currency = _amount(line)
    amount = line.source.moved.get(line.row.line, amount)
    security = line.security(price or _implied_price(line, quantity, amount))
    if amount is None and not quantity:
        line.check_unmoved(_action(line, quantity, amount)[0])
    if price and amount and quantity and line.is_in_pence(security, quantity * price, amount, currency):
        price, price_currency = price / 100, currency
    if amount is None or (not currency and price and proofs.comes_to(quantity * price, amount)):
        currency = price_currency or currency
    is_sweep = security.is_cash and bool(security.listed) and not security.code.lstrip("$").startswith("CASH")
    is_sweep = is_sweep and not security.is_currency
    ticker = None if security.is_cash or not (quantity or security.code) else security.ticker
    event = Event(
        line.where, line.row, day, *_action(line, quantity, amount), security, ticker, quantity, amount, currency
    )
    event.priced, event.price = bool(price), price if price and price_currency in (None, currency) else None
    event.is_net = line.row.line in line.source.moved
    event.may_be_a_deal = bool(ticker) and _may_hide_shares(line)
    _add_charges(line, event)
    is_counted_cash = not security.code and amount and abs(quantity) == abs(amount)
    is_named_fund = price and security.title and not security.is_cash
    if (
        is_counted_cash
        and not is_named_fund
        and (event.action == "transfer" or not (price or event.action in ("buy", "sell")))
    ):
        event.ticker, event.quantity = None, ZERO  # cash, counted in the column of shares
    elif event.action == "transfer" and security.is_cash and not is_sweep and amount is None and not price:
        event.amount, event.quantity = quantity, ZERO
    if table.has(Role.AMOUNT) and table.has(Role.COST):
        event.cost = line.money(Role.COST)[0]
    event.acquired = (
        line.reading.day(table, line.row, table.column(Role.ACQUIRED)) if table.has(Role.ACQUIRED) else None
    )
    if table.literal and line.text(Role.ACTION) in tuple(TradeKind):
        event.kind, event.action, event.ticker = TradeKind(line.text(Role.ACTION)), "", line.text(Role.TICKER) or None
        return event
    if event.action == "split" and not quantity and (ratio := price or amount) in history.USUAL_RATIOS:
        event.ratio = ratio
    if reason := _not_a_trade(event, is_sweep):
        is_lost = reason == "no ticker" and table.has(Role.TICKER, Role.ISIN)
        if is_lost and (table.has(Role.TICKER) or line.source.is_like_a_named_row(line.row)):
            text = f"the {event.action} of {abs(quantity)} names no security. Fill that in, or leave it out."
            line.reading.ask(line.where, "no security", text, {"ignore": "Leave these rows out"})
        line.leave(reason)
        return None
    is_named = table.in_sentences or ticker or (security.title and price and not security.is_cash)
    is_of_shares = event.action in ("buy", "sell") or (event.action == "merger" and amount is None)
    if is_named and is_of_shares and not line.text(Role.QUANTITY):
        raise line.refuse(
            f"the {event.action} of {security.ticker or 'shares'} has no quantity. Fill it in, or remove the row."
        )
    return event


def _may_hide_shares(line: Line) -> bool:
    """Whether a row may be a deal whose shares were not found, as the file has no column for them."""
    if line.table.has(Role.QUANTITY) and not line.table.in_sentences:
        return False
    return not any(map(vocabulary.phrases("position_results").first, line.table.texts(line.row, Role.ACTION)))


def _implied_price(line: Line, quantity: Decimal, amount: Decimal | None) -> Decimal | None:
    """What shows whether a name that speaks of cash is that of cash. A quantity of 1 may only fill its cell."""
    if not quantity or not amount:
        return None
    each = abs(amount / quantity)
    return each if amount == -quantity or (each > proofs.FAR and quantity != 1 and not line.text(Role.TICKER)) else None


def _amount(line: Line) -> tuple[Decimal | None, str | None]:
    table = line.table
    if table.has(Role.AMOUNT) or not table.has(Role.DEBIT, Role.CREDIT):
        return line.money(*AMOUNTS)
    (paid, paid_in), (got, got_in) = line.money(Role.DEBIT), line.money(Role.CREDIT)
    return (abs(got or ZERO) - abs(paid or ZERO)) or None, paid_in if paid else got_in


def _add_charges(line: Line, event: Event) -> None:
    for index in line.table.roles.get(Role.FEE, ()):
        fee, currency = line.money_at(index)
        if fee and currency and event.currency and currency != event.currency:
            event.foreign_fees += ((abs(fee), currency),)
        elif fee:
            event.fees += abs(fee)
    if line.table.has(Role.TAX):
        tax, currency = line.money(Role.TAX)
        event.tax = tax if tax and currency in (None, event.currency) else ZERO


def _not_a_trade(event: Event, is_sweep: bool) -> str:
    """Why a row is set aside, if it is."""
    security = event.security
    # A rate in the words of a payment, as in "Withholding at 30% for May 2025", does not make it a bond.
    is_payment = not event.quantity and not security.code and event.action in ("interest", "fee")
    if (security.unvalued and not is_payment) or event.action == "option":
        return security.unvalued or NothingToImport.OPTION
    is_money = security.is_currency or (event.action == "forex" and not (security.code or security.isin))
    if is_money and abs(event.quantity) not in (0, 1) and event.action in ("buy", "sell", "forex"):  # 1 fills a cell
        return "a currency trade"
    earns = event.action in ("dividend", "interest", "reinvest") and (event.amount or ZERO) > 0
    if event.action == "sweep" or (is_sweep and not earns and event.action != "transfer"):
        return "moves cash to or from a sweep fund"
    if event.quantity and not event.ticker and event.action in ("buy", "sell", "reinvest") and not earns:
        return "moves cash to or from a sweep fund" if security.is_cash else "no ticker"
    return ""


def _action(line: Line, quantity: Decimal, amount: Decimal | None) -> tuple[str, str]:
    """What the row did, and the words that say so."""
    table, name = line.table, line.text(Role.DESCRIPTION)
    # Some brokers end the action with the security's name, which may hold any word.
    texts = [text.replace(name, "") or text for text in (*table.texts(line.row, Role.ACTION), table.section) if text]
    found = [(action, text) for text in texts if (action := wording.action_in(text))]
    if exact := [pair for pair in found if pair[0] not in wording.VAGUE]:
        # Beside an unknown action that brought cash, a kind of award may be what was sold.
        is_unsure = exact[0][0] == "award" and quantity and (amount or ZERO) > 0 and not wording.action_in(texts[0])
        return ("", texts[0]) if is_unsure else exact[0]
    if found:
        telling = (text for text in texts if wording.action_in(text) or wording.way_of(text))
        return "corporate" if "corporate" in dict(found) else found[0][0], " ".join(telling)
    words = vocabulary.phrases("action")
    for text in table.texts(line.row, Role.DESCRIPTION):
        # A security's name is no action ("Best Buy"), so beside shares a description must open with one.
        is_name = quantity and not table.has(Role.TICKER, Role.ISIN) and text == name
        if not is_name and (said := words.opening(text) if quantity else words.first(text)):
            return said, text
    if not quantity or table.has(Role.ACTION):
        # With its action blank, a second description tells one kind of row from another.
        return "", next(iter(texts + table.texts(line.row, Role.DESCRIPTION)[1:]), "")
    if quantity > 0 and (line.source.signs_only_cash or line.row.line in line.source.moved):
        return "" if line.label in line.source.unlike_deals else "sell" if (amount or ZERO) > 0 else "buy", ""
    if not table.section and quantity > 0 and (amount or ZERO) > 0 and line.source.pays_for_shares:
        return "", ""
    if not table.section and (amount or ZERO) * quantity >= 0:
        line.source.assume_purchases(line)
    return "buy" if quantity > 0 else "sell", ""
