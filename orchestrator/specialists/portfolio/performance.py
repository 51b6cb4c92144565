"""How a portfolio has done, against a benchmark."""

from datetime import date, timedelta
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from advisor_core.errors import BadInput, NoData
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, NUMBER, YEARS
from orchestrator.analysts import quotes
from orchestrator.planning import performance
from orchestrator.planning.inputs import Currency, naming, rate
from orchestrator.planning.market_history import Floats
from orchestrator.planning.performance import DAYS_A_YEAR, DailyValues, Days, Line, Prices, daily_values
from orchestrator.planning.stress import MARKET
from orchestrator.specialists.holdings import (
    OLD_PRICE,
    AccountName,
    Holdings,
    checked,
    narrow,
    open_portfolio,
    value_priced,
)
from orchestrator.specialists.portfolio.lines import histories, lines_of_ledger, lines_of_lots
from orchestrator.specialists.pricing import price_ledger
from orchestrator.specialists.worksheet import Plan, Worksheet, labelled, span

Period = Literal["1mo", "3mo", "6mo", "ytd", "1y", "2y", "3y", "5y", "10y", "max"]
MOST_POINTS = 260
"""Enough for a smooth chart."""
_DAYS = {"1mo": 31, "3mo": 92, "6mo": 183, "1y": 365, "2y": 730, "3y": 1096, "5y": 1826, "10y": 3652}
_DAILY = "Your holdings and trades at daily closes, with dividends"
_MEASURES = {
    "time_weighted_return": "Time-weighted return",
    "time_weighted_annual": "Time-weighted return, a year",
    "money_weighted_return": "Money-weighted return",
    "money_weighted_annual": "Money-weighted return, a year",
    "volatility": "Volatility",
    "max_drawdown": "Deepest fall",
}


class Point(BaseModel):
    """One day. `portfolio` and `benchmark` are the growth of 1."""

    day: date
    value: float
    portfolio: float
    benchmark: float | None


class Performance(Plan):
    """Returns and risk, and the curve behind them."""

    benchmark: str | None = None
    curve: list[Point] = []


@skill(
    examples=[
        "How has my portfolio performed?",
        "Am I beating SPY?",
        "What is my return this year?",
        "Did I beat the market?",
        "Is my portfolio up or down?",
        "How does my portfolio compare with the market?",
        "How much money has my portfolio made?",
        "Have I lost money on my portfolio?",
        "Which of my holdings have done best?",
        "Which of my holdings have made the most money?",
    ],
    headlines=["time_weighted_return", "excess_return", "total_gain", "end_value"],
)
async def analyze_portfolio_performance(
    period: Annotated[
        Period | None, Field(description="Back from the latest price. Left out: since your first trade, or else 1y.")
    ] = None,
    start_date: Annotated[date | None, Field(description="In place of period.")] = None,
    end_date: Annotated[date | None, Field(description="Left out, it is the latest price's.")] = None,
    benchmark: Annotated[Ticker | None, Field(description="A ticker to compare with. Left out, it is SPY.")] = None,
    risk_free_rate: Annotated[
        float | None, rate("Risk-free rate", "Left out, it is the period's Treasury bill yield.", low=-0.05, high=0.3)
    ] = None,
    holdings: Holdings = None,
    account: AccountName = None,
    currency: Currency = None,
) -> Performance:
    """Time-weighted and money-weighted return against a benchmark, with volatility and drawdown."""
    sheet = await Worksheet.open(analyze_portfolio_performance, locals())
    if period and start_date:
        raise BadInput(naming("Give period or {start_date}, not both."))
    priced = None
    if holdings:
        lines = lines_of_lots(await open_portfolio(sheet, holdings, account))
    else:
        priced = await price_ledger(sheet.currency)
        portfolio = narrow(sheet, checked(sheet, await value_priced(priced, sheet.currency)), account)
        lines = await lines_of_ledger(portfolio, priced)
    prices, failed = await histories(lines, priced, sheet.currency)
    if lacking := sorted({line.ticker for line in lines} - set(prices)):
        sheet.gap("There is no price history for {names}, so the returns leave it out.", names=lacking)
    if not (lines := [line for line in lines if line.ticker in prices]):
        raise next(iter(failed.values()), NoData("None of your holdings has a price history to measure."))

    record = _record(sheet, lines, prices, _days(sheet, lines, prices, period, start_date, end_date))
    growth = record.growth
    _money(sheet, record)
    _returns(sheet, "", Message("Portfolio"), record, growth)
    compared, level = await _compare(sheet, benchmark, record, growth)
    await _sharpe(sheet, record.days)
    rows = [
        [Message(name), sheet.cell(key), sheet.cell(f"benchmark_{key}")]
        for key, name in _MEASURES.items()
        if key in sheet
    ]
    sheet.table("Returns and risk", ["Measure", "Portfolio", compared or "Benchmark"], rows)
    sheet.note("The time-weighted return judges the investments, and the money-weighted return adds your timing.")
    sheet.note("Returns cover securities with their dividends, before tax, and leave out idle cash and account fees.")
    picks = np.unique(np.linspace(0, len(growth) - 1, MOST_POINTS).round().astype(int)).tolist()
    curve = [
        Point(
            day=record.days[i].item(),
            value=round(record.values[i], 2),
            portfolio=growth[i],
            benchmark=None if level is None else level[i],
        )
        for i in picks
    ]
    return sheet.answer(Performance, "Portfolio performance", benchmark=compared, curve=curve)


def _days(
    sheet: Worksheet,
    lines: list[Line],
    prices: dict[str, Prices],
    period: Period | None,
    start: date | None,
    end: date | None,
) -> Days:
    """The trading days to measure, cut short where something that was held has no prices yet."""
    days = np.unique(np.concatenate([history.days for history in prices.values()]))
    end = min(end or date.max, days[-1].item())
    first_trade = min((line.changes[0].day for line in lines if line.changes), default=None)
    if start is None and period in (None, "max") and first_trade and first_trade < end:
        start = first_trade
    elif start is None and period == "ytd":
        start = date(end.year - 1, 12, 31)
    elif start is None:
        start = date.min if period == "max" else end - timedelta(_DAYS[period or "1y"])
    for line in lines:
        priced_from = prices[line.ticker].days[0].item()
        if (priced_from - start) > OLD_PRICE and line.held_between(start, priced_from - OLD_PRICE):
            start = priced_from
            sheet.details["Start limited by the prices of"] = line.ticker
    first = max(int(np.searchsorted(days, np.datetime64(start), side="right")) - 1, 0)
    days = days[first:][days[first:] <= np.datetime64(end)]
    if len(days) < 2:
        problem = "There are too few prices from {first} to {last}. Give a longer period, or an earlier {start_date}."
        raise BadInput(naming(problem, first=start, last=end))
    return days


def _record(sheet: Worksheet, lines: list[Line], prices: dict[str, Prices], days: Days) -> DailyValues:
    record = daily_values(lines, prices, days)
    invested = np.flatnonzero(record.values > 1e-6)
    if len(invested) < 2:
        problem = "Nothing was held from {first} to {last}, for which there are prices. Give another period."
        raise NoData(Message(problem, first=days[0], last=days[-1]))
    record = daily_values(lines, prices, days[invested[0] : invested[-1] + 2])
    sheet.details["Period"] = span(record.days[0], record.days[-1])
    if assumed := sorted({line.ticker for line in lines if not line.changes}):
        sheet.note("With no trades known for {tickers}, today's shares count as held throughout.", tickers=assumed)
    if any(change.day > days[-1].item() for line in lines for change in line.changes):
        sheet.note("Trades after the period's last price are not counted.")
    if ended := sorted(t for t, p in prices.items() if (days[-1] - p.days[-1]).item() > OLD_PRICE):
        sheet.gap("The prices of {names} stop before the period ends, so the last one is carried forward.", names=ended)
    if odd := sorted(record.odd_prices):
        gap = "Trades in {names} are far from that day's price, though your file's amounts were used. Check them."
        sheet.gap(gap, names=odd)
    if odd := sorted(record.odd_quantities):
        sheet.gap("The trades in {names} do not add up to the shares held, so the returns may be wrong.", names=odd)
    return record


def _money(sheet: Worksheet, record: DailyValues) -> None:
    end = record.days[-1].item()
    amounts = {
        "paid_in": ("Starting value and purchases", record.paid_in.sum()),
        "paid_out": ("Sales and dividends", record.paid_out.sum()),
        "end_value": ("Value of securities at the end", record.values[-1]),
    }
    for fact_id, (label, amount) in amounts.items():
        sheet.put(fact_id, float(amount), MONEY, label, _DAILY, end)
    sheet.put("dividends", float(record.dividends.sum()), MONEY, "Dividends", _DAILY, end)
    sheet.work("total_gain", "end_value + paid_out - paid_in", MONEY, "Total gain")
    sheet.put(
        "period_years", (end - record.days[0].item()).days / DAYS_A_YEAR, YEARS, "Length of the period", _DAILY, end
    )


def _returns(sheet: Worksheet, prefix: str, whose: str, record: DailyValues, growth: Floats) -> None:
    years, yearly = sheet.number("period_years"), performance.money_weighted_return(record.days, record.flows)
    fall = performance.max_drawdown(np.concatenate(([1.0], growth)))
    values = {
        "time_weighted_return": float(growth[-1]) - 1,
        "volatility": performance.volatility(record.days, growth),
        "max_drawdown": fall.depth,
    }
    # As the GIPS standards ask, a return over less than a year is not scaled up to one.
    if years >= 0.99:
        values |= {"time_weighted_annual": float(growth[-1]) ** (1 / years) - 1, "money_weighted_annual": yearly}
    elif yearly is not None:
        values["money_weighted_return"] = (1 + yearly) ** years - 1
    for key, value in values.items():
        sheet.put(prefix + key, value, FRACTION, labelled(whose, _MEASURES[key]), _DAILY, record.days[-1].item())
    if fall.depth and not prefix:
        sheet.details["Deepest fall"] = span(record.days[max(fall.peak - 1, 0)], record.days[fall.trough - 1])


async def _compare(
    sheet: Worksheet, chosen: str | None, record: DailyValues, growth: Floats
) -> tuple[str | None, Floats | None]:
    """Put the same payments into the benchmark. Returns its ticker and its growth."""
    days = record.days
    for ticker in [chosen] if chosen else MARKET:
        found, failed = await quotes.each(lambda symbol: quotes.history_in(symbol, sheet.currency), [ticker])
        if chosen and isinstance(failed.get(chosen), BadInput):
            raise failed[chosen]
        if (prices := found.get(ticker)) and max(
            prices.days[0] - days[0], days[-1] - prices.days[-1]
        ).item() <= OLD_PRICE:
            break
    else:
        sheet.gap("There are no prices of the benchmark, {ticker}, for the whole period.", ticker=chosen or MARKET[0])
        return None, None
    level = prices.on(days, prices.adjusted)
    level = level / level[0]
    _returns(sheet, "benchmark_", Message("Benchmark {ticker}", ticker=ticker), record.in_benchmark(level), level)
    formula = "time_weighted_return - benchmark_time_weighted_return"
    sheet.work("excess_return", formula, FRACTION, "Return above the benchmark")
    sheet.put("beta", performance.beta(growth, level), NUMBER, "Beta to the benchmark", _DAILY, days[-1].item())
    if ticker.startswith("^") and not ticker.endswith("TR"):
        sheet.note("The benchmark is a price index with no dividends, which flatters the portfolio.")
    return ticker, level


async def _sharpe(sheet: Worksheet, days: Days) -> None:
    if not sheet.has("time_weighted_annual", "volatility"):
        return
    if "risk_free_rate" not in sheet and sheet.currency == "USD":
        found, _ = await quotes.each(quotes.history, ["^IRX"])
        for bills in found.values():
            average = float(bills.on(days, bills.closes).mean()) / 100
            sheet.assume("risk_free_rate", average, "The period's average 13-week Treasury yield", days[-1].item())
    sheet.work("sharpe_ratio", "(time_weighted_annual - risk_free_rate) / volatility", NUMBER, "Sharpe ratio")
