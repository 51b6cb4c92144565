"""Every tool, for every surface. A specialist's skills are here already. List any other tool in `_own`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, wraps
from typing import Any

from advisor_core.analysts import ANALYSTS
from advisor_core.answers import Answer
from advisor_core.errors import AnalystDown
from advisor_core.skills import AnySkill, Skill
from orchestrator.analysts.client import ask
from orchestrator.specialists import SPECIALISTS
from orchestrator.tools.declaration import EVERYWHERE, ROOT, Surface, Tool

_SURFACES: dict[str, tuple[Surface, ...]] = {"list_transactions": ("chat", "terminal", "page")}
"""An MCP client is a model, and no model is sent transactions."""


@cache
def specialists_tools() -> dict[str, Tool]:
    """The tools that need neither a turn nor an analyst's code."""
    return {
        skill.name: Tool(skill, expert.name, _SURFACES.get(skill.name, EVERYWHERE))
        for expert in SPECIALISTS
        for skill in expert.skills
    }


@cache
def _reading() -> dict[str, Tool]:
    """Ahead of the analyst's skill of the same name, which knows nothing of the user's documents."""
    from orchestrator.tools.reading import search_filings

    return {search_filings.name: search_filings}


@cache
def _own() -> dict[str, Tool]:
    from orchestrator.tools import (
        advice,
        company,
        follow_ups,
        glossary,
        loans,
        lookups,
        price_history,
        profile,
        rules,
        shares,
        sums,
        watching,
        workflows,
    )
    from orchestrator.tools.research.loop import research_loop

    tools = (
        advice.get_investment_advice,
        follow_ups.explain_rating,
        follow_ups.what_if,
        follow_ups.compare_stocks,
        research_loop,
        *map(lookups.lookup_tool, ANALYSTS.values()),
        profile.set_investor_profile,
        profile.show_investor_profile,
        follow_ups.load_artifacts,
        follow_ups.load_memory,
        *(company.get_business, company.get_segments, company.get_risk_factors, company.get_insider_trades),
        *(lookups.compare_figures, price_history.calculate_past_investment, price_history.explain_price_move),
        *(loans.calculate_loan, loans.compare_refinancing, shares.size_position, shares.calculate_holding),
        *(sums.calculate_sum, sums.convert_currency, rules.apply_rule_of_thumb, rules.calculate_required_distribution),
        *(lookups.rank_among_peers, glossary.explain_term),
        *(watching.add_to_watchlist, watching.remove_from_watchlist, watching.show_watchlist),
        workflows.complete_financial_plan,
        workflows.show_financial_plan,
        workflows.stock_and_risk_parallel,
    )
    return {tool.name: tool for tool in tools}


@cache
def _analysts_skills() -> dict[str, Tool]:
    """Each by its full name, and by its own where no other analyst has one of that name."""
    from advisor_core.serving.analyst import installed_analyst

    tools = []
    for name in ANALYSTS:
        with suppress(AnalystDown):  # an image holds only its own service
            tools += [Tool(_asked(name, skill), name, ("terminal",)) for skill in installed_analyst(name).skills]
    names = [tool.name for tool in tools]
    plain = {tool.name: tool for tool in tools if names.count(tool.name) == 1}
    return plain | {f"{tool.agent}.{tool.name}": tool for tool in tools}


def _asked(analyst: str, skill: AnySkill) -> AnySkill:
    """The same skill, run by its analyst over A2A."""

    @wraps(skill.function)
    async def remotely(**arguments: Any) -> Answer:
        return await ask(analyst, skill.name, arguments, skill.result)

    return Skill(remotely, skill.examples, skill.headlines)


class Tools(Mapping[str, Tool]):
    """What one surface offers, by name: the root agent's tools, then each specialist's."""

    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        # The later kinds take seconds to import, so a name is looked for in the earlier ones first.
        self._kinds = (specialists_tools, _reading, *([_analysts_skills] if surface == "terminal" else []), _own)

    def __getitem__(self, name: str) -> Tool:
        for kind in self._kinds:
            if (tool := kind().get(name)) and self._surface in tool.surfaces:
                return tool
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        agents = [ROOT, *(expert.name for expert in SPECIALISTS), *ANALYSTS]
        offered = {
            name: tool for kind in self._kinds[::-1] for name, tool in kind().items() if self._surface in tool.surfaces
        }
        return iter(sorted(offered, key=lambda name: agents.index(offered[name].agent)))

    def __len__(self) -> int:
        return sum(1 for _ in self)


TOOLS = Tools("chat")
