"""Tools that put a plain question to one analyst. They need no profile."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from google.adk.tools.tool_context import ToolContext
from pydantic import Field

from advisor_core.agents.turn import turn_of
from advisor_core.analysts import ANALYSTS, Analyst
from advisor_core.answers import Answer
from advisor_core.briefs.news import NewsBrief
from advisor_core.briefs.studies import Study
from advisor_core.errors import BadInput
from advisor_core.facts import Fact, label_of
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, composite, sentences
from advisor_core.skills import skill
from orchestrator.analysts import quotes
from orchestrator.analysts.client import ask
from orchestrator.language.words import words_of
from orchestrator.specialists import stocks
from orchestrator.specialists.worksheet import span
from orchestrator.tools.calling import MOST_STOCKS
from orchestrator.tools.declaration import IN_CONVERSATION, Tool, tool
from orchestrator.tools.figures import Asked, Lookup, asked_in
from orchestrator.tools.measures import measures
from orchestrator.tools.price_history import with_dividends
from orchestrator.tools.short_answers import Short, short

MOST_FACTS = 6
MOST_STORIES = 6
OVERVIEW = (
    *("price", "market_cap", "pe_ratio", "dividend_yield", "beta", "expense_ratio", "return_1y", "volatility"),
    *("revenue", "revenue_growth", "operating_margin", "net_income", "free_cash_flow", "total_debt"),
)
"""What to show when the question names no figure."""
_MEASURED = ("data_analyst", "financial_analyst")
"""Those whose figures `measures.toml` lists."""

_EXAMPLES = {
    "data_analyst": (
        *(
            "What is the P/E of KO?",
            "Does KO pay a dividend?",
            "Is the P/E of KO high, or low?",
            "How fast is KO growing?",
        ),
        *("How has the margin of KO changed?", "How much does KO spend on buybacks?", "Is the margin of KO improving?"),
        *(
            "What revenue did KO report, post or generate?",
            "How much debt does KO hold or carry?",
            "Is KO's debt rising?",
        ),
        *("How much cash is KO sitting on?", "What is the value of KO's assets?", "How much revenue did KO earn?"),
    ),
    "news_analyst": (
        "What is the news on KO?",
        "What happened to KO?",
        "Any updates on KO?",
        "What are people saying of KO?",
    ),
}
"""The figures of both measured analysts are asked for in the same words."""

Topic = Annotated[str, Field(description="The figures and their time, such as debt in 2023.")]
A = TypeVar("A", bound=Answer)


def lookup_tool(analyst: Analyst) -> Tool:
    """`ask_NAME`."""

    async def figures(ticker: Ticker, topic: Topic = "", *, context: ToolContext) -> Answer:
        topic = topic or turn_of(context).question
        if analyst.name in _MEASURED and (asked := asked_in(topic)).measures:
            return await _looked_up(context, ticker, asked)
        return _on_topic(await _analysis(context, analyst.name, ticker, Answer), topic)

    async def stories(ticker: Ticker, *, context: ToolContext) -> NewsBrief:
        brief = await _analysis(context, analyst.name, ticker, NewsBrief)
        return brief.model_copy(update={"stories": brief.stories[:MOST_STORIES]})

    function: Callable[..., Awaitable[Answer]] = stories if analyst.gives == "stories" else figures
    function.__name__, function.__doc__ = f"ask_{analyst.name}", analyst.knows
    return Tool(skill(analyst.examples or _EXAMPLES.get(analyst.name, ()))(function), quotes=function is stories)


def keep_result(context: ToolContext, analyst: str, answer: Answer | None) -> None:
    """Put an analyst's answer in session state, as text. None clears it, lest it pass for another company's."""
    context.state[f"{analyst}_result"] = answer.text() if answer else ""


async def _analysis(context: ToolContext, analyst: str, ticker: str, kind: type[A]) -> A:
    answer = await ask(analyst, "analyze", {"ticker": ticker}, kind)
    keep_result(context, analyst, answer)
    return answer


def _on_topic(brief: Answer, topic: str) -> Answer:
    """The facts whose names the topic holds, or else an overview. The tool adds back what was stale or down."""
    said = {word.key for word in words_of(topic)}
    named = [
        fact_id
        for fact_id, fact in brief.facts.items()
        if {word.key for word in words_of(label_of(fact_id, fact))} <= said
    ]
    wanted = named or [each for each in OVERVIEW if each in brief.facts] or [*brief.facts][:MOST_FACTS]
    return Answer(**dict(brief) | {"facts": {each: brief.facts[each] for each in wanted}, "tables": []})


async def _looked_up(context: ToolContext, ticker: str, asked: Asked) -> Short:
    lookup = Lookup(ticker)
    said = [await lookup.say(measure, asked.when) for measure in asked.measures]
    lead = sentences(*(each for each, _ in said), *[await lookup.converted(each, asked.currency) for _, each in said])
    for analyst in lookup.briefs.keys() & ANALYSTS.keys():
        keep_result(context, analyst, lookup.briefs[analyst])
    sheet = lookup.sheet
    return short(
        lookup.title(asked), lead, sheet, lookup.shown, ticker=lookup.ticker, tables=sheet.tables, gaps=sheet.gaps
    )


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "Which has more debt, KO or PEP?",
        "Which has less debt, KO or PEP?",
        "Compare the revenue of KO and PEP",
        "What is the revenue of KO and PEP?",
        "Which carries or holds more debt, KO or PEP?",
        "Who pays the better dividend, KO or PEP?",
        "Who spends more on buybacks, KO or PEP?",
        "Which generates the most cash, KO or PEP?",
        "Is KO growing as fast as PEP, or faster?",
    ]
)
async def compare_figures(
    tickers: Annotated[list[Ticker], Field(min_length=2, max_length=MOST_STOCKS)],
    topic: Annotated[str, Field(description="The figure, such as debt, and its time.")],
    lowest_first: bool = False,
) -> Short:
    """Put securities in order by one figure."""
    asked = asked_in(topic)
    if not asked.measures:
        raise BadInput("Name the figure to compare, such as revenue, debt or the P/E.")
    return await _in_order(tickers, asked, lowest_first)


async def _in_order(tickers: list[str], asked: Asked, lowest_first: bool = False, start: int = 1) -> Short:
    facts: dict[str, Fact] = {}
    leads, shown, gaps = list[str](), list[str](), list[str]()
    for number, measure in enumerate(asked.measures):
        compared = with_dividends(tickers) if measure.kind == "return" else tickers
        lookups = [Lookup(ticker) for ticker in dict.fromkeys(compared)]
        found = await asyncio.gather(*(lookup.say(measure, asked.when) for lookup in lookups))
        known = {}
        for place, (lookup, (said, fact_id)) in enumerate(zip(lookups, found, strict=True), start):
            if fact_id and fact_id.startswith(measure.id):
                prefix = f"{'abcd'[number]}{place}_"
                facts |= _prefixed(lookup, prefix)
                known[prefix + fact_id] = lookup.name
            else:
                (leads if measure.kind == "detail" else gaps).append(said)
        if measure.is_filed and any(lookup.sheet.tables for lookup in lookups):  # an order would be of one year alone
            leads += [said for said, fact_id in found if fact_id]
            shown += known
            continue
        order = sorted(known, key=lambda each: facts[each].value, reverse=not lowest_first)
        shown += order
        if len({facts[each].unit for each in order}) > 1:
            said = "{measure}, in different currencies and so in no order: {figures}."
        else:
            said = "{measure}, lowest first: {figures}." if lowest_first else "{measure}, highest first: {figures}."
        figures = [Message("{name} ({ticker})", name=known[each], ticker=facts[each]) for each in order]
        label = Message(measure.label)
        if measure.kind == "return" and order:
            days = (facts[order[0].replace("period_return", f"{end}_close")].as_of for end in ("start", "end"))
            label = Message("{name} ({ticker})", name=label, ticker=span(*days))
        leads += [Message(said, measure=label, figures=figures)] if order else []
    return short("Side by side", sentences(*leads or gaps), facts, shown, gaps=gaps if leads else [])


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(examples=["Is that a lot?"])
async def rank_among_peers(ticker: Ticker, figure: Annotated[str, Field(description="Such as debt.")]) -> Short:
    """Whether a company's figure is high or low, beside its peers'."""
    if not (named := asked_in(figure).measures):
        raise BadInput("Name the figure to compare, such as revenue, debt or the P/E.")
    measure = measures()[named[0].judged_by or named[0].id]
    study = await ask("data_analyst", "get_peers", {"ticker": ticker}, Study)
    symbol, title = study.ticker or ticker, Message(measure.label)
    if measure.kind == "market" and measure.id in study.facts:
        ids = [measure.id, *(f"peer{n}_{measure.id}" for n in range(1, len(study.peers) + 1))]
        facts = {each: study.facts[each] for each in ids if each in study.facts}
    else:
        tickers, asked = [symbol, *study.peers][:MOST_STOCKS], asked_in(measure.usual_name)
        found, _ = await quotes.each(lambda each: _in_order([each], asked, start=tickers.index(each) + 1), tickers)
        ids = [next(iter(found[each].shown), "") if each in found else "" for each in tickers]
        facts = {name: fact for each in found.values() for name, fact in each.facts.items()}
    own = facts.get(ids[0])
    if not own or not (others := [facts[each] for each in ids[1:] if each in facts and facts[each].unit == own.unit]):
        said = Message(
            "{measure} of {name}: I lack the figures to set it beside its peers'.", measure=title, name=symbol
        )
        return short(title, said, {}, ticker=symbol)
    said = Message(
        "{measure} of {name} is {value}, which is higher than at {lower} of {count} peers.",
        **{"measure": title, "name": symbol, "value": own},
        **{"lower": sum(each.value < own.value for each in others), "count": len(others)},
    )
    instead = "{figure} does not compare across companies, so I use another measure."
    why = Message(instead, figure=Message(named[0].label)) if named[0].judged_by else ""
    return short(title, sentences(said, why), facts, ids, ticker=symbol, notes=study.notes[:1])


def _prefixed(lookup: Lookup, prefix: str) -> dict[str, Fact]:
    """Its facts, under ids and labels that cannot be taken for another security's."""
    sheet = lookup.sheet

    def renamed(found: re.Match[str]) -> str:
        return prefix + found[0] if found[0] in sheet else found[0]

    return {
        prefix + fact_id: fact.model_copy(
            update={
                "label": composite(lookup.name, Message(label_of(fact_id, fact))),
                "formula": fact.formula and re.sub(r"\w+", renamed, fact.formula),
            }
        )
        for fact_id, fact in sheet.items()
    }
