"""Which figure a lookup asks for: by its name, or as learnt from `language/examples/measures.txt`."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from advisor_core.figure_check.folding import fold
from orchestrator.dialogue.features import features_of, is_unheard_of, stems_of, unnamed, with_an_aside
from orchestrator.dialogue.intents import MEASURE, intents, weight_of
from orchestrator.dialogue.reading import PAST, Reading, light
from orchestrator.language.learning import Classifier, examples_in
from orchestrator.language.phrases import language_of, patterns, says
from orchestrator.language.words import Word, words_of
from orchestrator.tools.figures import asked_in
from orchestrator.tools.measures import measures, measures_among

OTHER, LOOKUP = "other", "ask_data_analyst"
LEAST, DOUBT, SURE, CERTAIN = 0.15, 0.3, 0.7, 0.9
_IDLE = (MEASURE, PAST, "more", "less", "compare")
_SEVERAL = ("results", "balance_sheet")
A_CHANGE = frozenset({"fall", "grow", "better", "improve", "cut", "earlier", "repay", "ramp", "recov", "hold"})
_ANOTHER_FIGURE = frozenset({"future", "why", "place", "offering", "segment", "peers"})


def _features(text: str) -> set[str]:
    words = words_of(text)
    return features_of(text, 0) | {f"{one.key} {other}" for one in measures_among(words) for other in stems_of(words)}


@cache
def _figures() -> Classifier:
    listed = examples_in("measures")
    lines = ((unnamed(line)[0], name) for name, each in listed.items() if name in (*measures(), OTHER) for line in each)
    return Classifier.kept("figures", ((_features(with_an_aside(text)), name) for text, name in lines))


@lru_cache(maxsize=64)  # choosing the tool asks, and so does making the call
def figure_asked(text: str, lang: str) -> str | None:
    """A lookup in words that `asked_in` reads rightly. None if it may ask for a figure that we do not have.

    This is what keeps "Apple's revenue per employee" from being answered with its revenue.
    """
    reading = Reading(text, [])
    asked, slots = asked_in(text), [each._replace(key=MEASURE) for each in measures_among(reading.words)]
    named = [each.id for each in asked.measures]
    if says(text, "of_all_time") and any(e.kind == "market" and "drawdown" not in e.id for e in asked.measures):
        return None  # we hold only today's
    strays = [each for each in intents()[LOOKUP].ideas(reading) if each.key not in (*light(), *_IDLE)]
    in_currency = [
        Word("", *found.span()) for each in patterns("currencies").values() for found in each.finditer(fold(text))
    ]
    strays = [each for each in strays if not each.within(in_currency)]
    is_qualified = any(_qualifies(each, slots, text) for each in strays)
    is_a_list = len(named) > 1 and bool(re.search(r",|&|\b(and|y)\b|[^\0-ÿ]", text[slots[0].end : slots[-1].start]))
    is_plain = named and not strays and (len(named) == 1 or is_a_list)
    if is_plain and len(reading.words) <= sum(len(words_of(text[each.start : each.end])) for each in slots) + 3:
        return text
    if language_of(text, lang) != "en":
        return text if named and not is_qualified and sum(weight_of(each.key) for each in strays) <= 1 else None
    chances = _figures().chances(_features(text))
    best = next(iter(chances))
    changes = A_CHANGE - {"better"} if says(text, "which") else A_CHANGE  # "which is best?" is about now
    asks_of_a_change = any(each.key in changes for each in strays) and not (asked.when.years or asked.when.months)
    trend = " trend" if asks_of_a_change or (asked.when.named == {"since"} and not asked.when.years) else ""
    # The less that is said beside a figure's name, the more it takes to doubt it.
    doubt = max(chance for name, chance in chances.items() if name not in (*named, *_SEVERAL * is_a_list))
    agrees = is_a_list or (len(named) == 1 and chances[named[0]] >= (DOUBT if strays else LEAST))
    if agrees and not is_qualified and doubt < (DOUBT if strays else SURE):
        return text + trend * measures()[named[0]].is_filed
    if best == OTHER or (is_qualified and best in named) or chances[best] < (CERTAIN if is_qualified else SURE):
        return None
    if reading.has_a_sum and best == "period_return":
        return None
    return f"{measures()[best].usual_name} {asked.when.in_words()}{trend * measures()[best].is_filed}"


def figure_to_offer(text: str) -> str:
    """The figures that it names, or else the likeliest, if any is possible."""
    if asked_in(text).measures:
        return text
    best = next((name for name, chance in _figures().chances(_features(text)).items() if chance >= DOUBT), OTHER)
    return "" if best == OTHER else f"{measures()[best].usual_name} {asked_in(text).when.in_words()}"


def alters(word: Word, text: str) -> bool:
    """Whether a figure is to be divided by what this word names, or to be without it. No tool works that out."""
    cue = re.search(r"(?i) (per|por|excluding|except|without|other than) (the |its )?$", text[: word.start])
    return bool(cue) and word.key not in ("segment", "region", "business")


def _qualifies(word: Word, slots: Sequence[Word], text: str) -> bool:
    """Whether a word makes another figure of a named one, as in "iPhone revenue" or "revenue per employee"."""
    is_a_name = (
        text[word.start].isupper()
        and not text[word.start : word.end].endswith("day")
        and re.search(r"(?i)\b(on|from|in|for|at) $", text[: word.start])
    )
    follows = any(re.fullmatch(r"(?i) +(from|by) (the |its )?", text[each.end : word.start]) for each in slots)
    leads = is_unheard_of(word.key) and any(text[word.end : each.start] == " " for each in slots)
    return bool(
        slots
        and (
            follows
            or leads
            or alters(word, text)
            or word.key in _ANOTHER_FIGURE
            or (is_a_name and not says(text, "a_month"))
        )
    )
