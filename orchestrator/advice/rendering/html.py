"""A report as one self-contained HTML file."""

import re
from pathlib import Path

from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup

from advisor_core.display import show
from advisor_core.facts import label_of
from advisor_core.messages import Message, Voice
from orchestrator.advice.rendering import charts
from orchestrator.advice.report import Report
from orchestrator.language import voice


def render_html(report: Report, markdown: str) -> str:
    """The saved text with charts, and every fact with its origin."""
    body = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(markdown)
    drawn = "".join(chart(report) for chart in (charts.price_chart, charts.value_chart, charts.revenue_chart))
    summary, next_heading, rest = body.partition("<h3>")
    template = Environment(autoescape=True).from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    return template.render(
        report=report,
        body=Markup(summary + drawn + next_heading + rest),
        words=lambda text: _in_words(text, voice(report.lang)),
        label_of=label_of,
        show=show,
    )


def _in_words(text: str, reader: Voice) -> str:
    """A report that was saved with no `wording` has only the English, so its labels are translated part by part."""
    if isinstance(text, Message) or text in reader.entries:
        return reader.ours(text)
    return "".join(map(reader.ours, re.split(r"([:;] |, from \d\S+$| \(\d+\))", text)))
