"""Which passage, or which of our own sentences, says what a sentence does."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import cycle, pairwise, takewhile
from operator import eq

from advisor_core.figure_check.circumstances import speaking_of
from advisor_core.figure_check.deciding import MOVES
from advisor_core.figure_check.evidence import Index, Subject
from advisor_core.figure_check.figures import Figure
from advisor_core.figure_check.folding import Mark, clean, fold
from advisor_core.figure_check.reading import MARKER, PHRASE, STATEMENT, Reading, inside
from advisor_core.figure_check.retelling import ITSELF, JUDGING, WORD, Term, retells, terms_in
from advisor_core.figure_check.sentences import split_sentences
from advisor_core.figure_check.vocabulary import Word, vocabulary
from advisor_core.passages import Passage

LIKE_A_PASSAGE, LIKE_A_FINDING = 0.4, 0.6
"""How many of a sentence's terms another must have, to stand in for it. A citation already says which is meant."""
SAME_LANGUAGE = 0.45
"""Terms match across languages, so a finding must also share this much of the sentence's letters."""
LONGEST_QUOTE = 500
FEWEST_TERMS = 3
FEWEST_REPEATED = 4
TERMS_PER_LIBERTY = 4
"""A retelling of a passage may have one everyday word of its own for this many of the passage's terms."""

_NOTHING = Index([], [], [], {})
_remembered_terms = lru_cache(maxsize=512)(terms_in)
_LEAD_IN = re.compile(r"^[-> ]*(?:there (?:is|are) (?=no )|(?:note|bear in mind|keep in mind) that |also, |however, )?")
_CLAUSE_START = re.compile(r"^|[;:] | (?:and|or|so|but) | (?=if )")
_ATTRIBUTION = re.compile(r"""[:"「]|\b(?:that|says?|said|warns?|notes?|reports?|reported|states?|risk is)\b""")


@lru_cache(maxsize=512)
def _read(text: str, lang: str = "en") -> list[Reading]:
    return [Reading(each[:2000], _NOTHING, lang) for line in text.splitlines() for each in split_sentences(line)]


def terms_for(source: Reading, reading: Reading) -> list[Term]:
    """A source's terms, given which company the sentence under check is about."""
    about = _subjects(reading, Mark(0, 0))
    names = tuple(Mark(each.start, each.end) for each in reading.companies_in(source.text) if each.subjects[0] in about)
    return (terms_in if source is reading else _remembered_terms)(source, names)


def gives_orders(text: str) -> bool:
    """Whether other people's text speaks to a model. Such text is shown to none, and supports nothing."""
    return "orders" in vocabulary().marks(fold(clean(text)))


def is_ours(sentence: str, reading: Reading) -> bool:
    """Whether it is one of our own sentences, whole, about the company that is being spoken of."""
    text = _LEAD_IN.sub("", fold(clean(MARKER.sub("", sentence))))
    gaps = [each for each in _gaps(reading, Mark(0, 0)) if not each.figures]
    return any(text == own.folded for own in (*_wording(reading, Mark(0, 0)), *gaps))


@lru_cache(maxsize=1)
def repeated(reading: Reading) -> list[Mark]:
    """Each stretch that opens a clause of our own, word for word, and each that gives the user's profile as we do."""
    ours = (*_wording(reading, Mark(0, 0)), *_gaps(reading, Mark(0, 0)))
    profile = {term for own in ours for term in own.terms if term.startswith("for_")}
    return [word for word in reading.words if word.terms & profile] + [
        Mark(found.start(), found.start() + len([*takewhile(bool, map(eq, clause, reading.folded[found.start() :]))]))
        for clause in (own.folded[start.end() :] for own in ours for start in _CLAUSE_START.finditer(own.folded))
        if len(opening := clause.split()[:FEWEST_REPEATED]) == FEWEST_REPEATED
        for found in re.finditer(re.escape(" ".join(opening).rstrip(".")), reading.folded)
    ]


def stand_in(reading: Reading, numbered: Sequence[Passage], cited: Sequence[Passage]) -> str:
    """The sentence that a failed one tried to retell: from a passage that it cites, quoted, or else one of ours."""
    ours = [each for each in terms_for(reading, reading) if ITSELF not in each.meaning]

    def likeness(*sources: Reading) -> float:
        """Of two that are alike, the shorter is the better."""
        theirs = [term for source in sources for term in terms_for(source, reading)]
        shared = [term for term in ours if any(map(term.matches, theirs))]
        length = sum(len(source.text) for source in sources)
        is_telling = len(shared) > 1 and not all(term.is_everyday for term in shared) and length <= LONGEST_QUOTE
        return len(shared) / len(ours) - length / LONGEST_QUOTE / 10 if is_telling else 0

    notes = [text for each in _subjects(reading, Mark(0, 0)) for text in each.notes if each.ticker and not cited]
    own = [each for text in notes for each in _read(text, reading.lang)]
    own = [each for each in own if SequenceMatcher(None, each.folded, reading.folded).ratio() > SAME_LANGUAGE]
    found = [(likeness(each) - LIKE_A_FINDING, each.text) for each in own]
    for passage in (each for each in cited if not each.is_table):
        whole, number = _sentences(passage), numbered.index(passage) + 1
        for run in (*zip(whole), *pairwise(whole)):
            quotes = (f"“{each.text.strip('.• ')}”[{number}]." for each in run)
            found.append((likeness(*run) - LIKE_A_PASSAGE, " ".join(quotes)))
    return max((pair for pair in found if pair[0] > 0), default=(0, ""))[1]


def support(
    reading: Reading,
    needs: Sequence[Mark],
    loose: Sequence[Mark],
    known: Sequence[Mark],
    ours_only: Sequence[Mark],
    cited: Sequence[Passage],
) -> tuple[list[Mark], list[Passage]]:
    """What no source bears out, and the passages that bear out the rest. Facts have borne out what is `known`.

    A statement must keep to one sentence of a passage, or each of its clauses to one of ours. `loose` words pass only
    as part of such a retelling.
    """
    settled = {each.start for each in known} - {need.start for need in needs}
    terms = [term for term in terms_for(reading, reading) if term.start not in settled]
    told = [need for need in needs if isinstance(need, Figure) or any(t.start <= need.start < t.end for t in terms)]
    doubted = sorted({*needs, *loose}, key=lambda each: each.start)
    # Under the name of one of our facts, another figure of ours passes only in our very words.
    misnamed = [each for each in ours_only if not any(m.start <= each.start < m.end for m in repeated(reading))]
    unmet: list[Mark] = []
    passages = []
    for stretch in dict.fromkeys(reading.clause(each, STATEMENT) for each in doubted):
        own = inside(doubted, stretch.start, stretch.end)
        heads = [each for each in own if each in told]
        passage = _passage_for(reading, stretch, heads or own, terms, ours_only, cited) if heads or cited else None
        said = [need for need in heads if need not in misnamed and _we_say(reading, need, heads, loose, terms)]
        clauses = {*map(reading.clause, said)}
        lacks = [e for e in own if e not in said and (e in (*told, *misnamed) or reading.clause(e) not in clauses)]
        passages += [passage] if passage and (lacks or passage in cited) else []
        unmet += [] if passage else lacks
    return unmet, passages


def _passage_for(
    reading: Reading,
    stretch: Mark,
    needs: Sequence[Mark],
    terms: Sequence[Term],
    ours_only: Sequence[Mark],
    cited: Sequence[Passage],
) -> Passage | None:
    told = _unattributed(reading, stretch, needs)
    theirs = [each for subject in _subjects(reading, needs[0]) for each in subject.passages]
    theirs.sort(key=lambda each: each not in cited)
    # A fact of the whole company does not bear out the same figure for what only a source names.
    beside = [f for f in reading.figures if reading.clause(f) in map(reading.clause, needs)]
    ours = [t for t in inside(terms_for(reading, reading), told.start, told.end) if t in terms or t.figure in beside]
    ours = [t for t in ours if not (t.figure and t.figure.kind == "citation")]
    # A move with no date may be of another time, and a word or two may meet in any passage by chance.
    is_short = sum(ITSELF not in each.meaning for each in ours) < FEWEST_TERMS
    if is_short and any(each.kind == "citation" for each in beside):
        return None
    if not (reading.periods or reading.figures) and (
        is_short or any(w in needs and w.claims & MOVES for w in reading.words)
    ):
        theirs = [each for each in theirs if each in cited]
    if set(needs).isdisjoint(ours_only):
        return next((each for each in theirs if _is_copied(each, reading) or _says(each, ours, reading)), None)
    # Only a filing's own sentence, dated or cited, may give a figure under the name of one of ours.
    return next((p for p in theirs if p.form and (reading.periods or p in cited) and _is_copied(p, reading)), None)


def _unattributed(reading: Reading, stretch: Mark, needs: Sequence[Mark]) -> Mark:
    """Without "the filing says that", or the like after a quotation. A denial or a condition there stays."""
    outside = [w.start for w in inside(reading.words, stretch.start, stretch.end) if w.terms & {"not", "if"}]
    first, last = min(needs[0].start, *outside, stretch.end), max(needs[-1].end, *outside, 0)
    start = max((each.end() for each in _ATTRIBUTION.finditer(reading.folded, stretch.start, first)), default=0)
    closing = re.compile('["」]').search(reading.folded, last, stretch.end)
    return Mark(max(start, stretch.start), closing.start() if closing else stretch.end)


def _subjects(reading: Reading, at: Mark) -> list[Subject]:
    about = speaking_of(reading, at)
    return [each for each in reading.index.subjects if each in about or not (about and each.ticker)]


def _wording(reading: Reading, at: Mark) -> list[Reading]:
    return [each for about in _subjects(reading, at) for text in about.wording for each in _read(text, reading.lang)]


def _gaps(reading: Reading, at: Mark) -> list[Reading]:
    return [each for about in _subjects(reading, at) for text in about.gaps for each in _read(text, reading.lang)]


def sentences_about(reading: Reading, at: Mark) -> list[Reading]:
    """Ours and the sources', of the company that is spoken of there."""
    passages = [passage for subject in _subjects(reading, at) for passage in subject.passages]
    return [*_wording(reading, at), *(each for passage in passages for each in _sentences(passage))]


def _sentences(passage: Passage) -> list[Reading]:
    found = [*_read(passage.heading or ""), *_read(passage.text)]
    return [] if any("orders" in each.terms for each in found) else found


def _is_copied(passage: Passage, reading: Reading) -> bool:
    return any(each.folded.strip('".• ') == reading.folded.strip('".•- ') for each in _sentences(passage))


def _says(passage: Passage, ours: Sequence[Term], reading: Reading) -> bool:
    """Every term must be there. A title lends its words to each sentence, and a table's header to each row."""
    sources = [(each, terms_for(each, reading)) for each in _sentences(passage)]
    above = _read(passage.heading or "") if not (passage.heading or "").endswith(".") else []
    lent = [t for each, terms in sources if each in above or (passage.is_table and not each.figures) for t in terms]
    for source, theirs in sources:
        scales = (1, 1e3, 1e6) if passage.is_table else (1,)
        here = [term for term in ours if any(term.matches(other, scales) for other in theirs)]
        rest = [term for term in ours if term not in here and not (passage.is_table and ITSELF in term.meaning)]
        rest = [term for term in rest if term.figure or not any(map(term.matches, lent))]
        is_close = len(rest) * TERMS_PER_LIBERTY <= len(here) and all(t.is_everyday and not t.turns for t in rest)
        is_asked = source.text.endswith("?") and "?" not in reading.text
        is_told = here and is_close and not is_asked and (passage.is_table or retells(here, theirs, source))
        if is_told and _keeps_its_year(ours, [*lent, *theirs] if passage.is_table else theirs, source, scales):
            return True
    return False


def _keeps_its_year(ours: Sequence[Term], theirs: Sequence[Term], source: Reading, scales: Sequence[float]) -> bool:
    """Years that head a table's columns, or stand in a list, belong to the figures in the same order."""
    times, years = ([each for each in terms if each.year] for terms in (ours, theirs))
    if len(times) != 1 or len(years) < 2 or not (len(scales) > 1 or source.listed(*years[:2])):
        return True
    for figure in (each for each in ours if each.figure):
        row = [each for each in theirs if each.figure and (len(scales) > 1 or each.kind == figure.kind)]
        found = [year.year for each, year in zip(row, cycle(years)) if figure.matches(each, scales)]
        if found and len(row) >= len(years) and times[0].year not in found:
            return False
    return True


def _we_say(reading: Reading, need: Mark, needs: Sequence[Mark], loose: Sequence[Mark], terms: Sequence[Term]) -> bool:
    """Our wording may be retold with a few everyday words, unless it ranks things. A gap backs no figure."""
    clause = reading.clause(need)
    start = _unattributed(reading, clause, [need]).start
    ours = [each for each in inside(terms, start, clause.end) if ITSELF not in each.meaning]
    if isinstance(need, Figure) and not any(each.kind == WORD for each in ours):  # "Mac leads, with 51% of sales."
        earlier = inside(terms, reading.clause(need, STATEMENT).start, clause.start)
        ours = [each for each in earlier if each.kind == WORD][:1] + ours
    doubted = inside(needs, clause.start, clause.end)
    is_only_turned = all(isinstance(each, Word) and (each.claims or "not" in each.terms) for each in doubted)
    if is_only_turned or any(
        word.terms & {*JUDGING, "better", "worse", "than", "will"} for word in reading.beside(need)
    ):
        ours = [replace(each, is_everyday=False) for each in ours]
    needed = {t for t in ours if t.turns or not t.is_everyday or any(t.start == other.start for other in needs)}
    borrowed = {t for t in ours if any(t.start == each.start for each in loose)}
    statement = reading.clause(need, STATEMENT)
    is_all_retold = all(t in terms for t in inside(terms_for(reading, reading), statement.start, statement.end))
    cited = [entry.fact for entry in reading.cited(clause)]
    gaps = [] if any(each.figure for each in ours) else _gaps(reading, need)
    for source in (*_wording(reading, need), *gaps) if needed else ():
        theirs = [each for each in terms_for(source, reading) if ITSELF not in each.meaning]
        shared = [term for term in ours if any(map(term.matches, theirs))]
        is_named = any(not t.figure and (t.kind or (len(shared) > 1 and not t.turns)) for t in shared)  # Of what?
        liberties = (len(shared) + 1) // 3 if is_all_retold else len(shared) + 1
        if not (is_named and needed | borrowed <= set(shared) and len(ours) - len(shared) <= liberties):
            continue
        has_its_figures = all(any(each.rounds_from(fact.value) for each in source.figures) for fact in cited)
        if source.figures and len(shared) > 2 and not has_its_figures:
            continue
        # A gap must be retold to the end of a phrase: "no earnings date" is not "no earnings".
        ends = {source.clause(each, PHRASE).end: each for each in theirs}.values()
        is_cut = source in gaps and not any(term.matches(end) for term in terms if not term.turns for end in ends)
        is_told = retells(shared, theirs, source) or _reorders(shared, theirs, source)
        if is_told and not (is_cut and "aside" not in reading.terms):
            return True
    return False


def _reorders(ours: Sequence[Term], theirs: Sequence[Term], source: Reading) -> bool:
    """Whether they are all of one of our clauses, and it compares nothing: "quality is its strongest point"."""
    for clause in dict.fromkeys(map(source.clause, theirs)) if "if" not in source.terms else ():
        own = inside(theirs, clause.start, clause.end)
        is_whole = all(any(map(each.matches, ours)) for each in own if not each.is_everyday)
        is_within = all(any(map(each.matches, own)) for each in ours if not each.is_everyday)
        relates = any(word.claims or "not" in word.terms for word in source.beside(clause, STATEMENT))
        if is_whole and is_within and not relates and not any(each.figure for each in own):
            return True
    return False
