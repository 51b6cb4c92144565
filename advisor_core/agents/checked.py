"""ADK agents that work with or without a model, and whose every sentence has passed the figure check."""

import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from google.genai.types import FunctionCall

from advisor_core.agents.calculator import Calculator
from advisor_core.agents.failures import ModelError
from advisor_core.agents.history import GIST, TRACE, contents_for, message
from advisor_core.agents.prose import ProseGate, checked, language_name, prompt
from advisor_core.agents.settings import ModelSettings
from advisor_core.agents.turn import REMEMBERED_ANSWERS, Turn, turn_by_id, turn_of
from advisor_core.errors import AdvisorError, BadInput
from advisor_core.market.lookup import find_securities, find_tickers, resolve, written_tickers
from advisor_core.market.tickers import normalize
from advisor_core.messages import ByScreen, Message, sentences

MOST_TYPED = 8  # each may cost a request to the source
_ARGUMENTS = ("ticker", "tickers", "peers")


async def keep_typed_tickers(calls: Sequence[FunctionCall], turn: Turn) -> None:
    """Put a typed ticker that the model has passed over in the place of one that the message does not name.

    Once each typed ticker has gone to a tool, the model may add others, such as a peer.
    """
    typed = [_symbol(word) for word in written_tickers(turn.question)[:MOST_TYPED]]
    _note_passed(calls, turn)
    if not (skipped := [each for each in dict.fromkeys(typed) if each not in turn.passed_tickers]):
        return
    if not (slots := [(call.args, key) for call in calls if call.args for key in _ARGUMENTS if call.args.get(key)]):
        return
    listed = {each: await _listed(each) for each in skipped}
    named = {*typed, turn.refers_to}
    with suppress(AdvisorError):
        named.update(await find_tickers(turn.question))
    names_nothing_else = len(named - {None}) == 1
    discussed = {finding.answer.ticker for finding in turn.known()}
    missing = [each for each in skipped if listed[each] not in turn.passed_tickers]

    def corrected(passed: object) -> object:
        if (symbol := _symbol(passed)) in named or re.search(rf"\b{re.escape(symbol)}\b", turn.question.upper()):
            return passed
        # Capitals that no market lists may be jargon, as in "and the WACC?", which is no change of subject.
        usable = [each for each in missing if listed[each] or (names_nothing_else and symbol not in discussed)]
        if not usable:
            return passed
        missing.remove(usable[0])
        turn.passed_tickers.add(usable[0])
        turn.notify(
            Message("The model chose another security, so the one that you wrote is used: {ticker}.", ticker=usable[0])
        )
        return listed[usable[0]] or usable[0]

    for arguments, key in slots:
        value = arguments[key]
        arguments[key] = [corrected(each) for each in value] if isinstance(value, list) else corrected(value)


def _note_passed(calls: Sequence[FunctionCall], turn: Turn) -> None:
    """A ticker counts in any argument, as a benchmark or a holding, but not inside a sentence, such as a topic."""

    def note(value: object) -> None:
        if isinstance(value, dict):
            note([*value, *value.values()])
        elif isinstance(value, list):
            for each in value:
                note(each)
        elif isinstance(value, str):
            turn.passed_tickers.add(_symbol(value))

    note([list((call.args or {}).values()) for call in calls])


def _symbol(text: object) -> str:
    try:
        return normalize(str(text))
    except BadInput:
        return str(text)


async def _listed(symbol: str) -> str | None:
    """The listing's ticker, or None if there is none. With the source down, the user is taken at their word."""
    try:
        return (await resolve(symbol)).symbol
    except BadInput:
        return None
    except AdvisorError:
        return symbol


async def _learn_names(turn: Turn) -> None:
    """An answer may hold only a ticker, where a model will write of "Exxon" because the user did."""
    if turn.names is None and turn.evidence(turn.known()).subjects.keys() - {None}:
        turn.names = {}
        for text in dict.fromkeys([*turn.user_texts[-REMEMBERED_ANSWERS:], turn.question]):
            with suppress(AdvisorError):
                for each in await find_securities(text):
                    turn.names.setdefault(each.symbol, []).append(text[each.start : each.end])


MAX_CALLS_AT_ONCE = 6
_INVOCATION = "invocation"

Guide = Callable[[CallbackContext, Turn], Awaitable[list[types.FunctionCall]]]
"""Code's part in routing a turn. It returns tools to call, or concludes the turn, or leaves it to the model.

It is asked before the model is. With no model, or after one has failed, `turn.uses_model` is false, and it must decide.
"""


def call(tool: str, /, **arguments: Any) -> types.FunctionCall:
    """A tool call that code has chosen."""
    return types.FunctionCall(name=tool, args=arguments)


def checked_agent(
    name: str,
    description: str,
    instruction: Callable[[ReadonlyContext], str],
    guide: Guide,
    tools: Sequence[Any] = (),
    **options: Any,
) -> LlmAgent:
    """An agent on the configured model, with these tools and the calculator. `options` go to ADK's `LlmAgent`."""
    steering = _Steering(instruction, guide)
    return LlmAgent(
        name=name,
        description=description,
        model=CheckedModel(model="advisor"),
        include_contents="none",  # the callback supplies them and the instruction, in fewer tokens
        before_model_callback=steering.before_model,
        on_model_error_callback=steering.on_model_error,
        before_tool_callback=_refuse_unknown_agent,
        tools=[*tools, Calculator()],
        **options,
    )


class CheckedModel(BaseLlm):
    """The configured model, behind the figure check.

    The check is here and not in `after_model_callback`, since ADK gives a raw response to plugins and to its tracing
    before that callback runs.
    """

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse]:
        turn = turn_by_id((llm_request.config.labels or {})[_INVOCATION])
        llm_request.config.labels = None
        await _learn_names(turn)
        gate = ProseGate(turn)
        gate.closed = turn.needs_tool and not turn.chosen_by_model
        calls: list[types.Part] = []
        before = turn.usage
        turn.new_paragraph()
        async with aclosing(checked(llm_request, gate)) as pieces:
            async for piece in pieces:
                if isinstance(piece, types.Part):
                    calls.append(piece)
                elif stream:
                    yield LlmResponse(content=message("model", piece), partial=True)
        if calls:
            turn.chosen_by_model = True
            del calls[MAX_CALLS_AT_ONCE:]
            await keep_typed_tickers([part.function_call for part in calls if part.function_call], turn)
            response = LlmResponse(content=types.Content(role="model", parts=calls))
        elif gate.passed or turn.findings:
            if gate.passed:
                # A model is sent no table's plain cells, so it cannot have told of rows that hold no fact.
                turn.untold[:] = [each for each in turn.untold if each.tables and not each.facts]
            response = _closing(turn)
        else:
            raise ModelError("The model gave no answer that could be used, so code takes this turn.")
        response.usage_metadata = types.GenerateContentResponseUsageMetadata(
            prompt_token_count=turn.usage.input_tokens - before.input_tokens,
            candidates_token_count=turn.usage.output_tokens - before.output_tokens,
        )
        yield response


@dataclass(frozen=True)
class _Steering:
    """The callbacks that let code take any step of a turn in the model's place."""

    instruction: Callable[[ReadonlyContext], str]
    guide: Guide

    async def before_model(self, callback_context: CallbackContext, llm_request: LlmRequest) -> LlmResponse | None:
        turn = turn_of(callback_context)
        if turn.plan is None:
            turn.plan = await self._plan(callback_context, turn)
        if turn.plan:
            return _next_calls(callback_context, llm_request, turn)
        if turn.concluded or not turn.uses_model:
            return _closing(turn)
        budget = ModelSettings.current().history_tokens
        invocation, events = callback_context.invocation_id, callback_context.session.events
        llm_request.contents = contents_for(events, invocation, callback_context.agent_name, budget)
        language = language_name(turn.lang)
        if not turn.knows_language:
            language = f"the language of the latest message ({language} if unclear)"
        rules = prompt(__package__, "rules", language=language)
        parts = (self.instruction(callback_context), rules, _transfers(callback_context.get_invocation_context().agent))
        llm_request.config.system_instruction = "\n".join(filter(None, parts))
        llm_request.config.labels = {_INVOCATION: invocation}
        return None

    async def on_model_error(
        self, callback_context: CallbackContext, llm_request: LlmRequest, error: Exception
    ) -> LlmResponse | None:
        if not isinstance(error, ModelError):
            return None
        turn = turn_of(callback_context)
        turn.notify(error.message)
        turn.uses_model = False
        turn.plan = [] if turn.findings else None
        return await self.before_model(callback_context, llm_request)

    async def _plan(self, context: CallbackContext, turn: Turn) -> list[types.FunctionCall]:
        try:
            return await self.guide(context, turn)
        except AdvisorError as error:
            turn.fail(error)
            return []


def _others(agent: Any) -> list[BaseAgent]:
    """Who else can take the turn. A specialist knows only of the root, which routes."""
    return [each for each in (*agent.sub_agents, agent.parent_agent) if each]


def _refuse_unknown_agent(tool: BaseTool, args: dict[str, Any], tool_context: ToolContext) -> dict[str, str] | None:
    """ADK would end the turn with an exception, where an error lets the model try again."""
    names = [each.name for each in _others(tool_context.get_invocation_context().agent)]
    if tool.name == "transfer_to_agent" and args.get("agent_name") not in names:
        return {"error": f"agent_name must be one of: {', '.join(names)}."}
    return None


def _tools_of(agent: Any) -> list[str]:
    return [each.name for each in getattr(agent, "tools", ()) if isinstance(each, BaseTool)]


def _transfers(agent: Any) -> str:
    """A specialist is listed with the tools that only it has, since no description names all that it can do."""
    lines, held = [], _tools_of(agent)
    for each in _others(agent):
        own = [name for name in _tools_of(each) if name not in held] if each in agent.sub_agents else []
        lines.append(f"{each.name}: {each.description} {' '.join(own)}".strip())
    return prompt(__package__, "transfer", agents="\n".join(lines)) if lines else ""


def _next_calls(context: CallbackContext, request: LlmRequest, turn: Turn) -> LlmResponse:
    """The planned calls, or a transfer towards the agent that holds their tool."""
    calls = turn.plan or []
    wanted = str(calls[0].name)
    turn.chosen_by_model = False
    if wanted in request.tools_dict:
        turn.plan = []
    elif agent := _towards(context.get_invocation_context().agent, wanted):
        calls = [call("transfer_to_agent", agent_name=agent)]
    else:
        turn.plan, listing = [], ByScreen(Message("`advisor tool --list` names them all."))
        turn.fail(BadInput(sentences(Message("There is no tool {name}.", name=repr(wanted)), listing)))
        return _closing(turn)
    return LlmResponse(content=types.Content(role="model", parts=[types.Part(function_call=each) for each in calls]))


def _towards(agent: Any, tool: str) -> str | None:
    holders = [each for each in agent.sub_agents if tool in _tools_of(each)]
    return next((each.name for each in [*holders, agent.parent_agent] if each), None)


def _closing(turn: Turn) -> LlmResponse:
    """The turn's whole reply, as one event."""
    for answer in turn.untold:
        turn.show(answer)
    turn.untold.clear()
    turn.new_paragraph()
    trace = [step.model_dump(exclude_defaults=True) for step in turn.steps]
    return LlmResponse(
        content=message("model", turn.text.strip()), custom_metadata={GIST: turn.gist.strip(), TRACE: trace}
    )
