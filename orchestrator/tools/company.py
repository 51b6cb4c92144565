"""What a company's filings say: its business, its segments, its risks and its insiders' trades."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import Field

from advisor_core.answers import Answer
from advisor_core.briefs.filings import Business, FromFilings, Part, Segments
from advisor_core.errors import AdvisorError
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, sentences
from advisor_core.skills import skill
from orchestrator.advice.gather import gather
from orchestrator.advice.profile import Profile
from orchestrator.advice.report import build_report
from orchestrator.analysts.client import ask
from orchestrator.language.times import time_of
from orchestrator.language.words import Lexicon, words_of
from orchestrator.specialists import stocks
from orchestrator.tools.answering import NO_ANSWER
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.short_answers import Short, short

MOST_RISKS = 5
MOST_PARTS = 2
_ALIKE = Lexicon(
    {
        "china": "china, chinese, 中国, 중국",
        "europe": "europe, european, emea, europa, 欧州, ヨーロッパ, 유럽, 欧洲",
        "japan": "japan, japón, 日本, 일본",
        "us": "us, u s, usa, united states, domestic, estados unidos, 米国, 미국, 美国",
        "international": "international, overseas, abroad, foreign, non us, non u s, outside the us, 海外, 해외",
        "aws": "aws, amazon web services",
        "advertising": "advertising, ad, ads, publicidad, 広告, 광고, 广告",
        "automotive": "automotive, car, auto, vehicle",
        "datacenter": "data center, data centre, datacenter",
        "region": "region, geography, geographic, country, where",
        "product": "product",
        "profit": "profit, profitable, margin, operating income, earn, earnings",
        "": "revenue, sales, other, and, of, the, all, total, segment, net, from, in, business, greater, a, to, is",
    }
)
"""Names that a question and a filing give to the same thing, and last the words that name no part."""

_ANYONE = Profile(goal="growth", risk="neutral", horizon="long")
_from_filings = tool(stocks.SPECIALIST.name, IN_CONVERSATION)


@_from_filings
@skill(
    examples=[
        "What does NVDA's business do?",
        "What products does NVDA sell?",
        "Who are the customers of AAPL?",
        "Describe the business of KO",
        "What brands does KO own?",
        "Explain the business of KO",
        "Who buys KO's products?",
        "What kind of business is KO?",
        "Who does KO sell to?",
        "How does KO make money?",
        "How does KO make its money?",
        "What does KO do?",
    ]
)
async def get_business(
    ticker: Ticker,
    about: Annotated[Literal["customers", "competition", "suppliers"] | None, Field(description="Only this.")] = None,
) -> Business:
    """What a company sells and to whom, and its competition, in its annual report's words."""
    found = await ask("financial_analyst", "get_business", {"ticker": ticker}, Business)
    if not about:
        return found
    gaps = [] if found.about(about) else [Message(NO_ANSWER)]
    found = found.model_copy(update={"passages": found.about(about), "description": None, "gaps": gaps + found.gaps})
    if about != "competition":
        return found
    with suppress(AdvisorError):  # a report seldom names its rivals
        peers = await ask("data_analyst", "get_peers", {"ticker": ticker}, Answer)
        found = found.model_copy(update={"facts": found.facts | peers.facts, "tables": peers.tables})
    return found


@_from_filings
@skill(
    examples=[
        "What are the main risks of TSLA?",
        "What are TSLA's risk factors?",
        "What are the biggest risks facing KO's business?",
        "What are the risks of investing in KO?",
        "What are the risks of buying or holding KO?",
    ]
)
async def get_risk_factors(ticker: Ticker) -> FromFilings:
    """A company's main risks, in its annual report's words."""
    found = await ask("financial_analyst", "get_risk_factors", {"ticker": ticker, "limit": MOST_RISKS}, FromFilings)
    if found.passages:
        return found
    risks = build_report(await gather(ticker), _ANYONE).risks  # with no filing to quote, those that its figures show
    return found.model_copy(update={"notes": [*risks, *found.notes]})


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "Are insiders buying SNOW?",
        "Are insiders selling SNOW?",
        "Show insider trades in SNOW",
        "Is there any insider trading activity in SNOW?",
        "Show insider transactions in SNOW",
        "Has the CEO of KO bought shares?",
        "Has the CEO of KO sold shares?",
        "Is management buying KO?",
        "Is management selling KO?",
    ]
)
async def get_insider_trades(ticker: Ticker) -> Answer:
    """What a company's officers and directors have bought and sold."""
    return await ask("financial_analyst", "get_insider_trades", {"ticker": ticker}, Answer)


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        'How much of AAPL\'s revenue comes from "China"?',
        "Show the segments of AMZN",
        "Break down the revenue of KO",
        "Which parts of its business does that come from?",
        "Show KO's revenue by region",
        "Where does KO sell the most?",
        "Show KO's revenue by product",
        'What share of NVDA is "gaming"?',
        'What are AAPL\'s "iPhone" sales?',
        'What percentage of AMZN is "AWS"?',
        'How big is "AWS" for AMZN?',
        'How much money does AMZN make from "AWS"?',
        'How much does AAPL sell in "China"?',
        "Which is the biggest segment of KO?",
        "Which segment of KO is the most profitable?",
        "Which part of KO brings in the most money?",
        "Where does KO make most of its money?",
        "What is the biggest source of KO's revenue?",
        'How fast is AMZN\'s "AWS" revenue growing?',
        "Where in the world does KO get its revenue?",
        'How much does "YouTube" bring in for GOOGL?',
        'How much money is META losing on "Reality Labs"?',
        'How much profit does "AWS" make for AMZN?',
    ]
)
async def get_segments(
    ticker: Ticker, query: Annotated[str, Field(description="A region, product or segment, if one is asked for.")] = ""
) -> Short:
    """Where a company's revenue and profit come from, by segment, product and region."""
    found = await ask("financial_analyst", "get_segments", {"ticker": ticker}, Segments)
    said, name = _names(query), found.ticker or ticker
    kept: dict[str, Any] = {"ticker": found.ticker, "notes": found.notes, "gaps": found.gaps}
    if not found.breakdowns:
        return short(found.title, Message("I have no breakdown of the revenue of {name}.", name=name), {}, **kept)
    measure = "profit" if "profit" in said and any(each.measure == "profit" for each in found.breakdowns) else "revenue"
    splits = [each for each in found.breakdowns if each.measure == measure] or found.breakdowns
    wanted = said - {"profit", "region", "product"}
    fits = [(_fit(part, wanted), split, part) for split in splits for part in split.parts]
    best = max((fit for fit, _, _ in fits), default=0)
    named = [(split, part) for fit, split, part in fits if fit == best > 0][:MOST_PARTS]
    if named:
        # One part may be both a segment and a region.
        parts = {tuple(found.facts[each].value for each in part.values[:1]): part for _, part in named}
        shown, lead = [split for split, _ in named], [_said(found, part, query) for part in parts.values()]
    else:
        shown = [each for each in splits if each.by in said] or splits
        largest = sentences(Message("The largest part:"), _said(found, shown[0].parts[0], query))
        lead = [Message("{name} reports no part by that name.", name=name), largest] if wanted else [largest]
    tables = [table for split, table in zip(found.breakdowns, found.tables, strict=False) if split in shown]
    return short(found.title, sentences(*lead), found.facts, tables=tables, **kept)


def _names(text: str) -> set[str]:
    words = words_of(text)
    alike = _ALIKE.find(words)
    return {word.key for word in (*alike, *(each for each in words if not each.within(alike))) if word.key.isalpha()}


def _fit(part: Part, wanted: set[str]) -> float:
    """The share of the part's name that was asked for, if the name holds all of it."""
    own = _names(part.name)
    return len(own & wanted) / len(own) if own and (wanted <= own or own <= wanted) else 0


def _said(found: Segments, part: Part, query: str) -> Message:
    facts, years = [found.facts[each] for each in part.values if each in found.facts], time_of(query).years
    fact = next((each for each in facts if each.as_of.year in years), facts[0])
    said = "{measure} of {name} in the fiscal year to {day}: {value}."
    figure = Message(said, measure=Message(fact.label or part.name), name=found.ticker, day=fact.as_of, value=fact)
    share = found.facts.get(part.share or "") if fact is facts[0] else None
    return sentences(figure, Message("That is {share} of the total.", share=share) if share else "")
