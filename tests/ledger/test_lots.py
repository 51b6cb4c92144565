from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.ledger import Lot, Trade, TradeKind, Transaction
from orchestrator.ledger.book import keep_book
from orchestrator.ledger.lots import quantity_of
from orchestrator.ledger.records import Account, AccountType, Scope, Statement
from orchestrator.ledger.repeats import unseen


def trade(day, kind, quantity, amount=None):
    return Trade("", day, TradeKind(kind), "X", Decimal(quantity), amount and Decimal(amount), "USD")


def replay(trades):
    history = Statement(Account("Mine", AccountType.TAXABLE, "USD"), Scope.ACTIVITY, date.today(), trades=trades)
    return [lot for held in keep_book([history]).holdings for lot in held.lots]


def test_the_oldest_shares_are_sold_first():
    # 100 at 10, then 200 at 11. Selling 130 takes all of the first lot and 30 of the second.
    trades = [
        trade(date(2023, 1, 2), "buy", 100, -1000),
        trade(date(2024, 1, 2), "buy", 200, -2200),
        trade(date(2025, 1, 2), "sell", -130, 1950),
    ]
    assert replay(trades) == [Lot(170, 1870, date(2024, 1, 2))]


def test_a_split_spreads_over_the_lots_and_keeps_their_cost():
    bought = [trade(date(2023, 1, 2), "buy", 10, -100), trade(date(2024, 1, 2), "buy", 20, -500)]
    assert replay([*bought, trade(date(2025, 1, 2), "split", 15)]) == [
        Lot(15, 100, date(2023, 1, 2)),
        Lot(30, 500, date(2024, 1, 2)),
    ]


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from(["buy", "sell", "split"]), st.decimals("0.001", 100, places=3))
    )
)
def test_lots_add_up_to_the_net_of_the_trades(steps):
    day, trades = date(2025, 1, 1), []
    for days, kind, quantity in steps:
        day += timedelta(days)
        trades.append(trade(day, kind, -quantity if kind == "sell" else quantity, 10))
    lots = replay(trades)
    assert quantity_of(lots) == max(0, sum(row.quantity for row in trades))
    assert all(lot.quantity > 0 for lot in lots)


@given(
    st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from("ab"))),
    st.integers(0, 30),
    st.integers(0, 30),
)
def test_two_overlapping_cuts_of_a_history_add_up_to_it(entries, end_of_first, start_of_second):
    rows = [Transaction("", date(2025, 1, day), Decimal(-amount), "USD", name) for day, amount, name in sorted(entries)]
    first = rows[:end_of_first]
    # A bank's export starts at the beginning of a day.
    start = min([row.date for row in rows[min(start_of_second, end_of_first) :]], default=date.max)
    second = [row for row in rows if row.date >= start]
    assert first + unseen(second, first, []) == rows
