"""A report as Markdown: the form in which it is shown and saved."""

import hashlib

from advisor_core.answers import Answer
from advisor_core.briefs.news import QUOTED, Story
from advisor_core.display import as_text, link
from advisor_core.languages import language
from orchestrator.advice.rendering import contents
from orchestrator.advice.rendering.writer import Writer
from orchestrator.advice.report import Report
from orchestrator.analysts.caveats import flag_of
from orchestrator.language import tr

MOST_STORIES = 10
_OUTLOOK = ("fair_value", "expected_return", "chance_above_median", "chance_of_big_loss")


def cautions(write: Writer) -> list[str]:
    """The warnings, each as a quotation."""
    return [f"> {warning}" for warning in warnings(write)]


def warnings(write: Writer) -> list[str]:
    """What a reader must know before any figure: fictional data, a past date, faulty data, changed assumptions."""
    report = write.report
    said = [
        write.words("Demo: this company and all its figures are fictional.")
    ] * report.briefs.market.company.fictional
    if report.briefs.as_of:
        said.append(write.sentence("This report uses only what was known on {date}.", date=report.briefs.as_of))
    said += [as_text(caution.text) for caution in report.cautions]
    if report.overrides:
        changed = ", ".join(f"{write.label(fact_id)} {write.figure(fact_id)}" for fact_id in report.overrides)
        said.append(write.sentence("You set these assumptions: {changed}.", changed=changed))
    return said


def _call(write: Writer) -> str:
    report = write.report
    rows = [[write.words("Rating"), f"**{write.words(report.call)}**"]]
    if flag := flag_of(report.cautions):
        rows.append([write.words("Data"), f"**{write.words(flag)}**"])
    rows.append([write.label("price"), f"{write.figure('price')} ({report.as_of})"])
    if report.rating and report.confidence:
        rows += [
            [write.label("target_price"), f"**{write.figure('target_price')}**"],
            [write.words("80% range"), f"{write.figure('target_low')} – {write.figure('target_high')}"],
            *([write.label(i), write.figure(i)] for i in _OUTLOOK if i in write.facts),
            [write.words("Confidence in the valuation"), write.words(report.confidence.capitalize())],
        ]
    if "consensus_target" in write.facts:
        rows.append([write.label("consensus_target"), write.figure("consensus_target")])
    if report.briefs.market.company.kind == "stock":
        rows.append([write.words("Next earnings"), write.words(str(report.briefs.market.next_earnings or "Not known"))])
    profile = (report.profile.goal, report.profile.risk, report.profile.horizon)
    rows.append([write.words("Goal, risk, horizon"), ", ".join(map(write.words, profile))])
    return write.grid(["Advice", report.ticker], rows)


def authorship(report: Report) -> str:
    """The note that follows what a model wrote."""
    count, model = len(report.model_wrote), as_text(report.model or "")
    said = "The {count} sentences above were written by a language model, {model}, and checked against the facts."
    if count == 1:
        said = "The sentence above was written by a language model, {model}, and checked against the facts."
    return tr(said, report.lang, count=str(count), model=model)


def summary_section(write: Writer) -> list[str]:
    """The call, the thesis and the reasons."""
    report = write.report
    by_model, by_code = contents.by_author(report)
    return [
        write.heading(2, "Executive Summary and Advice"),
        _call(write),
        write.paragraph(report.thesis, "Thesis"),
        write.prose(by_model),
        f"*{authorship(report)}*" if by_model else "",
        write.prose(by_code),
        write.bullets(contents.untold_reasons(report), "Why this rating"),
        *_scorecard(write),
    ]


def _scorecard(write: Writer) -> list[str]:
    if not (card := write.report.scorecard):
        return []
    rows = [
        [
            write.label(part.score),
            _meter(write.facts[part.score].value),
            write.figure(part.score),
            write.details_of(part.signals),
        ]
        for part in card.parts
    ]
    return [
        write.heading(3, "Scorecard"),
        write.grid(["", "Against the typical stock", "Score", "Rests on"], rows),
        write.prose(language(write.report.lang).space.join([card.record, *card.limits])),
    ]


def _meter(score: float) -> str:
    """Five marks, of which the middle one is typical."""
    filled = 1 + sum(score > step for step in (-1, -0.35, 0.35, 1))
    return "●" * filled + "○" * (5 - filled)


def business_section(write: Writer) -> list[str]:
    """What it does, where the money comes from, and what management says."""
    report, filings = write.report, write.report.briefs.filings
    blocks = [
        *map(write.cited, report.business),
        write.statements(report.revenue_mix, "Where the money comes from"),
        *map(write.table, filings.tables if filings else ()),
        write.statements(report.drivers, "What management says"),
        write.bullets(filings.notes if filings else (), "Notes"),
    ]
    return [write.heading(2, "The Business"), *blocks] if any(blocks) else []


def case_section(write: Writer) -> list[str]:
    """What speaks for it and against it, and what would change the call."""
    report, position = write.report, write.report.position
    cases = {"Bull case": report.bull_case, "Bear case": report.bear_case}
    blocks = [
        write.statements(report.strengths, "Strengths"),
        write.statements(report.risks, "Risks"),
        *(f"{write.heading(3, title)}\n\n{write.cited(case)}" for title, case in cases.items() if case),
        write.bullets(report.triggers, "What would change the call"),
        write.bullets([*position.notes, *position.gaps], "In your portfolio") if position else "",
    ]
    return [write.heading(2, "For and Against"), *blocks] if any(blocks) else []


def valuation_section(write: Writer) -> list[str]:
    """Each method's value, the assumptions, and the forecast."""
    report = write.report
    if not report.method_values:
        return []
    values = [[write.label(i), write.figure(i)] for i in report.method_values]
    values.append([f"**{write.label('fair_value')}**", f"**{write.figure('fair_value')}**"])
    rows = [[write.label(i), write.figure(i)] for i in contents.valuation_figures(report)]
    return [
        write.heading(2, "Valuation"),
        write.grid(["Method", "Value per share"], values),
        write.words(contents.blend(report)),
        write.grid(["Assumption or result", "Value"], rows),
        *map(write.table, filter(None, (report.forecast, report.sensitivity))),
    ]


def gaps_section(write: Writer) -> list[str]:
    """What is missing, and why."""
    return [write.heading(2, "Gaps"), write.bullets(write.report.gaps)] if write.report.gaps else []


def _body(write: Writer, answer: Answer) -> list[str]:
    return [*map(write.table, answer.tables), write.bullets(answer.notes, "Notes")]


def market_section(write: Writer) -> list[str]:
    """The data analyst's findings."""
    market = write.report.briefs.market
    heading = write.heading(2, "Data Analyst Report")
    return [heading, write.details(market), write.figures(contents.market_figures(write.report)), *_body(write, market)]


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
        write.details_of(contents.NEWS_COUNTS),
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
    rows = [
        [link(write.voice.ours(source.name), source.url), " – ".join(map(str, sorted({source.first, source.last})))]
        for source in contents.sources(write.report)
    ]
    how = "Each figure's own source or formula is in the report's JSON: `advisor reports show {ticker} --json`."
    return [
        write.heading(2, "Sources and Dates"),
        write.grid(["Source", "Dates"], rows),
        write.sentence(how, ticker=write.report.ticker),
        *_passages(write),
    ]


def _passages(write: Writer) -> list[str]:
    """Where each citation leads, and the whole passage where the report quotes only a part."""
    report, blocks = write.report, []
    for number, passage in enumerate(report.passages, 1):
        quoted = (statement for statement, numbers in report.citations.items() if number in numbers)
        if any(" ".join(passage.text.split()) in statement for statement in quoted):
            blocks.append(f"{as_text(f'[{number}]')} {passage.citation(write.voice)}")
        else:
            blocks += [as_text(f"[{number}]"), passage.quoted(write.voice)]
    return [write.heading(3, "Passages cited"), *blocks] if blocks else []


SECTIONS = {
    "summary": summary_section,
    "business": business_section,
    "case": case_section,
    "valuation": valuation_section,
    "gaps": gaps_section,
    "market": market_section,
    "financials": financial_section,
    "news": news_section,
    "sources": sources_section,
}


DISCLAIMER = (
    "This report is information, not licensed financial advice. Its data may be wrong or late, "
    "and you can lose money on any investment."
)
_CHECKSUM = "\n\nSHA-256: `"


def render(report: Report) -> str:
    """The whole report. Its last line ties the text to the facts, so that a change to either shows."""
    write = Writer(report)
    blocks = [
        f"# {as_text(report.name)} ({as_text(report.ticker)})",
        *cautions(write),
        *(block for section in SECTIONS.values() for block in section(write)),
        f"*{write.words(DISCLAIMER)}*",
    ]
    return _sealed("\n\n".join(filter(None, blocks)), report)


def belongs_to(markdown: str, report: Report) -> bool:
    """Whether this is, unchanged, the text that was written for the report. Later wording does not matter."""
    return markdown == _sealed(markdown.rpartition(_CHECKSUM)[0], report)


def _sealed(text: str, report: Report) -> str:
    return f"{text}{_CHECKSUM}{hashlib.sha256((report.digest + text).encode()).hexdigest()[:16]}`\n"
