"""Habits of real exports that would change the money if they were taken at face value. The values are invented."""

from datetime import date
from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

PEAR = "US0378331005"


async def trades():
    return (await ledger.investments()).trades


async def test_a_trade_in_both_the_cash_table_and_the_securities_table_counts_once(load):
    text = """
        Date,Details,Amount,Balance
        14/03/2025,Deposit,900.00,900.00
        17/03/2025,Bought 10 World Tracker,-400.00,500.00
        17/04/2025,Bought 10 World Tracker,-400.00,100.00

        Date,Investment name,Quantity,Price,Cost
        19/03/2025,World Tracker (WRLD),10,40.00,400.00
        22/04/2025,World Tracker (WRLD),10,40.00,400.00
        20/05/2025,World Tracker (WRLD),10,40.00,400.00
        """
    assert (await load("portfolio", text, currency="GBP"))[1]["holdings"] == {"WRLD": "30"}


async def test_a_swiss_security_number_is_not_an_amount(load):
    text = f"""
        Abschluss;Typ;Valor;ISIN;Anzahl;Trans.-Preis;Trans.-Wert
        14.03.2025;Kauf;908440;{PEAR};4;25.50;102.00
        17.03.2025;Kauf;908440;{PEAR};2;26.00;52.00
        """
    await load("portfolio", text, currency="CHF")
    assert [trade.amount for trade in await trades()] == [-102, -52]


async def test_a_portuguese_valor_is_still_an_amount(load):
    await load(
        "portfolio", f"Data;Tipo;ISIN;Quantidade;Preço;Valor\n14/03/2025;Compra;{PEAR};4;25,00;101\n", currency="EUR"
    )
    assert [trade.amount for trade in await trades()] == [-101]


async def test_cash_in_the_column_of_shares_is_no_holding(load):
    text = f"""
        Date,Type,Description,ISIN,Quantity,Amount
        2025-03-13,Deposit,Standing order,,300,300.00
        2025-03-14,Buy,Pear,{PEAR},4,-102.00
        """
    assert (await load("portfolio", text))[1]["holdings"] == {PEAR: "4"}


async def test_an_amount_that_was_converted_is_not_in_the_prices_currency(load):
    text = """
        Date,Action,Symbol,Quantity,Currency,Price,Exchange rate,Amount
        2025-03-13,Buy,WALD.DE,2,EUR,50.00,,100.00
        2025-03-14,Buy,PEAR,5,USD,25.00,1.25,100.00
        2025-04-14,Dividend,PEAR,,USD,,1.20,3.00
        """
    await load("portfolio", text)
    assert [trade.currency for trade in await trades()] == ["EUR"] * 3


async def test_a_dividend_is_in_its_securitys_currency_where_every_trade_is(load):
    text = """
        Date,Action,Symbol,Instrument currency,Quantity,Price,Amount
        2025-03-12,Buy,PEAR,USD,5,25.00,-125.00
        2025-03-13,Buy,PEAR,USD,5,25.00,-125.00
        2025-03-14,Buy,WALD.DE,EUR,2,50.00,-100.00
        2025-04-14,Dividend,WALD.DE,EUR,,,3.00
        """
    await load("portfolio", text)
    assert (await trades())[-1].currency == "EUR"


async def test_a_corporate_action_takes_its_direction_from_another_column(load):
    text = """
        Date,Transaction type,Transfer type,Symbol,Quantity,Price,Amount
        2025-03-13,Buy,,PEAR,3,90.00,-270.00
        2025-04-14,Corporate action,SHARES_REDEEM,PEAR,3,90.00,-270.00
        2025-04-14,Corporate action,SHARES_DEPOSIT,PEAR,9,30.00,270.00
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"PEAR": "9"}


async def test_a_coin_converted_to_its_staked_form_is_still_held(load):
    text = """
        Timestamp,Transaction Type,Asset,Quantity Transacted,Price Currency,Price at Transaction,Subtotal,Notes
        2025-03-13 10:00:00,Buy,ETH,0.5,USD,2000,1000,
        2025-03-14 10:00:00,Convert,ETH,0.2,USD,2000,400,Converted 0.2 ETH to 0.2 ETH2
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"ETH-USD": "0.5"}


async def test_a_symbol_that_ends_in_its_markets_initial_is_that_markets(load):
    text = """
        Date,Action,Symbol,Description,Exchange,Quantity,Price,Amount
        2025-03-13,Buy,MAPL-C,MAPLE FUND,CAN,2,50.00,-100.00
        2025-03-14,Buy,PEAR-U,PEAR INC,USA,1,25.00,-25.00
        2025-04-14,Dividend,MAPL,MAPLE FUND,-,,,3.00
        """
    await load("portfolio", text)
    assert [trade.ticker for trade in await trades()] == ["MAPL.TO", "PEAR", "MAPL.TO"]


@pytest.mark.parametrize("names", ["Settlement Date,Trade Date/Time", "Valuta,Handelstag", "Data valuta,Operazione"])
async def test_the_day_of_the_trade_wins_over_that_of_settlement(load, names):
    await load("portfolio", f"{names},Action,Symbol,Quantity,Price\n2025-01-02,2024-12-30,Buy,PEAR,1,25\n")
    assert (await trades())[0].date == date(2024, 12, 30)


async def test_an_amount_shifted_under_its_currency_is_refused(load):
    text = """
        Date,Action,Amount,Currency,Symbol,Quantity
        2025-03-12,Deposit,,500,EUR,
        2025-03-13,Buy,-100.00,EUR,PEAR,4
        """
    with pytest.raises(Refused, match="line 2"):
        await load("portfolio", text)


async def test_rows_with_a_blank_action_are_asked_about_by_their_own_words(load):
    text = f"""
        Data,Descrizione,Titolo,Isin,Segno,Quantità,Prezzo,Controvalore
        2025-03-13,Compravendita,PEAR INC,{PEAR},A,4,25.00,100.00
        2025-03-14,Assegnazione,PEAR INC,{PEAR},,1,25.00,25.00
        2025-03-17,Ritiro,PEAR INC,{PEAR},,2,25.00,50.00
        """
    with pytest.raises(Refused) as refusal:
        await load("portfolio", text)
    assert [question.key for question in refusal.value.questions] == ["Assegnazione", "Ritiro"]


async def test_a_balance_before_each_row_is_not_a_debt(load):
    await load(
        "budget", "Date,Description,Amount,Balance\n2025-03-14,Cafe,-5.00,300.00\n2025-03-13,Pay,200.00,100.00\n"
    )
    assert [cash.amount for cash in await ledger.cash("budget")] == [Decimal(295)]


async def test_outgoing_and_incoming_amounts_are_told_by_a_word_of_their_names(load):
    text = """
        Datum der Buchung;Zweck;Kontobetrag ausgehend;Kontobetrag eingehend
        13.03.2025;Miete;700,00;0,00
        14.03.2025;Honorar;0,00;950,00
        """
    await load("budget", text)
    assert sorted(row.amount for row in await ledger.transactions()) == [-700, 950]


async def test_a_banks_own_codes_are_not_the_description(load):
    await load("budget", "Date,Reference,Debit,Credit,Ref A\n2025-03-13,POS,4.50,,CORNER BAKERY\n")
    assert [row.description for row in await ledger.transactions()] == ["CORNER BAKERY"]


async def test_a_column_for_the_card_used_shows_that_amounts_are_spending(load):
    await load("budget", "Merchant,Card used,Date,Amount\nZorblat,**** 0001,2025-03-13,12.00\n")
    assert [row.amount for row in await ledger.transactions()] == [-12]


async def test_a_coin_ledger_keeps_a_third_coins_fee_and_a_shares_dividend(load):
    text = """
        Date,Way,Base amount,Base currency,Base type,Quote amount,Quote currency,Fee amount,Fee currency
        2025-03-13,BUY,2.5,ETH,CRYPTO,0.1,BTC,0.02,BNB
        2025-03-14,BUY,4,PEAR,STOCK,100,USD,,
        2025-04-14,DIVIDEND,,PEAR,STOCK,3,USD,,
        """
    await load("portfolio", text)
    found = {(trade.kind, trade.ticker, trade.quantity) for trade in await trades()}
    assert {("transfer", "BNB-USD", Decimal("-0.02")), ("dividend", "PEAR", 0)} <= found


async def test_with_no_currency_named_that_of_the_exchanges_is_assumed(load):
    result, _ = await load("portfolio", "Date,Action,Symbol,Quantity,Price,Amount\n2025-03-14,Buy,WALD.DE,2,50,-100\n")
    assert [trade.currency for trade in await trades()] == ["EUR"]
    assert any("EUR was assumed" in note for note in result.notes)


async def test_a_column_of_expenses_and_income_signs_the_amounts(load):
    await load("budget", "Date,Description,Amount,Category\n2025-03-13,Zorblat,12,Expenses\n")
    assert [row.amount for row in await ledger.transactions()] == [-12]


@pytest.mark.parametrize(
    ("row", "shares", "cash"),
    [("0.25,40,10", "10.25", -420), ("10,0.5,5", "10", -415), ("0.25,,10", "10.25", -420), ("1,40,40", "10", -380)],
)
async def test_a_dividend_at_the_shares_price_bought_shares(load, row, shares, cash):
    text = f"Date,Fund,Type,Shares,Price,Amount\n2025-03-14,PEAR,Buy,10,42,420\n2025-06-16,PEAR,Dividend,{row}\n"
    assert (await load("portfolio", text))[1]["holdings"] == {"PEAR": shares}
    assert sum(trade.amount for trade in await trades()) == cash


@pytest.mark.parametrize(
    "text",
    [
        "Date,Action,Symbol,Quantity,Price,Amount\n2025-03-14,Buy,PEAR,1000,42,-420\n",
        "Date,Action,Symbol,Quantity,Price,Amount\n2025-03-14,Buy,PEAR,10,42,-42000\n",
        "Date,Action,Symbol,Quantity,Price,Amount\n2025-03-14,Buy,OAK.L,10,4,-40\n2025-03-17,Buy,OAK.L,900,4,-36\n",
        "Symbol,Quantity,Price,Value,Currency\nPEAR,1000,42,420,USD\nPLUM,10,5,50,USD\n",
    ],
)
async def test_a_figure_that_is_a_hundred_times_off_is_asked_about(load, text):
    with pytest.raises(Refused, match="does not come to"):
        await load("portfolio", text)


@pytest.mark.parametrize("rows", ["OAK,10,420,42,GBP\nPLUM,10,5,50,GBP", "OAK,10,420,42,\nELM,10,500,50,"])
async def test_prices_are_in_pence_where_the_currency_or_every_row_says_so(load, rows):
    await load("portfolio", f"Symbol,Quantity,Price,Value,Currency\n{rows}\n")
    assert Decimal("4.2") in [held.price for held in await ledger.holdings()]


async def test_a_coin_among_shares_does_not_make_them_coins(load):
    text = """
        Market,Code,Type,Date,Quantity,Price,Currency
        FX,BTC,Buy,2025-03-13,0.5,60000,USD
        NASDAQ,PEAR,Buy,2025-03-14,10,42,USD
        ASX,GUM,Buy,2025-03-14,20,3,AUD
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"BTC-USD": "0.5", "PEAR": "10", "GUM.AX": "20"}


async def test_a_plans_positions_and_history_are_one_account_under_the_funds_name(load):
    text = """
        Plan,Fund Name,Price,Shares,Total Value
        123456-01,College 2040 Portfolio,10,30,300

        Account Number,Trade Date,Transaction Type,Transaction Description,Investment Name,Share Price,Shares,Amount
        123456-01,2025-03-14,Contribution,Contribution by bank,College 2040 Portfolio,8,30,240
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"College 2040 Portfolio": "30"}


async def test_a_securities_table_in_a_banks_file_is_not_spending_again(load):
    text = """
        Buchungstag;Buchungstext;Umsatz in EUR
        14.03.2025;Kauf Weltfonds;-400,00

        Buchungstag;Stück;Bezeichnung;Kurs;Umsatz in EUR
        17.03.2025;10;Weltfonds;40,00;-400,00
        """
    await load("budget", text)
    assert [row.amount for row in await ledger.transactions()] == [-400]


async def test_a_rate_of_tax_does_not_make_a_payment_a_bond(load):
    await load("portfolio", "Date,Action,Symbol,Description,Amount\n2025-03-14,Tax,,Withheld at 30% for Feb 2025,-3\n")
    assert [trade.amount for trade in await trades()] == [-3]


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("Cryptocurrency,Amount,Type,Confirmed At\nBTC,1.5,Deposit,2025-03-14\nBTC,-1,Send,2025-03-15", "0.5"),
        ("Date,Type,Amount,Value\n2025-03-14,Buy,0.5 BTC,900.00 EUR\n2025-03-15,Deposit,9.00 EUR,", "0.5"),
        (
            "Date,Type,Origin Amount,Origin Currency,Destination Amount,Destination Currency\n"
            "2025-03-14,in,900,EUR,0.75,BTC\n2025-03-15,out,0.25,BTC,300,XRP",
            "0.5",
        ),
    ],
)
async def test_an_exchanges_coins_are_found_in_any_column(load, text, held):
    holdings = (await load("portfolio", text))[1]["holdings"]
    assert {ticker: Decimal(n) for ticker, n in holdings.items()} == {"BTC-USD": Decimal(held)}


async def test_a_trade_written_as_a_letter_a_quantity_and_a_ticker(load):
    text = "Date,Details,Debit,Credit\n2025-03-14,B 10 GUM @ 4.00,45,\n2025-03-17,S 4 GUM @ 5.00,,15\n"
    assert (await load("portfolio", text))[1]["holdings"] == {"GUM": "6"}


async def test_a_balance_before_each_row_shows_which_column_is_the_amount(load):
    text = "2025-03-13,Zorblat,100.50,-20.25\n2025-03-14,Payroll,80.25,500.00\n2025-03-15,Cafe,580.25,-4.10\n"
    await load("budget", text)
    assert [str(row.amount) for row in await ledger.transactions()] == ["-20.25", "500.00", "-4.10"]
    assert not await ledger.cash()


@pytest.mark.parametrize(
    ("kind", "text", "currency"),
    [
        ("budget", "Date,Sort Code,Description,Amount\n2025-03-13,11-22-33,Zorblat,-12", "GBP"),
        ("budget", "Bokföringsdag;Beskrivning;Belopp\n2025-03-13;Zorblat;-12,50", "SEK"),
        ("portfolio", "Name,ISIN,Quantity,Price\nWaldwerk,DE000A1EWWW0,2,50", "EUR"),
    ],
)
async def test_the_currency_that_is_assumed_follows_the_files_country(load, kind, text, currency):
    await load(kind, text)
    assert [account.currency for account in await ledger.accounts()] == [currency]


@pytest.mark.parametrize(
    "tags", ["/NAME/Zorblat BV/REMI/Order 7", "/CNTP/NL00/BANK/Zorblat BV/Ede/REMI/USTD//Order 7/"]
)
async def test_an_mt940s_tagged_details_give_the_name_and_the_purpose(load, tags):
    rows = f":61:2503140314D12,00NTRFNONREF\n:86:/TRTP/SEPA{tags}\n"
    await load("budget", f":20:1\n:25:123456\n:28C:1\n:60F:C250313EUR20,00\n{rows}:62F:C250314EUR8,00\n")
    assert [row.description for row in await ledger.transactions()] == ["Zorblat BV - Order 7"]


async def test_the_sign_of_a_value_tells_a_sale_and_figures_are_no_part_of_a_name(load):
    text = """
        Trade date,Description,Unit cost (p),Quantity,Value (£)
        2025-03-14,World Tracker 10 @ 400.0,400.0,10,-40.00
        2025-03-17,World Tracker 4 @ 500.0,500.0,4,20.00
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"World Tracker": "6"}


async def test_a_status_is_found_under_any_name(load):
    text = "Date,Type,Coin,Amount,Details\n2025-03-14,Deposit,BTC,1.5,approved / a\n2025-03-15,Send,BTC,-1,rejected / b"
    assert (await load("portfolio", text))[1]["holdings"] == {"BTC-USD": "1.5"}
    await load("budget", "Date,Payee,Amount,Outcome\n2025-03-13,Zorblat,-12,Approved\n2025-03-14,Cafe,-4,Declined")
    assert [row.amount for row in await ledger.transactions()] == [-12]


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Side,Filled,Price,Avg Price,Filled Time\nGUM,Buy,3,4.10,4,2025-03-14\nGUM,Buy,7,@MKT,4,2025-03-17",
        "date,transaction,description,amount\n2025-03-14,BUY,GUM - Gum Ltd: Bought 3.0 shares at $4.00 per share,-12\n"
        "2025-03-17,BUY,GUM - Gum Ltd: Bought 7.0 shares (executed at 2025-03-14),-28",
    ],
    ids=["a market order", "a sentence after its ticker"],
)
async def test_words_beside_a_trades_figures(load, text):
    await load("portfolio", text)
    assert [(held.ticker, held.quantity, held.cost) for held in await ledger.holdings()] == [("GUM", 10, 40)]


async def test_a_fee_in_shares_and_a_contribution_of_one_day_are_not_a_merger(load):
    text = """
        Date,Investment,Transaction Type,Amount,Shares
        2025-03-14,BOND POOL FUND,Contributions,200,20
        2025-04-14,BOND POOL FUND,Advisor Fee,-10,-1
        2025-04-14,WORLD POOL FUND,Contributions,500,10
        """
    await load("portfolio", text)
    assert [(held.quantity, held.cost) for held in await ledger.holdings()] == [(19, 190), (10, 500)]


async def test_cash_that_is_counted_as_a_quantity(load):
    await load("portfolio", "Symbol,Trade Date,Price,Quantity,Type\n$$CASH_TX,2025-03-14,,150,DEPOSIT\n")
    assert [(trade.kind, trade.amount) for trade in await trades()] == [("deposit", 150)]
