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


async def test_a_remark_gives_no_ticker_to_cash(load):
    rows = ["Buy,KO,10,60,-600", "Deposit,,,,900", "Reward,,,,2", "Interest,,,,3", "Fee,,,,-1"]
    lines = [f"2025-01-15,{row},checked" for row in rows]
    result, _ = await load("portfolio", "\n".join(["Date,Action,Symbol,Quantity,Price,Amount,Remarks", *lines]))
    assert [row.ticker for row in result.sample] == ["KO", None, None, None, None]


async def test_a_separator_may_have_a_mark_on_each_side(load):
    _, state = await load("budget", "Date~|~Description~|~Amount~|~\n2025-03-14~|~Rent~|~-950.00~|~\n")
    assert state["money_out"] == "950.00"


@pytest.mark.parametrize(("charged", "refunded"), [("1.00", "-1.00"), ("-1.00", "1.00")])
async def test_the_balance_shows_a_fee_that_was_given_back(load, charged, refunded):
    text = f"""
        Date,Description,Amount,Fee,Balance
        2025-03-01,Baker,-5.00,0.00,500.00
        2025-03-02,Shop,-90.00,{charged},409.00
        2025-03-03,Shop refund,90.00,{refunded},500.00
    """
    _, state = await load("budget", text)
    assert (state["money_in"], state["money_out"]) == ("91.00", "96.00")


async def test_a_few_rows_with_a_running_balance_are_in_order(load):
    rows = "08/02/2023,Salary,900,900\n09/02/2023,Rent,-500,400\n08/05/2023,Grocer,-40,360\n"
    _, state = await load("budget", "Date,Description,Amount,Balance\n" + rows, currency="GBP")
    assert (state["first_date"], state["last_date"]) == ("2023-02-08", "2023-05-08")


async def test_a_card_that_names_its_spending_in_chinese(load):
    rows = "2025/01/05,（消费）书店,30.00\n2025/01/06,（退款）书店,-10.00\n2025/01/07,（消费）面馆,25.00\n"
    _, state = await load("budget", "交易日期,交易摘要,交易金额\n" + rows)
    assert (state["money_in"], state["money_out"]) == ("10.00", "55.00")


async def test_a_ticker_may_be_followed_by_its_market(load):
    rows = "2025-03-14,Buy,KO US,4,60.50\n2025-03-14,Buy,BP LN Equity,9,4.20\n"
    _, state = await load("portfolio", "Date,Action,FinancialInstrument,Quantity,Price\n" + rows)
    assert state["holdings"] == {"BP.L": "9", "KO": "4"}


async def test_names_of_columns_may_be_written_in_ascii(load):
    text = "Czas transakcji;Papier;Gielda;K/S;Ilosc;Kurs;Waluta\n14.03.2025;Wiaz SA;WWA-GPW;K;7;20,50;PLN\n"
    _, state = await load("portfolio", text)
    assert state["holdings"] == {"Wiaz SA": "7"}


async def test_the_result_of_a_position_moves_only_cash(load):
    text = """
        Type,Ticker,Time,Amount,Comment
        Stock purchase,KO,2025-01-15,-120.00,OPEN BUY 2 @ 60.00
        Close trade,OIL,2025-01-16,7.00,Profit of position #9
    """
    result, state = await load("portfolio", text)
    assert (state["holdings"], sum(row.amount for row in result.sample)) == ({"KO": "2"}, -113)


EXCHANGE = "Timestamp,Transaction Type,In/Out,Amount Fiat,Fiat,Amount Asset,Asset,Asset class,Spread\n"
EXCHANGE += "2024-01-15,buy,outgoing,900.00,EUR,0.5,ETH,Cryptocurrency,0.40\n"


@pytest.mark.parametrize(
    ("moves", "held"),
    [
        (["transfer,outgoing", "transfer(stake),incoming"], "0.5"),
        (["transfer(unstake),outgoing", "transfer,incoming"], "0.5"),
        (["transfer,incoming", "stake,outgoing"], "0.7"),
        (["unstake,incoming", "transfer,outgoing"], "0.3"),
    ],
)
async def test_a_transfer_that_is_one_side_of_staking_changes_nothing(load, moves, held):
    rows = "".join(f"2024-02-20,{move},400.00,EUR,0.2,ETH,Cryptocurrency,-\n" for move in moves)
    _, state = await load("portfolio", EXCHANGE + rows)
    assert state["holdings"] == {"ETH-USD": held}


async def test_a_metal_is_not_the_coin_of_that_name(load):
    rows = "2024-02-20,buy,outgoing,400.00,EUR,0.01,BTC,Cryptocurrency,-\n"
    rows += "2024-02-21,buy,outgoing,600.00,EUR,10.0,Gold,Metal,-\n"
    _, state = await load("portfolio", EXCHANGE + rows)
    assert state["holdings"] == {"BTC-USD": "0.01", "ETH-USD": "0.5", "Gold (no ticker)": "10"}


@pytest.mark.parametrize(
    "moves",
    [
        "2024-02-20,Transfer,0.5,BTC,0.5,BTC,0.001,BTC\n",
        "2024-02-20,Send,,,0.5,BTC,0.001,BTC\n2024-02-20,Receive,0.499,BTC,,,,\n",
    ],
)
async def test_a_move_between_wallets_costs_its_fee_once(load, moves):
    header = "Date,Type,Received Quantity,Received Currency,Sent Quantity,Sent Currency,Fee Amount,Fee Currency\n"
    _, state = await load("portfolio", header + "2024-01-15,Buy,1.0,BTC,30000,USD,,\n" + moves)
    assert state["holdings"] == {"BTC-USD": "0.999"}
