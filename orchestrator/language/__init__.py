"""Translations: one gettext catalogue a language, keyed by the English template."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

from advisor_core.messages import Screen, Voice

FOLDER = Path(__file__).parent


@cache
def entries(lang: str) -> dict[str, str]:
    """A language's translations, read on first use. English has none."""
    if not (path := FOLDER / f"{lang}.po").is_file():
        return {}
    with path.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


@cache
def voice(lang: str, screen: Screen = "terminal") -> Voice:
    """How a screen writes for a reader of this language."""
    return Voice(lang, entries(lang), screen)


def tr(template: str, lang: str, /, **values: object) -> str:
    """A template in `lang`, with its values written in."""
    return voice(lang).say(template, **values)


def translate(text: str, lang: str) -> str:
    """A message, or a template with no values, in `lang`. Never pass it data."""
    return voice(lang).ours(text)
