"""What a question asks that a tool would leave out, so that its answer would be another question's."""

import re
from collections.abc import Sequence
from functools import cache

from advisor_core.agents.turn import Turn
from advisor_core.figure_check.folding import fold
from orchestrator.dialogue.calls import SAVING, figures_for, period_of
from orchestrator.dialogue.intents import TERM, Intent, intents, topics
from orchestrator.dialogue.matching import Match
from orchestrator.dialogue.measuring import LOOKUP, alters
from orchestrator.dialogue.reading import PAST, SUM, Reading, blanked, general, light
from orchestrator.language.learning import examples_in
from orchestrator.language.phrases import language_of, patterns, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import FILLER, Word, lexicon, word_lists, words_of
from orchestrator.tools import glossary
from orchestrator.tools.arguments import around
from orchestrator.tools.figures import asked_in
from orchestrator.tools.measures import measures, measures_among
from orchestrator.tools.registry import TOOLS
from orchestrator.tools.research.topics import topics_in
from orchestrator.tools.roles import unmarked

CERTAIN = 0.85
"""Among held-out examples, about a fifth of less likely choices were wrong if they left a word unaccounted for."""
_OF_A_TIME = {"topic", "year", "start_date", "period"}
_SCREENED = (
    "pe_ratio",
    "market_cap",
    "dividend_yield",
    "expense_ratio",
    "sector",
    "industry",
    "net_income",
    "dividends_paid",
)
_OF_THE_LAW = ("optimize_tax_strategy", "analyze_debt_vs_invest")
_BESIDE_A_TERM = "mean, explain, difference, compare, limit, max, maximum, contribution, rate, family, federal, work"
_HOW_MANY_ROWS = re.compile(r"\b(?:top|last|latest|recent) \w+|\w+ (?:biggest|largest|latest|most recent)")
_ANY_WORDS = {"query", "term", "question", "saved_by"}


def left_out(intent: Intent, reading: Reading, chance: float = 1) -> list[str]:
    """As it was typed. Numbers are accounted for with their roles, and the words about a figure by `figure_asked`."""
    question, fields = reading.question, intent.fields.keys()
    text, when, found = question.text, question.when, list[Word]()
    if intent.name == "get_segments":
        found += [each for each in question.ideas() if alters(each, text)]
    if intent.name == "screen_investments":  # it reads no statements, and no past prices
        is_calm = patterns("options")["max_beta=1"].search(fold(text)) or figures_in(fold(text))
        screened = (*_SCREENED, *("beta", "volatility") * bool(is_calm))
        found += [each for each in measures_among(question.words) if each.key in measures().keys() - screened]
        found += _kinds_unscreened(intent, question)
    if intent.name == "research_loop" and not topics_in(text):  # it would compare them on its usual topics
        found += [each for each in question.ideas() if each.key in ("place", "offering", "filed")]
    if intent.name == "explain_term":  # neither "a backdoor Roth" nor "a Roth in a divorce" asks what a Roth is
        ideas, is_of_meaning = intent.ideas(question), says(text, "a_term") or says(text, "compare")
        beside = [
            Word("", each.start - 2, each.end + 2 + 3 * text.startswith((" to ", " of "), each.end))
            for each in ideas
            if each.key == TERM
        ]
        meanings = " ".join(glossary.entries()[each.key]["meaning"] for each in glossary.lexicon().find(question.words))
        covered = intent.vocabulary | light() | {each.key for each in Reading(meanings, []).ideas()}
        own = [each for each in ideas if each.key not in covered and each.key.isascii()]
        found += [each for each in own if each.key in topics() and not is_of_meaning]
        found = found or [each for each in own if each.within(beside) and len(ideas) < 4]
    if intent.name == LOOKUP and any(each.is_filed for each in asked_in(text).measures):  # we hold no past estimates
        found += [each for each in question.ideas() if each.key in ("beat", "miss")]
    if intent.name == "optimize_tax_strategy" and len(figures_in(fold(reading.text))) == 1:  # it would be all the pay
        found += [Word("", *each.span()) for each in patterns("intents")["on_top_of_pay"].finditer(fold(text))]
    if "stock_shock" in fields and "%" in text:  # it would move every stock
        sectors = [each for name, each in patterns("options").items() if name.startswith("sector=")]
        found += [Word("", *said.span()) for each in sectors for said in each.finditer(fold(text))]
    if "month" in fields:  # it lists one month or one year
        found += [*when.spans[1:], *(each for each in when.spans if each.key in ("span", "past_week", "quarter"))]
        counts = [Word("", *each.span()) for each in _HOW_MANY_ROWS.finditer(fold(text))]
        sums = [Word("", each.start, each.end) for each in figures_in(fold(text))]  # and of any amount
        found += [each for each in sums if not each.within([*when.spans, *counts])]
    found += _foreign(intent, question, chance)
    if fields & _OF_A_TIME and not fields & _ANY_WORDS:  # these go by whole years, or back from today
        parts = [Word("", *each.span()) for each in patterns("intents")["part_of_a_year"].finditer(fold(text))]
        found += [each for each in parts if not each.within(span for span in when.spans if span.key == "this_year")]
    is_of_the_market = bool(fields & {"ticker", "tickers"}) or intent.name == "get_market_overview"
    if is_of_the_market and not fields & (_OF_A_TIME - {"period"} | _ANY_WORDS) and not says(text, "first_person"):
        found += [each for each in when.spans if each.key == "year" and not period_of(intent, when)]
    if intent.name == "compare_sector_peers":  # its peers are not its past
        found += [Word("", *each.span()) for each in patterns("intents")["of_all_time"].finditer(fold(text))]
    paid = patterns("intents")["paid_down"].findall(fold(reading.text)) if "principal" in fields else []
    held = reading.tickers if "benchmark" in fields and re.search(r"(?i)\bmy  ", text) else []  # "my KO" is none
    return [*dict.fromkeys(text[each.start : each.end] for each in found), *paid, *held]


def _kinds_unscreened(intent: Intent, question: Reading) -> list[Word]:
    """The word before "stocks", where it sets none of the screen's arguments."""
    folded, ideas = fold(question.text), question.ideas()
    options = [Word("", *said.span()) for each in patterns("options").values() for said in each.finditer(folded)]
    kinds = [each for each in ideas if any(other.key == "stocks" and other.start == each.end + 1 for other in ideas)]
    idle = intent.vocabulary | light() | general()
    return [
        each for each in kinds if each.key not in idle and not each.within([*options, *measures_among(question.words)])
    ]


def _matters(words: Sequence[Word]) -> list[Word]:
    """The topics, figures and terms among these words."""
    named = [each for each in lexicon().find(words) if each.key in topics() - {FILLER, *word_lists()["loose"]}]
    return [*named, *measures_among(words), *glossary.lexicon().find(words)]


@cache
def _heard_by(tool: str) -> frozenset[str]:
    """Every word of its examples, and what each stands for."""
    roles = map(unmarked, examples_in("roles").get(tool, ()))
    lines = map(words_of, [*intents()[tool].examples, *examples_in("tools").get(tool, ()), *roles])
    return frozenset(each.key for words in lines for each in (*words, *lexicon().find(words), *_matters(words)))


def _foreign(intent: Intent, question: Reading, chance: float) -> list[Word]:
    """What none of a tool's examples speaks of. Short of near certainty, any such word makes another question.

    A calculator is held to its topics in any case, since its numbers fit "a 1% fee on 200k" as well as they do a loan.
    """
    if intent.name in SAVING or intent.fields.keys() & {"topic", *_ANY_WORDS}:
        return []
    is_a_calculator = intent.name in examples_in("roles") and "ticker" not in intent.fields
    named = _matters(question.words) if is_a_calculator else []
    if chance < CERTAIN and language_of(question.text) == "en":
        named += [each for each in question.ideas() if each.key not in (*light(), PAST)]
    known = [each for each in named if each.key in _heard_by(intent.name)]
    sums = [Word("", each.start, each.end) for each in figures_in(fold(question.text))]  # "10k" is no filing
    return [each for each in named if not each.within([*known, *sums, *question.when.spans])]


def securities_unused(intent: Intent, reading: Reading) -> list[str]:
    """Those that the question names, where the tool has no place for any."""
    takers = {"ticker", "tickers", "holdings", "benchmark", "artifact_names", *_ANY_WORDS}
    is_of_them = intent.fields.keys() & takers or intent.name == "get_market_overview"
    return [] if is_of_them or intent.name == "show_watchlist" else reading.question.tickers


def is_for_the_glossary(intent: Intent | None, matches: Sequence[Match], reading: Reading) -> bool:
    """Whether it asks about a term, and not about anyone's money, or names a matter that its tool leaves out."""
    text, likeliest = reading.text, intent or next((each.intent for each in matches), None)
    if reading.tickers or "=" in text or not (terms := glossary.lexicon().find(reading.words)):
        return False
    if glossary.set_apart(text, likeliest.name if likeliest else None) and (likeliest or says(text, "a_question")):
        return True
    rest = Reading(blanked(text, terms), [])
    is_likeliest = likeliest and likeliest.name == "explain_term"
    ideas = {each.key for each in rest.ideas()} - (light() - ({SUM} if is_likeliest else {"i", "should", SUM}))
    is_of_the_law = bool({each.key for each in terms} & glossary.OF_THE_LAW)
    is_open = not intent or (is_of_the_law and intent.name in (*_OF_THE_LAW, "explain_term"))
    only_terms = ideas <= {PAST, *(each.key for each in Reading(_BESIDE_A_TERM, []).ideas())}
    is_of_nobody = not (says(text, "first_person") or figures_in(fold(text)))
    only_terms |= is_of_nobody and any(each.key in glossary.ANSWERED_IN_FULL for each in terms)
    return is_open and only_terms and bool(is_of_the_law or is_likeliest or not measures_among(reading.words))


def in_doubt(intent: Intent, matches: Sequence[Match], reading: Reading, turn: Turn) -> list[Match]:
    """What to offer in place of a tool that uses none of the numbers, or leaves some that another tool would use.

    Numbers outside the question, as in "I have 5,000. Is KO a good buy?", leave no doubt of what is asked.
    """
    folded, fields = fold(reading.text), intent.fields.keys()
    figures = figures_in(folded, turn.lang)
    taken = [*reading.when.spans, *measures_among(reading.words)]
    taken += [each for each in lexicon().find(reading.words) if each.key not in (FILLER, "lasting")]  # "Form 4"
    numbers = [each for each in figures if not Word("", each.start, each.end).within(taken)]
    numbers = [each for each in numbers if not (each.kind == "percent" and "topic" in fields)]  # "is it above 3%?"
    question = Word("", start := reading.text.rindex(reading.question.text), start + len(reading.question.text))
    are_holdings = len(numbers) == len(reading.tickers) > 1  # of which "how risky is that?" is asked
    is_asked_of = are_holdings or any(Word("", each.start, each.end).within([question]) for each in numbers)
    tries_every_age = intent.name == "find_plan_actions" and says(reading.text, "claiming")
    tries_every_age |= "rule" in fields and bool(patterns("options")["rule=nest_egg"].search(folded))
    if not is_asked_of or intent.name not in TOOLS or fields & _ANY_WORDS or "=" in turn.question or tries_every_age:
        return []

    def uses(name: str) -> tuple[bool, bool]:
        read = figures_for(name, reading, turn)
        placed = [each for each in read.arguments.values() if not isinstance(each, str)]
        some = bool(placed) or any(values for _, values in read.unsure)
        return some, some and not (read.unused or read.unsure)

    some, every = uses(intent.name)
    held = [Match(0, intents()["analyze_portfolio"])] * (len(reading.tickers) > 1)
    others = [each for each in (*matches, *held) if each.intent is not intent and _could_answer(each, reading)]
    rivals = [] if every else [each for each in others if uses(each.intent.name)[1]]
    contexts = [around(folded, each, figures) for each in numbers]
    is_idle = all(patterns("arguments")["age"].search(each) or "top #" in each for each in contexts)
    return [*rivals[:2], Match(0, intent)] if rivals or not (some or is_idle) else []


def _could_answer(match: Match, reading: Reading) -> bool:
    name, takes_securities = match.intent.name, match.intent.fields.keys() & {"ticker", "tickers", "holdings"}
    return name in TOOLS and name not in SAVING and bool(takes_securities or not reading.tickers)
