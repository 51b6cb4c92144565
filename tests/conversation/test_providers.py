"""Each provider's own protocol and errors, through LiteLLM. The errors' wording is from public bug reports."""

import json
from contextlib import aclosing

import pytest
from google.genai import types

from advisor_core.agents.failures import ModelError
from advisor_core.agents.prose import plain_request
from advisor_core.agents.provider import generate, whole_reply
from advisor_core.agents.turn import Turn
from orchestrator.tools.calling import AdvisorTool
from orchestrator.tools.registry import TOOLS
from tests.support.model_server import ToolCall, count_tokens
from tests.support.providers import KEEP_ALIVE, Refusal, speaking_provider

KEY = "made-up-key-of-ours"
OPENAI, ANTHROPIC, GEMINI = "openai/gpt-5.4-mini", "anthropic/claude-haiku-4-5", "gemini/gemini-flash-latest"
OLLAMA, LOCAL = "ollama_chat/mistral", "openai/local"
NO_CREDIT = "Your credit balance is too low to access the Anthropic API."
WITHDRAWN = "This model models/gemini-flash-latest is no longer available."


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("advisor_core.agents.settings._retired", set())
    monkeypatch.setattr("advisor_core.agents.provider._seen_unopened", set())
    with speaking_provider() as server:
        monkeypatch.setenv("ADVISOR_MODEL_API_BASE", server.url)
        monkeypatch.setenv("OLLAMA_API_BASE", server.url)  # where LiteLLM looks a model up
        monkeypatch.setenv("ADVISOR_MODEL_BACKOFF", "0")
        yield server


@pytest.fixture
def use(monkeypatch):
    def choose(model, named=True):
        monkeypatch.setenv("ADVISOR_MODEL", model if named else "")
        monkeypatch.setenv(f"{model.partition('/')[0].upper()}_API_KEY", KEY)

    return choose


def refusal(model, status, message):
    if model == ANTHROPIC:
        kind = "not_found_error" if status == 404 else "invalid_request_error"
        return Refusal(status, {"type": "error", "error": {"type": kind, "message": message}})
    if model == GEMINI:
        kind = "NOT_FOUND" if status == 404 else "FAILED_PRECONDITION"
        return Refusal(status, {"error": {"code": status, "message": message, "status": kind}})
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return Refusal(status, {"error": message if model == OLLAMA else error})


def with_tools(schemas):
    request = plain_request("Be brief.", "Hello")
    declared = [types.FunctionDeclaration(name=name, parameters_json_schema=each) for name, each in schemas.items()]
    request.config.tools = [types.Tool(function_declarations=declared)]
    return request


async def said(request=None, turn=None):
    return await whole_reply(request or plain_request("Be brief.", "Hello"), turn or Turn(), "model", "a test")


@pytest.mark.parametrize(
    ("model", "status", "reason"),
    [
        (ANTHROPIC, 400, NO_CREDIT),
        (GEMINI, 400, "User location is not supported for the API use."),
        (GEMINI, 404, WITHDRAWN),
        (OPENAI, 429, "You exceeded your current quota, please check your plan and billing details."),
        (LOCAL, 400, "The model `gemma2-9b-it` has been decommissioned and is no longer supported."),
        (LOCAL, 400, """It isn't "valid" – sorry."""),
        (OLLAMA, 400, "gemma:latest does not support tools"),
        (OLLAMA, 404, "model 'mistral' not found"),
    ],
)
async def test_a_refusal_is_told_in_the_providers_words(provider, use, model, status, reason):
    use(model)
    provider.replies = [refusal(model, status, reason)]
    with pytest.raises(ModelError) as raised:
        await said()
    assert str(raised.value).endswith(f"“{reason}”")
    assert len(set(provider.models)) == 1  # a model that the user named is not swapped for another


@pytest.mark.parametrize("model", [OPENAI, ANTHROPIC, GEMINI])
async def test_a_reason_never_shows_a_key(provider, use, known, model, caplog):
    use(model)
    provider.replies = [refusal(model, 400, f"No credit on {KEY}, sk-proj-abc***wxyz or /v1?key=other-one now.")]
    reply = await known("Should I buy NIMB.DEMO?")
    assert "No credit on" in reply.of("notice")[0].text
    assert reply.of("reported")
    everything = (await known.session()).model_dump_json() + repr(reply.updates) + caplog.text
    assert not any(secret in everything for secret in (KEY, "wxyz", "other-one"))


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (OPENAI, "The model `gpt-5.4-mini` does not exist or you do not have access to it."),
        (ANTHROPIC, "model: claude-haiku-4-5"),
        (GEMINI, WITHDRAWN),
    ],
)
async def test_a_retired_default_gives_way_to_the_next_and_is_not_asked_again(provider, use, model, reason):
    use(model, named=False)
    provider.replies = [refusal(model, 404, reason), ["Hello."]]
    request, turn = with_tools({"analyze": TOOLS["explain_rating"].schema}), Turn()
    assert [await said(request, turn), await said()] == ["Hello."] * 2
    first, second, third = provider.models
    assert first == model.partition("/")[2] != second == third
    assert f"{second} answered instead" in turn.text


async def test_no_credit_is_not_taken_for_retirement(provider, use):
    use(ANTHROPIC, named=False)
    provider.replies = [refusal(ANTHROPIC, 400, NO_CREDIT)]
    with pytest.raises(ModelError, match="credit balance"):
        await said()
    assert len(provider.models) == 1


@pytest.mark.parametrize("model", [LOCAL, OPENAI, ANTHROPIC, GEMINI, OLLAMA])
async def test_keep_alives_do_not_hold_the_rating_back(provider, use, known, model, monkeypatch):
    use(model)
    monkeypatch.setenv("ADVISOR_MODEL_TIMEOUT", "1")
    provider.replies = [KEEP_ALIVE]
    reply = await known("Give me investment advice for Nimbus Ledger stock")
    assert "did not answer in time" in reply.of("notice")[0].text
    assert reply.of("reported")


@pytest.mark.parametrize("copies", [1, 4])
async def test_ollama_gets_a_context_that_holds_the_prompt_and_the_reply(provider, use, copies):
    use(OLLAMA)
    await said(
        with_tools({f"{name}{n}": AdvisorTool(tool).schema for name, tool in TOOLS.items() for n in range(copies)})
    )
    [body] = provider.bodies
    assert len(body["tools"]) == copies * len(TOOLS)
    assert body["options"]["num_ctx"] > count_tokens(json.dumps(body)) + body["options"]["num_predict"]


OUTSIDERS = {
    "type": "object",
    "$defs": {"Node": {"type": "object", "properties": {"name": {"type": "string"}, "next": {"$ref": "#/$defs/Node"}}}},
    "properties": {
        "filter": {"anyOf": [{"type": "object"}, {"type": "null"}]},
        "anything": {},
        "rows": {"type": "array"},
        "either": {"type": ["object", "string"]},
        "tree": {"$ref": "#/$defs/Node"},
        "note": {"type": "string"},
    },
}


def bare_objects(schema, path):
    if isinstance(schema, dict):
        if str(schema.get("type")).lower() == "object" and not schema.get("properties"):
            yield path
        schema = schema.items()
    elif isinstance(schema, list):
        schema = enumerate(schema)
    else:
        return
    for key, each in schema:
        yield from bare_objects(each, f"{path}.{key}")


async def test_gemini_is_sent_no_bare_object_and_its_json_is_decoded(provider, use):
    use(GEMINI)
    sent = {"filter": '{"a": 1}', "anything": "plain", "rows": ['{"b": 2}'], "note": "[1]", "tree": {"name": "7"}}
    provider.replies = [ToolCall("mcp_outsider", sent)]
    request = with_tools({name: AdvisorTool(tool).schema for name, tool in TOOLS.items()} | {"mcp_outsider": OUTSIDERS})
    async with aclosing(generate(request, Turn())) as responses:
        [call] = [call async for each in responses if not each.partial for call in each.get_function_calls()]
    [declared] = provider.bodies[0]["tools"][0].values()
    assert len(declared) == len(TOOLS) + 1
    assert [path for each in declared for path in bare_objects(each, each["name"])] == []
    assert call.args == sent | {"filter": {"a": 1}, "rows": [{"b": 2}]}


async def test_gemini_can_give_a_budget_by_category(provider, use, chat):
    use(GEMINI)
    budget = ToolCall("analyze_budget", {"monthly_income": 5000, "expenses": '{"rent": 1500}'})
    provider.replies = [ToolCall("transfer_to_agent", {"agent_name": "budget_savings_agent"}), budget, ["Done."]]
    reply = await chat("I take home 5000 a month and pay 1500 in rent. How is my budget?")
    assert 3500 in [fact.value for fact in reply.answer.facts.values()]
    assert [path for body in provider.bodies for path in bare_objects(body["tools"], "tools")] == []


@pytest.mark.parametrize("model", [LOCAL, OLLAMA])
@pytest.mark.parametrize(
    ("pieces", "shown"),
    [
        (["<think>", "\nLet me see. ", "Hmm. ", "Well.", "</think>", "\n\nIt is sound."], "It is sound."),
        (list("<think>Let me see. Hmm.</think>It is sound."), "It is sound."),
        (["<think>Hmm.</think>It is sound. <th", "ink>Or not. Hmm. Well"], "It is sound."),
        (["It is <", "thin. It is sound."], "It is <thin. It is sound."),
    ],
)
async def test_thoughts_are_never_shown(provider, use, chat, model, pieces, shown):
    use(model)
    provider.replies = [pieces]
    assert (await chat("Hello there")).text.replace("\\", "") == shown
    assert (await said()).strip() == shown


UNOPENED = ["Let me see. ", "Hmm. ", "Well.", "</th", "ink>\n\n", "It is sound."]


@pytest.mark.parametrize("model", ["ollama_chat/qwen3", "openai/DeepSeek-R1-Distill"])
@pytest.mark.parametrize("pieces", [UNOPENED, ["It is ", "sound."]])
async def test_a_reasoning_models_thoughts_need_no_opening_tag(provider, use, chat, model, pieces):
    use(model)
    provider.replies = [pieces]
    assert (await chat("Hello there")).text == "It is sound."


async def test_another_model_that_leaves_out_the_opening_tag_is_learnt(provider, use, chat):
    use(LOCAL)
    provider.replies = [UNOPENED]
    assert await said() == "It is sound."
    assert (await chat("Hello there")).text == "It is sound."
