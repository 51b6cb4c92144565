"""Two true things do not make one the cause of the other. A source must say so, unless it explains our own verdict."""

import re
from collections.abc import Iterator, Sequence

from advisor_core.figure_check.claims import RATINGS, Claims
from advisor_core.figure_check.deciding import MOVES
from advisor_core.figure_check.folding import Mark, any_of
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.reading import PHRASE, Reading, inside
from advisor_core.figure_check.retelling import ITSELF, WORD, Term
from advisor_core.figure_check.support import sentences_about, terms_for
from advisor_core.figure_check.vocabulary import is_a, vocabulary

_BECAUSE = any_of(
    "because, due to, due primarily to, due mainly to, due in part to, owing to, thanks to, driven by, caused by,"
    " driven primarily by, driven mainly by, result of, resulted from, resulting from, attributable to, on the back of,"
    " reflects, reflecting, reflected, stems from, helped by, fuelled by, fueled by, explained by, porque, debido a,"
    " debido al, gracias a, gracias al, ya que, impulsado por, impulsados por, 因为, 由于, 得益于"
)
_THEREFORE = any_of(
    "led to, leads to, leading to, caused, causes, causing, drove, drives, driving, resulted in, resulting in,"
    " contributed to, explains, is why, provoco, 导致, ため, ので, 때문, 덕분, 인해"
)
_LINK = re.compile(
    rf"(?P<because>{_BECAUSE}|, (?:as|since)(?= (?:the|its?|our) ))|{_THEREFORE}(?![にの])|(?P<so>, so )"
)
_DESPITE = re.compile(any_of("despite, offset, offsetting, but, although, pese a, pero"))
_APPRAISALS = frozenset({"dear", "cheap", "good", "bad", "suffices", "lacks", "confidence", "framing"})


def unfounded_causes(claims: Claims, verdicts: Sequence[Mark], borne_out: Sequence[Mark]) -> Iterator[Mark]:
    """Each cause that nothing vouches for."""
    reading = claims.reading
    for link, cause, effect in _links(reading) if reading.index.companies and "aside" not in reading.terms else ():
        said = terms_of(inside(reading.words, effect.start, effect.end))
        said |= vocabulary().marks(reading.folded[effect.start : effect.end])
        is_measured = any(m.entries and "score" not in m.key and _holds(effect, m.marks) for m in claims.mentions)
        if _holds(effect, verdicts) and not said & {"not", "if", "would"}:
            keys = [m.key for m in claims.mentions if _holds(cause, m.marks)]
            is_founded = _holds(cause, borne_out) and any(is_a(key, "reason") for key in keys)
            against = {"BUY": -1, "SELL": 1}.get(next(iter(said & RATINGS), ""))
            is_founded = (is_founded and claims.leanings != {against}) or "profile_score" in keys
        elif said & MOVES and not _holds(effect, verdicts):
            is_founded = False
        elif said & _APPRAISALS or link["so"] or not (is_measured or _holds(effect, claims.foreign)):
            is_founded = bool(link["so"]) or _holds(cause, borne_out)  # A conclusion is checked like any statement.
        else:
            is_founded = False
        if not (is_founded or _is_said(reading, cause, effect)):
            yield Mark(min(link.start(), cause.start), max(link.end(), cause.end))


def _links(reading: Reading) -> Iterator[tuple[re.Match[str], Mark, Mark]]:
    """Each word that links a cause and its effect, with the two."""
    for link in _LINK.finditer(reading.folded):
        if any(word.start <= link.start() < word.end and "foremost" in word.terms for word in reading.words):
            continue
        contrast = _DESPITE.search(reading.folded, link.end())
        before, after = Mark(0, link.start()), Mark(link.end(), contrast.start() if contrast else len(reading.folded))
        if link["because"] and not link.start():  # "Because of this, that."
            comma = reading.clause(Mark(link.end() + 1, link.end() + 1), PHRASE).end
            yield link, Mark(link.end(), comma), Mark(comma, after.end)
        else:
            yield (link, after, before) if link["because"] else (link, before, after)


def _holds(stretch: Mark, marks: Sequence[Mark]) -> bool:
    return any(stretch.start <= each.start < stretch.end for each in marks)


def _is_said(reading: Reading, cause: Mark, effect: Mark) -> bool:
    """Whether one sentence of a source, or of ours, has the same cause for the same effect."""

    def side(source: Reading, stretch: Mark) -> list[Term]:
        return [t for t in inside(terms_for(source, reading), stretch.start, stretch.end) if ITSELF not in t.meaning]

    def shares(ours: Mark, same: list[Term], other: list[Term], most: float) -> bool:
        terms = side(reading, ours)
        missing = [term for term in terms if not any(map(term.matches, same))]
        is_another = any(term.kind == WORD or any(map(term.matches, other)) for term in missing)
        return len(missing) <= most * len(terms) and not is_another

    said = ((side(each, a), side(each, b)) for each in sentences_about(reading, cause) for _, a, b in _links(each))
    return any(shares(cause, why, what, 0.25) and shares(effect, what, why, 0.5) for why, what in said)
