"""Looking up the figures that a question names, for the time that it names, and saying them in a sentence."""

import asyncio
from datetime import date, timedelta
from typing import NamedTuple

from babel.numbers import is_currency

from advisor_core.answers import Answer
from advisor_core.briefs.market import MarketBrief
from advisor_core.facts import Fact, label_of
from advisor_core.figure_check.folding import clean
from advisor_core.messages import Message, composite, listing, sentences
from advisor_core.sheet import Sheet
from orchestrator.analysts.client import ask
from orchestrator.language.phrases import best_match
from orchestrator.language.times import When, time_of
from orchestrator.language.words import words_of
from orchestrator.tools.measures import Measure, measures, measures_among, series_of
from orchestrator.tools.price_history import record_return, return_in_words
from orchestrator.tools.short_answers import in_sentences, labelled

MOST_MEASURES = 4
_STATEMENTS = ("get_income_statement", "get_cash_flow", "get_balance_sheet")
_SPANS = {"high_52w": 12, "low_52w": 12, "max_drawdown": 60}
"""The months that a market figure is measured over."""
_A_YEAR, _A_FORTNIGHT = timedelta(days=365), timedelta(days=14)
_OVER = {
    "": "{measure} of {name} in the fiscal year to {day}: {value}.",
    "_mrq": "{measure} of {name} in the quarter to {day}: {value}.",
    "_ttm": "{measure} of {name} in the twelve months to {day}: {value}.",
}
_ON = "{measure} of {name} on {day}: {value}."
_MOVED = {
    1: "{measure} of {name} rose from {first} ({start}) to {last} ({end}).",
    -1: "{measure} of {name} fell from {first} ({start}) to {last} ({end}).",
    0: "{measure} of {name} was {first} ({start}), and is {last} ({end}).",
}


class Asked(NamedTuple):
    """What a topic names."""

    measures: list[Measure]
    when: When
    currency: str | None = None


def asked_in(topic: str) -> Asked:
    """The measures and the time."""
    text = clean(topic)
    found = measures_among(words_of(text))
    spoken = " ".join(text[each.start : each.end] for each in found if each.key == "high_52w").lower()
    for each in found:  # the weeks of a "52-week high" are not the time asked about
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    both_ends = ["low_52w"] * ("range" in spoken or "low" in spoken)
    keys = list(dict.fromkeys([*(each.key for each in found), *both_ends]))
    when = time_of(f"{text} trend" if "trend" in keys else text)
    when = when or time_of("last quarter" if keys == ["results"] else "")  # the latest that a company has reported
    when = when or time_of("trend" * (keys == ["period_return"] and "average" in topic.lower()))  # of several years
    named = [measures()[key] for key in keys if key != "trend"][:MOST_MEASURES]
    is_a_span = when.named & {"trend", "since", "this_year"} or (when.months and "ago" not in when.named)
    if is_a_span:  # how the price went over a time is its return
        named = [measures()["period_return" if each.id == "price" else each.id] for each in named]
    return Asked(named, when, best_match(topic, "currencies"))


class Lookup:
    """One security's figures. Each analyst is asked once, and only if it is needed."""

    def __init__(self, ticker: str) -> None:
        self.ticker = self.name = ticker
        self.sheet = Sheet(date.today())
        self.briefs: dict[str, Answer] = {}
        self.shown: list[str] = []

    async def say(self, measure: Measure, when: When) -> tuple[str, str | None]:
        """The sentence that gives a measure, and the id of the fact that it leads with."""
        if measure.kind == "detail":
            return await self._detail(measure), None
        if measure.kind == "return" or (measure.id == "price" and when):
            return await self._from_prices(measure, when)
        period = await self._gather(measure, when)
        for each in (measure, *(measures()[name] for name in measure.instead)):
            if ids := self._wanted(each, when, period):
                absent = self._missing(measure) if each is not measure and each.label != measure.label else ""
                if len(ids) == 1 and "_prev" in ids[0] and not (when.years or when.months):  # the latest one lacks it
                    absent = absent or self._missing(measure, is_the_time=True)
                said = self._trend(each, ids, period) if len(ids) > 1 else self._one(each, ids[0], period, measure.also)
                return sentences(absent, said), ids[0]
        return self._missing(measure, is_the_time=bool(when and series_of(measure, self.sheet))), None

    async def converted(self, fact_id: str | None, currency: str | None) -> str:
        """The sentence that gives an amount in that currency, at its own day's rate. Nothing, if it is so already."""
        if not (fact_id and currency) or (fact := self.sheet[fact_id]).unit == currency or not is_currency(fact.unit):
            return ""
        pair = {"from_currency": fact.unit, "to_currency": currency, "as_of": fact.as_of}
        rate, converted = f"rate_{fact_id}", f"converted_{fact_id}"
        self.sheet.facts[rate] = (await ask("data_analyst", "get_exchange_rate", pair, Answer)).facts["exchange_rate"]
        self.sheet.derive(converted, f"{fact_id} * {rate}", currency, label_of(fact_id, fact))
        self.shown += [converted, rate]
        return Message("{amount} is {value} at that day's rate.", amount=fact, value=self.sheet[converted])

    async def _ask(self, analyst: str, skill: str = "analyze", **arguments: str) -> Answer:
        key = analyst if skill == "analyze" else skill
        if key not in self.briefs:
            kind = MarketBrief if key == "data_analyst" else Answer
            brief = self.briefs[key] = await ask(analyst, skill, {"ticker": self.ticker, **arguments}, kind)
            self.sheet.facts = brief.facts | self.sheet.facts
            self._call_it(brief)
        return self.briefs[key]

    def _call_it(self, brief: Answer) -> None:
        """By its name too, where that is known, so that a wrong match shows."""
        was_unnamed, self.ticker = self.name == self.ticker, brief.ticker or self.ticker
        if (name := brief.details.get("Name")) or was_unnamed:
            self.name = f"{name} ({self.ticker})" if name and name != self.ticker else self.ticker

    async def _gather(self, measure: Measure, when: When) -> str:
        """Ask for what the measure needs. Returns the suffix of its facts' ids."""
        if measure.is_filed and when.named & {"quarter", "quarters"}:
            await asyncio.gather(*(self._ask("financial_analyst", each, period="quarterly") for each in _STATEMENTS))
            return "_mrq"
        if measure.kind == "dividend":
            await self._ask("data_analyst", "get_dividends")
        elif not measure.is_filed:
            await self._ask("data_analyst")
        if measure.is_filed or (measure.formula and measure.id not in self.sheet):
            await self._ask("financial_analyst")
        if measure.id in ("cash_returned", "buybacks"):  # the brief holds few years of buybacks
            await self._ask("financial_analyst", "get_cash_flow")
        is_trailing = "trailing" in when.named or (when.months == 12 and "ago" not in when.named)
        period = "_mrq" if measure.kind == "balance" and not when else "_ttm" if is_trailing else ""
        return period if measure.is_filed and series_of(measure, self.sheet, period) else ""

    def _wanted(self, measure: Measure, when: When, period: str) -> list[str]:
        """The ids of the facts for that time, newest first."""
        ids = series_of(measure, self.sheet, period)
        if not ids or not when or period == "_ttm":
            return ids[:1]
        if measure.kind == "market":
            is_its_own = when.months == _SPANS.get(measure.id, 0) and "ago" not in when.named
            return ids if is_its_own or when.named in ({"trailing"}, {"this_year"}) else []
        days = {each: self.sheet[each].as_of for each in ids}
        if when.years:
            last = date.max.year if "since" in when.named else max(when.years)
            return [each for each in ids if min(when.years) <= days[each].year <= last]
        if when.months and "ago" in when.named and "trend" not in when.named:
            return ids[round(when.months / (3 if period else 12)) :][:1]
        if when.months:
            return ids[: round(when.months / (3 if period else 12)) + 1]
        return ids[: 2 if "last_year" in when.named else None] if when.named & {"trend", "quarters"} else ids[:1]

    def _one(self, measure: Measure, fact_id: str, period: str, also: list[str]) -> str:
        fact, suffix = self.sheet[fact_id], fact_id.removeprefix(measure.id)
        template = _OVER[period] if measure.kind == "flow" else _ON
        said = Message(template, measure=Message(measure.label), name=self.name, day=fact.as_of, value=fact)
        series = series_of(measure, self.sheet, period)
        before = [each for each in series if abs(fact.as_of - _A_YEAR - self.sheet[each].as_of) < _A_FORTNIGHT][:1]
        for name in filter(measures().__contains__, also):
            series_of(measures()[name], self.sheet, period)
        self.shown += [fact_id, *before, *(name + suffix for name in also)]
        return sentences(said, *(Message("A year earlier: {value}.", value=self.sheet[each]) for each in before))

    def _trend(self, measure: Measure, ids: list[str], period: str) -> str:
        facts = [self.sheet[each] for each in ids]
        rows = [[str(fact.as_of), each] for each, fact in zip(ids, facts, strict=True)]
        self.sheet.table(measure.label, ["Quarter to" if period else "Year to", "Value"], rows[::-1])
        self.shown.append(ids[0])
        last, before, first = facts[0], facts[1], facts[-1]
        said = Message(
            _MOVED[_direction(first, last)],
            measure=Message(measure.label),
            name=self.name,
            **{"first": first, "start": first.as_of, "last": last, "end": last.as_of},
        )
        turned = {1: "Most recently it rose, from {value}.", -1: "Most recently it fell, from {value}."}
        has_turned = _direction(before, last) not in (0, _direction(first, last))
        return sentences(said, Message(turned[_direction(before, last)], value=before) if has_turned else "")

    async def _from_prices(self, measure: Measure, when: When) -> tuple[str, str]:
        prices = await record_return(self.sheet, self.ticker, when)
        self._call_it(prices)
        if measure.kind == "return":
            self.shown += ["period_return", "yearly_return", "start_price", "end_price"]
            yearly = (
                in_sentences([labelled("yearly_return", self.sheet.facts)]) if "yearly_return" in self.sheet else ""
            )
            return sentences(return_in_words(self.sheet, self.name), yearly), "period_return"
        self.shown.append(fact_id := "start_price" if "ago" in when.named else "end_price")
        fact = self.sheet[fact_id]
        return Message(_ON, measure=Message(measure.label), name=self.name, day=fact.as_of, value=fact), fact_id

    async def _detail(self, measure: Measure) -> str:
        brief = await self._ask("data_analyst", "get_dividends" if measure.id == "ex_dividend" else "analyze")
        own = {"ticker": self.ticker, "next_earnings": getattr(brief, "next_earnings", None)}
        if not (value := own.get(measure.id) or brief.details.get(measure.label)):
            return self._missing(measure)
        return Message("{measure} of {name}: {value}.", measure=Message(measure.label), name=self.name, value=value)

    def _missing(self, measure: Measure, is_the_time: bool = False) -> str:
        said = (
            "{measure} of {name} is not in my data for that time."
            if is_the_time
            else "{measure} of {name} is not in my data."
        )
        names = {word.key for word in words_of(measure.label)}
        gaps = [gap for brief in self.briefs.values() for gap in brief.gaps]
        why = [gap for gap in gaps if names <= {word.key for word in words_of(gap)}]
        if why and not is_the_time:
            return composite(self.name, Message(why[0]))
        self.sheet.gaps += why
        return Message(said, measure=Message(measure.label), name=self.name)

    def title(self, asked: Asked) -> str:
        """The security, and what was asked of it."""
        return composite(self.name, listing(Message(measure.label) for measure in asked.measures))


def _direction(first: Fact, last: Fact) -> int:
    return (last.value > first.value) - (last.value < first.value)
