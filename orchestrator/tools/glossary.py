"""What the field's terms mean, in our own fixed words."""

import re
import tomllib
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import Field

from advisor_core.errors import NotFound
from advisor_core.messages import sentences
from advisor_core.skills import skill
from orchestrator.language.phrases import says
from orchestrator.language.times import time_of
from orchestrator.language.words import Lexicon, words_of
from orchestrator.planning.tax.law import published_law
from orchestrator.specialists import discovery
from orchestrator.tools.declaration import IN_CONVERSATION, tool
from orchestrator.tools.limits import brackets, limits
from orchestrator.tools.short_answers import Short, in_sentences, labelled, short

MOST_TERMS = 3
_LIMITS = {
    **dict.fromkeys(("roth_ira", "traditional_ira"), ("ira_limit", "ira_limit_from_50")),
    "plan_401k": ("workplace_limit", "workplace_limit_from_50"),
    "hsa": ("hsa_limit", "hsa_family_limit"),
    "standard_deduction": ("deduction_single", "deduction_joint", "deduction_head"),
    "roth_income_limit": ("roth_income_single", "roth_income_joint"),
}
_AMOUNTS = ("standard_deduction", "roth_income_limit")
_RATES = ("tax_bracket", "capital_gain")
OF_THE_LAW = frozenset({*_AMOUNTS, *_RATES, "hsa", "benefit_tax", "dividend_tax", "repayment_order"})
"""Asked of nobody in particular, these need no one's income or debts."""
ANSWERED_IN_FULL = ("standard_deduction", "repayment_order")
"""Their entries cover each case, so the words beside them do not make another question."""
_OF_A_LIMIT = re.compile(r"(?i)(?<!income )\b(?:limit|max|cap\b|(?:how much|the most) (?:can|am|i can))")
NOT_IN_THE_GLOSSARY = "That term is not in my glossary."


@cache
def entries() -> dict[str, dict[str, str]]:
    """Each term's `words` and `meaning`, by its id."""
    return tomllib.loads((files(__package__) / "glossary.toml").read_text("utf-8"))


@cache
def lexicon() -> Lexicon:
    """Each term by its words, and by its id."""
    return Lexicon({name: f"{entry['words']}, {name}" for name, entry in entries().items()})


@tool(discovery.SPECIALIST.name, IN_CONVERSATION, concludes=True)
@skill(
    examples=[
        "What is a P/E?",
        "What does beta mean?",
        "Explain an ETF",
        "Explain what an ETF means",
        "How does an ETF work?",
        "What is the difference between a stock and a bond?",
        "Why does beta matter?",
        "What is a good P/E?",
        "How is EPS calculated?",
        "Why is diversification important?",
        "Compare an ETF with a mutual fund",
        "What counts as a bear market?",
        "What happens in a stock split?",
        "How do I read the RSI?",
        "What does a P/E tell me?",
        "Why do companies do buybacks?",
        "What is the point of an ETF?",
        "Are index funds safe?",
        "What is the IRA contribution limit?",
        "What is the IRA limit?",
        "How much can I put in my 401k this year?",
        "What does APR mean on a loan or a card?",
    ]
)
async def explain_term(term: Annotated[str, Field(max_length=200)]) -> Short:
    """What a financial term means."""
    if not (names := list(dict.fromkeys(each.key for each in lexicon().find(words_of(term))))):
        raise NotFound(NOT_IN_THE_GLOSSARY)
    names = [name for name in names if "beyond" in entries()[name]] or names
    if len(names) > 1 and "stock" in names and not says(term, "compare") and "differ" not in term:
        names.remove("stock")  # "a stock's beta" asks about beta
    shown = [each for name in names[:MOST_TERMS] for each in _LIMITS.get(name, ())]
    when, today = time_of(term), date.today().year
    year = next(iter(when.years), today - ("last_year" in when.named) + ("next year" in term.lower()))
    if when.years and (shown or names[0] in _RATES):
        published_law(min(year, today))  # an earlier year's figures are not the nearest table's
    facts = limits(year).facts if shown else {}
    meanings = sentences(*(entries()[name]["meaning"] for name in names[:MOST_TERMS]))
    figures = in_sentences(labelled(each, facts) for each in shown)
    if names[0] in _RATES:
        rates = brackets(year, of_gains=names[0] == "capital_gain")
        return short("Glossary", meanings, facts | rates.facts, shown, tables=rates.tables)
    if names[0] in _AMOUNTS:
        return short("Glossary", sentences(figures, meanings), facts, shown)
    return short("Glossary", figures if shown and _OF_A_LIMIT.search(term) else meanings, facts, shown)


def set_apart(text: str, tool: str | None) -> bool:
    """Whether the text names a matter that this tool, or with none some tool, leaves out."""
    beyond = [name for each in lexicon().find(words_of(text)) for name in entries()[each.key].get("beyond", "").split()]
    return tool in beyond if tool else bool(beyond)
