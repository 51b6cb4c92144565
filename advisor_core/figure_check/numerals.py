"""Numerals in digits and in words, in five languages: `416.2 billion`, `416.161 millones`, `4조 156억`, `四成`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from babel.numbers import get_decimal_symbol

from advisor_core.figure_check.folding import Mark


def _counting(words: str, start: int = 0, step: int = 1) -> dict[str, float]:
    return {word: start + place * step for place, group in enumerate(words.split()) for word in group.split("/")}


_WORDS = {
    **_counting("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"),
    **_counting("sixteen seventeen eighteen nineteen", 16),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_counting("cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis"),
    **_counting("diecisiete dieciocho diecinueve veinte veintiuno/veintiun veintidos veintitres veinticuatro", 17),
    **_counting("veinticinco veintiseis veintisiete veintiocho veintinueve", 25),
    **_counting("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10),
    **_counting("cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos", 100, 100),
    **_counting("ochocientos novecientos", 800, 100),
}
_ARTICLES = {"a": 1, "un": 1, "una": 1, "half a": 0.5, "medio": 0.5}
_CJK_DIGITS = _counting("〇/零/영 一/일 二/两/兩/이 三/삼 四/사 五/오 六/육 七/칠 八/팔 九/구")
_SCALES = {
    word: 10.0**power
    for power, words in {
        1: "十 십",
        2: "hundred 百 백",
        3: "thousand grand k mil 千 천",
        4: "万 萬 만",
        5: "lakh",
        6: "million millions millon millones mill mln mn mm m",
        7: "crore",
        8: "億 亿 억",
        9: "billion billions millardo millardos bln bil bn b",
        12: "trillion trillions billon billones trn tn t 兆 조",
        15: "quadrillion",
        18: "trillon trillones",
    }.items()
    for word in words.split()
}
_POINTS = ("point", "coma", "punto", "点", "點", "점")
_VALUES = _WORDS | _ARTICLES | _CJK_DIGITS


def _either(words: list[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})(?![a-z])"


_DIGITS = r"(?:\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:e[+-]?\d{1,2}(?!\d))?|(?<![\w.])\.\d+)"
_SCALE = _either([word for word in _SCALES if word.isascii()])
_LONG_SCALE = _either([word for word in _SCALES if word.isascii() and len(word) > 4] + ["mil"])
_CJK_SCALE = r"(?: ?[十百千万萬億亿兆](?!分)|[십백천만억조]| [십백천만억조]+(?= ?(?:원|달러|엔|[a-z]{3})))+"
_WORD = _either(list(_WORDS))
_JOINT = r"(?:[ -]|(?<=hundred) and |(?<=nta) y (?:un(?= ))? ?| (?:point|coma|punto) )"
_NUMERAL = re.compile(
    rf"{_DIGITS}(?:{_CJK_SCALE}(?: ?{_DIGITS}{_CJK_SCALE})*(?:\d[\d,]*\d| \d[\d,]*(?= ?(?:원|달러|엔)))?"
    rf"|[ -]?{_SCALE}(?: {_LONG_SCALE})?)?"
    rf"|(?<![a-z])(?:{_WORD}|{_either(list(_ARTICLES))} {_LONG_SCALE}|mil(?![a-z]))"
    rf"(?:{_JOINT}(?:{_WORD}|{_LONG_SCALE})| and a half| y medio)*"
    r"|[〇零一二两兩三四五六七八九十百千][〇零一二两兩三四五六七八九十百千万萬億亿兆]*(?:[点點・][〇零一二三四五六七八九]+[万萬億亿兆]*)?"
    r"|(?<![가-힣])(?:[일이삼사오육칠팔구]?[십백천만억조] ?)+[일이삼사오육칠팔구]?(?: ?점 ?[영일이삼사오육칠팔구]+)?"
    r"(?= ?(?:퍼센트|프로|%|달러|원|엔|배))|(?<![가-힣])[일이삼사오육칠팔구](?= ?퍼센트)"
)
_PART = re.compile(rf"{_DIGITS}|and a half|y medio|half a|[a-z]+|\S")
_GROUPED = {",": re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}"), ".": re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")}


@dataclass(frozen=True)
class Numeral(Mark):
    """A number as it was written."""

    value: float
    """NaN when the digits make no number, so that it matches nothing."""
    step: float
    """What the last written digit is worth: 1e8 for `416.2 billion`."""
    scale: float
    """The largest scale word, or 1."""
    spelled: bool


def find_numerals(folded: str, lang: str) -> Iterator[Numeral]:
    """Every numeral in folded text."""
    for found in _NUMERAL.finditer(folded):
        parts = _PART.findall(found[0].replace("・", "点"))
        value, step = _add_up(parts, lang)
        scale = max((_SCALES[part] for part in parts if _SCALES.get(part, 0) >= 1e3), default=1.0)
        yield Numeral(found.start(), found.end(), value, step, scale, spelled=not parts[0][-1].isdigit())


def read_digits(digits: str, lang: str) -> tuple[float, float]:
    """A number and the worth of its last digit. The language decides only what is ambiguous, as `1.234` is."""
    digits, _, exponent = digits.replace(" ", "").partition("e")
    group, point = (".", ",") if get_decimal_symbol(lang) == "," else (",", ".")
    if "," in digits and "." in digits:
        group, point = (".", ",") if digits.rfind(",") > digits.rfind(".") else (",", ".")
    elif digits.count(point) > 1 or (group in digits and not _GROUPED[group].fullmatch(digits)):
        group, point = point, group
    whole, _, decimals = digits.partition(point)
    if not (decimals or "0").isdigit() or (group in whole and not _GROUPED[group].fullmatch(whole)):
        return math.nan, 1.0
    power = int(exponent or 0)
    return float(f"{whole.replace(group, '')}.{decimals}0e{power}"), float(f"1e{power - len(decimals)}")


def _add_up(parts: list[str], lang: str) -> tuple[float, float]:
    """One grammar serves all five languages: a scale word multiplies all before it that is smaller than itself."""
    terms: list[float] = []
    step, decimals = 1.0, False
    for part in parts:
        if part in _SCALES:
            smaller = 0.0 if terms else 1.0
            while terms and terms[-1] < _SCALES[part]:
                smaller += terms.pop()
            if not smaller and terms:  # `12,000 thousand`
                smaller = terms.pop()
            terms.append(smaller * _SCALES[part])
            step, decimals = step * _SCALES[part], False
        elif part in _POINTS:
            decimals = True
        elif part in ("and a half", "y medio"):
            terms.append(step / 2)
            step /= 10
        elif part in _VALUES:
            step = step / (10 if _VALUES[part] < 10 or step < 1 else 100) if decimals else 1.0
            terms.append(_VALUES[part] * step)
        elif part[-1].isdigit():
            value, step = read_digits(part, lang)
            terms.append(value)
    return sum(terms), step
