"""The personal investment advisor."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools

SPECIALIST = Expert(
    "personal_investment_advisor",
    "Keeps your financial profile, and advises on a portfolio to suit you, US tax, net worth and life events.",
    heavy_tools(
        __name__,
        "profile",
        "model_portfolio",
        "tax",
        "net_worth",
        "life_events",
    ),
)
