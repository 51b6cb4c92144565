"""The advice itself: the call, the reasons for it, and the valuation behind it."""

from advisor_core.display import as_text
from orchestrator.advice.rendering.writer import Writer
from orchestrator.analysts.caveats import flag_of

_CAPITAL = (
    *("risk_free_rate", "equity_premium", "adjusted_beta", "cost_of_equity"),
    *("cost_of_debt", "debt_weight", "tax_rate", "cost_of_capital"),
)
_CROSS_CHECKS_AND_TARGET = ("history_multiple", "dividend_growth", "gap_closure")


def cautions(write: Writer) -> list[str]:
    """The warnings, each as a quotation."""
    return [f"> {warning}" for warning in warnings(write)]


def warnings(write: Writer) -> list[str]:
    """What a reader must know before any figure: fictional data, a past date, faulty data, changed assumptions."""
    report = write.report
    said = [
        write.words("Demo: this company and all its figures are fictional.")
    ] * report.briefs.market.company.fictional
    if report.briefs.as_of:
        said.append(write.sentence("This report uses only what was known on {date}.", date=report.briefs.as_of))
    said += [as_text(caution.text) for caution in report.cautions]
    if report.overrides:
        changed = ", ".join(f"{write.label(fact_id)} {write.figure(fact_id)}" for fact_id in report.overrides)
        said.append(write.sentence("You set these assumptions: {changed}.", changed=changed))
    return said


def _call(write: Writer) -> str:
    report = write.report
    rows = [[write.words("Rating"), f"**{write.words(report.rating or 'No rating')}**"]]
    if flag := flag_of(report.cautions):
        rows.append([write.words("Data"), f"**{write.words(flag)}**"])
    rows.append([write.label("price"), f"{write.figure('price')} ({report.as_of})"])
    if report.rating and report.confidence:
        rows += [
            [write.label("target_price"), f"**{write.figure('target_price')}**"],
            [write.words("80% range"), f"{write.figure('target_low')} – {write.figure('target_high')}"],
            *([write.label(i), write.figure(i)] for i in ("fair_value", "expected_return", "required_return")),
            [write.words("Confidence"), write.words(report.confidence.capitalize())],
        ]
    if "consensus_target" in write.facts:
        rows.append([write.label("consensus_target"), write.figure("consensus_target")])
    if report.briefs.market.company.kind == "stock":
        rows.append([write.words("Next earnings"), write.words(str(report.briefs.market.next_earnings or "Not known"))])
    profile = (report.profile.goal, report.profile.risk, report.profile.horizon)
    rows.append([write.words("Goal, risk, horizon"), ", ".join(map(write.words, profile))])
    return write.grid(["Advice", report.ticker], rows)


def summary_section(write: Writer) -> list[str]:
    """The executive summary."""
    report = write.report
    # A model's narrative may leave out a reason or a doubt that the reader is owed.
    untold = [reason for reason in report.reasons if reason not in report.narrative]
    position = report.position
    return [
        write.heading(2, "Executive Summary and Advice"),
        _call(write),
        *map(_prose, report.narrative.split("\n\n")),
        write.bullets(untold, "Why this rating"),
        write.bullets(report.strengths, "Strengths"),
        write.bullets(report.risks, "Risks"),
        write.bullets(filter(None, (report.bull_case, report.bear_case)), "Bull case and bear case"),
        write.bullets(report.triggers, "What would change the call"),
        write.bullets([*position.notes, *position.gaps], "In your portfolio") if position else "",
        *_valuation(write),
        write.bullets(report.gaps, "Gaps"),
    ]


def _prose(paragraph: str) -> str:
    """Emphasis is kept. Links, images and HTML, which a headline could talk a model into, stay text."""
    return "\n".join(as_text(line).replace(r"\*", "*") for line in paragraph.splitlines())


def _valuation(write: Writer) -> list[str]:
    report = write.report
    if not report.method_values:
        return []
    values = [[write.label(i), write.figure(i)] for i in report.method_values]
    values.append([f"**{write.label('fair_value')}**", f"**{write.figure('fair_value')}**"])
    blend = "The fair value is half the first method's value and half the median of the others."
    shown = (*_CAPITAL, *(write.method.shown if write.method else ()), *_CROSS_CHECKS_AND_TARGET)
    rows = [[write.label(i), write.figure(i)] for i in shown if i in write.facts]
    return [
        write.heading(3, "Valuation"),
        write.grid(["Method", "Value per share"], values),
        write.words(blend) if len(report.method_values) > 1 else "",
        write.grid(["Assumption or result", "Value"], rows),
        write.table(report.sensitivity) if report.sensitivity else "",
    ]
