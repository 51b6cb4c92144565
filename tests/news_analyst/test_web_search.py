"""Against our own server, whose replies have the shapes of Firecrawl's v2 documentation and Python SDK."""

import json
from datetime import UTC, date, datetime

import pytest

from advisor_core.errors import BadInput, RateLimited, SourceDown
from advisor_core.market.market import market_for
from news_analyst.firecrawl import parse_date
from news_analyst.skills import analyze, web_search
from tests.support.website import Reply, json_reply

SEARCH = "/v2/search"
SENTENCE = "The new rules bar the sale of advanced chips to a dozen more countries from June."


def found(**results):
    return json_reply({"success": True, "data": results})


def news(title, age):
    return {"title": title, "url": f"https://www.wire.test/{len(title)}", "snippet": "", "date": age, "position": 1}


async def test_a_search_scrapes_each_page_and_is_paid_for_once(firecrawl_site):
    scraped = {
        "url": "https://www.wire.test/chips",
        "title": "Chip rules",
        "description": "A snippet.",
        "markdown": f"[Home](https://wire.test)\n\n![logo](x.png)\n\n{SENTENCE.replace('rules', '[rules](/r)')}",
        "metadata": {"publishedTime": "2026-02-03T09:00:00.000Z", "statusCode": 200},
    }
    unscraped = {"url": "https://other.test/a", "title": "More", "description": "Only a snippet."}
    firecrawl_site.pages[SEARCH] = found(web=[scraped, scraped, unscraped, {"url": "javascript:x", "title": "x"}, None])

    answer = await web_search.run({"query": " chip export rules "})
    assert [(page.publisher, page.published, page.excerpt) for page in answer.pages] == [
        ("wire.test", date(2026, 2, 3), SENTENCE),
        ("other.test", None, "Only a snippet."),
    ]
    assert "[Chip rules](https://www.wire.test/chips)" in answer.text()
    assert await web_search("chip export rules") == answer
    (visit,) = firecrawl_site.visits
    request = json.loads(visit.body)
    assert visit.headers["Authorization"] == "Bearer fc-test"
    assert (request["query"], request["sources"], request["limit"]) == ("chip export rules", ["web"], 5)
    assert request["scrapeOptions"]["formats"] == ["markdown"]


async def test_no_results_is_a_gap(firecrawl_site):
    firecrawl_site.pages[SEARCH] = found()
    assert (await web_search("nothing")).gaps == ["The search found no pages. Try other words."]


async def test_with_no_key_it_says_how_to_set_one(dead_url, monkeypatch):
    monkeypatch.setenv("ADVISOR_FIRECRAWL_URL", dead_url)
    with pytest.raises(BadInput, match="Set FIRECRAWL_API_KEY"):
        await web_search("chips")


@pytest.mark.parametrize("arguments", [{"query": " "}, {"query": "x" * 501}, {"query": "x", "limit": 0}])
async def test_bad_arguments_cost_no_credits(firecrawl_site, arguments):
    with pytest.raises(BadInput, match="Wrong arguments"):
        await web_search.run(arguments)
    assert firecrawl_site.visits == []


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Reply(status=401), BadInput, "refused the key"),
        (Reply(status=402), SourceDown, "no credits"),
        (Reply(status=429), RateLimited, "rate-limiting"),
        (Reply(status=500), SourceDown, "is down"),
        (Reply(b"<html>"), SourceDown, "cannot be read"),
        (json_reply({"success": False, "error": "no"}), SourceDown, "is down"),
    ],
)
async def test_each_fault_is_named(firecrawl_site, reply, error, cause):
    firecrawl_site.pages[SEARCH] = reply
    with pytest.raises(error, match=cause):
        await web_search("chips")


async def test_analyze_adds_recent_dated_results_about_the_company(standin, firecrawl_site):
    results = [
        news("Plinno Tools wins approval for a vaccine", "2 days ago"),
        news("Plinno Tools buys a biotech", "2 years ago"),
        news("Plinno Tools: about us", ""),
        news("Pfizer cuts jobs in Kent", "1 day ago"),
    ]
    firecrawl_site.pages[SEARCH] = found(news=results)
    brief = await analyze("PLNO")
    assert [story.title for story in brief.stories] == ["Plinno Tools wins approval for a vaccine"]
    assert brief.facts["news_stories"].source == "Yahoo Finance and Firecrawl"


async def test_analyze_goes_on_without_firecrawl_and_says_so(standin, firecrawl_site):
    firecrawl_site.pages[SEARCH] = Reply(status=401)
    brief = await analyze("VELM")
    assert brief.stories
    assert brief.gaps == ["Web search was left out. Firecrawl refused the key. Check FIRECRAWL_API_KEY."]


async def test_search_stands_in_when_yahoos_news_is_down(standin, firecrawl_site):
    firecrawl_site.pages[SEARCH] = found(news=[news("Velmora Circuits profit jumps", "1 hour ago")])
    await market_for().listing("VELM")  # so that only the news list fails
    standin.fail(503)
    brief = await analyze("VELM")
    assert [story.title for story in brief.stories] == ["Velmora Circuits profit jumps"]
    assert "Yahoo Finance" in brief.gaps[0]


async def test_todays_search_never_enters_a_past_date(standin, firecrawl_site):
    assert (await analyze("VELM", date(2026, 2, 26))).stories
    assert firecrawl_site.visits == []


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("13 hours ago", date(2026, 2, 25)),
        ("a week ago", date(2026, 2, 19)),
        ("Yesterday", date(2026, 2, 25)),
        ("Feb 3, 2026", date(2026, 2, 3)),
        ("2026-02-03T23:00:00-05:00", date(2026, 2, 4)),
        ("soon", None),
    ],
)
def test_dates_as_search_engines_write_them(text, day):
    moment = parse_date(text, datetime(2026, 2, 26, 12, tzinfo=UTC))
    assert (moment and moment.date()) == day
