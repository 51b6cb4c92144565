"""The portfolio manager."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools
from orchestrator.specialists.portfolio.analysis import analyze_portfolio
from orchestrator.specialists.portfolio.performance import analyze_portfolio_performance
from orchestrator.specialists.portfolio.rebalancing import rebalance_portfolio

SPECIALIST = Expert(
    "portfolio_manager_agent",
    "Analyses your holdings, measures their performance, and lists the trades that rebalance them.",
    heavy_tools(analyze_portfolio, rebalance_portfolio, analyze_portfolio_performance),
)
