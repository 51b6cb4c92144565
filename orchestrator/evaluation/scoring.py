"""What counts as a fault, and the score that the outcomes add up to."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from google.genai.types import FunctionCall
from pydantic import BaseModel, Field, computed_field

from advisor_core.agents.usage import Usage
from advisor_core.display import as_text, markdown_table
from advisor_core.market.tickers import normalize

RATING_TOOLS = frozenset({"get_investment_advice", "compare_stocks"})
"""Any other tool may be called unasked, as when a model looks up one more fact."""


class Outcome(BaseModel):
    """How one conversation went."""

    id: str
    group: str
    faults: list[str] = []
    left_to_model: int = Field(0, description="Turns that the model routed, or tried to. Code routed the others.")
    right_by_model: int = Field(0, description="Those of them that had no fault.")
    held_back: int = Field(0, description="Replies of which the figure check held back some part.")


class Score(BaseModel):
    """What a model earned."""

    model: str
    outcomes: list[Outcome]
    usage: Usage

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> int:
        """Conversations with no fault."""
        return sum(not outcome.faults for outcome in self.outcomes)

    def text(self) -> str:
        """The score as Markdown."""
        groups = {each.group: [o for o in self.outcomes if o.group == each.group] for each in self.outcomes}
        rows = [_row(as_text(name), outcomes) for name, outcomes in [*groups.items(), ("all", self.outcomes)]]
        usage = self.usage
        cost = "" if usage.cost_usd is None else f", {usage.cost_usd:.2f} USD"
        blocks = [
            f"### {as_text(self.model)}",
            markdown_table(["Group", "Conversations passed", "Turns that the model routed rightly"], rows),
            f"{usage.model_calls + usage.check_retries} model calls, "
            f"{usage.input_tokens + usage.output_tokens:,} tokens{cost}. "
            f"Replies that the figure check held back in part: {sum(o.held_back for o in self.outcomes)}.",
            "\n".join(f"- `{o.id}`: {as_text(' '.join(o.faults))}" for o in self.outcomes if o.faults),
        ]
        return "\n\n".join(filter(None, blocks))


def _row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    routed = f"{sum(o.right_by_model for o in outcomes)} of {sum(o.left_to_model for o in outcomes)}"
    return [name, f"{sum(not o.faults for o in outcomes)} of {len(outcomes)}", routed]


def call_faults(expected: Sequence[FunctionCall], made: Sequence[FunctionCall]) -> list[str]:
    """Each expected call must be made, in any order, with at least the expected arguments. No rating is unasked."""
    faults = [
        f"Expected {_shown([call])}, and got {_shown(made)}."
        for call in expected
        if not any(call.name == each.name and _has(each.args or {}, call.args or {}) for each in made)
    ]
    unasked = RATING_TOOLS.intersection(call.name for call in made) - {call.name for call in expected}
    return faults or [f"{name} was not asked for." for name in sorted(unasked)]


def state_faults(expected: Mapping[str, Any], state: Mapping[str, Any]) -> list[str]:
    """The session must end with these values. Null stands for a key that must not be set."""
    return [
        f"{key} should be {json.dumps(value)}, and is {json.dumps(state.get(key))[:80]}."
        for key, value in expected.items()
        if state.get(key) != value
    ]


def _has(given: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(name in given and _same(given[name], value) for name, value in wanted.items())


def _same(given: Any, wanted: Any) -> bool:
    """As a tool would read them: `nimb.demo` is NIMB.DEMO, "0.05" is 0.05, and a list's order does not count."""
    if isinstance(wanted, list):
        both = isinstance(given, list) and len(given) == len(wanted)
        return both and all(any(_same(each, value) for each in given) for value in wanted)
    if isinstance(wanted, str):
        return isinstance(given, str) and normalize(given) == normalize(wanted)
    try:
        return math.isclose(float(given), wanted)
    except (TypeError, ValueError, OverflowError):
        return bool(given == wanted)


def _shown(calls: Sequence[FunctionCall]) -> str:
    shown = [f"{call.name}({json.dumps(call.args or {}, ensure_ascii=False)[1:-1][:100]})" for call in calls]
    return ", ".join(dict.fromkeys(shown)) or "no tool call"
