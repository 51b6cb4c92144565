"""Sums that no tool covers. A model writes the formula, and can mix no number of its own with a fact."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from advisor_core.agents.digest import fact_lines
from advisor_core.agents.turn import Finding, Turn, turn_of
from advisor_core.answers import Answer
from advisor_core.display import as_text
from advisor_core.errors import BadInput
from advisor_core.facts import Fact, FactSheet, label_of
from advisor_core.figure_check.figures import Figure, find_figures
from advisor_core.figure_check.folding import clean, fold
from advisor_core.figure_check.matching import SUM
from advisor_core.formulas import FormulaError, evaluate, inputs_of
from advisor_core.messages import Message
from advisor_core.units import FRACTION, NUMBER, RATIO, Quantity, UnitError, currencies, dimensions

CONSTANTS = (1, 4, 12)
"""For growth factors, quarters and months."""
MAX_CHARACTERS = 200
USER = "Given by you"

_CITATION = re.compile(r"\{([^{}]+)\}")
_NUMBER = re.compile(r"(?<![\w.])(?:\d|\.\d)[\w.]*(?:(?<=[eE])[-+]\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PERCENT = re.compile(r"(\d+(?:\.\d+)?) ?%")
_AS_WRITTEN = str.maketrans("×÷−", "*/-", "$")
_A_CHANGE = re.compile(r"\(\w+-(\w+)\)/\1|\(?\w+/\w+\)?-1")
_NAME = re.compile(r"[A-Za-z_]\w*")


@dataclass(frozen=True)
class Calculation:
    """A result, the user's figures that went into it, and the sum in words."""

    result: Fact
    given: dict[str, Fact]
    working: str


def own_id(ticker: str, fact_id: str) -> str:
    """A fact's id among several securities' facts: `aapl_price`. It is a name that a formula can read."""
    prefix = re.sub(r"\W", "_", ticker.lower())
    return f"{'_' if prefix[0].isdigit() else ''}{prefix}_{fact_id}"


def calculate(formula: str, facts: Mapping[str, Fact], typed: Sequence[Figure], name: str) -> Calculation:
    """Work out a formula over cited facts (`{AAPL.price}`) and figures that the user typed. Raises `BadInput`.

    `facts` are under `own_id`. Code names the result, since a model could call any sum a target price.
    """
    if len(formula) > MAX_CHARACTERS or not formula.isascii():
        raise BadInput("Write a shorter formula, in plain ASCII.")
    given: dict[str, Fact] = {}
    text = _CITATION.sub(lambda found: _cited(found[1], facts), formula)
    money = {facts[word].unit for word in _NAME.findall(text) if word in facts}

    def users_own(found: re.Match[str]) -> str:
        if (fact := _typed(found[0], typed, money)) is None:
            return found[0]
        fact_id = next((each for each in given if given[each] == fact), f"{name}_given_{len(given) + 1}")
        given[fact_id] = fact
        return fact_id

    sheet = FactSheet(facts)
    text = " ".join(_NUMBER.sub(users_own, text).split())
    sheet.facts.update(given)
    try:
        if not (inputs := inputs_of(text)) or not sheet.has(*inputs):
            raise BadInput("A formula must be made of facts, cited in braces, and of the user's own figures.")
        value = sheet.derive(name, text, _unit(text, sheet), "Calculated result")
    except (FormulaError, TypeError) as error:  # a UnitError is a TypeError, as is a call with too many arguments
        raise BadInput(f"The formula cannot be worked out: {error}.") from None
    except (ArithmeticError, ValueError):
        value = None
    if value is None:
        raise BadInput("The formula has no result, as when it divides by zero.")
    shown = {
        each: Message("{figure} ({label})", figure=sheet[each], label=Message(label_of(each, sheet[each])))
        for each in inputs
    }
    template = _NAME.sub(lambda n: f"{{{n[0]}}}" if n[0] in shown else n[0], text).replace("**", "^").replace("*", "×")
    return Calculation(sheet[name], given, Message(template, **shown))


class Calculator(BaseTool):
    """Every agent's. A sum over facts and the user's figures is shown, and may be cited. Any other is an example."""

    def __init__(self) -> None:
        about = "Work out a sum over cited facts and plain numbers, such as 5000 / {AAPL.price}. 5% is 0.05."
        super().__init__(name="calculate", description=about)

    def _get_declaration(self) -> types.FunctionDeclaration:
        schema = {"type": "object", "properties": {"formula": {"type": "string"}}, "required": ["formula"]}
        return types.FunctionDeclaration(name=self.name, description=self.description, parameters_json_schema=schema)

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> dict[str, Any]:
        turn = turn_of(tool_context)
        formula = _THOUSANDS.sub("", str(args.get("formula", "")).replace("^", "**").translate(_AS_WRITTEN))
        formula = _PERCENT.sub(lambda found: f"{float(found[1]) / 100:.10g}", formula)
        with turn.step("tool", self.name, formula[:MAX_CHARACTERS]) as step:
            try:
                result = _on_the_evidence(formula, turn)
            except BadInput as error:
                result = _as_an_example(formula, turn) or {"error": str(error)}
            step.reply = " ".join(result.values())
        return result


def _on_the_evidence(formula: str, turn: Turn) -> dict[str, str]:
    known = [(each.answer.ticker, *pair) for each in turn.known() for pair in each.answer.facts.items()]
    facts = {fact_id: fact for _, fact_id, fact in known}
    facts |= {own_id(ticker, fact_id): fact for ticker, fact_id, fact in known if ticker}
    typed = [figure for text in turn.user_texts for figure in find_figures(fold(clean(text)), turn.lang)]
    name = f"{SUM}{1 + sum(fact_id.startswith(SUM) for fact_id in facts)}"
    done = calculate(formula, facts, typed, name)
    turn.findings.append(Finding(answer=Answer(title="Calculated result", facts={name: done.result})))
    turn.say(as_text(f"{turn.voice.ours(done.working)} = {turn.voice.figure(done.result)}"))
    return {"shown_to_user": fact_lines({name: done.result})[0]}


def _as_an_example(formula: str, turn: Turn) -> dict[str, str] | None:
    """Numbers of the model's own make no fact. Their result may stand only in general knowledge."""
    try:
        value = evaluate(formula, {}).value if len(formula) <= MAX_CHARACTERS else math.nan
    except (FormulaError, TypeError, ArithmeticError, ValueError, KeyError):
        return None
    if not math.isfinite(value):
        return None
    turn.worked.append(value)
    return {"example": f"{value:.10g}. Write it as a number, in an example that starts with [general]."}


def _cited(citation: str, facts: Mapping[str, Fact]) -> str:
    ticker, _, fact_id = citation.strip().rpartition(".")
    if (found := own_id(ticker, fact_id) if ticker else fact_id) not in facts:
        raise BadInput(f"There is no fact {{{citation}}}. Cite one exactly as it is listed.")
    return found


def _typed(literal: str, typed: Sequence[Figure], units: set[str]) -> Fact | None:
    """The user's figure that a literal stands for, or None for one of `CONSTANTS`."""
    try:
        value = float(literal)
    except ValueError:
        value = math.nan
    if value in CONSTANTS:
        return None
    figure = next((each for each in typed if math.isclose(each.value, value)), None)
    if figure is None:
        raise BadInput(
            f"{literal} is neither a fact nor a figure that the user gave. Write a percentage as a fraction."
        )
    # "$" may be any of several currencies: that of the facts beside it is meant, if it is one of them.
    meant = sorted(figure.currencies & units or figure.currencies & {"USD"} or figure.currencies)
    unit = FRACTION if figure.kind == "percent" else meant[0] if meant else NUMBER
    return Fact(value=value, unit=unit, as_of=date.today(), source=USER, label="Your figure")


def _unit(formula: str, sheet: FactSheet) -> str:
    """The result's unit: a currency if one remains, else the one that its rates or multiples share."""
    inputs = {name: sheet[name] for name in inputs_of(formula)}
    result = evaluate(formula, {name: Quantity(f.value, dimensions(f.unit)) for name, f in inputs.items()})
    match list(currencies(result.dimensions or frozenset())):
        case [(currency, 1)]:
            return currency
        case []:
            units = {fact.unit for fact in inputs.values()}
            if _A_CHANGE.fullmatch(formula.replace(" ", "")):
                return FRACTION
            return units.pop() if units in ({FRACTION}, {RATIO}) and "/" not in formula else NUMBER
    raise UnitError("its currencies do not agree")
