"""The currency of a file whose rows do not name one: what points to it, and what speaks against it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from babel.numbers import get_territory_currencies

from advisor_core.messages import Message
from orchestrator.ledger.aliases import ISIN
from orchestrator.ledger.editing import DEFAULT_CURRENCY
from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.options import Query, Refused, Role, run_again
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.securities import MARKETS
from orchestrator.ledger.imports.tables import SAMPLE, Table, mostly
from orchestrator.ledger.records import Account, Position, Statement, Trade

MANY = 0.3
"""This share of a file's names is more than a café or a trip abroad would explain."""
_CURRENCY_OF_LANGUAGE = {"de": "EUR", "fr": "EUR", "es": "EUR", "nl": "EUR", "it": "EUR", "fi": "EUR"}
_CURRENCY_OF_LANGUAGE |= {"sv": "SEK", "da": "DKK", "nb": "NOK", "pl": "PLN", "cs": "CZK", "hu": "HUF"}
_CURRENCY_OF_LANGUAGE |= {"ja": "JPY", "zh": "CNY", "ko": "KRW", "ru": "RUB", "tr": "TRY", "ro": "RON"}
LONGEST_TITLE = 60
"""A longer cell around the table is prose, which may name any currency."""
_IBAN = re.compile(r"([A-Z]{2})\d\d[A-Z\d]{11,30}")
_PRICED_IN = re.compile(r"@ ?([A-Z]{3}) ?\d")
_CODE_AND_SUM = re.compile(r"\b([A-Z]{3}) ?(\d[\d.,]*\d)")
_US_TICKER = re.compile(r"[A-Z]{1,5}(?:-[A-Z]{1,3})?")
_NO_US_TICKER = re.compile(r"[A-Z]{6,}|\d{4,6}")
_ACCENTED = re.compile(r"[À-ÖØ-öø-ɏ]")
_OTHER_SCRIPT = re.compile(r"(?=\w)[Ͱ-퟿]")
_NOT_DOLLARS = re.compile(r"\d['’]\d{3}|\d,\d\d,\d{3}|(?i:(?<![a-z])(?:kr|fr|rs)(?![a-z]))|元")
"""Swiss and Indian thousands, and signs that several other currencies share."""
_NOT_EUROS = re.compile(r"\$|\d['’]\d{3}|\b(?:monto|pesos|fr)\b", re.IGNORECASE)
_MONEY = (Role.AMOUNT, Role.DEBIT, Role.CREDIT, Role.BALANCE, Role.PRICE, Role.VALUE, Role.COST, Role.UNIT_COST)


def home(reading: Reading) -> tuple[str, bool]:
    """The currency of amounts that name none, and whether it is only assumed."""
    if reading.options.currency:
        return reading.options.currency, False
    words = (word for row in reading.margins for cell in row.cells for word in cell.split()[-1:] if len(cell) < 24)
    named = {numbers.currency_of(word) for word in words if word.isupper() or not word.isalpha()} - {None}
    in_titles = (cell.split() for row in reading.margins for cell in row.cells if len(cell) < LONGEST_TITLE)
    named = named or {word for words in in_titles for word in words if word in numbers.TRADED}
    if len(named) == 1:
        return str(named.pop()), False
    cells = (cell for table in reading.tables for row in (*reading.margins, *table.rows[:1]) for cell in row.cells)
    countries = {found[1] for cell in cells if (found := _IBAN.fullmatch(cell.replace(" ", "")))}
    if len(countries) == 1 and (used := get_territory_currencies(countries.pop())):
        return used[0], True
    language = reading.tables[0].language if reading.tables else "en"
    local = get_territory_currencies(reading.country)[0] if reading.country and reading.country != "US" else None
    usual = "EUR" if not reading.country and any(map(_is_continental, reading.tables)) else DEFAULT_CURRENCY
    return _CURRENCY_OF_LANGUAGE.get(language) or local or _currency_of_codes(reading.tables) or usual, True


def _is_continental(table: Table) -> bool:
    """With decimal commas, and ISINs or the day first. A list of tickers has the prices of their own markets."""
    columns = (
        index for role in (Role.AMOUNT, Role.DEBIT, Role.PRICE, Role.VALUE) for index in table.roles.get(role, ())
    )
    amounts = (value for index in columns for value in table.sample(index))
    marks = (number.mark for number in map(numbers.parse, amounts) if number)
    days = (value for index in table.roles.get(Role.DATE, ()) for value in table.sample(index))
    if table.has(Role.TICKER) or table.language == "pt":  # as likely Brazil's as Portugal's
        return False
    return "comma" in marks and (table.has(Role.ISIN) or any(map(_is_day_first, days)))


def _is_day_first(cell: str) -> bool:
    found = dates.readings(cell)
    return bool(found) and ("mdy" not in found or bool(re.match(r"\d\d?\.\d", cell)))


def _restated(table: Table) -> Iterator[str]:
    """The currencies in which descriptions give their row's own amount again."""
    for row in table.sampled:
        amounts = {cell.lstrip("+-") for cell in table.texts(row, Role.AMOUNT, Role.DEBIT, Role.CREDIT)}
        found = _CODE_AND_SUM.findall(" ".join(table.texts(row, Role.DESCRIPTION)))
        yield from (code for code, amount in found if amount in amounts and code in numbers.TRADED)


def _currency_of_codes(tables: list[Table]) -> str | None:
    """The one currency that the rows name in passing, or that the countries of their ISINs have."""
    texts = (" ".join(t.texts(row, Role.ACTION)) for t in tables for row in t.sampled)
    if len(named := {word for text in texts for word in _PRICED_IN.findall(text)} & numbers.TRADED) == 1:
        return str(named.pop())
    if len(restated := {code for table in tables for code in _restated(table)}) == 1:
        return restated.pop()
    codes = (value for table in tables for index in table.roles.get(Role.ISIN, ()) for value in table.sample(index))
    countries = {code[:2] for code in codes if ISIN.fullmatch(code)}
    used = {next(iter(get_territory_currencies(country)), None) for country in countries}
    return used.pop() if len(used) == 1 else None


def check_assumed(reading: Reading, statement: Statement, accounts: Iterable[Account] = ()) -> str:
    """The currency for a new account. Where the file speaks against the assumed one, it is the owner's, or is asked.

    A script cannot be asked. If only a custom speaks against dollars, its bank file is in the currency of the
    computer's locale, which may still be dollars.
    """
    assumed = statement.account.currency
    name = next((name for table in reading.tables for name in _against(table, assumed)), None)
    if not name and assumed == DEFAULT_CURRENCY:
        name = next(_listed_abroad(statement), None)
    if (
        not name
        and assumed == DEFAULT_CURRENCY
        and reading.country != "US"
        and not _is_priced_in_dollars(reading, statement)
    ):
        names = [row.description for row in statement.transactions[:SAMPLE]]
        names += [row.name for row in _rows(statement)[:SAMPLE] if row.name]
        sums = (cell for cell in _sums(reading) if _NOT_DOLLARS.search(cell))
        script, sign = _often(_OTHER_SCRIPT, names, least=1), next(sums, None)
        custom = next(_customs_abroad(reading), None) or _often(_ACCENTED, names, least=2)
        kept = {account.currency for account in accounts}
        # Many countries share a custom or a sign, so it fits whichever other currency the owner keeps.
        if (custom or sign) and not script and len(kept) == 1 and assumed not in kept:
            return kept.pop()
        if custom and not (script or sign) and (usual := _currency_of_shops(names)):
            return usual
        if custom and not (script or sign) and reading.unattended and not statement.account.type.invests:
            reading.note(Message("{name} suggests that the currency is not {assumed}.", name=custom, assumed=assumed))
            return _currency_of_locale() or assumed
        name = script or sign or custom
    if not name:
        return assumed
    said = "The account's currency is not stated, and {name} suggests that it is not {assumed}."
    problem = Message(said, name=name, assumed=assumed)
    refusal = Message("{problem}\n{fix}.", problem=problem, fix=run_again("currency"))
    raise Refused(refusal, "currency", questions=[Query(option="currency", text=problem)])


def _currency_of_shops(names: list[str]) -> str | None:
    """That of the country which ends many of a card's descriptions. A trip abroad adds only a few of another."""
    ends = Counter(vocabulary.phrases("country_endings").whole(name.rpartition(" ")[2]) for name in set(names))
    often = [country for country, count in ends.items() if country and count >= max(MANY * ends.total(), 2)]
    return get_territory_currencies(often[0])[0] if len(often) == 1 else None


def _currency_of_locale() -> str | None:
    setting = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MONETARY", "LANG"))), "")
    return next(iter(get_territory_currencies(setting.partition("_")[2][:2])), None)


def _often(pattern: re.Pattern[str], texts: list[str], least: int) -> str | None:
    """One of the texts that have the pattern, if many do."""
    found = [text for text in dict.fromkeys(texts) if pattern.search(text)]
    return found[0][:40] if len(found) >= max(MANY * len(set(texts)), least) else None


def _rows(statement: Statement) -> list[Position | Trade]:
    return [*statement.positions, *statement.trades]


def _priced(statement: Statement) -> list[str]:
    """The securities with a price in the account's currency. A coin is priced in any."""
    assumed = statement.account.currency
    priced = [row.ticker for row in statement.positions if (row.cost or row.price) and row.currency == assumed]
    priced += [
        row.ticker
        for row in statement.trades
        if row.ticker and row.quantity and (row.price or row.amount) and row.currency == assumed
    ]
    return [ticker for ticker in dict.fromkeys(priced) if not ticker.endswith("-USD")]


def _is_priced_in_dollars(reading: Reading, statement: Statement) -> bool:
    """American shares are quoted in dollars wherever their list was typed. So is anything where no money is given.

    A broker's own statement is not typed, and other markets have short tickers too.
    """
    is_typed = not any(table.has(Role.BALANCE, Role.DEBIT) or _brokerage(table) for table in reading.tables)
    rows = _rows(statement)
    has_money = statement.transactions or statement.balances or any(row.cost or row.price for row in rows)
    has_money = has_money or any(trade.amount for trade in statement.trades)
    is_swapped = any(row.ticker in ("USDT-USD", "USDC-USD") for row in rows)
    return not has_money or is_swapped or (is_typed and mostly(_US_TICKER.fullmatch, _priced(statement)))


def _brokerage(table: Table) -> list[str]:
    """The columns that call a commission what no American broker does, where no exchange tells the currency."""
    names = map(table.name, table.roles.get(Role.FEE, ()) if not table.has(Role.EXCHANGE) else ())
    return [name for name in names if vocabulary.fold(name) == "brokerage"]


def _listed_abroad(statement: Statement) -> Iterator[str]:
    """The securities of an account that mostly holds other markets' listings, or whose tickers are not American."""
    tickers = _priced(statement)
    markets = {ticker: MARKETS.get("".join(ticker.rpartition(".")[1:])) for ticker in tickers}
    abroad = [ticker for ticker, market in markets.items() if market and market[1] != DEFAULT_CURRENCY]
    yield from abroad if len(abroad) > len(tickers) / 2 else ()
    unlike = list(filter(_NO_US_TICKER.fullmatch, tickers))
    yield from unlike if len(unlike) > MANY * len(tickers) else ()


def _customs_abroad(reading: Reading) -> Iterator[str]:
    """The names, dates and figures that are not written as in the United States."""
    for table in reading.tables:
        yield from _brokerage(table)
        if table.language != "en":
            yield table.name(table.column(Role.DATE, Role.QUANTITY) or 0)
        for index in table.roles.get(Role.DATE, ()) if not table.literal else ():
            yield from filter(_is_day_first, table.sample(index))
    yield from (cell for cell in _sums(reading) if (number := numbers.parse(cell)) and number.mark == "comma")


def _sums(reading: Reading) -> Iterator[str]:
    for table in reading.tables:
        for index in (index for role in _MONEY for index in table.roles.get(role, ())):
            yield from filter(numbers.parse, table.sample(index))


def _against(table: Table, assumed: str) -> Iterator[str]:
    named = {index for role in (Role.TICKER, Role.DESCRIPTION, Role.CURRENCY) for index in table.roles.get(role, ())}
    for index, name in enumerate(table.header):
        values = table.sample(index)
        codes = set(values) & numbers.TRADED if mostly(numbers.TRADED.__contains__, values) else set()
        if index in named or not values:
            continue
        if assumed == "EUR" and any(index in table.roles.get(role, ()) for role in (Role.AMOUNT, Role.DEBIT)):
            # The euro's languages are also Switzerland's and the Americas'.
            yield from (text for text in (name, *values) if _NOT_EUROS.search(text))
        if vocabulary.phrases("foreign").first(vocabulary.spaced(name)):
            # It is left blank where a row is in the account's own currency.
            if assumed in codes and len(values) < len(table.sampled) and len(codes) > 1:
                yield table.name(index)
        elif codes - {assumed} or vocabulary.column_currency(name) in numbers.TRADED - {assumed}:
            yield table.name(index)
