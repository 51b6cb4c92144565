"""How a tool comes by the person's investments: from its arguments, the ledger or the saved profile."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Any, Self, cast

from pydantic import Field, model_validator

from advisor_core.errors import BadInput, NoData, NotFound
from advisor_core.market.tickers import DEMO_SUFFIX, Ticker
from advisor_core.messages import ByScreen, Message, sentences
from advisor_core.units import MONEY, SHARES
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.heavy import heavy
from orchestrator.planning.household import AccountKind, FinancialProfile, InvestmentAccount, name_key
from orchestrator.planning.inputs import Entry, NumericArgument, money
from orchestrator.planning.positions import Lot, Portfolio, Position, Security, TaxTreatment, totals
from orchestrator.specialists.pricing import Priced, price_ledger, unvalued
from orchestrator.specialists.worksheet import DEFAULT, Worksheet
from orchestrator.storage import profiles

_ACCOUNT_NAMES = {"taxable": Message("Taxable"), "ira": "IRA", "roth": "Roth"}
_KINDS: dict[TaxTreatment, AccountKind] = {"taxable": "taxable", "ira": "traditional", "roth": "roth"}
_OTHER_SPELLINGS = {"shares": "quantity", "symbol": "ticker", "cost_basis": "cost"}


class GivenHolding(Entry):
    """A holding, or one lot of it. Give either its quantity or its value."""

    ticker: Ticker
    quantity: Annotated[float | None, NumericArgument("Number of shares", SHARES, 1e-8, 1e12)] = None
    value: Annotated[float | None, money("Market value", low=0.01)] = None
    cost: Annotated[float | None, money("What all these shares cost")] = None
    acquired: date | None = Field(None, description="When they were bought.")
    account_type: TaxTreatment = Field("taxable", description="A 401(k) is ira.")
    account: str | None = Field(None, max_length=60, description="The account's name, if there are several of a type.")

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, given: Any) -> Any:
        return {_OTHER_SPELLINGS.get(key, key): v for key, v in given.items()} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if (self.quantity is None) == (self.value is None):
            raise ValueError(f"give either quantity or value for {self.ticker}")
        if self.acquired and self.acquired > date.today():
            raise ValueError(f"{self.ticker} cannot have been acquired in the future")
        return self


async def value_given(holdings: Sequence[GivenHolding], currency: str) -> Portfolio:
    """Holdings that were passed as an argument. One that cannot be priced is an error, which the caller can fix."""
    found, failed = await quotes.each(lambda ticker: quotes.quote(ticker, currency), (h.ticker for h in holdings))
    if failed:
        raise next(iter(failed.values()))
    lots: dict[tuple[str, TaxTreatment, Security], list[Lot]] = {}
    for held in holdings:
        security = found[held.ticker].security
        quantity = held.quantity or (held.value or 0) / security.price
        place = (held.account or _ACCOUNT_NAMES[held.account_type], held.account_type, security)
        lots.setdefault(place, []).append(Lot(quantity, held.cost, held.acquired))
    positions = [Position(*place, tuple(its)) for place, its in lots.items()]
    return Portfolio(currency, positions, treatments={p.account: p.treatment for p in positions})


async def convert_cash(balances: Sequence[ledger.Cash], currency: str) -> tuple[dict[str, float], list[str]]:
    """Each account's balance in `currency`, and the gaps."""
    rates, failed = await quotes.exchange_rates((cash.currency for cash in balances), currency)
    amounts = totals((b.account, float(b.amount) * rates[b.currency].value) for b in balances if b.currency in rates)
    return amounts, [unvalued(Message("Cash in {currency}", currency=code), error) for code, error in failed.items()]


async def value_ledger(currency: str) -> Portfolio:
    """The imported investment accounts. With no holdings, the market is not asked."""
    return await value_priced(await price_ledger(currency), currency)


async def value_priced(priced: Priced, currency: str) -> Portfolio:
    """The imported investment accounts, at prices that were fetched already."""
    balances = await ledger.cash("portfolio")
    cash, gaps = await convert_cash(balances, currency)
    if any(balance.estimated and balance.amount > 0 for balance in balances):
        gaps.append("No file states the cash in some accounts, so it is the sum of their history.")
    positions, left_out = [], list[str]()
    for held, security in zip(priced.book.holdings, priced.securities, strict=True):
        if not isinstance(security, Security):
            left_out.append(security)
            continue
        lots = tuple(Lot(float(lot.quantity), priced.cost_of(held, lot), lot.acquired) for lot in held.lots)
        positions.append(Position(held.account, cast(TaxTreatment, held.account_type.value), security, lots))
    treatments = {a.name: cast(TaxTreatment, a.type.value) for a in await ledger.accounts() if a.type.invests}
    said = list(dict.fromkeys(left_out + priced.doubts + gaps + priced.gaps))
    return Portfolio(currency, positions, cash, treatments, said, left_out)


@dataclass(frozen=True)
class Invested:
    """A household's investment accounts, from the ledger and from its own list."""

    accounts: list[InvestmentAccount]
    imported: list[str]
    unlisted: float
    """What the stated total has beyond them."""
    as_of: date
    gaps: list[str]

    @property
    def total(self) -> float:
        return sum(account.balance for account in self.accounts) + self.unlisted


async def invested_by(finances: FinancialProfile | None, currency: str) -> Invested:
    """A listed account that has an imported one's name says whose it is and how it is taxed, and counts once."""
    portfolio, finances = await value_ledger(currency), finances if finances and finances.currency == currency else None
    listed = {name_key(account.name): account for account in finances.accounts} if finances else {}
    values = totals([*((each.account, each.value) for each in portfolio.positions), *portfolio.cash.items()])
    accounts = []
    for name, value in values.items():
        own = listed.pop(name_key(name), None)
        # A lot whose cost is not known is taken to have no gain.
        gain = sum(
            lot.quantity * each.security.price - lot.cost
            for each in portfolio.positions
            if each.account == name
            for lot in each.lots
            if lot.cost is not None
        )
        paid = own.cost_basis if own and own.cost_basis is not None else max(value - gain, 0)
        kind = own.kind if own else _KINDS[portfolio.treatments[name]]
        owner = own.owner if own else "you"
        accounts.append(
            InvestmentAccount.model_construct(name=name, kind=kind, balance=value, owner=owner, cost_basis=paid)
        )
    accounts += listed.values()
    unlisted = max(((finances and finances.investments) or 0) - sum(each.balance for each in accounts), 0)
    return Invested(accounts, list(values), unlisted, portfolio.as_of, portfolio.gaps)


@heavy
async def imported_accounts() -> list[InvestmentAccount]:
    """Those of the household's accounts that come from the ledger."""
    invested = await invested_by((await profiles.load()).finances, await profiles.base_currency())
    return [account for account in invested.accounts if account.name in invested.imported]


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


async def assume_invested(sheet: Worksheet, name: str, invested: Invested | None = None) -> None:
    """Settle an `InvestedSavings` argument. The profile's total includes every account, so the larger counts."""
    if name in sheet:
        return
    invested = invested or await invested_by(sheet.household.finances, sheet.currency)
    sheet.gaps += invested.gaps
    if invested.imported and not invested.unlisted:
        has_others = len(invested.accounts) > len(invested.imported)
        source = "Your holdings at market prices, and your listed accounts" if has_others else VALUED
        sheet.assume(name, max(invested.total, 0), source, invested.as_of)
    is_known = invested.accounts or sheet.saved("investments", is_money=True) is not None
    sheet.assume(name, invested.total, sheet.origin if is_known else DEFAULT)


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
    return checked(sheet, await (value_given(given, sheet.currency) if given else value_ledger(sheet.currency)))


def checked(sheet: Worksheet, portfolio: Portfolio) -> Portfolio:
    """A portfolio that has something to work on, with what qualifies it put on the sheet."""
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
