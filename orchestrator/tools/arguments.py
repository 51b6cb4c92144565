"""A tool's arguments in the user's words: reading them with no model, and holding a model to them."""

import dataclasses
import json
import math
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from advisor_core.agents.turn import Turn
from advisor_core.errors import BadInput
from advisor_core.figure_check.figures import DURATIONS, Figure, find_figures
from advisor_core.market.tickers import is_symbol
from advisor_core.messages import Message
from advisor_core.skills import AnySkill
from advisor_core.units import FRACTION, MONEY, SHARES
from orchestrator.conversation.updates import Choice, Question
from orchestrator.language.learning import examples_in
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.language.words import FILLER, lexicon, word_lists, words_of
from orchestrator.tools import roles

SMALL_COUNT = 5
"""A model may choose a count up to this, such as how many results to list or "a child" as one dependent."""
ALTERNATIVES = ({"down_payment", "down_payment_rate"}, {"year", "years"}, {"years", "monthly_payment"})
"""Pairs of arguments of which a tool takes one."""
_ASSIGNMENT = re.compile(r"""\b([a-z][a-z0-9_]*)\s*=\s*(\[.*\]|\{.*\}|"[^"]*"|\S+?)(?=[,;.]?(?:\s|$))""")
MIX = re.compile(r"(?<![\d/])(\d\d)/(\d\d)(?![\d/])")  # 60/40
_SHARE = re.compile(r"(?<![\d.])(\d\d?)% (?:in )?(stocks|bonds|cash)")
_ECHOED = ("ticker", "tickers", "name")
"""Text arguments that come back in an answer or an error, where a figure inside one would be seen."""
_LIST_BREAK = re.compile(r"[,;]\s+(?:and |y )?| and | y |、")
_NOT_A_NAME = re.compile(r"\b(?:i|spend|about|on|for|is|en|(?:a|per|each) (?:week|month|year))\b|\W")
_EVERY_TWO_WEEKS = re.compile(r"\bevery (?:two|2) weeks\b")  # whose "two" is no argument
_YEARS_OLD = re.compile(r"(?<=\d)[세살歳岁]")
_A_TIME = re.compile(r"(?:^|_)(?:age|years|months|expectancy)(?:_|$)")
_MARK = "#"
_WORDED = re.compile(r"[a-z][^,.;?!]*#|#[^,.;?!]*[a-z]|^#,|, #")
_TIMES_A_YEAR = {"per_week": 52, "per_fortnight": 26, "twice_a_month": 24, "per_month": 12, "per_year": 1}
_LABEL = re.compile(
    r" (?:weekly|monthly|yearly|annual)"
    r"(?: (?:income|salary|pension|spending|rent|hoa|(?:debt|saving|expense|contribution|cost|payment)s?))+"
    r"(?: is| are| of|:)? ?"
)
_OF_A_PERSON = (
    "age",
    "annual_income",
    "monthly_expenses",
    "monthly_savings",
    "cash_savings",
    "investments",
    "debt_balance",
)
"""What people say of themselves by the way."""
_OF_AN_ADULT = ("age", "annual_income", "retirement_age")
_OF_ANOTHER = ("partner_", "spouse_", "child_")
_EXTRA = re.compile(r"^(extra_|lump_sum|amount|new_cash|max_loss|tolerance)|(_cut|_growth|_inflation)$")
"""To these, "an extra 500" is just 500, and "20% less" is 20%."""
_YEARLY = re.compile(
    r"^annual_|contribution_(401k|ira|hsa)|^(amount_to_save|retirement_income|social_security|charity)$"
)
CUE_REACH, NEAR, NEAR_ODDS = 24, 3, 8
LEAST_BARE_MONEY, LEAST_LARGE_NUMBER = 20, 200
"""With no sign of a currency, a smaller number than the first is not taken for money, and one from the second is."""
LEAST_YEARLY = 20_000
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


@dataclass
class Read:
    """What a message gives of a tool's arguments."""

    arguments: dict[str, Any] = dataclasses.field(default_factory=dict)
    unsure: list[tuple[str, dict[str, float]]] = dataclasses.field(default_factory=list)
    """Each figure whose role the words do not give, as it was typed, with its value for each argument that it fits."""
    unused: list[str] = dataclasses.field(default_factory=list)
    """Figures whose role is plain, and is none of this tool's."""
    supposed: str = ""
    """A sentence on what had to be made up."""


def read_arguments(
    text: str,
    schema: _Schema,
    lang: str,
    before: Mapping[str, float] | None = None,
    tool: str = "",
    own: Container[str] = (),
) -> Read:
    """The arguments that a message gives, as `name=value` or in words.

    `before` is what "500 more" is added to, and `own` names those of its values that the user gave.
    """
    fields = schema.get("properties", {})
    given = {name: read_value(value, fields[name], lang) for name, value in _ASSIGNMENT.findall(text) if name in fields}
    folded = _folded(_ASSIGNMENT.sub("", text))
    read = _options(folded, schema)
    read.arguments |= given
    folded = _SHARE.sub("", folded) if "target_allocation" in read.arguments else folded
    folded = _as_things_stand(MIX.sub("", folded), lang, read)
    figures = figures_in(folded, lang)
    tool = tool if lang == "en" and tool in examples_in("roles") else ""
    said = list(_each_said(folded, figures, fields, before or {}, is_learnt=bool(tool)))
    fits = [{name: _odds_of(value, (before or {}).get(name)) for name, value in each.values.items()} for each in said]
    for each, chances in zip(said, roles.chances_of(tool, folded, figures, fits), strict=True):
        if tool in roles.ADDING_UP and (role := roles.sure_of(chances)) in read.arguments.keys() & each.values.keys():
            read.arguments[role] += each.values[role]
        else:
            _place(each, chances, fields, read, own if before else None)
    currencies = {figure.currencies for figure in figures if figure.currencies}
    if "currency" in fields and len(currencies) == 1 and len(meant := currencies.pop()) == 1:  # "$" may be several
        read.arguments.setdefault("currency", min(meant))
    return read


def _odds_of(value: float, before: float | None) -> float:
    """A figure is likelier to take the place of one of its own size."""
    return NEAR_ODDS if before and value != before and 1 / NEAR <= value / before <= NEAR else 1


class _Said(NamedTuple):
    figure: Figure
    context: str
    typed: str
    is_anothers: bool
    values: dict[str, float]
    """What each argument that it fits would be."""
    takers: list[str]
    """The arguments of its unit."""


def _each_said(
    folded: str, figures: list[Figure], fields: _Schema, before: Mapping[str, float], is_learnt: bool
) -> Iterator[_Said]:
    is_anothers, monthly = False, 0.0
    is_by_the_year = any(says(around(folded, each, figures), "per_year") for each in figures)
    anothers = _OF_AN_ADULT if "partner" in fields else [name for name in fields if name.startswith(_OF_ANOTHER)]
    for figure in figures:
        context = around(folded, figure, figures)
        between, sign = context.partition(_MARK)[0], says(context, "more") - says(context, "less")
        is_own = says(between, "first_person") or ("partner" not in fields and bool(re.search("[,.;?]", between)))
        # In "my wife is 44 and earns 70k" the second figure is still hers.
        is_anothers = not is_learnt and (says(context, "of_a_partner") or (is_anothers and not is_own))
        # Where there is a payment, a sum is an extra one only if it is said to be.
        own = [name for name in fields if name != "extra_monthly" or sign > 0 or "monthly_payment" not in fields]
        values = {
            name: value
            for name in (anothers if is_anothers else own)
            if (value := _value(figure, name, fields[name], context, sign, before)) is not None
        }
        if figure.value >= LEAST_YEARLY and not (before or is_periodic(context) or "month" in context):
            # In "I spend 40k a year and save 30k" both are a year's. So large a sum is a month's only if it says so.
            values = {name: value / 12 if "monthly" in name else value for name, value in values.items()}
            values = {name: value for name, value in values.items() if "monthly" not in name or is_by_the_year}
        if monthly and not is_periodic(context) and 1 / NEAR <= figure.value / monthly <= NEAR and not sign:
            # In "we had planned on 5,000 a month, but it looks like 7,500" neither is a year's.
            values = {name: value * 12 if name.startswith("annual_") else value for name, value in values.items()}
        monthly = figure.value * says(context, "per_month")
        takers = [name for name in own if _has_unit(figure, name, fields[name], context) and not is_anothers]
        if not before:  # a sum that is given for no week, month or year is not a monthly one, unless it corrects one
            takers = [name for name in takers if "monthly" not in name or is_periodic(context)] or takers
        yield _Said(figure, context, folded[figure.start : figure.end], is_anothers, values, takers)


def _place(said: _Said, chances: Mapping[str, float], fields: _Schema, read: Read, own: Container[str] | None) -> None:
    """A figure goes where its words put it, or to the only argument that could take it. Nothing else is guessed."""
    figure, context, typed, is_anothers, values, takers = said
    target = dict(read.arguments.get("partner", {})) if is_anothers and "partner" in fields else read.arguments
    free = [name for name in values if name not in target]
    rates = [name for name in free if _is_fraction(fields[name])]
    if own is not None and figure.kind == "percent" and len(rates) > 1 and _is_bare(context):
        # "And 10%?" changes the one rate that the user gave.
        if len(given := [name for name in rates if name in own]) == 1:
            target[given[0]] = values[given[0]]
        else:
            likeliest = sorted(given or rates, key=lambda name: -chances.get(name, 0))
            read.unsure.append((typed, {name: values[name] for name in likeliest}))
        return
    is_worded = figure.kind not in ("money", "plain") or _WORDED.search(context)
    named = [name for name in _named(context, fields) if name in free and chances.get(name, 1) >= roles.SURE_BY_NAME]
    learnt = [name for name in [roles.sure_of(chances)] if name and is_worded]
    role = next(
        iter(
            [*learnt, *named, *(name for name in free if [name] == takers and chances.get(name, 1) >= roles.POSSIBLE)]
        ),
        None,
    )
    is_aside = not (chances or says(context, "more") or says(context, "less"))
    is_aside = is_aside and any(patterns("arguments")[name].search(context) for name in _OF_A_PERSON)
    # "Retire at 65 with 1 million" may be what someone has, or hopes to have. "I am 65 with 1 million" is the first.
    is_of_then = "retir" in context.partition(_MARK)[0] or [*target][-1:] == ["retirement_age"]
    if role == "current_savings" and role in free and is_of_then and says(context, "may_be_a_goal"):
        read.unsure.append((typed, {role: values[role]}))
    elif role and role in free:
        target[role] = values[role]
        read.arguments |= {} if target is read.arguments else {"partner": target}
    elif role == roles.OTHER or is_aside or is_anothers:
        read.unused.append(typed)
    else:
        likely = [
            name for name, chance in chances.items() if name in values and (chance >= roles.POSSIBLE or not is_worded)
        ]
        usual = sorted(free, key=lambda name: name not in patterns("arguments"))
        usual.sort(key=lambda name: name.startswith(("annual", "monthly")) != is_periodic(context))
        likely = likely or ([] if role else usual)
        read.unsure.append((typed, {name: values[name] for name in likely}))


def _is_bare(context: str) -> bool:
    """Whether no word around a figure says what it is."""
    words, idle = words_of(context), (FILLER, *word_lists()["light"])
    found = [each for each in lexicon().find(words) if each.key in idle]
    return all(each.within(found) for each in words)


def _value(
    figure: Figure, name: str, field: _Schema, context: str, sign: int, before: Mapping[str, float]
) -> float | None:
    """What the argument would be, if the figure can be that or a change to it."""
    value: float
    wrong_way = {"min": "at_most", "max": "at_least"}.get(name.partition("_")[0])
    if wrong_way and name != "max_loss" and says(context, wrong_way) and not says(context, "a_refusal"):
        return None
    if (name.endswith("_shock") and figure.kind == "percent" and sign <= 0) or (
        name.endswith("_gains") and says(context, "a_loss")
    ):
        value = -figure.value
    elif sign and name in before and figure.kind == "percent" and field.get("x-unit") == MONEY:
        value = round(before[name] * (1 + sign * figure.value), 2)
    elif name.endswith("_change") and (sign or "cost" in name) and _has_unit(figure, name, field, context):
        value = number_of(figure, name, field, context) * (sign or 1)
    elif not _has_unit(figure, name, field, context) or (sign and name not in before and not _EXTRA.search(name)):
        return None
    elif name.endswith("_change") or (sign and name == "current_age"):
        return None  # up or down? And nobody becomes "two years later"
    elif figure.kind in DURATIONS and not sign and ("age" in name.split("_")) != bool(re.search("#.old", context)):
        return None  # "in 10 years" is no age, and "29 years old" is nothing else
    else:
        value = number_of(figure, name, field, context)
        value = round(before[name] + sign * value, 10) if sign and name in before else value
    is_whole = field.get("type") != "integer" or float(value).is_integer()
    is_plausible = field.get("x-unit") != MONEY or not figure.bare or not 0 < figure.value < LEAST_BARE_MONEY
    fits = is_whole and is_plausible and field.get("minimum", -math.inf) <= value <= field.get("maximum", math.inf)
    return (int(value) if float(value).is_integer() else value) if fits else None


def _as_things_stand(folded: str, lang: str, read: Read) -> str:
    """Turns "I used to save 500 a month but now nothing" into "I save 0 a month", and drops what is only denied."""
    if not (cue := patterns("intents")["formerly"].search(folded)):
        return folded
    if not (figures := [each for each in figures_in(folded, lang) if each.start >= cue.end()]):
        return folded
    old, *later = figures
    if (
        re.search(r"[.,;?!]|\b(but|and|for|until|till|to [a-z]+) ", folded[cue.end() : old.start])
        or old.start - cue.end() > CUE_REACH
    ):
        return folded
    head, tail = folded[: cue.start()] + folded[cue.end() : old.start].lstrip(), folded[old.end :]
    now = patterns("intents")["nowadays"].search(tail)
    zero = patterns("intents")["zero"].search(tail)
    later = [each for each in later if now and each.start >= old.end + now.start()]
    if not (now and (zero or later)):
        read.unused.append(folded[old.start : old.end])
        return head + tail
    if zero:
        return f"{head}0{tail[: now.start()]}{tail[zero.end() :]}"
    new = later[0]
    has_own_period = any(says(_MARK + folded[new.end :], period) for period in _TIMES_A_YEAR)
    return (
        head
        + folded[new.start : new.end]
        + ("" if has_own_period else tail[: now.start()].rstrip())
        + folded[new.end :]
    )


def read_value(text: str, field: _Schema, lang: str, name: str = "") -> Any:
    """One argument's value, from the answer to its question. None if the text holds none."""
    if "enum" in field:
        return _option(plain(text), field)
    if field.get("type") in ("number", "integer"):
        if len(figures := find_figures(_folded(text), lang)) == 1:
            context = around(_folded(text), figures[0], figures)
            return number_of(figures[0], name, field, context) if _has_unit(figures[0], name, field, context) else None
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
    folded = _YEARS_OLD.sub(" years old ", _EVERY_TWO_WEEKS.sub("fortnightly", plain(text)))
    for figure, words in patterns("quantities").items():
        folded = words.sub(figure, folded)
    return folded


def _amounts(folded: str, lang: str) -> dict[str, float] | None:
    """`rent 1,500, food $600 and 200 on fuel`, by name. None unless each part has one name and one amount."""
    amounts = {}
    for part in _LIST_BREAK.split(folded):
        if len(figures := find_figures(part, lang)) != 1:
            return None
        if not (name := _NOT_A_NAME.sub(" ", part[: figures[0].start] + " " + part[figures[0].end :]).split()):
            return None
        amounts[" ".join(name)] = number_of(figures[0], "monthly", {}, around(part, figures[0], figures))
    return amounts


def _options(folded: str, schema: _Schema) -> Read:
    """The arguments that words give, and not figures. A value that is only denied cannot be used."""
    fields, denied = schema.get("properties", {}), {}
    found = {name: option for name in schema.get("required", ()) if (option := _option(folded, fields[name]))}
    for entry, pattern in patterns("options").items():
        names, _, value = entry.partition("=")
        name = next((each for each in names.split() if each in fields), "")
        for said in pattern.finditer(folded) if name and (name != "country" or "sector" in fields) else ():
            kind = fields[name].get("type")
            if denial := patterns("intents")["without"].search(folded[: said.start()]):
                denied[name] = folded[denial.start() : said.end()]
            else:
                is_literal = kind in ("number", "boolean")
                found.setdefault(name, [value] if kind == "array" else json.loads(value) if is_literal else value)
    if mix := MIX.search(folded):
        stocks, bonds = int(mix[1]) / 100, int(mix[2]) / 100
        meanings = {"target_allocation": {"stocks": stocks, "bonds": bonds}, "stock_share": stocks}
        name = next((each for each in meanings if each in fields and int(mix[1]) + int(mix[2]) == 100), "")
        found |= {name: meanings[name]} if name else {}
        denied[name] = mix[0]
    elif "target_allocation" in fields and len(shares := _SHARE.findall(folded)) > 1:
        found["target_allocation"] = {part: int(share) / 100 for share, part in shares}
    return Read(found, unused=[words for name, words in denied.items() if name not in found])


def _option(folded: str, field: _Schema) -> Any:
    spaced = folded.replace("_", " ")
    found = [
        each for each in field.get("enum", ()) if re.search(rf"\b{re.escape(str(each).replace('_', ' '))}\b", spaced)
    ]
    return max(found, key=lambda each: len(str(each)), default=None)


def around(folded: str, figure: Figure, figures: list[Figure]) -> str:
    """The words between this figure's neighbours, with a mark in its place."""
    start = max((other.end for other in figures if other.end <= figure.start), default=0)
    end = min((other.start for other in figures if other.start >= figure.end), default=len(folded))
    before, after = folded[start : figure.start], folded[figure.end : end]
    # In "income 90000 monthly debts 400" the label is the next figure's, and in "400 monthly debts" the one before's.
    if _LABEL.match(folded, figures[-1].end):
        before = "" if start and _LABEL.fullmatch(before) else before
    elif _LABEL.fullmatch(after):
        after = ""
    return patterns("intents")["hedge"].sub("", before + _MARK) + after


def _named(context: str, fields: _Schema) -> Iterator[str]:
    """The arguments that these words give a figure to: by name first, the longest first, and then by idiom."""
    for name in sorted(fields, key=len, reverse=True):
        words = name.replace("_", "[ _]")
        if re.search(rf"\b{words}s?(?: is| are| of| at| to| were|:)? {_MARK}|{_MARK} (?:in |of )?{words}\b", context):
            yield name
    yield from (name for name, idiom in patterns("arguments").items() if name in fields and idiom.search(context))


def _is_fraction(field: _Schema) -> bool:
    return field.get("x-unit") == FRACTION


def is_periodic(context: str) -> bool:
    """Whether the figure is given by the week, the month or the year."""
    return any(says(context, period) for period in _TIMES_A_YEAR)


def _has_unit(figure: Figure, name: str, field: _Schema, context: str) -> bool:
    """Whether the figure can be put in the argument's unit. Pay by the hour or the day cannot, without the hours."""
    if field.get("type") not in ("number", "integer") or name == "year":
        return False
    if figure.kind in DURATIONS:
        return not name or bool(_A_TIME.search(name))
    if figure.kind == "percent" or not name:
        return _is_fraction(field) or figure.kind != "percent"
    recurs = is_periodic(context)
    if field.get("x-unit") == SHARES:
        return figure.kind == "plain"
    if figure.kind == "money" or figure.scale > 1 or figure.value >= LEAST_LARGE_NUMBER or recurs:
        takes_a_period = "monthly" in name or bool(_YEARLY.search(name))
        is_money = field.get("x-unit", MONEY) == MONEY and field.get("type") == "number"
        return is_money and not says(context, "per_hour_or_day") and (takes_a_period or not recurs)
    return not says(context, "per_hour_or_day")


def number_of(figure: Figure, name: str, field: _Schema, context: str = "") -> float:
    """The figure in the argument's unit: "18 months" for years, "5" for a fraction, "5k a month" for a yearly sum."""
    value = round(figure.value * (figure.sign or 1), 10)
    wanted = 12 if "monthly" in name else 1 if _YEARLY.search(name) else None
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
    elif not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            yield abs(float(value))
