"""The provider for a folder that holds a folder of CSV files for each ticker. What a file holds tells what it is."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

from pydantic import AfterValidator, Field

from advisor_core.errors import BadInput, NoData
from advisor_core.market.providers import Provider
from advisor_core.market.providers.files.prices import Daily, read_daily
from advisor_core.market.providers.files.statements import Statement, as_columns, read_statement
from advisor_core.market.providers.files.table import (
    CURRENCIES,
    LINE_NAMES,
    SECTORS,
    Cell,
    Table,
    agreed,
    date_readings,
    fold,
    numbers,
    read_table,
)
from advisor_core.market.records import Column, Kind, Listing, Match, PriceSeries, Span, key_of, major_currency
from advisor_core.market.tickers import YIELD_INDICES, is_symbol, normalize
from advisor_core.messages import Message
from advisor_core.settings import Environment

MOST_MEGABYTES = 5
"""For one ticker. A century of daily prices takes two."""
NAMED = 10
_PAIR = re.compile(r"([A-Z]{3})([A-Z]{3})=X")
_INDUSTRIES = (
    (r"mortgage.*reit|reit.*mortgage|\bmreit", "REIT - Mortgage"),
    (r"\breits?\b|real estate investment trust", "REIT"),
    (r"insurance broker", "Insurance Brokers"),
    (r"insur(ance|er)", "Insurance"),
    (r"\bbank|savings and loan|building societ", "Banks"),
    (r"^(auto|car)(mobile|motive)?s? ?(manufactur\w+|makers?)?$", "Auto Manufacturers"),
    (r"^airlines?$", "Airlines"),
)
"""Those that decide how a company is valued, however they are typed."""
_TEXT, _WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xls", ".ods", ".numbers")


class FileSettings(Environment):
    """Where the user's own data is."""

    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] | None = Field(
        None, description="The folder of CSV prices and statements, for the provider `files`."
    )


class Security(NamedTuple):
    """All that one ticker's files say."""

    listing: Listing
    prices: PriceSeries
    columns: list[Column]


class Files(Provider):
    """The user's own prices and statements."""

    name = Message("Your folder")
    offline = True

    def listing(self, symbol: str) -> Listing | None:
        return found.listing if (found := self._security(symbol)) else None

    def prices(self, symbol: str, span: Span) -> PriceSeries | None:
        if found := self._security(symbol):
            return found.prices
        if (pair := _PAIR.fullmatch(symbol)) and (found := self._security(f"{pair[2]}{pair[1]}=X")):
            rates = found.prices
            source = Message("{source}, inverted", source=rates.source)
            return PriceSeries(currency=pair[2], dates=rates.dates, closes=[1 / r for r in rates.closes], source=source)
        return None

    def statements(self, symbol: str) -> list[Column]:
        return found.columns if (found := self._security(symbol)) else []

    def search(self, text: str) -> list[Match]:
        matches = []
        for symbol in self._folders():
            with suppress(BadInput):  # one ticker's fault must not hide the others
                listing = self.listing(symbol)
                if listing and (symbol.lower().startswith(text) or text in listing.name.lower()):
                    matches.append(Match(symbol=symbol, name=listing.name, kind=listing.kind))
        return matches

    def why_unknown(self, typed: str) -> str:
        text = "ADVISOR_DATA_DIR has no folder named {ticker}. Add one with its CSV files, or choose from: {known}."
        return Message(text, ticker=typed, known=list(self._folders())[:NAMED] or "–")

    def check(self) -> str:
        if not (symbols := [symbol for symbol in self._folders() if self._security(symbol)]):
            raise NoData("ADVISOR_DATA_DIR has no ticker. Put each one's CSV files in a folder that is named for it.")
        return Message("It read the files of {tickers}.", tickers=symbols[:NAMED] + ["…"] * (len(symbols) > NAMED))

    def _folders(self) -> dict[str, Path]:
        """A ticker is only ever compared with these names, and never becomes part of a path."""
        if not (root := FileSettings.current().data_dir) or not root.is_dir():
            raise BadInput(
                "ADVISOR_DATA_DIR does not name a folder. Set it to the one that holds your tickers' folders."
            )
        found: dict[str, Path] = {}
        for path in filter(Path.is_dir, _entries(root)):
            with suppress(BadInput):
                symbol = normalize(path.name)
                symbol += "=X" if {symbol[:3], symbol[3:]} <= CURRENCIES else ""
                found |= {symbol: path} if is_symbol(symbol) else {}
        return found

    def _security(self, symbol: str) -> Security | None:
        if not (folder := self._folders().get(symbol)):
            return None
        entries = _entries(folder)
        paths = [path for path in entries if path.name.lower().removesuffix(".txt").endswith(_TEXT)]
        for path in entries:
            if path.suffix.lower() in _WORKBOOKS and not any(each.name.startswith(path.stem) for each in paths):
                raise BadInput(Message("{file} is not text. Save it as CSV.", file=f"{folder.name}/{path.name}"))
        try:
            if sum(path.stat().st_size for path in paths) > MOST_MEGABYTES * 10**6:
                text = "The files of {ticker} are over the limit of {most} MB. Keep one row for each day."
                raise BadInput(Message(text, ticker=symbol, most=MOST_MEGABYTES))
            return _read(symbol, tuple((f"{folder.name}/{path.name}", path.read_bytes()) for path in paths))
        except OSError as error:
            raise _unreadable(error) from None


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~")))
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> BadInput:
    text = "{file} cannot be opened ({cause}). Close it in other programs, and check its permissions."
    return BadInput(Message(text, file=Path(error.filename or "").name, cause=error.strerror))


@lru_cache(maxsize=32)  # by the files' bytes, so a change is seen at once
def _read(symbol: str, files: tuple[tuple[str, bytes], ...]) -> Security:
    tables = [read_table(name, data) for name, data in files]

    def stated(key: str, among: list[Table] = tables) -> Cell | None:
        return agreed(table.about.get(key) for table in among)

    dailies: list[Daily] = []
    statements: list[Statement] = []
    others: list[Table] = []
    for table in tables:
        if daily := read_daily(table):
            dailies.append(daily)
        elif statement := read_statement(table, stated("year_end")):
            statements.append(statement)
        elif table.about and not any(
            fold(row[0].text) in LINE_NAMES or date_readings(row[0].text) for row in table.rows
        ):
            others.append(table)
        else:
            raise (table.rows[0][0] if table.rows else Cell("", table.file, 1)).fault(
                "This file has neither prices, under the headings Date and Close, nor statement lines such as Revenue, "
                "by year. Give it those headings, or move it out of the folder."
            )
    prices = _prices(symbol, dailies, stated("currency", others))
    reported_in = agreed([stated("statement_currency"), *(each.currency for each in statements)])
    for dollars in (each.dollars for each in statements):
        if dollars and not reported_in and prices.currency != "USD":
            raise dollars.fault("{cell} does not say which dollar. Add a row such as “Statement currency,USD”.")
    currency = major_currency(_code(reported_in))[0] if reported_in else None
    return Security(_listing(symbol, prices, currency, stated), prices, as_columns(statements, currency))


def _code(cell: Cell) -> str:
    if (code := cell.text if cell.text in CURRENCIES else cell.text.upper()) not in CURRENCIES:
        raise cell.fault("{cell} is not a currency's code. Write one such as USD or EUR, or GBX for pence.")
    return code


def _prices(symbol: str, dailies: list[Daily], stated: Cell | None) -> PriceSeries:
    having: dict[str, Daily] = {}
    for daily in dailies:
        for name in daily.columns:
            if (first := having.setdefault(name, daily)) is not daily:
                raise daily.heading.fault("{file} has the same columns. Keep one of the two.", file=first.heading.file)
    if not (main := having.get("closes")):
        text = "The folder of {ticker} has no prices. Add a CSV file with the headings Date and Close."
        raise BadInput(Message(text, ticker=symbol))
    named = agreed(cell._replace(text=_code(cell)) for cell in (stated, *(each.currency for each in dailies)) if cell)
    implied = pair[2] if (pair := _PAIR.fullmatch(symbol)) else "USD" if symbol in YIELD_INDICES else None
    if not (quoted := implied or (named and named.text)):
        raise main.heading.fault(
            "Nothing says what currency the prices are in. Put a row such as “Currency,USD” in about.csv."
        )
    (currency, per_major), days = major_currency(quoted), sorted(main.columns["closes"])

    def column(name: str, divisor: int = per_major) -> dict[Any, float]:
        return {day: value / divisor for day, value in having[name].columns[name].items()} if name in having else {}

    closes, adjusted, volumes = column("closes"), column("adjusted"), column("volumes", 1)
    return PriceSeries(
        currency=currency,
        minor_units=per_major,
        dates=days,
        closes=[closes[day] for day in days],
        adjusted=[adjusted[day] for day in days] if adjusted.keys() >= closes.keys() else [],
        volumes=[volumes.get(day, 0) for day in days],
        dividends=column("dividends"),
        splits=column("splits", 1),
        source=main.heading.file,
    )


def _listing(
    symbol: str, prices: PriceSeries, statement_currency: str | None, stated: Callable[[str], Cell | None]
) -> Listing:
    known: dict[str, Any] = {key: cell.text for key in ("name", "industry", "country") if (cell := stated(key))}
    known["kind"] = "index" if symbol[0] == "^" else "currency" if _PAIR.fullmatch(symbol) else "stock"
    for key, choices in (("sector", SECTORS), ("kind", {kind: kind for kind in get_args(Kind)})):
        if cell := stated(key):
            if fold(cell.text) not in choices:
                raise cell.fault("{cell} is not known. Choose from {names}.", names=[*dict.fromkeys(choices.values())])
            known[key] = choices[fold(cell.text)]
    if typed := known.get("industry", "").casefold():
        known["industry"] = next((ours for words, ours in _INDUSTRIES if re.search(words, typed)), known["industry"])
    known |= {f"{key}_key": key_of(known[key]) for key in ("sector", "industry") if key in known}
    if (beta := stated("beta")) and not beta.is_blank:  # which is never in the thousands, so any mark is decimal
        beta = beta._replace(text=beta.text.replace(",", "."))
        known["beta"] = float(numbers([beta], beta._replace(text="point"))[beta].value)
    day, price = prices.dates[-1], prices.closes[-1]
    paid = sum(amount for on, amount in prices.dividends.items() if day - timedelta(365) < on <= day)
    return Listing(
        **{"name": symbol} | known,
        symbol=symbol,
        currency=prices.currency,
        statement_currency=statement_currency,
        quoted_on=day,
        price=price,
        dividend_yield=paid / price or None,
    )
