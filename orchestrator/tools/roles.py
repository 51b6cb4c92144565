"""Which argument a number in a message is, learnt from `language/examples/roles.txt`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from advisor_core.figure_check.figures import Figure
from orchestrator.language.learning import Classifier, examples_in
from orchestrator.language.phrases import patterns, plain
from orchestrator.language.times import figures_in
from orchestrator.language.words import Word, lexicon, stem, word_lists

OTHER = "other"
SURE, SURE_BY_NAME, POSSIBLE = 0.85, 0.3, 0.04
"""A chance from the first is acted on, from the second if an idiom agrees, and from the third offered as a choice."""
REACH = 4
"""Words on each side of a number whose order counts."""
ASIDE = 0.8
"""How much of the chance that a number is an aside counts for its likeliest role."""
UNFIT = 0.05
"""What is left of a role's odds when the number does not fit it. So it is asked about, and not given the next best."""
ADDING_UP = ("analyze_net_worth",)
"""Tools whose sums are totals, which people give in parts."""
_MARKED = re.compile(r"\{([^{}]+) (\w+)\}")


def _features(tool: str, folded: str, figure: Figure, figures: list[Figure]) -> set[str]:
    start = max((other.end for other in figures if other.end <= figure.start), default=0)
    end = min((other.start for other in figures if other.start >= figure.end), default=len(folded))
    before, after = (
        [stem(each) for each in re.findall(r"[a-z']+|\d\w*|[,.;?!/]", side)]
        for side in (folded[start : figure.start], folded[figure.end : end])
    )
    before, after = [*reversed(before), "#" if start else "^"], [*after, "#" if end < len(folded) else "$"]
    order = round(2 * math.log10(min(max(figure.value, 1e-9), 1e15)))
    size = f"{'sum' if figure.kind in ('plain', 'money') else figure.kind} {order}"
    near = [
        *("", figure.kind, size),
        *(f"{word} <{at}" for at, word in enumerate(before[:REACH])),
        *(f"{word} >{at}" for at, word in enumerate(after[:REACH])),
        *(" ".join([*before[:2], "<"]), " ".join([">", *after[:2]])),
        *(f"{word} <" for word in _within_the_clause(before)),
        *(f"{word} >" for word in _within_the_clause(after)),
    ]
    near += [f"{word[:4]}~" for word in (*before[: 2 * REACH], *after[: 2 * REACH]) if len(word) > 3]
    near += [f"{size} {word}" for word in (before[0], after[0], *{"month", "year"} & {*after[:3]})]
    near += [f"largest {all(other.value <= figure.value for other in figures)} {size} of {min(len(figures), 3)}"]
    for side, words in (("<", before[::-1][-len(_within_the_clause(before)) :]), (">", _within_the_clause(after))):
        near += [f"={each.key} {side}" for each in lexicon().find([Word(each, 0, 0) for each in words]) if each.key]
    context = f"{folded[start : figure.start]}#{folded[figure.end : end]}"
    near += [f"idiom {name}" for name, idiom in patterns("arguments").items() if idiom.search(context)]
    return {*near, *(f"{tool} {each}" for each in near)}


def _within_the_clause(words: list[str]) -> list[str]:
    return words[: next((at for at, word in enumerate(words) if word in ",.;?!" or word == "and"), None)][: 2 * REACH]


def _label(role: str) -> str:
    return next((names for names in word_lists()["roles"] if role in names.split()), role)


def unmarked(line: str) -> str:
    """An example as it would be typed."""
    return _MARKED.sub(r"\1", line)


def _labelled(line: str) -> tuple[str, list[tuple[Figure, str]]]:
    folded, roles = "", []
    for text, number, role in zip(*[iter([*_MARKED.split(line), "", ""])] * 3, strict=True):
        folded += plain(f"|{text}|")[1:-1]
        roles.append((len(folded), len(folded := folded + plain(number)), role))
    figures = figures_in(folded)
    return folded, [
        (each, role) for each in figures for start, end, role in roles if start < each.end and each.start < end
    ]


@cache
def learnt() -> Classifier:
    """It takes seconds the first time, so call it then in a thread."""

    def examples() -> Iterator[tuple[set[str], str]]:
        for tool, lines in examples_in("roles").items():
            for folded, roles in map(_labelled, lines):
                figures = [figure for figure, _ in roles]
                yield from ((_features(tool, folded, figure, figures), _label(role)) for figure, role in roles)

    return Classifier.kept("roles", examples())


@cache
def _roles_of(tool: str) -> dict[str, str]:
    names = {name for line in examples_in("roles")[tool] for _, name in _MARKED.findall(line)}
    return {_label(name): name for name in sorted(names | {OTHER})}


def chances_of(
    tool: str, folded: str, figures: list[Figure], fits: Sequence[Mapping[str, float]]
) -> list[dict[str, float]]:
    """For each figure, of the tool's arguments and `OTHER`, likeliest first. Nothing, for a tool with no examples.

    `fits` weighs the arguments that each can be.
    No two figures have one role, so a figure's chance of it falls as another's rises, and two that claim it are unsure.
    """
    if tool not in examples_in("roles"):
        return [{} for _ in figures]
    names, alone = _roles_of(tool), []
    for figure, odds in zip(figures, fits, strict=True):
        found = learnt().chances(_features(tool, folded, figure, figures), names)
        odds = {**odds, OTHER: 1}
        alone.append(_as_chances({names[each]: found[each] * odds.get(names[each], UNFIT) for each in found}))

    def unclaimed(name: str, own: dict[str, float]) -> float:
        is_shared = name == OTHER or tool in ADDING_UP
        return math.prod(1 - each[name] for each in alone if each is not own and not is_shared)

    return [_as_chances({name: chance * unclaimed(name, own) for name, chance in own.items()}) for own in alone]


def sure_of(chances: Mapping[str, float]) -> str | None:
    """The likeliest role, if it is likely enough. It takes less if the number's only other use is to be left out."""
    best = next(iter(chances), OTHER)
    return best if chances.get(best, 0) + chances.get(OTHER, 0) * ASIDE * (best != OTHER) >= SURE else None


def _as_chances(odds: dict[str, float]) -> dict[str, float]:
    total = sum(odds.values()) or 1
    return {name: odds[name] / total for name in sorted(odds, key=lambda name: -odds[name])}
