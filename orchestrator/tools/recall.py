"""Tools that bring back what is stored: saved reports, and what was said in earlier conversations."""

from datetime import UTC, date, datetime
from typing import Annotated

from google.adk.artifacts.base_artifact_service import ArtifactVersion
from google.adk.tools.tool_context import ToolContext
from pydantic import Field

from advisor_core.agents.history import text_of
from advisor_core.agents.tools import learn
from advisor_core.agents.turn import SHOWN, turn_of
from advisor_core.answers import Answer
from advisor_core.display import as_text
from advisor_core.errors import NotFound
from advisor_core.market.tickers import normalize
from advisor_core.messages import ENGLISH, Message, Voice
from advisor_core.skills import skill
from orchestrator.advice.report import Report
from orchestrator.conversation.updates import Reported
from orchestrator.language import tr
from orchestrator.storage.reports import report_filename, ticker_of
from orchestrator.storage.tables import ATTACHMENT
from orchestrator.tools.calling import SUBJECT
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.narrative import finding_of
from orchestrator.tools.profile import LAST_ADVICE

MOST_MEMORIES = 6
MEMORY_CHARACTERS = 300


class Recollection(Answer):
    """What was said before. It is quoted, and is not evidence for today's figures."""

    quotes: list[str] = []

    def sections(self, voice: Voice = ENGLISH) -> list[str]:
        return ["\n".join(f"- {as_text(quote)}" for quote in self.quotes)]


async def saved_report(context: ToolContext, ticker: str, version: int | None = None) -> Report | None:
    """A saved report, by default the newest."""
    stored = await context.get_artifact_version(report_filename(ticker), version)
    return Report.model_validate_json(stored.custom_metadata[ATTACHMENT]) if stored else None


@tool(surfaces=IN_CONVERSATION, shown=False, concludes=True)
@skill()
async def load_artifacts(
    artifact_names: Annotated[list[str], Field(description="Tickers. Empty for the last one.")] = [],  # noqa: B006
    saved_by: Annotated[date | None, Field(description="The newest saved on or before this day.")] = None,
    *,
    context: ToolContext,
) -> Answer:
    """Show the user a saved report."""
    turn = turn_of(context)
    saved = [ticker_of(name) for name in await context.list_artifacts() if name == report_filename(ticker_of(name))]
    wanted = [normalize(ticker_of(name)) for name in artifact_names]
    candidates = [each for each in saved if each in (wanted or [context.state.get(SUBJECT)])] or (
        [] if wanted else saved
    )
    if not candidates:
        raise NotFound("There is no such saved report. Ask for advice on a stock, and its report is saved.")
    versions = {ticker: await _version_by(context, ticker, saved_by) for ticker in candidates}
    in_time = [ticker for ticker in candidates if _day(versions[ticker]) <= (saved_by or date.max)]
    ticker = max(in_time or candidates, key=lambda each: versions[each].create_time)
    version = versions[ticker]
    report = Report.model_validate_json(version.custom_metadata[ATTACHMENT])
    part = await context.load_artifact(report_filename(ticker), version.version)
    markdown = (part and part.text) or ""
    if not in_time:
        turn.say(tr("No report is that old. This is the oldest.", turn.lang))
    heading = "The report on {ticker}, saved on {day} (version {version}):"
    turn.say(tr(heading, turn.lang, ticker=ticker, day=_day(version), version=version.version))
    turn.listener(Reported(report=report, markdown=markdown, version=version.version))
    turn.say(markdown, restates="reported", gist=report.narrative)
    finding = finding_of(report)
    learn(context, finding.answer, finding.rating)
    context.state[SUBJECT] = ticker
    context.state[LAST_ADVICE] = {"ticker": ticker, "version": version.version}
    return Answer(title=Message("Saved report on {ticker}", ticker=ticker))


async def _version_by(context: ToolContext, ticker: str, day: date | None) -> ArtifactVersion:
    """The newest version saved by that day, or else the oldest there is."""
    found = await context.get_artifact_version(report_filename(ticker))
    for earlier in reversed(range(found.version if found else 0)):  # some may have been deleted
        if found and day and _day(found) > day:
            found = await context.get_artifact_version(report_filename(ticker), earlier) or found
    if found is None:
        raise NotFound(Message("The report on {ticker} has just been deleted.", ticker=ticker))
    return found


def _day(version: ArtifactVersion) -> date:
    return datetime.fromtimestamp(version.create_time, UTC).astimezone().date()


@tool(surfaces=IN_CONVERSATION, quotes=True)
@skill()
async def load_memory(
    query: Annotated[str, Field(description="Keywords, or empty for the latest.")] = "", *, context: ToolContext
) -> Answer:
    """Recall earlier conversations with this user."""
    earlier = [
        memory
        for memory in (await context.search_memory(query)).memories
        if memory.custom_metadata.get("session_id") != context.session.id
        and not text_of(memory.content).startswith(SHOWN)
    ]
    quotes = [
        f"{(memory.timestamp or '')[:10]}, {'you' if memory.author == 'user' else 'advisor'}: "
        + text_of(memory.content).replace("*", "")[:MEMORY_CHARACTERS]
        for memory in sorted(earlier[:MOST_MEMORIES], key=lambda memory: memory.timestamp or "")
    ]
    gaps = [] if quotes else ["No earlier conversation mentions that."]
    return Recollection(title="Earlier conversations", quotes=quotes, gaps=gaps)
