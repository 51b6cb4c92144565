"""The risk assessor."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools
from orchestrator.specialists.risk.assessment import assess_risk_profile
from orchestrator.specialists.risk.debt import analyze_debt_vs_invest
from orchestrator.specialists.risk.stress import stress_test_portfolio

SPECIALIST = Expert(
    "risk_assessment_agent",
    "Assesses how much risk suits you, replays past crashes on your holdings, and weighs debt against investing.",
    heavy_tools(assess_risk_profile, stress_test_portfolio, analyze_debt_vs_invest),
)
