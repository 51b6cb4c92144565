"""The figures that a plain question can ask for: which a text names, and each one's facts over time."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from advisor_core.facts import FactSheet
from advisor_core.formulas import inputs_of
from advisor_core.units import UnitError
from orchestrator.language.words import Lexicon, Word

MOST_PERIODS = 12
_DATES = {"net_income": "next_earnings", "results": "next_earnings", "dividend_yield": "ex_dividend"}


class Measure(BaseModel):
    """An entry of `measures.toml`, which says what each field is for."""

    id: str
    label: str
    kind: Literal["market", "return", "dividend", "detail", "flow", "balance"]
    words: str
    formula: str = ""
    quarterly: str = ""
    unit: str = ""
    also: list[str] = []
    instead: list[str] = []
    judged_by: str = ""

    @property
    def usual_name(self) -> str:
        """The first of its words."""
        return self.words.split(",")[0]

    @property
    def is_filed(self) -> bool:
        """Whether it comes from the statements."""
        return self.kind in ("flow", "balance")


@cache
def measures() -> Mapping[str, Measure]:
    """By id."""
    entries = tomllib.loads((files(__package__) / "measures.toml").read_text("utf-8"))
    return {name: Measure(id=name, **entry) for name, entry in entries.items()}


@cache
def lexicon() -> Lexicon:
    """Each measure by its words, and by its id."""
    return Lexicon({name: f"{measure.words}, {name}" for name, measure in measures().items()})


def measures_among(words: Sequence[Word]) -> list[Word]:
    """The measures that these words name. A vague word beside a precise one only says how to look at that."""
    found = lexicon().find(words)
    keys = {each.key for each in found}
    said = {word.key for word in words}
    if said & {"when", "date"} and (dated := next((_DATES[each] for each in keys if each in _DATES), None)):
        return [each._replace(key=dated) for each in found]
    if said & {"sharehold", "investor"} and keys & {"period_return", "cash"} and "total" not in said:
        return [each._replace(key="cash_returned") for each in found]
    if "cash_returned" in keys:  # "how much cash did it return to shareholders"
        return [each._replace(key="cash_returned") if each.key in ("cash", "net_income") else each for each in found]
    for vague in ("period_return", "market_cap", "revenue_growth", "net_income"):
        loose = [each for each in found if each.key == vague and _is_loose(each, words)]
        if loose and (precise := [each for each in found if each not in loose]):
            stands_for = "trend" if vague == "revenue_growth" else precise[0].key
            if (vague, precise[0].key) != ("period_return", "price"):
                found = [each._replace(key=stands_for) if each in loose else each for each in found]
            else:
                found = [each._replace(key=vague) if each.key == "price" else each for each in found]
    return found


@cache
def _loose() -> Lexicon:
    phrases = "done, doing, perform, performance, moved, chart, how big, how large, bigger, biggest, larger"
    return Lexicon({"": f"{phrases}, largest, smaller, smallest, size, grow, grew, growth, earn, much money"})


def _is_loose(found: Word, words: Sequence[Word]) -> bool:
    return found._replace(key="") in _loose().find(words)


def series_of(measure: Measure, sheet: FactSheet, period: str = "") -> list[str]:
    """The ids of its facts, newest first, with those that a formula gives added to the sheet.

    `period` is empty for fiscal years, `_mrq` for quarters and `_ttm` for the trailing twelve months.
    """
    suffixes = [period, *(f"{period}_prev{back}" for back in range(1, MOST_PERIODS))]
    for suffix in suffixes if measure.formula else ():
        formula = re.sub(r"[a-z_]+", rf"\g<0>{suffix}", measure.formula)
        _derive(sheet, measure, measure.id + suffix, formula)
    if measure.quarterly and period == "_mrq":
        _derive(sheet, measure, measure.id + period, measure.quarterly)
    return [measure.id + suffix for suffix in suffixes if measure.id + suffix in sheet]


def _derive(sheet: FactSheet, measure: Measure, fact_id: str, formula: str) -> None:
    inputs = inputs_of(formula)
    # A multiple of a loss means nothing, and nor does a price in pounds over statements in dollars.
    if fact_id not in sheet and sheet.has(*inputs) and ("/" not in formula or sheet[inputs[-1]].value > 0):
        with suppress(UnitError):
            sheet.derive(fact_id, formula, measure.unit or sheet[inputs[0]].unit, measure.label)
