"""The year's legal limits, from the dated tables, for a model that would otherwise recall an earlier year's."""

import re
from datetime import date

from advisor_core.agents.digest import fact_lines
from advisor_core.agents.turn import Finding, Turn
from advisor_core.answers import Answer
from advisor_core.facts import FactSheet
from advisor_core.figure_check.general import speaks_of_the_law
from advisor_core.messages import Message
from advisor_core.sheet import Sheet
from advisor_core.units import FRACTION, MONEY
from orchestrator.planning.household import FilingStatus
from orchestrator.planning.tax.accounts import HSA_CATCH_UP
from orchestrator.planning.tax.federal import GAINS_RATES, ORDINARY_RATES
from orchestrator.planning.tax.law import published_law, published_years

_STATUSES: dict[FilingStatus, str] = {
    "single": "Single",
    "married_joint": "Married joint",
    "head_of_household": "Head of household",
}
RECENT_MESSAGES = 2
"""So that "and if I am over 50?" still has them."""


def nearest_year(year: int) -> int:
    """That has a table."""
    return min(published_years(), key=lambda known: abs(known - year))


def limits(year: int) -> Answer:
    """US contribution limits and standard deductions, of the nearest year that has a table."""
    law = published_law(nearest_year(year))
    accounts, deduction = law.accounts, law.income.standard_deduction
    of_accounts = {
        "ira_limit": ("IRA contribution limit, {year}", accounts.ira),
        "ira_catch_up": ("IRA catch-up from age 50, {year}", accounts.ira_catch_up),
        "workplace_limit": ("401(k) contribution limit, {year}", accounts.workplace),
        "workplace_catch_up": ("401(k) catch-up from age 50, {year}", accounts.workplace_catch_up),
        "workplace_catch_up_60": ("401(k) catch-up at ages 60 to 63, {year}", accounts.workplace_catch_up_60_to_63),
        "hsa_limit": ("HSA contribution limit, self-only, {year}", accounts.hsa_self),
        "hsa_family_limit": ("HSA contribution limit, family, {year}", accounts.hsa_family),
        "hsa_catch_up": ("HSA catch-up from age 55, {year}", HSA_CATCH_UP),
        "roth_income_single": ("Roth phase-out starts, single, {year}", accounts.roth_phase_out["single"][0]),
        "roth_income_joint": ("Roth phase-out starts, joint, {year}", accounts.roth_phase_out["married_joint"][0]),
        "roth_income_single_end": ("Roth phase-out ends, single, {year}", accounts.roth_phase_out["single"][1]),
        "roth_income_joint_end": ("Roth phase-out ends, joint, {year}", accounts.roth_phase_out["married_joint"][1]),
    }
    of_income = {
        "deduction_single": ("Standard deduction, single, {year}", deduction["single"]),
        "deduction_joint": ("Standard deduction, joint, {year}", deduction["married_joint"]),
        "deduction_head": ("Standard deduction, head of household, {year}", deduction["head_of_household"]),
    }
    sheet = FactSheet()
    for table, rows in ((accounts, of_accounts), (law.income, of_income)):
        for fact_id, (label, value) in rows.items():
            sheet.record(fact_id, value, "USD", table.as_of, table.source, Message(label, year=str(law.year)))
    for account, label in (("ira", "IRA limit from age 50, {year}"), ("workplace", "401(k) limit from age 50, {year}")):
        formula = f"{account}_limit + {account}_catch_up"
        sheet.derive(f"{account}_limit_from_50", formula, "USD", Message(label, year=str(law.year)))
    label = Message("401(k) limit at ages 60 to 63, {year}", year=str(law.year))
    sheet.derive("workplace_limit_at_60", "workplace_limit + workplace_catch_up_60", "USD", label)
    return Answer(title=Message("US limits for {year}", year=str(law.year)), facts=sheet.facts)


def brackets(year: int, of_gains: bool) -> Answer:
    """Each rate, and the taxable income up to which it applies."""
    law = published_law(nearest_year(year))
    rates, tops = (GAINS_RATES, law.income.gains_tops) if of_gains else (ORDINARY_RATES, law.income.bracket_tops)
    sheet, rows = Sheet(law.income.as_of, law.income.source, "USD"), []
    for at, rate in enumerate(rates):
        rows.append([sheet.put(f"rate_{at}", rate, FRACTION, "Tax rate")])
        for status in _STATUSES:
            rows[-1].append(sheet.put(f"top_{status}_{at}", (*tops[status], None)[at], MONEY, "Taxable income"))
    title = Message("Taxable income up to which each rate applies, {year}", year=str(law.year))
    sheet.table(title, ["Tax rate", *_STATUSES.values()], rows)
    return sheet.answer(Answer, title)


def limits_for_the_model(turn: Turn) -> str:
    """The limits as lines of a prompt, and as evidence, if the user has just spoken of them."""
    if not any(map(speaks_of_the_law, turn.user_texts[-RECENT_MESSAGES:])):
        return ""
    answer = limits(int(max(re.findall(r"\b20[23]\d\b", turn.question), default=date.today().year)))
    turn.at_hand = [Finding(answer=answer)]
    return "\n".join(["Cite limits only from these:", *fact_lines(answer.facts)])
