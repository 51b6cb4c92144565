"""Matching each figure of a sentence to a fact, or saying why none will do."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from advisor_core.figure_check.circumstances import Timing, owners, timing
from advisor_core.figure_check.evidence import Entry, Subject
from advisor_core.figure_check.figures import DURATIONS, Figure, find_figures
from advisor_core.figure_check.folding import clean, fold
from advisor_core.figure_check.naming import Naming, covered, measures, terms_of
from advisor_core.figure_check.problems import Kind, Problem
from advisor_core.figure_check.reading import CITATION, Reading, inside
from advisor_core.figure_check.vocabulary import Name, Word
from advisor_core.units import FRACTION, RATIO, is_currency

SUGGESTIONS = 3
"""How many facts a message offers in place of a wrong figure."""
THRESHOLDS = ("buy_below", "sell_above", "turning_point")
"""A rating names these, and `ratings.py` holds each to its own."""

_BARS = {"buy_score": ("BUY", "require"), "sell_score": ("SELL",)}

_UNDERSTOOD = frozenset({"revenue", "weight", "total", "change", "growth", "month"})
"""A label's words that the figure's unit, or a verb, already gives."""

SUM = "sum_"
"""How the id of a calculator's result begins."""

_FAULTS: dict[Kind, str] = {
    "value": "is not among the facts.",
    "metric": "is not the figure that this sentence names.",
    "company": "belongs to another company.",
    "period": "belongs to another date or period.",
    "currency": "is in the wrong currency.",
    "sign": "has the wrong sign.",
}
_SPENT = re.compile(r" (?:would |will |could )?(?:buy|get|pay|earn|grow|invested|put in)")
_ATTRIBUTED = re.compile(
    r"\byou(?:'ve| have)? (?:said|say|mention|told|gave|paid|bought|asked|suggest|propose|enter|type|want|plan|expect"
    r"|own|hold)|\b(?:if|suppos\w+|assuming|si|suponiendo|mencion\w+|indic\w+|dij\w+|propon\w+|pag\w+|compr[oa]\w*)\b"
    r"|\b(?:your|tus?) (?:(?!will|is|are|to)[a-z-]+ ){0,3}\W?\d|あなたの|お客様の|您的|你的|고객님의"
    r"|ご指定|ご質問|おっしゃ|場合|なら|仮に|とすると|如果|假如|假设|若|您说|您提|你说|你提|말씀|라면|다면|경우|가정하"
)


@dataclass
class Stated:
    """A figure, with all that its sentence says of it, and the facts that it then states."""

    figure: Figure
    naming: Naming
    owners: tuple[Subject, ...]
    timing: Timing
    entries: list[Entry] = field(default_factory=list)
    name: Name = frozenset()
    """Empty where the sentence gives it none."""
    problem: Problem | None = None

    @property
    def words(self) -> frozenset[Word]:
        """Those that name it."""
        of_a_bar = self.rating_words(self.entries[:1])
        of_a_bar += [word for word in self.naming.own if of_a_bar and "profile_score" in word.metrics][-1:]
        return covered(self.terms, self.naming.wider) | {*of_a_bar}

    @property
    def terms(self) -> Name:
        """Of its name, and of the label of a fact that has only that."""
        return self.name.union(*(label for entry in self.entries[:1] if not entry.metric for label in entry.labels))

    def rating_words(self, entries: Sequence[Entry]) -> list[Word]:
        """Those that make it the score which a rating takes, as in "the 0.23 that a BUY needs"."""
        terms = {term for entry in entries for term in _BARS.get(entry.key, ())}
        return [word for word in (*self.naming.after[:4], *self.naming.own) if word.terms & terms]

    @property
    def is_nameless(self) -> bool:
        """Whether the sentence does not say enough of what it is, or of when, so that its label must."""
        entry = self.entries[0]
        label = entry.labels[0] if entry.labels and not entry.metric else frozenset()
        unsaid = label - self.naming.reading.terms - _UNDERSTOOD
        is_half_named = 2 * len(unsaid) >= len(label) > 0 or not unsaid.isdisjoint({"compound", "real"})
        is_known = self.rating_words([entry]) or entry.id in THRESHOLDS or entry.id.startswith(SUM)

        return not ((is_known or (self.name and not is_half_named)) and self.timing.allows(entry))

    def is_of_its_time(self, entry: Entry) -> bool:
        """A citation that is given no time prints its own."""
        if _is_multiple(self.figure, entry):
            return self.timing.began_with(entry)
        return self.timing.admits(entry) if self.figure.kind == "citation" else self.timing.allows(entry)

    def is_named(self, entry: Entry) -> bool:
        """Whether it names the fact. A citation, a duration or a plan's figure need only have no other name."""
        above, is_a_ratio, _ = entry.id.replace("_", " ").partition(" to ")
        if is_a_ratio and re.match(f" (?:its )?{above}(?! to )", self.naming.reading.folded[self.figure.end :]):
            return False  # It is upside down.
        if entry.id.startswith(SUM):  # Its working is shown. It may be the user's income, and never a company's.
            index, named = self.naming.reading.index, [word for word in self.naming.own if word.metrics]
            is_asked_for = all(w.main_term in index.asked and w.metrics.isdisjoint(index.by_metric) for w in named)
            return is_asked_for or "yours" in self.naming.reading.terms
        if self.figure.kind == "citation" and not entry.metric:
            return self.naming.could_mean(entry)
        is_a_threshold = entry.id in THRESHOLDS and self.naming.reading.terms & {"BUY", "HOLD", "SELL"}
        if self.naming.name_of(entry) or is_a_threshold or self.rating_words([entry]):
            return True
        if self.figure.kind in DURATIONS:
            return entry.fact.unit in DURATIONS and not self.naming.candidates()
        if self.figure.kind == "citation":
            return self.naming.is_unnamed() or self.naming.could_mean(entry)
        return not (entry.metric or entry.subject.ticker) and self.naming.is_unnamed()

    def is_of(self, entry: Entry) -> bool:
        """Whether the fact is of the company that the sentence speaks of."""
        if entry.peer:
            return any(owner.ticker == entry.peer for owner in self.owners)
        shared = not entry.subject.ticker and not all(owner.is_peer for owner in self.owners)
        clause = self.naming.reading.clause(self.figure)  # "Apple has the lower P/E, X against Y."
        is_the_other = self.timing.compared and not inside(self.naming.reading.companies, clause.start, clause.end)
        is_the_other = is_the_other and self.figure.kind == "citation" and not entry.years_back
        return not self.owners or entry.subject in self.owners or shared or is_the_other

    def has_sign_of(self, entry: Entry) -> bool:
        """Whether a negative fact is written as one: with its sign, or with a word such as "loss" or "fell"."""
        worded = any(word.claims & {"down", "loss", "below", "lacks"} for word in self.naming.wider)
        signed = self.figure.sign or worded or self.figure.kind in ("citation", "factor")
        return self.figure.sign * entry.fact.value >= 0 and bool(signed or entry.fact.value >= 0)

    def is_the_users(self) -> bool:
        """Whether the user typed the figure, and the sentence gives it as theirs."""
        reading, clause = self.naming.reading, self.naming.reading.clause(self.figure)
        of_a_stock = any(reading.index.by_metric.get(m) for w in self.naming.leading for m in w.metrics | w.hints)
        neutral = self.figure.kind in DURATIONS or not (of_a_stock or reading.companies)
        theirs = neutral or _SPENT.match(reading.folded, self.figure.end)
        theirs = theirs or _ATTRIBUTED.search(reading.folded, clause.start, clause.end)
        return bool(theirs) and any(is_same(self.figure, typed) for typed in typed_figures(reading))

    def is_of_a_label(self) -> bool:
        """As the age is in "from 50, the catch-up is {ira_catch_up}"."""
        labels = (entry.fact.label or "" for entry in self.naming.reading.cited())
        return self.figure.bare and any(
            re.search(rf"(?:ages?|year|\d to) {self.figure.value:g}\b", each) for each in labels
        )


def typed_figures(reading: Reading) -> Iterator[Figure]:
    """The figures that the user typed."""
    return (figure for text in reading.index.typed for figure in find_figures(fold(clean(text)), reading.lang))


def is_same(figure: Figure, other: Figure) -> bool:
    """Whether two figures have one value, and no unit that tells them apart."""
    kinds = figure.kind == other.kind or ("plain" in (figure.kind, other.kind) and figure.kind != "percent")
    currencies = not figure.currencies or not other.currencies or bool(figure.currencies & other.currencies)
    return kinds and currencies and math.isclose(figure.value, other.value)


def match_figures(reading: Reading) -> list[Stated]:
    """Each figure and citation, with its facts or its problem. The user's own figures have neither."""
    found: list[Stated] = []
    for place, figure in enumerate(reading.figures):
        entries, kind, last = reading.index.entries, figure.kind, found[-1] if found else None
        if kind == "citation" and (entries := reading.index.cited(CITATION.findall(reading.quote(figure))[0])):
            unit = entries[0].fact.unit
            kind = "money" if is_currency(unit) else {FRACTION: "percent", RATIO: "times"}.get(unit, "plain")
        naming = Naming(reading, place, replace(figure, kind=kind), last.naming if last else None)
        stated = Stated(figure, naming, owners(reading, place), timing(reading, place, last.timing if last else None))
        found.append(stated)
        if figure.kind == "citation" and (message := _miscited(reading, figure, entries)):
            stated.problem = Problem("citation", reading.quote(figure), f"{reading.quote(figure)} {message}")
            continue
        fault, matched = _match(stated, entries, last.entries if last and not last.figure.spelled else [])
        if not fault:
            stated.entries, stated.name = matched, naming.name_of(matched[0]) or frozenset()
            if last and last.entries and _runs_backwards(last, stated):
                stated.problem = _problem(stated, "period", matched)
        elif figure.kind == "citation" or not (stated.is_the_users() or stated.is_of_a_label()):
            stated.problem = _problem(stated, fault, matched)
    return found


def _runs_backwards(first: Stated, second: Stated) -> bool:
    """As in "it went from this year's to last year's"."""
    old, new = first.entries[0], second.entries[0]
    is_a_change = second.figure.edge == "high" and "range" not in second.naming.reading.terms
    return is_a_change and old.fact.unit == new.fact.unit and old.fact.as_of > new.fact.as_of


def _match(stated: Stated, entries: list[Entry], just_stated: list[Entry]) -> tuple[Kind | None, list[Entry]]:
    """The first test that leaves no fact standing, if any, and the facts that came that far."""
    figure, when = stated.figure, stated.timing
    # "Revenue was X, and advertising X": a borrowed name cannot be for the fact that was just given.
    restates = not when.compared and not any(word.main_term for word in stated.naming.own)
    repeated = just_stated if stated.naming.borrowed and not restates else []
    of_peers = [f"peer_{each.id}" for each in just_stated if "peer" in terms_of(stated.naming.own)]
    tests: list[tuple[Kind, Callable[[Entry], bool]]] = [
        ("value", lambda entry: figure.kind == "citation" or _has_value(figure, entry)),
        ("metric", lambda entry: entry.id in of_peers or (entry not in repeated and stated.is_named(entry))),
        ("company", stated.is_of),
        ("period", stated.is_of_its_time),
        (
            "currency",
            lambda entry: not figure.currencies or not figure.currencies.isdisjoint(entry.fact.unit.split("/")),
        ),
        ("sign", stated.has_sign_of),
    ]
    for fault, test in tests:
        if not (passed := list(filter(test, entries))):
            return fault, [] if fault == "value" else entries
        entries = passed
    return None, entries


def _has_value(figure: Figure, entry: Entry) -> bool:
    value, unit = entry.fact.value, entry.fact.unit
    if figure.kind == "factor":
        if unit == FRACTION and re.search("growth|return|change", entry.id):
            return value > -1 and figure.rounds_from(1 + value)
        return figure.rounds_from(value) if unit == RATIO else _is_multiple(figure, entry)
    if figure.kind in DURATIONS and unit in DURATIONS:
        value *= DURATIONS[unit] / DURATIONS[figure.kind]
    return figure.rounds_from(value) and measures(figure, unit)


def _is_multiple(figure: Figure, entry: Entry) -> bool:
    """Whether a series "doubled" since this earlier year."""
    latest = entry.subject.facts.get(entry.series)
    if figure.kind != "factor" or not entry.years_back or not latest or min(latest.value, entry.fact.value) <= 0:
        return False
    return figure.rounds_from(latest.value / entry.fact.value)


def _miscited(reading: Reading, figure: Figure, entries: list[Entry]) -> str:
    if len(entries) != 1:
        choices = " or ".join(f"{{{entry.subject.ticker}.{entry.id}}}" for entry in entries if entry.subject.ticker)
        return f"could be of several companies. Write {choices}." if entries else "is not the id of a listed fact."
    # What is written around a citation must not change the figure that is filled in.
    before, unit = reading.folded[max(0, figure.start - 4) : figure.start], entries[0].fact.unit
    for dressed in find_figures(f"{before}1{reading.folded[figure.end : figure.end + 16]}", reading.lang):
        wrong_unit = not measures(dressed, unit) or (dressed.currencies and unit not in dressed.currencies)
        changed = dressed.scale > 1 or dressed.sign < 0 or (wrong_unit and dressed.kind != "plain")
        if changed and dressed.start <= len(before) < dressed.end:
            return "is filled in with its sign, scale and unit. Add none of them."
    return ""


def _problem(stated: Stated, fault: Kind, matched: list[Entry]) -> Problem:
    reading = stated.naming.reading
    named = [entry for entry in stated.naming.candidates() if stated.is_of(entry)]
    named.sort(key=lambda entry: (not stated.timing.allows(entry), not entry.metric, entry.years_back))
    known = "".join(f" {e.describe(reading.lang)}." for e in dict.fromkeys([*matched[:1], *named[:SUGGESTIONS]]))
    text, advice = reading.quote(stated.figure), "Cite the right fact by its id, under its own name."
    return Problem(fault, text, f'"{text}" {_FAULTS[fault]}{known} {advice}')
