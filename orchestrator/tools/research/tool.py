"""`research_loop` as a tool of the root agent, and the messages that ask for it when no model routes."""

import re
from typing import Annotated

from google.adk.agents.callback_context import CallbackContext
from google.adk.tools.tool_context import ToolContext
from google.genai.types import FunctionCall
from pydantic import AfterValidator, Field

from advisor_core.agents.checked import call
from advisor_core.agents.history import MAX_MESSAGE_CHARACTERS
from advisor_core.agents.tools import learn
from advisor_core.agents.turn import Turn, turn_of
from advisor_core.errors import NoData
from advisor_core.market.lookup import find_tickers
from advisor_core.market.tickers import Ticker, is_symbol
from advisor_core.messages import sentences
from advisor_core.skills import skill
from orchestrator.language.phrases import says
from orchestrator.tools.arguments import question_for
from orchestrator.tools.asking import Unanswered
from orchestrator.tools.calling import LAST_CALL, SUBJECT
from orchestrator.tools.declaration import tool
from orchestrator.tools.research.loop import ResearchLoop
from orchestrator.tools.research.notebook import Notebook
from orchestrator.tools.research.plan import MOST_TICKERS, Plan
from orchestrator.tools.research.topics import TOPICS, topics_in
from orchestrator.tools.research.write_up import Research, write_up

PLAN = "research_plan"
"""In session state: the last plan as it was carried out, for "also look at debt"."""
_WRITTEN_AS_TICKER = re.compile(r"(?<![\w./&-])[A-Z]{2,5}(?:[.-][A-Z]{1,4})?(?![\w/&])", re.ASCII)


def _known(topic: str) -> str:
    if topic not in TOPICS:
        raise ValueError(f"choose among {', '.join(TOPICS)}")
    return topic


TopicName = Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": list(TOPICS)})]


@tool(concludes=True)
@skill(examples=["Which of KO, PEP and PG has the safest dividend?"])
async def research_loop(
    question: Annotated[str, Field(max_length=MAX_MESSAGE_CHARACTERS)],
    tickers: Annotated[list[Ticker] | None, Field(max_length=MOST_TICKERS)] = None,
    topics: list[TopicName] | None = None,
    *,
    context: ToolContext,
) -> Research:
    """Research an open question, such as which of several companies has the safest dividend. Gives no rating."""
    turn = turn_of(context)
    tickers = [symbol for given in tickers or () for symbol in await _symbols(given)] or await _listed(question)
    asked = Plan().joined(Plan(tickers=tickers, topics=topics or topics_in(question)))
    notebook = Notebook(turn)
    loop = ResearchLoop(question, asked, notebook)
    async with turn.speaking:
        await context.run_node(loop.workflow(), use_sub_branch=True)
    if not notebook.plan:
        raise Unanswered("", [question_for(research_loop.skill, "tickers", turn)])
    research = write_up(notebook, loop.rounds)
    if not (notebook.answers or research.pages):
        causes = [notebook.failures[lookup] for lookup in sorted(notebook.failures)]
        raise causes[0] if causes else NoData(sentences(*research.gaps, "Name the companies to look at."))
    context.state[PLAN] = notebook.plan.model_dump(mode="json", include={"tickers", "topics"})
    learn(context, research.model_copy(update={"gaps": []}))  # a gap may quote an error, and that is no evidence
    return research


async def research_calls(context: CallbackContext, turn: Turn) -> list[FunctionCall]:
    """The call for a message that asks for research, or for a change to the last plan."""
    text = turn.question
    follows = (context.state.get(LAST_CALL) or {}).get("name") == research_loop.name
    revises = follows and (says(text, "add_to_plan") or says(text, "drop_from_plan"))
    if says(text, "verdict") or not (revises or says(text, "research") or says(text, "which")):
        return []
    named, topics = await _listed(text), topics_in(text)
    if revises and (named or topics):
        last, change = Plan.model_validate(context.state[PLAN]), Plan(tickers=named, topics=topics)
        plan = last.beyond(change) if says(text, "drop_from_plan") else last.joined(change)
        return [call(research_loop.name, question=text, tickers=plan.tickers, topics=plan.topics)]
    tickers = named or _under_discussion(context, follows)
    if says(text, "research"):
        subject = context.state.get(SUBJECT) if says(text, "it") else None
        tickers = named or (tickers if says(text, "those") else [subject] if subject else [])
    elif not (topics and (len(named) > 1 or (not named and (says(text, "those") or len(tickers) > 1)))):
        return []
    return [call(research_loop.name, question=text, **({"tickers": tickers} if tickers else {}))]


async def _symbols(given: str) -> list[str]:
    """A model may pass a name, or any words at all, and the plan shows only symbols."""
    return [given] if is_symbol(given) else await find_tickers(given.lower())


async def _listed(text: str) -> list[str]:
    """The securities that a text names. An unknown ticker among known ones is kept, so that it becomes a gap."""
    found = await find_tickers(text)
    for word in list(dict.fromkeys(_WRITTEN_AS_TICKER.findall(text)))[:MOST_TICKERS] if not text.isupper() else ():
        found += [ticker for ticker in await find_tickers(word) if ticker not in found]
    return found


def _under_discussion(context: CallbackContext, after_research: bool) -> list[str]:
    """The securities that "which of these" means."""
    last = context.state[PLAN] if after_research else (context.state.get(LAST_CALL) or {}).get("arguments", {})
    return list(last.get("tickers") or ())
