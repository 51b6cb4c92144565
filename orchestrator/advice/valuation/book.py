"""Banks and insurers: book value, times what the return on it justifies."""

from dataclasses import dataclass

from advisor_core.units import FRACTION
from orchestrator.advice import assumptions
from orchestrator.advice.valuation.model import Cases, shifted
from orchestrator.advice.valuation.sensitivity import Axis, add_sensitivity
from orchestrator.advice.valuation.workings import CannotValue, Workings, average


@dataclass(frozen=True)
class Book:
    """The `Model` of residual income."""

    value_id: str = "book_value_estimate"
    driver: str = "sustainable_roe"

    def value(self, rate: str = "cost_of_equity", earned: str = "sustainable_roe") -> str:
        """The value per share, with some inputs changed."""
        multiple = f"justified_price_to_book({earned}, terminal_growth, {rate})"
        return f"book_per_share * max({multiple}, {assumptions.LEAST_PRICE_TO_BOOK})"

    def cases(self) -> Cases:
        bull, bear = (self.value(earned=shifted(self.driver, way * assumptions.ROE_STEP)) for way in (1, -1))
        return Cases(bull, bear, "return on equity")

    def driver_for(self, value_per_share: str) -> str:
        return f"terminal_growth + {value_per_share} / book_per_share * (cost_of_equity - terminal_growth)"


def add_book_value(sheet: Workings, label: str) -> Book:
    """The return on equity that can last, and the value that it gives."""
    years = [y for y in sheet.years(assumptions.CASH_YEARS, "net_income", "equity") if sheet.holds(f"equity{y} > 0")]
    if "book_per_share" not in sheet or not years:
        raise CannotValue("No rating: a bank or an insurer is valued on its book value, and it has none on record.")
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
    rates, returns_axis = Axis("cost_of_equity", assumptions.RATE_STEP), Axis(model.driver, assumptions.ROE_STEP)
    add_sensitivity(sheet, rates, returns_axis, model.value)
    return model
