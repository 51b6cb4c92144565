"""What a sentence speaks of, with a figure or without, and the facts that each such thing may mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from advisor_core.figure_check.circumstances import Timing, speaking_of
from advisor_core.figure_check.evidence import Entry, Subject
from advisor_core.figure_check.folding import Mark
from advisor_core.figure_check.matching import Stated
from advisor_core.figure_check.naming import covered, terms_of
from advisor_core.figure_check.reading import Reading, distance, inside
from advisor_core.figure_check.vocabulary import Name, Word, vocabulary

ORDERS = frozenset({"above", "below", "near"})


@dataclass(frozen=True)
class Mention:
    """Something measured that a sentence speaks of."""

    marks: Sequence[Mark]
    key: str
    entries: Sequence[Entry] = ()
    """The facts that it may mean. A claim must be true of them all."""
    name: Name = frozenset()
    stated: Stated | None = None

    @property
    def start(self) -> int:
        """Where its figure stands, or else its first word."""
        return self.marks[0].start

    def gap_to(self, mark: Mark) -> int:
        """How far its nearest word is from a mark."""
        return min(distance(each, mark) for each in self.marks)


def mentions_in(reading: Reading, figures: Sequence[Stated]) -> list[Mention]:
    """Each stated fact, then what else each clause names. The two sides of a comparison are named apart."""
    found = []
    for each in (each for each in figures if each.entries):
        words = [word for word in reading.words if word in each.words]
        found.append(Mention([each.figure, *words], each.entries[0].key, each.entries[:1], each.terms, each))
    named = {word for each in figures if each.entries for word in each.words}
    for clause in dict.fromkeys(map(reading.clause, reading.words)):
        words = [word for word in reading.beside(clause) if word not in named]
        pivot = next((word.start for word in words if word.claims & ORDERS or "than" in word.terms), 0)
        words = [w for w in words if w.metrics or w.subjects or not w.claims or _is_an_extreme(reading, w)]
        for side in ([w for w in words if w.start < pivot], [w for w in words if w.start >= pivot]):
            while mention := fullest(reading, side):
                found.append(mention)
                side[:] = [word for word in side if word not in mention.marks]
    return found


def _is_an_extreme(reading: Reading, word: Word) -> bool:
    """As in "near its low", and not "low risk"."""
    return "extreme" in word.terms and not any(
        w.metrics or w.subjects for w in inside(reading.words, word.end, word.end + 2)
    )


def fullest(reading: Reading, words: Sequence[Word], given: Name = frozenset()) -> Mention | None:
    """What the most of these words name. `given` is understood, as the P/E is in "dearer than its peers"."""
    heads = [word for word in words if word.metrics or word.subjects]
    keys = {key for word in heads for key in word.metrics or word.subjects}
    terms = terms_of(words) | keys | given
    names = {(metric.id, name) for t in terms for metric in vocabulary().by_term.get(t, ()) for name in metric.names}
    names |= {(e.key, name) for t in terms for e in reading.index.by_term.get(t, ()) if not e.peer for name in e.labels}
    spoken = {
        (key, name): said
        for key, name in sorted(names | {(key, frozenset({key})) for key in keys}, key=lambda n: (n[0], sorted(n[1])))
        if name <= terms and (said := covered(name, words) | {word for word in heads if name & word.subjects})
        if given or len(said) > 1 or not said.isdisjoint(heads)
    }
    if not spoken:
        return None
    best = max(spoken, key=lambda pair: (len(spoken[pair]), len(pair[1] & given), pair[0] in keys))
    marks = sorted(spoken[best], key=lambda word: word.start)
    # One word may mean several figures, as "cash flow" does.
    alike = [key for key in sorted(keys) if spoken[key, frozenset({key})] == spoken[best]] if not given else []
    entries = [entry for key in alike or best[:1] for entry in facts_of(reading, key, marks[0])]
    return Mention(marks, entries[0].key if entries else best[0], entries, best[1])


def companies_at(reading: Reading, mark: Mark) -> Sequence[Subject]:
    """Those that the sentence speaks of there, or else all."""
    return speaking_of(reading, mark) or reading.index.companies or reading.index.subjects


def facts_of(reading: Reading, key: str, at: Mark, companies: Sequence[Subject] = ()) -> list[Entry]:
    """Each company's fact for the time that the clause names, or else its latest."""
    periods = [each for each in reading.times(at) if not each.baseline]
    quarters = [each for each in reading.times(at) if each.kind == "span" and each.length == 3]
    timing = Timing([*(p for p in periods if p.kind in ("date", "trailing")), *quarters], (), [*periods, *quarters])
    found = []
    for company in companies or companies_at(reading, at):
        known = [e for e in reading.index.entries if e.key == key and (e.peer or e.subject.ticker) == company.ticker]
        known = [entry for entry in known if timing.allows(entry) and entry.interim == bool(quarters)]
        found += sorted(known, key=lambda e: (e.years_back, e.id != e.series, -e.fact.as_of.toordinal()))[:1]
    return found
