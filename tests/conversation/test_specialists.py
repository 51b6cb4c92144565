"""The specialists and the workflows, under the root agent."""

import pytest

from advisor_core.skills import SHOWN_EXAMPLES
from orchestrator.agent import root_agent
from orchestrator.conversation.requests import RunTool
from orchestrator.dialogue.matching import Context, sure_of, understood
from orchestrator.dialogue.reading import Reading
from orchestrator.language.phrases import patterns
from orchestrator.ledger import imports
from orchestrator.tools.arguments import Read, read_arguments
from orchestrator.tools.registry import TOOLS
from tests.support.model_server import ToolCall

SKILLS = [tool.skill for tool in TOOLS.values() if tool.skill.examples and tool.name != "what_if"]


def test_every_specialist_is_under_the_root_and_holds_the_advice_tool():
    assert len(root_agent.sub_agents) == 7
    assert all("get_investment_advice" in [tool.name for tool in agent.tools] for agent in root_agent.sub_agents)


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)
def test_the_examples_that_a_tool_shows_choose_it(skill):
    for example in skill.examples[:SHOWN_EXAMPLES]:
        intent = sure_of(understood(Reading.of(example), Context("KO"))[1])
        assert getattr(intent, "name", None) == skill.name, example


def test_the_phrases_name_only_arguments_that_exist():
    arguments = {name for tool in TOOLS.values() for name in tool.schema["properties"]}
    entries = [*patterns("arguments"), *patterns("options")]
    assert {name for entry in entries for name in entry.partition("=")[0].split()} <= arguments


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        (
            "plan_retirement",
            "I'm 35 with $120k saved, I save 1,500 a month and want to retire at 60",
            {"current_age": 35, "current_savings": 120_000, "monthly_contribution": 1500, "retirement_age": 60},
        ),
        ("plan_retirement", "inflation=3% and annual_pension=12k", {"inflation": 0.03, "annual_pension": 12_000}),
        (
            "plan_home_purchase",
            "a $450,000 house at a mortgage rate of 6.1%",
            {"home_price": 450_000, "mortgage_rate": 0.061},
        ),
        ("plan_life_event", "I inherited $50,000", {"event": "inheritance", "windfall": 50_000}),
        ("rebalance_portfolio", "Rebalance to 60/40", {"target_allocation": {"stocks": 0.6, "bonds": 0.4}}),
        ("analyze_budget", 'expenses={"rent": 1200}', {"expenses": {"rent": 1200}}),
    ],
)
def test_arguments_are_read_from_plain_words(tool, text, expected):
    assert read_arguments(text, TOOLS[tool].schema, "en") == Read(expected)


async def test_the_dialogue_asks_for_what_a_tool_lacks_and_takes_changes(chat):
    assert (await chat("Can I retire at 60?")).of("question")[0].field == "current_age"
    assert (await chat("35")).of("question")[0].field == "annual_spending"
    assert (await chat("40k")).of("question")[0].field == "current_savings"
    assert (await chat("nothing")).of("question")[0].field == "monthly_contribution"
    facts = (await chat("900")).answer.facts
    asked = ("current_age", "retirement_age", "annual_spending", "current_savings", "monthly_contribution")
    assert [facts[name].value for name in asked] == [35, 60, 40_000, 0, 900]
    facts = (await chat("what if I retire at 67?")).answer.facts
    assert [facts[name].value for name in ("current_age", "retirement_age")] == [35, 67]
    assert (await chat("How big should my emergency fund be? I spend 2000 a month")).of("answered")


async def test_a_stock_question_is_not_taken_for_planning(known):
    assert (await known("Should I buy Harbor Pantry for my retirement?")).of("rated")


async def test_the_complete_plan_runs_in_order_and_saves_one_document(chat):
    await chat("Make me a complete financial plan. I'm 35, earn $90,000 and spend $4,000 a month")
    await chat("1000")
    reply = await chat("20k")
    order = reply.called("tool")
    assert order.index("build_financial_profile") < order.index("assess_risk_profile") < order.index("plan_retirement")
    state = (await chat.session()).state
    assert (state["financial_profile"]["cash_savings"], state["user_risk_profile"]["horizon_years"]) == (20_000, 30)
    saved = (await chat.elsewhere()("show my plan")).text
    assert all(part.text() in saved for part in reply.answer.parts)


async def test_stock_research_and_risk_run_at_the_same_time(chat):
    await chat.runtime.tool("build_financial_profile", {"age": 40})
    reply = await chat("Does NIMB.DEMO fit my risk profile?")
    steps = {step.name: step for step in reply.updates[-1].trace}
    stock, risk = steps["analyze_stock_fundamentals"], steps["assess_risk_profile"]
    assert max(stock.started, risk.started) < min(stock.started + stock.seconds, risk.started + risk.seconds)
    assert (len(reply.answer.parts), reply.answer.gaps) == (3, [])


async def test_no_transaction_or_account_number_reaches_a_model(model, chat):
    rows = [f"2026-{month:02}-{day},{name},{amount}" for month in range(1, 7) for day, name, amount in (
        ("01", "PAYROLL", 4000), ("15", "ZEBRAFLIX 998877665", -15.99), ("28", "QUOKKA MARKET", -310 - month),
    )]  # fmt: skip
    statement = "\n".join(["Date,Description,Amount", *rows]).encode()
    await imports.commit("budget", statement, "bank.csv", imports.Options())
    assert "zebraflix" in (await chat(RunTool(name="find_savings_opportunities"))).text.lower()
    model.script(ToolCall("find_savings_opportunities"), ToolCall("analyze_budget"), "You could cancel one.")
    reply = await chat("My account is 55443322119. Where can I save?")
    assert len(reply.of("answered")) == 2
    sent = " ".join(request.text for request in model.requests).lower()
    assert not [secret for secret in ("zebraflix", "quokka", "998877665", "55443322119") if secret in sent]
