"""The analyst's brief: which figures it holds for each period, and what is derived from them."""

from collections.abc import Iterable

from advisor_core.briefs.financials import Financials
from advisor_core.market.lines import BALANCE, FLOWS, LINES
from financial_analyst import business, findings, ratios
from financial_analyst.books import SAME_PERIOD_DAYS, Accounts, Period, fiscal_years, latest
from financial_analyst.sheet import Column, StatementSheet
from financial_analyst.trailing import add_trailing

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
