"""A skill as an ADK tool."""

import json
from functools import cached_property
from typing import Any

from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from advisor_core.agents.digest import digest, essentials
from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.provider import TRACED_CHARACTERS
from advisor_core.agents.turn import EVIDENCE, REMEMBERED_ANSWERS, Finding, turn_of
from advisor_core.agents.updates import Answered
from advisor_core.answers import Answer
from advisor_core.errors import AdvisorError, BadInput, UnknownTicker
from advisor_core.messages import Voice
from advisor_core.skills import AnySkill, lean


def learn(context: ToolContext, answer: Answer, rating: str | None = None) -> Answer:
    """Make an answer evidence for this turn, and its essentials for the next few. Returns the essentials."""
    turn = turn_of(context)
    # A model is told to repeat a note as it is worded, so it gets each in the reader's language.
    answer = answer.model_copy(update={"notes": [turn.voice.any(note) for note in answer.notes]})
    turn.findings.append(Finding(answer=answer, rating=rating))
    kept = Finding(answer=essentials(answer, turn.question), rating=rating)
    turn.earlier = [*turn.earlier, kept.model_dump(mode="json", exclude_defaults=True)][-REMEMBERED_ANSWERS:]
    context.state[EVIDENCE] = turn.earlier
    return kept.answer


class SkillTool(BaseTool):
    """Runs a skill, makes its answer evidence, and gives the model a digest of it, or an error to recover from."""

    def __init__(self, skill: AnySkill, *, quotes: bool = False) -> None:
        """With `quotes`, the model is also sent the answer's own sections, such as headlines, marked as untrusted."""
        super().__init__(name=skill.name, description=" ".join(skill.description.split("\n\n")[0].split()))
        self.skill = skill
        self.quotes = quotes

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of its arguments."""
        return dict(lean(self.skill.arguments.model_json_schema(), for_model=True))

    @cached_property
    def _declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self.schema
        )

    def _get_declaration(self) -> types.FunctionDeclaration:
        return self._declaration

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> dict[str, Any]:
        turn = turn_of(tool_context)
        with turn.step("tool", self.name, json.dumps(args, ensure_ascii=False)[:TRACED_CHARACTERS]) as step:
            try:
                answer = await self.answer(args, tool_context)
            except AdvisorError as error:
                step.reply = Voice(screen=turn.voice.screen).ours(error.message)[:TRACED_CHARACTERS]
                self.refuse(error, args, tool_context)
                return {"error": without_account_numbers(str(error))}
            step.reply = answer.title
        return self.report(answer, tool_context)

    async def answer(self, arguments: dict[str, Any], context: ToolContext) -> Answer:
        """Run the skill."""
        return await self.skill.run(arguments)

    def refuse(self, error: AdvisorError, arguments: dict[str, Any], context: ToolContext) -> None:
        """End the turn with the error, unless a model made the call and can correct it."""
        turn = turn_of(context)
        if not (turn.chosen_by_model and isinstance(error, BadInput)) or isinstance(error, UnknownTicker):
            turn.fail(error)

    def report(self, answer: Answer, context: ToolContext) -> dict[str, Any]:
        """Pass the answer on to the turn, and return what the model is told."""
        turn = turn_of(context)
        turn.listener(Answered(tool=self.name, answer=answer))
        turn.untold.append(answer)
        return self.inform(answer, context)

    def inform(self, answer: Answer, context: ToolContext) -> dict[str, Any]:
        """Make the answer evidence, and return its digest."""
        kept, numbered = learn(context, answer), turn_of(context).passages
        quoted = "\n".join(answer.sections()) if self.quotes and not answer.citable() else ""
        told = digest(kept, quoted, len(numbered) + 1)
        numbered += kept.passages
        return told
