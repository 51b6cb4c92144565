"""What column names and keywords mean, in several languages. The words are in `columns.toml` and `words.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.ledger.categories import Phrases, fold
from orchestrator.ledger.imports import numbers
from orchestrator.ledger.imports.options import Role

__all__ = ["Meaning", "column_currency", "fold", "languages", "meanings", "phrases", "spaced"]

_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_TOKEN = re.compile(r"[^\W\d_]+\$?|[€£¥₹₩]")
_IN_PENCE = re.compile(r"\bpence\b|\(p\)", re.IGNORECASE)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Z]{2})(?=AMOUNT|CURRENCY)")
_STROKED = str.maketrans("łøđı", "lodi", " ")
"""Letters with no accent to take off, as an export in ASCII writes them."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOST = "\ufffd"
"""What an earlier conversion left of a letter with an accent."""
_NAME_LENGTH = 60
GUESS_RANK = 1000


class Meaning(NamedTuple):
    """A role that a column's name suggests. Of two columns with one role, the lower rank is the better."""

    role: Role
    rank: int
    language: str


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def phrases(group: str) -> Phrases:
    """A group of `words.toml`."""
    return Phrases(_load("words.toml")[group])


def spaced(text: str) -> str:
    """Text with its run-together words apart, as in `TransferOut` and `IBCommission`."""
    return _HUMP.sub(" ", text)


def _key(name: str) -> str:
    return fold(name).translate(_STROKED) + _LOST * (_LOST in name)


@cache
def _column_names() -> dict[str, tuple[Meaning, ...]]:
    known: dict[str, tuple[Meaning, ...]] = {}
    for language, roles in _load("columns.toml").items():
        for role, names in roles.items():
            for rank, name in enumerate(names.split(",")):
                damaged = _NOT_ASCII.sub(_LOST, name) if any(map(str.isalpha, _NOT_ASCII.sub("", name))) else name
                for key in {_key(name), _key(damaged)}:
                    known[key] = (*known.get(key, ()), Meaning(Role(role), rank, language))
    return known


@lru_cache(maxsize=4096)
def meanings(name: str, guess: bool = False) -> tuple[Meaning, ...]:
    """What a column's name means. To `guess` is to accept one telling word in a name that is not known whole."""
    if not name or len(name) > _NAME_LENGTH or "%" in name or "(BPS)" in name:
        return ()
    if (remark := _BRACKETED.search(name)) and (side := meanings(remark[0][1:-1])):
        is_amount = any(meaning.role is Role.AMOUNT for meaning in meanings(_BRACKETED.sub("", name)))
        if is_amount and side[0].role in (Role.DEBIT, Role.CREDIT):  # Amount (Debit)
            return side
    bare = _TOKEN.sub(lambda word: "" if _money_word(word[0]) else word[0], _BRACKETED.sub("", name))
    for form in (
        name,
        _BRACKETED.sub("", name),
        bare,
        re.sub(r" (in|en) *$", "", bare),
        bare.partition("/")[0],
        name.rstrip("123 "),
    ):
        if found := _column_names().get(_key(form)):
            return found
    if guess and (role := phrases("column_hints").last(spaced(name))) and not phrases("foreign").first(name):
        return (Meaning(Role(role), GUESS_RANK, "en"),)
    return ()


def column_currency(name: str) -> str | None:
    """The currency in a name such as `Amount (EUR)` or `Price (pence)`."""
    if _IN_PENCE.search(name):
        return numbers.PENCE
    return next((numbers.currency_of(word) for word in _TOKEN.findall(name) if _money_word(word)), None)


def _money_word(word: str) -> bool:
    # In small letters, many codes are words: all, top, try.
    code = numbers.currency_of(word)
    return bool(code) and (word.isupper() or code != word.upper() or code in ("USD", "EUR", "GBP"))


@cache
def languages() -> list[str]:
    """The languages of the column names, in the order that they are listed."""
    return list(_load("columns.toml"))
