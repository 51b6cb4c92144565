"""Any company that no other method fits: the cash that its operations generate."""

from orchestrator.advice.valuation.forecast import SHOWN, discounted, operations, recent_margin
from orchestrator.advice.valuation.method import Method

_LASTING = "max(profit_margin_left, min(mean(profit_margin_left, cash_margin), normal_margin * (1 - tax_rate)))"
"""Writing off past acquisitions lowers profit but not cash, so half of any excess of cash is taken to last."""

METHOD = Method(
    key="cash_flow",
    name="Discounted cash flow",
    reason="The business is valued on the cash that it generates, after stock compensation.",
    order=100,
    applies=lambda _: True,
    value=lambda sheet, label: discounted(operations(sheet, recent_margin, _LASTING), label),
    shown=SHOWN,
)
