"""What a message says of the household. It is saved at once only if each word is understood, and else on a yes."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.turn import Turn
from advisor_core.errors import AdvisorError
from advisor_core.messages import Amount, Message, composite, listing
from advisor_core.owners import acting_as
from advisor_core.units import FRACTION
from orchestrator.dialogue.calls import with_figures
from orchestrator.dialogue.entries import LISTS, Entries, entries_in, without_names
from orchestrator.dialogue.intents import Intent
from orchestrator.dialogue.matching import Match
from orchestrator.dialogue.offers import offer, reply
from orchestrator.dialogue.reading import Reading, without_denied
from orchestrator.language.phrases import patterns, plain, says
from orchestrator.language.times import figures_in
from orchestrator.planning.household import Adult, FinancialProfile
from orchestrator.planning.plausibility import SLIP
from orchestrator.storage import profiles
from orchestrator.tools.arguments import Read, read_arguments
from orchestrator.tools.calling import LAST_CALL, keep_profile
from orchestrator.tools.registry import TOOLS

SAVE = "build_financial_profile"
LEAST_USUAL_PAY, BALANCE_LEAP = 2000, 1.5
_WORTH = ("balance", "value")
_ADULTS = {"you": "You", "partner": "Your partner"}
_KIND = re.compile(r"income|expense|spending|monthly_(?:sav|contrib)|(?<![a-z])age$")
_SAME_KIND = {"spending": "expense", "monthly_contrib": "monthly_sav"}


@dataclass
class Stated:
    """A message as arguments of `build_financial_profile`."""

    read: Read
    entries: Entries
    saved: FinancialProfile | None
    is_plain: bool
    """Whether it says nothing else: no "on groceries", "want to" or "next year"."""

    @property
    def is_whole(self) -> bool:
        """Whether every word and every figure has its place."""
        loose = self.read.unsure or self.read.unused or self.entries.unplaced
        return self.is_plain and bool(self.read.arguments or self.entries.alike) and not loose

    @property
    def needs_no_tool(self) -> bool:
        """Whether it plainly tells of a partner, or of an entry such as a debt."""
        return self.is_whole and bool(self.entries.alike or self.entries.arguments or "partner" in self.read.arguments)

    def is_no_change_to(self, fields: Container[str]) -> bool:
        """Whether it is a fact to save, which a tool with these arguments would not take."""
        said = self.read.arguments.get("you", self.read.arguments)
        if self.is_whole and len(self.read.arguments) == 1 and list(said) == ["annual_income"]:
            return not ("annual_income" in fields or "monthly_income" in fields) or self.needs_no_tool
        own_pensions = [each for each in said.get("incomes", ()) if each.get("owner") != "partner"]
        only_payments = [each for each in said.get("debts", ()) if "balance" not in each]
        is_taken = ("annual_pension" in fields and own_pensions) or (
            "monthly_debt_payments" in fields and only_payments
        )
        return self.needs_no_tool and not is_taken

    @property
    def pay_of_both(self) -> dict[str, float]:
        """For a tool that saves only the household's income, when the message gives the user's own."""
        if "annual_income" not in self.read.arguments.get("you", {}):
            return {}
        partner = self.saved.partner.annual_income if self.saved and self.saved.partner else 0
        return {"annual_income": self.read.arguments["you"]["annual_income"] + (partner or 0)}

    def could_answer(self, field: str) -> bool:
        """ "My wife earns 70k" does not say what you spend, whatever was asked."""
        if not self.is_whole:
            return True
        said = self.read.arguments | self.read.arguments.get("you", {})
        kinds = {_kind_of(name) for name in said if name != "you"}
        return "partner" not in said and ("" in kinds or _kind_of(field) in kinds)


def _kind_of(name: str) -> str:
    return _SAME_KIND.get(found[0], found[0]) if (found := _KIND.search(name)) else ""


async def stated_in(text: str, turn: Turn, context: CallbackContext) -> Stated:
    """Pay that someone calls their own is theirs, and not the household's."""
    with acting_as(context.user_id):
        saved = (await profiles.load()).finances
    folded = _in_figures(without_denied(plain(text))[0])
    entries = entries_in(folded, turn.lang, saved)
    read = read_arguments(entries.rest, TOOLS[SAVE].schema, turn.lang)
    for name, value in entries.arguments.items():
        read.arguments[name] = read.arguments.get(name, {}) | value if name in _ADULTS else value
    has_partner = "partner" in read.arguments or (saved and saved.partner)
    if has_partner and "annual_income" in read.arguments and not says(entries.rest, "shared_pay"):
        read.arguments.setdefault("you", {})["annual_income"] = read.arguments.pop("annual_income")
    for figure in reversed(figures_in(folded, turn.lang)):
        folded = f"{folded[: figure.start]} {folded[figure.end :]}"
    rest = without_names(patterns("intents")["trial"].sub(" ", folded), saved)
    return Stated(read, entries, saved, not re.search(r"[^\W\d]", patterns("intents")["of_a_statement"].sub(" ", rest)))


def _in_figures(text: str) -> str:
    """A partner who stops working earns 0, and a debt that is paid off is 0."""
    folded, phrases = plain(text), patterns("intents")
    folded = phrases["without_pay"].sub("earns 0", folded) if says(text, "a_partner") else folded
    return folded if any(map(str.isdigit, folded)) else phrases["paid_off"].sub("owe 0 on", folded)


def may_tell(text: str, reading: Reading) -> bool:
    """Whether it has a figure in words, and no security."""
    return not reading.tickers and "=" not in text and any(map(str.isdigit, _in_figures(text)))


def calls_for(
    stated: Stated, intent: Intent | None, matches: list[Match], turn: Turn, context: CallbackContext
) -> list[FunctionCall] | None:
    """What saves it or tries it. None if the message asks for something else."""
    of_the_plan = intent and "changes" in intent.fields and not stated.is_whole
    is_of_the_partner = list(stated.read.arguments) == ["partner"] and not (stated.read.unsure or stated.read.unused)
    if says(turn.question, "trial") or (of_the_plan and is_of_the_partner):
        can_try = (stated.is_whole or (of_the_plan and is_of_the_partner)) and stated.saved and not stated.entries.alike
        return _trying(stated, turn, context.state.get(LAST_CALL) or {}) if can_try else None
    seems_so = stated.read.arguments and any(each.intent.name == SAVE for each in matches)
    is_own = stated.needs_no_tool or (stated.is_whole and says(turn.question, "first_person"))
    is_told = is_own or (intent.name == SAVE if intent else seems_so)
    return _saving(stated, turn, context) if is_told and not says(turn.question, "a_question") else None


async def saved_before(waiting: list[FunctionCall], turn: Turn, context: CallbackContext) -> list[FunctionCall] | None:
    """The calls that waited for the household, once the message has been saved. None if it needs a second look."""
    stated = await stated_in(turn.question, turn, context)
    found = list(_changes(stated.read.arguments, stated.saved))
    if (
        not stated.is_whole
        or stated.entries.alike
        or says(turn.question, "trial")
        or any(each.is_a_leap for each in found)
    ):
        return None
    try:
        with acting_as(context.user_id):  # here, since a turn's calls run at the same time
            keep_profile(context, await TOOLS[SAVE].run(stated.read.arguments))
    except AdvisorError:  # as a call of its own, it says what is wrong
        return None
    turn.say(turn.voice.ours(Message("Noted ({profile}).", profile=listing(each.in_words() for each in found))))
    return waiting


def _saving(stated: Stated, turn: Turn, context: CallbackContext) -> list[FunctionCall]:
    """The call that saves it. With none, the user has been asked."""
    if stated.entries.alike:
        return reply(
            turn, Message("Which do you mean: {names}? Say it again by that name.", names=stated.entries.alike)
        )
    read = stated.read
    if unplaced := stated.entries.unplaced:
        read.unsure += [(each, {}) for each in unplaced]
    if not (calls := with_figures([call(SAVE)], read, turn, context)) or not read.arguments:
        return calls
    found = list(_changes(read.arguments, stated.saved))
    changes = listing(each.in_words() for each in found)
    if stated.is_whole and not any(each.is_a_leap for each in found):
        turn.say(turn.voice.ours(Message("Noted ({profile}).", profile=changes)))
        return calls
    asked = Message("Shall I save this? {changes}.", changes=changes)
    return offer(context, turn, asked, {Message("Yes"): calls, Message("No"): []})


def _trying(stated: Stated, turn: Turn, last: Mapping[str, Any]) -> list[FunctionCall]:
    """The plan as it would be, with what is only supposed."""
    changes = listing(each.in_words() for each in _changes(stated.read.arguments, stated.saved))
    turn.say(turn.voice.ours(Message("Tried, and not saved: {changes}.", changes=changes)))
    is_of_the_plan = last.get("name") in TOOLS and "changes" in TOOLS[last["name"]].schema.get("properties", {})
    name, arguments = (
        (last["name"], last["arguments"])
        if is_of_the_plan and "scenario" not in last["name"]
        else ("plan_retirement", {})
    )
    return [call(name, **arguments | {"changes": arguments.get("changes", {}) | stated.read.arguments})]


class _Change(NamedTuple):
    whose: list[str]
    name: str
    field: Mapping[str, Any]
    new: Any
    old: Any

    @property
    def is_a_leap(self) -> bool:
        """So large a change is likelier to be another account, a payment for a balance, or thousands left off."""
        if self.name == "annual_income" and 0 < self.new < LEAST_USUAL_PAY:
            return True
        times = BALANCE_LEAP if self.name in _WORTH else SLIP
        is_compared = isinstance(self.new, int | float) and self.old and (self.new or self.name in _WORTH)
        return bool(is_compared) and not self.old / times <= self.new <= self.old * times

    def in_words(self) -> Message:
        new, old = self._shown(self.new), self.old not in (None, self.new) and self._shown(self.old)
        change = Message("{new} in place of {old}", new=new, old=old) if old else listing([new])
        return composite(*self.whose, Message(self.field["title"]), change)

    def _shown(self, value: Any) -> str | Amount:
        if any(each.get("x-unit") == FRACTION for each in (self.field, *self.field.get("anyOf", ()))):
            return Amount(value, FRACTION)
        return value if isinstance(value, str) else f"{value:,.2f}".removesuffix(".00")


def _changes(arguments: Mapping[str, Any], saved: FinancialProfile | None) -> Iterator[_Change]:
    def within(whose: list[str], given: Mapping[str, Any], kind: Any, old: object) -> Iterator[_Change]:
        fields = kind.model_json_schema()["properties"]
        for name, value in given.items():
            if not (whose and isinstance(value, str)):
                yield _Change(whose, name, fields[name], value, getattr(old, name, None))

    for name, value in arguments.items():
        if name in _ADULTS:
            yield from within([Message(_ADULTS[name])], value, Adult, getattr(saved, name, None))
        elif name in LISTS:
            old = {each.name: each for each in getattr(saved, name, None) or ()}
            for entry in value:
                yield from within([entry["name"]], entry, LISTS[name], old.get(entry["name"]))
        else:
            yield from within([], {name: value}, TOOLS[SAVE].skill.arguments, saved)
