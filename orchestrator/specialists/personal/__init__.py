"""The personal investment advisor."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools
from orchestrator.specialists.personal.life_events import plan_life_event
from orchestrator.specialists.personal.model_portfolio import generate_personalized_portfolio
from orchestrator.specialists.personal.net_worth import analyze_net_worth
from orchestrator.specialists.personal.profile import build_financial_profile
from orchestrator.specialists.personal.tax import optimize_tax_strategy

SPECIALIST = Expert(
    "personal_investment_advisor",
    "Keeps your financial profile, and advises on a portfolio to suit you, US tax, net worth and life events.",
    heavy_tools(
        build_financial_profile,
        generate_personalized_portfolio,
        optimize_tax_strategy,
        analyze_net_worth,
        plan_life_event,
    ),
)
