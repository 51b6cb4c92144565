"""The routing that code does before any model: requests from programs, the profile, and answers to its questions."""

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.turn import Turn
from advisor_core.market.lookup import find_tickers, written_tickers
from orchestrator.conversation.requests import Advise, RunTool
from orchestrator.dialogue import household, routing
from orchestrator.dialogue.fixed_replies import WHAT_THE_CHOICES_MEAN
from orchestrator.dialogue.offers import chosen, reply
from orchestrator.dialogue.reading import LONGEST
from orchestrator.language import translate
from orchestrator.language.phrases import says
from orchestrator.tools import profile
from orchestrator.tools.arguments import ALTERNATIVES, read_arguments, read_value
from orchestrator.tools.calling import ASKED, HOUSEHOLD, SUBJECT, Unanswered, Waiting, ask_user, take_waiting
from orchestrator.tools.profile import FIELDS, is_only_profile, stated
from orchestrator.tools.registry import TOOLS
from orchestrator.tools.remote.toolset import addressed_calls


async def guide(context: CallbackContext, turn: Turn) -> list[FunctionCall]:
    """The tool calls that the message asks for, as far as code should decide."""
    match turn.request:
        case Advise(ticker=ticker):
            return [call("get_investment_advice", ticker=ticker)]
        case RunTool(name=name, arguments=arguments):
            turn.uses_model = False
            return [call(name, **arguments)]
    waiting = take_waiting(context)
    if calls := addressed_calls(turn):
        return calls
    if waiting and (choice := chosen(turn.question, waiting)) is not None:
        return choice or routing.move_on(turn)
    if waiting and says(turn.question, "cancel"):
        return routing.move_on(turn)
    waiting = None if waiting and waiting.offered else waiting
    about_profile = waiting is not None and _asks_for_profile(waiting)
    answers_it = about_profile and not _changes_the_subject(turn.question)
    given = stated(turn.question, waiting.fields if waiting and answers_it else ())
    nothing_else = bool(given) and is_only_profile(turn.question)
    is_told = given and (about_profile or not says(turn.question, "a_question"))
    if given.items() - profile.remembered(context).items() or is_told or nothing_else:
        profile.remember(context, given)
    if waiting:
        resuming = (
            _after_profile(context, turn, waiting, given) if about_profile else _after_answer(context, turn, waiting)
        )
        if (resumed := await resuming) is not None:
            return resumed
    if nothing_else:
        return reply(turn)
    context.state[ASKED] = turn.question[:LONGEST]
    if calls := routing.plain_advice(turn.question):
        return calls
    if says(turn.question, "pronoun") or says(turn.question, "compare"):
        turn.refers_to = context.state.get(SUBJECT)
    turn.needs_tool = routing.asks_for_a_verdict(turn.question)
    return [] if turn.uses_model else await routing.route(context, turn, waiting, profile_given=bool(given))


def _asks_for_profile(waiting: Waiting) -> bool:
    own_arguments = TOOLS[waiting.tool].schema.get("properties", {}) if waiting.tool and waiting.tool in TOOLS else {}
    return waiting.fields[0] in FIELDS and waiting.fields[0] not in own_arguments


def _changes_the_subject(text: str) -> bool:
    """After "What is your goal?", "AAPL dividends" is a request, and no answer."""
    return bool(written_tickers(text) or says(text, "new_request")) and not is_only_profile(text)


async def _after_profile(
    context: CallbackContext, turn: Turn, waiting: Waiting, given: dict[str, str]
) -> list[FunctionCall] | None:
    """Go on with the call that waited for the profile. None if the user has moved on to something else."""
    if not given and not turn.uses_model and says(turn.question, "unsure") and not written_tickers(turn.question):
        turn.say(translate(WHAT_THE_CHOICES_MEAN, turn.lang), gist="")
        return _ask_again(context, waiting, waiting.fields, turn)
    if not given or (says(turn.question, "verdict") and await find_tickers(turn.question)):
        return None
    if rest := [field for field in waiting.fields if field not in profile.remembered(context)]:
        return _ask_again(context, waiting, rest, turn)
    return waiting.calls() or reply(turn)


def _ask_again(context: CallbackContext, waiting: Waiting, fields: list[str], turn: Turn) -> list[FunctionCall]:
    for arguments in (waiting.arguments, *waiting.more):
        ask_user(context, Unanswered("", profile.questions(fields, turn)), waiting.tool, arguments)
    return []


async def _after_answer(context: CallbackContext, turn: Turn, waiting: Waiting) -> list[FunctionCall] | None:
    """Go on with the call that waited for an argument. None if the message does not give it."""
    is_a_change = says(turn.question, "trial") and not turn.uses_model
    if not waiting.tool or waiting.tool not in TOOLS or (turn.question.rstrip()[-1:] in "?？" and not is_a_change):
        return None
    field, schema = waiting.fields[0], TOOLS[waiting.tool].schema
    if field == HOUSEHOLD:
        return await household.saved_before(waiting.calls(), turn, context)
    if field not in schema["properties"]:
        return None
    read = read_arguments(turn.question, {**schema, "required": []}, turn.lang)
    answers = read.arguments
    if (
        answers
        and field not in answers
        and len(fitting := [each[field] for _, each in read.unsure if field in each]) == 1
    ):
        answers[field] = fitting[0]
    if field not in answers and any(is_a_change or {field, other} in ALTERNATIVES for other in answers):
        return [call(waiting.tool, **waiting.arguments | answers)]
    if field not in answers and is_a_change and turn.question.rstrip()[-1:] in "?？":
        return None
    if field not in answers and await routing.is_another_request(context, turn, waiting):
        return None
    if field in ("ticker", "tickers"):
        answers |= await routing.ticker_arguments(turn.question, field)
    elif field not in answers:
        # A lone figure answers the question, even in words that would also suit another argument.
        value = read_value(turn.question, schema["properties"].get(field, {}), turn.lang, field)
        answers = {field: value} | ({"currency": answers["currency"]} if "currency" in answers else {})
    return None if answers.get(field) is None else [call(waiting.tool, **waiting.arguments | answers)]
