"""Tools that put a plain question to one analyst. They need no profile."""

import re
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from google.adk.tools.tool_context import ToolContext
from pydantic import Field

from advisor_core.agents.relevance import asked_about, bears_on
from advisor_core.agents.turn import turn_of
from advisor_core.analysts import Analyst
from advisor_core.answers import Answer
from advisor_core.briefs.news import NewsBrief
from advisor_core.market.tickers import Ticker
from advisor_core.skills import skill
from orchestrator.analysts.client import ask
from orchestrator.tools.declaration import Tool

MOST_FACTS = 6
MOST_STORIES = 6
OVERVIEW = (
    *("price", "market_cap", "pe_ratio", "dividend_yield", "beta", "expense_ratio", "return_1y", "volatility"),
    *("revenue", "revenue_growth", "operating_margin", "net_income", "free_cash_flow", "total_debt"),
)
"""What to show when the question names no figure."""
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ONE_PEER = re.compile(r"peer\d")

Topic = Annotated[str, Field(description="The figures wanted, such as debt.")]
A = TypeVar("A", bound=Answer)


def lookup_tool(analyst: Analyst) -> Tool:
    """`ask_NAME`."""

    async def figures(ticker: Ticker, topic: Topic = "", *, context: ToolContext) -> Answer:
        return _on_topic(await _analysis(context, analyst.name, ticker, Answer), topic or turn_of(context).question)

    async def stories(ticker: Ticker, *, context: ToolContext) -> NewsBrief:
        brief = await _analysis(context, analyst.name, ticker, NewsBrief)
        return brief.model_copy(update={"stories": brief.stories[:MOST_STORIES]})

    function: Callable[..., Awaitable[Answer]] = stories if analyst.gives == "stories" else figures
    function.__name__, function.__doc__ = f"ask_{analyst.name}", analyst.knows
    return Tool(skill(phrases=analyst.phrases)(function), quotes=function is stories)


def keep_result(context: ToolContext, analyst: str, answer: Answer | None) -> None:
    """Put an analyst's answer in session state, as text. None clears it, lest it pass for another company's."""
    context.state[f"{analyst}_result"] = answer.text() if answer else ""


async def _analysis(context: ToolContext, analyst: str, ticker: str, kind: type[A]) -> A:
    answer = await ask(analyst, "analyze", {"ticker": ticker}, kind)
    keep_result(context, analyst, answer)
    return answer


def _on_topic(brief: Answer, question: str) -> Answer:
    """The part of a whole brief that was asked about. The tool adds back what was stale or down."""
    own = {fact_id: fact for fact_id, fact in brief.facts.items() if not _ONE_PEER.match(fact_id)}
    wanted = asked_about(question, own)
    if years := {int(year) for year in _YEAR.findall(question)}:
        wanted = [fact_id for fact_id in wanted if own[fact_id].as_of.year in years] or wanted
    if not wanted:
        overview = {
            fact_id: own[fact_id] for fact_id in [each for each in OVERVIEW if each in own] or [*own][:MOST_FACTS]
        }
        return Answer(**dict(brief) | {"facts": overview, "tables": []})
    return Answer(
        title=brief.title,
        ticker=brief.ticker,
        facts={fact_id: own[fact_id] for fact_id in wanted[:MOST_FACTS]},
        details={name: value for name, value in brief.details.items() if bears_on(question, name)},
        notes=[note for note in brief.notes if bears_on(question, note)],
        gaps=[gap for gap in brief.gaps if bears_on(question, gap)],
    )
