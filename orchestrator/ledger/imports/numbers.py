"""Numbers as banks and people write them: `$1,234.50`, `1.234,50 €`, `(12.00)`, `12.00-`, `12.00 DR`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from babel.numbers import list_currencies

from orchestrator.ledger.editing import LARGEST
from orchestrator.ledger.imports.options import DecimalMark

PENCE = "GBX"
_CODES = frozenset(list_currencies()) | {PENCE}
TRADED = frozenset({
    "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON", "TRY",
    "CNY", "CNH", "HKD", "SGD", "KRW", "INR", "BRL", "MXN", "ZAR", "ILS", "AED", "RUB",
})  # fmt: skip
"""The currencies that brokers deal in. Many of the other codes are also the tickers of shares or of coins."""
_SYMBOLS = {
    "€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "¥": "JPY", "円": "JPY", "₹": "INR", "₩": "KRW",
    "ZŁ": "PLN", "KČ": "CZK", "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD",
    "HK$": "HKD", "S$": "SGD", "R$": "BRL", "CAN": "CAD", "RMB": "CNY", "人民币": "CNY", "FT": "HUF", "원": "KRW",
    "RUR": "RUB", "₽": "RUB", "TL": "TRY", "₺": "TRY", "LEI": "RON", "CDN": "CAD", "₪": "ILS",
}  # fmt: skip
_SHARED_SYMBOLS = frozenset({"$", "KR", "FR", "RS", "元", "\\"})  # several currencies use each
_UNITS = frozenset({"SHARES", "SHARE", "SH", "SHS", "UNITS", "PCS", "STK", "ST", "STÜCK", "株", "@"})
_SIDES = {"CR": 1, "H": 1, "C": 1, "DR": -1, "DB": -1, "S": -1, "D": -1}
BLANKS = frozenset({"", "-", "--", "---", "–", "—", "n/a", "na", "none", "null", "$-", "$ -", "incomplete", "free"})
BLANKS |= {"not applicable", "not available", "unavailable", "no description"}
CENTS = re.compile(r"[.,]\d\d\)?$")
_MINUS = "-−–‐‑△▲"

# The forms that nearly every amount has. They skip the general parser, which takes five times as long.
_USUAL_POINT = re.compile(r"-?\$?(?:[0-9]{1,12}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3})\.[0-9]{1,2}")
_USUAL_COMMA = re.compile(r"-?(?:[0-9]{1,12}|[1-9][0-9]{0,2}(?:\.[0-9]{3}){1,3}),[0-9]{1,2}")
_USUAL_WHOLE = re.compile(r"-?[0-9]{1,12}")
_PARTS = re.compile(r"([^\d.,]*(?:(?<=[A-Za-z])\. ?)?)([.,]?\d(?:[\d.,'’ ]*\d)?(?:[.,]-?)?)([eE][-+]?\d{1,2})?(\D*)")
_AFFIX = re.compile(rf"[^\s().+{re.escape(_MINUS)}]+")
_FORMS = {
    name: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})(?:[{mark}]\d*)?")
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
_TO_POINT = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}
_SMALLEST_PLACE = -48  # crypto exchanges write some forty decimals


class Native(str):
    """A spreadsheet's own number. Its decimal mark is a point, whatever the text cells around it use."""


@dataclass(slots=True)
class Number:
    """A cell's value with a decimal point and with a decimal comma, where each is possible."""

    point: Decimal | None
    comma: Decimal | None
    currency: str | None = None
    side: int = 0
    """1 or -1 where the cell is marked as a credit or a debit."""

    @property
    def mark(self) -> DecimalMark | None:
        """The decimal mark that this number proves the file to use."""
        return "point" if self.comma is None else "comma" if self.point is None else None


def is_blank(cell: str) -> bool:
    """Whether the cell is empty or a placeholder."""
    return len(cell) < 15 and cell.lower() in BLANKS


def is_nonzero(cell: str) -> bool:
    """Whether the cell holds a number other than zero."""
    return bool((number := parse(cell)) and (number.point or number.comma))


def is_negative(cell: str) -> bool:
    """Whether the cell holds a number below zero."""
    return bool((number := parse(cell)) and (number.point or number.comma or 0) < 0)


def is_money(cell: str) -> bool:
    """Whether the cell holds a number with a currency's sign or code."""
    return bool((number := parse(cell)) and ("$" in cell or number.currency))


def currency_of(text: str) -> str | None:
    """The currency that a code or symbol names, if it names just one."""
    if text == "GBp":
        return PENCE
    code = text.upper().removesuffix("$")  # CAD$
    return _SYMBOLS.get(text.upper()) or (code if code in _CODES else None)


def may_be_currency(text: str) -> bool:
    """Whether a cell of a currency column makes sense, even if it does not say which currency."""
    return is_blank(text) or bool(currency_of(text)) or text.upper().rstrip(".") in {*_SHARED_SYMBOLS, "%"}


def parse(cell: str) -> Number | None:
    """The number in a cell, or `None` if it holds anything else."""
    if isinstance(cell, Native):
        return Number(value, value) if _sensible(value := Decimal(cell)) else None
    if _USUAL_POINT.fullmatch(cell):
        return Number(Decimal(cell.replace(",", "").replace("$", "")), None)
    if _USUAL_COMMA.fullmatch(cell):
        return Number(None, Decimal(cell.replace(".", "").replace(",", ".")))
    if _USUAL_WHOLE.fullmatch(cell):
        return Number(value := Decimal(cell), value)
    if not (parts := _PARTS.fullmatch(cell)):
        return None
    before, digits, exponent, after = parts.groups("")
    if not (affixes := _read_affixes(before + " " + after)):
        return None
    sign, currency, side = affixes
    values: list[Decimal | None] = []
    for mark, form in _FORMS.items():
        # "12,-" is a round twelve, not a negative one.
        plain = digits.rstrip("-")
        found = Decimal(plain.translate(_TO_POINT[mark]) + exponent) if form.fullmatch(plain) else None
        values.append(sign * found if found is not None and _sensible(found) else None)
    point, comma = values
    if exponent and point is not None and comma is not None:
        point, comma = (None, comma) if "," in digits else (point, None) if "." in digits else (point, comma)
    return None if point is None and comma is None else Number(point, comma, currency, side)


def _sensible(value: Decimal) -> bool:
    return value.is_finite() and abs(value) < LARGEST and int(value.as_tuple().exponent) >= _SMALLEST_PLACE


@lru_cache(maxsize=256)
def _read_affixes(text: str) -> tuple[int, str | None, int] | None:
    """The sign, currency and side that the text around a number gives, or `None` if it says anything else."""
    currency, side = None, 0
    for word in _AFFIX.findall(text):
        if word.upper() in _SIDES:
            side = _SIDES[word.upper()]
        elif named := PENCE if word == "p" else currency_of(word):
            currency = named
        elif word.upper() not in _SHARED_SYMBOLS | _UNITS:
            return None
    minuses = sum(map(text.count, _MINUS))
    if minuses > 1 or text.count("(") != text.count(")"):
        return None
    return -1 if minuses or "(" in text or side < 0 else 1, currency, side
