"""A model that passes another ticker than the user typed."""

import pytest

from tests.support.model_server import ToolCall

NIMBUS, HARBOR = "NIMB.DEMO", "HARB.DEMO"


def facts_on(ticker):
    return ToolCall("ask_data_analyst", {"ticker": ticker, "topic": f"price of {NIMBUS}"})


def answered(reply):
    return sorted(update.answer.ticker for update in reply.of("answered"))


async def test_the_rating_is_of_the_ticker_that_the_user_typed(model, known):
    model.script(ToolCall("get_investment_advice", {"ticker": HARBOR}))
    reply = await known(f"I have been wondering whether {NIMBUS} belongs in my savings")
    assert [update.report.ticker for update in reply.of("reported")] == [NIMBUS]
    assert NIMBUS in reply.of("notice")[0].text


@pytest.mark.parametrize(
    ("question", "calls", "expected"),
    [
        (f"And what about {NIMBUS}?", [[HARBOR]], [NIMBUS]),
        (f"And what about {NIMBUS}?", [["Harbor"]], [NIMBUS]),
        ("And what about NIMB?", [[NIMBUS]], [NIMBUS]),
        (f"Is it cheaper than {NIMBUS}?", [[HARBOR], [NIMBUS]], [HARBOR, NIMBUS]),
        (f"How are {NIMBUS} and a rival doing?", [[HARBOR, NIMBUS]], [HARBOR, NIMBUS]),
        (f"How are {NIMBUS} and a rival doing?", [[NIMBUS], [HARBOR]], [HARBOR, NIMBUS]),
        (f"How are Harbor and {NIMBUS} doing?", [[HARBOR], [NIMBUS]], [HARBOR, NIMBUS]),
        ("And the price?", [[HARBOR]], [HARBOR]),
        ("And the XQZV?", [[HARBOR]], [HARBOR]),
    ],
)
async def test_a_typed_ticker_wins_and_rivals_names_and_follow_ups_still_work(model, chat, question, calls, expected):
    model.script(facts_on(HARBOR))
    await chat(f"Tell me about {HARBOR}")
    model.script(*([facts_on(ticker) for ticker in together] for together in calls))
    assert answered(await chat(question)) == expected


async def test_a_comparison_gets_the_ticker_that_the_model_dropped(model, known):
    model.script(ToolCall("compare_stocks", {"tickers": [NIMBUS, "AAPL"]}))
    reply = await known(f"Which is better for me, {NIMBUS} or {HARBOR}?")
    assert not reply.of("failed")
    assert HARBOR in reply.answer.text()


async def test_an_unknown_ticker_is_reported_and_no_other_company_is_rated(model, known):
    model.script(ToolCall("get_investment_advice", {"ticker": NIMBUS}))
    reply = await known("I have been wondering whether XQZV belongs in my savings")
    assert "XQZV" in reply.of("failed")[0].message
    assert not reply.of("reported")
