"""CAMT.053, MT940 and QIF. Each becomes a table whose columns are known, and is then read as any other."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from itertools import groupby
from typing import Any, NamedTuple

from advisor_core.messages import Message
from orchestrator.ledger.categories import Category, write_parts
from orchestrator.ledger.flows import REVERSAL, split_parts
from orchestrator.ledger.imports import bank, broker, grid, numbers
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.numbers import Native
from orchestrator.ledger.imports.options import Refused, Role, elsewhere
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.tables import literal_table
from orchestrator.ledger.records import AccountType, Statement
from orchestrator.ledger.store import Kind

_CAMT = re.compile(r"<(\w+:)?BkToCstmr(Stmt|AcctRpt)\b")
_MT940 = re.compile(r"[\r\n]:25:.*[\r\n]:60[FM]:", re.DOTALL)
_QIF = re.compile(r"\s*!(Type|Account|Option|Clear)", re.IGNORECASE)
_OPENING = 8192
_OF_A_BANK = {"Date": Role.DATE, "Description": Role.DESCRIPTION, "Out": Role.DEBIT, "In": Role.CREDIT}
_OF_A_BANK |= {"Currency": Role.CURRENCY, "Account": Role.ACCOUNT, "Category": Role.CATEGORY, "Status": Role.STATUS}
_OF_A_BROKER = {"Date": Role.DATE, "Action": Role.ACTION, "Ticker": Role.TICKER, "Security": Role.DESCRIPTION}
_OF_A_BROKER |= {"Quantity": Role.QUANTITY, "Price": Role.PRICE, "Fee": Role.FEE, "Amount": Role.AMOUNT}
# A column with no name leaves the layout as it is stored, by which a later file finds its account.
_OF_A_BANK |= {"": Role.ASSIGNED}
_OF_A_BROKER |= {"": Role.COST, "Account": Role.ACCOUNT}
_QIF_ACTIONS = {
    **{"buy": "Buy", "sell": "Sell", "shtsell": "Sell short", "cvrshrt": "Buy to cover", "stksplit": "Split"},
    **{"shrsin": "Transfer in", "shrsout": "Transfer out", "xin": "Deposit", "xout": "Withdrawal"},
    **{"contrib": "Deposit", "withdrw": "Withdrawal", "intinc": "Interest", "miscexp": "Fee", "margint": "Fee"},
    **dict.fromkeys(("div", "cglong", "cgshort", "cgmid", "miscinc", "rtrncap"), "Dividend"),
    **dict.fromkeys(("reinvdiv", "reinvint", "reinvlg", "reinvsh", "reinvmd"), "Reinvest"),
}

_TAGS = (re.compile(r"/(?:NAME|CNTP/[^/]*/[^/]*)/([^/]+)"), re.compile(r"/REMI/(?:USTD//|STRD/CUR/)?([^/]+)"))
"""Where an MT940's details are tagged: the other party's name, and what the money was for."""


class _Entry(NamedTuple):
    day: str
    description: str
    amount: Decimal
    currency: str
    is_booked: bool = True
    is_reversal: bool = False


class _Sent(NamedTuple):
    """One statement, as a bank sent it."""

    account: str
    entries: list[_Entry]
    opening: Decimal | None
    closing: Decimal | None


def read(reading: Reading, kind: Kind, text: str) -> list[Statement] | None:
    """`None` for text in none of these formats."""
    if _QIF.match(text):
        return _qif(reading, kind, text)
    if not ((is_camt := _CAMT.search(text, 0, _OPENING)) or _MT940.search(text, 0, _OPENING)):
        return None
    if kind != "budget":
        raise _belongs_to("budget")
    try:
        sent = list(_camt(text) if is_camt else _mt940(text))
    except (SyntaxError, ValueError, InvalidOperation, RuntimeError, LookupError) as error:
        raise Refused(
            f"this {'CAMT' if is_camt else 'MT940'} file is damaged or cut short. Download it again."
        ) from error
    statements = []
    for _, own in groupby(sorted(sent, key=lambda each: each.account), lambda each: each.account):
        statements += _account(reading, list(own))
    return statements


def _belongs_to(other: Kind) -> Refused:
    return Refused(Message("this file belongs to the {other}. Import it {there}.", other=other, there=elsewhere(other)))


def _account(reading: Reading, sent: list[_Sent]) -> list[Statement]:
    rows: list[Row] = []
    for place, each in enumerate(sent, 1):
        moved = sum(entry.amount for entry in each.entries if entry.is_booked)
        if each.opening is not None and each.closing is not None and each.opening + moved != each.closing:
            problem = f"it opens at {each.opening} and closes at {each.closing}, but its entries come to {moved}."
            reading.doubt(f"statement {place}", f"closing {each.closing}", problem)
        for day, words, amount, currency, is_booked, is_reversal in each.entries:
            sides = ["", Native(f"{abs(amount):f}")][:: -1 if amount < 0 else 1]
            cells = [day, grid.clean(words), *sides, currency, each.account]
            cells += [REVERSAL if is_reversal and amount > 0 else "", "" if is_booked else "Pending", ""]
            rows.append(Row(len(rows) + 1, cells))
    reading.tables = [literal_table(_OF_A_BANK, rows)]
    statements = bank.read(reading)
    last = max(reversed(sent), key=lambda each: max((entry.day for entry in each.entries), default=""))
    for statement in statements if last.closing is not None else ():
        statement.balances = {statement.account.currency: last.closing or Decimal(0)}
    return statements


def _camt(text: str) -> Iterator[_Sent]:
    from lxml import etree

    def first(node: Any, *paths: str) -> str:
        found = (node.findtext("/".join(f"{{*}}{step}" for step in path.split("/"))) for path in paths)
        return next((each.strip() for each in found if each and each.strip()), "")

    def signed(node: Any) -> Decimal:
        return Decimal(first(node, "Amt")) * (-1 if first(node, "CdtDbtInd") == "DBIT" else 1)

    def batch(entry: Any, currency: str) -> list[tuple[Any, str, Decimal]]:
        """An entry's payments, if it has several and their own amounts add up to it."""
        payments = []
        for each in entry.iterfind("{*}NtryDtls/{*}TxDtls"):
            paths = ("{*}Amt", "{*}AmtDtls/{*}TxAmt/{*}Amt", "{*}AmtDtls/{*}InstdAmt/{*}Amt")
            own = [node.text for path in paths for node in each.iterfind(path) if node.get("Ccy") == currency]
            if not own or not own[0]:
                return []
            way = first(each, "CdtDbtInd") or first(entry, "CdtDbtInd")
            payments.append((each, "", Decimal(own[0]) * (-1 if way == "DBIT" else 1)))
        return payments if len(payments) > 1 and sum(amount for *_, amount in payments) == signed(entry) else []

    root = etree.fromstring(
        text.strip().encode(), etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    )
    for statement in root.iter("{*}Stmt", "{*}Rpt"):
        entries = []
        start, end = (first(statement, f"FrToDt/{edge}DtTm")[:10] for edge in ("Fr", "To"))
        only_day = start * (start == end)
        for entry in statement.iterfind("{*}Ntry"):
            day = first(entry, "BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm")[:10] or only_day
            currency = entry.find("{*}Amt").get("Ccy", "")
            marks = first(entry, "Sts/Cd", "Sts") in ("BOOK", ""), first(entry, "RvslInd") in ("true", "1")
            for node, at, amount in batch(entry, currency) or [(entry, "NtryDtls/TxDtls/", signed(entry))]:
                party = f"{at}RltdPties/{'Cdtr' if amount < 0 else 'Dbtr'}"
                said = (
                    first(node, f"{party}/Nm", f"{party}/Pty/Nm"),
                    first(node, f"{at}RmtInf/Ustrd", "AddtlNtryInf", f"{at}AddtlTxInf"),
                )
                words = " - ".join(filter(None, said)) or first(entry, "AddtlNtryInf")
                entries.append(_Entry(day, words, amount, currency, *marks))
        balances = {first(each, "Tp/CdOrPrtry/Cd"): signed(each) for each in statement.iterfind("{*}Bal")}
        account = first(statement, "Acct/Id/IBAN", "Acct/Id/Othr/Id")
        yield _Sent(account, entries, balances.get("OPBD", balances.get("PRCD")), balances.get("CLBD"))


def _mt940(text: str) -> Iterator[_Sent]:
    from mt940.models import Transactions

    for message in re.split(r"(?m)^(?=:20:)", "\n".join(text.splitlines()))[1:] or [text]:
        parsed = Transactions()
        parsed.parse(message)
        opening, closing = (
            parsed.data.get(f"final_{end}_balance") or parsed.data[f"intermediate_{end}_balance"]
            for end in ("opening", "closing")
        )
        entries = []
        for each in (transaction.data for transaction in parsed.transactions):
            named = " - ".join(filter(None, (each.get("applicant_name"), each.get("purpose"))))
            details = (each.get("transaction_details") or "").replace("\n", "")
            named = named or " - ".join(found[1] for tag in _TAGS if (found := tag.search(details)))
            said = (
                named or each.get("transaction_details") or each.get("posting_text") or each.get("customer_reference")
            )
            amount = abs(each["amount"].amount) * (-1 if each["status"] in ("D", "RC") else 1)
            day = each.get("guessed_entry_date") or each["date"]
            words, is_reversal = " ".join((said or "").split()), each["status"] == "RD"
            entries.append(_Entry(day.isoformat(), words, amount, opening.amount.currency, is_reversal=is_reversal))
        yield _Sent(
            parsed.data.get("account_identification", ""), entries, opening.amount.amount, closing.amount.amount
        )


def _records(text: str) -> Iterator[tuple[int, str, dict[str, str], list[tuple[str, str]]]]:
    """Each record's first line, its list's type, its fields by their letters, and its split's names and amounts."""
    kind, start, fields, shares, name = "", 0, dict[str, str](), list[tuple[str, str]](), ""
    for number, line in enumerate([*map(str.strip, text.splitlines()), "^"], 1):
        if line.lower().startswith(("!type:", "!account")):
            kind = line[1:].lower().removeprefix("type:").strip()
        elif line.startswith("^"):
            if fields:
                yield start, kind, fields, shares
            fields, shares, name = {}, [], ""
        elif line and not line.startswith("!"):
            start = start if fields else number
            fields.setdefault(line[0], grid.clean(line[1:]))
            if line[0] == "S":
                name = grid.clean(line[1:])
            elif line[0] == "$":
                shares.append((name, line[1:].strip()))
                name = ""


def _parts(shares: list[tuple[str, str]], amount: str) -> str:
    """A split as a transaction carries it, if it adds up with either decimal mark and tells what anything was for."""
    for mark in ("point", "comma") if shares else ():
        whole, *each = (getattr(numbers.parse(text), mark, None) for text in (amount, *(text for _, text in shares)))
        named = [(name, share) for (name, _), share in zip(shares, each, strict=True) if share is not None]
        if sum(share for _, share in named) == whole and (parts := split_parts(named)).keys() - {Category.OTHER}:
            return write_parts(parts)
    return ""


def _qif(reading: Reading, kind: Kind, text: str) -> list[Statement]:
    records = list(_records(text))
    tickers = {fields.get("N"): fields.get("S", "") for _, of, fields, _ in records if of == "security"}
    lists: dict[tuple[str, str], list[Row]] = {}
    account = ""
    for line, of, fields, shares in records:
        day, amount = fields.get("D", "").replace("'", "/").replace(" ", "0"), fields.get("T") or fields.get("U", "")
        if of == "account":
            account = fields.get("N", "")
        elif of == "invst":
            lists.setdefault((account, of), []).extend(
                Row(line, [day, *cells, account]) for cells in _trades(fields, amount, tickers)
            )
        elif of in ("bank", "cash", "ccard", "oth a", "oth l"):
            sides = ["", amount.lstrip("-")][:: -1 if amount.startswith("-") else 1]
            said = " - ".join(filter(None, (fields.get("P"), fields.get("M"))))
            lists.setdefault((account, of), []).append(
                Row(line, [day, said, *sides, "", account, fields.get("L", ""), "", _parts(shares, amount)])
            )
    own = {key: rows for key, rows in lists.items() if (key[1] == "invst") == (kind == "portfolio")}
    other: Kind = "budget" if kind == "portfolio" else "portfolio"
    if lists and not own:
        raise _belongs_to(other)
    if len(own) < len(lists):
        reading.note(
            Message(
                "The file also has accounts for the {other}. Import it {there} too.",
                other=other,
                there=elsewhere(other),
            )
        )
    tables = [literal_table(_OF_A_BROKER if kind == "portfolio" else _OF_A_BANK, rows) for rows in own.values()]
    reading.tables = [replace(table, literal=False) for table in tables]
    statements = broker.read(reading) if kind == "portfolio" else bank.read(reading)
    for statement, (_, of) in zip(statements, own, strict=False):
        if kind == "budget" and len(statements) == len(own):
            statement.account = replace(statement.account, type=AccountType.CARD if of == "ccard" else AccountType.BANK)
        if statement.trades:
            statement.as_of, statement.dated = max(trade.date for trade in statement.trades), True
    return statements


def _trades(fields: dict[str, str], amount: str, tickers: dict[str | None, str]) -> Iterator[list[str]]:
    """The cells between a row's date and its account."""
    written, name, quantity = fields.get("N", ""), fields.get("Y", ""), fields.get("Q", "")
    action = _QIF_ACTIONS.get(written.lower()) or _QIF_ACTIONS.get(written.lower().removesuffix("x"), written)
    security = [tickers.get(name, ""), name]
    if action == "Split" and quantity.replace(".", "", 1).isdigit():  # Quicken writes new shares for ten old ones
        action, quantity = f"Split {Decimal(quantity) / 10:f} for 1", ""
    if action == "Reinvest":
        yield ["Dividend", *security, "", "", "", amount, ""]
    cost = amount if action == "Transfer in" and numbers.is_nonzero(amount) else ""
    yield [action, *security, quantity, fields.get("I", ""), fields.get("O", ""), amount, cost]
    if written.lower() not in _QIF_ACTIONS and action != written and amount:  # the money is another account's
        yield ["Deposit" if action in ("Buy", "Fee") else "Withdrawal", "", "", "", "", "", amount, ""]
