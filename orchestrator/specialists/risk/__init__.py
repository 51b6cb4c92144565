"""The risk assessor."""

from advisor_core.skills import Expert
from orchestrator.specialists.heavy_tools import heavy_tools

SPECIALIST = Expert(
    "risk_assessment_agent",
    "Assesses how much risk suits you, replays past crashes on your holdings, and weighs debt against investing.",
    heavy_tools(
        __name__,
        "assessment",
        "stress",
        "debt",
    ),
)
