"""Piotroski's F, Altman's Z and Beneish's M, as formulas over the latest two fiscal years.

Each function returns None, and records nothing, when an input is missing: part of a score is not a score.
"""

from dataclasses import dataclass

from advisor_core.briefs.financials import AltmanZone
from advisor_core.facts import FactSheet
from advisor_core.messages import Message
from advisor_core.units import NUMBER

PIOTROSKI_STRONG, PIOTROSKI_WEAK = 7, 3
"""The usual reading: 7 to 9 is strong, and 0 to 3 is weak."""

BENEISH_THRESHOLD = -1.78
"""Beneish (1999): above this, a company resembles those that were found to have manipulated earnings."""


@dataclass(frozen=True)
class AltmanModel:
    """One of Altman's models, with its cut-offs."""

    name: str
    weights: tuple[float, ...]
    """On working capital, retained earnings, EBIT, equity and, if there is a fifth, sales."""
    equity: str
    distress_below: float
    safe_above: float

    def zone(self, score: float) -> AltmanZone:
        """Where a score falls."""
        return "distress" if score < self.distress_below else "safe" if score > self.safe_above else "grey"


_BOOK_EQUITY = "(total_assets - total_liabilities)"
ALTMAN_Z = AltmanModel("Z, for manufacturers", (1.2, 1.4, 3.3, 0.6, 1.0), "equity_market_value", 1.81, 2.99)
ALTMAN_Z_BOOK = AltmanModel(
    "Z′, for manufacturers at book value", (0.717, 0.847, 3.107, 0.42, 0.998), _BOOK_EQUITY, 1.23, 2.9
)
ALTMAN_Z_SERVICES = AltmanModel("Z″, for non-manufacturers", (6.56, 3.26, 6.72, 1.05), _BOOK_EQUITY, 1.1, 2.6)


def altman_z(sheet: FactSheet, model: AltmanModel) -> float | None:
    """Altman's predictor of bankruptcy within two years, with operating income as EBIT."""
    ratios = (
        "(current_assets - current_liabilities) / total_assets",
        "retained_earnings / total_assets",
        "operating_income / total_assets",
        f"{model.equity} / total_liabilities",
        "revenue / total_assets",
    )
    formula = " + ".join(f"{weight} * {ratio}" for weight, ratio in zip(model.weights, ratios, strict=False))
    return sheet.derive("altman_z", formula, NUMBER, "Altman Z-score")


def piotroski_f(sheet: FactSheet) -> float | None:
    """Piotroski (2000): a point for each of nine signs of health. Returns are on the year's opening assets."""
    debt, debt_before = _long_term_debt(sheet)
    shares = "diluted_shares" if sheet.has("diluted_shares", "diluted_shares_prev1") else "shares_outstanding"
    groups = {
        "profitability": (
            "net_income > 0",
            "operating_cash_flow > 0",
            "net_income / total_assets_prev1 > net_income_prev1 / total_assets_prev2",
            "operating_cash_flow > net_income",
        ),
        "funding": (
            # "No higher", so that a company with no debt in either year earns the point.
            f"{debt} / mean(total_assets, total_assets_prev1)"
            f" <= {debt_before} / mean(total_assets_prev1, total_assets_prev2)",
            "current_assets / current_liabilities > current_assets_prev1 / current_liabilities_prev1",
            f"{shares} <= {shares}_prev1",
        ),
        "efficiency": (
            "gross_profit / revenue > gross_profit_prev1 / revenue_prev1",
            "revenue / total_assets_prev1 > revenue_prev1 / total_assets_prev2",
        ),
    }
    parts: dict[str, tuple[str, str]] = {
        f"piotroski_{group}": (
            " + ".join(f"({sign})" for sign in signs),
            Message("Piotroski points for {group}", group=Message(group)),
        )
        for group, signs in groups.items()
    }
    return _score(sheet, parts, "piotroski_f", " + ".join(parts), "Piotroski F-score")


_BENEISH = (
    "-4.84 + 0.92 * beneish_dsri + 0.528 * beneish_gmi + 0.404 * beneish_aqi + 0.892 * beneish_sgi"
    " + 0.115 * beneish_depi - 0.172 * beneish_sgai + 4.679 * beneish_tata - 0.327 * beneish_lvgi"
)


def beneish_m(sheet: FactSheet) -> float | None:
    """Beneish (1999), with eight variables, and accruals taken from the cash flow statement."""
    if any((sheet.value(profit) or 0) <= 0 for profit in ("gross_profit", "gross_profit_prev1")):
        return None  # An index of margins means nothing across a change of sign.
    debt, debt_before = _long_term_debt(sheet)

    def index(ratio: str, rising: bool = True) -> str:
        now, before = f"({ratio.format(y='', debt=debt)})", f"({ratio.format(y='_prev1', debt=debt_before)})"
        return f"{now} / {before}" if rising else f"{before} / {now}"

    parts = {
        "beneish_dsri": (index("receivables{y} / revenue{y}"), "Days' sales in receivables index"),
        "beneish_gmi": (index("gross_profit{y} / revenue{y}", rising=False), "Gross margin index"),
        "beneish_aqi": (index("1 - (current_assets{y} + fixed_assets{y}) / total_assets{y}"), "Asset quality index"),
        "beneish_sgi": ("revenue / revenue_prev1", "Sales growth index"),
        "beneish_depi": (
            index("depreciation{y} / (depreciation{y} + fixed_assets{y})", rising=False),
            "Depreciation index",
        ),
        "beneish_sgai": (index("selling_and_admin{y} / revenue{y}"), "Overheads index"),
        "beneish_tata": ("(net_income - operating_cash_flow) / total_assets", "Accruals to assets"),
        "beneish_lvgi": (index("(current_liabilities{y} + {debt}) / total_assets{y}"), "Leverage index"),
    }
    return _score(sheet, parts, "beneish_m", _BENEISH, "Beneish M-score")


def _long_term_debt(sheet: FactSheet) -> tuple[str, str]:
    """This year's and last year's. Where either is not given, all long-term liabilities stand in for both."""
    if sheet.has("long_term_debt", "long_term_debt_prev1"):
        return "long_term_debt", "long_term_debt_prev1"
    return "(total_liabilities - current_liabilities)", "(total_liabilities_prev1 - current_liabilities_prev1)"


def _score(sheet: FactSheet, parts: dict[str, tuple[str, str]], fact_id: str, total: str, label: str) -> float | None:
    """Derive the parts, each a formula and a label, and then their total; or none of them."""
    for part, (formula, part_label) in parts.items():
        sheet.derive(part, formula, NUMBER, part_label)
    if not sheet.has(*parts):
        for part in parts:
            sheet.facts.pop(part, None)
    return sheet.derive(fact_id, total, NUMBER, label)
