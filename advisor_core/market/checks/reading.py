"""From a provider's prices to a checked history."""

from fractions import Fraction
from math import isclose

import numpy as np

from advisor_core.market.checks import closes, payouts
from advisor_core.market.checks.series import Series
from advisor_core.market.history import History
from advisor_core.market.records import PriceSeries
from advisor_core.market.tickers import YIELD_INDICES

LARGEST_STOCK_DIVIDEND = 1.1


def is_spin_off(ratio: float) -> bool:
    """Whether a listed split, such as 1196:1000, only adjusts prices for a business that holders were given.

    A real one is a few shares for a few, a consolidation, or a stock dividend of so many whole percent.
    """
    few_for_few = isclose(ratio, Fraction(ratio).limit_denominator(5), rel_tol=1e-4)
    stock_dividend = ratio <= LARGEST_STOCK_DIVIDEND and isclose(ratio, round(ratio, 2), rel_tol=1e-6)
    return ratio > 1 and not (few_for_few or stock_dividend)


def read_history(sent: PriceSeries, symbol: str, source: str) -> History:
    """Raises `SuspectData` if even the latest price cannot be trusted."""
    prices = np.array(sent.closes, dtype=np.float64)
    added_back = np.log(np.array(sent.adjusted or sent.closes, dtype=np.float64) / prices)
    series = Series(
        symbol=symbol,
        source=source,
        dates=list(sent.dates),
        closes=prices,
        payouts=np.diff(added_back, prepend=added_back[:1]),
        volumes=np.array(sent.volumes or np.zeros(len(prices)), dtype=np.float64),
        dividends=dict(sent.dividends),
    )
    listed, quote = sent.splits, sent.quote
    if symbol not in (*YIELD_INDICES, "^VIX"):  # which are no prices, and really do double in a day
        closes.apply_splits(series, listed)
        closes.undo_slips(series, listed)
        as_sent, scale = series.closes[-1], closes.settle_units(series, sent.minor_units)
        if quote:
            price = quote.price * scale if 0.5 < quote.price / as_sent < 2 else quote.price
            closes.agree_with_quote(series, quote.time.date(), price)
        payouts.check_dividends(series)
        payouts.count_payouts(series, sent.capital_gains, were_counted=bool(sent.adjusted))
        closes.drop_before_unexplained_step(series)
    later_payouts = series.payouts.sum() - np.cumsum(series.payouts)
    return History(
        currency=sent.currency,
        source=sent.source or source,
        dates=series.dates,
        closes=np.round(series.closes, 10),
        adjusted=np.round(series.closes * np.exp(-later_payouts), 10),
        volumes=series.volumes,
        dividends=series.dividends,
        splits={day: ratio for day, ratio in listed.items() if not is_spin_off(ratio)},
        spin_offs={day: ratio for day, ratio in listed.items() if is_spin_off(ratio)},
        traded_at=quote.time if quote and quote.in_session and quote.time.date() == series.dates[-1] else None,
        faults=tuple(sorted(series.faults)),
    )
