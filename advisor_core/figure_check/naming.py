"""Which facts a sentence names for one of its figures."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from advisor_core.figure_check.evidence import Entry
from advisor_core.figure_check.figures import DURATIONS, Figure
from advisor_core.figure_check.reading import Reading, implied, inside
from advisor_core.figure_check.vocabulary import Metric, Name, Word, is_a, vocabulary
from advisor_core.units import COUNT, FRACTION, NUMBER, RATIO, is_currency

MOST_WORDS = 40
"""How many words on one side of a figure can bear on its name."""

_ATTACHES = re.compile(
    r" ?(?:(?:in|of|on|de|del|en|worth of|for the|in the) )?(?:its |the |el |la |su |sus )?|[の的의] ?| ?\("
)
_ATTACHES_A_VERB = re.compile(r"(?:に|へ|まで|と|で|の|も|ほど|으로|로|까지|[이가]|나) ?")
_JOINS = re.compile(r"[ -]?| (?:in|of|en|de(?: l[oa]s)?) ")
_INTRODUCES = re.compile(r" ?(?:of|at|is|was|were|de|del|es|fue de|[:=はがも为是达은는이가])? ?(?:about |約|约|약 )?")
_LASTING = frozenset({"range", "year_span", "assume"})
"""These go on qualifying the figures after their own: "we assume growth of X and terminal growth of Y"."""
_ESSENTIAL = frozenset({"forward", "peer"})
"""Part of a label is enough to name its fact, but not without these: a P/E is not a forward P/E."""
_UNITS = {"money": "money", "percent": "percent", "times": "number"}


def measures(figure: Figure, unit: str) -> bool:
    """Whether a figure of this kind can state a fact in this unit."""
    match figure.kind:
        case "money":
            return is_currency(unit.partition("/")[0])
        case "percent":
            return unit in (FRACTION, RATIO)
        case "times":
            return unit in (RATIO, NUMBER)
        case kind if kind in DURATIONS:
            return unit in DURATIONS or unit in (COUNT, NUMBER)
    return unit != FRACTION or figure.kind != "plain" or figure.step < 1


def terms_of(words: Iterable[Word]) -> set[str]:
    """All that these words may mean."""
    return {term for word in words for term in word.terms}


def covered(name: Name, words: Iterable[Word]) -> frozenset[Word]:
    """The words that speak for a name."""
    return frozenset(word for word in words if not name.isdisjoint(word.terms))


class Naming:
    """The words that govern a figure, and what they name.

    The nearest govern: those before it in its clause, and those attached after it ("416 billion in sales"). Only if
    they name nothing does the search widen, a ring at a time, as far as the previous sentence.
    """

    def __init__(self, reading: Reading, place: int, figure: Figure, previous: "Naming | None") -> None:
        self.reading, self.figure = reading, figure
        first, self.last = reading.extent(place)
        # The two ends of a range have the same predecessor.
        self.previous: Naming | None = previous.previous if previous and previous.last >= place else previous
        near = reading.around(reading.words, first, self.last)
        self.attached = self._attached(near.after)
        taken = self.previous.attached if self.previous else []
        before = [word for word in near.before[-MOST_WORDS:] if word.qualifier or word not in taken]
        named = inside(reading.words, 0, figure.start)[-1:]  # "Below the score for a SELL, -0.38."
        before = before or [word for word in named if word.metrics and reading.between(word, figure) == ", "]
        if listed := reading.paired([word for word in reading.words if word.metrics or word.hints], place):
            before, self.attached = [listed, *(word for word in before if word.qualifier)], []
        marks = [figure.edge, "range"] if figure.edge else ["times"] if figure.kind == "times" else []
        marks += ["change"] if figure.kind == "factor" or (figure.kind == "percent" and figure.sign) else []
        within = inside(reading.words, reading.figures[first].end, reading.figures[self.last].start)
        self.after = near.after[:MOST_WORDS]
        self.own = [*before, *within, *self.attached, implied(figure, *marks)]
        inherited = self.previous.words if self.previous else []
        after, earlier = self.after, near.earlier[-MOST_WORDS:]
        rings = [self.own, after, earlier, inherited, near.later[:MOST_WORDS]]
        rings += [reading.previous.words[:MOST_WORDS]] if reading.previous else []
        if (
            not self.previous
            and figure.kind == "money"
            and reading.folded.startswith(("at ", "a "))
            and figure.start < 4
        ):
            rings.insert(1, [word for word in near.later if "price" in word.hints | word.metrics][:1])  # "At $273, it…"
        ring = next((ring for ring in rings if self._leaders(ring)), [])
        self.leading = self._leaders(ring)
        """The fact must answer to one of these."""
        self.borrowed = not any(ring is each for each in rings[: -3 if reading.previous else -2])
        """Whether the name comes from another figure or sentence."""
        self.words: list[Word] = list(dict.fromkeys([*self.own, *self.leading, *(ring if ring is inherited else ())]))
        """These name the figure, and so may also name it wrongly."""
        if ring is inherited:
            self.words = [w for w in self.words if w in self.own or not w.qualifier or w.terms & {"times", *_LASTING}]
        lasting = [word for word in inherited if not word.qualifier or word.terms & _LASTING]
        self.wider = [*self.words, *after, *earlier, *ring, *lasting]
        """These may complete a name, but never count against one."""

    def name_of(self, entry: Entry) -> Name | None:
        """The name that the words give this fact, unless they name another better."""
        terms = terms_of(self.wider)
        names = [n for n in entry.names if n <= terms or (not entry.metric and n & terms and n & _ESSENTIAL <= terms)]
        spoken = covered(frozenset().union(*names), self.wider)
        whole = [name for name in names if name <= terms]
        # No percentage goes by the nearer name in "we discount cash flows at 9%", so one that is whole will do.
        outranks = any(name <= terms_of(self.own) for name in whole) and not self._fitting(self.leading)
        if not names or (spoken.isdisjoint(self.leading) and not outranks):
            return None
        governing = spoken.intersection(self.words)
        for rival, is_whole in self._rivals(entry):
            if rival > governing or (rival == governing and is_whole and not whole):
                return None
        return max(whole or names, key=lambda name: (len(covered(name, self.words)), -len(name)))

    def could_mean(self, entry: Entry) -> bool:
        """Whether its clause leaves room for a cited fact: it holds no other's whole name, with a word of its own."""
        words = [*self.own, *takewhile(lambda word: not word.claims and "may" not in word.terms, self.after)]
        terms, own = terms_of(words), covered(frozenset().union(*entry.names), words)
        if (entry.metric and not own.issuperset(self.leading)) or (
            "real" in terms and f"{entry.id}_real" in entry.subject.facts
        ):
            return False
        is_named = any(word.metrics for word in self.own)
        if is_named and any(label & _ESSENTIAL - self.reading.terms for label in entry.labels):
            return False
        unsaid = entry.labels[0] - terms if entry.labels else frozenset()
        if any(each & unsaid and each & terms - entry.labels[0] for each in vocabulary().contrasts):
            return False
        is_dated = any(f", {each.year}" in (entry.fact.label or "") for each in self.reading.times(self.figure))
        if is_dated and not is_a(entry.id, "lawful"):
            return any(label <= terms for label in entry.labels)
        is_of_a_part = any(word.foreign for word in self.own)  # "AWS brought in"
        others = [e for e in entry.subject.entries.values() if e.fact.unit == entry.fact.unit and e.key != entry.key]
        return any(len(name) > 1 and name <= terms_of(self.words) for name in entry.labels) or not any(
            name and name <= terms and (covered(name, words) - own or (other.metric and not is_of_a_part))
            for other in others
            if other.fact.value != entry.fact.value and other.years_back == entry.years_back
            for name in other.names
        )

    def candidates(self) -> list[Entry]:
        """The facts of a fitting unit that the words name."""
        return [entry for entry in self._nearby() if measures(self.figure, entry.fact.unit) and self.name_of(entry)]

    def is_unnamed(self) -> bool:
        """Whether its own clause gives the figure no name, as in "that works out to X a month"."""
        named = any(word.metrics for word in self.leading) or bool(self.candidates())
        subject = [w for w in self.own if w.foreign and _INTRODUCES.fullmatch(self.reading.between(w, self.figure))]
        is_free = self.borrowed and not (self.figure.edge and self.candidates())
        return (is_free or not named) and not any(word.end <= self.figure.start for word in subject)

    def _nearby(self) -> list[Entry]:
        index, terms = self.reading.index, sorted(terms_of(self.words))
        metrics = [metric for term in terms for metric in vocabulary().by_term.get(term, ())]
        found = [entry for metric in metrics for entry in index.by_metric.get(metric.id, ())]
        return list(dict.fromkeys([*found, *(entry for term in terms for entry in index.by_term.get(term, ()))]))

    def _rivals(self, entry: Entry) -> Iterable[tuple[frozenset[Word], bool]]:
        """The words that speak for each other name, and whether it is whole."""
        terms = terms_of(self.words)
        names = {n for m in self._metrics(terms) if m is not entry.metric for n in m.names if n <= terms}
        for other in self._nearby():
            if other.subject is entry.subject and other.key != entry.key and other.fact.unit == entry.fact.unit:
                names.update(label for label in other.labels if label <= terms or not (entry.metric or other.metric))
        return ((covered(name, self.words), name <= terms) for name in names)

    def _metrics(self, terms: Iterable[str]) -> list[Metric]:
        """Those that this figure could state, and whose names hold one of these terms."""
        unit, found = _UNITS.get(self.figure.kind), (m for term in terms for m in vocabulary().by_term.get(term, ()))
        return [
            m for m in found if m.unit == unit or (not unit and (self.figure.kind == "factor" or m.unit != "percent"))
        ]

    def _fitting(self, words: Sequence[Word]) -> list[Word]:
        """The words that are a metric, or the start of one, that this figure could state."""
        terms = terms_of(self.words if hasattr(self, "words") else ())
        moves = bool(terms & {"up", "down"})  # "Debt rose 6%" names a metric, though the table lacks it.
        return [
            word
            for word in words
            if word.metrics
            and (moves or any(n & word.metrics and n <= terms for m in self._metrics(word.metrics) for n in m.names))
        ]

    def _leaders(self, ring: Sequence[Word]) -> list[Word]:
        """The nearest metric, or the one that it qualifies; failing that, every word that suggests a fact."""
        is_share = self.figure.kind == "percent" and self.reading.folded.startswith((" of ", " de"), self.figure.end)
        words = [word for word in ring if not (is_share and word in self.attached[:1])]  # "27% of sales"
        named = [word for word in words if self._metrics(word.metrics)] or [word for word in words if word.metrics]
        if attached := [word for word in named if word in self.attached and self.figure.kind != "percent"]:
            return attached
        terms, by_term = terms_of(self.reading.words), self.reading.index.by_term
        labelled = (
            (word, entry) for word in words if not word.qualifier for t in word.terms for entry in by_term.get(t, ())
        )
        # A report's hundreds of labels hold most everyday words, so there a word counts only with its whole label.
        labels = [
            word
            for word, entry in labelled
            if not entry.metric and measures(self.figure, entry.fact.unit)
            if not entry.subject.ticker or any(label & word.terms and label <= terms for label in entry.labels)
        ]
        return named or [w for w in words if w in labels or self._metrics(w.hints) or "analysts" in w.terms]

    def _attached(self, after: Sequence[Word]) -> list[Word]:
        reading, run = self.reading, list(after[:1])
        gap = reading.between(reading.figures[self.last], run[0]) if run else ""
        if not run or not (_ATTACHES.fullmatch(gap) or (run[0].qualifier and _ATTACHES_A_VERB.fullmatch(gap))):
            return []
        if self.figure.kind == "money" and run[0].claims & {"above", "below", "near"}:  # "X exceeds its cash."
            return run
        for word in after[1:5]:
            if run[-1].metrics or not _JOINS.fullmatch(reading.between(run[-1], word)):
                break
            run.append(word)
        following = reading.figures[self.last + 1 : self.last + 2]
        is_the_nexts = following and _INTRODUCES.fullmatch(reading.between(run[-1], following[0]))
        return [word for word in run if word.qualifier or not is_the_nexts]
