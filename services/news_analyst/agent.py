"""The news analyst's ADK agent."""

from advisor_core.agents.analyst import build_agent
from news_analyst.skills import ANALYST

root_agent = build_agent(ANALYST)
