"""Finding the tables among a sheet's titles, summaries and footers."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.grid import Row, Sheet
from orchestrator.ledger.imports.options import Refused, Role

SAMPLE = 200
"""Rows that are looked at to tell what a column holds."""
MOSTLY = 0.8
"""The share of a column's values that tell what it holds. The rest may be totals, or mistakes to report."""


@dataclass
class Table:
    """Rows under one header. `lead` is the rows above it that belong to no earlier table."""

    sheet: Sheet
    header: list[str]
    rows: list[Row]
    lead: list[Row] = field(default_factory=list)
    section: str = ""
    roles: dict[Role, list[int]] = field(default_factory=dict)
    language: str = "en"
    literal: bool = False
    """Whether its format fixes what its signs and its accounts mean, so that nothing need be inferred."""
    of_coins: bool = False
    in_sentences: bool = False
    """Whether its shares were taken from sentences, such as "Buy 6 ACME @ 49.78"."""
    added: int = 0
    """How many of its last columns are not the file's own."""

    def column(self, *roles: Role) -> int | None:
        """The best column for the first of these roles that has one."""
        for role in roles:
            if role in self.roles:
                return self.roles[role][0]
        return None

    def has(self, *roles: Role) -> bool:
        """Whether a column has any of these roles."""
        return self.column(*roles) is not None

    def texts(self, row: Row, *roles: Role) -> list[str]:
        """What a row has in all the columns with these roles."""
        found, cells = [], row.cells
        for role in roles:
            for index in self.roles.get(role, ()):
                if index < len(cells) and cells[index].lower() not in numbers.BLANKS:
                    found.append(cells[index])
        return found

    def reader(self, *roles: Role) -> Callable[[Row], list[str]]:
        """`texts`, for many rows."""
        indexes, blanks = [index for role in roles for index in self.roles.get(role, ())], numbers.BLANKS
        return lambda row: [row.cells[i] for i in indexes if i < len(row.cells) and row.cells[i].lower() not in blanks]

    def sample(self, index: int) -> list[str]:
        """Some values of a column, from rows that have figures."""
        return [cell for row in self.sampled if not numbers.is_blank(cell := row.cell(index))]

    @cached_property
    def sampled(self) -> list[Row]:
        """Rows with figures, from all through the table."""
        return [row for row in self.rows[:: max(1, len(self.rows) // SAMPLE) | 1] if has_figures(row)]

    def set_role(self, role: Role, index: int) -> None:
        """Make a column the best one for a role, and take away any other that it had."""
        self.drop(index)
        self.roles[role] = [index, *self.roles.get(role, ())]

    def drop(self, index: int) -> None:
        """Leave a column with no role."""
        left = {role: [other for other in indexes if other != index] for role, indexes in self.roles.items()}
        self.roles = {role: indexes for role, indexes in left.items() if indexes}

    def unused(self) -> dict[int, list[str]]:
        """A sample of each column that has values and no role."""
        taken = {index for indexes in self.roles.values() for index in indexes}
        return {i: values for i in range(len(self.header)) if i not in taken and (values := self.sample(i))}

    def unused_by_kind(self) -> tuple[list[int], list[int], list[int]]:
        """Those columns: of dates, of numbers and of words."""
        free = self.unused()
        days = [index for index, values in free.items() if mostly(dates.readings, values)]
        figures = [index for index, values in free.items() if index not in days and mostly(numbers.parse, values)]
        return days, figures, [index for index in free if index not in days + figures]

    def figures(self) -> list[int]:
        """The columns of numbers that have no role."""
        return self.unused_by_kind()[1]

    def append(self, name: str, cells: Iterable[str]) -> int:
        """Add a column that was worked out from the others, and return its index."""
        width = len(self.header)
        self.header = [*self.header, name]
        self.added += 1
        for row, cell in zip(self.rows, cells, strict=True):
            row.cells.extend([""] * (width - len(row.cells)))
            row.cells.insert(width, cell)
        return width

    def name(self, index: int) -> str:
        """A column's name, for a message."""
        return self.header[index] or f"column {index + 1}"

    @property
    def layout(self) -> str:
        """The same for every file with these columns, in any order."""
        own = self.header[: len(self.header) - self.added]
        return ",".join(sorted(filter(None, map(vocabulary.fold, own)))) or f"{len(own)} columns"

    @property
    def signature(self) -> str:
        """The same for one bank's files, even when a person has added a column of their own."""
        used = (self.header[i] for role, indexes in self.roles.items() if role is not Role.NOTE for i in indexes)
        return ",".join(sorted(filter(None, map(vocabulary.fold, used)))) or self.layout


def mostly(test: Callable[[str], object], values: list[str]) -> bool:
    """Whether a column's values are of one kind."""
    return bool(values) and sum(bool(test(value)) for value in values) >= MOSTLY * len(values)


def literal_table(header: dict[str, Role], rows: list[Row]) -> Table:
    """The records of a format that is not a table, as one."""
    roles: dict[Role, list[int]] = {}
    for index, role in enumerate(header.values()):
        roles.setdefault(role, []).append(index)
    return Table(Sheet(rows), list(header), rows, roles=roles, literal=True)


def has_figures(row: Row) -> bool:
    """Whether a row could be a record: it has several cells, and one is a number or a date."""
    cells = row.cells
    return len(cells) - cells.count("") > 1 and (any(map(dates.readings, cells)) or any(map(numbers.parse, cells)))


def by_headers(sheet: Sheet) -> list[Table]:
    """The tables under rows of known column names. The first has no header: it is whatever comes before them."""
    if (sections := _by_sections(sheet)) is not None:
        return sections
    tables = [Table(sheet, [], [])]
    for row, below in zip_longest(sheet.rows, sheet.rows[1:]):
        current = tables[-1]
        known = 0 if has_figures(row) else _known_names(row) or _heads_figures(current, row, below)
        if not known or (current.header and not current.rows and known < _known_names(Row(0, current.header))):
            current.rows.append(row)
            continue
        lead: list[Row] = []
        while current.rows and not has_figures(current.rows[-1]):
            lead.append(current.rows.pop())
        lead.reverse()
        if row.cells != current.header or any(map(str.isdigit, "".join(above.text for above in lead))):
            tables.append(Table(sheet, row.cells, [], lead))
        else:
            current.rows += lead  # a header repeated on each page, with no other account's number above it
    return tables


def by_shape(sheet: Sheet) -> Table | None:
    """The one table of a sheet whose column names are unknown or absent: it starts at the first typical row."""
    records = [row for row in sheet.rows[: SAMPLE * 2] if has_figures(row)]
    if not records:
        return None
    typical = Counter(map(_shape, records)).most_common(1)[0][0]
    first = next(row for row in records if _shape(row)[0] == typical[0] and _shape(row)[1] >= typical[1] - 2)
    start = sheet.rows.index(first)
    width = max(len(row.cells) for row in records if _shape(row) == typical)
    has_heading = start > 1 and sum(map(bool, sheet.rows[start - 1].cells)) == 1  # of a group, below the header
    at = start - 1 - has_heading
    above = sheet.rows[at] if start else None
    if above and not has_figures(above) and sum(map(bool, above.cells)) >= max(2, typical[1] - 1):
        header = above.cells + [""] * (width - len(above.cells))
        return Table(sheet, header, sheet.rows[at + 1 :], sheet.rows[:at])
    return Table(sheet, [""] * width, sheet.rows[start:], sheet.rows[:start])


def _shape(row: Row) -> tuple[int, int]:
    """Where a row's first date is, and how many cells it fills."""
    dated = next((index for index, cell in enumerate(row.cells) if dates.readings(cell)), -1)
    return dated, sum(map(bool, row.cells))


def _known_names(row: Row) -> int:
    """How many known column names a row with no figures has, if it is a header."""
    cells = [cell for cell in row.cells if cell]
    known = sum(bool(vocabulary.meanings(cell)) for cell in cells)
    return known if known >= 3 or (known == 2 and len(cells) <= 6) else 0


def _heads_figures(table: Table, row: Row, below: Row | None) -> bool:
    """Whether a row of words after a table's records names the figures under it, as that of a subtotal does."""
    filled = [bool(cell) for cell in row.cells]
    if not (table.header and table.rows and below) or sum(filled) < 2 or filled != list(map(bool, below.cells)):
        return False
    return all(map(numbers.parse, filter(None, below.cells))) and any(map(vocabulary.meanings, row.cells))


def _by_sections(sheet: Sheet) -> list[Table] | None:
    """The tables of a statement whose rows each start with their section and `Header` or `Data`."""
    marks = Counter(row.cell(1).lower() for row in sheet.rows[:SAMPLE])
    if not marks["header"] or marks["header"] + marks["data"] < 2:
        cells = Counter(cell for row in sheet.rows[:SAMPLE] for cell in row.cells)
        if 1 < cells["Header"] <= cells["Data"]:
            raise Refused("Header and Data must be in this statement's second column. Download it again.")
        return None
    tables = [Table(sheet, [], [])]
    for row in sheet.rows:
        mark, rest = vocabulary.fold(row.cell(1)), Row(row.line, row.cells[2:])
        if mark == "header":
            tables.append(Table(sheet, rest.cells, [], section=vocabulary.fold(row.cell(0))))
        elif mark in ("total", "subtotal", "notes") or (not has_figures(row) and mark != "data"):
            tables[0].rows.append(row)
        else:
            tables[-1].rows.append(rest)
    return tables
