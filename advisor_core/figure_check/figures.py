"""Figures: numerals with their unit or currency, sign and precision."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from advisor_core.figure_check.folding import Mark, any_of, blank, by_phrase, ends_with
from advisor_core.figure_check.numerals import Numeral, find_numerals


class Money(NamedTuple):
    """What a currency's sign or name may mean."""

    codes: frozenset[str]
    worth: float = 1.0
    """In major units: a penny is 0.01."""


_DOLLARS = "USD CAD AUD NZD HKD SGD TWD"
_PESOS = "MXN ARS CLP COP PHP"
_NAMES = {
    f"{_DOLLARS} {_PESOS}": "$",
    _DOLLARS: "dollar, dollars, bucks, dolar, dolares, ドル, 달러",
    _PESOS: "peso, pesos",
    "USD": "us$, u.s. dollars, us dollars, dolares estadounidenses, 米ドル, 美元, 美金",
    "CAD": "c$, ca$, canadian dollars, dolares canadienses, カナダドル, 加元, 캐나다 달러",
    "AUD": "a$, au$, australian dollars, dolares australianos, 豪ドル, 澳元, 호주 달러",
    "HKD": "hk$, hong kong dollars, 香港ドル, 港元, 港币, 홍콩 달러",
    "SGD": "s$, singapore dollars",
    "TWD": "nt$, taiwan dollars, 台湾ドル, 新台币, 대만 달러",
    "BRL": "r$, reais",
    "EUR": "€, euro, euros, ユーロ, 欧元, 歐元, 유로",
    "GBP": "£, pound, pounds, sterling, libra, libras, ポンド, 英镑, 英鎊, 파운드",
    "JPY CNY": "¥",
    "JPY": "yen, yenes, 円, 日元, 日圆, 엔",
    "CNY": "rmb, yuan, yuanes, renminbi, 人民元, 人民币, 위안",
    "CNY TWD": "元",
    "KRW": "₩, won, wones, ウォン, 韩元, 韓元, 원",
    "INR": "₹, rs, rupee, rupees, rupias, ルピー, 卢比, 루피",
    "CHF": "francs, swiss francs, francos, フラン, 瑞士法郎, 프랑",
    "SEK NOK DKK": "kr, kronor, kroner, coronas",
    "ILS": "₪, shekels",
    "ZAR": "rand",
}
_HUNDREDTHS = {
    "GBP": "p, gbx, penny, pence, peniques, ペンス, 便士, 펜스",
    f"{_DOLLARS} {_PESOS} EUR ZAR": "¢, cent, cents, centavos, centimos, セント, 美分, 센트",
    "ILS": "agorot",
}
# Not every ISO code: AMD, ALL, TRY and others are far more often tickers or words.
_CODES = {code for codes in _NAMES for code in codes.split()} | {"PLN", "IDR", "THB", "MYR", "SAR", "AED", "CZK", "HUF"}

CURRENCIES = {
    **{code.lower(): Money(frozenset({code})) for code in _CODES},
    **{name: Money(frozenset(codes.split())) for codes, names in _NAMES.items() for name in names.split(", ")},
    **{name: Money(frozenset(cs.split()), 0.01) for cs, names in _HUNDREDTHS.items() for name in names.split(", ")},
}
"""By folded sign, code or name."""

PREFIXES = [name for name in CURRENCIES if name.upper() in _CODES or name[-1] in "$€£¥₩₹₪"] + ["rmb", "rs", "人民币"]
"""Those that may stand before the number."""


HEDGED_TOLERANCE = 0.05
"""How far "about 400" may be from the fact. Its zeros alone would allow 12%."""
BOUNDED_TOLERANCE = 0.10
"""How far "over 30%" or "nearly 30%" may be from the fact, on the side that it claims."""
ROUND_TOLERANCE = 0.005
"""How far a round figure with no hedge, such as 1,900 for 1,896, may be from the fact."""

_UNITS = by_phrase(
    {
        ("percent", 0.01): "%, percent, per cent, pct, percentage point, percentage points, pp, por ciento,"
        " puntos porcentuales, パーセント, 퍼센트, 프로, 个百分点",
        ("percent", 0.1): "割, 成, 할",
        ("percent", 0.0001): "bp, bps, basis points, puntos basicos, 个基点, ベーシスポイント",
        ("times", 1.0): "x, ×, times, fold, veces, 倍, 배",
        ("years", 1.0): "year, years, yr, yrs, ano, anos, 年, 歳, 岁, 년, 세",
        ("months", 1.0): "month, months, mes, meses, か月, ヶ月, カ月, ヵ月, 个月, 개월",
        ("weeks", 1.0): "week, weeks, semana, semanas, 週, 周",
        ("days", 1.0): "day, days, dia, dias, 日間, 天",
    }
)
_FACTORS = by_phrase(
    {
        0.5: "halved, halve, halving, cut in half, a la mitad, 半減, 减半, 腰斩, 반토막, 반감",
        2.0: "double, doubled, doubles, doubling, twice, twofold, doble, duplico, duplicado, duplicaron, duplicar,"
        " duplica, 倍増, 翻倍, 翻番, 翻了一番, 翻了一倍, 두 배, 두배",
        3.0: "triple, tripled, triples, tripling, trebled, threefold, triplico, triplicado, triplicaron, 세 배, 세배",
        4.0: "quadruple, quadrupled, fourfold, cuadruplico, cuadruplicado, cuadruplicaron, 翻两番, 네 배",
        5.0: "quintupled, fivefold, quintuplico, 다섯 배",
        10.0: "tenfold, 열 배",
    }
)
_FRACTIONS = by_phrase(
    {
        1 / 2: "half, la mitad, 半分, 一半, 절반",
        1 / 3: "a third, one third, one-third, un tercio, 三分之一, 3分の1, 3분의 1",
        2 / 3: "two thirds, two-thirds, dos tercios, 三分之二, 3分の2, 3분의 2",
        1 / 4: "a quarter, one quarter, one-quarter, una cuarta parte, 四分之一, 4分の1, 4분의 1",
        3 / 4: "three quarters, three-quarters, tres cuartas partes, 四分之三, 4分の3, 4분의 3",
        1 / 5: "a fifth, one fifth, one-fifth, una quinta parte, 五分之一, 5分の1, 5분의 1",
    }
)
_FACTOR = re.compile(
    any_of(_FACTORS)
    + r"(?![ -](?:digit|check|count|tax|edge|down|a\b|as\b|digito|imposicion)| (?:a|per) (?:year|month))"
)
_FRACTION = re.compile(rf"(?<!st )(?<!nd )({any_of(_FRACTIONS)})(?:(?<![a-z])|(?= of | del? )|(?<=by half)|(?=[.,]|$))")
_AFTER = re.compile(rf"(?:[ -]?| de )({any_of([*_UNITS, *CURRENCIES])})(?![本长長分])")
_CODE_AFTER = re.compile(rf" ({any_of(PREFIXES)})(?! ?\d)")
_BEFORE = re.compile(
    r"(?:(?P<sign>(?<![\d%a-z])-|(?<!\d)(?<![\d%] )–|[+△▲▼]|(?:minus|negative|menos|マイナス|마이너스|负|負) ?))?"
    rf"(?:(?P<unit>{any_of(PREFIXES)}|百分之) ?(?P<inner>[-+])?)?(?<=.)$"
)
_HEDGES = {
    "over": "over, more than, above, at least, exceeds, exceeded, exceeding, topped, tops, north of, mas de, mas del,"
    " superior a, superior al, 超过, 逾, >",
    "under": "under, less than, below, nearly, almost, casi, menos de, menos del, 近, 不到, 不足, <",
    "about": "about, around, roughly, approximately, approx., some, near, close to, circa, ~, ≈, unos, unas, cerca de,"
    " cerca del, alrededor de, alrededor del, aproximadamente, en torno a, en torno al, 約, およそ, 约, 약, 대략",
}
_HEDGE_BEFORE = re.compile("|".join(f"(?P<{name}>{any_of(words)} ?$)" for name, words in _HEDGES.items()))
_HEDGE_AFTER = re.compile(
    r" ?(?:[を을를이가] ?)?(?:(?P<over>以上|超|強|多|余|이상|넘|\+)|(?P<under>弱|近く|未満|미만|가까이)"
    r"|(?P<about>前後|程度|ほど|左右|가량|정도|안팎|or so))"
)
_RANGE = re.compile(r" ?(?:[-–—~]|to|a|al|hasta|[降增升涨跌]?[至到]|(?:增长|下降|增加|减少)[至到]|から|에서|부터) ?")
_AND = re.compile(r" (?:and|y|y el) ")
_BETWEEN = re.compile(r"(?:between|entre)(?: el)? $")
DURATIONS = {"years": 12.0, "months": 1.0, "weeks": 12 / 52, "days": 12 / 365}
"""In months."""


@dataclass(frozen=True)
class Figure(Mark):
    """A claim that some number has a value."""

    value: float = math.nan
    """Without its sign, in the units of facts: major units and fractions."""
    step: float = 1.0
    kind: str = "plain"
    """plain, money, percent, times, factor (as in "doubled"), citation, or one of `DURATIONS`."""
    currencies: frozenset[str] = frozenset()
    sign: int = 0
    hedge: str = ""
    edge: str = ""
    """low or high, for the two ends of a range."""
    scale: float = 1.0
    spelled: bool = False

    @property
    def bare(self) -> bool:
        """Whether this is a whole number with nothing to say what it measures."""
        return self.kind == "plain" and self.scale == 1 and self.step == 1 and not self.sign

    def rounds_from(self, actual: float) -> bool:
        """Whether a careful writer could have put this for `actual`, signs aside."""
        error = abs(actual) - self.value
        if self.spelled and self.kind != "plain" and self.hedge == "over" and self.value < 10:  # "More than half"
            return error > 0
        if not (abs(error) < self.step or abs(error) <= BOUNDED_TOLERANCE * self.value < math.inf):
            return False
        if abs(error) <= self.step / 2 + self.value * 1e-12:
            return True
        step = self._last_nonzero_digit()
        if self.hedge in ("over", "under"):
            return (error > 0) == (self.hedge == "over") and abs(error) <= min(step, BOUNDED_TOLERANCE * self.value)
        return abs(error) <= min(step / 2, (HEDGED_TOLERANCE if self.hedge else ROUND_TOLERANCE) * self.value)

    def _last_nonzero_digit(self) -> float:
        """What the figure is good to, if the zeros that end it are only padding. Decimal zeros never are."""
        digits = f"{self.value / self.step:.0f}" if self.step >= self.scale else "1"
        return float(self.step * 10 ** (len(digits) - len(digits.rstrip("0"))))


def find_figures(folded: str, lang: str) -> list[Figure]:
    """Every figure in folded text, in order."""
    worded = [
        Figure(*found.span(), _FACTORS[found[0]], _FACTORS[found[0]] / 5, "factor", spelled=True)
        for found in _FACTOR.finditer(folded)
    ]
    folded = blank(folded, worded)
    worded += [
        Figure(*found.span(), _FRACTIONS[found[1]], 0.05, "percent", spelled=True)
        for found in _FRACTION.finditer(folded)
    ]
    folded = blank(folded, worded)
    figures: list[Figure] = []
    for numeral in find_numerals(folded, lang):
        taken = figures[-1].end if figures else 0
        if numeral.start >= taken and (figure := _with_units(numeral, folded, taken)):
            figures.append(figure)
    ordered = sorted(with_ranges(figures, folded) + worded, key=lambda figure: figure.start)
    return [_with_hedge(figure, folded) for figure in ordered]


def _with_units(numeral: Numeral, folded: str, taken: int) -> Figure | None:
    figure = Figure(
        numeral.start, numeral.end, numeral.value, numeral.step, scale=numeral.scale, spelled=numeral.spelled
    )
    if before := _BEFORE.search(folded, max(taken, numeral.start - 14), numeral.start):
        sign = before["sign"] or before["inner"]
        # A triangle marks a loss in Japanese accounts and a rise in Korean quotes.
        rising = sign == "+" or (sign == "▲" and bool(re.search("[가-힣]", folded)))
        figure = replace(figure, start=before.start(), sign=1 if rising else -1 if sign else 0)
        if before["unit"]:
            figure = _measured(figure, before["unit"].replace("百分之", "%"))
    after = (_AFTER if figure.kind == "plain" else _CODE_AFTER).match(folded, numeral.end)
    if after and figure.kind != "percent":
        figure = replace(_measured(figure, after[1]), end=after.end())
    idiom = numeral.spelled and not folded[numeral.start].isascii() and figure.kind == "plain"  # 一部, 十分, 千万
    return (
        None
        if idiom and not re.match(r"[^千百].*[万萬億亿兆]|.+[点點].", folded[numeral.start : numeral.end])
        else figure
    )


def _measured(figure: Figure, unit: str) -> Figure:
    if money := CURRENCIES.get(unit):
        kind, worth = "money", money.worth
        figure = replace(figure, currencies=money.codes & (figure.currencies or money.codes) or frozenset({"?"}))
    else:
        kind, worth = _UNITS[unit]
    return replace(figure, kind=kind, value=figure.value * worth, step=figure.step * worth, scale=figure.scale * worth)


def with_ranges(figures: list[Figure], folded: str) -> list[Figure]:
    """The ends of a range share what is written once: `$391–416 billion`, `5 to 7%`."""
    for place, (low, high) in enumerate(pairwise(figures)):
        gap = folded[low.end : high.start]
        dash = not gap and folded[high.start] in "-–"
        if not (dash or _RANGE.fullmatch(gap) or (_AND.fullmatch(gap) and ends_with(_BETWEEN, folded, low.start))):
            continue
        if low.kind != high.kind and "plain" not in (low.kind, high.kind):
            continue
        if low.kind == "percent" and high.kind == "plain":  # "rose 6% to 416 billion"
            continue
        if low.scale == 1 and (high.scale < 1 or low.value * high.scale <= high.value * 10):
            low = replace(low, value=low.value * high.scale, step=low.step * high.scale, scale=high.scale)
        kind, currencies = high.kind if low.kind == "plain" else low.kind, low.currencies or high.currencies
        figures[place] = replace(low, kind=kind, currencies=currencies, edge="low")
        figures[place + 1] = replace(
            high, kind=kind, currencies=high.currencies or currencies, edge="high", sign=0 if dash else high.sign
        )
    return figures


def _with_hedge(figure: Figure, folded: str) -> Figure:
    found = ends_with(_HEDGE_BEFORE, folded, figure.start, 18) or _HEDGE_AFTER.match(folded, figure.end)
    return replace(figure, hedge=found.lastgroup or "") if found else figure
