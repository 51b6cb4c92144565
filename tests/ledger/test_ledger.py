import asyncio
import csv
import io
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from advisor_core.errors import BadInput, NotFound
from advisor_core.owners import acting_as
from orchestrator import ledger
from orchestrator.ledger import export, imports, register
from orchestrator.ledger.log import Log

COFFEE = "2025-03-05,Coffee,-4.75"


async def put(kind, *lines, name="file.csv", **options):
    return await imports.commit(kind, "\n".join(lines).encode(), name, imports.Options(**options))


async def bank(*rows, **options):
    return await put("budget", "Date,Description,Amount", *rows, **options)


async def positions(day, *rows, account="Individual ...638", **options):
    title = f"Positions for account {account}" + (f" as of {day}" if day else "")
    return await put("portfolio", title, "Symbol,Quantity,Total cost", *rows, **options)


async def history(*rows, **options):
    return await put("portfolio", "Date,Action,Symbol,Quantity,Price", *rows, **options)


async def held():
    return (await imports.portfolio_state()).holdings


async def descriptions():
    return [row.description for row in await ledger.transactions()]


async def test_an_overlapping_file_adds_only_what_is_new_and_identical_purchases_stay(either_database):
    await bank("2025-03-01,Rent,-900.00", COFFEE, COFFEE)
    later = await bank(COFFEE, COFFEE, COFFEE, "2025-03-09,Books,-12.00", name="another.csv")
    assert (later.added, later.duplicates) == (2, 2)
    assert await descriptions() == ["Rent", "Coffee", "Coffee", "Coffee", "Books"]


async def test_undoing_an_import_keeps_what_another_file_also_had(either_database):
    first = await bank("2025-03-01,Rent,-900.00", COFFEE)
    await bank(COFFEE, "2025-03-09,Books,-12.00")
    await ledger.undo(first.import_id)
    assert await descriptions() == ["Coffee", "Books"]
    await ledger.undo()
    assert await ledger.accounts() == await ledger.transactions() == []
    with pytest.raises(NotFound, match="nothing to undo"):
        await ledger.undo()


async def test_two_uploads_of_one_file_at_once_count_once(either_database):
    results = await asyncio.gather(*(bank("2025-03-01,Rent,-900.00", COFFEE) for _ in range(4)))
    assert sorted(result.added for result in results) == [0, 0, 0, 2]
    assert await descriptions() == ["Rent", "Coffee"]


async def test_an_owner_sees_and_undoes_only_their_own(either_database):
    with acting_as("first"):
        made = await bank(COFFEE)
        await ledger.set_holding("VTI", Decimal(1))
    with acting_as("second"):
        assert await ledger.transactions() == await ledger.holdings() == await ledger.accounts() == []
        with pytest.raises(NotFound):
            await ledger.undo(made.import_id)
        assert (await bank(COFFEE)).added == 1
        await ledger.undo()
    with acting_as("first"):
        assert await descriptions() == ["Coffee"]


async def test_money_and_shares_are_stored_exactly(either_database):
    await ledger.set_holding("BTC-USD", Decimal("0.123456789012345678"), cost=Decimal("99999999999999.99"))
    (holding,) = await ledger.holdings()
    assert (str(holding.quantity), str(holding.cost)) == ("0.123456789012345678", "99999999999999.99")


async def test_the_same_rows_saved_another_way_are_not_new():
    await bank("2025-03-01,Rent,-900.00", COFFEE, currency="GBP")
    again = await put("budget", "Amount;Mine;Details;Date", "-4,75;x;COFFEE;05.03.2025", "-1,00;x;Gum;20.03.2025")
    assert (again.added, {row.currency for row in await ledger.transactions()}) == (1, {"GBP"})


async def test_another_export_of_the_account_is_recognised_by_its_amounts_and_days():
    await bank("2025-03-03,Aaa,-1.00", "2025-03-07,Bbb,-2.00", "2025-03-12,Ccc,-3.00", "2025-03-20,Ddd,-4.00")
    rows = ["2025-03-04,POS A,-1.00", "2025-03-10,POS B,-2.00", "2025-03-13,POS C,-3.00", "2025-03-21,POS D,-4.00"]
    assert (await put("budget", "Posted,Payee,Amount", *rows, "2025-03-25,POS E,-5.00")).added == 1


async def test_one_like_charge_on_two_cards_is_two_charges():
    await bank("2025-03-01,Aaa,-1.00", COFFEE, "2025-03-06,Bbb,-2.00", "2025-03-09,Ccc,-3.00")
    other = await bank("2025-03-01,Xxx,-7.00", COFFEE, "2025-03-07,Yyy,-8.00", "2025-03-09,Zzz,-9.00")
    assert (other.added, len(await ledger.accounts())) == (4, 2)
    assert (await bank(COFFEE, account="Third card")).added == 1


async def test_newer_positions_replace_an_accounts_holdings_and_older_ones_do_not():
    await positions("2025/06/30", "VTI,10,2000", "KO,5,300")
    await positions("2025/06/30", "VTI,1,200", account="Roth IRA ...777")
    newer = await positions("2025/09/30", "VTI,12,2600")
    assert await held() == {"VTI": "13"}
    older = await positions("2025/03/31", "PFE,99,900")
    assert (await held(), older.changes) == ({"VTI": "13"}, [])
    assert "newer" in older.notes[0]
    await ledger.undo(newer.import_id)
    assert await held() == {"KO": "5", "VTI": "11"}


async def test_of_undated_positions_the_last_imported_stands():
    await put("portfolio", "Ticker,Shares", "VTI,10", "KO,5", name="mine.csv")
    result = await put("portfolio", "Ticker,Shares", "VTI,12", account="brokerage")
    assert await held() == {"VTI": "12"}
    changes = [(change.action, change.name, change.before, change.after) for change in result.changes]
    assert changes == [("removed", "KO", "5", None), ("changed", "VTI", "10", "12")]


async def test_a_file_that_could_replace_either_of_two_accounts_is_refused():
    await put("portfolio", "Ticker,Shares", "VTI,10", account="Mine")
    await put("portfolio", "Ticker,Shares", "KO,5", account="My Roth")
    with pytest.raises(imports.Refused, match=r"--account .Mine. or --account .My Roth"):
        await put("portfolio", "Ticker,Shares", "PFE,1")
    assert [account.type for account in await ledger.accounts()] == ["taxable", "roth"]


async def test_trades_date_the_lots_of_a_positions_file_and_only_later_ones_change_it():
    await positions("2025/06/30", "VTI,10,2000")
    await history("2025-02-03,Buy,VTI,4,250", "2025-07-15,Buy,VTI,1,300", name="Individual_XXX638_Transactions.csv")
    (holding,) = await ledger.holdings()
    assert holding.lots == (
        ledger.Lot(6, 1000, None),
        ledger.Lot(4, 1000, date(2025, 2, 3)),
        ledger.Lot(1, 300, date(2025, 7, 15)),
    )


async def test_a_history_that_adds_up_to_an_accounts_positions_is_not_counted_twice():
    await positions("2025/06/30", "VTI,3,750")
    await history("2025-02-03,Buy,VTI,4,250", "2025-03-03,Sell,VTI,1,260")
    assert await held() == {"VTI": "3"}


async def test_a_holding_can_be_added_to_corrected_and_removed():
    await positions("2025/06/30", "VTI,10,2000", "KO,5,300")
    await ledger.set_holding(" vti ", Decimal(2), cost=Decimal(600), acquired=date(2025, 8, 1), add=True)
    assert (await ledger.holdings())[1].lots == (ledger.Lot(10, 2000), ledger.Lot(2, 600, date(2025, 8, 1)))
    await ledger.set_holding("KO", Decimal(4))
    assert (await ledger.holdings())[0].cost == 240
    await ledger.set_holding("KO", Decimal(0))
    assert await held() == {"VTI": "12"}
    await ledger.undo()
    assert await held() == {"KO": "4", "VTI": "12"}
    await positions("2025/09/30", "VTI,11,2300")
    assert await held() == {"VTI": "11"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"quantity": Decimal(-1)}, "positive"),
        ({"quantity": Decimal("NaN")}, "positive"),
        ({"quantity": Decimal(0)}, "above zero"),
        ({"ticker": "my fund"}, "not a ticker"),
        ({"acquired": date(2999, 1, 1)}, "future"),
        ({"currency": "dollars"}, "not a currency"),
        ({"account": "Schwab 1234-5678"}, "account number"),
    ],
)
async def test_an_impossible_edit_is_refused(arguments, message):
    with pytest.raises(BadInput, match=message):
        await ledger.set_holding(**{"ticker": "VTI", "quantity": Decimal(1)} | arguments)
    assert await ledger.past_imports() == []


async def test_a_renamed_account_keeps_its_type_and_its_later_files():
    await positions("2025/06/30", "VTI,10,2000")
    await ledger.edit_account("individual", new_name="Old 401(k)", account_type=ledger.AccountType.IRA)
    await positions("2025/09/30", "VTI,11,2300")
    await ledger.set_cash(Decimal("50.25"))
    assert [(h.account, h.account_type, h.quantity) for h in await ledger.holdings()] == [("Old 401(k)", "ira", 11)]
    assert [cash.amount for cash in await ledger.cash("portfolio")] == [Decimal("50.25")]


async def test_exported_cells_are_never_formulas():
    await bank("2025-03-01,=1+1,-1.00", "2025-03-02,+SUM(A1),-2.00", "2025-03-03,\t@A1,-3.00", "2025-03-04,-A1,-4.00")
    rows = list(csv.DictReader(io.StringIO(await export.transactions_csv())))
    assert [row["Description"] for row in rows] == ["'=1+1", "'+SUM(A1)", "'@A1", "'-A1"]
    assert rows[0]["Amount"] == "-1.00"


@pytest.mark.parametrize(
    ("kind", "write", "read"),
    [
        ("portfolio", export.holdings_csv, ledger.holdings),
        ("portfolio", export.trades_csv, ledger.holdings),
        ("budget", export.transactions_csv, ledger.transactions),
    ],
)
async def test_an_export_imports_to_the_same_records(kind, write, read):
    def essentials(records):
        return [
            (r.account, r.account_type, r.lots) if kind == "portfolio" else replace(r, assigned="") for r in records
        ]

    await bank("2025-03-01,Rent,-900.00", COFFEE, COFFEE)
    await history("2025-02-03,Buy,VTI,4,250", "2025-03-03,Split,VTI,4,", "2025-04-03,Sell,VTI,2,130", account="Roth")
    before, text = essentials(await read()), await write()
    await put(kind, text)
    assert essentials(await read()) == before
    with acting_as("another"):
        await put(kind, text)
        assert essentials(await read()) == before


async def test_an_export_keeps_the_users_categories_and_splits(either_database):
    await put("budget", "Date,Description,Amount", "2025-03-01,Vet,-80", "2025-03-02,Market,-30")
    await ledger.edit_category("pets")
    await ledger.set_category("vet", "pets")
    (market,) = (await register.page(register.Search(text="market"))).transactions
    await ledger.assign(market.id, {"groceries": Decimal(20), "pets": Decimal(10)})
    text = await export.transactions_csv()
    with acting_as("elsewhere"):
        await imports.commit("budget", text.encode(), "export.csv")
        assert {total.category: total[-1] for total in await register.monthly_totals()} == {
            "pets": -90,
            "groceries": -20,
        }


async def test_an_import_leaves_the_register_ready_with_its_totals_and_balances(monkeypatch, either_database):
    header = "Date,Description,Amount,Balance"
    await put("budget", header, "2025-03-01,Payroll,2000.00,2500.00", "2025-03-02,Rent,-900.00,1600.00", account="Main")
    await put("budget", "Date,Description,Amount", "2025-03-09,Cafe,-4.50", "2025-03-09,Cafe,-4.50", account="Main")
    with monkeypatch.context() as patch:
        patch.delattr(register, "reading")  # the log's transactions are not read again
        assert (await register.page(register.Search())).count == 4
        ready = await imports.budget_state(), await register.balances()
    assert (ready[0].money_in, ready[0].money_out, [cash.amount for cash in ready[1]]) == (2000, 909, [1591])
    await ledger.set_category("cafe", "travel")  # which leaves the copy behind
    assert (await imports.budget_state(), await register.balances()) == ready


async def test_a_number_counts_only_where_it_is_part_of_a_known_name():
    names = ["MICROSOFT 365 8841", "MICROSOFT 3650", "MICROSOFT 1365", "TRADING 212 UK", "TRADING 213 UK"]
    await bank(*(f"2025-03-01,{name},-9.00" for name in names))
    assert [f.category for f in await ledger.categorized()] == ["subscriptions", "other", "other", "transfer", "other"]


async def test_an_export_imports_to_the_same_rules_limits_and_choices_and_is_undone_with_them(either_database):
    header = "Date,Description,Amount"
    await put("budget", header, "2025-03-01,Vet,-80", "2025-03-01,Vet,-80", "2025-03-02,=Elm,-9", account="Cash")
    await put("budget", header, "2025-03-03,Cafe,-4", account="Blue", account_type="card")
    await ledger.edit_category("Pets", limit=Decimal("120.5"), need=True)
    await ledger.edit_category("Unused")
    await ledger.edit_category("dining", limit=Decimal(200))
    await ledger.set_category("vet*", "Pets")
    await ledger.assign((await register.page(register.Search(text="vet"))).transactions[0].id, {"health": None})
    text = await export.transactions_csv()

    async def categories():
        return [flow.category for flow in await ledger.categorized()]

    with acting_as("elsewhere"):
        done = await imports.commit("budget", text.encode(), "export.csv")
        log = await ledger.choices()
        assert (log.rules, log.limits) == ({"vet*": "Pets"}, {"dining": 200, "Pets": Decimal("120.5")})
        assert (log.categories["Pets"], log.categories["Unused"], done.set_aside) == (True, False, [])
        assert [(a.name, a.type) for a in await ledger.accounts()] == [("Cash", "bank"), ("Blue", "card")]
        assert [row.description for row in await ledger.transactions()] == ["Vet", "Vet", "=Elm", "Cafe"]
        assert await categories() == ["Pets", "health", "other", "dining"]
        assert await export.transactions_csv() == text
        removal = await ledger.remove_rule("vet*")
        assert await categories() == ["other", "health", "other", "dining"]
        await ledger.undo(removal)
        await ledger.undo(done.import_id)
        assert await ledger.choices() == Log()


async def test_an_export_of_settings_alone_imports(either_database):
    await ledger.edit_category("Pets", limit=Decimal(50))
    text = await export.transactions_csv()
    with acting_as("elsewhere"):
        with pytest.raises(imports.Refused, match="line 2: a setting is"):
            await put("budget", text.replace('"50.00"', '"-50.00"'))
        await put("budget", text)
        assert (await ledger.choices()).limits == {"Pets": 50}


async def test_an_exports_signs_are_never_turned_round():
    await put("budget", "Date,Description,Amount", "2025-03-01,Kroger,12", "2025-03-02,Lidl,8", spending="negative")
    text = await export.transactions_csv()
    with acting_as("elsewhere"):
        await put("budget", text)
        assert [row.amount for row in await ledger.transactions()] == [12, 8]


TWO_BUYS_AND_A_SALE = ("2023-01-10,Buy,VTI,10,230", "2024-03-01,Buy,VTI,10,410", "2025-02-03,Sell,VTI,5,411")


async def sold():
    return [(sale.lot, sale.proceeds) for sale in (await ledger.investments()).disposals]


@pytest.mark.parametrize("day", [date(2020, 1, 6), date(2024, 3, 1), date(2025, 6, 2)])
async def test_a_lot_added_in_place_leaves_past_sales_as_they_were(day):
    await history(*TWO_BUYS_AND_A_SALE)
    await ledger.set_lots("VTI", [*(await ledger.holdings())[0].lots, ledger.Lot(Decimal(7), Decimal(700), day)])
    assert await held() == {"VTI": "22"}
    assert await sold() == [(ledger.Lot(5, 1150, date(2023, 1, 10)), 2055)]


@pytest.mark.parametrize(
    ("arrival", "acquired"), [("Buy,VTI,10,410", "2024-03-04"), ("Transfer in,VTI,10,", "2019-05-06")]
)
async def test_shares_sold_from_before_a_history_stay_unknown_beside_lots_that_it_dates_otherwise(arrival, acquired):
    await history(f"2024-03-01,{arrival}", "2025-02-03,Sell,VTI,5,411", account="Mine")
    await ledger.set_lots("VTI", [ledger.Lot(Decimal(10), Decimal(4100), date.fromisoformat(acquired))])
    assert await sold() == [(ledger.Lot(5), 2055)]


async def test_both_exports_import_to_the_same_realised_gains():
    await history(*TWO_BUYS_AND_A_SALE, "2023-02-01,Buy,BND,4,70", "2025-09-15,Sell,BND,4,75")
    await ledger.set_holding("VTI", Decimal(5), cost=Decimal(2000), acquired=date(2025, 6, 2), add=True)
    await history("2022-02-01,Buy,KO,1,60", "2022-03-01,Buy,T,2,20", "2022-04-01,Sell,T,2,25", account="Other")
    texts = await export.holdings_csv(), await export.trades_csv()
    with acting_as("elsewhere"):
        for text in texts:
            await put("portfolio", text)
        assert await held() == {"VTI": "20", "KO": "1"}
        assert [proceeds - lot.cost for lot, proceeds in await sold()] == [10, 905, 20]


@pytest.mark.parametrize(
    ("lots", "quantity", "cost"),
    [
        ([(150, 4500, None)], 130, 3900),  # a cost is filled in: 4,500 + 300, less 30 of the first 150
        ([(150, 4500, None), (10, 300, date(2025, 12, 10))], 130, 3900),  # and the purchase is typed too
        ([(130, 3900, None)], 130, 3900),  # the shares are brought up to date by hand
    ],
)
async def test_trades_count_once_that_are_imported_after_a_holding_was_corrected(lots, quantity, cost):
    await positions("2025/11/30", "PFE,150,")
    await ledger.set_lots("PFE", [ledger.Lot(Decimal(n), Decimal(paid), day) for n, paid, day in lots])
    await history("2025-12-10,Buy,PFE,10,30", "2025-12-20,Sell,PFE,30,26", account="Individual")
    assert [(each.quantity, each.cost) for each in await ledger.holdings()] == [(quantity, cost)]


async def test_a_cost_set_at_the_terminal_holds_back_no_later_trade():
    await history(*TWO_BUYS_AND_A_SALE, account="Mine")
    await ledger.set_holding("VTI", Decimal(15), cost=Decimal(6000))
    await history("2025-09-02,Buy,VTI,3,500", account="Mine")
    assert [(each.quantity, each.cost) for each in await ledger.holdings()] == [(18, 7500)]


OLD, NEW, LATER = date(2023, 1, 10), date(2024, 3, 1), date(2025, 6, 2)


@pytest.mark.parametrize(
    ("quantity", "told", "lots"),
    [
        (12, {}, [(2, 460, OLD), (10, 4100, NEW)]),
        (4, {}, [(4, 1640, NEW)]),
        (20, {}, [(5, None, None), (5, 1150, OLD), (10, 4100, NEW)]),
        (20, {"cost": 7250, "acquired": LATER}, [(5, 1150, OLD), (10, 4100, NEW), (5, 2000, LATER)]),
        (15, {"cost": 10500}, [(5, 2300, OLD), (10, 8200, NEW)]),
        (30, {"cost": 5250}, [(10, 1150, OLD), (20, 4100, NEW)]),  # a split that no file or market told of
        (10, {"acquired": LATER}, [(10, 4100, LATER)]),
    ],
)
async def test_setting_a_holding_keeps_its_lots_and_its_past_sales(quantity, told, lots):
    await history(*TWO_BUYS_AND_A_SALE)
    given = {name: Decimal(value) if name == "cost" else value for name, value in told.items()}
    await ledger.set_holding("VTI", Decimal(quantity), **given)
    assert (await ledger.holdings())[0].lots == tuple(ledger.Lot(*lot) for lot in lots)
    assert await sold() == [(ledger.Lot(5, 1150, OLD), 2055)]


async def test_setting_a_holding_that_was_oversold_keeps_its_later_purchase():
    await history("2023-01-10,Sell,VTI,5,230", "2024-03-01,Buy,VTI,10,410")
    await ledger.set_holding("VTI", Decimal(10))
    assert (await ledger.holdings())[0].lots == (ledger.Lot(10, 4100, NEW),)


async def test_one_date_does_not_replace_several():
    await history(*TWO_BUYS_AND_A_SALE)
    with pytest.raises(BadInput, match="several dates"):
        await ledger.set_holding("VTI", Decimal(15), acquired=LATER)


async def test_the_log_says_what_each_entry_did_and_to_which_account():
    await history(*TWO_BUYS_AND_A_SALE, account="Mine")
    await ledger.set_holding("VTI", Decimal(12))
    await ledger.edit_account("Mine", new_name="Ours")
    entries = [(each.source, each.accounts) for each in await ledger.past_imports()]
    assert entries == [("file.csv", ("Ours",)), ("Set VTI to 12", ("Ours",)), ("Renamed Mine to Ours", ())]


async def test_renaming_an_account_leaves_the_name_of_its_numbered_namesake():
    await put("portfolio", "Symbol,Quantity", "VTI,10")
    await put("portfolio", "Symbol,Quantity", "BND,5", account_type="roth")
    await ledger.edit_account("Brokerage", new_name="Mine", account_type=ledger.AccountType.IRA)
    assert [account.name for account in await ledger.accounts()] == ["Mine", "Brokerage 2"]
    assert (await ledger.undo()).source == "Renamed Brokerage to Mine, and made it ira"
