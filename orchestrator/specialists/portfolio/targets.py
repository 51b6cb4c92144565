"""A target allocation as a person writes it, matched to what they hold."""

from collections.abc import Mapping
from dataclasses import replace

from advisor_core.errors import BadInput
from advisor_core.market.tickers import normalize
from advisor_core.messages import Message
from orchestrator.analysts import quotes
from orchestrator.planning.allocation import MODEL_FUNDS
from orchestrator.planning.inputs import argument, naming
from orchestrator.planning.positions import CLASS_NAMES, STOCK_CLASSES, Portfolio, Security, totals
from orchestrator.planning.rebalancing import CASH, Targets
from orchestrator.specialists.worksheet import MissingInput, Worksheet

_ROUNDING = 0.005
"""Three thirds written as 0.333 are accepted."""


def read_weights(sheet: Worksheet, written: Mapping[str, float] | None) -> dict[str, float]:
    """Weights by ticker or class that sum to 1. With none written, they follow from the risk profile."""
    if written is None:
        if not (risk := sheet.household.risk):
            question = 'What is the target, such as {"VTI": 0.6, "BND": 0.4} or {"stocks": 0.6, "bonds": 0.4}?'
            raise MissingInput(sheet.tool.name, "target_allocation", question)
        sheet.details["Target"] = Message("From your risk profile")
        written = {"stocks": risk.stock_share, "bonds": 1 - risk.stock_share}
    if any(weight < 0 for weight in written.values()):
        raise BadInput(naming("A weight in {target_allocation} cannot be negative."))
    if abs((total := sum(written.values())) - 1) > _ROUNDING:
        problem = "The weights in {target_allocation} add up to {total}. Write fractions that add up to 1."
        raise BadInput(naming(problem, total=f"{total:g}"))
    return totals((_group(name), weight / total) for name, weight in written.items())


def _group(name: str) -> str:
    as_class = name.strip().lower().replace(" ", "_")
    return as_class if as_class in CLASS_NAMES else normalize(name)


async def match(sheet: Worksheet, portfolio: Portfolio, weights: dict[str, float]) -> tuple[Portfolio, Targets]:
    """Put each holding in a group, and choose what to buy for each. Returns the part that is to be rebalanced."""
    held = portfolio.securities
    found, failed = await quotes.each(
        lambda ticker: quotes.quote(ticker, sheet.currency),
        (n for n in weights if n not in CLASS_NAMES and n not in held),
    )
    if failed:
        raise next(iter(failed.values()))
    named = {name: quote.security for name, quote in found.items()} | {t: held[t] for t in weights if t in held}
    weights = totals((named[name].ticker if name in named else name, weight) for name, weight in weights.items())
    to_buy = {security.ticker: security for security in named.values()}

    group_of = {ticker: _group_of(security, weights) for ticker, security in held.items()}
    unnamed = [ticker for ticker, group in group_of.items() if group not in weights]
    by_class = any(name in CLASS_NAMES and name != CASH for name in weights)
    if kept := [ticker for ticker in unnamed if by_class and held[ticker].asset_class == "other"]:
        sheet.note("{tickers} fits no class of the target, and is left as it is.", tickers=kept)
        portfolio = replace(portfolio, positions=[p for p in portfolio.positions if p.ticker not in kept])
    if dropped := [ticker for ticker in unnamed if ticker not in kept]:
        sheet.note("The target has no place for {tickers}, so its target weight is zero.", tickers=dropped)
    for name in weights:
        if name in CLASS_NAMES and name != CASH and weights[name]:
            to_buy[name] = await _fund_for(sheet, name, portfolio, group_of)
    return portfolio, Targets(weights, group_of, to_buy)


def _group_of(security: Security, weights: Mapping[str, float]) -> str:
    """The narrowest target that names it, or else a group of its own."""
    broad = "stocks" if security.asset_class in STOCK_CLASSES else None
    classes = [name for name in (security.asset_class, broad) if name != CASH]
    return next((name for name in (security.ticker, *classes) if name and name in weights), security.ticker)


async def _fund_for(sheet: Worksheet, group: str, portfolio: Portfolio, group_of: Mapping[str, str]) -> Security:
    """The largest fund held in the class, or else the model portfolio's."""
    securities = portfolio.securities
    for ticker in portfolio.values_by(lambda position: position.ticker):
        if group_of[ticker] == group and (securities[ticker].is_fund or group == "other"):
            return securities[ticker]
    model = next((fund for name, fund in MODEL_FUNDS.items() if name.endswith(group)), None)
    if model is None or group_of.get(model, group) != group:
        problem = "You hold no fund to buy for {group}. Name one by its ticker in {target_allocation}."
        raise BadInput(naming(problem, group=argument(group)))
    return (await quotes.quote(model, sheet.currency)).security
