"""A tool's arguments in the user's words: reading them with no model, and holding a model to them."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from advisor_core.agents.turn import Turn
from advisor_core.errors import BadInput
from advisor_core.figure_check.figures import DURATIONS, Figure, find_figures
from advisor_core.market.tickers import is_symbol
from advisor_core.messages import Message
from advisor_core.skills import AnySkill
from advisor_core.units import FRACTION
from orchestrator.conversation.updates import Choice, Question
from orchestrator.language.phrases import patterns, plain, says

SMALL_COUNT = 5
"""A model may choose a count up to this, such as how many results to list or "a child" as one dependent."""
_ASSIGNMENT = re.compile(r"""\b([a-z][a-z0-9_]*)\s*=\s*(\[.*\]|\{.*\}|"[^"]*"|\S+?)(?=[,;.]?(?:\s|$))""")
_MIX = re.compile(r"(?<![\d/])(\d\d)/(\d\d)(?![\d/])")  # 60/40
_ECHOED = ("ticker", "tickers", "name")
"""Text arguments that come back in an answer or an error, where a figure inside one would be seen."""
_LIST_BREAK = re.compile(r"[,;]\s+(?:and |y )?| and | y |、")
_NOT_A_NAME = re.compile(r"\b(?:i|spend|about|on|for|is|en|(?:a|per|each) (?:week|month|year))\b|\W")
_EVERY_TWO_WEEKS = re.compile(r"\bevery (?:two|2) weeks\b")  # whose "two" is no argument
_A_TIME = re.compile(r"(?:^|_)(?:age|years|months|expectancy)(?:_|$)")
_MARK = "#"
_TIMES_A_YEAR = {"per_week": 52, "per_fortnight": 26, "twice_a_month": 24, "per_month": 12, "per_year": 1}
_LABEL = re.compile(
    r" (?:weekly|monthly|yearly|annual)"
    r"(?: (?:income|salary|pension|spending|rent|hoa|(?:debt|saving|expense|contribution|cost|payment)s?))+"
    r"(?: is| are| of|:)? ?"
)
_Schema = Mapping[str, Any]


def question_for(skill: AnySkill, name: str, turn: Turn, wording: str = "") -> Question:
    """The question that asks for one argument."""
    field = skill.arguments.model_json_schema()["properties"].get(name, {})
    options = [value for option in (field, *field.get("anyOf", ())) for value in option.get("enum", ())]
    if name in ("ticker", "tickers"):
        wording = "Which company or fund do you mean? Give its name or its ticker, such as AAPL."
    elif not wording:
        what = Message(field.get("description") or name.replace("_", " ").capitalize())
        wording = Message("Please tell me one more thing. {what}", what=what)
    choices = [Choice(value=str(value), label=turn.worded(str(value).replace("_", " "))) for value in options]
    return Question(field=name, text=turn.worded(wording), choices=choices)


def read_arguments(text: str, schema: _Schema, lang: str) -> tuple[dict[str, Any], bool]:
    """The arguments that a message gives, as `name=value` or in words, and whether it holds figures that fit none."""
    fields = schema.get("properties", {})
    given = {name: read_value(value, fields[name], lang) for name, value in _ASSIGNMENT.findall(text) if name in fields}
    folded = _folded(_ASSIGNMENT.sub("", text))
    given = _options(folded, schema) | given
    folded = _MIX.sub("", patterns("intents")["numbered_name"].sub("", folded))
    figures = [figure for figure in find_figures(folded, lang) if not (figure.spelled and figure.kind == "plain")]
    unplaced = []
    for figure in figures:
        context = _around(folded, figure, figures)
        free = (name for name in _named(context, fields) if name not in given)
        if name := next((name for name in free if _fits(figure, name, fields[name], context)), None):
            given[name] = _number(figure, name, fields[name], context)
        else:
            unplaced.append((figure, context))
    lacking = [name for name in schema.get("required", ()) if name not in given]
    if len(unplaced) == len(lacking) == 1:
        [(figure, context)], [name] = unplaced, lacking
        if _fits(figure, name, fields[name], context):
            given[name], unplaced = _number(figure, name, fields[name], context), []
    currencies = {figure.currencies for figure in figures if figure.currencies}
    if "currency" in fields and len(currencies) == 1 and len(meant := currencies.pop()) == 1:  # "$" may be several
        given.setdefault("currency", min(meant))
    return given, bool(unplaced)


def read_value(text: str, field: _Schema, lang: str, name: str = "") -> Any:
    """One argument's value, from the answer to its question. None if the text holds none."""
    if "enum" in field:
        return _option(plain(text), field)
    if field.get("type") in ("number", "integer"):
        if len(figures := find_figures(_folded(text), lang)) == 1:
            context = _around(_folded(text), figures[0], figures)
            return _number(figures[0], name, field, context) if _has_unit(figures[0], name, field, context) else None
        return 0 if says(text, "nothing") else None
    if field.get("type") == "object" and not text.startswith("{"):
        return _amounts(_folded(text), lang)
    try:
        return json.loads(text) if field.get("type") != "string" or text.startswith('"') else text.strip()
    except ValueError:
        if field.get("type") == "array":
            return re.split(r"[,\s]+", text.strip()) if field["items"].get("type") == "string" else None
        return text.strip()


def _folded(text: str) -> str:
    return _EVERY_TWO_WEEKS.sub("fortnightly", plain(text))


def _amounts(folded: str, lang: str) -> dict[str, float] | None:
    """`rent 1,500, food $600 and 200 on fuel`, by name. None unless each part has one name and one amount."""
    amounts = {}
    for part in _LIST_BREAK.split(folded):
        if len(figures := find_figures(part, lang)) != 1:
            return None
        if not (name := _NOT_A_NAME.sub(" ", part[: figures[0].start] + " " + part[figures[0].end :]).split()):
            return None
        amounts[" ".join(name)] = _number(figures[0], "monthly", {}, _around(part, figures[0], figures))
    return amounts


def _options(folded: str, schema: _Schema) -> dict[str, Any]:
    """The arguments that words give, and not figures."""
    fields = schema.get("properties", {})
    found = {name: option for name in schema.get("required", ()) if (option := _option(folded, fields[name]))}
    for entry, pattern in patterns("options").items():
        name, _, value = entry.partition("=")
        if name in fields and pattern.search(folded):
            found.setdefault(name, [value] if fields[name].get("type") == "array" else value)
    if "target_allocation" in fields and (mix := _MIX.search(folded)):
        found["target_allocation"] = {"stocks": int(mix[1]) / 100, "bonds": int(mix[2]) / 100}
    return found


def _option(folded: str, field: _Schema) -> Any:
    spaced = folded.replace("_", " ")
    found = [
        each for each in field.get("enum", ()) if re.search(rf"\b{re.escape(str(each).replace('_', ' '))}\b", spaced)
    ]
    return max(found, key=lambda each: len(str(each)), default=None)


def _around(folded: str, figure: Figure, figures: list[Figure]) -> str:
    """The words between this figure's neighbours, with a mark in its place."""
    start = max((other.end for other in figures if other.end <= figure.start), default=0)
    end = min((other.start for other in figures if other.start >= figure.end), default=len(folded))
    before, after = folded[start : figure.start], folded[figure.end : end]
    # In "income 90000 monthly debts 400" the label is the next figure's, and in "400 monthly debts" the one before's.
    if _LABEL.match(folded, figures[-1].end):
        before = "" if start and _LABEL.fullmatch(before) else before
    elif _LABEL.fullmatch(after):
        after = ""
    return before + _MARK + after


def _named(context: str, fields: _Schema) -> Iterator[str]:
    """The arguments that these words give a figure to: by name first, the longest first, and then by idiom."""
    for name in sorted(fields, key=len, reverse=True):
        words = name.replace("_", "[ _]")
        if re.search(rf"\b{words}s?(?: is| are| of| at| to| were|:)? {_MARK}|{_MARK} (?:in |of )?{words}\b", context):
            yield name
    yield from (name for name, idiom in patterns("arguments").items() if name in fields and idiom.search(context))


def _is_fraction(field: _Schema) -> bool:
    return field.get("x-unit") == FRACTION


def _has_unit(figure: Figure, name: str, field: _Schema, context: str) -> bool:
    """Whether the figure can be put in the argument's unit. Pay by the hour or the day cannot, without the hours."""
    if figure.kind in DURATIONS:
        return not name or bool(_A_TIME.search(name))
    return _is_fraction(field) if figure.kind == "percent" else not says(context, "per_hour_or_day")


def _fits(figure: Figure, name: str, field: _Schema, context: str) -> bool:
    if field.get("type") not in ("number", "integer") or not _has_unit(figure, name, field, context):
        return False
    return bool(field.get("minimum", -math.inf) <= _number(figure, "", field) <= field.get("maximum", math.inf))


def _number(figure: Figure, name: str, field: _Schema, context: str = "") -> float:
    """The figure in the argument's unit: "18 months" for years, "5" for a fraction, "5k a month" for a yearly sum."""
    value = round(figure.value * (figure.sign or 1), 10)
    wanted = 12 if "monthly" in name else 1 if name.startswith("annual_") else None
    said = next((times for period, times in _TIMES_A_YEAR.items() if says(context, period)), wanted)
    if figure.kind in DURATIONS and (unit := next((each for each in DURATIONS if each in name), None)):
        value *= DURATIONS[figure.kind] / DURATIONS[unit]
    elif figure.kind == "plain" and _is_fraction(field) and abs(value) > 1:
        value /= 100
    elif wanted and said and said != wanted and not _is_fraction(field):
        value = round(value * said / wanted, 2)
    return int(value) if math.isfinite(value) and value.is_integer() else value


def check_grounded(schema: _Schema, arguments: Mapping[str, Any], turn: Turn) -> None:
    """Refuse a number that a model made up. As an argument it would come back as a fact, and pass the figure check."""
    said = [figure.value for text in turn.user_texts for figure in find_figures(plain(text), turn.lang)]
    facts = [abs(fact.value) for finding in turn.known() for fact in finding.answer.facts.values()]
    # A model may turn a percentage into a fraction, and months into years or the reverse.
    allowed = [value * factor for value in said for factor in (1, 0.01, 12, 1 / 12)] + facts
    for name, argument in arguments.items():
        field = schema.get("properties", {}).get(name, {})
        free = [field.get("default")]
        free += range(SMALL_COUNT + 1) if field.get("type") == "integer" else []
        free += [] if name in schema.get("required", ()) else [0]
        for number in _numbers_in(argument, name):
            if number not in free and not any(math.isclose(number, value, rel_tol=0.005) for value in allowed):
                raise BadInput(f"The user gave no such number for {name}. Ask them for it, or leave it out.")


def _numbers_in(value: Any, key: str) -> Iterator[float]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _numbers_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _numbers_in(each, key)
    elif key in _ECHOED:
        if not is_symbol(str(value).upper()):
            yield from (figure.value for figure in find_figures(plain(str(value)), "en") if not figure.spelled)
    else:
        with suppress(TypeError, ValueError, OverflowError):
            yield abs(float(value))
