"""Files in the layouts of real brokers, with invented values."""

# ruff: noqa: E501
from datetime import date
from decimal import Decimal

import pytest

from orchestrator import ledger

BROKERS = {
    "e*trade positions": (
        """
        Account Summary
        Account,Net Account Value,Total Gain $,Total Gain %,Cash Purchasing Power
        "Roth IRA -2203",9000.00,100.00,1.1,700.25

        View Summary - All Positions
        Symbol,Security type(s),Sort by,Sort order,
        ,All,Symbol,Asc,

        Symbol,Last Price $,Change $,Change %,Quantity,Price Paid $,Day's Gain $,Total Gain $,Total Gain %,Value $
        BRK.B,500.00,1.00,0.2,4.0000,400.00,4.00,400.00,25.0,2000.00
        EXAMPLE BANK CD 3.85% 08/24/2026,99.99,--,--,5000.0000,100.00,0,-.50,-.01,4999.50
        QQQ Dec 31 '26 $600 Put,14.16,0.00,0.00,1.0000,50.35,.0000,-3619.00,-72.0,1416.00
        CASH,,,,,,,,,700.25,
        TOTAL,,,,,11635.00,4.00,-3219.50,-27.0,9115.75,

        Generated at Jun 21 2025 03:37 PM ET
        """,
        {"BRK-B": "4"},
        ["a single bond", "an option", "a total or a balance"],
    ),
    "e*trade activity": (
        """
        For Account:,####2641

        TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,Description
        06/20/25,Sold,EQ,F,-40,480.00,12.00,0,FORD MOTOR CO
        06/17/25,Sold To Open,OPTN,F Jul 18 '25 $13 Call,-1,24.33,0.25,0.67,CALL F 07/18/25 13.000
        05/30/25,Dividend,MF,VFIAX,0.25,-130.00,0,0,VANGUARD 500 REINVEST PRICE $520.00
        05/30/25,Dividend,MF,VFIAX,0,130.00,0,0,VANGUARD 500 RECORD 05/27/25
        05/02/25,Bought,EQ,F,100,-1000.00,10.00,0,FORD MOTOR CO
        05/01/25,Transfer,UNKNOWN, ,0,5000,0,0,ACH DEPOSIT
        """,
        {"F": "60", "VFIAX": "0.25"},
        ["an option"],
    ),
    "merrill positions": (
        """
        "COB Date","Security #","Symbol","CUSIP #","Security Description","Account Nickname","Account Registration","Account #","Quantity","Price ($)","Value ($)","Unrealized Gain/Loss ($)","Unrealized Gain/Loss (%)"
        "5/8/2025","001","ADBE","00724F101","ADOBE INC","--","Roth IRA-Edge","42X-49U23","1,250","240.00","300,000.00","(1,000.00)","(0.33)"
        "5/8/2025","002","--","990156937","ML DIRECT DEPOSIT PROGRM","--","Roth IRA-Edge","42X-49U23","157","1.00","157.00","--","--"
        "5/8/2025","003","--","912828YK0","U.S. TREASURY NOTE 1.375% OCT 15 2027","--","Roth IRA-Edge","42X-49U23","5,000","97.10","4,855.00","5.00","0.1"
        """,
        {"ADBE": "1250"},
        ["a single bond"],
    ),
    "merrill activity": (
        """
        Exported on: 08/11/2025 09:27 PM ET

        "Trade Date" ,"Settlement Date" ,"Account" ,"Description" ,"Type" ,"Symbol/ CUSIP" ,"Quantity" ,"Price" ,"Amount" ," "
        "07/31/2025" ,"07/31/2025" ,"CMA-Edge 50X-12345" ,"Bank Interest ML DIRECT DEPOSIT" ,"" ,"990156937" ,"" ,"" ,"$0.50" ,""
        "07/15/2025" ,"07/16/2025" ,"CMA-Edge 50X-12345" ,"Sale BEST BUY CO INC" ,"Trades/Securities" ,"BBY" ,"-3" ,"$70.00" ,"$210.00" ,""
        "07/07/2025" ,"07/08/2025" ,"CMA-Edge 50X-12345" ,"Purchase BEST BUY CO INC" ,"Trades/Securities" ,"BBY" ,"10" ,"$65.00" ,"-$650.00" ,""
        """,
        {"BBY": "7"},
        [],
    ),
    "trading 212": (
        """
        Action,Time,ISIN,Ticker,Name,No. of shares,Price / share,Currency (Price / share),Exchange rate,Result,Currency (Result),Total,Currency (Total),Withholding tax,Currency (Withholding tax)
        Deposit,2025-01-02 11:45:06.326,,,,,,,,,,3000.00,"EUR",,
        Market buy,2025-01-03 14:30:03,US67066G1040,NVDA,"Nvidia",2.5000000000,110.00,USD,1.1,,"EUR",250.00,"EUR",,
        Limit buy,2025-01-06 09:30:03,GB0007980591,BP,"BP",100.0000000000,420.00,GBX,84.0,,"EUR",500.00,"EUR",,
        Dividend (Dividend),2025-02-27 12:05:25,US67066G1040,NVDA,"Nvidia",2.5000000000,0.04,USD,Not available,,,0.09,"EUR",0.01,USD
        Stock split close,2025-03-10 06:00:00,US67066G1040,NVDA,"Nvidia",2.5000000000,110.00,USD,1.1,0.00,"EUR",250.00,"EUR",,
        Stock split open,2025-03-10 06:00:00,US67066G1040,NVDA,"Nvidia",25.0000000000,11.00,USD,1.1,,"EUR",250.00,"EUR",,
        Market sell,2025-04-01 14:30:05,US67066G1040,NVDA,"Nvidia",5.0000000000,13.20,USD,1.1,10.00,"EUR",60.00,"EUR",,
        """,
        {"BP.L": "100", "NVDA": "20"},
        [],
    ),
    "degiro trades": (
        """
        Datum,Tijd,Product,ISIN,Beurs,Uitvoeringsplaats,Aantal,Koers,,Lokale waarde,,Waarde,,Wisselkoers,Transactiekosten en/of,,Totaal,,Order ID
        02-06-2025,10:05,ASML HOLDING,NL0010273215,EAM,XAMS,-2,"612,40",EUR,"1224,80",EUR,"1224,80",EUR,,"-2,00",EUR,"1222,80",EUR,b
        14-03-2025,15:31,ASML HOLDING,NL0010273215,EAM,XAMS,5,"600,00",EUR,"-3000,00",EUR,"-3000,00",EUR,,"-2,00",EUR,"-3002,00",EUR,a
        """,
        {"NL0010273215": "3"},
        [],
    ),
    "degiro positions": (
        """
        Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
        CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"120,50","120,50"
        VANGUARD TOTAL WORLD,IE00BK5BQT80,12,"130,10",EUR,"1561,20","1561,20"
        """,
        {"IE00BK5BQT80": "12"},
        [],
    ),
    "revolut": (
        """
        Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate
        2025-01-02T08:00:00.1Z,,CASH TOP-UP,,,USD 900,USD,1.1
        2025-01-03T14:30:00.1Z,TSLA,BUY - MARKET,1.5,USD 400,USD 600,USD,1.1
        2025-02-03T08:00:00.1Z,TSLA,STOCK SPLIT,3,,USD 0,USD,1.1
        2025-03-03T08:00:00.1Z,TSLA,TRANSFER FROM REVOLUT TRADING LTD TO REVOLUT SECURITIES EUROPE UAB,4.5,,USD 0,USD,1.1
        """,
        {"TSLA": "4.5"},
        ["moved no money"],
    ),
    "fidelity options, bills and a split": (
        """
        Run Date,Action,Symbol,Description,Type,Quantity,Price ($),Commission ($),Fees ($),Amount ($),Cash Balance ($),Settlement Date
        06/20/2025, YOU BOUGHT UNITED STATES TREAS BILLS (Cash),912797KJ5, UNITED STATES TREAS BILLS ZERO CPN 0.00000% 03/20/2026,Cash,1000,97.5,,,-975,100,06/23/2025
        06/16/2025, YOU SOLD OPENING TRANSACTION CALL (NVDA) (Margin), -NVDA250718C150, CALL (NVDA) NVIDIA JUL 18 25 $150 (100 SHS),Margin,-1,2.1,0.65,0.02,209.33,1075,06/17/2025
        06/10/2025, DISTRIBUTION NVIDIA CORPORATION (NVDA) (Cash),NVDA, NVIDIA CORPORATION,Shares,90,,,,10880.00,865.67,
        05/14/2025, YOU BOUGHT SCHWAB US DIVIDEND EQUITY ETF (SCHD) (Cash),SCHD, SCHWAB US DIVIDEND EQUITY ETF,Cash,3,26,,,-78,865.67,05/15/2025
        05/13/2025, YOU BOUGHT NVIDIA CORPORATION (NVDA) (Cash),NVDA, NVIDIA CORPORATION,Cash,10,900,,,-9000,943.67,05/14/2025
        """,
        {"NVDA": "100", "SCHD": "3"},
        ["a single bond", "an option"],
    ),
    "robinhood options and a reverse split": (
        """
        "Activity Date","Process Date","Settle Date","Instrument","Description","Trans Code","Quantity","Price","Amount"
        "8/25/2025","8/25/2025","8/25/2025","GE","GE","SPR","10","",""
        "8/25/2025","8/25/2025","8/25/2025","GE","GE","SPR","80S","",""
        "7/18/2025","7/18/2025","7/18/2025","GE","Option Expiration for GE 7/18/2025 Call $20.00","OEXP","1S","",""
        "7/1/2025","7/1/2025","7/2/2025","GE","GE 7/18/2025 Call $20.00","BTO","1","$0.50","($50.00)"
        "6/13/2025","6/13/2025","6/16/2025","GE","GE","Buy","80","$10.00","($800.00)"
        """,
        {"GE": "10"},
        ["an option", "an option"],
    ),
    "schwab reverse split under a cusip": (
        """
        Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount
        06/16/2025,Reverse Split,890260854,EXAMPLE PHARMA XXXREVERSE SPLIT EFF: 06/16/25,-64,,,
        06/16/2025,Reverse Split,TNXP,EXAMPLE PHARMA,2,,,
        05/22/2025,Journaled Shares,VTI,VANGUARD TOTAL STOCK MARKET,7,$290.00,,
        05/13/2025,Buy,TNXP,EXAMPLE PHARMA,64,$1.50,,-$96.00
        """,
        {"TNXP": "2", "VTI": "7"},
        [],
    ),
    "schwab, several accounts": (
        """
        "Positions for All-Accounts as of 06:20 PM ET, 09/03/2025"

        "Individual ...111"
        "Symbol","Description","Quantity","Price","Market Value","Cost Basis","Security Type"
        "VTI","VANGUARD TOTAL STOCK MARKET","2","300","$600.00","$500.00","ETFs & Closed End Funds"
        "CASH","PATHWARD FINANCIAL","3","70","$210.00","$150.00","Equity"
        "AAPL 01/16/2026 200.00 C","CALL APPLE INC","1","5","$500.00","$400.00","Option"
        "Account Total","--","--","--","$1,310.00","$1,050.00","--"

        "Roth Contributory IRA ...222"
        "Symbol","Description","Quantity","Price","Market Value","Cost Basis","Security Type"
        "VTI","VANGUARD TOTAL STOCK MARKET","5","300","$1,500.00","$900.00","ETFs & Closed End Funds"
        "SWVXX","SCHWAB VALUE ADVANTAGE MONEY","50","1","$50.00","$50.00","Cash and Money Market"
        """,
        {"CASH": "3", "VTI": "7"},
        ["an option", "a total or a balance"],
    ),
    "interactive brokers": (
        """
        Statement,Header,Field Name,Field Value
        Statement,Data,Period,"June 1, 2025 - June 30, 2025"
        Account Information,Header,Field Name,Field Value
        Account Information,Data,Account,U1234567
        Cash Report,Header,Currency Summary,Currency,Total
        Cash Report,Data,Ending Cash,Base Currency Summary,150.5
        Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee
        Trades,Data,Order,Stocks,USD,NVDA,"2025-06-02, 10:00:00",3,1000,-3000,-1
        Trades,Data,Trade,Stocks,USD,NVDA,"2025-06-02, 10:00:00",3,1000,-3000,-1
        Trades,Data,Order,Stocks,EUR,SAP,"2025-06-03, 10:00:00",4,250,-1000,-3
        Trades,Data,Order,Equity and Index Options,USD,NVDA 18JUL25 150 C,"2025-06-12, 10:00:00",1,2,-200,-1
        Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,Quantity,Proceeds,Value
        Corporate Actions,Data,Stocks,USD,2025-06-10,"2025-06-09, 20:25:00","NVDA(US67066G1040) Split 10 for 1 (NVDA, NVIDIA CORP, US67066G1040)",27,0,0
        Change in Dividend Accruals,Header,Asset Category,Currency,Symbol,Date,Quantity,Gross Amount
        Change in Dividend Accruals,Data,Stocks,USD,NVDA,2025-06-11,30,0.3
        Financial Instrument Information,Header,Asset Category,Symbol,Description,Security ID,Listing Exch
        Financial Instrument Information,Data,Stocks,SAP,SAP SE,DE0007164600,IBIS
        """,
        {"NVDA": "30", "SAP.DE": "4"},
        ["a detail of the row above", "an option"],
    ),
    "typed lots": (
        """
        My shares
        Stock;Shares;Purchase date;Price
        aapl;10;15.01.2024;185,50
        NASDAQ:AAPL;5;20.06.2024;210
        brk.b;1.000;03.02.2023;310
        """,
        {"AAPL": "15", "BRK-B": "1000"},
        [],
    ),
    "yahoo finance lots": (
        """
        Symbol,Current Price,Date,Time,Change,Volume,Trade Date,Purchase Price,Quantity,Commission
        AAPL,250,2025/09/30,16:00 EDT,1,100,20240115,185.5,10,
        MSFT,500,2025/09/30,16:00 EDT,1,100,,400,3,
        """,
        {"AAPL": "10", "MSFT": "3"},
        [],
    ),
    "typed letters, a dividend and a currency": (
        """
        Date,Type,Ticker,Shares,Price
        2025-01-02,B,VTI,10,200
        2025-02-03,Dividend,VTI,10,0.9
        2025-02-04,S,VTI,4,210
        2025-02-05,B,EUR.USD,500,1.1
        """,
        {"VTI": "6"},
        ["a currency trade"],
    ),
    "typed with no header": ("VTI,10\nBND,2.5\n", {"BND": "2.5", "VTI": "10"}, []),
    "typed bond fund": (
        "Ticker,Shares,Asset class\nBND,10,Bonds\nSGOV,3,Cash\nBTC,0.5,Crypto\n",
        {"BND": "10", "BTC-USD": "0.5", "SGOV": "3"},
        [],
    ),
}
BOOKKEEPING = {"outside the table of records", "a section with no new records"}


@pytest.mark.parametrize("broker", BROKERS)
async def test_a_brokers_layout_is_read_by_its_meaning(load, broker):
    text, holdings, reasons = BROKERS[broker]
    result, state = await load("portfolio", text)
    assert state["holdings"] == holdings
    assert [row.reason for row in result.set_aside if row.reason not in BOOKKEEPING] == reasons


@pytest.mark.parametrize(
    ("broker", "cost", "cash", "as_of"),
    [("e*trade positions", 1600, "700.25", date(2025, 6, 21)), ("merrill positions", 301_000, "157", date(2025, 5, 8))],
)
async def test_a_positions_file_gives_the_cost_the_cash_the_day_and_the_account_type(load, broker, cost, cash, as_of):
    await load("portfolio", BROKERS[broker][0])
    (held,) = await ledger.holdings()
    assert (held.cost, held.as_of, held.account_type) == (cost, as_of, "roth")
    assert [balance.amount for balance in await ledger.cash()] == [Decimal(cash)]
    assert not any(map(str.isdigit, held.account))


async def test_each_block_of_a_file_is_its_own_account(load):
    await load("portfolio", BROKERS["schwab, several accounts"][0])
    found = [(h.account, h.account_type, h.quantity, h.as_of) for h in await ledger.holdings() if h.ticker == "VTI"]
    assert found == [
        ("Individual", "taxable", 2, date(2025, 9, 3)),
        ("Roth Contributory IRA", "roth", 5, date(2025, 9, 3)),
    ]


async def test_a_split_keeps_the_cost_and_the_date_in_the_currency_paid(load):
    await load("portfolio", BROKERS["trading 212"][0])
    nvidia = (await ledger.holdings())[1]
    assert (nvidia.currency, nvidia.lots) == ("EUR", (ledger.Lot(20, 200, date(2025, 1, 3)),))


async def test_a_commission_listed_apart_is_part_of_the_cost(load):
    await load("portfolio", BROKERS["interactive brokers"][0])
    assert [(h.cost, h.currency) for h in await ledger.holdings()] == [(3001, "USD"), (1003, "EUR")]
    assert [cash.amount for cash in await ledger.cash()] == [Decimal("150.5")]


async def test_a_price_beside_a_purchase_date_is_the_cost(load):
    await load("portfolio", BROKERS["typed lots"][0])
    assert (await ledger.holdings())[0].lots == (
        ledger.Lot(10, 1855, date(2024, 1, 15)),
        ledger.Lot(5, 1050, date(2024, 6, 20)),
    )


async def test_an_isin_can_be_given_its_ticker_once(load):
    text = BROKERS["degiro trades"][0]
    result, _ = await load("portfolio", text)
    assert any("NL0010273215" in note and "rename" in note for note in result.notes)
    await ledger.rename_security("NL0010273215", "asml.as")
    result, state = await load("portfolio", text)
    assert (result.added, state["holdings"]) == (0, {"ASML.AS": "3"})


async def test_a_history_that_starts_late_is_pointed_out(load):
    result, state = await load("portfolio", "Date,Action,Ticker,Shares,Price\n2025-01-02,Sell,KO,5,60\n")
    assert state["holdings"] == {}
    assert any("sold more KO" in note for note in result.notes)


async def test_a_british_file_gives_its_ticker_as_a_code_and_its_price_in_pence(load):
    text = """
        Code,Stock,Units held,Price (pence),Value (£),Cost (£)
        BP.,BP Plc Ordinary US$0.25,"1,000",436.20,"4,362.00","4,700.00"
        ,Totals,,,"4,362.00","4,700.00"
        """
    await load("portfolio", text, name="Stocks and Shares ISA.csv")
    (held,) = await ledger.holdings()
    assert (held.ticker, held.quantity, held.price, held.cost) == ("BP.L", 1000, Decimal("4.362"), 4700)
    assert (held.currency, held.account_type) == ("GBP", "roth")
