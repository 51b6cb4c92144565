"""Tools that put a plain question to one analyst. They need no profile."""

import re
from typing import Annotated, TypeVar

from pydantic import Field

from advisor_core.agents.relevance import asked_about, bears_on
from advisor_core.agents.tools import tool_context
from advisor_core.agents.turn import turn_of
from advisor_core.answers import Answer
from advisor_core.briefs.news import NewsBrief
from advisor_core.market.tickers import Ticker
from advisor_core.skills import skill
from orchestrator.analysts.client import ask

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


@skill()
async def ask_data_analyst(ticker: Ticker, topic: Topic = "") -> Answer:
    """A security's price, returns, P/E and other multiples, dividend, beta or sector."""
    return _on_topic(await _analysis("data_analyst", ticker, Answer), topic)


@skill()
async def ask_financial_analyst(ticker: Ticker, topic: Topic = "") -> Answer:
    """A company's revenue, growth, margins, cash flow or debt."""
    return _on_topic(await _analysis("financial_analyst", ticker, Answer), topic)


@skill()
async def ask_news_analyst(ticker: Ticker) -> NewsBrief:
    """Recent news of a company."""
    brief = await _analysis("news_analyst", ticker, NewsBrief)
    return brief.model_copy(update={"stories": brief.stories[:MOST_STORIES]})


def keep_result(analyst: str, answer: Answer | None) -> None:
    """Put an analyst's answer in session state, as text. None clears it, lest it pass for another company's."""
    tool_context().state[f"{analyst}_result"] = answer.text() if answer else ""


async def _analysis(analyst: str, ticker: str, kind: type[A]) -> A:
    answer = await ask(analyst, "analyze", {"ticker": ticker}, kind)
    keep_result(analyst, answer)
    return answer


def _on_topic(brief: Answer, topic: str) -> Answer:
    """The part of a whole brief that was asked about. The tool adds back what was stale or down."""
    question = topic or turn_of(tool_context()).question
    own = {fact_id: fact for fact_id, fact in brief.facts.items() if not _ONE_PEER.match(fact_id)}
    wanted = asked_about(question, own)
    if years := {int(year) for year in _YEAR.findall(question)}:
        wanted = [fact_id for fact_id in wanted if own[fact_id].as_of.year in years] or wanted
    if not wanted:
        overview = {fact_id: own[fact_id] for fact_id in OVERVIEW if fact_id in own}
        return Answer(**dict(brief) | {"facts": overview, "tables": []})
    return Answer(
        title=brief.title,
        ticker=brief.ticker,
        facts={fact_id: own[fact_id] for fact_id in wanted[:MOST_FACTS]},
        details={name: value for name, value in brief.details.items() if bears_on(question, name)},
        notes=[note for note in brief.notes if bears_on(question, note)],
        gaps=[gap for gap in brief.gaps if bears_on(question, gap)],
    )
