"""What starts a turn: free text, or a request from a program, which needs no model to route it."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat

from advisor_core.languages import LANGUAGES
from advisor_core.messages import Message
from orchestrator.advice.profile import Profile


def _known(lang: str) -> str:
    if (code := lang.strip().lower().replace("_", "-").partition("-")[0]) not in LANGUAGES:
        raise ValueError(f"{lang!r} is not one of the languages {', '.join(LANGUAGES)}")
    return code


Language = Annotated[str, AfterValidator(_known)]


class Say(BaseModel):
    """A message in the user's own words."""

    kind: Literal["say"] = "say"
    text: str
    lang: Language | None = Field(None, description="Left out, it is the language of the text.")


class Advise(BaseModel):
    """A report on one security."""

    kind: Literal["advise"] = "advise"
    ticker: str
    profile: Profile | None = Field(None, description="For this report only. Left out, it is the remembered one.")
    as_of: date | None = None
    lang: Language = "en"
    overrides: dict[str, FiniteFloat] = Field({}, description="Values for the valuation's assumptions, by fact id.")
    save: bool = True
    narrate: bool = Field(True, description="Whether a model, if one is set, writes the narrative.")

    @property
    def text(self) -> str:
        """How the request reads in a conversation."""
        return Message("Advice on {ticker}", ticker=self.ticker)


class RunTool(BaseModel):
    """A specialist's tool, a workflow or one of the advisor's own tools, by its name."""

    kind: Literal["tool"] = "tool"
    name: str
    arguments: dict[str, Any] = {}
    lang: Language | None = Field(None, description="Left out, it is the conversation's.")

    @property
    def text(self) -> str:
        """How the request reads in a conversation."""
        return f"Run {self.name}"


Request = Say | Advise | RunTool
