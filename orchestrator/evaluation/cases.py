"""Reading an ADK evaluation set."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.adk.evaluation.eval_case import EvalCase, get_all_tool_calls
from google.adk.evaluation.eval_set import EvalSet
from google.genai.types import FunctionCall
from pydantic import ValidationError

from advisor_core.agents.history import text_of
from advisor_core.errors import BadInput

SHIPPED = Path(__file__).with_name("conversations.evalset.json")


@dataclass(frozen=True)
class Exchange:
    """What the user says, and the tool calls that should follow."""

    text: str
    calls: list[FunctionCall]


@dataclass(frozen=True)
class Case:
    """One conversation, with the session state that it starts from and should end with."""

    id: str
    exchanges: list[Exchange]
    state: dict[str, Any]
    final_state: dict[str, Any]

    @property
    def group(self) -> str:
        """The first word of its ID."""
        return self.id.partition("_")[0]


def load_cases(file: Path | None = None) -> list[Case]:
    """The conversations of a file, or of the set that ships with the advisor."""
    try:
        cases = EvalSet.model_validate_json((file or SHIPPED).read_bytes()).eval_cases
    except OSError as error:
        raise BadInput(f"{file} cannot be read ({error.strerror}). Check the path.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise BadInput(f"{file} is not an ADK evaluation set ({where}: {problem['msg']}).") from None
    if not cases:
        raise BadInput(f"{file} holds no conversation. Add one under eval_cases.")
    return [_case(case) for case in cases]


def _case(case: EvalCase) -> Case:
    if not case.conversation:
        raise BadInput(f"{case.eval_id} has no conversation. Write out its turns: a simulated user is not supported.")
    exchanges = [
        Exchange(text_of(turn.user_content), get_all_tool_calls(turn.intermediate_data)) for turn in case.conversation
    ]
    state = case.session_input.state if case.session_input else {}
    return Case(case.eval_id, exchanges, state, case.final_session_state or {})
