"""Whatever in a file could change the money is read, or asked about: a column, a flag, a row or a line around it."""

from itertools import permutations

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

DEALS = "Date,Action,Symbol,Quantity,Price"
BOUGHT = f"{DEALS},Amount\n2025-01-14,Buy,KO,10,60.00,-600.00\n"
PLAN = "Date,Type,Fund,Units,Price,Amount\n2025-01-14,Contribution,Growth Fund,10,20.00,200.00\n"
LOTS = "Symbol,Date Acquired,Quantity,Total Cost\n"
BANK = "Date,Description,Amount\n2025-01-14,Kroger,-34.20\n2025-01-15,Acme payroll,1500.00\n"


def two_deals(names, first, second):
    return f"{DEALS},{names}\n2025-01-14,Buy,KO,10,60.00,{first}\n2025-01-15,Buy,KO,5,61.00,{second}\n"


def cases(table):
    return [pytest.param(*case, id=name) for name, case in table.items()]


HELD = {
    "what an order filled": (two_deals("Exec Qty", 10, 2), {"KO": "12"}),
    "an order cancelled after a part": (two_deals("Fill Qty,Status", "10,Filled", "2,Cancelled"), {"KO": "12"}),
    "shares bought and shares sold": (
        "Date,Ticker,Shares Bought,Shares Sold,Price\n2025-01-14,KO,10,,60.00\n2025-02-14,KO,,3,62.00",
        {"KO": "7"},
    ),
    "a flag": (two_deals("Executed", "true", "false"), {"KO": "10"}),
    "an order beside its executions": (
        two_deals("Level", "ORDER", "EXECUTION") + "2025-01-15,Buy,KO,5,59.00,EXECUTION",
        {"KO": "10"},
    ),
    "an option by its right": (two_deals("Put/Call", "", "Call"), {"KO": "10"}),
    "a contract by its multiplier": (two_deals("Multiplier", 1, 50), {"KO": "10"}),
    "an option that expired": (BOUGHT + "2025-01-17,EXPIRED CALL (KO),KO250117C70,-1,,", {"KO": "10"}),
    "a reversal": (BOUGHT + "2025-01-16,Buy Reversal,KO,4,60.00,240.00", {"KO": "6"}),
    "a fee in shares": (PLAN + "2025-02-14,Admin Fee,Growth Fund,0.1,20.00,2.00", {"Growth Fund": "9.9"}),
    "a rebate in shares": (PLAN + "2025-02-14,Fee Rebate,Growth Fund,0.1,20.00,2.00", {"Growth Fund": "10.1"}),
    "interest in shares": (PLAN + "2025-02-14,Interest,Growth Fund,0.1,20.00,2.00", {"Growth Fund": "10.1"}),
    "a plan's payout": (PLAN + "2025-02-14,Distribution,Growth Fund,-4,20.00,-80.00", {"Growth Fund": "6"}),
    "a holding above its lots": (LOTS + "KO,,15,905\nKO,2025-01-14,10,600\nKO,2025-02-14,5,305", {"KO": "15"}),
    "lots that name nothing": (LOTS + "KO,Various,15,905\n,2025-01-14,10,600\n,2025-02-14,5,305", {"KO": "15"}),
    "two lots of one size": (LOTS + "KO,,10,450\nKO,2025-01-14,10,600", {"KO": "20"}),
    "all accounts together": ("Account,Symbol,Quantity\nJoint,KO,10\nRoth,KO,5\nAll Accounts,KO,15", {"KO": "15"}),
    "a holding marked sold": ("Ticker,Shares,Status\nKO,10,Holding\nPEP,3,Sold", {"KO": "10"}),
    "a negative value": ("Symbol,Quantity,Market Value\nKO,10,600.00\nPEP,3,-450.00", {"KO": "10"}),
    "a fund's name beside what was done": (
        "Date,Transaction Description,Investment Name,Price,Shares\n"
        "2025-01-14,Plan Contribution,Growth Fund,50.00,12\n2025-02-14,Fund to Fund Out,Growth Fund,50.00,-4",
        {"Growth Fund": "8"},
    ),
    "a name that lost its accent": ("Bezeichnung;Symbol;St\ufffdck\nCoca-Cola;KO;10", {"KO": "10"}),
}


@pytest.mark.parametrize(("text", "held"), cases(HELD))
async def test_a_brokers_file_is_read_whole(load, text, held):
    assert (await load("portfolio", text, currency="USD"))[1]["holdings"] == held


MONTHS = "Month,Symbol,Shares\n2025-01,KO,10\n2025-02,KO,11"
ANSWERED = {
    "no actions": ("Date,Symbol,Quantity,Price\n2025-01-14,KO,10,60.00\n2025-02-14,KO,4,62.00", "yes", {"KO": "14"}),
    "a second column of shares": ("Symbol,Quantity,Remaining Quantity\nKO,10,7", "quantity", {"KO": "7"}),
    "shares with cents": ("Symbol,Quantity,Price\nKO,60.25,10\nPEP,150.00,4", "quantity", {"KO": "10", "PEP": "4"}),
    "prices that close a position": (
        f"{DEALS}\n2025-01-14,Buy,KO,60.125,2.5\n2025-01-15,Buy,KO,61,7.5\n2025-02-14,Sell,KO,62.5,10",
        "quantity",
        {},
    ),
    "a purchase that brought cash": (BOUGHT + "2025-01-16,Buy,KO,4,60.00,240.00", "cancel", {"KO": "6"}),
    "a rejected sale": (BOUGHT + "2025-01-16,Sell (rejected),KO,4,60.00,", "ignore", {"KO": "10"}),
    "an unknown result": (two_deals("Result", "Success", "No funds"), "ignore", {"KO": "10"}),
    "a sale of nothing named": (BOUGHT + "2025-01-16,Sell,,4,60.00,240.00", "ignore", {"KO": "10"}),
    "a deposit of nothing": (BOUGHT + "2025-01-16,Deposit,,,,", "ignore", {"KO": "10"}),
    "the last month": (MONTHS, "last", {"KO": "11"}),
    "every month": (MONTHS, "all", {"KO": "21"}),
}


@pytest.mark.parametrize(("text", "answer", "held"), cases(ANSWERED))
async def test_what_a_brokers_file_leaves_open_is_one_question(load, text, answer, held):
    with pytest.raises(Refused) as refusal:
        await load("portfolio", text)
    (question,) = refusal.value.questions
    assert (await load("portfolio", text, answers={question.key: answer}))[1]["holdings"] == held


COINS = "Date,Type,Asset,Amount\n2025-01-14,Deposit,{},0.0125\n2025-01-15,Deposit,,0.0031"
REFUSED = {
    "no coin at all": ("portfolio", COINS.format(""), "which security"),
    "one coin missing": ("portfolio", COINS.format("BTC"), "line 3: 0.0031 has no coin"),
    "a lot of nothing named": ("portfolio", LOTS + "KO,2025-01-14,10,600\n,2025-02-14,5,305", "names no security"),
    "a price of sale": ("portfolio", "Ticker,Shares,Buy Price,Sell Price\nKO,10,60,\nPEP,3,150,160", "no longer"),
    "money for shares": ("portfolio", "Date,Action,Symbol,Price,Amount\n2025-01-14,Buy,KO,60.10,601.00", "shares"),
    "a dividend among deals with no action": (
        "portfolio",
        "Date,Symbol,Quantity,Price,Amount\n2025-01-14,KO,10,60.00,-600.00\n2025-04-01,KO,10,0.51,5.10",
        "does not say whether shares were bought",
    ),
    "a broker's count": ("portfolio", BOUGHT + "Record count: 2", "counts 2 rows, but has 1"),
    "a bank's count": ("budget", "Number of transactions: 3\n" + BANK, "counts 3 rows, but has 2"),
    "a closing balance": ("budget", "Opening balance,500.00\nClosing balance,1865.80\n" + BANK, "1365.80"),
    "a total of debits": ("budget", BANK + "Total debits,134.20", "134.20"),
    "no amount": ("budget", BANK + "2025-01-16,Shell,", "line 4: the row has no amount"),
    "pay among spending": (
        "budget",
        BANK.replace("-34", "34").replace(" payroll", "") + "2025-01-16,Shell,20",
        "largest",
    ),
}


@pytest.mark.parametrize(("kind", "text", "said"), cases(REFUSED))
async def test_a_file_that_would_lose_something_is_refused(load, kind, text, said):
    with pytest.raises(Refused, match=said):
        await load(kind, text)


def two_rows(names, out, came):
    return f"Date,Description,{names}\n2025-01-14,Kroger,{out}\n2025-01-15,Acme,{came}\n"


SAME = {
    "claims that hold": "Opening balance,500.00\nClosing balance,1965.80\nRecord count,2\n" + BANK,
    "a pending section": BANK + "Pending Transactions\nDate,Description,Amount\n2025-01-16,Cafe,-4.00",
    "a pending section first": "Pending\nDate,Description,Amount\n2025-01-16,Cafe,-4.00\nPosted\n" + BANK,
    "a pending mark": BANK + "2025-01-16,Cafe (pending),-4.00",
    "dated totals": BANK + "2025-01-31,Monthly total out,-34.20\n2025-01-31,Monthly total in,1500.00",
    "a reason for declining": two_rows("Amount,Decline reason", "-34.20,", "1500,") + "2025-01-16,Shell,-9,NO_FUNDS",
    "cents": two_rows("amount_cents", -3420, 150000),
    "a sign apart": two_rows("Amount,Sign", "34.20,-1", "1500.00,1"),
    "sides in brackets": two_rows("Amount (Debit),Amount (Credit)", "34.20,", ",1500.00"),
    "a name over merged cells": two_rows(",Debit,Credit", "34.20,,", ",,1500.00"),
    "the account's own currency": two_rows("Amount,Currency,Charged (USD)", "-32,EUR,-34.20", "1500,USD,1500"),
    "both sides of a ledger": two_rows("Amount,Account", "-34.20,Assets:Bank", "1500,Assets:Bank")
    + "2025-01-14,Kroger,34.20,Expenses:Food",
    "no header": "2025-01-14,KROGER,34.20,\n2025-01-15,ACME PAYROLL,,1500.00",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
async def test_a_banks_file_comes_to_its_two_transactions(load, text):
    _, state = await load("budget", text)
    assert (state["transactions"], float(state["money_in"]), float(state["money_out"])) == (2, 1500, 34.2)


async def test_days_take_their_year_from_the_title(load):
    text = "Period: 12/15/2024 - 01/14/2025\nDate,Description,Amount\n12/20,Kroger,-34.20\n01/13,Payroll,1500.00"
    _, state = await load("budget", text)
    assert (state["first_date"], state["last_date"]) == ("2024-12-20", "2025-01-13")


async def test_the_earlier_history_explains_a_sale_without_adding_shares(load):
    await load("portfolio", f"{DEALS}\n2025-01-14,Sell,KO,6,60.00\n2025-02-14,Buy,KO,10,61.00", account="Mine")
    await load("portfolio", f"{DEALS}\n2024-01-16,Buy,KO,8,50.00", account="Mine")
    assert [(lot.quantity, lot.cost) for lot in (await ledger.holdings())[0].lots] == [(2, 100), (10, 610)]


@pytest.mark.parametrize(("currency", "first"), [("GBP", "2024-04-03"), ("USD", "2024-03-04")])
async def test_pacific_time_puts_the_month_first_only_beside_dollars(load, currency, first):
    rows = [f"0{day}/04/2024,10:00:00,PDT,Shop,{currency},-8.00" for day in (3, 5)]
    _, state = await load("budget", "\n".join(["Date,Time,TimeZone,Name,Currency,Amount", *rows]))
    assert state["first_date"] == first


async def test_each_unknown_code_has_an_answer_of_its_own(load):
    text = f"{DEALS}\n2024-01-10,B1,KO,30,60\n2024-03-11,S1,KO,10,61"
    with pytest.raises(Refused, match="S1=buy"):
        await load("portfolio", text, answers={"B1": "buy"})
    _, state = await load("portfolio", text, answers={"B1": "buy", "S1": "sell"})
    assert state["holdings"] == {"KO": "20"}


async def test_a_history_that_spans_another_and_lacks_its_rows_is_asked_about(load):
    await load("portfolio", f"{DEALS}\n2022-01-10,Buy,KO,20,60\n2023-02-10,Sell,KO,10,55")
    with pytest.raises(Refused, match="--account"):
        await load("portfolio", f"{DEALS}\n2020-01-10,Buy,KO,10,40\n2024-03-11,Buy,PEP,10,150")


async def test_one_coffee_does_not_make_two_peoples_files_one_account(load):
    header, coffee = "Date,Description,Amount", "2025-01-14,Cafe,-5.00"
    await load("budget", f"{header}\n2025-01-13,Kroger,-200.00\n{coffee}\n2025-01-20,Acme payroll,3000.00")
    with pytest.raises(Refused, match="--account"):
        await load("budget", f"{header}\n2025-01-02,Globex payroll,2000.00\n{coffee}\n2025-01-15,Shell,-40.00")


async def test_a_merger_and_a_new_ticker_on_one_day_each_carry_their_cost(load):
    rows = ["Merger,PXD,-100,", "Merger,XOM,232,", "Name Change,FB,-10,", "Name Change,META,10,"]
    bought = [DEALS, "2022-01-10,Buy,PXD,100,200", "2022-01-10,Buy,FB,10,300"]
    await load("portfolio", "\n".join([*bought, *(f"2024-05-03,{row}" for row in rows)]))
    assert {held.ticker: held.cost for held in await ledger.holdings()} == {"XOM": 20_000, "META": 3_000}


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
@pytest.mark.parametrize("had", [0, 10])
async def test_shares_from_a_merger_take_a_new_ticker_on_the_same_day(load, order, had):
    rows = ["Merger,SWN,-100,", "Merger,CHK,8,", f"Name Change,CHK,-{had + 8},", f"Name Change,EXE,{had + 8},"]
    bought = [DEALS, "2021-03-01,Buy,SWN,100,5", *[f"2022-01-10,Buy,CHK,{had},70"] * bool(had)]
    await load("portfolio", "\n".join([*bought, *(f"2024-10-01,{rows[at]}" for at in order)]))
    assert [(h.ticker, h.quantity, h.cost) for h in await ledger.holdings()] == [("EXE", had + 8, 500 + 70 * had)]


@pytest.mark.parametrize(
    ("order", "costs"),
    [
        ("PXD XOM HES CVX", {"XOM": 1500, "CVX": 4000}),
        ("CVX HES XOM PXD", {"XOM": 1500, "CVX": 4000}),
        ("HES PXD CVX XOM", {"XOM": None, "CVX": None}),
    ],
)
async def test_two_mergers_on_one_day_carry_their_cost_if_their_sides_are_together(load, order, costs):
    shares = {"PXD": -10, "XOM": 23, "HES": -40, "CVX": 41}
    rows = [f"2024-05-03,Merger,{ticker},{shares[ticker]}," for ticker in order.split()]
    await load("portfolio", "\n".join([DEALS, "2021-03-01,Buy,PXD,10,150", "2022-03-01,Buy,HES,40,100", *rows]))
    assert {held.ticker: held.cost for held in await ledger.holdings()} == costs
