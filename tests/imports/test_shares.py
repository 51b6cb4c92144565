"""Which rows move shares, how many, and of which security."""

from datetime import date
from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

HEAD = "Date,Action,Symbol,Description,Quantity,Price,Amount\n"
BOUGHT = HEAD + "2025-01-14,Buy,ELM,Elm Corp,15,20.00,-300.00\n"
SPLIT = "2025-02-14,Stock Split,ELM,Elm Corp 3 for 2,{},,\n"


@pytest.mark.parametrize(
    ("rows", "kind", "sold", "left"),
    [
        ("2025-02-17,Cash In Lieu,ELM,Elm Corp,,,7.10\n", "sell", 0, "15"),
        ("2025-02-17,Reorganization,ELM,Elm Corp cash in lieu,,,7.10\n", "sell", 0, "15"),
        ("2025-02-17,Dividend,ELM,Cash in lieu of a fractional share,,,7.10\n", "sell", 0, "15"),
        ("2025-02-17,CIL,ELM,Elm Corp,,,7.10\n", "sell", 0, "15"),
        (SPLIT.format(7) + "2025-02-17,Cash in lieu,ELM,Elm Corp,0.5,,7.10\n", "sell", 0, "22"),
        (SPLIT.format(7.5) + "2025-02-17,Cash in lieu,ELM,Elm Corp,0.5,,7.10\n", "sell", "-0.5", "22"),
        ("2025-02-14,Cash in lieu,ELM,Elm Corp,-0.5,,7.10\n" + SPLIT.format(7.5), "sell", "-0.5", "22"),
        ("2025-02-17,Cash in lieu of dividend,ELM,Elm Corp,,,7.10\n", "dividend", 0, "15"),
        ("2025-02-17,Cash In Lieu,ELM,Payment in lieu of dividend,,,7.10\n", "dividend", 0, "15"),
    ],
)
async def test_cash_in_lieu_of_a_fraction_is_a_sale(load, rows, kind, sold, left):
    _, state = await load("portfolio", BOUGHT + rows)
    (paid,) = (trade for trade in (await ledger.investments()).trades if trade.amount == Decimal("7.10"))
    assert (paid.kind, paid.quantity, state["holdings"]) == (kind, Decimal(sold), {"ELM": left})


@pytest.mark.parametrize(
    ("rows", "cost", "kept"),
    [(SPLIT.format(7), 0, 300), (SPLIT.format(7.5), Decimal("6.67"), Decimal("293.33"))],
    ids=["never credited", "held"],
)
async def test_cash_in_lieu_is_a_realised_gain(load, rows, cost, kept):
    await load("portfolio", BOUGHT + rows + "2025-02-17,Cash in lieu,ELM,Elm Corp,0.5,,7.10\n")
    book = await ledger.investments()
    sales = [(sale.ticker, sale.proceeds, sale.lot.cost, sale.lot.acquired) for sale in book.disposals]
    assert (sales, book.holdings[0].cost) == ([("ELM", Decimal("7.10"), cost, date(2025, 1, 14))], kept)


@pytest.mark.parametrize(
    ("row", "then", "now"),
    [
        ("2025-02-17,{},ELM,Elm Corp,,,7.10\n", "Dividend", "Cash in lieu"),
        (SPLIT.format(7.5) + "2025-02-17,{},ELM,Elm Corp,0.5,,7.10\n", "Dividend", "Cash in lieu"),
        ("2025-02-17,{},ELM,Elm Corp,30,,\n", "Merger", "Split 3 for 1"),
    ],
)
async def test_a_row_that_was_stored_as_another_kind_is_not_added_again(load, row, then, now):
    _, before = await load("portfolio", BOUGHT + row.format(then))
    result, after = await load("portfolio", BOUGHT + row.format(now))
    assert (result.added, result.changes, after) == (0, [], before)


@pytest.mark.parametrize(("moved", "left"), [(30, 45), (-10, 5)])
async def test_a_reorganisation_that_is_described_as_a_split_keeps_the_cost(load, moved, left):
    await load("portfolio", BOUGHT + f"2025-02-14,Reorganization,ELM,Elm Corp stk split on 15 shs,{moved},,0\n")
    assert [held.lots for held in await ledger.holdings()] == [(ledger.Lot(left, 300, date(2025, 1, 14)),)]


async def test_shares_and_prices_are_compared_by_the_files_decimal_mark(load):
    text = """
        date;type;isin;shares;price;amount
        2025-01-14;Buy;IE00B4L5Y983;1,251;39,968;-50,00
        2025-02-14;Buy;IE00B4L5Y983;1,204;41,53;-50,00
        2025-01-14;Buy;IE00B5BMR087;2,417;20,687;-50,00
        2025-02-14;Buy;IE00B5BMR087;2,331;21,45;-50,00
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"IE00B4L5Y983": "2.455", "IE00B5BMR087": "4.748"}


async def test_a_charge_and_the_total_that_it_makes_explain_each_other(load):
    text = "Date,Action,Symbol,Quantity,Price,Amount,Foo,Bar\n2025-01-14,Buy,KO,10,61.20,-612.00,612.45,-0.45\n"
    await load("portfolio", text)
    assert [held.cost for held in await ledger.holdings()] == [Decimal("612.45")]


async def test_a_rate_that_includes_the_fee_shows_that_the_total_does(load):
    text = "Date,Type,Market,Amount,Rate inc. fee,Fee AUD,Total AUD\n2025-03-14,Buy,BTC/AUD,0.02,90900,18.00,1818.00\n"
    await load("portfolio", text)
    assert [held.cost for held in await ledger.holdings()] == [1818]


async def test_cash_in_lieu_is_told_by_an_ofx_memo(load):
    text = """
        <OFX><INVSTMTMSGSRSV1><INVSTMTTRNRS><INVSTMTRS><DTASOF>20250301<CURDEF>USD<INVTRANLIST>
        <INCOME><INVTRAN><FITID>1<DTTRADE>20250217<MEMO>Cash in lieu of fractional share</INVTRAN>
        <INCOMETYPE>MISC<TOTAL>7.10</INCOME></INVTRANLIST></INVSTMTRS></INVSTMTTRNRS></INVSTMTMSGSRSV1></OFX>
        """
    await load("portfolio", text)
    assert [(trade.kind, trade.amount) for trade in (await ledger.investments()).trades] == [("sell", Decimal("7.10"))]


async def test_a_split_that_cash_in_lieu_rounded_is_not_read_as_a_ratio(load):
    rows = "2025-02-14,Split,ELM,Elm Corp,{},,\n2025-02-17,Cash in lieu,ELM,Elm Corp,,,7.10\n"
    with pytest.raises(Refused, match="could be meant in two ways"):  # 3 for 2, or 1 for 2
        await load("portfolio", BOUGHT + rows.format(7))
    _, state = await load("portfolio", BOUGHT + rows.format(3) + "2025-03-14,Buy,ELM,Elm Corp,1,80.00,-80.00\n")
    assert state["holdings"] == {"ELM": "4"}


@pytest.mark.parametrize(
    ("name", "expected"), [("Elm Corp stock split", {"ELM.TO": "60"}), ("Oakline Inc", {"ELM": "45", "ELM.TO": "15"})]
)
async def test_a_split_under_a_bare_symbol_is_of_the_listing_with_that_name(load, name, expected):
    text = BOUGHT.replace(",ELM,", ",ELM.TO,") + f"2025-02-14,Split,ELM,{name},45,,\n"
    assert (await load("portfolio", text))[1]["holdings"] == expected


async def test_shares_beside_a_dividend_of_nothing_are_asked_about(load):
    text = BOUGHT + "2025-02-14,Dividend,ELM,Elm Corp,5,0.00,0.00\n"
    with pytest.raises(Refused, match="whether shares came in or went out"):
        await load("portfolio", text)
    assert (await load("portfolio", text, answers={"Dividend": "in"}))[1]["holdings"] == {"ELM": "20"}


async def test_a_merger_takes_the_holding_of_that_name_and_size_whatever_its_code(load):
    rows = "2025-02-14,Merger,E000417,Elm Corp,-15,,\n2025-02-14,Merger,OAK,Oak Inc,5,,\n"
    assert (await load("portfolio", BOUGHT + rows))[1]["holdings"] == {"OAK": "5"}


async def test_a_name_is_read_without_its_deals_figures(load):
    text = """
        Date,Symbol,Quantity,Price,Description,Debit,Credit
        14/01/2025,n/a,100,£2.00,100 ELM GROWTH  Del  2.00 S Date 16/01/25,£200.00,n/a
        14/02/2025,n/a,40,£2.50,40 ELM GROWTH  Del  2.50 S Date 18/02/25,n/a,£100.00
        17/02/2025,n/a,50,£0.80,50 U.S. DOLLARS  .80 S Date 19/02/25,£40.00,n/a
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"ELM GROWTH": "60"}


async def test_names_with_no_ticker_are_in_their_exchanges_currency(load):
    text = """
        Date,Name,Side,Exchange,Quantity,Price,Amount
        2025-03-14,Elm Motors,BUY,NSE,20,400.00,8000.00
        2025-03-14,ELM 27 MAR 450 CALL,BUY,NSE,100,3.00,300.00
        """
    await load("portfolio", text)
    assert [(held.ticker, held.currency) for held in await ledger.holdings()] == [("Elm Motors", "INR")]


async def test_net_share_proceeds_are_the_shares_that_came(load):
    text = "Vest Date,Symbol,Type,Price,Quantity,Net Share Proceeds\n2025-03-14,ELM,Release,$52.10,30,17.25\n"
    assert (await load("portfolio", text))[1]["holdings"] == {"ELM": "17.25"}


async def test_the_award_that_shares_came_out_of_is_no_holding(load):
    text = """
        Date,Type,Instrument,Quantity,Price,Net units
        2025-03-14,Release,Elm Ordinary Shares,100,5.20,60
        2025-03-14,Release,Plan Award 2022,100,,
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"Elm Ordinary Shares": "60"}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["KO,$61.25,2.5"], {"KO": "2.5"}),
        (["KO,61.25,2.5031", "VTI,250.4,1.117"], {"KO": "2.5031", "VTI": "1.117"}),
        (["KO,61.2514,2.503", "KO,63.1177,7.25"], {"KO": "9.753"}),
    ],
)
async def test_a_price_under_the_name_of_the_shares_is_asked_about(load, rows, expected):
    text = "Date,Action,Symbol,Quantity,Price\n" + "".join(f"2025-01-14,Buy,{row}\n" for row in rows)
    with pytest.raises(Refused, match="Which has the shares"):
        await load("portfolio", text)
    assert (await load("portfolio", text, answers={"Price column": "quantity"}))[1]["holdings"] == expected


async def test_holdings_may_stand_between_a_heading_and_totals(load):
    text = """
        Code,Avail Units,Last $,Chg %,Wgt %
        Ordinary shares,,,,
        ELM,100,0.35,1.1,7.2
        OAK,8,56.25,0.4,92.8
        Subtotal,,,1.5,100
        Total,,,1.5,100
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"ELM": "100", "OAK": "8"}


async def test_an_average_buy_price_is_a_cost(load):
    await load("portfolio", "Symbol,Quantity,Average Buy Price,Current Value\nKO,10,40.50,610.00\n")
    assert [(held.cost, held.price) for held in await ledger.holdings()] == [(405, 61)]


async def test_an_account_named_taxable_is_not_said_to_be_assumed_so(load):
    result, _ = await load("portfolio", "Account,Symbol,Quantity\nTaxable,KO,10\nJoint,KO,2\n")
    assert [note.split()[0] for note in result.notes if "taken to be taxable" in note] == ["Joint"]


async def test_a_tax_that_another_column_includes_is_not_asked_about(load):
    text = """
        Date,Type,Market,Amount,Rate,Fee AUD (inc GST),GST AUD,Total AUD
        2025-03-14,Buy,BTC/AUD,0.02,90000,18.00,1.64,1818.00
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"BTC-USD": "0.02"}
