"""The check itself: every word of a sentence about a company must rest on a fact, on a source, or say nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from advisor_core.display import show
from advisor_core.facts import Fact
from advisor_core.figure_check import general
from advisor_core.figure_check.causes import unfounded_causes
from advisor_core.figure_check.claims import Claims
from advisor_core.figure_check.deciding import MOVES
from advisor_core.figure_check.evidence import Evidence
from advisor_core.figure_check.folding import Mark
from advisor_core.figure_check.matching import Stated, match_figures
from advisor_core.figure_check.mentions import ORDERS
from advisor_core.figure_check.misuse import misused
from advisor_core.figure_check.parts import loose_words, needing_a_source
from advisor_core.figure_check.problems import Problem
from advisor_core.figure_check.ratings import check_ratings, verdicts_in
from advisor_core.figure_check.reading import CITATION, MARKER, STATEMENT, Reading, inside
from advisor_core.figure_check.sentences import cells_as_sentences, header_of, is_row, split_sentences
from advisor_core.figure_check.support import is_ours, stand_in, support
from advisor_core.figure_check.trimming import halves
from advisor_core.figure_check.vocabulary import is_a
from advisor_core.passages import Passage
from advisor_core.units import YEARS

LONGEST_SENTENCE = 1500
MOST_FIGURES = 40
"""A sentence beyond either limit is refused unread. No reader wants it, and the limits keep the check linear."""
CONTEXT_CHARACTERS = 4000
CONTEXT_SENTENCES = 40
"""How far back to look for a table's header, or the company that "it" means."""

Teaching = Literal["never", "unmarked", "marked"]
"""Whether a sentence may be general knowledge, and if so whether it was given as such."""

# Models often write `${price}` or `{net_margin}%`, though the filled figure brings its own unit.
_WITH_UNIT = re.compile(
    rf"(?:(?:US)?[$€£¥₩] ?)?{CITATION.pattern}(?: ?[%×]|x\b| (?P<word>years|months|shares)\b| (?P<code>[A-Z]{{3}})\b)?",
    re.ASCII,
)
_ENGLISH_QUOTE = re.compile(r"""["“「«][ -~]*\b(?:the|of|and|in|to|was)\b[ -~]*["”」»]""")
_UNSUPPORTED = 'No fact or source says "{}". Keep to what the facts show, in plain words, or to a source\'s own words.'


@dataclass
class Ruling:
    """What one sentence rests on, or what is wrong with it."""

    problems: list[Problem] = field(default_factory=list)
    basis: Literal["computed", "sourced", "general"] | None = None
    """None for a sentence that asserts nothing."""
    figures: list[Stated] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    """Those that bear it out, whichever the model cited."""
    is_of_a_company: bool = False
    gives_a_rating: bool = False
    stand_in: str = ""
    """For a sentence that fails, the one that it tried to retell, or its half that holds. It is yet to be checked."""


def check(text: str, evidence: Evidence, lang: str = "en", *, before: str = "") -> list[Problem]:
    """All that the evidence does not support in a model's text, whose citations are still unfilled.

    `before` is the reply so far, when it is checked a piece at a time.
    """
    problems = []
    for sentence in split_sentences(text):
        problems += rule_on(sentence, evidence, lang, before).problems
        before = before[-CONTEXT_CHARACTERS:] + sentence
    return problems


def fill(text: str, facts: Evidence | Mapping[str, Fact], lang: str = "en", labels: Mapping[str, str] = {}) -> str:
    """Checked text with each citation replaced by its figure, and by its label too if `labels` has one for its id."""

    def figure(found: re.Match[str]) -> str:
        cited = found[1].replace("\\", "")
        name = cited.rpartition(".")[2]
        if isinstance(facts, Evidence):
            name, fact = (own[0].id, own[0].fact) if len(own := facts.index.cited(cited)) == 1 else (name, None)
        else:
            fact = facts.get(cited) or facts.get(name)
        if fact is None:
            return found[0]
        label = f" ({labels[name]})" if name in labels else ""
        is_an_age = fact.unit == YEARS and text.endswith((" age ", " retire at "), 0, found.start())
        unit = found["code"] or found["word"]
        shown = f"{fact.value:g}" if is_an_age and not unit else show(fact, lang)
        return shown + label + (f" {unit}" if unit not in (None, fact.unit) else "")

    return _WITH_UNIT.sub(figure, text)


def rule_on(
    sentence: str,
    evidence: Evidence,
    lang: str,
    before: str = "",
    teaching: Teaching = "unmarked",
    numbered: Sequence[Passage] = (),
) -> Ruling:
    """Judge one sentence. `numbered` holds the passages as the model was given them."""
    ruling = Ruling()
    context = [each[:LONGEST_SENTENCE] for each in split_sentences(before[-CONTEXT_CHARACTERS:])][-CONTEXT_SENTENCES:]
    parts = cells_as_sentences(sentence, header_of(context)) if is_row(sentence) else [sentence]
    context = [line for line in context if not (is_row(line) and is_row(sentence))]
    numbers = [int(n) for found in MARKER.finditer(sentence.strip(), 1) for n in re.findall(r"\d+", found[0])]
    cited = [numbered[number - 1] for number in numbers if 0 < number <= len(numbered)]
    teaching = "marked" if teaching != "never" and "[general]" in sentence.lower() else teaching
    teaching = "never" if numbers else teaching  # It claims a source, though that may not exist.
    lang = "en" if _ENGLISH_QUOTE.search(sentence) else lang  # Its figures are written as in English.
    is_short = len(sentence.strip()) <= LONGEST_SENTENCE
    readings = [Reading(part, evidence.index, lang, context) for part in parts if is_short]
    if not readings or any(len(reading.figures) > MOST_FIGURES for reading in readings):
        ruling.problems = [Problem("length", sentence.strip()[:40], "This is too long to check. Write it shorter.")]
    elif is_ours(fill(sentence, evidence, lang), readings[0]):
        ruling.basis, ruling.figures = "computed", [each for each in match_figures(readings[0]) if each.entries]
    else:
        for reading in readings:
            _rule(reading, ruling, teaching, cited)
        if ruling.problems and not is_row(sentence):
            holding = (each for each in halves(sentence) if _holds(Reading(each, evidence.index, lang, context)))
            ruling.stand_in = stand_in(readings[0], numbered, cited) or next(holding, "")
    ruling.problems = [replace(problem, sentence=sentence) for problem in dict.fromkeys(ruling.problems)]
    return ruling


def _holds(reading: Reading) -> bool:
    _rule(reading, ruling := Ruling(), "never", ())
    return not ruling.problems and ruling.basis == "computed"


def _rule(reading: Reading, ruling: Ruling, teaching: Teaching, cited: Sequence[Passage]) -> None:
    index, figures = reading.index, match_figures(reading)
    claims, facts = Claims(reading, figures), [each for each in figures if each.entries]
    is_example = bool(reading.terms & {"example"}) and not reading.companies
    facts = [each for each in facts if each.figure.kind == "citation" or not is_example]
    is_named = general.names_a_company(reading) or any(each.entries[0].subject in index.companies for each in facts)
    # Code knows a legal limit, and none of the law around it, so what is said of one is the model's own.
    is_of_the_law = bool(facts) and all(is_a(each.entries[0].id, "lawful") for each in facts)
    teaching = "never" if is_of_the_law and any(word.claims & ORDERS for word in reading.words) else teaching
    is_general = (
        teaching != "never" and not is_named and general.is_general(claims, teaching == "marked" or is_of_the_law)
    )
    faulty = [each for each in figures if each.problem and not general.is_a_count_of_shares(each)]
    faulty = [each for each in faulty if each.figure not in claims.worked]
    faulty = [each for each in faulty if not (is_general and general.may_illustrate(each, teaching == "marked"))]
    bars = [word for each in facts for word in each.rating_words(each.entries[:1])]
    verdicts = [word for word in verdicts_in(reading, is_general, is_named) if word not in bars]
    ruling.figures += facts
    ruling.is_of_a_company |= is_named
    ruling.gives_a_rating |= bool(verdicts) and not reading.terms & {"if", "would"}
    ruling.problems += check_ratings(claims, verdicts)
    doubts: dict[Mark, Problem] = {each.figure: each.problem for each in faulty if each.problem}
    is_of_a_plan = not index.companies and not reading.terms & {"generic", "example"}
    for word, mention in claims.false:
        if not is_general or (is_of_a_plan and (mention.entries or word.claims & {"suffices", "lacks"})):
            known = "".join(f" {entry.describe(reading.lang)}." for entry in mention.entries)
            message = f'The facts contradict "{reading.quote(word)}".{known} Say what they show.'
            doubts[word] = Problem("sign", reading.quote(word), message)
    # A source may speak of a part of the company, and so differ from our facts. Of the whole, it cannot overrule them.
    named = [each.figure for each in faulty if each.naming.candidates()]
    of_a_day = [word for word, mention in claims.false if mention.key == "price" and word.claims & MOVES and cited]
    ours_only = [each for each in doubts if each in (*named, *reading.words) and each not in of_a_day]
    ours_only = [each for each in ours_only if not _is_of_a_part(reading, each)]
    ruling.problems += [doubts.pop(each) for each in ours_only if each not in named]
    ruling.problems += [doubts.pop(each.figure) for each in faulty if each.figure.kind == "citation"]
    needs, stated = list(doubts), [each.figure for each in figures if each not in faulty]
    loose: list[Mark] = []
    if not is_general:
        for day in (p for p in reading.periods if p.kind == "date" and (p.year, p.month, p.day) not in index.dates):
            ruling.problems.append(Problem("date", reading.quote(day), f'Nothing is dated "{reading.quote(day)}".'))
        needs += needing_a_source(claims)
        ours_only += (twisted := [*misused(claims)])
        loose = [*loose_words(claims, verdicts, needs, bool(cited)), *twisted]
        for cause in unfounded_causes(claims, verdicts, [*stated, *claims.true, *verdicts, *needs]):
            text = reading.quote(cause).strip(",. ")
            ruling.problems.append(Problem("unsupported", text, f'No source gives the cause "{text}". Leave it out.'))
    ranked = [word for word in claims.true if "foremost" in word.terms]
    known_marks = [mark for each in figures if each not in faulty for mark in (each.figure, *each.words)]
    unmet, passages = support(reading, needs, loose, [*known_marks, *verdicts, *ranked], ours_only, cited)
    ruling.passages = list(dict.fromkeys([*ruling.passages, *passages]))
    ruling.problems += [problem for mark, problem in doubts.items() if mark in unmet]
    if unmet and not ruling.problems:
        text = " … ".join(dict.fromkeys(map(reading.quote, unmet)))
        ruling.problems.append(Problem("unsupported", text, _UNSUPPORTED.format(text)))
    is_its_own = not facts or (is_of_the_law and loose_words(claims, verdicts, [], False))
    if is_general and is_its_own and not (needs or (claims.true and not index.companies)):
        is_talk = reading.text.endswith(("?", "？", ":")) or reading.terms & {"aside", "speaker"}
        ruling.basis = ruling.basis if is_talk or len(reading.words) + len(figures) < 3 else "general"
    elif (stated or claims.true or verdicts or needs or loose) and ruling.basis != "general":
        ruling.basis = "sourced" if ruling.passages else "computed"


def _is_of_a_part(reading: Reading, mark: Mark) -> bool:
    """Whether it is of a time, and of something that only a source names: "sales in China fell last quarter"."""
    start, end = reading.clause(mark, STATEMENT).start, reading.clause(mark).end
    is_dated = bool(reading.figures) or any(each.kind != "now" for each in reading.periods)
    return is_dated and any(word.foreign and word != mark for word in inside(reading.words, start, end))
