"""A sentence that fails may be two joined, of which one holds: "It was a rough ride: its deepest fall was X"."""

import re
from collections.abc import Iterator

from advisor_core.figure_check.reading import CITATION, MARKER

_JOIN = re.compile(r"[:;] |, (?:and |but |so |while |whereas |because )")
_OPENS_A_SENTENCE = re.compile(
    r"(?!(?:if|when|unless|as|with|without|at|from|to|not|only|which|although|though|while|assuming|suppose)\b)"
    r"(?:(?!\b(?:that|which)\b.|(?<! of )\{).|^that ){2,80}?"
    r" (?:is|are|was|were|has|have|had|would|\w+ed|rose|fell|grew)\b",
    re.IGNORECASE,
)
"""A subject and its verb, before any figure. Only English is read, since a fragment must not pass for a sentence."""
_QUALIFIES = re.compile(r"(?i)\b(?:if|unless|assuming|provided|suppose|imagine|for example)\b")


def halves(sentence: str) -> Iterator[str]:
    """Each side of a join that is a sentence alone, and has at least half of the cited figures. The fullest first."""
    text, cited = sentence.strip().removesuffix("."), len(CITATION.findall(sentence))
    if MARKER.search(text) or _QUALIFIES.search(text) or not text[:1].isalpha() or text.endswith("?"):
        return
    sides = [side for join in _JOIN.finditer(text) for side in (text[: join.start()], text[join.end() :])]
    for side in sorted(sides, key=len, reverse=True):
        if 2 * len(CITATION.findall(side)) >= cited and _OPENS_A_SENTENCE.match(side):
            yield f"{side[0].upper()}{side[1:]}."
