"""What a turn spent, and the steps that it took."""

from typing import Literal

from pydantic import BaseModel, Field


class Usage(BaseModel):
    """Model calls, tokens and cost."""

    model_calls: int = 0
    check_retries: int = Field(0, description="Further calls, to rewrite sentences that failed the figure check.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(None, description="At LiteLLM's list prices. Null where the model has none.")
    model: str | None = None


class Step(BaseModel):
    """One line of a turn's trace. It holds no unchecked prose."""

    kind: Literal["model", "rewrite", "tool", "a2a", "check"]
    name: str
    started: float = Field(description="Seconds after the turn began.")
    seconds: float = 0.0
    request: str = ""
    reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


def usage_of(steps: list[Step]) -> Usage:
    """The total of these steps."""
    calls = [step for step in steps if step.kind in ("model", "rewrite")]
    costs = [step.cost_usd for step in calls if step.cost_usd is not None]
    return Usage(
        model_calls=sum(step.kind == "model" for step in calls),
        check_retries=sum(step.kind == "rewrite" for step in calls),
        input_tokens=sum(step.input_tokens for step in calls),
        output_tokens=sum(step.output_tokens for step in calls),
        cost_usd=sum(costs) if costs else None,
        model=calls[-1].name if calls else None,
    )
