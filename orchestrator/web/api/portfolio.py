"""What the investment accounts hold and have done, and corrections to it."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from advisor_core.market.tickers import Ticker
from orchestrator import ledger
from orchestrator.ledger.register import MOST_ROWS, PAGE_ROWS
from orchestrator.specialists.portfolio import years
from orchestrator.specialists.portfolio.overview import Overview, portfolio_overview
from orchestrator.specialists.portfolio.worth import Worth, worth_over_time
from orchestrator.web.api.context import StopsWithCaller

router = APIRouter(tags=["ledger"], route_class=StopsWithCaller)
AccountName = Annotated[str | None, Field(max_length=80)]


class TypedHolding(BaseModel):
    """A holding, or a purchase, that is typed in."""

    ticker: Ticker
    quantity: Annotated[Decimal, Field(description="0 removes it.")]
    cost: Decimal | None = Field(None, description="What all of it cost.")
    acquired: date | None = None
    account: AccountName = None
    account_type: ledger.AccountType | None = Field(None, description="Of an account that is new.")
    currency: str | None = Field(None, max_length=10, description="Of the cost.")
    add: bool = Field(False, description="Whether it is a new lot, beside what is held.")


class TypedLots(BaseModel):
    """All of a holding's lots. With none, it is removed."""

    ticker: str = Field(max_length=300)
    account: AccountName = None
    lots: list[ledger.Lot] = Field(max_length=MOST_ROWS)


class TypedCash(BaseModel):
    """An account's cash today."""

    amount: Decimal
    account: AccountName = None
    currency: str | None = Field(None, max_length=10)


class Renaming(BaseModel):
    """The ticker to know a security by."""

    old: str = Field(description="What the file called it, such as an ISIN.")
    new: Ticker


@router.get("/portfolio")
async def get_portfolio() -> Overview:
    """Every holding at the latest prices, by account, and what needs attention."""
    return await portfolio_overview()


@router.get("/portfolio/worth")
async def get_portfolio_worth() -> Worth:
    """The value of holdings and cash over time."""
    return await worth_over_time()


@router.get("/portfolio/years")
async def get_portfolio_years(
    convert: Annotated[bool, Query(description="Into the household's currency, at each day's rate.")] = False,
) -> list[years.Year]:
    """Realised gains, dividends, interest and fees, by tax year."""
    return await years.by_year(convert)


@router.get("/portfolio/activity")
async def get_portfolio_activity(
    text: Annotated[str, Query(max_length=200, description="Part of a ticker, a name or a kind of trade.")] = "",
    account: str | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=MOST_ROWS)] = PAGE_ROWS,
) -> years.Activity:
    """Trades, dividends, fees and deposits, as the files gave them."""
    return await years.activity(text, account, offset, limit)


@router.post("/holdings", status_code=204)
async def set_holding(holding: TypedHolding) -> None:
    """Set what an account holds of a security, or add a lot to it."""
    await ledger.set_holding(**dict(holding))


@router.post("/lots", status_code=204)
async def set_lots(typed: TypedLots) -> None:
    """Replace a holding's lots."""
    await ledger.set_lots(**dict(typed))


@router.post("/cash", status_code=204)
async def set_cash(cash: TypedCash) -> None:
    """Set an investment account's cash."""
    await ledger.set_cash(**dict(cash))


@router.post("/tickers", status_code=204)
async def rename_security(renaming: Renaming) -> None:
    """Know a security by another ticker, in what is stored and in later imports."""
    await ledger.rename_security(renaming.old, renaming.new)
