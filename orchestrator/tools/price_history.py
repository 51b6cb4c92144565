"""What a security returned over a time, what a sum put into it became, and what lay behind a move."""

from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from advisor_core.answers import Answer, Table
from advisor_core.briefs.filings import Found
from advisor_core.briefs.market import PriceHistory
from advisor_core.briefs.news import NewsBrief
from advisor_core.errors import AdvisorError, BadInput, NoData
from advisor_core.facts import GIVEN
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message, composite, sentences
from advisor_core.sheet import Sheet
from advisor_core.skills import skill
from advisor_core.units import FRACTION, MONEY, POINTS, YEARS
from orchestrator.analysts import quotes
from orchestrator.analysts.client import ask
from orchestrator.language.times import When
from orchestrator.planning import inputs
from orchestrator.specialists import stocks
from orchestrator.specialists.worksheet import MissingInput
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.measures import measures, series_of
from orchestrator.tools.short_answers import Short, in_sentences, labelled, short

DAYS_A_YEAR = 365.25
SLACK = timedelta(days=7)
"""A history that begins this little after the day asked for has only missed a weekend or a holiday."""
MARKET = "^GSPC"
_MARKET_NAME = "S&P 500"
MOST_PASSAGES = 3
_OF_THE_YEAR = ("revenue", "operating_margin", "net_income", "eps_diluted", "free_cash_flow")

Year = Annotated[int | None, Field(ge=1900, le=2200, description="A calendar year.")]


async def record_return(sheet: Sheet, ticker: str, when: When, prefix: str = "") -> PriceHistory:
    """Add `period_return` with the two closes that it is worked out from. Left out, the time is the past year."""
    period = "max" if when.years or (when.months or 0) > 48 else "5y"
    prices = await ask("data_analyst", "get_stock_price", {"ticker": ticker, "period": period}, PriceHistory)
    start, end = _bounds(when, prices.dates[-1])
    if start + SLACK < prices.dates[0] or start >= prices.dates[-1]:
        problem = "The prices of {ticker} run from {first} to {last}. Ask about a time between those days."
        raise NoData(Message(problem, ticker=prices.ticker, first=prices.dates[0], last=prices.dates[-1]))
    source, is_bare = prices.facts["price"].source or "", _lacks_dividends(prices.ticker or ticker)
    unit, close, price = prices.currency, "Close, adjusted for dividends", "Price"
    if (symbol := prices.ticker or ticker).startswith("^"):
        unit, close = POINTS, composite(_MARKET_NAME if symbol == MARKET else symbol, Message("Level"))
        price = close
    for name, day in (("start", start), ("end", end)):
        at = max(bisect_right(prices.dates, day) - 1, 0)
        sheet.put(f"{prefix}{name}_close", prices.adjusted_closes[at], unit, close, source, prices.dates[at])
        sheet.put(f"{prefix}{name}_price", prices.closes[at], unit, price, source, prices.dates[at])
    label = "Price change" if is_bare else "Total return"
    sheet.work(f"{prefix}period_return", f"{prefix}end_close / {prefix}start_close - 1", FRACTION, label)
    first, last = (sheet[f"{prefix}{name}_close"].as_of for name in ("start", "end"))
    if (years := (last - first).days / DAYS_A_YEAR) > 1.1:
        sheet.put(f"{prefix}years_held", years, YEARS, "Years invested", source, last)
        yearly = f"(1 + {prefix}period_return) ** (1 / {prefix}years_held) - 1"
        sheet.work(f"{prefix}yearly_return", yearly, FRACTION, "Return a year")
    return prices


def _lacks_dividends(ticker: str) -> bool:
    """An index's level leaves them out, unless it is a total return index."""
    return ticker.startswith("^") and not ticker.endswith("TR") and ticker != "^GDAXI"


def with_dividends(tickers: Iterable[str]) -> list[str]:
    """For a comparison of total returns, which would flatter any stock beside the bare S&P 500."""
    return ["^SP500TR" if each == MARKET else each for each in tickers]


def _bounds(when: When, latest: date) -> tuple[date, date]:
    years = when.years or {"this_year": (latest.year,), "last_year": (latest.year - 1,)}.get(
        min(when.named, default="")
    )
    if years:
        return date(min(years) - 1, 12, 31), latest if "since" in when.named else date(max(years), 12, 31)
    months = when.months or (3 if "quarter" in when.named else 60 if "trend" in when.named else 12)
    return latest - timedelta(days=min(round(months / 12 * DAYS_A_YEAR), latest.toordinal() - 1)), latest


def return_in_words(sheet: Sheet, name: str, prefix: str = "") -> Message:
    """The sentence for what `record_return` has added."""
    change, start, end = (sheet[prefix + each] for each in ("period_return", "start_close", "end_close"))
    said = (
        "Total return of {name} from {start} to {end}: {period_return}."
        if change.label == "Total return"
        else "Change in {name} from {start} to {end}, without dividends: {period_return}."
    )
    return Message(said, name=name, start=start.as_of, end=end.as_of, period_return=change)


@tool(stocks.SPECIALIST.name, IN_CONVERSATION)
@skill(
    examples=[
        "What would $10,000 in AAPL five years ago be worth now?",
        "What would a past investment in KO be worth?",
        "If I had bought 2,000 of KO in 2019?",
        "If I had invested 2,000 in KO in 2019, how much money would I have made?",
        "What if I had put 2,000 into KO 3 years ago?",
        "2,000 in KO 3 years ago?",
        "What would 2,000 in KO in 2019 have grown to?",
        "What is the growth of 2,000 in KO over 8 years?",
        "What would 2,000 in KO be worth?",
    ]
)
async def calculate_past_investment(
    ticker: Ticker,
    amount: Annotated[float, inputs.money("Amount invested", low=0.01)],
    years: Annotated[float | None, inputs.years("Years ago")] = None,
    year: Year = None,
    currency: inputs.CurrencyCode | None = None,
) -> Short:
    """What a sum invested some years ago, or at the start of a year, is worth now."""
    if not (years or year):
        raise MissingInput("calculate_past_investment", "years", "How many years ago?")
    sheet = Sheet(date.today())
    when = When(years=(year,), named=frozenset({"since"})) if year else When(months=12 * (years or 0))
    prices = await record_return(sheet, ticker, when)
    start, end = sheet["start_close"].as_of, sheet["end_close"].as_of
    sheet.currency, formula = currency or prices.currency, "amount * (1 + period_return)"
    sheet.put("amount", amount, MONEY, "Amount invested", GIVEN, start)
    if sheet.currency != prices.currency:
        for name, day in (("start", start), ("end", end)):
            pair = {"from_currency": prices.currency, "to_currency": sheet.currency, "as_of": day}
            sheet.facts[f"{name}_rate"] = (await ask("data_analyst", "get_exchange_rate", pair, Answer)).facts[
                "exchange_rate"
            ]
        formula += " * (end_rate / start_rate)"
    sheet.work("value_now", formula, MONEY, "Value now", end)
    said = (
        "{amount} put into {name} on {start} was worth {value_now} on {end}, without dividends and before tax."
        if _lacks_dividends(prices.ticker or ticker)
        else "{amount} put into {name} on {start} was worth {value_now} on {end}, "
        "with dividends reinvested and before tax."
    )
    lead = sheet.say(said, name=prices.ticker, start=start, end=end)
    shown = ("value_now", "period_return", "yearly_return", "start_close", "end_close")
    return short(prices.title, lead, sheet, shown, ticker=prices.ticker)


@tool(stocks.SPECIALIST.name, IN_CONVERSATION, quotes=True)
@skill(
    examples=[
        "Why did AMZN fall in 2022?",
        "Why did KO move?",
        "Why did TSLA drop?",
        "Why is the price of KO down?",
        "What happened to KO in 2022?",
        "Why did KO crash?",
        "Explain the fall of KO",
        "Why has KO done so badly?",
        "Why has KO been moving so much?",
        "What made KO fall?",
    ]
)
async def explain_price_move(ticker: Ticker, year: Year = None) -> Short:
    """How a stock moved in a year, or else the past month, beside the market, with that time's results and words."""
    if year and year > date.today().year:
        raise BadInput("That year has not begun. Ask about an earlier one.")
    sheet, when = Sheet(date.today()), When(years=(year,)) if year else When(months=1)
    prices = await record_return(sheet, ticker, when)
    symbol = prices.ticker or ticker
    way = "{name} fell in that time." if sheet["period_return"].value < 0 else "{name} rose in that time."
    lead = sentences(Message(way, name=symbol), return_in_words(sheet, symbol))
    with suppress(AdvisorError):  # the demo, and some providers, have no index
        await record_return(sheet, MARKET, when, "market_")
        label = composite(_MARKET_NAME, Message("Price change"))
        sheet.facts["market_period_return"] = sheet["market_period_return"].model_copy(update={"label": label})
        lead = sentences(lead, return_in_words(sheet, _MARKET_NAME, "market_"))
    if not year:
        with suppress(NoData):  # the move that is meant may be older than a month
            await record_return(sheet, ticker, When(months=12), "year_")
            sheet.facts["year_period_return"] = sheet["year_period_return"].model_copy(
                update={"label": "1-year return"}
            )
            lead = sentences(lead, in_sentences([labelled("year_period_return", sheet.facts)]))
    found, failed = await quotes.each(
        lambda part: _background(part, symbol, year), ("figures", "words") if year else ("news",)
    )
    sheet.gaps += [error.as_gap() for error in failed.values()]
    if year and "figures" in found:
        _tabulate_year(sheet, found["figures"], year)
    stories = news.stories[:MOST_PASSAGES] if isinstance(news := found.get("news"), NewsBrief) else []
    rows = [[story.title, str(story.published)[:10]] for story in stories]
    tables = [*sheet.tables, *([Table(title="News", columns=["Headline", "Date"], rows=rows)] if rows else [])]
    words = found.get("words", Answer(title=""))
    return short(
        prices.title,
        lead,
        sheet,
        ("period_return", "market_period_return", "year_period_return"),
        ticker=symbol,
        tables=tables,
        passages=words.passages,
        notes=["These are the figures and words of the time. No data can prove what moved a price."],
        gaps=[*sheet.gaps, *words.gaps],
    )


async def _background(part: str, ticker: str, year: int | None) -> Answer:
    if part == "news":
        return await ask("news_analyst", "analyze", {"ticker": ticker}, NewsBrief)
    if part == "figures":
        return await ask("financial_analyst", "analyze", {"ticker": ticker}, Answer)
    query = f"why sales and operating income increased or decreased in {year}"
    found = await ask("financial_analyst", "search_filings", {"ticker": ticker, "query": query, "limit": 10}, Found)
    # A filing of another year would explain another move.
    passages = [
        each
        for each in found.passages
        if each.date and year and 0 <= each.date.year - year <= 1 and str(year) in each.text
        if not each.is_table and (each.date.year == year or each.form != "10-Q")
    ]
    gaps = found.gaps or ([] if passages else [Message("No filing that discusses {year} could be read.", year=year)])
    return found.model_copy(update={"passages": passages[:MOST_PASSAGES], "gaps": gaps})


def _tabulate_year(sheet: Sheet, statements: Answer, year: int) -> None:
    """The fiscal year that overlaps the calendar year most, beside the one before it."""
    sheet.facts |= statements.facts
    ends = [sheet[each].as_of for each in series_of(measures()["revenue"], sheet)]
    days = sorted(end for end in ends if date(year - 1, 7, 1) <= end < date(year + 1, 7, 1))
    if not days or days[-1] < date(year, 7, 1):
        sheet.gap("The statements do not cover {year}.", year=year)
        return
    rows = []
    for measure in map(measures().__getitem__, _OF_THE_YEAR):
        by_day = {sheet[each].as_of: each for each in series_of(measure, sheet)}
        rows.append([Message(measure.label), *(sheet.cell(by_day.get(day, "")) for day in days)])
    sheet.table("By fiscal year", ["Figure", *map(str, days)], rows)
