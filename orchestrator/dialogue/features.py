"""What a classifier is told of a message."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from orchestrator.dialogue.intents import MEASURE, known_ideas, weight_of
from orchestrator.language.learning import examples_in
from orchestrator.language.words import Word, lexicon, stem, words_of
from orchestrator.tools import glossary
from orchestrator.tools.measures import measures_among

SECURITY = re.compile(r"\b(KO|PEP|PG|VTI|QQQ)\b('s)?")
ASIDE, LONGEST_FOLLOW_UP = "aside", 16
_NAMES_WITH_DIGITS = ("401k", "529", "403b", "10k", "52", "500", "2008")


def stems_of(words: Sequence[Word]) -> list[str]:
    """With one mark for any number."""
    return ["#" if each.key[0].isdigit() and each.key not in _NAMES_WITH_DIGITS else each.key for each in words]


def features_of(text: str, named: int | str, english: bool = True, after: str = "") -> set[str]:
    """`after` is the kind of the last answer. Of a language other than the examples' English, only ideas count."""
    words = words_of(text)
    ideas, figures, terms = lexicon().find(words), measures_among(words), glossary.lexicon().find(words)
    stems = stems_of(words)
    if english:
        own = [*stems, *(f"={each.key}" for each in ideas if each.key)]
        pairs = [" ".join(each) for each in pairwise(["^", *stems, "$"])]
        pairs += [f"{each[:4]}~" for each in stems if len(each) > 4]
    else:
        left = [each for each in words if not each.within([*ideas, *figures, *terms]) and not each.key[0].isdigit()]
        own = [*(f"={each.key}" for each in ideas if each.key), *({"#"} & set(stems))]
        pairs = [f"left {min(int(sum(weight_of(each.key) for each in left) / 0.7), 2)}"]
    own += ["", *[MEASURE] * bool(figures), *["@term"] * bool(terms)]
    if after and len(words) <= LONGEST_FOLLOW_UP:
        pairs += [f"{each} after {after}" for each in (*own, *pairs[:1], f"of {named}", f"{len(words) // 4} long")]
    return {*own, *pairs, *(f"{each} of {named}" for each in own), f"only {sorted({each.key for each in figures})}"}


def unnamed(line: str) -> tuple[str, int]:
    """An example without its securities, and whether it had none, one or more."""
    return SECURITY.sub(" ", line), min(len({name for name, _ in SECURITY.findall(line)}), 2)


def with_an_aside(line: str) -> str:
    """Now and then, with what people say beside a question, so that such words are learnt to be harmless."""
    chance = random.Random(line)
    parts = [line, chance.choice(examples_in("tools")[ASIDE])]
    return ", ".join(chance.sample(parts, 2)) if chance.random() < 0.15 else line


def is_unheard_of(idea: str) -> bool:
    """Whether an English word is in no example, and so may be a name."""
    return idea.isascii() and idea not in known_ideas() and idea not in heard()


@cache
def heard() -> Counter[str]:
    """How often the examples have each stem."""
    lines = (line for name in ("tools", "measures", "roles") for each in examples_in(name).values() for line in each)
    return Counter(map(stem, re.findall(r"(?<![\w'])[a-z][a-z']*", " ".join(lines))))
