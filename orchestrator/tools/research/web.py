"""Searching the web: by Google Search grounding with a Gemini model, and otherwise through the news analyst."""

import os
from contextlib import aclosing

from google.genai import types

from advisor_core.agents.history import text_of
from advisor_core.agents.prose import plain_request, prompt
from advisor_core.agents.provider import generate
from advisor_core.agents.settings import chosen_model
from advisor_core.agents.turn import Turn
from advisor_core.briefs.news import WebPage, WebResults
from advisor_core.errors import NoData
from advisor_core.settings import Settings
from orchestrator.analysts.client import ask
from orchestrator.analysts.settings import AnalystSettings

MOST_PAGES = 4
MAX_SUMMARY_CHARACTERS = 1500


def can_search(turn: Turn) -> bool:
    """Whether a search may succeed. A news analyst that runs elsewhere may have a key that is not known here."""
    elsewhere = AnalystSettings.current().url_of("news_analyst")
    return not Settings.current().demo and bool(_is_grounded(turn) or os.environ.get("FIRECRAWL_API_KEY") or elsewhere)


async def search(query: str, turn: Turn) -> tuple[list[WebPage], str]:
    """The pages found, and any summary that a model wrote of them. Raises an `AdvisorError`."""
    if _is_grounded(turn):
        return await _google_search(query, turn)
    return (await ask("news_analyst", "web_search", {"query": query, "limit": MOST_PAGES}, WebResults)).pages, ""


def _is_grounded(turn: Turn) -> bool:
    return turn.uses_model and (chosen_model() or "").startswith(("gemini/", "vertex_ai/gemini"))


async def _google_search(query: str, turn: Turn) -> tuple[list[WebPage], str]:
    request = plain_request(prompt(__package__, "search"), query)
    request.config.tools = [types.Tool(google_search=types.GoogleSearch())]
    pages: dict[str, WebPage] = {}
    summary = ""
    async with aclosing(generate(request, turn, traced_as="Google Search")) as responses:
        async for response in responses:
            summary += "" if response.partial else text_of(response.content)
            for chunk in (response.grounding_metadata and response.grounding_metadata.grounding_chunks) or ():
                if chunk.web and (url := chunk.web.uri):
                    pages[url] = WebPage(title=chunk.web.title or url, url=url, publisher="Google Search")
    if not pages:  # then the summary is only what the model remembers
        raise NoData("Google Search found no page.")
    return list(pages.values())[:MOST_PAGES], summary[:MAX_SUMMARY_CHARACTERS]
