"""Rules of thumb for reading a company's figures. They sum up a business; they do not value it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

Grade = Literal["Strong", "Fair", "Weak"]
Topic = Literal["Growth", "Profitability", "Cash", "Balance sheet", "Dilution", "Valuation", "Cover", "Record"]


@dataclass(frozen=True)
class Yardstick:
    """Where a figure becomes strong, and where weak. Lower is better where `strong` is the lower of the two."""

    topic: Topic
    strong: float
    weak: float

    def grade(self, value: float) -> Grade:
        """A figure on either bound belongs to that bound's grade."""
        sign = 1 if self.strong > self.weak else -1
        return (
            "Strong" if sign * value >= sign * self.strong else "Weak" if sign * value <= sign * self.weak else "Fair"
        )


LEVERAGE = Yardstick("Balance sheet", 1.5, 3.5)
"""Lenders' covenants commonly bite between three and four times EBITDA."""

FUNDAMENTALS = {
    # Between inflation and about twice the economy's nominal growth.
    "revenue_cagr": Yardstick("Growth", 0.08, 0.02),
    "revenue_growth": Yardstick("Growth", 0.08, 0.02),
    "operating_margin": Yardstick("Profitability", 0.15, 0.05),
    # Capital costs most companies 8% to 10%, so a return below that destroys value.
    "return_on_capital": Yardstick("Profitability", 0.15, 0.07),
    "return_on_equity": Yardstick("Profitability", 0.15, 0.08),
    "fcf_margin": Yardstick("Cash", 0.1, 0.02),
    "cash_conversion": Yardstick("Cash", 0.9, 0.5),
    "net_debt_to_ebitda": LEVERAGE,
    # Roughly the cover of a borrower rated AA, and of one just short of investment grade.
    "interest_cover": Yardstick("Balance sheet", 8, 2.5),
    # A bank's equity against all its assets. Basel III's floor for a like ratio is 3%.
    "equity_to_assets": Yardstick("Balance sheet", 0.08, 0.04),
    "share_count_change": Yardstick("Dilution", 0, 0.03),
    "pe_to_peers": Yardstick("Valuation", 0.85, 1.25),
    "fcf_yield": Yardstick("Valuation", 0.06, 0.025),
}

DIVIDENDS = {
    # A 60% payout survives a 40% fall in profit. At 100%, the company keeps nothing.
    "earnings_payout": Yardstick("Cover", 0.6, 1),
    "cash_payout": Yardstick("Cover", 0.7, 1),
    "lasting_payout": Yardstick("Cover", 0.7, 1),
    # A property trust must pay out nearly all of its taxable profit, so more is normal.
    "ffo_payout": Yardstick("Cover", 0.8, 1),
    "net_debt_to_ebitda": LEVERAGE,
    "dividend_cuts": Yardstick("Record", 0, 2),
    "dividend_growth": Yardstick("Record", 0.04, -0.01),
}

BORROWERS = Yardstick("Balance sheet", 5, 7)
"""Leverage for utilities and landlords, whose regulated or contracted income carries more debt."""
SUSPECT_YIELD = 0.08
"""About twice what long government bonds pay. The market seldom leaves a safe dividend this cheap."""
NO_VERDICT = "Not enough evidence"


def overall(grades: Collection[Grade]) -> Grade:
    """Strong or weak where more than half lean that way on balance, and fair otherwise."""
    lean = sum({"Strong": 1, "Fair": 0, "Weak": -1}[grade] for grade in grades)
    return "Strong" if 2 * lean > len(grades) else "Weak" if -2 * lean > len(grades) else "Fair"


def dividend_safety(grades: Mapping[str, Grade]) -> str:
    """A verdict from the grades of `DIVIDENDS`. Cover decides it; debt and the record can only lower it."""
    cover = [grade for name, grade in grades.items() if DIVIDENDS[name].topic == "Cover"]
    if not cover:
        return NO_VERDICT
    if 2 * cover.count("Weak") > len(cover) or ("Weak" in cover and grades.get("net_debt_to_ebitda") == "Weak"):
        return "At risk"
    if "Weak" in cover:
        return "Stretched"
    return "Well covered" if overall(cover) == "Strong" and "Weak" not in grades.values() else "Covered"
