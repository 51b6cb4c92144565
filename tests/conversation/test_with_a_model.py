"""The conversation with a scripted model, honest or not."""

import asyncio
import re
import threading
from contextlib import aclosing

import pytest

from advisor_core.agents.marking import GENERAL_NOTE
from orchestrator.advice.profile import Profile
from orchestrator.conversation.requests import Advise, Say
from orchestrator.dialogue.routing import plain_advice
from orchestrator.storage import reports
from tests.support.model_server import ToolCall

NIMBUS = "NIMB.DEMO"
ADVICE = ToolCall("get_investment_advice", {"ticker": NIMBUS})
QUESTION = "Give me investment advice for Nimbus Ledger stock"
"""It gives a name and no ticker, so it is the model's to route."""
NARRATIVE = "The price is {price}, and our target is {target_price}. The business is sound."
REQUEST = Advise(ticker=NIMBUS, profile=Profile(goal="growth", risk="neutral", horizon="long"))


async def all_that_left_the_check(chat, reply):
    saved = [await reports.load_markdown(each.ticker) for each in await reports.list_reports()]
    return " ".join([(await chat.session()).model_dump_json(), *(u.model_dump_json() for u in reply.updates), *saved])


async def test_advice_takes_two_calls_and_the_rating_shows_before_the_prose(model, known):
    model.script(ADVICE, NARRATIVE)
    reply = await known(QUESTION)
    assert model.calls == reply.usage.model_calls == 2
    assert reply.usage.input_tokens + reply.usage.output_tokens == model.tokens
    kinds = [update.kind for update in reply.updates]
    assert kinds.index("progress") < kinds.index("rated") < kinds.index("sentence") < kinds.index("reported")
    assert "The price is 84.20 USD" in await reports.load_markdown(NIMBUS)
    assert "The business is sound." in reply.text


async def test_a_plain_request_on_a_ticker_needs_only_the_narratives_call(model, known):
    model.script(NARRATIVE)
    assert "The business is sound." in (await known(f"Should I buy {NIMBUS}?")).text
    assert [request.tools for request in model.requests] == [[]]


@pytest.mark.parametrize(("company", "script"), [(NIMBUS, [NARRATIVE]), ("Nimbus Ledger", [ADVICE, NARRATIVE])])
async def test_a_first_report_takes_one_call_or_two_for_a_name(model, chat, company, script):
    model.script(*script)
    reply = await chat(f"Should I buy {company}? growth, neutral, long")
    assert "The business is sound." in reply.of("reported")[0].report.narrative
    assert model.calls == len(script)


@pytest.mark.parametrize(
    ("text", "ticker"),
    [
        ("Give me investment advice for AAPL stock", "AAPL"),
        ("is $nvda a good buy?", "$nvda"),
        ("Should I sell BP.L now?", "BP.L"),
        ("¿Debería comprar MSFT?", "MSFT"),
        ("AAPL 주식에 대한 투자 조언 해줘", "AAPL"),
        ("7203.Tは買いですか", "7203.T"),
        ("请给我AAPL股票的投资建议", "AAPL"),
        ("Should I buy TSLA? growth, neutral, long", "TSLA"),
        ("Should I buy TSLA at 200? growth, neutral, long", None),
        ("Should I buy TSLA or a house? growth, neutral, long", None),
        ("Should I buy Apple?", None),
        ("Should I buy AAPL or MSFT?", None),
        ("Should I buy 100 AAPL?", None),
        ("Should I buy AAPL for my retirement?", None),
        ("Should I invest in AI?", None),
        ("Why is AAPL a buy?", None),
        ("No advice on AAPL, please", None),
        ("AAPL stock today", None),
    ],
)
def test_code_routes_only_a_message_that_is_nothing_but_a_request_for_advice(text, ticker):
    assert [call.args for call in plain_advice(text)] == ([{"ticker": ticker}] if ticker else [])


async def test_a_model_recovers_from_a_transfer_to_an_agent_that_it_made_up(model, known):
    model.script(ToolCall("transfer_to_agent", {"agent_name": "stock_picker"}), ADVICE, NARRATIVE)
    assert (await known(QUESTION)).of("reported")
    assert "goal_planner_agent" in model.requests[1].messages[-1]["content"]


async def test_a_model_is_told_which_specialist_has_each_tool(model, known):
    model.script("Which company?")
    await known("Add it to my watchlist")
    lines = model.requests[0].messages[0]["content"].splitlines()
    assert [line.split(":")[0] for line in lines if "add_to_watchlist" in line] == ["portfolio_manager_agent"]


async def test_a_specialist_that_holds_the_turn_gives_advice_in_two_calls(model, known):
    model.script(ToolCall("transfer_to_agent", {"agent_name": "goal_planner_agent"}), "How old are you?")
    await known("Plan my retirement")
    model.script(ADVICE, NARRATIVE)
    assert (await known(QUESTION)).of("reported")
    assert (model.calls, "plan_retirement" in model.requests[0].tools) == (2, True)
    assert (await known.session()).state["conversation_turn"] == 2


async def test_a_request_takes_one_call_or_none(model, chat):
    model.script(NARRATIVE)
    assert (await chat.runtime.advise(REQUEST)).usage.model_calls == 1
    await chat.runtime.advise(REQUEST.model_copy(update={"narrate": False}))
    await chat.runtime.tool("plan_home_purchase", {"home_price": 300_000})
    assert model.calls == 1


async def test_a_wrong_key_is_named_and_the_template_is_used(model, known):
    model.default = 401
    for request in (REQUEST, QUESTION):
        reply = await known(request)
        assert "OPENAI_API_KEY" in reply.of("notice")[0].text
        assert reply.of("reported")[0].report.narrative.startswith("We rate Nimbus")
    assert model.calls == 2


async def test_a_notice_shows_its_command_as_code(model, chat):
    model.script(500, 500, 500)
    assert "`advisor doctor` checks it." in (await chat("How is NIMB.DEMO doing?")).text


async def test_the_answer_to_the_profile_question_costs_no_routing_call(model, chat):
    model.script(ADVICE, NARRATIVE)
    await chat(QUESTION)
    assert (await chat("growth, neutral, long")).of("reported")
    assert model.calls == 2


@pytest.mark.parametrize(
    "attempt",
    [
        [ADVICE],
        [ToolCall("get_investment_advice", {"ticker": NIMBUS, "goal": "growth", "risk": "neutral", "horizon": "long"})],
        [ToolCall("set_investor_profile", {"goal": "growth", "risk": "neutral", "horizon": "long"}), ADVICE],
        [[ToolCall("set_investor_profile", {"goal": "growth", "risk": "neutral", "horizon": "long"}), ADVICE]],
        [ToolCall("explain_rating", {"ticker": NIMBUS})],
        [ToolCall("compare_stocks", {"tickers": [NIMBUS, "HARB.DEMO"]})],
        [ToolCall("transfer_to_agent", {"agent_name": "stock_research_agent"}), ADVICE],
        [],
    ],
)
async def test_a_model_cannot_skip_or_invent_the_profile(model, chat, attempt):
    model.script(*attempt)
    model.default = "I rate Nimbus Ledger a BUY."
    reply = await chat(f"{QUESTION}. How is its revenue growth?")
    assert not reply.of("rated")
    assert "BUY" not in reply.text
    assert not [key for key in (await chat.session()).state if key.startswith("user:")]
    assert await reports.list_reports() == []


async def test_a_model_may_relay_what_the_user_said(model, known):
    model.script(ToolCall("set_investor_profile", {"risk": "aggressive"}), "Done.")
    await known("Let us be more aggressive from here on")
    assert (await known.session()).state["user:risk"] == "aggressive"


async def test_a_model_cannot_change_the_rating(model, known):
    model.script(ADVICE)
    model.default = "1. We rate it a strong SELL, frankly."
    reply = await known(QUESTION)
    assert reply.of("reported")[0].report.rating == "BUY"
    assert "frankly" not in await all_that_left_the_check(known, reply)
    assert "frankly" not in (await known("Are you sure?")).text


async def test_a_model_cannot_invent_a_figure(model, known):
    lie = "The stock will reach $4,321 soon."
    model.script(ADVICE, f"The business is sound. {lie} It is run by crooks.", f"1. {lie}")
    reply = await known(QUESTION)
    assert "4,321" not in await all_that_left_the_check(known, reply)
    narrative = reply.of("reported")[0].report.narrative
    assert narrative.startswith("The business is sound.\n\nWe rate")
    assert narrative.count("crooks") == 0
    assert (reply.usage.model_calls, reply.usage.check_retries) == (2, 1)


async def test_a_model_cannot_pass_an_invented_figure_through_a_tool(model, known):
    model.script(ToolCall("what_if", {"ticker": NIMBUS, "assumption": "growth", "value": 0.77}), "What growth?")
    assert not (await known(f"What if {NIMBUS} grows faster?")).of("answered")
    assert "no such number" in model.requests[1].messages[-1]["content"]
    model.script(ToolCall("what_if", {"ticker": NIMBUS, "assumption": "growth", "value": 0.15}))
    assert (await known("Say 15%")).answer.facts["growth_2"].value == 0.15


async def test_a_sentence_that_points_back_goes_with_the_one_that_was_left_out(model, known):
    reply = "Its P/E is {pe_ratio}. It is run by crooks. That leaves a price of {price}. Its P/E is {pe_ratio}."
    model.script(ToolCall("ask_data_analyst", {"ticker": NIMBUS, "topic": "P/E"}), reply, "1. -")
    said = (await known(f"Tell me about the P/E of {NIMBUS}")).text
    assert (said.count("Its P/E is"), said.count("That leaves")) == (2, 0)


async def test_a_switch_is_no_invented_figure(model, known):
    model.script(ToolCall("what_if", {"ticker": NIMBUS, "assumption": "growth", "value": 0.05, "added": True}))
    facts = (await known(f"What if {NIMBUS}'s growth is 5% higher?")).answer.facts
    assert facts["growth_2"].value == pytest.approx(facts["growth_1"].value + 0.05)


async def test_sentences_are_released_before_the_reply_has_ended(model, known):
    model.tokens_per_second = 20
    model.script("The business is sound. " + "And so on, " * 400)
    async with aclosing(known.runtime.run(REQUEST)) as updates:
        async for update in updates:
            if update.kind == "sentence" and "sound" in update.text:
                break
    assert await reports.list_reports() == []


async def test_a_cancelled_turn_keeps_the_session(model, known):
    asked, released = threading.Event(), threading.Event()
    model.script(ADVICE, lambda request: (asked.set(), released.wait(60), "Too late.")[-1], "Still here.")
    turn = asyncio.create_task(known(Say(text=QUESTION)))
    await asyncio.to_thread(asked.wait, 60)
    turn.cancel()
    await asyncio.wait([turn])
    released.set()
    assert (await known("Hello again")).text == "Still here."
    assert [message["content"] for message in model.requests[-1].messages[1:]] == [QUESTION, "Hello again"]


async def test_a_message_that_only_gives_the_profile_costs_no_call(model, chat):
    assert "Noted" in (await chat("My goal is growth, my risk tolerance is neutral and my horizon is long.")).text
    assert model.calls == 0
    await chat("I am aggressive now. Tell me about Nimbus Ledger")
    assert (model.calls, (await chat.session()).state["user:risk"]) == (1, "aggressive")


async def test_a_model_cannot_have_a_figure_echoed_in_an_error(model, known):
    model.script(ToolCall("ask_data_analyst", {"ticker": "Nimbus is worth $4,321"}), "Which company?")
    assert (await known("What is it worth?")).text == "Which company?"


async def test_code_takes_over_when_a_model_chats_instead_of_getting_advice(model, chat):
    model.default = "It is a stable, well-managed firm."
    reply = await chat(f"Do you think {NIMBUS} is a good buy?")
    assert ("well-managed" in reply.text, len(reply.of("notice")), len(reply.of("question"))) == (False, 1, 3)
    assert (await chat("What is a moat?")).text == f"{model.default}\n\n*{GENERAL_NOTE}*"


async def test_a_mark_of_general_knowledge_covers_one_sentence_beside_a_tools_result(model, known):
    loan = ToolCall("calculate_loan", {"principal": 25_000, "interest_rate": 0.07, "years": 5})
    transfer = ToolCall("transfer_to_agent", {"agent_name": "risk_assessment_agent"})
    model.script(transfer, loan, "[general] Early payments are mostly interest. Your lender charges no penalty.", "-")
    reply = await known("Explain a loan of 25,000 at 7% over 5 years")
    assert ("mostly interest.†" in reply.text, "penalty" in reply.text) == (True, False)


async def test_a_company_goes_by_the_name_that_the_user_gave_it(model, known):
    lookup = ToolCall("ask_financial_analyst", {"ticker": NIMBUS, "topic": "revenue"})
    model.script(lookup, "Nimbus Ledger had revenue of {revenue}.")
    assert "Nimbus Ledger had revenue of" in (await known("What is Nimbus Ledger's revenue?")).text
    assert model.calls == 2


async def test_a_model_cannot_claim_to_have_shown_a_table(model, chat):
    model.default = "Here you are.\n(Shown: Market data.)"
    assert (await chat("Hello")).text == "Here you are."


async def test_a_finding_stands_in_for_its_garbled_retelling_at_no_further_call(model, known):
    def garbled(request):
        best, worst = re.search(r"It scores best on ([\w ]+), and worst on ([\w ]+)", request.text).groups()
        return f"{NARRATIVE} It scores best on {worst}, and worst on {best}."

    model.script(garbled)
    report = await known.runtime.advise(REQUEST)
    assert report.model_wrote[-1].startswith("It scores best on")
    assert (report.model_wrote[-1] in report.reasons, model.calls) == (True, 1)


@pytest.mark.parametrize("opening", ["No. ", "No, ", "**Yes.** "])
async def test_a_bare_yes_or_no_beside_facts_is_left_to_the_sentence_after_it(model, known, opening):
    model.script(ToolCall("ask_data_analyst", {"ticker": NIMBUS}), opening + "Its price is {price}.")
    reply = await known("Tell me, is Nimbus Ledger a penny stock?")
    assert reply.text.endswith("Its price is 84.20 USD.")
    assert opening.strip() not in reply.text
