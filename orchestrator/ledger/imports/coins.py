"""A crypto exchange's table, in which any number column may be in any coin or currency."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import permutations

from orchestrator.ledger.imports import columns, dates, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import Table, mostly

_CODE = re.compile(r"([A-Za-z\d]{0,9}[A-Za-z][A-Za-z\d]{0,9})(?:\.[A-Z]{1,4})?(?: \(.*\))?\.?")
_WITH_UNIT = re.compile(r"(\(?[-+]?\d[\d.,]*) ?([A-Z][A-Z\d]{1,9}) ?(\)?)")
IN_A_NOTE = re.compile(r"(?:converted|bought|sold) [\d.,]+ \w+ (?:to|for) (\d[\d,]*\.?\d*) ([A-Z]\w+)", re.IGNORECASE)
_KIND_OF_MARKET = re.compile(r"^(?:SPOT|PERP)_|[-_](?:PERP|SWAP)$")
_RATE = re.compile(r"[\d.,]+ [A-Z\d]{2,10}/[A-Z]{3,5}")
_QUOTES = (*("USDT", "USDC", "FDUSD", "BUSD"), *(f"Z{code}" for code in ("USD", "EUR", "GBP", "CAD", "JPY")))
_QUOTES += (*sorted(numbers.TRADED), "XXBT", "XBT", "BTC", "ETH", "BNB")
DOLLAR_COINS = frozenset({"USDT", "USDC", "BUSD", "FDUSD", "TUSD", "DAI"})
"""Each is pegged to the dollar, so what was bought with one has a cost."""
_QUOTED_FIRST = ("USD", "EUR", "USDT", "BTC")
"""None of these is priced in another coin, so a pair that starts with one is written the other way round."""
# Kraken's and Nexo's spellings, and the names that exchanges gave to staked ether.
_SAME = {"XBT": "BTC", "XXBT": "BTC", "XDG": "DOGE", "XXDG": "DOGE", "ETH2": "ETH", "NEXONEXO": "NEXO"}
_SAME |= {f"X{code}": code for code in ("ETH", "XRP", "LTC", "XLM", "XMR", "ETC", "ZEC")}
_SAME |= {f"Z{code}": code for code in numbers.TRADED}
_FIGURE_WORDS = re.compile(r"amount|quantity|qty|transacted|betrag|menge")
_UNIT_WORDS = re.compile(r"asset|coin|ticker|symbol")
_RANKED = ("ignore", "balance", "fee", "price", "value", "amount", "received", "sent", "quantity", "either")
_PRICED = (Role.PRICE, Role.AMOUNT)
_NAMES = ("coin", "cryptocurrency", "token")
LEGS = (Role.QUANTITY, Role.RECEIVED, Role.SENT)


@lru_cache(maxsize=4096)
def code_of(text: str) -> str:
    """The usual code of a coin or a currency, or nothing if the text is not one."""
    found = _CODE.fullmatch(text)
    return _SAME.get(found[1].upper(), found[1].upper()) if found else ""


def is_money(code: str) -> bool:
    """Whether a code is a currency's, and not a coin's."""
    return code in numbers.TRADED or (len(code) == 3 and bool(numbers.currency_of(code)) and not _is_coin(code))


def _is_coin(code: str) -> bool:
    return bool(vocabulary.phrases("coins").whole(code))


@lru_cache(maxsize=4096)
def _pair(text: str) -> tuple[str, str] | None:
    """What is traded and what it is priced in, from `BTC/EUR` or `BTCEUR`."""
    parts = re.split("[-/_]", text := _KIND_OF_MARKET.sub("", text.upper()))
    splits = [parts] if len(parts) == 2 else [[text.removesuffix(q), q] for q in _QUOTES if text.endswith(q)]
    if len(parts) == 2 and parts[0] in _QUOTED_FIRST and parts[1] not in (*numbers.TRADED, *DOLLAR_COINS):
        splits = [parts[::-1]] if _is_coin(parts[1]) else splits
    found = [(code_of(base), code_of(quote)) for base, quote in splits if quote in _QUOTES and code_of(base)[1:]]
    return max(found, key=lambda pair: _is_coin(pair[0]), default=None) if not _is_coin(text) else None


def adopt(table: Table, given: Mapping[int, Role]) -> bool:
    """Give a table the roles of an exchange's history, if coins are what its rows are about."""
    isins = [value for index in table.roles.get(Role.ISIN, ()) for value in table.sample(index)]
    if not table.has(Role.DATE) or isins or not _is_about_coins(table):
        return False
    before = dict(table.roles)
    kept = (Role.DATE, Role.STATUS, Role.ASSET_TYPE, Role.ACTION, Role.NOTE, Role.DESCRIPTION)
    table.roles = {role: indexes for role, indexes in before.items() if role in kept}
    for index in (index for role in (Role.ASSET_TYPE, Role.ACTION) for index in before.get(role, ())):
        values = table.sample(index)
        if sum(value in numbers.TRADED or _is_coin(value) for value in values) > len(values) / 2:
            table.drop(index)
    for index, role in given.items():
        table.set_role(role, index)
    _split_cells(table)
    _name_columns(table, given)
    if not columns.NUMBER_ROLES & set(given.values()):
        _check_by_balance(table)
    _find_legs(table)
    if not table.has(Role.AMOUNT, Role.VALUE) and Role.PRICE not in given.values():
        proofs.find_totals(table, Role.AMOUNT)
    table.of_coins = any(unit_source(table, index) is not None for role in LEGS for index in table.roles.get(role, ()))
    if not table.of_coins:
        table.roles = before
    elif "Base" in table.header and not {Role.QUANTITY, Role.AMOUNT} & set(given.values()):
        _check_by_price(table)
    return table.of_coins


def _name_columns(table: Table, given: Mapping[int, Role]) -> None:
    for index, values in table.unused().items():
        if mostly(dates.readings, values):
            continue
        if _are_codes(values) or (
            vocabulary.fold(table.header[index]) in ("base", *_NAMES) and mostly(code_of, values)
        ):
            table.roles.setdefault(Role.CURRENCY, []).append(index)
        elif sum(map(bool, map(numbers.parse, values))) * 2 >= len(values):  # the rest are mistakes to report
            _name_figures(table, index, given)
        elif _are_actions(values):
            table.roles.setdefault(Role.ACTION, []).append(index)
    for index, name in enumerate(table.header):  # so that a figure whose unit is missing does not take another's
        if name.lower().endswith(" currency") and "fee" not in name.lower() and not table.sample(index):
            table.roles.setdefault(Role.CURRENCY, []).append(index)
    for index in table.roles.pop(Role.GAIN, []):  # a plain Amount is of the coin, unless another column is
        is_own = _is_coin(_in_name(table.header[index])) or not table.has(Role.QUANTITY, Role.SENT)
        table.roles.setdefault(Role.QUANTITY if is_own else Role.AMOUNT, []).append(index)


def _are_actions(values: list[str]) -> bool:
    said = sum(bool(wording.action_in(value) or vocabulary.phrases("coin_actions").first(value)) for value in values)
    return said * 2 >= len(values)


def _find_legs(table: Table) -> None:
    """With no name to go by, the coins are what the price multiplies to the amount, or the one figure with signs."""
    if table.has(*LEGS):
        return
    free, totals = table.figures(), table.roles.get(Role.AMOUNT)
    signed = [index for index in free if set(map(numbers.is_negative, table.sample(index))) == {True, False}]
    if found := proofs.by_product(table, free, table.roles.get(Role.PRICE, []), totals or free):
        table.set_role(Role.QUANTITY, found[0])
        table.set_role(Role.AMOUNT, found[2])
    elif len(signed) == len(table.roles.get(Role.CURRENCY, ())) == 1 and not table.has(*_PRICED):
        table.set_role(Role.QUANTITY, signed[0])


def _check_by_balance(table: Table) -> None:
    """A figure by which each coin's balance moves is all that happened to that coin, fees and all."""
    units = table.roles.get(Role.CURRENCY, [])
    of_coins = [index for index in units if not all(is_money(code_of(value)) for value in table.sample(index))]
    assets = [index for index in of_coins if index == of_coins[0] or "fee" in table.header[index].lower()]
    if len(assets) != 1:
        return
    figures = [i for i in range(len(table.header)) if mostly(numbers.parse, table.sample(i))]
    figures = [index for index in figures if index not in table.roles[Role.DATE]]
    pairs = permutations(figures[: 2 * proofs.MOST_COLUMNS], 2)
    fits = {pair: fit for pair in pairs if (fit := proofs.balance_of_each(table, assets[0], *pair)) > 1 / 2}
    if not fits:
        return
    found = max(fits, key=lambda pair: (fits[pair], table.roles.get(Role.QUANTITY) == [pair[0]]))
    for balance in (balance for change, balance in fits if change == found[0]):
        table.set_role(Role.BALANCE, balance)
    if fits[found] < 1 or table.roles.get(Role.QUANTITY) == [found[0]]:
        return
    # What was paid has a row of its own, or else its currency beside it. Of several such sums, the last is the net.
    paid = [index for index in figures if index + 1 in units and index + 1 not in of_coins and index not in found][-1:]
    moments = {(row.cell(table.column(Role.DATE)), row.cell(assets[0])) for row in table.rows}
    if not paid and len(moments) == len(dict(moments)) and table.has(Role.PRICE, Role.AMOUNT):
        return
    for index in (*figures, *units):
        table.set_role(Role.IGNORE, index)
    for index in paid:
        table.set_role(Role.AMOUNT, index)
        table.set_role(Role.CURRENCY, index + 1)
    for role, index in zip((Role.CURRENCY, Role.QUANTITY, Role.BALANCE), (*assets, *found), strict=True):
        table.set_role(role, index)


def _check_by_price(table: Table) -> None:
    """Exchanges call either side of a pair its amount or its volume. The price shows which is the coins."""
    sides = [index for role in (Role.QUANTITY, Role.AMOUNT) for index in table.roles.get(role, ())]
    found = proofs.by_product(table, sides, table.roles.get(Role.PRICE, []), sides)
    if found and found[0] not in table.roles.get(Role.QUANTITY, ()):
        table.set_role(Role.QUANTITY, found[0])
        table.set_role(Role.AMOUNT, found[2])


def _is_about_coins(table: Table) -> bool:
    has_actions = table.has(Role.ACTION) or not table.has(Role.TICKER)
    if not table.has(Role.ASSET_TYPE) and any(columns.names_exchanges(table, i) for i in range(len(table.header))):
        return False
    for index, name in enumerate(table.header):
        values = table.sample(index)
        if {"buy", "sell"} & set(map(wording.action_in, values)) and _are_actions(values):  # BTC also closes an option
            continue
        is_ticker = index == table.column(Role.TICKER) or vocabulary.fold(name) in columns.MAY_BE_TICKERS
        is_named = vocabulary.fold(name) in _NAMES and mostly(code_of, values)
        if is_named or (_is_coin(_in_name(name)) and mostly(numbers.parse, values)):
            return True
        units = {found[2] for value in values if (found := _WITH_UNIT.fullmatch(value))}
        paired = [pair for value in values if not value.endswith("-USD") and (pair := _pair(value))]
        is_chance = len(paired) < len(values) / 2 and all(map(str.isalnum, values))  # CBETH is one coin
        pairs = {code for pair in paired if not is_chance for code in pair}
        codes = units | pairs | (set(map(code_of, values)) if mostly(code_of, values) and not pairs else set())
        kinds = [vocabulary.phrases("coins").whole(code) for code in codes if code and not is_money(code)]
        if (
            (pairs or not is_ticker)
            and index != table.column(Role.TICKER)
            and "certain" in kinds
            and index != table.column(Role.DESCRIPTION)
        ):
            return True
        if any(kinds) and index in table.roles.get(Role.CURRENCY, ()) and not table.has(Role.TICKER, Role.QUANTITY):
            return True
        # In a column of tickers, BTC is also a fund, which is dealt in whole shares.
        is_divided = any("." in v or "," in v for i in range(len(table.header)) for v in _shares(table, i))
        if "certain" in kinds and codes & numbers.TRADED and not table.has(Role.PRICE, Role.QUANTITY):
            return True  # a ledger of coins and currencies, with one column for the amounts of both
        if kinds and has_actions and sum(map(bool, kinds)) > len(kinds) / 2 and is_divided:
            return "certain" in kinds or index != table.column(Role.TICKER) or len(kinds) > 1 or bool(pairs)
    return False


def _shares(table: Table, index: int) -> list[str]:
    is_quantity = index == table.column(Role.QUANTITY) or not table.has(Role.QUANTITY)
    return table.sample(index) if is_quantity else []


def _in_name(name: str) -> str:
    """The coin or the currency in a name such as `BTC Amount`."""
    words = (word.upper() for word in re.findall(r"[A-Z]{3,5}\b|\b(?:btc|eth|usd|eur|gbp)\b", name.replace("_", " ")))
    return next((word for word in words if word in numbers.TRADED or _is_coin(word)), "")


def _are_codes(values: list[str]) -> bool:
    codes = set(map(code_of, values))
    return mostly(code_of, values) and any(code in numbers.TRADED or _is_coin(code) for code in codes)


def _split_cells(table: Table) -> None:
    """Give a column of its own to each half of a pair, and to the unit in `0.5BTC`. A note may hold one half."""
    for index, values in table.unused().items():
        name = table.header[index]
        if any(map(IN_A_NOTE.search, values)):
            table.set_role(Role.NOTE, index)
        elif mostly(_pair, values) and "Base" not in table.header and "Quote" not in table.header[-1:]:
            pairs = [_pair(row.cell(index)) or ("", "") for row in table.rows]
            table.append("Base", (base for base, _ in pairs))
            table.append("Quote", (quote for _, quote in pairs))
            table.set_role(Role.IGNORE, index)
        elif mostly(_RATE.fullmatch, values):
            for row in table.rows:
                row.cells[index : index + 1] = [cell.partition(" ")[0] for cell in row.cells[index : index + 1]]
        elif any(_WITH_UNIT.fullmatch(v) and not numbers.parse(v) for v in values) and "id" not in name.lower():
            found = [_WITH_UNIT.fullmatch(row.cell(index)) for row in table.rows]
            if sum(map(bool, found)) * 2 > len(values):
                table.append(f"{name} unit", (parts[2] if parts else "" for parts in found))
                for row, parts in zip(table.rows, found, strict=True):
                    row.cells[index] = parts[1] + parts[3] if parts else row.cells[index]


def _name_figures(table: Table, index: int, given: Mapping[int, Role]) -> None:
    name = vocabulary.spaced(re.sub(r"\((?!amount\)|.*price\)).*\)| in [A-Z]{3,5}$", "", table.header[index]))
    if not (words := vocabulary.phrases("coin_columns").all(name)):
        return
    word = min(words, key=_RANKED.index)
    if word == "ignore" or (word == "fee" and "value" in words):
        return
    role = Role.GAIN if word == "either" else Role(word)
    if role not in given.values():
        table.roles.setdefault(role, []).append(index)


def unit_source(table: Table, index: int) -> int | str | None:
    """The column that names a number column's coin or currency, or the one that its own name gives."""
    units = {i: columns.qualifier(table.header[i]) for i in table.roles.get(Role.CURRENCY, ())}
    name = columns.qualifier(table.header[index])
    of = _FIGURE_WORDS.sub("", name)
    if own := [
        i for i, unit in units.items() if unit == name or (of and of in (unit, f"{unit}ed", _UNIT_WORDS.sub("", unit)))
    ]:
        return own[0]
    if (code := _in_name(table.header[index])) and (is_money(code) or index not in table.roles.get(Role.PRICE, ())):
        return code
    plain = [i for i, unit in units.items() if not _UNIT_WORDS.sub("", unit)]
    if len(plain) > 1 and index + 1 in plain:
        return index + 1
    has_coins = {i: not all(is_money(code_of(value)) for value in table.sample(i)) for i in units}
    # A column of codes whose name fits no figure's belongs to the figure beside it.
    names = [columns.qualifier(header) for i, header in enumerate(table.header) if i not in units]
    beside = [i for i in (index + 1, index - 1) if has_coins.get(i) and i not in plain]
    spare = [
        i for i in beside if units[i] not in ("base", "quote") and not any(n.startswith(units[i][:2]) for n in names)
    ]
    if any(index in table.roles.get(role, ()) for role in (*LEGS, Role.BALANCE)):
        if spare and of and plain:
            return spare[0]
        found = [i for i in units if has_coins[i] and (i in plain or units[i] == "base")]
        found = found or [i for i in units if has_coins[i] and "fee" not in units[i]] or plain
    else:
        found = [i for i, unit in units.items() if unit == "quote" or "price" in unit]
        found = found or [i for i in units if not has_coins[i] and "fee" not in units[i]] or spare
    return next(iter(found), None)
