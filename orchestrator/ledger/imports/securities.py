"""What a broker's symbol stands for: a security in Yahoo's spelling, cash, or something that we cannot value."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from babel.numbers import get_currency_name

from advisor_core.market import tickers
from orchestrator.ledger.aliases import ISIN
from orchestrator.ledger.imports import numbers, vocabulary
from orchestrator.ledger.imports.results import NothingToImport

CUSIP = re.compile(r"\d{3}[A-Z\d]{5}\d|[A-Z]\d{4}[A-Z\d]{3}\d", re.ASCII)
SEDOL = re.compile(r"[B-DF-HJ-NP-TV-Z][\dB-DF-HJ-NP-TV-Z]{5}\d", re.ASCII)
NAME_LENGTH = 200
"""A fund with no ticker is held under its name, and its share classes differ only at the end of that."""
_ISIN_WITHIN = re.compile(rf"(?:[ /(-]*ISIN:? ?|[ /(-]*\b)({ISIN.pattern})\b\)?", re.ASCII)
_TICKER_WITHIN = re.compile(r"\(((?:[A-Z]+:)?[A-Z]{1,5}(?:\.[A-Z]{1,2})?)\)$")
_NOT_TICKERS = frozenset(
    {"ACC", "DIST", "DIS", "INC", "THE", "ADR", "ETF", "NEW", "UK", "US", "CH", "DE", "A", "B", "C"}
)
# Nasdaq ends a money market fund's symbol in XX, and Fidelity stars its core fund.
_MONEY_FUND = re.compile(r"[A-Z]{3}XX|[^*]+\*\*|\$CASH.*")
_OPTION_SYMBOL = re.compile(
    r"[-+.]?[A-Z.]+\d? *\d{6}[CP][\d.]+|[A-Z.]+ .*\d.* (?:C|P|CALL|PUT)|[A-Z]+#[A-X]\d{4}[A-Z]\d+"
    r"|[A-Z&]+\d\d[A-Z\d]{3}[\d.]+[CP]E"
)
_FUTURE = re.compile(r"[A-Z&]+\d\d[A-Z]{3}FUT|/[A-Z\d]{1,3}[FGHJKMNQUVXZ]\d\d?")
_OPTION_NAME = re.compile(
    r"\d+/\d+/\d+ (?:call|put) \$?\d|\d(?: [a-z]{3})? \$?[\d.]+ (?:call|put)$|^(?:call|put)(?:\b.*\d|$)", re.IGNORECASE
)
_BOND_NAME = re.compile(
    r"\bstates treas|\d ?%.*\d\d|\d\d.* \d+[.,]\d+ ?%|\b(?:treas\w*|bills?|notes?|bonds?|cd|cpn|due)\b.*\d\d/\d\d",
    re.IGNORECASE,
)
_DEBT = re.compile(r"\d{3}[A-Z\d]{3}[A-Z]{2}\d")  # in a CUSIP, letters number an issue of debt
_ODD_LOT = re.compile(r"(?<=^[A-Z]{4}\d)F$")  # São Paulo trades fewer than 100 shares under a code of their own
_JOINED_CLASSES = {"BRKA": "BRK-A", "BRKB": "BRK-B", "BFA": "BF-A", "BFB": "BF-B", "HEIA": "HEI-A", "LENB": "LEN-B"}
MARKETS = {
    # Yahoo's suffix: the country, its currency, and what brokers call the exchange.
    "": ("US", "USD", "US, USA, NYSE, NASDAQ, ARCA, NYSEARCA, AMEX, BATS, NDQ, NSY, XNYS, XNAS, ARCX, XASE"),
    ".L": ("GB", "GBP", "LSE, LSEETF, LON, XLON, LONDON STOCK EXCHANGE"),
    ".DE": ("DE", "EUR", "IBIS, IBIS2, XETRA, XETR, XET, ETR"),
    ".AS": ("NL", "EUR", "AEB, EAM, AMS, XAMS, EURONEXT AMSTERDAM"),
    ".PA": ("FR", "EUR", "SBF, EPA, XPAR, EURONEXT PARIS"),
    ".MI": ("IT", "EUR", "BVME, BVME.ETF, MIL, BIT, XMIL"),
    ".MC": ("ES", "EUR", "BM, BME, MAD, XMAD"),
    ".BR": ("BE", "EUR", "ENEXT.BE, EBR, XBRU, EURONEXT BRUSSELS"),
    ".LS": ("PT", "EUR", "BVL, ELI, XLIS"),
    ".VI": ("AT", "EUR", "VSE, VIE, XWBO"),
    ".HE": ("FI", "EUR", "HEX, HEL, XHEL"),
    ".SW": ("CH", "CHF", "EBS, SWX, SIX, XSWX, XVTX"),
    ".ST": ("SE", "SEK", "SFB, STO, XSTO, XOME"),
    ".OL": ("NO", "NOK", "OSE, OSL, XOSL"),
    ".CO": ("DK", "DKK", "CPH, XCSE"),
    ".WA": ("PL", "PLN", "WSE, GPW, XWAR"),
    ".TO": ("CA", "CAD", "TSE, TSX, XTSE, CAN"),
    ".SA": ("BR", "BRL", "B3, BVMF"),
    ".T": ("JP", "JPY", "TSEJ, TYO, XTKS"),
    ".AX": ("AU", "AUD", "ASX, XASX, CHESS"),
    ".NZ": ("NZ", "NZD", "NZX, XNZE"),
    ".HK": ("HK", "HKD", "SEHK, HKG, XHKG"),
    ".SI": ("SG", "SGD", "SGX, XSES"),
    ".NS": ("IN", "INR", "NSE, XNSE, BSE"),
}
_SUFFIX_OF_EXCHANGE = {code: suffix for suffix, (*_, codes) in MARKETS.items() for code in codes.split(", ")}
EXCHANGES = frozenset(_SUFFIX_OF_EXCHANGE) - {"US", "USA", "CAN"}
_SUFFIX_AT_HOME = {(country, currency): suffix for suffix, (country, currency, _) in MARKETS.items()}
"""By an ISIN's country and the currency of the price: a share priced in its own currency trades at home."""
_SUFFIX_AT_HOME |= {(country, "GBP"): ".L" for country in ("IE", "JE", "GG", "LU")}
# Some brokers end a symbol with its country. Yahoo's own .BE, .NZ, .SG and .AT are exchanges, and are left alone.
_SUFFIX_OF_COUNTRY = {
    country: suffix for suffix, (country, *_) in MARKETS.items() if country not in ("BE", "SG", "AT", "BR", "CA")
} | {"UK": ".L", "SH": ".SS"}

_BLOOMBERG = {"US": "US", "LN": "LSE", "GY": "XETR", "GR": "XETR", "FP": "XPAR", "NA": "XAMS", "IM": "XMIL"}
_BLOOMBERG |= {"SM": "XMAD", "SW": "XSWX", "CN": "XTSE", "JP": "XTKS", "HK": "XHKG", "AU": "XASX"}
WITH_MARKET = re.compile(rf"([A-Z\d]{{1,5}}(?:/[A-Z])?) ({'|'.join(_BLOOMBERG)})(?: Equity| EQUITY)?")
"""A ticker as Bloomberg writes it, such as `KO US`."""


@cache
def _currency_names() -> dict[str, str]:
    """The codes of the traded currencies by their names, in the languages of the files that are read."""
    names = {code: code for code in numbers.TRADED} | {"Pound Sterling": "GBP"}
    for code, language, count in product(numbers.TRADED, vocabulary.languages(), (None, 1, 2)):
        names[get_currency_name(code, count, language)] = code
    return {vocabulary.fold(name).replace(" ", ""): code for name, code in names.items()}


def _check_digit(body: str) -> str:
    """An ISIN's last digit: Luhn's, over its letters written as numbers (ISO 6166)."""
    digits = "".join(str(int(character, 36)) for character in body)
    return str(-sum(sum(divmod(int(d) * (2 - place % 2), 10)) for place, d in enumerate(reversed(digits))) % 10)


def _isin_of_cusip(code: str) -> str:
    """The ISIN that a CUSIP has in the United States, if its own check digit is right. Spreadsheets drop its zeros."""
    cusip = code.zfill(9) if code.isdigit() and len(code) > 6 else code
    if not CUSIP.fullmatch(cusip) or not cusip[0].isdigit():  # one that starts with a letter is of another country
        return ""
    total = sum(sum(divmod(int(c, 36) * (1 + place % 2), 10)) for place, c in enumerate(cusip[:8]))
    return f"US{cusip}{_check_digit(f'US{cusip}')}" if str(-total % 10) == cusip[8] else ""


def isin_in(text: str) -> str:
    """The ISIN that a text holds, if its check digit is right."""
    return next((code for code in _ISIN_WITHIN.findall(text) if _check_digit(code[:-1]) == code[-1]), "")


def bracketed(name: str) -> str:
    """The code that ends a name such as `Apple Inc. (AAPL)`."""
    found = _TICKER_WITHIN.search(name)
    return found[1] if found and found[1] not in _NOT_TICKERS and not numbers.currency_of(found[1]) else ""


@dataclass(frozen=True)
class Security:
    """What a row says about its security."""

    symbol: str
    name: str = ""
    asset_type: str = ""
    identifier: str = ""
    exchange: str = ""
    at_par: bool | None = None
    """Whether its price is 1, if it has a price."""
    price_currency: str | None = None
    may_bracket: bool = True
    """Whether a code in brackets at the end of its name may be its ticker."""

    @cached_property
    def code(self) -> str:
        """The symbol, or else the ISIN or CUSIP."""
        return (self.symbol or self.identifier).upper()

    @cached_property
    def isin(self) -> str:
        """Its ISIN, from wherever the row has it."""
        whole = (code for code in (self.identifier.upper(), self.symbol.upper()) if ISIN.fullmatch(code))
        return next(whole, "") or isin_in(f"{self.identifier} {self.symbol} {self.name}")

    @cached_property
    def lookup(self) -> str:
        """What to ask the market for: its ISIN, or the one that its CUSIP has in the United States."""
        cusips = (self.identifier.upper(), self.symbol.upper() * bool(CUSIP.fullmatch(self.symbol.upper())))
        return self.isin or next(filter(None, map(_isin_of_cusip, cusips)), "")

    @cached_property
    def title(self) -> str:
        """Its name, from whichever column has one."""
        name = self.name or next(
            (text for text in (self.symbol, self.identifier) if " " in text or not text.isascii()), ""
        )
        return _ISIN_WITHIN.sub("", name)[:NAME_LENGTH].strip() if isin_in(name) else name[:NAME_LENGTH].strip()

    @cached_property
    def is_currency(self) -> bool:
        """Whether it is named after a currency, with no code but that currency's. A code alone may be a fund's."""
        code = _currency_names().get(vocabulary.fold(self.title).replace(" ", ""))
        if not code or self.isin:
            return False
        return not self.code or (self.code in (code, self.title.upper()) and self.title.upper() != code)

    @cached_property
    def is_cash(self) -> bool:
        """Whether it is cash or a money market fund."""
        if _MONEY_FUND.fullmatch(self.code) or (self.at_par and numbers.currency_of(self.code)) or self.is_currency:
            return True
        # "Cash" is a word in funds' names and asset classes, and CASH is a bank's ticker, so the price has a say.
        is_nameless = not self.code or bool(CUSIP.fullmatch(self.code))
        kind = self.asset_type if self.at_par or not self.code else ""  # it may be the account's: cash or margin
        words = f"{self.symbol} {kind} {self.name}" if self.at_par or is_nameless else self.symbol
        return self.at_par is not False and bool(vocabulary.phrases("cash").first(words))

    @cached_property
    def unvalued(self) -> str | None:
        """What it is, if it is something that we cannot value."""
        stated = vocabulary.phrases("unvalued").first(self.asset_type)
        if _OPTION_SYMBOL.fullmatch(self.code) or _OPTION_NAME.search(self.name):
            return NothingToImport.OPTION
        if _FUTURE.fullmatch(self.code):
            return "a derivative"
        pair = re.split("[./]", self.code)
        if len(pair) == 2 and all(len(code) == 3 and code in numbers.TRADED for code in pair):
            return "a currency trade"
        if stated and stated != NothingToImport.BOND:
            return stated
        # A fund of bonds has a ticker or says that it is a fund, and is valued like any other.
        is_fund = self.listed or re.search(r"\b(?:fund|etf|index|ucits|trust|pool)\b", self.title, re.IGNORECASE)
        if not is_fund and (stated or _DEBT.fullmatch(self.code) or _BOND_NAME.search(f"{self.symbol} {self.name}")):
            return NothingToImport.BOND
        return None

    @cached_property
    def ticker(self) -> str | None:
        """What it is held under: its ticker, or else its ISIN, or else a name that cannot pass for a ticker."""
        if found := self.listed or self.lookup:
            return found
        if self.title and any(map(str.isalpha, self.title)):
            return f"{self.title} (no ticker)" if tickers.is_symbol(tickers.normalize(self.title)) else self.title
        return self.code if CUSIP.fullmatch(self.code) or SEDOL.fullmatch(self.code) else None

    @cached_property
    def listed(self) -> str | None:
        """Its ticker in Yahoo's spelling, if the row gives one."""
        symbol, exchange = self._symbol_and_exchange()
        if (
            not any(map(str.isalnum, symbol))
            or len(symbol) > 24
            or any(c.fullmatch(symbol) for c in (CUSIP, ISIN, SEDOL))
        ):
            return None
        stem, _, ending = symbol.rstrip(".*").rpartition(".")
        is_country = bool(stem) and ending in _SUFFIX_OF_COUNTRY
        symbol = tickers.normalize(stem if is_country else symbol.rstrip(".*") or symbol)
        symbol = _JOINED_CLASSES.get(symbol, _ODD_LOT.sub("", symbol))
        if not tickers.is_symbol(symbol):
            return None
        if is_country or "." in symbol:
            return symbol + _SUFFIX_OF_COUNTRY[ending] if is_country else symbol
        if "crypto" in self.asset_type.lower() and "-" not in symbol:
            return f"{re.sub(r'(?<=...)USD$', '', symbol)}-USD"  # BTCUSD is a pair, and BUSD a coin
        suffix = _SUFFIX_OF_EXCHANGE.get(exchange)
        if suffix is None and self.price_currency == numbers.PENCE:
            suffix = ".L"
        if suffix is None:
            country = self.isin[:2] or {"JPY": "JP", "HKD": "HK"}.get(self.price_currency or "", "") * symbol.isdigit()
            suffix = _SUFFIX_AT_HOME.get((country, self.price_currency or ""), "")
        return (symbol.zfill(4) if suffix == ".HK" else symbol) + suffix

    @cached_property
    def market(self) -> str | None:
        """Yahoo's suffix for where it is traded outside the United States, if its ticker or its exchange tells."""
        if self.listed and "." in self.listed:
            return self.listed[self.listed.rindex(".") :]
        return _SUFFIX_OF_EXCHANGE.get(self.exchange.upper()) or None

    def _symbol_and_exchange(self) -> tuple[str, str]:
        written = self.symbol or self.identifier * self.identifier.isalpha()
        if self.may_bracket and (not written or " " in written):
            written = bracketed(written or self.name) or written
        if found := WITH_MARKET.fullmatch(written):
            written = f"{_BLOOMBERG[found[2]]}:{found[1]}"
        exchange, _, symbol = written.upper().rpartition(":")
        if symbol in _SUFFIX_OF_EXCHANGE and exchange and exchange not in _SUFFIX_OF_EXCHANGE:
            exchange, symbol = symbol, exchange
        stem, _, ending = symbol.rpartition(".")
        if stem and len(ending) > 2 and ending in EXCHANGES:
            symbol, exchange = stem, ending
        stem, _, quote = symbol.rpartition("/")
        if stem and quote in numbers.TRADED | {numbers.PENCE}:
            symbol, exchange = stem, "LSE" if quote == numbers.PENCE else exchange
        exchange = exchange or self.exchange.upper()
        # A broker that names the market by its country ends each symbol with that country's initial.
        return symbol.removesuffix(f"-{exchange[0]}") if exchange in ("CAN", "USA") else symbol, exchange
