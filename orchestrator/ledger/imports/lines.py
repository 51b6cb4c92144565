"""A row of a broker's table: its figures, each in its own currency, and its security."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from orchestrator.ledger.imports import columns, currencies, dates, numbers, proofs, vocabulary, wording
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Refused, Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.securities import Security, bracketed
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO

AMOUNTS = (Role.AMOUNT, Role.COST, Role.VALUE)
"""The columns that may hold what a trade came to, the best first."""
DEARER_THAN_A_FUND = 500
"""The funds whose tickers are BTC and ETH cost a tenth of this, and those coins much more."""
_security = lru_cache(maxsize=4096)(Security)
"""A history names the same few securities again and again, and each is worked out once."""
_FIGURES_AFTER = re.compile(r" [\d.,]+ @ *[\d.,]+$")
_AS_A_DEAL = re.compile(r"[\d.,]+ (.+?)(?: Del| Bal)? [\d.,]+ S Date [\d/]+")
"""A name between the row's shares and its price and day of settlement."""
_OF_OPTIONS = ("strike", "strikeprice", "putcall", "callput", "callorput", "optiontype", "right")
_RIGHTS = ("call", "put", "c", "p", "ce", "pe")
_ONE = re.compile(r"1(?:[.,]0*)?")
_NOTHING = (None, None)
_QUOTED_IN_HUNDREDTHS = {"GBP": ".L", "ZAR": ".JO", "ILS": ".TA"}


class BrokerTable:
    """A table, with where each of its number columns gets its currency."""

    def __init__(self, reading: Reading, table: Table) -> None:
        self.reading, self.table = reading, table
        self.currencies = {
            index: columns.currency_source(table, index) for indexes in table.roles.values() for index in indexes
        }
        self.general_currency = columns.currency_source(table, None)
        priced = table.column(Role.PRICE, Role.UNIT_COST)
        self.price_unit = None if priced is None else self.currencies[priced]
        home, assumed = currencies.home(reading)
        self.local_currency = None if assumed and table.language == "en" else home
        deals = [row for row in table.rows if table.texts(row, Role.QUANTITY)] if not table.has(Role.ACTION) else []
        signs_shares, signs_cash = (
            any(row.cell(index).startswith(("-", "(")) for row in deals)
            for index in (table.column(Role.QUANTITY), table.column(*AMOUNTS))
        )
        self.signs_only_cash = not signs_shares and (signs_cash or table.has(Role.DEBIT))
        names = [vocabulary.fold(name).replace(" ", "") for name in table.header]
        self.of_options = [index for index, name in enumerate(names) if name in _OF_OPTIONS]
        self.of_futures = [index for index, name in enumerate(names) if name in ("multiplier", "contractsize")]
        symbols = {row.cell(table.column(Role.TICKER)) for row in table.rows} if not table.literal else set()
        coins = {symbol: kind for symbol in symbols if (kind := vocabulary.phrases("coins").whole(symbol))}
        self.coins = set(coins) if "certain" in coins.values() else set()
        """Symbols that may be coins. Where they are most of the table's, they are."""
        self.is_of_coins = len(self.coins) > max(1, len(symbols - {""}) / 2)

    @cached_property
    def may_bracket(self) -> bool:
        """Whether the codes that end its names are tickers. One that two funds have is their manager's."""
        table, shares = self.table, self.table.column(Role.QUANTITY)
        names = table.reader(Role.TICKER, Role.DESCRIPTION, Role.NOTE)
        labels = {label for row in table.rows if row.cell(shares) for label in names(row)[:1]}
        codes = {vocabulary.fold(n): code for n in labels if (code := bracketed(n)) and not wording.action_in(n)}
        return len(codes) == len(set(codes.values()))

    def is_like_a_named_row(self, row: Row) -> bool:
        """Whether an unread column has the same word as in the rows of just one security, as a name would."""
        label = self.table.reader(Role.TICKER, Role.ISIN)
        return any(
            len({code for other in self.table.sampled if other.cell(i) == row.cell(i) for code in label(other)[:1]})
            == 1
            for i in self._words
            if row.cell(i)
        )

    @cached_property
    def _words(self) -> list[int]:
        return self.table.unused_by_kind()[2]

    def assume_purchases(self, line: "Line") -> None:
        """Nothing says buy or sell. That is asked if a row could be the sale of what an earlier one bought."""
        if self._may_hide_sales:
            text = "no column says buy or sell. If some rows are sales, give their quantities a minus sign."
            self.reading.ask(line.where, "all purchases", text, {"yes": "Every row is a purchase"})
        else:
            self.reading.note("No column says buy or sell, so positive quantities were read as purchases.")

    @cached_property
    def _may_hide_sales(self) -> bool:
        """A balance or a gain would have shown them, and a column of costs is of purchases."""
        table, shares = self.table, self.table.column(Role.QUANTITY)
        if table.has(Role.BALANCE, Role.COST, Role.GAIN) or proofs.running_shares(table):
            return False
        rows = [row for row in table.rows if numbers.is_nonzero(row.cell(shares))]
        is_signed = any(numbers.is_negative(row.cell(shares)) for row in rows)
        return not is_signed and len({Line(self, row).label for row in rows}) < len(rows)

    @cached_property
    def unlike_deals(self) -> set[str]:
        """The securities whose rows come to too different sums a share for all to be deals. Some may be dividends."""
        each = defaultdict(list)
        for line in (
            Line(self, row) for row in self.table.rows if numbers.parse(row.cell(self.table.column(Role.QUANTITY)))
        ):
            if (shares := line.quantity()) and (amount := line.sizes()[1]):
                each[line.label].append(abs(amount / shares))
        return {
            label for label, its in each.items() if any(max(pair) > proofs.FAR**3 * min(pair) for pair in pairwise(its))
        }

    @cached_property
    def pays_for_shares(self) -> bool:
        """Whether some row has shares coming in and cash going out. Then one with both coming in is no purchase."""
        shares, cash = self.table.column(Role.QUANTITY), self.table.column(*AMOUNTS)
        return any(row.cell(shares)[:1].isdigit() and row.cell(cash).startswith(("-", "(")) for row in self.table.rows)

    @cached_property
    def scales(self) -> dict[str, list[int]]:
        """For each security, how many of its price's units make one of its amount's, in each row that shows it."""
        found: dict[str, list[int]] = defaultdict(list)
        totals = (Role.AMOUNT, Role.VALUE, Role.COST, Role.DEBIT, Role.CREDIT)
        for line in (Line(self, row) for row in self.table.rows):
            figures = (line.text(Role.QUANTITY), line.text(Role.PRICE, Role.UNIT_COST), line.text(*totals))
            parsed = [numbers.parse(figure) for figure in figures]
            readings = ([getattr(number, mark, None) for number in parsed] for mark in proofs.MARKS)
            known = [(q * p, a) for q, p, a in readings if q and p and a]
            found[line.label] += [n for n in (1, 100) if any(proofs.comes_to(gross / n, a) for gross, a in known)][-1:]
        return found

    @cached_property
    def moved(self) -> dict[int, Decimal]:
        """By line, what a row did to the running balance, where that is its amount with or without its charges."""
        if not self.table.has(Role.BALANCE) or self.table.of_coins:
            return {}
        dated = self.table.column(Role.DATE)
        figures = [(row.line, Line(self, row).sizes()) for row in self.table.rows if dates.readings(row.cell(dated))]
        found: list[dict[int, Decimal]] = [{}, {}]
        for steps, ordered in zip(found, (figures, figures[::-1]), strict=True):
            for (_, (before, *_)), (line, (after, amount, fee, tax)) in pairwise(ordered):
                sums = (amount, amount + fee, amount - fee, amount + fee + tax, amount - fee - tax)
                if amount and after != before and any(abs(abs(after - before) - each) < proofs.CENT for each in sums):
                    steps[line] = after - before
        best, other = sorted(found, key=len, reverse=True)
        paid = (row.line for row in self.table.rows if row.cell(self.table.column(Role.AMOUNT)).startswith("-"))
        if any(best.get(line, 0) > 0 for line in paid):
            return {}  # the balance is a debt, or the signs are not those of cash
        # A balance that only grows may be the sum invested.
        return best if len(best) > 2 * len(other) and min(best.values()) < 0 else {}

    @cached_property
    def is_in_hundredths(self) -> bool:
        """Whether several rows have prices in hundredths, and none has any other."""
        scales = [scale for found in self.scales.values() for scale in found]
        return len(scales) > 1 and 1 not in scales


class Line:
    """One row. Its methods take roles in order of preference."""

    __slots__ = ("reading", "row", "source", "table")

    def __init__(self, source: BrokerTable, row: Row) -> None:
        self.source, self.reading, self.table, self.row = source, source.reading, source.table, row

    @property
    def where(self) -> str:
        """How to find the row."""
        return self.table.sheet.where(self.row)

    @property
    def label(self) -> str:
        """Its security, as the file writes it."""
        return self.text(Role.TICKER, Role.ISIN, Role.DESCRIPTION)

    def text(self, *roles: Role) -> str:
        """The first text in those columns."""
        found = self.table.texts(self.row, *roles)
        return found[0] if found else ""

    def quantity(self) -> Decimal | None:
        """The shares. `80S` is 80 surrendered in a reverse split or a merger, which the parser reads as a debit."""
        return self.reading.number(self.table, self.row, Role.QUANTITY)

    def money(self, *roles: Role) -> tuple[Decimal | None, str | None]:
        """An amount in major units, and its currency if the file names it."""
        return self.money_at(self.table.column(*roles))

    def money_at(self, index: int | None) -> tuple[Decimal | None, str | None]:
        """The same for one column."""
        value, code = self._as_written(index)
        if code == numbers.PENCE:
            return value and value / 100, "GBP"
        return value, code

    def sizes(self) -> list[Decimal]:
        """Its balance, and without their signs its amount, fees and tax. Whatever is no number is nothing."""

        def each(*roles: Role) -> Iterator[Decimal]:
            indexes = (index for role in roles for index in self.table.roles.get(role, ()))
            return (self.money_at(index)[0] or ZERO for index in indexes if numbers.parse(self.row.cell(index)))

        amount = next(filter(None, each(Role.AMOUNT, Role.DEBIT, Role.CREDIT)), ZERO)
        return [
            next(each(Role.BALANCE), ZERO),
            abs(amount),
            *(sum(map(abs, each(r)), ZERO) for r in (Role.FEE, Role.TAX)),
        ]

    def security(self, price: Decimal | None) -> Security:
        """What the row says about its security."""
        symbol, name, kind = self.text(Role.TICKER), self.text(Role.DESCRIPTION, Role.NOTE), self.text(Role.ASSET_TYPE)
        identifier, name = self.text(Role.ISIN), _FIGURES_AFTER.sub("", name) if "@" in name else name
        name = found[1] if (found := _AS_A_DEAL.fullmatch(name)) else name
        terms = map(self.row.cell, self.source.of_options)
        if any(numbers.is_nonzero(term) or term.lower() in _RIGHTS for term in terms):
            kind = "option"
        elif any(
            numbers.is_nonzero(size := self.row.cell(i)) and not _ONE.fullmatch(size) for i in self.source.of_futures
        ):
            kind = kind if vocabulary.phrases("unvalued").first(kind) else "future"
        if isinstance(self.source.price_unit, int) and self.row.cell(self.source.price_unit) == "%":
            kind = "bond"
        if symbol in self.source.coins and not kind and not identifier and self._is_a_coin(symbol, name, price):
            kind = "crypto"
        currency = self._as_written(self.table.column(Role.PRICE, Role.UNIT_COST))[1] or self.source.local_currency
        at_par = None if not price else price == 1
        may_bracket = not (symbol or name).endswith(")") or self.source.may_bracket
        return _security(symbol, name, kind, identifier, self.text(Role.EXCHANGE), at_par, currency, may_bracket)

    def is_in_pence(self, security: Security, gross: Decimal, amount: Decimal, currency: str | None) -> bool:
        """Whether the price is in pence, or in percent, without saying so. One mistyped figure is neither."""
        if not proofs.comes_to(gross / 100, amount) or 1 in self.source.scales[self.label]:
            return False
        currency = currency or self.source.local_currency
        is_listed_so = (security.listed or "").endswith(tuple(_QUOTED_IN_HUNDREDTHS.values()))
        is_usual = currency in _QUOTED_IN_HUNDREDTHS or is_listed_so or security.isin.startswith("GB")
        return is_usual or len(self.source.scales[self.label]) > 1 or self.source.is_in_hundredths

    def check_unmoved(self, action: str) -> None:
        """A payment needs its amount. A cell too many leaves that blank, and puts it under its currency."""
        index = self.table.column(Role.AMOUNT)
        source = None if index is None else self.source.currencies[index]
        if isinstance(source, int) and numbers.parse(self.row.cell(source)):
            self.reading.currency(self.table, self.row, source)
        if action in ("transfer", "dividend", "interest") and not self.text(*columns.NUMBER_ROLES):
            self.reading.lacks_amount(self.table, self.row)

    def leave(self, reason: str) -> None:
        """List the row as not imported."""
        self.reading.leave(self.table, self.row, reason)

    def refuse(self, problem: str) -> Refused:
        """The error for this row."""
        return self.reading.refuse(self.table, self.row, problem)

    def _is_a_coin(self, symbol: str, name: str, price: Decimal | None) -> bool:
        if {"trust", "tr", "etf", "fund", "inc", "corp", "ltd"} & set(vocabulary.fold(name).split()):
            return False
        if self.source.is_of_coins or (price or 0) > DEARER_THAN_A_FUND:
            return True
        choices = {"coin": "The cryptocurrency", "share": "The share or fund with that ticker"}
        return self.reading.ask(self.where, symbol, f"{symbol} could be a coin or a share.", choices) == "coin"

    def _as_written(self, index: int | None) -> tuple[Decimal | None, str | None]:
        value, number = self.reading.figure(self.table, self.row, index) or _NOTHING
        if index is None or number is None:
            return None, self._currency(index)
        return value, number.currency or self.reading.currency(self.table, self.row, self.source.currencies[index])

    def _currency(self, index: int | None) -> str | None:
        source = self.source.general_currency if index is None else self.source.currencies[index]
        return numbers.currency_of(self.row.cell(source)) if isinstance(source, int) else source
