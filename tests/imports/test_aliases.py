"""A security that one file knows by an ISIN or a CUSIP, and another by its ticker."""

from datetime import date

import pytest
from pytest import approx

from orchestrator import ledger
from orchestrator.ledger import editing, imports
from orchestrator.runtime import Runtime
from orchestrator.specialists.holdings import value_ledger
from tests.support.standin.companies import company

PEAR = "US0378331005"
HELD = "Description,CUSIP,Quantity,Price,Cost Basis\nPEAR INC,037833100,10,270,1500\n"
HISTORY = "Date,Action,Symbol,Description,Quantity,Price,Currency\n"
SOLD = HISTORY + "2025-02-14,Sell,PEAR,Pear Inc.,10,260,USD\n"


@pytest.fixture
async def runtime():
    async with Runtime() as running:
        yield running


async def put(text, account="Main"):
    options = imports.Options(account=account, as_of=date(2025, 1, 31) if "Cost Basis" in text else None)
    return await imports.commit("portfolio", text.encode(), "file.csv", options)


async def held():
    return {each.ticker: each.quantity for each in await ledger.holdings()}


async def gains():
    return [sale.proceeds - sale.lot.cost for sale in (await ledger.investments()).disposals]


@pytest.mark.parametrize("files", [(HELD, SOLD), (SOLD, HELD)])
async def test_shares_held_by_cusip_are_sold_by_ticker(files):
    *_, last = [await put(text) for text in files]
    assert (await held(), await gains()) == ({}, [1100])
    assert f"{PEAR} was taken to be PEAR" in " ".join(last.notes)
    assert "sold more" not in " ".join(last.notes)


async def test_undoing_the_file_with_the_ticker_leaves_the_isin():
    await put(HELD)
    await put(SOLD)
    await editing.undo()
    assert await held() == {PEAR: 10}


async def test_a_file_that_names_no_account_is_asked_about():
    await put(HELD)
    with pytest.raises(imports.Refused, match="Which account"):
        await put(SOLD, account=None)


async def test_one_purchase_in_two_files_counts_once():
    await put(HISTORY + f"2025-01-08,Buy,{PEAR},PEAR INC,10,220,USD\n")
    again = await put(HISTORY + "2025-01-08,Buy,PEAR,PEAR INC,10,220,USD\n")
    assert (await held(), again.added) == ({"PEAR": 10}, 0)


@pytest.mark.parametrize(
    ("rows", "account"),
    [
        ("2025-02-14,Buy,PEAR,PEAR INC CL B,1,260,USD\n", "Main"),
        ("2025-02-14,Buy,PEAR,PEAR INC,1,9000,USD\n", "Main"),
        ("2025-02-14,Buy,PEAR,PEAR INC,1,260,CAD\n", "Main"),
        ("2025-02-14,Buy,PEAR,PEAR INC,1,260,USD\n2025-02-14,Buy,PEARB,PEAR INC,1,261,USD\n", "Main"),
        ("2025-02-14,Buy,PEAR,PEAR INC,1,260,USD\n", "Other"),
    ],
    ids=["name", "price", "currency", "two tickers", "account"],
)
async def test_what_may_be_another_security_stays_apart(rows, account):
    await put(HELD)
    await put(HISTORY + rows, account)
    assert (await held()).items() >= {PEAR: 10, "PEAR": 1}.items()


async def test_a_rename_parts_what_only_shared_a_name():
    await put(HELD)
    await put(HISTORY + "2025-02-14,Buy,PEAR,PEAR INC,1,260,USD\n")
    await editing.rename_security(PEAR, "PEARB")
    assert await held() == {"PEARB": 10, "PEAR": 1}


async def test_where_the_names_differ_the_notes_name_the_rename(standin, runtime):
    standin.add(company("PEAR", "Pear Inc.", price=260.0) | {"isin": PEAR})
    await put(HELD)
    notes = (await put(SOLD.replace("Pear Inc.", "Pear Computer"))).notes
    assert any("sold more PEAR" in note and "portfolio rename" in note and PEAR in note for note in notes)
    assert any(f"portfolio rename {PEAR} PEAR" in gap for gap in (await value_ledger("USD")).gaps)
    await editing.rename_security(PEAR, "PEAR")
    assert (await held(), await gains()) == ({}, [1100])


async def test_an_isin_with_no_listing_in_the_currency_paid_takes_its_own_converted(standin, runtime):
    standin.add(company("PEAR", "Pear Inc.", price=260.0) | {"isin": PEAR})
    dollars, rate = (standin.record(symbol)["bars"][-1][4] for symbol in ("PEAR", "EURUSD=X"))
    await put(f"ISIN,Quantity,Price,Currency\n{PEAR},10,{dollars * 0.8:.2f},EUR\n")
    portfolio = await value_ledger("EUR")
    assert portfolio.value == approx(10 * dollars / rate, rel=1e-3)
    assert not any("no market price" in gap for gap in portfolio.gaps)
