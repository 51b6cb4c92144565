"""The page during an outage."""

import pytest
from playwright.async_api import expect

from orchestrator.heavy import in_workers
from tests.outages.conftest import STALE
from tests.support.servers import eventually
from tests.web.site import PROFILE, address_of, serving_site


@pytest.fixture
async def site():
    async with serving_site() as served:
        await served.put("profile", json=PROFILE)
        yield served


async def test_stale_data_stands_beside_the_rating_and_saves_nothing(standin, site, open_tab, later):
    await site.put("watchlist/VELM")
    later(STALE)
    standin.fail(500, "/chart/VELM")
    turn, tab = await site.advise("VELM"), await open_tab(site.url)
    await tab.visit(f"ask/{turn['conversation']}")
    card = tab.page.locator(".card", has=tab.page.locator(".rating"))
    for said in ("Stale data", "stale data stands in", "price of", "Version 0, saved on"):
        await expect(card).to_contain_text(said)
    await expect(tab.page.locator(".progress .flawed", has_text="Data analyst")).to_contain_text("stale")
    await expect(tab.link("Open the report")).to_have_count(0)
    assert await tab.faults() == []

    await tab.link("Trace").click()
    await expect(tab.page.get_by_role("row", name="data_analyst")).to_contain_text("stale data stands in")
    await tab.visit("watchlist")
    await tab.button("Check for changes").click()
    await expect(tab.page.get_by_role("row", name="VELM")).to_contain_text("Stale data")


async def test_a_saved_report_keeps_its_outage_on_the_page_on_paper_and_beside_another(standin, site, open_tab):
    await site.advise("TOLV")
    standin.fail(500, "/screener")
    await site.advise("VELM")
    tab = await open_tab(site.url)
    await tab.visit("report/VELM")
    await tab.page.emulate_media(media="print")
    for said in ("Partial data", "No peers. Yahoo Finance", "Price of"):
        await expect(tab.page.locator(".verdict").get_by_text(said).first).to_be_visible()
    await tab.page.emulate_media(media="screen")
    await tab.visit("compare/VELM/TOLV")
    ratings = tab.page.get_by_role("row", name="Rating").first.get_by_role("cell")
    assert ["Partial data" in text for text in await ratings.all_inner_texts()] == [True, False]


async def test_under_the_hood_are_the_source_that_is_down_and_the_turn_that_it_failed(standin, site, open_tab):
    standin.fail(500)
    turn, tab = await site.advise("VELM"), await open_tab(site.url)
    await tab.visit(f"hood/{turn['conversation']}/{turn['id']}")
    await expect(tab.page.get_by_role("row", name="data_analyst")).to_contain_text("Yahoo Finance is down")
    yahoo = tab.page.locator(".card", has=tab.page.get_by_role("heading", name="Yahoo Finance"))
    assert await yahoo.locator(".badge").inner_text() == "Down"
    assert await tab.faults() == []


async def test_a_tool_that_ran_in_a_worker_is_shown_again_with_its_outage(standin, site, open_tab, later):
    request = {"name": "analyze_portfolio", "arguments": {"holdings": [{"ticker": "VELM", "value": 1000}]}}
    await site.finish(await site.start(kind="tool", **request))
    later(STALE)
    standin.fail(500, "/chart/VELM")
    with in_workers():
        turn = await site.finish(await site.start(kind="tool", **request))
    tab = await open_tab(site.url)
    await tab.visit(f"ask/{turn['conversation']}")
    assert "stale data stands in" in await tab.page.locator(".answer .callout.warn").inner_text()


async def test_a_turn_that_never_finishes_leaves_its_trace(standin, site):
    standin.hang("/chart/VELM")
    turn = await site.start(kind="advise", ticker="VELM")
    await eventually(lambda: standin.requests("/chart/VELM"))
    await site.post(f"{address_of(turn)}/stop")
    standin.mend()
    assert ("data_analyst", "cancelled") in [
        (step["name"], step["reply"]) for step in (await site.finish(turn))["trace"]
    ]
