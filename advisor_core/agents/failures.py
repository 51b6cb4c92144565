"""Why a model failed, and the way out."""

import json
import os
import re
from contextlib import suppress

from advisor_core.errors import AdvisorError
from advisor_core.messages import ByScreen, Message, sentences

MAX_REASON_CHARACTERS = 300
SHORTEST_SECRET = 6  # a shorter value, such as "none", is a placeholder that ordinary words would match

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_LIKE_A_SECRET = re.compile(
    r"\b(?:sk-|gsk_|xai-|AIza)\S+|\S*\*{3}\S*"  # by its prefix, or masked in part
    r"|(?<=[?&]key=)[^\s&]+|(?<=Bearer )\S+|(?<=://)[^\s/@]+(?=@)|\b(?=[A-Za-z_]*\d)[A-Za-z0-9_]{24,}"
)
_IN_JSON = re.compile(r"""["'](?:message|error|detail)["']: ?(?:("(?:[^"\\]|\\.)*")|'((?:[^'\\]|\\.)*)')""")
_LITELLM_PREFIX = re.compile(r"^(?:litellm\.\w+: |\w+(?:Error|Exception)\b ?[-:]? ?)+")
_RETIRED = re.compile(
    r"model.{0,80}(?:decommissioned|been deprecated|retired|no longer (?:available|supported)|does not exist)", re.I
)
"""Some providers answer 400 for a model that is gone, where most answer 404."""


class ModelError(AdvisorError):
    """The model could not be used. The turn goes on without it."""

    code = "model_error"


def status_of(error: Exception) -> int:
    """The HTTP status behind an error, or 0."""
    status = 408 if isinstance(error, TimeoutError) else getattr(error, "status_code", None)
    return status if isinstance(status, int) else 0


def is_gone(error: Exception) -> bool:
    """Whether the provider does not have the model, or has it no longer."""
    return status_of(error) in (404, 410) or (status_of(error) == 400 and bool(_RETIRED.search(str(error))))


def explain(error: Exception, model: str, address: str | None) -> str:
    """The cause and the way out, with the provider's own reason where it turned the request down."""
    status, words = status_of(error), str(error).lower()
    provider = model.partition("/")[0] if "/" in model else "openai" if model.startswith("gpt") else ""
    if status == 401 or "api key" in words or "api_key" in words:  # the reason adds nothing, and often quotes the key
        variable = f"{provider.upper()}_API_KEY" if provider else Message("the provider's key")
        return Message(
            "The API key for the model {model} is missing or was rejected. Check {variable}.",
            model=model,
            variable=variable,
        )
    if status == 408:
        return Message("The model {model} did not answer in time. ADVISOR_MODEL_TIMEOUT allows it longer.", model=model)
    if "provider not provided" in words:
        return Message(
            "The model {model} is not known. Set ADVISOR_MODEL to a LiteLLM name, as provider/model.", model=model
        )
    if 400 <= status < 500:
        return sentences(_refusal(error, model), Message("Its provider says: “{reason}”", reason=_reason(error)))
    if re.search(r"connection error|connect to|connection (refused|reset|attempts)", words):
        fix = "Check that its server runs at ADVISOR_MODEL_API_BASE." if address else "Check the network."
        return sentences(Message("The model {model} could not be reached.", model=model), fix)
    cause = error.message if isinstance(error, ModelError) else f"HTTP {status}" if status else type(error).__name__
    return sentences(
        Message("The model {model} failed ({cause}).", model=model, cause=cause),
        ByScreen(Message("`advisor doctor` checks it.")),
    )


def _refusal(error: Exception, model: str) -> str:
    if status_of(error) == 429:
        return Message(
            "The model {model} is rate-limited or out of credit. Try again later, or set ADVISOR_FALLBACK_MODEL.",
            model=model,
        )
    if is_gone(error):
        return Message(
            "The model {model} is retired or not known. Set ADVISOR_MODEL to another, as provider/model.", model=model
        )
    if re.search(r"context|prompt is too long", str(error), re.I):
        return Message(
            "The request did not fit the context of the model {model}. Lower ADVISOR_HISTORY_TOKENS.", model=model
        )
    return Message("The model {model} refused the request.", model=model)


def _reason(error: Exception) -> str:
    """The provider's sentence, out of LiteLLM's wrapping and without any key."""
    text = str(error)
    if body := re.search(r"""\bb(['"])(.*)\1""", text, re.S):  # LiteLLM prints a streamed body as Python bytes
        with suppress(UnicodeError):
            text = body[2].encode().decode("unicode_escape").encode("latin-1").decode()
    if found := _IN_JSON.search(text):
        text = found[1] or found[2]
        with suppress(ValueError):
            text = str(json.loads(text, strict=False))
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= SHORTEST_SECRET:
            text = text.replace(value.strip(), "[withheld]")
    text = _LIKE_A_SECRET.sub(
        "[withheld]", " ".join(_LITELLM_PREFIX.sub("", text).split())[: 4 * MAX_REASON_CHARACTERS]
    )
    return "".join(filter(str.isprintable, text))[:MAX_REASON_CHARACTERS]
