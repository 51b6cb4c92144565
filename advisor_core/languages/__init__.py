"""How each language is written. A language is one TOML file in this folder, named for its code."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Language:
    """What Babel does not know of a language, or knows otherwise than a financial report has it."""

    name: str
    space: str = " "
    """Between sentences."""
    comma: str = ", "
    colon: str = ": "
    units: dict[str, str] = field(default_factory=dict)
    """What follows a number, and after a bar what follows the number 1."""
    after_scale: dict[str, str] = field(default_factory=dict)
    """For some units, what goes between a word such as "million" and the unit."""
    day_first: bool = False
    """Whether 3/4 is the third of April."""
    script: str = ""
    """A pattern for letters that only this language has, of those before it in `order`."""
    order: int = 100


def _read(path: Path) -> Language:
    return Language(**tomllib.loads(path.read_text(encoding="utf-8")))


_found = {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.toml"))}
LANGUAGES = dict(sorted(_found.items(), key=lambda pair: pair[1].order))


def language(code: str) -> Language:
    """The language of a code such as `es` or `es_MX`. English stands in for one that we lack."""
    return LANGUAGES.get(code[:2], LANGUAGES["en"])
