"""What QIF, CAMT and MT940 files say outright: transfers, splits, costs, batches and reversals."""

import pytest

from orchestrator import ledger


def qif(*records):
    return "\n^\n".join(record.replace("|", "\n") for record in records)


def camt(amount, way, payments, marks=""):
    details = "".join(
        f'<TxDtls><AmtDtls><TxAmt><Amt Ccy="{code}">{share}</Amt></TxAmt></AmtDtls>'
        f"<RltdPties><Cdtr><Nm>{name}</Nm></Cdtr></RltdPties><RmtInf><Ustrd>Invoice</Ustrd></RmtInf></TxDtls>"
        for name, share, code in payments
    )
    return (
        f'<Document><BkToCstmrStmt><Stmt><Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{way}</CdtDbtInd>{marks}'
        f"<BookgDt><Dt>2025-03-04</Dt></BookgDt><NtryDtls>{details}</NtryDtls></Ntry></Stmt></BkToCstmrStmt></Document>"
    )


async def flows():
    return [(flow.category, flow.transaction.amount) for flow in await ledger.categorized()]


async def test_both_sides_of_a_qif_transfer_are_transfers(load):
    out, back = "!Type:Bank|D3/20'25|T-70.00|PMonthly|L[Rainy day]", "!Type:Bank|D3/20'25|T70.00|PMonthly|L[Everyday]"
    await load("budget", qif("!Account|NEveryday|TBank", out, "!Account|NRainy day|TBank", back))
    assert await flows() == [("transfer", -70), ("transfer", 70)]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ("T-70.00|L[Rainy day]/Home", [("transfer", -70)]),
        ("T-70.00|L[Mortgage]", [("housing", -70)]),
        ("T-90.00|SGroceries|$-60.00|SClothing|EBoots|$-30.00", [("groceries", -60), ("shopping", -30)]),
        ("T-90,00|SGroceries|$-60,00|SClothing|$-30,00", [("groceries", -60), ("shopping", -30)]),
        ("T-90.00|SGroceries|$-60.00|SGroceries|$-30.00", [("groceries", -90)]),
        ("T-90.00|SGroceries|$-60.00|SClothing|$-10.00", [("other", -90)]),
        (
            "T700.00|SSalary|$1,000.00|STaxes|$-200.00|S[Rainy day]|$-100.00",
            [("income", 1000), ("taxes", -200), ("transfer", -100)],
        ),
    ],
    ids=["one side", "loan", "split", "decimal comma", "one category", "does not add up", "pay slip"],
)
async def test_a_qif_record_goes_where_it_says(load, record, expected):
    await load("budget", qif(f"!Type:Bank|D3/20'25|PLariks|{record}"), currency="EUR")
    assert await flows() == expected


@pytest.mark.parametrize(("figures", "cost"), [("I40|Q3|T120.00", 120), ("Q3|T120.00", 120), ("Q3|T0.00", None)])
async def test_shares_that_a_qif_adds_keep_their_cost(load, figures, cost):
    await load("portfolio", qif("!Type:Security|NVelmora|SVELM", f"!Type:Invst|D3/20'25|NShrsIn|YVelmora|{figures}"))
    assert [(held.quantity, held.cost) for held in await ledger.holdings()] == [(3, cost)]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("Werkhof", "50.00", "EUR"), [("Lariks - Invoice", -30), ("Werkhof - Invoice", -50)]),
        (("Werkhof", "45.00", "EUR"), [("Lariks - Invoice", -80)]),
        (("Werkhof", "50.00", "USD"), [("Lariks - Invoice", -80)]),
    ],
)
async def test_a_camt_batch_is_a_row_for_each_payment_if_they_add_up(load, second, expected):
    await load("budget", camt("80.00", "DBIT", [("Lariks", "30.00", "EUR"), second]))
    assert [(row.description, row.amount) for row in await ledger.transactions()] == expected


@pytest.mark.parametrize(("mark", "category"), [("true", "other"), ("false", "income")])
async def test_a_reversed_debit_is_a_refund(load, mark, category):
    await load("budget", camt("30.00", "CRDT", [("Lariks", "30.00", "EUR")], f"<RvslInd>{mark}</RvslInd>"))
    assert await flows() == [(category, 30)]
