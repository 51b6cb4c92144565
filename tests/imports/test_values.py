"""Columns whose names are unknown or misleading, told by their values."""

from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused


async def held():
    return {each.ticker: (each.quantity, each.cost) for each in await ledger.holdings()}


def holding(shares, cost):
    return Decimal(shares), Decimal(cost)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            """
            time,what,type,delta,amount
            2025-01-14 10:00:00,Funding,EUR,900,900
            2025-01-15 11:00:00,Order,EUR,-500,400
            2025-01-15 11:00:00,Order,BTC,0.01,0.01
            2025-01-15 11:00:00,Order,BTC,-0.0001,0.0099
            """,
            {"BTC-USD": holding("0.0099", 500)},
            id="each coin's balance proves the change",
        ),
        pytest.param(
            """
            time,what,type,delta,amount
            45671.25,Funding,EUR,900,900
            45672.5,Order,EUR,−500,400
            45672.5,Order,BTC,0.01,0.01
            45672.5,Order,BTC,−0.0001,0.0099
            """,
            {"BTC-USD": holding("0.0099", 500)},
            id="also as a spreadsheet leaves it",
        ),
        pytest.param(
            """
            Date,Type,Currency,BTC before fee,Sum after fee,Unit,Moved,Left
            2025-01-14,Purchase,BTC,0.02,995.00,EUR,0.0199,0.0199
            2025-01-15,Purchase,BTC,0.01,497.50,EUR,0.0099,0.0298
            2025-01-16,Purchase,BTC,0.01,497.50,EUR,0.0099,0.0397
            """,
            {"BTC-USD": holding("0.0397", 1990)},
            id="and what was paid stands beside its currency",
        ),
        pytest.param(
            "date,book,side,minor,major,price\n2025-01-14,btc_eur,buy,500.00,0.01,50000\n",
            {"BTC-USD": holding("0.01", 500)},
            id="the price multiplies the coins to the amount",
        ),
        pytest.param(
            "Date,Market,Type,Quantity,Limit,Price\n2025-01-14,USD-BTC,LIMIT_BUY,0.01,50000,500\n",
            {"BTC-USD": holding("0.01", 500)},
            id="a price that is the total, of a pair written backwards",
        ),
        pytest.param(
            "Date,Action,Symbol,Quantity,Zorp,Price\n2025-01-14,Buy,KO,4,60.50,242.00\n",
            {"KO": holding(4, 242)},
            id="a price of shares that is the total",
        ),
        pytest.param(
            "type,fiat_currency,amount_fiat,amount_btc,rate,date\nBUY,CAD,500.00,0.01,50000,2025-01-14\n",
            {"BTC-USD": holding("0.01", 500)},
            id="a coin in a name's small letters",
        ),
        pytest.param(
            "Event,Date,Total USD,Transaction USD,Unit Count,Asset Type\npurchase,2025-01-14,500,500,0.01,BTC\n",
            {"BTC-USD": holding("0.01", 500)},
            id="a type of asset that is the asset",
        ),
        pytest.param(
            """
            Time,Type,Asset,Quantity,Total,Currency
            25-01-09 10:00:00,Buy,ETH,0.5,900,EUR
            25-01-13 10:00:00,Buy,SOL,2.5,300,EUR
            25-01-14 10:00:00,Buy,CBETH,0.1,200,EUR
            """,
            {"ETH-USD": holding("0.5", 900), "SOL-USD": holding("2.5", 300), "CBETH-USD": holding("0.1", 200)},
            id="a coin whose code ends in another's, with the year first",
        ),
        pytest.param(
            """
            Date,Ticker,Quantity,Price,Cost,Market Value
            2025-01-14,KO,4,60,240,280
            2025-01-16,KO,2,62,124,140
            """,
            {"KO": holding(6, 364)},
            id="lots that are valued at one price are no snapshots",
        ),
        pytest.param(
            "Date,Symbol,Side,Quantity,Entry Price,Exit Price\n2025-01-14,KO,Buy,4,60,62\n2025-01-15,PEP,Buy,2,150,\n",
            {"PEP": holding(2, 300)},
            id="a journal's row with an exit is closed",
        ),
        pytest.param(
            "Ticker,Entry Date,Entry Price,Shares,Status\nKO,2025-01-14,60,4,closed\nPEP,2025-01-15,150,2,open\n",
            {"PEP": holding(2, 300)},
            id="and so is one that says so",
        ),
    ],
)
async def test_values_prove_the_reading(load, text, expected):
    await load("portfolio", text)
    assert await held() == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["0.004,20000,JPY"], holding("0.004", 20000)),
        (["0.01,500,EUR", "0.04,2100,EUR"], holding("0.05", 2600)),
    ],
)
async def test_a_price_that_may_be_the_total_is_asked_about(load, rows, expected):
    text = "Time,Type,Coin,Amount,Price,Currency\n" + "".join(f"2025-01-14,Buy,BTC,{row}\n" for row in rows)
    with pytest.raises(Refused, match="Price could be for one share or for all"):
        await load("portfolio", text)
    await load("portfolio", text, answers={"Price column": "amount"})
    assert await held() == {"BTC-USD": expected}


async def test_a_cost_basis_as_small_as_a_price_is_asked_about(load):
    text = "Ticker,Quantity,Cost Basis\nKO,5,60\nPEP,3,150\nVTI,2,280\n"
    with pytest.raises(Refused, match="Cost Basis could be for one share or for all"):
        await load("portfolio", text)
    await load("portfolio", text, answers={"Cost Basis": "each"})
    assert await held() == {"KO": holding(5, 300), "PEP": holding(3, 450), "VTI": holding(2, 560)}


async def test_a_total_too_short_to_show_its_fee_goes_by_the_other_rows(load):
    text = """
        Time,Pair,Side,Price,Amount,Total,Fee
        2025-01-14,LTC/BTC,Buy,0.006,2,0.012,0.004LTC
        2025-01-15,LTC/BTC,Sell,0.00609,1,0.0060,0.00001BTC
        2025-01-13,BTC/EUR,Buy,50000,0.1,5000,0
        """
    assert (await load("portfolio", text))[1]["holdings"] == {"BTC-USD": "0.09399", "LTC-USD": "0.996"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Date,Pair,Side,Price,Quantity\n2025-01-14,PERP_BTC_USDT,Buy,9000,0.5\n2025-01-15,BTC/EUR,Buy,9000,0.5\n",
         "a derivative"),
        ("ISIN,Quantity,Price,Currency\nDE0001102580,1000,98.5,%\nDE0005557508,5,14.80,EUR\n", "a single bond"),
    ],
)  # fmt: skip
async def test_what_is_no_share_or_coin_is_set_aside(load, text, reason):
    result, state = await load("portfolio", text)
    assert ([row.reason for row in result.set_aside], len(state["holdings"])) == ([reason], 1)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            "Symbol,Name,Quantity,Price\nKO,Cola,4,60\n\nSymbol,Name,Zorp,Price\nPEP,Pepsi,2,150\n",
            "looks like a record",
        ),
        (
            "Date,Action,Zorp,ISIN,Quantity,Price\n2025-01-14,Buy,Cola,US1912161007,4,60\n2025-01-15,Sell,Cola,,1,62\n",
            "the sell of 1 names no security",
        ),
        (
            "Date,Type,Coin,Quantity,Price,Fee\n2025-01-14,Buy,BTC,0.5,900,2\n2025-01-15,Buy,ETH,,90,2\n",
            "ETH has no quantity",
        ),
        (
            "Date,Type,Coin,Quantity,Price\n" + "2025-01-14,Buy,BTC,0.5,900\n" * 4 + "2025-01-15,Buy,<ETH>,2,90\n",
            "not a coin",
        ),
        ("Symbol,Quantity\nPEP,2\n<b>KO</b>,4\n", "is not a ticker"),
    ],
)
async def test_a_row_of_shares_is_not_left_out_unasked(load, text, problem):
    with pytest.raises(Refused, match=problem):
        await load("portfolio", text)


async def test_a_markets_volume_is_no_quantity(load):
    with pytest.raises(Refused, match="which columns hold a ticker and a quantity"):
        await load("portfolio", "Symbol,Price,High,Low,Volume\nKO,60,61,59,120000\n")


@pytest.mark.parametrize(
    ("text", "came", "went"),
    [
        ("2025-03-20,Elm,-48.00,9550.00\n2025-03-14,Oak,97.90,9433.00\n2025-03-02,Ash,-9.00,9930.00\n", "97.9", "57"),
        ("Date;Description;Amount;Rate\n2025-03-14;Elm;-3.300;0.977273\n", "0", "3.3"),
        ("Date,Description,Amount\n2025-03-20,BALANCE,540.15\n2025-03-14,Elm,-4.00\n2025-03-15,Oak,-5.00\n", "0", "9"),
    ],
    ids=["a balance with rows missing", "a decimal mark in an unread column", "a balance among the rows"],
)
async def test_a_banks_values_prove_the_reading(load, text, came, went):
    _, state = await load("budget", text)
    assert (Decimal(state["money_in"]), Decimal(state["money_out"])) == (Decimal(came), Decimal(went))


async def test_signs_that_the_only_telling_row_contradicts_are_asked_about(load):
    with pytest.raises(Refused, match="--spending"):
        await load("budget", "Date,Description,Amount\n2025-03-14,Elm,15.90\n2025-03-15,Refund,-9.00\n")


async def test_unsigned_cash_goes_the_way_of_its_words(load):
    text = """
        Date,Type,Symbol,Quantity,Amount
        2025-01-13,cash_in,,,500
        2025-01-14,Buy,KO,4,240
        2025-01-15,Commission,KO,,5
        2025-01-16,Commission refund,KO,,2
        2025-01-17,cash_out,,,100
        """
    result, _ = await load("portfolio", text)
    assert [trade.amount for trade in result.sample] == [500, -240, -5, 2, -100]
