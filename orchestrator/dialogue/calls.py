"""From a tool and a message to the calls that answer it, or to a question where a figure's role is not plain."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.turn import Turn
from advisor_core.figure_check.figures import Figure
from advisor_core.figure_check.folding import fold
from advisor_core.market.lookup import resolve
from advisor_core.messages import Message
from orchestrator.dialogue.compounds import compounds_in
from orchestrator.dialogue.intents import Intent, intents
from orchestrator.dialogue.matching import VALUING, Context
from orchestrator.dialogue.offers import offer, reply
from orchestrator.dialogue.reading import SUM, Reading, blanked, light
from orchestrator.language.phrases import best_match, says
from orchestrator.language.times import When, figures_in
from orchestrator.language.words import Word
from orchestrator.specialists.budget.listing import category_named
from orchestrator.tools.arguments import MIX, Read, read_arguments
from orchestrator.tools.calling import LAST_CALL, MOST_STOCKS
from orchestrator.tools.figures import asked_in
from orchestrator.tools.price_history import MARKET, with_dividends
from orchestrator.tools.profile import LAST_ADVICE
from orchestrator.tools.registry import TOOLS

SAVING = ("build_financial_profile", "assess_risk_profile", "complete_financial_plan")
"""These keep what they are given, so a figure that is only supposed must not reach them."""
MOST_ROLES = 3
EXAMPLE, ROUNDING = 10_000, 0.015
_CALLED = re.compile(
    r"(?i)\b(?:named|the name|called|call it|as) (?!an? )\W?([a-z][^,;.?!\"]{0,50}?)(?= where| with|[,;.?!\"]|$)"
)
_HALF = re.compile(r"\bhalf\b(?! an? )")
_OR = re.compile(r"(?i) (or|vs\.?|versus) (an? |at )?")
_PERIODS = {1: "1mo", 3: "3mo", 6: "6mo", 12: "1y", 24: "2y", 36: "3y", 60: "5y", 120: "10y"}


async def calls_for(intent: Intent, reading: Reading, known: Context, context: CallbackContext) -> list[FunctionCall]:
    """With the securities, and the arguments that are words. `with_figures` adds the rest."""
    name, fields, text = intent.name, intent.fields, " ".join(reading.text.split())
    arguments = worded(intent, reading, text)
    if "tickers" in fields:
        named = reading.tickers
        tickers = named if len(named) > 1 else [known.subject, *named] if named else known.group
        if len(tickers := [each for each in dict.fromkeys(tickers) if each][:MOST_STOCKS]) > 1:
            arguments["tickers"] = tickers
            # Funds and indices get no rating, so they are compared by cost and return, with no profile.
            is_bare = {each.key for each in reading.ideas()} - light() <= {"compare", "better"} and not reading.when
            if name == "compare_stocks" or (name == "compare_investments" and is_bare):
                has_a_stock = "stock" in [(await resolve(each)).kind for each in tickers]
                name = "compare_stocks" if has_a_stock else "compare_investments"
            if name == "compare_investments":
                arguments["tickers"] = with_dividends(tickers)
        return [call(name, **arguments)]
    if name == "save_scenario" and (last := context.state.get(LAST_CALL) or {}).get("name") == "plan_retirement":
        arguments |= {key: value for key, value in last["arguments"].items() if key in fields}  # "save that"
    if "holdings" in fields and not reading.tickers:  # those that were typed are still the ones meant
        before = (context.state.get(LAST_CALL) or {}).get("arguments", {})
        arguments |= {"holdings": before["holdings"]} if "holdings" in before else {}
    if "ticker" not in fields:
        return [call(name, **arguments)]
    if "topic" in fields and any(each.is_filed for each in asked_in(text).measures):
        name = "ask_financial_analyst"
    tickers = reading.tickers[:MOST_STOCKS] or meant(intent, reading, known)
    if "topic" in fields and len(tickers) == 1 and says(text, "against_the_market") and "beta" not in fold(text):
        return [call("compare_figures", tickers=[*tickers, MARKET], **arguments)]
    if tickers == [(context.state.get(LAST_ADVICE) or {}).get("ticker")]:
        ideas = {each.key for each in reading.ideas()}
        if (name == "get_investment_advice" and "target" in ideas) or (
            name == "get_risk_factors" and "factor" not in ideas
        ):
            name = "explain_rating"  # its report has just said, and a new one could differ
    return [call(name, ticker=each, **arguments) for each in tickers] or [call(name, **arguments)]


def meant(intent: Intent, reading: Reading, known: Context) -> list[str]:
    """The securities that a message may mean when it names none. After a comparison, "this" is any of them."""
    is_of_one = not known.compared or intent.name in VALUING or says(reading.text, "it")
    if known.subject and is_of_one and not says(reading.text, "all_of_them"):
        return [known.subject]
    return list(known.group or filter(None, [known.subject])) if known.subject or known.compared else []


def worded(intent: Intent, reading: Reading, text: str) -> dict[str, Any]:
    when, others = reading.when, " ".join(reading.text[each.start : each.end] for each in intent.others(reading))
    today = date.today()
    recent_years = [today.year - back for back, name in enumerate(("this_year", "last_year")) if name in when.named]
    year = next(iter([*when.years, *recent_years]), None)
    is_dated = "start_date" in intent.fields and "last_year" in when.named
    when = replace(when, years=(today.year - 1,), named=when.named - {"last_year"}) if is_dated else when
    found: dict[str, Any] = {
        "history_months": 1 if intent.name == "analyze_budget" and says(text, "last_month") else None,
        "topic": text,
        "term": text[:200],
        "question": text,
        "query": text,
        "year": year,
        "tax_year": year,
        "start_date": f"{min(when.years)}-01-01" if when.years else None,
        "end_date": f"{max(when.years)}-12-31"
        if when.years and "since" not in when.named and max(when.years) < today.year
        else None,
        "period": period_of(intent, when),
        "lowest_first": says(text, "lowest") or None,
        "largest_first": says(text, "dearest") or None,
        "artifact_names": reading.tickers,
        "name": (called := _CALLED.search(text)) and called[1],
        # The usual benchmark is the S&P 500 with its dividends, which the index leaves out.
        "benchmark": reading.tickers[0] if len(reading.tickers) == 1 and reading.tickers != [MARKET] else None,
        "sentences_only": True,
        "about": best_match(text, "of_the_business"),
        "saved_by": _saved_by(text),
    }
    if intent.name == "get_segments":
        asked = [
            reading.text[each.start : each.end]
            for each in reading.ideas()
            if each.key in ("region", "product", "profit")
        ]
        found["query"] = " ".join([others, *asked, str(year or "")]).strip()
    if intent.name == "list_transactions":
        months = intent.fields["month"]["enum"]
        recent = (
            today.replace(day=1) - timedelta(days=1)
            if says(text, "last_month")
            else today
            if "this month" in fold(text)
            else None
        )
        month = next(
            (each for each in months if re.search(rf"\b{each}\b(?! i)", fold(text))),
            recent and months[recent.month - 1],
        )
        words = " ".join(word for word in others.split() if word.lower() != month)
        category = category_named(words or text)
        found |= {"month": month, "category": category, "query": None if category else words or None}
    return {name: value for name, value in found.items() if name in intent.fields and value is not None}


def period_of(intent: Intent, when: When) -> str | None:
    """The time as one of the tool's periods, if it has such a one."""
    months = round(when.months or 12 * ("last_year" in when.named))
    period = "ytd" if "this_year" in when.named else _PERIODS.get(months)
    return period if period in intent.fields.get("period", {}).get("enum", ()) else None


def one_by_one(name: str, reading: Reading, turn: Turn) -> dict[str, Read]:
    """Where the message sets two figures against each other, as in "10% or 20% down", its reading with each alone."""
    text = reading.text
    for one, other in pairwise(figures_in(fold(text), turn.lang)):
        if name in SAVING or not _OR.fullmatch(text[one.end : other.start]):
            continue
        # The unit of "15 or 30 years" is said once.
        unit = re.sub(r"^\W?[\d.,]+", "", text[other.start : other.end]) * (one.bare and one.scale == 1)
        typed = [text[one.start : one.end] + unit, text[other.start : other.end]]
        texts = [text[: one.start] + each + text[other.end :] for each in typed]
        first, second = (figures_for(name, Reading(each, reading.tickers), turn) for each in texts)
        if first.arguments.keys() == second.arguments.keys() and first.arguments != second.arguments:
            return dict(zip(typed, (first, second), strict=True))
    return {}


def for_either(
    bare: FunctionCall, either: Mapping[str, Read], turn: Turn, context: CallbackContext
) -> list[FunctionCall]:
    """A loan's answer is a sentence that repeats its terms, so both can be given. Two plans could be confused."""
    if bare.name == "calculate_loan" and not any(each.unsure or each.unused for each in either.values()):
        return [each for read in either.values() for each in with_figures([bare], read, turn, context)]
    choices = {typed: [call(str(bare.name), **(bare.args or {}) | read.arguments)] for typed, read in either.items()}
    return offer(context, turn, "I can work out one at a time. Which first?", choices)


def _saved_by(text: str) -> str | None:
    today = date.today()
    days = today.day if says(text, "last_month") else today.isoweekday() if says(text, "last_week") else 0
    return (today - timedelta(days=days)).isoformat() if days else None


def figures_for(
    name: str, reading: Reading, turn: Turn, before: Mapping[str, float] | None = None, own: Container[str] = ()
) -> Read:
    """The message's figures as that tool's arguments. Those that give its time are left to `calls_for`."""
    schema = TOOLS[name].schema
    fields = schema.get("properties", {})
    apart = [each for each in reading.when.spans if each.key == "year" and "stock_shock" in fields]
    mix = MIX.search(reading.text) if "target_allocation" in fields else None
    apart += [Word("", *mix.span())] if mix else []
    held = figures_in(_HALF.sub("50%", fold(blanked(reading.text, apart)))) if "holdings" in fields else []
    if weights := _as_weights(reading.tickers, held):
        return Read({"target_allocation": weights}) if "target_allocation" in fields else _weighted(weights, held)
    if len(reading.tickers) == len(held) > 1:
        read = read_arguments(mix[0] if mix else "", schema, turn.lang)
        listed = _as_holdings(reading.tickers, held)
        return Read(read.arguments | listed.arguments, listed.unsure, read.unused)
    if name == "find_plan_actions" and says(reading.text, "claiming"):  # it tries every age
        return Read()
    if "=" in turn.question:
        return read_arguments(turn.question, schema, turn.lang, before)
    if fields.keys() & {"topic", "query", "term", "question"} or (
        "ticker" in fields and SUM not in intents()[name].vocabulary and not ("amount" in fields and reading.has_a_sum)
    ):
        return Read()
    is_held = reading.when.months and _PERIODS.get(round(reading.when.months)) in fields.get("period", {}).get(
        "enum", ()
    )
    timely = [
        each
        for each in reading.when.spans
        if (each.key == "year" and fields.keys() & {"year", "tax_year", "start_date", "stock_shock"})
        or (is_held and each.key == "span")
    ]
    text, taken = compounds_in(" ".join(blanked(reading.text, timely).split()), fields)
    read = read_arguments(text, schema, turn.lang, before, name, own)
    read.arguments |= taken
    if name == "calculate_past_investment" and "years" not in read.arguments and (reading.when.months):
        read.arguments["years"] = reading.when.months / 12
    if "multiple" in fields and (times := best_match(reading.text, "multiples")):
        read.arguments = _multiplied(read.arguments, int(times), before) | read.arguments
    is_each_own = says(reading.text, "own_pay") and read.arguments.keys() >= {"annual_income", "spouse_wages"}
    if is_each_own and not says(re.sub(r"joint\w*", "", reading.text), "shared_pay"):  # the tool takes their total
        read.arguments["annual_income"] += read.arguments["spouse_wages"]
    gives_a_sum = read.arguments.keys() & {"current_savings", "monthly_contribution"}
    if "these_alone" in fields and gives_a_sum and before is None and not says(reading.text, "what_is_saved"):
        read.arguments["these_alone"] = True  # "what will 10,000 grow to?" is not asked of the household's savings
    return read


def _multiplied(arguments: Mapping[str, Any], times: int, before: Mapping[str, float] | None) -> dict[str, float]:
    """What "double" asks for. After another answer, it may be the contribution that doubles."""
    if "current_savings" in arguments:
        return {"goal": times * arguments["current_savings"]}
    is_of_any_sum = arguments.keys() <= {"annual_return", "years"} and (before is None or "multiple" in before)
    return {"multiple": times} if is_of_any_sum else {}


def _as_weights(tickers: list[str], figures: list[Figure]) -> dict[str, float]:
    """ "60% VTI and 40% BND", with at most the sum that they divide."""
    shares = [each.value for each in figures if each.kind == "percent"]
    others = [each for each in figures if each.kind != "percent"]
    has_only_a_sum = len(others) < 2 and all(each.kind == "money" or each.scale > 1 for each in others)
    is_whole = len(shares) == len(tickers) and abs(sum(shares) - 1) < ROUNDING
    return dict(zip(tickers, shares, strict=True)) if is_whole and has_only_a_sum else {}


def _weighted(weights: Mapping[str, float], figures: list[Figure]) -> Read:
    total = next((each.value for each in figures if each.kind != "percent"), None)
    holdings = [{"ticker": ticker, "value": round(share * (total or EXAMPLE), 2)} for ticker, share in weights.items()]
    supposed = "" if total else Message("You gave no total, so the amounts are for an example of 10,000.")
    return Read({"holdings": holdings}, supposed=supposed)


def _as_holdings(tickers: list[str], figures: list[Figure]) -> Read:
    """ "15 NVDA and $4,000 of VTI": a sum is a value, and a bare number is shares."""
    if others := [f"{each.value:g}" for each in figures if each.kind not in ("money", "plain")]:
        return Read(unsure=[(each, {}) for each in others])
    kinds = ["value" if each.kind == "money" or each.scale > 1 else "quantity" for each in figures]
    held = zip(tickers, kinds, figures, strict=True)
    return Read({"holdings": [{"ticker": ticker, kind: figure.value} for ticker, kind, figure in held]})


def with_figures(calls: list[FunctionCall], read: Read, turn: Turn, context: CallbackContext) -> list[FunctionCall]:
    """The calls with those arguments. Where a figure's role is unsure, none, and the user is asked."""
    name = str(calls[0].name)
    fields, understood = (
        TOOLS[name].schema.get("properties", {}),
        TOOLS[name].skill.arguments.model_json_schema()["properties"],
    )

    def given(**more: Any) -> list[FunctionCall]:
        return [call(name, **(each.args or {}) | read.arguments | more) for each in calls]

    doubts = [(typed, values) for typed, values in read.unsure if values]
    unused = [*read.unused, *(typed for typed, values in read.unsure if not values)]
    # A plan can do without what someone says by the way. A screen, or what is saved, would be another one.
    is_lost = len(unused) > len(read.unused) or name == "screen_investments" or (name in SAVING and not read.arguments)
    if unused and is_lost and any("x-unit" in each for each in fields.values()):
        said = "I could not tell how to use {figures}. Say it another way, or give the amount itself."
        return reply(turn, Message(said, figures=unused))
    if doubts:
        (typed, values), *others = doubts
        likely = list(values)[:MOST_ROLES]
        choices: dict[str, list[FunctionCall]] = {
            Message(understood[each].get("title", each)): given(**{each: values[each]}) for each in likely
        }
        choices[Message("Leave it out")] = given()
        unused += [each for each, _ in others]
    if read.supposed:
        turn.say(turn.voice.ours(read.supposed))
    if unused:
        turn.say(turn.voice.ours(Message("I did not use {figures}.", figures=unused)))
    return offer(context, turn, Message("What is {figure} here?", figure=typed), choices) if doubts else given()
