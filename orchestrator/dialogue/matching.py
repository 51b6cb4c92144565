"""Which tool a message asks for: learnt from the tools' own examples and `language/examples/`."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from orchestrator.dialogue.features import SECURITY, features_of, stems_of, unnamed, with_an_aside
from orchestrator.dialogue.fixed_replies import REPLIES
from orchestrator.dialogue.intents import AGAIN, MEASURE, PARTICLE, Intent, intents, topics, weight_of
from orchestrator.dialogue.measuring import LOOKUP, OTHER, figure_asked
from orchestrator.dialogue.reading import PAST, SUM, Reading, blanked, light
from orchestrator.language.learning import Classifier, examples_in
from orchestrator.language.phrases import language_of, says
from orchestrator.language.words import Word, words_of
from orchestrator.tools import glossary, roles
from orchestrator.tools.measures import measures_among

SURE, POSSIBLE, FAINT = 0.68, 0.08, 0.02
"""A chance from the first is acted on, from the second offered, and from the third offered if the numbers fit it."""
LEAST_EXAMPLES = 30
"""A tool with fewer has them repeated, so that a new one is not drowned out."""
NONE = "none"

LOOKUPS = (LOOKUP, "compare_figures")
UNSPOKEN = "it"
"""In place of a count of securities: none is named, and one is under discussion."""

VALUING = ("get_investment_advice", "explain_rating", "what_if")
_KINDS_OF_ANSWER = ("figure", "rating", "company", "plan")
_ONE_BY_ONE = (
    "get_investment_advice",
    "ask_news_analyst",
    "add_to_watchlist",
    "remove_from_watchlist",
    "get_risk_factors",
)


class Context(NamedTuple):
    """What the conversation supplies."""

    subject: str | None = None
    group: Sequence[str] = ()
    lang: str = "en"
    not_found: str = ""
    """What seems to be a company's name in the message, though no source knows it."""
    last: str = ""
    """The tool that last answered."""

    @property
    def compared(self) -> Sequence[str]:
        """The securities of the last answer, if it set several side by side."""
        return self.group if self.last in intents() and "tickers" in intents()[self.last].fields else ()

    @property
    def after(self) -> str:
        """The kind of its answer."""
        fields = intents()[self.last].fields if self.last in intents() else {}
        is_of_kind = (
            "topic" in fields,
            self.last in VALUING,
            fields.keys() & {"ticker", "tickers"},
            "currency" in fields or "changes" in fields or "sector" in fields,
        )
        return next((kind for kind, fits in zip(_KINDS_OF_ANSWER, is_of_kind, strict=True) if fits), "")


class Match(NamedTuple):
    """An intent, and the chance that it is meant."""

    chance: float
    intent: Intent


@cache
def _declared() -> list[tuple[str, int, str]]:
    found = [(Reading.of(each), name) for name, intent in intents().items() for each in intent.examples]
    return [(reading.text, min(len(reading.tickers), 2), _label(name)) for reading, name in found]


def _label(name: str) -> str:
    """A figure's analyst follows from the figure."""
    return LOOKUP if name == "ask_financial_analyst" else name


def _examples() -> Iterator[tuple[str, int | str, str, str]]:
    """Some are also said as a follow-up would be, with an aside, or of a company that was not found."""
    written = {name: lines for name, lines in examples_in("tools").items() if name in (*intents(), NONE)}
    lines = [(line, name) for name, each in written.items() for line in each]
    lines += [(roles.unmarked(line), name) for name, each in examples_in("roles").items() for line in each]
    for name, each in examples_in("measures").items():
        lines += [(line, "compare_figures" if unnamed(line)[1] > 1 else LOOKUP) for line in each if name != OTHER]
    for line, name in lines:
        chance = random.Random(name + line)  # its own, so that a new example leaves the others as they were
        after, is_a_follow_up, line = line.rpartition(">> ")
        (text, named), draw = unnamed(line), chance.random()
        if is_a_follow_up:  # of a line with its numbers marked, the same tool is meant again
            known = Context(subject=None if after.strip() in ("", "plan") else "it")
            said = text, _count(Reading(text, ["KO", "PEP"][:named]), known), after.strip() or "plan"
            yield from [(*said, name if after else AGAIN)] * 2
            continue
        after, count = chance.choice(_KINDS_OF_ANSWER), UNSPOKEN if not named and draw < 0.3 else named
        yield with_an_aside(text), count, after * (draw < 0.3 or draw > 0.8), name
        if named == 1 and draw < 0.45:
            subject, owner = chance.choice((("it", "its"), ("they", "their"), ("that", "the"), ("", "")))
            spoken = SECURITY.sub(subject, line.replace("KO's", owner))
            yield spoken, UNSPOKEN if draw < 0.38 else 0, after * (draw < 0.38), name
    for text, named, name in _declared():
        for _ in range(1 if name in written else -(-LEAST_EXAMPLES // len(intents()[name].examples))):
            yield text, named, "", name
        chance = random.Random(name + text)
        is_unspoken = named < 2 and (not named or "ticker" in intents()[name].fields)
        yield text, UNSPOKEN if is_unspoken else named, chance.choice(_KINDS_OF_ANSWER), name


@cache
def _tools(english: bool) -> Classifier:
    examples = ((features_of(text, named, english, after), name) for text, named, after, name in _examples())
    return Classifier.kept("tools" if english else "ideas", examples, repr(_declared()))  # a plugin adds its own


@cache
def _word_for_word() -> dict[tuple[str, ...], list[tuple[int, str]]]:
    found: dict[tuple[str, ...], list[tuple[int, str]]] = {}
    for text, named, name in sorted(_declared(), key=lambda each: each[1]):
        found.setdefault(_wording(words_of(text)), []).append((named, name))
    return found


def _gist(reading: Reading) -> frozenset[str]:
    return frozenset(each.key for each in reading.ideas() if weight_of(each.key) > PARTICLE) - (light() - {"much"})


@cache
def _gists() -> dict[frozenset[str], list[tuple[int, str]]]:
    found: dict[frozenset[str], list[tuple[int, str]]] = {}
    for text, named, name in _declared():
        found.setdefault(_gist(Reading(text, [])), []).append((named, name))
    return found


def _idea_for_idea(reading: Reading, named: int | str) -> list[str]:
    """The tools with an example that says the same in other words, or in another language."""
    alike = _gists().get(gist, ()) if (gist := _gist(reading)) else ()
    return [name for count, name in alike if count == named or (named == UNSPOKEN and count < 2)]


def _wording(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple(each for each in stems_of(words) if each not in ("and", "or", "of", "for", "on"))


def _count(reading: Reading, known: Context) -> int | str:
    """How many securities the message is about."""
    named, text = len(reading.tickers), reading.text
    is_a_rival = known.subject not in (None, *reading.tickers) and (says(text, "compare") or " than " in text)
    if (named == 1 and is_a_rival and (re.search(r"(?i)\b(it|that)\b", text) or len(text.split()) < 4)) or (
        not named and known.group and says(text, "group") and not says(text, "own")
    ):
        return 2
    return min(named, 2) or int(bool(known.not_found)) or (UNSPOKEN if known.subject or known.compared else 0)


def understood(reading: Reading, known: Context) -> tuple[Reading, list[Match]]:
    """The message less any asides, and the possible intents, likeliest first. Its first use takes seconds."""
    question = reading.question
    reading, rest = Reading(reading.text, question.tickers), Reading(reading.text.replace(question.text, " "), [])
    whole = _of_its_securities(reading, known)
    if not rest.words or not (intent := sure_of(alone := _of_its_securities(question, known))):
        return reading, whole
    matters = {each.key for each in rest.ideas()} & {*topics(), SUM} or rest.when or measures_among(rest.words)
    agrees = whole and intent is whole[0].intent
    if not (agrees or (alone[0].chance == 1 and not matters)):
        return reading, whole
    names_it = measures_among(question.words) or glossary.lexicon().find(question.words)
    is_enough = (
        names_it and not (says(question.text, "back_then") or rest.when.named - {"since", "ago"})
    ) or not matters
    return question if is_enough and intent.fields.keys() & {"topic", "term"} else reading, alone


def _of_its_securities(reading: Reading, known: Context) -> list[Match]:
    named, text = _count(reading, known), reading.text
    if (
        len(reading.tickers) > 1
        and " and " in text
        and not re.search(r"(?i)\b(best|out of|between)\b", text)
        and not any(says(text, each) for each in ("compare", "group", "sell"))
    ):
        intent = sure_of(of_each := _ranked(reading, known, 1))  # "Should I buy KO and PEP?" is two questions
        if intent and intent.name in _ONE_BY_ONE:
            return of_each
    if named == 2 and not reading.tickers and not says(text, "which"):  # "Watch them both."
        intent = sure_of(of_each := _ranked(reading, known, UNSPOKEN))
        if intent and intent.name in _ONE_BY_ONE and intent.name not in VALUING:
            return of_each
    is_of_a_figure = measures_among(reading.words) and not (says(text, "first_person") or reading.has_a_sum)
    if known.not_found and not is_of_a_figure and (intent := sure_of(of_none := _ranked(reading, known, 0))):
        is_of_a_company = intent.fields.keys() & {"ticker", "tickers", "term"} or intent.name in REPLIES
        if not is_of_a_company:  # the name may be a child's
            return of_none
    return _ranked(reading, known, named)


def _ranked(reading: Reading, known: Context, named: int | str) -> list[Match]:
    """A tool's own example, word for word, is certain. So is a figure's name beside a security's."""
    same = _word_for_word().get(_wording(reading.words), ())
    named_one = reading.tickers or (named == 1 and known.not_found)
    if name := next((name for count, name in same if count == named or (named in (0, UNSPOKEN) and count < 2)), None):
        return [Match(1, intents()[name])]
    terms = [] if named_one else glossary.lexicon().find(reading.words)
    is_only_a_term = terms and says(reading.text, "a_term") and not Reading(blanked(reading.text, terms), []).ideas()
    if is_only_a_term or (terms and says(reading.text, "its_meaning")):
        return [Match(1, intents()["explain_term"])]
    english = language_of(reading.text, known.lang) == "en"
    ideas = {each.key for each in intents()[LOOKUP].ideas(reading) if weight_of(each.key) > PARTICLE}
    is_a_turn = known.after == "figure" and says(reading.text, "what_if")
    is_of_one = named_one or (named == UNSPOKEN and (says(reading.text, "pronoun") or not english or is_a_turn))
    if is_of_one and ideas - {"how", "much", "show", PAST} == {MEASURE}:
        return [Match(1, intents()[LOOKUPS[named == 2]])]
    chances = _tools(english).chances(features_of(reading.text, named, english, known.after))
    for one, other in (
        (AGAIN, known.last),
        ("compare_stocks", "compare_investments"),
    ):  # either makes much the same call
        if chances[one] > POSSIBLE and chances.get(other, 1) < SURE and other not in (*LOOKUPS, "search_filings"):
            chances[one] += chances.pop(other)
    # Lookups have the most examples, so they take a share of any odd message. Without a figure they cannot be meant.
    for lookup in LOOKUPS:
        if POSSIBLE < chances[lookup] < 0.5 and not figure_asked(reading.text, known.lang):
            rest = 1 - chances.pop(lookup)
            chances = {name: chance / rest for name, chance in chances.items()}
    alike = {name: chances.get(name, 0) for name in _idea_for_idea(reading, named)}
    if alike and (not english or max(chances.values()) < SURE):
        return [Match(1, intents()[max(alike, key=alike.__getitem__)])]
    if chances[NONE] >= SURE:
        return []
    possible = [name for name, chance in chances.items() if chance >= FAINT and name != NONE]
    return sorted((Match(chances[name], intents()[name]) for name in possible), key=lambda each: -each.chance)


def sure_of(matches: Sequence[Match]) -> Intent | None:
    """The likeliest, if it is likely enough."""
    return matches[0].intent if matches and matches[0].chance >= SURE else None
