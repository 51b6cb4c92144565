"""How much risk suits this person."""

from typing import Annotated, Any

from pydantic import Field

from advisor_core.skills import skill
from advisor_core.units import COUNT, FRACTION, MONTHS, NUMBER
from orchestrator.planning import risk_scoring
from orchestrator.planning.household import (
    LEAST_EMERGENCY_MONTHS,
    Experience,
    IncomeStability,
    LossReaction,
    RiskAnswers,
    RiskProfile,
    RiskWord,
)
from orchestrator.planning.inputs import NumericArgument, naming, rate, years
from orchestrator.specialists.projection import CurrentAge, record_mix_history
from orchestrator.specialists.worksheet import SAVED, Plan, Worksheet, worded
from orchestrator.storage import profiles

_WORDED = ("risk_tolerance", "loss_reaction", "experience", "income_stability")
_NUMERIC = ("current_age", "horizon_years", "max_loss", "emergency_months", "dependents")
_SCORING = "The advisor's scoring of your answers"


class RiskAssessment(Plan):
    """An assessment, and the profile that was saved from it."""

    profile: RiskProfile


@skill(
    examples=[
        "What is my risk tolerance?",
        "How much risk should I take?",
        "Assess my risk profile",
        "How much risk can I afford?",
        "How much risk is right for me?",
        "How aggressive should I be?",
        "What kind of investor am I?",
        "Am I taking too much risk?",
        "Give me the risk quiz",
        "How much risk can I handle?",
    ],
    headlines=["risk_score", "stock_share"],
)
async def assess_risk_profile(
    current_age: CurrentAge = None,
    horizon_years: Annotated[
        int | None, years("Years until the money is needed", "Left out, it is until retirement.", high=100)
    ] = None,
    risk_tolerance: Annotated[RiskWord | None, Field(description="How you would describe yourself.")] = None,
    loss_reaction: Annotated[
        LossReaction | None, Field(description="What you would do if your investments fell by a quarter.")
    ] = None,
    max_loss: Annotated[float | None, rate("Largest fall you could bear", high=0.99)] = None,
    experience: Annotated[Experience | None, Field(description="Your experience of investing.")] = None,
    income_stability: Annotated[IncomeStability | None, Field(description="How secure your income is.")] = None,
    emergency_months: Annotated[
        float | None, NumericArgument("Months of spending held in cash", MONTHS, 0, 1200, saved="emergency_months")
    ] = None,
    dependents: Annotated[int | None, NumericArgument("Dependents", COUNT, 0, 30, saved="all_dependents")] = None,
) -> RiskAssessment:
    """Score your willingness and your ability to take risk, and save the result. Earlier answers are remembered."""
    given = dict(locals())
    sheet = await Worksheet.open(assess_risk_profile, given)
    said = _remembered(sheet) | {name: value for name, value in given.items() if value is not None}
    for name in _NUMERIC:
        sheet.assume(name, said.get(name), SAVED)
    words = {name: given[name] or sheet.saved(name) or said.get(name) for name in _WORDED}
    answers = RiskAnswers.model_validate(words | {name: sheet.value(name) for name in _NUMERIC})
    for name, word in words.items():
        if word:
            sheet.details[worded(name)] = worded(word)
    if "horizon_years" not in sheet:
        sheet.require("current_age")
        working = risk_scoring.retirement_horizon(sheet.whole("current_age"), sheet.saved("retirement_age"))
        sheet.assume("horizon_years", working, "Years to retirement, and at least ten")

    share = _score(sheet, answers)
    profile = RiskProfile(
        saved_on=sheet.day,
        risk_level=risk_scoring.risk_level(share),
        risk_score=sheet.number("risk_score"),
        stock_share=share,
        horizon_years=sheet.whole("horizon_years"),
        answers=RiskAnswers.model_validate(said),
    )
    sheet.details = {"Risk level": worded(profile.risk_level), **sheet.details}
    record_mix_history(sheet)
    if (later := risk_scoring.retirement_stock_share(sheet.household.model_copy(update={"risk": profile}))) not in (
        None,
        share,
    ):
        sheet.put("retirement_stock_share", later, FRACTION, "Share of retirement savings in stocks", _SCORING)
        sheet.note(
            "Retirement has its own horizon, so your plan holds {retirement_stock_share} of that money in stocks."
        )
    await profiles.save_risk(profile)
    return sheet.answer(RiskAssessment, "Risk profile", profile=profile)


def _remembered(sheet: Worksheet) -> dict[str, Any]:
    return sheet.household.risk.answers.model_dump(exclude_none=True) if sheet.household.risk else {}


def _score(sheet: Worksheet, answers: RiskAnswers) -> float:
    horizon = sheet.number("horizon_years")
    costly_debt = any(debt.is_costly for debt in sheet.saved("debts") or ())
    if (willing := risk_scoring.willingness(answers)) is None:
        willing = risk_scoring.TOLERANCE_POINTS["neutral"]
        sheet.gaps.append(
            naming("Your willingness to take risk is taken as neutral. Give {risk_tolerance} or {loss_reaction}.")
        )
    able = risk_scoring.capacity(answers, horizon, costly_debt)
    sheet.put("willingness_score", round(willing), NUMBER, "Willingness score, out of 100", _SCORING)
    sheet.put("capacity_score", round(able), NUMBER, "Capacity score, out of 100", _SCORING)
    sheet.work("risk_score", "min(willingness_score, capacity_score)", NUMBER, "Risk score, out of 100")
    share = risk_scoring.stock_share(sheet.number("risk_score"), horizon, answers.max_loss)
    sheet.put("stock_share", share, FRACTION, "Suggested share in stocks", _SCORING)
    sheet.work("bond_share", "1 - stock_share", FRACTION, "Suggested share in bonds and cash")
    if horizon < risk_scoring.SHORTEST_STOCK_YEARS:
        sheet.note("Money needed this soon belongs in cash or short-term bonds, whatever your appetite for risk.")
    elif able < willing:
        sheet.note("Your circumstances, not your nerve, set the limit on your risk.")
    else:
        sheet.note("You can afford more risk than you are comfortable with, so your comfort sets the limit.")
    if costly_debt:
        sheet.note("Costly debt lowers your capacity for risk. Repay it before you invest more.")
    if answers.emergency_months is None:
        sheet.gaps.append(
            naming("Your emergency fund is not known, so it is taken to be enough. Give {emergency_months}.")
        )
    elif answers.emergency_months < LEAST_EMERGENCY_MONTHS:
        sheet.note("A thin emergency fund lowers your capacity for risk, as it could force a sale in a slump.")
    return share
