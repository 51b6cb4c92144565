"""A saved report can be written out again in its language, whichever release saved it."""

import gzip
import json
import re
from pathlib import Path

import pytest

from orchestrator.advice.diff import compare
from orchestrator.advice.rendering.html import render_html
from orchestrator.advice.rendering.markdown import render
from orchestrator.advice.report import Report, build_report
from orchestrator.advice.verify import problems
from orchestrator.language import voice
from tests.support.briefs import NEUTRAL, briefs_on


@pytest.fixture
def released():
    """The JSON, Markdown and HTML that commit 0ef236b wrote on NIMB.DEMO, in Korean."""
    return json.loads(gzip.decompress((Path(__file__).parent / "stored/first-release.ko.json.gz").read_bytes()))


def latin_words(page):
    shown = re.sub(r"<(style|code)>.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    return set(re.findall(r"[A-Za-z]*[a-z]+", shown))


def test_a_report_with_no_wording_opens_whole_and_verifies(released):
    document, report = json.loads(released["json"]), Report.model_validate_json(released["json"])
    assert "wording" not in document
    assert problems(report, released["md"]) == []
    opened = report.model_dump(mode="json")
    assert all(opened[key] == document[key] for key in document.keys() - {"briefs", "usage"})


def test_a_report_with_no_wording_is_exported_in_its_language(released):
    page = render_html(Report.model_validate_json(released["json"]), released["md"])
    assert latin_words(page) - latin_words(released["html"]) == set()


def test_a_report_with_no_wording_can_be_asked_what_if(released):
    saved = Report.model_validate_json(released["json"])
    changed = build_report(saved.whole_briefs(), saved.profile, {"growth": 0.01}, saved.lang)
    assert changed.facts["fair_value"].value < saved.facts["fair_value"].value
    assert re.search("[가-힣]", changed.narrative)
    assert "Starting growth is now 1.00%." in compare(saved, changed).notes


@pytest.mark.parametrize("ticker", ["NIMB.DEMO", "ATLS.DEMO"])
async def test_a_saved_report_is_written_again_as_it_first_was(ticker):
    briefs = await briefs_on(ticker)
    report = build_report(briefs, NEUTRAL, lang="ko")
    saved = Report.model_validate_json(report.model_dump_json())
    assert render_html(saved, render(saved)) == render_html(report, render(report))
    in_spanish = build_report(briefs, NEUTRAL, lang="es")
    assert render(build_report(saved.whole_briefs(), NEUTRAL, lang="es")) == render(in_spanish)
    assert [*map(voice("es").ours, saved.gaps)] == in_spanish.gaps
