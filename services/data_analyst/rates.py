"""Each currency's risk-free rate and equity premium: live where Yahoo has one, else from the dated table."""

import tomllib
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from advisor_core.errors import SourceDown
from advisor_core.facts import FactSheet
from advisor_core.market.market import Market
from advisor_core.units import FRACTION
from data_analyst.exchange import rate_on

LIVE_YIELDS = {"USD": "^TNX"}
OLD_RATE = timedelta(days=548)
"""The table is renewed yearly, so a figure past eighteen months has missed a renewal."""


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
        return mature.model_copy(update={"source": f"{mature.source}, standing in for that of a mature market"})
    return series


async def record_rates(sheet: FactSheet, market: Market, currency: str, day: date) -> list[str]:
    """`risk_free_rate` and `equity_premium` as they were known on `day`. Returns the gaps."""
    gaps = await _record_live_rate(sheet, market, LIVE_YIELDS[currency], day) if currency in LIVE_YIELDS else []
    for fact_id, label in (("risk_free_rate", "Risk-free rate"), ("equity_premium", "Equity premium")):
        series = _series(currency, fact_id, day)
        known = series.known_on(day) if series else None
        if series and known and fact_id not in sheet:
            value = round(series.percent[known] / 100, 8)
            sheet.record(fact_id, value, FRACTION, known, series.source, label, series.url)
            if day - known > OLD_RATE:
                gaps.append(f"The table of rates for {currency} is old: its figure is from {known}.")
    if not sheet.has("risk_free_rate", "equity_premium"):
        gaps.append(f"No risk-free rate or equity premium is known for {currency} on {day}.")
    return list(dict.fromkeys(gaps))


async def _record_live_rate(sheet: FactSheet, market: Market, symbol: str, day: date) -> list[str]:
    try:
        yields = await market.history_reaching(symbol, day)
    except SourceDown as error:
        return [error.as_gap("No current risk-free rate.")]  # the table stands in, and the fact's source shows it
    if yields and (found := rate_on(yields, day)):
        origin = f"{market.source}: ten-year government yield"
        sheet.record("risk_free_rate", round(found[1] / 100, 8), FRACTION, found[0], origin, "Risk-free rate")
    return []
