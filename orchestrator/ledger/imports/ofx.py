"""OFX and QFX, in both their SGML form (version 1) and their XML form (version 2)."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement

from advisor_core.messages import Message
from orchestrator.ledger.imports import dates, events, grid, history, margins, numbers
from orchestrator.ledger.imports.bank import DESCRIPTION_LENGTH
from orchestrator.ledger.imports.events import Event
from orchestrator.ledger.imports.options import Refused, elsewhere
from orchestrator.ledger.imports.reading import QUOTED, Reading
from orchestrator.ledger.imports.results import NothingToImport, SetAside
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.records import ZERO, AccountType, Position, Scope, Statement, TradeKind, Transaction
from orchestrator.ledger.store import Kind

_START = re.compile(r"<OFX[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w.]*)[^<>]*>((?:<!\[CDATA\[.{0,4096}?\]\]>|[^<]+|<(?![A-Za-z/!?]))*)", re.DOTALL)
_DEEPEST = 32
_STATEMENTS = {"budget": ("STMTRS", "CCSTMTRS"), "portfolio": ("INVSTMTRS",)}
_ACTIONS = {"BUY": "buy", "SELL": "sell", "REINVEST": "reinvest", "SPLIT": "split", "TRANSFER": "transfer"}
_CASH_ACTIONS = {"INCOME": "dividend", "RETOFCAP": "dividend", "INVEXPENSE": "fee", "MARGININTEREST": "fee"}
_BANK_ACTIONS = {"INT": "interest", "INTEREST": "interest", "DIV": "dividend", "FEE": "fee", "SRVCHG": "fee"}
_OUT = frozenset({"DEBIT", "POS", "ATM", "CHECK", "FEE", "SRVCHG", "DIRECTDEBIT", "REPEATPMT", "CASH"})
_UNVALUED = {"OPT": NothingToImport.OPTION, "DEBT": NothingToImport.BOND}


def is_ofx(text: str) -> bool:
    """Whether the text is OFX, whatever the file's name."""
    return bool(_START.search(text, 0, 4096))


def read(reading: Reading, kind: Kind, text: str) -> list[Statement]:
    """One statement for each account of that kind."""
    root = _parse(text)
    found = {k: [node for tag in tags for node in root.iter(tag)] for k, tags in _STATEMENTS.items()}
    if kind == "budget" and not found[kind]:  # a broker's cash account may be used as a bank's
        found[kind] = [
            node for node in found["portfolio"] if node.find(".//STMTTRN") is not None and node.find(".//SECID") is None
        ]
        found["portfolio"] = [node for node in found["portfolio"] if node not in found[kind]]
    other = "portfolio" if kind == "budget" else "budget"
    there = elsewhere(other)
    if found[other] and not found[kind]:
        raise Refused(Message("this file belongs to the {other}. Import it {there}.", other=other, there=there))
    if found[other]:
        reading.note(
            Message("The file also has accounts for the {other}. Import it {there} too.", other=other, there=there)
        )
    if kind == "budget":
        return [statement for node in found[kind] if (statement := _bank(reading, node)).transactions]
    listed = {_text(info, "UNIQUEID"): info for info in root.iter("SECINFO")}
    return [_investments(reading, node, listed) for node in found[kind]]


def _parse(text: str) -> Element:
    """SGML leaves a value's tag open, so a tag is a container only if it has no text and is closed somewhere."""
    closed = {name.upper() for name in set(re.findall(r"</([\w.]+)", text))}
    if "OFX" not in closed:
        raise Refused("the file ends before its closing </OFX>, so it was cut short. Download it again.")
    stack = [Element("")]
    for found in _TAG.finditer(text):
        name, value = found[2].upper(), found[3].strip()
        if found[1]:
            if depth := next((depth for depth in range(len(stack) - 1, 0, -1) if stack[depth].tag == name), 0):
                del stack[depth:]
        elif value:
            bare = value.replace("<![CDATA[", "").replace("]]>", "")
            SubElement(stack[-1], name).text = grid.clean(html.unescape(bare) if ";" in bare else bare)
        elif name in closed and len(stack) < _DEEPEST:
            if stack[-1].tag == name:
                stack.pop()
            stack.append(SubElement(stack[-1], name))
    return stack[0]


def _text(node: Element, tag: str) -> str:
    return next((child.text for child in node.iter(tag) if child.text), "")


def _where(node: Element) -> str:
    return f"{node.tag} {_text(node, 'FITID') or _text(node, 'UNIQUEID')}".strip()[:QUOTED]


def _number(node: Element, tag: str, required: bool = False) -> Decimal | None:
    """OFX has no thousands separator, so a lone comma is a decimal mark."""
    text = _text(node, tag)
    if not text and not required:
        return None
    if not (number := numbers.parse(text)):
        raise Refused(f"{_where(node)}: its {tag}, {text[:QUOTED]!r}, is not a number. Download the file again.")
    return number.comma if number.point is None or ("," in text and number.comma is not None) else number.point


def _day(node: Element, *tags: str) -> date:
    """The day as written: the bank's own, not the one in UTC."""
    text = next(filter(None, (_text(node, tag) for tag in tags)), "")
    if not (found := dates.readings(text[:8]) or dates.readings(text[:10])):
        raise Refused(f"{_where(node)}: its {tags[0]}, {text[:QUOTED]!r}, is not a date. Download the file again.")
    return next(iter(found.values()))


def _leave(reading: Reading, node: Element, reason: str, name: str = "") -> None:
    text = ", ".join(filter(None, [name, *(_text(node, tag) for tag in ("NAME", "MEMO", "UNITS", "TRNAMT", "TOTAL"))]))
    reading.set_aside.append(SetAside(where=_where(node), reason=reason, text=text[:QUOTED]))


def _statement(reading: Reading, node: Element, kind: AccountType | None) -> Statement:
    account = next((child for child in node if child.tag.endswith("ACCTFROM")), node)
    number = _text(account, "ACCTID")
    label = "401(k)" if node.find("INV401K") is not None else _text(account, "ACCTTYPE").capitalize()
    statement = margins.new_statement(
        reading, margins.Whose(margins.visible_number(number) or number, label), kind, "ofx"
    )
    if currency := numbers.currency_of(_text(node, "CURDEF")):
        statement.account, statement.assumed_currency = replace(statement.account, currency=currency), False
    return statement


def _currency(node: Element, statement: Statement) -> str:
    """Amounts are in `CURRENCY` if it is given. `ORIGCURRENCY` means that they were already converted."""
    own = next(node.iter("CURRENCY"), None)
    return (own is not None and numbers.currency_of(_text(own, "CURSYM"))) or statement.account.currency


def _bank(reading: Reading, node: Element) -> Statement:
    is_card = node.tag == "CCSTMTRS" or _text(node, "ACCTTYPE") == "CREDITLINE"
    statement = _statement(reading, node, AccountType.CARD if is_card else AccountType.BANK)
    sign = -1 if reading.options.spending == "positive" else 1
    for pending in node.iter("STMTTRNP"):
        _leave(reading, pending, NothingToImport.PENDING)
    # The standard signs each amount, and some banks leave that to the type.
    is_signed = any(_text(row, "TRNAMT").startswith("-") for row in node.iter("STMTTRN"))
    for row in node.iter("STMTTRN"):
        amount, what = _number(row, "TRNAMT", required=True), _text(row, "TRNTYPE")
        if (
            amount
            and not (is_signed or reading.options.spending)
            and what in _OUT | ({"PAYMENT"} if not is_card else set())
        ):
            amount = -amount
        if not amount or what == "HOLD":
            _leave(reading, row, NothingToImport.PENDING if amount else "moved no money")
            continue
        description = " - ".join(dict.fromkeys(filter(None, (_text(row, "NAME"), _text(row, "MEMO")))))
        day, currency = _day(row, "DTPOSTED", "DTUSER"), _currency(row, statement)
        statement.transactions.append(
            Transaction("", day, sign * amount, currency, description[:DESCRIPTION_LENGTH], what, _text(row, "FITID"))
        )
    if (closing := node.find("LEDGERBAL")) is not None and (balance := _number(closing, "BALAMT")) is not None:
        statement.balances = {statement.account.currency: balance}
    if statement.transactions:
        statement.as_of, statement.dated = max(row.date for row in statement.transactions), True
    return statement


def _securities(
    reading: Reading, nodes: list[Element], listed: dict[str, Element]
) -> Iterator[tuple[Element, Security]]:
    """Each position or transaction with its security, setting aside those that we cannot value."""
    for node in nodes:
        code = _text(node, "UNIQUEID")
        info = listed.get(code, Element(""))
        symbol = _text(info, "TICKER") or (code if _text(node, "UNIQUEIDTYPE") == "TICKER" else "")
        price = _number(node, "UNITPRICE")
        security = Security(
            symbol, _text(info, "SECNAME"), identifier=code * (code != symbol), at_par=price == 1 if price else None
        )
        reason = next((reason for ending, reason in _UNVALUED.items() if node.tag.endswith(ending)), security.unvalued)
        if not reason and _text(node, "UNITS") and not security.is_cash and not security.ticker:
            reason = "no ticker"
        if reason:
            _leave(reading, node, reason, security.name)
        else:
            yield node, security


def _investments(reading: Reading, node: Element, listed: dict[str, Element]) -> Statement:
    statement = _statement(reading, node, None)
    statement.as_of, statement.dated = _day(node, "DTASOF", "DTEND"), True
    records = _securities(reading, [child for child in node.findall("INVTRANLIST/*") if len(child)], listed)
    rows = [event for record, security in records for event in _events(reading, record, security, statement)]
    history.add_trades(reading, statement, rows, events.habits_of(rows))
    if node.find("INVPOSLIST") is None:
        return statement
    statement.scope, swept = Scope.POSITIONS, ZERO
    for held, security in _securities(reading, node.findall("INVPOSLIST/*"), listed):
        units = _number(held, "UNITS", required=True) or ZERO
        if security.is_cash:
            swept += _number(held, "MKTVAL") or units
        elif units <= 0 or _text(held, "POSTYPE") == "SHORT":
            _leave(reading, held, "a short position" if units else NothingToImport.SOLD_OUT, security.name)
        else:
            currency = _currency(held, statement)
            row = Position(
                "", security.ticker or "", units, currency, price=_number(held, "UNITPRICE"), name=security.name
            )
            statement.positions.append(row)
    # Some brokers report the sweep fund both as a position and as the available cash.
    available = _number(node, "AVAILCASH") or ZERO
    statement.balances = {statement.account.currency: swept if available == swept else swept + available}
    return statement


def _events(reading: Reading, node: Element, security: Security, statement: Statement) -> list[Event]:
    action = next((action for start, action in (_ACTIONS | _CASH_ACTIONS).items() if node.tag.startswith(start)), "")
    action = _BANK_ACTIONS.get(_text(node, "TRNTYPE"), "transfer") if node.tag == "INVBANKTRAN" else action
    if node.tag == "INCOME":
        action = _BANK_ACTIONS.get(_text(node, "INCOMETYPE"), action)
    quantity = _number(node, "UNITS") or (_number(node, "NEWUNITS") or ZERO) - (_number(node, "OLDUNITS") or ZERO)
    amount, price = _number(node, "TOTAL") or _number(node, "TRNAMT"), _number(node, "UNITPRICE") or None
    if quantity and security.is_cash:
        _leave(reading, node, "moves cash to or from a sweep fund", security.name)
    elif _text(node, "SELLTYPE") == "SELLSHORT" or _text(node, "BUYTYPE") == "BUYTOCOVER":
        _leave(reading, node, "a short position", security.name)
    elif not (action and (quantity or amount)):
        _leave(reading, node, "moved no money", security.name)
    else:
        day, ticker = _day(node, "DTTRADE", "DTPOSTED"), None if security.is_cash else security.ticker
        memo = "" if quantity else _text(node, "MEMO")
        row, way = grid.Row(0, [node.tag, security.name, memo]), _text(node, "TFERACTION")
        event = Event(
            _where(node),
            row,
            day,
            action,
            way,
            security,
            ticker,
            quantity,
            amount,
            _currency(node, statement),
            price,
            bool(price),
        )
        event.fees = sum((_number(node, tag) or ZERO for tag in ("COMMISSION", "FEES")), ZERO)
        if action == "split":  # its units say exactly how many shares came
            event.kind, event.action = TradeKind.SPLIT, ""
        if action != "reinvest" or not amount:
            return [event]
        # One record stands for both the dividend and the purchase.
        paid = replace(event, action="dividend", quantity=ZERO, amount=abs(amount), price=None, priced=False, fees=ZERO)
        return [paid, replace(event, amount=-abs(amount))]
    return []
