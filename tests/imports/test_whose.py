"""Which account a file that names none belongs to, and how a label says that it is taxed."""

import pytest

from orchestrator import ledger
from orchestrator.ledger import filing
from orchestrator.ledger.imports import Refused

TRADES = "Date,Action,Symbol,Quantity,Price\n"
JANUARY = TRADES + "2025-01-14,Buy,KO,10,60\n"
BANK = "Date,Description,Amount,Balance\n"


@pytest.mark.parametrize(
    "rows", ["2025-03-14,Buy,KO,5,70\n", "2025-03-14,Buy,VTI,5,270\n2025-03-20,Sell,VTI,5,280\n"], ids=["buys", "sells"]
)
async def test_a_later_history_joins_where_that_changes_no_figure(load, rows):
    await load("portfolio", JANUARY)
    await load("portfolio", TRADES + rows)
    assert len(await ledger.accounts()) == 1


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("2025-03-14,Buy,KO,5,70\n2025-03-20,Sell,KO,5,72\n", {}),  # a gain of 60, or of 10
        ("2025-03-14,Buy,VTI,5,270\n", {"account_type": "roth"}),  # it is taxed, or not
    ],
)
async def test_a_later_history_is_asked_about_where_joining_would_change_a_figure(load, rows, options):
    await load("portfolio", JANUARY, **options)
    with pytest.raises(Refused, match="--account"):
        await load("portfolio", TRADES + rows)


@pytest.mark.parametrize("step", [1, -1], ids=["later", "earlier"])
async def test_a_history_that_sells_what_only_another_bought_is_of_the_same_account(load, step):
    for text in (JANUARY, TRADES + "2025-03-20,Sell,KO,4,72\n")[::step]:
        await load("portfolio", text)
    assert [held.quantity for held in await ledger.holdings()] == [6]


@pytest.mark.parametrize("step", [1, -1], ids=["later", "earlier"])
async def test_a_bank_file_joins_unasked_only_if_its_balance_follows(load, step):
    first, second = ("2025-01-14,Rent,-900.00,1100.00\n", "2025-02-14,Rent,-900.00,200.00\n")[::step]
    await load("budget", BANK + first)
    await load("budget", BANK + second)
    assert [cash.amount for cash in await ledger.cash("budget")] == [200]
    with pytest.raises(Refused, match="--account"):
        await load("budget", BANK + "2025-03-14,Rent,-700.00,5300.00\n")


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("ira", ["LIRA", "my_lira", "Spousal RRIF", "LIF 2", "SIPP", "Elm Super", "Super fund", "Pension", "REER"]),
        ("roth", ["FHSA", "CELI", "JISA"]),
        ("taxable", ["Lira Elm", "turkish lira", "Super Saver", "Life", "Celine", "Isa Elm", "Supervised"]),
    ],
)
def test_a_label_tells_how_an_account_is_taxed(kind, labels):
    assert {label: filing.type_from(label) for label in labels} == dict.fromkeys(labels, kind)


async def test_a_title_tells_the_type_of_the_account_whose_number_it_has(load):
    await load("portfolio", "Account: 5550123 - RRIF\n\nAccount,Symbol,Quantity\n5550123,KO,10\n5550456,KO,2\n")
    assert [account.type for account in await ledger.accounts()] == ["ira", "taxable"]


async def test_a_choice_does_not_repeat_a_name_that_is_its_type(load):
    await load("portfolio", "Symbol,Quantity\nKO,10\n", account="Taxable")
    with pytest.raises(Refused) as refusal:
        await load("portfolio", "Symbol,Quantity\nVTI,2\n")
    assert refusal.value.questions[0].choices[0] == ("Taxable", "Taxable")
