"""Candidate index funds with their figures from the data analyst, and what their fees cost over time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf

from advisor_core.briefs.market import MarketBrief
from advisor_core.errors import BadInput, NoData, UnknownTicker
from advisor_core.facts import label_of
from advisor_core.messages import Message, composite
from advisor_core.settings import Settings
from advisor_core.units import MONEY
from orchestrator.analysts import quotes
from orchestrator.analysts.client import ask
from orchestrator.planning import index_funds
from orchestrator.planning.index_funds import Market, Role
from orchestrator.planning.inputs import argument
from orchestrator.specialists.worksheet import Worksheet

FIGURES = {
    "expense_ratio": "Expense ratio",
    "fund_assets": "Assets",
    "dividend_yield": "Yield",
    "return_1y": "1-year return",
    "return_3y": "3 years, a year",
    "volatility": "Volatility",
}


@dataclass(frozen=True)
class Candidate:
    """A fund for a role."""

    role: Role
    brief: MarketBrief

    @property
    def name(self) -> str:
        return f"{self.brief.company.name} ({self.brief.ticker})"

    def value(self, fact_id: str) -> float | None:
        """One of its figures, if the source has it."""
        return fact.value if (fact := self.brief.facts.get(fact_id)) else None


def cheapest_first(fund: Candidate) -> tuple[float, float]:
    """A sort key: by cost, then by size. Past returns play no part, since they do not persist."""
    cost = fund.value("expense_ratio")
    return inf if cost is None else cost, -(fund.value("fund_assets") or 0)


def shelf_for(sheet: Worksheet, market: Market | None) -> Mapping[Role, tuple[str, ...]]:
    """The candidates sold in this market, or else in that of the user's currency."""
    if Settings.current().demo:
        return index_funds.DEMO_CANDIDATES
    if market is None and (market := index_funds.HOME_MARKETS.get(sheet.currency)) is None:
        gap = "No list of funds sold in {currency}, so these are US funds, which you may not be able to buy."
        sheet.gap(gap, currency=sheet.currency)
    return index_funds.CANDIDATES[market or "us"]


async def look_up(sheet: Worksheet, shelf: Mapping[Role, tuple[str, ...]], roles: Iterable[Role]) -> list[Candidate]:
    """The funds for these roles that the source knows. The others become gaps."""
    wanted = list(dict.fromkeys(roles))
    if lacking := [role for role in wanted if role not in shelf]:
        problem = "This market's list has no funds for {lacking}. It has {roles}."
        raise BadInput(Message(problem, lacking=[*map(argument, lacking)], roles=[*map(argument, shelf)]))
    listed = {ticker: role for role in wanted for ticker in shelf[role]}
    found, failed = await quotes.each(lambda t: ask("data_analyst", "analyze", {"ticker": t}, MarketBrief), listed)
    found = {ticker: brief for ticker, brief in found.items() if brief.company.kind == "fund"}
    funds = [Candidate(listed[ticker], brief) for ticker, brief in found.items()]
    failures = [error for error in failed.values() if not isinstance(error, UnknownTicker | NoData)]
    if failures and not funds:
        raise failures[0]
    if missing := [ticker for ticker in listed if ticker not in found]:
        gap = Message("No data for {tickers}.", tickers=missing)
        sheet.gaps.append(failures[0].as_gap(gap) if failures else gap)
    if costless := [str(fund.brief.ticker) for fund in funds if fund.value("expense_ratio") is None]:
        sheet.gap("No expense ratio for {names}. See the fund's own papers.", names=costless)
    sheet.notes += [note for fund in funds for note in fund.brief.notes]
    return funds


def figure_cells(sheet: Worksheet, prefix: str, fund: Candidate) -> list[str]:
    """Copy a fund's figures under the prefix. Returns their table cells."""
    for fact_id in filter(fund.brief.facts.__contains__, FIGURES):
        fact = fund.brief.facts[fact_id]
        label = composite(str(fund.brief.ticker), Message(label_of(fact_id, fact)))
        sheet.facts[prefix + fact_id] = fact.model_copy(update={"label": label})
    return [sheet.cell(prefix + fact_id) for fact_id in FIGURES]


def fee_cost(sheet: Worksheet, prefix: str, label: str) -> str:
    """What the fee takes from `amount` over `years`, with the growth that it would have earned. Returns its cell."""
    formula = f"amount * (1 + expected_return) ** years * (1 - (1 - {prefix}expense_ratio) ** years)"
    sheet.work(f"{prefix}fee_cost", formula, MONEY, label)
    return sheet.cell(f"{prefix}fee_cost")
