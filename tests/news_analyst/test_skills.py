"""The skills, through real yfinance against the recordings and the stand-in."""

from datetime import date

import pytest

from advisor_core.briefs.news import NewsBrief
from advisor_core.errors import RateLimited, SourceDown, UnknownTicker
from advisor_core.market.market import market_for
from news_analyst.articles import NewsSettings
from news_analyst.skills import analyze, get_news
from tests.support.recordings import SYMBOLS, recording


def tellings(brief):
    return [telling for story in brief.stories for telling in (story, *story.retellings)]


async def test_every_recording_gives_its_own_stories_once_or_a_gap(replay, lookups, monkeypatch):
    monkeypatch.setenv("ADVISOR_YAHOO_RATE", "1000")
    for symbol in SYMBOLS:
        if not (news := recording(symbol)["news"]):
            continue
        brief = await analyze(symbol)
        told = [(telling.url, f"{telling.published:%Y-%m-%dT%H:%M:%SZ}") for telling in tellings(brief)]
        assert set(told) <= {(story["url"], story["time"]) for story in news}, symbol
        assert len(set(told)) == len(told), symbol
        assert len({story.title for story in brief.stories}) == len(brief.stories), symbol
        assert bool(brief.stories) != bool(brief.gaps), symbol
        assert NewsBrief.model_validate_json(brief.model_dump_json()) == brief
    assert lookups == []


@pytest.mark.parametrize(
    ("symbol", "kept", "dropped"),
    [
        ("AAPL", "Apple just fired", "Nasdaq Sinks"),
        ("GOOGL", "Google paid", "Sandisk"),
        ("V", "Visa Weighs", "PYPL"),
        ("C", "Citi wealth", "Moynihan"),
        ("BA.L", "BAE Systems In Buy Zone", "Rolls-Royce"),
        ("RR.L", "Rolls boss", "Lamborghini"),
        ("SIE.DE", "Siemens Board", "Healthineers"),
        ("BMO.TO", "US reset", "Cargojet"),
        ("8316.T", "Sumitomo Mitsui: Fiscal", "Data Deluge"),
    ],
)
async def test_stories_about_other_companies_are_dropped(replay, symbol, kept, dropped):
    assert any(dropped in story["title"] for story in recording(symbol)["news"])
    titles = " | ".join(telling.title for telling in tellings(await get_news(symbol)))
    assert kept in titles
    assert dropped not in titles


async def test_seven_reports_of_a_settlement_are_one_story(replay):
    brief = await analyze.run({"ticker": " $wmt "})
    (story,) = [story for story in brief.stories if "$100" in story.title]
    assert (story.event, story.tone, len(story.retellings)) == ("lawsuit", "negative", 6)
    assert {name: fact.value for name, fact in brief.facts.items()} == {
        "news_headlines": 10,
        "news_stories": 2,
        "news_positive": 0,
        "news_negative": 1,
        "news_tone": -0.5,
    }
    assert {fact.as_of for fact in brief.facts.values()} == {date(2026, 2, 26)}
    assert any("judged by their headlines" in note for note in brief.notes)
    assert any("The news is old" in note for note in brief.notes)


async def test_a_past_date_sees_only_what_was_published_by_then(replay):
    brief = await analyze("AAPL", date(2026, 2, 25))
    assert {telling.published.date() for telling in tellings(brief)} == {date(2026, 2, 25)}
    assert {fact.as_of for fact in brief.facts.values()} == {date(2026, 2, 25)}
    assert "Stories published after 2026-02-25 were left out." in brief.notes

    long_ago = await analyze("AAPL", date(2024, 3, 1))
    assert (long_ago.stories, long_ago.facts) == ([], {})
    assert "2024-03-01" in long_ago.gaps[0]


async def test_no_news_is_an_answer_with_a_gap(standin):
    brief = await analyze("PLNO")
    assert (brief.stories, brief.facts, brief.gaps) == ([], {}, ["Yahoo Finance has no news about PLNO."])


async def test_an_unknown_ticker_is_refused(standin):
    with pytest.raises(UnknownTicker):
        await analyze("NOSUCH")


@pytest.mark.parametrize(("status", "error"), [(503, SourceDown), (429, RateLimited)])
async def test_a_source_that_is_down_is_not_taken_for_no_news(standin, status, error):
    await market_for().listing("VELM")  # so that only the news list fails
    standin.fail(status)
    with pytest.raises(error, match="Yahoo Finance"):
        await analyze("VELM")


async def test_the_demo_is_labelled_and_stays_off_the_web(firecrawl_site, lookups, monkeypatch):
    monkeypatch.setenv("ADVISOR_READ_ARTICLES", "true")
    brief = await analyze("VOLT.DEMO")
    assert [(story.event, story.tone) for story in brief.stories] == [
        ("guidance", "negative"),
        ("earnings", "negative"),
    ]
    assert "fictional" in brief.text()
    assert (lookups, firecrawl_site.visits) == ([], [])


@pytest.mark.parametrize(
    ("mirror", "setting", "reads"), [(False, "", True), (False, "off", False), (True, "", False), (True, "on", True)]
)
def test_articles_are_read_unless_the_source_is_redirected(monkeypatch, dead_url, mirror, setting, reads):
    monkeypatch.setenv("ADVISOR_YAHOO_URL", dead_url if mirror else "")
    monkeypatch.setenv("ADVISOR_READ_ARTICLES", setting)
    assert NewsSettings.current().reads_articles is reads
