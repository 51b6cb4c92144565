"""A security's dividend: its yield, and its record of raises and cuts."""

from advisor_core.briefs.studies import Study
from advisor_core.market.history import History
from advisor_core.market.lookup import resolve
from advisor_core.market.market import market_for
from advisor_core.market.records import Listing
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.skills import skill
from advisor_core.units import COUNT, DAYS, FRACTION, YEARS
from data_analyst import dividend_years, metrics, prices
from data_analyst.draft import Draft

RECORD_YEARS = 10
"""Long enough to hold a recession."""
GROWTH_YEARS = 5

_METHOD = "dividends per share, by ex-dividend date"


@skill(examples=["What dividend does KO pay, and has it ever been cut?"])
async def get_dividends(ticker: Ticker) -> Study:
    """The dividend yield, dividends per share by year, their growth, and the record of raises and cuts."""
    listing = await resolve(ticker)
    market = market_for(listing.symbol)
    history = await market.history(listing.symbol)
    draft = Draft(market, history.dates[-1])
    prices.record_price(draft, listing.symbol, history)
    draft.put("dividend_yield", listing.dividend_yield, FRACTION, "Dividend yield")
    metrics.record_multiples(draft, listing, draft.day)
    if listing.ex_dividend and listing.ex_dividend > draft.day:
        draft.details["Next ex-dividend date"] = listing.ex_dividend.isoformat()
    by_year = _record(draft, listing, history) if history.dividends else []
    if not by_year:
        draft.gaps.append(
            "No record of raises and cuts: the source has a yield, but no list of payments."
            if listing.dividend_yield
            else "No dividend data: the source reports neither a yield nor any payment."
        )
    summary = ("dividend_yield", "last_dividend", "trailing_yield", "dividend_growth")
    draft.figures("Dividend", "price", *summary, "years_of_raises", "years_without_cut", "dividend_cuts")
    draft.table("By year", ["Year to", "Dividends per share", "Payments", "Change"], by_year)
    return draft.study("Dividends", listing)


def _record(draft: Draft, listing: Listing, history: History) -> list[list[str]]:
    """Facts from the list of payments. Returns a row for each year."""
    last, money = max(history.dividends), history.currency
    years = dividend_years.dividend_years(history.dividends, history.dates[0])
    changes = dividend_years.changes(years)
    draft.measure("last_dividend", history.dividends[last], money, "Latest dividend per share", _METHOD, last)
    draft.details["Last ex-dividend date"] = last.isoformat()
    rows = [
        _year_row(draft, back, year, changes[back] if back < len(changes) else None, money)
        for back, year in enumerate(years[:RECORD_YEARS])
    ]
    if dividend_years.has_lapsed(history.dividends, draft.day):
        draft.measure("dividend_overdue", (draft.day - last).days, DAYS, "Time since the last dividend", _METHOD)
        draft.note("The dividend appears to be suspended: the last one was {dividend_overdue} ago.")
        return rows
    draft.work("trailing_yield", "dividends_per_share / price", FRACTION, "Yield on the last year's payments")
    if not changes:
        draft.gaps.append("No record of raises and cuts: dividends go back less than two years.")
        return rows
    _record_growth(draft, years)
    cuts = dividend_years.cuts(changes[:RECORD_YEARS])
    since = years[min(RECORD_YEARS, len(changes))].end
    draft.measure("dividend_cuts", cuts, COUNT, "Dividend cuts", prices.since(_METHOD, since))
    draft.details["Cuts counted since"] = since.isoformat()
    for fact_id, above, label in (
        ("years_of_raises", dividend_years.RAISE, "Years of dividend raises in a row"),
        ("years_without_cut", dividend_years.CUT, "Years without a dividend cut"),
    ):
        running = dividend_years.years_running(changes, above)
        draft.measure(fact_id, running, YEARS, label, prices.since(_METHOD, min(history.dividends)))
    if len({len(year.payments) for year in years[:RECORD_YEARS]} - {0}) > 1:
        draft.notes.append("Where the number of payments differs, a change counts only if the usual payment moved too.")
    if listing.statement_currency not in (None, money):
        draft.notes.append("The dividend may be set in another currency, so exchange rates can look like changes.")
    return rows


def _year_row(draft: Draft, back: int, year: dividend_years.DividendYear, moved: float | None, money: str) -> list[str]:
    suffix, wording = (f"_prev{back}", "{label}, year to {day}") if back else ("", "{label}")
    figures = (
        ("dividends_per_share", round(year.total, 8), money, "Dividends per share"),
        ("dividend_payments", len(year.payments), COUNT, "Dividend payments"),
        ("dividend_change", moved and round(moved, 6), FRACTION, "Change in the dividend"),
    )
    cells = [
        draft.measure(name + suffix, n, unit, Message(wording, label=Message(label), day=year.end), _METHOD, year.end)
        for name, n, unit, label in figures
    ]
    return [year.end.isoformat(), *cells]


def _record_growth(draft: Draft, years: list[dividend_years.DividendYear]) -> None:
    """Over five years or as many as there are, from a year with as many payments as the latest."""
    for back in range(min(GROWTH_YEARS, len(years) - 1), 0, -1):
        if len(years[back].payments) == len(years[0].payments):
            formula = f"(dividends_per_share / dividends_per_share_prev{back}) ** (1 / {back}) - 1"
            draft.work("dividend_growth", formula, FRACTION, "Dividend growth, a year")
            draft.details["Growth measured since"] = years[back].end.isoformat()
            return
