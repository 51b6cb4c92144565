"""The guided dialogue: choosing tools for a message, when there is no model to choose them."""

import asyncio
import re
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.turn import Turn
from advisor_core.figure_check.folding import clean
from advisor_core.market.lookup import find_tickers, written_tickers
from advisor_core.messages import Message, composite, listing
from orchestrator.dialogue import household
from orchestrator.dialogue.accounting import in_doubt, is_for_the_glossary, left_out, securities_unused
from orchestrator.dialogue.calls import SAVING, calls_for, figures_for, for_either, one_by_one, with_figures
from orchestrator.dialogue.fixed_replies import REPLIES, WHAT_CAN_BE_TRIED, help_paragraphs
from orchestrator.dialogue.follow_ups import follow_up
from orchestrator.dialogue.intents import AGAIN, Intent, intents
from orchestrator.dialogue.literal import ONLY_LITERAL, literal_calls
from orchestrator.dialogue.matching import LOOKUPS, POSSIBLE, SURE, Context, Match, sure_of, understood
from orchestrator.dialogue.measuring import figure_asked, figure_to_offer
from orchestrator.dialogue.offers import offer, reply
from orchestrator.dialogue.reading import LONGEST, Reading, blanked, light
from orchestrator.dialogue.securities import read, unknown_name
from orchestrator.language import tr, translate
from orchestrator.language.learning import examples_in
from orchestrator.language.phrases import best_match, patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import words_of
from orchestrator.tools import glossary, profile, roles
from orchestrator.tools.calling import GROUP, LAST_CALL, NAMED, SUBJECT, Waiting, keep_waiting
from orchestrator.tools.figures import asked_in
from orchestrator.tools.measures import measures_among
from orchestrator.tools.registry import TOOLS
from orchestrator.tools.research.loop import research_calls

ADVICE = "get_investment_advice"
MOST_CHOICES = 3
_STARTS = ("get_market_overview", "plan_retirement", "analyze_budget", "generate_personalized_portfolio")
"""Offered when a message is like no tool's examples."""
_SPEAKS_OF_A_COMPANY = re.compile(
    r"\b(?i:buy|sell|is|on) \$?(?!BUY|SELL|HOLD)[A-Z]\w|\b(?!What|How|It|That)[A-Z]\w+['’]s\b"
)
"""Sets "Should I buy KO for my retirement?" apart from "Can I buy a house in Boston?"."""
_ABOUT = re.compile(r"(?i)\b(?:says? about|mentions?) (.*)")
_LIKE_A_TICKER = re.compile(r"(?<![A-Za-z])(?!BUY|SELL|HOLD|ETF|IRA|US)[A-Z]{2,5}(?![A-Za-z])")


async def route(
    context: CallbackContext, turn: Turn, waiting: Waiting | None, profile_given: bool
) -> list[FunctionCall]:
    """The tool calls that the message asks for. With none, the turn has been answered here."""
    text = turn.question
    if says(text, "help"):
        keep_waiting(context, waiting)
        return reply(turn, *help_paragraphs())
    if waiting is None and (says(text, "agreement") or (says(text, "cancel") and len(text.split()) < 4)):
        return move_on(turn)
    reading = await read(text)
    context.state[NAMED] = reading.tickers
    literal = await literal_calls(text[:LONGEST], reading, context.state.get(LAST_CALL) or {})
    return literal or await _by_examples(context, turn, reading, waiting, profile_given)


async def _by_examples(
    context: CallbackContext, turn: Turn, reading: Reading, waiting: Waiting | None, profile_given: bool
) -> list[FunctionCall]:
    text = turn.question
    known, reading = _in_context(context, reading)
    known = known._replace(lang=turn.lang, last=(context.state.get(LAST_CALL) or {}).get("name", ""))
    whole, (reading, faint) = reading, await asyncio.to_thread(_matches, reading, known)
    matches = [each for each in faint if each.chance >= POSSIBLE]
    intent = _spelled_out(text) or sure_of(matches)
    lacks_it = known.not_found and any(each.intent.fields.keys() & {"ticker", "tickers"} for each in matches[:1])
    if not lacks_it and is_for_the_glossary(intent, matches, whole):
        return [call("explain_term", term=" ".join(whole.text.split())[-200:])]
    stated = await household.stated_in(text, turn, context) if household.may_tell(text, reading) else None
    is_a_fact = stated and stated.is_no_change_to(intents()[known.last].fields if known.last in TOOLS else ())
    if not is_a_fact and (calls := follow_up(context, turn, reading, known, intent)) is not None:
        return calls
    if stated and (calls := household.calls_for(stated, intent, matches, turn, context)) is not None:
        return calls
    if (
        not intent
        or intent.name == "research_loop"
        or (intent.name != "stock_and_risk_parallel" and _is_about_research(context, text))
    ) and (calls := await research_calls(context, turn)):
        return calls
    if profile_given and not reading.tickers and (not intent or "profile" in intent.name):
        return reply(turn)
    if lacks_it:
        turn.say(turn.voice.ours(Message("I found no company or fund named {name}.", name=known.not_found)))
    if intent and intent.name in REPLIES:
        keep_waiting(context, waiting)
        return reply(turn, REPLIES[intent.name].text)
    if intent and (
        words := left_out(intent, reading, next((each.chance for each in matches if each.intent is intent), 1))
    ):
        turn.say(turn.voice.ours(Message("I cannot take this into account: {words}.", words=words)))
    elif intent and (doubted := in_doubt(intent, faint, whole, turn)):
        reading, matches = whole, doubted
    elif intent and (said := await _as_read_by(intent, reading, known, text)):
        calls = await calls_for(intent, said, known, context)
        if len(calls) > 1 and not (said.tickers or says(text, "all_of_them") or says(text, "group")):
            each_alone = {(each.args or {})["ticker"]: [each] for each in calls}
            return offer(context, turn, "Which do you mean?", each_alone | {Message("All of them"): calls})
        figures = figures_for(str(calls[0].name), reading, turn)
        figures.arguments |= stated.pay_of_both if stated and intent.name == "complete_financial_plan" else {}
        figures.unused += securities_unused(intent, whole)
        either = one_by_one(str(calls[0].name), reading, turn)
        return for_either(calls[0], either, turn, context) if either else with_figures(calls, figures, turn, context)
    return await _not_understood(context, turn, waiting, reading, known, matches)


async def _as_read_by(intent: Intent, reading: Reading, known: Context, text: str) -> Reading | None:
    """None if the tool would answer another question."""
    if intent.name in ("load_memory", "list_transactions"):  # to these a company's name is a word to look for
        return Reading(clean(text), [])
    if intent.name == "search_filings" and len(reading.tickers) > 1 and (found := _ABOUT.search(text)):
        return Reading(clean(found[1]), reading.tickers[:1])  # "what does Apple say about Google?"
    if intent.name in LOOKUPS and "=" not in text:
        topic = await asyncio.to_thread(figure_asked, reading.text, known.lang)
        return Reading(topic, reading.tickers) if topic else None
    return None if intent.name in ("what_if", AGAIN) else reading


def _in_context(context: CallbackContext, reading: Reading) -> tuple[Context, Reading]:
    """A word that nothing explains may be a company that was not found, so it is never taken for the last one."""
    last = context.state.get(LAST_CALL) or {}
    if not reading.tickers and (name := unknown_name(reading)):
        typed = re.sub(r"'s?$", "", reading.text[name.start : name.end])
        return Context(not_found=typed), Reading(blanked(reading.text, [name]), [])
    group = context.state.get(GROUP) or ()
    if (
        "tickers" in last.get("arguments", {})
        and not reading.tickers
        and not any(says(reading.text, each) for each in ("it", "own", "a_term"))
        and measures_among(reading.words)
    ):
        reading = Reading(reading.text, list(group))
    return Context(context.state.get(SUBJECT), group), reading


def _matches(reading: Reading, known: Context) -> tuple[Reading, list[Match]]:
    """What is asked or supposed is never saved."""
    text = reading.text
    is_stated = says(text, "first_person") and not says(text, "a_question")
    supposes = says(text, "trial") or not (
        is_stated if any(map(str.isdigit, text)) else re.search("profile|finances|perfil|nothing|update", plain(text))
    )
    if not (reading.tickers or reading.words) or (
        not known.last and re.fullmatch(r"\W*\d[!-~]*( (year|month)s?)?", text)
    ):
        return reading, []
    reading, matches = understood(reading, known)
    if figures_in(plain(text)) and examples_in("roles").keys() & {known.last, *(each.intent.name for each in matches)}:
        roles.learnt()  # here, so that the event loop does not wait for it
    barred = (*ONLY_LITERAL, *[household.SAVE] * supposes)
    return reading, [each for each in matches if each.intent.name not in barred]


def _spelled_out(text: str) -> Intent | None:
    return next((intents()[word] for word in re.findall(r"[a-z]+(?:_[a-z]+)+", text) if word in TOOLS), None)


def _is_about_research(context: CallbackContext, text: str) -> bool:
    follows = (context.state.get(LAST_CALL) or {}).get("name") == "research_loop"
    revises = (says(text, "add_to_plan") or says(text, "drop_from_plan") or says(text, "those")) and "watch" not in text
    return says(text, "research") or says(text, "which_of") or (follows and revises)


async def _not_understood(
    context: CallbackContext,
    turn: Turn,
    waiting: Waiting | None,
    reading: Reading,
    known: Context,
    matches: list[Match],
) -> list[FunctionCall]:
    text = turn.question
    if says(text, "thanks"):
        return reply(turn, "You are welcome.")
    likely = next((each.intent.name for each in matches if each.chance > SURE / 2), None)
    is_of_a_stock = reading.tickers or known.after == "rating" or best_match(text, "assumptions")
    if is_of_a_stock and (likely == "what_if" or (not likely and says(text, "trial") and known.after != "plan")):
        return reply(turn, WHAT_CAN_BE_TRIED)
    choices = {}
    topic = await asyncio.to_thread(figure_to_offer, reading.text) if matches else ""
    if reading.tickers and topic == reading.text:  # a figure that it names is always offered
        lookup = intents()[LOOKUPS[len(reading.tickers) > 1]]
        matches = matches if any(each.intent is lookup for each in matches) else [*matches[:2], Match(0, lookup)]
    tools = [intent for _, intent in matches if intent.name in TOOLS and intent.name != "what_if"]
    for intent in [] if waiting else tools[:MOST_CHOICES]:
        lacks_a_company = "ticker" in intent.fields and not (reading.tickers or known.subject or known.not_found)
        lacks_a_term = "term" in intent.fields and not glossary.lexicon().find(reading.words)
        if lacks_a_company or lacks_a_term or (intent.name in LOOKUPS and not topic):
            continue
        said = Reading(topic, reading.tickers) if intent.name in LOOKUPS else reading
        calls = await calls_for(intent, said, known, context)
        figures = {} if intent.name in SAVING else figures_for(str(calls[0].name), reading, turn).arguments
        choices[_label(intent, calls[0].args or {}, turn.lang)] = [
            call(str(each.name), **(each.args or {}) | figures) for each in calls
        ]
    if choices:
        return offer(context, turn, "I am not sure that I can answer that. Is one of these what you mean?", choices)
    if likely == "explain_term":
        return reply(turn, glossary.NOT_IN_THE_GLOSSARY)
    turn.say(tr("I did not understand that.", turn.lang))
    if waiting and (calls := waiting.calls()):
        return calls
    reply(turn, *help_paragraphs())
    starts: dict[str, list[FunctionCall]] = {_label(intents()[name], {}, turn.lang): [call(name)] for name in _STARTS}
    return offer(context, turn, "Or choose one of these.", starts)


def _label(intent: Intent, arguments: dict[str, Any], lang: str) -> str:
    """What the tool would answer: the figures or terms that were understood, or else one of its examples."""
    tickers = ", ".join(arguments.get("tickers") or filter(None, [arguments.get("ticker")]))
    if named := asked_in(arguments.get("topic", "")).measures:
        return composite(*filter(None, [tickers]), listing(Message(each.label) for each in named))
    if terms := glossary.lexicon().find(words_of(term := arguments.get("term", ""))):
        return composite(Message("Glossary"), listing(term[each.start : each.end] for each in terms))
    if intent.name == "apply_rule_of_thumb":  # each of its examples is of one rule
        return Message("Rule of thumb")
    label, own = translate(intent.plainest, lang), iter(tickers.split(", "))
    theirs = "|".join(Reading.of(intent.plainest).tickers)
    return re.sub(theirs, lambda found: next(own, found[0]), label) if tickers and theirs else label


def move_on(turn: Turn) -> list[FunctionCall]:
    """End the turn with an invitation to ask something else."""
    return reply(turn, "All right. What else can I do for you?")


async def ticker_arguments(text: str, field: str) -> dict[str, Any]:
    """The answer to "which company?"."""
    found = (await read(text)).tickers or await find_tickers(text)
    return {field: found if field == "tickers" else found[0]} if found else {}


async def is_another_request(context: CallbackContext, turn: Turn, waiting: Waiting) -> bool:
    """Whether a message that seems to answer the question, by holding a company or a figure, asks for other work."""
    if not (await household.stated_in(turn.question, turn, context)).could_answer(waiting.fields[0]):
        return True
    reading = await read(turn.question)
    _, matches = await asyncio.to_thread(understood, reading, Context(context.state.get(SUBJECT), lang=turn.lang))
    if (
        not (intent := sure_of(matches))
        or intent.name in (waiting.tool, AGAIN, *SAVING, *REPLIES)
        or not reading.ideas()
    ):
        return False
    if waiting.fields[0] in ("ticker", "tickers") or "ticker" in intent.fields:
        return True
    found = figures_for(intent.name, reading, turn)
    is_bare = {each.key for each in reading.ideas()} - light() <= {"budget", "my"}  # "my budget is 4,000" answers it
    return not (found.unsure or found.unused or is_bare) and bool(
        found.arguments or not any(map(str.isdigit, reading.text))
    )


def asks_for_a_verdict(text: str) -> bool:
    """Whether the message plainly asks whether to buy or sell a named security."""
    names_one = _SPEAKS_OF_A_COMPANY.search(text) or _LIKE_A_TICKER.search(text)
    return bool(names_one) and says(text, "verdict") and not says(text, "why") and not says(text, "a_term")


def plain_advice(text: str) -> list[FunctionCall]:
    """The advice call, if the message asks for advice on one written ticker and gives at most a profile.

    A model could only choose the same, and the rating would wait for it.
    """
    if len(tickers := written_tickers(text)) != 1:
        return []
    rest, requests = patterns("plain_advice")["request"].subn(" ", plain(text.replace(tickers[0], " ")))
    rest, given = patterns("plain_advice")["filler"].sub(" ", rest), profile.stated(text)
    is_the_profile = given and given == profile.mentioned(text) and profile.is_only_profile(rest)
    is_all = not re.search(r"\d" if is_the_profile else r"\w", rest)
    return [call(ADVICE, ticker=tickers[0])] if requests and is_all else []
