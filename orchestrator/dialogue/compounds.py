"""Arguments that take several of a message's figures. Each is returned beside the message less those figures."""

import re
from collections.abc import Container
from itertools import pairwise
from typing import Any

from advisor_core.figure_check.figures import DURATIONS, Figure
from orchestrator.dialogue.reading import blanked
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import Word
from orchestrator.planning.changes import free_name
from orchestrator.planning.household import name_key
from orchestrator.specialists.budget.listing import category_named
from orchestrator.tools.arguments import LEAST_LARGE_NUMBER, around, is_periodic, number_of

OLDEST = 100
_TOTAL = "other"
_CLAUSE_BREAK = re.compile(r"[,;.:?]|\b(?:and|but|plus)\b")
_NOT_BOUGHT = re.compile(
    r"\b(?:i|we|my|our|spend|pay|goes|to|in|on|for|is|are|(?:a|per|each) (?:week|month|year))\b|\W"
)
_NOT_SPENT = re.compile(r"sav|invest|left|income|net|bring|paid|get")


def _without(folded: str, figures: list[Figure]) -> str:
    return " ".join(blanked(folded, [Word("", each.start, each.end) for each in figures]).split())


def years_until_an_age(text: str) -> tuple[str, dict[str, Any]]:
    """To someone who says that they are 28, "by 60" is in 32 years."""
    figures = figures_in(folded := plain(text))
    small = {around(folded, each, figures): each for each in figures if each.value <= OLDEST and each.kind != "percent"}
    then = [each for context, each in small.items() if says(context, "by_an_age") and each.bare]
    now = [each for context, each in small.items() if patterns("arguments")["age"].search(context) and each not in then]
    if len(now) != 1 or len(then) != 1 or then[0].value <= now[0].value:
        return text, {}
    return _without(folded, [*now, *then]), {"years": round(then[0].value - now[0].value)}


def expenses_listed(text: str) -> tuple[str, dict[str, Any]]:
    """Spending by category, or in all. One category alone is not a budget."""
    figures = figures_in(folded := plain(text))
    spent, taken = dict[str, float](), list[Figure]()
    for figure in (each for each in figures if each.kind in ("plain", "money")):
        context = around(folded, figure, figures)
        before, _, after = context.partition("#")
        clause = _CLAUSE_BREAK.split(before)[-1] + "#" + _CLAUSE_BREAK.split(after)[0]
        if patterns("arguments")["monthly_income"].search(clause) or patterns("arguments")["annual_income"].search(
            clause
        ):
            continue
        name = _TOTAL if says(clause, "a_total_spent") else " ".join(_NOT_BOUGHT.sub(" ", clause).split())
        if name == _TOTAL or (0 < len(name.split()) <= 2 and name not in spent and not _NOT_SPENT.search(name)):
            spent[name] = number_of(figure, "monthly", {}, context)
            taken.append(figure)
    is_itemised = len(spent) > 1 and _TOTAL not in spent and any(map(category_named, spent))
    is_all = list(spent) == [_TOTAL] or (is_itemised and len(figures) - len(taken) <= 1)
    return (_without(folded, taken), {"expenses": spent}) if is_all else (text, {})


def gain_on_a_sale(text: str) -> tuple[str, dict[str, Any]]:
    """From what something cost, what it fetched and how long it was held."""
    figures = figures_in(folded := plain(text))
    bought, sold = (
        [each for each in figures if says(around(folded, each, figures), name)] for name in ("bought_for", "sold_for")
    )
    held = [each for each in figures if each.kind in DURATIONS and "# old" not in around(folded, each, figures)]
    if not len(bought) == len(sold) == len(held) == 1 or says(folded, "for_each_share"):
        return text, {}
    term = "long" if held[0].value * DURATIONS[held[0].kind] > 12 else "short"
    return _without(folded, [*bought, *sold, *held]), {f"{term}_term_gains": sold[0].value - bought[0].value}


def debts_listed(text: str) -> tuple[str, dict[str, Any]]:
    """Several debts, each a sum and then its rate."""
    figures = figures_in(folded := plain(text))
    debts, taken = list[dict[str, Any]](), list[Figure]()
    for owed, rate in pairwise(figures):
        context = around(folded, owed, figures)
        is_a_sum = owed.value >= LEAST_LARGE_NUMBER and not is_periodic(context) and not says(context, "not_owed")
        if is_a_sum and rate.kind == "percent" and says(context, "at_a_rate"):
            said = context.partition("#")[2]
            kind = next((name for name, pattern in patterns("debts").items() if pattern.search(said)), "Debt")
            name = free_name(kind, {name_key(each["name"]) for each in debts})
            debts.append({"name": name, "balance": owed.value, "rate": round(rate.value, 10)})
            taken += [owed, rate]
    taken += [each for each in figures if each.bare and each.value == len(debts)]  # "3 cards"
    return (_without(folded, taken), {"debts": debts}) if len(debts) > 1 else (text, {})


def compounds_in(text: str, fields: Container[str]) -> tuple[str, dict[str, Any]]:
    """Those that a tool with these arguments takes."""
    if "years" in fields and "goal" in fields:
        return years_until_an_age(text)
    if "expenses" in fields:
        return expenses_listed(text)
    if "short_term_gains" in fields:
        return gain_on_a_sale(text)
    return debts_listed(text) if "debts" in fields and "debt_rate" in fields else (text, {})
