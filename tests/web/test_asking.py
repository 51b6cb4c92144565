"""Conversations in a real browser."""

import asyncio
import re

from playwright.async_api import expect

from advisor_core.serving.access import keys
from tests.support.model_server import scripted_model
from tests.support.servers import running
from tests.web.samples import MARKUP
from tests.web.site import PROFILE


async def test_a_first_visit_leads_to_a_saved_report(open_tab):
    with running("advisor", "serve", "--port", 0) as server:
        tab = await open_tab(await asyncio.to_thread(lambda: server.url))
        page = tab.page
        await page.goto(tab.url)
        await tab.button("Should I buy NIMB.DEMO?").click()
        await tab.button("Growth").click()
        assert await tab.faults() == []
        await tab.button("Neutral").click()
        await tab.button(re.compile("^Long")).click()
        await expect(page.locator(".progress .done")).to_have_count(3)
        await tab.link("Open the report").click()

        await expect(page.get_by_role("heading", level=1)).to_have_text("Nimbus Ledger (fictional)")
        await expect(page.locator(".verdict .word")).to_have_text(re.compile("^(BUY|HOLD|SELL)$"))
        await expect(tab.tile("Price")).to_have_text("84.20 USD")  # as demo.toml has it
        await expect(page.locator(".canvas:has(svg)")).to_have_count(11)
        await tab.link("Reports").click()
        await page.reload()
        await expect(page.get_by_role("row", name="NIMB.DEMO")).to_contain_text("1 version")
        await page.close()


async def test_figures_in_a_reply_open_their_source(site, tab):
    await site.put("profile", json=PROFILE)
    await tab.visit("ask")
    await tab.say("Should I buy NIMB.DEMO?")
    await tab.page.locator(".prose").get_by_role("button", name="84.20 USD").first.click()
    await expect(tab.page.get_by_role("dialog")).to_contain_text("Source")
    await tab.button("Close").click()
    await tab.settled()
    await tab.say("and its P/E?")
    await tab.page.locator(".answer .lead").get_by_role("button").first.click()
    await expect(tab.page.get_by_role("dialog")).to_contain_text("price / trailing_eps")


async def test_the_keyboard_alone_reaches_a_report(tab):
    page = tab.page

    async def press(control):
        await control.wait_for()
        for _ in range(60):
            if await control.evaluate("element => element === document.activeElement"):
                return await page.keyboard.press("Enter")
            await page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")

    await tab.visit()
    await page.keyboard.type("/harbor")
    await expect(page.get_by_role("option", selected=True)).to_contain_text("HARB.DEMO")
    await page.keyboard.press("Enter")
    for choice in ("Income", "Conservative", re.compile("^Medium")):
        await press(tab.button(choice))
    await press(tab.link("Open the report"))
    await press(tab.tile("Fair value").get_by_role("button"))
    await expect(page.get_by_role("dialog")).to_contain_text("Formula")
    await page.keyboard.press("Escape")
    await expect(tab.tile("Fair value").get_by_role("button")).to_be_focused()


async def test_a_reload_in_mid_answer_loses_nothing(newsroom, site, tab):
    await site.put("profile", json=PROFILE)
    await tab.visit()
    await tab.say("Should I buy NIMB.DEMO?")
    await expect(tab.page.locator(".progress .done")).to_have_count(2)

    await tab.page.reload()
    await expect(tab.page.locator(".progress .working")).to_contain_text("News analyst")
    newsroom.ready.set()
    await expect(tab.link("Open the report")).to_be_visible()
    await expect(tab.page.locator(".asked")).to_have_count(1)
    assert newsroom.calls == 1
    assert len(await site.read("reports/NIMB.DEMO")) == 1


async def test_an_answer_can_be_stopped_and_its_conversation_deleted(newsroom, site, tab):
    await site.put("profile", json=PROFILE)
    await tab.visit()
    await tab.say("Should I buy NIMB.DEMO?")
    await newsroom.asked.wait()
    await tab.button("Stop").click()
    await expect(tab.page.get_by_text("You stopped this answer.")).to_be_visible()

    await tab.button("Delete Should I buy").click()
    await tab.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(tab.page.get_by_text("None yet.")).to_be_visible()
    assert await site.read("conversations") == []


async def test_an_analyst_that_is_down_leaves_a_partial_report(site, tab, monkeypatch, dead_url):
    monkeypatch.setenv("NEWS_ANALYST_URL", dead_url)
    await site.put("profile", json=PROFILE)
    await tab.visit()
    await tab.say("Should I buy NIMB.DEMO?")
    await expect(tab.page.locator(".progress .failed")).to_have_text("News analyst failed")
    await tab.link("Open the report").click()
    await expect(tab.page.locator(".verdict")).to_contain_text(re.compile("Partial data.*news analyst"))
    await expect(tab.tile("Fair value")).to_contain_text("USD")
    assert await tab.faults() == []

    await tab.visit("hood")
    await expect(tab.page.locator(".shelf .badge")).to_have_text(["Ready", "Ready", "Down"])


async def test_markup_in_a_headline_a_message_and_a_models_prose_stays_text(newsroom, site, tab, monkeypatch):
    newsroom.ready.set()
    page = tab.page
    injected = page.locator("main :is(img, script, [href^=javascript]), main b:text-matches('^(bold|sound)$')")
    prose = "The [business](javascript:void) ![is](static/logo.svg) <b>sound</b>."
    with scripted_model(default=prose) as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        turn = await site.advise("NIMB.DEMO")
        await tab.visit(f"ask/{turn['conversation']}")
        await expect(page.locator(".prose")).to_contain_text("<b>sound</b>")
        await tab.say(MARKUP)
        await expect(page.locator(".asked").last).to_contain_text(MARKUP)
        await tab.settled()
    await expect(injected).to_have_count(0)

    await tab.link("Trace").first.click()
    await expect(tab.tile("Tokens")).to_have_text(re.compile("^[1-9]"))
    await tab.visit("report/NIMB.DEMO")
    await expect(page.locator(".stories .headline")).to_have_text(MARKUP)
    await expect(injected).to_have_count(0)


async def test_people_sign_in_to_a_shared_server_and_see_only_their_own(site, tab):
    page, secrets = tab.page, {team: (await keys.create_key(team))[1] for team in ("north", "south")}
    site.headers["X-API-Key"] = secrets["north"]
    await site.advise("NIMB.DEMO")

    async def sign_in(secret):
        await page.get_by_label("API key or token").fill(secret)
        await tab.button("Sign in").click()

    await tab.visit("reports")
    await sign_in("wrong")
    await expect(page.get_by_role("alert")).to_contain_text("wrong, expired or revoked")
    tab.expect_refusal(401)
    assert await tab.faults() == []
    await sign_in(secrets["north"])
    await expect(tab.link("NIMB.DEMO")).to_be_visible()
    assert secrets["north"] not in await page.evaluate(
        "JSON.stringify([document.cookie, localStorage, sessionStorage])"
    )

    await tab.link("Settings").click()
    await tab.button("Sign out").click()
    await sign_in(secrets["south"])
    await tab.link("Reports").click()
    await expect(page.get_by_text("No reports yet")).to_be_visible()


async def test_a_message_that_could_not_be_sent_is_kept(tab):
    await tab.visit()
    await tab.page.context.set_offline(True)
    await tab.say("What is the news on VOLT.DEMO?")
    await expect(tab.page.get_by_role("alert")).to_contain_text("cannot be reached")
    tab.errors.clear()

    await tab.page.context.set_offline(False)
    await tab.button("Send").click()
    await expect(tab.page.locator(".stories")).to_contain_text("Voltwing")


async def test_a_legal_limit_that_a_model_cites_opens_its_source(tab, monkeypatch):
    with scripted_model(default="The IRA contribution limit for 2026 is {ira_limit}.") as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        await tab.visit("ask")
        await tab.say("Remind me about the IRA rules for 2026, in your own words")
        await tab.page.locator(".prose").get_by_role("button", name="7,500").click()
        await expect(tab.page.get_by_role("dialog")).to_contain_text("IRA contribution limit, 2026")
