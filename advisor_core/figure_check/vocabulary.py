"""What words mean, from the three tables in this folder, and how to find them in a sentence."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from advisor_core.figure_check.folding import Mark, any_of, fold

Name = frozenset[str]
"""Terms that name something when all are present: `{revenue, up}` names revenue growth."""

_UNIT = re.compile(r"[a-z]+(?:'(?:[stdm]|ll|re|ve)(?![a-z]))?|\d+|[^\s/&'_.,-]|,")
_ENDING = re.compile(
    r"(?:ations?|ments?|ingly|ings?|ied|ed|ly|al|e|(?<![aeiou])y|ie|[ai]d[ao]|ando|aron|amo|an|ar|a|o)$"
)
_PLURAL = re.compile(r"(?<=\w\w[^s])s$")
_NAMING = ("metrics", "glossary", "qualifiers", "claims")
"""The tables whose term stands for a word in a label, the first by preference."""
_KINDS = {"well_known", "institution", "dire", "weighty", "sure"}
"""These say what kind of word it is, and do not make it one of ours."""
_Roles = dict[str, list[str]]


@dataclass(frozen=True)
class Metric:
    """A figure that stock advice speaks of, whether or not the evidence holds it."""

    id: str
    unit: str
    """money, percent or number."""
    names: tuple[Name, ...]
    months: float | None
    """The span that it is measured over, where that is fixed."""


@dataclass(frozen=True)
class Word(Mark):
    """A word or phrase of a sentence, with all that it may mean."""

    terms: frozenset[str]
    main_term: str = ""
    """The one term that stands for it in a label."""
    metrics: frozenset[str] = frozenset()
    """The metrics that it names outright."""
    hints: frozenset[str] = frozenset()
    """The metrics that it suggests when no other is named: "the stock" suggests the price."""
    subjects: frozenset[str] = frozenset()
    """What a claim beside it is about."""
    claims: frozenset[str] = frozenset()
    qualifier: bool = False
    """Whether it names nothing alone."""
    foreign: bool = False
    """Whether it says something that only a source can vouch for."""
    is_unknown: bool = False
    """Whether it is in no table."""


class Vocabulary:
    """Finds the longest known phrases. Spaces, hyphens, case, accents and plurals make no difference."""

    def __init__(self, metrics: dict[str, Any], words: dict[str, Any], meanings: dict[str, Any]) -> None:
        self.by_term: dict[str, list[Metric]] = defaultdict(list)
        self.companies = {ticker: names.split(", ") for ticker, names in words["companies"].items()}
        self.levels: dict[str, list[str]] = meanings["levels"]
        self.topics = frozenset(meanings["topics"])
        self.burdens, self.optional = (set(meanings["kinds"][kind].split()) for kind in ("burdens", "optional"))
        self.linking, self.turning = (
            frozenset("~" + _stem(_singular(word)) for word in meanings["kinds"][kind].split())
            for kind in ("linking", "turning")
        )
        self.fact_kinds = {kind: re.compile(pattern) for kind, pattern in meanings["facts"].items()}
        self.orders = {
            topic: {end: any_of(_phrases(text)) for end, text in ends.items()}
            for topic, ends in meanings["orders"].items()
        }
        self.contrasts = [frozenset(terms.split()) for terms in meanings["kinds"]["contrasts"]]
        self._endings = meanings["kinds"]["endings"]
        self._marks = {name: re.compile(any_of(_phrases(text))) for name, text in meanings["marks"].items()}
        self._by_id: dict[str, Metric] = {}
        self._stop_words = {_singular(word) for word in words["ignored"].split()}
        self._meanings: dict[tuple[str, ...], _Roles] = defaultdict(lambda: defaultdict(list))
        for unit, table in metrics.items():
            for name, entry in table.items():
                also = [frozenset(terms.split(" + ")) for terms in entry.get("also", [])]
                metric = Metric(name, unit, (frozenset({name}), *also), entry.get("months"))
                self._by_id |= dict.fromkeys([name, *entry.get("ids", [])], metric)
                for term in frozenset().union(*metric.names):
                    self.by_term[term].append(metric)
                self._learn(entry.get("words", ""), "metrics", name)
                self._learn(entry.get("hints", ""), "hints", name)
        for role in ("qualifiers", "glossary", "claims", "ratings", "subjects", "grammar", "topics", "plain"):
            for term, phrases in (words | meanings)[role].items():
                self._learn(phrases, role, term)
        self._learn(",".join(words["companies"].values()), "grammar", "well_known")
        self._by_stem = {_stem(k[0]): k for k in reversed(self._meanings) if len(k) == 1 and len(_stem(k[0])) > 2}
        self._beginnings = {key[:length] for key in self._meanings for length in range(1, len(key) + 1)}

    def _learn(self, phrases: str, role: str, term: str) -> None:
        for phrase in _phrases(phrases):
            if key := tuple(map(_singular, _UNIT.findall(phrase))):
                self._meanings[key][role].append(term)

    def marks(self, folded: str) -> set[str]:
        """What kind of sentence this is."""
        return {name for name, pattern in self._marks.items() if pattern.search(folded)}

    def metric_of(self, fact_id: str) -> Metric | None:
        """The metric that a fact id stands for, if the table has it."""
        return self._by_id.get(fact_id)

    def knows(self, folded_word: str) -> bool:
        """Whether this is an everyday word of the tables, and so no company's name."""
        return bool(self._meanings.get((_singular(folded_word),), {}).keys() - {"grammar"})

    def only_links(self, word: Word) -> bool:
        """Whether a retelling may add or drop it."""
        return {term for term in word.terms if term.startswith("~")} <= self.linking

    def read(self, folded: str) -> Iterator[Word]:
        """The phrases that the tables know, and every other word."""
        units = list(_UNIT.finditer(folded))
        keys = [_singular(unit[0]) for unit in units]
        first = 0
        while first < len(units):
            end = known = first + 1
            while end <= len(keys) and (key := tuple(keys[first:end])) in self._beginnings:
                known = end if key in self._meanings else known
                end += 1
            start, key = units[first].start(), tuple(keys[first:known])
            is_ending = key[0] in self._endings and folded[start - 1 : start].strip() and key not in self._meanings
            if not is_ending and (word := self._word(key, start, units[known - 1].end())):
                yield word
            first = known

    def _inflected(self, word: str) -> _Roles:
        """The meanings of another form of the word, which can only hint: "pricing" is not always the price."""
        roles = dict(self._meanings.get(self._by_stem.get(_stem(word), ()), {})) if word.isascii() else {}
        nouns = ["plain"] if word.endswith("y") and not word.endswith("ly") else []  # "deliveries"
        if metrics := roles.pop("metrics", None):
            roles["hints"] = metrics + roles.get("hints", [])
        return {role: terms for role, terms in roles.items() if role not in ("grammar", "subjects", *nouns)}

    def _word(self, key: tuple[str, ...], start: int, end: int) -> Word | None:
        parts = [part for part in key if part.isalpha() and part not in self._stop_words and not "ぁ" <= part <= "ゟ"]
        roles = self._meanings.get(key) or (self._inflected(key[0]) if parts else {})
        stems = {"~" + _stem(part) for part in parts if part.isascii() or not roles}
        if not stems and not roles.keys() - {"plain"}:
            return None
        metrics, hints, subjects, claims = (
            frozenset(roles.get(role, ())) for role in ("metrics", "hints", "subjects", "claims")
        )
        terms = stems.union(*(terms for role, terms in roles.items() if role not in ("plain", "subjects")))
        main = next((roles[role][0] for role in _NAMING if role in roles), min(stems or hints or {""}))
        qualifier = not (metrics or hints) and bool(roles.keys() & {"qualifiers", "claims", "grammar", "ratings"})
        only_marks = set(roles.get("grammar", ())) <= _KINDS
        foreign = roles.keys() <= {"topics", "glossary", "grammar"} and only_marks and bool(parts)
        return Word(start, end, frozenset(terms), main, metrics, hints, subjects, claims, qualifier, foreign, not roles)


def is_a(fact_id: str, *kinds: str) -> bool:
    """Whether a fact is of one of these kinds, which `meanings.toml` lists."""
    return any(vocabulary().fact_kinds[kind].search(fact_id) for kind in kinds)


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in re.split(r"[,|\n]", fold(listed)) if phrase.strip()]


@lru_cache(maxsize=4096)
def _singular(word: str) -> str:
    word = re.sub(r"'(?:[sdm]|ll|re|ve)$", "", word)
    return re.sub(r"(?<=\w\w)ies$", "y", word) if word.endswith("ies") else _PLURAL.sub("", word)


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word) if len(word) > 4 else word
    stem = stem.removesuffix("e") if len(stem) > 2 else stem
    return re.sub(r"([^ls])\1$", r"\1", stem)  # "slipping"


@cache
def vocabulary() -> Vocabulary:
    """The tables, read once."""
    folder = files("advisor_core.figure_check")
    names = ("metrics", "words", "meanings")
    return Vocabulary(*(tomllib.loads((folder / f"{name}.toml").read_text("utf-8")) for name in names))
