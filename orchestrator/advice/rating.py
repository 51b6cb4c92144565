"""The 12-month target, and the rating for one investor."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

from advisor_core.facts import Fact
from advisor_core.units import FRACTION, NUMBER
from orchestrator.advice import assumptions
from orchestrator.advice.profile import Profile
from orchestrator.advice.valuation.blend import Valuation
from orchestrator.advice.valuation.method import Method
from orchestrator.advice.valuation.traits import makes_a_loss
from orchestrator.advice.valuation.workings import Workings, within

Rating = Literal["BUY", "HOLD", "SELL"]


class Bar(StrEnum):
    """What keeps a stock from being a BUY for this investor, whatever it is worth."""

    LOW_YIELD = "low_yield"
    NO_DIVIDEND = "no_dividend"
    TOO_VOLATILE = "too_volatile"
    MAKES_A_LOSS = "makes_a_loss"


class Call(NamedTuple):
    """A rating, and what shaped it besides the expected return."""

    rating: Rating
    bar: Bar | None
    spared: bool
    """Dear enough to sell on our fair value, but sound, and not dear on every method."""


def rating_of(facts: Mapping[str, Fact]) -> Rating | None:
    """The rating that these facts give: the price against the two limits."""
    if "sell_above" not in facts:
        return None
    price = facts["price"].value
    if "buy_below" in facts and price <= facts["buy_below"].value:
        return "BUY"
    return "SELL" if price > facts["sell_above"].value else "HOLD"


def add_target(sheet: Workings) -> None:
    """The price a year on: today's, grown as investors require, and moved part of the way to the value."""
    money, largest = sheet.currency, assumptions.LARGEST_GAP
    sheet.derive("value_gap", "fair_value / price - 1", FRACTION, "Fair value against the price")
    sheet.assume("gap_closure", assumptions.GAP_CLOSURE, FRACTION, "Share of the gap closed in a year")
    expected = f"cost_of_equity + gap_closure * {within('value_gap', (-largest, largest))}"
    sheet.derive("expected_return", expected, FRACTION, "Expected total return")
    # A yield past the cost of equity is a special dividend or one about to be cut.
    paid = " - min(dividend_yield, cost_of_equity)" * sheet.has("dividend_yield")
    sheet.derive("target_price", f"price * (1 + expected_return{paid})", money, "12-month target")
    sheet.derive("target_upside", "target_price / price - 1", FRACTION, "Target against the price")
    # The prices between which four years in five end, if returns are lognormal about the target.
    sheet.assume("range_quantile", assumptions.RANGE_QUANTILE, NUMBER, "Deviations in an 80% range")
    sheet.derive("target_low", "target_price * exp(-range_quantile * volatility)", sheet.currency, "Low of the range")
    sheet.derive("target_high", "target_price * exp(range_quantile * volatility)", sheet.currency, "High of the range")


def add_rating(sheet: Workings, valuation: Valuation, profile: Profile) -> Call:
    """The returns that this investor needs to buy and to stay, and the prices at which they are met."""
    money = sheet.currency
    aversion = assumptions.RISK_AVERSION[profile.risk] * assumptions.HORIZON_FACTOR[profile.horizon]
    sheet.assume("risk_aversion", round(aversion, 6), NUMBER, "Extra return asked per unit of volatility")
    costs = assumptions.GOAL_MARGIN[profile.goal]
    margin = f"min(risk_aversion * volatility{f' + {costs}' if costs else ''}, {assumptions.LARGEST_BUY_MARGIN})"
    sheet.derive("required_return", f"cost_of_equity + {margin}", FRACTION, "Required return")
    sheet.derive(
        "sell_return", f"cost_of_equity - {assumptions.SELL_SHORTFALL[profile.risk]}", FRACTION, "Sell threshold"
    )

    buy, sell = (_price_giving(needed) for needed in ("required_return", "sell_return"))
    bar = _bar(sheet, profile)
    if bar in (None, Bar.LOW_YIELD):
        income = f"min({buy}, dividend_per_share / least_yield)"
        sheet.derive("buy_below", income if profile.goal == "income" else buy, money, "Buy below")
    dear = sheet.holds(f"price > {sell}")
    sound = _is_sound(sheet, valuation.method)
    if sound:
        generous = sheet.first("highest_value") or "fair_value"
        sell = f"max({sell}, {generous} * {1 + assumptions.SOUND_PREMIUM})"
    sheet.derive("sell_above", sell, money, "Sell above")
    rating = rating_of(sheet) or "HOLD"
    call = Call(rating, bar, spared=dear and rating != "SELL")
    _add_turning_point(sheet, valuation, call, sound)
    return call


def _price_giving(needed: str) -> str:
    return f"fair_value / (1 + ({needed} - cost_of_equity) / gap_closure)"


def _bar(sheet: Workings, profile: Profile) -> Bar | None:
    if profile.goal == "income":
        sheet.assume("least_yield", assumptions.LEAST_INCOME_YIELD, FRACTION, "Least yield for income")
        if not sheet.holds("dividend_yield > 0"):
            return Bar.NO_DIVIDEND
    if profile.risk == "conservative" and sheet.holds(f"volatility > {assumptions.MOST_CONSERVATIVE_VOLATILITY}"):
        return Bar.TOO_VOLATILE
    if profile.risk == "conservative" and makes_a_loss(sheet) and not sheet.profit_misleads:
        return Bar.MAKES_A_LOSS
    return Bar.LOW_YIELD if sheet.holds("dividend_yield < least_yield") else None


def _is_sound(sheet: Workings, method: Method) -> bool:
    """Profitable now and the year before, and able to carry its debt."""
    profits = [f"net_income{year}" for year in sheet.years(2, "net_income")]
    if method.speculative or makes_a_loss(sheet) or not sheet.positive(*profits):
        return False
    heavy = sheet.holds(f"net_debt_to_ebitda > {assumptions.HEAVY_DEBT}")
    return not (heavy and sheet.holds(f"interest_cover < {assumptions.THIN_COVER}"))


def _add_turning_point(sheet: Workings, valuation: Valuation, call: Call, sound: bool) -> None:
    """The result at which today's price would earn another rating, all else as it is."""
    if call.rating == "HOLD" and call.bar:
        return
    needed = "sell_return" if call.rating == "SELL" else "required_return"
    fair_value = f"price * (1 + ({needed} - cost_of_equity) / gap_closure)"
    main_value = valuation.main_value_for(fair_value)
    if call.rating == "SELL" and sound:
        main_value = f"min({main_value}, price / {1 + assumptions.SOUND_PREMIUM})"
    driver = valuation.model.driver
    point, limits = valuation.model.driver_for(f"({main_value})"), assumptions.ADJUSTABLE[driver.fact_id]
    level = (
        sheet.derive("turning_point", point, FRACTION, driver.turning_label)
        if sheet.holds(f"{main_value} > 0")
        else None
    )
    if level is not None and not limits.low <= level <= limits.high:
        del sheet.facts["turning_point"]
