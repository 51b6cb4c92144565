"""With any one name or word unknown, a file gives the same result or a question."""

from datetime import date
from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

HISTORY = """Date,Action,Symbol,Description,Quantity,Price,Fee,Amount,Balance
2025-01-14,Deposit,,Funds,,,,2000.00,2000.00
2025-01-15,Buy,KO,Coca-Cola,10,60.50,4.95,-609.95,1390.05
2025-01-16,Buy,PEP,PepsiCo,4,150.25,4.95,-605.95,784.10
2025-01-17,Buy,MNST,Monster,3,50.10,4.95,-155.25,628.85
2025-02-17,Sell,KO,Coca-Cola,4,62.25,4.95,244.05,872.90
"""
BARE = "Date,Action,Symbol,Quantity,Price\n2025-01-15,Buy,KO,10,60\n2025-01-16,Buy,PEP,4,150\n"
SIDES = "Date,Description,Debit,Credit\n2025-03-14,Payroll,0,900\n2025-03-15,Cafe,4,0\n2025-03-16,Fuel,40,0\n"
MARKED = (
    "Date,Description,Amount,Type\n2025-03-14,Ashgrove,900.00,CR\n2025-03-15,Elm,4.00,DR\n2025-03-16,Oak,40.00,DR\n"
)


async def held():
    return {each.ticker: (each.quantity, each.cost) for each in await ledger.holdings()}


@pytest.mark.parametrize("word", [*HISTORY.splitlines()[0].split(","), "Buy", "Deposit"])
async def test_a_history_that_adds_up_is_read_with_any_one_word_unknown(load, word):
    await load("portfolio", HISTORY.replace(word, "Zorp"))
    assert await held() == {
        "KO": (6, Decimal("365.97")),
        "PEP": (4, Decimal("605.95")),
        "MNST": (3, Decimal("155.25")),
    }


@pytest.mark.parametrize(
    ("kind", "text", "word", "answer"),
    [
        ("portfolio", BARE, "Price", {"Zorp column": "price"}),
        ("budget", SIDES, "Debit", {"Zorp column": "debit"}),
        ("budget", SIDES, "Credit", {"Zorp column": "credit"}),
        ("budget", MARKED, "DR", {"Zorp": "out"}),
    ],
)
async def test_what_nothing_proves_is_asked_about(load, kind, text, word, answer):
    with pytest.raises(Refused, match="Zorp"):
        await load(kind, text.replace(word, "Zorp"))
    _, state = await load(kind, text.replace(word, "Zorp"), answers=answer)
    if kind == "portfolio":
        assert await held() == {"KO": (10, 600), "PEP": (4, 600)}
    else:
        assert (state["money_in"], state["money_out"]) == ("900.00", "44.00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "Date,Symbol,Quantity,Price,Amount,Balance\n2025-01-14,KO,2,50,100,900\n"
            "2025-01-15,KO,10,50,500,400\n2025-01-16,KO,4,55,220,620\n2025-01-17,PEP,1,150,150,470\n",
            {"KO": (8, 400), "PEP": (1, 150)},
            id="the balance tells a sale",
        ),
        pytest.param(
            "Date,Action,Symbol,Quantity,Price,Fee,Amount,Balance\n2025-01-14,Deposit,,,,,900,900\n"
            "2025-01-15,Buy,KO,10,50,5,-500,400\n2025-01-15,Fee,,,,,-5,395\n",
            {"KO": (10, 500)},
            id="the balance shows that a fee has its own row",
        ),
        pytest.param(
            "Date,Symbol,Quantity,Zorp,Debit,Credit\n2025-01-15,KO,10,50.50,505.00,\n2025-01-16,KO,4,55.50,,222.00\n",
            {"KO": (6, 303)},
            id="an unnamed price beside two sides",
        ),
        pytest.param(
            "2025-01-15,Buy,KO,10,60.50,-605.00\n2025-01-16,Buy,PEP,4,150.25,-601.00\n2025-02-17,Sell,KO,4,62.25,249.00\n",
            {"KO": (6, 363), "PEP": (4, 601)},
            id="no header",
        ),
        pytest.param(
            "Date,Action,Symbol,Quantity,Price\n2025-01-15,Sell Short,KO,6,60\n2025-01-16,Buy,KO,10,50\n",
            {"KO": (4, 200)},
            id="a plain purchase covers a short sale",
        ),
        pytest.param(
            "Date,Action,Symbol,Quantity,FairMarketValuePrice,NetSharesDeposited\n2025-01-15,Lapse,KO,30,,\n,,,,$60.00,18\n",
            {"KO": (18, 1080)},
            id="an award's net shares on a second row",
        ),
        pytest.param(
            "Date,Side,Symbol,Qty,Strike,Price\n2025-01-15,BUY,KO,2,65,1.10\n2025-01-16,BUY,KO,10,,60\n",
            {"KO": (10, 600)},
            id="an option under its share's symbol",
        ),
        pytest.param(
            "Date,Action,Security,Shares,Amount/Share\n2025-01-15,Buy,KO,10,60\n",
            {"KO": (10, 600)},
            id="amount a share",
        ),
        pytest.param(
            "Date,Details,Amount\n2025-01-14,Bought .5 Elm Index Fund,-50.00\n"
            "2025-01-15,Bought 3 Elm Index Fund,-300.00\n"
            "Date,Investment Name,Transaction Details,Quantity,Price,Cost\n"
            "2025-01-16,Elm Index Fund,Bought 3 Elm Index Fund,3,100.0001,300.0003\n",
            {"Elm Index Fund": (Decimal("3.5"), 350)},
            id="a trade restated unrounded",
        ),
        pytest.param(
            "Date,Investment Name,Transaction Details,Quantity,Price\n2025-01-15,Elm Index Fund,Bought 3 Elm,3,100\n"
            "2025-01-16,Elm Index Fund,Sold 1 Elm,1,110\n",
            {"Elm Index Fund": (2, 200)},
            id="the action in a second description",
        ),
        pytest.param(
            "Datum,Product,ISIN,Omschrijving,Mutatie,,Saldo,\n"
            '15-01-2025,Coke,US1912161007,"Koop 2 @ 60,5 USD",USD,-121.00,USD,0\n'
            '16-01-2025,Coke,US1912161007,"Koop 3 @ 60,5 USD",USD,"-181,50",USD,0\n',
            {"US1912161007": (5, Decimal("302.50"))},
            id="one name over a currency and its figures",
        ),
        pytest.param(
            "Buchtag;ISIN;Nominal;Buchungsinformation;Kurs\n15.01.2025;US1912161007;10,000;Kauf;60,500\n",
            {"US1912161007": (10, 605)},
            id="three places after a German comma",
        ),
        pytest.param(
            "Time,Type,Coin,Change\n1736942400,Deposit,BUSD,25\n1737028800000,Deposit,BTC,0.5\n",
            {"BUSD-USD": (25, None), "BTC-USD": (Decimal("0.5"), None)},
            id="Unix times and a coin that ends in USD",
        ),
        pytest.param(
            "Date,Type,Asset,Amount,Price (EUR),Fee,Fee (EUR),Value (EUR)\n2025-01-15,Buy,ETH,2.0,2000,0.01,20,4000\n",
            {"ETH-USD": (Decimal("1.99"), 4000)},
            id="one fee in two units",
        ),
        pytest.param(
            "Date,Amount,Price,Fees,Final Amount\n2025-01-15,510.00 EUR,2000.0 ETH/EUR,10.00 EUR,0.25 ETH\n",
            {"ETH-USD": (Decimal("0.25"), 510)},
            id="a rate shows that the fee is included",
        ),
        pytest.param(
            "Date,Type,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency\n"
            "2025-01-14,Deposit,,,1,BNB,,\n2025-01-15,Trade,500,EUR,0.25,ETH,0.1,BNB\n",
            {"ETH-USD": (Decimal("0.25"), 500), "BNB-USD": (Decimal("0.9"), None)},
            id="a fee in a third coin",
        ),
        pytest.param(
            "Date,Action,Symbol,Security Description,Security Type,Quantity,Price,Amount\n"
            "2025-01-15,Buy,G12345678,Elm Corp,Cash,5,10,-50\n"
            "2025-02-17,Merger,G12345678,Elm Corp,Cash,-5,,\n2025-02-17,Merger,KO,Coca-Cola,Cash,2,,\n",
            {"KO": (2, 50)},
            id="a merger in a cash account",
        ),
        pytest.param(
            "Date,Action,Symbol,Quantity,Price\n2025-01-15,Withhold-to-cover,KO,10,60\n",
            {"KO": (10, 600)},
            id="cover is no short sale",
        ),
        pytest.param(
            "Date,Type,Description,Fees,Amount\n2025-01-15,BUY,BOUGHT +KO 10 @60.00,5,-605.00\n",
            {"KO": (10, 605)},
            id="the symbol before the quantity",
        ),
        pytest.param(
            "Date,Market,Type,Price,Amount,Total,Fee,Base Total Less Fee\n"
            "2025-01-15,ETH/EUR,Buy,2000,2.0,4000,0.5%,-4000\n",
            {"ETH-USD": (Decimal("1.99"), 4000)},
            id="a fee in percent",
        ),
        pytest.param(
            "Date,Type,Amount Debited,Debit Currency,Amount Credited,Credit Currency\n"
            "2025-01-15,exchange,900,CAD,0.01,BTC\n",
            {"BTC-USD": (Decimal("0.01"), 900)},
            id="debited and credited",
        ),
        pytest.param(
            "Date,Type,Amount,Coin\n2025-01-15,Deposit,7,ZORP\n", {"ZORP-USD": (7, None)}, id="an unknown coin"
        ),
    ],
)
async def test_values_settle_what_names_leave_open(load, text, expected):
    await load("portfolio", text)
    assert await held() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,Currency,Type,Buy Amount,Sell Amount\n2025-01-15,BTC,Sell,900,0.5\n", "both sides of the trade"),
        ("Date,Action,ISIN,Quantity,Price\n2025-01-15,Buy,,10,60\n2025-01-16,Deposit,,,5\n", "which security"),
    ],
)
async def test_a_trade_whose_security_is_not_shown_is_refused(load, text, cause):
    with pytest.raises(Refused, match=cause):
        await load("portfolio", text)


@pytest.mark.parametrize(
    ("text", "day", "currency"),
    [
        ("Date,Description,Amount\n03/04/2025,FASTER PAYMENT TO ELM,-5.00\n", date(2025, 4, 3), "GBP"),
        ("Date,Description,Amount\n03/04/2025,Cafe,-£5.00\n", date(2025, 4, 3), "GBP"),
        ("Date,Description,Amount\n03/04/2025,Zelle to Elm,-5.00\n", date(2025, 3, 4), "USD"),
        (
            "Date,Description,Amount,Pending\n2025-03-04,Cafe,-5.00,false\n2025-03-05,Fuel,-9.00,true\n",
            date(2025, 3, 4),
            "USD",
        ),
    ],
)
async def test_a_banks_words_tell_its_country_and_what_is_pending(load, text, day, currency):
    await load("budget", text)
    assert [(row.date, row.currency) for row in await ledger.transactions()] == [(day, currency)]
