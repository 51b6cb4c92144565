from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.ledger import Transaction
from orchestrator.ledger.categories import categorize
from orchestrator.ledger.flows import classify
from orchestrator.ledger.records import Total
from orchestrator.planning.budget.periods import monthly, recent_period
from orchestrator.planning.budget.recurring import find_recurring


def row(day, amount, description, account="Bank"):
    return Transaction(account, date(2025, 1, 1) + timedelta(day), Decimal(str(amount)), "USD", description)


def flows_of(*rows):
    return classify(sorted(rows, key=lambda row: row.date), cards={"Card"})


def every(days, description, *prices, start=0):
    return [row(start + index * days, -price, description) for index, price in enumerate(prices)]


@pytest.mark.parametrize(
    ("description", "bank_category", "category"),
    [
        ("UBER *EATS", "Travel", "dining"),
        ("UBER TRIP", "", "transport"),
        ("LARKFIELD", "Merchandise & Supplies-Groceries", "groceries"),
        ("OAKHOLLOW MORTGAGE - LOAN PAYMENT", "", "housing"),
        ("Bäckerei Krümelglück", "", "groceries"),
        ("ﾄｳｷﾖｳ電気料", "", "utilities"),
        ("CURRENT PARENTING", "", "other"),
    ],
)
def test_categories(description, bank_category, category):
    assert categorize(description, bank_category) == category


@pytest.mark.parametrize(
    ("rows", "categories"),
    [
        ([row(0, -300, "Überweisung"), row(3, 300, "Eingang", "Savings")], ["transfer", "transfer"]),
        ([row(0, -300, "WEB PMT 0042"), row(1, 300, "MOBILE PYMT", "Card")], ["transfer", "transfer"]),
        ([row(0, -300, "Transfer to A Friend")], ["other"]),
        ([row(0, -300, "Transfer"), row(30, 300, "Transfer", "Savings")], ["other", "income"]),
        ([row(0, -50, "FERNVALE GROCERY"), row(1, 50, "Transfer from A Friend", "Savings")], ["groceries", "income"]),
        ([row(0, -50, "Transfer"), row(1, 50, "ACME PAYROLL", "Savings")], ["other", "income"]),
        ([row(0, -50, "AMAZON MKTP"), row(9, 50, "AMAZON MKTP")], ["shopping", "shopping"]),
    ],
)
def test_a_transfer_needs_more_than_a_like_amount(rows, categories):
    assert [flow.category for flow in flows_of(*rows)] == categories


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (every(30, "STREAMHOLLOW", 10, 10, 12), [("monthly", 12, 10)]),
        (every(30, "STREAMHOLLOW", 12, 12, 10), [("monthly", 10, None)]),
        (every(365, "DOMAINS", 20, 20), [("yearly", 20, None)]),
        (every(30, "CITY POWER", 80, 95, 71, 88), []),
        (every(7, "TIN KETTLE COFFEE", 5, 5, 5, 5), []),
        ([*every(30, "STREAMHOLLOW", 10, 10, 10), row(200, -1, "SHOP")], []),
        (
            [*every(30, "APPLE.COM/BILL", 3, 3, 3, 3), *every(30, "APPLE.COM/BILL", 10, 10, 11, 11, start=9)],
            [("monthly", 11, 10), ("monthly", 3, None)],
        ),
    ],
)
def test_recurring_charges(rows, expected):
    assert [(c.rhythm.name, c.price, c.earlier_price) for c in find_recurring(flows_of(*rows))] == expected


@given(st.integers(0, 364), st.integers(120, 400))
def test_steady_daily_spending_averages_to_about_a_month_of_it_wherever_the_file_is_cut(start, days):
    totals = [Total(t.date, t.date, "other", "USD", t.amount) for t in every(1, "SHOP", *[10] * days, start=start)]
    _, spending = monthly(totals, recent_period(totals, 12, date(2030, 1, 1)), {"USD": Decimal(1)})
    assert float(spending["other"]) == pytest.approx(304, rel=0.13)
