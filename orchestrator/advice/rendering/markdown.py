"""A report as Markdown: the form in which it is shown and saved."""

import hashlib

from advisor_core.display import as_text
from orchestrator.advice.rendering import analysts, summary
from orchestrator.advice.rendering.writer import Writer
from orchestrator.advice.report import Report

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
        *summary.cautions(write),
        *summary.summary_section(write),
        *analysts.market_section(write),
        *analysts.financial_section(write),
        *analysts.news_section(write),
        *analysts.sources_section(write),
        f"*{write.words(DISCLAIMER)}*",
    ]
    return _sealed("\n\n".join(filter(None, blocks)), report)


def belongs_to(markdown: str, report: Report) -> bool:
    """Whether this is, unchanged, the text that was written for the report. Later wording does not matter."""
    return markdown == _sealed(markdown.rpartition(_CHECKSUM)[0], report)


def _sealed(text: str, report: Report) -> str:
    return f"{text}{_CHECKSUM}{hashlib.sha256((report.digest + text).encode()).hexdigest()[:16]}`\n"
