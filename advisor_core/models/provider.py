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

from advisor_core.errors import AdvisorError
from advisor_core.models.history import text_of
from advisor_core.models.settings import ModelSettings, chosen_model
from advisor_core.models.turn import Turn
from advisor_core.models.usage import Step

ATTEMPTS = 3
MAX_OUTPUT_TOKENS = 4096  # a reply needs a few hundred, but reasoning models count their thinking in this
MAX_REPLY_CHUNKS = 2 * MAX_OUTPUT_TOKENS  # for local servers that ignore the limit above
TRACED_CHARACTERS = 200

_library: Future[Any] = Future()
_loading = threading.Lock()


class ModelError(AdvisorError):
    """The model could not be used. The turn goes on without it."""

    code = "model_error"


def preload() -> None:
    """Begin to import LiteLLM, if a model is set. It takes seconds, which are better spent while data is fetched."""
    if chosen_model() and _loading.acquire(blocking=False):
        _library.set_running_or_notify_cancel()
        threading.Thread(target=_import_litellm, name="import-litellm", daemon=True).start()


def _import_litellm() -> None:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or the import fetches a price list
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # or it reads any .env file that it finds
    try:
        import litellm
        import openai.resources  # noqa: F401  (or the first call would import it, and stall the event loop)
        from google.adk.models import lite_llm  # noqa: F401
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
    candidates = [(model, settings.model_api_base)]
    if settings.fallback_model:
        candidates.append((settings.fallback_model, settings.fallback_model_api_base))
    failures: list[str] = []
    with turn.step(kind, model, traced_as or _summary(request)) as step:
        for step.name, address in candidates:
            begun = False
            try:
                async with aclosing(_with_retries(_connect(litellm, step.name, address), request)) as responses:
                    async for response in responses:
                        begun = True
                        _account(litellm, step, response)
                        yield response
            except Exception as error:
                logging.getLogger(__name__).debug("The model %s failed.", step.name, exc_info=True)
                failures.append(_explain(error, step.name, address))
                if begun:
                    break
            else:
                if failures:
                    turn.notify(f"{failures[0]} {step.name} answered instead.")
                return
        step.reply = " ".join(failures)
    raise ModelError(step.reply)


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


def _connect(litellm: Any, model: str, address: str | None) -> BaseLlm:
    from google.adk.models.lite_llm import LiteLlm

    options: dict[str, Any] = {"timeout": ModelSettings.current().model_timeout, "max_tokens": MAX_OUTPUT_TOKENS}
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
            status = _status(error)
            if chunks or attempt == ATTEMPTS - 1 or not (status == 429 or status >= 500):
                raise
        await asyncio.sleep(ModelSettings.current().model_backoff * 2**attempt * random.uniform(1, 1.5))


def _status(error: Exception) -> int:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else 0


def _explain(error: Exception, model: str, address: str | None) -> str:
    """The cause and the way out. A provider's own words are left out: they can quote the key."""
    status, words = _status(error), str(error).lower()
    provider = model.partition("/")[0] if "/" in model else "openai" if model.startswith("gpt") else ""
    if status in (401, 403) or "api key" in words or "api_key" in words:
        variable = f"{provider.upper()}_API_KEY" if provider else "the provider's key"
        return f"The API key for the model {model} is missing or was rejected. Check {variable}."
    if status == 429:
        return f"The model {model} is rate-limited or out of credit. Try again later, or set ADVISOR_FALLBACK_MODEL."
    if status == 408:
        return f"The model {model} did not answer in time. ADVISOR_MODEL_TIMEOUT allows it longer."
    if status == 404 or "provider not provided" in words:
        return f"The model {model} is not known. Set ADVISOR_MODEL to a LiteLLM name, as provider/model."
    if "context" in words and status == 400:
        return f"The request did not fit the context of the model {model}. Lower ADVISOR_HISTORY_TOKENS."
    if re.search(r"connection error|connect to|connection (refused|reset|attempts)", words):
        fix = "Check that its server runs at ADVISOR_MODEL_API_BASE" if address else "Check the network"
        return f"The model {model} could not be reached. {fix}."
    cause = str(error) if isinstance(error, ModelError) else f"HTTP {status}" if status else type(error).__name__
    return f"The model {model} failed ({cause}). `advisor doctor` checks it."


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
