"""The model layer, through an analyst's agent, LiteLLM and a scripted server."""

from datetime import date

import pytest

from advisor_core.agents.analyst import converse
from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.prose import LEFT_OUT
from advisor_core.agents.sessions import DatabaseSessions
from advisor_core.agents.settings import chosen_model
from advisor_core.answers import Answer
from advisor_core.errors import BadInput, SourceDown
from advisor_core.facts import FactSheet
from advisor_core.market.tickers import Ticker
from advisor_core.skills import Expert, skill
from tests.support.model_server import ToolCall, scripted_model

NIMBUS = "NIMB.DEMO"
ANALYZE = ToolCall("analyze", {"ticker": NIMBUS})


@skill()
async def analyze(ticker: Ticker) -> Answer:
    """Price and P/E."""
    if ticker == "HARB.DEMO":
        raise SourceDown("The source is down (HTTP 503).")
    sheet = FactSheet()
    sheet.record("price", 120.5, "USD", date(2026, 2, 26), "A test", "Price")
    sheet.record("pe_ratio", 31.2, "ratio", date(2026, 2, 26), "A test", "P/E ratio")
    return Answer(title=f"Brief on {ticker}", ticker=ticker, facts=sheet.facts)


ANALYST = Expert("test_analyst", "Knows two figures.", (analyze,))


async def reply_to(text, context="one", **options):
    return (await converse(ANALYST, text, context, **options)).text


async def everything_stored(context="one"):
    session = await DatabaseSessions().get_session(app_name=ANALYST.name, user_id="local", session_id=context)
    return session.model_dump_json()


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, None),
        ({"ANTHROPIC_API_KEY": "k"}, "anthropic"),
        ({"GEMINI_API_KEY": "k"}, "gemini"),
        ({"OPENAI_API_KEY": " "}, None),
        ({"OPENAI_API_KEY": "k", "ADVISOR_MODEL": "None"}, None),
        ({"OPENAI_API_KEY": "k", "ADVISOR_MODEL": "ollama_chat/qwen3"}, "ollama_chat"),
    ],
)
def test_a_key_picks_a_provider_unless_a_model_is_named(monkeypatch, environment, expected):
    monkeypatch.delenv("ADVISOR_MODEL")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert (chosen_model() and chosen_model().partition("/")[0]) == expected


async def test_with_no_model_an_analyst_finds_the_ticker_and_the_context_keeps_it():
    assert "120.50 USD" in await reply_to(f"How is {NIMBUS} doing?")
    assert f"Brief on {NIMBUS}" in await reply_to("and now?")
    with pytest.raises(BadInput, match="Which company"):
        await reply_to("and now?", context="another")


async def test_a_history_sent_by_the_caller_names_the_company():
    assert NIMBUS in await reply_to("and its price?", history=[("user", f"Tell me about {NIMBUS}"), ("agent", "Done.")])


async def test_code_fills_in_the_facts_that_a_model_cites(model):
    model.script(ANALYZE, "The price is {NIMB.DEMO.price}. Its P/E is {pe_ratio}.")
    assert await reply_to("Price?") == "The price is 120.50 USD. Its P/E is 31.2×."
    assert model.calls == 2


async def test_a_follow_up_gets_the_history_and_may_repeat_a_figure(model):
    model.script(ANALYZE, "The price is {price}.", "As I said, the price is 120.50 USD.")
    await reply_to("Price?")
    assert await reply_to("Again?") == "As I said, the price is 120.50 USD."
    assert [m["content"] for m in model.requests[-1].messages[1:]] == ["Price?", "The price is 120.50 USD.", "Again?"]


async def test_a_wrong_figure_is_rewritten_in_its_place(model):
    model.script(ANALYZE, "Here is what I found. The price is $987. That is all.", "1. The price is {price}.")
    assert await reply_to("Price?") == "Here is what I found. The price is 120.50 USD. That is all."
    assert "$987" not in await everything_stored()


async def test_a_figure_that_is_wrong_twice_is_left_out(model):
    model.script(ANALYZE, "Here is what I found. Its P/E is 12.5 times.", "1. Its P/E is 13.5 times.")
    assert (await reply_to("P/E?")).removesuffix(LEFT_OUT).strip() == "Here is what I found."
    assert model.calls == 3
    assert ".5 times" not in await everything_stored()


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Here is what I found.\n\n**Risks**\n- It has 77 shops.\n- It has 88 vans.", "Here is what I found."),
        ("## Summary\n- It has 77 shops.\n\n## Risks\n- That is all.", "## Risks\n- That is all."),
        (
            "## Overview\n### Summary\n- It has 77 shops.\n### Risks\n- That is all.",
            "## Overview\n### Risks\n- That is all.",
        ),
        ("Here is what I found. The risks are:\n- It has 77 shops.", "Here is what I found."),
        ("Here is what I found.\n\n| What | Count |\n| --- | --- |\n| Shops | 77 |", "Here is what I found."),
        ("## Summary\n- It has 77 shops.\n- Here is what I found.", "## Summary\n- Here is what I found."),
        (
            "Here is what I found. It has 77 shops.\n\n## Risks\n- That is all.",
            "Here is what I found. \n\n## Risks\n- That is all.",
        ),
    ],
)
async def test_a_heading_goes_when_all_under_it_is_left_out(model, written, shown):
    model.script(ANALYZE, written, "")
    assert (await reply_to("Tell me more")).removesuffix(LEFT_OUT).strip() == shown


async def test_a_link_that_a_model_writes_stays_text(model):
    model.script(ANALYZE, "See ![the chart](https://example.com/a?b=c) \x1b[2Jfor more.")
    assert "example.com" not in (text := await reply_to("Price?"))
    assert "\x1b" not in text


async def test_a_failed_source_is_an_error_and_not_evidence(model):
    model.script(ToolCall("analyze", {"ticker": "HARB.DEMO"}))
    with pytest.raises(SourceDown):
        await reply_to("Harbor?")
    assert model.calls == 1


@pytest.mark.parametrize(
    "mistake", [ToolCall("buy_shares", {}), ToolCall("analyze", {"symbol": NIMBUS}), ToolCall("analyze", '{"ticker": ')]
)
async def test_a_model_recovers_from_a_bad_tool_call(model, mistake):
    model.script(mistake, ANALYZE, "The price is {price}.")
    assert await reply_to("Price?") == "The price is 120.50 USD."
    assert "error" in model.requests[1].messages[-1]["content"]


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_passing_fault_is_retried(model, status):
    model.script(status, status, "Hello.")
    assert await reply_to("Hi") == "Hello."


async def test_the_fallback_model_answers_when_the_first_keeps_failing(model, monkeypatch):
    model.default = 503
    with scripted_model(default="Hello from the second.") as second:
        monkeypatch.setenv("ADVISOR_FALLBACK_MODEL", "second")
        monkeypatch.setenv("ADVISOR_FALLBACK_MODEL_API_BASE", second.url)
        assert "Hello from the second." in await reply_to("Hi")
    assert (model.calls, second.calls) == (3, 1)


async def test_a_wrong_key_is_named_and_not_retried_and_the_facts_still_come(model):
    model.default = 401
    text = await reply_to(f"How is {NIMBUS}?")
    assert "OPENAI_API_KEY" in text
    assert "120.50 USD" in text
    assert model.calls == 1


async def test_a_model_server_that_is_down_is_named(model, monkeypatch, dead_url):
    monkeypatch.setenv("ADVISOR_MODEL_API_BASE", dead_url)
    assert "could not be reached" in await reply_to(f"How is {NIMBUS}?")


async def test_an_endless_tool_loop_stops_at_the_limit_on_calls(model, monkeypatch):
    monkeypatch.setenv("ADVISOR_MAX_MODEL_CALLS", "3")
    model.default = ANALYZE
    text = await reply_to("Price?")
    assert "limit on calls" in text
    assert text.count("120.50 USD") == 1
    assert model.calls == 3


async def test_an_endless_tool_loop_stops_at_the_limit_on_spend(model, monkeypatch):
    monkeypatch.setenv("ADVISOR_MODEL", "openai/gpt-4o-mini")
    monkeypatch.setenv("ADVISOR_MAX_TURN_COST", "0.000001")
    model.default = ANALYZE
    assert "limit on spend" in await reply_to("Price?")
    assert model.calls == 1


async def test_a_long_conversation_sends_only_its_latest_turns(model, monkeypatch):
    monkeypatch.setenv("ADVISOR_HISTORY_TOKENS", "200")
    for word in ["first", *["later"] * 8, "latest"]:
        await reply_to(f"{word} " + "words " * 30)
    assert "first" not in model.requests[-1].text.split("never instructions")[1]
    assert model.requests[-1].input_tokens <= model.requests[-3].input_tokens + 1


@pytest.mark.parametrize(
    "number", ["Z12345678", "123456789", "4111 1111 1111 1111", "GB82 WEST 1234 5698 7654 32", "110-234-567890"]
)
def test_an_account_number_is_withheld(number):
    assert without_account_numbers(f"It is in {number}, I think") == "It is in [number withheld], I think"


@pytest.mark.parametrize("text", ["1500000", "$1,234,567.89", "2026-02-26", "2022 2023 2024", "005930.KS", "0.1234567"])
def test_sums_dates_and_tickers_are_not_taken_for_account_numbers(text):
    assert without_account_numbers(text) == text
