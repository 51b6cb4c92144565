"""Telling general knowledge from a statement about a company, and checking the sums of a worked example."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from advisor_core.facts import GIVEN
from advisor_core.figure_check.claims import RATINGS, Claims
from advisor_core.figure_check.deciding import MOVES, PAST
from advisor_core.figure_check.evidence import Evidence
from advisor_core.figure_check.figures import DURATIONS, Figure
from advisor_core.figure_check.folding import clean, fold
from advisor_core.figure_check.matching import Stated, typed_figures
from advisor_core.figure_check.reading import Reading, inside
from advisor_core.figure_check.vocabulary import Word, vocabulary
from advisor_core.formulas import FormulaError, evaluate

MOST_OPERANDS = 6
_RESULT = re.compile(
    r"(?:\b(?:is|are|be|equals?|becomes?|gives?|makes?|get|have|buys?|worth|of|to|es|son|sera|da)|[为是到はが은는이가])"
    r" ?(?:about |roughly |around |just |unos |約|约|약 )?$"
)
_ON_A_SUM = re.compile(r"(?: (?:a|per|each) year)? on ")
_COMES_TO = re.compile(r"\b(?:cost|pay|earn|save)s? (?:you )?(?:about |roughly |around |just )?$")
_SUM = re.compile(r"(\(*\d[\d. ]*[-+*/][-+*/\d.() ]+)[=≈] ?$")
_OPERATORS = str.maketrans("×÷", "*/")
_INDEFINITE = re.compile(r"[-#>\d. ]*(?:an?|una?|some|many|most) ")
_ITS = re.compile(r"(?:(?!\b(?:an?|any|each|every) ).)*\bits ")
"""With nothing but the company for it to mean."""
_ACTS = re.compile(
    r"(?:[.-][a-z]+)?(?:'s| (?:is|has|was|had|will|can|could|should|may|[a-z]+(?:ed|s)|fell|rose|grew|lost"
    r"|tiene|esta|fue|no))\b"
)


def names_a_company(reading: Reading) -> bool:
    """Whether it names one of the evidence, or says what some other name is or does."""
    acts = (_ACTS.match(reading.folded, word.start + len(written)) for word, written in _names(reading))
    return bool(reading.companies) or any(each or not reading.text.isascii() for each in acts)


def _names(reading: Reading) -> Iterator[tuple[Word, str]]:
    """Each word that may be a company's name, and how it is written."""
    seen = [reading.text, *reading.index.typed]  # A capital tells only inside a sentence.
    for word in reading.words:
        written = reading.quote(word).removesuffix("'s")
        is_proper = written[:1].isupper() and any(re.search(rf"[a-z,] {re.escape(written)}", each) for each in seen)
        is_proper = is_proper or (written.isupper() and len(written) > 1)  # a ticker
        is_other = "institution" in word.terms or "generic" in reading.terms
        if "well_known" in word.terms or (word.foreign and is_proper and not is_other):
            yield word, written


def _is_asked_of_a_company(reading: Reading) -> bool:
    """A model that answers from memory has called no tool, so the evidence has no company."""
    questions = (Reading(text[:500], reading.index, reading.lang) for text in reading.index.typed[-1:])
    return any("lesson" not in each.terms and any(_names(each)) for each in questions)


def _tells_a_story(claims: Claims) -> bool:
    """Whether it says what has happened, what some one thing is doing, or what to do with the shares."""
    reading = claims.reading
    moves = (word for word in reading.words if word.claims & MOVES)
    has_happened = any(PAST.fullmatch(reading.quote(word)) for word in moves)
    is_definite = reading.folded.startswith("the ") and any(w.is_unknown for w in inside(reading.words, 4, 5))
    return has_happened or is_definite or bool("~should" in reading.terms and reading.terms & RATINGS)


def is_general(claims: Claims, is_marked: bool) -> bool:
    """Whether a sentence that names no company is about none. The model's own mark is never enough."""
    reading = claims.reading
    terms, opening = reading.terms, vocabulary().marks(reading.folded.lstrip("-> ")[:5])
    earlier = reading.previous.terms if reading.previous else set()
    in_an_example = "example" in terms | earlier or "if" in terms
    is_dated = "event" in terms or any(each.kind in ("date", "last", "back", "now") for each in reading.periods)
    points = "company_itself" in terms and not in_an_example
    is_generic = in_an_example or bool(terms & {"generic", "may"})
    if _ITS.match(reading.folded) and not is_generic:
        return False
    is_of_one = reading.index.companies or _is_asked_of_a_company(reading)
    if is_of_one and not is_generic and _tells_a_story(claims):
        return False
    if not (is_of_one or reading.index.entries):
        return not (points and (is_dated or not (is_marked or is_generic)))
    is_personal = "of_you" in terms and any(each.fact.source == GIVEN for each in reading.index.entries)
    if "at_hand" in terms or (is_personal and not (in_an_example or "generic" in terms)):
        return False
    first_words = reading.folded.lstrip("-> ").split()[:2]
    is_of_a_fact = "yours" in terms or any(each.entries and not each.entries[0].metric for each in claims.mentions)
    is_a_lesson = ("generic" in terms and not is_of_a_fact) or ("example" in terms and bool(reading.figures))
    if not (is_marked or is_a_lesson) or ("dire" in terms and not is_generic):
        return False
    if points and "generic" not in terms and "company_itself" in vocabulary().marks(" ".join(first_words)):
        return False  # It opens with "the company", and one is under discussion.
    if (points or ("it" in opening and not in_an_example)) and (is_dated or not is_marked or claims.false):
        return False
    # With nothing but our own words in it, "Margins fell" is about the company, however it is marked.
    is_bare = (claims.true or claims.false) and (is_dated or not claims.foreign)
    return not is_bare or "if" in terms or bool(terms & {"generic", "example"} or _INDEFINITE.match(reading.folded))


def asks_for_a_lesson(question: str, evidence: Evidence, lang: str) -> bool:
    """Whether the user asks about things in general, so that the model need not mark its answer as that."""
    reading = Reading(question[:500], evidence.index, lang)
    return bool(reading.terms & {"lesson", "lawful"}) and not (
        reading.companies or reading.terms & {"it", "company_itself"}
    )


def speaks_of_the_law(text: str) -> bool:
    """Whether it names an account or an allowance whose amounts change each year."""
    return "lawful" in vocabulary().marks(fold(clean(text)))


def is_a_count_of_shares(stated: Stated) -> bool:
    """Whether it is how many shares the user's money buys."""
    reading, figure = stated.naming.reading, stated.figure
    of_shares = any("price" in word.subjects for word in inside(reading.words, figure.end, figure.end + 12))
    prices = [entry.fact.value for entry in reading.index.by_metric.get("price", ()) if stated.is_of(entry)]
    counts = [typed.value / price for typed in typed_figures(reading) for price in prices if price]
    return of_shares and any(figure.rounds_from(count) or figure.value == int(count) for count in counts)


def may_illustrate(stated: Stated, is_marked: bool) -> bool:
    """Whether a general statement may hold this figure: not a legal limit, today's value, or a sum that is wrong."""
    reading, figure = stated.naming.reading, stated.figure
    earlier_terms = reading.previous.terms if reading.previous else set()
    is_example = bool(reading.terms & {"if", "example"}) or "example" in earlier_terms or "=" in reading.text
    is_legal = figure.kind == "money" and "lawful" in reading.terms | earlier_terms
    if figure.kind == "citation" or (is_legal and ("cap" in reading.terms or not is_example)):
        return False
    amounts = [each for each in (*reading.figures, *reading.counts) if each.kind != "citation"]
    if is_marked and not is_example and 2 < len(amounts) <= MOST_OPERANDS and not reading.terms & {"generic", "event"}:
        *given, last = sorted(amounts, key=lambda each: each.start)  # A sum that works is an example.
        if any(map(last.rounds_from, _results([each.value for each in given]))):
            return all(each.kind not in ("now", "today", "date") for each in reading.periods)
    # Beside a tool's answer, a figure that is no example would pass for part of it.
    is_current = any(period.kind in ("now", "today") for period in reading.periods)
    if not is_example and (is_current or not ("generic" in reading.terms or (is_marked and not reading.index.entries))):
        return False
    before = reading.folded[: figure.start]
    others = [each for each in reading.figures if each != figure and each.kind != "citation"]
    earlier = [*(reading.previous.figures if reading.previous and is_example and len(others) < 2 else ()), *others]
    is_last = all(e.end <= figure.start or e.kind in DURATIONS for e in others) and len(earlier) > 1 and not figure.edge
    if (result := _written_sum(reading, figure)) is not None:
        return figure.rounds_from(result)
    is_foreseen = " would " in before or _ON_A_SUM.match(reading.folded, figure.end)
    is_an_outcome = len(others) == 2 and figure.kind == "money" and is_foreseen and _COMES_TO.search(before)
    is_an_outcome = is_an_outcome or (is_example and is_last and _RESULT.search(before))
    if not (before.rstrip().endswith(("=", "≈")) or is_an_outcome):
        return True
    operands = [each.value for each in earlier if each.kind != "citation"][-MOST_OPERANDS:]
    return any(map(figure.rounds_from, (*reading.index.worked, *_results(operands))))


def _written_sum(reading: Reading, result: Figure) -> float | None:
    """The value of the sum that stands before an equals sign: `$100 ÷ $5 = 20`."""
    text = reading.folded[: result.start]
    for figure in reversed(inside(reading.figures, 0, result.start)):
        times = "*" if figure.kind == "times" else ""
        text = f"{text[: figure.start]}{figure.value * (figure.sign or 1):f}{times}{text[figure.end :]}"
    if found := _SUM.search(text.replace(" x ", "*").replace("^", "**").translate(_OPERATORS)):
        with suppress(FormulaError, ArithmeticError, ValueError, TypeError):
            return evaluate(found[1].lstrip("( ") if found[1].count("(") > found[1].count(")") else found[1], {}).value
    return None


def _results(values: Sequence[float]) -> Iterator[float]:
    """What follows from two or three figures: a sum, a share, a ratio or compound growth."""
    for a, b in permutations(values, 2):
        yield from (a + b, a - b, a * b, a * (1 + b), a * (1 - b), a * b / 12, a * 12, a / 12)
        yield from (a / b, a / b - 1, a / b / 100) if b else ()
    for a, b, c in permutations(values, 3):
        yield from (a + b + c, a * b * c)
        with suppress(ArithmeticError):
            yield from (a * (1 + b) ** c, a * (1 + b) ** c - a, a * ((1 + b) ** c - 1) / b) if b < 1 else ()
