"""What a price chart says: trend, momentum and how stretched the price is."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from advisor_core.briefs.studies import Study
from advisor_core.market.history import History, Prices
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import FRACTION, NUMBER, RATIO
from data_analyst import prices
from data_analyst.draft import Draft
from data_analyst.security import AsOf

# Technical indicators of a series of closes, oldest first. Each gives `None` where the series is too short.


@dataclass(frozen=True)
class Crossing:
    """The last time that one average passed through another."""

    position: int
    upward: bool


def moving_average(closes: Prices, days: int) -> float | None:
    """The mean of the last `days` closes."""
    return float(closes[-days:].mean()) if len(closes) >= days else None


def _smoothed(values: Prices, days: int, weight: float) -> Prices:
    """Exponential smoothing that starts from the mean of the first `days` values."""
    start = float(values[:days].mean())
    steps = accumulate(values[days:].tolist(), lambda level, value: level + weight * (value - level), initial=start)
    return np.array(list(steps))


def _ema(values: Prices, days: int) -> Prices:
    return _smoothed(values, days, 2 / (days + 1))


def rsi(closes: Prices, days: int = 14) -> float | None:
    """Wilder's relative strength index, from 0 to 100. A price that never moved has none."""
    if len(closes) <= days:
        return None
    moves = np.diff(closes)
    gain, loss = (_smoothed(np.maximum(side, 0), days, 1 / days)[-1] for side in (moves, -moves))
    return float(100 * (gain / (gain + loss))) if gain + loss else None


def macd(closes: Prices, fast: int = 12, slow: int = 26, signal: int = 9) -> tuple[float, float] | None:
    """Appel's MACD line and its signal line."""
    if len(closes) < slow + signal - 1:
        return None
    # Both averages start on the same day, as in TA-Lib.
    line = _ema(closes[slow - fast :], fast) - _ema(closes, slow)
    return float(line[-1]), float(_ema(line, signal)[-1])


def bollinger_bands(closes: Prices, days: int = 20, width: float = 2) -> tuple[float, float] | None:
    """The lower and upper band: the mean, less and plus `width` population standard deviations."""
    if len(closes) < days:
        return None
    mean, spread = closes[-days:].mean(), width * closes[-days:].std()
    return float(mean - spread), float(mean + spread)


def last_crossing(closes: Prices, short: int, long: int) -> Crossing | None:
    """Where the short moving average last passed through the long one."""
    if len(closes) <= long:
        return None
    windows = np.lib.stride_tricks.sliding_window_view(closes, long)
    shorter, longer = windows[:, -short:].mean(axis=1), windows.mean(axis=1)
    apart = np.flatnonzero(~np.isclose(shorter, longer, rtol=1e-9, atol=0))  # touching is not crossing
    above = (shorter > longer)[apart]
    turns = np.flatnonzero(above[1:] != above[:-1]) + 1
    return Crossing(int(apart[turns[-1]]) + long - 1, bool(above[turns[-1]])) if len(turns) else None


SHORT_DAYS, LONG_DAYS = 50, 200
OVERSOLD, OVERBOUGHT = 30, 70
"""Wilder's levels for the RSI."""
VOLUME_DAYS = (20, 120)
"""About a month of trading, against about half a year."""


@skill(examples=["What are the RSI and moving averages of NVDA?"])
async def get_technical_indicators(ticker: Ticker, as_of: AsOf = None) -> Study:
    """Moving averages and their last crossing, RSI, MACD, Bollinger bands, momentum and volume, each with a reading."""
    listing = await resolve(ticker)
    market = market_for(listing.symbol)
    history = await market.history(listing.symbol, as_of)
    draft, unit = Draft(market, history.dates[-1], as_of), prices.price_unit(listing.symbol, history)
    prices.record_price(draft, listing.symbol, history)
    prices.record_performance(draft, listing.symbol, history)
    draft.work("from_high", "price / high_52w - 1", FRACTION, "Price against its 52-week high")
    draft.figures("Price", "price", "high_52w", "low_52w", "from_high", "volatility")
    history = history.closed()
    _trend(draft, history, unit)
    _momentum(draft, history, unit)
    _stretch(draft, history, unit)
    for fact_id, name in (("sma_200", "Trend"), ("macd", "MACD"), ("rsi", "RSI"), ("momentum", "Momentum")):
        if fact_id not in draft:
            draft.gap("No {name:lower}: the price history is too short or too flat.", name=Message(name))
    draft.notes.append("These signals describe past prices. They are weak forecasts, and say nothing of value.")
    return draft.study("Technical signals", listing)


def _side(draft: Draft, fact_id: str, level: float, below: str, above: str) -> dict[str, str]:
    value = draft.value(fact_id)
    return {} if value is None or value == level else {fact_id: above if value > level else below}


def _trend(draft: Draft, history: History, unit: str) -> None:
    readings: dict[str, str] = {}
    for days in (SHORT_DAYS, LONG_DAYS):
        average = moving_average(history.closes, days)
        draft.measure(f"sma_{days}", average, unit, Message("{days}-day moving average", days=days), "daily closes")
        label = Message("Price against its {days}-day average", days=days)
        draft.work(f"above_sma_{days}", f"price / sma_{days} - 1", FRACTION, label)
        readings |= _side(draft, f"above_sma_{days}", 0, "Bearish", "Bullish")
    draft.figures("Trend", "sma_50", "above_sma_50", "sma_200", "above_sma_200", readings=readings)
    if "sma_200" in draft:
        price, short, long = (draft[fact_id].value for fact_id in ("price", "sma_50", "sma_200"))
        rising, falling = min(price, short) > long, max(price, short) < long
        draft.details["Trend"] = Message("Up" if rising else "Down" if falling else "Mixed")
    if crossing := last_crossing(history.closes, SHORT_DAYS, LONG_DAYS):
        name = "Last golden cross" if crossing.upward else "Last death cross"
        draft.details[name] = history.dates[crossing.position].isoformat()


def _momentum(draft: Draft, history: History, unit: str) -> None:
    if lines := macd(history.closes):
        draft.measure("macd", lines[0], unit, "MACD", "daily closes, 12-day less 26-day exponential average")
        draft.measure(
            "macd_signal", lines[1], unit, "MACD signal line", "daily closes, 9-day exponential average of MACD"
        )
        draft.work("macd_histogram", "macd - macd_signal", unit, "MACD histogram")
    adjusted = "daily closes, adjusted for dividends"
    draft.measure("return_1mo", prices.total_return(history, "1mo"), FRACTION, "1-month return", adjusted)
    # The latest month tends to reverse, so the usual measure of momentum (Jegadeesh and Titman) skips it.
    draft.work("momentum", "(1 + return_1y) / (1 + return_1mo) - 1", FRACTION, "Momentum, the year to a month ago")
    readings = _side(draft, "macd_histogram", 0, "Bearish", "Bullish")
    readings |= _side(draft, "momentum", 0, "Bearish", "Bullish")
    shown = ("macd", "macd_signal", "macd_histogram", "return_1mo", "return_1y", "momentum")
    draft.figures("Momentum", *shown, readings=readings)


def _stretch(draft: Draft, history: History, unit: str) -> None:
    readings = {}
    draft.measure("rsi", rsi(history.closes), NUMBER, "RSI", "daily closes, Wilder's 14-day smoothing")
    if (strength := draft.value("rsi")) is not None:
        readings["rsi"] = "Overbought" if strength >= OVERBOUGHT else "Oversold" if strength <= OVERSOLD else "Neutral"
    if bands := bollinger_bands(history.closes):
        method = "daily closes, two standard deviations from the 20-day average"
        draft.measure("bollinger_lower", bands[0], unit, "Lower Bollinger band", method)
        draft.measure("bollinger_upper", bands[1], unit, "Upper Bollinger band", method)
        readings["bollinger_lower"] = "Price is below it" if history.closes[-1] < bands[0] else "Price is above it"
        readings["bollinger_upper"] = "Price is above it" if history.closes[-1] > bands[1] else "Price is below it"
    recent, usual = (moving_average(history.volumes, days) for days in VOLUME_DAYS)
    if recent and usual:
        method = Message(
            "mean volume of {recent} days over that of {usual}", recent=VOLUME_DAYS[0], usual=VOLUME_DAYS[1]
        )
        draft.measure("relative_volume", recent / usual, RATIO, "Recent volume against usual", method)
    draft.figures("Stretch", "rsi", "bollinger_lower", "bollinger_upper", "relative_volume", readings=readings)
