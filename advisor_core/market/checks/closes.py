"""Closes, checked against the listed splits, their neighbours and the quote. A real crash passes every check."""

import math
from datetime import date
from statistics import median

import numpy as np

from advisor_core.errors import SuspectData
from advisor_core.market.checks.series import NEIGHBOURS, Series
from advisor_core.messages import Message

CHANCE = 4
"""Usual daily moves that the market's own move on the day of a fault may add to it."""
SPLIT_DAYS = 10
"""The source's prices change basis up to this many trading days from the split that it lists."""
LIKELIER = 5
"""On its own day, a split is left out if that makes the day's move e to this power times as likely."""
WILD, WILD_MOVES, WILD_DAYS = math.log(1.45), 12, 10
"""Jumps of this size, and of so many usual moves, that cancel within so many days, were never traded."""
LASTING_WILD, LASTING_DAYS = math.log(2.5), 60
"""Nor were these, if the volume shows no crowd. A failed trial and, later, a takeover can cancel by chance."""
BUSY = 5
"""Unless the volume was this many times the usual: a squeeze brings a crowd, and a slip does not."""
UNIT_STEPS = (10, 100, 1000, 10_000, 100_000, 1_000_000)
UNIT_TOLERANCE = math.log(1.2)
UNEXPLAINED_RISE, UNEXPLAINED_FALL = math.log(8), math.log(25)
"""A lasting step beyond these may be a change of unit or an unlisted split. Failed trials and banks fall less."""
QUOTE_TOLERANCE = math.log(1.15)
"""The quote of a later day may be this far from the last close, or show up a jump of this size in the closes."""
SAME_TRADE = math.log(1.04)
"""A day's last close and its quote are the same trade, give or take an auction or a minute's delay."""
LONGEST_LAG = 31
"""Days by which the closes may lag the quote and still be one series with it."""


def apply_splits(series: Series, splits: dict[date, float]) -> None:
    """Where prices step by a listed split's ratio, the source has left it out, or applied it twice."""
    for day, ratio in sorted(splits.items(), reverse=True):
        if found := _split_step(series, series.position(day), math.log(ratio)):
            _rescale(series, 0, found[0], math.exp(found[1]), shares=True)
            text = "The closes of {symbol} did not allow for its split of {day}, and were adjusted for it."
            series.repaired(day, text)


def _split_step(series: Series, at: int, size: float) -> tuple[int, float] | None:
    """Where the closes step by a split's size, up or down, and by how much."""
    first, usual = max(1, at - SPLIT_DAYS), series.usual_move(at)
    if not len(near := series.moves()[first : at + SPLIT_DAYS + 1]):
        return None
    if abs(size) < 2 * CHANCE * usual:  # any volatile month holds such a move, so only the day itself tells
        move = near[at - first] if 0 <= at - first < len(near) else 0
        return (at, -size) if (move**2 - (move + size) ** 2) / (2 * usual**2) > LIKELIER else None
    step = int(np.abs(np.abs(near) - abs(size)).argmin())
    undone = np.delete(np.abs(near + near[step]), step).min(initial=math.inf) < CHANCE * usual
    fits = abs(abs(near[step]) - abs(size)) < max(CHANCE * usual, abs(size) / 4)
    return (first + step, math.copysign(size, near[step])) if fits and not undone else None


def undo_slips(series: Series, splits: dict[date, float]) -> None:
    """Closes that jump away and jump back are on another scale, or were never traded."""
    at = 0
    while at := _next_jump(series, at):
        moves, usual = series.moves(), series.usual_move(at)
        jumps = _excursion(series, at, usual)
        if not jumps and at <= WILD_DAYS and abs(moves[at]) > LASTING_WILD:
            jumps = [0, at]  # the history opens with them
        if not jumps:
            continue
        start, end = jumps[0], jumps[-1]
        size = (moves[at] - moves[end]) / 2 if start else -moves[at]
        exact = _exact_step(size, usual, (*UNIT_STEPS, *splits.values())) if len(jumps) == 2 else None
        usual_volume = np.median(series.volumes[max(0, at - NEIGHBOURS) : at])
        was_traded = abs(moves[at]) < UNEXPLAINED_RISE and series.volumes[start:end].max() > BUSY * usual_volume
        first, last, is_long = series.dates[start], series.dates[end - 1], end - start > WILD_DAYS
        can_last = len(jumps) == 2 and abs(size) > LASTING_WILD and end - start <= LASTING_DAYS and usual_volume > 0
        if was_traded or (is_long and exact is None and not can_last):
            continue
        if exact is not None or is_long:
            _rescale(series, start, end, math.exp(-(exact or size)))
            text = (
                "The closes of {symbol} from {first} to {day} were on another scale than the rest, "
                "and were put on the same one."
            )
        else:
            series.drop(start, end)
            text = (
                "The closes of {symbol} from {first} to {day} were far from those before and after, and were left out."
            )
            at = max(start - 1, 0)
        series.repaired(last, text, first=first)


def settle_units(series: Series, per_major: int) -> float:
    """Put a series in pence, cents or agorot into the unit that most of its last year is in.

    Returns what the last close was multiplied by. In any other currency, a lasting step may be real.
    """
    moves = series.moves()
    level = np.cumsum(np.sign(moves) * (np.abs(np.abs(moves) - math.log(per_major)) < math.log(2)))
    if per_major == 1 or not level.any():
        return 1
    scale = float(per_major) ** (np.quantile(level[-250:], 0.5, method="higher") - level)
    series.closes = series.closes * scale
    last = series.dates[int(np.flatnonzero(scale != 1)[-1])]
    series.repaired(last, "Some closes of {symbol}, up to {day}, were in another unit, and were converted.")
    return float(scale[-1])


def agree_with_quote(series: Series, quoted_on: date, price: float) -> None:
    """End the series with the quote. Raises `SuspectData` where the two disagree and neither is clearly right."""
    last, at = series.dates[-1], len(series.dates) - 1
    apart, lag = abs(math.log(price / series.closes[-1])), (quoted_on - last).days
    if lag < 0 or apart < (1e-4 if lag else SAME_TRADE):  # a fund's or a halted stock's quote is only dated later
        return
    usual = series.usual_move(at)
    start = _last_run_off(series, price, usual)
    if start is None and not lag and at and abs(math.log(price / series.closes[-2])) < abs(series.moves()[-1]):
        start = at
    if start is not None and lag <= LONGEST_LAG:
        first = series.dates[start]
        if (exact := _exact_step(series.moves()[start], usual, UNIT_STEPS)) is not None:
            _rescale(series, start, at + 1, math.exp(-exact))
        else:
            series.drop(start, at + 1)
        text = "The closes of {symbol} from {first} disagreed with its quote, and were corrected by it."
        series.repaired(last, text, first=first)
    elif not lag or (lag <= LONGEST_LAG and _exact_step(apart, usual, UNIT_STEPS)):
        text = (
            "{source} gives {symbol} a last close and a quote that disagree, so its price is withheld. Try again later."
        )
        raise SuspectData(Message(text, source=series.source, symbol=series.symbol), source=series.source)
    elif lag > LONGEST_LAG or (lag > 4 and apart > max(QUOTE_TOLERANCE, CHANCE * usual * math.sqrt(lag))):
        series.broken(quoted_on, "The closes of {symbol} stop on {last}, but it was quoted on {day}.", last=last)
    if quoted_on > series.dates[-1]:
        series.dates.append(quoted_on)
        series.closes, series.payouts, series.volumes = (
            np.append(values, new) for values, new in ((series.closes, price), (series.payouts, 0), (series.volumes, 0))
        )


def drop_before_unexplained_step(series: Series) -> None:
    """What is left of a huge step is a change of unit, an unlisted split or a rare truth, and nothing tells which."""
    moves = series.moves() + series.payouts
    if len(steps := np.flatnonzero((moves > UNEXPLAINED_RISE) | (moves < -UNEXPLAINED_FALL))):
        day = series.dates[steps[-1]]
        series.drop(0, steps[-1])
        series.broken(day, "The price of {symbol} changes scale on {day}, and no listed event explains it.")


def _next_jump(series: Series, after: int) -> int:
    """The position of the next wild move, or 0."""
    moves = series.moves()
    jumps = (int(at) for at in np.flatnonzero(np.abs(moves) > WILD) if at > after)
    return next((at for at in jumps if abs(moves[at]) > WILD_MOVES * series.usual_move(at)), 0)


def _excursion(series: Series, at: int, usual: float) -> list[int]:
    """The positions of the jump at `at` and of those after it, up to the one that brings the closes back."""
    moves, jumps = series.moves(), [at]
    for later in map(int, np.flatnonzero(np.abs(moves) > WILD / 1.2)):
        # Between wild closes, any jump may be a further slip. After them, only the way back is one.
        if later > at and (later - at <= WILD_DAYS or abs(moves[later]) > abs(moves[at]) / 2):
            jumps.append(later)
            if abs(moves[jumps].sum()) < max(CHANCE * usual * math.sqrt(len(jumps)), abs(moves[at]) / 10):
                return jumps
    return []


def _last_run_off(series: Series, price: float, usual: float) -> int | None:
    """Where the last closes jumped away from the level that the quote is still at."""
    moves, apart = series.moves(), math.log(series.closes[-1] / price)
    off = np.flatnonzero((np.abs(moves) > QUOTE_TOLERANCE) & (np.abs(moves - apart) < abs(apart) / 3))
    if not len(off) or abs(apart) < max(QUOTE_TOLERANCE, CHANCE * usual):
        return None
    lasts = len(moves) - off[-1] > WILD_DAYS
    return None if lasts and _exact_step(moves[off[-1]], usual, UNIT_STEPS) is None else int(off[-1])


def _exact_step(move: float, usual: float, ratios: tuple[float, ...]) -> float | None:
    """The logarithm of the ratio, up or down, that a move is but for the market's own."""
    size = min((abs(math.log(ratio)) for ratio in ratios), key=lambda size: abs(size - abs(move)))
    tolerance = min(max(CHANCE * usual, size / 25), UNIT_TOLERANCE)
    return math.copysign(size, move) if abs(size - abs(move)) < tolerance else None


def _rescale(series: Series, start: int, end: int, factor: float, shares: bool = False) -> None:
    """Multiply the closes at these positions. After a split, volumes and dividends may be on the old basis too."""
    if shares:
        series.volumes[start:end] /= factor
        if _dividends_are_on_old_basis(series, end, factor):
            day = series.dates[end]
            series.dividends = {on: paid * factor if on < day else paid for on, paid in series.dividends.items()}
    series.closes[start:end] *= factor


def _dividends_are_on_old_basis(series: Series, end: int, factor: float) -> bool:
    """By the later dividends or, with none, by what the source's adjusted closes took the earlier ones to be."""
    paid = sorted(series.dividends.items())
    before = [(day, amount) for day, amount in paid if day < series.dates[end]][-4:]
    after = [amount for day, amount in paid if day >= series.dates[end]][:4]
    if not before:
        return False
    if after:
        ratio = median(after) / median(amount for _, amount in before)
    else:
        at = series.position(before[-1][0])
        ratio = factor * max(series.payouts[at], 1e-9) * series.closes[max(0, at - 1)] / before[-1][1]
    return abs(math.log(ratio / factor)) < abs(math.log(ratio))
