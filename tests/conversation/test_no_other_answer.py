"""With no model: a reply gives the thing asked, under its true name, and asks only for what it needs."""

from datetime import date, timedelta

import pytest
from pytest import approx

from advisor_core.answers import Answer, Table
from advisor_core.briefs.market import PriceHistory
from advisor_core.errors import NoData
from advisor_core.sheet import Sheet
from orchestrator.dialogue.intents import intents
from orchestrator.language.times import When
from orchestrator.tools import figures, lookups, price_history
from orchestrator.tools.arguments import read_arguments
from orchestrator.tools.measures import measures
from orchestrator.tools.rows import rows_asked
from tests.budget.test_tools import put

DAY = date(2024, 12, 31)


@pytest.mark.parametrize(
    ("text", "savings"),
    [
        ("Retire at 65 with 1 million", None),
        ("I'm 30 and want to retire with 1 million", None),
        ("Can I retire at 65 with 1 million saved?", 1_000_000),
        ("Can I retire at 65? I'm 58 with 1 million", 1_000_000),
    ],
)
def test_a_sum_to_retire_with_may_be_a_goal(text, savings):
    read = read_arguments(text, intents()["plan_retirement"].schema, "en", tool="plan_retirement")
    doubts = [] if savings else ["1 million"]
    assert (read.arguments.get("current_savings"), [typed for typed, _ in read.unsure]) == (savings, doubts)


async def test_the_independence_number_needs_no_savings_though_its_date_does(chat):
    await chat("What's my FIRE number?")
    assert (await chat("40,000 a year")).text.startswith("Independence number: 1,000,000 USD.")
    assert (await chat("I have 200k saved, when will I get there?")).text == "How much do you save each month?"


async def test_the_date_of_independence_asks_for_savings(chat):
    assert "saved or invested" in (await chat("When will I hit my FIRE number if I spend 40k a year?")).text


@pytest.mark.parametrize(
    "text",
    ["How big should my emergency fund be if I spend 3,500 a month?", "What will 500 a month grow to in 10 years?"],
)
async def test_nothing_is_assumed_of_transactions_that_were_not_read(chat, text):
    assert "history_months" not in (await chat(text)).answer.assumptions


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Is snowball or avalanche better for paying off debt?", "The avalanche repays"),
        ("What's the standard deduction for a married couple?", "Standard deduction, joint"),
    ],
)
async def test_what_is_the_same_for_everyone_needs_nobodys_figures(chat, text, said):
    assert said in (await chat(text)).text


def test_a_range_has_two_ends():
    assert [each.id for each in figures.asked_in("price and 52-week range").measures] == [
        "price",
        "high_52w",
        "low_52w",
    ]


def test_a_table_that_is_named_leads_before_another_tables_row():
    tables = [
        Table(title="Coverage", columns=["Figure", "Value"], rows=[["Price", "10"], ["Analysts", "3"]]),
        Table(title="Price targets", columns=["Target", "Price"], rows=[["Consensus", "14"], ["Lowest", "9"]]),
    ]
    assert rows_asked(Answer(title="", tables=tables), "What is the price target?", [], []) == ["Consensus: 14"]


async def test_an_older_year_does_not_pass_for_the_latest():
    lookup = figures.Lookup("ACME")
    lookup.briefs["financial_analyst"] = Answer(title="")
    lookup.sheet.put("revenue_prev1", 5, "USD", "Revenue", "A filing", DAY)
    said, _ = await lookup.say(measures()["revenue"], When())
    assert said.startswith("Revenue of ACME is not in my data for that time.")


@pytest.fixture
def prices(monkeypatch):
    """In 2024 the stock returned 11%, and the index 10% without its dividends and 12% with them."""

    async def ask(analyst, skill, arguments, kind):
        if skill != "get_stock_price":
            raise NoData("None.")
        closes = [100, {"ACME": 111, "^GSPC": 110, "^SP500TR": 112}[ticker := arguments["ticker"]]]
        sheet = Sheet(DAY)
        sheet.put("price", closes[-1], "USD", "Price", "An exchange")
        series = {"dates": [DAY - timedelta(366), DAY], "closes": closes, "adjusted_closes": closes}
        return PriceHistory.model_construct(title=ticker, ticker=ticker, currency="USD", facts=sheet.facts, **series)

    monkeypatch.setattr(price_history, "ask", ask)


async def test_a_move_is_set_beside_an_index_that_is_named_and_said_to_lack_dividends(prices):
    answer = await price_history.explain_price_move.skill.function("ACME", 2024)
    level = answer.facts["market_end_close"]
    assert (level.label, level.unit) == ("S&P 500: Level", "points")
    assert "S&P 500 from 2023-12-31 to 2024-12-31, without dividends: 10.0%" in answer.lead


async def test_returns_are_ranked_against_the_market_with_its_dividends(prices):
    answer = await lookups.compare_figures.skill.function(["ACME", "^GSPC"], "return in 2024")
    assert [answer.facts[each].value for each in answer.shown] == approx([0.12, 0.11])


async def test_the_largest_of_several_receipts_comes_first(chat):
    await put(["Date,Description,Amount", "2024-03-01,ACME PAYROLL,900", "2024-03-02,ACME PAYROLL BONUS,2500"])
    answer = await chat.runtime.tool("list_transactions", {"largest_first": True})
    assert [row[-1] for row in answer.tables[0].rows] == ["2,500.00 USD", "900.00 USD"]
