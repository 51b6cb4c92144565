"""However a file was parsed, a result that its own figures or words contradict is a question."""

import pytest

from orchestrator.ledger.imports import Refused

DEALS = """Date,{},Direction,Quantity,Price,Charges,Consideration,Cleared?
2025-01-08,Harbour Mills Ltd,BUY,100,4.00,0.50,-400.00,Y
2025-01-09,Ridge Foods Ltd,BUY,20,5.00,0.50,-100.00,Y
2025-01-15,Harbour Mills Ltd,SELL,-30,4.20,0.50,126.00,Y
2025-01-16,Ridge Foods Ltd,BUY,5,5.10,0.50,-25.50,N
"""
LEDGER = """refid,time,type,asset,amount,fee,balance
A1,2025-01-08 10:00:00,deposit,ZEUR,900.00,0,900.00
A2,2025-01-09 10:00:00,trade,ZEUR,-900.00,0,0.00
A2,2025-01-09 10:00:00,trade,XXBT,0.01,0,0.01
A3,2025-01-20 10:00:00,staking,NEWC,0.25,0,{}
"""
RUNNING = """Date,Action,Symbol,Quantity,Price,Holding after
2025-01-08,Buy,KO,50,60.00,{}
2025-02-18,Buy,KO,70,61.00,{}
2025-03-18,Sell,KO,20,62.00,{}
"""
BOUGHT = "Date,Action,Symbol,Quantity,Price,Amount\n2025-01-08,Buy,KO,10,60.00,-600.00\n"
HELD = "Symbol,Quantity,Price,Value\nKO,10,60.00,600.00\nPEP,2,150.00,300.00\n"
CARD = """Purchase date,Description,Amount,Debit,Credit,Booked
2025-03-16,Bakery,4.50,,,{}
2025-03-13,Grocer,20.00,20.00,,2025-03-14
2025-03-12,Payment,100.00,,100.00,2025-03-14
"""


async def test_names_are_held_and_a_column_of_yes_and_no_is_not(load):
    result, state = await load("portfolio", DEALS.format("Market"))
    assert state["holdings"] == {"Harbour Mills Ltd": "70", "Ridge Foods Ltd": "25"}
    assert str(result.sample[0].amount) == "-400.50"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (DEALS.format("Zorp"), "not clear which columns"),
        (DEALS.format("Zorp").replace("Cleared?", "Symbol"), "do not look like tickers"),
        (
            BOUGHT.replace("Symbol,Quantity,Price", "Price,Quantity,Symbol") + "2025-01-09,Buy,KO,1,61.00,-61.00",
            "ticker",
        ),
        (BOUGHT.replace(",10,60.00", ",$60.00,10"), "do not look like shares"),
        (BOUGHT.replace("Amount", "Amount,ISIN").replace("10,60.00,-600.00", "600,60.00,-10"), "does not come to"),
        (BOUGHT + "2025-02-03,QQX,KO,1S,,", "'QQX' does not say"),
        (BOUGHT + "2025-02-03,Interest,KO,2,,", "whether shares came in"),
        (HELD + "Total,,,1900.00", "its rows come to 900.00"),
        (HELD.replace("Price", "Price Change").replace("60.00", "1.00").replace("KO", "SWEEP"), "taken for cash"),
        (HELD + "\nIssuer,Coupon,Purchase price,Value\nHarbour Mills,2.5,98.50,985.00", "looks like a record"),
        (LEDGER.format("4.25"), "NEWC-USD ends at 4.25, but its rows come to 0.25"),
        (RUNNING.format(250, 320, 300), "KO ends at 300, but its rows come to 100"),
    ],
)
async def test_a_brokers_file_that_contradicts_its_reading_is_asked_about(load, text, said):
    with pytest.raises(Refused, match=said):
        await load("portfolio", text)


@pytest.mark.parametrize(
    ("text", "answers", "holdings"),
    [
        (LEDGER.format("0.25"), {}, {"BTC-USD": "0.01", "NEWC-USD": "0.25"}),
        (LEDGER.format("4.25"), {"balance NEWC-USD 4.25": "add"}, {"BTC-USD": "0.01", "NEWC-USD": "4.25"}),
        (LEDGER.format("4.25"), {"balance NEWC-USD 4.25": "keep"}, {"BTC-USD": "0.01", "NEWC-USD": "0.25"}),
        (RUNNING.format(50, 120, 100), {}, {"KO": "100"}),
        (RUNNING.format(250, 320, 300), {"balance KO 300": "add"}, {"KO": "300"}),
        (BOUGHT + "2025-02-03,QQX,KO,1S,,", {"QQX": "out"}, {"KO": "9"}),
        (HELD + "Total,,,900.00", {}, {"KO": "10", "PEP": "2"}),
        (HELD + "Value,Gain so far\n900.00,25.00", {}, {"KO": "10", "PEP": "2"}),
        ("銘柄（コード）,数量,現在値\n7203 見本自動車,100,2500円\n", {}, {"7203.T": "100"}),
    ],
)
async def test_holdings_follow_the_stated_figures_and_the_answers(load, text, answers, holdings):
    assert (await load("portfolio", text, answers=answers))[1]["holdings"] == holdings


async def test_an_orders_id_is_not_its_action(load):
    text = """Date,ISIN,Description,Amount,Order Id
2025-01-14,IE00B4L5Y983,Buy 10 @ 32.00 EUR,-320.00,order-buy-01
2025-01-14,IE00B4L5Y983,Transaction fee,-1.00,order-buy-01
"""
    assert (await load("portfolio", text))[1]["holdings"] == {"IE00B4L5Y983": "10"}


@pytest.mark.parametrize(
    ("text", "spent"),
    [
        (CARD.format(""), "20.00"),
        (CARD.format("").replace("Booked", "Zorp"), "20.00"),
        (
            "Date,Text,Amount,Olek\n2025-03-14,Pub,-9,Tehtud\n2025-03-15,Bus,-2,Tehtud\n2025-03-16,Cafe,-5,Pending",
            "11.00",
        ),
        ("Date,Post Date,Description,Amount\n2025-03-16,,Bakery,-4.50\n2025-03-13,2025-03-14,Grocer,-20.00", "20.00"),
        ("Date,Post Date,Description,Amount\n2025-01-16,,Bakery,-4.50\n2025-03-13,2025-03-14,Grocer,-20.00", "24.50"),
    ],
)
async def test_a_recent_row_that_was_not_booked_is_pending(load, text, spent):
    assert (await load("budget", text))[1]["money_out"] == spent


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Date,Text,Amount,Debit\n2025-03-13,Acme,20.00,20.00\n2025-03-14,Salary,90.00,", "Debit contradicts"),
        (CARD.format("2025-03-17"), "neither a debit nor a credit"),
        (CARD.format("") + ",Total of all bookings,,70.00,100.00,", "the total under Debit is 70.00"),
        ("Date,Description,Debit,Amount\n2025-03-13,Grocer,20.00,\n2025-03-14,Cafe,,-5.00", "not under Amount"),
        ("Date,Description,Amount,Status\n2025-03-13,Grocer,-20,Booked\n2025-03-14,Cafe,-5,Ootel", "status 'Ootel'"),
    ],
)
async def test_a_banks_row_is_neither_lost_nor_counted_on_a_guess(load, text, said):
    with pytest.raises(Refused, match=said):
        await load("budget", text)


async def test_an_undated_entry_of_one_days_statement_is_of_that_day(load):
    text = """<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>
<FrToDt><FrDtTm>2025-03-14T00:00:00</FrDtTm><ToDtTm>2025-03-14T23:59:59</ToDtTm></FrToDt>
<Ntry><Amt Ccy="EUR">12.00</Amt><CdtDbtInd>DBIT</CdtDbtInd></Ntry></Stmt></BkToCstmrStmt></Document>"""
    assert (await load("budget", text, "day.xml"))[1]["first_date"] == "2025-03-14"
