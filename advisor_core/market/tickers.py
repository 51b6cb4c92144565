"""Tickers as people type them, in the one spelling that every provider is given."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from advisor_core.errors import BadInput
from advisor_core.messages import Message

DEMO_SUFFIX = ".DEMO"
YIELD_INDICES = frozenset({"^IRX", "^FVX", "^TNX", "^TYX"})
"""Their level is a Treasury yield in percent, although Yahoo gives them a currency."""

_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9&.=\-]{0,19}")
# A share class is one letter. Yahoo's one-letter exchanges (L, T, F, V) are left alone.
_SHARE_CLASS = re.compile(r"^([A-Z]{1,5})[./ ]([A-EG-KM-SUW-Z]|UN)(?=$|\.[A-Z]{1,2}$)")
_LONGEST_NAME = 80
# Google Finance and TradingView put the exchange first. Only prefixes that mean one exchange on both are known.
_EXCHANGES = {"NASDAQ": "", "NYSE": "", "NYSEARCA": "", "AMEX": "", "LSE": ".L", "LON": ".L", "TSX": ".TO"}
_EXCHANGES |= {"ASX": ".AX", "ETR": ".DE", "XETR": ".DE", "EPA": ".PA", "AMS": ".AS", "TYO": ".T", "NSE": ".NS"}


def normalize(text: str) -> str:
    """` $aapl ` is `AAPL`, and `BRK.B` is `BRK-B`. A company's name is kept, to be looked up."""
    typed = " ".join(unicodedata.normalize("NFKC", text).split()).removeprefix("$").strip()
    if not any(map(str.isalnum, typed)) or len(typed) > _LONGEST_NAME or not typed.isprintable():
        wording = "{text} is not a ticker. Give one such as AAPL or BP.L, or a company's name."
        raise BadInput(Message(wording, text=repr(text[:_LONGEST_NAME])))
    exchange, _, listed = (part.strip() for part in typed.upper().partition(":"))
    spelled = listed + _EXCHANGES[exchange] if listed and exchange in _EXCHANGES else typed.upper()
    symbol = _SHARE_CLASS.sub(r"\1-\2", spelled)
    return symbol if is_symbol(symbol) else typed


def is_symbol(text: str) -> bool:
    """Whether this has the shape of a ticker, and so is safe in a request's path."""
    return bool(_SYMBOL.fullmatch(text)) and ".." not in text


def exchange_suffix(symbol: str) -> str:
    """`L` for `BP.L`, and nothing for a US listing."""
    return symbol.rpartition(".")[2] if "." in symbol else ""


Ticker = Annotated[str, AfterValidator(normalize), Field(description="A Yahoo Finance ticker, such as AAPL or BP.L.")]
