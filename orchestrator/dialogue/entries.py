"""The debts, accounts, property and pensions that a message states, each under the name that it is saved by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from advisor_core.figure_check.figures import DURATIONS, Figure
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.planning.changes import free_name
from orchestrator.planning.household import Asset, Debt, FinancialProfile, Income, InvestmentAccount, name_key
from orchestrator.tools.arguments import around, is_periodic, number_of

Listed = Debt | InvestmentAccount | Asset | Income
LISTS: dict[str, type[Listed]] = {
    "debts": Debt,
    "accounts": InvestmentAccount,
    "other_assets": Asset,
    "incomes": Income,
}
_CLAUSE = re.compile(r".+?(?:[,;.](?= |$)| (?=(?:and|but|plus) )|$)")
OLDEST_START = 80
_KINDS = {"Roth IRA": "roth", "Brokerage": "taxable"}
_PAID_INTO = {"401(k)": "workplace_contribution", "403(b)": "workplace_contribution", "Roth IRA": "roth_contribution"}
_ONE_OF_A_KIND = ("Mortgage", "Brokerage")
"""A household's, whichever adult speaks of it."""


@dataclass
class Entries:
    """What was read, and the message without it."""

    rest: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)
    """Figures that belong to an entry, in no way that is plain."""
    alike: list[str] = field(default_factory=list)
    """Saved entries that one name fits equally."""


def entries_in(folded: str, lang: str, saved: FinancialProfile | None) -> Entries:
    """An entry has the figures of its clause, and any rate or payment in the clauses that follow."""
    found, stretches = Entries(), list[tuple[str, str, str]]()
    is_open = False
    for clause in _CLAUSE.findall(folded):
        if named := _named(clause, saved):
            stretches.append((*named, clause))
        elif is_open and says(clause, "terms_of_a_debt"):
            stretches[-1] = (*stretches[-1][:2], stretches[-1][2] + clause)
        else:
            found.rest += clause
        is_open = bool(named) or (is_open and says(clause, "terms_of_a_debt"))
    for listed, name, text in stretches:
        _read(found, listed, name, text, lang, saved)
    return found


def without_names(folded: str, saved: FinancialProfile | None) -> str:
    """The message with no entry's name in it."""
    for _, _, pattern in _names(saved):
        folded = pattern.sub(" ", folded)
    return folded


def _saved(saved: FinancialProfile | None, listed: str) -> Sequence[Listed]:
    return getattr(saved, listed, None) or ()


def _names(saved: FinancialProfile | None) -> list[tuple[str, str, re.Pattern[str]]]:
    """The user's own names, and then the usual ones. A name such as Car is a debt's only beside "loan"."""
    own = [
        (listed, each.name, re.compile(rf"(?<!\w){re.escape(plain(each.name))}(?!\w)"))
        for listed in LISTS
        for each in sorted(_saved(saved, listed), key=lambda each: -len(each.name))
        if " " in each.name.strip() or not any(usual.search(plain(each.name)) for usual in patterns(listed).values())
    ]
    return own + [(listed, name, pattern) for listed in LISTS for name, pattern in patterns(listed).items()]


def _named(clause: str, saved: FinancialProfile | None) -> tuple[str, str] | None:
    return next(((listed, name) for listed, name, pattern in _names(saved) if pattern.search(clause)), None)


def _read(found: Entries, listed: str, name: str, text: str, lang: str, saved: FinancialProfile | None) -> None:
    owner = "partner" if says(text, "a_partner") else "you"
    figures, given = figures_in(text, lang), dict[str, float]()
    for figure in figures:
        context = around(text, figure, figures)
        role = _role(figure, context, listed, name)
        if role is None or role in given or says(context, "more") or says(context, "less"):
            found.unplaced.append(text[figure.start : figure.end])
        else:
            period = "monthly" if role == "minimum_payment" else "annual_" if is_periodic(context) else ""
            given[role] = number_of(figure, period, {}, context)
    if saving := {role: given.pop(role) for role in list(given) if "contribution" in role}:
        found.arguments.setdefault(owner, {}).update(saving)
    if not given:
        return
    entries, usual = _saved(saved, listed), patterns(listed).get(name)
    same = [each.name for each in entries if (usual.search(plain(each.name)) if usual else each.name == name)]
    is_owned = "owner" in LISTS[listed].model_fields
    if usual and name not in _ONE_OF_A_KIND and is_owned:
        same = [each.name for each in entries if each.name in same and getattr(each, "owner", None) == owner]
    is_the_partners = listed == "debts" and owner == "partner" and usual and name not in _ONE_OF_A_KIND
    if says(text, "another") or is_the_partners:  # a saved debt has no owner, so it may be somebody else's
        same = []
    if len(same) > 1:
        found.alike += same
        return
    new = {"owner": owner} if is_owned and not same else {}
    new |= {"kind": _KINDS.get(name, "traditional")} if new and listed == "accounts" else {}
    free = free_name(name, {name_key(each.name) for each in entries})
    found.arguments.setdefault(listed, []).append({"name": same[0] if same else free, **new, **given})


def _role(figure: Figure, context: str, listed: str, name: str) -> str | None:
    if figure.kind in DURATIONS or says(context, "per_hour_or_day"):
        return None
    if figure.kind == "percent":
        return "rate" if listed == "debts" else None
    if listed == "other_assets":
        return "value" if says(context, "a_value") and not is_periodic(context) else None
    if listed == "incomes":  # a bare sum may be a year's, a month's or a pot
        is_an_age = figure.bare and figure.value <= OLDEST_START and says(context, "a_start")
        return "start_age" if is_an_age else "annual_amount" if is_periodic(context) else None
    if is_periodic(context):
        usual = next((each for each, pattern in patterns(listed).items() if pattern.search(plain(name))), "")
        return "minimum_payment" if listed == "debts" else _PAID_INTO.get(usual)
    if not says(context, "a_payment"):
        return "balance"
    return "minimum_payment" if listed == "debts" and says(context, "the_payment") else None
