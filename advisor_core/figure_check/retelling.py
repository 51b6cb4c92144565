"""Whether some words retell a source's sentence: its terms, in its order, with nothing left out that turns it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from advisor_core.figure_check.figures import DURATIONS, Figure
from advisor_core.figure_check.folding import Mark
from advisor_core.figure_check.reading import PHRASE, STATEMENT, Reading
from advisor_core.figure_check.vocabulary import Word, vocabulary

ITSELF, WORD = "itself", "word"
JUDGING = frozenset({"weighty", "sure", "best", "worst", "verdict"})
_CONTRAST = re.compile(r";|\b(?:but|while|whereas|although|though|yet)\b")
_ITSELF = re.compile(r"\b(?:it|we|the company)\b")
_RESERVES = frozenset({"not", "may", "if"})
"""These reach over all that follows them."""


@dataclass(frozen=True)
class Term(Mark):
    """A word, a time, a figure or the company itself."""

    meaning: frozenset[object]
    kind: str = ""
    """Of a figure, a time, or a word that only a source has. No figure or time may be passed over for its like."""
    turns: bool = False
    """Whether the sentence says something else without it."""
    is_everyday: bool = False
    figure: Figure | None = None
    year: int | None = None

    def matches(self, other: "Term", scales: Sequence[float] = (1,)) -> bool:
        """Whether it means what a source's term does. A table's caption has the scale, and the currency."""
        if not ((ours := self.figure) and (theirs := other.figure)):
            return not self.meaning.isdisjoint(other.meaning)
        is_bare = len(scales) > 1 and "percent" not in (ours.kind, theirs.kind)
        currencies = not (ours.currencies and theirs.currencies) or bool(ours.currencies & theirs.currencies)
        is_alike = is_bare or (ours.kind == theirs.kind and currencies)
        is_alike = is_alike and (ours.kind != "plain" or (ours.sign < 0) == (theirs.sign < 0))
        return is_alike and any(ours.rounds_from(theirs.value * scale) for scale in (scales if is_bare else (1,)))


def terms_in(reading: Reading, names: Sequence[Mark]) -> list[Term]:
    """All but the words that only link. `names` is where it names the company."""
    own = [*names, *(Mark(*found.span()) for found in _ITSELF.finditer(reading.folded))]
    terms = [Term(m.start, m.end, frozenset({ITSELF})) for m in own if not reading.folded.startswith("'", m.end)]
    terms += [Term(f.start, f.end, frozenset(), f.kind, figure=f) for f in reading.figures if f.kind not in DURATIONS]
    terms += [Term(each.start, each.end, frozenset({each.value}), "count") for each in reading.counts]
    for each in reading.periods:
        time = reading.quote(each).lower() if each.length == 3 else (each.length, each.year, each.month, each.day)
        terms += [Term(each.start, each.end, frozenset({time}), "time", year=each.year)] if each.kind != "now" else []
    taken = [*own, *reading.periods, *reading.figures]
    words = (word for word in reading.words if not any(each.start <= word.start < each.end for each in taken))
    return sorted([*terms, *filter(None, (_term(reading, word) for word in words))], key=lambda term: term.start)


def _term(reading: Reading, word: Word) -> Term | None:
    tables, stems = vocabulary(), frozenset(term for term in word.terms if term.startswith("~"))
    own = word.claims or word.metrics | (word.terms & (tables.topics | _RESERVES))
    if not (own or word.terms & JUDGING) and tables.only_links(word):
        return None
    has_capitals = word.start > 0 and not reading.quote(word).islower() and reading.quote(word).isascii()
    is_a_name = word.foreign and has_capitals
    is_weighty = bool(
        is_a_name or word.claims or word.terms & {*JUDGING, "slightly", "much", "will", "BUY", "SELL", *_RESERVES}
    )
    is_measure = (
        (has_capitals and not own)
        or word.metrics - {"revenue"}
        or word.subjects - {"price", "volatility", "business", "abstract"}
    )
    turns, is_everyday = is_weighty or bool(stems & tables.turning), not (is_weighty or word.foreign or is_measure)
    meaning = own | (stems if len(stems) == 1 or not own else frozenset())  # "Chief" is not the chief executive.
    kind = WORD if word.foreign and not word.terms & JUDGING else ""
    return Term(word.start, word.end, meaning, kind, turns, is_everyday)


def retells(ours: Sequence[Term], theirs: Sequence[Term], source: Reading) -> bool:
    """Whether a path runs through the source's terms. Everyday words may stand anywhere, and are not followed."""

    def may_open(at: int) -> bool:
        """It must not lose whom the source speaks of, or a reservation."""
        statement, phrase = source.clause(theirs[at], STATEMENT).start, source.clause(theirs[at], PHRASE).start
        lost = [each for each in theirs[:at] if each.start >= statement]
        if any(each.meaning & _RESERVES and not any(map(each.matches, ours)) for each in lost):
            return False
        return not any(each.start >= phrase and (each.turns or each.kind == WORD) for each in lost)

    def may_step(start: int, end: int) -> bool:
        """What the company does comes straight after it: it "plans to" do a thing that it has not done."""
        first, last = theirs[start], theirs[end]
        is_its_act = ITSELF in first.meaning and source.clause(first) == source.clause(last)
        return not _CONTRAST.search(source.between(first, last)) and not any(
            each.turns or (each.kind and each.kind == last.kind != WORD) or (is_its_act and not each.is_everyday)
            for each in theirs[start + 1 : end]
            if each.kind or not any(map(each.matches, ours))  # "Rose on higher sales" need not say so twice.
        )

    matches = [[at for at, other in enumerate(theirs) if term.matches(other)] for term in ours]
    sole = [found[0] for found in matches if len(found) == 1]  # No reservation among these may be lost either.
    within = theirs[min(sole, default=0) : max(sole, default=0)]
    if any(each.meaning & _RESERVES and not any(map(each.matches, ours)) for each in within):
        return False
    places: list[int] | None = None
    for found in (found for term, found in zip(ours, matches, strict=True) if term.turns or not term.is_everyday):
        if places is None:
            places = list(filter(may_open, found))
        else:
            places = [end for end in found if any(start < end and may_step(start, end) for start in places)]
    return places is None or bool(places)
