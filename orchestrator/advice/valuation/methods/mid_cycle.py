"""Cyclicals: cash flow at the average margin of a cycle."""

from orchestrator.advice.valuation.forecast import SHOWN, Forecast, discounted, operations
from orchestrator.advice.valuation.method import Method
from orchestrator.advice.valuation.traits import average_is_positive, average_margin, geared_beta, is_cyclical
from orchestrator.advice.valuation.workings import Workings


def _value(sheet: Workings, label: str) -> Forecast:
    return discounted(operations(sheet, lambda _: average_margin(sheet, "operating_income")), label)


METHOD = Method(
    key="mid_cycle",
    name="Discounted cash flow on mid-cycle margins",
    reason="Its profit swings with the cycle, so it is valued on its average margin, not on today's.",
    order=40,
    applies=lambda sheet: is_cyclical(sheet) and average_is_positive(sheet, "operating_income"),
    value=_value,
    shown=SHOWN,
    least_beta=geared_beta,
)
