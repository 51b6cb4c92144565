"""Which words of a sentence the facts account for. All the rest need a source, however plain or hedged they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from advisor_core.figure_check.claims import Claims
from advisor_core.figure_check.deciding import degrees_of, worth
from advisor_core.figure_check.evidence import Entry
from advisor_core.figure_check.figures import DURATIONS
from advisor_core.figure_check.folding import Mark, ends_with, fold
from advisor_core.figure_check.joints import Part, loose_ends
from advisor_core.figure_check.matching import SUM
from advisor_core.figure_check.mentions import Mention
from advisor_core.figure_check.reading import STATEMENT
from advisor_core.figure_check.support import repeated
from advisor_core.figure_check.vocabulary import Word, is_a
from advisor_core.units import FRACTION

_PARTICLES = frozenset({"we", "advice", "may", "if", "than", "pays", "total", "will", "per_share", "year", "average"})
"""In Chinese, Japanese and Korean these join parts too, as do the plain words, which are not read at all."""
_WEIGHS = re.compile(r"(?:risk|concern|issue|problem|reason|downside)s?(?! factors)|worry")
_ONLY = re.compile(r"\b(?:only|just|solo|apenas)(?: el)? $")


def needing_a_source(claims: Claims) -> list[Mark]:
    """The words that are in no table, the claims that code cannot decide, and counts of a company's things."""
    reading = claims.reading
    is_aside, is_a_question = "aside" in reading.terms, reading.text.endswith("?")
    said = reading.index.typed if is_aside else []  # "I found nothing on a lawsuit."
    offered = [each.fact.label or "" for each in reading.index.entries] if said and is_a_question else []
    typed = fold(" ".join([*said, *offered]))
    needs = [word for word in (*claims.foreign, *claims.open) if fold(reading.quote(word)) not in typed]
    if not reading.index.companies:  # A word of another label may lengthen a name: "catch-up contribution".
        ends = {mark.end + 1 for each in claims.figures for mark in each.marks[1:]}
        needs = [w for w in needs if w.claims or w.start not in ends or w.terms.isdisjoint(reading.index.by_term)]
    if not (reading.index.companies or reading.figures):  # It may ask the user anything of their own.
        asks, begs = "speaker" in reading.terms, reading.folded.startswith(("tell me ", "give me ", "let me know "))
        return [e for e in needs if not (reading.is_asked(e) or (asks and e.foreign and (begs or not e.is_unknown)))]
    return [*needs, *(reading.counts if reading.index.companies and not is_aside else ())]


def loose_words(claims: Claims, verdicts: Sequence[Mark], needs: Sequence[Mark], is_cited: bool) -> list[Mark]:
    """Those that are neither a part nor a joint."""
    reading = claims.reading
    parts, ours = _parts(claims, verdicts, needs), repeated(reading)
    loose = [*loose_ends(reading.folded, parts, _what_holds(claims, verdicts, needs, ours))]
    unspaced = [word for word in reading.words if not reading.folded[word.start].isascii()]
    loose += [word for word in unspaced if word.terms.isdisjoint(_PARTICLES) and not _is_within(word, parts)]
    loose = [word for word in loose if not _is_within(word, ours)]
    is_a_sentence = reading.text.endswith((".", "。", "!")) and not (reading.text.isascii() and " " not in reading.text)
    if is_cited or (is_a_sentence and not reading.terms & {"speaker", "aside"}):
        return loose
    # A heading, a question or an offer states nothing, unless it gives a fact or relates two.
    facts = (*(each.marks[0] for each in claims.figures), *claims.true, *verdicts)
    resting = {reading.clause(each, STATEMENT) for each in facts}
    names = sorted((each.marks[0] for each in claims.mentions if each.entries), key=lambda each: each.start)
    gaps = [Mark(a.end, b.start) for a, b in pairwise(names) if reading.clause(a) == reading.clause(b)]
    weighs = [each for each in loose if {"aside", "not"} <= reading.terms and _WEIGHS.match(reading.folded, each.start)]
    loose = [e for e in loose if reading.clause(e, STATEMENT) in resting or _is_within(e, gaps) or e in weighs]
    return [each for each in loose if not reading.is_asked(each)]


def _is_within(word: Mark, stretches: Sequence[Mark]) -> bool:
    return any(each.start <= word.start < word.end <= each.end for each in stretches)


def _parts(claims: Claims, verdicts: Sequence[Mark], needs: Sequence[Mark]) -> list[Part]:
    """A later kind takes the place of an earlier."""
    reading, parts = claims.reading, {}

    def add(marks: Iterable[Mark], kind: str, of: Mention | None = None) -> None:
        figure, is_an_estimate = of.marks[0] if of else None, bool(of and is_a(of.key, "estimate"))
        parts.update({(m.start, m.end): Part(m.start, m.end, kind, figure, is_an_estimate) for m in marks})

    if not reading.index.companies:  # A plan is spoken of in the words of its labels, short of naming its goal.
        labelled = (word for word in reading.words if word.terms & reading.index.by_term.keys())
        add((word for word in labelled if not (word.qualifier or "goal" in word.terms)), "S")
    add(claims.used, "N")
    add((*reading.counts, *needs), "S")
    add(reading.figures, "F")
    for each in claims.spoken_of:
        near = (word for mark in each.marks for word in reading.beside(mark))
        add((word for word in near if any(_is_in_a_name(word, entry) for entry in each.entries)), "N", each)
        add(each.marks, "N", each)
        if each.stated:
            only = ends_with(_ONLY, reading.folded, each.start)
            add([Mark(*only.span())] if only and claims.level(each) <= 0 else [], "F", each)
            add(each.marks[:1], "F", each)
            add(each.marks if each.entries[0].fact.unit in DURATIONS else (), "T")
    is_dated = reading.figures or claims.true or claims.false or verdicts or needs  # Else nothing checks a time.
    add((each for each in reading.periods if (is_dated and each.kind != "now") or each.kind == "date"), "T")
    add((*reading.harmless, *(word for word in reading.words if "~period" in word.terms)), "T")
    for claim in (*claims.true, *(word for word, _ in claims.false), *claims.supposed):
        add((word for word in reading.beside(claim) if word.terms & {"always", "than", "growing"}), "K")
        add((claim, *degrees_of(reading, claim)), "K")
    add((each for word in verdicts for each in reading.governed(word, "not")), "K")
    add(verdicts, "R")
    add(reading.companies, "C")
    return [each for each in parts.values() if reading.quote(each).lower() != "we"]


def _is_in_a_name(word: Word, entry: Entry) -> bool:
    return any(word.terms & name for name in (entry.labels if "price" in word.terms else entry.names))


def _what_holds(claims: Claims, verdicts: Sequence[Mark], needs: Sequence[Mark], ours: Sequence[Mark]) -> set[str]:
    """The figures that it speaks of, and the other conditions of `joints.toml` that it meets."""
    reading, facts = claims.reading, [each.entries[0] for each in claims.figures]
    levels = {claims.level(each) * worth(each.key) for each in claims.figures}
    leanings = claims.leanings - {0} or levels - {0} or {-1 if needs or ours else 0}
    companies, is_typed = reading.index.companies, any(each.kind != "citation" for each in reading.figures)
    is_a_plan = not companies or any(each.is_personal or each.subject not in companies for each in facts)
    conditions = {
        "rating": verdicts,
        "adverse": leanings == {-1},
        "favourable": leanings == {1},
        "typed": is_typed,
        "users": is_typed and not (facts or needs),
        "yearly": any(each.fact.unit == FRACTION and is_a(each.key, "yearly") for each in facts),
        "sum": any(each.id.startswith(SUM) for each in facts),
        "follows": len(claims.supposed) > 1 and len({*claims.supposed.values()}) == 1 and "if" in reading.terms,
        "retold": needs,
        "several": len(facts) != 1,
        "alone": all(n < 2 for n in Counter(reading.clause(each.marks[0]) for each in claims.mentions).values()),
        "runner_up": claims.names_the_runners_up() or any("order" in word.claims for word in claims.true),
        "filed": any(passage.form for each in companies for passage in each.passages),
        "plan": is_a_plan and not verdicts,
    }
    named = {each.key for each in claims.spoken_of} | (reading.terms & {"if", "analysts"} if verdicts else set())
    return named | {name for name, holds in conditions.items() if holds}
