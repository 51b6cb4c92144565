"""Deleting in the browser asks first."""

from playwright.async_api import expect


async def test_a_report_and_then_everything_is_deleted_from_the_page(site, tab):
    for ticker in ("NIMB.DEMO", "HARB.DEMO"):
        await site.advise(ticker)
    page = tab.page
    await tab.visit("reports")
    await page.get_by_role("button", name="Delete the report on NIMB.DEMO").click()
    await page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(page.get_by_role("table")).not_to_contain_text("NIMB.DEMO")

    await tab.visit("settings")
    await page.get_by_role("button", name="Delete all my data").click()
    await page.get_by_role("button", name="Cancel").click()
    assert [each["newest"]["ticker"] for each in await site.read("reports")] == ["HARB.DEMO"]
    await page.get_by_role("button", name="Delete all my data").click()
    async with page.expect_navigation():
        await page.get_by_role("button", name="Delete everything").click()
    await tab.settled()
    assert await site.read("reports") == await site.read("conversations") == []
