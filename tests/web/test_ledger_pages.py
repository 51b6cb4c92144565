"""Keeping a portfolio and a budget in a real browser."""

import asyncio
from datetime import date

import pytest
from playwright.async_api import expect

from orchestrator import ledger
from tests.ledger.test_agreeing import in_two_currencies
from tests.web.samples import POSITIONS, bank_statement

HISTORY = b"Date,Action,Ticker,Shares,Price\n2023-01-10,Buy,NIMB.DEMO,10,40\n2025-02-03,Sell,NIMB.DEMO,5,70\n"


async def test_several_files_are_imported_from_the_first_screen_and_undone_together(tab):
    await tab.visit()
    await tab.link("Import bank and card statements").click()
    rows = {"Joint": "2025-03-20,Rent,-950.00", "Own": "2025-03-21,Cafe,-4.00\nOwn,2025-03-22,Card check,0.00"}
    files = [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        for name, row in rows.items()
        for text in [f"Account,Date,Description,Amount\n{name},2025-03-01,Payroll,100.00\n{name},{row}\n"]
    ]
    await tab.page.locator("input[type=file]").set_input_files(files)
    await tab.button("Import all").click()
    await expect(tab.tile("Spending")).to_have_text("954.00 USD")
    await expect(tab.page.locator(".toast")).to_contain_text("2 files, with 1 row set aside")
    await tab.button("Undo").click()
    await expect(tab.page.locator(".drop")).to_be_visible()
    assert await ledger.transactions() == []


async def test_a_currency_is_asked_for_and_one_that_was_assumed_is_corrected(site, tab):
    await tab.visit("budget")
    await tab.choose_file("bank.csv", b"Date,Description,Amount\n14/03/2025,Rent,-950.00\n")
    await expect(tab.page.get_by_role("alert")).to_contain_text("suggests that it is not USD")
    await site.upload("budget", b"Date,Description,Amount\n2025-03-14,Rent,-950.00\n")
    await tab.page.reload()
    await tab.link("Files").click()
    await tab.page.get_by_role("button", name="Bank", exact=True).click()
    await tab.page.get_by_role("textbox", name="Currency").fill("GBP")
    await tab.button("Save the account").click()
    await expect(tab.page.get_by_text("Put Bank in GBP").first).to_be_visible()
    assert [row.currency for row in await ledger.transactions()] == ["GBP"]


async def test_a_search_leads_to_other_months_and_a_transaction_is_split(site, tab):
    rows = b"Date,Description,Amount\n2025-01-20,Costco,-240.10\n2025-02-20,Payroll,900.00\n"
    await site.upload("budget", rows)
    await tab.visit("budget?month=2024-07")
    await tab.page.get_by_label("Search the transactions").fill("costco")
    await expect(tab.page.locator("main")).to_contain_text("No transaction matches in February 2025.")
    await tab.button("Show 1 in other months").click()
    await tab.button("Costco").click()
    await tab.page.get_by_label("Category of part 2").select_option("health")
    await tab.page.get_by_label("Amount of part 2").fill("40.1")
    await tab.button("Save the split").click()
    await expect(tab.page.locator(".toast")).to_contain_text("Saved")
    await tab.page.get_by_label("Month", exact=True).select_option("2025-01")
    await expect(tab.page.locator("#only-groceries")).to_contain_text("200.00")
    await expect(tab.page.locator("#only-health")).to_contain_text("40.10")


async def test_the_month_that_has_only_begun_lowers_no_average_and_a_rule_has_no_category_unasked(site, tab):
    await site.upload("budget", bank_statement() + f"\n{date.today()},CITY PHARMACY,-9.00".encode())
    await tab.visit("budget?month=")
    await expect(tab.tile("Spending")).to_have_text("2,690.00 USD")
    await tab.visit("budget/trends")
    await expect(tab.page.get_by_role("row", name="All spending").get_by_role("cell").last).to_have_text("2,690")
    await expect(tab.page.get_by_role("row", name="Health")).to_contain_text("9")
    await tab.visit("budget/categories")
    await expect(tab.page.get_by_role("row", name="Housing")).to_contain_text("1,800.00")
    await expect(tab.page.get_by_label("Put it in")).to_have_value("")


async def test_a_lot_is_added_in_place_and_a_past_gain_stands(site, tab):
    await site.upload("portfolio", HISTORY)
    await tab.visit("portfolio")
    await expect(tab.page.get_by_role("row", name="Cash Not given")).not_to_contain_text("0.00")
    await tab.page.locator(".opener", has_text="NIMB.DEMO").click()
    await tab.button("Add a lot").click()
    for label, value in (("Bought on", "2025-06-02"), ("Shares", "7"), ("Total cost", "500")):
        await tab.page.locator(".lots").get_by_label(label).last.fill(value)
    await tab.button("Save the lots").click()
    await expect(tab.tile("Cost")).to_have_text("700.00")
    await expect(tab.page.locator(".opener", has_text="NIMB.DEMO")).to_be_focused()
    await tab.link("Gains and dividends").click()
    await expect(tab.tile("Realised gain").first).to_have_text("+150.00 USD")


async def test_a_sale_of_shares_with_no_date_is_not_called_short_term(site, tab):
    await site.upload("portfolio", b"Date,Action,Ticker,Shares,Price\n2025-02-03,Sell,NIMB.DEMO,5,70\n")
    await tab.visit("portfolio/years")
    await expect(tab.page.get_by_role("table", name="Sales")).to_contain_text("Date not known")


async def test_each_file_is_previewed_after_those_before_it(tab):
    await tab.visit("portfolio")
    rows = ["2024-05-01,Buy,ABCD,100,", "2024-05-01,Buy,ABCD,100,\n2024-05-02,Buy,ABCD,1,"]
    files = [
        {"name": f"{at}.csv", "mimeType": "text/csv", "buffer": f"Date,Action,Ticker,Shares,Price\n{row}".encode()}
        for at, row in enumerate(rows)
    ]
    await tab.page.locator("input[type=file]").set_input_files(files)
    change = tab.page.get_by_role("row", name="ABCD shares").get_by_role("cell")
    await expect(change).to_have_text(["Added", "–", "100"])
    assert await ledger.past_imports() == []
    await tab.page.get_by_role("button", name="Import", exact=True).click()
    await expect(change).to_have_text(["Changed", "100", "101"])


async def test_a_column_of_an_analysis_has_one_precision_and_its_unit_once(site, tab):
    await site.upload("budget", bank_statement())
    await tab.visit("budget/spending")
    card = tab.page.locator(".card", has_text="Spending by category (USD)")
    await expect(card.locator("li", has_text="Housing").locator(".figure")).to_have_text(["1,800.00", "66.91%"])
    await expect(card.locator("li", has_text="Subscriptions").locator(".figure")).to_have_text(["20.00", "0.74%"])


async def test_a_save_that_changes_nothing_does_not_offer_to_undo_the_import_before_it(site, tab):
    await site.upload("budget", bank_statement())
    await tab.visit("budget/files")
    await tab.page.get_by_role("button", name="Bank", exact=True).click()
    await tab.button("Save the account").click()
    await expect(tab.page.locator(".opened")).to_have_count(0)
    await tab.page.get_by_role("button", name="Bank", exact=True).click()
    await tab.page.get_by_label("Name", exact=True).fill("Joint")
    assert await tab.page.locator(".toast > span").all_inner_texts() == []  # waiting would outlast a toast
    await tab.button("Save the account").click()
    await expect(tab.page.locator(".toast > span")).to_have_text("Saved. Renamed Bank to Joint")


async def test_a_register_that_loads_late_leaves_the_address_of_the_next_view_alone(site, tab):
    await site.upload("budget", bank_statement())
    has_left = asyncio.Event()

    async def hold(route):
        await has_left.wait()
        await route.continue_()

    await tab.page.route("**/api/budget", hold)
    await tab.page.goto(f"{site.url}/#/budget")
    await tab.link("Files").click()
    await tab.page.get_by_role("button", name="Bank", exact=True).click()
    async with tab.page.expect_event("requestfinished", lambda request: request.url.endswith("/api/budget")):
        has_left.set()
    await tab.page.get_by_label("Name", exact=True).fill("Joint")
    await tab.button("Save the account").click()
    await expect(tab.page.get_by_role("table", name="Accounts")).to_contain_text("Joint")
    assert tab.page.url.endswith("#/budget/files")


def many_holdings():
    rows = (f"{'Ours' if n % 2 else 'Roth IRA'},,Plan fund {n},{n},1000,{1000 * n}" for n in range(1, 31))
    return "\n".join(["Account,Symbol,Description,Quantity,Price,Value", *rows]).encode()


async def test_many_holdings_are_searched_and_a_purchase_must_name_its_account(site, tab):
    await site.upload("portfolio", many_holdings())
    await tab.visit("portfolio")
    rows = tab.page.locator(".opener", has_text="Plan fund")
    await expect(rows).to_have_count(30)
    await tab.page.get_by_label("Search the holdings").fill("FUND 3")
    await expect(rows.locator("b")).to_have_text(["Plan fund 3", "Plan fund 30"])
    await tab.page.get_by_label("Account", exact=True).select_option("Roth IRA")
    await rows.click()
    await tab.page.locator(".lots").get_by_label("Total cost").fill("25000")
    await tab.button("Save the lots").click()
    await expect(tab.page.locator(".toast")).to_contain_text("Edited the lots of Plan fund 30")
    await expect(tab.page.get_by_role("row", name="Plan fund")).to_contain_text("+5,000.00")
    await tab.button("Add a purchase").click()
    await expect(tab.page.locator(".entry").get_by_label("Account", exact=True)).to_have_attribute("required", "")


HIDDEN = """[...document.querySelectorAll('.scroll, .card')]
  .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1)
  .map((box) => box.innerText.slice(0, 40))"""


@pytest.mark.parametrize("width", [1360, 390])
async def test_no_table_of_a_ledgers_page_hides_a_row_or_a_column(site, open_tab, width):
    await site.upload("portfolio", POSITIONS)
    await site.upload("portfolio", many_holdings().replace(b"Roth IRA", b"Work IRA"))
    await site.upload("budget", bank_statement())
    tab = await open_tab(site.url, width=width)
    for address in ("budget/spending", "budget/trends", "portfolio/stress", "portfolio/allocation"):
        await tab.visit(address)
        await expect(tab.page.locator("main table").first).to_be_visible()
        assert await tab.page.evaluate(HIDDEN) == [], address
    await expect(tab.page.locator(".card.long tbody tr")).to_have_count(35)
    await expect(tab.page.locator(".answer .grid h2").first).to_have_text("Allocation")


async def test_the_usual_currency_stands_once_and_another_beside_its_amount(site, tab):
    rows = "2025-03-01,Rent,-950.00,USD\n2025-03-02,Cafe,-4.00,USD\n2025-03-03,Museum,-12.00,EUR"
    await site.upload("budget", f"Date,Description,Amount,Currency\n{rows}".encode())
    await tab.visit("budget")
    await expect(tab.page.locator(".register .number")).to_have_text(["Amount, USD", "EUR -12.00", "-4.00", "-950.00"])
    await expect(tab.page.locator(".register [role=status]")).to_have_text(
        "3 transactions · 954.00 USD out · 12.00 EUR out, counting transfers"
    )


async def test_a_preview_of_several_accounts_says_each_thing_once_and_where_to_change_a_type(tab):
    await tab.visit("portfolio")
    await tab.choose_file("positions.csv", POSITIONS.replace(b"Roth IRA", b"Work IRA"))
    await expect(tab.page.get_by_role("row", name="Work IRA Account")).to_contain_text("IRA or 401(k)")
    await expect(tab.page.get_by_text("The file names no currency")).to_have_count(1)
    await expect(tab.page.get_by_text("change the name or type of each under Files")).to_be_visible()


async def test_a_tax_year_is_in_one_currency_or_as_paid(standin, site, tab, monkeypatch):
    monkeypatch.delenv("ADVISOR_DEMO")
    await in_two_currencies(standin, "2025-06-03,Dividend,WALD.DE,,,,10,EUR")
    await tab.visit("portfolio/years")
    await expect(tab.tile("Dividends")).to_have_text("19.00")
    await tab.button("As paid").click()
    await tab.button("2025 EUR").click()
    await expect(tab.tile("Dividends")).to_have_text("10.00")
