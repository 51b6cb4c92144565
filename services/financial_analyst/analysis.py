"""The analyst's brief: which figures it holds for each period, and what is derived from them."""

from collections.abc import Iterable
from datetime import date

from advisor_core.briefs.financials import Financials
from advisor_core.market.lines import BALANCE, FLOWS, LINES
from financial_analyst import business, findings, ratios
from financial_analyst.books import SAME_PERIOD_DAYS, Accounts, Period, find, fiscal_years, latest
from financial_analyst.sheet import Column, StatementSheet

# The trailing twelve months: one window for every line, each figure summed from facts where it can be.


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


# The brief crosses the wire for every report, so the older a year is, the less of it is sent.
_EVERY_YEAR = {
    *("revenue", "operating_income", "net_income", "eps_diluted", "diluted_shares", "equity"),
    *("operating_cash_flow", "capital_expenditure", "stock_compensation", "dividends_paid"),
}
_THIRD_YEAR = _EVERY_YEAR | {
    *("gross_profit", "interest_expense", "pretax_income", "income_tax", "total_assets", "total_debt"),
}
_SECOND_YEAR = _THIRD_YEAR | {
    *("selling_and_admin", "depreciation", "cash", "receivables", "current_assets", "fixed_assets"),
    *("current_liabilities", "long_term_debt", "total_liabilities", "shares_outstanding"),
}
_LATEST_YEAR = LINES.keys() - {"investing_cash_flow", "financing_cash_flow"}
_DETAILED_YEARS = (_LATEST_YEAR, _SECOND_YEAR, _THIRD_YEAR)
_FUNDS_FROM_OPERATIONS = {"depreciation", "gain_on_property_sales"}
"""A landlord's past prices are measured against these, so it has them for every year."""
_TRAILING = (_LATEST_YEAR & FLOWS.keys()) - {"selling_and_admin", "diluted_shares"}
_LATEST_QUARTER = BALANCE.keys() - {
    *("receivables", "fixed_assets", "long_term_debt", "total_liabilities", "retained_earnings"),
}

_MEANINGLESS_FOR_BANKS = {"gross_profit", "operating_income", "capital_expenditure", "operating_cash_flow"}

RECENT_BALANCE_DAYS = 190
"""Where the newest balance sheet lacks cash or debt, one up to two quarters older stands in, with its own date."""


def analyse(accounts: Accounts) -> Financials:
    """Growth, margins, cash flow, returns, debt and scores, by year and trailing."""
    sheet = StatementSheet(accounts)
    financial = business.is_financial(accounts)
    wanted = [line for line in LINES if not (financial and line in _MEANINGLESS_FOR_BANKS)]
    periods = fiscal_years(accounts.books)
    years = {back: Column.of_year(back, period.end) for back, period in periods.items()}

    always = _FUNDS_FROM_OPERATIONS if business.is_landlord(accounts) else set()
    for back, column in years.items():
        lines = always | (_DETAILED_YEARS[back] if back < len(_DETAILED_YEARS) else _EVERY_YEAR)
        _add_period(sheet, column, 12, (line for line in wanted if line in lines))
    trailing = add_trailing(sheet, (line for line in wanted if line in _TRAILING), periods.get(0))
    quarter = _add_latest_quarter(sheet, periods.get(0), wanted)

    _derive_by_year(sheet, years, financial)
    if trailing:
        ratios.add_flow_ratios(sheet, trailing)
        if quarter and abs((quarter.end - trailing.end).days) <= SAME_PERIOD_DAYS:
            ratios.add_returns(sheet, trailing, [quarter.suffix])
        elif 0 in years and trailing.end == years[0].end:
            ratios.add_returns(sheet, trailing, ["", "_prev1"])
    if quarter and not financial:
        ratios.add_debt_ratios(sheet, quarter, "ebitda_ttm")
    return findings.write_up(sheet, years, trailing, quarter, financial)


def _add_period(sheet: StatementSheet, column: Column, months: int, lines: Iterable[str]) -> None:
    """A period's flows, and the balance sheet at its end."""
    wanted = list(lines)
    sheet.enter_all((line for line in wanted if line in FLOWS), column, months)
    sheet.enter_all((line for line in wanted if line in BALANCE), column, 0)
    if f"eps_diluted{column.suffix}" not in sheet:
        label = LINES["eps_diluted"].label
        sheet.work_out("eps_diluted", column, "{net_income} / {diluted_shares}", sheet.currency, label)


def _add_latest_quarter(sheet: StatementSheet, year: Period | None, wanted: list[str]) -> Column | None:
    """The newest balance sheet, if it is newer than the year's. With no year at all, the newest results too."""
    books = sheet.accounts.books
    newest = latest(books, 0) if year else latest(books, 3) or latest(books, 0)
    column = None
    if newest and (not year or (newest.end - year.end).days > SAME_PERIOD_DAYS):
        column = Column("_mrq", newest.end, "{label} (latest quarter)")
        _add_period(sheet, column, 3, (line for line in wanted if line in (_LATEST_QUARTER if year else _LATEST_YEAR)))
        ratios.add_flow_ratios(sheet, column)
    elif year:
        for line in ("cash", "total_debt"):
            _add_recent_balance(sheet, line, year)
    return column


def _add_recent_balance(sheet: StatementSheet, line: str, year: Period) -> None:
    books = sheet.accounts.books
    recent = [p for p in books if not p.months and line in books[p] and (year.end - p.end).days <= RECENT_BALANCE_DAYS]
    if recent and line not in sheet:
        period = max(recent)
        sheet.enter(line, Column("_mrq", period.end, "{label} (latest quarter that has it)"), books[period][line])


def _derive_by_year(sheet: StatementSheet, years: dict[int, Column], financial: bool) -> None:
    for back, column in years.items():
        if back >= len(_DETAILED_YEARS):
            ratios.add_margin(sheet, "operating_margin", column)
            continue
        before = f"_prev{back + 1}"
        ratios.add_growth(sheet, column, before)
        ratios.add_flow_ratios(sheet, column)
        ratios.add_returns(sheet, column, [column.suffix, before])
        if not financial:
            ratios.add_debt_ratios(sheet, column, f"ebitda{column.suffix}")
    ratios.add_compound_growth(sheet)
