"""A row of a broker's table: its figures, each in its own currency, and its security."""

from decimal import Decimal
from functools import lru_cache

from orchestrator.ledger.imports import columns, numbers
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Refused, Role
from orchestrator.ledger.imports.reading import Reading
from orchestrator.ledger.imports.securities import Security
from orchestrator.ledger.imports.tables import Table

_security = lru_cache(maxsize=4096)(Security)
"""A history names the same few securities again and again, and each is worked out once."""
_NOTHING = (None, None)


class BrokerTable:
    """A table, with where each of its number columns gets its currency."""

    def __init__(self, reading: Reading, table: Table) -> None:
        self.reading, self.table = reading, table
        self.currencies = {
            index: columns.currency_source(table, index) for indexes in table.roles.values() for index in indexes
        }
        self.general_currency = columns.currency_source(table, None)


class Line:
    """One row. Its methods take roles in order of preference."""

    __slots__ = ("reading", "row", "source", "table")

    def __init__(self, source: BrokerTable, row: Row) -> None:
        self.source, self.reading, self.table, self.row = source, source.reading, source.table, row

    def text(self, *roles: Role) -> str:
        """The first text in those columns."""
        found = self.table.texts(self.row, *roles)
        return found[0] if found else ""

    def quantity(self) -> Decimal | None:
        """The shares. `80S` is 80 surrendered in a reverse split or a merger, which the parser reads as a debit."""
        return self.reading.number(self.table, self.row, Role.QUANTITY)

    def money(self, *roles: Role) -> tuple[Decimal | None, str | None]:
        """An amount in major units, and its currency if the file names it."""
        value, code = self._as_written(*roles)
        if code == numbers.PENCE:
            return value and value / 100, "GBP"
        return value, code

    def security(self, price: Decimal | None) -> Security:
        """What the row says about its security."""
        isin = self.text(Role.ISIN).upper()
        return _security(
            self.text(Role.TICKER),
            self.text(Role.DESCRIPTION, Role.NOTE),
            self.text(Role.ASSET_TYPE),
            isin,
            self.text(Role.EXCHANGE),
            None if price is None else price == 1,
            self._currency(self.table.column(Role.PRICE)),
        )

    def leave(self, reason: str) -> None:
        """List the row as not imported."""
        self.reading.leave(self.table, self.row, reason)

    def refuse(self, problem: str) -> Refused:
        """The error for this row."""
        return self.reading.refuse(self.table, self.row, problem)

    def _as_written(self, *roles: Role) -> tuple[Decimal | None, str | None]:
        index = self.table.column(*roles)
        value, number = self.reading.figure(self.table, self.row, index) or _NOTHING
        if index is None or number is None:
            return None, self._currency(index)
        return value, number.currency or self.reading.currency(self.table, self.row, self.source.currencies[index])

    def _currency(self, index: int | None) -> str | None:
        source = self.source.general_currency if index is None else self.source.currencies[index]
        return numbers.currency_of(self.row.cell(source)) if isinstance(source, int) else source
