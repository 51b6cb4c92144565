"""The specialists under the root agent. Each is a set of typed tools that also run with no model."""

from advisor_core.skills import Expert
from orchestrator.specialists import budget, discovery, goals, personal, portfolio, risk, stocks

SPECIALISTS: tuple[Expert, ...] = (
    budget.SPECIALIST,
    discovery.SPECIALIST,
    portfolio.SPECIALIST,
    goals.SPECIALIST,
    risk.SPECIALIST,
    stocks.SPECIALIST,
    personal.SPECIALIST,
)
