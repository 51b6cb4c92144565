"""Which rows are sales, in a history that has no column of actions and no signs on its shares."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from orchestrator.ledger.imports import numbers, proofs, vocabulary
from orchestrator.ledger.imports.grid import Row
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.reading import QUOTED, Reading
from orchestrator.ledger.imports.tables import Table
from orchestrator.ledger.records import ZERO

_TOTALS = (Role.AMOUNT, Role.COST, Role.VALUE)
_CHOICES = {"sell": "Yes: it is, and so are the rows like it", "ignore": "No"}


@dataclass(frozen=True, eq=False)
class _Deal:
    row: Row
    security: tuple[str, ...]
    shares: Decimal
    gross: Decimal
    """Quantity times price, or else the amount."""
    fees: Decimal


@dataclass(frozen=True)
class _Clue:
    column: int
    sales: list[_Deal]
    is_proof: bool


def tell(reading: Reading, table: Table) -> None:
    """Add a column of actions where the figures prove some sales. Where a column only suggests them, ask."""
    is_told = table.literal or table.section or table.has(Role.ACTION, Role.DEBIT, Role.SOLD, Role.RECEIVED, Role.SENT)
    if is_told or not table.has(Role.DATE) or not table.has(Role.QUANTITY):
        return
    if any(numbers.is_negative(row.cell(table.column(Role.QUANTITY))) for row in table.rows):
        return
    history = _History(reading, table)
    if not (clue := next((clue for clue in history.clues() if clue.sales), None)):
        return
    if not (clue.is_proof and history.allows(clue.sales)):
        row, name = clue.sales[0].row, table.name(clue.column)
        text = f"no column says buy or sell, and {name} has {row.cell(clue.column)[:QUOTED]!r}. Is this a sale?"
        if not (answer := reading.ask(table.sheet.where(row), f"{name} sales", text, _CHOICES)):
            return
        clue = clue if answer == "sell" else replace(clue, sales=[])
    if clue.column in table.unused():
        table.set_role(Role.IGNORE, clue.column)
    actions = {deal.row.line: "buy" for deal in history.deals} | {deal.row.line: "sell" for deal in clue.sales}
    table.roles[Role.ACTION] = [table.append("Action", [actions.get(row.line, "") for row in table.rows])]


@dataclass
class _History:
    reading: Reading
    table: Table

    @cached_property
    def rows(self) -> list[Row]:
        """Oldest first."""
        dated = self.table.column(Role.DATE)
        days = [(day, row) for row in self.table.rows if (day := self.reading.day(self.table, row, dated))]
        days = days[::-1] if days and days[0][0] > days[-1][0] else days
        return [row for _, row in sorted(days, key=lambda pair: pair[0])]

    @cached_property
    def deals(self) -> list[_Deal]:
        """Worked out only where there is a clue to follow."""
        return [deal for row in self.rows if (deal := self._deal(row))]

    def _deal(self, row: Row) -> _Deal | None:
        table, opening = self.table, vocabulary.phrases("action").opening
        shares = self._figure(row, table.column(Role.QUANTITY))
        names = table.texts(row, Role.TICKER, Role.ISIN)
        if not shares or any(map(opening, table.texts(row, Role.DESCRIPTION)[0 if names else 1 :])):
            return None
        names = names or table.texts(row, Role.CURRENCY if table.of_coins else Role.DESCRIPTION)
        price, amount = (self._figure(row, table.column(*roles)) for roles in ((Role.UNIT_COST, Role.PRICE), _TOTALS))
        fees = sum((abs(self._figure(row, index)) for index in table.roles.get(Role.FEE, ())), ZERO)
        return _Deal(row, (*table.texts(row, Role.ACCOUNT), *names[:1]), shares, abs(shares * price or amount), fees)

    def _figure(self, row: Row, index: int | None) -> Decimal:
        """A cell that is no number is reported where the row is read."""
        if not (number := numbers.parse(row.cell(index))):
            return ZERO
        if number.point is not None and number.point == number.comma:
            return number.point
        others = (other.mark for other in map(numbers.parse, row.cells) if other and other.mark)
        return Decimal(getattr(number, number.mark or self.reading.options.decimal or next(others, "point")))

    def allows(self, sales: list[_Deal]) -> bool:
        """Whether the other rows bought as much as these would sell."""
        held, sold = defaultdict[tuple[str, ...], Decimal](Decimal), set(sales)
        for deal in self.deals:
            held[deal.security] += -deal.shares if deal in sold else deal.shares
        return min(held.values(), default=ZERO) >= 0

    def clues(self) -> Iterator[_Clue]:
        """The strongest first."""
        table, total = self.table, self.table.column(*_TOTALS)
        is_signed = any(numbers.is_negative(row.cell(total)) for row in table.rows)
        if (
            total is not None
            and is_signed
            and (paid := [deal for deal in self.deals if self._figure(deal.row, total) < 0])
        ):
            # Signs are read as those of cash, unless only the opposite leaves nothing oversold.
            is_turned = not self.allows(list(set(self.deals) - set(paid))) and self.allows(paid)
            yield _Clue(total, paid * is_turned, is_proof=False)
            return
        figures = [*table.roles.get(Role.BALANCE, ()), *table.figures()[: proofs.MOST_COLUMNS]]
        for proof in (self._by_shares_held, self._by_cash, self._by_signs):
            yield from (_Clue(index, proof(index), is_proof=True) for index in figures)
        if total is not None and table.has(Role.FEE):
            yield _Clue(total, self._by_fees(total), is_proof=True)
        for index in range(len(table.header)):
            yield _Clue(index, self._by_words(index), is_proof=False)

    def _by_shares_held(self, index: int) -> list[_Deal]:
        last, sales = dict[tuple[str, ...], Decimal](), []
        for deal in self.deals:
            now = self._figure(deal.row, index)
            step, last[deal.security] = now - last.get(deal.security, now - deal.shares), now
            if abs(step) != deal.shares:
                return []
            sales += [deal] * (step < 0)
        return sales

    def _by_cash(self, index: int) -> list[_Deal]:
        """A balance rises with a sale. One that starts at the first deal's worth is the sum invested, and falls."""
        balances = [(row.line, self._figure(row, index)) for row in self.rows if row.cell(index)]
        steps = {line: after - before for (_, before), (line, after) in pairwise(balances)}
        later = [deal for deal in self.deals if deal.row.line in steps]
        fitting = [deal for deal in later if proofs.comes_to(deal.gross, steps[deal.row.line], deal.fees)]
        if len(fitting) <= len(later) / 2:
            return []
        first = self.deals[0]
        way = -1 if proofs.comes_to(first.gross, invested := self._figure(first.row, index), first.fees) else 1
        return [deal for deal in later if steps[deal.row.line] * (way if invested > 0 else 1) > 0]

    def _by_signs(self, index: int) -> list[_Deal]:
        """Another column may repeat each deal's worth or shares, with a sign."""
        signed = {deal: self._figure(deal.row, index) for deal in self.deals}
        below, above = [deal for deal in signed if signed[deal] < 0], [deal for deal in signed if signed[deal] > 0]
        if all(abs(figure) == deal.shares for deal, figure in signed.items()):
            return below
        if below and all(proofs.comes_to(deal.gross, figure, deal.fees) for deal, figure in signed.items()):
            return below if above and self.allows(below) and not self.allows(above) else above
        return []

    def _by_fees(self, total: int) -> list[_Deal]:
        """A fee adds to what a purchase costs, and comes off what a sale brings."""
        gaps = {deal: self._figure(deal.row, total) - deal.gross for deal in self.deals if deal.fees > 2 * proofs.CENT}
        if not any(abs(gap - deal.fees) <= proofs.CENT for deal, gap in gaps.items()):
            return []
        return [deal for deal, gap in gaps.items() if abs(gap + deal.fees) <= proofs.CENT]

    def _by_words(self, index: int) -> list[_Deal]:
        """A word of selling that is not part of a security's name, or a figure that only a sale has."""
        table, words = self.table, vocabulary.phrases("action")
        if vocabulary.phrases("sale_columns").first(vocabulary.spaced(table.header[index])):
            filled = [deal for deal in self.deals if numbers.is_nonzero(deal.row.cell(index))]
            return filled if len(filled) < len(self.deals) else []
        cells = {row.cell(index) for row in table.rows}
        selling = {cell for cell in cells if any(map(str.isalpha, cell)) and "sell" in words.all(cell)}
        if not selling:
            return []
        sales = [deal for deal in self.deals if deal.row.cell(index) in selling]
        if any(index in table.roles.get(role, ()) for role in (Role.TICKER, Role.DESCRIPTION, Role.ACCOUNT)):
            others = {deal.security for deal in self.deals if deal.row.cell(index) not in selling}
            return [deal for deal in sales if deal.security in others]
        return sales
