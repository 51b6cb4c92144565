"""The trailing twelve months: one window for every line, each figure summed from facts where it can be."""

from collections.abc import Iterable
from datetime import date

from advisor_core.market.lines import LINES
from financial_analyst.books import SAME_PERIOD_DAYS, Accounts, Period, find, latest
from financial_analyst.sheet import Column, StatementSheet


def add_trailing(sheet: StatementSheet, lines: Iterable[str], year: Period | None) -> Column | None:
    """Record `<line>_ttm` for the lines that can be had. The latest fiscal year must be on the sheet already."""
    if not (end := _window_end(sheet.accounts, year)):
        return None
    column = Column("_ttm", end, "{label} (trailing twelve months)")
    own = find(sheet.accounts.trailing, end, 12)
    provided = sheet.accounts.trailing[own] if own else {}
    for line in lines:
        if year and year.end == end and line in sheet:
            formula: str | None = line
        else:
            formula = (year and _roll_forward(sheet, line, year, end)) or _four_quarters(sheet, line, end)
        if formula:
            sheet.work_out(line, column, formula, sheet.unit_of(line), LINES[line].label)
        elif line in provided:
            sheet.enter(line, column, provided[line])
    return column if sheet.first("revenue_ttm", "net_income_ttm") else None


def _window_end(accounts: Accounts, year: Period | None) -> date | None:
    """The newest day that results are known to. A fiscal year counts only if no quarter can have been missed."""
    periods = [latest(accounts.books, months) for months in (3, 6, 9)] + [latest(accounts.trailing, 12)]
    ends = [period.end for period in periods if period]
    if year and (figure := accounts.books[year].get("net_income")) and figure.url:
        ends.append(year.end)
    if not ends:
        return None
    # The earliest of the dates given for the newest period is the filing's own; a provider's is the month's end.
    end = min(day for day in ends if (max(ends) - day).days <= SAME_PERIOD_DAYS)
    if year and (end - year.end).days <= SAME_PERIOD_DAYS:
        return year.end if (year.end - end).days <= SAME_PERIOD_DAYS else None
    return end


def _roll_forward(sheet: StatementSheet, line: str, year: Period, end: date) -> str | None:
    """The fiscal year, plus this year to date, less the same months of last year: no fourth quarter is needed."""
    books = sheet.accounts.books
    months = 3 * round((end - year.end).days / 91.3)
    this, last = find(books, end, months), find(books, end, months, 12)
    if (
        months not in (3, 6, 9)
        or line not in sheet
        or not (this and last and line in books[this] and line in books[last])
    ):
        return None
    if not (books[this][line].url and books[last][line].url) and _quarters(sheet, line, end):
        return None  # A provider's quarters are not always restated with its years, so they are summed alone.
    return f"{line} + {sheet.enter_input(line, this)} - {sheet.enter_input(line, last)}"


def _quarters(sheet: StatementSheet, line: str, end: date) -> list[Period]:
    """The four quarters up to `end`, or none if the line is missing from any."""
    books = sheet.accounts.books
    found = [period for back in (0, 3, 6, 9) if (period := find(books, end, 3, back)) and line in books[period]]
    return found if len(found) == 4 else []


def _four_quarters(sheet: StatementSheet, line: str, end: date) -> str | None:
    return " + ".join(sheet.enter_input(line, quarter) for quarter in _quarters(sheet, line, end)) or None
