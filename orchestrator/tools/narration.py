"""The one model call of a report: a summary of its findings, and of the passages that bear on the question."""

from advisor_core.agents.digest import fact_lines, passage_lines, readable
from advisor_core.agents.failures import ModelError
from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.marking import with_marks
from advisor_core.agents.prose import ProseGate, language_name, plain_request, prompt, write
from advisor_core.agents.relevance import asked_about, names_a_metric
from advisor_core.agents.turn import Finding, Turn
from advisor_core.answers import Answer
from advisor_core.display import show
from advisor_core.figure_check import split_sentences
from advisor_core.passages import Passage
from orchestrator.advice.rendering.markdown import authorship
from orchestrator.advice.report import Report
from orchestrator.tools.profile import described

KEY_FACTS = (
    *("price", "target_price", "fair_value", "expected_return", "chance_above_median"),
    *("chance_of_big_loss", "growth", "implied_growth", "pe_ratio", "peer_pe"),
    *("dividend_yield", "revenue", "revenue_growth", "operating_margin", "free_cash_flow", "net_debt", "volatility"),
)
"""The facts that a narrative needs. A report has hundreds, and each one sent costs tokens."""
POINTS, STORIES, ASKED_FACTS, PEERS = 2, 3, 4, 4
QUESTION_CHARACTERS, PASSAGE_CHARACTERS, STORY_CHARACTERS = 400, 380, 160
"""With the counts above, these hold a report to a quarter of the baseline's tokens."""
FEWEST_SENTENCES = 3
"""Fewer cannot explain a rating, so the template's sentences follow them."""


def finding_of(report: Report) -> Finding:
    """A report as evidence, with its key facts first. What a model wrote of it is no evidence."""
    first = (*KEY_FACTS, "buy_below", "sell_above")
    facts = {fact_id: report.facts[fact_id] for fact_id in first if fact_id in report.facts} | report.facts
    notes = [] if report.usage.model_calls else split_sentences(report.narrative)
    notes += report.own([*report.reasons, *report.triggers, *report.thesis, *report.strengths, *report.risks])
    answer = Answer(
        title=f"{report.name} ({report.ticker})",
        ticker=report.ticker,
        facts=facts,
        details={"Investor": described(report.profile.model_dump(mode="json"), report.lang)},
        passages=list(dict.fromkeys([*_passages(report), *_stories(report), *report.passages])),
        notes=[*notes, *report.own(report.revenue_mix)],
        gaps=report.gaps,
    )
    return Finding(answer=answer, rating=report.rating)


async def narrate(report: Report, turn: Turn) -> None:
    """Have the model write the narrative, and release it as it passes the check. Failing that, use the template's."""
    turn.passages = [*_passages(report), *_stories(report)]
    gate = ProseGate(turn, [finding_of(report)], for_a_report=True)
    instruction = prompt(__package__, "narrative", language=language_name(report.lang))
    try:
        await write(plain_request(instruction, _brief(report, "" if turn.request else turn.question)), gate)
        is_whole = gate.passed >= FEWEST_SENTENCES and (gate.gave_a_rating or not gate.left_out)
    except ModelError as error:
        turn.notify(error.message)
        turn.uses_model = is_whole = False
    unsaid = [each for each in split_sentences(report.narrative) if not is_whole and each.strip() not in gate.released]
    rest = "".join(unsaid).strip()
    if gate.passed:
        written = [with_marks(each.text, _marks(report, each.passages)) for each in gate.sentences]
        report.narrative = f"{''.join(written).strip()}\n\n{rest}".strip()
        report.model_wrote, report.model = [each.strip() for each in written if each.strip()], turn.usage.model
        turn.say(f"*{authorship(report)}*", gist="")
    if rest:
        turn.say(rest)


def _marks(report: Report, cited: list[Passage]) -> str:
    """Each passage's number in the report, which gains those that only the model cites."""
    report.passages += [each for each in cited if each not in report.passages]
    return "".join(f" [{report.passages.index(each) + 1}]" for each in cited)


def _passages(report: Report) -> list[Passage]:
    """What the company does, then those that bear most on the question."""
    about = [number for statement in report.business[:1] for number in report.citations.get(statement, ())]
    return readable(report.passages[number - 1] for number in dict.fromkeys([*about[:1], *report.best_passages]))


def _stories(report: Report) -> list[Passage]:
    """The latest, with those that tell of an event ahead of opinion."""
    stories = (
        sorted(report.briefs.news.stories, key=lambda s: s.event in ("opinion", "price", "other"))
        if report.briefs.news
        else []
    )
    return readable(story.passage() for story in stories)[:STORIES]


def _brief(report: Report, question: str) -> str:
    facts, passages = report.facts, _passages(report)
    asked = asked_about(question, facts)[:ASKED_FACTS] if names_a_metric(question) else []
    peers = [facts[each] for number in range(1, PEERS + 1) if (each := f"peer{number}_pe_ratio") in facts]
    findings = [*(report.reasons[1:] or [report.narrative]), *report.triggers[:POINTS]]
    findings += report.own(report.revenue_mix)[:1]
    sections = {
        "Question": [without_account_numbers(" ".join(question.split())[:QUESTION_CHARACTERS])] if question else [],
        "Facts": fact_lines({fact_id: facts[fact_id] for fact_id in (*KEY_FACTS, *asked) if fact_id in facts}),
        "Peers": ["; ".join(f"{each.label} {show(each)}" for each in peers)] if peers else [],
        "Findings": findings,
        "Strengths": report.own(report.strengths)[:POINTS],
        "Risks": report.own(report.risks)[:POINTS],
        "Missing": report.gaps[:POINTS],
        "Sources": [
            *passage_lines(passages, most=PASSAGE_CHARACTERS),
            *passage_lines(_stories(report), len(passages) + 1, STORY_CHARACTERS),
        ],
    }
    lines = [
        f"{report.name} ({report.ticker}). Rating: {report.rating or 'none'}.",
        f"Investor's {described(report.profile.model_dump(mode='json'), 'en')}.",
    ]
    return "\n".join([*lines, *(line for name, items in sections.items() if items for line in (f"{name}:", *items))])
