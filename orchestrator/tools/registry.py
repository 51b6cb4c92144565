"""Which agent holds which tools. To give the root agent another, add it to `ADVISOR_TOOLS`."""

from advisor_core.skills import Expert
from orchestrator.specialists import SPECIALISTS
from orchestrator.tools import follow_ups, lookups, profile, recall, workflows
from orchestrator.tools.advice import get_investment_advice
from orchestrator.tools.calling import AdvisorTool
from orchestrator.tools.research.tool import research_loop

_ADVICE = AdvisorTool(get_investment_advice, shown=False, concludes=True)

ADVISOR_TOOLS = (
    _ADVICE,
    AdvisorTool(follow_ups.explain_rating),
    AdvisorTool(follow_ups.what_if, concludes=True),
    AdvisorTool(follow_ups.compare_stocks, concludes=True),
    AdvisorTool(research_loop, concludes=True),
    AdvisorTool(lookups.ask_data_analyst),
    AdvisorTool(lookups.ask_financial_analyst),
    AdvisorTool(lookups.ask_news_analyst, quotes=True),
    AdvisorTool(profile.set_investor_profile, shown=False),
    AdvisorTool(profile.show_investor_profile),
    AdvisorTool(recall.load_artifacts, shown=False, concludes=True),
    AdvisorTool(recall.load_memory, quotes=True),
)

_WORKFLOWS = {
    "personal_investment_advisor": [
        AdvisorTool(workflows.complete_financial_plan, concludes=True),
        AdvisorTool(workflows.show_financial_plan, shown=False, concludes=True),
    ],
    "stock_research_agent": [AdvisorTool(workflows.stock_and_risk_parallel, concludes=True)],
}


def tools_of(expert: Expert) -> list[AdvisorTool]:
    """A specialist's tools. Each has the advice tool too, so that advice never costs a transfer back to the root."""
    return [*map(AdvisorTool, expert.skills), *_WORKFLOWS.get(expert.name, ()), _ADVICE]


TOOLS = {tool.name: tool for tools in (ADVISOR_TOOLS, *map(tools_of, SPECIALISTS)) for tool in tools}
