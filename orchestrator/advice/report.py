"""A report: a pure function of the analysts' briefs and the investor's profile."""

import hashlib
import json
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field

from advisor_core.agents.usage import Usage
from advisor_core.answers import Answer, Table
from advisor_core.errors import BadInput
from advisor_core.facts import Fact
from advisor_core.messages import Caveat
from orchestrator.advice import explanation, signals
from orchestrator.advice.assumptions import ADJUSTABLE
from orchestrator.advice.briefs import Briefs
from orchestrator.advice.profile import Profile
from orchestrator.advice.rating import Rating, add_rating, add_target
from orchestrator.advice.valuation.blend import Confidence, add_valuation
from orchestrator.advice.valuation.method import Method
from orchestrator.advice.valuation.workings import CannotValue, Workings
from orchestrator.language import translate

_ANALYSTS = ("market", "financials", "news")
_LOST_TO_OUTAGE = "No rating: a source that the valuation needs is not answering. Try again later."


class Target(BaseModel):
    """The price a year on, and the range that holds four outcomes in five."""

    low: float
    base: float
    high: float


class Report(BaseModel):
    """Advice on one security. As JSON, this is what `advisor advise --json` prints and what is saved."""

    format: Literal[1] = 1
    ticker: str
    name: str
    as_of: date = Field(description="The date of the price.")
    currency: str
    rating: Rating | None = None
    target_price: Target | None = None
    confidence: Confidence | None = None
    method: Method | None = None
    profile: Profile
    lang: str = "en"
    overrides: dict[str, float] = Field({}, description="Assumptions that the user set.")
    narrative: str = ""
    reasons: list[str] = Field([], description="Why this rating, and how far to trust it.")
    triggers: list[str] = Field([], description="The prices and the result that would change the rating.")
    bull_case: str | None = None
    bear_case: str | None = None
    strengths: list[str]
    risks: list[str]
    gaps: list[str]
    cautions: list[Caveat] = Field(
        [], description="What belongs beside the rating: sources that failed, and stale, old, suspect or repaired data."
    )
    method_values: list[str] = Field([], description="The ids of each method's value per share, the main one first.")
    sensitivity: Table | None = Field(None, description="Its cells, and all its headings but the first, are fact ids.")
    position: Answer | None = Field(None, description="How much of it suits this user's portfolio.")
    facts: dict[str, Fact]
    briefs: Briefs = Field(description="What the analysts answered. Their facts are in `facts`.")
    analyst_facts: dict[str, list[str]] = Field(description="The ids of the facts that each analyst gave.")
    usage: Usage = Usage()
    digest: str = Field("", description="SHA-256 of the facts and the call, for `advisor reports verify`.")

    @property
    def adjustable(self) -> list[str]:
        """The ids of the assumptions that `overrides` may set for this company."""
        return [fact_id for fact_id in ADJUSTABLE if fact_id in self.facts]

    @property
    def outages(self) -> list[Caveat]:
        """What a passing fault did to the inputs of the rating, in English. Asking again may do better."""
        return self.briefs.outages()

    @property
    def lost_to_outage(self) -> Caveat | None:
        """The passing fault that may be why a stock has no rating."""
        return None if self.rating else self.briefs.lost_to_outage()

    def whole_briefs(self) -> Briefs:
        """The briefs with their facts, from which `build_report` works this report out again."""
        answers = {
            name: getattr(self.briefs, name).model_copy(update={"facts": {i: self.facts[i] for i in ids}})
            for name, ids in self.analyst_facts.items()
        }
        return self.briefs.model_copy(update=answers)

    def computed_digest(self) -> str:
        """The digest that the report's content has now."""
        call = self.model_dump(mode="json", include={"ticker", "rating", "target_price", "confidence", "profile"})
        facts = {i: [f.value, f.unit, str(f.as_of), f.source, f.formula, f.url] for i, f in self.facts.items()}
        return hashlib.sha256(json.dumps([call, facts], sort_keys=True).encode()).hexdigest()


def build_report(
    briefs: Briefs, profile: Profile, overrides: Mapping[str, float] | None = None, lang: str = "en"
) -> Report:
    """Value the security, rate it for this investor, and explain the call with the template."""
    overrides = dict(overrides or {})
    sheet = Workings(briefs, overrides, lang)
    try:
        advice, unrated = _advise(sheet, profile), []
    except CannotValue as why:
        reason = _LOST_TO_OUTAGE if briefs.lost_to_outage() else str(why)
        advice, unrated = {"narrative": _paragraphs(lang, explanation.unrated(sheet, reason))}, [reason]
    if unused := [name for name in overrides if name not in ADJUSTABLE or name not in sheet]:
        usable = ", ".join(name for name in ADJUSTABLE if name in sheet) or "none, since it has no valuation"
        raise BadInput(f"{unused[0]} is not an assumption of this valuation. Those that can be set: {usable}.")
    gaps = [*unrated, *briefs.failures, *(gap for answer in briefs.answers for gap in answer.gaps), *sheet.gaps]
    answers = {name: answer for name in _ANALYSTS if (answer := getattr(briefs, name))}
    report = Report(
        ticker=briefs.market.ticker or "",
        name=sheet.company.name,
        as_of=sheet.day,
        currency=sheet.currency,
        profile=profile,
        lang=lang,
        overrides=overrides,
        strengths=signals.strengths(sheet),
        risks=signals.risks(sheet),
        gaps=[translate(gap, lang) for gap in dict.fromkeys(gaps)],
        cautions=[each.model_copy(update={"text": translate(each.text, lang)}) for each in briefs.cautions()],
        facts=sheet.facts,
        briefs=briefs.model_copy(update={name: a.model_copy(update={"facts": {}}) for name, a in answers.items()}),
        analyst_facts={name: [i for i in answer.facts if i in sheet] for name, answer in answers.items()},
        **advice,
    )
    report.digest = report.computed_digest()
    return report


def _advise(sheet: Workings, profile: Profile) -> dict[str, Any]:
    valuation = add_valuation(sheet)
    add_target(sheet)
    call = add_rating(sheet, valuation, profile)
    reasons, confidence = explanation.reasons(sheet, call), explanation.confidence_notes(sheet, valuation)
    opening, method = explanation.verdict(sheet, call, profile), explanation.method_notes(sheet, valuation)
    bull_case, bear_case = explanation.cases(sheet, valuation)
    low, base, high = (sheet[name].value for name in ("target_low", "target_price", "target_high"))
    return {
        "rating": call.rating,
        "target_price": Target(low=low, base=base, high=high),
        "confidence": valuation.confidence,
        "method": valuation.method,
        "narrative": _paragraphs(sheet.lang, opening + reasons, method + confidence),
        "reasons": reasons + confidence,
        "triggers": explanation.triggers(sheet, valuation, call),
        "bull_case": bull_case,
        "bear_case": bear_case,
        "method_values": valuation.values,
        "sensitivity": sheet.tables[0],
    }


def _paragraphs(lang: str, *paragraphs: list[str]) -> str:
    space = "" if lang in ("ja", "zh") else " "
    return "\n\n".join(space.join(sentences) for sentences in paragraphs)
