"""What investors require of the company: the cost of its equity, and of all its capital."""

from advisor_core.errors import BadInput
from advisor_core.units import FRACTION, NUMBER
from orchestrator.advice import assumptions
from orchestrator.advice.valuation.workings import Workings, average, within


def add_cost_of_equity(sheet: Workings, least_beta: float) -> None:
    """CAPM, with beta pulled a third of the way to 1 (Blume), and the growth that lasts for ever."""
    limits = (least_beta, assumptions.BETA_RANGE[1])
    if sheet.derive("adjusted_beta", within("(2 * beta + 1) / 3", limits), NUMBER, "Adjusted beta") is None:
        sheet.assume("adjusted_beta", max(1.0, limits[0]), NUMBER, "Adjusted beta")
    sheet.estimate("cost_of_equity", "risk_free_rate + adjusted_beta * equity_premium")
    sheet.estimate("terminal_growth", f"min(risk_free_rate, {assumptions.TERMINAL_SHARE_OF_RATE} * risk_free_rate)")
    if sheet.holds("terminal_growth > risk_free_rate"):
        raise BadInput(sheet.say("Terminal growth cannot be higher than the risk-free rate of {risk_free_rate}."))
    _require_spread(sheet, "cost_of_equity")


def add_cost_of_capital(sheet: Workings) -> None:
    """The costs of equity and of debt after tax, weighted by their market and book values."""
    years = sheet.years(assumptions.CASH_YEARS, "income_tax", "pretax_income")
    rates = [f"income_tax{year} / pretax_income{year}" for year in years if sheet.holds(f"pretax_income{year} > 0")]
    sheet.estimate("tax_rate", within(average(rates), assumptions.TAX_RANGE) if rates else assumptions.USUAL_TAX_RATE)
    debt = sheet.latest("total_debt")
    blended = "cost_of_equity"
    if sheet.holds(f"{debt} > 0"):
        spread = within("interest_expense / total_debt - risk_free_rate", assumptions.DEBT_SPREAD_RANGE)
        for premium in (spread, assumptions.USUAL_DEBT_SPREAD):
            if "cost_of_debt" not in sheet:
                sheet.derive(
                    "cost_of_debt", f"min(risk_free_rate + {premium}, cost_of_equity)", FRACTION, "Cost of debt"
                )
        weight = f"min({debt} / ({debt} + {sheet.in_books('price * share_count')}), {assumptions.MOST_DEBT_WEIGHT})"
        sheet.derive("debt_weight", weight, FRACTION, "Debt's share of capital")
        blended = "(1 - debt_weight) * cost_of_equity + debt_weight * cost_of_debt * (1 - tax_rate)"
    floor = f"min(terminal_growth + {assumptions.LEAST_SPREAD}, cost_of_equity)"
    sheet.estimate("cost_of_capital", f"max({blended}, {floor})")
    _require_spread(sheet, "cost_of_capital")


def _require_spread(sheet: Workings, rate: str) -> None:
    if sheet.holds(f"{rate} < terminal_growth + {assumptions.RATE_STEP}"):
        message = "The discount rate of {rate} must be at least a point above terminal growth of {terminal_growth}."
        raise BadInput(sheet.say(message, rate=sheet[rate]))
