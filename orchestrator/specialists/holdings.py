"""How a tool comes by the person's investments: from its arguments, the ledger or the saved profile."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from advisor_core.errors import BadInput, NoData, NotFound
from advisor_core.market.tickers import DEMO_SUFFIX
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.units import MONEY
from orchestrator.planning.inputs import money
from orchestrator.planning.positions import Portfolio
from orchestrator.specialists.valued_holdings import GivenHolding, value_given, value_ledger
from orchestrator.specialists.worksheet import SAVED, Worksheet

VALUED = "Your holdings at market prices"
OLD_PRICE = timedelta(days=7)
MOST_ROWS = 15
"""A longer table is cut in the text. The typed series always has every row."""
_GIVE_HOLDINGS = ByScreen(
    Message(
        "Import a broker's file with `advisor portfolio import FILE`, "
        'or give holdings, such as [{"ticker": "VTI", "quantity": 10}].'
    ),
    Message("Import a broker's file on the Portfolio page, or give holdings."),
)

Holdings = Annotated[
    list[GivenHolding] | None,
    Field(min_length=1, max_length=500, description="Holdings to use in place of the imported ones."),
]
AccountName = Annotated[str | None, Field(description="Only this account. Left out, it is all of them.")]
InvestedSavings = Annotated[
    float | None, money("Invested savings", "Left out, it comes from the saved profile or the imported holdings.")
]


def slug(name: str) -> str:
    """A name as part of a fact's id: `BRK-B` is `brk_b`."""
    return re.sub(r"[^a-z0-9]", "_", name.lower())


async def assume_invested(sheet: Worksheet, name: str) -> None:
    """Settle an `InvestedSavings` argument. The profile's total includes imported accounts, so the larger counts."""
    if name in sheet:
        return
    portfolio, saved = await value_ledger(sheet.currency), sheet.saved("investments", is_money=True)
    sheet.gaps += portfolio.gaps
    if portfolio.value > (saved or 0):
        sheet.assume(name, portfolio.value, VALUED, portfolio.as_of)
    sheet.assume(name, saved, SAVED)
    sheet.assume(name, 0)


def find_account(portfolio: Portfolio, name: str) -> str:
    """The account of that name, however it was capitalised."""
    for account in portfolio.treatments:
        if account.casefold() == name.strip().casefold():
            return account
    problem = "There is no investment account named {name}. There is: {names}."
    raise BadInput(Message(problem, name=repr(name), names=list(portfolio.treatments)))


async def open_portfolio(sheet: Worksheet, given: list[GivenHolding] | None, account: str | None) -> Portfolio:
    """The portfolio that a tool works on, whose value becomes the fact `portfolio_value`."""
    return narrow(sheet, await all_holdings(sheet, given), account)


async def all_holdings(sheet: Worksheet, given: list[GivenHolding] | None) -> Portfolio:
    """The given holdings, or else every imported account."""
    portfolio = await (value_given(given, sheet.currency) if given else value_ledger(sheet.currency))
    if not portfolio.positions and portfolio.left_out:
        raise NoData(sentences("None of your holdings could be valued.", portfolio.left_out[0]))
    if portfolio.value <= 0:
        raise NotFound(sentences("There are no holdings to work on.", _GIVE_HOLDINGS))
    sheet.gaps += portfolio.gaps
    oldest = min((security.priced_on for security in portfolio.securities.values()), default=sheet.day)
    if any(ticker.endswith(DEMO_SUFFIX) for ticker in portfolio.securities):
        sheet.note("The demo's securities are fictional, and so are their prices.")
    elif sheet.day - oldest > OLD_PRICE:
        sheet.note("Some prices are old, the oldest from {day}. Check today's prices before you act.", day=str(oldest))
    return portfolio


def narrow(sheet: Worksheet, portfolio: Portfolio, account: str | None) -> Portfolio:
    """One account, or all of them. Records `portfolio_value`."""
    if account:
        sheet.details["Account"] = account = find_account(portfolio, account)
        portfolio = replace(
            portfolio,
            positions=[position for position in portfolio.positions if position.account == account],
            cash={name: amount for name, amount in portfolio.cash.items() if name == account},
            treatments={account: portfolio.treatments[account]},
        )
        if portfolio.value <= 0:
            raise NotFound(Message("The account {account} holds nothing that can be valued.", account=account))
    sheet.put("portfolio_value", portfolio.value, MONEY, "Portfolio value", VALUED, portfolio.as_of)
    return portfolio
