"""Which model to use, and within what limits."""

import os

from pydantic import Field

from advisor_core.settings import BaseUrl, Environment

_GEMINI = ("gemini/gemini-flash-latest", "gemini/gemini-3.8-flash", "gemini/gemini-flash-lite-latest")
DEFAULT_MODELS = {
    "OPENAI_API_KEY": ("openai/gpt-5.4-mini", "openai/gpt-5.6-luna", "openai/gpt-6-luna"),
    "ANTHROPIC_API_KEY": ("anthropic/claude-haiku-4-5", "anthropic/claude-haiku-5-5", "anthropic/claude-sonnet-5-5"),
    "GEMINI_API_KEY": _GEMINI,
    "GOOGLE_API_KEY": _GEMINI,
}
"""The model that each provider's key picks, then those that take over when it is retired. From LiteLLM's price list.

Small ones suffice, since code does the sums.
"""
HOSTED_SECONDS, LOCAL_SECONDS = 60, 180  # on a laptop, a model is loaded first and then writes a few tokens a second

_retired: set[str] = set()


class ModelSettings(Environment):
    """The language model."""

    model: str | None = Field(
        None, description="A LiteLLM model name. Unset, a provider's key picks one; `none`: none."
    )
    model_api_base: BaseUrl | None = Field(None, description="The model's address, if it is local or behind a proxy.")
    fallback_model: str | None = Field(None, description="The model to use when the first one keeps failing.")
    fallback_model_api_base: BaseUrl | None = Field(None, description="The fallback model's address.")
    model_timeout: float | None = Field(
        None,
        gt=0,
        description=f"Seconds for a model's whole reply. Unset: {HOSTED_SECONDS}, or {LOCAL_SECONDS} for Ollama or "
        "a model with its own address.",
    )
    model_backoff: float = Field(0.5, ge=0, description="Seconds before the first retry. Each later wait doubles.")
    max_model_calls: int = Field(8, ge=1, description="The most model calls in one turn.")
    max_turn_cost: float = Field(0.5, gt=0, description="US dollars after which a turn makes no more model calls.")
    history_tokens: int = Field(1500, ge=0, description="About how many tokens of earlier turns a model is sent.")

    def reply_seconds(self, model: str, address: str | None) -> float:
        """How long this model has for a reply, retries included."""
        return self.model_timeout or (LOCAL_SECONDS if address or is_ollama(model) else HOSTED_SECONDS)


def is_ollama(model: str) -> bool:
    """Whether LiteLLM reaches the model through Ollama's own protocol."""
    return model.startswith(("ollama/", "ollama_chat/"))


def chosen_model() -> str | None:
    """The LiteLLM name of the model to use, or None to work without one."""
    if named := (ModelSettings.current().model or "").strip():
        return None if named.lower() == "none" else named
    return next(iter(_defaults()), None)


def successors_of(model: str) -> list[str]:
    """The defaults to try if this one is retired. A model that the user named has none."""
    defaults = [] if (ModelSettings.current().model or "").strip() else _defaults()
    return defaults[defaults.index(model) + 1 :] if model in defaults else defaults


def retire_defaults_before(successor: str) -> None:
    """Ask no more, in this process, for the defaults that a successor has had to answer for."""
    if successor in (defaults := _defaults()):
        _retired.update(defaults[: defaults.index(successor)])


def _defaults() -> list[str]:
    models = next((models for key, models in DEFAULT_MODELS.items() if os.environ.get(key, "").strip()), ())
    return [model for model in models if model not in _retired]
