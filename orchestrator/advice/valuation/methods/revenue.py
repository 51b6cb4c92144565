"""Loss-makers: revenue, at a margin that they may reach."""

from orchestrator.advice import assumptions
from orchestrator.advice.valuation.forecast import SHOWN, discounted, operations, recent_margin
from orchestrator.advice.valuation.method import Method, Yardstick
from orchestrator.advice.valuation.traits import makes_a_loss, margin_today
from orchestrator.advice.valuation.workings import CannotValue, Workings


def _margin(sheet: Workings) -> str:
    if sheet.holds(f"{margin_today(sheet, 'operating_income')} > 0"):
        return recent_margin(sheet)
    if not sheet.holds("gross_profit > 0") or not sheet.holds("revenue > 0"):
        raise CannotValue("the company makes a loss and has no gross profit from which a margin could grow.")
    if sheet.holds("operating_income < -revenue"):
        raise CannotValue("the company loses more than its whole revenue, so any value would be a guess.")
    return f"{assumptions.MATURE_SHARE_OF_GROSS_MARGIN} * gross_profit / revenue"


def _yardstick(sheet: Workings) -> Yardstick:
    sheet.derive("revenue_per_share", sheet.per_share(sheet.latest("revenue")), sheet.currency, "Revenue per share")
    return Yardstick("Price to sales", "revenue", "revenue_per_share")


METHOD = Method(
    key="revenue",
    name="Revenue at a mature margin",
    reason="It makes a loss, so it is valued on its revenue and a margin that it may reach.",
    order=50,
    applies=lambda sheet: makes_a_loss(sheet) or not sheet.positive(sheet.latest("operating_income")),
    value=lambda sheet, label: discounted(operations(sheet, _margin, value_id="revenue_value"), label),
    shown=SHOWN,
    yardstick=_yardstick,
    speculative="The value rests on a profit that the company does not make today.",
)
