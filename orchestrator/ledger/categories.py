"""What a transaction was for, from its wording and the bank's own category. The keywords are in `keywords.toml`."""

import re
import tomllib
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from orchestrator.ledger.merchant_words import Phrases, fold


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

_BOILERPLATE = re.compile(
    r"^(?:(?:recurring|purchase|payment|authorized|on|pos|debit|card|checkcard|ach|visa|sq|tst|pp|paypal|www|sepa|"
    r"direct|to|cb|carte|prlv|paiement|par|compra|recibo|lastschrift|kartenzahlung) )+"
)
_NAME_ENDS = re.compile(r" - | (?:DES|PPD|WEB|CCD|CO) ?(?:ID)?:|\*(?=\w*\d)|\.com\b", re.IGNORECASE)
MERCHANT_WORDS = 3
"""Enough to tell merchants apart, and few enough to leave out the branch and the town."""


@cache
def keywords(group: str) -> Phrases:
    """A group of `keywords.toml`."""
    return Phrases(tomllib.loads(Path(__file__).with_name("keywords.toml").read_text(encoding="utf-8"))[group])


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
