"""Dividends, checked against the price's fall on their day, and adjusted closes, checked against the dividends."""

import math
from datetime import date
from statistics import median

import numpy as np

from advisor_core.market.checks.series import Series

DAYS_OFF = 2
"""The source's ex-dividend date can be this many trading days from the market's."""
OUTSIZED = 5
"""A dividend this many times its neighbours is a special one, or a slip."""
NOTICEABLE, UNMISSABLE = 3, 6
"""Usual daily moves. A price should show a dividend of the first size, and cannot hide one of the second."""
SLIPS = (10, 100, 1000)
SLIP_TOLERANCE = math.log(1.6)
NEIGHBOURS = 4
AGREEMENT = 0.002
"""Of the price. Adjusted closes that are this near a dividend, or within a quarter of it, count it."""
WILD_ADJUSTMENT = 0.15


def check_dividends(series: Series) -> None:
    """A real dividend takes its amount off the price. One that is far too large to hide, and does not, is wrong."""
    moves, paid = series.moves(), sorted(series.dividends.items())
    for n, (day, amount) in enumerate(paid):
        if not 0 < (at := series.position(day)) < len(moves):
            continue
        share = amount / series.closes[at - 1]
        if share < NOTICEABLE * 0.01 or _fall(series, at, share) > min(share, 1) / (3 if share < 1 else 1.05):
            continue
        others = [other for _, other in paid[max(0, n - NEIGHBOURS) : n] + paid[n + 1 : n + 1 + NEIGHBOURS]]
        usual, size = median(others) if others else 0, share / series.usual_move(at)
        # Its neighbours vouch for a repair: a power of ten less, or what the adjusted closes took it to be.
        counted = -math.expm1(-series.payouts[at]) * series.closes[at - 1]
        repairs = (each for each in (*(amount / by for by in SLIPS), counted) if 0 < OUTSIZED * each < amount)
        repair = next((each for each in repairs if usual and abs(math.log(each / usual)) < SLIP_TOLERANCE), None)
        if repair and size > NOTICEABLE:
            series.dividends[day] = float(repair)
            series.payouts[at] = -math.log1p(-min(repair / series.closes[at - 1], 0.99))
            text = "The dividend of {symbol} on {day} was on another scale than the rest, and was corrected."
            series.repaired(day, text)
        elif size > UNMISSABLE and (amount > OUTSIZED * usual or share > 0.25):
            del series.dividends[day]
            series.payouts[at] = 0
            series.broken(day, "The dividend of {symbol} on {day} is large, but its price did not fall by it.")


def count_payouts(series: Series, gains: dict[date, float], were_counted: bool) -> None:
    """Make the adjusted closes add back what was listed as paid, once."""
    listed, moves = np.zeros(len(series.dates)), series.moves()
    for day in series.dividends.keys() | gains.keys():
        dividend, gain = series.dividends.get(day, 0), gains.get(day, 0)
        amount = dividend if dividend >= gain else dividend + gain  # a fund's dividend often holds its capital gains
        if 0 < (at := series.position(day)) < len(listed) and amount < series.closes[at - 1]:
            listed[at] -= math.log1p(-amount / series.closes[at - 1])
    differences = {at: _excess(series, listed, at) for at in map(int, np.flatnonzero(listed))}
    # Adjusted closes that add back more may know of a payout that the list lacks. The price's falls tell.
    more = [at for at, excess in differences.items() if excess > 0]
    list_misses = sum(abs(moves[at] + listed[at]) - abs(moves[at] + listed[at] + differences[at]) for at in more) > 0
    wrong = [at for at, excess in differences.items() if excess < 0 or (excess > 0 and not list_misses)]
    for at in wrong:
        series.payouts[at] -= _excess(series, listed, at)
    for at in map(int, np.flatnonzero(np.abs(series.payouts) > WILD_ADJUSTMENT)):
        if not listed[_around(at)].any() and abs(moves[at] + series.payouts[at]) > 2 * abs(moves[at]):
            series.payouts[at] = 0
            wrong.append(at)
    if wrong and were_counted:
        text = "The adjusted closes of {symbol} did not match its listed payouts, and were worked out again."
        series.repaired(series.dates[max(wrong)], text)


def _around(at: int) -> slice:
    return slice(max(1, at - DAYS_OFF), at + DAYS_OFF + 1)


def _excess(series: Series, listed: np.ndarray, at: int) -> float:
    """How much more the adjusted closes add back around a day than was listed. 0 if they agree."""
    paid = float(listed[_around(at)].sum())
    excess = float(series.payouts[_around(at)].sum()) - paid
    return excess if abs(excess) > max(AGREEMENT, paid / 4) else 0


def _fall(series: Series, at: int, share: float) -> float:
    """The price's fall on a dividend's day or, for one that stands out from any day's move, on a day near it."""
    days = _around(at) if share > UNMISSABLE * series.usual_move(at) else slice(at, at + 1)
    return -math.expm1(series.moves()[days].min())
