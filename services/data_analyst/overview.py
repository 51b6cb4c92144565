"""The state of the markets: indices, interest rates, sectors and other assets."""

import asyncio
import re

from advisor_core.briefs.studies import Study
from advisor_core.errors import AdvisorError, NoData, SourceDown
from advisor_core.market.history import History
from advisor_core.market.market import Market, market_for
from advisor_core.messages import Message, composite
from advisor_core.skills import skill
from advisor_core.units import FRACTION, NUMBER, POINTS
from data_analyst import prices, technicals
from data_analyst.draft import Draft
from data_analyst.technicals import LONG_DAYS

BENCHMARK, VIX = "^GSPC", "^VIX"
STOCKS, SECTORS, OTHERS = "Stock markets", "US sectors", "Other assets"
LINEUP = {
    STOCKS: {
        BENCHMARK: "S&P 500",
        "^IXIC": "Nasdaq Composite",
        "^RUT": "Russell 2000",
        "^STOXX50E": "Euro Stoxx 50",
        "^FTSE": "FTSE 100",
        "^N225": "Nikkei 225",
        "EEM": "Emerging markets",
    },
    SECTORS: {
        "XLK": "Technology",
        "XLC": "Communication services",
        "XLY": "Consumer discretionary",
        "XLP": "Consumer staples",
        "XLV": "Health care",
        "XLF": "Financials",
        "XLI": "Industrials",
        "XLE": "Energy",
        "XLB": "Materials",
        "XLU": "Utilities",
        "XLRE": "Real estate",
    },
    OTHERS: {"AGG": "US bonds", "GC=F": "Gold", "CL=F": "Crude oil", "BTC-USD": "Bitcoin", "EURUSD=X": "Euro"},
}
DEMO_LINEUP = {
    STOCKS: {BENCHMARK: "Fictional stock market", "ORBT.DEMO": "Fictional overseas stocks"},
    OTHERS: {"KEEL.DEMO": "Fictional bonds"},
}
YIELDS = {"^IRX": ("short_yield", "Three-month Treasury yield"), "^TNX": ("long_yield", "Ten-year Treasury yield")}

_CHANGES: dict[prices.Period, tuple[str, str]] = {
    "1d": ("Day", "Day change"),
    "1mo": ("Month", "Month change"),
    "ytd": ("Year to date", "Year to date change"),
    "1y": ("Year", "Year change"),
}


@skill(examples=["How are the markets doing?"])
async def get_markets() -> Study:
    """Major stock indices, US sectors, Treasury yields, bonds, gold, oil and bitcoin, and how each has moved."""
    market = market_for()
    lineup = DEMO_LINEUP if market.is_demo else LINEUP
    names = {symbol: name for group in lineup.values() for symbol, name in group.items()}
    names |= {symbol: label for symbol, (_, label) in YIELDS.items()} | ({} if market.is_demo else {VIX: "VIX"})
    histories, failure = await _fetch(market, list(names))
    draft = Draft(market, max(history.dates[-1] for history in histories.values()))
    current = {s: history for s, history in histories.items() if draft.day - history.dates[-1] <= prices.OLD_PRICE}
    for title, group in lineup.items():
        known = [symbol for symbol in group if symbol in current]
        if title == SECTORS:
            known.sort(key=lambda symbol: -(prices.total_return(current[symbol], "1y") or 0))
        rows = [_row(draft, symbol, Message(group[symbol]), current[symbol]) for symbol in known]
        draft.table(title, ["Market", "Level", *(heading for heading, _ in _CHANGES.values())], rows)
    _climate(draft, current, Message(names[BENCHMARK]))
    if missing := [Message(name) for symbol, name in names.items() if symbol not in current]:
        gap = Message("No current prices for {names}.", names=missing)
        draft.gaps.append(failure.as_gap(gap) if failure else gap)
    draft.notes.append("Changes count dividends for funds, and not for indices. Each is in its own currency.")
    return draft.study("Market overview")


async def _fetch(market: Market, symbols: list[str]) -> tuple[dict[str, History], AdvisorError | None]:
    """The histories that there are, and why any is missing."""
    failures: list[AdvisorError] = []

    async def one(symbol: str) -> History | None:
        try:
            return await market.history_if_any(symbol)
        except (SourceDown, NoData) as error:
            failures.append(error)
            return None

    found = zip(symbols, await asyncio.gather(*map(one, symbols)), strict=True)
    if not (histories := {symbol: history for symbol, history in found if history}):
        none = Message("{source} has no prices for any market.", source=Message(market.source))
        raise failures[0] if failures else NoData(none)
    return histories, next(iter(failures), None)


def _row(draft: Draft, symbol: str, name: str, history: History) -> list[str]:
    key, day = re.sub(r"\W+", "_", symbol.lower()).strip("_"), history.dates[-1]
    unit = POINTS if symbol.startswith("^") else history.currency
    changes = [(f"change_{p}", prices.total_return(history, p), FRACTION, label) for p, (_, label) in _CHANGES.items()]
    cells = draft.row(f"{key}_", name, [("level", history.closes[-1], unit, "Level")], day)
    cells += draft.row(f"{key}_", name, changes, day, "adjusted daily closes")
    return [Message("{name} ({ticker})", name=name, ticker=symbol), *cells]


def _climate(draft: Draft, histories: dict[str, History], benchmark: str) -> None:
    for symbol, (fact_id, label) in YIELDS.items():
        if history := histories.get(symbol):
            draft.put(fact_id, round(history.closes[-1] / 100, 8), FRACTION, label, as_of=history.dates[-1])
    readings = {}
    if slope := draft.derive("yield_curve", "long_yield - short_yield", FRACTION, "Yield curve, long less short"):
        readings["yield_curve"] = "Upward, as is usual" if slope > 0 else "Inverted, as before most US recessions"
    if history := histories.get(BENCHMARK):
        average, day = technicals.moving_average(history.closes, LONG_DAYS), history.dates[-1]
        draft.measure(
            "gspc_sma_200", average, POINTS, composite(benchmark, Message("200-day average")), "daily closes", day
        )
        label = composite(benchmark, Message("Record close"))
        draft.measure("gspc_record", history.closes.max(), POINTS, label, "daily closes", day)
        label = Message("{name} against its 200-day average", name=benchmark)
        draft.work("market_trend", "gspc_level / gspc_sma_200 - 1", FRACTION, label)
        label = Message("{name} against its record", name=benchmark)
        draft.work("market_drawdown", "gspc_level / gspc_record - 1", FRACTION, label)
    if history := histories.get(VIX):
        draft.put("vix", history.closes[-1], NUMBER, "VIX, the volatility that options expect", as_of=history.dates[-1])
    shown = ("short_yield", "long_yield", "yield_curve", "market_trend", "market_drawdown", "vix")
    draft.figures("Rates and climate", *shown, readings=readings)
