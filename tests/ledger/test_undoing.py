import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest

from advisor_core.errors import AdvisorError
from advisor_core.owners import acting_as
from orchestrator import ledger
from orchestrator.ledger import imports, register

pytestmark = pytest.mark.usefixtures("either_database")


def file(kind, account, *lines, **options):
    data = "\n".join(lines).encode()
    return lambda: imports.commit(kind, data, "file.csv", imports.Options(account=account, **options))


TRADES, BANK = "Date,Action,Ticker,Shares,Price", "Date,Description,Amount"
STEPS = [
    file("portfolio", "Main", TRADES, "2025-01-08,Buy,VTI,10,290", "2025-02-03,Buy,KO,5,60"),
    file("portfolio", "Main", TRADES, "2025-02-03,Buy,KO,5,60", "2025-03-04,Sell,VTI,4,300"),
    file("portfolio", "Main", "Ticker,Shares", "VTI,7", "PFE,3", as_of="2025-02-15"),
    file("portfolio", "Other", "Ticker,Shares", "BND,20", as_of="2025-01-31"),
    file("budget", "Checking", BANK, "2025-03-01,Elm rent,-900", "2025-03-02,Cafe,-4"),
    file("budget", "Checking", BANK, "2025-03-02,Cafe,-4", "2025-03-05,Payroll,2000"),
    lambda: ledger.set_holding("MSFT", Decimal(2), account="Typed"),
    lambda: ledger.set_cash(Decimal(800), account="Main"),
    lambda: ledger.rename_security("KO", "PEP"),
    lambda: ledger.rename_security("PEP", "MNST"),
    lambda: ledger.edit_account("Main", account_type=ledger.AccountType.IRA),
    lambda: ledger.edit_account("Other", account_type=ledger.AccountType.ROTH),
    lambda: ledger.set_category("cafe", "groceries"),
    lambda: ledger.set_category("cafe", "travel"),
    lambda: ledger.set_category("elm", "giving"),
    lambda: ledger.remove_rule("cafe"),
]


async def state():
    held = [(each.account, each.ticker, each.quantity, each.cost) for each in await ledger.holdings()]
    cash = [(each.account, each.amount) for each in await ledger.cash()]
    return (
        sorted(held),
        sorted(cash),
        sorted((a.name, a.type) for a in await ledger.accounts()),
        await ledger.categorized(),
    )


async def numbers():
    return {each.id for kind in ("portfolio", "budget") for each in await ledger.past_imports(kind)}


@pytest.mark.parametrize("seed", range(25))
async def test_undoing_in_any_order_leaves_what_the_rest_alone_would_give(seed):
    chance, done = random.Random(seed), {}
    for step in chance.sample(STEPS, 8):
        with suppress(AdvisorError):  # an edit of what is not there yet
            await step()
        done |= dict.fromkeys(await numbers() - done.keys(), step)
    assert len(done) > 3
    for number in chance.sample(list(done), 3):
        await ledger.undo(number)
        del done[number]
    with acting_as("afresh"):
        for step in done.values():
            with suppress(AdvisorError):
                await step()
        expected = await state()
    assert await state() == expected


async def test_an_edit_goes_with_the_only_import_that_it_could_be_made_on():
    first = await STEPS[0]()
    await ledger.rename_security("KO", "PEP")
    await ledger.edit_account("Main", account_type=ledger.AccountType.ROTH)
    await STEPS[1]()
    await ledger.undo(first.import_id)
    assert [each.ticker for each in await ledger.holdings()] == ["KO"]
    assert [each.type for each in await ledger.accounts()] == ["taxable"]


async def test_an_edit_stays_while_an_earlier_import_has_its_subject():
    first, _ = await STEPS[0](), await STEPS[1]()
    await ledger.rename_security("KO", "PEP")
    await ledger.rename_security("PEP", "MNST")
    await ledger.undo(first.import_id)
    assert [each.ticker for each in await ledger.holdings()] == ["MNST"]


async def test_a_choice_of_category_goes_with_its_transaction():
    header = "Account,Date,Description,Amount\n"
    first, _ = [
        await imports.commit("budget", f"{header}Main,{row}\n".encode(), "bank.csv")
        for row in ("2025-03-14,Kennel,-40.00", "2025-04-14,Grocer,-9.00")
    ]
    for line, category in zip((await register.page(register.Search())).transactions, ("dining", "giving"), strict=True):
        await ledger.assign(line.id, {category: None})
    await ledger.undo(first.import_id)
    assert len(await numbers()) == 2
    await imports.commit("budget", f"{header}Main,2025-03-14,Kennel,-40.00\n".encode(), "bank.csv")
    assert [flow.category for flow in await ledger.categorized()] == ["other", "dining"]


@pytest.mark.parametrize("seed", range(15))
async def test_the_register_follows_every_rule_choice_and_undo(seed):
    chance = random.Random(seed)

    async def choose(**categories):
        line = chance.choice((await register.page(register.Search())).transactions)
        await ledger.assign(line.id, categories)

    async def undo():
        await ledger.undo(chance.choice(sorted(await numbers())[1:] or [0]))

    await STEPS[4]()
    steps = [STEPS[5], *STEPS[-4:], undo, undo, lambda: choose(cash=None), lambda: choose(health=Decimal(1), fees=None)]
    for step in chance.choices(steps, k=12):
        with suppress(AdvisorError):
            await step()
        expected = Counter()
        for flow in await ledger.categorized():
            expected[flow.category] += flow.transaction.amount
        listed = Counter()
        for line in (await register.page(register.Search())).transactions:
            listed.update(line.categories)
        assert {total.category: total.amount for total in await register.monthly_totals()} == listed == expected
