"""Every holding by account, led by what needs attention."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, Field

from advisor_core.market.tickers import DEMO_SUFFIX
from advisor_core.messages import Message, Wording
from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.language import voice
from orchestrator.planning.allocation import COMPANY_LIMIT
from orchestrator.planning.positions import Portfolio, Security
from orchestrator.specialists.holdings import OLD_PRICE, value_priced
from orchestrator.specialists.pricing import FILE, Priced, price_ledger
from orchestrator.storage import profiles
from orchestrator.storage.reports import list_reports

STALE = dt.timedelta(100)
"""Brokers send a statement each quarter, so an account with no news for longer has missed one."""
NOTABLE_LOSS = 0.1
"""Of a holding's cost. A smaller loss is seldom worth a sale for the tax that it saves."""
MOST_NAMED = 6


class HoldingRow(BaseModel):
    """One security in one account. Figures are in the overview's currency, and `None` where they are not known."""

    ticker: str
    name: str
    quantity: float
    price: float | None
    priced_on: dt.date | None
    value: float | None
    cost: float | None
    gain: float | None
    rating: str | None = Field(description="Of the newest saved report.")
    has_report: bool
    is_listed: bool = Field(description="Whether the price is the market's.")
    lots: list[ledger.Lot]
    lot_currency: str


class AccountRows(BaseModel):
    """An account, and all that it holds."""

    account: ledger.Account
    value: float
    cash: float | None
    balances: list[ledger.Cash]
    holdings: list[HoldingRow]


class Concern(BaseModel):
    """Something that needs attention."""

    text: Wording
    view: str | None = Field(None, description="The view of the Portfolio page that deals with it.")


class Overview(BaseModel):
    """The portfolio at the latest prices. `cost` and `gain` count only the holdings of which both are known."""

    currency: str
    as_of: dt.date
    value: float
    cost: float
    gain: float
    cash: float
    attention: list[Concern]
    notes: list[Wording]
    accounts: list[AccountRows]


async def valued_ledger() -> tuple[Priced, Portfolio, list[ledger.Cash]]:
    """The investment accounts at the latest prices in the household's currency, and their cash as it is held."""
    currency = await profiles.base_currency()
    priced = await price_ledger(currency)
    return priced, await value_priced(priced, currency), await ledger.cash("portfolio")


@heavy
async def portfolio_overview() -> Overview:
    """What the Portfolio page opens with."""
    priced, portfolio, balances = await valued_ledger()
    ratings = {
        report.ticker: report.rating
        for report in reversed(await list_reports())
        if not (report.adjusted or report.backdated)
    }
    rows: dict[str, list[HoldingRow]] = defaultdict(list)
    for held, security in zip(priced.book.holdings, priced.securities, strict=True):
        rows[held.account].append(_row(priced, held, security if isinstance(security, Security) else None, ratings))
    accounts = [
        AccountRows(
            account=account,
            value=sum(row.value or 0 for row in rows[account.name]) + portfolio.cash.get(account.name, 0),
            cash=portfolio.cash.get(account.name),
            balances=[cash for cash in balances if cash.account == account.name],
            holdings=rows[account.name],
        )
        for account in await ledger.accounts()
        if account.type.invests
    ]
    known = [row for its in rows.values() for row in its if row.gain is not None]
    urgent = list(dict.fromkeys([*portfolio.left_out, *priced.doubts]))
    return Overview(
        currency=portfolio.currency,
        as_of=_priced_on(portfolio),
        value=portfolio.value,
        cost=sum(row.cost or 0 for row in known),
        gain=sum(row.gain or 0 for row in known),
        cash=sum(portfolio.cash.values()),
        attention=[*(Concern(text=text) for text in _merged(urgent)), *_concerns(priced, portfolio, accounts)],
        notes=_merged(gap for gap in portfolio.gaps if gap not in urgent)
        + await ledger.split_notes(held.ticker for held in priced.book.holdings),
        accounts=accounts,
    )


def _priced_on(portfolio: Portfolio) -> dt.date:
    """The day of the prices that most of the money is valued at. One fund's file may be newer than the market."""
    days = portfolio.values_by(lambda position: str(position.security.priced_on))
    return dt.date.fromisoformat(next(iter(days))) if portfolio.positions else portfolio.as_of


def _row(priced: Priced, held: ledger.Holding, security: Security | None, ratings: dict[str, str | None]) -> HoldingRow:
    value, cost = float(held.quantity) * security.price if security else None, priced.whole_cost(held)
    is_listed = security is not None and security.source != FILE
    return HoldingRow(
        ticker=held.ticker,
        name=security.name if security and is_listed else held.name,
        quantity=float(held.quantity),
        price=security.price if security else None,
        priced_on=security.priced_on if security else None,
        value=value,
        cost=cost,
        gain=None if value is None or cost is None else value - cost,
        rating=ratings.get(held.ticker) if is_listed else None,
        has_report=is_listed and held.ticker in ratings,
        is_listed=is_listed,
        lots=list(held.lots),
        lot_currency=held.currency,
    )


def _concerns(priced: Priced, portfolio: Portfolio, accounts: list[AccountRows]) -> Iterator[Concern]:
    rows = [(each.account, row) for each in accounts for row in each.holdings]
    is_real = not any(ticker.endswith(DEMO_SUFFIX) for ticker in portfolio.securities)
    if is_real and dt.date.today() - (priced_on := _priced_on(portfolio)) > OLD_PRICE:
        yield Concern(text=f"The prices are old, from {priced_on}. Check today's before you act.")
    if names := _listed(ticker for _, ticker in priced.book.oversold):
        yield Concern(
            text=f"More {names} was sold than bought. Import the earlier history, or change a ticker to match.",
            view="files",
        )
    if names := _listed(row.ticker for _, row in rows if row.rating == "SELL"):
        yield Concern(text=f"Your latest report says to sell {names}.")
    weights = {
        t: value / portfolio.value
        for t, value in portfolio.values_by(lambda p: p.ticker).items()
        if portfolio.value > 0
    }
    stocks = {t for t, its in portfolio.securities.items() if not its.is_fund and its.asset_class != "cash"}
    if names := _listed(f"{t} ({weights[t]:.0%})" for t in weights if t in stocks and weights[t] > COMPANY_LIMIT):
        yield Concern(text=f"Over {COMPANY_LIMIT:.0%} of your money rides on one holding: {names}.", view="allocation")
    taxable = (row for account, row in rows if account.type is ledger.AccountType.TAXABLE)
    if names := _listed(row.ticker for row in taxable if row.cost and (row.gain or 0) < -NOTABLE_LOSS * row.cost):
        yield Concern(text=f"Selling {names} at a loss could lower your tax.")
    if names := _listed(row.ticker for _, row in rows if any(lot.cost is None for lot in row.lots)):
        yield Concern(text=f"No gain is counted for {names}, for want of a cost. Open a holding to add one.")
    days = [(h.account, h.as_of) for h in priced.book.holdings] + [(t.account, t.date) for t in priced.book.trades]
    newest = dict(sorted(days))
    if names := _listed(name for name, day in newest.items() if portfolio.as_of - day > STALE):
        yield Concern(text=f"There is nothing from the last three months in {names}.", view="files")


def _merged(gaps: Iterable[str]) -> list[str]:
    """The gaps as the page words them, with one sentence for those that differ only in their subject."""
    page, first = voice("en", "page"), dict[str, str]()
    others: dict[str, list[str]] = defaultdict(list)
    for gap in gaps:
        if not isinstance(gap, Message) or len(gap.values) != 1:
            first[gap] = gap
        elif first.setdefault(gap.template, gap) is not gap:
            others[gap.template] += map(str, gap.values.values())
    return [
        page.ours(gap) + (f" The same goes for {_listed(others[key])}." if others[key] else "")
        for key, gap in first.items()
    ]


def _listed(names: Iterable[str]) -> str:
    found = list(dict.fromkeys(names))
    more = len(found) - MOST_NAMED
    return f"{', '.join(found[:MOST_NAMED])} and {more} more" if more > 1 else ", ".join(found)
