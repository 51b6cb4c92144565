"""Figures and untrusted text, written for a reader."""

import re
from functools import lru_cache
from typing import Protocol, runtime_checkable

from babel.numbers import format_compact_decimal, format_decimal, format_percent

from advisor_core.languages import language
from advisor_core.units import COUNT, FRACTION, NUMBER, RATIO, SHARES, is_currency

_MARKUP = re.compile(r"[\\`*\[\]<>|~]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|^#")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@runtime_checkable
class Measured(Protocol):
    """A fact, or any other value with a unit."""

    @property
    def value(self) -> float: ...

    @property
    def unit(self) -> str: ...


def show(fact: Measured, lang: str = "en") -> str:
    """A fact with its unit: `272.95 USD`, `416.2 billion USD`, `32.0%`, `34.6×`."""
    return show_value(fact.value, fact.unit, lang)


@lru_cache(maxsize=8192)  # Babel is slow, and a report writes most figures more than once
def show_value(value: float, unit: str, lang: str = "en") -> str:
    """A number with its unit, in the language's number format."""
    if unit == FRACTION:
        return format_percent(value or 0, "#,##0.00%" if 0 < abs(value) < 0.1 else "#,##0.0%", locale=lang)
    if unit == RATIO:
        return format_decimal(value, "#,##0.00" if abs(value) < 10 else "#,##0.0", locale=lang) + "×"
    if unit == SHARES and abs(value) < 1e4:  # rounded up, a holding would be an order for more than is held
        return with_unit(format_decimal(value, "#,##0.####", locale=lang), unit, lang)
    return with_unit(_number(value, is_currency(unit), lang), unit, lang)


def with_unit(number: str, unit: str, lang: str = "en") -> str:
    """A number that is already written, followed by its unit. A currency keeps its code in every language."""
    if unit in (NUMBER, COUNT):
        return number
    if number[-1].isalpha():
        number += language(lang).after_scale.get(unit, "")
    several, _, one = language(lang).units.get(unit, f" {unit}").partition("|")
    return number + (one if one and number == "1" else several)


def _number(value: float, money: bool, lang: str) -> str:
    if abs(value) >= 1e7:
        return format_compact_decimal(value, format_type="long", locale=lang, fraction_digits=2)
    if abs(value) >= 1e4:
        return format_decimal(value, "#,##0", locale=lang)
    if money:
        # A share quoted in pence needs its third decimal in pounds.
        return format_decimal(value, "#,##0.00#" if abs(value) < 10 else "#,##0.00", locale=lang)
    return format_decimal(value, "#,##0.####" if abs(value) < 0.1 else "#,##0.##", locale=lang)


@lru_cache(maxsize=4096)  # the same labels and sources come back in every report
def as_text(untrusted: str) -> str:
    """Text on one line that Markdown and terminals show as it is written."""
    return _MARKUP.sub(lambda found: "\\" + found[0], " ".join(_UNPRINTABLE.sub("", untrusted).split()))


def link(text: str, url: str | None) -> str:
    """A Markdown link, or only the text where the address is not a web address."""
    if not url or not re.match(r"https?://", url, re.IGNORECASE):
        return as_text(text)
    target = re.sub(r"[\s()<>\\\"`|]", lambda found: f"%{ord(found[0]):02X}", _UNPRINTABLE.sub("", url))
    return f"[{as_text(text)}]({target})"


def markdown_table(columns: list[str], rows: list[list[str]]) -> str:
    """A table of cells that are already Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))
