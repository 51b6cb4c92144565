"""Messages that mean something only after the last answer: "and AMD?", "and in 2022?", "what if I retire at 62?"."""

import re
from itertools import pairwise
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.turn import Turn
from advisor_core.figure_check.folding import clean, fold
from orchestrator.dialogue.calls import SAVING, figures_for, with_figures, worded
from orchestrator.dialogue.intents import AGAIN, Intent, intents, topics
from orchestrator.dialogue.matching import VALUING, Context
from orchestrator.dialogue.measuring import A_CHANGE
from orchestrator.dialogue.reading import LONGEST, PAST, Reading, blanked, light
from orchestrator.language.phrases import best_match, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import FILLER, Word
from orchestrator.specialists.budget.listing import category_named
from orchestrator.tools import glossary
from orchestrator.tools.arguments import ALTERNATIVES, Read
from orchestrator.tools.calling import ASKED, LAST_CALL, MOST_STOCKS
from orchestrator.tools.figures import asked_in
from orchestrator.tools.measures import Measure, measures_among

_ONLY_A_CHANGE = {
    PAST,
    *(
        each.key
        for each in Reading("not more less my same back sorry meant always, compare, better, fall, change", []).ideas()
    ),
}
_TURNS = ("and ", "what about ", "how about ")
_ONE_MATTER = ({"period", "year", "years", "tax_year", "start_date", "end_date"}, {"category", "query"}, {"month"})
"""A new value for one of a group's arguments does away with the others."""
_REWORDED = frozenset().union(*_ONE_MATTER)
_THAT_FIGURE = Word(FILLER, 0, 0)


def follow_up(
    context: CallbackContext, turn: Turn, reading: Reading, known: Context, matched: Intent | None
) -> list[FunctionCall] | None:
    """The last call again, with what the message changes. None if it is no follow-up."""
    last = context.state.get(LAST_CALL) or {}
    if assumed := _assumption(reading, known, last, bool(matched and matched.name == "what_if")):
        return assumed
    if not (intent := intents().get(last.get("name", ""))):
        return None
    name, arguments, text = intent.name, last["arguments"], reading.text
    is_again = matched is intents()[AGAIN]
    is_bare = is_again or _says_nothing(reading)
    if changed := _reworded(intent, arguments, Reading(clean(turn.question), []), reading, is_again):
        return [call(name, **changed)]
    if reading.tickers:
        return _for_other_securities(name, arguments, reading, is_again)
    terms = glossary.lexicon().find(reading.words) if name == "explain_term" else []
    if terms and _is_a_turn(text) and _says_nothing(Reading(blanked(text, terms), [])):
        return [call(name, term=text)]
    if calls := _about_that_figure(name, arguments, reading, matched):
        return calls
    if "topic" in arguments and known.group and says(text, "which") and _says_nothing(reading):
        return [
            call("compare_figures", tickers=known.group, topic=arguments["topic"], lowest_first=says(text, "lowest"))
        ]
    if arguments.get("year") and (step := says(text, "year_after") - says(text, "year_before")):
        return [call(name, **arguments | {"year": arguments["year"] + step})]
    # "What if I save 2,000 a month?" is another tool's question too, but after this one it is a change.
    is_its_own = not matched or matched.name in (name, *SAVING)
    is_turned = says(text, "what_if") and not {each.key for each in reading.ideas()} & topics() - intent.vocabulary
    is_turned = is_turned and (is_its_own or "holdings" not in intent.fields)  # "if it falls 30%" sets no limit
    is_a_change = is_bare or is_turned or (is_its_own and (says(text, "what_if") or not says(text, "a_question")))
    # "Will my money last?" is asked of the plan just made.
    is_repeated = matched is intent and last.get("used") and says(text, "a_question") and not figures_in(fold(text))
    if "=" not in turn.question and (name in SAVING or not (is_a_change or is_repeated)):
        return None
    read = figures_for(name, reading, turn, last.get("used", {}) | _numbers(arguments), arguments)
    if not (is_repeated or read.arguments or any(values for _, values in read.unsure)):
        return None
    if not is_repeated:  # what was asked is still asked, and the answer leads with it
        context.state[ASKED] = f"{turn.question} {last.get('asked', '')}"[-LONGEST:]
    kept = {key: value for key, value in arguments.items() if not _is_replaced(key, read)}
    return with_figures([call(name, **kept)], read, turn, context)


def _reworded(
    intent: Intent, arguments: dict[str, Any], typed: Reading, reading: Reading, is_again: bool
) -> dict[str, Any]:
    """The arguments with another time, category or payee, if the message says no more than that."""
    said = typed if "category" in intent.fields else reading  # to that tool a company is a payee
    new = {name: value for name, value in worded(intent, said, said.text).items() if name in _REWORDED}
    new = new if "category" in intent.fields else {name: value for name, value in new.items() if name != "query"}
    words = f"{new.get('month', '')} {new.get('query', '')}".lower()
    spent = [
        each
        for each in said.words
        if (word := said.text[each.start : each.end].lower()) in words.split()
        or ("category" in new and category_named(word))
    ]
    rest = Reading(blanked(said.text, [*spent, *said.when.spans]), [])
    is_short = _is_a_turn(said.text) or not spent
    if not new or said.tickers or figures_in(fold(rest.text)) or not (is_again or (is_short and _says_nothing(rest))):
        return {}
    replaced = {name for group in _ONE_MATTER if new.keys() & group for name in group}
    return {name: value for name, value in arguments.items() if name not in replaced} | new


def _for_other_securities(
    name: str, arguments: dict[str, Any], reading: Reading, is_again: bool
) -> list[FunctionCall] | None:
    text, ideas = reading.text, {each.key for each in reading.ideas()} - light()
    if (
        name.endswith("watchlist")
        and ideas
        and ideas <= {"sell", "remove", "fall", "add"}
        and not says(text, "a_question")
    ):
        return [
            call("add_to_watchlist" if "add" in ideas else "remove_from_watchlist", ticker=each)
            for each in reading.tickers
        ]
    is_added = says(text, "add_to_plan") or (fold(text).startswith(_TURNS) and len(reading.tickers) == 1)
    if "tickers" in arguments and is_added and ideas <= {"add", "includ", "throw"} and not reading.when:
        tickers = list(dict.fromkeys([*arguments["tickers"], *reading.tickers]))
        return [call(name, **arguments | {"tickers": tickers})] if name != "research_loop" else None
    if name == "explain_term" and _says_nothing(reading) and (asked := asked_in(arguments["term"]).measures):
        return [call(_lookup_of(asked), ticker=each, topic=_in_words(asked)) for each in reading.tickers[:MOST_STOCKS]]
    is_the_same = is_again or _says_nothing(reading) or (says(text, "trial") and "instead" in text)
    if "ticker" not in arguments or not is_the_same or reading.when or figures_in(fold(text)):
        return None
    if "topic" in arguments and (" than " in text or says(text, "compare")):
        if len(reading.tickers) > 1 and not re.search(r"(?i)\b(it|that|this)\b", text):
            return None  # a new comparison, of those that it names
        tickers = [arguments["ticker"], *reading.tickers][:MOST_STOCKS]
        return [call("compare_figures", tickers=tickers, topic=arguments["topic"])]
    return (
        [call(name, **arguments | {"ticker": each}) for each in reading.tickers[:MOST_STOCKS]]
        if is_again or _is_a_turn(text)
        else None
    )


def _about_that_figure(
    name: str, arguments: dict[str, Any], reading: Reading, matched: Intent | None
) -> list[FunctionCall]:
    """What the figure that was just given means, why it moved, or what it was at another time."""
    asked, ideas = asked_in(arguments.get("topic", "")), {each.key for each in reading.ideas([_THAT_FIGURE])}
    others = [each for each in measures_among(reading.words) if not each.within(reading.when.spans)]
    is_dated = asked.when.years or "quarter" in asked.when.named
    if others and is_dated and "ticker" in arguments and not reading.when and fold(reading.text).startswith(_TURNS):
        wanted = asked_in(reading.text).measures  # "and profit?" is of the same time
        if all(each.is_filed for each in wanted) and _says_nothing(Reading(blanked(reading.text, others), [])):
            return [call(_lookup_of(wanted), **arguments | {"topic": f"{_in_words(wanted)} {asked.when.in_words()}"})]
    if others or not asked.measures:
        return []
    named = _in_words(asked.measures)
    is_of_a_term = matched and matched.name == "explain_term" and not glossary.lexicon().find(reading.words)
    if (
        ideas & {"mean", "explain"} or (is_of_a_term and re.search(r"(?i)\b(that|it)\b", reading.text))
    ) and not ideas & topics():
        return [call("explain_term", term=named)]
    if ideas - light() == {"why"} and asked.measures[0].kind == "return" and "ticker" in arguments:
        year = {"year": asked.when.years[0]} if asked.when.years else {}
        return [call("explain_price_move", ticker=arguments["ticker"], **year)]
    is_again = matched is intents()[AGAIN]
    if says(reading.text, "year_before") and not ideas & topics() - {"earlier"} and asked.measures[0].is_filed:
        back = (
            f"in {min(asked.when.years) - 1}" if asked.when.years else f"{(asked.when.months or 0) + 12:.0f} months ago"
        )
        topic = f"{named} {'last quarter ' * ('quarter' in asked.when.named)}{back}"
    elif says(reading.text, "against_a_year_ago") and asked.measures[0].is_filed:
        topic = arguments["topic"]  # its answer gives the same period of the year before
    elif reading.when and (is_again or not ideas - light() - _ONLY_A_CHANGE - {"improve", "earlier"}):
        topic = f"{named} {reading.when.in_words()}"
    else:  # "the forward one", "per share?", "has that been climbing?"
        words = [reading.text[each.start : each.end] for each in reading.words]
        nearby = [
            *(f"{each} {kind}" for each in words for kind in (named, named.split()[-1])),
            *(f"{named} {one} {other}" for one, other in pairwise(words)),
        ]
        kinds = [found for each in nearby if len(found := asked_in(each).measures) == 1 and found != asked.measures]
        topic = _in_words(kinds[0]) if kinds else f"{named} trend" if ideas & A_CHANGE else ""
        topic *= is_again
    name = _lookup_of(asked_in(topic).measures) if "ticker" in arguments else name
    return [call(name, **arguments | {"topic": topic})] if topic else []


def _in_words(measures: list[Measure]) -> str:
    return ", ".join(each.usual_name for each in measures)


def _lookup_of(measures: list[Measure]) -> str:
    return "ask_financial_analyst" if any(each.is_filed for each in measures) else "ask_data_analyst"


def _is_a_turn(text: str) -> bool:
    """A bare name, or one after "and" or "what about". "Tell me about it" asks for something else."""
    return not says(text, "compare") and (
        says(text, "what_if")
        or says(text, "add_to_plan")
        or len(fold(text).split()) <= 2
        or "same" in text
        or "meant" in text
    )


def _says_nothing(reading: Reading) -> bool:
    return not {each.key for each in reading.ideas() if each.key.isascii()} - light() - _ONLY_A_CHANGE


def _numbers(arguments: dict[str, Any]) -> dict[str, float]:
    return {name: value for name, value in arguments.items() if isinstance(value, int | float)}


def _is_replaced(name: str, read: Read) -> bool:
    """Of two arguments that exclude each other, the newer stands."""
    return any(name in pair and pair & read.arguments.keys() for pair in ALTERNATIVES)


def _assumption(reading: Reading, known: Context, last: dict[str, Any], is_asked: bool) -> list[FunctionCall] | None:
    """A valuation's assumption to try: "what if growth is 5%?", and then "and 10%?"."""
    text = re.sub(r"(?i) (percentage )?(points?|pts)\b", "%", reading.text)
    figures = figures_in(fold(text))
    if len(figures) != 1 or figures[0].kind != "percent":
        return None
    [figure], again = figures, last["arguments"] if last.get("name") == "what_if" else {}
    is_valuing = last.get("name") in VALUING or reading.tickers
    is_tried = is_asked or says(text, "what_if") or (is_valuing and not says(text, "a_question"))
    assumption = best_match(text, "assumptions") if is_tried else None
    assumption = assumption or (again.get("assumption") if _says_nothing(reading) else None)
    is_on_a_plan = last.get("used") and not reading.tickers and not says(text, "pronoun")
    if (
        not assumption
        or is_on_a_plan
        or (says(text, "own") and not says(text, "trial"))
        or "money" in text
        or " my " in text
    ):
        return None
    around = fold(text[: figure.start] + "#" + text[figure.end :])
    sign = says(around, "more") - says(around, "less")
    if not sign and again.get("added") and _says_nothing(reading):  # "And 10%?" is as much more, too.
        sign = 1 if again["value"] > 0 else -1
    value = round(figure.value * (sign or figure.sign or 1), 10)
    ticker = next(iter([*reading.tickers, again.get("ticker") or known.subject]))
    return [
        call(
            "what_if",
            **{"ticker": ticker} if ticker else {},
            assumption=assumption,
            value=value,
            **{"added": True} if sign else {},
        )
    ]
