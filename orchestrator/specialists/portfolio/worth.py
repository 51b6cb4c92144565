"""What the investment accounts were worth each day, counting all that the Portfolio page's total does."""

import datetime as dt
from collections import defaultdict

import numpy as np
from pydantic import BaseModel

from advisor_core.messages import Wording
from orchestrator import ledger
from orchestrator.heavy import heavy
from orchestrator.ledger.splits import unit_price
from orchestrator.planning.market_history import Floats
from orchestrator.planning.performance import DAYS_A_YEAR, Days, Prices, daily_values
from orchestrator.planning.positions import Security
from orchestrator.specialists.exchange import PastRates
from orchestrator.specialists.holdings import convert_cash
from orchestrator.specialists.portfolio.lines import histories, line_name, lines_of_ledger
from orchestrator.specialists.portfolio.overview import valued_ledger
from orchestrator.specialists.portfolio.performance import MOST_POINTS
from orchestrator.specialists.pricing import FILE, Priced


class Worth(BaseModel):
    """Holdings and cash together, oldest first. The last value is the overview's."""

    days: list[dt.date]
    values: list[float]
    notes: list[Wording]


@heavy
async def worth_over_time() -> Worth:
    """Since the first trade or dated lot, or over a year if some shares have no date."""
    priced, portfolio, balances = await valued_ledger()
    currency = portfolio.currency
    held = {
        line_name(priced, h.ticker, h.currency): s for h, s in zip(priced.book.holdings, priced.securities, strict=True)
    }
    lines = [
        line for line in await lines_of_ledger(portfolio, priced) if isinstance(held.get(line.ticker), Security | None)
    ]
    unlisted = {name for name, its in held.items() if isinstance(its, Security) and its.source == FILE}
    market, _ = await histories([line for line in lines if line.ticker not in unlisted], priced, currency)
    codes = {trade.currency for trade in priced.book.trades} | {each.currency for each in balances}
    codes |= {held.currency for held in priced.book.holdings}
    rates = await PastRates.fetch(codes, currency)
    prices = _in_files(priced, rates, set(market)) | market
    lines = [line for line in lines if line.ticker in prices]

    moved = [change.day for line in lines for change in line.changes] + [trade.date for trade in priced.book.trades]
    end = max([portfolio.as_of, *moved])
    undated = sorted({line.ticker for line in lines if line.held_between(dt.date.min, dt.date.min)})
    start = min([*moved, end - dt.timedelta(DAYS_A_YEAR if undated or not moved else 1)])
    days = np.unique(np.linspace(0, (end - start).days, MOST_POINTS).round().astype(int)) + np.datetime64(start)
    # What the total leaves out would otherwise show as cash that vanished when it was bought.
    left_out = {name for name, its in held.items() if not isinstance(its, Security)}
    counted = [trade for trade in priced.book.trades if not (trade.quantity and trade.ticker in left_out)]
    values = _cash(counted, balances, rates, days)
    steady, _ = await convert_cash([cash for cash in balances if cash.currency not in rates], currency)
    values += sum(steady.values())
    for line in lines:
        # Trades that come to more shares than are held would leave fewer than none before them.
        values += daily_values([line], prices, days).values.clip(0)
    values[-1] = portfolio.value  # at the latest quotes, which may be newer than the last close
    notes = ["Shares with no date of purchase count as held throughout."] * bool(undated)
    notes += ["What has no market prices follows those in your files."] * any(x.ticker not in market for x in lines)
    notes += ["Cash with no past exchange rates counts as it is today."] * bool(steady)
    return Worth(days=days.tolist(), values=values.round(2).tolist(), notes=notes)


def _in_files(priced: Priced, rates: PastRates, listed: set[str]) -> dict[str, Prices]:
    """Each other security's prices in the trades since its last split, and the one that it is valued at."""
    seen: dict[str, dict[dt.date, tuple[float, str]]] = defaultdict(dict)
    for trade in priced.book.trades:
        name = line_name(priced, trade.ticker or "", trade.currency)
        if trade.kind is ledger.TradeKind.SPLIT:
            seen.pop(name, None)
        elif (price := unit_price(trade)) and trade.currency in rates:
            seen[name][trade.date] = float(price), trade.currency
    for held, security in zip(priced.book.holdings, priced.securities, strict=True):
        if isinstance(security, Security):
            code = held.currency if held.currency in rates and held.currency in priced.rates else rates.currency
            own = security.price / priced.rates.get(code, 1)
            seen[line_name(priced, held.ticker, held.currency)][security.priced_on] = own, code
    return {name: _converted(its, rates) for name, its in seen.items() if name not in listed}


def _converted(seen: dict[dt.date, tuple[float, str]], rates: PastRates) -> Prices:
    """A price stands until the next, while its currency moves."""
    priced_on = np.array(sorted(seen), dtype="datetime64[D]")
    prices, codes = map(np.array, zip(*(seen[day] for day in sorted(seen)), strict=True))
    days = np.unique(np.concatenate([priced_on, *(rates.histories[c].days for c in set(codes) - {rates.currency})]))
    last = (np.searchsorted(priced_on, days, side="right") - 1).clip(0)
    closes = prices[last]
    for code in set(codes):
        closes = np.where(codes[last] == code, closes * rates.over(code, days), closes)
    return Prices(days, closes, closes, np.zeros(len(days)), rates.currency)


def _cash(trades: list[ledger.Trade], balances: list[ledger.Cash], rates: PastRates, days: Days) -> Floats:
    """Each known balance, worked back through what moved it, at each day's exchange rate."""
    now = {(cash.account, cash.currency): float(cash.amount) for cash in balances if cash.currency in rates}
    then = {place: np.full(len(days), amount) for place, amount in now.items()}
    for trade in trades:
        if (place := (trade.account, trade.currency)) in then and trade.amount:
            then[place][days < np.datetime64(trade.date)] -= float(trade.amount)
    # A history that lacks its withdrawals works back to less than nothing.
    return sum(
        (its.clip(min(now[place], 0)) * rates.over(place[1], days) for place, its in then.items()), np.zeros(len(days))
    )
