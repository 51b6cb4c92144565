"""What a portfolio owns once its funds are opened up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations

from advisor_core.messages import Message
from orchestrator.planning.allocation import twins
from orchestrator.planning.positions import Portfolio, totals

COMPANY_LIMIT = 0.10
"""The usual planner's ceiling for one company."""
SECTOR_LIMIT = 0.40
"""Above the weight of technology, the largest sector, in the US market."""
COSTLY_FUND = 0.005
"""Several times what an index fund charges."""


@dataclass(frozen=True)
class FundContents:
    """Weights within a fund. Sources list only its largest holdings, so what follows from them is a floor."""

    as_of: date
    source: str
    expense_ratio: float | None = None
    holdings: Mapping[str, float] = field(default_factory=dict)
    sectors: Mapping[str, float] = field(default_factory=dict)


def company_values(portfolio: Portfolio, funds: Mapping[str, FundContents]) -> dict[str, float]:
    """The value in each company, held directly or through funds, with its share classes as one."""
    amounts: list[tuple[str, float]] = []
    for position in portfolio.positions:
        if not position.security.is_fund:
            amounts.append((position.ticker, position.value))
        elif contents := funds.get(position.ticker):
            amounts += [(ticker, weight * position.value) for ticker, weight in contents.holdings.items()]
    held = portfolio.securities
    return totals((max(twins(ticker), key=lambda twin: (twin in held, twin)), value) for ticker, value in amounts)


def sector_values(portfolio: Portfolio, funds: Mapping[str, FundContents]) -> dict[str, float]:
    """The value in each sector, as far as it is known."""
    amounts: list[tuple[str, float]] = []
    for position in portfolio.positions:
        if not position.security.is_fund and position.security.sector:
            amounts.append((position.security.sector, position.value))
        elif (contents := funds.get(position.ticker)) and position.security.asset_class != "bonds":
            amounts += [(sector, weight * position.value) for sector, weight in contents.sectors.items() if weight]
    return {Message(sector): value for sector, value in totals(amounts).items()}


def overlaps(funds: Mapping[str, FundContents]) -> dict[tuple[str, str], float]:
    """For each pair of funds that share holdings, the weight that they have in common, largest first."""
    shared = {
        (first, second): sum(
            min(weight, funds[second].holdings.get(ticker, 0)) for ticker, weight in funds[first].holdings.items()
        )
        for first, second in combinations(funds, 2)
    }
    return {pair: weight for pair, weight in sorted(shared.items(), key=lambda item: -item[1]) if weight > 0}
