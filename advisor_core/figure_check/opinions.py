"""Everyday words can assert too. Those that rest on nothing need a source, however they are hedged."""

from collections.abc import Iterator, Sequence

from advisor_core.figure_check.claims import Claims
from advisor_core.figure_check.folding import Mark, fold
from advisor_core.figure_check.reading import PHRASE, STATEMENT, Reading, inside
from advisor_core.figure_check.vocabulary import Word, vocabulary

MOST_LOOSE_WORDS = 2


def needing_a_source(
    claims: Claims,
    stated: Sequence[Mark],
    verdicts: Sequence[Mark],
    doubts: list[Mark],
    is_cited: bool,
) -> list[Mark]:
    """The doubts, and all else that the facts do not bear out. They bear out the figures that are `stated`."""
    reading = claims.reading
    said = reading.index.typed if "aside" in reading.terms else []  # "I found nothing on a lawsuit."
    offered = [each.fact.label or "" for each in reading.index.entries] if said and reading.text.endswith("?") else []
    typed = fold(" ".join([*said, *offered]))
    needs = [*doubts, *(word for word in (*claims.foreign, *claims.open) if fold(reading.quote(word)) not in typed)]
    is_supposed = {"if", "may"} <= reading.terms
    is_a_sentence = reading.text.endswith((".", "。", "!")) and not (reading.text.isascii() and " " not in reading.text)
    is_talk = is_supposed or reading.terms & {"speaker", "aside"} or not is_a_sentence
    if is_cited or not is_talk:  # A heading, a question, a supposition or an offer states nothing.
        # "These figures are for 2025" rests on its date, which is checked apart.
        dates = [each for each in reading.periods if each.kind == "date" and "at_hand" in reading.terms]
        needs += _bare_statements(reading, [*stated, *claims.true, *verdicts, *needs, *dates])
    if is_cited and not (claims.figures or verdicts or needs):
        named = [mark for each in claims.mentions for mark in each.marks]
        needs += [word for word in reading.words if not (word.qualifier or word in named)]
    needs += [*claims.idle(), *_asides(claims)]
    if reading.index.companies and "aside" not in reading.terms:
        needs += [*reading.counts, *_guesses(claims, stated, verdicts)]
    return needs


def _bare_statements(reading: Reading, borne_out: Sequence[Mark]) -> list[Word]:
    """The words of each statement that nothing bears out: "revenue rose, but the outlook is uncertain"."""
    ours = [word for word in reading.words if "we" in word.terms and borne_out]
    resting = {reading.clause(each, STATEMENT) for each in (*borne_out, *ours)}
    words = [word for word in reading.words if not word.qualifier and reading.clause(word, STATEMENT) not in resting]
    return (words if len(words) > 1 else []) if borne_out else words or reading.words


def _asides(claims: Claims) -> Iterator[Word]:
    """So many everyday words beside a figure say something of their own: "it shows the press has turned against it"."""
    reading, named = claims.reading, [mark for each in claims.mentions for mark in each.marks]
    for clause in dict.fromkeys(reading.clause(each.marks[0]) for each in claims.figures):
        words = [w for w in reading.beside(clause) if not (w.qualifier or w in named or vocabulary().only_links(w))]
        words = [w for w in words if not any(each.start <= w.start < each.end for each in reading.periods)]
        yield from words if len(words) > MOST_LOOSE_WORDS and reading.text.isascii() else ()


def _guesses(claims: Claims, stated: Sequence[Mark], verdicts: Sequence[Mark]) -> Iterator[Word]:
    """What follows "may", "seems" or "I think", unless code has decided it."""
    reading = claims.reading
    for word in (word for word in reading.words if "guess" in word.terms and not reading.is_asked(word)):
        reach = reading.clause(word, PHRASE)
        start = reach.start if reading.is_verb_last else word.start
        words = inside(reading.words, start, reach.end)
        decided = [*verdicts, *(() if any(each.claims for each in words) else stated)]
        decided += () if "may" in word.terms else claims.true  # What holds today does not tell what may come.
        if not any(start <= each.start < reach.end for each in decided):
            yield from words
