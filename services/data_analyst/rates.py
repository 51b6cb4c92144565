"""Exchange rates, and each currency's risk-free rate and equity premium: live, or else from the dated table."""

import tomllib
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from advisor_core.errors import NoData, SourceDown
from advisor_core.facts import FactSheet
from advisor_core.market.history import History
from advisor_core.market.market import Market
from advisor_core.messages import Cause, Message, sentences
from advisor_core.units import FRACTION, exchange_unit
from data_analyst.prices import origin

LIVE_YIELDS = {"USD": "^TNX"}
OLDEST_QUOTE = timedelta(days=31)
OLD_RATE = timedelta(days=548)
"""The table is renewed yearly, so a figure past eighteen months has missed a renewal."""
UNUSABLE_RATE = timedelta(days=5 * 365)
"""A whole cycle of rates fits in this. An older figure is withheld, and with it any valuation."""


class Series(BaseModel):
    """Percentages by the date from which each was known."""

    source: str
    url: str | None = None
    percent: dict[date, float]

    def known_on(self, day: date) -> date | None:
        """The date of the latest entry on or before `day`."""
        return max((since for since in self.percent if since <= day), default=None)


@cache
def _table() -> dict[str, dict[str, Series]]:
    rows = tomllib.loads(Path(__file__).with_name("rates.toml").read_text(encoding="utf-8"))
    return {currency: {name: Series(**series) for name, series in row.items()} for currency, row in rows.items()}


def _series(currency: str, fact_id: str, day: date) -> Series | None:
    series = _table().get(currency, {}).get(fact_id)
    if series and fact_id == "equity_premium" and not series.known_on(day):
        mature = _table()["USD"][fact_id]
        source = Message("{source}, standing in for that of a mature market", source=Message(mature.source))
        return mature.model_copy(update={"source": source})
    return series


async def record_rates(sheet: FactSheet, market: Market, currency: str, day: date) -> list[str]:
    """`risk_free_rate` and `equity_premium` as they were known on `day`. Returns the gaps."""
    gaps = await _record_live_rate(sheet, market, LIVE_YIELDS[currency], day) if currency in LIVE_YIELDS else []
    for fact_id, label in (("risk_free_rate", "Risk-free rate"), ("equity_premium", "Equity premium")):
        if fact_id in sheet or not (
            known := _record_entry(sheet, fact_id, label, _series(currency, fact_id, day), day)
        ):
            continue
        if day - known > OLD_RATE:
            text = Message("The table of rates for {code} is old: its figure is from {day}.", code=currency, day=known)
            if day - known > UNUSABLE_RATE:
                del sheet.facts[fact_id]
            elif fact_id == "risk_free_rate" and await _bring_forward(sheet, market, day, gaps):
                text = sentences(text, "It is moved by as much as the US yield has moved since.")
            gaps.append(text.because(Cause.OLD, since=known))
    if not sheet.has("risk_free_rate", "equity_premium"):
        gaps.append(
            Message("No risk-free rate or equity premium is known for {code} on {day}.", code=currency, day=day)
        )
    return list(dict.fromkeys(gaps))


def _record_entry(sheet: FactSheet, fact_id: str, label: str, series: Series | None, day: date) -> date | None:
    """The table's figure for a day. Returns its date."""
    if series and (known := series.known_on(day)):
        sheet.record(fact_id, round(series.percent[known] / 100, 8), FRACTION, known, series.source, label, series.url)
        return known
    return None


async def _bring_forward(sheet: FactSheet, market: Market, day: date, gaps: list[str]) -> bool:
    """Long yields move together across open markets, so an old one keeps its distance from the dollar's."""
    old, today = sheet["risk_free_rate"], FactSheet()
    gaps += await _record_live_rate(today, market, LIVE_YIELDS["USD"], day)
    if not today or not _record_entry(
        sheet, "us_yield_then", "US yield then", _table()["USD"]["risk_free_rate"], old.as_of
    ):
        return False
    sheet.facts["table_yield"] = old.model_copy(update={"label": "Yield in the table"})
    sheet.facts["us_yield"] = today["risk_free_rate"].model_copy(update={"label": "US yield"})
    sheet.derive("risk_free_rate", "max(table_yield + us_yield - us_yield_then, 0)", FRACTION, "Risk-free rate")
    return True


async def _record_live_rate(sheet: FactSheet, market: Market, symbol: str, day: date) -> list[str]:
    try:
        yields = await market.history_reaching(symbol, day)
    except (SourceDown, NoData) as error:
        return [error.as_gap("No current risk-free rate.")]  # the table stands in, and the fact's source shows it
    if yields and (found := rate_on(yields, day)):
        source = origin(yields.source, "ten-year government yield")
        sheet.record("risk_free_rate", round(found[1] / 100, 8), FRACTION, found[0], source, "Risk-free rate")
    return []


async def exchange_history(market: Market, per: str, to: str) -> History:
    """What one unit of `per` has cost in `to`."""
    if (rates := await market.history_if_any(f"{per}{to}=X")) is None:
        raise NoData(
            Message("{source} has no exchange rate from {per} to {to}.", source=Message(market.source), per=per, to=to)
        )
    return rates


def rate_on(rates: History, day: date) -> tuple[date, float] | None:
    """The last rate by `day`, unless it is too old to stand for that day."""
    at = rates.index_on(day)
    if at is None or day - rates.dates[at] > OLDEST_QUOTE:
        return None
    return rates.dates[at], float(rates.closes[at])


def record_exchange_rate(sheet: FactSheet, rates: History, per: str, day: date) -> None:
    """The rate on `day`, as the fact `exchange_rate`."""
    if (found := rate_on(rates, day)) is None:
        missing = "{source} has no exchange rate from {per} to {to} for {day}."
        raise NoData(Message(missing, source=Message(rates.source), per=per, to=rates.currency, day=day))
    sheet.record("exchange_rate", found[1], exchange_unit(rates.currency, per), found[0], rates.source, "Exchange rate")
