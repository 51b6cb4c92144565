"""The template's prose: what the call is, why, and what would change it. Every figure in it is a fact."""

from orchestrator.advice.assumptions import LARGEST_GAP
from orchestrator.advice.profile import Profile
from orchestrator.advice.rating import Bar, Call
from orchestrator.advice.valuation.blend import Valuation
from orchestrator.advice.valuation.method import REASONS
from orchestrator.advice.valuation.model import Moved
from orchestrator.advice.valuation.workings import Workings
from orchestrator.language import tr, translate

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
_CASES: dict[Moved, tuple[str, str]] = {
    "growth and margins": (
        "With faster growth and wider margins, the bull case value is {bull_value}.",
        "With slower growth and thinner margins, the bear case value is {bear_value}.",
    ),
    "margins": (
        "With wider margins, the bull case value is {bull_value}.",
        "With thinner margins, the bear case value is {bear_value}.",
    ),
    "return on equity": (
        "With a higher return on equity, the bull case value is {bull_value}.",
        "With a lower return on equity, the bear case value is {bear_value}.",
    ),
}
_TURNS = {
    ("growth", "BUY"): "It would become a HOLD if results pointed to starting growth below {turning_point}.",
    ("growth", "HOLD"): "It would become a BUY if results pointed to starting growth above {turning_point}.",
    ("growth", "SELL"): "It would become a HOLD if results pointed to starting growth above {turning_point}.",
    ("sustainable_roe", "BUY"): "It would become a HOLD if the lasting return on equity fell below {turning_point}.",
    ("sustainable_roe", "HOLD"): "It would become a BUY if the lasting return on equity rose above {turning_point}.",
    ("sustainable_roe", "SELL"): "It would become a HOLD if the lasting return on equity rose above {turning_point}.",
}


def verdict(sheet: Workings, call: Call, profile: Profile) -> list[str]:
    """The rating and the target."""
    words = {"risk": _RISKS[profile.risk], "goal": profile.goal, "horizon": _HORIZONS[profile.horizon]}
    opening = tr(
        "We rate {name} a {rating} for {risk} {goal} investor with {horizon}.",
        sheet.lang,
        name=sheet.company.name,
        rating=call.rating,
        **{name: translate(text, sheet.lang) for name, text in words.items()},
    )
    target = (
        "The price is {price}. Our 12-month target is {target_price}, in a range from {target_low} to {target_high}."
    )
    return [opening, sheet.say(target)]


def reasons(sheet: Workings, call: Call) -> list[str]:
    """Why this rating, for this investor."""
    said = [
        sheet.say("We put the fair value at {fair_value} a share, which gives an expected return of {expected_return}.")
    ]
    if sheet.holds("expected_return >= required_return"):
        said.append(
            sheet.say("That clears the required return of {required_return} for your profile and this stock's risk.")
        )
    elif call.rating == "SELL":
        said.append(sheet.say("That is far below the cost of equity of {cost_of_equity}, so the risk goes unpaid."))
    else:
        said.append(
            sheet.say(
                "That falls short of the required return of {required_return} for your profile and this stock's risk."
            )
        )
    if sheet.holds(f"abs(value_gap) > {LARGEST_GAP}"):
        said.append(sheet.say("We count only part of so wide a gap, since our value may be the one that is wrong."))
    if call.bar and call.rating != "SELL":
        said.append(sheet.say(_BARS[call.bar]))
    if call.spared:
        said.append(
            sheet.say(
                "The stock looks dear, but the business is sound, and a cautious value alone is no reason to leave it."
            )
        )
    return said


def method_notes(sheet: Workings, valuation: Valuation) -> list[str]:
    """How the value was reached, and what the price assumes instead."""
    said = [sheet.say(REASONS[valuation.method])]
    if "implied_growth" in sheet:
        said.append(
            sheet.say("We assume starting growth of {growth}; the growth that the price assumes is {implied_growth}.")
        )
    elif "implied_roe" in sheet:
        said.append(
            sheet.say(
                "We assume a sustainable return on equity of {sustainable_roe}; "
                "the return on equity that the price assumes is {implied_roe}."
            )
        )
    elif sheet.holds("price > fair_value"):
        said.append(sheet.say("No plausible growth would justify the price at these margins."))
    if "consensus_target" in sheet:
        said.append(
            sheet.say("For comparison, the consensus target is {consensus_target}; it is never one of our inputs.")
        )
    return said


def confidence_notes(sheet: Workings, valuation: Valuation) -> list[str]:
    """How far to trust the call."""
    return [sheet.say(_CONFIDENCE[valuation.confidence]), *sheet.doubts]


def cases(sheet: Workings, valuation: Valuation) -> tuple[str, str]:
    """The bull case and the bear case."""
    bull, bear = _CASES[valuation.cases.moved]
    return sheet.say(bull), sheet.say(bear)


def triggers(sheet: Workings, valuation: Valuation, call: Call) -> list[str]:
    """The prices and the result that would change the call."""
    said = []
    if call.rating == "BUY":
        said.append(sheet.say("It would become a HOLD at a price above {buy_below}."))
    elif call.rating == "SELL":
        said.append(sheet.say("It would become a HOLD at a price below {sell_above}."))
    if call.rating != "BUY" and "buy_below" in sheet:
        said.append(sheet.say("It would become a BUY at a price below {buy_below}."))
    if call.rating != "SELL":
        said.append(sheet.say("It would become a SELL at a price above {sell_above}."))
    if "turning_point" in sheet:
        said.append(sheet.say(_TURNS[valuation.model.driver, call.rating]))
    return said


def unrated(sheet: Workings, why: str) -> list[str]:
    """What can be said of a security that gets no rating."""
    said = [tr("We give no rating on {name}.", sheet.lang, name=sheet.company.name)]
    cause = translate(why, sheet.lang).replace("：", ": ").partition(": ")[2]
    said.append(cause[:1].upper() + cause[1:])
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
