"""What a claim is said of, and what that is compared with."""

import re
from collections.abc import Sequence

from advisor_core.figure_check.circumstances import speaking_of
from advisor_core.figure_check.deciding import JUDGEMENTS, MOVES, is_a_gap
from advisor_core.figure_check.folding import ends_with
from advisor_core.figure_check.matching import match_figures
from advisor_core.figure_check.mentions import ORDERS, Mention, facts_of, fullest
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.reading import Reading, distance, inside
from advisor_core.figure_check.vocabulary import Word, is_a

_THAT = re.compile(r"(?:that|this|which) (?:is|was|sits) ")
_GIVES_BOTH = re.compile(r"(?::|, at) $")
_AND = re.compile(r"\b(?:and|but) (?:(?:also|still|well|far) )*$")
_IT_IS = re.compile(r"it (?:is|sits|stands) ")
_IS = re.compile(r" (?:is|are)\b")
_OWNS = re.compile(r" ?| (?:in|of|en|de|del) (?:the |its |l[ao]s? |el )?|[的い은운한] ?")


def subjects_of(reading: Reading, mentions: Sequence[Mention], word: Word) -> list[Mention]:
    """What a claim is said of: the thing that it stands before, else the nearest, with those listed beside that."""
    clause = reading.clause(word)
    here = [m for m in mentions if any(clause.start <= each.start < clause.end for each in m.marks)]
    before = [m for m in here if any(clause.start <= each.start <= word.start for each in m.marks)]
    owned = [
        mention
        for mention in here
        for each in mention.marks
        if each.start > word.start and isinstance(each, Word) and _OWNS.fullmatch(reading.between(word, each))
    ]
    is_new = inside(reading.companies, clause.start, word.start)
    earlier = [m for m in mentions if m.start < clause.start and m.key != "abstract" and not is_new]
    opening = sorted(earlier, key=lambda m: m.start)[:1] if word.claims & MOVES else []
    stated = [m for m in mentions if m.stated and is_a(m.key, "change") and m in earlier + here]
    itself = [m for m in here if word in m.marks]
    if word.claims & {"loss", "positive"} and (
        reading.is_verb_last or not word.subjects
    ):  # 黒字 is of net income only if no other figure is named.
        itself = [m for m in before if m not in itself and m.key != "price" and m.entries][-1:] or itself
    unknown = {m.key for m in itself if not m.entries}  # "It was profitable that year, with net income of X."
    itself = [m for m in mentions if m.stated and m.key in unknown] or itself
    moved = [m for m in here if m.stated and m.key.startswith("start_") and word.claims & MOVES]
    found = itself or moved or owned or before or here or (opening and stated) or earlier
    if not found:  # "It rose" is said of the shares, but "the rating is positive" of nothing that code knows.
        key = "business" if word.claims & JUDGEMENTS else "price"
        key = "revenue" if word.terms & {"growing", "speed"} else key
        nouns = [w for w in inside(reading.words, clause.start, word.start) if _IS.match(reading.folded, w.end)]
        key = "" if any("company" not in each.terms and not each.hints for each in nouns) else key
        return [Mention([word], key, facts_of(reading, key, word))]
    subjects = [min(found, key=lambda mention: mention.gap_to(word))]
    for other in sorted(mentions, key=lambda mention: mention.gap_to(word)):
        is_bare = not other.stated and not any(each.claims for each in reading.beside(other.marks[0]))
        pairs = [(a, b) for a in other.marks for each in subjects for b in each.marks if distance(a, b)]
        if is_bare and any(reading.listed(a, b) or reading.listed(b, a) for a, b in pairs):
            subjects.append(other)
    return subjects


def sides_of(
    reading: Reading, mentions: Sequence[Mention], word: Word, pivot: Word, subjects: list[Mention]
) -> tuple[list[Mention], Mention | None]:
    """What is compared, and with what. Japanese and Korean name both before the verb."""
    clause = reading.clause(pivot)
    ordered = sorted((m for m in mentions if m.key != "abstract"), key=lambda m: m.gap_to(pivot))
    before = [m for m in ordered if m.start < pivot.start]
    after = [m for m in ordered if m not in before and m.gap_to(pivot) <= clause.end - pivot.end]
    first = next((each for each in reading.words if each.claims & ORDERS and each.start < clause.start), None)
    if first and ends_with(_AND, reading.folded, word.start):  # "It is below X, and above Y."
        before = sorted((m for m in before if m.start < first.start), key=lambda m: m.gap_to(first))
    start, end = (max(clause.start, pivot.start - 14), pivot.start) if reading.is_verb_last else (pivot.end, clause.end)
    other, words = inside(reading.companies, start, end)[-1:], inside(reading.words, start, end)
    is_peers = bool(other) or "peer" in terms_of(words)
    if reading.is_verb_last and not is_peers:
        before, after = before[1:] or after, before[:1]
    if before and is_a_gap(before[0], word):
        return before[:1], None  # "It is 5% above its average."
    after = [m for m in after if not (m.stated and word in m.marks and is_a(m.key, "change"))] or after
    if after and _THAT.match(reading.folded) and not before and (meant := just_said(reading, after[0])):
        return [meant], after[0]
    pair = [m for m in mentions if m.stated and m.start > pivot.start]
    if len(pair) == 2 and _GIVES_BOTH.search(reading.between(pivot, pair[0].marks[0])) and _are_alike(subjects, pair):
        return pair[:1], pair[1]
    if after and not before and _IT_IS.match(reading.folded):
        before = [Mention([word], "price", facts_of(reading, "price", word))]
    units = {each.fact.unit for mention in after[:1] for each in mention.entries}
    fitting = [m for m in before if any(each.fact.unit in units for each in m.entries)]
    left = subjects[0] if subjects[0] in fitting or (word in subjects[0].marks and subjects[0].stated) else None
    left = left or next(iter((fitting if after and after[0].stated else ()) or before or subjects))
    key = "revenue_growth" if left.key in ("revenue", "price") and "speed" in word.terms else left.key
    key = "pe_ratio" if key == "price" and is_peers else key  # One share is dearer than another by its P/E.
    if key != left.key:
        left = Mention(left.marks, key, facts_of(reading, key, left.marks[0]), frozenset({key}))
    if after and after[0].stated and after[0] is not left:
        return [left], after[0]
    if other:
        mine = [entry for entry in left.entries if entry.subject not in other[0].subjects]
        return [Mention(left.marks, key, mine)], Mention(other, key, facts_of(reading, key, word, other[0].subjects))
    given = left.name | {"growth" if "growth" in key else key}
    rights = (*after[:1], fullest(reading, [each for each in words if each != word], given))
    units = {each.fact.unit for each in left.entries}
    return [left], next((m for m in rights if m and m.key != key and {e.fact.unit for e in m.entries} & units), None)


def rivals_of(reading: Reading, figures: Sequence[Mention], word: Word, subjects: Sequence[Mention]) -> list[Mention]:
    """The one figure for two companies that a comparative leads up to: "A did better, with X against B's Y"."""
    if len(figures) != 2 or "comparative" not in word.terms or word.start > figures[0].start:
        return []
    own, other = (each.entries[0] for each in figures)
    is_of_it = subjects[0].key == own.key or (subjects[0].key == "business" and "return" in own.key)
    is_the_first = speaking_of(reading, word) == (own.subject,) and other.subject is not own.subject
    is_plain = not any("than" in each.terms and each.start < figures[0].start for each in reading.words)
    return [*figures] if is_of_it and is_the_first and is_plain and own.id == other.id else []


def _are_alike(subjects: Sequence[Mention], pair: Sequence[Mention]) -> bool:
    """Whether both figures are of the thing that is compared, as in "their betas are similar: X and Y"."""
    return all(each.key.removeprefix("peer_") == subjects[0].key for each in pair)


def just_said(reading: Reading, like: Mention) -> Mention | None:
    """The one figure of the same unit in the sentence before."""
    said = [each for each in match_figures(reading.previous) if each.entries] if reading.previous else []
    said = [each for each in said if each.entries[0].fact.unit in (e.fact.unit for e in like.entries)]
    return Mention(like.marks, said[0].entries[0].key, said[0].entries[:1]) if len(said) == 1 else None
