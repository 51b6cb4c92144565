"""Whose figure it is, and of when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from advisor_core.figure_check.evidence import DAYS_A_YEAR, Entry, Subject
from advisor_core.figure_check.folding import Mark, any_of, ends_with
from advisor_core.figure_check.periods import Period
from advisor_core.figure_check.reading import Reading, distance, inside

_OWNER_FOLLOWS = re.compile(r" (?:for|at|de|para|en|del) | ?\(")
_OWNS_NEXT = re.compile(r"'s|[のはが的의은는이가]")
_TIME_FOLLOWS = re.compile(
    r"[ (]*(?:(?:in|for|on|during|as of|at|over|back|the|end|of|fiscal|year|ended|ending|en|el|del|de|al|a|los|durante"
    r"|ejercicio|ano|cierre|past|last|next|ultimos|hace|dollars|a share|per share) )*"
)
_FROM = re.compile(
    any_of("from, versus, vs, vs., against, compared with, compared to, than, desde, frente a, frente al, 从, 由")
    + r" ?(?:the |los |las |el |about |roughly |約|约)?$|(?:从|(?<!自)由)[^,]{0,12}$"
)
_FROM_AFTER = re.compile(r" ?(?:から|에서|보다|より)")
SPAN_TOLERANCE = 0.1
"""A year is also 52 weeks and 365 days, and three months are also 90 days."""


def owners(reading: Reading, place: int) -> tuple[Subject, ...]:
    """The companies that a figure may be said of. Empty when the text does not say."""
    first, last = reading.extent(place)
    if len(reading.index.companies) + len(reading.index.peers) < 2:
        return ()
    if company := reading.paired(reading.companies, place):
        return company.subjects
    after = reading.around(reading.companies, first, last).after
    if after and _follows_as_owner(reading, last, after[0]):
        return after[0].subjects
    return speaking_of(reading, reading.figures[first])


def speaking_of(reading: Reading, mark: Mark) -> tuple[Subject, ...]:
    """The companies that the sentence is about at a place."""
    earlier = [c for c in inside(reading.companies, 0, mark.start) if not _closes_a_figure(reading, c)]
    clause = reading.clause(mark)
    earlier = [c for c in earlier if c.start >= clause.start or not c.subjects[0].is_peer]
    if not earlier:
        later = inside(reading.companies, mark.end, clause.end) or (() if reading.topic else reading.companies)
        return tuple(s for company in later for s in company.subjects if not s.is_peer) or reading.topic
    # In "Apple is dearer than Microsoft, at 35×", either may be meant.
    nearest = earlier[-1]
    aside = nearest.start < clause.start or not _OWNS_NEXT.match(reading.folded, nearest.end)
    meant = [c for c in earlier if reading.clause(c) == reading.clause(nearest)] if aside else [nearest]
    return tuple(subject for company in meant for subject in company.subjects)


def _follows_as_owner(reading: Reading, place: int, company: Mark) -> bool:
    gap = reading.between(reading.figures[place], company)
    return bool(_OWNER_FOLLOWS.fullmatch(gap)) and not _OWNS_NEXT.match(reading.folded, company.end)


def _closes_a_figure(reading: Reading, company: Mark) -> bool:
    preceding = len(inside(reading.figures, 0, company.start))
    return bool(preceding) and _follows_as_owner(reading, preceding - 1, company)


@dataclass(frozen=True)
class Timing:
    """When a figure is said to be true."""

    stated: Sequence[Period] = ()
    """In its own clause. The fact must agree with all of them."""
    carried: Sequence[Period] = ()
    """From the opening of an earlier clause. Only a year of a series must agree."""
    possible: Sequence[Period] = ()
    """Mentioned nearby. An earlier year's fact needs one of these at least."""
    compared: bool = False
    """Whether it is what another figure is compared with, as in "up from 391 billion"."""

    def admits(self, entry: Entry) -> bool:
        """Whether nothing that is said of its time is wrong."""
        said = [*self.stated, *(self.carried if _in_series(entry) or entry.interim else ())]
        is_a_whole_year = any(p.kind == "last" or (p.kind == "date" and not p.month) for p in said)
        is_too_short = entry.interim and is_a_whole_year and all(p.kind != "span" for p in self.possible)
        return all(_agrees(period, entry) for period in said) and not is_too_short

    def allows(self, entry: Entry) -> bool:
        """Whether enough is said, too, to tell the fact from those of other times."""
        if not self.admits(entry):
            return False
        dated = any(p.kind in ("date", "back", "last") and _agrees(p, entry) for p in (*self.stated, *self.possible))
        if entry.interim:
            spans = [period for period in self.possible if period.kind == "span" and _agrees(period, entry)]
            return bool(spans) and (dated or self.compared or not entry.age)
        return not entry.years_back or dated or self.compared

    def began_with(self, entry: Entry) -> bool:
        """Whether a change, as in "doubled since 2021", may be counted from this earlier year's fact."""
        periods = [period for period in self.possible if period.kind in ("date", "back", "span", "versus", "last")]
        return not periods or any(
            _agrees(period, entry) if period.kind in ("date", "back") else period.length == 12 * entry.years_back
            for period in periods
        )


def timing(reading: Reading, place: int, previous: Timing | None) -> Timing:
    """The periods that govern a figure."""
    figure = reading.figures[place]
    periods = [period for period in reading.periods if period.start != figure.start]
    if period := reading.paired(periods, place):
        return Timing([period])
    near = reading.around(periods, place, place)
    is_last = reading.extent(place)[1] == len(reading.figures) - 1
    before = [p for p in near.before if not place or not _trails(reading, place - 1, p)]
    after = [p for p in near.after if _trails(reading, place, p) or (is_last and reading.folded[p.end - 1].isascii())]
    compared = _is_compared(reading, place)
    stated = [p for p in (*before, *after) if not p.baseline or reading.between(p, figure) in ("'s ", ": ", "の", "的")]
    dates = [period for period in stated if period.kind in ("date", "back")]
    if len(dates) > 1:  # "In 2025 it beat 2024's X": the nearest date is the figure's.
        nearest = min(dates, key=lambda p: distance(p, figure))
        stated = [period for period in stated if period is nearest or period not in dates]
    opening = [p for p in near.earlier if not p.baseline and p.kind in ("date", "back")][-1:]
    if previous and not opening and not previous.compared:
        opening = [*previous.carried, *(p for p in previous.stated if p.end <= reading.figures[place - 1].start)]
    carried = [] if stated or compared else opening
    context = reading.previous.periods if reading.previous and not periods else []
    return Timing(stated, carried, [*periods, *context], compared)


def _is_compared(reading: Reading, place: int) -> bool:
    figure = reading.figures[place]
    origin = ends_with(_FROM, reading.folded, figure.start) or _FROM_AFTER.match(reading.folded, figure.end)
    return figure.edge == "low" or bool(origin)


def _trails(reading: Reading, place: int, period: Period) -> bool:
    """Whether a period follows a figure as its own: "391 billion in 2024"."""
    figure = reading.figures[place]
    gap = reading.between(figure, period)
    return gap[:1] in (" ", "(") and bool(_TIME_FOLLOWS.fullmatch(gap)) and reading.folded[period.end - 1].isascii()


def _in_series(entry: Entry) -> bool:
    return f"{entry.series}_prev1" in entry.subject.facts


def _agrees(period: Period, entry: Entry) -> bool:
    match period.kind:
        case "span" if period.is_latest and entry.age:
            return False
        case "date":
            return _is_dated(period, entry)
        case "back" if entry.interim:
            return entry.age == period.length
        case "back":
            return (
                entry.years_back == period.length
                or not (entry.metric or _in_series(entry))
                or (entry.fact.unit == "fraction" and not _in_series(entry))
            )
        case "last":
            return entry.years_back <= 1 and entry.series != "price" and (entry.months or 0) <= 12
        case "now":
            return not entry.age
        case "trailing":
            return entry.id.endswith("_ttm") or f"{entry.series}_ttm" not in entry.subject.facts
        case "span" | "today" if entry.months:
            unrelated = period.kind == "today" and entry.fact.unit != "fraction"
            months = period.length if period.length > 0 else entry.fact.as_of.timetuple().tm_yday * 12 / DAYS_A_YEAR
            return unrelated or abs(months - entry.months) <= SPAN_TOLERANCE * entry.months
        case "span" if period.length == 3 and f"{entry.series}_mrq" in entry.subject.facts:
            return entry.id.endswith("_mrq")
        case "span":
            flow = f"{entry.series}_ttm" in entry.subject.facts or entry.series == "revenue_growth"
            flow = flow or (
                period.length == 3 and bool(entry.metric or _in_series(entry)) and not entry.id.endswith("_mrq")
            )
            return entry.id != "price" and not (flow and period.length != 12)
        case "ahead":
            return not (_in_series(entry) or entry.series in ("price", "revenue", "revenue_growth"))
    return True


def _is_dated(period: Period, entry: Entry) -> bool:
    as_of = entry.fact.as_of
    start = entry.subject.facts.get("amount") if entry.id == "value_now" else None  # "X put in in 2010 is now Y."
    if period.covers(as_of) or (start and period.covers(start.as_of + timedelta(7))):
        return True
    if entry.metric or _in_series(entry):
        fiscal = as_of.month <= 3 and _in_series(entry)
        return fiscal and period.month is None and period.year == as_of.year - 1
    # A plan's figures are dated today, and speak of dates to come. A label may hold its own year.
    years = re.findall(r"(?:19|20)\d\d", f"{entry.id} {entry.fact.label}")
    return str(period.year) in years if years else not (entry.months or entry.subject.ticker)
