"""A rightly named figure can still be misused: a level as a change, a forecast as history, a goal as the case."""

import re
from collections.abc import Iterator
from datetime import date

from advisor_core.figure_check.claims import Claims
from advisor_core.figure_check.deciding import MOVES
from advisor_core.figure_check.figures import DURATIONS
from advisor_core.figure_check.folding import Mark, ends_with, fold
from advisor_core.figure_check.mentions import ORDERS, Mention
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.periods import Period
from advisor_core.figure_check.reading import Reading, inside
from advisor_core.figure_check.vocabulary import is_a, vocabulary

_NOT_YET_SO = frozenset({"goal", "target_price", "require", "expect"})
"""A label with one of these is of what is wanted or foreseen."""
_ENDS = frozenset({"high", "low"})
_IN_TOTAL = re.compile(r" (?:in total|in all|altogether|overall|total)\b(?! return)")
_ODDS = re.compile(" (?:chance|odds|probability)")
_BY = re.compile(r"\bby (?:about )?$")
_IS = re.compile(r"\b(?:is|are|was) $")
_WAS = re.compile(r"\b(?:was|were|returned|earned|delivered) $")
_AS_OF = re.compile(r"(?:\b(?:as of|is|are|(?:is|are) (?:from|for)|es de) |[はが은는是] ?)$")


def misused(claims: Claims) -> Iterator[Mark]:
    """Each such figure, and each time that none of the figures covers."""
    reading = claims.reading
    for each in (each for each in claims.figures if each.entries[0].fact.unit not in DURATIONS):
        if any(test(reading, each) for test in (_passes_for_a_change, _passes_for_the_case, _passes_for_another)):
            yield each.marks[0]
    for period in reading.periods:
        if _calls_it_fresh(claims, period) or _is_too_long(claims, period) or _is_tacked_on(claims, period):
            yield period


def _passes_for_a_change(reading: Reading, mention: Mention) -> bool:
    figure = mention.marks[0]
    moves = (word for word in reading.words if word.claims & MOVES and word not in mention.marks)
    is_a_move = any(reading.between(word, figure) == " " for word in moves) and "return" not in mention.key
    is_ordered = any(word.claims & ORDERS for word in inside(reading.words, figure.end + 1, figure.end + 2))
    is_a_gap = ends_with(_IS if is_ordered else _BY, reading.folded, figure.start)
    is_a_multiple = any(each == figure and each.kind == "factor" for each in reading.figures)
    return bool(is_a_move or is_a_gap) and not (is_a(mention.key, "change", "difference") or is_a_multiple)


def _passes_for_the_case(reading: Reading, mention: Mention) -> bool:
    entry = mention.entries[0]
    if is_a(mention.key, "forecast") and entry.subject.ticker:
        return bool(ends_with(_WAS, reading.folded, mention.start))
    is_wanted = not entry.metric and any(label & _NOT_YET_SO for label in entry.labels[:1])
    return is_wanted and reading.terms.isdisjoint({*_NOT_YET_SO, "may", "will", "if", "~against"})


def _passes_for_another(reading: Reading, mention: Mention) -> bool:
    """A yearly rate for a total, a size for a chance, the latest for where a move began, or least for most."""
    entry, figure = mention.entries[0], mention.marks[0]
    label = [*vocabulary().read(fold(entry.fact.label or ""))]
    if "compound" in terms_of(label) and _IN_TOTAL.match(reading.folded, figure.end):
        return True
    if _ODDS.match(reading.folded, figure.end) and not _ODDS.search(f" {fold(entry.fact.label or entry.id)}"):
        return True
    is_latest = entry.in_year(1) in entry.subject.facts and not entry.years_back
    if is_latest and any(w.claims & MOVES and reading.between(w, figure) == " from " for w in reading.words):
        return True
    meant = {claim for word in label for claim in word.claims} & _ENDS
    said = {claim for word in mention.stated.naming.own for claim in word.claims} & _ENDS if mention.stated else meant
    return bool(meant and said) and not entry.metric and meant.isdisjoint(said) and not is_a(entry.key, "forecast")


def _calls_it_fresh(claims: Claims, period: Period) -> bool:
    """Whether it says that an old figure is of today. "Today's price" is only a name for the latest."""
    reading = claims.reading
    meant = [each.entries[0] for each in claims.figures] or reading.index.by_metric.get("price", [])
    is_old = any(each.fact.as_of < date.today() for each in meant)
    return period.kind == "today" and is_old and bool(ends_with(_AS_OF, reading.folded, period.start))


def _is_too_long(claims: Claims, period: Period) -> bool:
    """Whether it is a span of years, beside a company's figures that reach over some other."""
    entries = [each.entries[0] for each in claims.figures if len(each.marks) > 1 or each.marks[0].start != period.start]
    spans = [each.months or 12 * each.years_back for each in entries]
    is_of_years = (
        period.kind == "span"
        and period.length > 12
        and all(e.metric or (is_a(e.id, "yearly") and not e.is_personal) for e in entries)
    )
    return bool(is_of_years and spans) and period.length not in spans


def _is_tacked_on(claims: Claims, period: Period) -> bool:
    """A claim is decided for one time, and not for the second in "sales fell last quarter and last year"."""
    reading = claims.reading
    is_added = reading.folded.startswith("and", reading.clause(period).start) and period != reading.periods[0]
    return is_added and bool(claims.true) and not (reading.figures or any(w.claims for w in reading.beside(period)))
