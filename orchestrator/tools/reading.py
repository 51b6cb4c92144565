"""Reading up on a company, in its filings and the user's documents. The rating waits for neither."""

import asyncio
import re
from contextlib import suppress
from datetime import date
from typing import Annotated

from pydantic import Field

from advisor_core.briefs.filings import FilingsBrief, Found
from advisor_core.errors import AdvisorError
from advisor_core.market.tickers import Ticker, normalize
from advisor_core.messages import Message
from advisor_core.passages import Passage, Topic
from advisor_core.reading.blocks import sentences_of
from advisor_core.search.index import together
from advisor_core.search.question import understand
from advisor_core.skills import skill
from orchestrator.advice.briefs import Briefs
from orchestrator.analysts.client import ask
from orchestrator.documents import store
from orchestrator.tools.answering import NO_ANSWER, answering, asks_more_than_a_rating, particular, words_to_search
from orchestrator.tools.declaration import tool

ANSWERING = 2
SEARCHED = 12
SIFTED = 40
_TOPICS: dict[Topic, tuple[str, str]] = {
    "business": (
        "business overview: company, group or maker that designs, makes, provides and sells products and services",
        r"\b(is|are) (an?|the|one of) .{0,60}(company|group|maker|provider|retailer|bank)"
        r"|^(we|the (company|group)) (\w+, )*(design|make|manufacture|provide|sell|operate)",
    ),
    "risk": (
        "principal risks that could adversely affect results",
        r"\b(could|may|risk)\b.*\b(advers|harm|reduc|los[es])",
    ),
    "drivers": (
        "why did revenue and sales increase or decrease",
        r"\b(revenues?|sales)\b.{0,60}\b(increased|decreased|grew|rose|fell|declined).*\b(due|driven|because|reflect)",
    ),
}
"""What to search a document for, and what a sentence must say to be quoted under that topic."""


@tool(quotes=True)
@skill(
    examples=[
        'What did AAPL\'s management say about "iPhone sales"?',
        'Search NVDA\'s filings for "export controls"',
        'What does the annual report of KO say about "tariffs"?',
        'What did KO say about "pricing" in its report?',
        "Search the filings of KO",
        "How many employees does KO have?",
        "How many work at KO?",
        "Who is the CEO of KO?",
        "Where is KO headquartered?",
        "What is the guidance of KO?",
        "What is the research and development of KO?",
        "What is KO's R&D?",
        "What is in the filings of KO?",
        "How exposed is KO to tariffs?",
        "When do the patents of KO expire?",
        "Who runs KO?",
        "Who is the CFO of KO?",
        "Who audits KO?",
        "When was KO founded?",
        "Where is KO based?",
        "How much did KO spend on R&D?",
        "How many stores does KO have?",
    ]
)
async def search_filings(
    ticker: Ticker,
    query: Annotated[str, Field(min_length=1, max_length=1000, description="A question, or the words to look for.")],
    limit: Annotated[int, Field(ge=1, le=50, description="The most passages to give.")] = 5,
    as_of: Annotated[date | None, Field(description="Use only what had been filed by this day.")] = None,
    sentences_only: Annotated[bool, Field(description="Whether to give only the sentences that bear on it.")] = False,
) -> Found:
    """The passages of a company's filings, and of the user's documents on it, that answer a question."""
    if not sentences_only:
        return await _search(ticker, query, limit, as_of)
    found = await _search(ticker, words_to_search(query), SIFTED, as_of)
    passages = answering(query, found.passages)[:limit]
    gaps = [Message(NO_ANSWER)] if found.passages and not passages else []
    is_by_words = passages and not particular(query)
    title = (
        Message("Where {name} uses those words, which may not answer you", name=found.ticker)
        if is_by_words
        else found.title
    )
    return found.model_copy(update={"title": title, "passages": passages, "gaps": [*gaps, *found.gaps]})


async def _search(ticker: str, query: str, limit: int, as_of: date | None) -> Found:
    own = await store.search(query, ticker, limit=limit, as_of=as_of)
    try:
        arguments = {"ticker": ticker, "query": query, "limit": limit, "as_of": as_of}
        found = await ask("financial_analyst", "search_filings", arguments, Found)
    except AdvisorError as error:
        if not own:
            raise
        gap = error.as_gap("The filings' text could not be read.")
        return Found(title=Message("Your documents"), ticker=normalize(ticker), passages=own, gaps=[gap])
    if not own:
        return found
    passages = together(understand(query, ticker), own, found.passages)[:limit]
    return found.model_copy(
        update={"passages": passages, "gaps": [each.message() for each in found.caveats if each.cause.is_outage]}
    )


async def read_up(briefs: Briefs, question: str = "") -> Briefs:
    """The briefs with the company's filings and the user's documents. What cannot be read is a gap."""
    if briefs.market.company.kind != "stock" or not (ticker := briefs.market.ticker):
        return briefs
    filings, documents = await asyncio.gather(_filings(briefs), _in_documents(ticker, briefs.as_of))
    asked_for: list[Passage] = []
    is_particular = asks_more_than_a_rating(question, f"{ticker} {briefs.market.company.name}")
    if is_particular and (documents or (filings and filings.passages)):
        with suppress(AdvisorError):
            asked_for = (await search_filings.skill(ticker, question[:1000], ANSWERING, briefs.as_of)).passages
    return briefs.model_copy(update={"filings": filings, "documents": documents, "answering": asked_for})


async def _filings(briefs: Briefs) -> FilingsBrief | None:
    if not briefs.financials:
        return None  # its analyst has just failed, and the report says so
    arguments = {"ticker": briefs.market.ticker, "as_of": briefs.as_of}
    try:
        return await ask("financial_analyst", "read_filings", arguments, FilingsBrief)
    except AdvisorError as error:
        return FilingsBrief(title="The Business", gaps=[error.as_gap("The filings' text could not be read.")])


async def _in_documents(ticker: str, as_of: date | None) -> list[Passage]:
    """For each topic, the best passages that speak of it, each from the sentence that does."""
    found = []
    for topic, (query, cue) in _TOPICS.items() if await store.listed(ticker) else ():
        on_topic = []
        for passage in await store.search(query, ticker, limit=SEARCHED, as_of=as_of):
            said = [sentence for line in passage.text.splitlines() for sentence in sentences_of(line)]
            start = next((at for at, each in enumerate(said) if re.search(cue, each, re.IGNORECASE)), None)
            if start is not None and not passage.is_table and "forward-looking" not in passage.text.lower():
                on_topic.append(passage.model_copy(update={"topic": topic, "text": " ".join(said[start:])}))
        found += on_topic[:2]
    return found
