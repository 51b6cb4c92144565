"""In a history with no column of actions, whatever else tells of a sale is used, or asked about."""

import pytest

from orchestrator import ledger
from orchestrator.ledger.imports import Refused

DEALS = ["2025-01-15,KO,10,60.00", "2025-01-16,PEP,4,150.00", "2025-02-17,KO,4,62.00"]


def history(names, *cells, newest_first=False):
    rows = [f"{deal},{more}" for deal, more in zip(DEALS, cells, strict=True)]
    return "\n".join([f"Date,Symbol,Quantity,Price,{names}", *(rows[::-1] if newest_first else rows)])


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        ("Amount,Cash effect", "600.00,-600.00", "600.00,-600.00", "248.00,248.00"),
        ("Amount,Balance", "600.00,1400.00", "600.00,800.00", "248.00,1048.00"),
        ("Balance", "1400.00", "800.00", "1048.00"),
        ("Balance", "600.00", "1200.00", "952.00"),
        ("Share Balance", "10", "4", "6"),
        ("Position", "10", "4", "6"),
        ("Fee,Total", "5.00,605.00", "5.00,605.00", "5.00,243.00"),
    ],
)
async def test_the_figures_prove_a_sale(load, columns, newest_first):
    _, state = await load("portfolio", history(*columns, newest_first=newest_first))
    assert state["holdings"] == {"KO": "6", "PEP": "4"}


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        (("Notes", "first lot", "", "sold some"), "Notes sales"),
        (("Tag", "core", "core", "trim and sell"), "Tag sales"),
        (("Description", "Coca-Cola", "PepsiCo", "Coca-Cola sale"), "Description sales"),
        (("Realized Gain", "", "", "8.00"), "Realized Gain sales"),
        (("Cost,Proceeds", "600.00,", "600.00,", ",248.00"), "Proceeds sales"),
        (("Amount", "600.00", "600.00", "-248.00"), "Amount sales"),
    ],
)
async def test_a_sale_that_is_only_suggested_is_asked_about(load, columns, key):
    with pytest.raises(Refused, match=r"line 4: .* Is this a sale"):
        await load("portfolio", history(*columns))
    _, state = await load("portfolio", history(*columns), answers={key: "sell"})
    assert state["holdings"] == {"KO": "6", "PEP": "4"}


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        (("Balance", "1400.00", "800.00", "552.00"), {}),
        (("Balance", "600.00", "1200.00", "1448.00"), {}),
        (("Fee,Total", "5.00,595.00", "5.00,595.00", "5.00,243.00"), {"all purchases": "yes"}),
        (("Description", "Coca-Cola", "Pepsi Sales Inc", "Coca-Cola"), {"all purchases": "yes"}),
        (("Notes", "", "", "sell at 70"), {"Notes sales": "ignore"}),
    ],
)
async def test_purchases_stay_purchases(load, columns, answers):
    _, state = await load("portfolio", history(*columns), answers=answers)
    assert state["holdings"] == {"KO": "14", "PEP": "4"}


SIGNED = "Date,Symbol,Quantity,Price,Amount\n"
SPLIT = "2024-06-06,ELM,-3,500.00,1500.00\n2024-06-06,ELM,12,125.00,-1500.00\n"


async def test_a_split_of_shares_bought_before_the_file_leaves_all_the_new_ones(load):
    _, state = await load("portfolio", SIGNED + SPLIT + "2024-09-02,ELM,5,130.00,-650.00\n", account="Mine")
    assert state["holdings"] == {"ELM": "17"}
    _, state = await load("portfolio", SIGNED + "2023-01-16,ELM,3,300.00,-900.00\n", account="Mine")
    assert state["holdings"] == {"ELM": "17"}
    assert [(lot.quantity, lot.cost) for lot in (await ledger.holdings())[0].lots] == [(12, 900), (5, 650)]


@pytest.mark.parametrize(
    ("rows", "held"),
    [
        (["2024-06-06,Reverse split,ELM,-80,", "2024-06-06,Reverse split,ELM,8,"], "8"),
        (["2024-01-16,Buy,ELM,30,2", "2024-06-06,Reverse split,ELM,-80,", "2024-06-06,Reverse split,ELM,8,"], "8"),
        (["2024-06-06,Reverse split,ELM,-72,", "2024-09-02,Buy,ELM,5,20"], "5"),
        (["2024-01-16,Sell,ELM,5,90", "2024-06-06,Split,ELM,-3,", "2024-06-06,Split,ELM,6,"], "6"),
    ],
)
async def test_shares_that_a_split_takes_unseen_are_not_owed(load, rows, held):
    _, state = await load("portfolio", "\n".join(["Date,Action,Symbol,Quantity,Price", *rows]))
    assert state["holdings"] == {"ELM": held}


async def test_a_sale_and_a_purchase_of_as_many_shares_are_no_split(load):
    rows = "2024-01-16,ELM,3,300.00,-900.00\n2024-06-06,ELM,-3,500.00,1500.00\n2024-06-06,ELM,3,500.00,-1500.00\n"
    await load("portfolio", SIGNED + rows)
    assert (await ledger.holdings())[0].cost == 1500
