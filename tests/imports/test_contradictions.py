"""Files that share rows, and whose balances say whether they are of one account."""

from decimal import Decimal

import pytest

from orchestrator import ledger
from orchestrator.ledger import imports

HEADER = "Date,Description,Amount,Balance"
MINE = [
    "2025-03-10,WERKHOF PAYROLL,900.00,1000.00",
    "2025-03-20,CORNER CAFE,-4.00,996.00",
    "2025-03-21,TRAM FARE,-3.00,993.00",
]
THEIRS = [
    "2025-03-12,LARIKS PAYROLL,500.00,700.00",
    "2025-03-20,CORNER CAFE,-4.00,696.00",
    "2025-03-21,TRAM FARE,-3.00,693.00",
]


def file(rows, label=""):
    return "\n".join([HEADER + ",Account" * bool(label), *(row + f",{label}" * bool(label) for row in rows)])


@pytest.mark.parametrize(("label", "currency"), [("", None), ("", "EUR"), ("Checking", None)])
async def test_files_whose_balances_contradict_are_not_joined_unasked(load, label, currency):
    await load("budget", file(MINE, label), currency=currency)
    with pytest.raises(imports.Refused, match="Which account"):
        await load("budget", file(THEIRS, label))
    _, state = await load("budget", file(THEIRS, label), account="Partner", currency=currency)
    assert state["transactions"] == 6
    assert sorted(cash.amount for cash in await ledger.cash()) == [693, 993]


@pytest.mark.parametrize(
    ("later", "count", "balance"),
    [
        ([*MINE[1:], "2025-03-25,BAKERY,-6.00,987.00"], 4, 987),
        (["2025-03-25,BAKERY,-6.00,987.00", *MINE[:0:-1]], 4, 987),
        ([MINE[2], "2025-03-21,KIOSK,-2.00,991.00", "2025-03-25,BAKERY,-6.00,985.00"], 5, 985),
        ([*MINE[:2], "2025-03-20,KIOSK,-2.00,994.00", "2025-03-21,TRAM FARE,-3.00,991.00"], 4, 991),
    ],
    ids=["overlap", "newest first", "rest of the last day", "booked late"],
)
async def test_a_later_export_of_the_account_joins_it(load, later, count, balance):
    await load("budget", file(MINE))
    _, state = await load("budget", file(later))
    assert state["transactions"] == count
    assert [cash.amount for cash in await ledger.cash()] == [Decimal(balance)]
