"""What the conversation offers in a language, it understands in that language."""

import re

import pytest

from advisor_core.agents.turn import Turn
from orchestrator.conversation.requests import Say
from orchestrator.language import voice
from orchestrator.runtime import Runtime
from orchestrator.tools.profile import FIELDS, questions
from scripts.missing_translations import TRANSLATED

PROFILES = [("growth", "conservative", "short"), ("income", "neutral", "medium"), ("trading", "aggressive", "long")]


@pytest.fixture
async def say(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    async with Runtime() as runtime:

        async def turn(text, lang):
            return [update async for update in runtime.run(Say(text=text, lang=lang), "session")]

        yield turn


@pytest.mark.parametrize(("lang", "profile"), list(zip(TRANSLATED, [*PROFILES, PROFILES[0]], strict=True)))
async def test_the_choices_can_be_typed_back_as_they_are_shown(say, lang, profile):
    labels = {
        choice.value: choice.label
        for question in questions(FIELDS, Turn(voice=voice(lang)))
        for choice in question.choices
    }
    await say("Should I buy NIMB.DEMO?", lang)
    updates = await say(", ".join(labels[value] for value in profile), lang)
    [report] = [update.report for update in updates if update.kind == "reported"]
    assert (report.profile.goal, report.profile.risk, report.profile.horizon, report.lang) == (*profile, lang)


@pytest.mark.parametrize(
    "message",
    ["help", "Should I buy NIMB.DEMO?", "How much debt does HARB.DEMO have?", "What is the P/E of ZZZZ.DEMO?"],
)
async def test_a_reply_holds_no_english(say, message):
    reply = (await say(message, "ko"))[-1].text
    ours = re.sub(r"`[^`]*`|Harbor Pantry \(fictional\)", "", reply)
    assert re.search("[가-힣]", ours)
    assert re.findall(r"[A-Za-z][a-z]{2,}", ours) == []
