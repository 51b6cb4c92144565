"""Which facts a question is about, in any of the five languages."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from advisor_core.facts import Fact, label_of
from advisor_core.figure_check.folding import clean, fold
from advisor_core.figure_check.vocabulary import vocabulary

_EARLIER_PERIOD = re.compile(r"_(prev\d+|q\d+|\d{8})$")
_WORD = re.compile(r"[a-z0-9][a-z0-9.-]+[a-z0-9]|[가-힣]{2}|[ァ-ー]{2,}|[一-鿿]{2}")
_FILLER = re.compile(
    "the|and|what|did|you|about|was|were|have|had|our|that|this|last|time|earlier|before|week|month|say|said|tell|told"
    "|talk|talked|discuss|discussed|ask|asked|remember|recall|remind|que|sobre|hablamos|dijiste|vez|ultima|recuerdas"
)


class _Meaning(NamedTuple):
    metrics: frozenset[str]
    terms: frozenset[str]
    """Of all its words."""
    topic: frozenset[str]
    """The terms of the words that name metrics, or all of them where none does."""


@lru_cache(maxsize=4096)
def _meaning(text: str) -> _Meaning:
    words = list(vocabulary().read(fold(clean(text))))
    terms = frozenset(term for word in words for term in word.terms)
    topic = frozenset(term for word in words if word.metrics for term in word.terms)
    return _Meaning(frozenset(metric for word in words for metric in word.metrics), terms, topic or terms)


def names_a_metric(text: str) -> bool:
    """Whether the text names a known figure, such as revenue or the P/E."""
    return bool(_meaning(text).metrics)


def asked_about(question: str, facts: Mapping[str, Fact]) -> list[str]:
    """The ids of the facts that the question asks about, the closest first, and the latest periods before earlier."""
    asked = _meaning(question)
    ranks = {}
    for fact_id, fact in facts.items():
        named = _meaning(f"{label_of(fact_id, fact)}, {fact_id.replace('_', ' ')}")
        if asked.topic & named.terms:
            shared = len(asked.metrics & named.metrics), len(asked.terms & named.terms)
            closeness = (-shared[0], -shared[1], len(named.terms - asked.terms))
            ranks[fact_id] = (is_earlier(fact_id), closeness, -fact.as_of.toordinal(), fact_id)
    return sorted(ranks, key=ranks.__getitem__)


def is_earlier(fact_id: str) -> bool:
    """Whether a fact is of an earlier year or quarter than the latest."""
    return bool(_EARLIER_PERIOD.search(fact_id))


def keywords(text: str) -> set[str]:
    """The words of a text that are worth searching for."""
    return {word for word in _WORD.findall(fold(text)) if not _FILLER.fullmatch(word)}
