"""The analysts and their sources: how each stands, and the two questions that the page puts to an analyst directly."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, ValidationError

from advisor_core.analysts import ANALYSTS
from advisor_core.briefs.market import Matches, PriceHistory
from advisor_core.errors import AdvisorError, UnknownTicker
from advisor_core.market.cache.source_state import SourceState
from advisor_core.market.market import states
from advisor_core.market.records import Match
from advisor_core.market.tickers import Ticker
from orchestrator.analysts import client
from orchestrator.analysts.settings import AnalystSettings
from orchestrator.web.views import on_page

router = APIRouter(tags=["analysts"])


class CardSkill(BaseModel):
    """A skill on an agent card."""

    id: str
    description: str = ""


class Card(BaseModel, extra="allow"):
    """An A2A agent card, as the analyst serves it."""

    name: str
    description: str = ""
    version: str = ""
    skills: list[CardSkill] = []


class Analyst(BaseModel):
    """How an analyst stands now."""

    name: str
    embedded: bool = Field(description="Whether it runs inside this server's process.")
    seconds: float = Field(description="How long it took to give its health and its card.")
    card: Card | None = None
    problem: str | None = Field(None, description="Why it is down.")


@router.get("/analysts")
async def list_analysts() -> list[Analyst]:
    """Each analyst's card and health, asked for now."""
    return await asyncio.gather(*map(_inspect, ANALYSTS))


@router.get("/sources")
async def list_sources() -> list[SourceState]:
    """Each data source, as the last request of any analyst on this database found it. None is asked now."""
    return on_page(await states())


@router.get("/securities")
async def search_securities(query: Annotated[str, Query(min_length=1, max_length=80)]) -> list[Match]:
    """Securities that match a name or a ticker, best first."""
    try:
        return (await client.ask("data_analyst", "find_ticker", {"name": query}, Matches)).matches
    except UnknownTicker:
        return []


@router.get("/securities/{ticker}/prices")
async def get_prices(ticker: Ticker) -> PriceHistory:
    """Five years of daily closes."""
    arguments = {"ticker": ticker, "period": "5y"}
    return on_page(await client.ask("data_analyst", "get_stock_price", arguments, PriceHistory))


async def _inspect(name: str) -> Analyst:
    began, card, problem = time.perf_counter(), None, None
    try:
        card = Card.model_validate(await client.card(name))
    except AdvisorError as error:
        problem = str(on_page(error.message))
    except ValidationError:
        problem = f"What answers at {name.upper()}_URL has no agent card. Check that address."
    embedded = AnalystSettings.current().url_of(name) is None
    return Analyst(name=name, embedded=embedded, seconds=time.perf_counter() - began, card=card, problem=problem)
