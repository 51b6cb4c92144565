"""Names that stand beside their values, and values that leave their unit or their year to a name or a title."""

import re
from decimal import Decimal

from babel.numbers import get_currency_precision

from orchestrator.ledger.imports import dates, numbers, vocabulary
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import Table, mostly

_NO_YEAR = re.compile(r"\d\d?/\d\d?")
_MINOR = re.compile(r"\(?\b(?:in )?(cents|minor(?: units?)?)\b\)?", re.IGNORECASE)


def mend(table: Table) -> None:
    """Before any column has a role."""
    for index, name in enumerate(table.header):
        roles, values = {meaning.role for meaning in vocabulary.meanings(name, guess=True)}, table.sample(index)
        if roles and not values:
            _unmerge(table, index, roles)
        elif Role.DATE in roles and mostly(_NO_YEAR.fullmatch, values):
            _add_years(table, index)
        elif _MINOR.search(name.replace("_", " ")) and all(value.lstrip("+-").isdigit() for value in values):
            _in_major_units(table, index)


def _unmerge(table: Table, index: int, roles: set[Role]) -> None:
    """The name of merged cells may stand over an empty column, with the values under no name just before it."""
    values = table.sample(index - 1) if index and not table.header[index - 1] else []
    if roles & {Role.DEBIT, Role.CREDIT}:
        fits = mostly(numbers.parse, values)
        fits = fits and not any(row.cell(index - 1) and row.cell(index + 1) for row in table.sampled)
    else:
        fits = Role.DESCRIPTION in roles and mostly(lambda value: " " in value, values)
        fits = fits or (Role.DATE in roles and any(map(dates.readings, values)))
    if fits:
        table.header = [*table.header[: index - 1], table.header[index], "", *table.header[index + 1 :]]


def _add_years(table: Table, index: int) -> None:
    """Days with no year lie in the twelve months up to the last date above the table."""
    stated = [days for row in table.lead for days in dates.mentioned(row.text)]
    cells = {row.cell(index) for row in table.rows if _NO_YEAR.fullmatch(row.cell(index))}
    leap = {cell: dates.readings(f"{cell}/2000") for cell in cells}
    years: dict[str, set[int]] = {cell: set() for cell in cells}
    for order in dates.possible_orders([*stated, *leap.values()]) if stated else ():
        last = max(days[order] for days in stated)
        for cell, days in leap.items():
            years[cell].add(last.year - (days[order] > last.replace(year=2000)))
    for row in table.rows if all(len(its) == 1 for its in years.values()) else ():
        if (cell := row.cell(index)) in years:
            row.cells[index] = f"{cell}/{min(years[cell])}"


def _in_major_units(table: Table, index: int) -> None:
    name = table.header[index].replace("_", " ")
    for row in table.rows:
        if row.cell(index).lstrip("+-").isdigit():
            code = next((cell.upper() for cell in row.cells if cell.upper() in numbers.TRADED), "USD")
            places = 2 if "cents" in name.lower() else get_currency_precision(code)
            row.cells[index] = f"{Decimal(row.cells[index]).scaleb(-places):f}"
