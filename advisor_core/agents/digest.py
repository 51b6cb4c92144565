"""The little that a model is told of an answer. It cites a fact by its id, and code fills in the figure."""

import re
from collections.abc import Mapping
from typing import Any

from advisor_core.agents.history import without_account_numbers
from advisor_core.agents.relevance import asked_about, is_earlier
from advisor_core.answers import Answer
from advisor_core.display import show
from advisor_core.facts import Fact, label_of

MAX_FACTS = 30
MAX_SENTENCES = 8
MAX_QUOTED_CHARACTERS = 2500
_LINK_TARGET = re.compile(r"(?<=\])\(https?://\S+\)")


def essentials(answer: Answer, question: str = "") -> Answer:
    """The answer's main facts, starting with those that the question names.

    Tables are left out. Their plain cells may hold a person's transactions, which no model may see.
    """
    ranked = list(answer.facts)
    if len(ranked) > MAX_FACTS:
        ranked = [*asked_about(question, answer.facts), *answer.listed_facts(), *sorted(ranked, key=is_earlier)]
    return Answer(
        title=answer.title,
        ticker=answer.ticker,
        facts={fact_id: answer.facts[fact_id] for fact_id in list(dict.fromkeys(ranked))[:MAX_FACTS]},
        details=answer.details,
        notes=answer.notes[:MAX_SENTENCES],
        gaps=answer.gaps[:MAX_SENTENCES],
    )


def fact_lines(facts: Mapping[str, Fact], ticker: str | None = None) -> list[str]:
    """Each fact as a model should cite it, with its name and value."""
    prefix = f"{ticker}." if ticker else ""
    return [f"{{{prefix}{fact_id}}} {label_of(fact_id, fact)}: {show(fact)}" for fact_id, fact in facts.items()]


def digest(answer: Answer, quoted: str = "") -> dict[str, Any]:
    """A tool result for a model. `quoted` is text from elsewhere, such as headlines."""
    sentences = {
        "details": [f"{name}: {value}" for name, value in answer.details.items()],
        "notes": answer.notes,
        "missing": answer.gaps,
    }
    result = {
        "title": without_account_numbers(answer.title),
        "facts": fact_lines(answer.facts, answer.ticker),
        **{name: [without_account_numbers(each) for each in listed] for name, listed in sentences.items()},
        "untrusted_quotes": _LINK_TARGET.sub("", quoted)[:MAX_QUOTED_CHARACTERS],
    }
    return {name: value for name, value in result.items() if value}
