"""Utilities, holding companies and makers with a lender of their own: what they earn for shareholders."""

from advisor_core.units import FRACTION
from orchestrator.advice import assumptions
from orchestrator.advice.valuation import traits
from orchestrator.advice.valuation.forecast import SHOWN, Forecast, add_growth, discounted, mature_margin
from orchestrator.advice.valuation.method import BOOK, EARNINGS, Method, Yardstick
from orchestrator.advice.valuation.workings import Workings


def _earns_outside_operations(sheet: Workings) -> bool:
    """A holding company's profit comes from stakes that its operating income leaves out."""
    years = sheet.years(assumptions.FEWEST_YEARS, "net_income", "operating_income")
    outside = [sheet.holds(f"net_income{year} > max(operating_income{year}, 0)") for year in years]
    return not years or (len(years) > 1 and all(outside)) or sheet.company.industry_key == "conglomerates"


def _applies(sheet: Workings) -> bool:
    borrows = traits.is_utility(sheet) or bool(sheet.briefs.financials and sheet.briefs.financials.has_lender)
    return (borrows or _earns_outside_operations(sheet)) and traits.average_is_positive(sheet, "net_income")


def _yardstick(sheet: Workings) -> Yardstick:
    swings = traits.is_cyclical(sheet) or traits.has_had_a_loss(sheet)
    return EARNINGS if traits.is_utility(sheet) and not swings else BOOK


def _value(sheet: Workings, label: str) -> Forecast:
    """Cash to shareholders alone: net income, less what growth must keep back. Debt is already paid for in it."""
    add_growth(sheet)
    sheet.estimate("normal_margin", traits.average_margin(sheet, "net_income"))
    mature = mature_margin(sheet, "normal_margin", "return_on_equity", "cost_of_equity")
    sheet.derive("mature_cash_margin", mature, FRACTION, "Mature cash margin")
    today = f"min({traits.margin_today(sheet, 'net_income')}, normal_margin)"
    sheet.derive(
        "cash_margin", f"{today} * (1 - clamp(growth / mature_return, 0, 1))", FRACTION, "Starting cash margin"
    )
    return discounted(Forecast(sheet, "earnings_value", sheet.latest("revenue"), "cost_of_equity"), label)


METHOD = Method(
    key="earnings",
    name="Discounted earnings",
    reason="Lending, stakes in other firms or regulated building swamp its cash flow, so it is valued on its earnings.",
    order=30,
    applies=_applies,
    value=_value,
    shown=SHOWN,
    yardstick=_yardstick,
    least_beta=traits.geared_beta,
)
