"""Reports, files and forms in a real browser."""

import re

import pytest
from playwright.async_api import expect
from pypdfium2 import PdfDocument

from orchestrator import ledger
from tests.web.samples import MARKUP, POSITIONS, bank_statement
from tests.web.site import PROFILE


async def number_in(locator):
    return float(re.sub(r"[^\d.-]", "", await locator.inner_text()))


async def test_a_figure_opens_on_its_formula_and_each_input_on_its_source(site, tab):
    await site.advise("NIMB.DEMO")
    await tab.visit("report/NIMB.DEMO")
    await tab.page.get_by_text("Results", exact=True).click()
    await tab.page.get_by_role("row", name="Operating margin").get_by_role("button").first.click()
    panel = tab.page.get_by_role("dialog")
    await expect(panel.locator("pre")).to_have_text("operating_income / revenue")
    assert await tab.faults() == []
    await panel.get_by_role("row", name="Revenue").get_by_role("button").click()
    await expect(panel).to_contain_text(re.compile(r"7\.4 billion USD.*As of .*Source.*ictional"))


async def test_a_figure_that_two_facts_could_be_offers_both(site, tab):
    await tab.visit("reports")
    await tab.page.evaluate("""async () => {
        const main = document.querySelector("script[type=module]").src;
        const { Figures } = await import(new URL("ui/figures.js", main));
        const fact = (label, source) => ({ label, source, as_of: "2025-01-02", value: 0.05, unit: "fraction" });
        const facts = { a: fact("Growth", "The forecast"), b: fact("Yield", "The exchange") };
        document.querySelector("main").append(...new Figures(facts, { a: "5.0%", b: "5.0%" }).inText("It is 5.0%."));
    }""")
    await tab.button("5.0%").click()
    panel = tab.page.get_by_role("dialog")
    await expect(panel).to_contain_text("The forecast")
    await panel.get_by_role("button", name="Yield").click()
    await expect(panel).to_contain_text("The exchange")


async def test_moving_an_assumption_recomputes_the_value_and_can_be_saved_and_compared(site, tab):
    await site.advise("NIMB.DEMO")
    await tab.visit("report/NIMB.DEMO")
    value, growth = tab.tile("Fair value"), tab.page.get_by_role("slider", name="Starting growth")
    saved = await number_in(value)
    await growth.fill("2")
    await expect(tab.page.get_by_text("Your assumptions", exact=True)).to_be_visible()
    lowered = await number_in(value)
    assert lowered < saved
    await tab.button("Reset").click()
    await expect(value).to_contain_text(f"{saved:.2f}")

    await growth.fill("2")
    await tab.button("Save as a new version").click()
    await expect(tab.page.get_by_label("Version")).to_contain_text("(your assumptions)")
    await tab.link("Compare versions").click()
    await expect(tab.page.get_by_role("row", name="Fair value")).to_contain_text(f"{saved:.2f} USD{lowered:.2f} USD")
    await tab.visit("reports")
    await expect(tab.page.get_by_role("row", name="NIMB.DEMO")).to_contain_text("Your assumptions")


async def test_the_download_is_what_is_on_screen(site, tab):
    await site.advise("NIMB.DEMO")
    await tab.visit("report/NIMB.DEMO")
    await tab.page.get_by_role("slider", name="Starting growth").fill("2")
    await expect(tab.page.get_by_text("Your assumptions", exact=True)).to_be_visible()
    async with tab.page.expect_download() as started:
        await tab.button("Markdown").click()
    text = (await (await started.value).path()).read_text()
    assert f"| Fair value | {await number_in(tab.tile('Fair value')):.2f} USD |" in text
    assert "(your assumptions)" in text


async def test_a_citation_opens_its_passage_and_the_stock_can_be_watched(site, tab):
    await site.put("profile", json=PROFILE)
    await site.advise("NIMB.DEMO")
    await tab.visit("report/NIMB.DEMO")
    await tab.page.locator("li", has_text="one hosting provider").get_by_role("button").last.click()
    await expect(tab.page.get_by_role("dialog")).to_contain_text(re.compile("31 hours.*10-K filed.*Risk Factors"))
    await tab.page.keyboard.press("Escape")
    await tab.button("Watch").click()
    await expect(tab.button("Stop watching")).to_be_visible()
    assert [each["ticker"] for each in await site.read("watchlist")] == ["NIMB.DEMO"]


async def test_a_document_is_added_searched_and_removed(tab):
    await tab.visit("documents/NIMB.DEMO")
    await tab.choose_file("call.txt", f"The Lisbon office doubled its orders. {MARKUP}".encode().replace(b"<b>", b""))
    await tab.button("Add").click()
    await expect(tab.page.get_by_role("rowheader", name="call.txt")).to_be_visible()
    await tab.page.get_by_label("Question").fill("orders in Lisbon")
    await tab.button("Search").click()
    await expect(tab.page.locator(".passage").first).to_contain_text(re.compile("Lisbon.*<img.*call.txt · page 1"))
    assert await tab.faults() == []
    await tab.button("Remove call.txt").click()
    await tab.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(tab.page.get_by_role("rowheader", name="call.txt")).to_have_count(0)


async def test_stocks_are_compared_side_by_side(site, tab):
    await tab.visit("reports")
    assert await tab.faults() == []
    for ticker in ("NIMB.DEMO", "HARB.DEMO"):
        await site.advise(ticker)
    await tab.page.reload()
    for ticker in ("NIMB.DEMO", "HARB.DEMO"):
        await tab.page.get_by_label(f"Compare {ticker}").check()
    await tab.button("Compare side by side").click()
    await expect(tab.page.get_by_role("row", name=re.compile("^Price "))).to_have_text("Price84.20 USD61.50 USD")


async def test_a_report_prints_light_and_without_controls(site, open_tab):
    await site.advise("NIMB.DEMO")
    tab = await open_tab(site.url, scheme="dark")
    await tab.visit("report/NIMB.DEMO")
    printed = "".join(page.get_textpage().get_text_range() for page in PdfDocument(await tab.page.pdf(format="A4")))
    assert [folded for folded in ("Total assets", "Cost of debt", "Item 1A", "Dates") if folded not in printed] == []
    await tab.page.emulate_media(media="print")
    await expect(tab.page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    await expect(tab.page.locator("nav, .button, input[type=range]").locator("visible=true")).to_have_count(0)
    await expect(tab.page.locator(".canvas:visible")).to_have_count(11)


async def test_a_dropped_file_is_corrected_before_it_is_saved_and_can_be_undone(tab):
    page = tab.page
    await tab.visit("portfolio")
    dropped = await page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'mine.csv')); return data }",
        "Symbol,Quantity,Zed\nNIMB.DEMO,10,500\n",
    )
    await page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    await expect(page.get_by_role("alert")).to_contain_text("500 under Zed is not explained")
    await page.get_by_text("Columns, dates and numbers").click()
    await page.get_by_label("Meaning of Zed").select_option("cost")
    await expect(page.get_by_role("group", name="Records")).to_contain_text("500")
    assert await tab.faults() == []
    assert await ledger.holdings() == []

    await tab.button("Import 1 record").click()
    await expect(tab.tile("Portfolio value")).to_have_text("842.00 USD")  # ten shares at 84.20
    await expect(tab.tile("Unrealised gain")).to_contain_text("+342.00")
    await tab.link("Files").click()
    await tab.button("Undo mine.csv").click()
    await page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    await expect(tab.link("Allocation")).to_have_count(0)
    await tab.settled()
    assert await ledger.holdings() == []


async def test_a_file_with_unclear_dates_is_settled_on_the_page(tab):
    await tab.visit("budget")
    await tab.choose_file("bank.csv", b"Date,Description,Amount\n03/04/2025,Shop,-4.00\n05/04/2025,Pay,400.00\n")
    await expect(tab.page.get_by_role("alert")).to_contain_text("03/04/2025")
    await expect(tab.page.locator("main")).not_to_contain_text("--")
    await expect(tab.button("Import")).to_be_disabled()
    await tab.button("3 April 2025").click()
    await expect(tab.page.get_by_role("group", name="Records")).to_contain_text("Apr 3, 2025")
    await expect(tab.button("Import 2 records")).to_be_enabled()


async def test_a_balance_that_does_not_follow_is_asked_about_on_the_page(tab):
    await tab.visit("budget")
    rows = b"Date,Description,Amount,Balance\n2025-03-02,Rent,-950.00,50.00\n2025-03-03,Cafe,-400.00,46.00\n"
    await tab.choose_file("bank.csv", rows)
    await expect(tab.page.get_by_role("alert")).to_contain_text("Line 3: the running balance of 46.00")
    await tab.button("The rows are right").click()
    await expect(tab.button("Import 2 records")).to_be_enabled()


async def test_markup_in_a_file_and_in_its_name_stays_text(tab):
    page, injected = tab.page, tab.page.locator("main img, main b:text-is('bold')")
    await tab.visit("budget")
    await tab.choose_file("<img src=x>.csv", bank_statement(merchant=MARKUP))
    await expect(page.get_by_role("group", name="Records")).to_contain_text(MARKUP)
    await expect(injected).to_have_count(0)
    await tab.button("Import 36 records").click()
    await expect(tab.tile("Spending")).to_have_text("2,690.00 USD")
    await expect(injected).to_have_count(0)

    await tab.link("Files").click()
    await expect(page.get_by_role("rowheader", name=".csv")).to_contain_text("<img src=x>.csv")


async def test_a_transaction_is_found_recategorised_and_that_is_undone(site, tab):
    await site.upload("budget", bank_statement(merchant="Quillon Stores"))
    await tab.visit("budget")
    await tab.page.get_by_label("Search the transactions").fill("quillon")
    await expect(tab.page.locator("main")).to_contain_text(re.compile(r"(?<!\d)\d transactions? · "))
    await tab.settled()
    await tab.page.get_by_label("Category of Quillon").first.select_option("giving")
    await expect(tab.page.locator("#only-giving")).to_contain_text("20.00")
    await tab.button("Undo").click()
    await expect(tab.page.locator("#only-giving")).to_have_count(0)


async def test_a_second_purchase_adds_a_lot(site, tab):
    await site.upload("portfolio", b"Symbol,Quantity,Cost basis\nNIMB.DEMO,10,500\n")
    await tab.visit("portfolio")
    await tab.button("Add a purchase").click()
    for label, value in (("Ticker", "NIMB.DEMO"), ("Shares", "5"), ("Total cost", "400")):
        await tab.page.locator("form").get_by_label(label).fill(value)
    await tab.page.keyboard.press("Enter")
    await expect(tab.tile("Portfolio value")).to_have_text("1,263.00 USD")  # fifteen shares at 84.20
    assert [lot.cost for lot in (await ledger.holdings())[0].lots] == [500, 400]


async def test_a_form_takes_rates_as_percentages_and_lists_as_rows(tab):
    page = tab.page
    await tab.visit("tools/project_savings_growth")
    for label, value in (
        ("^Current savings", "1000"),
        ("^Monthly contrib", "0"),
        (r"return.*\(%\)", "10"),
        ("^Years", "2"),
    ):
        await page.get_by_label(re.compile(label)).fill(value)
    await tab.button("Work it out").click()
    await expect(tab.tile(re.compile(r"^Final balance\d"))).to_have_text("1,210.00 USD")

    await tab.visit("tools/analyze_portfolio")
    await tab.button("Add a row").click()
    await page.get_by_label("Ticker", exact=True).fill("HARB.DEMO")
    await page.locator(".entry input[type=number]").first.fill("2")
    await tab.button("Work it out").click()
    await expect(tab.tile("Portfolio value")).to_have_text("123.00 USD")


async def test_a_form_says_which_field_to_fill_in_keeps_its_values_and_drops_a_stale_result(tab):
    await tab.visit("tools")
    await tab.page.get_by_label("Find a tool").fill("savings last retirement")
    await tab.page.locator(".tool").click()
    await tab.button("Work it out").click()
    await expect(tab.page.get_by_role("alert")).to_have_text("Fill in current age. What is your current age?")
    tab.expect_refusal(400)

    await tab.page.get_by_label("Current age").fill("50")
    await expect(tab.page.get_by_role("alert")).to_have_count(0)
    await tab.page.reload()
    await expect(tab.page.get_by_label("Current age")).to_have_value("50")


async def test_a_stock_is_watched_and_a_matured_call_is_scored(site, tab):
    await tab.visit("watchlist")
    await tab.link("Choose your goal, risk and horizon").click()
    await expect(tab.page.get_by_role("heading", name="Your investor profile")).to_be_visible()
    await site.put("profile", json=PROFILE)
    await site.advise("HARB.DEMO", as_of="2024-09-30")
    await tab.visit("watchlist")
    await tab.page.get_by_label("Ticker to watch").fill("nimb.demo")
    await tab.button("Watch").click()
    await expect(tab.page.get_by_role("row", name="NIMB.DEMO")).to_contain_text("84.20 USD")
    await tab.button("Check for changes").click()
    await expect(tab.page.get_by_text("Nothing has changed")).to_be_visible()
    assert await tab.faults() == []
    await tab.button("Remove NIMB.DEMO").click()
    await expect(tab.page.get_by_text("Nothing is being watched")).to_be_visible()

    await tab.link("Track record").click()
    await expect(tab.page.get_by_role("group", name="Latest matured calls")).to_contain_text("HARB.DEMO")


async def test_every_other_view_is_drawn_and_every_tool_has_a_form(site, tab):
    await site.advise("ATLS.DEMO")
    await site.upload("portfolio", POSITIONS)
    await site.upload("budget", bank_statement())
    for address, heading in {
        "report/ATLS.DEMO": "Rating",
        "report/GRAN.DEMO": "There is no such report",
        "portfolio/performance": "Total return",
        "portfolio/stress": "Past crashes",
        "portfolio/trades": "Trades",
        "budget/saving": "Ways to save",
        "budget/cushion": "Emergency fund",
        "plan/independence": "Where your savings could be",
        "plan/investing": "Where your savings could be",
        "plan/home": "Home",
        "plan/education": "Education",
        "nowhere": "Not found",
    }.items():
        await tab.visit(address)
        assert await tab.page.get_by_role("heading", name=heading).count(), address
    for tool in await site.read("tools"):
        if tool["name"] == "build_financial_profile":
            continue  # it has a page of its own
        await tab.visit(f"tools/{tool['name']}")
        fields = tab.page.locator("form > .fields > .field, .fold .fields > .field")
        assert await fields.count() == len(tool["arguments"].get("properties", {}).keys() - {"changes"}), tool["name"]
    tab.expect_refusal(404)  # scenarios have no form, and there is no household to compare


@pytest.mark.parametrize(("width", "scheme"), [(1360, "light"), (360, "dark")])
async def test_every_page_is_accessible_and_fits_the_screen(site, open_tab, width, scheme):
    for ticker in ("ATLS.DEMO", "NIMB.DEMO"):
        turn = await site.advise(ticker)
    await site.post("reports/NIMB.DEMO/0/what-if/versions", json={"overrides": {"growth": 0.02}})
    await site.upload("portfolio", POSITIONS)
    await site.upload("budget", bank_statement())
    tab, faults = await open_tab(site.url, width=width, scheme=scheme), []
    for address in [
        *("ask", f"ask/{turn['conversation']}", "reports", "report/NIMB.DEMO", "report/NIMB.DEMO/1/0"),
        *("compare/NIMB.DEMO/ATLS.DEMO", "portfolio", "portfolio/files", "budget", "plan", "watchlist/record"),
        *("tools", "tools/rebalance_portfolio", "hood", "settings", "more", "documents"),
        *("portfolio/performance", "portfolio/activity", "portfolio/years", "budget/trends", "budget/categories"),
        *("portfolio/allocation", "budget/spending"),
    ]:
        await tab.visit(address)
        faults += await tab.faults() + await tab.page.get_by_role("alert").all_inner_texts()
    assert faults == []

    await tab.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert "button-name" in "".join(await tab.faults())  # so the check is able to fail
