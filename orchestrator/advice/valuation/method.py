"""Which way of valuing fits a company."""

from enum import StrEnum
from itertools import pairwise

from advisor_core.units import FRACTION
from orchestrator.advice.assumptions import CYCLE_YEARS, FEWEST_YEARS
from orchestrator.advice.valuation.workings import Workings


class Method(StrEnum):
    """The main method. Multiples and dividends cross-check each."""

    CASH_FLOW = "cash_flow"
    MID_CYCLE = "mid_cycle"
    EARNINGS = "earnings"
    BOOK_VALUE = "book_value"
    FUNDS_FROM_OPERATIONS = "funds_from_operations"
    REVENUE = "revenue"


NAMES = {
    Method.CASH_FLOW: "Discounted cash flow",
    Method.MID_CYCLE: "Discounted cash flow on mid-cycle margins",
    Method.EARNINGS: "Discounted earnings",
    Method.BOOK_VALUE: "Book value and return on equity",
    Method.FUNDS_FROM_OPERATIONS: "Funds from operations",
    Method.REVENUE: "Revenue at a mature margin",
}
REASONS = {
    Method.CASH_FLOW: "The business is valued on the cash that it generates, after stock compensation.",
    Method.MID_CYCLE: "Its profit swings with the cycle, so it is valued on its average margin, not on today's.",
    Method.EARNINGS: (
        "Lending, stakes in other firms or regulated building swamp its cash flow, so it is valued on its earnings."
    ),
    Method.BOOK_VALUE: (
        "Cash flow says little about a bank or an insurer, so it is valued on its book value and the return on that."
    ),
    Method.FUNDS_FROM_OPERATIONS: (
        "Depreciation hides what a property trust earns, so it is valued on its funds from operations."
    ),
    Method.REVENUE: "It makes a loss, so it is valued on its revenue and a margin that it may reach.",
}

_CYCLICAL_SECTORS = ("energy", "basic-materials")
_STEADY_INDUSTRIES = ("oil-gas-midstream", "specialty-chemicals")
_CYCLICAL_INDUSTRIES = (
    "airlines",
    "auto-manufacturers",
    "auto-parts",
    "farm-heavy-construction-machinery",
    "marine-shipping",
    "recreational-vehicles",
    "residential-construction",
    "trucking",
)
_SLUMP = 0.75
"""A year whose revenue fell below this share of the one before, with a loss, marks a cyclical in any industry."""


def is_cyclical(sheet: Workings) -> bool:
    """Whether one year's margin is no guide to the next decade's."""
    company = sheet.company
    if company.industry_key in _CYCLICAL_INDUSTRIES:
        return True
    if company.sector_key in _CYCLICAL_SECTORS and company.industry_key not in _STEADY_INDUSTRIES:
        return True
    years = sheet.years(CYCLE_YEARS, "revenue", "operating_income")
    return any(
        sheet[f"operating_income{year}"].value < 0 < sheet[f"operating_income{before}"].value
        and sheet.holds(f"revenue{year} < {_SLUMP} * revenue{before}")
        for year, before in pairwise(years)
    )


def is_utility(sheet: Workings) -> bool:
    """A utility borrows to build for decades, and a regulator sets what it earns on that."""
    return sheet.company.sector_key == "utilities"


def makes_a_loss(sheet: Workings) -> bool:
    """Whether its latest twelve months lost money."""
    return sheet.holds(f"{sheet.latest('net_income')} <= 0")


def _average_is_positive(sheet: Workings, line: str) -> bool:
    years = sheet.years(CYCLE_YEARS, "revenue", line)
    margins = [sheet.compute(f"{line}{year} / revenue{year}", FRACTION) or 0 for year in years]
    return sum(margins) > 0


def _earns_outside_operations(sheet: Workings) -> bool:
    """A holding company's profit comes from stakes that its operating income leaves out."""
    years = sheet.years(FEWEST_YEARS, "net_income", "operating_income")
    outside = [sheet.holds(f"net_income{year} > max(operating_income{year}, 0)") for year in years]
    return not years or (len(years) > 1 and all(outside)) or sheet.company.industry_key == "conglomerates"


def choose(sheet: Workings) -> Method:
    """The method for this company. It never depends on the price or the cash flow, which must only move the value."""
    financials, company = sheet.briefs.financials, sheet.company
    industries = (name.lower() for name in (company.industry_key, company.industry) if name)
    if trust := next((name for name in industries if name.startswith("reit")), None):
        return Method.BOOK_VALUE if "mortgage" in trust else Method.FUNDS_FROM_OPERATIONS
    if financials and financials.is_financial:
        return Method.BOOK_VALUE
    borrows_to_invest = is_utility(sheet) or bool(financials and financials.has_lender)
    if (borrows_to_invest or _earns_outside_operations(sheet)) and _average_is_positive(sheet, "net_income"):
        return Method.EARNINGS
    if is_cyclical(sheet) and _average_is_positive(sheet, "operating_income"):
        return Method.MID_CYCLE
    if makes_a_loss(sheet) or not sheet.holds(f"{sheet.latest('operating_income')} > 0"):
        return Method.REVENUE
    return Method.CASH_FLOW
