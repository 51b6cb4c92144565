"""From a feed's reply to a checked history."""

from datetime import date, datetime
from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np

from advisor_core.market.checks import closes, payouts
from advisor_core.market.checks.series import Series
from advisor_core.market.history import History
from advisor_core.market.records import major_currency
from advisor_core.market.tickers import YIELD_INDICES

LARGEST_STOCK_DIVIDEND = 1.1


def is_spin_off(ratio: float) -> bool:
    """Whether a listed split, such as 1196:1000, only adjusts prices for a business that holders were given.

    A real one is a few shares for a few, a consolidation, or a stock dividend of so many whole percent.
    """
    few_for_few = isclose(ratio, Fraction(ratio).limit_denominator(5), rel_tol=1e-4)
    stock_dividend = ratio <= LARGEST_STOCK_DIVIDEND and isclose(ratio, round(ratio, 2), rel_tol=1e-6)
    return ratio > 1 and not (few_for_few or stock_dividend)


def read_history(raw: dict[str, Any], symbol: str, source: str) -> History | None:
    """None if it has no prices. Raises `SuspectData` if even the latest price cannot be trusted."""
    if not raw or not raw["dates"]:
        return None
    currency, per_major = major_currency(raw["currency"])
    prices = np.array(raw["closes"], dtype=np.float64)
    added_back = np.log(np.array(raw["adjusted"], dtype=np.float64) / prices)
    series = Series(
        symbol=symbol,
        source=source,
        dates=[date.fromisoformat(day) for day in raw["dates"]],
        closes=prices / per_major,
        payouts=np.diff(added_back, prepend=added_back[:1]),
        volumes=np.array(raw["volumes"], dtype=np.float64),
        dividends=_by_day(raw["dividends"], per_major),
    )
    listed, quote = _by_day(raw["splits"]), raw.get("quote")
    quoted_at = datetime.fromisoformat(quote["time"]) if quote else None
    if symbol not in (*YIELD_INDICES, "^VIX"):  # which are no prices, and really do double in a day
        closes.apply_splits(series, listed)
        closes.undo_slips(series, listed)
        as_sent, scale = series.closes[-1], closes.settle_units(series, per_major)
        if quote and quoted_at:
            price = quote["price"] / per_major
            closes.agree_with_quote(series, quoted_at.date(), price * scale if 0.5 < price / as_sent < 2 else price)
        payouts.check_dividends(series)
        payouts.count_payouts(series, _by_day(raw.get("capital_gains", {}), per_major))
        closes.drop_before_unexplained_step(series)
    later_payouts = series.payouts.sum() - np.cumsum(series.payouts)
    in_session = quote and quoted_at and quote["in_session"] and quoted_at.date() == series.dates[-1]
    return History(
        currency=currency,
        dates=series.dates,
        closes=np.round(series.closes, 10),
        adjusted=np.round(series.closes * np.exp(-later_payouts), 10),
        volumes=series.volumes,
        dividends=series.dividends,
        splits={day: ratio for day, ratio in listed.items() if not is_spin_off(ratio)},
        spin_offs={day: ratio for day, ratio in listed.items() if is_spin_off(ratio)},
        traded_at=quoted_at if in_session else None,
        faults=tuple(sorted(series.faults)),
    )


def _by_day(listed: dict[str, float], divisor: float = 1) -> dict[date, float]:
    return {date.fromisoformat(day): value / divisor for day, value in listed.items()}
