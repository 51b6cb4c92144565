"""A checked sentence as its reader gets it: figures filled in and labelled, and its basis marked by code."""

import re

from advisor_core.agents.updates import Sentence, ShownFigure
from advisor_core.display import as_text, show
from advisor_core.facts import label_of
from advisor_core.figure_check import Evidence, Ruling, fill
from advisor_core.figure_check.reading import MARKER
from advisor_core.messages import Message, Voice

GENERAL = "[general]"
"""How a model says that what follows is its own knowledge."""
GENERAL_MARK = "†"
GENERAL_NOTE = Message("General knowledge from the language model, not checked against a source.")

_END = re.compile(r"(?: ?\|)?\s*$")
_YEAR = re.compile(r"20\d\d")


def finished(raw: str, ruling: Ruling, evidence: Evidence, voice: Voice) -> Sentence:
    """Without the model's own marks. A figure that the sentence does not name, or date, prints its own label."""
    text = MARKER.sub("", raw)
    text = text.lstrip(" ") if MARKER.match(raw) else text
    labels, figures = {}, []
    for stated in ruling.figures:
        entry, is_cited = stated.entries[0], stated.figure.kind == "citation"
        written = show(entry.fact, voice.lang) if is_cited else stated.naming.reading.quote(stated.figure)
        figures.append(ShownFigure(text=written, id=entry.id, ticker=entry.subject.ticker, fact=entry.fact))
        label = label_of(entry.id, entry.fact)
        is_undated = not entry.subject.ticker and any(year not in raw for year in _YEAR.findall(label))
        if is_cited and (is_undated or stated.is_nameless):
            labels[entry.id] = as_text(voice.ours(label))
        elif is_undated or (stated.is_nameless and stated.figure.kind in ("money", "percent", "times")):
            text = text.replace(written, f"{written} ({as_text(voice.ours(label))})", 1)
    text = fill(text, evidence, voice.lang, labels)
    return Sentence(text=text, basis=ruling.basis, figures=figures, passages=ruling.passages)


def with_marks(sentence: str, marks: str) -> str:
    """With these after its last word, and inside the last cell of a table's row."""
    return _END.sub(lambda end: marks + end[0], sentence, count=1)
