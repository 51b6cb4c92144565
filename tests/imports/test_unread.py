"""No column or word that could change what is held goes unread, and two securities are never held as one."""

from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

ESTONIAN = "Date,Tehing,Symbol,Quantity,Price{}\n2025-01-08,Ost,KO,5,60.00{}\n2025-02-18,Müük,PEP,2,150.00{}\n"
COINS = (
    "Date,Tehing,Coin,Quantity,Price,Currency\n2025-01-08,Ost,BTC,0.5,90000,EUR\n2025-02-18,Müük,BTC,0.2,95000,EUR\n"
)
LONG = "Harbour Mutual Nifty Next Fifty Equal Weight Index Fund Direct Plan"


async def held():
    return {each.ticker: each.quantity for each in await ledger.holdings()}


@pytest.mark.parametrize(
    "text",
    [ESTONIAN.format("", "", ""), ESTONIAN.format(",Amount", ",300.00", ",-300.00"), COINS],
    ids=["unsigned", "sales with a minus", "coins"],
)
async def test_rows_are_not_purchases_while_a_column_could_say_otherwise(load, text):
    with pytest.raises(Refused, match="Tehing holds Müük, Ost"):
        await load("portfolio", text)


async def test_the_answers_about_a_foreign_action_column_are_followed(load):
    text = ESTONIAN.format("", "", "").replace("PEP", "KO")
    await load("portfolio", text, answers={"Tehing": "action", "Ost": "buy", "Müük": "sell"})
    assert await held() == {"KO": 3}


@pytest.mark.parametrize(
    ("text", "holdings"),
    [
        (ESTONIAN.format(",Amount", ",-300.00", ",300.00").replace("PEP,2", "KO,-2"), {"KO": "3"}),
        ("Date,Sector,Symbol,Quantity,Price\n2025-01-08,Drinks,KO,5,60.00\n", {"KO": "5"}),
        ("Fund,Units,Price\nNorth World Index (NTH),10,2.00\nNorth Gilt Index (NTH),5,1.50\n",
         {"North World Index (NTH)": "10", "North Gilt Index (NTH)": "5"}),
        ("Fund,Units,Price\nApple Inc (AAPL),10,200.00\nCoca Cola (KO),5,60.00\n", {"AAPL": "10", "KO": "5"}),
        (f"Scheme name,Units,NAV\n{LONG} Growth,10,20.00\n{LONG} Payout,5,18.00\n",
         {f"{LONG} Growth": "10", f"{LONG} Payout": "5"}),
        ("Date,Investment,Transaction Type,Amount,Shares\n2025-01-15,NORTH PRIME CASH COWS,Contribution,120.00,4.5\n",
         {"NORTH PRIME CASH COWS": "4.5"}),
        ("Date,Action,Symbol,Zorp,Price,Amount,Total Shares\n2025-01-08,Buy,KO,5,60.00,300.00,5\n"
         "2025-02-18,Buy,KO,2,70.00,140.00,7\n2025-03-18,Buy,KO,3,70.00,210.00,10\n", {"KO": "10"}),
        ("Pay date,Symbol,Shares,Dividend per share,Amount\n2025-04-01,KO,100,0.51,51.00\n", {}),
        ("Date,Action,Symbol,Quantity,Price,Amount\n2025-01-08,Buy,KO,50,60.00,-3000.00\n"
         "2025-04-01,Dividend,KO,50,,-3.83\n", {"KO": "50"}),
        ("Instrument,Units,Price\nNYSE,,\nKO.NYSE,2,60.00\nTSX,,\nRY.TSX,4,150.00\n", {"KO": "2", "RY.TO": "4"}),
        ("Date,Type,Asset,Amount,Price,Fee,Fee Asset,Total\n2025-01-15,Buy,BTC,0.5,42000.00,12.50,USD,21012.50\n"
         "2025-10-05,Deposit,ETH,1.5,,,,\n2025-11-05,Deposit,sats,5000,,,,\n",
         {"BTC-USD": "0.50005", "ETH-USD": "1.5"}),
    ],
    ids=["signs prove it", "a sector", "a manager's code", "tickers in brackets", "long names", "cash in a name",
         "a running total", "a list of dividends", "tax on a dividend", "groups by market", "satoshis"],
)  # fmt: skip
async def test_what_the_file_proves_is_read_with_no_question(load, text, holdings):
    await load("portfolio", text)
    assert await held() == {ticker: Decimal(shares) for ticker, shares in holdings.items()}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Symbol,Name,Quantity,Price\nISA,North World,10,20.00\nISA,North Gilt,5,1.50\n", "held as one security"),
        ("Date,Action,Zorp,Description,Quantity,Price\n2025-01-08,Buy,KO,5 at market,5,60.00\n"
         "2025-02-18,Sell,KO,2 at limit,2,70.00\n2025-02-19,Buy,PG,1 at limit,1,150.00\n", "Are these the tickers"),
        ("Symbol,Quantity,Cost per share,Date acquired,Zorp\nKO,5,60.00,2024-01-18,2025-02-18\n", "sold then"),
        ("Symbol,Quantity,Price,Zorp\nKO,5,70.00,60.00\n", "60.00 under Zorp"),
        ("Date,Symbol,Event,Amount\n2025-01-08,KO,Buy 5 @ 60.00,-300.00\n2025-02-18,KO,Müük,140.00\n", "'Müük'"),
        ("Date,Action,Symbol,Quantity,Price,Zorp\n2025-01-08,Buy,KO,5,60.00,\n2025-01-02,Deposit,,0,,500\n",
         "500 under"),
        ("Date,Operation,Coin,Change\n2025-01-08,Deposit,BTC,0.5\n2025-02-18,Zorp,BTC,-0.2\n", "or is still held"),
        ("Date,Symbol,Quantity,Amount\n2025-01-08,KO,5,-300.00\n2025-02-18,KO,-2,140.00\n2025-04-01,KO,3,1.53\n",
         "line 4: the row does not say"),
    ],
    ids=["one code", "tickers", "sold lots", "cost", "sentence", "deposit", "staked", "a dividend with no action"],
)  # fmt: skip
async def test_what_could_change_the_holdings_is_asked_about(load, text, question):
    with pytest.raises(Refused, match=question):
        await load("portfolio", text)


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("Symbol,Quantity,Price,Zorp,Blip\nKO,5,70.00,60.00,50.00\n", "300"),
        ("Symbol,Quantity,Price,Total basis\nKO,5,70.00,300.00\n", "300"),
        ("Symbol,Quantity,Cost of acquisition per unit\nKO,5,60.00\n", "300"),
        ("Symbol,Quantity,Price,Market value,Gain/Loss,Price date,Activity date\n"
         "KO,5,70.00,350.00,50.00,2025-06-30,2025-01-23\n", "300"),
        ("Symbol,Name,Qty,Price,Value,Average price\nB3X7QG6,North Index,200,250.10p,£500.20,150p\n,,,GBP,£500.20,\n",
         "300"),
    ],
    ids=["proved by a gain", "in all", "each", "beside a date of activity", "in pence"],
)  # fmt: skip
async def test_a_cost_is_found_whatever_its_column_is_called(load, text, cost):
    await load("portfolio", text)
    assert [each.cost for each in await ledger.holdings()] == [Decimal(cost)]


async def test_a_bank_column_of_two_unknown_words_may_be_the_direction(load):
    text = "Date,Description,Amount,Suund\n2025-03-01,Acme,900.00,Sisse\n2025-03-02,Cafe,4.50,Välja\n"
    with pytest.raises(Refused, match="which way the money went"):
        await load("budget", text)
    _, state = await load("budget", text, answers={"Suund": "direction", "Sisse": "in", "Välja": "out"})
    assert (Decimal(state["money_in"]), Decimal(state["money_out"])) == (900, Decimal("4.50"))


async def test_with_no_header_a_column_of_minuses_and_one_for_the_other_rows_are_out_and_in(load):
    _, state = await load("budget", "03.11.2025;Miete;-500,00;\n04.11.2025;Strom;-24,00;\n10.11.2025;Lohn;;830,16\n")
    assert (Decimal(state["money_in"]), Decimal(state["money_out"])) == (Decimal("830.16"), 524)


async def test_a_column_that_is_not_of_tickers_may_still_be_of_actions(load):
    text = "Date,Tehing,Fund name,Units,Price\n2025-01-08,OST,North World,5,60.00\n2025-02-18,MYYK,North Gilt,2,7.00\n"
    with pytest.raises(Refused, match="Does it say what was done"):
        await load("portfolio", text, answers={"Tehing codes": "ignore"})


async def test_a_statements_totals_on_each_row_are_not_its_amounts(load):
    text = "Date,Description,Income,Expenses,Zorp\n2025-03-01,Payroll,900.00,4.50,900.00\n"
    text += "2025-03-02,Cafe,900.00,4.50,-4.50\n"
    with pytest.raises(Refused, match="which columns"):
        await load("budget", text)
    _, state = await load("budget", text, columns={"Zorp": "amount"})
    assert (Decimal(state["money_in"]), Decimal(state["money_out"])) == (900, Decimal("4.50"))


async def test_of_two_amounts_the_accounts_is_the_one_in_a_single_currency(load):
    text = """
        Date,Description,Amount,Currency,Settled as,In
        2025-03-03,Museum,-10.00,EUR,-8.40,GBP
        2025-03-04,Bakery,-3.00,GBP,-3.00,GBP
    """
    _, state = await load("budget", text)
    assert (Decimal(state["money_out"]), list(state["by_currency"])) == (Decimal("11.40"), ["GBP"])


async def test_a_sort_code_tells_the_order_of_dates_and_the_currency(load):
    _, state = await load("budget", "Date,Account,Amount,Memo\n05/09/2025,11-22-33 87654321,-60.00,Water\n")
    assert (state["first_date"], state["currency"]) == ("2025-09-05", "GBP")


@pytest.mark.parametrize(("amount", "left"), [("250.00", 750), ("-250.00", -750)], ids=["savings", "a card's debt"])
async def test_equal_amounts_leave_the_balance_its_sign(load, amount, left):
    rows = "".join(f"2025-0{n}-14,Monthly,{amount},{250 * n}.00\n" for n in (1, 2, 3))
    await load("budget", f"Date,Description,Amount,Balance\n{rows}", spending="negative")
    assert [each.amount for each in await ledger.cash()] == [left]


async def test_coins_that_leave_under_a_word_for_rewards_are_asked_about(load):
    text = "Date,Type,Coin,Amount\n2025-01-08,Deposit,BTC,0.5\n2025-02-18,Earn vault,BTC,-0.2\n"
    with pytest.raises(Refused, match="still held"):
        await load("portfolio", text)
