"""The columns that say which security a row is about, told by their values."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from orchestrator.ledger.aliases import ISIN
from orchestrator.ledger.imports import columns, dates, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.securities import WITH_MARKET, isin_in
from orchestrator.ledger.imports.tables import Table, mostly

_SYMBOL = re.compile(r"[A-Z\d]{0,6}[A-Z][A-Z\d]{0,5}(?:[.:/-][A-Za-z]{1,4}|\.)?|\d{4,6}\.[A-Z]{1,2}")
_LETTERS = re.compile(r"[A-Z][A-Z\d]{0,4}(?:[./-][A-Z]{1,3})?")
_ASIAN = re.compile(r"[ぁ-힣]")
_NUMBERED = re.compile(r"\d{4,6}")
"""A ticker in East Asia. Elsewhere such a code is a broker's own."""
_NUMBER_AND_NAME = re.compile(r"\d{3}[\dA-Z] .*[ぁ-힣].*")
YES, NO = {"true", "yes", "y", "ja"}, {"false", "no", "n", "nein"}
FEW_CODES = 3
"""Two securities may differ in their kind or their market as they do in their tickers."""
LONGEST_TYPED_TICKER = 4
"""A longer word that is not in capitals is a name: Tesla, but Aapl."""


def find_securities(table: Table, given: Mapping[int, Role]) -> None:
    """Find the columns of ISINs, exchanges, kinds of asset and tickers that their names did not tell."""
    if not table.has(Role.ISIN):
        for index, values in table.unused().items():
            if sum(bool(ISIN.fullmatch(value) and isin_in(value)) for value in values) > len(values) / 2:
                table.set_role(Role.ISIN, index)
                break
    for index, values in table.unused().items():
        if not table.has(Role.EXCHANGE) and columns.names_exchanges(table, index):
            table.set_role(Role.EXCHANGE, index)
        elif not table.has(Role.ASSET_TYPE) and mostly(vocabulary.phrases("asset_types").whole, values):
            table.set_role(Role.ASSET_TYPE, index)
    if Role.TICKER not in given.values():
        find_tickers(table, given)


def find_tickers(table: Table, given: Mapping[int, Role]) -> None:
    """Find the column of tickers. One that is named for them may hold names."""
    if (ticker := table.column(Role.TICKER)) is not None:
        says_so = vocabulary.phrases("column_hints").first(table.header[ticker]) == Role.TICKER
        are_names = mostly(_is_a_name, table.sample(ticker))
        is_both = are_names and says_so and "name" in table.header[ticker].lower()
        if is_both or mostly(_NUMBER_AND_NAME.fullmatch, table.sample(ticker)):  # the symbol, and then the name
            table.set_role(Role.DESCRIPTION, ticker)
            table.roles[Role.TICKER] = [table.append("Symbol", [r.cell(ticker).partition(" ")[0] for r in table.rows])]
            return
        if says_so or not are_names:
            return
        table.set_role(Role.DESCRIPTION, ticker)
    taken = (table.column(Role.ISIN), table.column(Role.EXCHANGE))
    is_total = vocabulary.phrases("summary").whole
    is_asian = any(_ASIAN.search(cell) for row in table.sampled for cell in row.cells)
    for index, name in enumerate(map(vocabulary.fold, table.header)):
        values = [value for value in table.sample(index) if value.isupper() or not is_total(value)]
        meant = name in columns.MAY_BE_TICKERS or any(m.role is Role.TICKER for m in vocabulary.meanings(name))
        symbols = list(filter(_is_a_ticker, values))
        symbols += filter(_NUMBERED.fullmatch, values if is_asian else ())
        symbols += filter(ISIN.fullmatch, values if symbols else ())
        if meant and index not in given and len(symbols) > len(values) / 2 and index not in taken:
            table.set_role(Role.TICKER, index)
            return
    codes = [index for index in table.unused() if _are_tickers(table, index)] if not table.has(Role.ISIN) else []
    if len(codes) == 1:
        table.set_role(Role.TICKER, codes[0])


def _are_tickers(table: Table, index: int) -> bool:
    """Whether a column of no known name has a code for each security: one to one with their names, if there are any."""
    values, name = table.sample(index), table.column(Role.DESCRIPTION)
    if not mostly(lambda value: _LETTERS.fullmatch(value) and _is_a_ticker(value), values):
        return False
    if mostly(numbers.currency_of, values) or are_marks(values) or not _has_one_price(table, index):
        return False
    shares = table.column(Role.QUANTITY)
    pairs = {(row.cell(index), row.cell(name)) for row in table.sampled if row.cell(index) and row.cell(shares)}
    is_paired = len(pairs) == len(dict(pairs)) == len({its for _, its in pairs}) >= FEW_CODES
    for other in _may_be_names(table) if name is None else ():
        named = {(row.cell(other), row.cell(index)) for row in table.sampled if row.cell(index) and row.cell(other)}
        if len(named) > len(dict(named)):  # one name would have two codes
            return False
    return is_paired or (len(set(values)) > 1 and (name is None or shares is None) and wording.acts(table))


def are_marks(values: list[str]) -> bool:
    """Whether a column says yes or no, or what was done. One such word alone may be a ticker."""
    words = set(map(str.lower, values))
    is_action = vocabulary.phrases("action").whole
    return words == {"buy"} or (len(words) > 1 and (words <= YES | NO or all(map(is_action, words))))


def _has_one_price(table: Table, index: int) -> bool:
    """Whether the rows that share a value have prices that one security could have had, from one to the next."""
    prices, price = defaultdict(list), table.column(Role.PRICE, Role.UNIT_COST)
    for row in table.sampled:
        is_payment = {"dividend", "interest"} & set(map(wording.action_in, row.cells))  # whose price may be its rate
        number = numbers.parse(row.cell(price))
        if number and (each := number.point or number.comma) and row.cell(index) and not is_payment:
            prices[row.cell(index)].append(abs(each))
    near = [max(pair) < proofs.FAR * min(pair) for its in prices.values() for pair in pairwise(its)]
    return sum(near) >= len(near) / 2


def _may_be_names(table: Table) -> list[int]:
    """The unused columns of names that come back, each with prices of its own."""
    return [
        index
        for index in (table.unused_by_kind()[2] if table.has(Role.PRICE) else ())
        if mostly(lambda value: _is_a_name(value) and not wording.action_in(value), values := table.sample(index))
        and 1 < len(set(values)) < len(values)
        and _has_one_price(table, index)
    ]


def find_names(table: Table) -> None:
    """The securities' names are one to one with their codes, whatever their column is called."""
    code, found = table.column(Role.ISIN, Role.TICKER), []
    for index, values in table.unused().items() if not table.has(Role.DESCRIPTION) else ():
        pairs = {(row.cell(code), row.cell(index)) for row in table.sampled if row.cell(code)}
        is_paired = len(pairs) == len(dict(pairs)) == len({name for _, name in pairs}) > 1
        are_words = not any(numbers.parse(value) or dates.readings(value) for value in values)
        if is_paired and are_words and mostly(_is_a_name, values):
            found.append(index)
    if not table.has(Role.TICKER, Role.ISIN, Role.DESCRIPTION) and wording.acts(table):
        found = [i for i in _may_be_names(table) if vocabulary.fold(table.header[i]) in columns.MAY_BE_TICKERS]
    if len(found) == 1:
        table.set_role(Role.DESCRIPTION, found[0])


def _is_a_ticker(value: str) -> bool:
    return bool(_SYMBOL.fullmatch(value)) and not wording.action_in(value)


def _is_a_name(value: str) -> bool:
    is_code = _SYMBOL.fullmatch(value) or WITH_MARKET.fullmatch(value)
    return not is_code and (" " in value or (value.istitle() and len(value) > LONGEST_TYPED_TICKER))
