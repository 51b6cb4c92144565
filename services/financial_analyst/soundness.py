"""Checking a provider's statements where they enter: against their stamps, each other, their sums and the quote.

What has one clear repair is repaired. What has none is left out, with a gap that says why.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from advisor_core.market.lines import BALANCE, FLOWS, LINES
from advisor_core.market.records import Column
from advisor_core.messages import Cause, Message
from financial_analyst.books import DAYS_A_MONTH

_FLOWS, _BALANCES = (*FLOWS, "cost_of_revenue"), (*BALANCE, "total_equity")

MONTH_END_SLACK = 0.7
"""Months. A year of 52 or 53 weeks is dated at the nearest month's end."""
UNIT_CHANGE = {"annual": 1.7, "trailing": 2.5, "quarterly": 2.5}
"""Where nearly every line moves by one factor of at least this, the unit changed. Growth moves lines apart."""
MOVING_TOGETHER, FEWEST_LINES = 0.8, 4
SCALES = (1_000, 1_000_000, 1_000_000_000)
SCALE_TOLERANCE = math.log(1.2)
"""A year's growth, beside a change of scale. The won, at 1,300 to the dollar, must not pass for thousands."""
SUM_TOLERANCE = 0.2
"""Of the larger side. Regroupings, and redeemable shares, which are neither debt nor equity, stay within it."""
PER_SHARE_TOLERANCE = 3
"""Times. Preferred dividends, minorities and a share count that changed within the year stay within it."""
FEWEST_CENTS = 0.05
SMALLEST_SHARE_JUMP = 1.4
OTHER_UNIT = 3
"""Times. Statements this far from what the quote implies, in every measure and year, are in another unit."""
OTHER_CURRENCY, CURRENT_DAYS = 1.2, 135
"""Or this far, where they are so recent that the quote speaks of the same months, and each share is as far off."""
SURELY_OTHER_UNIT = 12
USUAL_PE = 16
"""The US market's average since 1871, in Robert Shiller's data."""

_SHARES = {name for name, line in LINES.items() if line.measure == "shares"}
_BALANCE_PARTS = {
    "total_assets": ("cash", "receivables", "current_assets", "fixed_assets", "long_term_investments"),
    "total_liabilities": ("total_debt", "long_term_debt", "current_liabilities"),
}
_WITHIN_REVENUE = ("gross_profit", "operating_income")
_WITHIN_SIZE = ("operating_cash_flow", "capital_expenditure", "depreciation", "dividends_paid", "buybacks")
"""No year's cash flow is larger than both the company's revenue and its assets."""
_PER_SHARE = ("eps_diluted", "diluted_shares")


class Finding(NamedTuple):
    """A repair, or a part left out."""

    end: date
    message: Message
    spoils_period: bool = False
    """Whether the period's main figures are lost, so that an earlier period must not pass for the latest."""


class Quoted(NamedTuple):
    """What the quote implies of the last twelve months, in the statements' currency."""

    value: float
    """The market cap."""
    profit: float
    revenue: float | None
    per_share: float
    day: date


@dataclass
class Checked:
    """The columns that can be believed."""

    source: str
    columns: list[Column]
    currency: str | None = None
    """As the newest year's figures are stamped."""
    findings: list[Finding] = field(default_factory=list)

    def years(self) -> list[Column]:
        """The annual columns that hold results, oldest first."""
        annual = (each for each in self.columns if each.frequency == "annual" and (_revenue(each) or _profit(each)))
        return sorted(annual, key=lambda column: column.end)

    def change(self, column: Column, lines: Mapping[str, float]) -> None:
        """Give a column other lines."""
        self.columns = [each.model_copy(update={"lines": lines}) if each is column else each for each in self.columns]

    def leave_out(self, column: Column, keys: Iterable[str]) -> None:
        """Remove some of a column's lines."""
        self.change(column, {key: column.lines[key] for key in column.lines.keys() - set(keys)})

    def suspect(self, end: date, template: str, spoils_period: bool = False, **values: object) -> None:
        """Record why something is left out. The template may name `{day}`."""
        message = Message(template, day=end, **values).because(Cause.SUSPECT, self.source)
        self.findings.append(Finding(end, message, spoils_period))


def check(columns: list[Column], source: str) -> Checked:
    """Hold the columns to each other and to their own sums."""
    checked = Checked(source, list(columns))
    _keep_one_currency(checked)
    _leave_out_stubs(checked)
    _keep_one_scale(checked)
    for column in list(checked.columns):
        _check_sums(checked, column)
    return checked


def check_against_quote(checked: Checked, quoted: Quoted) -> None:
    """Statements in another currency or scale than they say have no clear repair, so all of them are left out."""
    years = checked.years()
    quarters = [each for each in checked.columns if each.frequency == "quarterly"]

    def ratios(line: Callable[[Column], float | None], implied: float | None, periods: list[Column]) -> list[float]:
        yearly = ((line(each) or 0) * (4 if each in quarters else 1) for each in periods)
        return [abs(value / implied) for value in yearly if value and implied]

    if not (profits := ratios(_profit, quoted.profit, years)):
        return
    # Profit alone can collapse or soar in a year, so it counts only beside revenue or, with none, in every period.
    if _is_off_alike(checked, quoted):  # the same months can be compared, so no season's quarter has a say
        trailing = [each for each in checked.columns if each.frequency == "trailing"]
        limit, recent, every = OTHER_CURRENCY, years[-2:] + trailing, years[-2:] + trailing
    else:
        limit, recent, every = OTHER_UNIT, years[-2:] + quarters, years + quarters
    found = ratios(_revenue, quoted.revenue, recent) or ratios(_profit, quoted.profit, every) or profits
    too_large = min(found) > limit and profits[-1] > math.sqrt(limit)
    too_small = max(found) < 1 / limit and profits[-1] < 1 / math.sqrt(limit)
    # The quote's own earnings can be what is wrong, as after a split. Then the statements give the likelier P/E.
    oddness = math.log(quoted.value / abs(quoted.profit) / USUAL_PE)
    off = math.log(profits[-1])
    quote_is_wrong = abs(off) < math.log(SURELY_OTHER_UNIT) and abs(oddness - off) < abs(oddness)
    if (too_large or too_small) and not quote_is_wrong:
        checked.columns, checked.findings = [], []
        text = (
            "The statements from {source} are far from what its quote implies, so they may be in "
            "another currency or scale than they say. They are left out."
        )
        checked.suspect(years[-1].end, text, spoils_period=True, source=checked.source)


def _is_off_alike(checked: Checked, quoted: Quoted) -> bool:
    """Whether the last twelve months are off by one factor in every measure, as only a unit makes them."""
    whole = (each for each in checked.columns if each.frequency != "quarterly" and _profit(each))
    newest = max(whole, key=lambda column: column.end)
    pairs = [(_profit(newest), quoted.profit), (newest.lines.get("eps_diluted"), quoted.per_share)]
    pairs += [(_revenue(newest), quoted.revenue)] if quoted.revenue else []
    factors = [(ours or 0) / theirs for ours, theirs in pairs]
    return (quoted.day - newest.end).days <= CURRENT_DAYS and 0 < max(factors) < math.sqrt(OTHER_CURRENCY) * min(
        factors
    )


def share_jumps(checked: Checked) -> list[tuple[date, float]]:
    """Each year after which the number of shares changes as it would in a split, and by how much."""
    counts = [(year.end, count) for year in checked.years() if (count := year.lines.get("diluted_shares", 0)) > 0]
    jumps = ((end, new / old) for (end, old), (_, new) in pairwise(counts))
    return [(end, jump) for end, jump in jumps if abs(math.log(jump)) > math.log(SMALLEST_SHARE_JUMP)]


def apply_splits(checked: Checked, splits: Mapping[date, float]) -> None:
    """Where such a change is a listed split, the earlier years were not restated for it."""
    for end, jump in share_jumps(checked):
        later = (ratio for day, ratio in splits.items() if day > end)
        if ratio := next((ratio for ratio in later if abs(math.log(jump / ratio)) < SCALE_TOLERANCE), None):
            by = dict.fromkeys(_SHARES, ratio) | {"eps_diluted": 1 / ratio}
            for column in [each for each in checked.columns if each.end <= end and each.frequency == "annual"]:
                checked.change(column, {key: value * by.get(key, 1) for key, value in column.lines.items()})
            text = (
                "Shares and earnings per share up to {day} did not allow for a later split, and were adjusted for it."
            )
            checked.findings.append(Finding(end, Message(text, day=end).because(Cause.REPAIRED, checked.source)))


def _keep_one_currency(checked: Checked) -> None:
    newest_first = [*reversed(checked.years()), *sorted(checked.columns, key=lambda each: each.end, reverse=True)]
    checked.currency = next((column.currency for column in newest_first if column.currency), None)
    other = [column for column in checked.columns if column.currency not in (None, checked.currency)]
    checked.columns = [column for column in checked.columns if column.currency in (None, checked.currency)]
    for currency in sorted({str(column.currency) for column in other}):
        end = max(column.end for column in other if column.currency == currency)
        text = (
            "Statements up to {day} are in {old}, and the latest year's in {new}. "
            "They cannot be compared, and are left out."
        )
        checked.suspect(end, text, old=currency, new=checked.currency)


def _leave_out_stubs(checked: Checked) -> None:
    """After a change of year end, one column holds the months between, whatever length it is stamped with."""
    years = checked.years()
    odd = [year for year in years if year.months not in (None, 12)]
    for before, year in pairwise(years):
        months = (year.end - before.end).days / DAYS_A_MONTH
        if abs(months - 12 * max(1, round(months / 12))) > MONTH_END_SLACK and year not in odd:
            odd.append(year)
    for year in odd:
        checked.leave_out(year, _FLOWS)
        text = "The fiscal year's end moved, so the period to {day} is no full year. Its results are left out."
        checked.suspect(year.end, text)


def _keep_one_scale(checked: Checked) -> None:
    """Work back from the newest year. Each other column is held to the nearest year that has passed."""
    years = checked.years()
    passed = years[-1:]
    for column in [*reversed(years[:-1]), *(each for each in checked.columns if each not in years)] if years else ():
        factor = _unit_change(column, min(passed, key=lambda year: abs(year.end - column.end)))
        scale = factor and next((s for s in SCALES if abs(abs(math.log(factor)) - math.log(s)) < SCALE_TOLERANCE), None)
        if factor and scale:
            by = scale if factor < 1 else 1 / scale
            spared = _apart(_profit(column), _product(column, *_PER_SHARE))  # amounts per share often are
            money = column.lines.keys() - _SHARES - ({"eps_diluted"} if spared else set())
            lines = {key: value * by if key in money else value for key, value in column.lines.items()}
            checked.change(column, lines)
            column = column.model_copy(update={"lines": lines})
            text = "The statements to {day} were on another scale than the latest, and were put on the same."
            repair = Message(text, day=column.end).because(Cause.REPAIRED, checked.source)
            checked.findings.append(Finding(column.end, repair))
        elif factor:
            checked.change(column, {})
            text = (
                "The statements to {day} seem to be in another currency or scale than the latest year's. "
                "They are left out."
            )
            checked.suspect(column.end, text)
            continue
        passed += [column] * (column.frequency == "annual")


def _unit_change(column: Column, year: Column) -> float | None:
    """The one factor by which nearly all of a column's money differs from a year's, if it is too large for growth."""
    shared = column.lines.keys() & year.lines.keys()
    logs = [
        math.log(ratio * (4 if column.frequency == "quarterly" and key in _FLOWS else 1))
        for key in shared - _SHARES - {"eps_diluted"}
        if year.lines[key] and (ratio := column.lines[key] / year.lines[key]) > 0
    ]
    if len(logs) < FEWEST_LINES:
        return None
    middle = median(logs)
    together = sum(abs(log - middle) < 0.3 * abs(middle) for log in logs) >= MOVING_TOGETHER * len(logs)
    return math.exp(middle) if together and abs(middle) > math.log(UNIT_CHANGE[column.frequency]) else None


def _check_sums(checked: Checked, column: Column) -> None:
    lines, wrong = column.lines, set[str]()

    def fails(total: float | None, *parts: float | None) -> bool:
        if total is None or None in parts:
            return False
        known = [part for part in parts if part is not None]
        return abs(total - sum(known)) > SUM_TOLERANCE * max(map(abs, (total, *known)))

    def exceeds(parts: Iterable[str], *wholes: str) -> bool:
        whole = max(lines[name] for name in wholes) if lines.keys() >= set(wholes) else 0
        return whole > 0 and any(lines.get(part, 0) * (1 - SUM_TOLERANCE) > whole for part in parts)

    def found(keys: Iterable[str], text: str, spoils: bool = True) -> None:
        wrong.update(keys)
        checked.suspect(column.end, text, spoils and column.frequency == "annual")

    equity = lines.get("total_equity")
    if equity is None and "equity" in lines:
        equity = lines["equity"] + lines.get("minority_interest", 0) + lines.get("preferred_stock", 0)
    if fails(lines.get("total_assets"), lines.get("total_liabilities"), equity) or any(
        exceeds(parts, whole) for whole, parts in _BALANCE_PARTS.items()
    ):
        found(_BALANCES, "The balance sheet of {day} does not balance, and is left out.")
    profit, earned = _profit(column), _product(column, *_PER_SHARE)
    after_tax = lines["pretax_income"] - lines.get("income_tax", 0) if "pretax_income" in lines else None
    per_share_differs = abs(lines.get("eps_diluted", 0)) >= FEWEST_CENTS and _apart(profit, earned)
    too_large = exceeds(_WITHIN_REVENUE, "revenue") or exceeds(_WITHIN_SIZE, "revenue", "total_assets")
    if (
        fails(lines.get("revenue"), lines.get("cost_of_revenue"), lines.get("gross_profit"))
        or (too_large and column.frequency != "quarterly")  # a fourth quarter is the year's remainder, regroupings too
        or (per_share_differs and _apart(profit, after_tax) and not _apart(earned, after_tax))
    ):
        found(_FLOWS, "The results of the period to {day} do not add up, and are left out.")
    elif per_share_differs and column in checked.years()[-2:]:  # earlier ones feed no ratio, and only a median
        text = "Earnings per share and the share count for the year to {day} do not give its profit. Both are left out."
        found(_PER_SHARE, text, spoils=False)
    if wrong:
        checked.leave_out(column, wrong)


def _apart(one: float | None, other: float | None) -> bool:
    return abs(math.log(abs(one / other))) > math.log(PER_SHARE_TOLERANCE) if one and other else False


def _product(column: Column, *keys: str) -> float | None:
    return math.prod(column.lines[key] for key in keys) if column.lines.keys() >= set(keys) else None


def _revenue(column: Column) -> float | None:
    return column.lines.get("revenue")


def _profit(column: Column) -> float | None:
    return column.lines.get("net_income")
