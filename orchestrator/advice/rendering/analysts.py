"""The three analysts' sections of a report, and the list of sources."""

from datetime import date

from advisor_core.answers import Answer
from advisor_core.briefs.news import QUOTED, Story
from advisor_core.display import as_text, link
from orchestrator.advice.briefs import source_name
from orchestrator.advice.rendering.writer import Writer

MOST_STORIES = 10
_SIZE_AND_MULTIPLES = (
    *("price", "treasury_yield", "market_cap", "fund_assets", "expense_ratio", "turnover"),
    *("pe_ratio", "forward_pe", "price_to_book"),
)
_RECORD_AND_CONSENSUS = (
    *("dividend_yield", "beta", "low_52w", "high_52w", "return_1y", "return_3y", "return_5y"),
    *("volatility", "max_drawdown", "consensus_target", "consensus_low", "consensus_high", "consensus_analysts"),
    "exchange_rate",
)


def _body(write: Writer, answer: Answer) -> list[str]:
    return [*map(write.table, answer.tables), write.bullets(answer.notes, "Notes")]


def market_section(write: Writer) -> list[str]:
    """The data analyst's findings."""
    market = write.report.briefs.market
    heading = write.heading(2, "Data Analyst Report")
    shown = (*_SIZE_AND_MULTIPLES, *(write.method.multiples if write.method else ()), *_RECORD_AND_CONSENSUS)
    return [heading, write.details(market), write.figures(shown), *_body(write, market)]


def financial_section(write: Writer) -> list[str]:
    """The financial analyst's findings."""
    heading, financials = write.heading(2, "Financial Analyst Report"), write.report.briefs.financials
    if financials is None:
        return [heading, write.words("The financial analyst could not answer. The gaps above say why.")]
    if not financials.tables:
        return [heading, write.bullets([*financials.notes, *financials.gaps])]
    filing = financials.latest_filing
    latest = (
        write.sentence("Latest filing: {filing}", filing=link(f"{filing.form}, {filing.date}", filing.link))
        if filing
        else ""
    )
    return [heading, write.details(financials), latest, *_body(write, financials)]


def news_section(write: Writer) -> list[str]:
    """The news analyst's stories, with reporting before opinion."""
    heading, news = write.heading(2, "News Analyst Report"), write.report.briefs.news
    if news is None:
        return [heading, write.words("The news analyst could not answer. The gaps above say why.")]
    stories = sorted(news.stories, key=lambda story: story.event == "opinion")[:MOST_STORIES]
    listed = [write.words(QUOTED), "\n".join(_story(write, story) for story in stories)] if stories else []
    return [
        heading,
        *listed,
        write.bullets(news.notes, "Notes") if stories else write.bullets([*news.gaps, *news.notes]),
    ]


def _story(write: Writer, story: Story) -> str:
    tags = [story.tone] if story.event == "other" else [story.event, story.tone]
    line = f"- {story.citation()}: {', '.join(map(write.words, tags))}"
    others = ", ".join(link(telling.publisher, telling.url) for telling in story.retellings)
    return f"{line}. {write.sentence('Also told by {publishers}', publishers=others)}" if others else line


def sources_section(write: Writer) -> list[str]:
    """Each source of a figure, with the dates that its figures are true of."""
    used: dict[tuple[str, str | None], list[date]] = {}
    for fact in {(f.source, f.url, f.as_of): f for f in write.facts.values() if f.source}.values():
        used.setdefault((source_name(fact), fact.url), []).append(fact.as_of)
    rows = [
        [link(write.voice.ours(name), url), as_text(" – ".join(map(str, sorted({min(days), max(days)}))))]
        for (name, url), days in used.items()
    ]
    how = "Each figure's own source or formula is in the report's JSON: `advisor reports show {ticker} --json`."
    return [
        write.heading(2, "Sources and Dates"),
        write.grid(["Source", "Dates"], rows),
        write.sentence(how, ticker=write.report.ticker),
    ]
