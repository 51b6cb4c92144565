"""The budget and savings specialist."""

from advisor_core.skills import Expert
from orchestrator.specialists.budget.analysis import analyze_budget, find_savings_opportunities
from orchestrator.specialists.budget.saving import calculate_emergency_fund, project_savings_growth
from orchestrator.specialists.budget.spending import monthly_averages
from orchestrator.specialists.heavy_tools import heavy_tools

__all__ = ["SPECIALIST", "monthly_averages"]

SPECIALIST = Expert(
    "budget_savings_agent",
    "Where your money goes, subscriptions and price rises, what savings grow to, and an emergency fund.",
    heavy_tools(analyze_budget, find_savings_opportunities, project_savings_growth, calculate_emergency_fund),
)
