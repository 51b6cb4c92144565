"""Requests that are read whole, with no classifier: every word and number has its place, or none of them applies."""

import re
from collections.abc import Mapping
from typing import Any

from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.errors import AdvisorError
from advisor_core.figure_check.figures import Figure
from advisor_core.figure_check.folding import fold
from advisor_core.market.lookup import resolve
from orchestrator.dialogue.reading import PAST, Reading, blanked, light
from orchestrator.language.phrases import patterns, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import Word
from orchestrator.tools.calling import MOST_STOCKS
from orchestrator.tools.figures import asked_in
from orchestrator.tools.price_history import MARKET

ONLY_LITERAL = ("calculate_sum", "convert_currency", "rank_among_peers")
"""Tools whose arguments are read only here."""
FULL_TIME_HOURS = 40
_THE_MARKET = re.compile(r"\bthe (stock )?market\b")
_RULE = "4% rule"
_CHEAPNESS = {"stock": "p/e, forward p/e", "fund": "expense ratio"}


async def literal_calls(message: str, reading: Reading, last: Mapping[str, Any]) -> list[FunctionCall]:
    """The call, if the message is one of these requests."""
    if reading.tickers:
        return _past_of_an_index(reading) or await _cheaper(reading)
    folded = fold(message)
    compared = [] if last.get("name") == "research_loop" else last.get("arguments", {}).get("tickers") or []
    return (
        _sum(_with_the_rate(folded, last))
        or _exchange(folded)
        or _judgement(folded, last)
        or _past_of_an_index(reading)
        or (await _cheaper(Reading(reading.text, compared)) if says(folded, "which") else [])
    )


def _is_idle(text: str, *but: str, beside: str = "") -> bool:
    rest = patterns("intents")[beside].sub(" ", text) if beside else text
    return {each.key for each in Reading(rest, []).ideas()} <= {*light(), *but}


def _with_the_rate(folded: str, last: Mapping[str, Any]) -> str:
    """The 4% rule on a sum is 4% of it, whether it is named or has just been explained."""
    was_explained = _RULE in fold(last.get("arguments", {}).get("term", ""))
    return re.sub(rf"{_RULE}|\bthat(?= on )" if was_explained else _RULE, "4%", folded)


def _sum(folded: str) -> list[FunctionCall]:
    marked = folded = re.sub(r"(?<=\d) ?x ?(?=\$?\d)", " times ", folded)
    if not 0 < len(figures := figures_in(folded)) <= 2:
        return []
    for figure in reversed(figures):
        mark = "#%" if figure.kind == "percent" else "#" if figure.kind in ("plain", "money") else "?"
        marked = marked[: figure.start] + mark + " times" * (figure.kind == "times") + marked[figure.end :]
    marked = marked.replace("? times", "# times")
    for entry, pattern in patterns("sums").items():
        found, (operation, *is_reversed) = pattern.search(marked), entry.split()
        if (
            not found
            or found[0].count("#") < len(figures)
            or not _is_idle(marked.replace(found[0], " "), beside="of_a_sum")
        ):
            continue
        values = [round(each.value * (each.sign or 1), 10) for each in figures][:: -1 if is_reversed else 1]
        is_asked = {"hourly_pay": r"\b(year|annual|salary)", "change": "percent|%|change|return"}.get(operation, "")
        if re.search(is_asked, marked):
            first, second, *_ = *values, FULL_TIME_HOURS
            return [call("calculate_sum", operation=operation, first=first, second=second)]
    return []


def _exchange(folded: str) -> list[FunctionCall]:
    figures = figures_in(folded)
    names = [
        Word(code, *found.span())
        for code, each in patterns("currency_names").items()
        for found in each.finditer(folded)
    ]
    held = [code for each in figures if (code := _currency_of(each, names))]
    codes = list(dict.fromkeys([*held, *(each.key for each in sorted(names, key=lambda each: each.start))]))
    if len(codes) != 2 or len(figures) > 1 or len(held) < len(figures):
        return []
    rest = blanked(folded, [*names, *(Word("", each.start, each.end) for each in figures)])  # 2000 is no year here
    if Reading(rest, []).when or not _is_idle(rest, beside="of_an_exchange"):
        return []
    source, target = codes if figures or "how many" not in folded else codes[::-1]
    return [
        call("convert_currency", from_currency=source, to_currency=target, amount=figures[0].value if figures else 1)
    ]


def _currency_of(figure: Figure, names: list[Word]) -> str | None:
    named = (each.key for each in names if figure.start <= each.start <= figure.end + 1)
    return next(named, None) or ("USD" if "USD" in figure.currencies else min(figure.currencies, default=None))


def _judgement(folded: str, last: Mapping[str, Any]) -> list[FunctionCall]:
    """ "Is that a lot?" after one figure of one company. Peers are compared as they are now."""
    arguments = last.get("arguments", {})
    asked = asked_in(arguments.get("topic", ""))
    if not (says(folded, "judging") and "ticker" in arguments and asked.measures) or asked.when.years:
        return []
    if asked.measures[0].kind in ("return", "detail"):
        return []
    return [call("rank_among_peers", ticker=arguments["ticker"], figure=asked.measures[0].usual_name)]


def _past_of_an_index(reading: Reading) -> list[FunctionCall]:
    """An index files no results, so how it did is its return."""
    rest, mentions = _THE_MARKET.subn(" ", fold(reading.text))
    tickers, when = [*reading.tickers, *[MARKET] * mentions], reading.when
    is_past = when.years or "last_year" in when.named or (when.months or 0) > 12
    if len(tickers) != 1 or tickers[0][0] != "^" or not is_past or says(rest, "part_of_a_year") or "how" not in rest:
        return []
    if (
        not _is_idle(re.sub(r"\b(perform\w*|done|return(ed)?)\b", " ", rest), PAST)
        or "how high" in rest
        or "how low" in rest
    ):
        return []
    return [call("ask_data_analyst", ticker=tickers[0], topic=f"total return {when.in_words()}")]


async def _cheaper(reading: Reading) -> list[FunctionCall]:
    """A stock is cheap for its earnings, and a fund for its fee."""
    if says(reading.text, "research") or says(reading.text, "which_of"):
        return []
    ideas = {each.key for each in reading.ideas()} - light() - {"compare"}
    if (
        ideas != {"cheap"}
        or not 1 < len(reading.tickers) <= MOST_STOCKS
        or reading.when
        or re.search("fee|cost|share", fold(reading.text))
    ):
        return []
    try:
        kind, *others = {(await resolve(each)).kind for each in reading.tickers}
    except AdvisorError:  # the tool that is chosen next reports it
        return []
    if others or kind not in _CHEAPNESS:
        return []
    return [call("compare_figures", tickers=reading.tickers, topic=_CHEAPNESS[kind], lowest_first=True)]
