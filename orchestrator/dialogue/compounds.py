"""Arguments that take several of a message's figures. Each is returned beside the message less those figures."""

from collections.abc import Container
from itertools import pairwise
from typing import Any

from advisor_core.figure_check.figures import Figure
from orchestrator.dialogue.reading import blanked
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import Word
from orchestrator.planning.changes import free_name
from orchestrator.planning.household import name_key
from orchestrator.tools.arguments import LEAST_LARGE_NUMBER, around, is_periodic

OLDEST = 100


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
    return debts_listed(text) if "debts" in fields and "debt_rate" in fields else (text, {})
