"""One fair value from several methods, and how far to trust it."""

from dataclasses import dataclass
from typing import Literal

from advisor_core.units import FRACTION, RATIO
from orchestrator.advice import assumptions
from orchestrator.advice.valuation import basis
from orchestrator.advice.valuation.capital import add_cost_of_equity
from orchestrator.advice.valuation.cross_checks import add_cross_checks
from orchestrator.advice.valuation.method import Cases, Method, Model
from orchestrator.advice.valuation.methods import METHODS
from orchestrator.advice.valuation.workings import CannotValue, Workings, average

Confidence = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class Valuation:
    """How `fair_value` was reached."""

    method: Method
    model: Model
    cases: Cases
    values: list[str]
    """The ids of each method's value per share, the main one first."""
    confidence: Confidence

    def blended(self, main: str, others: str = "cross_check_value") -> str:
        """A formula for the fair value, given the main method's."""
        return f"main_weight * {main} + (1 - main_weight) * {others}" if len(self.values) > 1 else main

    def main_value_for(self, fair_value: str) -> str:
        """The inverse of `blended`."""
        return (
            f"({fair_value} - (1 - main_weight) * cross_check_value) / main_weight" if self.values[1:] else fair_value
        )


def add_valuation(sheet: Workings) -> Valuation:
    """Value a share. Raises `CannotValue` where the evidence is not enough."""
    basis.establish(sheet)
    method = next(method for method in METHODS.values() if method.applies(sheet))
    add_cost_of_equity(sheet, method.least_beta(sheet))
    model = method.value(sheet, method.name)
    if model.value_id not in sheet:
        raise CannotValue("the statements lack a figure that the valuation needs.")
    checks = add_cross_checks(sheet, method)
    if checks:
        sheet.derive("cross_check_value", average(checks, "median"), sheet.currency, "Median of the cross-checks")
        sheet.assume("main_weight", assumptions.MAIN_METHOD_WEIGHT, FRACTION, "Weight of the main method")
    values = [model.value_id, *checks]
    valuation = Valuation(method, model, model.cases(), values, _confidence(sheet, method, values))
    if not sheet.derive("fair_value", valuation.blended(model.value_id), sheet.currency, "Fair value"):
        raise CannotValue("debt exceeds what the business is worth, and no other method applies.")
    for fact_id, main, direction, label in (
        ("bull_value", valuation.cases.bull, 1, "Bull case value"),
        ("bear_value", valuation.cases.bear, -1, "Bear case value"),
    ):
        others = f"cross_check_value * {1 + direction * assumptions.SCENARIO_PROFIT_STEP:g}"
        sheet.derive(fact_id, valuation.blended(main, others), sheet.currency, label)
    return valuation


def _confidence(sheet: Workings, method: Method, values: list[str]) -> Confidence:
    """Confidence qualifies the rating and never changes it: a better input must not worsen a call."""
    if method.speculative:
        sheet.doubts.append(method.speculative)
    if sheet.holds(f"terminal_share > {assumptions.HEAVY_TERMINAL_SHARE}"):
        sheet.doubts.append(sheet.say("The terminal value's share is {terminal_share}, so distant years decide."))
    if sheet.holds(f"{values[0]} > {assumptions.SUSPECT_VALUE} * price"):
        sheet.doubts.append(sheet.say("The market may know of trouble that the statements do not yet show."))
    if len(values) == 1:
        sheet.doubts.append(sheet.say("Only one method applies, so nothing cross-checks the value."))
        return "low"
    sheet.derive("lowest_value", f"min({', '.join(values)})", sheet.currency, "Lowest value of any method")
    sheet.derive("highest_value", f"max({', '.join(values)})", sheet.currency, "Highest value of any method")
    spread = sheet.derive("method_spread", "highest_value / lowest_value", RATIO, "Highest value over lowest")
    if spread is None or spread > assumptions.WIDE_DISAGREEMENT:
        wide = "Our methods disagree widely: the lowest value is {lowest_value} and the highest value {highest_value}."
        sheet.doubts.append(sheet.say(wide))
        return "low"
    weaknesses = len(sheet.doubts) + (spread > assumptions.CLOSE_AGREEMENT or len(values) < 3)
    return "high" if weaknesses == 0 else "medium" if weaknesses <= 2 and not method.speculative else "low"
