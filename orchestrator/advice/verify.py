"""Checking a saved report offline.

Every assumption is a stored fact and every step a stored formula, so a report still verifies after a later release
changes its methods.
"""

import math

from advisor_core.facts import FactSheet
from advisor_core.formulas import FormulaError
from advisor_core.units import UnitError
from orchestrator.advice.rating import rating_of
from orchestrator.advice.rendering.markdown import belongs_to
from orchestrator.advice.report import Report
from orchestrator.advice.valuation.workings import FUNCTIONS

TOLERANCE = 1e-9
"""Maths libraries differ in their last digit from one machine to another."""


def problems(report: Report, markdown: str | None = None) -> list[str]:
    """What does not hold. Empty for a report that is as it was saved."""
    sheet = FactSheet(report.facts, FUNCTIONS)
    found = [problem for fact_id in sheet if (problem := _recompute(sheet, fact_id))]
    if "price" in report.facts and (rating := rating_of(report.facts)) != report.rating:
        found.append(f"The rating is {report.rating}, but the facts give {rating}.")
    stated = report.target_price.model_dump().values() if report.target_price else ()
    if list(stated) != [
        report.facts[i].value for i in ("target_low", "target_price", "target_high") if i in report.facts
    ]:
        found.append("The target is not the one that the facts give.")
    if report.computed_digest() != report.digest:
        found.append("The facts, the profile or the call are not those that were saved: the digest differs.")
    if markdown is not None and not belongs_to(markdown, report):
        found.append("The text is not the one that was saved with these facts.")
    return found


def _recompute(sheet: FactSheet, fact_id: str) -> str | None:
    fact = sheet[fact_id]
    if not fact.formula:
        return None
    try:
        value = sheet.compute(fact.formula, fact.unit)
    except (FormulaError, UnitError, TypeError, RecursionError):
        value = None
    if value is None:
        return f"{fact_id} cannot be recomputed from its formula, {fact.formula}."
    if not math.isclose(value, fact.value, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
        return f"{fact_id} is {fact.value:.10g}, but its formula gives {value:.10g}."
    return None
