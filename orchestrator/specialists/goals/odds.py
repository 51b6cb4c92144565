"""What `plan_retirement` finds out: of a saved household, or of the figures that it was given."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from advisor_core.errors import BadInput
from advisor_core.messages import Message, composite
from advisor_core.units import MONEY, YEARS
from orchestrator.planning import simulation
from orchestrator.planning.household import USUAL_RETIREMENT_AGE
from orchestrator.planning.inputs import naming
from orchestrator.planning.lifetime import markets, outlook
from orchestrator.planning.lifetime.situation import PLANNED_AGE, Situation
from orchestrator.planning.lifetime.statement import savings_needed, statements
from orchestrator.planning.market_history import Floats
from orchestrator.planning.simulation import Retirement
from orchestrator.planning.social_security import USUAL_CLAIM_AGE
from orchestrator.planning.tax.retirement import PENALTY_FREE_AGE
from orchestrator.specialists import projection
from orchestrator.specialists.goals import lifetime
from orchestrator.specialists.goals.verdict import goal_odds, goals_at_risk
from orchestrator.specialists.holdings import assume_invested
from orchestrator.specialists.worksheet import Worksheet, labelled

SMALL_DELAY_YEARS = 2
SMALL_CUT = 0.1
WITHDRAWAL_TAX = 0.1
"""About what a retiree of middling means pays on pre-tax savings."""
STEADY = "Your household, year by year, at steady returns"
_PROJECTED = "Projected savings at retirement, in future money"
_PROJECTED_REAL = "Projected savings at retirement, in today's money"


@dataclass(frozen=True)
class Odds:
    """That the money lasts, with the saving, the spending and the retirement age that would each reach the target."""

    simulated: float
    balances: Floats
    runs_out: float
    """Years until the money is gone in poor markets, or infinity."""
    saving: float | None
    spending: float | None
    age: int | None
    steps: Callable[[], dict[str, float]]
    historical: float
    spare: Floats
    """What each starting year in history left over."""
    goals_at_risk: Sequence[Message] = ()
    """A sentence on each goal that is below the target."""
    saving_takes: Sequence[Message] = ()
    """A sentence on the spending that `saving` implies."""


def check_ages(sheet: Worksheet) -> None:
    """Raise `BadInput` unless the plan runs past retirement."""
    final, start = sheet.whole("life_expectancy"), max(sheet.value("retirement_age") or 0, sheet.number("current_age"))
    if final <= start:
        problem = "{life_expectancy} ({final}) must be above the age at retirement ({age})."
        raise BadInput(naming(problem, final=final, age=round(start)))


def of_household(sheet: Worksheet, situation: Situation) -> Odds:
    """Through the engine. Its steady figures, its benefits and its goals' odds go on the sheet."""
    years, retiring = statements(situation), _years_to_retirement(sheet)
    saved = years[retiring - 1].savings if retiring else situation.opening
    sheet.put("projected_savings_real", max(saved, 0), MONEY, _PROJECTED_REAL, STEADY)
    sheet.work(
        "projected_savings", "projected_savings_real * (1 + inflation) ** years_to_retirement", MONEY, _PROJECTED
    )
    _record_need(sheet, savings_needed(years[retiring:], situation.real_return))

    paths, target = lifetime.markets_of(sheet, situation), sheet.number("target_success")
    now, past = outlook.outlook(situation, paths), outlook.outlook(situation, markets.historical(situation))
    _list_goals(sheet, situation, now)
    _list_benefits(sheet, situation)

    has_retired = bool(sheet.saved("is_retired")) and not situation.working_years

    def steps() -> dict[str, float]:
        leaner = {"retirement_spending": situation.retirement_spending * (1 - SMALL_CUT)}
        tried = {"leaner": situation.having(leaner)}
        if situation.working_years:
            later = situation.retiring_at(min(situation.lives[0].retirement_age + SMALL_DELAY_YEARS, 110))
            tried = {"later": later, **tried, "both": later.having(leaner)}
        return {name: outlook.outlook(each, paths).odds for name, each in tried.items()}

    saving = outlook.saving_for(situation, paths, target, now)
    return Odds(
        simulated=now.odds,
        balances=now.balances,
        runs_out=float(np.quantile(now.runs_out, 0.1, method="lower")),
        saving=saving,
        spending=outlook.spending_for(situation, paths, target, now),
        age=None if has_retired else outlook.retirement_age_for(situation, paths, target, now),
        steps=steps,
        historical=past.odds,
        spare=past.left,
        goals_at_risk=goals_at_risk(situation, now, target),
        saving_takes=lifetime.what_it_takes(situation, saving),
    )


def _list_goals(sheet: Worksheet, situation: Situation, now: outlook.Outlook) -> None:
    rows = []
    for index, odds in goal_odds(sheet, situation, now).items():
        goal = situation.finances.goals[index]
        label = labelled(goal.name, "Cost")
        cost = sheet.put(f"goal_{index + 1}_cost", goal.amount * goal.duration, MONEY, label, sheet.origin)
        rows.append([goal.name, str(goal.year), cost, odds])
    sheet.table("Goals", ["Goal", "Year", "Cost", "Odds of success"], rows)


def _list_benefits(sheet: Worksheet, situation: Situation) -> None:
    if situation.tried_benefit is not None:
        return
    lives, rows = situation.lives, []
    both_claim = max(0, *(life.claim_age - life.age for life in lives))
    for index, (name, life) in enumerate(zip(lifetime.owner_names(situation), lives, strict=True)):
        if amount := situation.benefit(index, both_claim):
            is_stated = life.is_paid or life.adult.social_security is not None
            source = (
                "Your stated benefit, at this claiming age" if is_stated else "Estimated from pay, by the law's formula"
            )
            label = composite(name, Message("Yearly Social Security"))
            age = "–" if life.is_paid and life.adult.claim_age is None else str(life.claim_age)
            rows.append([name, age, sheet.put(f"benefit_{index + 1}", amount, MONEY, label, source)])
            if not is_stated:
                sheet.note("Social Security is estimated from today's pay. Save the amount on your statement instead.")
    sheet.table("Social Security", ["Name", "Age", "Yearly Social Security"], rows)
    if rows:
        sheet.assume_from("annual_social_security", " + ".join(row[-1] for row in rows))


async def of_figures(sheet: Worksheet) -> Odds:
    """One pot of savings, drawn on at a flat rate of tax."""
    plan = await _settle(sheet)
    _years_to_retirement(sheet)
    formula = (
        "growing_future_value(monthly_rate(expected_return), monthly_rate(contribution_growth), "
        "12 * years_to_retirement, monthly_contribution, current_savings)"
    )
    sheet.work("projected_savings", formula, MONEY, _PROJECTED)
    formula = "projected_savings / (1 + inflation) ** years_to_retirement"
    sheet.work("projected_savings_real", formula, MONEY, _PROJECTED_REAL)
    _record_need(sheet, plan.steady_need(sheet.number("real_return")))
    if not plan.social_security:
        said = "No Social Security or state pension is counted. Give {annual_social_security} from your statement."
        sheet.notes.append(naming(said))
    if plan.retirement_age < PENALTY_FREE_AGE:
        sheet.note("Early withdrawals from US retirement accounts may carry a penalty, which is not counted.")

    length, target, flows = plan.final_age - plan.age, sheet.number("target_success"), plan.flows()
    paths, past = projection.simulated(sheet, length), projection.historical(sheet, length)
    balances, odds, retiring = paths.balances(flows), paths.success_rate(flows), plan.retirement_age - plan.age
    empty = np.flatnonzero(np.percentile(balances[retiring + 1 :], 10, axis=1).round(2) == 0)
    later = replace(plan, retirement_age=plan.retirement_age + SMALL_DELAY_YEARS)
    leaner = replace(plan, spending=plan.spending * (1 - SMALL_CUT))
    tried = {"later": later, "leaner": leaner, "both": replace(later, spending=leaner.spending)}
    return Odds(
        simulated=odds,
        balances=balances,
        runs_out=retiring + int(empty[0]) if odds < 1 and len(empty) else math.inf,
        saving=simulation.monthly_saving_for(plan, paths, target),
        spending=simulation.spending_for(plan, paths, target),
        age=simulation.retirement_age_for(plan, paths, target),
        steps=lambda: {name: paths.success_rate(each.flows()) for name, each in tried.items()},
        historical=past.success_rate(flows),
        spare=past.surplus(flows),
    )


async def _settle(sheet: Worksheet) -> Retirement:
    age = sheet.whole("current_age")
    sheet.assume("retirement_age", max(USUAL_RETIREMENT_AGE, age))
    sheet.assume("life_expectancy", PLANNED_AGE)
    check_ages(sheet)
    sheet.assume("annual_spending", sheet.saved("annual_expenses", is_money=True), sheet.origin)
    sheet.assume("monthly_contribution", sheet.saved("monthly_savings", is_money=True), sheet.origin)
    lifetime.require_spending(sheet)
    await assume_invested(sheet, "current_savings")
    sheet.suppose_none("current_savings", lifetime.ASK_SAVINGS)
    if sheet.whole("retirement_age") > age:
        sheet.suppose_none("monthly_contribution", lifetime.ASK_SAVING)
    usual = {"social_security_age": USUAL_CLAIM_AGE, "tax_rate": WITHDRAWAL_TAX, "paths": projection.PATHS}
    for name, value in (
        dict.fromkeys(("monthly_contribution", "annual_social_security", "annual_pension"), 0) | usual
    ).items():
        sheet.assume(name, value)
    projection.assume_returns(sheet)
    sheet.assume_from("contribution_growth", "inflation")
    return Retirement(
        age=age,
        retirement_age=max(sheet.whole("retirement_age"), age),
        final_age=sheet.whole("life_expectancy"),
        savings=sheet.number("current_savings"),
        monthly_saving=sheet.number("monthly_contribution"),
        saving_growth=(1 + sheet.number("contribution_growth")) / (1 + sheet.number("inflation")) - 1,
        spending=sheet.number("annual_spending"),
        pension=sheet.number("annual_pension"),
        social_security=sheet.number("annual_social_security"),
        social_security_age=sheet.whole("social_security_age"),
        tax_rate=sheet.number("tax_rate"),
    )


def _years_to_retirement(sheet: Worksheet) -> int:
    sheet.work("years_to_retirement", "max(retirement_age - current_age, 0)", YEARS, "Years to retirement")
    return sheet.whole("years_to_retirement")


def _record_need(sheet: Worksheet, need: float) -> None:
    source = "Every withdrawal and its tax, discounted at the return after inflation"
    sheet.put("savings_needed", need, MONEY, "Savings needed at retirement if returns were steady", source)
    sheet.work("shortfall", "max(savings_needed - projected_savings_real, 0)", MONEY, "Shortfall at steady returns")
