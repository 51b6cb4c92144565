"""A tool: a skill, with who holds it, which surfaces offer it, and how a turn treats its answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from advisor_core.answers import Answer
from advisor_core.messages import Screen
from advisor_core.skills import AnySkill, lean
from orchestrator.analysts.caveats import with_caveats

ROOT = "financial_advisor"

Surface = Literal[Screen, "chat", "agents"]
"""`advisor tool`, the web app's forms, a conversation, and other agents over A2A or MCP."""
IN_CONVERSATION: tuple[Surface, ...] = ("chat", "agents")
"""For a tool whose answer does not stand alone."""
EVERYWHERE: tuple[Surface, ...] = (*IN_CONVERSATION, "terminal", "page")


@dataclass(frozen=True)
class Tool:
    """Code shows its answer, and a model may comment on it."""

    skill: AnySkill
    agent: str = ROOT
    surfaces: tuple[Surface, ...] = EVERYWHERE
    shown: bool = True
    """False if the skill says for itself what the user should see."""
    concludes: bool = False
    """Whether the reply is complete with it, so that no model comments."""
    quotes: bool = False
    """Whether a model is also sent the answer's own sections, such as headlines, marked as untrusted."""

    @property
    def name(self) -> str:
        """The skill's."""
        return self.skill.name

    @cached_property
    def schema(self) -> dict[str, Any]:
        """Of its arguments, as code reads it."""
        return dict(lean(self.skill.arguments.model_json_schema()))

    async def run(self, arguments: Mapping[str, Any], **supplied: object) -> Answer:
        """Its answer, with whatever was wrong with the analysts' data. Every surface comes through here."""
        return await with_caveats(self.skill.run(arguments, **supplied))


def tool(
    agent: str = ROOT, surfaces: tuple[Surface, ...] = EVERYWHERE, **treatment: bool
) -> Callable[[AnySkill], Tool]:
    """Declare a tool, above its `@skill`. A specialist's skills need none."""
    return lambda skill: Tool(skill, agent, surfaces, **treatment)
