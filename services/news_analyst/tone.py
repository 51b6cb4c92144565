"""Whether a sentence is good or bad news for shareholders.

A word list reads "costs fell" and "profit fell" alike. Here a change is signed by what changed: the direction times
the polarity of the nearest measure. Figures set against earlier ones count as a change, and negation turns a word.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from advisor_core.briefs.news import Tone
from news_analyst.prose import fold, word_set

# The vocabulary of tone. A word stands for its regular forms too: `drop` covers drops, dropped and dropping.


class Role(Enum):
    """What a word does in a sentence about a business."""

    UP = auto()
    DOWN = auto()
    ASSET = auto()
    """A measure of which more is better."""
    BURDEN = auto()
    """A measure of which more is worse."""
    GOOD = auto()
    BAD = auto()
    NOT = auto()


# An underscore joins a phrase, whose first word takes the endings. The longest match wins.
_WORDS = {
    Role.UP: """
        rise rose risen increase grow grew grown growth gain climb jump surge soar rally rallied skyrocket spike pop
        leap leapt double triple treble quadruple higher up raise lift boost hike expand expansion widen wider
        accelerate swell bigger larger upturn uptick ramp_up balloon mounting highest edge_up pick_up
    """,
    Role.DOWN: """
        fall fell fallen decrease decline drop slide slid slip sink sank sunk slump plunge plummet tumble dive dip
        shrink shrank shrunk lower down cut slash trim reduce reduction halve narrow narrower slow slower slowdown
        ease smaller lowest dwindle diminish erode retreat crash tank sag wane contraction contracted lose
        suspend scrap halt curb eliminate minimize minimise fewer pullback weigh_on drag
    """,
    Role.ASSET: """
        profit profitability earnings income revenue sale turnover margin eps ebit ebitda ebita result dividend
        payout buyback order backlog booking demand volume output production shipment delivery traffic passenger
        customer subscriber user share stock market_share price price_target target_price guidance outlook forecast
        target estimate rating cash cash_flow return yield value capacity efficiency productivity quality
        competitiveness presence footprint position business operation performance export index market
        job staff workforce personnel employee headcount worker
    """,
    Role.BURDEN: """
        loss cost expense debt deficit leverage charge provision liability risk tax tariff inflation unemployment
        churn emission waste consumption downtime default delinquency complaint competition pressure concern fear
        worry uncertainty outflow burn
    """,
    Role.GOOD: """
        beat tops topped top_estimates top_expectations top_forecasts surpass exceed outperform outpace upgrade
        improve improvement strengthen strong stronger strongest robust solid resilient upbeat bullish optimistic
        optimism confident stellar excellent better favorable favourable positive profitable success successful
        successfully succeed win won awarded breakthrough recover recovery rebound boom thrive enhance benefit
        pleased delighted satisfied proud encouraging savings synergy record_high all_time_high approval clearance
        above_estimates above_expectations above_forecasts ahead_of_expectations ahead_of_estimates
        return_to_profit swing_to_profit swung_to_profit turn_to_profit better_than_expected buy_zone
    """,
    Role.BAD: """
        miss disappoint disappointment downgrade underperform weak weaker weaken weakness worse worsen worst poor
        soft sluggish bearish pessimistic gloomy negative unprofitable unfavorable unfavourable adverse deteriorate
        warn warning struggle suffer hurt falter stall stumble fail failure setback headwind headache crisis woe
        trouble turmoil downturn recession collapse bankrupt bankruptcy insolvency layoff lay_off laid_off
        redundancy redundant dismissal shutdown shut_down closure recall outage breach hack scandal fraud probe
        investigation lawsuit sued suing fined penalty scrutiny impairment writedown write_down write_off delay
        disruption shortage shortfall reject ban cancel terminate resign oust selloff sell_off damage lost lag
        accuse allegation deceptive on_strike walkout below_estimates below_expectations below_forecasts fall_short
        fell_short fall_shy worse_than_expected swing_to_loss swung_to_loss
    """,
    Role.NOT: "not no never without neither nor cannot unable unlikely fail_to avoid",
}

# Phrases that hold a word of the lists above, and say nothing of tone.
_IDLE = """
    up_to set_up make_up made_up take_up took_up sign_up start_up follow_up team_up link_up back_up sum_up open_up
    load_up take_down step_down break_down lay_down laid_down not_only no_later cutting_edge solid_state solid_waste
    soft_drink raise_capital raise_funds capital_increase increase_in_share_capital profit_and_loss profit_or_loss
    in_order as_result result_in benefit_plan savings_bank savings_account subject_to_approval approval_of
    growth_stock growth_strategy strong_buy strong_sell last_fall this_fall double_down double_digit
"""

_ARTICLES = frozenset({"a", "an", "the"})
LONGEST_PHRASE = 4


def _forms(word: str) -> set[str]:
    if len(word) <= 2:
        return {word}
    stem = word.removesuffix("e")
    forms = {word, f"{word}s", f"{word}es", f"{stem}ed", f"{stem}ing", f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"}
    return forms | {f"{word[:-1]}ies", f"{word[:-1]}ied"} if word.endswith("y") else forms


def _vocabulary() -> dict[tuple[str, ...], Role | None]:
    roles: dict[tuple[str, ...], Role | None] = {}
    for role, entries in (*_WORDS.items(), (None, _IDLE)):
        for first, *rest in (entry.split("_") for entry in entries.split()):
            is_noun = role in (Role.ASSET, Role.BURDEN)
            forms = {form for form in _forms(first) if not (is_noun and form != first and form.endswith(("ed", "ing")))}
            roles |= {(form, *rest): role for form in forms}
    return roles


VOCABULARY = _vocabulary()
"""Each word or phrase, without its articles, and its role."""


def is_article(word: str) -> bool:
    """Whether phrases are matched without this word."""
    return word in _ARTICLES


NEGATION_REACH = 3
"""Words between a "not" and what it turns: "not expected to grow"."""
OBJECT_REACH = 3
"""Words between a change and a measure that follows it: "cuts its annual dividend"."""
BACKGROUND_WEIGHT = 0.4
"""A cause or a concession. Two of them do not outweigh the main clause."""

_SIGNS = {Role.UP: 1, Role.DOWN: -1, Role.ASSET: 1, Role.BURDEN: -1, Role.GOOD: 1, Role.BAD: -1}
_MEASURES = (Role.ASSET, Role.BURDEN)
_CHANGES = (Role.UP, Role.DOWN)
_BACKGROUND = word_set("despite although though after amid due because following")
_CLAUSE_BREAK = re.compile(
    rf"[;:]| - |\b(?=(?:but|while|whereas|as(?! (?:compared|against|well|of|a)\b)|{'|'.join(sorted(_BACKGROUND))})\b)"
)
_WORD = re.compile(r"[a-z]+|\d[\d.,]*\d|\d|[%,]")
# After one of these, what follows is a cause or an amount, not the thing that changed: "fell on cost worries".
_NOT_AN_OBJECT = word_set("on to from by at with and for over than ,")
# These say that something changed only when a measure or a percentage comes with them.
_VAGUE = word_set("""
    up down higher lower larger bigger smaller highest lowest wider narrow double triple raise raises raised growth
    cut cuts ease dive drag
""")

_NEW_BUSINESS = re.compile(
    r"\b(?:sign|land|secur|receiv|clinch|ink|bag|book|strik|struck|enter|extend|renew|got|get)\w*\b.{0,60}?"
    r"\b(?:contract|order|deal|agreement|partnership)s?\b"
)
_RECORD = re.compile(r"\brecord (?:\w+ ){0,2}(?:profit|revenue|sale|earning|result|order|margin|cash|quarter|year)")
_A_LOSS = re.compile(r"\b(?:post|report|incur|book|made|make|record|swing|swung|slip|turn)\w* (?:\S+ ){0,4}loss\b")

_DATE = re.compile(
    r"\b(?:\d\d? )?(?:january|february|march|april|may|june|july|august|september|october|november|december)\b"
    r"(?: \d\d?\b(?![.,]\d))?|(?<![\d.,])\b(?:19|20)\d\d(?: ?[-/] ?\d{2,4})?\b(?![.,]\d)|\b(?:[qh]\d|\d[qh]|fy ?\d+)\b"
)
_AMOUNT = re.compile(r"(-)?(\d+(?:,\d{3})*(?:[.,]\d+)?) ?(billion|bn|b|million|mln|mn|m)?(?![a-z\d])")
_SCALES = {"b": 1e9, "m": 1e6}
_AGAINST = re.compile(r"\b(?:compared (?:to|with)|in comparison (?:to|with)|against|versus|vs|from)\b")
_PROFIT_OR_LOSS = re.compile(r"\b(?:(loss(?:es)?|deficit|negative)|profits?|income|earnings)\b")


@dataclass(frozen=True)
class Term:
    """A word or a phrase, with its role if it has one."""

    text: str
    role: Role | None


def terms(text: str) -> list[Term]:
    """The text's words, with known phrases joined."""
    words = [word for word in _WORD.findall(text.lower().replace("n't", " not")) if not is_article(word)]
    found, start = [], 0
    while start < len(words):
        phrases = (tuple(words[start : start + size]) for size in range(LONGEST_PHRASE, 1, -1))
        phrase = next((candidate for candidate in phrases if candidate in VOCABULARY), (words[start],))
        found.append(Term(" ".join(phrase), VOCABULARY.get(phrase)))
        start += len(phrase)
    return found


def tone_of(sentence: str) -> Tone:
    """The sentence's tone. A question asserts nothing, so it is neutral."""
    text = fold(sentence).lower().strip()
    if text.endswith("?"):
        return "neutral"
    return tone_from(_comparison(text) or sum(map(_clause_score, _CLAUSE_BREAK.split(text))))


def tone_from(score: float) -> Tone:
    """The tone that a score's sign stands for."""
    return "positive" if score > 0 else "negative" if score < 0 else "neutral"


def _clause_score(clause: str) -> float:
    found = terms(clause)
    score = sum(_term_score(found, index) for index in range(len(found)))
    if not score and not any(term.role is Role.NOT for term in found):
        score = bool(_NEW_BUSINESS.search(clause) or _RECORD.search(clause)) - bool(_A_LOSS.search(clause))
    return score * (BACKGROUND_WEIGHT if found and found[0].text in _BACKGROUND else 1)


def _term_score(found: list[Term], index: int) -> int:
    role = found[index].role
    if role is None or role in (*_MEASURES, Role.NOT):
        return 0
    before = [term.role for term in found[max(0, index - NEGATION_REACH) : index]]
    after = [term.role for term in found[index + 1 : index + 3]]
    score = _SIGNS[role]
    if role in _CHANGES:
        # In "growth slowed" the second word says what happened, and in "slower growth" the first.
        if found[index].text == "growth" and Role.DOWN in (*before, *after):
            return 0
        score *= _polarity(found, index)
    if Role.NOT in before:
        # "Did not grow" is bad news, but "did not fall" is not yet good news.
        return -1 if score > 0 else 0
    return score


def _polarity(found: list[Term], index: int) -> int:
    """Whether more of what changed is good (1) or bad (-1), or 0 if nothing seems to have changed."""
    measure = _object_of(found, index) or next(
        (term.role for term in reversed(found[:index]) if term.role in _MEASURES), None
    )
    if measure:
        return _SIGNS[measure]
    by_a_percentage = any(term.text in ("%", "percent", "pct") for term in found[index + 1 : index + 4])
    return int(by_a_percentage or found[index].text not in _VAGUE)


def _object_of(found: list[Term], index: int) -> Role | None:
    measure = None
    for distance, term in enumerate(found[index + 1 :]):
        if term.role in _MEASURES:
            measure = term.role  # The last noun of a run is its head: "production costs".
        elif measure or term.text in _NOT_AN_OBJECT or distance >= OBJECT_REACH:
            break
    return measure


def _comparison(text: str) -> int:
    """The sign of "profit was 5 million, against 7 million", or 0 if the sentence compares no figures."""
    text = _DATE.sub(" ", text)
    if not (against := _AGAINST.search(text)):
        return 0
    present, past = text[: against.start()], text[against.end() :]
    now, then = _amounts(present), _amounts(past)
    measures = [term.role for term in terms(present) if term.role in _MEASURES]
    if not (now and then and measures):
        return 0
    now_sign, then_sign = _profit_sign(present), _profit_sign(past)
    if now_sign and then_sign and now_sign != then_sign:
        return now_sign
    # Words say it more surely than figures do, and a bare "from" is seldom a comparison.
    if against[0] == "from" or any(term.role in _CHANGES for term in terms(present)):
        return 0
    latest, earlier = now[-1], then[0]
    polarity = -1 if now_sign < 0 and latest > 0 else _SIGNS[measures[0]]
    return ((latest > earlier) - (latest < earlier)) * polarity


def _profit_sign(text: str) -> int:
    found = _PROFIT_OR_LOSS.findall(text)
    return 0 if not found else -1 if any(found) else 1


def _amounts(text: str) -> list[float]:
    amounts = []
    for minus, digits, scale in _AMOUNT.findall(text):
        whole, _, fraction = re.sub(r",(?=\d{3}(?!\d))", "", digits).replace(",", ".").partition(".")
        amounts.append(float(f"{minus}{whole}.{fraction}") * _SCALES.get(scale[:1], 1))
    return amounts
