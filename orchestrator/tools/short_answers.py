"""An answer that leads with the thing asked."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from advisor_core.answers import Answer
from advisor_core.display import as_text
from advisor_core.facts import Fact, label_of
from advisor_core.formulas import inputs_of
from advisor_core.messages import ENGLISH, Message, Voice, Wording, composite, listing, sentences
from orchestrator.language.phrases import patterns, plain
from orchestrator.language.words import words_of
from orchestrator.specialists.worksheet import DEFAULT, Plan, lowered
from orchestrator.tools.rows import SMALL_WORDS, rows_asked

MOST_LEADING = 3
_A_RATE = re.compile(r"(?i)\b(a|per|each|every) (month|year)\b")
"""The year of "60k a year" does not ask for the years to retirement."""
_TELLING = (
    *("current_savings", "investments", "cash_savings", "monthly_contribution", "monthly_savings"),
    *("monthly_debt_payments", "annual_social_security", "retirement_age", "years", "horizon_years"),
    *("annual_return", "mortgage_rate", "down_payment_rate", "stock_share", "withdrawal_rate", "filing_status"),
    "debt_rate",
)
"""Arguments that differ from person to person, and move an answer much. A lead names those that nobody gave."""
_SOLVED_FOR = {"contribution_needed": "monthly_contribution", "return_needed": "annual_return"}
"""Where one of these is asked for, the verdict and the headlines are those of another value of its argument."""


class Short(Answer):
    """A sentence that answers the question, then the few figures behind it."""

    lead: Wording
    shown: list[str] = Field([], description="Ids of the facts to list. The others are the inputs of their formulas.")

    def listed_facts(self) -> list[str]:
        return [fact_id for fact_id in self.shown if fact_id in self.facts]

    def text(self, voice: Voice = ENGLISH) -> str:
        _, _, rest = super().text(voice).partition("\n\n")  # the lead stands in for the title
        return f"{as_text(voice.ours(self.lead))}\n\n{rest}".strip()


def short(title: str, lead: str, facts: Mapping[str, Fact], shown: Iterable[str] = (), **fields: Any) -> Short:
    """With the facts that it lists or tabulates, and every fact that their formulas rest on."""
    listed = [fact_id for fact_id in dict.fromkeys(shown) if fact_id in facts]
    cells = [cell for table in fields.get("tables", ()) for row in table.rows for cell in row]
    kept = list(dict.fromkeys(each for each in [*listed, *cells] if each in facts))
    for fact_id in kept:
        inputs = inputs_of(formula) if (formula := facts[fact_id].formula) else ()
        kept += [each for each in inputs if each in facts and each not in kept]
    return Short(title=title, lead=lead, facts={each: facts[each] for each in kept}, shown=listed, **fields)


def labelled(fact_id: str, facts: Mapping[str, Fact]) -> str:
    """A figure after its label."""
    return composite(Message(label_of(fact_id, facts[fact_id])), listing([facts[fact_id]]))


def in_sentences(parts: Iterable[str]) -> str:
    """Each with its full stop."""
    return sentences(*(Message("{problem}.", problem=each) for each in parts))


def _leads_asked(question: str) -> list[str]:
    return [name for name, pattern in patterns("leads").items() if pattern.search(plain(question))]


def gives_what_is_asked(answer: Answer, headlines: Container[str], question: str) -> bool:
    """Whether the question names some of a tool's headlines, and the answer has each of those."""
    asked = [name for name in _leads_asked(question) if name in headlines]
    return bool(asked) and all(name in answer.facts for name in asked)


def lead_for(answer: Answer, question: str, given: Container[str] = (), securities: Sequence[str] = ()) -> str:
    """For a long answer: what the question asks for, its verdict and headlines, and then what was assumed."""
    if isinstance(answer, Short):
        return ""
    said = {word.key for word in words_of(_A_RATE.sub("", question))}
    inputs, findings = (answer.assumptions, answer.findings) if isinstance(answer, Plan) else ([], {})
    names = {
        fact_id: {word.key for word in words_of(label_of(fact_id, fact))} - SMALL_WORDS
        for fact_id, fact in answer.facts.items()
        if fact_id not in inputs
    }
    named = sorted(
        (each for each, name in names.items() if len(name) > 1 and name <= said), key=lambda each: -len(names[each])
    )
    asked = _leads_asked(question)
    singled_out = [each for each in securities if each != answer.ticker and "holdings" not in given]
    rows = rows_asked(answer, question, singled_out, but=securities)
    found = [findings[name] for name in asked if name in findings][:1]
    named = [name for name in asked if name in answer.facts and name not in given] or ([] if found else named)
    if rows and singled_out:  # "my gain on KO" is not the whole gain
        return sentences(*_absent(answer, singled_out), in_sentences(rows))
    cells = {cell for table in answer.tables for row in table.rows for cell in row}
    rows, named = ([], named) if named[:1] and named[0] not in cells else (rows, [] if rows else named)
    if named and (solved := _SOLVED_FOR.get(named[0])) and solved not in given:
        return sentences(in_sentences([labelled(named[0], answer.facts)]), *_assumed(answer, given, but=solved))
    leading = list(dict.fromkeys([*named[:1], *getattr(answer, "headlines", ())]))[: MOST_LEADING - len(found)]
    figures = [labelled(each, answer.facts) for each in leading]
    verdict = [verdict] if (verdict := getattr(answer, "verdict", None)) else []
    first = figures[: len(named[:1])]
    said_first = [*first, *rows, *verdict, *figures[len(first) :]]
    parts = [*_absent(answer, singled_out), *found, *([in_sentences(said_first)] if said_first else [])]
    return sentences(*parts, *(_assumed(answer, given) if found or figures or verdict else ())) if parts else ""


def _absent(answer: Answer, securities: Sequence[str]) -> list[str]:
    """Lest an answer about one's holdings pass for one about a security that is not among them."""
    held = [each.ticker for each in getattr(answer, "holdings", ()) if hasattr(each, "ticker")]
    absent = [each for each in securities if held and each not in held]
    return [Message("Not among your holdings: {names}.", names=absent)] if absent else []


def _assumed(answer: Answer, given: Container[str], but: str = "") -> list[str]:
    if not isinstance(answer, Plan):
        return []
    defaults: dict[str, tuple[str, object]] = {
        name: (label_of(name, fact), fact)
        for name in answer.assumptions
        if (fact := answer.facts[name]).source == DEFAULT
    }
    defaults |= answer.choices
    telling = [defaults[name] for name in _TELLING if name in defaults and name not in given and name != but]
    parts = [Message("{name} ({ticker})", name=lowered(label), ticker=value) for label, value in telling]
    return [Message("I assumed these, so tell me if they are wrong: {parts}.", parts=parts)] if parts else []
