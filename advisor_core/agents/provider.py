"""Calls to a model through LiteLLM, with retries, a fallback, limits and accounting."""

import asyncio
import json
import logging
import os
import random
import re
import threading
from collections.abc import AsyncGenerator
from concurrent.futures import Future
from contextlib import aclosing
from typing import Any, Literal

from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types

from advisor_core.agents.failures import ModelError, explain, is_gone, status_of
from advisor_core.agents.history import text_of, tokens_in
from advisor_core.agents.settings import ModelSettings, chosen_model, is_ollama, retire_defaults_before, successors_of
from advisor_core.agents.turn import Turn
from advisor_core.agents.usage import Step
from advisor_core.messages import Message, sentences

_OPEN, _CLOSE = "<think>", "</think>"
_TAG = re.compile(r"(</?think>)")
_OPENED_BY_THE_PROMPT = re.compile(r"qwen-?3|qwq|deepseek|\br1\b|think|reason|glm|minimax|nemotron|exaone", re.I)
"""Families whose chat templates may write the opening tag, so that a reply starts in the middle of a thought."""
_seen_unopened: set[str] = set()


class _Thoughts:
    """Reads a reply piece by piece, and gives back what is known to be no thought."""

    def __init__(self, may_be_open: bool) -> None:
        self.may_be_open = may_be_open
        """Whether the text so far must wait, since a closing tag may yet show it to be a thought."""
        self.was_unopened = False
        self._inside = self._begun = False
        self._unread = self._kept = ""

    def feed(self, piece: str) -> str:
        text = self._unread + piece
        start = text.rfind("<")
        splits_a_tag = start >= 0 and any(tag.startswith(text[start:]) for tag in (_OPEN[:-1], _CLOSE[:-1]))
        text, self._unread = (text[:start], text[start:]) if splits_a_tag else (text, "")
        for part in _TAG.split(text):
            if part == _CLOSE and not self._inside:
                self._kept, self.was_unopened = "", True
            if part in (_OPEN, _CLOSE):
                self._inside, self.may_be_open = part == _OPEN, False
            elif not self._inside:
                self._kept += part
        return "" if self.may_be_open else self._take()

    def finish(self) -> str:
        """The rest. A thought that was never closed runs to the end."""
        self._kept += "" if self._inside else self._unread
        self._unread = ""
        return self._take()

    def _take(self) -> str:
        text, self._kept = self._kept if self._begun else self._kept.lstrip(), ""
        self._begun = self._begun or bool(text)
        return text


async def without_thoughts(responses: AsyncGenerator[LlmResponse], model: str) -> AsyncGenerator[LlmResponse]:
    """The same stream without thoughts. A model that may leave out the opening tag is read to its first tag or end."""
    waits = model in _seen_unopened or bool(_OPENED_BY_THE_PROMPT.search(model))
    stream = _Thoughts(waits)
    async with aclosing(responses):
        async for response in responses:
            parts = (response.content and response.content.parts) or []
            if response.partial:
                if any(part.thought for part in parts):  # the server sets thoughts apart itself
                    stream.may_be_open = waits = False
                text = stream.feed(text_of(response.content))
            else:
                text = stream.finish()
            if stream.was_unopened:
                _seen_unopened.add(model)
            # With no tag before the limit on tokens, such a model was still thinking.
            unfinished = waits and response.finish_reason == types.FinishReason.MAX_TOKENS and stream.may_be_open
            if text and not unfinished:
                yield LlmResponse(content=types.Content(role="model", parts=[types.Part(text=text)]), partial=True)
            if not response.partial:
                if response.content:
                    whole = _Thoughts(may_be_open=True)
                    text = "" if unfinished else whole.feed(text_of(response.content)) + whole.finish()
                    others = [part for part in parts if part.thought or not part.text]
                    response.content.parts = [types.Part(text=text), *others] if text else others
                yield response


def keep_ollamas_tags() -> None:
    """LiteLLM 1.106 deletes the tags from Ollama's stream, and passes on what lay between them as the answer."""
    from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator as Reader

    parse = Reader.chunk_parser

    def parse_with_tags(reader: Any, chunk: dict[str, Any]) -> Any:
        parsed = parse(reader, chunk)
        if content := chunk["message"].get("content"):
            parsed.choices[0].delta.content = content
            parsed.choices[0].delta.reasoning_content = chunk["message"].get("thinking")
        return parsed

    Reader.chunk_parser = parse_with_tags


ATTEMPTS = 3
MAX_OUTPUT_TOKENS = 4096  # a reply needs a few hundred, but reasoning models count their thinking in this
MAX_REPLY_CHUNKS = 2 * MAX_OUTPUT_TOKENS  # for local servers that ignore the limit above
OLLAMA_CONTEXT = 16_384  # holds the largest specialist's tools, the history and a reply. Ollama's own may be 4,096.
TRACED_CHARACTERS = 200

_library: Future[Any] = Future()
_loading = threading.Lock()


def preload() -> None:
    """Begin to import LiteLLM, if a model is set. It takes seconds, which are better spent while data is fetched."""
    if chosen_model() and _loading.acquire(blocking=False):
        _library.set_running_or_notify_cancel()
        threading.Thread(target=_import_litellm, name="import-litellm", daemon=True).start()


def _import_litellm() -> None:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or the import fetches a price list
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # or it reads any .env file that it finds
    os.environ.setdefault("ADK_SUPPRESS_GEMINI_LITELLM_WARNINGS", "true")  # its advice is for us, and not the user
    try:
        import litellm
        import openai.resources  # noqa: F401  (or the first call would import it, and stall the event loop)
        from google.adk.models import lite_llm  # noqa: F401

        keep_ollamas_tags()
    except Exception as error:
        _library.set_exception(ModelError(f"LiteLLM could not be loaded ({error}). Install the advisor again."))
        return
    litellm.suppress_debug_info = True
    for name in ("LiteLLM", "LiteLLM Proxy", "LiteLLM Router"):
        logging.getLogger(name).handlers.clear()  # they would print on standard output
    _library.set_result(litellm)


async def generate(
    request: LlmRequest, turn: Turn, kind: Literal["model", "rewrite"] = "model", traced_as: str = ""
) -> AsyncGenerator[LlmResponse]:
    """Stream a model's raw reply: unchecked, so not yet for anyone's eyes. Raises `ModelError`."""
    settings = ModelSettings.current()
    if (model := chosen_model()) is None:
        raise ModelError("No model is set. Set ADVISOR_MODEL, or a provider's key.")
    _keep_to_limits(turn, settings)
    preload()
    litellm = await asyncio.wrap_future(_library)
    candidates = [(name, settings.model_api_base) for name in (model, *successors_of(model))]
    if settings.fallback_model:
        candidates.append((settings.fallback_model, settings.fallback_model_api_base))
    failures: list[str] = []
    with turn.step(kind, model, traced_as or _summary(request)) as step:
        while candidates:
            step.name, address = candidates.pop(0)
            begun = False
            try:
                async with aclosing(_reply(litellm, step.name, address, request)) as responses:
                    async for response in responses:
                        begun = True
                        _account(litellm, step, response)
                        yield response
            except Exception as error:
                failures.append(explain(error, step.name, address))
                logging.getLogger(__name__).debug("%s", failures[-1])  # the error itself may quote the key
                if begun:
                    break
                if not is_gone(error):  # the provider's other defaults would fail alike
                    candidates = [each for each in candidates if each[0] not in successors_of(model)]
            else:
                if failures:
                    turn.notify(sentences(failures[0], Message("{model} answered instead.", model=step.name)))
                if step.name in successors_of(model):
                    retire_defaults_before(step.name)
                return
        step.reply = " ".join(failures)
    raise ModelError(sentences(*failures))


async def whole_reply(request: LlmRequest, turn: Turn, kind: Literal["model", "rewrite"], traced_as: str) -> str:
    """A model's raw text, once it is complete. Raises `ModelError`."""
    async with aclosing(generate(request, turn, kind, traced_as)) as responses:
        return "".join([text_of(each.content) async for each in responses if not each.partial])


def _keep_to_limits(turn: Turn, settings: ModelSettings) -> None:
    usage = turn.usage
    if usage.model_calls + usage.check_retries >= settings.max_model_calls:
        raise ModelError("The model was stopped at this turn's limit on calls. ADVISOR_MAX_MODEL_CALLS raises it.")
    if (usage.cost_usd or 0) >= settings.max_turn_cost:
        raise ModelError("The model was stopped at this turn's limit on spend. ADVISOR_MAX_TURN_COST raises it.")


async def _reply(litellm: Any, model: str, address: str | None, request: LlmRequest) -> AsyncGenerator[LlmResponse]:
    """One model's reply, or `TimeoutError`. A socket's timeout starts anew at each byte, so keep-alives defeat it."""
    seconds = ModelSettings.current().reply_seconds(model, address)
    deadline = asyncio.get_running_loop().time() + seconds
    raw = _with_retries(_connect(litellm, model, address, request, seconds), request)
    async with aclosing(without_thoughts(raw, model)) as responses:
        while True:
            async with asyncio.timeout_at(deadline):  # not around the yield, where it would cancel the caller's work
                response = await anext(responses, None)
            if response is None:
                return
            if _is_gemini(model):
                _decode_arguments(response, request)
            yield response


def _is_gemini(model: str) -> bool:
    return "gemini" in model.lower()  # also through Vertex AI, or a router


def _decode_arguments(response: LlmResponse, request: LlmRequest) -> None:
    from advisor_core.agents.gemini import decoded

    schemas = {each.name: each.parameters_json_schema for each in _declarations(request)}
    for call in response.get_function_calls():
        if schema := schemas.get(call.name):
            call.args = decoded(call.args, schema, schema)


def _declarations(request: LlmRequest) -> list[types.FunctionDeclaration]:
    tools = [tool for tool in request.config.tools or () if isinstance(tool, types.Tool)]
    return [each for tool in tools for each in tool.function_declarations or ()]


def _ollama_context(request: LlmRequest) -> int:
    """Ollama silently cuts a prompt that does not fit. It reloads the model for each new size, so sizes double."""
    sent = [each.model_dump_json(exclude_none=True) for each in (*request.contents, *_declarations(request))]
    needed = tokens_in("".join([str(request.config.system_instruction), *sent])) + MAX_OUTPUT_TOKENS
    return max(OLLAMA_CONTEXT, 1 << (needed - 1).bit_length())


def _connect(litellm: Any, model: str, address: str | None, request: LlmRequest, seconds: float) -> BaseLlm:
    from google.adk.models.lite_llm import LiteLlm

    from advisor_core.agents.gemini import GeminiClient

    options: dict[str, Any] = {"timeout": seconds, "max_tokens": MAX_OUTPUT_TOKENS}
    if is_ollama(model):
        options["num_ctx"] = _ollama_context(request)
    if _is_gemini(model):
        options["llm_client"] = GeminiClient()
    if address:
        options["api_base"] = address
        # A local server speaks OpenAI's protocol and needs no key, but OpenAI's client insists on one.
        if model.partition("/")[0] not in litellm.provider_list and model not in litellm.model_cost:
            model = f"openai/{model}"
        if (model.startswith("openai/") or model in litellm.open_ai_chat_completion_models) and not os.environ.get(
            "OPENAI_API_KEY"
        ):
            options["api_key"] = "none"
    return LiteLlm(model, max_retries=0, drop_params=True, **options)


async def _with_retries(model: BaseLlm, request: LlmRequest) -> AsyncGenerator[LlmResponse]:
    request.model = model.model
    for attempt in range(ATTEMPTS):
        chunks = 0
        try:
            async with aclosing(model.generate_content_async(request, stream=True)) as responses:
                async for response in responses:
                    if (chunks := chunks + 1) > MAX_REPLY_CHUNKS:
                        raise ModelError("its reply did not end")
                    yield response
            return
        except Exception as error:
            status = status_of(error)
            if chunks or attempt == ATTEMPTS - 1 or not (status == 429 or status >= 500):
                raise
        await asyncio.sleep(ModelSettings.current().model_backoff * 2**attempt * random.uniform(1, 1.5))


def _account(litellm: Any, step: Step, response: LlmResponse) -> None:
    if not response.partial and (calls := response.get_function_calls()):
        step.reply = ", ".join(f"{call.name}({json.dumps(call.args)})" for call in calls)[:TRACED_CHARACTERS]
    if (tokens := response.usage_metadata) is None:
        return
    step.input_tokens = tokens.prompt_token_count or 0
    step.output_tokens = tokens.candidates_token_count or 0
    prices = litellm.model_cost.get(step.name) or litellm.model_cost.get(step.name.partition("/")[2]) or {}
    if "input_cost_per_token" in prices:
        step.cost_usd = step.input_tokens * prices["input_cost_per_token"]
        step.cost_usd += step.output_tokens * prices.get("output_cost_per_token", 0)


def _summary(request: LlmRequest) -> str:
    last = request.contents[-1]
    results = [f"result of {part.function_response.name}" for part in last.parts or () if part.function_response]
    ending = " ".join((", ".join(results) or text_of(last)).split())[:TRACED_CHARACTERS]
    return f"{len(request.contents)} messages, {len(request.tools_dict)} tools; last: {ending}"
