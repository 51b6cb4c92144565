"""What the investments paid and what their sales made, by tax year, and the activity behind that."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from orchestrator import ledger
from orchestrator.heavy import heavy, heavy_unless
from orchestrator.ledger import store
from orchestrator.ledger.lots import CENT
from orchestrator.ledger.records import ZERO
from orchestrator.planning.positions import Lot
from orchestrator.specialists.exchange import PastRates
from orchestrator.specialists.pricing import price_ledger
from orchestrator.storage import profiles

MOST_SALES = 1000
"""Listed for one year. Its totals count them all."""
YEAR_STARTS = {"GBP": (4, 6), "AUD": (7, 1), "NZD": (4, 1), "INR": (4, 1), "HKD": (4, 1), "ZAR": (3, 1)}
"""The month and day, by the household's currency, where the personal tax year is not the calendar's."""
_INCOME = {ledger.TradeKind.DIVIDEND: "dividends", ledger.TradeKind.INTEREST: "interest", ledger.TradeKind.FEE: "fees"}

Term = Literal["short_term", "long_term", "sheltered"]


class Sale(BaseModel):
    """The sale of one lot."""

    date: dt.date
    account: str
    ticker: str
    quantity: Decimal
    acquired: dt.date | None
    proceeds: Decimal | None
    cost: Decimal | None
    gain: Decimal | None
    term: Term


class Year(BaseModel):
    """One tax year in one currency. No wash sale is adjusted for."""

    name: str = Field(description="Such as 2025, or 2025/26.")
    first_day: dt.date
    last_day: dt.date
    currency: str
    converted: list[str] = Field([], description="The other currencies that it counts, each at its day's rate.")
    short_term: Decimal = Field(ZERO, description="Gains in taxable accounts on lots held a year or less, or undated.")
    long_term: Decimal = ZERO
    sheltered: Decimal = Field(ZERO, description="Gains in accounts where a sale is not taxed.")
    dividends: Decimal = ZERO
    interest: Decimal = ZERO
    fees: Decimal = Field(ZERO, description="With withheld tax. It is negative.")
    unknown: int = Field(0, description="Sales whose gain is not known, and not counted.")
    sales: list[Sale] = []
    payers: dict[str, Decimal] = Field({}, description="Dividends by ticker.")


class Activity(BaseModel):
    """Some of the trades, newest first, and the number of them all."""

    trades: list[ledger.Trade]
    count: int
    notes: list[str] = Field(description="The splits of their securities.")


@heavy
async def by_year(convert: bool = False) -> list[Year]:
    """Realised gains and income, the newest year first: as paid, or in the household's currency where rates allow."""
    home = await profiles.base_currency()
    book, starts = (await price_ledger(home)).book, YEAR_STARTS.get(home, (1, 1))
    years: dict[tuple[int, str], Year] = {}
    rates = await PastRates.fetch((trade.currency for trade in book.trades if convert), home)

    def add(day: dt.date, paid_in: str, currency: str, name: str, amount: Decimal | None) -> Year:
        year = day.year - ((day.month, day.day) < starts)
        if (key := (-year, currency)) not in years:
            first, last = dt.date(year, *starts), dt.date(year + 1, *starts) - dt.timedelta(1)
            title = str(year) if last.year == year else f"{year}/{last:%y}"
            years[key] = Year(name=title, first_day=first, last_day=last, currency=currency)
        setattr(years[key], name, getattr(years[key], name) + (amount or ZERO))
        if paid_in not in (currency, *years[key].converted):
            years[key].converted.append(paid_in)
        return years[key]

    for paid in reversed(book.disposals):
        sale = _sale(sold := _sold_at_home(paid, rates))
        year = add(sold.date, paid.currency, sold.currency, sale.term, sale.gain)
        year.unknown += sale.gain is None
        year.sales += [sale] * (len(year.sales) < MOST_SALES)
    for trade in book.trades:
        if trade.kind in _INCOME and trade.amount:
            currency, amount = trade.currency, trade.amount
            if rates.reaches(currency, trade.date):
                currency, amount = home, _at_home(amount, currency, trade.date, rates)
            year = add(trade.date, trade.currency, currency, _INCOME[trade.kind], amount)
            if trade.kind is ledger.TradeKind.DIVIDEND:
                payer = trade.ticker or trade.name or "Other"
                year.payers[payer] = year.payers.get(payer, ZERO) + amount
    return [years[key] for key in sorted(years, key=lambda key: (key[0], key[1] != home, key[1]))]


def _at_home(amount: Decimal, code: str, day: dt.date, rates: PastRates) -> Decimal:
    return amount if code == rates.currency else (amount * Decimal(rates.on(code, day))).quantize(CENT)


def _sold_at_home(sold: ledger.Disposal, rates: PastRates) -> ledger.Disposal:
    """The cost at the rate of its purchase and the proceeds at that of the sale, as a tax return takes them."""
    code, lot, bought = sold.currency, sold.lot, sold.lot.acquired or sold.date
    if not rates.reaches(code, bought):
        return sold
    cost = lot.cost and _at_home(lot.cost, code, bought, rates)
    proceeds = sold.proceeds and _at_home(sold.proceeds, code, sold.date, rates)
    return replace(sold, lot=replace(lot, cost=cost), proceeds=proceeds, currency=rates.currency)


def _sale(sold: ledger.Disposal) -> Sale:
    lot = sold.lot
    term: Term = "long_term" if Lot(1, acquired=lot.acquired).is_long_term(sold.date) else "short_term"
    return Sale(
        date=sold.date,
        account=sold.account,
        ticker=sold.ticker,
        quantity=lot.quantity,
        acquired=lot.acquired,
        proceeds=sold.proceeds,
        cost=lot.cost,
        gain=None if sold.proceeds is None or lot.cost is None else (sold.proceeds - lot.cost).quantize(CENT),
        term=term if sold.account_type is ledger.AccountType.TAXABLE else "sheltered",
    )


@heavy_unless(store.is_small)
async def activity(text: str, account: str | None, offset: int, limit: int) -> Activity:
    """The trades whose ticker, name or kind holds some text."""
    found = [
        trade
        for trade in reversed(await ledger.trades())
        if account in (None, trade.account)
        and text.strip().casefold() in f"{trade.ticker or ''} {trade.name} {trade.kind}".casefold()
    ]
    shown = found[offset : offset + limit]
    splits = await ledger.splits_of(trade.ticker for trade in shown if trade.ticker and trade.quantity)
    notes = [
        f"{ticker} split {how}. Each trade shows the shares that your file gave." for ticker, how in splits.items()
    ]
    return Activity(trades=shown, count=len(found), notes=notes)
