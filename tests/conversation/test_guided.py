"""The conversation with no model."""

import asyncio
import time

import pytest
from sqlalchemy import update

from advisor_core.answers import Answer
from advisor_core.db.database import transaction
from advisor_core.errors import BadInput, UnknownTicker
from advisor_core.skills import Expert, skill
from orchestrator.advice.profile import Profile
from orchestrator.conversation.requests import Advise, Say
from orchestrator.storage import reports
from orchestrator.storage.conversations import list_conversations
from orchestrator.storage.tables import artifacts
from tests.support.servers import PATIENCE, serving_expert

NIMBUS, HARBOR = "NIMB.DEMO", "HARB.DEMO"
ANALYSTS = ["data_analyst", "financial_analyst", "news_analyst"]


async def test_advice_waits_for_the_whole_profile_and_then_goes_on(chat):
    asked = await chat("Is Nimbus Ledger a good buy at this price?")
    assert [question.field for question in asked.of("question")] == ["goal", "risk", "horizon"]
    assert not asked.called("a2a")
    assert [question.field for question in (await chat("income")).of("question")] == ["risk", "horizon"]
    advised = await chat("low risk, about ten years")
    (reported,) = advised.of("reported")
    assert reported.report.profile == Profile(goal="income", risk="conservative", horizon="long")
    assert sorted(advised.called("a2a")) == sorted(
        [*ANALYSTS, "financial_analyst"]
    )  # its filings come after the rating
    assert advised.usage.model_calls == 0

    state = (await chat.session()).state
    assert state["report"] == reported.markdown == await reports.load_markdown(NIMBUS)
    assert all("Nimbus" in state[f"{analyst}_result"] for analyst in ANALYSTS)
    assert (state["conversation_turn"], state["user:goal"]) == (3, "income")
    assert state["session_start"]


async def test_the_profile_is_asked_for_once_and_can_be_changed(known):
    assert not (await known.elsewhere()(f"Should I buy {NIMBUS}?")).of("question")
    await known("Change my risk tolerance to aggressive")
    assert (await known(f"Should I buy {NIMBUS}?")).of("rated")[0].report.profile.risk == "aggressive"


async def test_a_question_is_repeated_if_not_understood_and_can_be_cancelled(chat):
    await chat(f"Should I buy {NIMBUS}?")
    assert len((await chat("hmm")).of("question")) == 3
    await chat("never mind")
    assert not (await chat("growth, neutral, long")).of("rated")


async def test_every_stock_that_waited_for_the_profile_is_rated(chat):
    await chat(f"Should I buy {NIMBUS} and {HARBOR}?")
    assert "income seeks dividends" in (await chat("I don't know")).text
    await chat("What does HOLD mean?")
    await chat("growth")
    assert {each.report.ticker for each in (await chat("neutral, long")).of("rated")} == {NIMBUS, HARBOR}


@pytest.mark.parametrize(
    ("first", "second", "tool"),
    [
        ("Should I buy?", f"{NIMBUS} price", "ask_data_analyst"),
        (f"Should I buy {NIMBUS}?", f"{HARBOR} dividends", "ask_data_analyst"),
        (f"Should I buy {NIMBUS}?", "what is its debt", "ask_financial_analyst"),
        ("How big should my emergency fund be?", "I want to buy a house for 500k", "plan_home_purchase"),
        ("How big should my emergency fund be?", "my budget is 4000", "calculate_emergency_fund"),
    ],
)
async def test_a_new_request_is_not_taken_for_the_answer_to_a_question(chat, first, second, tool):
    assert (await chat(first)).of("question")
    assert [each.tool for each in (await chat(second)).of("answered")] == [tool]
    assert "user:goal" not in (await chat.session()).state


async def test_what_no_tool_answers_gets_a_pointer(chat):
    for text, pointer in {
        f"Buy 10 shares of {NIMBUS} for me": "cannot place orders",
        "How do I import my portfolio?": "advisor portfolio import",
        "What does HOLD mean?": "HOLD that it is neither",
        "What if growth is higher?": "one assumption",
        "What if interest rates rise?": "I did not understand",
        "What if I earn 7000 a month?": "I am not sure",  # and it is not saved as the income
    }.items():
        reply = await chat(text)
        assert pointer in reply.text
        assert not reply.called("tool")


async def test_a_supposed_income_is_not_saved(chat):
    await chat("I make $85,000 a year")
    await chat("What if I earn 9000 a month?")
    assert (await chat.session()).state["financial_profile"]["annual_income"] == 85_000


async def test_how_risky_a_stock_is_is_told_by_its_own_figures(chat):
    assert {"volatility", "beta"} <= (await chat(f"How risky is {NIMBUS}?")).answer.facts.keys()


async def test_a_year_that_is_asked_for_is_the_one_given(chat):
    year = (await chat(f"{NIMBUS} revenue")).answer.facts["revenue"].as_of.year - 2
    answer = (await chat(f"and its revenue in {year}?")).answer
    assert answer.facts[answer.shown[0]].as_of.year == year


async def test_a_plain_fact_needs_no_profile_and_one_analyst(chat):
    multiple = await chat("Nimbus Ledger's P/E?")
    assert (multiple.called("a2a"), next(iter(multiple.answer.facts))) == (["data_analyst"], "pe_ratio")
    debt = await chat("and its debt?")
    assert (debt.called("a2a"), debt.answer.ticker) == (["financial_analyst"], NIMBUS)
    assert "total_debt" in debt.answer.facts
    other = await chat("what about Harbor Pantry?")
    assert (other.answer.ticker, "total_debt" in other.answer.facts) == (HARBOR, True)


@pytest.mark.parametrize("text", ["Is Xyzzy's dividend safe?", "Should I buy Xyzzy?", "should i buy xyzzy"])
async def test_a_company_that_is_not_found_is_never_taken_for_the_last_one(known, text):
    await known(f"{NIMBUS} price")
    assert [question.field for question in (await known(text)).of("question")] == ["ticker"]
    assert "Harbor" in (await known("Harbor Pantry")).text


async def test_follow_ups_are_recomputed_by_code_and_save_nothing(known):
    report = (await known(f"Should I buy {NIMBUS}?")).of("reported")[0].report
    assert report.triggers[0] in (await known("why not SELL?")).answer.notes
    assert (await known("what is the target price?")).answer.facts["target_price"] == report.facts["target_price"]
    assert (await known("what are the risks?")).answer.notes == report.risks

    trial = (await known("what if growth is 2%?")).answer.facts
    assert trial["growth_2"].value == 0.02
    assert trial["fair_value_2"].value < trial["fair_value_1"].value == report.facts["fair_value"].value
    assert (await known("what if the discount rate is 12%?")).answer.facts["cost_of_capital_2"].value == 0.12

    (table,) = (await known("compare it with Harbor Pantry")).answer.tables
    assert (table.columns[1:], table.rows[0][1]) == ([NIMBUS, HARBOR], report.rating)
    assert len(await reports.list_reports()) == 1


async def test_last_months_report_is_the_one_saved_then(known):
    await known(f"Should I buy {NIMBUS}?")
    async with transaction() as connection:
        await connection.execute(update(artifacts).values(saved_at=time.time() - 32 * 86400))
    await known("I am an aggressive investor")
    await known(f"Should I buy {NIMBUS}?")
    later = known.elsewhere()
    assert (await later("show last month's report")).of("reported")[0].version == 0
    assert (await later("show the report")).of("reported")[0].version == 1


async def test_a_later_session_recalls_an_earlier_one(known):
    await known("Should I buy Nimbus Ledger?")
    assert "Should I buy Nimbus Ledger?" in (await known.elsewhere()("What did we discuss about Nimbus?")).text


async def test_sessions_get_their_own_context_ids_and_keep_them(chat):
    async def context_after_a_question(user):
        await user(f"{NIMBUS} price")
        return (await user.session()).state["data_analyst_context_id"]

    first = await context_after_a_question(chat)
    assert await context_after_a_question(chat) == first != await context_after_a_question(chat.elsewhere())


@pytest.mark.parametrize(
    ("lang", "question", "profile", "debt"),
    [
        ("es", "¿Debería comprar NIMB.DEMO?", "crecimiento, moderado, largo plazo", "¿y su deuda?"),
        ("ko", "NIMB.DEMO 지금 살까요?", "성장, 중립, 장기", "부채는요?"),
        ("ja", "NIMB.DEMOは買いですか？", "成長、中立、長期", "負債は？"),
        ("zh", "NIMB.DEMO值得买吗？", "成长，中性，长期", "它的负债呢？"),
    ],
)
async def test_the_dialogue_works_in_each_language(chat, lang, question, profile, debt):
    await chat(question)
    report = (await chat(profile)).of("reported")[0].report
    assert (report.lang, report.profile) == (lang, Profile(goal="growth", risk="neutral", horizon="long"))
    assert "total_debt" in (await chat(debt)).answer.facts


async def test_help_says_how_to_add_a_model(chat):
    assert "ADVISOR_MODEL" in (await chat("hello")).text


async def test_a_request_with_its_own_profile_leaves_no_conversation_and_no_profile(chat):
    profile = Profile(goal="trading", risk="aggressive", horizon="short")
    assert (await chat.runtime.advise(Advise(ticker=NIMBUS, profile=profile))).profile == profile
    assert await list_conversations() == []
    assert [saved.ticker for saved in await reports.list_reports()] == [NIMBUS]
    with pytest.raises(BadInput, match="no rating without"):
        await chat.runtime.advise(Advise(ticker=NIMBUS))


async def test_what_cannot_be_done_is_raised_and_nothing_is_saved(known):
    with pytest.raises(UnknownTicker):
        await known.runtime.advise(Advise(ticker="NOPE.DEMO"))
    with pytest.raises(BadInput, match="no tool 'nope'"):
        await known.runtime.tool("nope", {})
    assert await reports.list_reports() == []


async def test_cancelling_a_turn_cancels_the_analysts_task(chat, monkeypatch):
    began, stopped = asyncio.Event(), asyncio.Event()

    @skill()
    async def analyze(ticker: str) -> Answer:
        """Never answer."""
        began.set()
        try:
            await asyncio.Future()
        finally:
            stopped.set()

    async with serving_expert(Expert("data_analyst", "Slow.", (analyze,))) as url, asyncio.timeout(PATIENCE):
        monkeypatch.setenv("DATA_ANALYST_URL", url)
        turn = asyncio.create_task(chat(f"{NIMBUS} price"))
        await began.wait()
        turn.cancel()
        await stopped.wait()
        await asyncio.wait([turn])
    assert (await chat(f"{NIMBUS} debt")).answer.ticker == NIMBUS


@pytest.mark.parametrize(
    "text", ["", "   ", "\0\ud800", "{price} $x = [", "buy " * 50_000, "9" * 5000, "what if growth is 900%?"], ids=len
)
async def test_odd_input_gets_a_reply(known, text):
    await known(f"{NIMBUS} price")
    assert (await known(Say.model_construct(text=text))).text


async def test_funds_are_compared_without_a_profile(chat):
    assert (await chat("Compare ATLS.DEMO and KEEL.DEMO")).of("answered")[0].tool == "compare_investments"
