"""Matching each figure of a sentence to a fact, or saying why none will do."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from advisor_core.figure_check.circumstances import Timing, owners, timing
from advisor_core.figure_check.evidence import Entry, Subject
from advisor_core.figure_check.figures import DURATIONS, Figure, find_figures
from advisor_core.figure_check.folding import any_of, ends_with
from advisor_core.figure_check.naming import Naming, measures
from advisor_core.figure_check.problems import Kind, Problem
from advisor_core.figure_check.quoting import is_quoted, is_the_users
from advisor_core.figure_check.reading import CITATION, Reading, inside
from advisor_core.units import FRACTION, RATIO, is_currency

_REACHED = re.compile(
    r"\b(?:to|at|(?<=[oe] )a|(?<=ron )a|al|hasta|from|desde)"
    r"(?: (?:el|los|about|around|roughly|just|only))? $|[至到の] ?$"
)
_REACHED_AFTER = re.compile(r" ?(?:に|へ|まで|으로|로|까지|から|에서)")
_SIGNED_LABELS = frozenset({"up", "growth", "change", "gains", "return", "upside", "surplus", "net_income", "tone"})
_LOSS_LABELS = frozenset({"loss", "down", "drawdown", "gap"})
_COMPARISON = re.compile(
    f"(?P<more>{any_of('above, higher than, more than, exceeds, ahead of, por encima, supera, superan, 高于, 超过')})"
    f"|(?P<less>{any_of('below, lower than, less than, short of, por debajo, inferior, 低于')})"
)
_BREAKS_COMPARISON = re.compile(
    any_of("and, but, while, not, never, if, would, with, buy, sell, y, pero, no, si, ;, 不, 而, 但, 买入, 卖出")
    + "|n't"
)


def sign_agrees(naming: Naming, entry: Entry, *, cited: bool, compared: bool) -> bool:
    """Whether the figure and its words go the same way as the fact. `compared` marks where a move began."""
    figure, value = naming.figure, entry.fact.value
    label = frozenset().union(*entry.labels[:1])
    if not entry.metric and label & _LOSS_LABELS and not label & _SIGNED_LABELS:
        return figure.sign <= 0 or value >= 0  # A drawdown is a fall, whichever sign it is kept with.
    if figure.sign * value < 0:
        return False
    direction = _direction(naming, "up", "down")
    if direction and _is_level(naming, entry):
        if not _moved(naming, entry, direction, compared):
            return False
        direction = 0
    if _speaks_of_loss(naming):
        direction = -1
    elif entry.fact.unit == FRACTION and (entry.series == "upside" or not entry.metric) and not figure.hedge:
        direction = direction or _direction(naming, "above", "below")
    if value >= 0:
        return direction >= 0 or not (entry.metric.signed if entry.metric else label & _SIGNED_LABELS)
    return direction <= 0 if cited else figure.sign < 0 or direction < 0


def compares_wrongly(first: Naming, first_value: float, second: Naming, second_value: float) -> bool:
    """Whether the words between two figures, as in "X is above our target of Y", put them in the wrong order."""
    reading = first.reading
    found = list(_COMPARISON.finditer(reading.folded, first.figure.end, second.figure.start))
    if (
        len(found) != 1
        or second.figure.hedge
        or _BREAKS_COMPARISON.search(reading.between(first.figure, second.figure))
    ):
        return False
    others = inside(reading.words, first.figure.end, found[0].start())
    meant = {name for word in first.leading for name in word.metrics | word.hints}
    if any((word.metrics or word.hints) and meant.isdisjoint(word.metrics | word.hints) for word in others):
        return False
    return first_value < second_value if found[0]["more"] else first_value > second_value


def _speaks_of_loss(naming: Naming) -> bool:
    words = [*naming.own[-4:], *(() if naming.borrowed and not naming.figure.edge else naming.leading)]
    terms = {term for word in words for term in word.terms}
    return "loss" in terms and "positive" not in terms


def _direction(naming: Naming, rising: str, falling: str) -> int:
    """1 or -1, by the direction word nearest to the figure."""
    words = [word for word in naming.own if word.terms & {rising, falling}]
    if not words:
        return 0
    figure = naming.figure
    nearest = min(words, key=lambda word: max(word.start - figure.end, figure.start - word.end))
    return -1 if falling in nearest.terms else 1


def _is_level(naming: Naming, entry: Entry) -> bool:
    """Whether the figure is where something moved to or from, rather than how far it moved."""
    folded, figure = naming.reading.folded, naming.figure
    if ends_with(_REACHED, folded, figure.start) or _REACHED_AFTER.match(folded, figure.end):
        return True
    return entry.metric is not None and (entry.fact.unit != FRACTION or entry.series.endswith("_margin"))


def _moved(naming: Naming, entry: Entry, direction: int, compared: bool) -> bool:
    """Whether a series moved that way: "fell to X" against the year before, "down from X" against the latest."""
    reading, facts = naming.reading, entry.subject.facts
    if naming.first < naming.last:
        start, end = reading.figures[naming.first], reading.figures[naming.last]
        if start.kind != "citation":
            return entry.fact.value < 0 or (end.value - start.value) * direction >= 0
    clause = reading.clause(naming.figure)
    longer = any(
        p.baseline or (p.kind == "span" and p.length != 12) for p in inside(reading.periods, clause.start, clause.end)
    )
    if compared:  # With whichever later year the sentence is about.
        later = (facts.get(entry.in_year(back)) for back in range(entry.years_back))
        moves = [(entry.fact, fact) for fact in later if fact]
    elif longer or entry.id.endswith(("_ttm", "_mrq")) or naming.first < naming.last:
        return True
    else:
        following = reading.figures[naming.last + 1 : naming.last + 2]
        furthest = 10 if following and ends_with(_REACHED, reading.folded, following[0].start) else 1
        earlier = (facts.get(entry.in_year(entry.years_back + back)) for back in range(1, furthest + 1))
        moves = [(fact, entry.fact) for fact in earlier if fact]
        moves = [move for move in moves if furthest == 1 or following[0].rounds_from(move[0].value)]
    changes = [new.value - old.value for old, new in moves if min(old.value, new.value) >= 0]
    return not changes or any(change * direction >= 0 for change in changes)


SUGGESTIONS = 3
"""How many facts a message offers in place of a wrong figure."""

_FAULTS: dict[Kind, str] = {
    "value": "is not among the facts.",
    "metric": "is not the figure that this sentence names.",
    "company": "belongs to another company.",
    "period": "belongs to another date or period.",
    "currency": "is in the wrong currency.",
    "sign": "has the wrong sign, or a word beside it gives the wrong direction.",
}


@dataclass(frozen=True)
class Claim:
    """A figure, with all that its sentence says of it."""

    figure: Figure
    naming: Naming
    owners: tuple[Subject, ...]
    timing: Timing

    def is_named(self, entry: Entry) -> bool:
        """Whether the sentence names the fact. A citation or a duration says enough unless it names another."""
        if self.naming.names(entry):
            return True
        if self.figure.kind in DURATIONS:
            return entry.fact.unit in DURATIONS and not self.naming.candidates()
        if self.figure.kind == "citation":
            return not self.naming.names_anything() and not (self.figure.edge and self.naming.candidates())
        # A plan has few facts, and everyday speech has countless ways to introduce them.
        return not (entry.metric or entry.subject.ticker) and self.naming.leaves_open(entry)

    def is_of(self, entry: Entry) -> bool:
        """Whether the fact is of the company that the sentence speaks of."""
        if entry.peer:
            return any(owner.ticker == entry.peer for owner in self.owners)
        if not self.owners or entry.subject in self.owners:
            return True
        return not entry.subject.ticker and not all(owner.is_peer for owner in self.owners)

    def in_currency_of(self, entry: Entry) -> bool:
        """Whether the currency that was written, if any, is the fact's."""
        return not self.figure.currencies or not self.figure.currencies.isdisjoint(entry.fact.unit.split("/"))


def check_figures(reading: Reading) -> Iterator[Problem]:
    """A problem for each figure or citation that no fact supports."""
    claim: Claim | None = None
    matched: list[Entry] = []
    for place, figure in enumerate(reading.figures):
        entries = reading.index.entries
        if figure.kind == "citation":
            entries = reading.index.cited(CITATION.findall(reading.quote(figure))[0])
        kind = _kind_of(entries[0]) if figure.kind == "citation" and entries else figure.kind
        naming = Naming(reading, place, replace(figure, kind=kind), claim.naming if claim else None)
        previous, stated = claim, matched
        claim = Claim(figure, naming, owners(reading, place), timing(reading, place, claim.timing if claim else None))
        if figure.kind == "citation" and (problem := _citation_problem(reading, figure, entries)):
            yield problem
            continue
        fault, matched = _match(claim, entries, stated)
        if previous and not fault and _out_of_order(previous, stated, claim, matched):
            fault = "sign"
        if fault and (figure.kind == "citation" or not (is_the_users(naming) or is_quoted(reading, figure))):
            yield _problem(claim, fault, matched)
        matched = [] if fault else matched


def _out_of_order(first: Claim, firsts: list[Entry], second: Claim, seconds: list[Entry]) -> bool:
    if not firsts or firsts[0].fact.unit != seconds[0].fact.unit:
        return False
    return compares_wrongly(first.naming, firsts[0].fact.value, second.naming, seconds[0].fact.value)


def _kind_of(entry: Entry) -> str:
    unit = entry.fact.unit
    return "money" if is_currency(unit) else {FRACTION: "percent", RATIO: "times"}.get(unit, "plain")


def _match(claim: Claim, entries: list[Entry], just_stated: list[Entry]) -> tuple[Kind | None, list[Entry]]:
    """The first test that leaves no fact standing, if any, and the facts that came that far."""
    figure, naming = claim.figure, claim.naming
    cited = figure.kind == "citation"
    # "Revenue was X, and advertising X": a borrowed name cannot be for the fact that was just given.
    restates = not claim.timing.compared and not any(word.main_term for word in naming.own)
    repeated = just_stated if naming.borrowed and not restates else []
    tests: list[tuple[Kind, Callable[[Entry], bool]]] = [
        ("value", lambda entry: cited or _has_value(figure, entry)),
        ("metric", lambda entry: entry not in repeated and claim.is_named(entry)),
        ("company", claim.is_of),
        (
            "period",
            lambda entry: claim.timing.began_with(entry) if _is_multiple(figure, entry) else claim.timing.allows(entry),
        ),
        ("currency", claim.in_currency_of),
        (
            "sign",
            lambda entry: (
                figure.kind == "factor" or sign_agrees(naming, entry, cited=cited, compared=claim.timing.compared)
            ),
        ),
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


def _citation_problem(reading: Reading, figure: Figure, entries: list[Entry]) -> Problem | None:
    text = reading.quote(figure)
    if not entries:
        return Problem("citation", text, f"{text} is not the id of a fact. Cite only ids that a tool returned.")
    if len(entries) > 1:
        choices = " or ".join(f"{{{entry.subject.ticker}.{entry.id}}}" for entry in entries if entry.subject.ticker)
        return Problem("citation", text, f"{text} could be of several companies. Write {choices}.")
    # What is written around a citation must not change the figure that is filled in.
    before, after = (
        reading.folded[max(0, figure.start - 4) : figure.start],
        reading.folded[figure.end : figure.end + 16],
    )
    for dressed in find_figures(f"{before}1{after}", reading.lang):
        if dressed.start <= len(before) < dressed.end:
            unit = entries[0].fact.unit
            wrong_unit = not measures(dressed, unit) or (dressed.currencies and unit not in dressed.currencies)
            if dressed.scale > 1 or dressed.sign < 0 or (wrong_unit and dressed.kind != "plain"):
                return Problem(
                    "citation", text, f"{text} is filled in with its sign, scale and unit. Add none of them."
                )
    return None


def _problem(claim: Claim, fault: Kind, matched: list[Entry]) -> Problem:
    reading = claim.naming.reading
    text = reading.quote(claim.figure)
    named = [entry for entry in claim.naming.candidates() if claim.is_of(entry)]
    named.sort(key=lambda entry: (not claim.timing.allows(entry), not entry.metric, entry.years_back))
    facts = dict.fromkeys([*matched[:1], *named[:SUGGESTIONS]])
    known = "".join(f" {entry.describe(reading.lang)}." for entry in facts)
    advice = "Cite the right fact by its id, under its own name, or leave the figure out."
    return Problem(fault, text, f'"{text}" {_FAULTS[fault]}{known} {advice}')
