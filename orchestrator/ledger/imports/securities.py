"""What a broker's symbol stands for: a security in Yahoo's spelling, cash, or something that we cannot value."""

import re
from dataclasses import dataclass
from functools import cached_property

from advisor_core.market import tickers
from orchestrator.ledger.imports import numbers, vocabulary
from orchestrator.ledger.imports.results import NothingToImport

ISIN = re.compile(r"[A-Z]{2}[A-Z\d]{9}\d")
CUSIP = re.compile(r"\d{3}[A-Z\d]{5}\d")
# Nasdaq ends a money market fund's symbol in XX, and Fidelity stars its core fund.
_MONEY_FUND = re.compile(r"[A-Z]{3}XX|.*\*\*")
_OPTION_SYMBOL = re.compile(r"-?[A-Z.]+\d? *\d{6}[CP][\d.]+|[A-Z.]+ .*\d.* (?:C|P|CALL|PUT)")
_OPTION_NAME = re.compile(r"\d+/\d+/\d+ (?:call|put) \$?\d|^(?:call|put)\b.*\d", re.IGNORECASE)
_BOND_NAME = re.compile(r"\d ?%.*\d\d|\b(?:treas\w*|bills?|notes?|bonds?|cd|cpn|due)\b.*\d\d/\d\d", re.IGNORECASE)
_JOINED_CLASSES = {"BRKA": "BRK-A", "BRKB": "BRK-B", "BFA": "BF-A", "BFB": "BF-B", "HEIA": "HEI-A", "LENB": "LEN-B"}
_SUFFIXES = {
    "": "US NYSE NASDAQ ARCA NYSEARCA AMEX BATS NDQ NSY XNYS XNAS",
    ".L": "LSE LSEETF LON XLON",
    ".DE": "IBIS IBIS2 XETRA XETR XET ETR",
    ".AS": "AEB EAM AMS XAMS",
    ".PA": "SBF EPA XPAR",
    ".MI": "BVME BVME.ETF MIL BIT XMIL",
    ".MC": "BM BME MAD XMAD",
    ".SW": "EBS SWX SIX XSWX",
    ".TO": "TSE TSX XTSE",
    ".T": "TSEJ TYO XTKS",
    ".AX": "ASX XASX",
    ".HK": "SEHK HKG XHKG",
}
_SUFFIX_OF_EXCHANGE = {code: suffix for suffix, codes in _SUFFIXES.items() for code in codes.split()}
_SUFFIX_AT_HOME = {
    ("GB", "GBP"): ".L", ("IE", "GBP"): ".L", ("DE", "EUR"): ".DE", ("NL", "EUR"): ".AS", ("FR", "EUR"): ".PA",
    ("IT", "EUR"): ".MI", ("ES", "EUR"): ".MC", ("CH", "CHF"): ".SW", ("CA", "CAD"): ".TO", ("AU", "AUD"): ".AX",
}  # fmt: skip
"""By an ISIN's country and the currency of the price: a share priced in its own currency trades at home."""


@dataclass(frozen=True)
class Security:
    """What a row says about its security."""

    symbol: str
    name: str = ""
    asset_type: str = ""
    isin: str = ""
    exchange: str = ""
    at_par: bool | None = None
    """Whether its price is 1, if it has a price."""
    price_currency: str | None = None

    @cached_property
    def code(self) -> str:
        """The symbol, or else the ISIN or CUSIP."""
        return (self.symbol or self.isin).upper()

    @cached_property
    def is_cash(self) -> bool:
        """Whether it is cash or a money market fund."""
        if _MONEY_FUND.fullmatch(self.code) or (self.at_par and numbers.currency_of(self.code)):
            return True
        # "Cash" is a word in funds' names and asset classes, and CASH is a bank's ticker, so the price has a say.
        is_nameless = not self.code or bool(CUSIP.fullmatch(self.code))
        words = f"{self.symbol} {self.asset_type} {self.name}" if self.at_par or is_nameless else self.symbol
        return self.at_par is not False and bool(vocabulary.phrases("cash").first(words))

    @cached_property
    def unvalued(self) -> str | None:
        """What it is, if it is something that we cannot value."""
        stated = vocabulary.phrases("unvalued").first(self.asset_type)
        if _OPTION_SYMBOL.fullmatch(self.code) or _OPTION_NAME.search(self.name):
            return NothingToImport.OPTION
        if len(pair := self.code.split(".")) == 2 and all(
            len(code) == 3 and numbers.currency_of(code) for code in pair
        ):
            return "a currency trade"
        if stated and stated != NothingToImport.BOND:
            return stated
        has_ticker = self.ticker and not ISIN.fullmatch(self.ticker)
        # A fund of bonds has a ticker, and is valued like any other.
        if not has_ticker and (stated or _BOND_NAME.search(f"{self.symbol} {self.name}")):
            return NothingToImport.BOND
        return None

    @cached_property
    def ticker(self) -> str | None:
        """Its ticker in Yahoo's spelling, or its ISIN if the file has only that."""
        exchange, _, symbol = self.code.rpartition(":")
        if not any(map(str.isalnum, symbol)) or len(symbol) > 24 or CUSIP.fullmatch(symbol):
            return None
        symbol = tickers.normalize(symbol.removesuffix(".US").rstrip(".*"))
        symbol = _JOINED_CLASSES.get(symbol, symbol)
        if not tickers.is_symbol(symbol):
            return None
        if "." in symbol or ISIN.fullmatch(symbol):
            return symbol
        if "crypto" in self.asset_type.lower() and "-" not in symbol:
            return f"{symbol}-USD"
        suffix = _SUFFIX_OF_EXCHANGE.get(exchange or self.exchange.upper())
        if suffix is None and self.price_currency == numbers.PENCE:
            suffix = ".L"
        if suffix is None:
            suffix = _SUFFIX_AT_HOME.get((self.isin[:2], self.price_currency or ""), "")
        return (symbol.zfill(4) if suffix == ".HK" else symbol) + suffix
