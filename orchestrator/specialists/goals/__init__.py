"""The goal planner."""

from advisor_core.skills import Expert
from orchestrator.specialists.goals.education import plan_education_fund
from orchestrator.specialists.goals.home import plan_home_purchase
from orchestrator.specialists.goals.independence import calculate_financial_independence
from orchestrator.specialists.goals.retirement import plan_retirement
from orchestrator.specialists.heavy_tools import heavy_tools

SPECIALIST = Expert(
    "goal_planner_agent",
    "Plans for retirement, financial independence, buying a home and paying for college.",
    heavy_tools(plan_retirement, plan_home_purchase, calculate_financial_independence, plan_education_fund),
)
