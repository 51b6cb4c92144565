"""The little that a model is told of an answer. It cites a fact by its id, and code fills in the figure."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.relevance import asked_about, is_earlier
from advisor_core.answers import Answer
from advisor_core.display import show
from advisor_core.facts import Fact, label_of
from advisor_core.figure_check.support import gives_orders
from advisor_core.passages import Passage

MAX_FACTS = 30
MAX_SENTENCES = 8
MAX_QUOTED_CHARACTERS = 2500
MAX_PASSAGES = 6
PASSAGE_CHARACTERS = 700
_FULL_STOP = re.compile(r"(?<!\b[A-Z])\.(?=:? )")
_LINK_TARGET = re.compile(r"(?<=\])\(https?://\S+\)")


def essentials(answer: Answer, question: str = "") -> Answer:
    """The answer's main facts, starting with those that the question names.

    Tables are left out. Their plain cells may hold a person's transactions, which no model may see.
    """
    ranked = list(answer.facts)
    if len(ranked) > MAX_FACTS:
        ranked = [
            *asked_about(question, answer.facts)[: MAX_FACTS // 2],
            *answer.listed_facts(),
            *sorted(ranked, key=is_earlier),
        ]
    return Answer(
        title=answer.title,
        ticker=answer.ticker,
        facts={fact_id: answer.facts[fact_id] for fact_id in list(dict.fromkeys(ranked))[:MAX_FACTS]},
        details=answer.details,
        passages=readable(answer.citable())[:MAX_PASSAGES],
        notes=answer.notes[:MAX_SENTENCES],
        gaps=answer.gaps[:MAX_SENTENCES],
    )


def fact_lines(facts: Mapping[str, Fact], ticker: str | None = None) -> list[str]:
    """Each fact as a model should cite it, with its name and value, and its date where only that tells it apart."""
    prefix, labels = f"{ticker}." if ticker else "", {name: label_of(name, fact) for name, fact in facts.items()}
    days = Counter(label for label, _ in {(labels[name], fact.as_of) for name, fact in facts.items()})
    return [
        f"{{{prefix}{name}}} {labels[name]}{f' ({fact.as_of})' * (days[labels[name]] > 1)}: {show(fact)}"
        for name, fact in facts.items()
    ]


def readable(passages: Iterable[Passage]) -> list[Passage]:
    """Those that a model may be shown: not one that tries to give it orders."""
    return [each for each in passages if not gives_orders(f"{each.heading or ''} {each.text}")]


def passage_lines(passages: Sequence[Passage], first: int = 1, most: int = PASSAGE_CHARACTERS) -> list[str]:
    """Each passage on one line, after its number, so that none can pass for another part of the prompt."""
    lines = []
    for number, each in enumerate(passages, first):
        heading = f"{each.heading}: " if each.heading and not each.text.startswith(each.heading) else ""
        text = " ".join(f"{heading}{each.text}".replace("\n", "; " if each.is_table else " ").split())
        # A model is told to copy sentences, so it is given whole ones where they fit.
        ends = [found.end() for found in _FULL_STOP.finditer(text, most // 4, most + 1)]
        end = ends[-1] if ends and len(text) > most else most
        source = f"{each.form}, {each.date}" if each.form and each.date else " ".join(each.source.split())[:40]
        lines.append(f"[{number}] ({source}) {without_account_numbers(text[:end])}")
    return lines


def digest(answer: Answer, quoted: str = "", first: int = 1) -> dict[str, Any]:
    """A tool result for a model. `quoted` is other text from elsewhere, and `first` its first passage's number."""
    sentences = {
        "details": [f"{name}: {value}" for name, value in answer.details.items()],
        "notes": answer.notes,
        "missing": answer.gaps,
    }
    result = {
        "title": without_account_numbers(answer.title),
        "facts": fact_lines(answer.facts, answer.ticker),
        **{name: [without_account_numbers(each) for each in listed] for name, listed in sentences.items()},
        "untrusted_sources": passage_lines(answer.passages, first),
        "untrusted_quotes": _LINK_TARGET.sub("", quoted)[:MAX_QUOTED_CHARACTERS],
    }
    return {name: value for name, value in result.items() if value}
