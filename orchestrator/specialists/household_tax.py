"""The tax year, filing status and return that a tool should work with."""

from typing import Annotated

from pydantic import Field

from advisor_core.errors import NoData
from advisor_core.messages import Cause, Message
from orchestrator.planning.household import FilingStatus
from orchestrator.planning.tax.federal import TaxReturn
from orchestrator.planning.tax.indexing import tax_law
from orchestrator.planning.tax.law import TaxLaw, is_united_states
from orchestrator.specialists.worksheet import Worksheet, worded

MOST_YEARS_AHEAD = 10
"""Congress has rewritten the rates more often than this."""

Status = Annotated[
    FilingStatus | None, Field(description="US filing status. Left out, it is the saved one, or else single.")
]


def pays_us_tax(sheet: Worksheet) -> bool:
    """Whether the saved country and the currency are the US's, as they are until others are given."""
    return is_united_states(sheet.saved("country") or "US") and sheet.currency == "USD"


def law_for(sheet: Worksheet, year: int, country: str | None = None) -> TaxLaw:
    """The law to use. The answer then says if it is an estimate. Raises `NoData` where we do not know the tax."""
    if not is_united_states(country := country or sheet.saved("country") or "US"):
        raise NoData(
            Message("Only US federal tax is known, so tax for {country} is not worked out.", country=Message(country))
        )
    if sheet.currency != "USD":
        problem = "Only US federal tax is known, on amounts in USD, and these amounts are in {currency}."
        raise NoData(Message(problem, currency=sheet.currency))
    if year > (last := sheet.day.year + MOST_YEARS_AHEAD):
        raise NoData(Message("US federal tax is estimated up to {last}, but not for {year}.", last=last, year=year))
    law = tax_law(year)
    if law.indexed_from:
        said = "The tax and limits for {year} are an estimate, from those of {known} and inflation."
        sheet.notes.append(Message(said, year=year, known=law.indexed_from).because(Cause.OLD, "IRS", law.income.as_of))
    return law


def filing_status_of(sheet: Worksheet, given: FilingStatus | None) -> FilingStatus:
    """The status to use, which the answer's details then name."""
    status: FilingStatus = given or sheet.saved("filing_status") or "single"
    sheet.details["Filing status"] = worded(status)
    return status


def wage_earner(sheet: Worksheet, status: FilingStatus | None) -> TaxReturn:
    """A return with only the argument `annual_income` on it, for estimates."""
    age = sheet.saved("current_age") or 0
    return TaxReturn(filing_status_of(sheet, status), wages=sheet.number("annual_income"), age=age)
