"""What a transaction was for, from its wording and the bank's own category. The keywords are in `keywords.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORDS = re.compile(r"[^\W_]+")
_PLAIN = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256)).lower()
_SPACELESS = 0x2E80  # Chinese and Japanese start here, and put no spaces between words


def fold(text: str) -> str:
    """Lower-case words with no accents or punctuation."""
    if text.isascii():
        return " ".join(text.encode().translate(_PLAIN).decode().split())
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(_WORDS.findall(text.casefold()))


class Phrases:
    """Labelled lists of comma-separated phrases. One matches whole words, or a word's start if it ends in `*`."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._labels: dict[str, str] = {}
        patterns: dict[str, str] = {}
        for label, phrases in lists.items():
            for phrase in phrases.split(","):
                words = fold(phrase)
                self._labels.setdefault(words, label)
                patterns[words] = words + ("" if phrase.strip().endswith("*") else r"\b")
        # The longest first, so that "uber eats" is not found as "uber".
        ordered = sorted(patterns, key=len, reverse=True)
        spaced = "|".join(patterns[words] for words in ordered if ord(words[0]) < _SPACELESS)
        spaceless = [words for words in ordered if ord(words[0]) >= _SPACELESS]
        self._pattern = re.compile("|".join([rf"\b(?:{spaced})"] * bool(spaced) + spaceless) or "(?!)")
        self._may_open = lru_cache(maxsize=4096)(self._shares_start)

    def first(self, text: str) -> str | None:
        """The label of the earliest phrase in the text."""
        return self._label(self._pattern.search(fold(text)))

    def last(self, text: str) -> str | None:
        """The label of the latest phrase in the text."""
        return next(reversed(self.all(text)), None)

    def all(self, text: str) -> list[str]:
        """The label of each phrase in the text."""
        return [self._labels[found] for found in self._pattern.findall(fold(text))]

    def opening(self, text: str) -> str | None:
        """The label of the phrase that the text starts with."""
        return self._label(self._pattern.match(fold(text))) if self._may_open(text[:3]) else None

    def _shares_start(self, start: str) -> bool:
        """Whether a text with these first characters is worth a search. Few differ, so the answers are kept."""
        words = fold(start)
        return any(phrase.startswith(words) or words.startswith(phrase) for phrase in self._labels)

    def whole(self, text: str) -> str | None:
        """The label of the phrase that is the whole text."""
        return self._labels.get(fold(text))

    def _label(self, found: re.Match[str] | None) -> str | None:
        return self._labels[found[0]] if found else None


class Category(StrEnum):
    """A kind of spending, or `income`, or a `transfer` that is neither."""

    HOUSING = "housing"
    UTILITIES = "utilities"
    GROCERIES = "groceries"
    TRANSPORT = "transport"
    HEALTH = "health"
    INSURANCE = "insurance"
    DEBT = "debt"
    EDUCATION = "education"
    TAXES = "taxes"
    DINING = "dining"
    SHOPPING = "shopping"
    ENTERTAINMENT = "entertainment"
    SUBSCRIPTIONS = "subscriptions"
    TRAVEL = "travel"
    GIVING = "giving"
    FEES = "fees"
    CASH = "cash"
    OTHER = "other"
    INCOME = "income"
    TRANSFER = "transfer"


ESSENTIAL = frozenset(list(Category)[: list(Category).index(Category.DINING)])
"""The "needs" of the 50/30/20 rule (Warren and Tyagi, All Your Worth): what must still be paid with no income."""
DISCRETIONARY = frozenset(
    {Category.DINING, Category.SHOPPING, Category.ENTERTAINMENT, Category.SUBSCRIPTIONS, Category.TRAVEL}
)

NOT_SPENDING = (Category.INCOME, Category.TRANSFER)
CATEGORY_NAME = re.compile(r"[^\W_](?:[\w &'/-]{0,28}\w)?")
"""Short enough for a menu, and with none of the marks that write a split."""

Parts = dict[str, Decimal]
"""A transaction's signed amount in each of its categories."""
_PART = re.compile(r"([^=]+)=(-?\d{1,15}(?:\.\d{1,12})?)")


def write_parts(parts: Parts) -> str:
    """`dining`, or for a split `groceries=-30.00; pets=-20.00`."""
    return "; ".join(f"{name}={amount:f}" for name, amount in parts.items()) if len(parts) > 1 else next(iter(parts))


def read_parts(text: str, amount: Decimal) -> Parts:
    """What `write_parts` wrote of a transaction of this amount. Nothing, if it cannot be that."""
    found = [_PART.fullmatch(part.strip()) for part in text.split(";")]
    parts = {part[1]: Decimal(part[2]) for part in found if part} if "=" in text else {text.strip(): amount}
    parts = {name.lower() if name.lower() in _OURS else name: share for name, share in parts.items()}
    return parts if sum(parts.values()) == amount and all(map(CATEGORY_NAME.fullmatch, parts)) else {}


_OURS = frozenset(Category)


def rule_phrase(phrase: str) -> str:
    """A rule's phrase as it is kept."""
    return (words := fold(phrase)) and words + "*" * phrase.strip().endswith("*")


class Rules:
    """The owner's rules. A phrase matches whole words, or a word's start if it ends in `*`, and the longest wins."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        self._rules = [(_needle(phrase), rules[phrase]) for phrase in sorted(rules, key=len, reverse=True)]

    def category_of(self, description: str) -> str | None:
        """The category that a rule gives it, if one does."""
        if not self._rules:
            return None
        words = f" {fold(description)} "
        return next((category for needle, category in self._rules if needle in words), None)


def _needle(phrase: str) -> str:
    words = fold(phrase)
    is_open = phrase.endswith("*") or ord(words[-1]) >= _SPACELESS
    return " " * (ord(words[0]) < _SPACELESS) + words + " " * (not is_open)


_BOILERPLATE = re.compile(
    r"^(?:(?:recurring|purchase|payment|authorized|on|pos|debit|card|checkcard|ach|visa|sq|tst|pp|paypal|www|sepa|"
    r"direct|to|cb|carte|prlv|paiement|par|compra|recibo|lastschrift|kartenzahlung) )+"
)
_NAME_ENDS = re.compile(r" - | (?:DES|PPD|WEB|CCD|CO) ?(?:ID)?:|\*(?=\w*\d)|\.com\b", re.IGNORECASE)
MERCHANT_WORDS = 3
"""Enough to tell merchants apart, and few enough to leave out the branch and the town."""


@cache
def _keywords_file() -> str:
    return Path(__file__).with_name("keywords.toml").read_text(encoding="utf-8")


@cache
def keywords(group: str) -> Phrases:
    """A group of `keywords.toml`."""
    return Phrases(tomllib.loads(_keywords_file())[group])


@cache
def _references() -> re.Pattern[str]:
    telling = set(re.findall("[0-9]+", _keywords_file()))  # such as Trading 212
    return re.compile("[0-9](?<![0-9]{2})(?!" + "|".join(f"(?<={n[0]}){n[1:]}(?![0-9])" for n in telling) + ")[0-9]*")


def gist(description: str) -> str:
    """A description with 0 for each date and reference, so that a merchant's charges are sorted only once."""
    return _references().sub("0", description)


@lru_cache(maxsize=65_536)
def categorize(description: str, bank_category: str = "") -> Category:
    """The category of spending. A known merchant decides, then the bank's category, then any telling word."""
    found = (
        keywords("merchants").first(description)
        or keywords("kinds").last(bank_category)
        or keywords("kinds").first(description)
    )
    return Category(found or Category.OTHER)


def category_named(name: str) -> Category:
    """The category of a line in a budget that a person typed. What they put aside is a transfer."""
    if (plain := fold(name)) in list(Category):
        return Category(plain)
    if (category := categorize(name)) is not Category.OTHER:
        return category
    return Category(keywords("budget_lines").first(name) or Category.OTHER)


@lru_cache(maxsize=65_536)
def merchant_of(description: str) -> str:
    """Who was paid, without the dates, references and account numbers that change from one charge to the next."""
    for text in (_NAME_ENDS.split(description)[0], description):
        words = " ".join(word for word in fold(text).split() if not any(map(str.isdigit, word)) and "xxx" not in word)
        if name := _BOILERPLATE.sub("", words + " ").split():
            return " ".join(name[:MERCHANT_WORDS]).title()
    return "Unknown"


def phrase_for(description: str) -> str:
    """As much of the merchant's name as stands together in the description, for a rule."""
    name, words = fold(merchant_of(description)).split(), f" {fold(description)} "
    starts = (" ".join(name[:count]) for count in range(len(name), 0, -1))
    return next((start for start in starts if f" {start} " in words), "")
