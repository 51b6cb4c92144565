"""The advice tool: from the analysts' facts to a rating, a narrative and a saved report."""

from collections.abc import Sequence
from contextlib import suppress

from google.adk.tools.tool_context import ToolContext

from advisor_core.agents.settings import chosen_model
from advisor_core.agents.tools import learn
from advisor_core.agents.turn import Turn, turn_of
from advisor_core.answers import Answer
from advisor_core.display import as_text, show
from advisor_core.errors import AdvisorError
from advisor_core.market.tickers import Ticker
from advisor_core.messages import Message
from advisor_core.skills import skill
from orchestrator.advice.briefs import Briefs
from orchestrator.advice.gather import gather
from orchestrator.advice.rendering.markdown import render
from orchestrator.advice.rendering.writer import Writer
from orchestrator.advice.report import Report, build_report
from orchestrator.analysts.caveats import with_caveats
from orchestrator.conversation.requests import Advise, Request
from orchestrator.conversation.updates import Rated, Reported
from orchestrator.language import tr, voice
from orchestrator.specialists.position_size import position_guidance
from orchestrator.storage.saving import NotSaved, save_report
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.lookups import keep_result
from orchestrator.tools.narration import finding_of, narrate
from orchestrator.tools.profile import LAST_ADVICE, required_profile
from orchestrator.tools.reading import read_up

POINTS_SHOWN = 3


@tool(surfaces=IN_CONVERSATION, shown=False, concludes=True)
@skill(
    examples=[
        "Is NVDA a good buy?",
        "Should I sell KO?",
        "What do you think of AAPL?",
        "Should I hold KO?",
        "Buy, hold or sell KO?",
        "Should I buy more KO?",
        "Should I invest in KO?",
        "Is KO a good long-term investment?",
        "Is KO worth buying?",
        "Is KO worth it?",
        "Is KO overvalued?",
        "Is KO cheap?",
        "What is your rating of KO?",
        "Rate KO",
        "What is the price target for KO?",
        "Is KO good value?",
        "Analyze KO",
        "Make a report on KO",
        "Is it too late to buy KO?",
        "Should I buy the dip in KO?",
        "Is KO a good stock?",
        "Should I hold or sell KO?",
        "Should I keep my KO shares?",
        "Is KO a buy at these prices, or should I wait?",
        "Should I buy KO for my retirement?",
        "Will KO go up?",
        "Should I sell my KO shares?",
        "Should I put money in KO?",
        "Should I buy KO for the dividend?",
        "Should I add KO to my portfolio?",
        "Should I buy the fund VTI with my bonus?",
        "When should I buy KO?",
        "When should I sell KO?",
        "Where do you see KO going?",
        "Is KO worth keeping?",
        "What is the target price of KO?",
        "What is the fair value of KO?",
        "Should I buy KO?",
        "Give me investment advice for KO stock",
        "Give me advice on KO",
    ]
)
async def get_investment_advice(ticker: Ticker, *, context: ToolContext, request: Request | None) -> Answer:
    """Rate a security BUY, HOLD or SELL for this user, with a price target, and save the report."""
    turn = turn_of(context)
    in_words = not isinstance(request, Advise)
    request = request if isinstance(request, Advise) else Advise(ticker=ticker)
    profile = request.profile or required_profile(context)
    briefs = await gather(ticker, request.as_of)
    report = build_report(briefs, profile, request.overrides, turn.lang)
    async with turn.speaking:
        turn.listener(Rated(report=report))
        turn.say(headline(report), restates="rated")
        for caution in report.cautions:
            turn.say(f"> {as_text(caution.text)}", restates="rated", gist="")
        narrated = bool(request.narrate and turn.uses_model and chosen_model())
        if request.save or request.narrate:  # otherwise only the call is wanted, as in a backtest
            briefs = await read_up(briefs, turn.question if narrated and in_words else "")
            report = build_report(briefs, profile, request.overrides, turn.lang)
        if thesis := Writer(report).paragraph(report.thesis, "Thesis"):
            turn.say(thesis, gist="")
        if narrated:
            await narrate(report, turn)
        else:
            turn.say(report.narrative)
        report.usage = turn.usage
        await _add_position(report)
        markdown = render(report)
        saved = await save_report(context, report, markdown) if request.save else None
        version, not_saved = (None, saved) if isinstance(saved, NotSaved) else (saved, None)
        if request.save:
            context.state["report"], context.state[LAST_ADVICE] = (
                markdown,
                {"ticker": report.ticker, "version": version},
            )
        reported = Reported(report=report, markdown=markdown, version=version, not_saved=not_saved)
        turn.listener(reported)
        _say_the_rest(reported, turn)
    _keep_results(context, briefs)
    finding = finding_of(report)
    learn(context, finding.answer, finding.rating)
    return Answer(title=Message("Advice on {ticker}", ticker=report.ticker), ticker=report.ticker)


def headline(report: Report) -> str:
    """The rating, the target and the price with its date, on one line."""
    lang = report.lang
    parts = [f"**{as_text(report.name)} ({as_text(report.ticker)}): {voice(lang).ours(report.call)}**"]
    if report.target_price:
        base, low, high = (show(report.facts[f"target_{name}"], lang) for name in ("price", "low", "high"))
        parts.append(tr("12-month target {base} ({low} to {high})", lang, base=base, low=low, high=high))
    return " · ".join([*parts, f"{tr('Price', lang)} {show(report.facts['price'], lang)} ({report.as_of})"])


async def _add_position(report: Report) -> None:
    if report.rating and not report.briefs.as_of:
        with suppress(AdvisorError):  # the report stands without it
            guidance = position_guidance(report.ticker, report.facts["volatility"], report.profile.risk)
            report.position = await with_caveats(guidance)


def _keep_results(context: ToolContext, briefs: Briefs) -> None:
    for analyst, answer in (("data", briefs.market), ("financial", briefs.financials), ("news", briefs.news)):
        keep_result(context, f"{analyst}_analyst", answer)


def _say_the_rest(reported: Reported, turn: Turn) -> None:
    report, version, lang = reported.report, reported.version, reported.report.lang
    said = {caution.text for caution in report.cautions}
    # A risk in the company's own words, if there is one, takes the last place.
    quoted = [risk for risk in report.risks if risk in report.citations][:1]
    sections: dict[str, Sequence[str]] = {
        tr("The Business", lang): [*report.business[:1], *report.revenue_mix[:1], *report.drivers[:1]],
        tr("Strengths", lang): report.strengths[:POINTS_SHOWN],
        tr("Risks", lang): [*report.own(report.risks)[: POINTS_SHOWN - len(quoted)], *quoted],
        tr("Bull case and bear case", lang): [*filter(None, (report.bull_case, report.bear_case))],
        tr("Your portfolio", lang): [*map(turn.voice.ours, report.position.notes if report.position else ())],
        tr("What is missing", lang): [gap for gap in report.gaps if gap not in said][:POINTS_SHOWN],
    }
    for title, points in sections.items():
        if points:
            lines = (f"- {_with_sources(point, report, turn)}" for point in points)
            turn.say("\n".join([f"**{title}**\n", *lines]), "reported", gist="")
    ending = [tr("This is not licensed financial advice.", lang)]
    if version is not None:
        saved = 'The full report is saved as version {version}: ask to "show the report".'
        ending.insert(0, tr(saved, lang, version=version))
    elif reported.not_saved:
        ending.insert(0, reported.not_saved.text)
    turn.say(" ".join(ending), restates="reported", gist="")


def _with_sources(statement: str, report: Report, turn: Turn) -> str:
    """A chat has no list of passages, so each is named where it is quoted."""
    places = (report.passages[number - 1].citation(turn.voice) for number in report.citations.get(statement, ()))
    return " ".join([as_text(statement), *(f"({place})" for place in places)])
