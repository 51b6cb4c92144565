"""The brief as a reader gets it: tables, the scores and their readings, cautions and gaps."""

from advisor_core.answers import Table
from advisor_core.briefs.financials import Financials
from advisor_core.display import show
from advisor_core.formulas import inputs_of
from advisor_core.messages import Cause, Message
from advisor_core.units import MONTHS
from financial_analyst import business, ratios, scores
from financial_analyst.books import DAYS_A_MONTH
from financial_analyst.lines import LINES
from financial_analyst.sheet import Column, StatementSheet

OLD_AFTER_MONTHS = 13
"""By then another fiscal year has ended, and its results are out or about to be."""

_LABELS = {name: line.label for name, line in LINES.items()} | ratios.LABELS
_RESULTS = (
    *("revenue", "revenue_growth", "gross_margin", "operating_income", "operating_margin", "net_income"),
    *("net_margin", "eps_diluted", "operating_cash_flow", "capital_expenditure", "free_cash_flow", "fcf_margin"),
    *("dividends_paid", "return_on_equity", "return_on_capital", "interest_cover"),
)
_POSITION = (
    *("total_assets", "cash", "total_debt", "net_debt", "equity"),
    *("debt_to_equity", "net_debt_to_ebitda", "current_ratio"),
)
_RECORD = ("revenue", "operating_margin", "net_income", "eps_diluted", "equity")
_YEARS_SIDE_BY_SIDE = 3

_EXPECTED = ("revenue", "net_income", "eps_diluted", "total_debt", "cash", "equity")
_EXPECTED_OUTSIDE_FINANCE = ("operating_income", "operating_cash_flow", "capital_expenditure")


def write_up(
    sheet: StatementSheet, years: dict[int, Column], trailing: Column | None, quarter: Column | None, financial: bool
) -> Financials:
    """The brief for a filled sheet."""
    accounts = sheet.accounts
    brief = Financials(
        title=f"{accounts.name}: financial analysis",
        ticker=accounts.ticker,
        currency=accounts.currency if sheet else None,
        latest_filing=accounts.latest_filing,
        is_financial=financial,
        is_suspect=accounts.is_suspect,
        has_lender=business.has_lender(accounts),
        notes=list(accounts.notes),
        gaps=list(accounts.gaps),
    )
    brief.tables = _tables(sheet, years, trailing, quarter)
    if 0 in years:
        brief.details["Latest fiscal year ended"] = years[0].end.isoformat()
        _add_cautions(brief, sheet, years[0])
        _add_gaps(brief, sheet)
        _add_scores(brief, sheet)
    elif sheet:
        brief.gaps.append("There are no annual statements, only quarters, so growth, returns and scores are missing.")
    if sheet and not trailing:
        brief.gaps.append("There are too few recent quarters to give figures for the trailing twelve months.")
    brief.tables += sheet.disagreements()
    brief.notes += sheet.disagreement_notes()
    brief.details |= sheet.details()
    brief.facts = sheet.facts
    return brief


def _tables(
    sheet: StatementSheet, years: dict[int, Column], trailing: Column | None, quarter: Column | None
) -> list[Table]:
    recent = [column for back, column in years.items() if back < _YEARS_SIDE_BY_SIDE]
    flows = {column.suffix: f"Year to {column.end}" for column in recent}
    if quarter and not years:
        flows = {quarter.suffix: f"Quarter to {quarter.end}"}
    if trailing and not (recent and trailing.end == recent[0].end):
        flows = {trailing.suffix: f"Twelve months to {trailing.end}"} | flows
    balances = {column.suffix: column.end.isoformat() for column in (quarter, *recent[:2]) if column}

    tables = sheet.table("Results", {name: _LABELS[name] for name in _RESULTS}, flows)
    tables += sheet.table("Balance sheet", {name: _LABELS[name] for name in _POSITION}, balances)
    if len(years) > _YEARS_SIDE_BY_SIDE:
        names = [name for name in _RECORD if any(name + column.suffix in sheet for column in years.values())]
        rows = [[c.end.isoformat(), *(sheet.cell(name + c.suffix) for name in names)] for c in years.values()]
        tables.append(Table(title="The record", columns=["Year to", *(_LABELS[name] for name in names)], rows=rows))
    return tables


def _add_cautions(brief: Financials, sheet: StatementSheet, year: Column) -> None:
    day = sheet.accounts.day
    if (age := round((day - year.end).days / DAYS_A_MONTH)) >= OLD_AFTER_MONTHS:
        source = f"Months from {year.end} to {day}"
        sheet.record("statements_age", age, MONTHS, day, source, "Age of the latest annual statements")
        text = f"The latest annual statements are {show(sheet['statements_age'])} old, so newer results may be out."
        brief.notes.append(Message(text).because(Cause.OLD, since=year.end))
    if brief.has_lender:
        brief.notes.append(
            "The company lends to its customers, and that lender's borrowing and loans are in these figures. "
            "Debt, free cash flow and return on capital do not describe the manufacturing business."
        )
    if "equity" in sheet and not sheet.positive("equity"):
        brief.gaps.append("Common equity is negative, so there is no return on equity and no ratio of debt to equity.")


def _add_gaps(brief: Financials, sheet: StatementSheet) -> None:
    if brief.is_financial:
        brief.gaps.append(
            "Free cash flow, operating margin and interest cover mean nothing for a bank or an insurer, "
            "whose trade is money itself, so they are left out."
        )
    for line in _EXPECTED + (() if brief.is_financial else _EXPECTED_OUTSIDE_FINANCE):
        if line in sheet:
            continue
        if stand_in := sheet.get(f"{line}_mrq"):
            brief.gaps.append(
                f"{_LABELS[line]} could not be read for the latest fiscal year. "
                f"The nearest figure is {show(stand_in)}, at {stand_in.as_of}."
            )
        else:
            brief.gaps.append(f"{_LABELS[line]} could not be read for the latest fiscal year.")
    if not brief.is_financial and "free_cash_flow" not in sheet:
        brief.gaps.append("There is no free cash flow without both operating cash flow and capital expenditure.")


def _add_scores(brief: Financials, sheet: StatementSheet) -> None:
    rows = [["Compound annual revenue growth", "revenue_cagr", _span(sheet)]] if "revenue_cagr" in sheet else []
    if brief.is_financial:
        brief.gaps.append("The Piotroski, Altman and Beneish scores were not made for banks and insurers.")
    else:
        readings = {
            ("Piotroski F-score", "piotroski_f"): _piotroski(sheet),
            ("Beneish M-score", "beneish_m"): _beneish(sheet),
        }
        if business.borrows_by_design(sheet.accounts):
            brief.gaps.append(
                "The Altman Z-score does not fit utilities, pipelines, landlords or financial businesses."
            )
        else:
            readings["Altman Z-score", "altman_z"] = _altman(brief, sheet)
        for (label, fact_id), reading in readings.items():
            if reading:
                rows.append([label, fact_id, reading])
            else:
                brief.gaps.append(f"The {label} needs figures that these statements do not give.")
    if rows:
        brief.tables.append(Table(title="Growth and scores", columns=["Measure", "Value", "Reading"], rows=rows))


def _span(sheet: StatementSheet) -> str:
    first = sheet[inputs_of(sheet["revenue_cagr"].formula or "")[1]]
    return f"Since the year to {first.as_of}"


def _piotroski(sheet: StatementSheet) -> str | None:
    if (score := scores.piotroski_f(sheet)) is None:
        return None
    return "Strong" if score >= scores.PIOTROSKI_STRONG else "Weak" if score <= scores.PIOTROSKI_WEAK else "Middling"


def _beneish(sheet: StatementSheet) -> str | None:
    if (score := scores.beneish_m(sheet)) is None:
        return None
    if score > scores.BENEISH_THRESHOLD:
        return "Worth a closer look at the accounts; fast growth alone can cause this"
    return "No sign of earnings manipulation"


def _altman(brief: Financials, sheet: StatementSheet) -> str | None:
    accounts, model = sheet.accounts, scores.ALTMAN_Z_SERVICES
    if business.is_manufacturer(accounts):
        model = scores.ALTMAN_Z_BOOK
        if market := accounts.market_value:
            model = scores.ALTMAN_Z
            label = "Market value of equity"
            sheet.record(model.equity, market.value, sheet.currency, accounts.day, market.source, label)
    if (score := scores.altman_z(sheet, model)) is None:
        sheet.discard(scores.ALTMAN_Z.equity)
        return None
    brief.altman_zone = model.zone(score)
    if brief.altman_zone == "distress":
        brief.notes.append(
            "The Altman Z-score also flags sound companies that carry much debt against steady cash flow. "
            "Read it beside interest cover and net debt to EBITDA."
        )
    return f"{brief.altman_zone.capitalize()} zone ({model.name})"
