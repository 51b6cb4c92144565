"""The portfolio manager."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools

SPECIALIST = Expert(
    "portfolio_manager_agent",
    "Analyses your holdings, measures their performance, and lists the trades that rebalance them.",
    heavy_tools(
        __name__,
        "analysis",
        "rebalancing",
        "performance",
    ),
)
