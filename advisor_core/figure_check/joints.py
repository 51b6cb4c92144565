"""A computed statement is made of parts that code has checked and of joints from a closed table, and nothing else."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from advisor_core.figure_check.folding import Mark, any_of

LONGEST_JOINT = 6
"""In words."""
_WORD = r"'?[a-z]+|[<>=≈:]"
_TO_AN_OBJECT = re.compile(r" (?:(?:at|to|with|on|in|by|from|for|as|of|through|next|alongside) )*(?:the |its |our )?")
_NEW_SUBJECT = {"it", "they", "we", "you", "there", "and", "but", "while", "so", "because", "that", "y", "pero"}


@dataclass(frozen=True)
class Part(Mark):
    """A stretch that is accounted for. `joints.toml` lists the kinds."""

    kind: str
    figure: Mark | None = None
    """The one that it is, or names."""
    is_an_estimate: bool = False


@cache
def _table() -> tuple[re.Pattern[str], Mapping[tuple[str, ...], list[dict[str, str]]]]:
    """What counts as a word, and the rules of each joint."""
    rules = defaultdict(list)
    for rule in tomllib.loads((files(__package__) / "joints.toml").read_text("utf-8"))["joints"]:
        for phrase in re.split(r"[,\n]", rule["words"]):
            rules[tuple(re.findall(_WORD, phrase)) or (phrase.strip(),)].append(rule)
    return re.compile(f"{_WORD}|{any_of(word for word, *_ in rules if not word.isascii())}"), rules


def _joins(words: Sequence[re.Match[str]], after: str, before: str, holds: set[str]) -> bool:
    return any(
        after in rule.get("after", after)
        and before in rule.get("before", before)
        and ("when" not in rule or not holds.isdisjoint(rule["when"].split()))
        for rule in _table()[1].get(tuple(each[0] for each in words), ())
    )


def _runs_on(gap: str, last: Part, part: Part) -> bool:
    """Whether a part runs into another figure's: "revenue is {revenue} a quarter", or "it trades at fair value"."""
    if not last.figure or part.figure == last.figure:
        return False
    is_an_object = last.kind == part.kind == "N" and part.is_an_estimate and not last.is_an_estimate
    return bool(_TO_AN_OBJECT.fullmatch(gap)) if is_an_object else last.kind + gap + part.kind == "F F"


def loose_ends(folded: str, parts: Sequence[Part], holds: set[str]) -> Iterator[Mark]:
    """Each word between the parts that may not stand there. `holds` has what is so of the whole sentence."""
    start, after, last = 0, "^", Part(0, 0, "^")
    for part in sorted([*parts, Part(len(folded), len(folded), "$")], key=lambda each: each.start):
        before = "O" if part.kind == "N" and part.figure != last.figure else part.kind
        yield from [part] if after == last.kind and _runs_on(folded[start : part.start], last, part) else ()
        words = list(_table()[0].finditer(folded, start, max(start, part.start)))
        while words:
            to = "E" if part.is_an_estimate and (after == "^" or before == "O") else before
            length = next((n for n in range(LONGEST_JOINT, 0, -1) if _joins(words[:n], after, to, holds)), 0)
            yield from () if length else [Mark(*words[0].span())]
            after = "^" if _NEW_SUBJECT & {each[0] for each in words[: length or 1]} else after
            del words[: length or 1]
        start = max(start, part.end)
        if part.kind not in "TC":
            after, last = part.kind, part
        elif part.kind == "C" and after != "F":
            after = "^"
