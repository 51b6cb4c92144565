"""The advisor as an A2A agent. A context is a conversation, and each message is one turn of it."""

from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from uuid import uuid4

from a2a.types import Artifact, Message, Part
from pydantic import ConfigDict

from advisor_core.errors import BadInput
from advisor_core.market.tickers import Ticker
from advisor_core.serving.agents import Agent, Exchange, Offer, Reply, data_part, skill_call, text_of, text_part
from advisor_core.skills import checked_arguments
from orchestrator.advice.profile import Profile
from orchestrator.conversation.requests import Advise, Language, Request, RunTool, Say
from orchestrator.conversation.updates import Answered, Failed, Finished, Progress, Question, Reported, Sentence, Update
from orchestrator.runtime import Runtime
from orchestrator.tools.advice import get_investment_advice
from orchestrator.tools.registry import Tools

NAME = "orchestrator"
TOOLS = Tools("agents")
DESCRIPTION = (
    "A financial advisor: ratings and target prices for stocks, and plans for budgets, goals, portfolios and tax. "
    "Code computes every figure, and each has a unit, a date and a source or formula. Not licensed advice."
)


class AdviceArguments(Profile):
    """A rated report on one security, for an investor with this goal, risk tolerance and horizon. It is saved."""

    model_config = ConfigDict(extra="forbid")

    ticker: Ticker
    as_of: date | None = None
    lang: Language = "en"


ADVISE = Offer(
    "advise",
    str(AdviceArguments.__doc__),
    ("Should I buy AAPL? I want growth, I am neutral on risk, and I invest for the long term.",),
    AdviceArguments,
)


def as_agent(runtime: Runtime) -> Agent:
    """The advisor, ready to be served."""
    offers = [ADVISE, *(Offer.of(tool.skill) for tool in TOOLS.values())]
    return Agent(NAME, DESCRIPTION, offers, partial(_respond, runtime))


def _request(message: Message) -> Request:
    if not (call := skill_call(message)):
        if text := text_of(message):
            return Say(text=text)
        raise BadInput('The message is empty. Ask something, such as "Is AAPL a good buy?".')
    if call.skill in TOOLS:
        return RunTool(name=call.skill, arguments=call.arguments)
    if call.skill != ADVISE.name:
        raise BadInput(f"The advisor has no skill {call.skill!r}. Its agent card lists those that it has.")
    given = checked_arguments(ADVISE.name, AdviceArguments, call.arguments)
    profile = Profile(goal=given.goal, risk=given.risk, horizon=given.horizon)
    return Advise(ticker=given.ticker, profile=profile, as_of=given.as_of, lang=given.lang)


@dataclass
class _Outcome:
    """What a turn has come to."""

    in_words: bool
    data: list[Part] = field(default_factory=list)
    reports: list[Artifact] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)
    text: str = ""
    awaits_user: bool = False

    def note(self, update: Update) -> None:
        match update:
            case Answered() if update.tool != get_investment_advice.name:  # which only summarises its report
                self.data.append(data_part(update.answer))
            case Reported():
                name = f"{update.report.ticker}_investment_advice.md"
                parts = [data_part(update.report), text_part(update.markdown)]
                parts += [text_part(update.not_saved.text)] if update.not_saved else []  # MCP shows only this artifact
                self.reports.append(Artifact(name=name, parts=parts))
            case Failed():
                self.failures.append(update)
            case Question():
                self.awaits_user = True
            case Finished():
                self.text = update.text
                # A turn that ran no tool and no model has not understood the user yet.
                self.awaits_user |= self.in_words and not (update.trace or self.data or self.reports)


async def _respond(runtime: Runtime, exchange: Exchange) -> Reply:
    request = _request(exchange.message)
    outcome, reply_id, streaming = _Outcome(isinstance(request, Say)), str(uuid4()), False
    async with aclosing(runtime.run(request, exchange.message.context_id)) as updates:
        async for update in updates:
            outcome.note(update)
            if isinstance(update, Progress):
                await exchange.progress(update.text())
            elif isinstance(update, Sentence) and exchange.is_watched and update.restates not in ("question", "failed"):
                streaming = True
                await exchange.release(Artifact(artifact_id=reply_id, name="reply", parts=[text_part(update.text)]))
    if outcome.failures and not (outcome.data or outcome.reports or outcome.awaits_user):
        raise outcome.failures[0].error()
    question = outcome.text if outcome.awaits_user else None
    if question and not (streaming or outcome.data or outcome.reports):
        return Reply(question=question)
    # A streamed reply has been sent, and lacks only the chunk that ends it.
    last = text_part("\n" if streaming else outcome.text)
    return Reply(
        [*outcome.reports, Artifact(artifact_id=reply_id, name="reply", parts=[*outcome.data, last])], question
    )
