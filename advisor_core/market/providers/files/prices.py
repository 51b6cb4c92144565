"""Files with a row for each day: closes, dividends and splits, as Yahoo, Stooq or Nasdaq export them."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

from advisor_core.market.providers.files.table import (
    LINE_NAMES,
    PRICE_COLUMNS,
    Cell,
    Table,
    agreed,
    check_width,
    currency_in,
    dates,
    fold,
    numbers,
)

_RATIO = re.compile(r"([1-9]\d{0,5}) ?(?::|/|for) ?([1-9]\d{0,5})")


@dataclass
class Daily:
    """One file's columns, by their names in `PriceSeries`, in the unit that they are quoted in."""

    heading: Cell
    currency: Cell | None
    columns: dict[str, dict[date, float]] = field(default_factory=dict)


def read_daily(table: Table) -> Daily | None:
    """None if no row is the headings of such a file."""
    for at, header in enumerate(table.rows):
        names = [fold(cell.text) for cell in header]
        where = {PRICE_COLUMNS[name]: names.index(name) for name in reversed(PRICE_COLUMNS) if name in names}
        if names[0] == "price" and [fold(row[0].text) for row in table.rows[at + 1 : at + 3]] == ["ticker", "date"]:
            # pandas writes yfinance's download under three rows of headings
            return _read(replace(table, rows=[header, *table.rows[at + 3 :]]), 0, where | {"date": 0})
        if "closes" not in where and any(LINE_NAMES.get(name) not in (None, "dividends_paid") for name in names):
            return None  # statements with their years down, which may have a line named Dividends
        if "date" in where and where.keys() - {"date", "volumes"}:
            return _read(table, at, where)
    return None


def _read(table: Table, at: int, where: dict[str, int]) -> Daily:
    header, day_at = table.rows[at], where.pop("date")
    if "closes" not in where and "adjusted" in where:
        raise header[0].fault("Adjusted closes are not the prices that were paid. Add a column named Close.")
    # Repeated headings and footnotes hold no prices.
    rows = [row for row in table.rows[at + 1 :] if row[day_at].text != header[day_at].text]
    rows = [row for row in rows if any(row[column].text for column in where.values())]
    for row in rows:
        check_width(header, row)
    days = dates([row[day_at] for row in rows])
    cells = [row[column] for row in rows for column in where.values()]
    splits = [row[where["splits"]] for row in rows] if "splits" in where else []
    ratios = {cell: int(found[1]) / int(found[2]) for cell in splits if (found := _RATIO.fullmatch(cell.text))}
    figures = numbers((cell for cell in cells if cell not in ratios), table.about.get("decimal_mark"))
    values = ratios | {cell: float(figure.value * (figure.scale or 1)) for cell, figure in figures.items()}
    marked = currency_in([*(header[column] for column in where.values()), *figures])
    daily = Daily(header[day_at], agreed([table.about.get("currency"), marked]))
    for name, column in where.items():
        seen: dict[date, Cell] = {}
        for day, cell in zip(days, (row[column] for row in rows), strict=True):
            if values.get(cell, 0) < 0:
                raise cell.fault("{cell} cannot be negative. Correct it.")
            if values.get(cell) and values[seen.setdefault(day, cell)] != values[cell]:
                agreed([seen[day], cell])
        if seen:
            daily.columns[name] = {day: values[cell] for day, cell in seen.items()}
    return daily
