from dataclasses import dataclass

import pytest

from advisor_core.agents.sessions import DatabaseSessions
from orchestrator.conversation.requests import Say
from orchestrator.runtime import Runtime
from orchestrator.storage import APP_NAME
from tests.support.model_server import scripted_model


@pytest.fixture
def model(monkeypatch):
    """A scripted model, set as the one to use."""
    with scripted_model() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@dataclass
class Reply:
    updates: list

    @property
    def text(self):
        return self.updates[-1].text

    @property
    def usage(self):
        return self.updates[-1].usage

    def of(self, kind):
        return [update for update in self.updates if update.kind == kind]

    def called(self, kind):
        return [step.name for step in self.updates[-1].trace if step.kind == kind]

    @property
    def answer(self):
        return self.of("answered")[-1].answer


class Chat:
    """A user in one session."""

    def __init__(self, runtime, session_id):
        self.runtime, self.session_id = runtime, session_id

    async def __call__(self, request):
        request = Say(text=request) if isinstance(request, str) else request
        reply = Reply([update async for update in self.runtime.run(request, self.session_id)])
        assert "".join(sentence.text for sentence in reply.of("sentence")).strip() == reply.text
        return reply

    def elsewhere(self, session_id="another"):
        return Chat(self.runtime, session_id)

    async def session(self):
        return await DatabaseSessions().get_session(app_name=APP_NAME, user_id="local", session_id=self.session_id)


@pytest.fixture
async def chat(monkeypatch):
    """A conversation about the fictional companies, with real analysts on loopback."""
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    runtime = Runtime()
    yield Chat(runtime, "first")
    await runtime.close()


@pytest.fixture
async def known(chat):
    """The same, with a user whose profile is known."""
    await chat.runtime.tool("set_investor_profile", {"goal": "growth", "risk": "neutral", "horizon": "long"})
    return chat
