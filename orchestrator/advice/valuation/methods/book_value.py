"""Banks, insurers and mortgage trusts: book value, times what the return on it justifies."""

from dataclasses import dataclass

from advisor_core.units import FRACTION
from orchestrator.advice import assumptions
from orchestrator.advice.valuation.method import BOOK, EARNINGS, Axis, Cases, Driver, Method, add_sensitivity, shifted
from orchestrator.advice.valuation.traits import geared_beta, has_had_a_loss, trust_industry
from orchestrator.advice.valuation.workings import CannotValue, Workings, average

_RETURN = Driver(
    "sustainable_roe",
    "implied_roe",
    "We assume a sustainable return on equity of {sustainable_roe}; "
    "the return on equity that the price assumes is {implied_roe}.",
    "Return that changes the call",
    {
        "BUY": "It would become a HOLD if the lasting return on equity fell below {turning_point}.",
        "HOLD": "It would become a BUY if the lasting return on equity rose above {turning_point}.",
        "SELL": "It would become a HOLD if the lasting return on equity rose above {turning_point}.",
    },
)
_CASES = (
    "With a higher return on equity, the bull case value is {bull_value}.",
    "With a lower return on equity, the bear case value is {bear_value}.",
)


@dataclass(frozen=True)
class Book:
    """The `Model` of residual income."""

    value_id: str = "book_value_estimate"
    driver: Driver = _RETURN

    def value(self, rate: str = "cost_of_equity", earned: str = "sustainable_roe") -> str:
        """The value per share, with some inputs changed."""
        multiple = f"justified_price_to_book({earned}, terminal_growth, {rate})"
        return f"book_per_share * max({multiple}, {assumptions.LEAST_PRICE_TO_BOOK})"

    def cases(self) -> Cases:
        bull, bear = (self.value(earned=shifted(self.driver.fact_id, way * assumptions.ROE_STEP)) for way in (1, -1))
        return Cases(bull, bear, _CASES)

    def driver_for(self, value_per_share: str) -> str:
        return f"terminal_growth + {value_per_share} / book_per_share * (cost_of_equity - terminal_growth)"


def _value(sheet: Workings, label: str) -> Book:
    """The return on equity that can last, and the value that it gives."""
    years = [y for y in sheet.years(assumptions.CASH_YEARS, "net_income", "equity") if sheet.holds(f"equity{y} > 0")]
    if "book_per_share" not in sheet or not years:
        raise CannotValue("a bank or an insurer is valued on its book value, and it has none on record.")
    returns = [f"net_income{year} / equity{year}" for year in years]
    returns += [f"net_income_ttm / {sheet.latest('equity')}"] * sheet.holds("abs(net_income_ttm - net_income) > 0")
    # The median, since one takeover gain or write-down can be several years' profit.
    sheet.derive("average_roe", average(returns, "median"), FRACTION, "Average return on equity")
    sheet.estimate(
        "sustainable_roe", f"cost_of_equity + {assumptions.ROE_PERSISTENCE} * (average_roe - cost_of_equity)"
    )
    model = Book()
    sheet.derive(model.value_id, model.value(), sheet.currency, label)
    sheet.derive("implied_roe", model.driver_for("price"), FRACTION, "Return on equity that the price assumes")
    rates, returns_axis = Axis("cost_of_equity", assumptions.RATE_STEP), Axis("sustainable_roe", assumptions.ROE_STEP)
    add_sensitivity(sheet, rates, returns_axis, model.value)
    return model


def _applies(sheet: Workings) -> bool:
    return "mortgage" in trust_industry(sheet) or bool(sheet.briefs.financials and sheet.briefs.financials.is_financial)


METHOD = Method(
    key="book_value",
    name="Book value and return on equity",
    reason="Cash flow says little about a bank or an insurer, "
    "so it is valued on its book value and the return on that.",
    order=20,
    applies=_applies,
    value=_value,
    shown=("terminal_growth", "share_count", "book_per_share", "average_roe", "sustainable_roe", "implied_roe"),
    yardstick=lambda sheet: BOOK if has_had_a_loss(sheet) else EARNINGS,
    least_beta=geared_beta,
    cyclical=lambda _: False,
)
