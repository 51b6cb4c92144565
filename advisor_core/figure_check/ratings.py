"""Only the computed rating may be given or advised. Others may be denied, supposed, asked about or attributed."""

import re
from collections.abc import Iterator

from advisor_core.figure_check.circumstances import speaking_of
from advisor_core.figure_check.claims import RATINGS, Claims
from advisor_core.figure_check.folding import fold
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.problems import Problem
from advisor_core.figure_check.reading import PHRASE, STATEMENT, Reading, distance, inside
from advisor_core.figure_check.vocabulary import Word, vocabulary

_LIMITS = {"buy_below": ("BUY", {"below", "down", "low"}), "sell_above": ("SELL", {"above", "up", "high"})}
"""The rating beyond each price, and the words for that side of it."""
_ALL_THREE = re.compile(r"BUY, HOLD,? or SELL\W*$")
"""A list of what could be said."""
_WAYS = {"below", "down", "low", "above", "up", "high"}


def verdicts_in(reading: Reading, is_general: bool, is_named: bool) -> list[Word]:
    """The rating words, but for those in another sense: a company sells phones, and a saver buys bonds."""
    found: list[Word] = []
    if _ALL_THREE.search(reading.text):
        return found
    for word in (word for word in reading.words if word.terms & RATINGS):
        written, clause = reading.quote(word), reading.beside(word)
        objects = clause if reading.is_verb_last else inside(clause, word.end, word.end + 24)[:2]
        of_things = any(each.foreign or each.metrics & {"cash", "total_debt"} for each in objects)
        is_advice = "advice" in terms_of(reading.beside(word, PHRASE))
        is_a_count = any("price" in each.subjects for each in objects) and inside(
            reading.figures, word.end, word.end + 16
        )
        of_things |= written.islower() and written.isascii() and any(each.foreign for each in clause)
        is_other = (of_things and not is_advice) or is_a_count or written.lower() in ("sells", "holds", "buys")
        if is_general and reading.index.companies:  # "Buy it now" is about the company, however it is marked.
            is_other = is_other or of_things or bool(reading.terms & {"generic", "example", "if"})
        if written.isupper() or (not is_other and (is_named or reading.index.companies)):
            found.append(word)
    return found


def check_ratings(claims: Claims, verdicts: list[Word]) -> Iterator[Problem]:
    """A problem for each rating that is given as ours and was not computed, or is put at the wrong price."""
    reading = claims.reading
    for word in verdicts:
        [rating, *_] = word.terms & RATINGS
        companies = speaking_of(reading, word) or reading.index.companies
        companies = next(
            (
                c.subjects
                for c in inside(reading.companies, word.end, word.end + 1 + word.end - word.start)
                if reading.between(word, c) in (" ", " on ")
            ),
            companies,
        )
        computed = {company.rating for company in companies if company.rating}
        phrase = terms_of(reading.beside(word, PHRASE))
        is_theirs = phrase & {"analysts", "consensus_target"} and "we" not in phrase
        if reading.is_asked(word) or "~whether" in phrase:
            continue
        if is_theirs:
            said = (terms_of(vocabulary().read(fold(text))) for company in companies for text in company.wording)
            theirs = {view for terms in said if "analysts" in terms for view in terms & RATINGS}
            if not theirs:
                yield Problem("unsupported", reading.quote(word), "The analysts' rating is not known. Leave it out.")
            elif (rating in theirs) == bool(reading.governed(word, "not")):
                yield Problem("rating", reading.quote(word), f"The analysts' rating is {' or '.join(sorted(theirs))}.")
        elif not (computed and _is_consistent(claims, word, rating, computed)):
            advice = f"The computed rating is {' or '.join(sorted(computed))}." if computed else "None was computed."
            text = reading.quote(word)
            yield Problem("rating", text, f'"{text}" is not the rating at that price. {advice} Advise nothing else.')


def _is_consistent(claims: Claims, word: Word, rating: str, computed: set[str]) -> bool:
    reading = claims.reading
    stretch, words = reading.clause(word, STATEMENT), reading.beside(word, STATEMENT)
    limits = [
        m for m in claims.figures if m.key in (*_LIMITS, "turning_point") and stretch.start <= m.start < stretch.end
    ]
    is_denied = bool(reading.governed(word, "not"))
    if is_denied and not limits:
        return computed != {rating} and "if" not in reading.terms
    if "~between" in terms_of(words) and terms_of(words) & {"profile_score", "buy_score", "sell_score"}:
        return computed == {"HOLD"}
    ways = [each for each in words if each.claims & _WAYS]
    if not limits:  # "It would be a BUY if the price fell."
        names_a_price = any(m.key in ("fair_value", "target_price") for m in claims.mentions)
        is_supposed = "may" in terms_of(words) and terms_of(words) & {"if", "require"} and not names_a_price
        is_dearer = any(each.claims & _LIMITS["sell_above"][1] for each in ways)
        of_price = any(mention.key == "price" for mention in claims.mentions)
        fits = bool(ways) and of_price and (rating == "HOLD" or is_dearer == (rating == "SELL"))
        return computed == {rating} or bool(is_supposed and fits)
    limit = min(limits, key=lambda m: (reading.clause(m.marks[0]) != reading.clause(word), distance(m.marks[0], word)))
    if limit.key not in _LIMITS:
        return True
    beyond, side = _LIMITS[limit.key]
    way = min(ways, key=lambda each: distance(each, limit.marks[0]), default=None)
    is_beyond = bool(way.claims & side) if way else bool(reading.terms & {"may", "require", "if"})
    if computed == {rating} == {beyond} and way and way.claims <= {"up", "down"}:  # It need not move to be that.
        return False
    if is_denied:  # "It would no longer be a BUY above that."
        return rating == beyond and not is_beyond
    is_apart = reading.clause(limit.marks[0], PHRASE) != reading.clause(word, PHRASE)  # "It is a HOLD, and…"
    return is_beyond if rating == beyond else (is_apart and rating in computed) or (rating == "HOLD" and not is_beyond)
