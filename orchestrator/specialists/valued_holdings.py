"""A person's holdings at today's prices, in one currency. What cannot be valued is named, never counted as 0."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Self, cast

from pydantic import Field, model_validator

from advisor_core.errors import AdvisorError, AnalystDown, SourceDown
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.units import SHARES
from orchestrator import ledger
from orchestrator.analysts import quotes
from orchestrator.analysts.quotes import Quote
from orchestrator.planning.allocation import classify_fund
from orchestrator.planning.inputs import Entry, NumericArgument, money
from orchestrator.planning.positions import AssetClass, Lot, Portfolio, Position, Security, TaxTreatment, totals

_PERIOD_DAYS = {"1mo": 28, "1y": 360, "5y": 1800}
_ACCOUNT_NAMES = {"taxable": Message("Taxable"), "ira": "IRA", "roth": "Roth"}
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


def _unvalued(name: str, error: AdvisorError) -> str:
    if isinstance(error, SourceDown | AnalystDown):
        return Message("{name} is left out, because market data is not available now.", name=name)
    return Message("{name} is left out, because the source has no price or exchange rate for it.", name=name)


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
    return amounts, [_unvalued(Message("Cash in {currency}", currency=code), error) for code, error in failed.items()]


async def value_ledger(currency: str) -> Portfolio:
    """The imported investment accounts. With no holdings, the market is not asked."""
    holdings, balances = await ledger.holdings(), await ledger.cash("portfolio")
    oldest = {h.ticker: h.as_of for h in sorted(holdings, key=lambda h: h.as_of, reverse=True)}

    async def quote(ticker: str) -> Quote:
        age = (date.today() - oldest[ticker]).days
        return await quotes.quote(ticker, currency, next((p for p, days in _PERIOD_DAYS.items() if age <= days), "max"))

    found, failed = await quotes.each(quote, oldest)
    rates, _ = await quotes.exchange_rates((held.currency for held in holdings), currency)
    # A history that starts midway sums to a negative balance that was never owed.
    cash, gaps = await convert_cash([b for b in balances if b.amount > 0 or not b.estimated], currency)
    if any(balance.estimated and balance.amount > 0 for balance in balances):
        gaps.append("No file states the cash in some accounts, so it is the sum of their history.")
    positions, left_out = [], []
    for held in holdings:
        rate = rates[held.currency].value if held.currency in rates else None
        if held.ticker in found:
            security = found[held.ticker].security
            if split := next((day for day in found[held.ticker].splits if day > held.as_of), None):
                gap = "{ticker} split on {day}, after your last import of it. Import a newer file."
                gaps.append(Message(gap, ticker=held.ticker, day=split))
        elif held.price and rate:
            security = _at_file_price(held, float(held.price) * rate)
            gap = "{ticker} is valued at the price in your file, because it has no market price now."
            gaps.append(Message(gap, ticker=held.ticker))
        else:
            left_out.append(_unvalued(held.ticker, failed[held.ticker]))
            continue
        lots = tuple(
            Lot(float(lot.quantity), float(lot.cost) * rate if lot.cost is not None and rate else None, lot.acquired)
            for lot in held.lots
        )
        positions.append(Position(held.account, cast(TaxTreatment, held.account_type.value), security, lots))
    if any(held.currency != currency and held.cost for held in holdings):
        gaps.append("Costs in other currencies are converted at today's rate, so gains leave out currency moves.")
    treatments = {a.name: cast(TaxTreatment, a.type.value) for a in await ledger.accounts() if a.type.invests}
    return Portfolio(currency, positions, cash, treatments, list(dict.fromkeys(left_out + gaps)), left_out)


def _at_file_price(held: ledger.Holding, price: float) -> Security:
    is_fund = any(word in held.name.lower().split() for word in ("fund", "etf", "index", "idx", "trust"))
    stocks: AssetClass = "us_stocks" if held.currency == "USD" else "international_stocks"
    asset_class = classify_fund(held.name, held.currency) if is_fund else stocks if held.name else "other"
    return Security(
        held.ticker, held.name or held.ticker, price, held.as_of, "Your imported file", asset_class, is_fund
    )
