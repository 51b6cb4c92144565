"""The template's prose: what the call is, why, and what would change it. Every figure in it is a fact."""

from advisor_core.messages import Message
from orchestrator.advice.assumptions import LARGEST_GAP
from orchestrator.advice.profile import Profile
from orchestrator.advice.rating import Bar, Call
from orchestrator.advice.valuation.blend import Valuation
from orchestrator.advice.valuation.workings import Workings

_RISKS = {"conservative": "a conservative", "neutral": "a balanced", "aggressive": "an aggressive"}
_HORIZONS = {"short": "a short horizon", "medium": "a medium horizon", "long": "a long horizon"}

_BARS = {
    Bar.LOW_YIELD: "Its dividend yield of {dividend_yield} is below the least yield for income, {least_yield}.",
    Bar.NO_DIVIDEND: "It pays no dividend, so it does not serve an income goal at any price.",
    Bar.TOO_VOLATILE: "A volatility of {volatility} is too much for a conservative investor at any price.",
    Bar.MAKES_A_LOSS: "A company that makes a loss does not suit a conservative investor at any price.",
}
_CONFIDENCE = {
    "high": "Confidence is high: the methods agree closely.",
    "medium": "Confidence is medium.",
    "low": "Confidence is low.",
}


def verdict(sheet: Workings, call: Call, profile: Profile) -> list[str]:
    """The rating and the target."""
    words = {"risk": _RISKS[profile.risk], "goal": profile.goal, "horizon": _HORIZONS[profile.horizon]}
    wording = "We rate {name} a {rating} for {risk} {goal} investor with {horizon}."
    opening = Message(wording, name=sheet.company.name, rating=call.rating, **{n: Message(w) for n, w in words.items()})
    target = (
        "The price is {price}. Our 12-month target is {target_price}, in a range from {target_low} to {target_high}."
    )
    return [opening, sheet.say(target)]


def reasons(sheet: Workings, call: Call) -> list[str]:
    """Why this rating, for this investor."""
    said = ["We put the fair value at {fair_value} a share, which gives an expected return of {expected_return}."]
    if sheet.holds("expected_return >= required_return"):
        said.append("That clears the required return of {required_return} for your profile and this stock's risk.")
    elif call.rating == "SELL":
        said.append("That is far below the cost of equity of {cost_of_equity}, so the risk goes unpaid.")
    else:
        said.append(
            "That falls short of the required return of {required_return} for your profile and this stock's risk."
        )
    if sheet.holds(f"abs(value_gap) > {LARGEST_GAP}"):
        said.append("We count only part of so wide a gap, since our value may be the one that is wrong.")
    if call.bar and call.rating != "SELL":
        said.append(_BARS[call.bar])
    if call.spared:
        said.append(
            "The stock looks dear, but the business is sound, and a cautious value alone is no reason to leave it."
        )
    return [*map(sheet.say, said)]


def method_notes(sheet: Workings, valuation: Valuation) -> list[str]:
    """How the value was reached, and what the price assumes instead."""
    said, driver = [valuation.method.reason], valuation.model.driver
    if driver.implied in sheet:
        said.append(driver.compared)
    elif driver.out_of_reach and sheet.holds("price > fair_value"):
        said.append(driver.out_of_reach)
    if "consensus_target" in sheet:
        said.append("For comparison, the consensus target is {consensus_target}; it is never one of our inputs.")
    return [*map(sheet.say, said)]


def confidence_notes(sheet: Workings, valuation: Valuation) -> list[str]:
    """How far to trust the call."""
    return [sheet.say(_CONFIDENCE[valuation.confidence]), *sheet.doubts]


def triggers(sheet: Workings, valuation: Valuation, call: Call) -> list[str]:
    """The prices and the result that would change the call."""
    said = []
    if call.rating == "BUY":
        said.append("It would become a HOLD at a price above {buy_below}.")
    elif call.rating == "SELL":
        said.append("It would become a HOLD at a price below {sell_above}.")
    if call.rating != "BUY" and "buy_below" in sheet:
        said.append("It would become a BUY at a price below {buy_below}.")
    if call.rating != "SELL":
        said.append("It would become a SELL at a price above {sell_above}.")
    if "turning_point" in sheet:
        said.append(valuation.model.driver.turns[call.rating])
    return [*map(sheet.say, said)]


def unrated(sheet: Workings, why: str) -> list[str]:
    """What can be said of a security that gets no rating. `why` is in the report's language already."""
    said = [Message("We give no rating on {name}.", name=sheet.company.name), why[:1].upper() + why[1:]]
    sentences = (
        (("price",), "The latest level is {price}." if sheet.company.kind == "index" else "The price is {price}."),
        (("expense_ratio",), "Its expense ratio is {expense_ratio} a year."),
        (("return_1y",), "Its 1-year return is {return_1y}."),
        (
            ("volatility", "max_drawdown"),
            "Its volatility is {volatility}, and its deepest fall in recent years {max_drawdown}.",
        ),
    )
    return said + [sheet.say(sentence) for needed, sentence in sentences if sheet.has(*needed)]
